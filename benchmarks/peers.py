"""PyOD's two audio detectors on machsound's interface. Needs the `benchmarks` extra."""

import numpy as np
from pyod.models.audio_ae import AudioAE
from pyod.models.embedding import EmbeddingOD

import machsound as ms
from machsound.detectors.base import HeldOut
from machsound.detectors.thresholds import SPREAD_BETWEEN_DAYS


class PyOD(ms.Detector):
    """As PyOD's users run it: fitted on all the windows, with its own threshold for the rate."""

    def _learn_and_hold_out(self, sound):
        windows = np.concatenate(sound.takes)
        self._learn(windows)
        return HeldOut(
            np.arange(len(windows)), self.model_.decision_scores_, np.arange(len(windows))
        )

    def _least_spread(self, learned):
        return SPREAD_BETWEEN_DAYS

    def _held_out_threshold(self):
        return self.model_.threshold_

    def _score(self, windows):
        return self.model_.decision_function(self._clips(windows))

    def _clips(self, windows):
        return [(np.array(window), self.sample_rate_) for window in windows]


class PyODEmbedding(PyOD):
    def _learn(self, windows):
        self.model_ = EmbeddingOD.for_audio(contamination=self.false_alarm_rate)
        self.model_.fit(self._clips(windows))


class PyODAutoencoder(PyOD):
    def _learn(self, windows):
        self.model_ = AudioAE(contamination=self.false_alarm_rate, random_state=self.seed)
        self.model_.fit(self._clips(windows))
