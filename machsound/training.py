"""Gradient descent, three ways: one network, a GAN's two, and a GAN's input."""

import contextlib
import itertools
import math
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.optim import swa_utils
from tqdm import tqdm

from machsound.cache import cached
from machsound.models.gan import LATENT_SIZE, discriminator_loss, generator_loss

Array = np.ndarray | Tensor


@contextlib.contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Make torch's random numbers repeatable inside the block, and leave the rest undisturbed."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        yield


def as_tensor(values: Array) -> Tensor:
    """An array as a tensor, with any floats as the float32 that the networks use."""
    tensor = (
        values
        if isinstance(values, Tensor)
        else torch.from_numpy(np.require(values, None, ["C", "W"]))
    )
    return tensor.float() if tensor.is_floating_point() else tensor


def apply(function: Callable[[Tensor], Tensor], inputs: Array, batch_size: int = 256) -> np.ndarray:
    """Run a trained network, or one of its methods, on many inputs, a batch at a time."""
    batches = as_tensor(inputs).split(batch_size)
    with torch.no_grad():
        first = function(batches[0])
        # Filled in place: a list of small results would pin gigabytes of freed memory between them.
        outputs = first.new_empty((len(batches) * len(first), *first.shape[1:]))
        filled = 0
        for result in itertools.chain([first], map(function, batches[1:])):
            outputs[filled : filled + len(result)] = result
            filled += len(result)
    return outputs[:filled].numpy()


def weights(model: nn.Module, prefix: str) -> dict[str, np.ndarray]:
    """A network's weights as arrays, with `prefix` before each name."""
    return {name: tensor.numpy() for name, tensor in model.state_dict(prefix=prefix).items()}


def set_weights(model: nn.Module, prefix: str, arrays: dict[str, np.ndarray]) -> None:
    """The reverse of `weights`, which leaves the network ready to score."""
    model.load_state_dict({name: as_tensor(arrays[prefix + name]) for name in model.state_dict()})
    model.eval()


def _epochs(count: int, name: str) -> Iterator[int]:
    if count < 1:
        raise ValueError(f"Training needs at least one epoch, not {count}.")
    return iter(tqdm(range(1, count + 1), name, unit="epoch", file=sys.stdout))


@cached
def train(
    model: nn.Module,
    loss: Callable[..., Tensor],
    data: Sequence[Array],
    *,
    epochs: int,
    validation: Sequence[Array] | None = None,
    batch_size: int = 64,
    learning_rate: float = 3e-3,
    seed: int = 0,
) -> pd.DataFrame:
    """Minimise `loss(model, *batch)` with Adam, and return each epoch's mean loss."""
    tensors = [as_tensor(array) for array in data]
    batches = math.ceil(len(tensors[0]) / batch_size)
    optimiser = torch.optim.Adam(model.parameters(), fused=True)
    # The step size rises to `learning_rate`, then falls to nothing by the last batch.
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, learning_rate, epochs * batches + 1)
    history = []
    with seeded(seed):
        for epoch in _epochs(epochs, type(model).__name__):
            model.train()
            total = 0.0
            for rows in torch.randperm(len(tensors[0])).tensor_split(batches):
                batch_loss = loss(model, *(tensor[rows] for tensor in tensors))
                optimiser.zero_grad()
                batch_loss.backward()
                optimiser.step()
                schedule.step()
                total += batch_loss.item()
            model.eval()
            history.append({"epoch": epoch, "training": total / batches})
            if validation is not None:
                history[-1]["validation"] = _mean_loss(model, loss, validation)
        # Batch normalisation's running means lag behind a short training: measure them afresh.
        sample = tensors[0][torch.randperm(len(tensors[0]))[:4096]]
        swa_utils.update_bn(sample.tensor_split(math.ceil(len(sample) / 256)), model)
    return pd.DataFrame(history).set_index("epoch")


@torch.no_grad()
def _mean_loss(model: nn.Module, loss: Callable[..., Tensor], data: Sequence[Array]) -> float:
    batches = zip(*(as_tensor(array).split(256) for array in data), strict=True)
    return sum(loss(model, *batch).item() * len(batch[0]) for batch in batches) / len(data[0])


