assert set(real.index[:4]) == {"autoencoder", "GAN", "one cloud", "spectral"}
assert real["mean"].iloc[0] - real["mean"].iloc[3] < 0.04
assert ((real["laser-later"] > 0.995) & (real.min(axis=1) < 0.5)).sum() >= 2
assert (aucs.loc[list(networks), "laser-later, below 2000 Hz"] < 0.8).all()
levelled = aucs["motor-new-speed, without loudness"]
assert levelled["autoencoder, no emphasis"] < 0.3 < 0.95 < levelled["autoencoder"]
assert aucs.loc["GAN", "motor-new-speed, below 2000 Hz"] >= aucs.loc["GAN", "motor-new-speed"]

healthy_time = compared["healthy"].loc[shifts]
assert (healthy_time.iloc[0] > 95).all()
assert (healthy_time["spectral"].iloc[1:3] <= 2).all() and healthy_time["spectral"].iloc[3] > 10
assert (healthy_time["PyOD embedding"] > 20).all()

assert cloud_test.loc["one cloud", "faulty time in alarm"] < 0.3
assert cloud_test.loc["spectral", "faulty time in alarm"] > 0.9
before, after = cure["healthy time in alarm"]
assert before > 0.3 and after < before
if "simulated" not in task.name:
    assert (table.loc[["spectral", "one cloud", "GAN"], in_alarm].round(1) == [0, 1]).all(axis=None)
    assert table.loc["Gaussian mixture", "AUC"] > 0.75
    assert table.loc["Gaussian mixture", "faulty time in alarm"] == 0
    assert evaluation.auc(normal, faulty) > 0.9
    assert (steady.view_scores(before_and_after).iloc[10:].idxmax(axis=1) == "floor").all()
    assert 5300 < steady.blame(before_and_after).sum().idxmax() < 5700
    assert after <= 0.05 and cure["faulty time in alarm"].min() > 0.9
    assert correlation > 0.2
