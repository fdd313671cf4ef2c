"""From scores to alarms: one rule for files, streams and the monitor.

The rule is a cumulative sum, or CUSUM (Page, 1954). A window over the threshold adds to the
evidence of a fault, and a window under it takes some away. An alarm starts when there is enough
evidence, and ends when all of it is gone.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from machsound.detectors.thresholds import logarithms

KINDS = ("anomaly", "dead input", "frozen input")
ANOMALY, DEAD, FROZEN = range(3)
VIOLENT = 10  # A score this many times the threshold is an alarm by itself.
MOST_TAKEN_AWAY = 0.5
# The evidence stops growing at this multiple of its limit, so that every alarm can end soon.
CEILING = 2.5


class Verdicts(NamedTuple):
    """For each window of some sound: its score, its place in `KINDS`, and how much of it is new.

    That share is 1, except for a last window that overlaps its neighbour to reach the very end.
    """

    scores: np.ndarray
    kinds: np.ndarray
    shares: np.ndarray

    @classmethod
    def of(cls, scores: np.ndarray) -> Self:
        """For whole windows of which only the scores are known."""
        return cls(np.asarray(scores, float), np.full(len(scores), ANOMALY), np.ones(len(scores)))

    @property
    def timeline(self) -> np.ndarray:
        """The scores of the whole windows."""
        return self.scores[self.shares == 1]


class _Stretch(NamedTuple):
    start: float
    end: float
    score: float


class Alarm(_Stretch):
    """A stretch of odd sound: its `start` and `end` in seconds, and its highest `score`.

    `kind` is "anomaly", "dead input" or "frozen input". `raised` is the time at which the evidence
    was enough, which is when a live monitor shows the alarm.
    """

    kind, raised = KINDS[ANOMALY], math.nan

    def __new__(
        cls, start: float, end: float, score: float, kind: str = kind, raised: float = raised
    ) -> Self:
        alarm = super().__new__(cls, start, end, score)
        alarm.kind, alarm.raised = kind, raised
        return alarm

    def __repr__(self) -> str:
        kind = "" if self.kind == KINDS[ANOMALY] else f", kind={self.kind!r}"
        return f"Alarm(start={self.start:g}, end={self.end:g}, score={self.score:.3g}{kind})"


class AlarmRule(NamedTuple):
    """`sustain` clearly odd windows make an alarm, and so do more that are only slightly odd.

    A window is clearly odd if the logarithm of score ÷ threshold is at least `clear_excess`.
    """

    sustain: int
    clear_excess: float

    def for_clip(self, verdicts: Verdicts) -> Self:
        """The rule for a whole recording, which may have fewer than `sustain` windows."""
        return self._replace(sustain=max(1, min(self.sustain, len(verdicts.timeline))))

    @property
    def limit(self) -> int:
        """An alarm needs more evidence than this. With `sustain=1`, any evidence is enough."""
        return self.sustain - 1

    def evidence(self, excess: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """What each window adds to the evidence, given the logarithm of score ÷ threshold."""
        added = shares * np.clip(excess / self.clear_excess, -MOST_TAKEN_AWAY, 1)
        return np.where(excess > math.log(VIOLENT), self.sustain, added)

    def alarm_levels(self, recordings: Sequence[Verdicts]) -> np.ndarray:
        """For each recording, the score that the threshold must reach to keep it free of alarms."""
        alike: dict[tuple[AlarmRule, int], list[int]] = {}
        for place, verdicts in enumerate(recordings):
            alike.setdefault((self.for_clip(verdicts), len(verdicts.scores)), []).append(place)
        levels = np.empty(len(recordings))
        for (rule, _), places in alike.items():
            scores = np.stack([recordings[place].scores for place in places])
            shares = np.stack([recordings[place].shares for place in places])
            levels[places] = rule._bisect(logarithms(scores), shares)
        return levels

    def _bisect(self, log_scores: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """Halve the gap between a threshold that raises an alarm and one that does not."""
        alarming, quiet = log_scores.min(axis=1) - self.clear_excess, log_scores.max(axis=1)
        for _ in range(40):
            middle = (alarming + quiet) / 2
            sums = self.evidence(log_scores - middle[:, None], shares).cumsum(axis=1)
            # A sum that never falls under 0 is the plain sum, less its lowest point so far.
            evidence = sums - np.minimum.accumulate(sums.clip(max=0), axis=1)
            raises = evidence.max(axis=1) > self.limit
            alarming, quiet = np.where(raises, middle, alarming), np.where(raises, quiet, middle)
        return np.exp(alarming)


class AlarmWatch:
    """Applies `rule` to windows of `seconds`, in order, and keeps the list of `alarms`."""

    def __init__(self, rule: AlarmRule, seconds: float) -> None:
        self.rule, self.seconds = rule, seconds
        self.alarms: list[Alarm] = []
        self.alarming = False
        self.evidence = 0.0
        self._windows = 0.0
        # The odd windows that no alarm includes yet, each as a little alarm of its own
        self._waiting: list[Alarm] = []

    def hear(self, verdicts: Verdicts, threshold: float) -> None:
        """Take the next windows. A score of NaN marks a gap in the sound, which ends any alarm."""
        excess = logarithms(verdicts.scores) - logarithms(threshold)
        changes = self.rule.evidence(excess, verdicts.shares)
        columns = (column.tolist() for column in (changes, *verdicts))
        for change, score, kind, share in zip(*columns, strict=True):
            start = self._windows * self.seconds
            self._windows += share
            self.evidence = 0 if math.isnan(score) else max(0, self.evidence + change)
            if change > 0:
                self._waiting.append(Alarm(start, self._windows * self.seconds, score, KINDS[kind]))
                self._update_alarms()
            elif self.evidence == 0:
                self.alarming, self._waiting = False, []
            self.evidence = min(self.evidence, CEILING * self.rule.limit)

    def _update_alarms(self) -> None:
        latest = self._waiting[-1]
        if not self.alarming:
            if self.evidence > self.rule.limit:
                self._raise()
        elif latest.kind == (current := self.alarms[-1]).kind:
            highest = max(alarm.score for alarm in [current, *self._waiting])
            self.alarms[-1] = Alarm(current.start, latest.end, highest, latest.kind, current.raised)
            self._waiting = []
        elif len(self._waiting) >= self.rule.sustain:  # Say, the microphone died during a fault.
            self._raise()

    def _raise(self) -> None:
        windows, now = self._waiting, self._waiting[-1].end
        # A microphone that dies within a window makes that window merely odd.
        kind = max((window.kind for window in windows), key=KINDS.index)
        highest = max(window.score for window in windows)
        self.alarms.append(Alarm(windows[0].start, now, highest, kind, raised=now))
        self.alarming, self._waiting = True, []