@cached
def train_gan(
    generator: nn.Module,
    discriminator: nn.Module,
    images: Array,
    *,
    epochs: int,
    batch_size: int = 16,
    learning_rate: float = 1e-3,
    seed: int = 0,
) -> pd.DataFrame:
    """Train the two in turn. Returns each epoch's losses and the discriminator's accuracy."""
    real_images = as_tensor(images)
    batches = math.ceil(len(real_images) / batch_size)
    generator_steps, discriminator_steps = (
        torch.optim.Adam(network.train().parameters(), learning_rate, (0.5, 0.999), fused=True)
        for network in (generator, discriminator)
    )
    # The contest never settles, so the last generator is a matter of luck. We keep a running mean
    # of its weights instead, over about the last quarter of the steps.
    memory = max(0.0, 1 - 4 / max(1, epochs * batches))
    mean = swa_utils.AveragedModel(generator, multi_avg_fn=swa_utils.get_ema_multi_avg_fn(memory))
    history = []
    with seeded(seed):
        for epoch in _epochs(epochs, "GAN"):
            for rows in torch.randperm(len(real_images)).tensor_split(batches):
                fakes = generator(torch.randn(len(rows), LATENT_SIZE))
                on_real, on_fake = discriminator(real_images[rows]), discriminator(fakes)
                d_loss, g_loss = discriminator_loss(on_real, on_fake), generator_loss(on_fake)

                generator_steps.zero_grad()
                discriminator_steps.zero_grad()
                d_loss.backward(inputs=list(discriminator.parameters()), retain_graph=True)
                g_loss.backward(inputs=list(generator.parameters()))
                discriminator_steps.step()
                generator_steps.step()
                mean.update_parameters(generator)

                right = torch.cat([on_real > 0, on_fake <= 0]).float().mean()
                history.append((epoch, d_loss.item(), g_loss.item(), right.item()))
        generator.load_state_dict(mean.module.state_dict())
        swa_utils.update_bn(torch.randn(4, 64, LATENT_SIZE), generator)
    generator.eval()
    discriminator.eval()
    columns = ["epoch", "discriminator", "generator", "accuracy"]
    return pd.DataFrame(history, columns=columns).groupby("epoch").mean()


class Search(NamedTuple):
    """`losses` (images, steps + 1) and `z` (images, steps + 1, 100): the best by each step."""

    losses: np.ndarray
    z: np.ndarray


def search(
    generator: nn.Module,
    images: Array,
    *,
    steps: int = 50,
    learning_rate: float = 0.5,
    progress: bool = True,
) -> Search:
    """For each image x, descend on z to minimise Σ(x − G(z))², paper 2's equation 2."""
    generator.eval()  # No dropout, and no batch statistics: each image is searched on its own.
    batches = tqdm(
        as_tensor(images).split(32),
        "Searching",
        unit="batch",
        file=sys.stdout,
        disable=not progress,
    )
    found = [_descend(generator, batch, steps, learning_rate) for batch in batches]
    return Search(*(torch.cat(parts).numpy() for parts in zip(*found, strict=True)))


@torch.enable_grad()
def _descend(
    generator: nn.Module, images: Tensor, steps: int, learning_rate: float
) -> tuple[Tensor, Tensor]:
    with seeded(0):  # One random start for all, so that a score does not depend on its batch.
        z = torch.randn(LATENT_SIZE).repeat(len(images), 1).requires_grad_()
    optimiser = torch.optim.Adam([z], learning_rate)
    losses, path = [], []
    for _ in range(steps + 1):
        loss = (images - generator(z)).square().sum(dim=(1, 2))
        losses.append(loss.detach())
        path.append(z.detach().clone())
        optimiser.zero_grad()
        loss.sum().backward(inputs=[z])  # Only z moves: the generator is frozen.
        optimiser.step()
    best, when = torch.stack(losses, dim=1).cummin(dim=1)
    return best, torch.stack(path, dim=1).take_along_dim(when[..., None], dim=1)
