"""Reading the small text files that people save by hand."""

import codecs
import os
import re
from collections.abc import Iterator
from pathlib import Path

from tickwire.errors import ConfigError

_SEPARATOR = re.compile(r"\s*[,;\t]\s*|\s+")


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


def read_rows(path: str | os.PathLike[str]) -> Iterator[tuple[int, list[str]]]:
    """Line numbers and cells, split at commas, semicolons, tabs or spaces. Blank lines and # comments are left out."""
    for number, line in enumerate(read_text(path).splitlines(), 1):
        line = line.partition("#")[0].strip()
        # With semicolons or tabs between the cells, a comma can only be a decimal mark.
        if ";" in line or "\t" in line:
            line = re.sub(r"(?<=\d),(?=\d)", ".", line)
        cells = [cell.strip("\"'") for cell in _SEPARATOR.split(line)]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield number, cells


def is_number(cell: str) -> bool:
    try:
        return abs(float(cell)) < float("inf")
    except ValueError:
        return False
