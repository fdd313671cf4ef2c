"""Paper 1's sparse autoencoder as a detector."""

from typing import Any

import numpy as np

from machsound.audio import count_samples, rms
from machsound.cache import Arrays
from machsound.datasets.dataset import evenly_spaced
from machsound.detectors.blocks import covering_blocks, random_blocks
from machsound.detectors.residuals import BANDS, ResidualDetector
from machsound.detectors.views import View
from machsound.features import decibels, stft_power
from machsound.models.autoencoder import SparseAutoencoder, autoencoder_loss
from machsound.training import apply, seeded, set_weights, train, weights


class AutoencoderDetector(ResidualDetector):
    """Scores a window by the reconstruction error of its blocks, of `block` seconds each.

    It trains on `blocks` blocks cut at random places. `emphasis` feeds it the steps between
    samples, which lifts the high frequencies that a squared error would barely notice beside a
    machine's rumble. `by_band` judges the error in bands, and follows `emphasis` unless you set
    it. The paper's detector is `emphasis=False, window=0.05, sustain=1, threshold="training_max"`.
    See `Detector` for the other options.
    """

    _steady_view = View(allowance=1.5)  # Its error follows the resonances, which move by the day.

    def __init__(
        self,
        false_alarm_rate: float = 0.01,
        *,
        block: float = 0.05,
        emphasis: bool = True,
        by_band: bool | None = None,
        blocks: int = 8000,
        epochs: int = 5,
        **options: Any,
    ) -> None:
        super().__init__(false_alarm_rate, emphasis if by_band is None else by_band, **options)
        self.block, self.emphasis, self.blocks, self.epochs = block, emphasis, blocks, epochs

    @property
    def block_length_(self) -> int:
        """`block` in samples."""
        return count_samples(self.block, self.sample_rate_)

    def _shortest_window(self) -> int:
        return self.block_length_

    def _learn(self, windows: np.ndarray) -> None:
        length, learned = self.block_length_, windows
        windows = self._emphasised(windows)
        self._scale = float(rms(windows.ravel()))
        joined = windows.reshape(1, -1)  # Or a window of one block could be cut in only one way.
        blocks = random_blocks(joined, length, self.blocks, self.seed) / self._scale
        with seeded(self.seed):
            self.model_ = SparseAutoencoder(length)
        train(
            self.model_,
            autoencoder_loss,
            [blocks],
            epochs=self.epochs,
            batch_size=128,
            seed=self.seed,
        )
        self._usual_error = np.zeros((BANDS, 1))
        if self.by_band:
            errors = self._band_errors(evenly_spaced(learned, 256))
            self._usual_error = np.median(errors.mean(axis=2), axis=0)[:, None]

    def _total_error(self, windows: np.ndarray) -> np.ndarray:
        return (
            apply(self.model_.score, self._blocks(windows)).reshape(len(windows), -1).mean(axis=1)
        )

    def _residuals(self, windows: np.ndarray) -> np.ndarray:
        return self._band_errors(windows) - self._usual_error

    def _band_errors(self, windows: np.ndarray) -> np.ndarray:
        """The level of the reconstruction error, in dB: shape (windows, bands, blocks)."""
        blocks = self._blocks(windows)
        power = stft_power(blocks - apply(self.model_, blocks), self.block_length_)[..., 0]
        rows = int(0.9 * power.shape[1])  # The full band
        bands = np.add.reduceat(power[:, :rows], np.arange(BANDS) * rows // BANDS, axis=1)
        return decibels(bands).reshape(len(windows), -1, BANDS).swapaxes(1, 2)

    def _blocks(self, windows: np.ndarray) -> np.ndarray:
        return covering_blocks(self._emphasised(windows), self.block_length_) / self._scale

    def _state(self) -> Arrays:
        numbers = {"scale": np.array(self._scale), "usual_error": self._usual_error}
        return super()._state() | weights(self.model_, "model.") | numbers

    def _restore(self, state: Arrays) -> None:
        super()._restore(state)
        self._scale, self.model_ = state["scale"].item(), SparseAutoencoder(self.block_length_)
        self._usual_error = state.get("usual_error", np.zeros((BANDS, 1)))
        set_weights(self.model_, "model.", state)

    def _emphasised(self, windows: np.ndarray) -> np.ndarray:
        return np.diff(windows, prepend=windows[:, :1]) if self.emphasis else windows
