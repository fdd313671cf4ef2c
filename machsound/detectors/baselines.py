"""Simple rivals on the same interface. A detector that can't beat them has earned nothing."""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import OneClassSVM

from machsound.detectors.base import Detector
from machsound.features import level, mel_statistics


class LoudnessDetector(Detector):
    """Scores a window by how far its level is from the mean, as a ratio of amplitudes."""

    def _learn(self, windows: np.ndarray) -> None:
        self.level_ = float(level(windows).mean())

    def _score(self, windows: np.ndarray) -> np.ndarray:
        return 10 ** (np.abs(level(windows) - self.level_) / 20)


class OneClassSVMDetector(Detector):
    """A support vector machine that draws a boundary around normal sound's mel statistics."""

    def _learn(self, windows: np.ndarray) -> None:
        self.model_ = make_pipeline(StandardScaler(), OneClassSVM(nu=0.1))
        self.model_.fit(mel_statistics(windows, self.sample_rate_))

    def _score(self, windows: np.ndarray) -> np.ndarray:
        likeness = self.model_.score_samples(mel_statistics(windows, self.sample_rate_))
        return np.log1p(self.model_[-1].offset_ / np.maximum(likeness, 1e-300))


class GaussianMixtureDetector(Detector):
    """How unlikely a window is under two Gaussian clouds, fitted to its mel statistics."""

    def _learn(self, windows: np.ndarray) -> None:
        # Each cloud needs several windows for each direction.
        directions = PCA(min(32, max(1, len(windows) // 8)), random_state=self.seed)
        mixture = GaussianMixture(2, reg_covar=0.01, random_state=self.seed)
        features = mel_statistics(windows, self.sample_rate_).astype(float)
        self.model_ = make_pipeline(StandardScaler(), directions, mixture).fit(features)
        self._best = self.model_.score_samples(features).max()

    def _score(self, windows: np.ndarray) -> np.ndarray:
        likelihood = self.model_.score_samples(mel_statistics(windows, self.sample_rate_))
        return np.logaddexp(0, self._best - likelihood)  # Positive, and in the same order
