"""Your own recordings: one subfolder for each class, one file for each take."""

from collections.abc import Sequence
from pathlib import Path

from machsound.audio import PathLike, load, sound_files
from machsound.datasets.dataset import Dataset


def load_folder(path: PathLike, normal: str | Sequence[str] | None = None) -> Dataset:
    """Read a folder of class subfolders. `normal` names the healthy ones (default: "normal")."""
    folder = Path(path).expanduser()
    if not folder.is_dir():
        raise FileNotFoundError(f"Cannot read {folder}: there is no such folder.")
    takes = [file.relative_to(folder) for file in sound_files(folder)]
    if not takes:
        raise ValueError(f"Cannot read {folder}: there are no sound files in it.")
    if loose := [take.name for take in takes if len(take.parts) == 1]:
        raise ValueError(
            f"Cannot read {folder}: {loose[0]} has no class. "
            "Put each file in a subfolder named after its class, such as 'normal'."
        )
    return read_takes(folder, takes, normal)


def read_takes(
    folder: Path, takes: list[Path], normal: str | Sequence[str] | None, credit: str = ""
) -> Dataset:
    """Load files given relative to `folder`. The first part of each path is its class."""
    healthy = healthy_classes(sorted({take.parts[0] for take in takes}), normal)
    rows = (
        (
            load(folder / take),
            {"class": take.parts[0], "take": take.as_posix(), "normal": take.parts[0] in healthy},
        )
        for take in takes
    )
    return Dataset.from_rows(folder.resolve().name, rows, credit)


def healthy_classes(classes: list[str], normal: str | Sequence[str] | None) -> list[str]:
    """The classes that `normal` names, or else the one called "normal" in any case."""
    if normal is None:
        return [name for name in classes if name.lower() == "normal"]
    names = [normal] if isinstance(normal, str) else list(normal)
    if unknown := [name for name in names if name not in classes]:
        raise ValueError(f"normal= names {unknown}, but the classes are {classes}.")
    return names
