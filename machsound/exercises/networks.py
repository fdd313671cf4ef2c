"""Exercises on networks, for lessons 3, 4, 5 and 7. Reading this file spoils them."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from machsound import models
from machsound.exercises.kinds import Coding, Question


def _random(*shape: int) -> Tensor:
    return torch.rand(shape, generator=torch.Generator().manual_seed(sum(shape)))


def cross_entropy(logits: np.ndarray, label: int) -> float:
    probabilities = np.exp(logits) / np.exp(logits).sum()
    return -np.log(probabilities[label])


def vote(answers: np.ndarray) -> int:
    return int(np.bincount(answers).argmax())


def _kl(rho: Any, mean: Any) -> Tensor:
    return rho * torch.log(rho / mean) + (1 - rho) * torch.log((1 - rho) / (1 - mean))


def fold_kernel(kernel: np.ndarray) -> np.ndarray:
    return kernel.sum(axis=0)


def search_step(
    generator: Callable[[Tensor], Tensor], x: Tensor, z: Tensor, step_size: float
) -> Tensor:
    loss = ((x - generator(z)) ** 2).sum()
    (gradient,) = torch.autograd.grad(loss, z)
    return z - step_size * gradient


def _searches() -> list[tuple]:
    def case(pixels: int, dials: int, step_size: float) -> tuple:
        weights = _random(dials, pixels) - 0.5
        z = _random(dials).requires_grad_()
        return lambda z: torch.tanh(z @ weights), 2 * _random(pixels), z, step_size

    return [case(4, 2, 0.1), case(9, 3, 0.5), case(16, 5, 0.02)]


def game_value(on_real: np.ndarray, on_forged: np.ndarray) -> float:
    return np.mean(np.log(on_real)) + np.mean(np.log(1 - on_forged))


EXERCISES: dict[str, Coding | Question] = {
    "cross_entropy": Coding(
        cross_entropy,
        "The exponentials make every logit positive, and dividing by the sum makes probabilities. "
        "Only the true class's is used, but raising any other lowers it.",
        lambda: [(np.zeros(9), 4), (np.array([2.0, -1, 0.5]), 0), (np.array([2.0, -1, 0.5]), 1)],
        {
            "A worse answer should have a higher loss.": lambda z, y: -cross_entropy(z, y),
            "That is the probability. One step is left.": lambda z, y: np.exp(-cross_entropy(z, y)),
            "The logarithm is the natural one.": lambda z, y: cross_entropy(z, y) / np.log(10),
            "That judges the network's favourite class, and not the true one.": (
                lambda z, y: cross_entropy(z, z.argmax())
            ),
        },
    ),
    "parameters": Question(
        10_304,
        "Each of the 64 filters has 5 weights for each of 32 channels, and a bias: 64 × 161. The "
        "block's length does not come into it.",
        {
            "Each filter reads all 32 channels, and not one.": 384,
            "Each filter reads all 32 channels, and has a bias as well.": 320,
            "Those are the weights. Each filter has one more parameter.": 10_240,
        },
        within=0,
    ),
    "vote": Coding(
        vote,
        "Count each class's votes, and take the class with the most.",
        lambda: [
            (np.array(a),) for a in ([0, 0, 8, 8, 8, 1, 2], [5], [3, 1, 3, 7, 7, 3, 8], [4, 0, 4])
        ],
        {
            "Class numbers are only names, so their mean means nothing.": lambda a: round(a.mean()),
            "Class numbers are only names, so they have no middle.": np.median,
            "That is how many votes the winner got. Who was it?": lambda a: np.bincount(a).max(),
            "That is the highest class number, however few chose it.": np.max,
        },
    ),
    "sparsity": Coding(
        models.sparsity_penalty,
        "Each unit's mean over the batch is compared with ρ, so a unit may be fully on for a few "
        "blocks. The package also keeps that mean off 0 and 1, where the logarithm is infinite.",
        lambda: [(_random(6, 4), 0.05), (_random(3, 7) / 4, 0.05), (_random(5, 5), 0.2)],
        {
            "That averages over the units. Each unit needs its own mean.": (
                lambda h, rho: _kl(rho, h.mean(dim=1)).sum()
            ),
            "Each unit needs its own mean.": lambda h, rho: _kl(rho, h.mean()),
            "The brackets are added up, and not averaged.": (
                lambda h, rho: _kl(rho, h.mean(dim=0)).mean()
            ),
            "That is each unit's bracket. The loss needs one number.": (
                lambda h, rho: _kl(rho, h.mean(dim=0))
            ),
            "The target and the measured mean have changed places.": (
                lambda h, rho: _kl(h.mean(dim=0), rho).sum()
            ),
            "Average over the batch first, before any logarithm.": lambda h, rho: _kl(rho, h).sum(),
        },
    ),
    "fold": Coding(
        fold_kernel,
        "The three weights of a column all meet the same value, so they act as their sum.",
        lambda: [(np.arange(9.0).reshape(3, 3),), (_random(3, 3).numpy(),)],
        {
            "Which weights meet equal pixels: those side by side, or those above each other?": (
                lambda kernel: kernel.sum(axis=1)
            ),
            "A convolution adds its products up.": lambda kernel: kernel.mean(axis=0),
            "The top and bottom rows meet pixels too.": lambda kernel: kernel[1],
        },
    ),
    "pseudo_huber": Coding(
        models.pseudo_huber_loss,
        "The heat's mean is the score. A normal block pays its score, and an anomalous one pays "
        "more, the nearer its score is to zero.",
        lambda: [(size * (_random(28) - 0.5), odd) for size in (2, 6) for odd in (False, True)],
        {
            "Anomalous blocks have a loss of their own.": (
                lambda phi, odd: models.pseudo_huber_loss(phi, False)
            ),
            "The two cases have changed places.": (
                lambda phi, odd: models.pseudo_huber_loss(phi, not odd)
            ),
            "Take the mean of the heat first, and then the logarithm.": (
                lambda phi, odd: models.pseudo_huber_loss(phi[:, None], odd)
            ),
            "Make the map into heat first, and then take the mean.": (
                lambda phi, odd: models.pseudo_huber_loss(phi.mean()[None], odd)
            ),
            "A loss is never negative here.": (
                lambda phi, odd: models.pseudo_huber_loss(phi, odd) * (-1 if odd else 1)
            ),
        },
    ),
    "game_value": Coding(
        game_value,
        "Each 𝔼 is a mean over its own batch. A perfect critic gets 0, and one that always says a "
        "half gets −1.39.",
        lambda: [
            (np.array([0.5]), np.array([0.5])),
            (np.array([0.9, 0.8, 0.6]), np.array([0.1, 0.3, 0.2])),
            (np.array([0.7, 0.99]), np.array([0.6, 0.1, 0.4, 0.2])),
        ],
        {
            "That is the critic's loss, which it lowers. It raises the value.": (
                lambda real, forged: -game_value(real, forged)
            ),
            "On a forgery, the critic is right when D is low.": (
                lambda real, forged: game_value(real, 1 - forged)
            ),
            "The logarithm is the natural one.": lambda real, forged: (
                game_value(real, forged) / np.log(10)
            ),
            "A larger batch should not change the value.": (
                lambda real, forged: np.log(real).sum() + np.log(1 - forged).sum()
            ),
            "Take each logarithm first, and then the mean.": (
                lambda real, forged: game_value(real.mean(), forged.mean())
            ),
        },
    ),
    "search_step": Coding(
        search_step,
        "The gradient points uphill, so z moves against it. The generator's weights stay put.",
        _searches,
        {
            "That goes uphill.": lambda g, x, z, step_size: search_step(g, x, z, -step_size),
            "The loss is a sum over the pixels, and not a mean.": (
                lambda g, x, z, step_size: search_step(g, x, z, step_size / x.numel())
            ),
            "The step's size should depend on step_size.": lambda g, x, z, step_size: search_step(
                g, x, z, 1
            ),
            "z has not moved.": lambda g, x, z, step_size: z,
        },
    ),
    "fcdd_flaw": Question(
        "d",
        "Every kind of anomaly in the test was in the training, so this measures a classifier. "
        "A real machine hands over no samples of its future faults.",
        {
            "The split was by time, so no test block was trained on.": "a",
            "Thirty blocks make the task harder, so they can't flatter the result.": "b",
            "The AUC uses no threshold at all.": "c",
        },
    ),
}
