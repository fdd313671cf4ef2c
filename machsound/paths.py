"""Where the course keeps its downloads and caches."""

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent


def data_folder() -> Path:
    """`MACHSOUND_DATA` if it is set, else the course's `data/`, else `data/` in this folder."""
    if chosen := os.environ.get("MACHSOUND_DATA"):
        return Path(chosen).expanduser()
    here = Path.cwd()
    for folder in (here, *here.parents, PACKAGE.parent):
        if (folder / "notebooks" / "00_start_here.ipynb").is_file():
            return folder / "data"
    return here / "data"
