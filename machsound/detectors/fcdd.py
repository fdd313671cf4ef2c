"""Paper 1's FCDD as a detector that needs no recorded faults."""

from typing import Any

import numpy as np
import soxr

from machsound.audio import cut
from machsound.cache import Arrays
from machsound.cores import on_every_core
from machsound.datasets.dataset import Dataset
from machsound.datasets.sounds import Sounds, group_takes, labelled_as
from machsound.detectors.base import Detector
from machsound.detectors.blocks import block_starts, covering_blocks, random_blocks
from machsound.detectors.thresholds import SPREAD_BETWEEN_DAYS
from machsound.models.fcdd import BLOCK_LENGTH, FCDD, fcdd_loss
from machsound.reading import Sound
from machsound.training import apply, seeded, set_weights, train, weights


def add_tones(blocks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Made-up anomalies: each block plus a tone of any pitch, from 15 dB below it to as loud."""
    count, length = blocks.shape
    cycles_per_sample = rng.uniform(0.005, 0.495, (count, 1))
    tones = np.sin(2 * np.pi * (cycles_per_sample * np.arange(length) + rng.random((count, 1))))
    gain = 10 ** (rng.uniform(-15, 0, (count, 1)) / 20)
    return (blocks + gain * blocks.std(axis=1, keepdims=True) * np.sqrt(2) * tones).astype("f4")


def at_other_speeds(windows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """400 windows from among these, each played up to 5% faster or slower.

    A machine's tones move a little from take to take. A network that has never heard them move
    takes a moved tone for an added one, and raises false alarms on the next healthy take.
    """
    chosen = windows[np.linspace(0, len(windows) - 1, 400).round().astype(int)]
    length = int(0.94 * windows.shape[1])
    jobs = list(zip(chosen, rng.uniform(0.95, 1.05, len(chosen)), strict=True))
    return np.stack(on_every_core(lambda job: soxr.resample(job[0], 1, job[1])[:length], jobs))


class FCDDDetector(Detector):
    """Scores a window by the mean FCDD score of the hottest tenth of its 224-sample blocks.

    `backbone` and `pretrained` are as in `models.FCDD`. Training sets `blocks` normal blocks
    against as many anomalies: made-up ones or, as in the paper, blocks of the recordings in
    `anomalies`. See `Detector` for the other options.
    """

    def __init__(
        self,
        false_alarm_rate: float = 0.01,
        *,
        backbone: str = "small",
        pretrained: bool = True,
        anomalies: Sounds | None = None,
        blocks: int | None = None,
        epochs: int = 4,
        **options: Any,
    ) -> None:
        super().__init__(false_alarm_rate, **options)
        self.backbone, self.pretrained = backbone, pretrained
        self.anomalies = anomalies.anomalous if isinstance(anomalies, Dataset) else anomalies
        # VGG's head costs some fifty times as much for each block.
        self.blocks = blocks or (8_000 if backbone == "small" else 1_500)
        self.epochs = epochs

    def heatmap(self, recording: Sound) -> np.ndarray:
        """The anomaly heat of each sample, at `sample_rate_`, to the end of the last window."""
        return self._explain(recording, FCDDDetector._heat).ravel()

    def _heat(self, windows: np.ndarray) -> np.ndarray:
        heat = apply(self.model_.heatmap, covering_blocks(windows, BLOCK_LENGTH))
        places = block_starts(windows.shape[1], BLOCK_LENGTH)[:, None] + np.arange(BLOCK_LENGTH)
        joined = np.empty_like(windows)
        joined[:, places] = heat.reshape(len(windows), -1, BLOCK_LENGTH)
        return joined

    def _least_spread(self, learned: np.ndarray) -> float:
        # Its score grows as a square, so another day moves it twice as far as most.
        return 2 * SPREAD_BETWEEN_DAYS

    def _shortest_window(self) -> int:
        return BLOCK_LENGTH

    def _learn(self, windows: np.ndarray) -> None:
        with seeded(self.seed):
            self.model_ = FCDD(
                self.backbone, pretrained=self.pretrained, scale=float(windows.std())
            )
        if self.anomalies is None and windows.shape[1] >= 2 * BLOCK_LENGTH:
            windows = at_other_speeds(windows, np.random.default_rng(self.seed))
        normal = random_blocks(windows, BLOCK_LENGTH, self.blocks, self.seed)
        blocks = np.concatenate([normal, self._anomalous_blocks(windows)])
        features = apply(self.model_.features, blocks)
        train(
            self.model_.head,
            fcdd_loss,
            [features, np.arange(len(blocks)) >= len(normal)],
            epochs=self.epochs,
            batch_size=128,
            seed=self.seed,
        )

    def _anomalous_blocks(self, windows: np.ndarray) -> np.ndarray:
        if self.anomalies is not None:
            takes = group_takes(labelled_as(self.anomalies, normal=False), self.channel)
            recordings = [recording for take in takes for recording in take.recordings]
            windows = np.concatenate(
                [cut(r.resample(self.sample_rate_).samples, BLOCK_LENGTH) for r in recordings]
            )
        blocks = random_blocks(windows, BLOCK_LENGTH, self.blocks, self.seed + 1)
        if self.anomalies is None:
            return add_tones(blocks, np.random.default_rng(self.seed))
        return blocks

    def _score(self, windows: np.ndarray) -> np.ndarray:
        scores = apply(self.model_.score, covering_blocks(windows, BLOCK_LENGTH))
        # Many faults come and go within a second, and a mean of all would water them down.
        ranked = np.sort(scores.reshape(len(windows), -1), axis=1)
        return ranked[:, -max(1, ranked.shape[1] // 10) :].mean(axis=1)

    def _settings(self) -> dict[str, Any]:
        return super()._settings() | {"anomalies": None}  # Training sound is never saved.

    def _state(self) -> Arrays:
        return super()._state() | weights(self.model_, "model.")

    def _restore(self, state: Arrays) -> None:
        super()._restore(state)
        self.model_ = FCDD(self.backbone, pretrained=False)  # The file has every weight.
        self.model_.description = FCDD.describe(self.backbone, pretrained=self.pretrained)
        set_weights(self.model_, "model.", state)
