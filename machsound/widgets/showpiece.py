"""The threshold demo: every consequence of one slider, on one screen."""

import functools
import html
import itertools
from collections.abc import Mapping
from typing import Any

import ipywidgets
import numpy as np
from matplotlib.ticker import NullFormatter, StrMethodFormatter
from sklearn.metrics import roc_curve

from machsound import plots
from machsound.evaluation import Outcome, cheapest_threshold, labelled
from machsound.evaluation.scored import Scored
from machsound.widgets.live import STEPS, LiveFigure, slider
from machsound.widgets.threshold import ThresholdPlot

SHIFT_SECONDS = 8 * 3600
FAULT_SHARES = {"1 s in 2": 0.5, "1 s in 10": 0.1, "1 s in 100": 0.01, "1 s in 1,000": 0.001}
COSTS = (1, 10, 100, 1000)
RULES = ("Largest training error", "Midpoint", "Held-out quantile", "Least cost")


def _choice(description: str, options: Any, width: int, **more: Any) -> ipywidgets.Dropdown:
    look = {"style": {"description_width": "initial"}, "layout": {"width": f"{width}px"}}
    return ipywidgets.Dropdown(description=description, options=options, **look, **more)


def _button(description: str, action: Any) -> ipywidgets.Button:
    button = ipywidgets.Button(
        description=description, layout={"flex": "1 1 auto", "width": "auto"}
    )
    button.on_click(lambda _: action())
    return button


