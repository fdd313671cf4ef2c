"""A simple rival of the spectral detector, which draws one cloud around all normal sound."""

from typing import NamedTuple, Self

import numpy as np

from machsound.cache import Arrays
from machsound.cores import without_blas_threads
from machsound.detectors.bands import (
    BANDS,
    BandDetector,
    band_filters,
    describe_all,
    running_median,
)
from machsound.detectors.base import HeldOut
from machsound.detectors.holdout import folds, stretches
from machsound.detectors.normal_sound import NormalSound
from machsound.features import decibels, frame_length, full_band, stft_power

FOLDS = 5
VIEWS = ("spectrum", "flutter", "tones")
# Passing noise upsets the other two views more easily, so they need one more standard deviation.
HANDICAPS = np.array([0, 1, 1])
LEAST_SPREAD_DB = 0.05
GAIN_DB = 1
# How alike a moved microphone changes two bands: more so, the nearer they are.
SMOOTH = np.exp(-0.5 * (np.subtract.outer(np.arange(BANDS), np.arange(BANDS)) / (BANDS / 2)) ** 2)


def describe(windows: np.ndarray, sample_rate: int) -> list[np.ndarray]:
    """The three views of each window, in dB: arrays of shape (windows, frequencies)."""
    length = frame_length(windows.shape[-1], sample_rate)
    filters = band_filters(sample_rate, length, full_band(sample_rate)[1])
    power = stft_power(windows, length)[:, : filters.shape[1]]
    levels = decibels(filters @ power)  # (windows, bands, frames)
    fine = decibels(power.mean(axis=-1))

    spectrum = levels.mean(axis=-1)  # How loud is each band?
    flutter = np.abs(np.diff(levels)).mean(axis=-1)  # How much does it jump from frame to frame?
    tones = fine - running_median(fine, 15)  # What stands out from its neighbours?
    return [spectrum, flutter, tones]


class Cloud(NamedTuple):
    """What normal sound is like in the three views."""

    means: list[np.ndarray]
    spreads: list[np.ndarray]
    whitening: np.ndarray

    @classmethod
    def of(cls, views: list[np.ndarray], takes: int) -> Self:
        means = [view.mean(axis=0, dtype=float) for view in views]
        # The spectrum's unit is its jitter from one window to the next, which, unlike its spread,
        # stays small when the takes hold very different states.
        jitter = np.median(np.abs(np.diff(views[0], axis=0)), axis=0)
        spreads = [jitter, *(view.std(axis=0) for view in views[1:])]
        spreads = [spread.astype(float).clip(LEAST_SPREAD_DB) for spread in spreads]
        z, gain = (views[0] - means[0]) / spreads[0], GAIN_DB / spreads[0]
        covariance = z.T @ z / len(z)
        # Few windows can't show every way in which normal sound jitters, and few takes may not
        # show that a microphone never stands in quite the same place.
        unseen_jitter = np.eye(BANDS) * BANDS / len(z)
        moved_microphone = np.outer(gain, gain) * SMOOTH / takes
        covariance += unseen_jitter + moved_microphone
        variances, directions = np.linalg.eigh(covariance)
        return cls(means, spreads, directions / np.sqrt(variances) @ directions.T)

    def surprise(self, views: list[np.ndarray]) -> list[np.ndarray]:
        """For each view, how much each frequency of each window adds to its distance."""
        spectrum, flutter, tones = (
            (view - mean) / spread
            for view, mean, spread in zip(views, self.means, self.spreads, strict=True)
        )
        return [
            # Mahalanobis: bands that usually rise together, as under noise, may do so cheaply.
            np.square(spectrum @ self.whitening),
            np.square(flutter),
            # Only a tone that rises counts, and one strong one for more than many weak ones.
            np.square(np.square(tones.clip(0))),
        ]

    def distances(self, views: list[np.ndarray]) -> np.ndarray:
        """Shape (windows, views)."""
        means = np.stack([surprise.mean(axis=1) for surprise in self.surprise(views)], axis=1)
        return means ** [1 / 2, 1 / 2, 1 / 4]  # The roots undo the powers in `surprise`.


class OneCloudDetector(BandDetector):
    """Scores a window by its distance from the mean of all normal sound, in the oddest of 3 views.

    Usual sound scores about 1, and every three standard deviations add 1. It suits a machine with
    one steady state and clean takes. With two states, it takes the space between them for normal,
    and a single odd second widens the whole cloud.
    """

    views = VIEWS

    @without_blas_threads
    def _learn_and_hold_out(self, sound: NormalSound) -> HeldOut:
        takes = len(sound.takes)
        views = self._describe(np.concatenate(sound.takes))
        self._cloud = Cloud.of(views, takes)
        distances = np.empty((len(views[0]), len(views)))
        # One or two takes are cut into stretches first, as each may be the only one of its kind.
        for held in folds(stretches(sound.takes, 1 if takes >= 3 else FOLDS), FOLDS):
            cloud = Cloud.of([view[~held] for view in views], takes)
            distances[held] = cloud.distances([view[held] for view in views])
        self._typical = np.median(distances, axis=0)
        self._deviation = distances.std(axis=0).clip(1e-3)
        every_window = np.arange(len(distances))
        return HeldOut(every_window, self._standardised(distances).max(axis=1), every_window)

    def _view_scores(self, windows: np.ndarray) -> np.ndarray:
        return self._standardised(self._cloud.distances(self._describe(windows)))

    def _surprise(self, windows: np.ndarray) -> list[np.ndarray]:
        rate = self.sample_rate_
        filters = band_filters(rate, frame_length(self.window_length_, rate), full_band(rate)[1])
        spectrum, flutter, tones = self._cloud.surprise(self._describe(windows))
        return [spectrum, flutter, tones @ filters.T]

    def _standardised(self, distances: np.ndarray) -> np.ndarray:
        deviations = (distances - self._typical) / self._deviation - HANDICAPS
        return np.logaddexp(0, 3 + deviations) / 3  # 1 + deviations / 3, but never negative

    def _describe(self, windows: np.ndarray) -> list[np.ndarray]:
        return describe_all(describe, windows, self.sample_rate_)

    def _state(self) -> Arrays:
        state = {"whitening": self._cloud.whitening}
        state |= {"typical": self._typical, "deviation": self._deviation}
        for view, mean, spread in zip(VIEWS, self._cloud.means, self._cloud.spreads, strict=True):
            state |= {f"{view}.mean": mean, f"{view}.spread": spread}
        return super()._state() | state

    def _restore(self, state: Arrays) -> None:
        super()._restore(state)
        self._typical, self._deviation = state["typical"], state["deviation"]
        means, spreads = (
            [state[f"{view}.{part}"] for view in VIEWS] for part in ("mean", "spread")
        )
        self._cloud = Cloud(means, spreads, state["whitening"])
