"""Simulated faults, added at known times so that a detector's answer can be marked."""

from collections.abc import Sequence

import numpy as np

from machsound.audio import Recording, count_samples
from machsound.datasets.dataset import Span
from machsound.datasets.physics import Acoustics, unit


def _bearing(acoustics: Acoustics) -> np.ndarray:
    """Balls roll over a pit in the outer race, 3.57 times a turn, and ring the housing."""
    hits = acoustics.impacts(3.57 * acoustics.shaft(1730, 0.005), [1])
    return acoustics.ring(hits, [(2900, 20), (5300, 20)])


def _squeal(acoustics: Acoustics) -> np.ndarray:
    """Metal sticks and slips on a dry guide, and sings at one of its resonances."""
    turns = acoustics.shaft(60 * acoustics.rng.uniform(2400, 3400), 0.01)
    return acoustics.harmonics(turns, {1: 1, 2: 0.3})


def _leak(acoustics: Acoustics) -> np.ndarray:
    """A jet of compressed air."""
    return acoustics.noise(4000, 12000)


def _knock(acoustics: Acoustics) -> np.ndarray:
    """One blow at the start of the span, as from a broken tooth."""
    blow = np.zeros(acoustics.length)
    blow[0] = 1
    return acoustics.ring(blow, [(1300, 12), (3100, 25)])


FAULTS = {"bearing": _bearing, "squeal": _squeal, "leak": _leak, "knock": _knock}


def add_fault(
    recording: Recording, kind: str, spans: Sequence[Span], *, level: float = 0, seed: int = 0
) -> Recording:
    """A copy with a simulated fault during each (start, end) span, in seconds, and nowhere else.

    `kind` is "bearing", "squeal", "leak" or "knock". `level` is the fault's RMS within its span,
    in dB relative to the recording's.
    """
    if kind not in FAULTS:
        raise ValueError(f"There is no fault {kind!r}, only {list(FAULTS)}.")
    if recording.sample_rate < 8000:
        raise ValueError(f"The rate of {recording} is too low for these faults: use 8,000 Hz.")
    rng, rate = np.random.default_rng(seed), recording.sample_rate
    samples = recording.samples.copy()
    amplitude = recording.samples.std() * 10 ** (level / 20)
    for start, end in spans:
        if not 0 <= start < end <= recording.duration:
            raise ValueError(f"The span {start} to {end} s is not within {recording}.")
        stretch = samples[count_samples(start, rate) : count_samples(end, rate)]
        fault = FAULTS[kind](Acoustics(max(end - start, 0.1) + 1 / rate, rate, rng))
        stretch += amplitude * unit(fault[: len(stretch)])
    return Recording(samples, rate)


def fault_mask(recording: Recording, spans: Sequence[Span]) -> np.ndarray:
    """For each sample, whether it lies in one of the spans."""
    mask, rate = np.zeros(len(recording.samples), bool), recording.sample_rate
    for start, end in spans:
        mask[count_samples(start, rate) : count_samples(end, rate)] = True
    return mask
