"""Recordings of real links."""

from __future__ import annotations

import bisect
import os
import re
from dataclasses import dataclass, field
from itertools import dropwhile

from tickwire.errors import ConfigError
from tickwire.transport.textfile import is_number, read_rows

OPPORTUNITY_BYTES = 1500
_DELAY_COLUMNS = ("delay", "rtt", "ping", "latency")
_TIME_COLUMNS = ("pubtime", "time", "timestamp")
_DIGITS = re.compile(r"\d[\d\s.,']*")
"""A row that starts so is data that cannot be read, and not a title to pass over."""
_SHORTEST_S = 1e-6
_UNITS_S = {"": 1e-3, "ms": 1e-3, "s": 1.0, "us": 1e-6}


@dataclass(frozen=True)
class CapacityTrace:
    """Mahimahi's format: the moments at which 1,500 bytes may cross. It repeats after the last."""

    times_s: tuple[float, ...] = field(repr=False)

    def index_at(self, elapsed_s: float) -> int:
        """The first opportunity at or after a moment, counted over all repeats."""
        repeats, offset_s = divmod(elapsed_s, self.times_s[-1])
        return int(repeats) * len(self.times_s) + bisect.bisect_left(self.times_s, offset_s)

    def time_of(self, index: int) -> float:
        repeats, position = divmod(index, len(self.times_s))
        return repeats * self.times_s[-1] + self.times_s[position]


@dataclass(frozen=True)
class DelayTrace:
    """Round-trip times, and when each was measured. It repeats after the last."""

    times_s: tuple[float, ...] = field(repr=False)
    round_trips_s: tuple[float, ...] = field(repr=False)

    def one_way_s(self, elapsed_s: float) -> float:
        return self.round_trips_s[bisect.bisect_right(self.times_s, elapsed_s % self.times_s[-1]) - 1] / 2


def read_trace(path: str | os.PathLike[str]) -> CapacityTrace | DelayTrace:
    rows = read_rows(path)
    data = list(dropwhile(lambda row: not (is_number(row[1][0]) or _DIGITS.fullmatch(row[1][0])), rows))
    for _, header in reversed(rows[: len(rows) - len(data)]):
        delay, time = _find_column(header, _DELAY_COLUMNS), _find_column(header, _TIME_COLUMNS)
        if delay and time:
            times_s = _rising(path, data, *time)
            return DelayTrace(tuple(t - times_s[0] for t in times_s), _column(path, data, *delay))
    for number, cells in data:
        if len(cells) > 1:
            raise ConfigError(
                f"{path}, line {number}: expected one millisecond a line (a Mahimahi trace), "
                "or columns under a header that names time(ms) and delay(ms)"
            )
    return CapacityTrace(_rising(path, data, 0, 1e-3))


def _find_column(header: list[str], names: tuple[str, ...]) -> tuple[int, float] | None:
    """The position of a column and the seconds in its unit."""
    titles: list[str] = []
    for cell in header:
        if titles and cell[:1] in ("(", "["):
            titles[-1] += cell  # "delay (ms)" was split at its space.
        else:
            titles.append(cell)
    for position, title in enumerate(re.sub("[^a-z]", "", title.lower()) for title in titles):
        for name in names:
            if title.startswith(name) and title[len(name) :] in _UNITS_S:
                return position, _UNITS_S[title[len(name) :]]
    return None


def _column(path: object, rows: list[tuple[int, list[str]]], position: int, unit_s: float) -> tuple[float, ...]:
    for number, cells in rows:
        cell = cells[position] if position < len(cells) else ""
        if not is_number(cell) or float(cell) < 0:
            raise ConfigError(f"{path}, line {number}: column {position + 1} should be a time, not {cell!r}")
    return tuple(float(cells[position]) * unit_s for _, cells in rows)


def _rising(path: object, rows: list[tuple[int, list[str]]], position: int, unit_s: float) -> tuple[float, ...]:
    times_s = _column(path, rows, position, unit_s)
    for (number, _), earlier, later in zip(rows[1:], times_s, times_s[1:], strict=False):
        if later < earlier:
            raise ConfigError(f"{path}, line {number}: time goes backwards")
    if not times_s or times_s[-1] - (times_s[0] if len(rows[0][1]) > 1 else 0) < _SHORTEST_S:
        raise ConfigError(f"{path} is not a trace: it covers no time")
    return times_s
