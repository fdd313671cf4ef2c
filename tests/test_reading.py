"""Files and folders as people really keep them."""

import os
import unicodedata
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pandas as pd
import pytest

import machsound as ms
from machsound import features, reading

FORMATS = Path(os.environ.get("MACHSOUND_MIRROR", "none")).parent / "formats"
EXPECTED = FORMATS / "expected.csv"
SAMPLES = list(pd.read_csv(EXPECTED).itertuples()) if EXPECTED.is_file() else []


@pytest.mark.parametrize("sample", SAMPLES, ids=[sample.file for sample in SAMPLES])
def test_public_sample_files_load_with_their_rate_length_and_level(sample):
    recording = ms.load(FORMATS / sample.file)
    assert recording.sample_rate == sample.sample_rate
    assert recording.duration == pytest.approx(sample.seconds, abs=0.06)
    if sample.rms_dbfs == "silent":
        assert features.level(recording.samples) < -120
    else:
        assert features.level(recording.samples) == pytest.approx(float(sample.rms_dbfs), abs=0.5)
    assert "unreadable" not in ms.check_recording(FORMATS / sample.file).kinds


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("memo.m4a", "aac", {}),
        ("lossless memo.m4a", "alac", {}),
        ("memo.caf", "pcm_s16le", {}),
        ("chat.ogg", "libopus", {}),
        ("no duration.webm", "libopus", {"live": "1"}),
        ("fragments.mp4", "aac", {"movflags": "frag_keyframe+empty_moov"}),
        ("camera.avi", "pcm_s16le", {}),
        ("field.w64", "pcm_s24le", {}),
    ],
)
def test_their_like_load_too(tmp_path, encode, hum, name, codec, options):
    sound = hum(3, 48_000)
    (found,) = reading.sound_files(encode(tmp_path / name, sound, codec, options).parent)
    heard = ms.load(found)
    assert (heard.sample_rate, heard.duration) == (48_000, pytest.approx(3, abs=0.06))
    assert features.level(heard.samples) == pytest.approx(features.level(sound.samples), abs=0.5)


def test_one_channel_can_be_chosen_everywhere(tmp_path, write_wav, hum):
    channels = np.stack([hum(10, seed=seed).samples for seed in range(8)], axis=1)
    path = write_wav(tmp_path / "array/normal/take.wav", channels)
    sixth = ms.load(path, channel=5)
    np.testing.assert_allclose(sixth.samples, channels[:, 5], atol=2e-5)
    np.testing.assert_array_equal(
        ms.load_dataset(tmp_path / "array", channel=5)[0].samples, sixth.samples
    )
    np.testing.assert_array_equal(
        ms.SpectralDetector(channel=5).fit(path).timeline(path),
        ms.SpectralDetector().fit(sixth).timeline(sixth),
    )
    with pytest.raises(ValueError, match=r"take\.wav.*no channel 8.*last is 7"):
        ms.load(path, channel=8)


def test_a_file_over_the_limit_is_refused_without_being_decoded(tmp_path, write_wav, monkeypatch):
    five_hours = write_wav(tmp_path / "shift.wav", np.zeros(5 * 3600 * 10), rate=10)
    with av.open(str(tmp_path / "shift.webm"), "w", options={"live": "1"}) as file:
        stream = file.add_stream("libopus", 48_000, layout="mono")
        for hour in range(6):  # No stated length: only the packets' times tell.
            frame = av.AudioFrame.from_ndarray(np.zeros((1, 960), "f4"), "flt", "mono")
            frame.sample_rate, frame.pts, frame.time_base = 48_000, 3600 * hour, Fraction(1)
            file.mux(stream.encode(frame))
        file.mux(stream.encode(None))
    assert ms.load(write_wav(tmp_path / "long.wav", np.zeros(3 * 36_000), 10)).duration == 3 * 3600
    monkeypatch.delattr(reading, "_decode")
    for path in five_hours, tmp_path / "shift.webm":
        with pytest.raises(ValueError, match=r"shift.*longer than 4 hours.*timeline"):
            ms.load(path)


