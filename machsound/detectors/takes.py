"""Gathers the sound that a detector learns from, and holds some of it back."""

import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from machsound.audio import PathLike, Recording, load, sound_files
from machsound.datasets.dataset import Dataset
from machsound.datasets.folder import healthy_classes

Sound = Recording | PathLike
Sounds = Sound | Iterable[Sound] | Dataset

HELD_OUT_SHARE = 4  # One part in this many
TAKES_TO_HOLD_OUT_WHOLE = 5


def list_sounds(sounds: Sounds) -> list[Sound]:
    """One recording or path, several, a folder or a dataset, as a list. No file is read yet."""
    if isinstance(sounds, Dataset):
        return list(sounds.recordings)
    if isinstance(sounds, Recording):
        return [sounds]
    if isinstance(sounds, str | os.PathLike):
        path = Path(sounds).expanduser()
        if path.is_dir() and not sound_files(path):
            raise ValueError(f"There are no sound files in {path}.")
        return list(sound_files(path)) if path.is_dir() else [path]
    if isinstance(sounds, np.ndarray) or not isinstance(sounds, Iterable):
        raise TypeError(
            f"Expected Recordings or paths, not {type(sounds).__name__}. "
            "Wrap samples in machsound.Recording(samples, sample_rate)."
        )
    return [sound for item in sounds for sound in list_sounds(item)]


def read_takes(sounds: Sounds) -> list[list[Recording]]:
    """The recordings of each take. Only a dataset knows of takes with several."""
    if isinstance(sounds, Dataset):
        groups = sounds.table.groupby("take", sort=False).indices.values()
        return [[sounds[row] for row in rows] for rows in groups]
    return [[s if isinstance(s, Recording) else load(s)] for s in list_sounds(sounds)]


def only_normal(sounds: Sounds) -> Sounds:
    """The normal part of a labelled dataset or folder, so that no fault is learned as normal."""
    if isinstance(sounds, Dataset):
        return sounds.normal
    if not isinstance(sounds, str | os.PathLike) or not Path(sounds).expanduser().is_dir():
        return sounds
    folder = Path(sounds).expanduser().resolve()
    files = [file.relative_to(folder) for file in sound_files(folder)]
    subfolders = sorted({file.parts[0] for file in files if len(file.parts) > 1})
    has_loose_files = any(len(file.parts) == 1 for file in files)
    if labelled := healthy_classes(subfolders, None):
        return [folder / name for name in labelled]
    if len(subfolders) + has_loose_files > 1 and folder.name.lower() not in ("normal", "healthy"):
        raise ValueError(
            f"{folder} has the subfolders {subfolders}, and some may hold faults. "
            "Pass the healthy ones as a list, or call one of them 'normal'."
        )
    return folder


def _count_held_out(take: np.ndarray) -> int:
    return (len(take) + 2) // HELD_OUT_SHARE


def hold_out(takes: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Split each take's windows, in time order, into those to learn from and those held out.

    Whole takes are the fairer test, and are held out if there are enough to spare some.
    Otherwise the end of each take is, so that every take's sound is still learned.
    """
    if len(takes) >= TAKES_TO_HOLD_OUT_WHOLE:
        chosen = np.arange(len(takes)) % HELD_OUT_SHARE == 1
        held = np.repeat(chosen, [len(take) for take in takes])
        if held.sum() >= 2 and 0.1 <= held.mean() <= 0.5:
            windows = np.concatenate(takes)
            return windows[~held], windows[held]
    if sum(map(_count_held_out, takes)) < 2:  # Mostly single windows: treat them as one take.
        takes = [np.concatenate(takes)]
    ends = [len(take) - _count_held_out(take) for take in takes]
    return (
        np.concatenate([take[:end] for take, end in zip(takes, ends, strict=True)]),
        np.concatenate([take[end:] for take, end in zip(takes, ends, strict=True)]),
    )
