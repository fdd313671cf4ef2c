"""What every detector shares: fitting, the threshold, and one path for scoring sound."""

import inspect
import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, Literal, Self

import numpy as np

from machsound.audio import Recording, count_samples, cut
from machsound.datasets.dataset import spread
from machsound.datasets.sounds import Sounds, group_takes, list_sounds, only_normal
from machsound.detectors.holdout import TAKES_TO_FORESEE_ANOTHER, hold_out
from machsound.detectors.saving import State, save_detector
from machsound.detectors.thresholds import (
    Alarm,
    find_alarms,
    held_out_threshold,
    log_spread,
    prediction_limit,
    sustained,
    windows_needed,
)
from machsound.detectors.windows import WindowCutter
from machsound.features import decibels, full_band
from machsound.inspection import SHORTEST_SECONDS
from machsound.paths import PathLike
from machsound.reading import Sound, in_pieces

DEAD_MICROPHONE_DB = 40  # Below the quieter normal windows
FEWEST_WINDOWS = 8
ENOUGH_TAKES = 10
BATCH_SAMPLES = 2**20
FITTED = ("sample_rate_", "threshold_", "held_out_scores_", "_takes", "_windows", "_quietest")


def _levels(windows: np.ndarray) -> np.ndarray:
    return decibels(windows.var(axis=1))


