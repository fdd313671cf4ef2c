"""The 1D CNN on the laser cutter's six states, from empty caches.

python -m benchmarks.laser_states
"""

from sklearn.metrics import balanced_accuracy_score

import machsound as ms
from machsound import models
from machsound.training import apply, seeded, train
from tools.lessons import empty_caches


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


if __name__ == "__main__":
    laser = ms.load_dataset("laser")
    with empty_caches():
        for seed in range(3):
            print(f"Seed {seed}: balanced accuracy {cnn_accuracy(laser, seed):.1%}")
