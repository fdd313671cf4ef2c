"""Exercises on sound itself, for lessons 1, 2, 6 and 9. Reading this file spoils them."""

from typing import Any

import numpy as np

from machsound import audio, features
from machsound.exercises.kinds import Coding, Question


def _noises() -> list[tuple]:
    rng = np.random.default_rng(0)
    shapes = [(0, 0.1, 100), (-0.2, 0.05, 37), (0.1, 0.2, 1000)]
    return [(np.array([0.1, -0.5, 0.25, 0.0]),), *((rng.normal(*shape),) for shape in shapes)]


def headroom(samples: np.ndarray) -> float:
    return -20 * np.log10(np.abs(samples).max())


def in_test_set(takes: np.ndarray) -> np.ndarray:
    names = np.unique(takes)
    return np.isin(takes, names[: max(1, len(names) // 5)])


def _is_a_split_by_take(result: Any, _expected: Any, takes: np.ndarray) -> bool:
    in_test = np.asarray(result)
    if in_test.dtype != bool or in_test.shape != takes.shape:
        return False
    test, training = set(takes[in_test]), set(takes[~in_test])
    fifth = len(test | training) / 5
    return not test & training and len(test) > 0 < len(training) and abs(len(test) - fifth) <= 2


def _takes() -> list[tuple]:
    by_number = np.repeat([3, 8, 4, 9, 6], [7, 4, 9, 5, 6])
    mixed = np.random.default_rng(0).integers(12, size=90)
    return [(by_number,), (mixed,), (np.arange(90) // 3,), (np.array(["monday", "friday"] * 6),)]


EXERCISES: dict[str, Coding | Question] = {
    "alias": Question(
        3000,
        "It lies 1,000 Hz above the ceiling of 4,000 Hz, and folds to 1,000 Hz below it.",
        {
            "That is above the Nyquist frequency, so these samples can't hold it.": 5000,
            "That is how far the tone lies above the ceiling. Where does it fold down to?": 1000,
            "The ceiling is a mirror, and tones don't pile up against it.": 4000,
        },
    ),
    "headroom": Coding(
        headroom,
        "Only the peak matters, whichever its sign. Amplitudes take 20 log, and powers 10 log.",
        _noises,
        {
            "The peak can be a trough.": lambda x: -20 * np.log10(x.max()),
            "That is the peak's level. Headroom is how far up from there.": lambda x: -headroom(x),
            "Half the amplitude should give 6 dB more.": lambda x: headroom(x) / 2,
            "Decibels use the logarithm to base 10.": lambda x: headroom(x) * np.log(10),
            "That uses the RMS. Which sample would clip first?": lambda x: -features.level(x),
        },
    ),
    "recording_flaw": Question(
        "c",
        "The app changes the sound, and only the faulty class went through it. A model can tell "
        "them apart by the missing top band, and learn nothing about the pump.",
        {
            "More takes would help, but they would all have the same flaw.": "a",
            "That rate keeps everything up to 22 kHz, which is plenty.": "b",
            "Paper 1 used a phone too. Was the sound of both classes treated alike?": "d",
        },
    ),
    "overlapping_blocks": Coding(
        audio.cut,
        "Blocks start at 0, hop, 2 hop and so on, for as long as a whole one still fits. A loop "
        "over those starts does it. The package asks NumPy for a view, which copies nothing.",
        lambda: [
            (np.arange(n) ** 2, *rest)
            for n, *rest in [(10, 4, 2), (11, 4, 3), (9, 3, 3), (20, 5, 1)]
        ],
        {
            "The last block is lost when it fits exactly.": (
                lambda x, length, hop: audio.cut(x[:-1], length, hop)
            ),
            "These blocks lie end to end. Where does hop come in?": (
                lambda x, length, hop: audio.cut(x, length)
            ),
            "Each block should be a row.": lambda x, length, hop: audio.cut(x, length, hop).T,
            "The hop runs from one start to the next, and is no gap.": (
                lambda x, length, hop: audio.cut(x, length, length + hop)
            ),
        },
    ),
    "split_by_take": Coding(
        in_test_set,
        "Choose among the takes, and let the blocks follow. No take is then on both sides.",
        _takes,
        {
            "The test set is empty when there are few takes.": (
                lambda takes: np.isin(takes, np.unique(takes)[: len(np.unique(takes)) // 5])
            ),
            "With many takes, one is too few.": lambda takes: takes == takes[0],
            "That takes the last blocks, and so can cut a take in two.": (
                lambda takes: np.arange(len(takes)) >= int(0.8 * len(takes))
            ),
        },
        _is_a_split_by_take,
        "Every take must lie wholly on one side, with about a fifth of the takes in the test set.",
    ),
    "pump_flaw": Question(
        "b",
        "Day and class go together, so anything else that differed would do as well as wear: the "
        "other machines, or where the phone lay. Only new takes can tell.",
        {
            "Monday would still be healthy, and Friday worn.": "a",
            "Shuffling makes the test more like the training set. Is that her problem?": "c",
            "Her model already scores 100%. The doubt is about what it has learned.": "d",
        },
    ),
    "frame_length": Question(
        9600,
        "Rows 5 Hz apart need a frame of 1/5 s, which is 48,000 / 5 samples.",
        {
            "That is the frame's length in seconds. How many samples is it?": 0.2,
            "That is in milliseconds. How many samples is it?": 200,
            "That gives rows 10 Hz apart.": 4800,
            "Closer rows need a longer frame, but not that long. Work out T first.": 240_000,
        },
    ),
    "tooth_pass": Question(
        182.25,
        "The spindle turns 1,215 / 60 = 20.25 times a second. Three teeth make 60.75 Hz, and the "
        "third harmonic is three times that.",
        {
            "That is the tooth-pass frequency itself, the first line.": 60.75,
            "That is the spindle's frequency. How often does a tooth arrive?": 20.25,
            "That is a count for a minute, and hertz are for a second.": 10_935,
            "That is one line too far: the tooth-pass frequency itself is the first.": 243,
        },
    ),
    "crest_factor": Coding(
        features.crest_factor,
        "It is a ratio of two amplitudes, so the volume cancels. The package scales the clip to an "
        "RMS of 1, after which the peak is the answer.",
        _noises,
        {
            "The highest peak can be a trough.": lambda x: x.max() / features.rms(x),
            "The standard deviation is the RMS only when the mean is zero.": (
                lambda x: np.abs(x).max() / x.std()
            ),
            "Turning up the volume should not change it. Is the R in your RMS?": (
                lambda x: np.abs(x).max() / np.mean(x**2)
            ),
            "That divides by the mean size, and not by the RMS.": (
                lambda x: np.abs(x).max() / np.abs(x).mean()
            ),
        },
    ),
    "lathe_flaw": Question(
        "a",
        "To the detector, idling is a sound that it has never heard. Only takes of it can make it "
        "normal, and the threshold then stays where it catches faults.",
        {
            "That would stop these alarms. What else would it stop?": "b",
            "Lunch lasts far longer than a few windows.": "c",
            "More of the same teaches it nothing about lunchtime.": "d",
        },
    ),
}
