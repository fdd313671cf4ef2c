((start, end),) = data.anomalous.table["faults"][0]
(alarm,) = detector.alarms(faulty)
assert abs(alarm.start - start) < 1 and abs(alarm.end - end) < 1
assert detector.timeline(kept_back[-1]).max() < detector.threshold_
assert detector.predict(data.anomalous).all()
assert "estimate" in detector.summary()
assert ms.SpectralDetector(0.8).fit(to_learn_from).alarms(kept_back[-1])
