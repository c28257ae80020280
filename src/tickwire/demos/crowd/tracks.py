"""Recorded pedestrians, in the formats of the ETH and UCY data sets."""

from __future__ import annotations

import re
from itertools import dropwhile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tickwire.errors import ConfigError
from tickwire.transport.textfile import is_number, read_rows

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

FRAME_RATE = 25
NEEDED = ("frame", "id", "x", "y")
LAYOUTS = {4: NEEDED, 8: ("frame", "id", "x", "z", "y", "vx", "vz", "vy")}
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
    rows = list(read_rows(path))
    data = list(dropwhile(lambda row: sum(map(is_number, row[1][:2])) < 2, rows))
    if not data:
        raise ConfigError(f"{path} has no tracks: no line holds the numbers {', '.join(NEEDED)}")
    names = _column_names(path, [cells for _, cells in rows[: len(rows) - len(data)]], *data[0])
    places = [names.index(name) for name in NEEDED]
    # Unused columns at the end may be empty, but only throughout: elsewhere a missing cell would shift the rest.
    names = names[: max(len(data[0][1]), max(places) + 1)]
    samples: dict[tuple[float, float], list[float]] = {}
    for number, cells in data:
        if len(cells) != len(names):
            raise ConfigError(f"{path}, line {number}: expected the columns {', '.join(names)}, but found {len(cells)}")
        sample = [_number(f"{path}, line {number}: {names[place]}", cells[place]) for place in places]
        if samples.setdefault((sample[0], sample[1]), sample) != sample:
            raise ConfigError(f"{path}, line {number}: id {sample[1]:g} has another position in frame {sample[0]:g}")
    tracks = Tracks(np.array(list(samples.values())))
    if not tracks.duration_s:
        raise ConfigError(f"{path} covers no time: every line has the same frame")
    return tracks


def _column_names(path: Path, above: list[list[str]], number: int, first: list[str]) -> tuple[str, ...]:
    for cells in reversed(above):
        # Units go, as in "x (m)", which was split at its space.
        names = tuple(re.sub(r"[(\[].*", "", cell).lower() for cell in cells if not cell.startswith(("(", "[")))
        if set(NEEDED) <= set(names):
            return names
    if len(first) not in LAYOUTS:
        known = " or ".join(f"{count} ({', '.join(names)})" for count, names in LAYOUTS.items())
        raise ConfigError(f"{path}, line {number}: found {len(first)} columns; without a header there must be {known}")
    return LAYOUTS[len(first)]


def _number(where: str, cell: str) -> float:
    if not is_number(cell):
        raise ConfigError(f"{where} should be a number, not {cell!r}")
    if abs(float(cell)) > MAX_VALUE:
        raise ConfigError(f"{where} is {cell}, beyond the limit of {MAX_VALUE:,.0f}")
    return float(cell)
