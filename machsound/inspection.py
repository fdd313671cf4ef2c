"""Checks recordings for the mistakes that spoil a detector, and says them in plain words."""

import html
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from machsound.audio import SHORTEST_SECONDS, Recording, cut
from machsound.datasets.dataset import Dataset
from machsound.datasets.folder import find_files
from machsound.datasets.labels import benchmark_labels, subfolder
from machsound.datasets.sounds import Sounds, is_folder, list_sounds
from machsound.features import decibels, stft_power
from machsound.reading import Sound, in_pieces

SILENT_DB = -80
FFT_LENGTH = 512


class Problem(NamedTuple):
    """`kind` is a keyword, `where` names the take or the classes, and `advice` is for people."""

    kind: str
    where: str
    advice: str


@dataclass(frozen=True, repr=False)
class Report:
    """The `problems` found in `takes` takes. Show it, or print it."""

    takes: int
    problems: list[Problem]

    @property
    def kinds(self) -> set[str]:
        return {problem.kind for problem in self.problems}

    def __repr__(self) -> str:
        return "\n".join([self._headline(), *(f"- {p.where}: {p.advice}" for p in self.problems)])

    def _repr_html_(self) -> str:
        items = "".join(
            f"<li><b>{html.escape(problem.where)}</b>: {html.escape(problem.advice)}</li>"
            for problem in self.problems
        )
        return (
            f'<div class="tex2jax_ignore mathjax_ignore">{self._headline()}<ul>{items}</ul></div>'
        )

    def _headline(self) -> str:
        count = len(self.problems)
        found = f"{count} thing{'s' * (count > 1)} to look at." if count else "nothing wrong found."
        return f"Checked {self.takes} take{'s' * (self.takes != 1)}: {found}"


def check_recording(sounds: Sounds, *, channel: int | None = None) -> Report:
    """Check a Recording or a file, several, a folder or a dataset. `channel` is as in `load`.

    Only files can show their channels and codec. Classes are compared where there are any.
    """
    takes = list(_named(sounds))
    problems: list[Problem] = []
    classes: dict[str, list[_Measures]] = {}
    for name, label, sound in takes:
        try:
            measures = _Measures(sound, channel)
        except (OSError, ValueError) as error:
            problems.append(Problem("unreadable", name, str(error)))
            continue
        problems += [Problem(kind, name, advice) for kind, advice in _problems_of(measures)]
        if label:
            classes.setdefault(label, []).append(measures)
    if len(classes) > 1:
        problems += _differences(classes)
    return Report(len(takes), problems)


def _named(sounds: Sounds) -> Iterator[tuple[str, str, Sound]]:
    """Each take's name, its class (or "") and its sound."""
    if isinstance(sounds, Dataset):
        yield from zip(sounds.table["take"], sounds.table["class"], sounds.recordings, strict=True)
    elif isinstance(sounds, str | os.PathLike) and is_folder(sounds):
        folder, files = find_files(sounds)
        known = benchmark_labels(folder, files)
        for file in files:
            own_class = "" if file.parent == folder else subfolder(folder, file)
            label = known[file]["class"] if known else own_class
            yield file.relative_to(folder).as_posix(), label, file
    else:
        for number, sound in enumerate(list_sounds(sounds), 1):
            name = f"Recording {number}" if isinstance(sound, Recording) else Path(sound).name
            yield name, "", sound


