"""Where the course keeps its files, and how it writes them."""

import os
import tempfile
from pathlib import Path

PathLike = str | os.PathLike[str]

PACKAGE = Path(__file__).resolve().parent


def _find_course() -> Path | None:
    here = Path.cwd()
    places = here, *here.parents, PACKAGE.parent
    return next((p for p in places if (p / "notebooks" / "00_start_here.ipynb").is_file()), None)


def course_folder() -> Path:
    """The folder that holds `notebooks/`: here or above, or else beside the package."""
    if (course := _find_course()) is None:
        raise FileNotFoundError("The course's notebooks are not here. Run this in its folder.")
    return course


def lessons() -> list[Path]:
    return sorted((course_folder() / "notebooks").glob("[0-9][0-9]_*.ipynb"))


def data_folder() -> Path:
    """`MACHSOUND_DATA` if it is set, else the course's `data/`, else `data/` in this folder."""
    if chosen := os.environ.get("MACHSOUND_DATA"):
        return Path(chosen).expanduser()
    return (_find_course() or Path.cwd()) / "data"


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
