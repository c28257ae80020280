"""Records as JSON Lines, or as CSV that is safe to open in a spreadsheet."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable
from typing import Any, TextIO

import msgspec

from tickwire.logs import escape, escape_json
from tickwire.replay.records import Record

COLUMNS = ("tick", "time_s", "event", "name", "id", "field", "value")
_LINE = re.compile(r"[^\t\r\n]+")
# Where a cell can begin: at the start, or after what a spreadsheet with other settings would split on.
_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[\s\x00-\x1f\ufeff"]*[=+\-@\uff1d\uff0b\uff0d\uff20])|^(?=[\t\r'])""")


def as_json(value: Any) -> str:
    """Bytes become base64, and nothing in the text can drive a terminal."""
    return escape_json(msgspec.json.encode(value).decode())


def write_json_lines(records: Iterable[Record], out: TextIO) -> None:
    """One record a line, with its text exactly as it was. Bytes are base64."""
    for record in records:
        out.write(as_json(record) + "\n")


def write_csv(records: Iterable[Record], out: TextIO) -> None:
    r"""A row for each value, so that one set of columns fits every game.

    Open `out` with `newline=""`, and for Excel with `encoding="utf-8-sig"`.

    Where text could start a formula in a spreadsheet (`=`, `+`, `-` or `@`, at the start or after a semicolon, tab or
    line break), a `'` is put in front. Control characters other than tabs and line breaks are spelt out, as in `\x1b`.
    """
    writer = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(COLUMNS)
    for record in records:
        start = record["tick"], record["time_s"], record["event"], _cell(record["name"]), record["id"]
        rows = [(*start, _cell(field), _cell(value)) for field, value in record["values"].items()]
        writer.writerows(rows or [(*start, None, None)])


def _cell(value: Any) -> str | float | None:
    if value is None or type(value) in (int, float):
        number: float | None = value
        return number
    text = value if isinstance(value, str) else as_json(value)
    text = _LINE.sub(lambda line: escape(line[0]), text.strip('"') if isinstance(value, bytes) else text)
    return _FORMULA.sub(r"\g<0>'", text)
