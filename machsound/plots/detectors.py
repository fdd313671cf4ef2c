"""Pictures of what detectors make of sound."""

import itertools
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from machsound.datasets.dataset import Span
from machsound.detectors.bands import BandDetector
from machsound.detectors.base import Detector
from machsound.plots.style import ANOMALOUS, INK, PALETTE, mark_faults, panels, plain
from machsound.reading import Sound


def timeline(
    detector: Detector,
    recording: Sound,
    *,
    title: str = "",
    faults: Sequence[Span] = (),
    ax: Axes | None = None,
) -> Axes:
    """A detector's score for each window of a recording, with its threshold and alarms."""
    ax = ax or panels(height=2.6)
    verdicts = detector.verdict(recording)
    scores, edges = (
        verdicts.scores,
        detector.window_seconds_ * np.append(0, verdicts.shares.cumsum()),
    )
    ax.stairs(scores, edges, baseline=None, color=INK, lw=1.5)
    ax.axhline(detector.threshold_, color="black", linestyle="--", lw=1, label="threshold")
    named = set()
    for alarm in detector.alarms_in(verdicts):
        name, hatch = ("alarm", None) if alarm.kind == "anomaly" else (alarm.kind, "//")
        shade: dict[str, Any] = {"color": ANOMALOUS, "alpha": 0.25, "lw": 0, "hatch": hatch}
        ax.axvspan(alarm.start, alarm.end, label=None if name in named else name, **shade)
        named.add(name)
    mark_faults(ax, faults)
    ax.set(xlabel="Time (s)", ylabel="Score", title=plain(title), xlim=(0, edges[-1]))
    ax.update_datalim([(0, 0), (0, 1.35 * max(scores.max(), detector.threshold_))])
    ax.autoscale(axis="y")
    early_peak = scores.argmax() < len(scores) / 2
    look: dict[str, Any] = {"frameon": True, "framealpha": 0.9, "fontsize": "small"}
    ax.legend(loc="upper right" if early_peak else "upper left", **look)
    return ax


def blame(detector: BandDetector, recording: Sound, *, title: str = "") -> np.ndarray:
    """Each view's score in time, and under it the frequencies that each score came from."""
    above, below = axes = panels(1, 2, height=2.3, sharex=True)
    views, shares = detector.view_scores(recording), detector.blame(recording)
    edges = detector.window_seconds_ * np.arange(len(views) + 1)
    looks = zip(itertools.cycle(PALETTE), ["-"] * len(PALETTE) + [":"], strict=False)
    for (view, scores), (colour, line) in zip(views.items(), looks, strict=False):
        above.stairs(scores, edges, baseline=None, color=colour, ls=line, lw=1.5, label=view)
    above.axhline(detector.threshold_, color="black", linestyle="--", lw=1, label="threshold")
    above.set(ylabel="Score", title=plain(title), xlim=(0, edges[-1]))
    above.legend(loc="upper left", bbox_to_anchor=(1, 1.05), fontsize="small")
    middles = (edges[:-1] + edges[1:]) / 2
    mesh = below.pcolormesh(middles, shares.columns, shares.T, cmap="Oranges", vmin=0)
    below.set(xlabel="Time (s)", ylabel="Frequency (Hz)")
    below.figure.colorbar(mesh, ax=below, label="Contribution", pad=0.01)
    return axes


def auc_table(aucs: pd.DataFrame, *, title: str = "", ax: Axes | None = None) -> Axes:
    """A table of AUCs, darker where they are better."""
    ax = ax or panels(height=1 + 0.3 * len(aucs))
    named = aucs.rename(index=plain, columns=lambda name: textwrap.fill(plain(name), 13))
    sns.heatmap(
        named, annot=True, fmt=".2f", cmap="Greens", vmin=0.5, vmax=1.1, cbar=False,
        linewidths=0.5, ax=ax,
    )  # fmt: skip
    ax.set(xlabel="", ylabel="", title=plain(title))
    ax.tick_params(length=0, labelrotation=0)
    return ax