def test_a_folder_as_people_keep_it(tmp_path, write_wav, hum):
    fan, idle = tmp_path / "my fan", unicodedata.normalize("NFD", "à vide")
    write_wav(fan / idle / "TAKE 1.WAV", hum(1).samples)
    write_wav(fan / idle / "Monday" / "café.wav", hum(2, 44_100).samples, 44_100)
    write_wav(tmp_path / "elsewhere" / "x.wav", hum(3).samples)
    (fan / "blocked").symlink_to(tmp_path / "elsewhere")
    (fan / idle / "up").symlink_to(fan)
    for litter in ".DS_Store", "Thumbs.db", "notes.txt", "._TAKE 1.WAV", "__MACOSX/._x.wav":
        for folder in fan, fan / idle:
            (folder / litter).parent.mkdir(exist_ok=True)
            (folder / litter).write_text("litter")
    data = ms.load_folder(fan, normal="à vide")
    assert data.summary()["seconds"].to_dict() == {"à vide": 3, "blocked": 3}
    assert len(data.normal) == 2
    (fan / idle / "broken.m4a").write_text("not sound")
    with pytest.raises(ValueError, match=r"broken\.m4a.*damaged"):
        ms.load_folder(fan)


@pytest.mark.parametrize(
    ("path", "label"),
    [
        (
            "fan/id_02/abnormal/00000000.wav",
            {"class": "abnormal", "unit": "id_02", "normal": False},
        ),
        ("-6_dB_fan/fan/id_00/normal/00000001.wav", {"machine": "fan at -6 dB", "normal": True}),
        (
            "fan/train/normal_id_00_00000000.wav",
            {"machine": "fan", "split": "train", "normal": True},
        ),
        (
            "pump/test/anomaly_id_04_00000003.wav",
            {"class": "anomaly", "unit": "id_04", "split": "test"},
        ),
        (
            "valve/test/section_01_target_test_normal_0003_pat_01.wav",
            {"unit": "section_01", "domain": "target"},
        ),
        (
            "gearbox/source_test/section_00_source_test_anomaly_0000.wav",
            {"machine": "gearbox", "normal": False},
        ),
    ],
)
def test_mimii_and_dcase_load_with_their_labels_from_any_depth(
    tmp_path, write_wav, hum, path, label
):
    file = write_wav(tmp_path / path, hum(1).samples)
    for folder in tmp_path, file.parent.parent, file.parent:
        assert ms.load_folder(folder).table.iloc[0][list(label)].to_dict() == label


def test_a_detector_never_learns_dcases_test_files(tmp_path, write_wav, hum):
    write_wav(tmp_path / "fan/train/normal_id_00_0.wav", hum(12).samples)
    write_wav(tmp_path / "fan/test/normal_id_00_0.wav", hum(15).samples)
    write_wav(tmp_path / "fan/test/anomaly_id_00_0.wav", hum(20).samples)
    for source in tmp_path / "fan", ms.load_folder(tmp_path / "fan"):
        assert "fitted on 12 s" in ms.SpectralDetector().fit(source).summary()
    assert "fitted on 15 s" in ms.SpectralDetector().fit(tmp_path / "fan/test").summary()
    write_wav(tmp_path / "fan/test/id_01_0.wav", hum(1).samples)
    with pytest.raises(ValueError, match=r"id_01_0\.wav does not say"):
        ms.load_folder(tmp_path / "fan")


def test_a_path_may_start_at_the_course_or_its_data(data_folder, write_wav, hum):
    write_wav(data_folder / "fan/normal/take.wav", hum(10).samples)
    assert ms.load("data/fan/normal/take.wav").duration == 10
    assert "1 take" in ms.SpectralDetector().fit("fan").summary()


@pytest.mark.parametrize("other", [-1, -0.8])
def test_channels_in_opposite_phase_give_the_first_and_not_silence(tmp_path, write_wav, hum, other):
    samples = hum(12).samples
    miswired = write_wav(tmp_path / "stereo.wav", np.c_[samples, other * samples])
    mono = write_wav(tmp_path / "mono.wav", samples)
    np.testing.assert_array_equal(ms.load(miswired).samples, ms.load(mono).samples)
    assert ms.SpectralDetector().fit(miswired).predict([miswired, mono]).tolist() == [0, 0]