class _Measures:
    """What the checks need to know of a take, gathered piece by piece."""

    def __init__(self, sound: Sound, channel: int | None) -> None:
        count = clipped = silent = 0
        energy = channel_energy = 0.0
        self.spectrum = np.zeros(FFT_LENGTH // 2 + 1)
        self.rate, self.codec, self.channels = 1, "", 1
        for piece in in_pieces(sound, channel):
            self.rate, self.channels = piece.sample_rate, piece.channels.shape[1]
            lossless = piece.codec.startswith(("pcm_s", "pcm_f", "flac", "alac", "wavpack"))
            self.codec = "lossless" if lossless else piece.codec
            mono, channels = piece.mean().samples, np.ascontiguousarray(piece.channels.T)
            count += len(mono)
            energy += len(mono) * float(mono.var())
            channel_energy += len(mono) * float(channels.var(axis=1).mean())
            clipped += max(map(_count_clipped, channels))
            tenth = max(1, self.rate // 10)
            silent += tenth * int(np.sum(~np.ptp(cut(channels, tenth), axis=-1).any(axis=0)))
            if len(mono) >= FFT_LENGTH:
                self.spectrum += stft_power(mono, FFT_LENGTH, FFT_LENGTH).sum(axis=-1)
        self.seconds, self.silent_seconds = count / self.rate, silent / self.rate
        self.clipped = clipped / max(count, 1)
        self.level, self.channel_level = decibels(
            np.array([energy, channel_energy]) / max(count, 1)
        )


def _count_clipped(samples: np.ndarray) -> int:
    """Samples at full scale, or in flat tops, which outlast any later change of volume."""
    size = np.abs(samples)
    peak = size.max()
    at_peak = size >= 0.999 * peak
    flat = np.count_nonzero(at_peak[1:] & (samples[1:] == samples[:-1]))
    # Unclipped sound spends longer just under its peak than at it. Quiet sound has too few steps.
    piled_up = peak > 0.05 and flat > np.count_nonzero((size >= 0.98 * peak) & ~at_peak)
    return int(np.count_nonzero(at_peak if piled_up and peak < 0.99 else size >= 0.99))


def _cliff(measures: _Measures) -> float | None:
    """The frequency above which the spectrum drops away for good, as no machine's does."""
    levels = decibels(measures.spectrum)
    end = int(0.9 * len(levels))
    drops = {
        row: np.median(levels[int(0.8 * row) : row]) - levels[int(1.1 * row) + 4 : end].max()
        for row in range(10, int(0.8 * end))
    }
    steep = [row for row, drop in drops.items() if drop > 25]
    if not steep:
        return None
    shoulder = np.median(levels[int(0.8 * steep[0]) : steep[0]])
    return float(np.flatnonzero(levels > shoulder - 15)[-1] * measures.rate / FFT_LENGTH)


def _problems_of(take: _Measures) -> Iterator[tuple[str, str]]:
    if round(take.seconds, 1) < SHORTEST_SECONDS:
        yield "short", (
            f"It is too short, at {take.seconds:.1f} s. A detector needs {SHORTEST_SECONDS} s of "
            "normal sound in all, and takes of 20 s or more serve it better."
        )  # fmt: skip
    if take.channel_level < SILENT_DB:
        yield "silence", (
            "It is silent, or nearly. Check that the right microphone is chosen and is not muted, "
            "then move closer or turn up the gain."
        )  # fmt: skip
        return
    if take.silent_seconds >= 0.2:
        yield "silence", (
            f"It is completely silent for {take.silent_seconds:.1f} s, which no room is. Turn off "
            "noise suppression, check the cable, or trim the silence away."
        )  # fmt: skip
    if take.clipped > 1e-4:
        yield "clipping", (
            f"It is clipped: {100 * take.clipped:.2g}% of the samples hit the ceiling, which adds "
            "sound that the machine never made. Move back or turn down the gain, and record again."
        )  # fmt: skip
    # Unrelated channels lose this much in their mean, and no more.
    if (lost := take.channel_level - take.level) > 10 * np.log10(take.channels) + 3:
        yield "cancelling", (
            f"Its channels cancel each other: their mean is {lost:.0f} dB quieter than they are. "
            "One may be wired the wrong way round. Choose one: channel=0."
        )  # fmt: skip
    elif (top := _cliff(take) or take.rate / 2) < min(15_000, max(8_000, 0.4 * take.rate)):
        yield "band", (
            f"The top band is missing: there is nothing above about {top / 1000:.2g} kHz, where "
            "many faults first sound. A Bluetooth headset, a messaging app or a low sample rate "
            "does this. Use the device's own microphone, at 44,100 or 48,000 Hz."
        )  # fmt: skip


def _differences(classes: dict[str, list[_Measures]]) -> Iterator[Problem]:
    def each(describe: Callable[[_Measures], str]) -> dict[str, str]:
        return {
            name: "/".join(sorted(set(map(describe, takes)))) for name, takes in classes.items()
        }

    def problem(kind: str, values: dict[str, str], advice: str) -> Problem:
        listed = "; ".join(f"{name}: {value}" for name, value in values.items())
        risk = "A model can learn that instead of the machine."
        return Problem(kind, "The classes", f"They differ in {kind} ({listed}). {risk} {advice}")

    for kind, values in (
        ("rate", each(lambda t: f"{t.rate:,} Hz")),
        ("codec", each(lambda t: t.codec)),
    ):
        if len(set(values.values())) > 1:
            yield problem(kind, values, "Record them all with the same device and settings.")
    levels = {name: np.median([take.level for take in takes]) for name, takes in classes.items()}
    if np.ptp(list(levels.values())) > 3:
        yield problem(
            "level",
            {name: f"{level:.0f} dBFS" for name, level in levels.items()},
            "Unless the machine itself is louder, record again from one place with one gain.",
        )
