"""Turns sound that arrives in pieces of any size into a detector's windows."""

import numpy as np
import soxr

from machsound.audio import cut


class WindowCutter:
    """Resamples with no seam between pieces, and cuts windows of `length` samples at `to_rate`.

    The first `lead` samples at `to_rate` belong to no window.
    """

    def __init__(self, from_rate: int, to_rate: int, length: int, lead: int = 0) -> None:
        same = from_rate == to_rate
        self._resampler = None if same else soxr.ResampleStream(from_rate, to_rate, 1)
        self._length, self._lead = length, lead
        self._waiting = np.empty(0, np.float32)

    def feed(self, samples: np.ndarray, *, last: bool = False) -> np.ndarray:
        """The windows that these samples complete: shape (windows, length), often none."""
        if self._resampler:
            samples = self._resampler.resample_chunk(np.ascontiguousarray(samples), last)
        samples, self._lead = samples[self._lead :], max(0, self._lead - len(samples))
        joined = np.concatenate([self._waiting, samples])
        windows = cut(joined, self._length)
        self._waiting = joined[windows.size :]
        return windows

    def finish(self) -> np.ndarray:
        """The resampler looks a little ahead, so it may still hold the end of a window."""
        return self.feed(np.empty(0, np.float32), last=True)
