"""Makes the normal takes ready to learn from, and notes each one that is left out or looks odd."""

import hashlib
from typing import NamedTuple

import numpy as np

from machsound.audio import SHORTEST_SECONDS, Recording, count_samples, cut
from machsound.datasets.dataset import evenly_spaced
from machsound.datasets.sounds import Take
from machsound.detectors.guards import levels, no_signal_level
from machsound.features import decibels, full_band, stft_power

FEWEST_WINDOWS = 8
ODD_DB = 1.5


class NormalSound(NamedTuple):
    """For each take that is used: its name, its windows, and whether it is unlike all the others.

    `notes` has a sentence on each take that was left out or changed.
    """

    sample_rate: int
    names: list[str]
    takes: list[np.ndarray]
    odd: np.ndarray
    notes: list[str]

    def windows(self, places: np.ndarray) -> np.ndarray:
        """The windows at these rising places among the windows of all the takes."""
        starts = np.cumsum([0, *map(len, self.takes)])[:-1]
        chosen = np.split(places, np.searchsorted(places, starts[1:]))
        parts = zip(self.takes, starts, chosen, strict=True)
        return np.concatenate([take[at - start] for take, start, at in parts])


def prepare(takes: list[Take], window: float) -> NormalSound:
    """Cut takes into windows of `window` seconds, without silence and without copies."""
    notes: list[str] = []
    takes = _without_copies(takes, notes)
    rate = _working_rate(takes)
    takes = _with_the_whole_band(takes, rate, notes)
    if round(seconds := sum(take.duration for take in takes), 1) < SHORTEST_SECONDS:
        shortage = f"There is {seconds:.1f} s of normal sound, and fitting needs"
        advice = f"{SHORTEST_SECONDS} s. Record more: one take of 20 s is enough."
        raise ValueError(" ".join([shortage, advice, *notes]))

    length = max(1, count_samples(window, rate))
    windows = [_windows_in_time_order(take.recordings, rate, length) for take in takes]
    names, windows = _without_silence([take.name for take in takes], windows, notes)
    if (count := sum(map(len, windows))) < FEWEST_WINDOWS:
        shortage = f"The normal sound holds {count} whole windows of {length / rate:g} s, and"
        advice = (
            f"fitting needs {FEWEST_WINDOWS}. Record longer takes, or choose a shorter window=."
        )
        raise ValueError(" ".join([shortage, advice, *notes]))

    odd = unlike_the_others(windows)
    notes += [
        f"{names[place]} sounds unlike all the other takes, and was learned as normal. If it is a "
        "fault, remove it. If it is a healthy state, record it again."
        for place in np.flatnonzero(odd)
    ]
    return NormalSound(rate, names, windows, odd, notes)


def _without_copies(takes: list[Take], notes: list[str]) -> list[Take]:
    """A take that is tested against its own copy would seem more ordinary than any new one."""
    firsts: dict[bytes, Take] = {}
    for take in takes:
        digest = hashlib.sha256()
        for recording in take.recordings:
            digest.update(np.ascontiguousarray(recording.samples).data)
        if (key := digest.digest()) in firsts:
            notes.append(f"{take.name} was left out, because it is a copy of {firsts[key].name}.")
        firsts.setdefault(key, take)
    return list(firsts.values())


def _working_rate(takes: list[Take]) -> int:
    """The highest sample rate whose band is there in more than half of the sound."""
    total = sum(take.duration for take in takes)
    for rate in sorted({take.sample_rate for take in takes}, reverse=True):
        able = [take for take in takes if full_band(take.sample_rate) >= full_band(rate)]
        if sum(take.duration for take in able) > total / 2:
            break
    return min(take.sample_rate for take in able)


def _with_the_whole_band(takes: list[Take], rate: int, notes: list[str]) -> list[Take]:
    notes += [
        f"{take.name} was left out, because its rate of {take.sample_rate:,} Hz would have cut the "
        f"top of the band from all the others. Record it again at {rate:,} Hz."
        for take in takes
        if take.sample_rate < rate
    ]
    notes += [
        f"{take.name} was brought down from {take.sample_rate:,} to {rate:,} Hz, because half of "
        "the sound or more lacks the higher band."
        for take in takes
        if full_band(take.sample_rate) > full_band(rate)
    ]
    return [take for take in takes if take.sample_rate >= rate]


def _windows_in_time_order(microphones: list[Recording], rate: int, length: int) -> np.ndarray:
    cuts = [cut(recording.resample(rate).samples, length) for recording in microphones]
    if len(cuts) == 1:
        return cuts[0]  # Still a view: an hour of sound is not copied.
    moments = np.concatenate([np.arange(len(windows)) for windows in cuts])
    return np.concatenate(cuts)[np.argsort(moments, kind="stable")]


def _without_silence(
    names: list[str], takes: list[np.ndarray], notes: list[str]
) -> tuple[list[str], list[np.ndarray]]:
    """Silence must not be learned as normal, or a dead microphone would be normal too."""
    take_levels = [levels(take) if len(take) else np.empty(0) for take in takes]
    every_level = np.concatenate(take_levels)
    silent = no_signal_level(np.quantile(every_level, 0.9)) if len(every_level) else 0
    if len(every_level) and every_level.max() < silent:
        raise ValueError("The normal sound is silent. Check the microphone, and record again.")
    kept_names, kept = [], []
    for name, take, heard in zip(
        names, takes, (each >= silent for each in take_levels), strict=True
    ):
        if not heard.any():
            cause = "silent" if len(take) else "shorter than one window"
            notes.append(f"{name} was left out, because it is {cause}.")
            continue
        if not heard.all():
            notes.append(
                f"{name} is silent in {np.sum(~heard)} of its windows, which were left out."
            )
        kept_names.append(name)
        kept.append(take if heard.all() else take[heard])
    return kept_names, kept


def unlike_the_others(takes: list[np.ndarray]) -> np.ndarray:
    """For each take, whether its spectrum is much farther from the nearest other than is usual."""
    if len(takes) < 3:
        return np.zeros(len(takes), bool)
    length = min(256, takes[0].shape[1])
    spectra = np.array(
        [
            np.median(decibels(stft_power(evenly_spaced(take, 5), length).mean(axis=-1)), axis=0)
            for take in takes
        ]
    )[:, 1 : int(0.45 * length)]
    spectra -= spectra.mean(axis=1, keepdims=True)
    squares = np.square(spectra).sum(axis=1)
    gaps = (squares[:, None] + squares - 2 * spectra @ spectra.T) / spectra.shape[1]
    np.fill_diagonal(gaps, np.inf)
    nearest = np.sqrt(gaps.min(axis=1).clip(0))
    return nearest > max(2.5 * np.median(nearest), ODD_DB)
