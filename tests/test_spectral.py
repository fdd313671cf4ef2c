import numpy as np
import pytest
from scipy import ndimage, signal

import machsound as ms
from machsound import features
from machsound.detectors.bands import running_median


@pytest.fixture(scope="module", params=[ms.SpectralDetector, ms.OneCloudDetector])
def detector(request, hum):
    return request.param().fit(hum(60))


def at_the_same_level(samples, like):
    return ms.Recording(features.unit_rms(samples) * features.rms(like.samples), 8000)


def test_it_names_the_frequency_and_the_moment(detector, hum):
    sound = hum(8, seed=1, whistle=(4, 7))
    blame = detector.blame(sound)
    np.testing.assert_allclose(blame.sum(axis=1), detector.timeline(sound))
    np.testing.assert_allclose(detector.view_scores(sound).max(axis=1), detector.timeline(sound))
    moment, hertz = blame.stack().idxmax()
    assert 4 <= moment < 7
    assert hertz == pytest.approx(2500, abs=80)


def test_faults_that_leave_the_level_unchanged(detector, hum):
    healthy = hum(5, seed=1)
    faint_tone = 0.004 * np.sin(2 * np.pi * 3000 * healthy.times)  # 23 dB under the fan
    wobble = 1 + 0.5 * np.sin(2 * np.pi * 7 * healthy.times)
    for samples, view in (
        (healthy.samples + faint_tone, "tones"),
        (healthy.samples * wobble, "flutter"),
    ):
        scores = detector.view_scores(at_the_same_level(samples, healthy))
        assert (scores[view] > detector.threshold_).all()


def test_a_few_decibels_are_no_fault_but_a_much_louder_machine_is(hum):
    gains = 10 ** (np.array([-10, -4, 4, 10]) / 20)
    louder = [ms.Recording(hum(5, seed=1).samples * gain, 8000) for gain in gains]
    assert ms.SpectralDetector().fit(hum(60)).predict(louder).tolist() == [1, 0, 0, 1]


def hissing(sound, decibels):
    """With more noise above 2 kHz, as on another material."""
    noise = np.random.default_rng(int(1e6 * abs(sound.samples[0]))).normal(size=len(sound.samples))
    hiss = signal.sosfilt(signal.butter(6, 0.5, "high", output="sos"), noise)
    return ms.Recording(sound.samples + 0.01 * 10 ** (decibels / 20) * hiss, 8000)


def test_the_space_between_two_states_is_a_fault_unless_one_cloud_covers_both(hum):
    takes = [hissing(hum(10, seed=seed), 20 if seed % 2 else 10) for seed in range(10)]
    new = [hissing(hum(5, seed=20), decibels) for decibels in (10, 15, 20)]
    assert ms.SpectralDetector().fit(takes).predict(new).tolist() == [0, 1, 0]
    assert ms.OneCloudDetector().fit(takes).predict(new).tolist() == [0, 0, 0]


@pytest.mark.parametrize("joined", [False, True], ids=["three takes", "one take"])
def test_states_that_were_recorded_once_do_not_deafen_it(hum, joined):
    takes = [hissing(hum(20, seed=seed), level) for seed, level in enumerate([-20, 10, 25])]
    detector = ms.SpectralDetector().fit(ms.join(takes) if joined else takes)
    new = [hissing(hum(5, seed=20), decibels) for decibels in (-20, 10, 25, 2)]
    assert detector.predict(new).tolist() == [0, 0, 0, 1]


def test_a_long_recording_leaves_a_small_file_that_knows_its_rare_state(hum, tmp_path):
    rare = hissing(hum(12, seed=1), 20)
    long = ms.join([hum(1500), rare, hum(1500, seed=2)])
    (detector := ms.SpectralDetector().fit(long)).save(tmp_path / "fan")
    assert (tmp_path / "fan").stat().st_size < 4e6
    new = [hum(5, seed=3), hissing(hum(5, seed=3), 20), hum(5, seed=3, whistle=(0, 5))]
    assert detector.predict(new).tolist() == [0, 0, 1]


def test_after_an_addition_the_views_and_the_blame_still_add_up(hum):
    detector = ms.SpectralDetector().fit(hum(20)).add_normal(hissing(hum(20, seed=1), 20))
    sound = ms.join([hum(3, seed=2), hissing(hum(4, seed=3, whistle=(2, 4)), 20)])
    scores = detector.timeline(sound)
    assert (scores > detector.threshold_).tolist() == [False] * 5 + [True] * 2
    np.testing.assert_allclose(detector.view_scores(sound).max(axis=1), scores)
    np.testing.assert_allclose(detector.blame(sound).sum(axis=1), scores)


def test_the_running_median_is_scipys():
    rows = np.random.default_rng(0).normal(size=(3, 40))
    np.testing.assert_array_equal(running_median(rows, 15), ndimage.median_filter(rows, (1, 15)))
