assert ms.check_recording(data.normal).kinds == set()
assert ms.check_recording([too_loud, headset]).kinds == {"short", "clipping", "band"}

one_speed = ms.SpectralDetector().fit(at_speed(known, 804))
assert [alarm[:2] for alarm in one_speed.alarms(day)] == [(4, 8), (20, 24)]
assert [alarm[:2] for alarm in watcher.alarms(day)] == [(20, 24)]
assert not watcher.alarms(at_speed(mill.where(mill.table["wear"] == 2), 804)[0])

assert detector.alarms(kept_back) == []
((fault_start, fault_end),) = np.add(data.anomalous.table["faults"][0], 8)
for listener in stream, monitor.stream, heat_monitor.stream:
    (alarm,) = listener.alarms
    assert abs(alarm.start - fault_start) < 1 and abs(alarm.end - fault_end) < 1
assert stream.alarms[0].raised == 1 + np.argmax(totals > 2)
troubles = [detector.alarms(ms.Recording(each, rate)) for each in (crash, dead, frozen)]
assert [alarm.kind for (alarm,) in troubles] == ["anomaly", "dead input", "frozen input"]
assert troubles[0][0].raised == 3
assert np.allclose(stream.scores, detector.timeline(replay))
assert np.array_equal(final.timeline(replay), tomorrow.timeline(replay))
