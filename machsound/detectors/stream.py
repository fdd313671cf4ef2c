"""Scores sound as it arrives."""

import array
import math

import numpy as np

from machsound.audio import Recording
from machsound.detectors.alarms import Alarm, AlarmWatch, Verdicts
from machsound.detectors.base import Detector
from machsound.detectors.windows import Windows, joined


class Stream:
    """Feed it consecutive pieces at `sample_rate`, and it gives what `timeline` and `alarms` would.

    It keeps one number for each window, and no more sound than the latest windows.
    """

    def __init__(self, detector: Detector, sample_rate: int) -> None:
        self.detector, self.sample_rate = detector, sample_rate
        self._cutter = detector.window_cutter(sample_rate, "The stream")
        self._scores = array.array("d")
        self._watch = AlarmWatch(detector.alarm_rule_, detector.window_seconds_)
        self._opening: list[Verdicts] = []
        self.position = 0
        """Samples fed or skipped so far."""
        self.latest_windows = np.empty((0, 0), np.float32)
        """Those that the last piece completed, at the detector's rate."""

    def feed(self, samples: np.ndarray) -> np.ndarray:
        """Take the next mono samples. Returns the scores of the windows that they complete."""
        samples = Recording(samples, self.sample_rate).samples
        self.position += len(samples)
        return self._score(self._cutter.feed(samples))

    def finish(self) -> np.ndarray:
        """End the stream. Returns the last score, if the resampler still held its window."""
        scores = self._score(self._cutter.finish())
        if 0 < len(self._scores) < self.detector.sustain:  # It is judged as a short clip is.
            whole = Verdicts(*joined(self._opening))
            self._watch = AlarmWatch(self._watch.rule.for_clip(whole), self._watch.seconds)
            self._watch.hear(whole, self.detector.threshold_)
        return scores

    def skip(self, count: int) -> None:
        """Pass over `count` samples. The windows that they touch score NaN, and end any alarm."""
        self.position += count
        detector = self.detector
        now = round(self.position * detector.sample_rate_ / self.sample_rate)
        next_window = math.ceil(now / detector.window_length_)
        self._record(Verdicts.of(np.full(max(0, next_window - len(self._scores)), math.nan)))
        lead = next_window * detector.window_length_ - now
        self._cutter = detector.window_cutter(self.sample_rate, "The stream", lead)

    @property
    def scores(self) -> np.ndarray:
        """One score for each window so far."""
        return np.array(self._scores)

    @property
    def alarms(self) -> list[Alarm]:
        """Every alarm so far. The last may still be going on."""
        return list(self._watch.alarms)

    @property
    def alarming(self) -> bool:
        """Whether an alarm has started, and the sound has not yet recovered."""
        return self._watch.alarming

    def _score(self, windows: Windows) -> np.ndarray:
        self.latest_windows = windows.whole
        if not len(windows.samples):
            return np.empty(0)
        self._record(verdicts := self.detector.judge(windows))
        return verdicts.timeline

    def _record(self, verdicts: Verdicts) -> None:
        if len(self._scores) < self.detector.sustain:
            self._opening.append(verdicts)
        self._scores.extend(verdicts.timeline)
        self._watch.hear(verdicts, self.detector.threshold_)
