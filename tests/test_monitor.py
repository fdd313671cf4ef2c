import numpy as np
import pytest

import machsound as ms
from machsound.widgets import LiveMonitor


@pytest.fixture(scope="module")
def detector(hum):
    return ms.SpectralDetector().fit(hum(60, 16_000).resample(8000))


def test_it_raises_the_same_alarms_as_the_file_would(detector, hum):
    sound = hum(12, 16_000, seed=1, whistle=(9, 12)).resample(44_100)
    monitor = LiveMonitor(detector, sound)
    ready = monitor.panel.frame
    monitor.fast_forward()
    assert (
        [a[:2] for a in monitor.stream.alarms]
        == [a[:2] for a in detector.alarms(sound)]
        == [(9, 12)]
    )
    assert monitor.panel.status[0] == "The replay has ended. 1 alarm."
    assert monitor.panel.frame != ready


def test_an_alarm_starts_with_the_third_odd_window_and_ends_after_a_recovery(detector, hum):
    stream = ms.Stream(detector, 8000)
    states = []
    for second in hum(11, 16_000, 1, (0, 3)).resample(8000).blocks(1):
        stream.feed(second)
        states.append(stream.alarming)
    assert states[:7] == [False] * 2 + [True] * 5 and states[-2:] == [False] * 2


@pytest.mark.parametrize("rate", [8000, 44_100])
def test_after_a_skip_the_windows_keep_their_times_and_scores(detector, hum, rate):
    sound = hum(20, 16_000, seed=1, whistle=(15, 20)).resample(rate)
    monitor = LiveMonitor(detector, sound)
    monitor.begin(rate)
    monitor.advance(2.5)
    assert "skipped" not in monitor.panel.status[0]
    monitor.advance(18.3)
    scores = monitor.stream.scores
    assert np.flatnonzero(~np.isnan(scores)).tolist() == [0, 1, 14, 15, 16, 17]
    np.testing.assert_allclose(scores[14:], detector.timeline(sound)[14:18], rtol=0.02)
    assert monitor.panel.status[0].startswith(
        "ALARM, since 15 s. It fell behind and skipped 10.8 s"
    )


def test_the_banner_names_a_dead_input_and_a_recovery(detector, hum):
    healthy = hum(8, 16_000, seed=1).resample(8000)
    monitor = LiveMonitor(detector, ms.join([ms.Recording(np.zeros(32_000), 8000), healthy]))
    monitor.begin(8000)
    monitor.advance(4)
    assert monitor.panel.status == [
        "ALARM, since 0 s. This is a dead input: check the microphone and its cable.",
        "alarm",
    ]
    monitor.advance(6)
    assert "sounded normal since 4 s" in monitor.panel.status[0]


def test_it_refuses_what_it_could_not_score(detector, hum):
    with pytest.raises(RuntimeError, match="not fitted"):
        LiveMonitor(ms.SpectralDetector())
    with pytest.raises(ValueError, match="4,000 Hz"):
        LiveMonitor(detector, hum(2, 4000))
    with pytest.raises(ValueError, match="nothing to replay"):
        LiveMonitor(detector).fast_forward()
    with pytest.raises(ValueError, match="NaN"):
        ms.Stream(detector, 8000).feed(np.full(10, np.nan))


def test_fitting_again_does_not_disturb_it(hum):
    detector = ms.SpectralDetector().fit(hum(20))
    monitor = LiveMonitor(detector, hum(4, seed=1, whistle=(0, 4)))
    detector.fit(hum(20, whistle=(0, 20)))
    monitor.fast_forward()
    assert len(monitor.stream.alarms) == 1
