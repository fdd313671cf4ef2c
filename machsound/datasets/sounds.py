"""The many ways to name some sound, brought to one."""

import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from machsound.audio import Recording
from machsound.datasets.dataset import Dataset
from machsound.datasets.folder import find_files
from machsound.datasets.labels import benchmark_labels, healthy_classes, subfolder
from machsound.paths import locate
from machsound.reading import Sound, load

Sounds = Sound | Iterable[Sound] | Dataset


def is_folder(sounds: object) -> bool:
    return isinstance(sounds, str | os.PathLike) and locate(sounds).is_dir()


def list_sounds(sounds: Sounds) -> list[Sound]:
    """One recording or path, several, a folder or a dataset, as a list. No file is read yet."""
    if isinstance(sounds, Dataset):
        return list(sounds.recordings)
    if isinstance(sounds, Recording):
        return [sounds]
    if isinstance(sounds, str | os.PathLike):
        return list(find_files(sounds)[1]) if is_folder(sounds) else [locate(sounds)]
    if isinstance(sounds, np.ndarray) or not isinstance(sounds, Iterable):
        raise TypeError(
            f"Expected Recordings or paths, not {type(sounds).__name__}. "
            "Wrap samples in machsound.Recording(samples, sample_rate)."
        )
    return [sound for item in sounds for sound in list_sounds(item)]


def group_takes(sounds: Sounds, channel: int | None = None) -> list[list[Recording]]:
    """The recordings of each take. Only a dataset knows of takes with several."""
    if isinstance(sounds, Dataset):
        groups = sounds.table.groupby("take", sort=False).indices.values()
        return [[sounds[row] for row in rows] for rows in groups]
    return [[s if isinstance(s, Recording) else load(s, channel)] for s in list_sounds(sounds)]


def only_normal(sounds: Sounds) -> Sounds:
    """The part of a labelled dataset or folder to learn from: no fault, and no test file."""
    if isinstance(sounds, Dataset):
        normal = sounds.normal
        for_training = normal.table.get("split", "") == "train"
        return normal.where(for_training) if np.any(for_training) else normal
    if isinstance(sounds, str | os.PathLike) and is_folder(sounds):
        return _normal_files(*find_files(sounds))
    return sounds


def _normal_files(folder: Path, files: list[Path]) -> list[Path]:
    if labels := benchmark_labels(folder, files):
        normal = [file for file in files if labels[file]["class"] == "normal"]
        return [file for file in normal if labels[file].get("split") == "train"] or normal
    subfolders = sorted({subfolder(folder, file) for file in files if file.parent != folder})
    if labelled := healthy_classes(subfolders, None):
        return [file for file in files if subfolder(folder, file) in labelled]
    groups = len(subfolders) + any(file.parent == folder for file in files)
    if groups > 1 and folder.resolve().name.lower() not in ("normal", "healthy"):
        raise ValueError(
            f"{folder} has the subfolders {subfolders}, and some may hold faults. "
            "Pass the healthy ones as a list, or call one of them 'normal'."
        )
    return files
