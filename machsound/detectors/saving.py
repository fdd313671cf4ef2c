"""A fitted detector as one safetensors file, which holds numbers and JSON, and never code."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from machsound.cache import Arrays, checksum
from machsound.paths import PathLike, write_atomically

FORMAT = "machsound detector"
VERSION = 2
KINDS = {
    "SpectralDetector": "machsound.detectors.spectral",
    "OneCloudDetector": "machsound.detectors.one_cloud",
    "AutoencoderDetector": "machsound.detectors.autoencoder",
    "FCDDDetector": "machsound.detectors.fcdd",
    "GANDetector": "machsound.detectors.gan",
}


def write(path: PathLike, detector: type, settings: dict[str, Any], state: Arrays) -> None:
    """Store a detector's class, its arguments, and what it learned."""
    path, kind = Path(path).expanduser(), detector.__name__
    if KINDS.get(kind) != detector.__module__:
        raise TypeError(f"A {kind} can't be saved. These can: {', '.join(KINDS)}.")
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Add a file name, like 'fan.safetensors'.")
    if path.is_file() and path.stat().st_size and path.suffix != ".safetensors":
        try:
            read(path)
        except ValueError:
            raise FileExistsError(
                f"{path} exists and is not a detector, so it was left alone. Choose another name."
            ) from None
    state = {name: np.array(value, order="C") for name, value in state.items()}
    text = json.dumps(settings, default=lambda number: number.tolist())
    metadata = {"format": FORMAT, "version": str(VERSION), "kind": kind, "settings": text}
    metadata["sha256"] = _checksum(metadata, state)
    write_atomically(path, safetensors.numpy.save(state, metadata))


def read(path: Path) -> tuple[dict[str, str], Arrays]:
    """A file's metadata and arrays, once they are known to be whole and ours."""
    if not path.is_file():
        raise FileNotFoundError(f"Cannot load {path}: there is no such file.")
    try:
        with safetensors.safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            _check_origin(path, metadata)
            state = {name: file.get_tensor(name).copy() for name in file.keys()}  # noqa: SIM118
    except safetensors.SafetensorError:
        with path.open("rb") as start:
            ours = FORMAT.encode() in start.read(10_000)
        cause = "it is cut off or damaged" if ours else "it is not a saved detector, or is cut off"
        raise ValueError(f"Cannot load {path}: {cause}. Copy it again, or fit again.") from None
    if metadata.get("sha256") != _checksum(metadata, state):
        raise ValueError(f"Cannot load {path}: it is damaged. Copy it again, or fit again.")
    return metadata, state


def as_bytes(value: object) -> np.ndarray:
    """JSON as an array, since a file holds nothing but arrays beside its metadata."""
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def part(state: Arrays, prefix: str) -> Arrays:
    """The arrays whose names start with `prefix`, without it."""
    return {key.removeprefix(prefix): state[key] for key in state if key.startswith(prefix)}


def _check_origin(path: Path, metadata: dict[str, str]) -> None:
    if metadata.get("format") != FORMAT:
        raise ValueError(f"Cannot load {path}: it holds tensors, but is not a machsound detector.")
    known = [str(version) for version in range(1, VERSION + 1)]
    if metadata.get("version") not in known or metadata.get("kind") not in KINDS:
        raise ValueError(
            f"Cannot load {path}: a newer machsound saved this {metadata.get('kind')}, in format "
            f"{metadata.get('version')}, and this one reads up to {VERSION}. Update machsound."
        )


def _checksum(metadata: dict[str, str], state: Arrays) -> str:
    return checksum(metadata["kind"] + metadata.get("settings", ""), state)
