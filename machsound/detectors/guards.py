"""Three troubles that every detector must notice: a crash, a dead input and a frozen one.

A learned score can miss all three. Silence is the easiest sound to reconstruct, a frozen input
repeats normal sound, and a crash is over long before its window ends.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from machsound.audio import cut, in_batches
from machsound.features import decibels

CRASH_SECONDS = 0.025
CRASH_DB = 20  # Over the usual peaks
DEAD_DB = 40  # Under the quieter normal windows
NO_SIGNAL_DB = -90  # The last bit of a 16-bit sample
LONGEST_REPEAT_SECONDS = 2
FROZEN_SECONDS = 0.25


def levels(windows: np.ndarray, length: int | None = None) -> np.ndarray:
    """The level in dB of each window, or of its loudest stretch of `length` samples."""
    length = min(length or windows.shape[1], windows.shape[1])
    powers = []
    for batch in in_batches(windows, 2**18):
        stretches = cut(batch - batch.mean(axis=1, keepdims=True), length)
        powers.append(np.einsum("wst,wst->ws", stretches, stretches).max(axis=1) / length)
    return decibels(np.concatenate(powers))


def peaks(windows: np.ndarray, sample_rate: int) -> np.ndarray:
    """The level in dB of each window's loudest 25 ms."""
    return levels(windows, math.ceil(CRASH_SECONDS * sample_rate))


def no_signal_level(usual: float) -> float:
    """Under this many dB, an input holds no sound. The limit gives way to a very quiet machine."""
    return float(np.clip(usual - 10, -130, NO_SIGNAL_DB))


class LevelLimits(NamedTuple):
    """In dB: the level of the `quietest` normal windows, and the peak that counts as a `crash`."""

    quietest: float
    crash: float

    @classmethod
    def of(cls, takes: list[np.ndarray], sample_rate: int) -> Self:
        """The limits for these takes of normal windows."""
        quietest = np.quantile(np.concatenate([levels(take) for take in takes]), 0.05)
        loud = np.concatenate([peaks(take, sample_rate) for take in takes])
        # A press strikes in only a few of its windows, and those strokes are no crashes.
        usual, strokes = np.quantile(loud, [0.75, 0.95])
        return cls(float(quietest), float(max(usual + CRASH_DB, strokes + 6)))

    def widened(self, other: Self) -> Self:
        """The limits that let the normal sound of both pass."""
        return type(self)(min(self.quietest, other.quietest), max(self.crash, other.crash))

    def dead(self, windows: np.ndarray) -> np.ndarray:
        return levels(windows) < max(self.quietest - DEAD_DB, no_signal_level(self.quietest))

    def crashed(self, windows: np.ndarray, sample_rate: int) -> np.ndarray:
        return peaks(windows, sample_rate) > self.crash


def is_frozen(samples: np.ndarray, sample_rate: int) -> bool:
    """Whether the last quarter of a second is an exact copy of sound from up to 2 s before it.

    A real microphone always adds some noise, so only a stuck buffer repeats every sample.
    """
    length = math.ceil(FROZEN_SECONDS * sample_rate)
    samples = samples[-(length + LONGEST_REPEAT_SECONDS * sample_rate) :]
    latest = samples[-length:]
    if len(samples) <= length or latest.min() == latest.max():
        return False
    # The highest sample is a rare value, so few places need a closer look.
    highest = int(latest.argmax())
    starts = np.flatnonzero(samples[highest : highest + len(samples) - length] == latest[highest])
    for place in range(0, length, 1 + length // 16):
        starts = starts[samples[starts + place] == latest[place]]
        if not len(starts):
            return False
    return any(np.array_equal(samples[start : start + length], latest) for start in starts)
