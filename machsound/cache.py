"""Keeps trained weights on disk, under a key that changes with anything that shaped them."""

import functools
import hashlib
import inspect
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, ParamSpec

import numpy as np
import pandas as pd
import safetensors.torch
import torch
from torch import Tensor, nn

from machsound.paths import PACKAGE, data_folder, write_atomically

Settings = ParamSpec("Settings")


class _UnknownCode(Exception):
    """Code from outside the package, such as a notebook's own loss, whose changes we can't see."""


def _code_version() -> str:
    files = sorted(PACKAGE.rglob("*.py"))
    # As text, so that a cache copied to Windows survives its line endings.
    return hashlib.sha256("".join(file.read_text("utf-8") for file in files).encode()).hexdigest()


_LOADED_VERSION = _code_version()


def cached(train: Callable[Settings, pd.DataFrame]) -> Callable[Settings, pd.DataFrame]:
    """Wrap a function that trains its module arguments in place and returns their history.

    The key covers the starting weights, the data, the settings, torch's version and the package's
    source. A run that involves code from anywhere else is never cached.
    """

    @functools.wraps(train)
    def train_or_load(*args: Settings.args, **kwargs: Settings.kwargs) -> pd.DataFrame:
        arguments = inspect.signature(train).bind(*args, **kwargs).arguments
        models = nn.ModuleList(v for v in arguments.values() if isinstance(v, nn.Module))
        try:
            file = data_folder() / "cache" / f"{_key(train, arguments)}.safetensors"
        except _UnknownCode:
            return train(*args, **kwargs)
        history = _load(file, models)
        if history is None:
            history = train(*args, **kwargs)
            _save(file, models, history)
        else:
            names = " and ".join(type(model).__name__ for model in models)
            print(f"{names}: loaded from the cache, as trained before on the same data.")
        return history

    return train_or_load


def _key(train: Callable[..., Any], arguments: dict[str, Any]) -> str:
    if _code_version() != _LOADED_VERSION:
        raise _UnknownCode  # Edited since the kernel started: either version may be running.
    digest = hashlib.sha256()
    for part in _describe([_LOADED_VERSION, torch.__version__, train, arguments]):
        digest.update(part.encode() + b"\0" if isinstance(part, str) else part)
    return digest.hexdigest()[:32]


def _describe(value: Any) -> Iterator[Any]:
    """Text and bytes that differ whenever two values would train differently."""
    yield type(value).__name__
    if isinstance(value, Tensor):
        yield from _describe([value.requires_grad, value.detach().cpu().numpy()])
    elif isinstance(value, np.ndarray):
        yield from (f"{value.dtype}{value.shape}", np.ascontiguousarray(value).data)
    elif isinstance(value, nn.Module):
        state = {name: item for name, item in vars(value).items() if name != "training"}
        yield from _describe([type(value), state])
    elif isinstance(value, functools.partial):
        yield from _describe([value.func, value.args, value.keywords])
    elif isinstance(value, dict | list | tuple | set):
        yield str(len(value))
        for item in value.items() if isinstance(value, dict) else value:
            yield from _describe(item)
    elif inspect.isfunction(value) or inspect.isclass(value):
        ours = value.__module__.partition(".")[0] in ("machsound", "torch")
        if not ours or "<" in value.__qualname__:  # A lambda or closure can hide data.
            raise _UnknownCode
        yield f"{value.__module__}.{value.__qualname__}"
    elif isinstance(value, str | int | float | np.generic | torch.Size | None):
        yield repr(value)
    else:
        raise _UnknownCode


def _load(file: Path, models: nn.Module) -> pd.DataFrame | None:
    try:
        stored = safetensors.torch.load(file.read_bytes())
    except (OSError, safetensors.SafetensorError):
        return None  # Missing or damaged: train again.
    models.load_state_dict({name: stored.pop(name) for name in models.state_dict()})
    models.eval()
    # The names carry their place, since safetensors keeps no order.
    history = pd.DataFrame({name[2:]: stored[name].numpy() for name in sorted(stored)})
    return history.set_index("epoch")


def _save(file: Path, models: nn.Module, history: pd.DataFrame) -> None:
    columns = enumerate(history.reset_index().items())
    tensors = {
        f"{place} {name}": torch.tensor(list(values.to_numpy()))
        for place, (name, values) in columns
    }
    tensors |= {name: tensor.contiguous() for name, tensor in models.state_dict().items()}
    try:
        write_atomically(file, safetensors.torch.save(tensors))
    except OSError as error:
        print(f"The model is trained, but it could not be cached ({error.strerror}).")
