"""The course's figures. Each function takes data, and an optional `ax` to draw on."""

from machsound.plots.detectors import auc_table, blame, timeline
from machsound.plots.results import (
    confusion,
    curves,
    precision_recall,
    roc,
    score_histograms,
    splits,
)
from machsound.plots.sound import block_grid, heatmap, images, spectra, spectrogram, waveform
from machsound.plots.style import ANOMALOUS, NORMAL, panels, plain, source, use_course_style

__all__ = [
    "ANOMALOUS",
    "NORMAL",
    "auc_table",
    "blame",
    "block_grid",
    "confusion",
    "curves",
    "heatmap",
    "images",
    "panels",
    "plain",
    "precision_recall",
    "roc",
    "score_histograms",
    "source",
    "spectra",
    "spectrogram",
    "splits",
    "timeline",
    "use_course_style",
    "waveform",
]
