assert real.index[0] == "spectral"
assert ((real["laser-later"] > 0.995) & (real.min(axis=1) < 0.5)).sum() >= 2
assert (aucs.loc[list(networks), "laser-later, below 2000 Hz"] < 0.65).all()
levelled = aucs["motor-new-speed, without loudness"]
assert levelled["autoencoder"] < 0.55 < 0.9 < levelled[["FCDD", "spectral"]].min()
assert aucs.loc["GAN", "motor-new-speed, below 2000 Hz"] > aucs.loc["GAN", "motor-new-speed"]

false_alarms = shown["false alarms"].unstack("detector").loc[shifts, rivals]
assert (false_alarms.iloc[0] > 95).all()
assert (false_alarms["spectral"].iloc[1:] <= 2).all()
assert (false_alarms["PyOD embedding"] > 20).all()
assert 60 < shown["recall"].unstack("detector").loc[shifts[1:], "spectral"].mean() < 75

assert normal.min() > detector.threshold_
if "simulated" not in task.name:
    assert table.loc[["GAN", "spectral", "one-class SVM"], "AUC"].min() > 0.97
    assert evaluation.auc(normal, faulty) > 0.9
    fitted = ms.SpectralDetector().fit(task.train)
    over = fitted.view_scores(before_and_after) > fitted.threshold_
    assert over.sum().to_dict() == {"spectrum": 10, "flutter": 0, "tones": 0}
    assert 5300 < fitted.blame(before_and_after).sum().idxmax() < 5700
    assert mended.loc[10:, "false alarms"].max() <= 0.02
    assert mended["faults caught"].min() > 0.95
    assert correlation > 0.25
