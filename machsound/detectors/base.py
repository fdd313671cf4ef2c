"""What every detector shares: fitting, the threshold, and one path for scoring sound."""

import copy
import inspect
import itertools
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from machsound.audio import count_samples, in_batches
from machsound.cache import Arrays
from machsound.datasets.dataset import evenly_spaced
from machsound.datasets.sounds import Sounds, Take, group_takes, list_sounds, only_normal
from machsound.detectors import alarms, saving, thresholds
from machsound.detectors.alarms import Alarm, AlarmRule, AlarmWatch, Verdicts
from machsound.detectors.guards import LevelLimits
from machsound.detectors.holdout import hold_out, owners
from machsound.detectors.normal_sound import NormalSound, prepare
from machsound.detectors.summary import FitRecord
from machsound.detectors.windows import WindowCutter, Windows, judge_in_batches
from machsound.features import full_band
from machsound.paths import PathLike
from machsound.reading import Sound, in_pieces

BATCH_SAMPLES = 2**20


class HeldOut(NamedTuple):
    """The held-out windows' `places` among all windows, their `scores`, and the places learned."""

    places: np.ndarray
    scores: np.ndarray
    learned: np.ndarray


class Detector(ABC):
    """Learns normal sound, then scores windows of new sound. Higher is more anomalous.

    `false_alarm_rate` is the largest share of unseen normal windows that should exceed
    `threshold_`. `window` is in seconds. `sustain` clearly odd windows make an alarm, and so do
    more that are only slightly odd. `threshold` is "held_out", paper 1's "training_max", or a
    number. `channel` picks one channel of each file, as in `load`. `seed` makes training
    repeatable.

    As in scikit-learn, a name that ends in _ is set by `fit`: `threshold` is the rule, and
    `threshold_` is the number that it gave.
    """

    threshold_: float
    sample_rate_: int
    held_out_scores_: np.ndarray
    _level_limits: LevelLimits
    _additions: tuple["Detector", ...] = ()

    def __init__(
        self,
        false_alarm_rate: float = 0.01,
        *,
        window: float = 1.0,
        sustain: int = 3,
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

    def _learn(self, windows: np.ndarray) -> None:
        """Learn from normal windows (windows, samples). A new detector defines this."""
        raise NotImplementedError(f"{type(self).__name__} needs a method _learn(self, windows).")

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
        return self._fit_takes(self._normal_takes(normal))

    def add_normal(self, normal: Sounds) -> Self:
        """Accept more sound as normal, such as a new material's. The old takes are not needed.

        A second detector of the same kind is fitted on the new sound. From then on, a window is
        as normal as the more lenient of the two finds it. `threshold_` does not change.
        """
        self._check_fitted()
        takes = self._normal_takes(normal)
        for take in takes:
            self._check_band(take.sample_rate, take.name)
        rate = self.sample_rate_
        takes = [Take(take.name, [r.resample(rate) for r in take.recordings]) for take in takes]
        addition = copy.deepcopy(self, {id(self._additions): ()})._fit_takes(takes)
        self._additions += (addition,)
        self._level_limits = self._level_limits.widened(addition._level_limits)
        return self

    def timeline(self, recording: Sound) -> np.ndarray:
        """One score for each whole window of a Recording or a file, in order."""
        return self.verdict(recording).timeline

    def timelines(self, recordings: Sounds) -> list[np.ndarray]:
        """The timeline of each recording. For many short clips, this is faster than a loop."""
        return [verdicts.timeline for verdicts in self.verdicts(recordings)]

    def verdict(self, recording: Sound) -> Verdicts:
        """All that the alarm rule needs to know of a recording, to its very end."""
        return self.verdicts(self._only_recording(recording))[0]

    def verdicts(self, recordings: Sounds) -> list[Verdicts]:
        """The `verdict` on each recording."""
        return judge_in_batches(map(self._cut, list_sounds(recordings)), self.judge, BATCH_SAMPLES)

    def alarms(self, recording: Sound) -> list[Alarm]:
        """Each stretch of a Recording or a file in which there is enough evidence of trouble."""
        return self.alarms_in(self.verdict(recording))

    def alarms_in(self, scores: np.ndarray | Verdicts) -> list[Alarm]:
        """The alarms in a timeline that you already have, or in one recording's `verdict`."""
        verdicts = scores if isinstance(scores, Verdicts) else Verdicts.of(scores)
        watch = AlarmWatch(self.alarm_rule_.for_clip(verdicts), self.window_seconds_)
        watch.hear(verdicts, self.threshold_)
        return watch.alarms

    def decision_function(self, recordings: Sounds) -> np.ndarray:
        """For each recording, the score that the threshold must reach to raise no alarm in it."""
        return self.alarm_rule_.alarm_levels(self.verdicts(recordings))

    def predict(self, recordings: Sounds) -> np.ndarray:
        """For each recording, 1 if it raises an alarm and 0 if not."""
        return (self.decision_function(recordings) > self.threshold_).astype(int)

    def windows(self, recording: Sound) -> Iterator[np.ndarray]:
        """Whole windows at the fitted rate, a few at a time, however long the sound is."""
        sound = self._only_recording(recording)
        batches = filter(len, (windows.whole for windows in self._cut(sound)))
        return itertools.chain([next(batches)], batches)  # Any error comes now, and not later.

    def score_windows(self, windows: np.ndarray) -> np.ndarray:
        """The scores of windows (windows, `window_length_`) that are already at `sample_rate_`."""
        count = len(windows)
        return self.judge(Windows(windows, np.zeros(count, bool), np.ones(count))).scores

    def judge(self, windows: Windows) -> Verdicts:
        """The verdicts on what a `window_cutter` gave: the learned scores, and the guards' too."""
        samples = windows.samples
        if not len(samples):
            return Verdicts.of(np.empty(0))
        dead = self._level_limits.dead(samples)
        crashed = self._level_limits.crashed(samples, self.sample_rate_)
        kinds = np.select([dead, windows.frozen], [alarms.DEAD, alarms.FROZEN], alarms.ANOMALY)
        scores = self._of_each_part(type(self)._score_in_batches, samples).min(axis=0)
        for troubled, times in (kinds != alarms.ANOMALY, 2), (crashed, 2 * alarms.VIOLENT):
            scores[troubled] = scores[troubled].clip(times * self.threshold_)
        return Verdicts(scores, kinds, windows.shares)

    def window_cutter(self, sample_rate: int, source: str, lead: int = 0) -> WindowCutter:
        """What cuts sound at `sample_rate` into windows to score. `source` names it in errors."""
        self._check_band(sample_rate, source)
        return WindowCutter(sample_rate, self.sample_rate_, self.window_length_, lead)

    def save(self, path: PathLike) -> None:
        """Write the settings, what was learned and the threshold, for `load_detector`."""
        self._check_fitted()
        saving.write(path, type(self), self._settings(), self._state())

    @property
    def window_length_(self) -> int:
        """`window` in samples."""
        return count_samples(self.window, self.sample_rate_)

    @property
    def window_seconds_(self) -> float:
        """`window`, rounded down to whole samples."""
        return self.window_length_ / self.sample_rate_

    @property
    def alarm_rule_(self) -> AlarmRule:
        """How scores add up to alarms. For most detectors, 18% over the threshold is clear."""
        self._check_fitted()
        spread = min(self._score_spread, thresholds.SPREAD_BETWEEN_DAYS)
        return AlarmRule(self.sustain, clear_excess=1.75 * spread)

    def summary(self) -> str:
        """What it was fitted on, what supports its threshold, and which takes to look at."""
        name = type(self).__name__
        if not hasattr(self, "threshold_"):
            return f"{name}, not fitted yet"
        record = self._fit_record
        if self.threshold_ != record.threshold:
            origin = f"assigned after the fit, which gave {record.threshold:.3g}"
        elif self.threshold == "held_out":
            origin = f"set for at most {self.false_alarm_rate * 100:g}% of ordinary windows over it"
        else:
            origin = f"set by threshold={self.threshold!r}"
        lines = [
            f"{name}, fitted on {record.sound()} at {self.sample_rate_:,} Hz.",
            f"Threshold {self.threshold_:.3g}, {origin}.",
            *record.evidence(self.held_out_scores_, self.threshold_, self.window_seconds_),
        ]
        for addition in self._additions:
            lines += addition._fit_record.as_an_addition()
        return "\n".join(lines)

    def __repr__(self) -> str:
        return self.summary()

    def _settings(self) -> dict[str, Any]:
        """The arguments that would make this detector again."""
        names = [*inspect.signature(Detector).parameters, *inspect.signature(type(self)).parameters]
        return {name: getattr(self, name) for name in names if name != "options"}

    def _state(self) -> Arrays:
        """All that `fit` found. Subclasses add what they learned."""
        state = {
            "sample_rate": np.asarray(self.sample_rate_),
            "threshold": np.asarray(self.threshold_),
            "held_out_scores": self.held_out_scores_,
            "spread": np.asarray(self._score_spread),
            "limits": np.array(self._level_limits),
            "record": saving.as_bytes(self._fit_record._asdict()),
        }
        for number, addition in enumerate(self._additions):
            state |= {f"added.{number}.{key}": value for key, value in addition._state().items()}
        return state

    def _restore(self, state: Arrays) -> None:
        self.sample_rate_, self.threshold_ = state["sample_rate"].item(), state["threshold"].item()
        self.held_out_scores_, self._score_spread = state["held_out_scores"], state["spread"].item()
        self._level_limits = LevelLimits(*state["limits"].tolist())
        self._fit_record = FitRecord(**json.loads(state["record"].tobytes()))
        while added := saving.part(state, f"added.{len(self._additions)}."):
            addition = type(self)(**self._settings())
            addition._restore(added)
            self._additions += (addition,)

    def _check_fitted(self) -> None:
        if not hasattr(self, "threshold_"):
            raise RuntimeError(f"This {type(self).__name__} is not fitted. Call fit(normal) first.")

    def _check_band(self, sample_rate: int, source: str) -> None:
        self._check_fitted()
        if full_band(sample_rate)[1] < self._highest_frequency():
            raise ValueError(
                f"{source}: sound at {sample_rate:,} Hz lacks the top of the band that this "
                f"detector learned at {self.sample_rate_:,} Hz, which alone would raise alarms. "
                "Record at the higher rate, or fit again on normal sound resampled to the lower."
            )

    def _normal_takes(self, normal: Sounds) -> list[Take]:
        if not (takes := group_takes(only_normal(normal), self.channel)):
            raise ValueError("There is no sound to fit on. Pass at least one normal recording.")
        return takes

    def _fit_takes(self, takes: list[Take]) -> Self:
        sound = prepare(takes, self.window)
        vars(self).pop("threshold_", None)  # If this fit fails, the old one must not seem whole.
        self.sample_rate_, self._additions = sound.sample_rate, ()
        if self.window_length_ < self._shortest_window():
            least = self._shortest_window() / self.sample_rate_
            raise ValueError(f"window={self.window} s is too short here: use {least:.3g} or more.")
        self._level_limits = LevelLimits.of(sound.takes, sound.sample_rate)

        held = self._learn_and_hold_out(sound)
        self.held_out_scores_ = held.scores
        least_spread = self._least_spread(sound.windows(evenly_spaced(held.learned, 64)))
        self._score_spread = max(thresholds.log_spread(held.scores), least_spread)
        if self.threshold == "held_out":
            threshold = self._held_out_threshold()
        elif self.threshold == "training_max":
            threshold = float(self._score_in_batches(sound.windows(held.learned)).max())
        else:
            threshold = float(self.threshold)
        take_of_window = owners(sound.takes)
        seconds = len(take_of_window) * self.window_seconds_
        held_takes = take_of_window[held.places].tolist()
        self._fit_record = FitRecord(sound.names, seconds, sound.notes, held_takes, threshold)
        self.threshold_ = threshold
        return self

    def _learn_and_hold_out(self, sound: NormalSound) -> HeldOut:
        """Learn, and score normal windows that were not learned from."""
        is_held = hold_out(sound.takes, sound.odd)
        held, learned = np.flatnonzero(is_held), np.flatnonzero(~is_held)
        self._learn(sound.windows(learned))
        return HeldOut(held, self._score_held_out(sound.windows(held)), learned)

    def _score_held_out(self, windows: np.ndarray) -> np.ndarray:
        return self._score_in_batches(windows)

    def _least_spread(self, learned: np.ndarray) -> float:
        """The least spread to expect of new scores. A few held-out ones may agree by chance."""
        return thresholds.least_spread(self._score_in_batches(learned))

    def _held_out_threshold(self) -> float:
        scores, rate = self.held_out_scores_, self.false_alarm_rate
        return thresholds.held_out_threshold(scores, rate, self._score_spread)

    def _score_in_batches(self, windows: np.ndarray) -> np.ndarray:
        batches = in_batches(windows, 2 * BATCH_SAMPLES)
        return np.concatenate([self._score(batch) for batch in batches], dtype=float)

    def _of_each_part(
        self, measure: Callable[[Any, np.ndarray], np.ndarray], windows: np.ndarray
    ) -> np.ndarray:
        """`measure` by this detector and by each addition, with their thresholds brought level."""
        own = self._fit_record.threshold
        added = [measure(a, windows) * (own / a._fit_record.threshold) for a in self._additions]
        return np.stack([measure(self, windows), *added])

    def _explain(
        self, recording: Sound, measure: Callable[[Any, np.ndarray], np.ndarray]
    ) -> np.ndarray:
        """`measure` of each window, by whichever part of the detector gave that window's score."""
        rows = []
        for windows in self.windows(recording):
            lenient = 0
            if self._additions:
                lenient = self._of_each_part(type(self)._score_in_batches, windows).argmin(axis=0)
            rows.append(self._of_each_part(measure, windows)[lenient, np.arange(len(windows))])
        return np.concatenate(rows)

    def _only_recording(self, recording: Sound) -> Sound:
        self._check_fitted()
        sound, *others = list_sounds(recording)
        if others:
            raise ValueError(
                "This takes one recording. For several, use predict or decision_function."
            )
        return sound

    def _cut(self, sound: Sound) -> Iterator[Windows]:
        cutter, count = None, 0
        for piece in in_pieces(sound, self.channel):
            cutter = cutter or self.window_cutter(piece.sample_rate, str(sound))
            yield (windows := cutter.feed(piece.mono().samples))
            count += len(windows.samples)
        if cutter:
            yield (windows := cutter.finish())
            count += len(windows.samples)
        if not count:
            raise ValueError(
                f"{sound} is shorter than one window of {self.window:g} s. "
                "Use a longer recording, or fit with a shorter window=."
            )
