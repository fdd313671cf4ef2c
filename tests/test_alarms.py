"""The threshold rule and the alarm rule, on scores that are made up."""

import copy
import pickle

import numpy as np
import pytest
from scipy.stats import lognorm

import machsound as ms
from machsound.detectors import alarms, guards
from machsound.detectors.alarms import AlarmRule, AlarmWatch, Verdicts
from machsound.detectors.thresholds import held_out_threshold, log_spread

RULE = AlarmRule(sustain=3, clear_excess=np.log(1.2))
QUIET, SLIGHT, CLEAR = 0.8, 1.05, 2


def alarms_of(scores, rule=RULE, threshold=1, kinds=None):
    verdicts = Verdicts.of(np.array(scores, float))
    watch = AlarmWatch(rule.for_clip(verdicts), seconds=1)
    watch.hear(verdicts._replace(kinds=np.array(kinds)) if kinds else verdicts, threshold)
    return watch.alarms


def threshold_of(scores, rate):
    return held_out_threshold(scores, rate, log_spread(scores))


@pytest.mark.parametrize("rate", [0.001, 0.01, 0.05, 0.3])
def test_the_threshold_keeps_its_rate(rate):
    draws = np.random.default_rng(0).lognormal(size=(300, 1000))
    reached = lognorm.sf([threshold_of(scores, rate) for scores in draws], 1).mean()
    assert reached == pytest.approx(rate, rel=0.2)


@pytest.mark.parametrize("rate", [0.01, 0.05])
def test_a_tenth_of_wild_scores_barely_moves_the_threshold(rate):
    scores = np.random.default_rng(0).lognormal(0, 0.1, 200)
    spoiled = np.append(scores, np.full(20, 1000))
    assert threshold_of(spoiled, rate) < 1.06 * threshold_of(scores, rate)


def test_a_smaller_rate_never_lowers_the_threshold():
    scores = np.random.default_rng(0).exponential(size=300)
    thresholds = [threshold_of(scores, rate) for rate in np.geomspace(0.9, 1e-5, 200)]
    assert (np.diff(thresholds) >= 0).all()


def test_clear_slight_and_violent_windows():
    assert alarms_of([QUIET, CLEAR, CLEAR, QUIET, QUIET]) == []
    (clear,) = alarms_of([QUIET, CLEAR, 3, CLEAR, CLEAR, QUIET])
    assert (*clear, clear.raised) == (1, 5, 3, 4)
    assert alarms_of([SLIGHT] * 7) == []
    assert [alarm.raised for alarm in alarms_of([SLIGHT] * 20)] == [8]
    assert alarms_of([QUIET, 11, QUIET, QUIET]) == [(1, 2, 11)]
    assert alarms_of([0.999] * 10_000) == []


def test_a_fault_that_comes_and_goes_is_one_alarm_until_the_sound_has_recovered():
    assert [alarm[:2] for alarm in alarms_of([CLEAR, QUIET] * 30)] == [(0, 59)]
    long = [CLEAR] * 100
    assert len(alarms_of(long + [QUIET] * 9 + long)) == 1
    assert len(alarms_of(long + [QUIET] * 10 + long)) == 2
    assert len(alarms_of(long + [0.99] * 50 + long)) == 1
    assert len(alarms_of([*long, np.nan, *long])) == 2


def test_with_sustain_1_each_run_over_the_threshold_is_an_alarm_as_in_the_papers():
    scores = [9, 1, 5, 6, 3, 3.001, 2, 7]
    expected = [(0, 1, 9), (2, 4, 6), (5, 6, 3.001), (7, 8, 7)]
    assert alarms_of(scores, RULE._replace(sustain=1), threshold=3) == expected


def test_a_microphone_that_dies_during_a_fault_is_a_second_alarm():
    found = alarms_of([CLEAR] * 10, kinds=[alarms.ANOMALY] * 5 + [alarms.DEAD] * 5)
    assert [(*alarm[:2], alarm.kind) for alarm in found] == [
        (0, 5, "anomaly"),
        (5, 10, "dead input"),
    ]
    for same in copy.deepcopy(found[1]), pickle.loads(pickle.dumps(found[1])):
        assert repr(same) == "Alarm(start=5, end=10, score=2, kind='dead input')"


@pytest.mark.parametrize("sustain", [1, 3, 6])
def test_the_alarm_level_is_the_threshold_at_which_the_alarms_stop(sustain):
    rng, rule = np.random.default_rng(sustain), RULE._replace(sustain=sustain)
    timelines = [rng.lognormal(0, rng.choice([0.05, 2]), rng.integers(1, 12)) for _ in range(200)]
    levels = rule.alarm_levels([Verdicts.of(scores) for scores in timelines])
    for scores, level in zip(timelines, levels, strict=True):
        assert alarms_of(scores, rule, level * (1 - 1e-6))
        assert not alarms_of(scores, rule, level * (1 + 1e-6))


@pytest.fixture(scope="module")
def detector(hum):
    return ms.SpectralDetector().fit(hum(40, 16_000).resample(8000))


@pytest.mark.parametrize("seconds", [1.5, 2, 9.7])
@pytest.mark.parametrize("trouble", ["whistle", "crash", "frozen"])
def test_a_stream_in_any_pieces_ends_with_the_alarms_of_the_file(detector, hum, trouble, seconds):
    samples = hum(seconds, 22_050, seed=1, whistle=(0, 99 * (trouble == "whistle"))).samples
    if trouble == "crash":
        samples[-3000:-1000] += np.random.default_rng(0).normal(0, 2, 2000)
    elif trouble == "frozen":
        samples = np.resize(samples[:4099], len(samples))
    expected = detector.alarms(ms.Recording(samples, 22_050))
    assert [alarm.kind == "frozen input" for alarm in expected] == [trouble == "frozen"]
    stream = ms.Stream(detector, 22_050)
    for piece in np.split(
        samples, np.sort(np.random.default_rng(0).integers(len(samples), size=9))
    ):
        stream.feed(piece)
    stream.finish()
    assert stream.alarms == [pytest.approx(expected[0], rel=1e-4)]


def test_a_score_never_depends_on_what_comes_after(detector, hum):
    sound = hum(12, seed=1, whistle=(6, 12))
    start = detector.timeline(sound.excerpt(0, 6))
    np.testing.assert_allclose(detector.timeline(sound)[:6], start, rtol=1e-5)


def test_a_dropout_is_no_alarm(detector, hum):
    samples = hum(10, 16_000, seed=1).resample(8000).samples
    samples[31_000:33_000] = 0
    assert detector.alarms(ms.Recording(samples, 8000)) == []


def test_coarse_quiet_sound_is_not_taken_for_a_frozen_input():
    last_bits = np.random.default_rng(0).choice([0, 1], (50, 20_000), p=[0.99, 0.01]) / 32768
    assert not any(guards.is_frozen(samples, 8000) for samples in last_bits)
