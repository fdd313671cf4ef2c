"""The course's figures. Each function takes data, and an optional `ax` to draw on."""

from machsound.plots.results import (
    confusion,
    curves,
    precision_recall,
    roc,
    score_histograms,
    splits,
    timeline,
)
from machsound.plots.sound import block_grid, heatmap, images, spectra, spectrogram, waveform
from machsound.plots.style import ANOMALOUS, NORMAL, panels, plain, source, use_course_style

__all__ = [
    "ANOMALOUS",
    "NORMAL",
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
