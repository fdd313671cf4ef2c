"""Where the course keeps its files, and how it writes them."""

import os
import tempfile
from pathlib import Path

PathLike = str | os.PathLike[str]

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


def locate(path: PathLike) -> Path:
    """Something to read, looked for here, then in the data folder, then in the course's folder.

    Lessons run in notebooks/, but people think of "data/fan" from the top of the course.
    """
    given = Path(path).expanduser()
    if given.exists():
        return given
    places = (start / given for start in (data_folder(), data_folder().parent))
    return next(filter(Path.exists, places), given)


def write_atomically(path: Path, content: bytes) -> None:
    """All or nothing: whenever the program stops, `path` holds its old content or the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as folder:
        draft = Path(folder) / "draft"
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
