"""A detector with no neural network: how far is this second's spectrum from the usual?"""

import numpy as np
from sklearn.covariance import LedoitWolf
from sklearn.preprocessing import StandardScaler

from machsound.detectors.base import Detector
from machsound.features import mel_statistics

FOLDS = 5


class SpectralDetector(Detector):
    """The Mahalanobis distance of each window's 64 mel-band means and deviations.

    It fits so fast that it can fit again without each fifth of the sound in turn. So all of the
    sound is learned from, and all of it supports the threshold too.
    """

    def _learn(self, windows: np.ndarray) -> None:
        self._normal = _Gaussian(self._features(windows))

    def _score(self, windows: np.ndarray) -> np.ndarray:
        return self._normal.distance(self._features(windows))

    def _shortest_window(self) -> int:
        return self.sample_rate_ // 10

    def _learn_and_hold_out(self, takes: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        windows = np.concatenate(takes)
        features = self._features(windows)
        self._normal = _Gaussian(features)
        # Consecutive folds: neighbouring windows are too alike to test each other.
        scores = [
            _Gaussian(np.delete(features, fold, axis=0)).distance(features[fold])
            for fold in np.array_split(np.arange(len(features)), FOLDS)
        ]
        return windows, np.concatenate(scores)

    def _features(self, windows: np.ndarray) -> np.ndarray:
        batches = np.array_split(windows, 1 + len(windows) // 16)
        features = [mel_statistics(batch, self.sample_rate_) for batch in batches]
        return np.concatenate(features, dtype=float)


class _Gaussian:
    """Standardised features, with a covariance shrunk so that a few windows can estimate it."""

    def __init__(self, features: np.ndarray) -> None:
        scaler = StandardScaler().fit(features)
        self.mean, self.scale = scaler.mean_, scaler.scale_
        covariance = LedoitWolf(store_precision=False).fit(scaler.transform(features)).covariance_
        self.precision = np.linalg.inv(covariance + 1e-9 * np.eye(len(covariance)))

    def distance(self, features: np.ndarray) -> np.ndarray:
        offsets = (features - self.mean) / self.scale
        return np.sqrt(np.sum(offsets @ self.precision * offsets, axis=1))
