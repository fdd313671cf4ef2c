import numpy as np
import pytest
from test_public import needs_mirror

import machsound as ms
from machsound.datasets import workshop

RATE = 44_100


@pytest.fixture(scope="module")
def saw():
    return workshop.faults(healthy_takes=1, takes_per_fault=0)[0].samples


def gap(x):
    return np.concatenate([x, np.zeros(RATE)])


def through_a_headset(x):
    return ms.Recording(x, RATE).resample(8000).resample(RATE).samples


@pytest.mark.parametrize(
    ("spoil", "kinds", "words"),
    [
        (lambda x: x, set(), "nothing wrong"),
        (lambda x: np.c_[x, x[::-1]], set(), "nothing wrong"),
        (lambda x: x * 0.9 / np.abs(x).max(), set(), "nothing wrong"),
        (lambda x: np.clip(x / x.std() / 2, -1, 0.9999), {"clipping"}, "turn down"),
        (lambda x: 0.3 * np.clip(x / x.std() / 2, -1, 1), {"clipping"}, "turn down"),
        (lambda x: np.c_[np.clip(x / x.std(), -1, 0.9999), x], {"clipping"}, "turn down"),
        (lambda x: 0 * x, {"silence"}, "muted"),
        (lambda x: 0 * x + 0.1, {"silence"}, "muted"),
        (gap, {"silence"}, "silent for 1.0 s"),
        (lambda x: x[: 3 * RATE], {"short"}, "3.0 s"),
        (lambda x: x[:10], {"short"}, "too short"),
        (lambda x: np.c_[x, -x], {"cancelling"}, "channel=0"),
        (lambda x: np.c_[x, -0.7 * x], {"cancelling"}, "15 dB quieter"),
        (through_a_headset, {"band"}, "above about 3.9 kHz"),
    ],
)
def test_each_mistake_is_found_and_no_other(tmp_path, write_wav, saw, spoil, kinds, words):
    report = ms.check_recording(write_wav(tmp_path / "take.wav", spoil(saw), RATE))
    assert report.kinds == kinds
    assert words in str(report)


def test_a_low_rate_lacks_the_top_band(hum):
    assert ms.check_recording(hum(10, 8000)).kinds == {"band"}
    assert ms.check_recording(hum(10, 16_000)).kinds == set()


def test_classes_that_were_recorded_differently(tmp_path, write_wav, encode, hum):
    write_wav(tmp_path / "normal/a.wav", hum(10, RATE).samples, RATE)
    encode(tmp_path / "<i>$x$/b.flac", hum(10, RATE, seed=1), "flac")
    assert ms.check_recording(tmp_path).kinds == set()
    (tmp_path / "<i>$x$/b.flac").unlink()
    encode(tmp_path / "<i>$x$/b.m4a", ms.Recording(3 * hum(10, 48_000).samples, 48_000), "aac")
    (tmp_path / "normal/c.wav").write_text("damaged")
    report = ms.check_recording(tmp_path)
    assert report.kinds == {"rate", "codec", "level", "unreadable"}
    assert "&lt;i&gt;$x$: aac; normal: lossless" in report._repr_html_()


@needs_mirror
def test_the_real_laser_recordings_pass():
    assert ms.check_recording(ms.load_dataset("laser")).kinds <= {"level"}
