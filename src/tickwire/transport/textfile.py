"""Reading the small text files that people save by hand."""

import codecs
import csv
import os
import re
from pathlib import Path

from tickwire.errors import ConfigError

_DECIMAL_COMMA = re.compile(r"-?\d+,\d+")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")


def read_text(path: str | os.PathLike[str]) -> str:
    """Any of the encodings that editors write, with or without a byte-order mark."""
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from None
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace")
    if b"\0" in data:
        raise ConfigError(f"{path} is not a text file; save it as UTF-8")
    return data.decode("utf-8-sig", errors="replace")


def read_rows(path: str | os.PathLike[str]) -> list[tuple[int, list[str]]]:
    """Line numbers and cells, split at semicolons, tabs, commas or spaces. Blank lines and # comments are left out."""
    lines = [line.partition("#")[0].strip() for line in read_text(path).splitlines()]
    rows = [(number, cells) for number, line in enumerate(lines, 1) if (cells := _split(line))]
    marked = [(n, cell) for n, cells in rows if _separator(lines[n - 1]) in ";\t" for cell in cells]
    commas = [(number, cell) for number, cell in marked if _DECIMAL_COMMA.fullmatch(cell)]
    if not commas:
        return rows
    # Beside decimal commas, a point groups thousands. Between tabs, commas that always have three digits may too.
    doubtful = [(number, cell) for number, cell in marked if "." in cell and _GROUPED.fullmatch(cell)]
    if all(_GROUPED.fullmatch(cell) and ";" not in lines[number - 1] for number, cell in commas):
        doubtful = commas
    for number, cell in doubtful:
        raise ConfigError(f"{path}, line {number}: {cell!r} may have a thousands separator; save the file without them")
    return [(n, [c.replace(",", ".") if _DECIMAL_COMMA.fullmatch(c) else c for c in cells]) for n, cells in rows]


def _separator(line: str) -> str:
    return next((mark for mark in ";\t," if mark in line), " ")


def _split(line: str) -> list[str]:
    """Runs of tabs or spaces line columns up, so they count as one."""
    separator = _separator(line)
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=separator != " "))
    except csv.Error:
        cells = [line]
    cells = [cell.strip().strip("'") for cell in cells if cell.strip() or not separator.isspace()]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def is_number(cell: str) -> bool:
    try:
        return abs(float(cell)) < float("inf")
    except ValueError:
        return False
