assert (results["parameters"] == papers.CLASSIFIERS["paper's parameters"]).all()
assert results["accuracy, %"].idxmax() == "1D CNN"
assert results.loc["1D CNN", "accuracy, %"] > 98.5
assert results.loc["NN", "accuracy, %"] > 95

gaps = pd.Series(
    {name: h["validation"].iloc[-1] - h["training"].iloc[-1] for name, h in histories.items()}
)
assert gaps.sort_values().index.tolist() == ["1D CNN", "NN", "RNN"]

assert by_length.iloc[2] - by_length.iloc[0] > 2 * (by_length.iloc[3] - by_length.iloc[2])
assert by_size[16] - by_size[4] > by_size[1600] - by_size[16] > 0
assert by_size[16] > 85

assert 35 < scores["one take"] < 62
assert scores["one take"] + 3 < scores["several takes"] < voted < 95
wrong = np.take(several.classes, votes.labels[:, 0])[winners != votes.labels[:, 0]]
assert np.mean(np.char.startswith(wrong, "cnc")) > 0.7

assert alarms["normal"] < 5
assert alarms["the other classes"] > 95
assert alarms.iloc[2:].mean() < 50
