"""Recordings of real links."""

from __future__ import annotations

import bisect
import os
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime

from tickwire.errors import ConfigError
from tickwire.transport.tables import Table, read_lines

OPPORTUNITY_BYTES = 1500
_SHORTEST_S, _LATEST_START_S = 1e-6, 3600.0
_UNITS_S = {
    "s|secs?|seconds?": 1.0,
    "ms|msecs?|millis|milliseconds?": 1e-3,
    "[u\u00b5\u03bc]s(?:ecs?)?|micros|microseconds?": 1e-6,
    "ns|nsecs?|nanos|nanoseconds?": 1e-9,
}
# "pings" is a plural, and "ping_s" is in seconds.
_UNIT = f"(?:(?: in | |(?!s$))({'|'.join(_UNITS_S)}))?"
_COLUMNS = {
    "time": f"(?:(?:pub ?|date ?|elapsed ?)?time(?: ?stamp)?|elapsed){_UNIT}",
    "delay": f"(?:delay|rtt|ping|latency|round ?trip(?: ?time)?){_UNIT}",
}
_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d.*")
_PING_REPLY = re.compile(r"(?i)\b(icmp_seq|ttl)=\d.* time[=<]|[=<]\d+ ?ms ttl=\d|: time[=<]\d+ms")
_LOST = "; for a lost ping, leave the cell empty"
_FORMS = "a trace has one whole millisecond a line (Mahimahi), or a header that names time(ms) and delay(ms)"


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
    lines = read_lines(path)
    try:
        return _trace(Table(path, _COLUMNS))
    except ConfigError:
        if not any(map(_PING_REPLY.search, lines)):
            raise
    # It seldom says when each ping was sent, and a guess at the interval would stretch the trace.
    raise ConfigError(f"{path} is the output of ping; make it a table with the header time(s),rtt(ms) and a row a ping")


def _trace(table: Table) -> CapacityTrace | DelayTrace:
    time, delay = table.find("time"), table.find("delay")
    if time and delay:
        table.rows = [row for row in table.rows if row[1][delay[0]]]  # A lost ping measured nothing.
        if not table.rows:
            raise table.error(table.header_line, "no row under this header has a delay")
        moments_s = _moments(table, time[0])
        times = moments_s or table.numbers(time[0], "the time")
        delays = table.numbers(delay[0], "the delay", _LOST)
        times_s = moments_s or _seconds(table, "time", times, time[1])
        round_trips_s = _seconds(table, "delay", delays, delay[1], _LOST)
        return DelayTrace(_rising(table, [time_s - times_s[0] for time_s in times_s]), tuple(round_trips_s))
    if delay or (time and (not time[1] or any(any(cells[1:]) for _, cells in table.rows))):
        raise table.error(table.header_line, f"the header has no {'time' if delay else 'delay'} column; {_FORMS}")
    for line, cells in table.rows:
        if any(cells[1:]) or not (time or re.fullmatch(r"\d+(\.0|\.00|\.0{4,})?|\d(\.\d+)?[eE][-+]?\d+", cells[0])):
            raise table.error(line, f"cannot read {' '.join(cells)[:60]!r}: {_FORMS}; start any title with #")
    times_s = _seconds(table, "time", table.numbers(0, "the time"), time[1] if time else "ms")
    if times_s and times_s[0] > _LATEST_START_S:
        raise table.error(table.rows[0][0], f"nothing could cross for {times_s[0]:,.0f} s; count the times from 0")
    return CapacityTrace(_rising(table, times_s, f"; {_FORMS}"))


def _seconds(table: Table, name: str, values: list[float], unit: str, advice: str = "") -> list[float]:
    unit_s = next((unit_s for names, unit_s in _UNITS_S.items() if re.fullmatch(names, unit)), None)
    if unit_s is None:
        fault = f"has the unknown unit {unit!r}" if unit else "has no unit"
        raise table.error(table.header_line, f"the {name} column {fault}; title it {name}(s), {name}(ms) or {name}(us)")
    for (line, _), value in zip(table.rows, values, strict=True):
        if not 0 <= value < 1e30:
            raise table.error(line, f"the {name} cannot be {value:g}{advice}")
    return [value * unit_s for value in values]


def _moments(table: Table, position: int) -> list[float]:
    """A column of ISO 8601 times, with or without dates. It is empty if the column holds numbers."""
    if ":" not in table.rows[0][1][position]:
        return []
    moments, forms = [], set()
    for line, cells in table.rows:
        try:
            if not (match := _MOMENT.fullmatch(cell := cells[position])):
                raise ValueError
            moment = datetime.fromisoformat(cell if match[1] else f"2000-01-01T{cell}")
        except ValueError:
            raise table.error(line, f"the time should be written as 2024-05-31T14:30:00.5, not {cell[:40]!r}") from None
        forms.add((match[1] is None, moment.tzinfo is None))
        if len(forms) > 1:
            raise table.error(line, "some times have a date or a time zone, and others do not")
        moments.append(moment.replace(tzinfo=moment.tzinfo or UTC))
    return [(moment - moments[0]).total_seconds() for moment in moments]


def _rising(table: Table, times_s: list[float], advice: str = "") -> tuple[float, ...]:
    for (line, _), earlier, later in zip(table.rows[1:], times_s, times_s[1:], strict=False):
        if later < earlier:
            raise table.error(line, f"time goes backwards{advice}")
    if not times_s or times_s[-1] < _SHORTEST_S:
        raise ConfigError(f"{table.path} is not a trace: it covers no time")
    return tuple(times_s)
