assert 0.55 < history["accuracy"].iloc[-5:].mean() < 0.97

for kind in ("normal", "anomalous"):
    middle = np.median(found[kind].losses, axis=0)
    assert middle[-1] < middle[0] / 2
    assert middle[30] - middle[-1] < 0.1 * (middle[0] - middle[-1])

before, after = (auc(*pair) for pair in scores.values())
assert after > before
accuracy = table["accuracy, %"]
assert accuracy.iloc[0] < accuracy.iloc[1] < 85
assert table.loc["after the search", "missed, % of anomalous"] > 20

assert aucs["discriminator"] < aucs["GAN search"] < aucs["GAN search, whole band"]
assert aucs["discriminator"] < aucs["distance from the mean"] + 0.05
assert aucs["SpectralDetector"] > aucs.max() - 0.04

assert (by_wear.idxmax() == 2).all()
assert (by_wear.loc[0.25] < 58).all()
