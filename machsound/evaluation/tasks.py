"""A detection task: normal sound to fit on, and other sound, normal and faulty, to be judged on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import pandas as pd

from machsound.audio import Recording
from machsound.datasets.dataset import Dataset
from machsound.datasets.folder import find_files
from machsound.datasets.labels import label_files
from machsound.datasets.sounds import Sounds, labelled_as, list_sounds, only_normal
from machsound.paths import PathLike
from machsound.reading import Sound, as_recording


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Task:
    """`train`, `normal` and `faulty` are each Recordings, paths, a folder or a dataset.

    With `per="window"` every window is judged, and with `per="file"` every file, by
    `decision_function`. `domains` may give each normal file's DCASE domain, and `takes` each
    training recording's take, which a dataset knows by itself.
    """

    name: str
    train: list[Sound]
    normal: list[Sound]
    faulty: list[Sound]
    per: Literal["window", "file"]
    domains: Sequence[str]
    takes: Sequence[str]

    def __init__(
        self,
        name: str,
        train: Sounds,
        normal: Sounds,
        faulty: Sounds,
        per: Literal["window", "file"] = "window",
        domains: Sequence[str] = (),
        takes: Sequence[str] = (),
    ) -> None:
        if per not in ("window", "file"):
            raise ValueError(f'per is "window" or "file", not {per!r}.')
        parts = {
            "train": only_normal(train),
            "normal": labelled_as(normal, normal=True),
            "faulty": labelled_as(faulty, normal=False),
        }
        sounds = {role: _anchored(part) for role, part in parts.items()}
        if empty := [role for role, part in sounds.items() if not part]:
            raise ValueError(f"The task {name} has no {' and no '.join(empty)} sound.")
        if set(sounds["train"]) & set(sounds["normal"] + sounds["faulty"]):
            raise ValueError(f"The task {name} would test on sound that it trains on. Split it.")
        if isinstance(parts["train"], Dataset):
            takes = list(parts["train"].table["take"])
        vars(self).update(sounds, name=name, per=per, domains=domains, takes=takes)

    def training_takes(self) -> Sounds:
        """`train`, with the microphones of each take kept together for `fit`."""
        if len(set(self.takes)) == len(self.takes):
            return self.train
        rows = ({"class": "normal", "take": take, "normal": True} for take in self.takes)
        return Dataset.from_rows(self.name, zip(map(as_recording, self.train), rows, strict=True))

    def changed(self, name: str, change: Callable[[Recording], Recording]) -> "Task":
        """The same task with `change` applied to all of its sound, training sound included."""

        def apply(sounds: list[Sound]) -> list[Sound]:
            return [change(as_recording(sound)) for sound in sounds]

        train, normal, faulty = map(apply, (self.train, self.normal, self.faulty))
        return replace(self, name=name, train=train, normal=normal, faulty=faulty)

    def __repr__(self) -> str:
        return (
            f"{self.name}: {len(self.train)} recordings to fit on; "
            f"{len(self.normal)} normal and {len(self.faulty)} faulty to test on"
        )


def _anchored(sounds: Sounds) -> list[Sound]:
    """With full paths, which mean the same to a worker that runs in another folder."""
    return [s if isinstance(s, Recording) else Path(s).resolve() for s in list_sounds(sounds)]


def own_task(data: Dataset) -> Task:
    """Fit on 70% of a dataset's normal takes or, with under three, on the first 70% of each."""
    train, test = data.normal.split("take" if data.normal.fewest_takes > 2 else "time", (0.7, 0.3))
    return Task(data.name, train, test, data.anomalous)


def folder_tasks(path: PathLike) -> list[Task]:
    """A task for each machine and unit of a MIMII or DCASE folder, or one for a folder of classes.

    DCASE names its training files. Otherwise, as in MIMII's baseline, the first normal files are
    the test, as many as there are faulty ones, but never over half. No file is read yet.
    """
    folder, files = find_files(path)
    table = pd.DataFrame.from_dict(label_files(folder, files), orient="index")
    if "unit" not in table:
        return [_task(folder.resolve().name, table, "window")]
    units = table.groupby(["machine", "unit"])
    return [_task(f"{machine} {unit}", rows, "file") for (machine, unit), rows in units]


def _task(name: str, table: pd.DataFrame, per: Literal["window", "file"]) -> Task:
    healthy, faulty = table[table["normal"]], table[~table["normal"]]
    if "split" in table and table["split"].notna().all():
        train, test = (healthy[healthy["split"] == split] for split in ("train", "test"))
    else:
        count = min(len(faulty), len(healthy) // 2)
        train, test = healthy[count:], healthy[:count]
    if train.empty or test.empty or faulty.empty:
        raise ValueError(
            f"{name} has {len(train)} normal files to fit on, and {len(test)} normal and "
            f"{len(faulty)} faulty ones to test on. A task needs some of each."
        )
    domains = list(test["domain"].dropna()) if "domain" in test else []
    return Task(name, list(train.index), list(test.index), list(faulty.index), per, domains)
