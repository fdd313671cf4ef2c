"""A detector that listens: paper 1's Figure 14."""

import copy
import math
from typing import Any

import numpy as np
import traitlets

from machsound.audio import Recording, count_samples
from machsound.detectors.alarms import Alarm
from machsound.detectors.base import Detector
from machsound.detectors.stream import Stream
from machsound.reading import Sound, as_recording
from machsound.widgets.browser import Answering, script
from machsound.widgets.live import LiveFigure
from machsound.widgets.scroll import ScrollingPlot

PATIENCE_SECONDS = 1


class LiveMonitor(LiveFigure):
    """The last `seconds` of sound, scores and alarms, from the microphone or the sound `replay`.

    `stream` has the scores and alarms of the latest run, and `skipped` its seconds passed over.
    """

    def __init__(
        self, detector: Detector, replay: Sound | None = None, *, seconds: float = 20
    ) -> None:
        super().__init__(height=3.8)
        replay = None if replay is None else as_recording(replay, detector.channel)
        # A copy, so that fitting the detector again in a later cell can't break a run.
        self.detector = detector = copy.copy(detector)
        self.replay = replay
        # Refuses an unfitted detector, or a replay at too low a rate, here and not on a click.
        self.stream = Stream(detector, replay.sample_rate if replay else 192_000)
        self.skipped = 0.0
        self._plot = ScrollingPlot(self.figure, detector, seconds)
        self._ended = "Ready."
        # Enough that the rule can still be met just after a skip, however slow the detector is.
        self._backlog = PATIENCE_SECONDS + (detector.sustain + 1) * detector.window_seconds_
        self.panel = _Panel(
            self,
            replay_sound=replay.play().address if replay else "",
            backlog_seconds=self._backlog,
        )
        self.start([], self._plot.moving)
        self.children = (self.panel,)
        self._tell()

    def begin(self, sample_rate: int) -> None:
        """Start a new run."""
        self.stream = Stream(self.detector, sample_rate)
        self.skipped, self._ended = 0.0, ""
        self._plot.clear()
        self._tell()

    def hear(self, samples: np.ndarray, position: int) -> None:
        """Take the samples that end at `position`, skipping ahead if that leaves too much to do."""
        stream = self.stream
        most = min(count_samples(self._backlog, stream.sample_rate), position - stream.position)
        samples = samples[max(0, len(samples) - most) :]
        if gap := position - len(samples) - stream.position:
            stream.skip(gap)
            self.skipped += gap / stream.sample_rate
        stream.feed(samples)
        self._tell()  # Before the picture, which takes longer.
        self._plot.add(samples, stream)

    def advance(self, seconds: float) -> bool:
        """Replay up to this time. Returns whether that is the end."""
        replay = self._replay()
        position = min(count_samples(seconds, replay.sample_rate), len(replay.samples))
        self.hear(replay.samples[self.stream.position : position], position)
        return position == len(replay.samples)

    def fast_forward(self) -> None:
        """Replay the whole sound as fast as it can be scored, with no browser and no skipping."""
        replay = self._replay()
        self.begin(replay.sample_rate)
        for step in range(math.ceil(replay.duration / PATIENCE_SECONDS)):
            self.advance((step + 1) * PATIENCE_SECONDS)
        self.end("The replay has ended.")

    def stop(self) -> None:
        """As the Stop button: end the run, and release the microphone."""
        self.panel.stops += 1

    def end(self, why: str = "Stopped.") -> None:
        """End the run, scoring what is left of it."""
        if not self._ended:
            self._ended = why
            self.stream.finish()
            self._plot.add(np.empty(0, np.float32), self.stream)
            self._tell()
            self.redraw()

    def update(self) -> None:
        self._plot.update(self.stream)

    def show(self) -> None:
        self.panel.frame = self.frame

    def _replay(self) -> Recording:
        if self.replay is None:
            raise ValueError("There is nothing to replay. Use LiveMonitor(detector, recording).")
        return self.replay

    def _tell(self) -> None:
        alarms = self.stream.alarms
        count = f"{len(alarms) or 'No'} alarm{'s' * (len(alarms) > 1)}"
        if self._ended:
            text, mood = self._ended + f" {count}." * bool(self.stream.position), "idle"
        elif self.stream.alarming:
            text, mood = _alarm_text(alarms[-1], self.stream), "alarm"
        else:
            text, mood = f"Listening. {count} so far.", "normal"
        if self.skipped:
            text += f" It fell behind and skipped {self.skipped:.1f} s, which was not checked."
        self.panel.status = [text, mood]


def _alarm_text(alarm: Alarm, stream: Stream) -> str:
    text = f"ALARM, since {alarm.start:g} s."
    if alarm.kind != "anomaly":
        text += f" This is a {alarm.kind}: check the microphone and its cable."
    if alarm.end < (len(stream.scores) - 0.5) * stream.detector.window_seconds_:
        text += f" It has sounded normal since {alarm.end:g} s. If that lasts, the alarm will end."
    return text


class _Panel(Answering):
    """What the browser shows. Only the latest run is served, if two tabs show the monitor."""

    _esm = script("monitor.js")
    status = traitlets.List(traitlets.Unicode()).tag(sync=True)
    frame = traitlets.Bytes().tag(sync=True)
    replay_sound = traitlets.Unicode().tag(sync=True)
    backlog_seconds = traitlets.Float().tag(sync=True)
    stops = traitlets.Int().tag(sync=True)

    def __init__(self, monitor: LiveMonitor, **traits: Any) -> None:
        super().__init__(**traits)
        self._monitor, self._run = monitor, 0

    def do_listen(self, rate: int) -> dict[str, int]:
        self._monitor.begin(rate)
        self._run += 1
        return {"run": self._run}

    def do_replay(self) -> dict[str, int]:
        return self.do_listen(self._monitor._replay().sample_rate)

    def do_hear(self, piece: bytes = b"", *, position: int, run: int) -> dict[str, bool]:
        if run == self._run:
            self._monitor.hear(np.frombuffer(piece, "<f4"), position)
            self._monitor.redraw()
        return {"ended": run != self._run}

    def do_advance(self, seconds: float, run: int) -> dict[str, bool]:
        if run != self._run:
            return {"ended": True}
        if ended := self._monitor.advance(seconds):
            self._monitor.end("The replay has ended.")
        else:
            self._monitor.redraw()
        return {"ended": ended}

    def do_stop(self, run: int) -> None:
        if run == self._run:
            self._monitor.end()
