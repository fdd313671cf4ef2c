"""One threshold, and everything that it decides."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes

from machsound import plots
from machsound.evaluation import Outcome, outcome
from machsound.widgets.live import LiveFigure, threshold_slider


class ThresholdPlot:
    """Draws on the axes named H (histograms), C (confusion), R (ROC) and P (precision)."""

    def __init__(
        self, axes: Mapping[str, Axes], normal: np.ndarray, anomalous: np.ndarray, label: str
    ) -> None:
        self.scores = (np.array(normal, float), np.array(anomalous, float))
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
        self.line = axes["H"].axvline(self.scores[0][0], color="black", linestyle="--")
        self.dots = [axes[name].plot([], [], "o", color="black", ms=8)[0] for name in "RP"]
        self.moving = [self.line, *self.cells, *self.dots]

    def update(self, threshold: float, fault_share: float | None = None) -> Outcome:
        """`fault_share` is how common faults are, if not as common as among the scores."""
        result = outcome(*self.scores, threshold)
        self.line.set_xdata([threshold, threshold])
        names = ["quiet", "false\nalarms", "missed", "caught"]
        for cell, count, name in zip(self.cells, result, names, strict=True):
            cell.set_text(f"{count:,}\n{name}")
        expected = result if fault_share is None else result.expected(1, fault_share)
        self.dots[0].set_data([100 * result.false_alarm_rate], [100 * result.recall])
        self.dots[1].set_data([100 * result.recall], [100 * expected.precision])
        return result


class ThresholdSlider(LiveFigure):
    """One threshold, on the score histograms, the confusion matrix and the two curves."""

    def __init__(
        self, normal: np.ndarray, anomalous: np.ndarray, threshold: float, *, label: str = "Score"
    ) -> None:
        super().__init__(height=5.4)
        axes = self.figure.subplot_mosaic("HHH;CRP")
        self.plot = ThresholdPlot(axes, normal, anomalous, label)
        self.caption = self.figure.suptitle("")
        everything, log = np.concatenate(self.plot.scores), axes["H"].get_xscale() == "log"
        self.threshold = threshold_slider(threshold, everything.min(), everything.max(), log=log)
        self.start([self.threshold], [*self.plot.moving, self.caption])

    def update(self) -> None:
        self.outcome = result = self.plot.update(self.threshold.value)
        self.caption.set_text(
            f"Threshold {self.threshold.value:.4g}: false alarms on {result.false_alarm_rate:.1%} "
            f"of normal sound, and {result.recall:.1%} of anomalies caught"
        )
