"""Marks a folder of score files against a key."""

import csv
import re
from pathlib import Path

import numpy as np
import pandas as pd

from machsound.evaluation import auc, partial_auc
from machsound.homework.score_files import read_column, read_scores
from machsound.paths import PathLike, write_atomically

COLUMNS = ["student", "AUC", "pAUC", "problem"]
HIDDEN = re.compile(r"(^|/)(\.|~\$|Thumbs\.db$|desktop\.ini$)")
# Some spreadsheets start a new cell at a semicolon, tab or line break, even inside quotes.
FORMULA_START = re.compile(r'(^|[;\t\r\n])(?=[\s"]*[=+@-])')


def mark(submissions: PathLike, key: PathLike, *, to: PathLike | None = None) -> pd.DataFrame:
    """A row of marks for each file in or below `submissions`. `to` also saves them as CSV.

    A file that can't be marked has NaN marks and a `problem`, which is printed too.
    """
    folder = Path(submissions).expanduser()
    destination = None if to is None else Path(to).expanduser()
    if not folder.is_dir():
        raise FileNotFoundError(f"Cannot mark {folder}: there is no such folder.")
    if destination:
        _check_destination(destination, folder)
    faulty = _read_key(Path(key).expanduser())
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir())
    rows = [_mark_file(folder, name, faulty) for name in sorted(names) if not HIDDEN.search(name)]
    if not rows:
        raise ValueError(f"Cannot mark {folder}: there are no files in it.")
    table = pd.DataFrame(rows, columns=COLUMNS)
    if destination:
        write_atomically(destination, _as_csv(table))
    return table


def _read_key(key: Path) -> dict[str, bool]:
    try:
        labels = {clip: cell.text for clip, cell in read_column(key, "label").items()}
    except ValueError as error:
        raise ValueError(f"Cannot use {key} as the key. {error}") from None
    if set(labels.values()) != {"healthy", "faulty"}:
        raise ValueError(f"Cannot use {key} as the key: its labels must be healthy and faulty.")
    return {clip: label == "faulty" for clip, label in labels.items()}


def _mark_file(folder: Path, name: str, faulty: dict[str, bool]) -> tuple[str, float, float, str]:
    student = name.encode(errors="backslashreplace").decode()  # Unzipped names may not be UTF-8.
    try:
        by_clip = read_scores(folder / name, faulty)
    except (ValueError, OSError) as error:
        print(f"Not marked: {student}. {error}")
        return student, np.nan, np.nan, str(error)
    scores, truth = np.array([by_clip[clip] for clip in faulty]), np.array(list(faulty.values()))
    normal, anomalous = scores[~truth], scores[truth]
    return student, auc(normal, anomalous), partial_auc(normal, anomalous), ""


def _check_destination(destination: Path, folder: Path) -> None:
    if destination.parent.resolve().is_relative_to(folder.resolve()):
        raise ValueError(f"{destination} is among the submissions. Save it outside {folder}.")
    header = _as_csv(pd.DataFrame(columns=COLUMNS))
    if destination.exists() and not destination.read_bytes().startswith(header):
        raise FileExistsError(f"{destination} is not a table that mark wrote. Choose a new name.")


def _as_csv(table: pd.DataFrame) -> bytes:
    """With a BOM, for Excel, and an apostrophe before any text that would run as a formula."""
    safe = table.replace(FORMULA_START, r"\1'", regex=True)
    text = safe.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    return text.encode("utf-8-sig")
