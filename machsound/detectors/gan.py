"""Paper 2's GAN and latent search as a detector."""

import math
from typing import Any

import numpy as np

from machsound.cache import Arrays
from machsound.detectors.residuals import BANDS, ResidualDetector
from machsound.detectors.views import View
from machsound.features import Band, ImageScale, spectrogram_images
from machsound.models.gan import Discriminator, Generator
from machsound.reading import Sound
from machsound.training import Search, apply, search, seeded, set_weights, train_gan, weights

IMAGES_SHOWN = 6_000


class GANDetector(ResidualDetector):
    """Scores a window by how badly the generator can imitate its spectrogram, after `steps` tries.

    By default it hears the whole band, and trains for as many epochs as show it 6,000 images.
    The paper's choices are `band=(0, 2000), epochs=250`. `by_band` judges the residual in bands,
    and is on unless you choose a `band`. `cache_searches` is for scoring the same sound again and
    again, as a lesson does. See `Detector` for the other options.
    """

    _steady_view = View(allowance=0.5)

    def __init__(
        self,
        false_alarm_rate: float = 0.01,
        *,
        band: Band | None = None,
        by_band: bool | None = None,
        epochs: int | None = None,
        steps: int = 50,
        cache_searches: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(false_alarm_rate, band is None if by_band is None else by_band, **options)
        self.band = None if band is None else (band[0], band[1])
        self.epochs, self.steps, self.cache_searches = epochs, steps, cache_searches

    def imitations(self, recording: Sound) -> tuple[np.ndarray, np.ndarray]:
        """The first window's image, and the generator's best imitation after each search step."""
        target = self._images(next(self.windows(recording))[:1])
        return target[0], apply(self.generator_, self._search(target).z[0])

    def _highest_frequency(self) -> float:
        highest = super()._highest_frequency()
        return min(self.band[1], highest) if self.band else highest

    def _learn(self, windows: np.ndarray) -> None:
        images = spectrogram_images(windows, self.sample_rate_, self.band)
        self._scale = ImageScale.of(images)
        with seeded(self.seed):
            self.generator_, discriminator = Generator(), Discriminator()
        epochs = self.epochs or math.ceil(IMAGES_SHOWN / len(images))
        train_gan(
            self.generator_, discriminator, self._scale(images), epochs=epochs, seed=self.seed
        )

    def _total_error(self, windows: np.ndarray) -> np.ndarray:
        return self._search(self._images(windows)).losses[:, -1]

    def _residuals(self, windows: np.ndarray) -> np.ndarray:
        images = self._images(windows)
        imitations = apply(self.generator_, self._search(images).z[:, -1])
        residuals = (images - imitations) * (self._scale.high - self._scale.low) / 2
        # The mean over patches of 8 × 4 pixels has little grain.
        return residuals.reshape(len(images), BANDS, -1, 32, 4).mean(axis=(2, 4))

    def _search(self, images: np.ndarray) -> Search:
        return search(
            self.generator_, images, steps=self.steps, progress=False, cached=self.cache_searches
        )

    def _images(self, windows: np.ndarray) -> np.ndarray:
        return self._scale(spectrogram_images(windows, self.sample_rate_, self.band))

    def _state(self) -> Arrays:
        generator = weights(self.generator_, "generator.")  # Scoring needs no discriminator.
        return super()._state() | generator | {"scale": np.array(self._scale)}

    def _restore(self, state: Arrays) -> None:
        super()._restore(state)
        self._scale, self.generator_ = ImageScale(*state["scale"].tolist()), Generator()
        set_weights(self.generator_, "generator.", state)
