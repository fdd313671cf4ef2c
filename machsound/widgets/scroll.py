"""The live monitor's picture. Its axes count seconds before now, so only the data has to move."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Polygon
from matplotlib.ticker import FixedLocator, NullLocator, StrMethodFormatter
from scipy.ndimage import uniform_filter1d

from machsound import plots
from machsound.audio import Recording
from machsound.detectors.base import Detector
from machsound.detectors.stream import Stream
from machsound.plots.style import INK

COLUMNS = 400
LOWEST, HIGHEST = 0.25, 5  # The score axis, in thresholds


class _Peaks:
    """The highest value in each of the last `COLUMNS` stretches of time."""

    def __init__(self, seconds: float) -> None:
        self._per_second = COLUMNS / seconds
        self._newest = 0
        self.values = np.zeros(COLUMNS)

    def move_to(self, now: float) -> None:
        newest = max(self._newest, int(now * self._per_second))
        steps, self._newest = min(newest - self._newest, COLUMNS), newest
        self.values = np.concatenate([self.values[steps:], np.zeros(steps)])

    def add(self, values: np.ndarray, end: float, sample_rate: int) -> None:
        times = end - np.arange(len(values), 0, -1) / sample_rate
        columns = (times * self._per_second).astype(int) - self._newest + COLUMNS - 1
        shown = (columns >= 0) & (columns < COLUMNS)
        np.maximum.at(self.values, columns[shown], values[shown].astype(float))


class ScrollingPlot:
    """The sound above, over its heat if the detector has a heatmap, and the scores below."""

    def __init__(self, figure: Figure, detector: Detector, seconds: float) -> None:
        if not seconds > 0:
            raise ValueError(f"seconds is how much time is shown, such as 20, not {seconds}.")
        self._detector, self._seconds = detector, seconds
        self._heatmap = getattr(detector, "heatmap", None)
        above, below = figure.subplots(2, sharex=True)
        above.set(ylabel="Sound", ylim=(-1.3, 1.3), yticks=[], xlim=(-seconds, 0))
        below.set(xlabel="Time (s), up to now", ylabel="Score ÷ threshold", yscale="log")
        below.set_ylim(LOWEST / 1.2, HIGHEST * 1.2)
        below.yaxis.set_major_locator(FixedLocator([0.25, 0.5, 1, 2, 4]))
        below.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        below.yaxis.set_minor_locator(NullLocator())
        below.axhline(1, color="black", linestyle="--", lw=1, label="threshold")

        self._wave = above.add_patch(Polygon([(0, 0)], color=INK, lw=0.3))
        (self._scores,) = below.plot([], [], color=INK, lw=1.8, drawstyle="steps-post")
        self._alarms, self._gaps = (
            below.broken_barh([], (0, 1), transform=below.get_xaxis_transform(), **look)
            for look in (
                {"color": plots.ANOMALOUS, "alpha": 0.3, "lw": 0, "label": "alarm"},
                {"color": "#999999", "alpha": 0.3, "lw": 0, "label": "skipped"},
            )
        )
        below.legend(loc="lower left", bbox_to_anchor=(0, 0.97), ncols=3, borderpad=0)
        self._caption = figure.suptitle("")
        self.moving = [self._wave, self._alarms, self._gaps, self._scores, self._caption]
        if self._heatmap:
            self._heat_image = above.imshow(
                np.zeros((1, COLUMNS)), "Oranges", aspect="auto", extent=(-seconds, 0, -1.3, 1.3),
                vmin=0, vmax=3, interpolation="nearest",
            )  # fmt: skip
            figure.colorbar(self._heat_image, ax=above, label="Heat ÷ threshold", pad=0.01)
            self.moving.insert(0, self._heat_image)
        self.clear()

    def clear(self) -> None:
        self._sound, self._heat = _Peaks(self._seconds), _Peaks(self._seconds)

    def add(self, samples: np.ndarray, stream: Stream) -> None:
        """Take in what `stream` has just been fed."""
        now, detector = stream.position / stream.sample_rate, self._detector
        self._sound.move_to(now)
        self._heat.move_to(now)
        self._sound.add(np.abs(samples), now, stream.sample_rate)
        if self._heatmap and len(stream.latest_windows):
            heat = self._heatmap(Recording(stream.latest_windows.ravel(), detector.sample_rate_))
            # The mean over a column, since normal sound has hot single samples too.
            width = max(1, round(self._seconds / COLUMNS * detector.sample_rate_))
            smooth = uniform_filter1d(heat, width) / detector.threshold_
            end = len(stream.scores) * detector.window_seconds_
            self._heat.add(smooth, end, detector.sample_rate_)

    def update(self, stream: Stream) -> None:
        now, window = stream.position / stream.sample_rate, self._detector.window_seconds_
        peak = self._sound.values.max()
        times, outline = np.linspace(-self._seconds, 0, COLUMNS), self._sound.values / (peak or 1)
        self._wave.set_xy(np.c_[np.r_[times, times[::-1]], np.r_[outline, -outline[::-1]]])
        if self._heatmap:
            self._heat_image.set_data(self._heat.values[None])

        first = max(0, int((now - self._seconds) / window))
        scores = stream.scores[first:] / self._detector.threshold_
        edges = (first + np.arange(len(scores) + 1)) * window - now
        steps = np.append(scores, scores[-1] if len(scores) else np.nan)
        self._scores.set_data(edges, steps.clip(LOWEST, HIGHEST))
        alarms = [(a.start - now, a.end - now) for a in stream.alarms if a.end > first * window]
        gaps = [(start, start + window) for start in edges[:-1][np.isnan(scores)]]
        for bars, spans in (self._alarms, alarms), (self._gaps, gaps):
            bars.set_verts([[(a, 0), (a, 1), (b, 1), (b, 0)] for a, b in spans])
        latest = f"latest score {steps[-1]:.2f} × threshold" if steps[-1] >= 0 else "no score yet"
        self._caption.set_text(f"{type(self._detector).__name__} at {now:.1f} s: {latest}")
