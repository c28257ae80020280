"""Columns of numbers in a text file, as spreadsheets and scripts save them. What is in doubt is refused by its line."""

from __future__ import annotations

import csv
import json
import os
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from math import inf
from pathlib import Path

from tickwire.errors import ConfigError

Row = tuple[int, list[str]]
MAX_TITLE_LINES = 100
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|\.\d+)([eE][-+]?\d+)?")
_MAYBE_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
# A spreadsheet's #N/A or #REF! is a bad cell, and no comment.
_COMMENT = re.compile(r'^\s*#(?!N/A|[A-Z/0]+[!?]).*| # [^"]*$')
_COMMENT_START = re.compile(r"^\s*#+\s*(?:\w+:)?\s*")
# Between spaces, a title keeps its "(unit)" and a date keeps its time of day.
_WORD = re.compile(r'"[^"]*"|\d{4}-\d\d-\d\d \d\d:\S+|\S+(?: +[(\[]\S+)?')


class Table:
    """The header is the line that names most of the wanted columns. Lines above it are titles, and are passed over."""

    def __init__(self, path: str | os.PathLike[str], wanted: Mapping[str, str]) -> None:
        """`wanted` has a pattern for each column's title, in lower case. Its one group, if any, is a unit."""
        self.path, self._wanted = path, wanted
        lines = read_lines(path)
        bare = [_COMMENT.sub("", line) for line in lines]
        first = next((line for line in bare if line.strip()), "")
        self._separator = (
            ";" if ";" in first else "," if "," in first and not re.search(r"[^\s,]\s+[^\s,]", first) else " "
        )
        self.header_line, self._titles = 0, list[str]()
        """0 if there is no header."""
        if header := max(self._headers(lines, bare), key=lambda found: found[0], default=None):
            _, self.header_line, self._separator, self._titles = header
        self.rows = [row for row in self._split(bare[self.header_line :], self.header_line) if any(row[1])]
        if self.header_line:
            self._fit_rows()

    def error(self, line: int, cause: str) -> ConfigError:
        return ConfigError(f"{self.path}, line {line}: {cause}")

    def find(self, name: str) -> tuple[int, str] | None:
        """The position and the unit of a column. Of two that fit, such as "ping" and "rtt(ms)", it has the unit."""
        found = list(self._matches(self._titles, name))
        found = [each for each in found if each[1]] or found
        if len(found) > 1:
            titles = " and ".join(repr(self._titles[position]) for position, _ in found)
            raise self.error(self.header_line, f"{titles} could each be the {name}; rename all but one")
        return found[0] if found else None

    def numbers(self, position: int, name: str, advice: str = "") -> list[float]:
        for line, cells in self.rows:
            if not _NUMBER.fullmatch(cell := cells[position]):
                raise self.error(line, f"{name} should be a number, not {cell[:40]!r}{advice}")
            if _MAYBE_GROUPED.fullmatch(cell) and cell[-4] != self._decimal_mark:
                raise self.error(line, f"{cell!r} may have a thousands separator; save the file without them")
        return [float(cells[position].replace(",", ".")) for _, cells in self.rows]

    @cached_property
    def _decimal_mark(self) -> str:
        """The file's other numbers tell whether 1,250 has a decimal comma. If they have both marks, so has this."""
        cells = {cell for _, cells in self.rows for cell in cells}
        plain = " ".join(cell for cell in cells if _NUMBER.fullmatch(cell) and not _MAYBE_GROUPED.fullmatch(cell))
        return "".join(mark for mark in ".," if mark in plain) or ("," if self._separator == ";" else ".")

    def _matches(self, titles: list[str], name: str) -> Iterator[tuple[int, str]]:
        pattern = rf"(?:{self._wanted[name]})(?: ?[(\[](.*)[)\]])?"
        for position, title in enumerate(titles):
            if match := re.fullmatch(pattern, re.sub(r"[\s_./-]+", " ", title.lower())):
                yield position, "".join(match.groups("")).strip()

    def _headers(self, lines: list[str], bare: list[str]) -> Iterator[tuple[tuple[int, int], int, str, list[str]]]:
        """Each way to read a line as the header: how well it fits, its number, its separator and its titles."""
        for at, line in enumerate(lines[:MAX_TITLE_LINES]):
            for separator in ";\t,| ":
                titles = [title.rstrip(",") for title in _cells(bare[at] or _COMMENT_START.sub("", line), separator)]
                found = [list(self._matches(titles, name)) for name in self._wanted]
                below = _cells(next(filter(str.strip, bare[at + 1 : at + MAX_TITLE_LINES]), ""), separator)
                # numpy writes its header as a comment, which unlike a remark has a title for each cell below.
                if any(found) and (bare[at] or len(titles) == len(below)) and not any(map(_NUMBER.fullmatch, titles)):
                    fit = sum(map(bool, found)), sum(bool(unit) for each in found for _, unit in each)
                    yield fit, at + 1, separator if len(titles) > 1 else " ", titles
            if len(cells := re.findall(r"[^\s;,|]+", bare[at])) > 1 and all(map(_NUMBER.fullmatch, cells)):
                return

    def _split(self, lines: list[str], offset: int) -> Iterator[Row]:
        if self._separator == " ":
            yield from ((number, _cells(line, " ")) for number, line in enumerate(lines, offset + 1))
            return
        reader, line = csv.reader(lines, delimiter=self._separator, skipinitialspace=True, strict=True), offset + 1
        try:
            for cells in reader:
                yield line, [cell.strip().strip("'") for cell in cells]
                line = offset + reader.line_num + 1
        except csv.Error as error:
            raise self.error(line, f"a quoted cell is not closed properly ({error})") from None

    def _fit_rows(self) -> None:
        """A cell too many or too few would move the others into the wrong columns."""
        self.rows = [row for row in self.rows if row[1] != self._titles]
        titled = [position for position, title in enumerate(self._titles) if title]
        width = titled[-1] + 1
        counts, commas = {len(cells) for _, cells in self.rows}, self._separator == ","
        # Every row may end in untitled columns, unless a decimal comma or a row's number may be what made them.
        untitled = not commas and len(counts) == 1 and not (counts == {width + 1} and self._seem_numbered())
        # Where the last cell may be empty, an empty one more may have been pushed there by a comma in a number.
        most = min(counts, default=0) if commas and not all(any(cells[width - 1 :]) for _, cells in self.rows) else inf
        for line, cells in self.rows:
            filled = list(filter(None, cells))
            if self._separator == "\t" and len(cells) != len(self._titles) and len(filled) == len(titled):
                cells[:] = [filled.pop(0) if title else "" for title in self._titles]  # Runs of tabs line them up.
            if not width <= len(cells) <= max(most, width) or (any(cells[width:]) and not untitled):
                raise self.error(line, f"the header has {width} columns, but this row has {len(cells)}")

    def _seem_numbered(self) -> bool:
        """pandas and R put a number before each row, and no title above it. It counts up, with gaps after a filter."""
        if not all(cells[0].isdecimal() for _, cells in self.rows):
            return False
        numbers, seconds = [int(cells[0][:20]) for _, cells in self.rows], [cells[1] for _, cells in self.rows]
        if numbers[0] <= 1 and numbers == list(range(numbers[0], numbers[0] + len(numbers))):
            return True
        # The next column would then be the time or the frame, which rises too.
        rising = sorted(seconds, key=lambda cell: float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else inf)
        return numbers == sorted(set(numbers)) and seconds == rising and len(set(seconds)) > 1


def read_lines(path: str | os.PathLike[str]) -> list[str]:
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from None
    lines = re.split("\r\n?|\n", data.decode(json.detect_encoding(data), errors="replace").rstrip("\x1a"))
    if any("\0" in line for line in lines):
        raise ConfigError(f"{path} is not a text file; save it as CSV")
    return lines


def _cells(line: str, separator: str) -> list[str]:
    """Of one line, leniently: it may be a title."""
    if separator == " ":
        return [word.strip("\"'") for word in _WORD.findall(line)]
    cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True))
    return [cell.strip().strip("'") for cell in cells]
