"""Reads a CSV file with a row for each clip, as spreadsheets save it, or says what to fix."""

import csv
import io
import math
import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from scipy.stats import rankdata

CLIP = re.compile(r"(?:.*[/\\])?(clip_\d+)(?:\.wav)?", re.IGNORECASE)
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
SAVE_AS_CSV = 'Save it as "CSV UTF-8".'


class Cell(NamedTuple):
    line: int
    text: str

    def error(self, complaint: str) -> ValueError:
        return ValueError(f"Line {self.line}: {self.text[:60]!r} {complaint}")


class Row(NamedTuple):
    line: int
    texts: list[str]

    def cell(self, column: int) -> Cell:
        return Cell(self.line, self.texts[column] if column < len(self.texts) else "")

    def clip_column(self) -> int | None:
        return next((i for i, text in enumerate(self.texts) if CLIP.fullmatch(text)), None)


def read_scores(path: Path, clips: Collection[str]) -> dict[str, float]:
    """A finite score for each of `clips`. Anything less is a ValueError."""
    cells = read_column(path, "score")
    for clip, cell in cells.items():
        if clip not in clips:
            raise Cell(cell.line, clip).error("is not in this homework. Correct or remove it.")
    if missing := [clip for clip in clips if clip not in cells]:
        named = ", ".join(missing[:3]) + (f" and {len(missing) - 3} more" if missing[3:] else "")
        raise ValueError(f"There is no row for {named}. Give every clip a score.")
    return dict(zip(cells, _numbers(list(cells.values())), strict=True))


def read_column(path: Path, heading: str) -> dict[str, Cell]:
    """Each clip's cell in the column named `heading`, or else in the only column of values."""
    rows = _rows(path)
    for row in rows:
        if (clip_column := row.clip_column()) is not None:
            break
    else:
        raise ValueError(
            "No cell names a clip. Write rows such as clip_001.wav,0.53, with a comma, semicolon "
            "or tab between the columns."
        )
    first = rows.index(row)
    header, body = rows[first - 1] if first else Row(0, []), rows[first:]
    column = _value_column(header, body, clip_column, heading)
    cells: dict[str, Cell] = {}
    for row in body:
        name = row.cell(clip_column)
        if not (match := CLIP.fullmatch(name.text)):
            raise name.error("is not a clip's name. Correct it, or remove the row.")
        if (clip := f"{match[1].lower()}.wav") in cells:
            raise name.error(f"is on line {cells[clip].line} too. Keep one row for each clip.")
        cells[clip] = row.cell(column)
    return cells


def _rows(path: Path) -> list[Row]:
    """The rows that are not blank, cut at whichever separator sets the most clip names apart."""
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise ValueError(f"This is a workbook ({path.suffix}). {SAVE_AS_CSV}")
    try:
        text = path.read_text(encoding="utf-8-sig").replace("−", "-")  # Some locales use U+2212.
        readings = [_split(text, separator) for separator in "\t;,"]
    except (UnicodeDecodeError, csv.Error) as error:
        raise ValueError(f"This is not CSV in UTF-8 ({error}). {SAVE_AS_CSV}") from None
    return max(
        readings, key=lambda rows: sum(r.clip_column() is not None for r in rows if r.texts[1:])
    )


def _split(text: str, separator: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    rows = (Row(reader.line_num, [cell.strip() for cell in cells]) for cells in reader)
    return [row for row in rows if any(row.texts)]


def _value_column(header: Row, body: list[Row], clip_column: int, heading: str) -> int:
    width = max(len(row.texts) for row in [header, *body])
    columns = {i: [row.cell(i).text for row in body] for i in range(width) if i != clip_column}
    named = [i for i in columns if heading in header.cell(i).text.lower()]
    filled = [
        i for i, texts in columns.items() if any(texts) and not (i < clip_column and _counts(texts))
    ]
    if not (candidates := named or filled):
        raise ValueError(f"There are no {heading}s. Put each one beside its clip's name.")
    column, *rivals = candidates
    if rivals:
        raise ValueError(
            f"Columns {column + 1} and {rivals[0] + 1} could both be the {heading}s. Keep two "
            f"columns, headed clip and {heading}, and write decimals with a point."
        )
    # An unquoted 0,53 falls into two cells, and would be read as 0.
    all_whole = all(text.lstrip("+-").isdigit() for text in columns[column])
    for row in body:
        whole, rest = row.cell(column).text, row.cell(column + 1).text
        stray = not header.cell(column + 1).text or (all_whole and len(rest) > 1)
        if stray and whole.lstrip("+-").isdigit() and rest[:1].isdigit():
            raise Cell(row.line, f"{whole},{rest}").error(
                "may be one number or two. Keep two columns, and write decimals with a point."
            )
    return column


def _counts(texts: list[str]) -> bool:
    """Whether these number the rows, in any order, as an index from pandas or R does."""
    return any(set(texts) == {str(start + i) for i in range(len(texts))} for start in (0, 1))


def _numbers(cells: list[Cell]) -> list[float]:
    numbers = [_number(cell) for cell in cells]
    points, commas = ([cell for cell in cells if mark in cell.text] for mark in ".,")
    if points and commas:
        odd, usual = sorted([points, commas], key=len)
        raise odd[0].error(
            f"and {usual[0].text!r} on line {usual[0].line} mix a point and a comma. "
            "Use one decimal mark, and no thousands separator."
        )
    marked = points or commas
    if all(MAYBE_THOUSANDS.fullmatch(cell.text) for cell in marked):
        # 1,234 has two readings. That matters only if they put the clips in different orders.
        as_thousands = [float(re.sub("[.,]", "", cell.text)) for cell in cells]
        if (rankdata(numbers) != rankdata(as_thousands)).any():
            raise marked[0].error(
                "may hold decimals or thousands. Write four decimals, and no thousands separator."
            )
    return numbers


def _number(cell: Cell) -> float:
    if not cell.text:
        raise ValueError(f"Line {cell.line}: the score is empty. Give every clip a number.")
    if NUMBER.fullmatch(cell.text) and math.isfinite(number := float(cell.text.replace(",", "."))):
        return number
    raise cell.error("is not a plain, finite number. Write it like 1234.56 or -0.5.")
