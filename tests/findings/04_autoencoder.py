assert table["mean"].idxmin() == "band_saw"
assert table.loc["band_saw", "mistakes"] > 285
assert table["mistakes"].drop("band_saw").sum() == 0

false_alarms = rules["false alarms, % of normal"]
assert 1 < false_alarms["held-out 99%"] < 10
assert rules.loc["held-out 99%", "missed, % of anomalous"] < 5
assert auc(normal_errors, anomalous_errors) > auc(*new_errors) + 0.02

assert by_length["5 ms"] > by_length["50 ms"]
assert loudness.is_monotonic_increasing
assert np.corrcoef(features.level(new[1]), features.decibels(new_errors[1]))[0, 1] > 0.95

assert faults.anomalous.table["faults"][0] == [(3.6, 7.1)]
for detector in detectors.values():
    longest = max(detector.alarms(faults.anomalous[0]), key=lambda alarm: alarm.end - alarm.start)
    assert 3 <= longest.start <= 4
    assert 7 <= longest.end <= 8
    assert detector.timeline(faults.anomalous[0].excerpt(0, 3)).mean() < detector.threshold_
