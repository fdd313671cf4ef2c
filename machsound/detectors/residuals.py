"""What the autoencoder and the GAN share: each judges a window by what it fails to imitate."""

from abc import abstractmethod
from typing import Any

import numpy as np

from machsound.audio import in_batches
from machsound.cache import Arrays
from machsound.detectors.base import BATCH_SAMPLES, Detector
from machsound.detectors.thresholds import SPREAD_BETWEEN_DAYS
from machsound.detectors.views import FORGIVEN_DB, View, ViewScale

BANDS = 16


def residual_distances(residuals: np.ndarray) -> np.ndarray:
    """The sizes of the steady and the changing part of residuals (windows, bands, moments)."""
    steady = residuals.mean(axis=2)
    steady -= steady.mean(axis=1, keepdims=True).clip(-FORGIVEN_DB, FORGIVEN_DB)
    squares = np.square(steady).mean(axis=1), residuals.var(axis=2).mean(axis=1)
    return np.sqrt(np.stack(squares, axis=1, dtype=float))


class ResidualDetector(Detector):
    """The papers add the residual up to one number. With `by_band`, it is judged in two parts.

    One sum is ruled by the loudest band, and by random grain that no network can imitate. So the
    residual is measured in 16 bands. Its steady part and its changing part are each compared with
    those of held-out normal sound, and the odder part gives the score.
    """

    _steady_view: View

    def __init__(self, false_alarm_rate: float, by_band: bool, **options: Any) -> None:
        super().__init__(false_alarm_rate, **options)
        self.by_band = by_band

    @abstractmethod
    def _total_error(self, windows: np.ndarray) -> np.ndarray:
        """The paper's score for each window."""

    @abstractmethod
    def _residuals(self, windows: np.ndarray) -> np.ndarray:
        """What the network gets wrong, in dB: shape (windows, `BANDS`, moments)."""

    def _score(self, windows: np.ndarray) -> np.ndarray:
        if not self.by_band:
            return self._total_error(windows)
        return self._views.scores(residual_distances(self._residuals(windows))).max(axis=1)

    def _score_held_out(self, windows: np.ndarray) -> np.ndarray:
        if not self.by_band:
            return super()._score_held_out(windows)
        batches = in_batches(windows, 2 * BATCH_SAMPLES)
        distances = np.concatenate([residual_distances(self._residuals(b)) for b in batches])
        self._views = ViewScale.of(distances, [self._steady_view, View(allowance=0.1)])
        return self._views.scores(distances).max(axis=1)

    def _least_spread(self, learned: np.ndarray) -> float:
        return SPREAD_BETWEEN_DAYS if self.by_band else super()._least_spread(learned)

    def _state(self) -> Arrays:
        return super()._state() | ({"views": np.array(self._views)} if self.by_band else {})

    def _restore(self, state: Arrays) -> None:
        super()._restore(state)
        if self.by_band:
            self._views = ViewScale(*state["views"])
