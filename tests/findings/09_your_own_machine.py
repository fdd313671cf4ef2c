assert ms.check_recording(data.normal).kinds == set()
assert ms.check_recording([too_loud, headset]).kinds == {"short", "clipping", "band"}

one_speed, every_speed = (ms.SpectralDetector().fit(normal) for normal in (slow, known))
assert one_speed.alarms(day)[0][:2] == (4, 8)
assert one_speed.timeline(day)[4:8].min() > 2 * one_speed.timeline(day)[12:].max()
assert [alarm[:2] for alarm in every_speed.alarms(day)] == [(12, 16)]

assert detector.alarms(kept_back) == []
((fault_start, fault_end),) = np.add(data.anomalous.table["faults"][0], 8)
for listener in stream, monitor.stream, heat_monitor.stream:
    (alarm,) = listener.alarms
    assert abs(alarm.start - fault_start) < 1 and abs(alarm.end - fault_end) < 1
assert np.allclose(stream.scores, detector.timeline(replay))
assert np.array_equal(final.timeline(replay), tomorrow.timeline(replay))
