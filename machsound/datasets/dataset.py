"""A dataset is recordings and a table that says what each one is."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from machsound.audio import Recording, cut

Span = tuple[float, float]


class Blocks(NamedTuple):
    """Sound blocks (blocks, samples), and for each its class number and its recording's row."""

    samples: np.ndarray
    labels: np.ndarray
    rows: np.ndarray

    def runs(self, steps: int) -> "Blocks":
        """Group each recording's blocks, `steps` in a row: samples (runs, steps, samples)."""
        members = pd.Series(self.rows).groupby(self.rows).indices.values()
        runs = np.concatenate([cut(indices, steps) for indices in members])
        return Blocks(self.samples[runs], self.labels[runs], self.rows[runs])


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Recordings at one sample rate. Row i of `table` describes `recordings[i]`.

    The columns are `class`, `take` and `normal`, and optionally `rpm`, `wear` (mm) and `faults`
    (a list of start and end times in seconds). Recordings of one event share a take.
    """

    name: str
    recordings: list[Recording]
    table: pd.DataFrame
    classes: list[str]
    credit: str = ""

    @classmethod
    def from_rows(
        cls, name: str, rows: Iterable[tuple[Recording, dict[str, Any]]], credit: str = ""
    ) -> "Dataset":
        """Join (recording, description) pairs, at the lowest sample rate among them.

        The lowest, because a band that only some files have would give those files away.
        """
        recordings, descriptions = zip(*rows, strict=True)
        rates = sorted({recording.sample_rate for recording in recordings})
        table = pd.DataFrame(list(descriptions))
        if len(rates) > 1:
            print(f"{name}: the files' rates are {rates} Hz, so all are brought to {rates[0]}.")
            lowest = table["take"][[recording.sample_rate == rates[0] for recording in recordings]]
            if len(lowest) < len(table) / 2 and rates[0] < 44_100:
                print(f"To keep the higher band, remove these: {', '.join(map(str, lowest))}.")
        resampled = [recording.resample(rates[0]) for recording in recordings]
        return cls(name, resampled, table, list(table["class"].unique()), credit)

    def __len__(self) -> int:
        return len(self.recordings)

    def __getitem__(self, row: int) -> Recording:
        return self.recordings[row]

    @property
    def sample_rate(self) -> int:
        return self.recordings[0].sample_rate

    @property
    def normal(self) -> "Dataset":
        """The healthy recordings."""
        if not self.table["normal"].any():
            raise ValueError(
                f"No class of {self.name} is marked as normal. Name a subfolder 'normal', or "
                f"pass normal= with the healthy ones among {self.classes}."
            )
        return self.where(self.table["normal"])

    @property
    def anomalous(self) -> "Dataset":
        """All the other recordings."""
        if self.table["normal"].all():
            raise ValueError(f"{self.name} has only normal sound. Add a subfolder with a fault.")
        return self.where(~self.table["normal"])

    def where(self, keep: Sequence[bool] | np.ndarray | pd.Series) -> "Dataset":
        """The rows at which `keep` is true. Classes keep their numbers."""
        rows = np.flatnonzero(keep)
        table = self.table.iloc[rows].reset_index(drop=True)
        return replace(self, recordings=[self.recordings[row] for row in rows], table=table)

    def of_class(self, name: str) -> "Dataset":
        """The recordings of one class."""
        if name not in self.classes:
            raise ValueError(f"{self.name} has no class {name!r}, only {self.classes}.")
        return self.where(self.table["class"] == name)

    def first_takes(self, count: int = 1) -> "Dataset":
        """The first `count` takes of each class."""
        return self.where(self._take_numbers() < count)

    @property
    def fewest_takes(self) -> int:
        """How many takes the class with the fewest has."""
        return int(self.table.groupby("class")["take"].nunique().min())

    def split(
        self, by: Literal["time", "take"], shares: Sequence[float] = (0.8, 0.1, 0.1)
    ) -> tuple["Dataset", ...]:
        """One dataset for each share: by default training, validation and test.

        By time, every recording is cut into consecutive stretches. By take, the takes of each
        class are dealt out whole and in order, and every part gets at least one.
        """
        if min(shares) <= 0 or not np.isclose(sum(shares), 1):
            raise ValueError(f"The shares must be positive and add up to 1, unlike {shares}.")
        if by == "time":
            edges = np.cumsum([0, *shares])
            return tuple(map(self._stretch, edges[:-1], edges[1:]))
        if by != "take":
            raise ValueError(f"Split by 'time' or by 'take', not by {by!r}.")
        if self.fewest_takes < len(shares):
            raise ValueError(
                f"A split by take needs {len(shares)} takes of every class, and a class of "
                f"{self.name} has {self.fewest_takes}. Record more takes, or split by time."
            )
        totals = self.table.groupby("class")["take"].transform("nunique")
        numbered = zip(self._take_numbers(), totals, strict=True)
        deals = {total: _deal(total, shares) for total in set(totals)}
        parts = np.array([deals[total][number] for number, total in numbered])
        return tuple(self.where(parts == part) for part in range(len(shares)))

    def blocks(
        self, seconds: float, *, hop: float | None = None, per_class: int | None = None
    ) -> Blocks:
        """Cut every recording into blocks, in order.

        `per_class` keeps at most that many of each class, spread evenly over its sound.
        """
        views = {
            row: recording.block_view(seconds, hop)
            for row, recording in enumerate(self.recordings)
            if recording.duration >= seconds - 1e-9
        }
        names = self.table["class"]
        if lost := set(names) - set(names.iloc[list(views)]):
            raise ValueError(f"No recording of {sorted(lost)} has {seconds:g} s. Record more.")
        rows = np.concatenate([np.full(len(view), row) for row, view in views.items()])
        places = np.concatenate([np.arange(len(view)) for view in views.values()])
        labels = np.array([self.classes.index(name) for name in names])[rows]
        if per_class is not None:
            members = (np.flatnonzero(labels == label) for label in np.unique(labels))
            keep = np.sort(np.concatenate([evenly_spaced(each, per_class) for each in members]))
            rows, places, labels = rows[keep], places[keep], labels[keep]
        chosen = np.split(places, np.searchsorted(rows, list(views)[1:]))
        samples = np.concatenate([v[at] for v, at in zip(views.values(), chosen, strict=True)])
        return Blocks(samples, labels, rows)

    def summary(self) -> pd.DataFrame:
        """For each class: whether it is normal, and its takes, recordings and seconds."""
        table = self.table.assign(seconds=[recording.duration for recording in self.recordings])
        return table.groupby("class", sort=False).agg(
            normal=("normal", "all"),
            takes=("take", "nunique"),
            recordings=("take", "size"),
            seconds=("seconds", lambda seconds: round(seconds.sum(), 1)),
        )

    def __repr__(self) -> str:
        classes = self.table["class"].nunique()
        rate = f" at {self.sample_rate:,} Hz" if self.recordings else ""
        return f"{self.name}: {len(self)} recordings in {classes} classes{rate}"

    def _take_numbers(self) -> np.ndarray:
        """For each row, the place of its take among the takes of its class."""
        takes = self.table.groupby("class")["take"]
        return takes.transform(lambda take: pd.factorize(take)[0]).to_numpy(int)

    def _stretch(self, start: float, end: float) -> "Dataset":
        """The same stretch of every recording, given as shares of its length."""
        recordings = [r.excerpt(start * r.duration, end * r.duration) for r in self.recordings]
        table = self.table.copy()
        if "faults" in table:
            table["faults"] = [
                _spans_within(spans, start * recording.duration, end * recording.duration)
                for spans, recording in zip(table["faults"], self.recordings, strict=True)
            ]
        return replace(self, recordings=recordings, table=table)


def evenly_spaced(items: np.ndarray, count: int) -> np.ndarray:
    """At most `count` of the items, evenly spaced."""
    if len(items) <= count:
        return items
    return items[np.arange(count) * len(items) // count]


def _deal(takes: int, shares: Sequence[float]) -> np.ndarray:
    """The part that each take goes to: one to each, then each to the part most short of it."""
    counts = np.ones(len(shares), int)
    for _ in range(takes - len(shares)):
        counts[np.argmax(np.multiply(shares, takes) - counts)] += 1
    return np.repeat(np.arange(len(shares)), counts)


def _spans_within(spans: list[Span], start: float, end: float) -> list[Span]:
    return [(max(a, start) - start, min(b, end) - start) for a, b in spans if a < end and b > start]
