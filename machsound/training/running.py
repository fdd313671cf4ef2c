"""Between NumPy's arrays and torch's networks."""

import contextlib
import itertools
from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor, nn

from machsound.cache import Arrays
from machsound.models.modes import evaluating
from machsound.training.device import on_device

Array = np.ndarray | Tensor


@contextlib.contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Make torch's random numbers repeatable inside the block, and leave the rest undisturbed."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        yield


def as_tensor(values: Array) -> Tensor:
    """An array as a tensor, with any floats as the float32 that the networks use."""
    if not isinstance(values, Tensor):
        values = torch.from_numpy(np.require(values, requirements=["C", "W"]))
    return values.float() if values.is_floating_point() else values


def apply(function: Callable[[Tensor], Tensor], inputs: Array, batch_size: int = 256) -> np.ndarray:
    """Run a trained network, or one of its methods, on many inputs, a batch at a time."""
    owner = getattr(function, "__self__", function)
    networks = [owner] if isinstance(owner, nn.Module) else []
    batches = as_tensor(inputs).split(batch_size)
    with torch.no_grad(), evaluating(owner), on_device(*networks) as device:
        results = (function(batch.to(device)).cpu() for batch in batches)
        first = next(results)
        # Filled in place: a list of small results would pin gigabytes of freed memory between them.
        outputs = first.new_empty((len(batches) * len(first), *first.shape[1:]))
        filled = 0
        for result in itertools.chain([first], results):
            outputs[filled : filled + len(result)] = result
            filled += len(result)
    return outputs[:filled].numpy()


def weights(model: nn.Module, prefix: str) -> Arrays:
    """A network's weights as arrays, with `prefix` before each name."""
    return {name: tensor.numpy() for name, tensor in model.state_dict(prefix=prefix).items()}


def set_weights(model: nn.Module, prefix: str, arrays: Arrays) -> None:
    """The reverse of `weights`, which leaves the network ready to score."""
    model.load_state_dict({name: as_tensor(arrays[prefix + name]) for name in model.state_dict()})
    model.eval()
