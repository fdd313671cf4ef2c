"""Your own recordings: one subfolder for each class, one file for each take."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from machsound.datasets.dataset import Dataset
from machsound.datasets.labels import Label, label_files
from machsound.paths import PathLike, locate
from machsound.reading import load, sound_files


def load_folder(
    path: PathLike, normal: str | Sequence[str] | None = None, *, channel: int | None = None
) -> Dataset:
    """Read a folder of class subfolders, or one laid out as in MIMII or DCASE.

    `normal` names the healthy classes (default: "normal"). `channel` is as in `load`.
    """
    folder, files = find_files(path)
    return read_takes(folder, label_files(folder, files, normal), channel=channel)


def find_files(path: PathLike) -> tuple[Path, list[Path]]:
    """A folder and its sound files, of which there must be some."""
    folder = locate(path)
    if not folder.is_dir():
        raise FileNotFoundError(f"Cannot read {folder}: there is no such folder.")
    if not (files := sound_files(folder)):
        raise ValueError(f"Cannot read {folder}: there are no sound files in it.")
    return folder, files


def read_takes(
    folder: Path, labels: Mapping[Path, Label], *, channel: int | None = None, credit: str = ""
) -> Dataset:
    """Load labelled files as a dataset named after `folder`."""
    rows = ((load(file, channel), label) for file, label in labels.items())
    return Dataset.from_rows(folder.resolve().name, rows, credit)
