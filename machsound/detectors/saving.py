"""A fitted detector as one safetensors file, which holds numbers and JSON, and never code."""

import hashlib
import json
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import safetensors
import safetensors.numpy

import machsound
from machsound.paths import PathLike, locate, write_atomically

if TYPE_CHECKING:
    from machsound.detectors.base import Detector

State = dict[str, np.ndarray]

FORMAT = "machsound detector"
VERSION = 1
KINDS = ("SpectralDetector", "AutoencoderDetector", "FCDDDetector", "GANDetector")


def save_detector(detector: "Detector", path: PathLike) -> None:
    path, kind = Path(path).expanduser(), type(detector).__name__
    if kind not in KINDS or type(detector) is not getattr(machsound, kind):
        raise TypeError(f"A {kind} can't be saved. These can: {', '.join(KINDS)}.")
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Add a file name, like 'fan.safetensors'.")
    if path.is_file() and path.stat().st_size and path.suffix != ".safetensors":
        try:
            _read(path)
        except ValueError:
            raise FileExistsError(
                f"{path} exists and is not a detector, so it was left alone. Choose another name."
            ) from None
    state = {name: np.array(value, order="C") for name, value in detector._state().items()}
    settings = json.dumps(detector._settings(), default=lambda number: number.tolist())
    metadata = {"format": FORMAT, "version": str(VERSION), "kind": kind, "settings": settings}
    metadata["sha256"] = _checksum(metadata, state)
    write_atomically(path, safetensors.numpy.save(state, metadata))


def load_detector(path: PathLike) -> "Detector":
    """The detector that `detector.save(path)` wrote, ready to score."""
    metadata, state = _read(locate(path))
    detector = getattr(machsound, metadata["kind"])(**json.loads(metadata["settings"]))
    detector._restore(state)
    return detector


def _read(path: Path) -> tuple[dict[str, str], State]:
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


def _check_origin(path: Path, metadata: dict[str, str]) -> None:
    if metadata.get("format") != FORMAT:
        raise ValueError(f"Cannot load {path}: it holds tensors, but is not a machsound detector.")
    if metadata.get("version") != str(VERSION) or metadata.get("kind") not in KINDS:
        raise ValueError(
            f"Cannot load {path}: a newer machsound saved this {metadata.get('kind')}, in format "
            f"{metadata.get('version')}, and this one reads format {VERSION}. Update machsound."
        )


def _checksum(metadata: dict[str, str], state: State) -> str:
    """safetensors has none, and one changed byte would give wrong scores without a word."""
    digest = hashlib.sha256((metadata["kind"] + metadata.get("settings", "")).encode())
    for name, values in sorted(state.items()):
        digest.update(name.encode() + values.tobytes())
    return digest.hexdigest()
