"""Sliders for thresholds, and for the steps of a GAN's search."""

from collections.abc import Sequence

import ipywidgets
import numpy as np

from machsound import plots
from machsound.audio import Recording
from machsound.datasets.dataset import Span
from machsound.datasets.faults import fault_mask
from machsound.evaluation import outcome
from machsound.features import Band
from machsound.plots.sound import column_peaks
from machsound.widgets.live import LiveFigure, slider

STEPS = 300


def _threshold_slider(value: float, low: float, high: float, *, log: bool) -> ipywidgets.Widget:
    """Its ends lie just beyond `low` and `high`: everything raises an alarm, or nothing does."""
    kind = ipywidgets.FloatLogSlider if log else ipywidgets.FloatSlider
    ends = np.array([min(low, value), max(high, value)], float)
    start, end = np.log10(np.maximum(ends, ends[1] * 1e-6)) if log else ends
    step = (end - start or 1) / STEPS
    reach = {"min": start - step, "max": end + step, "step": step}
    return slider(kind, "Threshold", value=value, readout_format=".3g", **reach)


class ThresholdSlider(LiveFigure):
    """One threshold, on the score histograms, the confusion matrix and the two curves."""

    def __init__(
        self, normal: np.ndarray, anomalous: np.ndarray, threshold: float, *, label: str = "Score"
    ) -> None:
        super().__init__(height=5.4)
        self.scores = (np.array(normal, float), np.array(anomalous, float))
        axes = self.figure.subplot_mosaic("HHH;CRP")
        plots.score_histograms(*self.scores, label=label, ax=axes["H"])
        plots.roc({"": self.scores}, ax=axes["R"])
        plots.precision_recall({"": self.scores}, ax=axes["P"])
        names = ["normal", "anomalous"]
        axes["C"].imshow(np.eye(2), "Greys", vmin=0, vmax=6, aspect="auto")
        axes["C"].set_xticks([0, 1], names)
        axes["C"].set_yticks([0, 1], names, rotation=90, va="center")
        axes["C"].set(xlabel="Predicted", ylabel="True", title="Confusion matrix")

        self.cells = [
            axes["C"].text(column, row, "", ha="center", va="center", color=colour, size="large")
            for row, colour in enumerate([plots.NORMAL, plots.ANOMALOUS])
            for column in (0, 1)
        ]
        self.line = axes["H"].axvline(threshold, color="black", linestyle="--")
        self.dots = [axes[name].plot([], [], "o", color="black", ms=8)[0] for name in "RP"]
        self.caption = self.figure.suptitle("")
        everything, log = np.concatenate(self.scores), axes["H"].get_xscale() == "log"
        self.threshold = _threshold_slider(threshold, everything.min(), everything.max(), log=log)
        self.start([self.threshold], [self.line, *self.cells, *self.dots, self.caption])

    def update(self) -> None:
        threshold = self.threshold.value
        self.outcome = result = outcome(*self.scores, threshold)
        self.line.set_xdata([threshold, threshold])
        names = ["quiet", "false\nalarms", "missed", "caught"]
        for cell, count, name in zip(self.cells, result, names, strict=True):
            cell.set_text(f"{count:,}\n{name}")
        self.dots[0].set_data([100 * result.false_alarm_rate], [100 * result.recall])
        self.dots[1].set_data([100 * result.recall], [100 * result.precision])
        self.caption.set_text(
            f"Threshold {threshold:.4g}: false alarms on {result.false_alarm_rate:.1%} of normal "
            f"sound, and {result.recall:.1%} of anomalies caught"
        )


class HeatmapSlider(LiveFigure):
    """Heat over a waveform, and the moments at which it passes the threshold."""

    def __init__(
        self, recording: Recording, heat: np.ndarray, threshold: float, faults: Sequence[Span] = ()
    ) -> None:
        super().__init__(height=4.4)
        heat = np.array(heat, float)
        is_fault = fault_mask(recording, faults)[: len(heat)]
        self.scores = (heat[~is_fault], heat[is_fault])
        self.peaks = column_peaks(heat)
        above, below = self.figure.subplots(2, sharex=True)
        plots.heatmap(recording, heat, faults=faults, ax=above)
        end = above.images[0].get_extent()[1]
        self.times = np.linspace(0, end, len(self.peaks))
        below.plot(self.times, self.peaks, lw=0.7, color=plots.NORMAL)
        below.set(xlabel=above.get_xlabel(), ylabel="Heat")
        above.set_xlabel("")

        (self.over,) = below.plot([], [], ".-", lw=0.7, ms=3, color=plots.ANOMALOUS)
        self.line = below.axhline(threshold, color="black", linestyle="--")
        self.caption = self.figure.suptitle("")
        self.threshold = _threshold_slider(threshold, heat.min(), heat.max(), log=False)
        self.start([self.threshold], [self.over, self.line, self.caption])

    def update(self) -> None:
        threshold = self.threshold.value
        self.line.set_ydata([threshold, threshold])
        self.over.set_data(self.times, np.where(self.peaks > threshold, self.peaks, np.nan))
        names = ["the rest", "the fault"] if len(self.scores[1]) else ["the sound", ""]
        shares = [
            f"{np.mean(scores > threshold):.1%} of {name}"
            for name, scores in zip(names, self.scores, strict=True)
            if len(scores)
        ]
        self.caption.set_text(f"Threshold {threshold:.3g} marks {' and '.join(shares[::-1])}")


class SearchSlider(LiveFigure):
    """A spectrogram, the generator's imitation after each step, and what is left over."""

    def __init__(self, target: np.ndarray, imitations: np.ndarray, band: Band) -> None:
        super().__init__(height=3.2)
        self.imitations = np.array(imitations)
        self.residuals = (target - self.imitations) ** 2
        axes = self.figure.subplots(1, 3, sharey=True)
        kinds = [
            ("Target x", target, "magma", (-1, 1)),
            ("Imitation G(z)", self.imitations[0], "magma", (-1, 1)),
            ("Residual (x − G(z))²", self.residuals[0], "Oranges", (0, 0.5)),
        ]
        self.shown = []
        for ax, (title, pixels, colours, limits) in zip(axes, kinds, strict=True):
            frame = {"aspect": "auto", "origin": "lower", "extent": (0, 1, *band), "clim": limits}
            self.shown.append(ax.imshow(pixels, colours, **frame))
            ax.set(title=title, xlabel="Time (s)")
        axes[0].set_ylabel("Frequency (Hz)")
        self.figure.colorbar(self.shown[1], ax=axes[1], label="Scaled level")
        self.figure.colorbar(self.shown[2], ax=axes[2], label="Squared difference")
        self.caption = self.figure.suptitle("")
        last = len(imitations) - 1
        self.step = slider(ipywidgets.IntSlider, "Search step", max=last, value=last)
        self.start([self.step], [*self.shown[1:], self.caption])

    def update(self) -> None:
        step = self.step.value
        self.shown[1].set_data(self.imitations[step])
        self.shown[2].set_data(self.residuals[step])
        self.caption.set_text(f"After {step} steps the loss is {self.residuals[step].sum():,.0f}")
