"""Figures with sliders. Each keeps its own copy of its data, so a later cell can't break it."""

from machsound.widgets.scores import HeatmapSlider, SearchSlider, ThresholdSlider
from machsound.widgets.sound import BlockLengthSlider, SpectrogramSliders

__all__ = [
    "BlockLengthSlider",
    "HeatmapSlider",
    "SearchSlider",
    "SpectrogramSliders",
    "ThresholdSlider",
]
