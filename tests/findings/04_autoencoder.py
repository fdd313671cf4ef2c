assert table["mean"].idxmin() == "band_saw"
assert table.loc["band_saw", "mistakes"] > 285
assert table["mistakes"].drop("band_saw").sum() == 0

false_alarms = rules["false alarms, % of normal"]
assert false_alarms["held-out 99%"] < 10
assert rules.loc["held-out 99%", "missed, % of anomalous"] < 5
assert auc(normal_errors, anomalous_errors) > auc(*new_errors) + 0.02

assert by_length["5 ms"] > by_length["50 ms"]
assert loudness.is_monotonic_increasing
assert np.corrcoef(features.level(new[1]), features.decibels(new_errors[1]))[0, 1] > 0.95

assert faults.anomalous.table["faults"][0] == [(3.6, 7.1)]
by_paper, by_default = (detector.alarms(faults.anomalous[0]) for detector in detectors.values())
assert any(alarm.start < 3.5 or alarm.end > 7.2 for alarm in by_paper)
assert [(3 <= alarm.start <= 4, 7 <= alarm.end <= 8) for alarm in by_default] == [(True, True)]