class ThresholdDemo(LiveFigure):
    """`cases` maps the name of some data, and then of a detector, to what it scored."""

    def __init__(self, cases: Mapping[str, Mapping[str, Scored]]) -> None:
        super().__init__(height=4.3, width=11.2, dpi=110)
        self.cases = cases
        self.data = _choice("Data", list(cases), 310)
        self.detector = _choice("Detector", list(cases[self.data.value]), 230)
        self.fault_share = _choice("Faults", FAULT_SHARES, 200, value=0.1)
        self.miss_cost = _choice("A miss costs", COSTS, 220, value=10)
        self.alarm_cost = _choice("A false alarm costs", COSTS, 250)
        # It counts steps: in the browser, a slider's End key ignores a later change of its range.
        self.slider = slider(ipywidgets.IntSlider, "Threshold", max=STEPS, readout=False)
        self.slider.layout.max_width = "none"
        self.counts, self.speaker = ipywidgets.HTML(), ipywidgets.HTML()
        self.buttons = [_button(rule, functools.partial(self.jump, rule)) for rule in RULES] + [
            _button("▶ Worst false alarm", functools.partial(self.play, "false alarm")),
            _button("▶ Worst miss", functools.partial(self.play, "miss")),
        ]
        self._plays = itertools.count()
        self._switch()

        settings = [self.fault_share, self.miss_cost, self.alarm_cost]
        self.controls = [self.data, self.detector, *settings, self.slider]
        self.children = (
            ipywidgets.HBox([self.data, self.detector, *settings]),
            ipywidgets.HBox(self.buttons),
            self.slider,
            self.picture,
            self.counts,
            self.speaker,
        )
        for control in self.data, self.detector:
            control.observe(self._switch, "value")
        for control in settings:
            control.observe(self._repriced, "value")
        self.slider.observe(self._dragged, "value")

    @property
    def scored(self) -> Scored:
        return self.cases[self.data.value][self.detector.value]

    def jump(self, rule: str) -> None:
        """Put the threshold where one of `RULES` would."""
        scored, share = self.scored, self.fault_share.value
        # What one miss among these scores weighs against one false alarm among them.
        weight = share / len(scored.faulty) / ((1 - share) / len(scored.normal))
        weight *= self.miss_cost.value / self.alarm_cost.value
        threshold, source = {
            RULES[0]: (scored.training_max, "the highest score of the training sound"),
            RULES[1]: (
                (scored.normal.max() + scored.faulty.min()) / 2,
                "between the highest normal and the lowest faulty score, so it peeks at the test",
            ),
            RULES[2]: (
                scored.held_out,
                "set for at most 1% false alarms, from held-out normal sound alone",
            ),
            RULES[3]: (
                cheapest_threshold(scored.normal, scored.faulty, weight),
                "for these costs and this rarity, on these very scores, so it peeks at the test",
            ),
        }[rule]
        self._set(threshold)
        self.redraw()
        self.speaker.value = f"{rule}: {source}."

    def play(self, mistake: str) -> None:
        """Play the normal second with the highest score, or the faulty one with the lowest."""
        scored = self.scored
        if mistake == "miss":
            sound, what, made = (
                scored.lowest_faulty,
                "faulty second with the lowest",
                self.outcome.misses,
            )
        else:
            sound, what = scored.highest_normal, "normal second with the highest"
            made = self.outcome.false_alarms
        verdict = f"the worst {mistake}" if made else f"no {mistake} at this threshold"
        self.speaker.value = (  # The count makes the same sound play again.
            f'Playing the {what} score: {verdict}. <audio autoplay data-play="{next(self._plays)}" '
            f'src="{sound.play().address}"></audio>'
        )

    def update(self) -> None:
        threshold, share = self.threshold, self.fault_share.value
        self.outcome = result = self._plot.update(threshold, share)
        self._line.set_ydata([threshold, threshold])
        false, caught = self._roc
        real = share * caught
        self._precision.set_data(100 * caught, 100 * real / (real + (1 - share) * false))
        shift = result.expected(SHIFT_SECONDS, share)
        cost = self.alarm_cost.value * shift.false_alarms + self.miss_cost.value * shift.misses
        for text, number in zip(self._shift, (shift.false_alarms, shift.misses, cost), strict=True):
            text.set_text(f"{number:,.0f}")
        self.counts.value = self._describe(result)

    def _describe(self, result: Outcome) -> str:
        return (
            f'<span class="tex2jax_ignore mathjax_ignore">{html.escape(self.data.value)}</span>, '
            f"threshold <b data-threshold={float(self.threshold)}>"
            f"{self.threshold:.3g}</b>: {result.false_alarms} false alarms in "
            f"{result.quiet + result.false_alarms} normal seconds, and {result.caught} caught of "
            f"{result.caught + result.misses} faulty."
        )

    def _set(self, threshold: float) -> None:
        """Exactly this threshold, with the slider at the nearest step."""
        self.threshold = threshold
        self.slider.value = self._nearest_step()

    def _nearest_step(self) -> int:
        return int(np.abs(self._steps - self.threshold).argmin())

    def _dragged(self, _change: object) -> None:
        if self.slider.value != self._nearest_step():
            self.threshold = self._steps[self.slider.value]
            self._repriced()

    def _repriced(self, _change: object = None) -> None:
        self.speaker.value = ""
        self.redraw()

    def _switch(self, _change: object = None) -> None:
        scored = self.scored
        everything = [*scored.normal, *scored.faulty, scored.training_max, scored.held_out]
        self._steps = np.geomspace(
            max(min(everything), 1e-9) / 1.01, max(everything) * 1.01, STEPS + 1
        )
        self._set(scored.held_out)
        self._draw(scored)
        self.speaker.value = ""

    def _draw(self, scored: Scored) -> None:
        self.figure.clear()
        self.figure.set_layout_engine("constrained")
        above, below = self.figure.subfigures(2, height_ratios=[1, 1.15], squeeze=False).flat
        axes = above.subplot_mosaic("HT") | below.subplot_mosaic("CRPS")
        self._plot = ThresholdPlot(axes, scored.normal, scored.faulty, "Score")
        false, caught, _ = roc_curve(
            *labelled(scored.normal, scored.faulty), drop_intermediate=False
        )
        self._roc = false[1:], caught[1:]  # With no alarm at all, precision means nothing.
        self._precision = axes["P"].lines[0]
        axes["P"].set(title="Precision, at this rarity", xlim=(-5, 105), ylim=(-5, 105))

        timeline, count = axes["T"], len(scored.normal)
        timeline.plot(scored.normal, ".", color=plots.NORMAL, ms=4)
        timeline.plot(
            count + np.arange(len(scored.faulty)), scored.faulty, ".", color=plots.ANOMALOUS, ms=4
        )
        timeline.set(xlabel="Time (s): the normal takes, then the faulty", ylabel="Score")
        timeline.set_yscale(axes["H"].get_xscale())
        timeline.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        timeline.yaxis.set_minor_formatter(NullFormatter())
        timeline.set_ylim(self._steps[0] / 1.05, self._steps[-1] * 1.05)
        axes["H"].set(xlim=timeline.get_ylim(), ylabel="Share (%)")
        self._line = timeline.axhline(self.threshold, color="black", linestyle="--")

        axes["S"].set(title="In a shift of 8 hours", xlim=(0, 1), ylim=(0, 1))
        axes["S"].set_axis_off()
        rows = {"false alarms": plots.NORMAL, "missed": plots.ANOMALOUS, "cost": "black"}
        self._shift = []
        for height, (name, colour) in zip((0.8, 0.45, 0.1), rows.items(), strict=True):
            look = {"color": colour, "va": "center", "in_layout": False}
            axes["S"].text(0.54, height, name, size="large", **look)
            self._shift.append(axes["S"].text(0.5, height, "", size="xx-large", ha="right", **look))
        self.freeze([self._precision, *self._plot.moving, self._line, *self._shift])
