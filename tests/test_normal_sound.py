"""Normal takes as people record them, and what the summary says of each."""

import numpy as np
import pytest
from test_public import needs_mirror

import machsound as ms
from machsound.datasets import add_fault, workshop

RATE = 16_000


@pytest.fixture(scope="module", params=["saw", pytest.param("laser", marks=needs_mirror)])
def clips(request):
    """Clips of 10 s: normal ones to fit on, healthy ones and faulty ones."""
    if request.param == "saw":  # Simulated
        takes = [
            take.resample(RATE) for take in workshop.faults(healthy_takes=18).normal.recordings
        ]
        return (
            takes[:12],
            takes[12:],
            [add_fault(t, "leak", [(0, 10)], level=-9) for t in takes[12:]],
        )
    task = ms.load_task("laser-later")
    parts = task.train, task.normal, task.faulty
    return [
        [ms.Recording(clip, RATE) for take in part for clip in take.blocks(10)] for part in parts
    ]


def changed(take, start, end, change):
    samples, span = take.samples.copy(), slice(int(start * RATE), int(end * RATE))
    samples[span] = change(samples[span])
    return ms.Recording(samples, RATE)


def burst(samples):
    return samples + np.random.default_rng(0).normal(0, 3 * samples.std(), len(samples))


MESSES = {
    "a burst of noise": lambda takes: [changed(takes[0], 2, 3.5, burst), *takes[1:]],
    "a noisy take": lambda takes: [changed(takes[0], 0, 10, burst), *takes[1:]],
    "a dropout": lambda takes: [changed(takes[0], 4, 4.2, np.zeros_like), *takes[1:]],
    "a late start": lambda takes: [changed(takes[0], 0, 2, lambda x: x / 30), *takes[1:]],
    "a muted take": lambda takes: [*takes, changed(takes[0], 0, 10, np.zeros_like)],
    "every take twice": lambda takes: takes * 2,
    "a take at 8 kHz": lambda takes: [takes[0].resample(8000), *takes[1:]],
    "another state": lambda takes: [*takes, workshop.machines(takes=1)[0].resample(RATE)],
}


@pytest.mark.parametrize("mess", MESSES)
def test_a_mess_in_the_normal_takes_neither_deafens_it_nor_makes_it_jumpy(clips, mess):
    normal, healthy, faulty = clips
    detector = ms.SpectralDetector().fit(MESSES[mess](normal))
    assert not detector.predict(healthy).any()
    assert detector.predict(faulty).all()


def test_another_gain_offset_or_codec_changes_no_answer(clips, encode, tmp_path):
    normal, healthy, faulty = clips
    detector = ms.SpectralDetector().fit(normal)
    for change in (
        lambda clip: ms.Recording(clip.samples * 10 ** (3 / 20), RATE),
        lambda clip: ms.Recording(clip.samples / 10 ** (3 / 20), RATE),
        lambda clip: ms.Recording(clip.samples + 0.01, RATE),
        lambda clip: ms.load(encode(tmp_path / "memo.m4a", clip, "aac")).excerpt(0, 10),
    ):
        assert not detector.predict(map(change, healthy)).any()
        assert detector.predict(map(change, faulty)).all()


@pytest.mark.parametrize("kind", [ms.LoudnessDetector, ms.AutoencoderDetector, ms.SpectralDetector])
@pytest.mark.parametrize("place", [0, 1])
def test_one_faulty_take_in_eight_cannot_move_any_threshold_far(kind, place, hum):
    takes = [hum(10, seed=seed) for seed in range(8)]
    options = {"blocks": 1000} if kind is ms.AutoencoderDetector else {}
    clean = kind(**options).fit(takes).threshold_
    takes[place] = hum(10, seed=place, whistle=(0, 10))
    detector = kind(**options).fit(takes)
    assert detector.threshold_ < 1.15 * clean
    assert f"Recording {place + 1} sounds unlike all the other takes" in detector.summary()


