"""Cuts sound into a detector's windows, piece by piece as it arrives."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
import soxr

from machsound.audio import cut
from machsound.detectors.alarms import Verdicts
from machsound.detectors.guards import FROZEN_SECONDS, LONGEST_REPEAT_SECONDS, is_frozen

SMALLEST_SHARE = 0.01  # A shorter end of a recording is only the rounding of its length.


class Windows(NamedTuple):
    """`samples` (windows, length), whether each window is `frozen`, and how much of it is new."""

    samples: np.ndarray
    frozen: np.ndarray
    shares: np.ndarray

    @property
    def whole(self) -> np.ndarray:
        """The samples of the windows that lie end to end."""
        return self.samples[: np.count_nonzero(self.shares == 1)]


class WindowCutter:
    """Resamples with no seam between pieces, and cuts windows of `length` samples at `to_rate`.

    The first `lead` samples at `to_rate` belong to no window.
    """

    def __init__(self, from_rate: int, to_rate: int, length: int, lead: int = 0) -> None:
        same = from_rate == to_rate
        self._resampler = None if same else soxr.ResampleStream(from_rate, to_rate, 1)
        self._from_rate, self._to_rate, self._length = from_rate, to_rate, length
        self._lead = self._cut_until = lead
        self._waiting = self._latest = np.empty(0, np.float32)
        # Resampling blurs an exact repeat, so a frozen input is looked for in the original sound.
        self._original, self._forgotten = np.empty(0, np.float32), 0

    def feed(self, samples: np.ndarray, *, last: bool = False) -> Windows:
        """The windows that these samples complete, which are often none."""
        self._original = np.concatenate([self._original, samples])
        if self._resampler:
            samples = self._resampler.resample_chunk(np.ascontiguousarray(samples), last)
        samples, self._lead = samples[self._lead :], max(0, self._lead - len(samples))
        joined = np.concatenate([self._waiting, samples])
        windows = cut(joined, self._length)
        self._waiting = joined[windows.size :]
        self._latest = windows[-1] if len(windows) else self._latest
        shares = np.ones(len(windows))
        share = len(self._waiting) / self._length
        if last and len(self._latest) and share >= SMALLEST_SHARE:
            to_the_end = np.concatenate([self._latest, self._waiting])[-self._length :]
            windows, shares = np.vstack([windows, to_the_end]), np.append(shares, share)
            self._waiting = self._waiting[:0]
        return Windows(windows, np.array([self._next_is_frozen(s) for s in shares], bool), shares)

    def finish(self) -> Windows:
        """What the resampler still holds, and a last window that reaches the end of the sound."""
        return self.feed(np.empty(0, np.float32), last=True)

    def _next_is_frozen(self, share: float) -> bool:
        self._cut_until += round(share * self._length)
        end = self._cut_until * self._from_rate // self._to_rate - self._forgotten
        frozen = is_frozen(self._original[:end], self._from_rate)
        no_longer_needed = end - int((FROZEN_SECONDS + LONGEST_REPEAT_SECONDS) * self._from_rate)
        if no_longer_needed > 0:
            self._original = self._original[no_longer_needed:]
            self._forgotten += no_longer_needed
        return frozen


def judge_in_batches(
    recordings: Iterable[Iterator[Windows]], judge: Callable[[Windows], Verdicts], samples: int
) -> list[Verdicts]:
    """Judge each recording's windows, in batches of `samples` that run on from one to the next."""
    judged, ends = [Verdicts.of(np.empty(0))], []
    waiting: list[Windows] = []
    count = waiting_samples = 0
    for recording in recordings:
        for windows in recording:
            waiting.append(windows)
            count += len(windows.samples)
            waiting_samples += windows.samples.size
            if waiting_samples >= samples:
                judged.append(judge(Windows(*joined(waiting))))
                waiting, waiting_samples = [], 0
        ends.append(count)
    if waiting:
        judged.append(judge(Windows(*joined(waiting))))
    return list(map(Verdicts, *(np.split(column, ends)[:-1] for column in joined(judged))))


def joined(tables: Iterable[tuple[np.ndarray, ...]]) -> list[np.ndarray]:
    """The columns of several tables, end to end."""
    return [np.concatenate(column) for column in zip(*tables, strict=True)]
