"""Recorded pedestrians, in the formats of the ETH and UCY data sets."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tickwire.errors import ConfigError
from tickwire.transport.tables import Table

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

FRAME_RATE = 25
NEEDED = {
    "frame": "frame(?: ?(?:id|no|number))?",
    "id": "(?:(?:ped|pedestrian|person|track|agent) ?)?id",
    "x": "(?:pos ?|position ?)?x(?: (m|cm|mm))?",
    "y": "(?:pos ?|position ?)?y(?: (m|cm|mm))?",
}
"""The columns, and the titles that each may have."""
UNITS_M = dict.fromkeys(("", "m", "metres", "meters"), 1.0) | {"cm": 0.01, "mm": 0.001}
LAYOUTS = {4: tuple(NEEDED), 8: ("frame", "id", "x", "z", "y", "vx", "vz", "vy")}
"""The columns of a file without a header, by their count."""
MAX_VALUE = 1e9


class Tracks:
    """People are numbered from 0, and time starts at the first sample."""

    def __init__(self, samples: Floats) -> None:
        """`samples` has the `NEEDED` columns, and its rows may come in any order."""
        samples = samples[np.lexsort((samples[:, 0], samples[:, 1]))]
        _, firsts, people = np.unique(samples[:, 1], return_index=True, return_inverse=True)
        times_s = (samples[:, 0] - samples[:, 0].min()) / FRAME_RATE
        self.points = samples[:, 2:]
        self.paths = np.split(self.points, firsts[1:])
        self.duration_s = float(times_s.max())
        self._starts_s, self._ends_s = times_s[firsts], np.maximum.reduceat(times_s, firsts)
        # With the tracks laid end to end on one time axis, one interpolation places everybody.
        self._spacing_s = self.duration_s + 1
        self._axis_s = people * self._spacing_s + times_s

    def present(self, time_s: float) -> Ints:
        return np.flatnonzero((self._starts_s <= time_s) & (time_s <= self._ends_s))

    def positions(self, people: Ints, time_s: float) -> Floats:
        """Outside their own track, people stand at its nearer end."""
        at_s = people * self._spacing_s + np.clip(time_s, self._starts_s[people], self._ends_s[people])
        return np.column_stack([np.interp(at_s, self._axis_s, values) for values in self.points.T])


def read_tracks(path: Path) -> Tracks:
    table = Table(path, NEEDED)
    if not table.rows:
        raise ConfigError(f"{path} has no tracks: no line holds the numbers {', '.join(NEEDED)}")
    layout = () if table.header_line else _layout(table)
    columns = [_column(table, name, (layout.index(name), "") if layout else table.find(name)) for name in NEEDED]
    samples: dict[tuple[float, float], list[float]] = {}
    for (line, _), *sample in zip(table.rows, *columns, strict=True):
        if samples.setdefault((sample[0], sample[1]), sample) != sample:
            raise table.error(line, f"id {sample[1]:g} has another position in frame {sample[0]:g}")
    tracks = Tracks(np.array(list(samples.values())))
    if not tracks.duration_s:
        raise ConfigError(f"{path} covers no time: every line has the same frame")
    return tracks


def _layout(table: Table) -> tuple[str, ...]:
    """The columns of a file that has no header."""
    table.numbers(0, "the frame", f"; a header names {', '.join(NEEDED)}, and a title with no header starts with #")
    counts = [max(place for place, cell in enumerate(cells, 1) if cell) for _, cells in table.rows]
    for (line, _), count in zip(table.rows, counts, strict=True):
        if count != counts[0] or count not in LAYOUTS:
            known = " or ".join(f"{count} ({', '.join(names)})" for count, names in LAYOUTS.items())
            raise table.error(line, f"found {count} columns; with no header to name them, all rows have {known}")
    return LAYOUTS[counts[0]]


def _column(table: Table, name: str, found: tuple[int, str] | None) -> list[float]:
    if found is None:
        raise table.error(table.header_line, f"the header has no {name} column; it needs {', '.join(NEEDED)}")
    (position, unit), is_count = found, name in ("frame", "id")
    if unit not in (("",) if is_count else UNITS_M):
        raise table.error(table.header_line, f"{name} cannot be in {unit!r}; frames are counted, and x and y are in m")
    values = table.numbers(position, name)
    for (line, cells), value in zip(table.rows, values, strict=True):
        if abs(value) > MAX_VALUE:
            raise table.error(line, f"{name} is {cells[position]}, beyond the limit of {MAX_VALUE:,.0f}")
        if is_count and value % 1:
            raise table.error(line, f"{name} should be a whole number, not {cells[position]}")
    return [value * UNITS_M[unit] for value in values]