def test_the_summary_names_each_file_that_was_left_out_or_is_odd(tmp_path, write_wav, hum):
    def write(name, sound):
        write_wav(tmp_path / "normal" / name, sound.samples, sound.sample_rate)

    for seed in range(6):
        write(f"monday/{seed}.wav", hum(10, RATE, seed))
    write("monday/0 too short.wav", hum(0.5, RATE))
    write("tuesday/0.wav", hum(10, RATE, seed=3))
    write("tuesday/muted.wav", ms.Recording(np.zeros(10 * RATE), RATE))
    write("tuesday/headset.wav", hum(10, 8000))
    write("tuesday/talk.wav", hum(10, RATE, seed=7, whistle=(2, 5)))
    write("tuesday/gap.wav", changed(hum(10, RATE, seed=8), 3, 5, np.zeros_like))
    (detector := ms.SpectralDetector().fit(tmp_path / "normal")).save(tmp_path / "saved")
    summary = ms.load_detector(tmp_path / "saved").summary()
    for sentence in (
        "78 s of normal sound in 8 takes at 16,000 Hz",
        "monday/0 too short.wav was left out, because it is shorter than one window",
        "tuesday/0.wav was left out, because it is a copy of monday/3.wav",
        "tuesday/muted.wav was left out, because it is silent",
        "tuesday/headset.wav was left out, because its rate of 8,000 Hz",
        "tuesday/talk.wav holds odd sound: 3 of its 10",
        "tuesday/gap.wav is silent in 2 of its windows",
    ):
        assert sentence in summary
    assert summary == detector.summary() and summary.count(".wav") == 7
    assert tmp_path.name.encode() not in (tmp_path / "saved").read_bytes()


def test_the_band_is_lowered_only_for_half_of_the_sound_and_the_summary_says_so(hum):
    summary = ms.SpectralDetector().fit([hum(10, RATE), hum(10, 8000)]).summary()
    assert "Recording 1 was brought down from 16,000 to 8,000 Hz" in summary


def test_the_summary_stays_true_when_the_threshold_is_assigned(hum, tmp_path):
    detector = ms.SpectralDetector().fit(hum(20))
    fitted, detector.threshold_ = detector.threshold_, 0.5
    detector.save(tmp_path / "saved")
    summary = ms.load_detector(tmp_path / "saved").summary()
    assert f"Threshold 0.5, assigned after the fit, which gave {fitted:.3g}." in summary
    assert "of which 20 exceed it" in summary and "1%" not in summary


def test_a_dead_microphone_is_heard_even_if_the_normal_takes_had_gaps(hum):
    last_bit = np.random.default_rng(0).integers(-1, 2, 10 * RATE) / 32768 / 2
    gappy = [changed(hum(10, RATE, seed), 4, 7, lambda x: last_bit[: len(x)]) for seed in range(3)]
    (alarm,) = ms.SpectralDetector().fit(gappy).alarms(ms.Recording(last_bit, RATE))
    assert alarm.kind == "dead input"


def test_the_strokes_of_a_press_are_no_crashes(hum):
    def press(seed):
        sound = hum(40, RATE, seed)
        for start in np.arange(2.4, 40, 8):
            sound = changed(sound, start, start + 0.1, lambda x: 25 * x)
        return sound

    assert ms.SpectralDetector().fit([press(0), press(1)]).alarms(press(2)) == []


def test_a_failed_addition_says_why_and_changes_nothing(hum):
    detector = ms.SpectralDetector().fit(hum(20, RATE))
    before = detector.summary()
    for sound, cause in (hum(4, RATE), "needs 10 s"), (hum(20, 8000), "lacks the top of the band"):
        with pytest.raises(ValueError, match=cause):
            detector.add_normal(sound)
    assert detector.summary() == before
    with pytest.raises(RuntimeError, match="not fitted"):
        ms.SpectralDetector().add_normal(hum(20))
    assert "Added later" not in detector.add_normal(hum(20, RATE, 1)).fit(hum(20)).summary()
