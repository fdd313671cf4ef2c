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


def test_one_odd_window_is_no_alarm_even_at_the_start(detector, hum):
    stream = ms.Stream(detector, 8000)
    states = []
    for second in hum(4, 16_000, 1, (0, 2)).resample(8000).blocks(1):
        stream.feed(second)
        states.append(stream.alarming)
    assert states == [False, True, False, False]


@pytest.mark.parametrize("rate", [8000, 44_100])
def test_after_a_skip_the_windows_keep_their_times_and_scores(detector, hum, rate):
    sound = hum(20, 16_000, seed=1, whistle=(16, 20)).resample(rate)
    monitor = LiveMonitor(detector, sound)
    monitor.begin(rate)
    monitor.advance(2.5)
    assert "skipped" not in monitor.panel.status[0]
    monitor.advance(18.3)
    scores = monitor.stream.scores
    assert np.flatnonzero(~np.isnan(scores)).tolist() == [0, 1, 15, 16, 17]
    np.testing.assert_allclose(scores[15:], detector.timeline(sound)[15:18], rtol=0.02)
    assert monitor.panel.status[0].startswith(
        "ALARM, since 16 s. It fell behind and skipped 11.8 s"
    )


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
