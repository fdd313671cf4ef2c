from functools import partial

import numpy as np
import pytest

import machsound as ms
from machsound import reading
from machsound.detectors.holdout import hold_out

# Smaller recipes than the defaults, which the lessons and test_real_faults.py run.
KINDS = {
    "spectral": ms.SpectralDetector,
    "autoencoder": partial(ms.AutoencoderDetector, blocks=2000),
    "fcdd": partial(ms.FCDDDetector, blocks=3000),
    "gan": partial(ms.GANDetector, epochs=100, steps=20),
}


@pytest.fixture(scope="module", params=KINDS)
def detector(request, hum, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MACHSOUND_DATA", str(tmp_path_factory.mktemp("data")))
        return KINDS[request.param]().fit([hum(20)])


def test_one_20_s_take_is_enough_to_time_a_fault(detector, hum):
    healthy, faulty = hum(12, seed=1), hum(12, seed=2, whistle=(4, 7))
    assert detector.timeline(healthy).shape == (12,)
    assert detector.alarms(healthy) == []
    assert [alarm[:2] for alarm in detector.alarms(faulty)] == [(4, 7)]
    assert detector.predict([healthy, faulty]).tolist() == [0, 1]
    assert f"Held-out sound: {len(detector.held_out_scores_)} windows" in detector.summary()


def test_one_odd_window_is_no_alarm_unless_it_is_the_whole_clip(detector, hum):
    blip = hum(5, seed=1, whistle=(2, 3))
    assert detector.predict([blip, blip.excerpt(2, 3)]).tolist() == [0, 1]
    assert [alarm[:2] for alarm in detector.alarms(blip.excerpt(2, 3))] == [(0, 1)]


def test_a_short_fault_is_not_averaged_away(detector, hum):
    long = hum(40, seed=1, whistle=(30, 33))
    scores = detector.decision_function([long, long.excerpt(30, 33)])
    assert scores[0] == pytest.approx(scores[1], rel=1e-2)


def test_a_crash_a_dead_input_and_a_frozen_one_are_alarms_for_every_detector(detector, hum):
    healthy = hum(8.5, seed=1).samples
    crash, dead, frozen = healthy.copy(), healthy.copy(), healthy.copy()
    crash[-1000:-600] += np.random.default_rng(0).normal(0, 1, 400)  # After the last whole window
    dead[24_000:] = 0
    frozen[24_000:] = np.resize(healthy[20_000:24_000], len(healthy) - 24_000)
    for samples, expected in (
        (crash, (8, 8.5, "anomaly")),
        (dead, (3, 8.5, "dead input")),
        (frozen, (3, 8.5, "frozen input")),
    ):
        sound = ms.Recording(samples, 8000)
        assert [(*alarm[:2], alarm.kind) for alarm in detector.alarms(sound)] == [expected]
        assert detector.predict(sound).tolist() == [1]


def test_a_new_state_is_added_to_a_loaded_detector_and_saved_with_it(detector, hum, tmp_path):
    def on_the_new_material(sound):
        return ms.Recording(sound.samples + 0.05 * np.sin(2 * np.pi * 1400 * sound.times), 8000)

    healthy, faulty = hum(6, seed=1), hum(6, seed=2, whistle=(0, 6))
    sounds = [healthy, on_the_new_material(healthy), faulty, on_the_new_material(faulty)]
    detector.save(file := tmp_path / "fan.safetensors")
    loaded = ms.load_detector(file)
    assert loaded.predict(sounds).tolist() == [0, 1, 1, 1]
    loaded.add_normal(on_the_new_material(hum(20, seed=3))).save(file)
    again = ms.load_detector(file)
    assert again.predict(sounds).tolist() == [0, 0, 1, 1]
    np.testing.assert_array_equal(again.timeline(sounds[1]), loaded.timeline(sounds[1]))
    assert again.threshold_ == detector.threshold_
    assert "Added later: 20 s of normal sound in 1 take" in again.summary()


def test_scores_do_not_depend_on_the_pieces_or_the_source(
    detector, hum, write_wav, tmp_path, monkeypatch
):
    path = write_wav(tmp_path / "take.wav", hum(4.5, 22_050, whistle=(1, 2)).samples, 22_050)
    whole = detector.timeline(ms.load(path).resample(8000))
    monkeypatch.setattr(reading, "PIECE_SAMPLES", 5000)
    for source in (path, str(path), ms.load(path)):
        np.testing.assert_allclose(detector.timeline(source), whole, rtol=1e-2)


@pytest.mark.parametrize("size", [1, 128, 4801, 10**6])
def test_streamed_scores_equal_whole_file_scores(detector, hum, size):
    sound = hum(5, seed=1, whistle=(2.01, 5)).resample(11_025)
    stream = ms.Stream(detector, sound.sample_rate)
    for start in range(0, len(sound.samples), size):
        stream.feed(sound.samples[start : start + size])
    stream.finish()
    # torch rounds differently for small batches, and the GAN's search magnifies that.
    rounding = 1e-3 if isinstance(detector, ms.GANDetector) else 1e-5
    np.testing.assert_allclose(stream.scores, detector.timeline(sound), rtol=rounding)
    assert [alarm[:2] for alarm in stream.alarms] == [(2, 5)]


def test_a_saved_detector_gives_the_same_scores(detector, hum, tmp_path):
    detector.save(tmp_path / "new folder" / "fan é.safetensors")
    loaded = ms.load_detector(tmp_path / "new folder" / "fan é.safetensors")
    sound = ms.Recording(np.append(hum(3, whistle=(1, 2)).samples, np.zeros(8000)), 8000)
    np.testing.assert_array_equal(loaded.timeline(sound), detector.timeline(sound))
    assert (loaded.summary(), loaded.threshold_) == (detector.summary(), detector.threshold_)
    assert loaded._settings() == detector._settings()


def test_healthy_sound_at_a_higher_rate_raises_no_alarm(detector, hum):
    native = hum(6, seed=1)
    assert detector.predict(native.resample(44_100)).tolist() == [0]


def test_a_phones_two_rates_can_be_mixed(hum):
    detector = ms.SpectralDetector().fit(hum(20, 48_000))
    other_rate = [hum(5, 48_000, 1, (0, end)).resample(44_100) for end in (0, 5)]
    assert detector.predict(other_rate).tolist() == [0, 1]


def test_sound_that_cannot_be_scored_is_refused(detector, hum):
    with pytest.raises(ValueError, match="shorter than one window"):
        detector.timeline(hum(0.5))
    with pytest.raises(TypeError, match=r"machsound\.Recording"):
        detector.timeline(np.zeros(8000))
    with pytest.raises(ValueError, match=r"4,000 Hz.*fit again"):
        detector.timeline(hum(2, rate=4000))


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_misuse_says_what_to_do(kind, hum):
    with pytest.raises(RuntimeError, match=r"fit\(normal\)"):
        kind().timeline(hum(2))
    for normal, message in (
        ([], "no sound"),
        (hum(9.5), r"9\.5 s.*needs 10 s"),
        (ms.Recording(np.zeros(10**5), 8000), "silent"),
    ):
        with pytest.raises(ValueError, match=message):
            kind().fit(normal)
    with pytest.raises(ValueError, match="share"):
        kind(false_alarm_rate=5)


def test_fit_takes_recordings_paths_a_folder_or_a_dataset_and_never_the_faults(
    tmp_path, write_wav, hum
):
    paths = [write_wav(tmp_path / f"fan/normal/{n}.wav", hum(10, seed=n).samples) for n in (0, 1)]
    write_wav(tmp_path / "fan/whistle/0.wav", hum(10, whistle=(0, 10)).samples)
    forms = [paths, map(ms.load, paths), tmp_path / "fan/normal", str(tmp_path / "fan")]
    forms.append(ms.load_folder(tmp_path / "fan"))
    assert len({ms.SpectralDetector().fit(form).threshold_ for form in forms}) == 1
    (tmp_path / "fan/normal").rename(tmp_path / "fan/idle")
    with pytest.raises(ValueError, match=r"'idle', 'whistle'.*faults"):
        ms.SpectralDetector().fit(tmp_path / "fan")


@pytest.mark.parametrize("asked", [0.05, 0.2])
def test_at_most_the_asked_share_of_unseen_windows_exceeds_the_threshold(hum, asked):
    detector = ms.SpectralDetector(asked).fit(hum(1000))
    over = detector.timeline(hum(2000, seed=1)) > detector.threshold_
    # A held-out window is compared with less sound than a new one, so the rate is lower.
    assert 0.4 * asked < over.mean() < 1.1 * asked


def test_takes_that_differ_widen_the_threshold(hum):
    def louder(seed):
        gain = np.random.default_rng(seed).lognormal(0, 0.2)
        return ms.Recording(gain * hum(10, seed=seed).samples, 8000)

    detector = KINDS["autoencoder"]().fit(map(louder, range(6)))
    assert detector.predict(map(louder, range(6, 46))).mean() <= 0.05


def held_out(takes, odd=()):
    return np.concatenate(takes)[hold_out(takes, np.isin(np.arange(len(takes)), odd))].tolist()


def test_which_windows_are_held_out():
    assert held_out([np.arange(8), np.arange(8, 20)]) == [6, 7, 17, 18, 19]
    assert held_out(np.split(np.arange(8), [5, 6, 7])) == [6, 7]
    many = list(np.arange(16).reshape(8, 2))
    assert held_out(many) == [2, 3, 10, 11]
    assert held_out(many, odd=[1]) == [4, 5, 12, 13]


def test_the_papers_threshold_is_the_largest_training_error(hum):
    paper = {"emphasis": False, "window": 0.05, "sustain": 1, "threshold": "training_max"}
    detector = ms.AutoencoderDetector(blocks=1000, **paper).fit(hum(10))
    assert detector.threshold_ == pytest.approx(detector.timeline(hum(10).excerpt(0, 7.5)).max())


def test_the_papers_band_is_deaf_above_it(hum):
    detector = ms.GANDetector(band=(0, 2000), epochs=2, steps=5).fit(hum(10))
    with_fault, without = (detector.timeline(hum(2, whistle=(0, end))) for end in (2, 0))
    np.testing.assert_allclose(with_fault, without, rtol=1e-3)


def test_fcdd_never_takes_a_folders_normal_sound_for_faults(tmp_path, write_wav, hum):
    write_wav(tmp_path / "fan/normal/0.wav", hum(10).samples)
    fault = write_wav(tmp_path / "fan/whistle/0.wav", hum(2, seed=1, whistle=(0, 2)).samples)
    by_folder, by_file = (
        ms.FCDDDetector(anomalies=anomalies, blocks=200, epochs=1).fit(tmp_path / "fan")
        for anomalies in (tmp_path / "fan", [fault])
    )
    np.testing.assert_array_equal(by_folder.held_out_scores_, by_file.held_out_scores_)


def test_fcdd_hears_the_last_sample_and_its_heat_lies_on_the_fault(hum):
    detector = KINDS["fcdd"]().fit(hum(20))
    heat = detector.heatmap(hum(2.5, seed=1, whistle=(1.985, 2)))
    assert heat.shape == (16_000,)
    assert heat[-100:].mean() > 5 * heat[:15_000].mean()


def test_fcdd_as_in_the_paper_with_vgg_and_recorded_anomalies(hum):
    paper = {"backbone": "vgg19", "pretrained": False, "window": 224 / 8000, "threshold": 1.0}
    anomalies = [hum(2, seed=3, whistle=(0, 2))]
    detector = ms.FCDDDetector(anomalies=anomalies, blocks=200, epochs=10, **paper).fit(hum(10))
    assert detector.threshold_ == 1
    assert np.mean(detector.timeline(hum(1, seed=1)) > 1) < 0.2
    assert np.mean(detector.timeline(hum(1, seed=1, whistle=(0, 1))) > 1) > 0.8
