import base64
import re
import subprocess
import sys

import av
import numpy as np
import pytest

import machsound as ms
from machsound import audio, features, reading


def test_load_gives_the_channel_mean_at_the_files_own_rate_and_level(tmp_path, write_wav):
    channels = (
        np.random.default_rng(0).integers(-9000, 9000, (reading.PIECE_SAMPLES + 77, 3)) / 32768
    )
    recording = ms.load(write_wav(tmp_path / "três 12.30.WAV", channels, 22_051))
    assert recording.sample_rate == 22_051
    assert recording.samples.dtype == np.float32
    np.testing.assert_allclose(recording.samples, channels.mean(axis=1), atol=1e-7)


@pytest.mark.parametrize(("suffix", "codec"), [("m4a", "aac"), ("flac", "flac"), ("mp3", "mp3")])
def test_load_reads_compressed_stereo(tmp_path, suffix, codec):
    tone = 0.2 * np.sin(2 * np.pi * 440 * np.arange(96_000) / 48_000, dtype="f4")
    frame = av.AudioFrame.from_ndarray(np.stack([tone, 0 * tone]), "fltp", "stereo")
    frame.sample_rate = 48_000
    with av.open(str(tmp_path / f"memo.{suffix}"), "w") as file:
        stream = file.add_stream(codec, rate=48_000)
        file.mux([*stream.encode(frame), *stream.encode(None)])
    recording = ms.load(tmp_path / f"memo.{suffix}")
    assert recording.duration == pytest.approx(2, abs=0.06)
    assert features.level(recording.samples) == pytest.approx(features.level(tone / 2), abs=0.5)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "no such file"), (b"", "empty"), (b"Notes from Monday\n" * 50, "not a sound file")],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "take.wav").write_bytes(content)
    with pytest.raises((FileNotFoundError, ValueError), match=rf"take\.wav.*{cause}"):
        ms.load(tmp_path / "take.wav")


def test_a_title_saved_by_windows_does_not_stop_the_load(tmp_path, write_wav):
    path = write_wav(tmp_path / "take.wav", np.zeros(800))
    tags = b"LIST\x12\0\0\0INFOINAM\x06\0\0\0" + "Fräse\0".encode("cp1252")
    body = path.read_bytes()[8:] + tags
    path.write_bytes(b"RIFF" + len(body).to_bytes(4, "little") + body)
    assert ms.load(path).duration == 0.1


def test_files_with_no_sound_in_them(tmp_path, write_wav):
    from PIL import Image

    Image.new("RGB", (8, 8)).save(tmp_path / "photo.png")
    with pytest.raises(ValueError, match=r"photo\.png.*no sound track"):
        ms.load(tmp_path / "photo.png")
    with pytest.raises(ValueError, match=r"header\.wav.*(empty|damaged)"):
        ms.load(write_wav(tmp_path / "header.wav", []))
    with pytest.raises(IsADirectoryError, match="load_folder"):
        ms.load(tmp_path)


def test_blocks_are_rows_of_220_samples_with_an_optional_hop():
    recording = ms.Recording(np.arange(1000.0), 44_100)
    assert recording.blocks(0.005)[:, 0].tolist() == [0, 220, 440, 660]
    assert recording.blocks(0.005).shape == (4, 220)
    assert recording.blocks(0.005, hop=0.0025)[:, 0].tolist() == list(range(0, 771, 110))


@pytest.mark.parametrize("rate", [8000, 11_025, 16_000, 44_100, 48_000, 96_000])
def test_a_length_in_samples_survives_the_trip_through_seconds(rate):
    assert all(audio.count_samples(n / rate, rate) == n for n in range(1, 3000))


def test_changing_a_block_leaves_the_recording_alone(hum):
    recording = hum(1)
    recording.blocks(0.1)[:] = 0
    assert recording.samples.any()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda r: r.blocks(5), "in seconds"),
        (lambda r: r.blocks(0), "one sample"),
        (lambda r: r.blocks(0.1, hop=-1), "one sample"),
        (lambda r: r.excerpt(2, 3), "No sound"),
        (lambda r: ms.Recording(np.zeros((9, 2)), 8000), "mono"),
        (lambda r: ms.Recording(np.zeros(9, np.int16), 8000), "32768"),
        (lambda r: ms.Recording(np.array([np.nan]), 8000), "NaN"),
        (lambda r: ms.Recording(r.samples, 0), "sample_rate"),
    ],
)
def test_bad_arguments_say_what_is_wrong(hum, call, message):
    with pytest.raises(ValueError, match=message):
        call(hum(1))


def test_the_player_keeps_the_level_and_escapes_its_caption(tmp_path, hum):
    page = hum(2).play("<b>fan</b>")._repr_html_()
    assert "&lt;b&gt;fan" in page
    (tmp_path / "heard.mp3").write_bytes(base64.b64decode(re.search('base64,(.*?)"', page)[1]))
    heard = ms.load(tmp_path / "heard.mp3")
    assert features.level(heard.samples) == pytest.approx(features.level(hum(2).samples), abs=0.7)


def test_torch_and_matplotlib_wait_until_they_are_needed():
    code = (
        "import sys, machsound as ms; ms.load, ms.load_dataset, ms.SpectralDetector();"
        "print({'torch', 'matplotlib', 'IPython'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
