"""The many ways to name some sound, brought to one."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, TypeAlias, TypeGuard

import numpy as np

from machsound.audio import Recording
from machsound.datasets.dataset import Dataset
from machsound.datasets.folder import find_files
from machsound.datasets.labels import benchmark_labels, healthy_classes, subfolder
from machsound.paths import as_typed, locate
from machsound.reading import Sound, load

Sounds: TypeAlias = Sound | Dataset | Iterable["Sounds"]


def is_folder(sounds: object) -> bool:
    return isinstance(sounds, str | os.PathLike) and locate(sounds).is_dir()


def _is_list(sounds: Sounds) -> TypeGuard[Iterable[Sounds]]:
    return isinstance(sounds, Iterable) and not isinstance(sounds, str | np.ndarray)


def list_sounds(sounds: Sounds) -> list[Sound]:
    """One recording or path, several, a folder or a dataset, as a list. No file is read yet."""
    if isinstance(sounds, Dataset):
        return list(sounds.recordings)
    if isinstance(sounds, Recording):
        return [sounds]
    if isinstance(sounds, str | os.PathLike):
        return list(find_files(sounds)[1]) if is_folder(sounds) else [locate(sounds)]
    if not _is_list(sounds):
        raise TypeError(
            f"Expected Recordings or paths, not {type(sounds).__name__}. "
            "Wrap samples in machsound.Recording(samples, sample_rate)."
        )
    return [sound for item in sounds for sound in list_sounds(item)]


class Take(NamedTuple):
    """The recordings of one event, one for each microphone, and a name that its owner knows."""

    name: str
    recordings: list[Recording]

    @property
    def duration(self) -> float:
        return max(recording.duration for recording in self.recordings)

    @property
    def sample_rate(self) -> int:
        return min(recording.sample_rate for recording in self.recordings)


def group_takes(sounds: Sounds, channel: int | None = None) -> list[Take]:
    """Each take, named after its file, its row of a dataset, or its place among the sounds."""
    found = _find_takes(sounds)
    files = [sound.absolute() for sound in found if isinstance(sound, Path)]
    # As little of each path as tells the files apart, since the names are saved with a detector.
    parts = 1
    while len({file.parts[-parts:] for file in files}) < len(set(files)):
        parts += 1

    def named(number: int, sound: Take | Sound) -> Take:
        if isinstance(sound, Take):
            return sound
        if isinstance(sound, Recording):
            return Take(f"Recording {number}", [sound])
        name = Path(*Path(sound).absolute().parts[-parts:]).as_posix()
        return Take(as_typed(name), [load(sound, channel)])

    return [named(number, sound) for number, sound in enumerate(found, 1)]


def _find_takes(sounds: Sounds) -> list[Take | Sound]:
    """Only a dataset knows of takes with several recordings. No file is read yet."""
    if isinstance(sounds, Dataset):
        groups = sounds.table.groupby("take", sort=False).indices.items()
        return [Take(str(name), [sounds[row] for row in rows]) for name, rows in groups]
    if _is_list(sounds):
        return [take for item in sounds for take in _find_takes(item)]
    return list(list_sounds(sounds))


def labelled_as(sounds: Sounds, *, normal: bool) -> Sounds:
    """The normal or the faulty part of a dataset or a folder that has both. Other sound is kept."""
    if isinstance(sounds, Dataset):
        wanted = sounds.table["normal"] == normal
        return sounds.where(wanted) if wanted.any() else sounds
    if isinstance(sounds, str | os.PathLike) and is_folder(sounds):
        folder, files = find_files(sounds)
        healthy = set(_labelled_normal(folder, files))
        if not normal and healthy.issuperset(files):
            raise ValueError(f"{folder} has only normal sound. Add a subfolder with a fault.")
        return [file for file in files if (file in healthy) == normal] or files
    return [labelled_as(item, normal=normal) for item in sounds] if _is_list(sounds) else sounds


def only_normal(sounds: Sounds, *, listed: bool = False) -> Sounds:
    """The part of a labelled dataset or folder to learn from: no fault, and no test file."""
    if isinstance(sounds, Dataset):
        normal = sounds.normal
        for_training = normal.table.get("split", "") == "train"
        return normal.where(for_training) if np.any(for_training) else normal
    if isinstance(sounds, str | os.PathLike) and is_folder(sounds):
        return _normal_files(*find_files(sounds), listed)
    return [only_normal(item, listed=True) for item in sounds] if _is_list(sounds) else sounds


def _labelled_normal(folder: Path, files: list[Path]) -> list[Path]:
    """The files whose place or name says that they are normal."""
    if labels := benchmark_labels(folder, files):
        return [file for file in files if labels[file]["class"] == "normal"]
    classes = {file: subfolder(folder, file) for file in files if file.parent != folder}
    healthy = healthy_classes(sorted(set(classes.values())), None)
    return [file for file, name in classes.items() if name in healthy]


def _normal_files(folder: Path, files: list[Path], listed: bool) -> list[Path]:
    normal = _labelled_normal(folder, files)
    if labels := benchmark_labels(folder, files):
        return [file for file in normal if labels[file].get("split") == "train"] or normal
    if normal:
        return normal
    subfolders = sorted({subfolder(folder, file) for file in files if file.parent != folder})
    groups = len(subfolders) + any(file.parent == folder for file in files)
    if groups > 1 and not listed and folder.resolve().name.lower() not in ("normal", "healthy"):
        raise ValueError(
            f"{folder} has the subfolders {subfolders}, and some may hold faults. "
            "Pass the healthy ones as a list, or call one of them 'normal'."
        )
    return files
