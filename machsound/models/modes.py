"""A network behaves in one way while it trains, and in another while it is used."""

import contextlib
from collections.abc import Iterator

from torch import nn


@contextlib.contextmanager
def evaluating(*networks: object) -> Iterator[None]:
    """Inside the block there is no dropout, and batch normalisation uses its stored statistics.

    Afterwards each layer is back in its own mode, so a training loop can go on. A plain function
    has no modes, and is left alone.
    """
    modules = nn.ModuleList(network for network in networks if isinstance(network, nn.Module))
    modes = {layer: layer.training for layer in modules.modules()}
    try:
        modules.eval()
        yield
    finally:
        for layer, training in modes.items():
            layer.training = training
