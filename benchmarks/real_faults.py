"""The 1D CNN and the detectors on real recordings, from empty caches.

python -m benchmarks.real_faults [SEEDS]
"""

import sys
import time
from functools import partial

import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score

import machsound as ms
from machsound import models
from machsound.evaluation import auc, outcome
from machsound.training import apply, seeded, train
from tools.lessons import empty_caches

DETECTORS = {
    "spectral": ms.SpectralDetector,
    "autoencoder": ms.AutoencoderDetector,
    "FCDD": ms.FCDDDetector,
    "GAN": ms.GANDetector,
}
PAPERS_CHOICES = {
    "autoencoder, emphasis=False": partial(ms.AutoencoderDetector, emphasis=False),
    "GAN, band=(0, 2000)": partial(ms.GANDetector, band=(0, 2000)),
}


def cnn_accuracy(laser, seed):
    """Six states, 220-sample blocks. Train on the first 80% of each file, test on the last 10%."""
    start, _, end = laser.split("time")
    block = 220 / laser.sample_rate
    training, test = start.blocks(block, per_class=1600), end.blocks(block)
    scale = training.samples.std()
    with seeded(seed):
        model = models.ConvNet1D(classes=len(laser.classes))
    examples = [training.samples / scale, training.labels]
    train(model, models.classifier_loss, examples, epochs=20, learning_rate=0.01, seed=seed)
    return balanced_accuracy_score(test.labels, apply(model, test.samples / scale).argmax(axis=1))


def laser_later(laser):
    """Fit on the start of normal cutting. Test on the ends of normal and out-of-focus cutting."""

    def spans(name, *times):  # On MDF, then on paper
        pairs = zip(laser.of_class(name).recordings, times, strict=True)
        return [recording.excerpt(*span) for recording, span in pairs]

    later = (72, 103), (79, 113)
    return (
        spans("cutting_in_focus", (0, 61), (0, 67)),
        spans("cutting_in_focus", *later),
        spans("cutting_not_in_focus", *later),
    )


def evaluate(detector, training, normal, faulty):
    start = time.perf_counter()
    detector.fit(training)
    fitted = time.perf_counter()
    scores = [np.concatenate([detector.timeline(r) for r in part]) for part in (normal, faulty)]
    heard = sum(map(len, scores)) * detector.window_seconds_
    result = outcome(*scores, detector.threshold_)
    return {
        "AUC": auc(*scores),
        "false alarms": result.false_alarm_rate,
        "recall": result.recall,
        "fit, s": fitted - start,
        "× real time": heard / (time.perf_counter() - fitted),
    }


def report(rows):
    print(pd.DataFrame(rows).T.round(3).to_string(), flush=True)


if __name__ == "__main__":
    seeds = range(int(sys.argv[1]) if sys.argv[1:] else 3)
    laser = ms.load_dataset("laser")
    task = laser_later(laser)
    with empty_caches():
        report({seed: {"1D CNN, balanced accuracy": cnn_accuracy(laser, seed)} for seed in seeds})
        report({
            (name, seed): evaluate(kind(seed=seed), *task)
            for name, kind in DETECTORS.items()
            for seed in seeds
        })  # fmt: skip
        report({name: evaluate(kind(), *task) for name, kind in PAPERS_CHOICES.items()})
