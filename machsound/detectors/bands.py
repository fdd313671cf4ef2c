"""What the two detectors that listen in bands of frequency have in common."""

import functools
from abc import abstractmethod
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from scipy import fft

from machsound.audio import cut, in_batches
from machsound.cores import on_every_core, without_blas_threads
from machsound.detectors.base import Detector
from machsound.reading import Sound

BANDS = 64


def band_edges(top: float) -> np.ndarray:
    """Nearly even up to 2 kHz and wider above. Mel bands, made for ears, widen too soon."""
    return np.geomspace(2000, 2000 + top, BANDS + 2) - 2000


@functools.cache
def band_filters(sample_rate: int, length: int, top: float) -> np.ndarray:
    """Overlapping triangles, shape (bands, Fourier rows under `top` Hz)."""
    edges, hertz = band_edges(top), fft.rfftfreq(length, 1 / sample_rate)
    hertz = hertz[hertz < edges[-1]]
    return np.array([np.interp(hertz, edges[b : b + 3], [0, 1, 0]) for b in range(BANDS)], "f4")


def running_median(rows: np.ndarray, width: int) -> np.ndarray:
    """As SciPy's `median_filter` along each row, which takes five times as long."""
    padded = np.pad(rows, [(0, 0), (width // 2, width // 2)], "symmetric")
    return np.sort(cut(padded, width, hop=1))[..., width // 2]


def describe_all(
    describe: Callable[[np.ndarray, int], Sequence[np.ndarray]],
    windows: np.ndarray,
    sample_rate: int,
) -> list[np.ndarray]:
    """Each view that `describe` gives of the windows, worked out a batch at a time."""
    described = on_every_core(
        lambda batch: describe(batch, sample_rate), in_batches(windows, 2**18)
    )
    return [np.concatenate(view) for view in zip(*described, strict=True)]


class BandDetector(Detector):
    """A detector that scores a window by its oddest view, and can say which bands were odd."""

    views: tuple[str, ...]

    @abstractmethod
    def _view_scores(self, windows: np.ndarray) -> np.ndarray:
        """Shape (windows, views)."""

    @abstractmethod
    def _surprise(self, windows: np.ndarray) -> list[np.ndarray]:
        """For each view, how much each band adds to its distance: shape (windows, bands)."""

    @without_blas_threads
    def view_scores(self, recording: Sound) -> pd.DataFrame:
        """Each view's score for each window. The highest is the window's score."""
        scores = self._explain(recording, type(self)._view_scores)
        return self._table(scores, pd.Index(self.views, name="view"))

    @without_blas_threads
    def blame(self, recording: Sound) -> pd.DataFrame:
        """Each window's score, shared among the bands (in Hz) whose sound raised it."""
        centres = band_edges(self._highest_frequency())[1:-1]
        return self._table(
            self._explain(recording, type(self)._blame), pd.Index(centres, name="Hz")
        )

    def _blame(self, windows: np.ndarray) -> np.ndarray:
        scores = self._view_scores(windows)
        surprise = np.choose(scores.argmax(axis=1)[:, None], self._surprise(windows)) + 1e-30
        return surprise * (scores.max(axis=1) / surprise.sum(axis=1, dtype=float))[:, None]

    @without_blas_threads
    def _score(self, windows: np.ndarray) -> np.ndarray:
        return self._view_scores(windows).max(axis=1)

    def _shortest_window(self) -> int:
        return self.sample_rate_ // 10

    def _table(self, rows: np.ndarray, columns: pd.Index) -> pd.DataFrame:
        starts = pd.Index(self.window_seconds_ * np.arange(len(rows)), name="start, s")
        return pd.DataFrame(rows, starts, columns)
