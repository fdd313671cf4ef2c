"""The five one-screen demos. Each gives a widget, from material that `prepare` has stored."""

import os

import matplotlib as mpl
from IPython.display import HTML, display

import machsound
from machsound import plots, widgets
from machsound.audio import Recording
from machsound.demos import material
from machsound.demos.material import prepare

__all__ = ["block_length", "heatmap", "monitor", "prepare", "search", "threshold"]

PROJECTOR_DPI = 130  # The course's figures are then 1,170 pixels wide.
LARGE_TYPE = """<style>
.jp-Notebook:has(.machsound-demo) {
  --jp-widgets-font-size: 17px; --jp-widgets-inline-height: 30px; --jp-ui-font-size1: 17px;
}
body.jp-Notebook, body.jp-Notebook .jp-Cell { padding: 0 6px !important; }
body.jp-Notebook h1 { font-size: 26px; margin: 8px 0 4px !important; }
.machsound-demo .machsound { max-width: 1200px; font-size: 17px; }
.machsound-demo .noUi-handle { background: #444 !important; }
.machsound-demo .noUi-handle:focus, .machsound-demo :focus-visible { outline: 3px solid black; }
</style>"""


def _project() -> None:
    plots.use_course_style()
    mpl.rcParams["figure.dpi"] = PROJECTOR_DPI
    display(HTML(LARGE_TYPE))


def block_length() -> widgets.BlockLengthSlider:
    """Three simulated machines, cut into blocks of the length that the slider sets."""
    _project()
    sounds = material.machines()
    named = {name: Recording(samples, material.RATE) for name, samples in sorted(sounds.items())}
    return widgets.BlockLengthSlider(named).add_class("machsound-demo")


def threshold() -> widgets.ThresholdDemo:
    """Every prepared detector on every prepared set of data."""
    _project()
    return widgets.ThresholdDemo(material.cases()).add_class("machsound-demo")


def heatmap() -> widgets.HeatmapSlider:
    """FCDD's heat on a simulated saw with a broken tooth."""
    _project()
    knock = material.knock()
    sound, start = Recording(knock["samples"], material.RATE), knock["threshold"].item()
    slider = widgets.HeatmapSlider(sound, knock["heat"], start, knock["faults"].tolist())
    return slider.add_class("machsound-demo")


def search() -> widgets.SearchSlider:
    """A GAN's search for a simulated worn tool's spectrogram."""
    _project()
    found = material.search()
    slider = widgets.SearchSlider(found["target"], found["imitations"], tuple(found["band"]))
    return slider.add_class("machsound-demo")


def monitor() -> widgets.LiveMonitor:
    """FCDD on a replay of the simulated saw, or the saved detector in `MACHSOUND_DETECTOR`."""
    _project()
    if own := os.environ.get("MACHSOUND_DETECTOR"):
        live = widgets.LiveMonitor(machsound.load_detector(own))
    else:
        replay = Recording(material.replay()["samples"], material.RATE)
        live = widgets.LiveMonitor(material.saw_detector(), replay)
    return live.add_class("machsound-demo")
