((start, end),) = data.anomalous.table["faults"][0]
(alarm,) = detector.alarms(faulty)
assert abs(alarm.start - start) < 1 and abs(alarm.end - end) < 1
assert detector.timeline(kept_back[-1]).max() < detector.threshold_
assert detector.predict(data.anomalous).all()
assert "estimate" in detector.summary()
for by_hand.threshold_, expected in (0.9, [1, 1]), (1.3, [0, 1]), (3, [0, 0]):
    assert by_hand.predict([kept_back[-1], faulty]).tolist() == expected