class Detector(ABC):
    """Learns normal sound, then scores windows of new sound. Higher is more anomalous.

    `false_alarm_rate` is the share of unseen normal windows that should exceed `threshold_`.
    `window` is in seconds, and an alarm needs `sustain` windows in a row. `threshold` is
    "held_out", paper 1's "training_max", or a number. `channel` picks one channel of each file, as
    in `load`. `seed` makes training repeatable.
    """

    threshold_: float
    sample_rate_: int
    held_out_scores_: np.ndarray

    def __init__(
        self,
        false_alarm_rate: float = 0.01,
        *,
        window: float = 1.0,
        sustain: int = 2,
        threshold: Literal["held_out", "training_max"] | float = "held_out",
        channel: int | None = None,
        seed: int = 0,
    ) -> None:
        if not 0 < false_alarm_rate < 1:
            raise ValueError(f"false_alarm_rate is a share, such as 0.01, not {false_alarm_rate}.")
        if window <= 0 or sustain < 1:
            raise ValueError("window must be over 0 seconds, and sustain at least 1 window.")
        if isinstance(threshold, str) and threshold not in ("held_out", "training_max"):
            raise ValueError(f'threshold is "held_out", "training_max" or a number: {threshold!r}')
        self.false_alarm_rate, self.window, self.sustain = false_alarm_rate, window, sustain
        self.threshold, self.channel, self.seed = threshold, channel, seed

    @abstractmethod
    def _learn(self, windows: np.ndarray) -> None:
        """Learn from normal windows (windows, samples)."""

    @abstractmethod
    def _score(self, windows: np.ndarray) -> np.ndarray:
        """A positive score for each window, whatever others share its batch."""

    def _shortest_window(self) -> int:
        """The fewest samples that the method can score."""
        return 256

    def _highest_frequency(self) -> float:
        return full_band(self.sample_rate_)[1]

    def fit(self, normal: Sounds) -> Self:
        """Learn from Recordings or paths, a folder, or a dataset's normal rows."""
        recordings = group_takes(only_normal(normal), self.channel)
        if not recordings:
            raise ValueError("There is no sound to fit on. Pass at least one normal recording.")
        vars(self).pop("threshold_", None)  # If this fit fails, the old one must not seem whole.
        self.sample_rate_ = min(r.sample_rate for take in recordings for r in take)
        takes = self._windows_of_takes(recordings)
        self._takes, self._windows = len(takes), sum(map(len, takes))
        levels = np.concatenate([_levels(take) for take in takes])
        self._quietest = float(np.quantile(levels, 0.05))

        learned, self.held_out_scores_ = self._learn_and_hold_out(takes)
        if self.threshold == "held_out":
            self.threshold_ = self._held_out_threshold(learned)
        elif self.threshold == "training_max":
            self.threshold_ = float(self._score_in_batches(learned).max())
        else:
            self.threshold_ = float(self.threshold)
        return self

    def timeline(self, recording: Sound) -> np.ndarray:
        """One score for each whole window of a Recording or a file, in order."""
        return np.concatenate([self.score_windows(batch) for batch in self.windows(recording)])

    def alarms(self, recording: Sound) -> list[Alarm]:
        """Each stretch in which the score stays over `threshold_` for `sustain` windows."""
        scores = self.timeline(recording)
        return find_alarms(scores, self.threshold_, self.sustain, self.window_seconds_)

    def decision_function(self, recordings: Sounds) -> np.ndarray:
        """For each recording, the highest score that it keeps up for `sustain` windows."""
        return np.array(
            [sustained(self.timeline(r), self.sustain) for r in list_sounds(recordings)]
        )

    def predict(self, recordings: Sounds) -> np.ndarray:
        """For each recording, 1 if it raises an alarm and 0 if not."""
        self._check_fitted()
        return (self.decision_function(recordings) > self.threshold_).astype(int)

    def score_windows(self, windows: np.ndarray) -> np.ndarray:
        """The scores of windows (windows, `window_length_`) that are already at `sample_rate_`."""
        if not len(windows):
            return np.empty(0)
        # Silence is the easiest thing to reconstruct, so some methods would score it lowest.
        dead = _levels(windows) < self._quietest - DEAD_MICROPHONE_DB
        return np.maximum(self._score_in_batches(windows), 2 * self.threshold_ * dead)

    def window_cutter(self, sample_rate: int, source: str, lead: int = 0) -> WindowCutter:
        """What cuts sound at `sample_rate` into windows to score. `source` names it in errors."""
        self._check_fitted()
        if full_band(sample_rate)[1] < self._highest_frequency():
            raise ValueError(
                f"{source}: sound at {sample_rate:,} Hz lacks the top of the band that this "
                f"detector learned at {self.sample_rate_:,} Hz, which alone would raise alarms. "
                "Record at the higher rate, or fit again on normal sound resampled to the lower."
            )
        return WindowCutter(sample_rate, self.sample_rate_, self.window_length_, lead)

    def save(self, path: PathLike) -> None:
        """Write the settings, what was learned and the threshold, for `load_detector`."""
        self._check_fitted()
        save_detector(self, path)

    @property
    def window_length_(self) -> int:
        """`window` in samples."""
        return count_samples(self.window, self.sample_rate_)

    @property
    def window_seconds_(self) -> float:
        """`window`, rounded down to whole samples."""
        return self.window_length_ / self.sample_rate_

    def summary(self) -> str:
        """What the detector was fitted on, and how much held-out sound supports its threshold."""
        name = type(self).__name__
        if not hasattr(self, "threshold_"):
            return f"{name}, not fitted yet"
        held, needed = len(self.held_out_scores_), windows_needed(self.false_alarm_rate)
        over = np.count_nonzero(self.held_out_scores_ > self.threshold_)
        rule = f"{self.false_alarm_rate * 100:g}% false alarms"
        lines = [
            f"{name}, fitted on {self._windows * self.window_seconds_:.0f} s of normal sound "
            f"in {self._takes} take{'s' * (self._takes > 1)} at {self.sample_rate_:,} Hz.",
            f"Threshold {self.threshold_:.3g}, set "
            + (
                f"for {rule}."
                if self.threshold == "held_out"
                else f"by threshold={self.threshold!r}."
            ),
            f"Held-out sound: {held} windows ({held * self.window_seconds_:.0f} s), "
            f"of which {over} exceed it.",
        ]
        if self.threshold == "held_out" and held < needed:
            lines.append(
                f"Measuring {rule} needs {needed} windows, so the threshold is an estimate."
            )
        if self.threshold == "held_out" and self._takes < ENOUGH_TAKES:
            lines.append(
                f"With under {ENOUGH_TAKES} takes, a new take may raise more false alarms."
            )
        return "\n".join(lines)

    def __repr__(self) -> str:
        return self.summary()

    def _settings(self) -> dict[str, Any]:
        """The arguments that would make this detector again."""
        names = [*inspect.signature(Detector).parameters, *inspect.signature(type(self)).parameters]
        return {name: getattr(self, name) for name in names if name != "options"}

    def _state(self) -> State:
        """All that `fit` found. Subclasses add what they learned."""
        return {name.strip("_"): np.asarray(getattr(self, name)) for name in FITTED}

    def _restore(self, state: State) -> None:
        for name in FITTED:
            value = state[name.strip("_")]
            setattr(self, name, value if value.ndim else value.item())

    def _check_fitted(self) -> None:
        if not hasattr(self, "threshold_"):
            raise RuntimeError(f"This {type(self).__name__} is not fitted. Call fit(normal) first.")

    def _windows_of_takes(self, recordings: list[list[Recording]]) -> list[np.ndarray]:
        """Each take's windows, in time order across its microphones."""
        length = self.window_length_
        if length < self._shortest_window():
            shortest = self._shortest_window() / self.sample_rate_
            raise ValueError(
                f"window={self.window} s is too short here: use {shortest:.3g} or more."
            )
        seconds = sum(max(r.duration for r in take) for take in recordings)
        if round(seconds, 1) < SHORTEST_SECONDS:
            raise ValueError(
                f"There is {seconds:.1f} s of normal sound, and fitting needs "
                f"{SHORTEST_SECONDS} s. Record more: one take of 20 s is enough."
            )
        takes = []
        for take in recordings:
            windows = [cut(r.resample(self.sample_rate_).samples, length) for r in take]
            moments = np.concatenate([np.arange(len(rows)) for rows in windows])
            takes.append(np.concatenate(windows)[np.argsort(moments, kind="stable")])
        takes = [take for take in takes if len(take)]
        if (count := sum(map(len, takes))) < FEWEST_WINDOWS:
            raise ValueError(
                f"The normal sound holds {count} whole windows of {self.window:g} s, and fitting "
                f"needs {FEWEST_WINDOWS}. Record longer takes, or choose a shorter window=."
            )
        if not any(np.ptp(take) for take in takes):
            raise ValueError("The normal sound is silent. Check the microphone, and record again.")
        return takes

    def _learn_and_hold_out(self, takes: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """Learn, and return the windows learned from and the scores of windows that were not."""
        learned, held = hold_out(takes)
        self._learn(learned)
        return learned, self._score_in_batches(held)

    def _held_out_threshold(self, learned: np.ndarray) -> float:
        scores, rate = self.held_out_scores_, self.false_alarm_rate
        threshold = held_out_threshold(scores, rate)
        if self._takes < TAKES_TO_FORESEE_ANOTHER:
            return threshold
        # Windows of one take score alike, so a new take is foreseen only as well as the number of
        # takes allows. The few held out may agree by chance: the learned ones bound the spread.
        least_spread = log_spread(self._score_in_batches(spread(learned, 64)))
        return max(threshold, prediction_limit(scores, rate, max(self._takes, 5), least_spread))

    def _score_in_batches(self, windows: np.ndarray) -> np.ndarray:
        batches = np.array_split(windows, min(len(windows), 1 + windows.size // BATCH_SAMPLES))
        return np.concatenate([self._score(batch) for batch in batches], dtype=float)

    def windows(self, recording: Sound) -> Iterator[np.ndarray]:
        """Whole windows at the fitted rate, a few at a time, however long the sound is."""
        self._check_fitted()
        sound, *others = list_sounds(recording)
        if others:
            raise ValueError("This takes one recording. For several, use decision_function.")
        batches = filter(len, self._cut(sound))
        if (first := next(batches, None)) is None:
            raise ValueError(
                f"{sound} is shorter than one window of {self.window:g} s. "
                "Use a longer recording, or fit with a shorter window=."
            )
        return itertools.chain([first], batches)

    def _cut(self, sound: Sound) -> Iterator[np.ndarray]:
        cutter = None
        for piece in in_pieces(sound, self.channel):
            cutter = cutter or self.window_cutter(piece.sample_rate, str(sound))
            yield cutter.feed(piece.mono().samples)
        if cutter:
            yield cutter.finish()
