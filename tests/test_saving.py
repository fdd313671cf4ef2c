import json
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

import machsound as ms

KEPT = Path(__file__).with_name("saved")


@pytest.fixture
def saved(tmp_path, hum):
    ms.SpectralDetector(0.05, window=np.float32(0.5), channel=1).fit(hum(10)).save(tmp_path / "fan")
    return tmp_path / "fan"


@pytest.mark.parametrize("kind", ["spectral", "autoencoder", "fcdd", "gan"])
def test_format_1_keeps_its_scores(kind, hum):
    """These files stand for users' files. Never write them again: add a migration."""
    expected = json.loads((KEPT / "format_1.json").read_text(encoding="utf-8"))[kind]
    detector = ms.load_detector(KEPT / f"format_1_{kind}.safetensors")
    assert detector.threshold_ == expected["threshold"]
    sound = ms.load(KEPT / "simulated_fan.flac")
    np.testing.assert_allclose(detector.timeline(sound), expected["scores"], rtol=1e-2)


@pytest.mark.parametrize("kind", ["spectral", "fcdd"])
def test_format_1_is_saved_again_whole_and_takes_an_addition(kind, hum, tmp_path):
    old, sound = ms.load_detector(KEPT / f"format_1_{kind}.safetensors"), hum(4, whistle=(0, 4))
    old.save(tmp_path / "again")
    again = ms.load_detector(tmp_path / "again")
    assert (again.summary(), again.threshold_) == (old.summary(), old.threshold_)
    np.testing.assert_array_equal(again.timeline(sound), old.timeline(sound))
    assert again.predict(sound).tolist() == [1]
    assert again.add_normal(hum(30, seed=1, whistle=(0, 30))).predict(sound).tolist() == [0]


def test_the_settings_come_back(saved):
    loaded = ms.load_detector(saved)
    assert (loaded.false_alarm_rate, loaded.window, loaded.channel) == (0.05, 0.5, 1)


def test_a_file_cut_off_anywhere_or_changed_is_refused(saved):
    whole = saved.read_bytes()
    for end in 0, 5, 100, len(whole) // 2, len(whole) - 1:
        saved.write_bytes(whole[:end])
        with pytest.raises(ValueError, match=r"fan: .*cut off"):
            ms.load_detector(saved)
    for changed in whole[:-1] + bytes([whole[-1] ^ 1]), whole.replace(b"0.05", b"0.06", 1):
        saved.write_bytes(changed)
        with pytest.raises(ValueError, match="damaged"):
            ms.load_detector(saved)


def test_a_newer_or_foreign_file_is_refused(saved, write_wav, hum):
    saved.write_bytes(saved.read_bytes().replace(b'"version":"2"', b'"version":"9"'))
    with pytest.raises(ValueError, match=r"newer machsound.*format 9.*Update"):
        ms.load_detector(saved)
    safetensors.numpy.save_file({"weight": np.ones(3)}, saved)
    with pytest.raises(ValueError, match="not a machsound detector"):
        ms.load_detector(saved)
    with pytest.raises(ValueError, match="not a saved detector"):
        ms.load_detector(write_wav(saved, hum(1).samples))
    with pytest.raises(FileNotFoundError, match="no such file"):
        ms.load_detector(saved.with_name("other"))


def test_a_failed_save_leaves_the_old_file(saved, hum, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    before = saved.read_bytes()
    monkeypatch.setattr("os.fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        ms.SpectralDetector().fit(hum(10)).save(saved)
    assert [path.read_bytes() for path in saved.parent.iterdir()] == [before]


def test_saving_replaces_a_detector_but_never_a_recording(saved, write_wav, hum):
    detector = ms.SpectralDetector(sustain=4).fit(hum(10))
    detector.save(saved)
    assert ms.load_detector(saved).sustain == 4
    take = write_wav(saved.with_name("take.wav"), hum(1).samples)
    with pytest.raises(FileExistsError, match="left alone"):
        detector.save(take)
    assert ms.load(take).duration == 1


def test_what_could_not_be_loaded_is_not_saved(tmp_path, hum):
    class SpectralDetector(ms.SpectralDetector):
        pass

    with pytest.raises(RuntimeError, match="not fitted"):
        ms.SpectralDetector().save(tmp_path / "a")
    with pytest.raises(TypeError, match="can't be saved"):
        SpectralDetector().fit(hum(10)).save(tmp_path / "a")
    assert not list(tmp_path.iterdir())


def test_vgg_loads_with_no_download_and_no_training_sound(tmp_path, hum):
    options = {"backbone": "vgg16", "pretrained": False, "blocks": 20, "epochs": 1}
    detector = ms.FCDDDetector(anomalies=[hum(1, whistle=(0, 1))], **options).fit(hum(10))
    detector.save(tmp_path / "vgg")
    np.testing.assert_array_equal(
        ms.load_detector(tmp_path / "vgg").heatmap(hum(1)), detector.heatmap(hum(1))
    )
