"""Paper 2's GAN and latent search as a detector."""

import math
from typing import Any

import numpy as np

from machsound.detectors.base import Detector
from machsound.features import Band, ImageScale, spectrogram_images
from machsound.models.gan import Discriminator, Generator
from machsound.training import search, seeded, train_gan

IMAGES_SHOWN = 6_000


class GANDetector(Detector):
    """Scores a window by how badly the generator can imitate its spectrogram, after `steps` tries.

    By default it hears the whole band, and trains for as many epochs as show it 6,000 images.
    The paper's choices are `band=(0, 2000), epochs=250`. See `Detector` for the other options.
    """

    def __init__(
        self,
        false_alarm_rate: float = 0.01,
        *,
        band: Band | None = None,
        epochs: int | None = None,
        steps: int = 50,
        **options: Any,
    ) -> None:
        super().__init__(false_alarm_rate, **options)
        self.band, self.epochs, self.steps = band, epochs, steps

    def _highest_frequency(self) -> float:
        highest = super()._highest_frequency()
        return min(self.band[1], highest) if self.band else highest

    def _learn(self, windows: np.ndarray) -> None:
        images = spectrogram_images(windows, self.sample_rate_, self.band)
        self._scale = ImageScale.of(images)
        with seeded(self.seed):
            self.generator_, self.discriminator_ = Generator(), Discriminator()
        epochs = self.epochs or math.ceil(IMAGES_SHOWN / len(images))
        self.history_ = train_gan(
            self.generator_, self.discriminator_, self._scale(images), epochs=epochs, seed=self.seed
        )

    def _score(self, windows: np.ndarray) -> np.ndarray:
        images = self._scale(spectrogram_images(windows, self.sample_rate_, self.band))
        return search(self.generator_, images, steps=self.steps, progress=False).losses[:, -1]
