"""Sliders, the recorder and the monitor. Each keeps its data, so a later cell can't break it."""

from machsound.widgets.monitor import LiveMonitor
from machsound.widgets.recorder import Recorder
from machsound.widgets.scores import HeatmapSlider, SearchSlider
from machsound.widgets.showpiece import ThresholdDemo
from machsound.widgets.sound import BlockLengthSlider, SpectrogramSliders
from machsound.widgets.threshold import ThresholdSlider

__all__ = [
    "BlockLengthSlider",
    "HeatmapSlider",
    "LiveMonitor",
    "Recorder",
    "SearchSlider",
    "SpectrogramSliders",
    "ThresholdDemo",
    "ThresholdSlider",
]
