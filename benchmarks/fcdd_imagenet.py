"""Paper 1's FCDD experiment in full, 200 epochs on ImageNet weights, on the simulated workshop.

    python -m benchmarks.fcdd_imagenet [vgg19 | vgg16]

The papers' other tables are printed by lessons 03, 04 and 07.
"""

import sys

import pandas as pd

import machsound as ms
from machsound import models, papers
from machsound.evaluation import auc, outcome
from machsound.training import apply, seeded, train


def labelled(part, per_class):
    blocks = part.blocks(224 / part.sample_rate, per_class=per_class)
    return blocks.samples, ~part.table["normal"].to_numpy()[blocks.rows]


def scores(model, blocks, is_anomalous):
    values = apply(model.score, blocks)
    return values[~is_anomalous], values[is_anomalous]


if __name__ == "__main__":
    with seeded(0):
        model = models.FCDD(sys.argv[1] if sys.argv[1:] else "vgg19")
    start, end = ms.load_dataset("workshop").first_takes(1).split("time", (0.5, 0.5))
    blocks, is_anomalous = labelled(start, 30)
    examples = apply(model.features, blocks), is_anomalous
    train(model.head, models.fcdd_loss, examples, epochs=200, batch_size=32, learning_rate=1e-3)

    trained_on, tested = scores(model, blocks, is_anomalous), scores(model, *labelled(end, 300))
    midpoint = (trained_on[0].max() + trained_on[1].min()) / 2
    rows = {f"threshold {value:.3g}": outcome(*tested, value)._asdict() for value in (1, midpoint)}
    print(f"{model.description}: AUC {auc(*tested):.3f}")
    print(pd.DataFrame(rows | {"the paper, threshold 1": papers.FCDD}).T.to_string())
