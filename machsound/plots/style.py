"""One look for every figure."""

import inspect
import textwrap
from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import seaborn as sns
from IPython.display import Markdown
from matplotlib.axes import Axes

from machsound.datasets.dataset import Span

# Okabe and Ito's colours, which stay apart for colour-blind readers. Blue and vermilion are kept
# out of the palette, so that they only ever mean normal and anomalous.
NORMAL, ANOMALOUS, INK = "#0072B2", "#D55E00", "#444444"
PALETTE = [INK, "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#999999"]
WIDTH = 9  # inches


def use_course_style() -> None:
    """Give matplotlib the course's sizes and colours."""
    sizes = {"figure.figsize": (WIDTH, 3), "figure.dpi": 90, "axes.titlesize": 11}
    layout = {"figure.constrained_layout.use": True, "legend.frameon": False}
    frame = {"axes.spines.top": False, "axes.spines.right": False}
    sns.set_theme("notebook", "ticks", PALETTE, font_scale=0.85, rc=sizes | layout | frame)


def panels(columns: int = 1, rows: int = 1, *, height: float = 3, **options: Any) -> Any:
    """The axes of a new full-width figure, `height` inches a row. Options go to `plt.subplots`."""
    size = (WIDTH, height * rows)
    return plt.subplots(rows, columns, figsize=size, layout="constrained", **options)[1]


def plain(text: object) -> str:
    """Text that matplotlib draws as it is, and does not take for a formula."""
    return str(text).replace("$", r"\$")


def mark_faults(ax: Axes, spans: Sequence[Span]) -> None:
    """A bar along the top of the axes wherever a fault is known to be."""
    if len(spans):
        bars = [(start, end - start) for start, end in spans]
        ax.broken_barh(bars, (0.96, 0.04), transform=ax.get_xaxis_transform(), color="black")
        ax.set_title("▬ known fault", loc="right", fontsize="small")


def source(*objects: Any) -> Markdown:
    """The code of functions or classes, to read in a notebook."""
    code = "\n\n".join(textwrap.dedent(inspect.getsource(item)) for item in objects)
    return Markdown(f"```python\n{code}```")
