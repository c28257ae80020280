"""An actor on its way from one timeline to the other.

One that has become predicted has a known path up to the present, so it is drawn on that, catching up in time. One that
is predicted no longer is drawn on a forecast of its path, falling back in time. Where the two timelines disagree, it is
drawn on the line from where it was to where it is.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from tickwire.fading import Fade
from tickwire.schema import Quat
from tickwire.schema.vectors import turn_between, turned
from tickwire.world.storage.layout import Part


def difference(part: Part, new: Any, old: Any) -> Any:
    if isinstance(new, Quat):
        return turn_between(old, new)
    turn = getattr(part.kind, "turn", None)
    return math.remainder(new - old, turn) if turn else new - old


def spins(part: Part, value: Any) -> bool:
    """What spins comes round to where it was again, and has no floor to go through."""
    return isinstance(value, Quat) or bool(getattr(part.kind, "turn", None))


def moved(value: Any, by: Any) -> Any:
    return turned(value, by) if isinstance(value, Quat) else value + by


def dot(a: Any, b: Any) -> float:
    return float(a.dot(b) if isinstance(a, tuple) else a * b)  # type: ignore[attr-defined]


class Forecast(NamedTuple):
    first_tick: int
    paths: dict[Part, list[Any]]
    """Each predicted smooth field, in that tick and those after it."""

    def _at(self, part: Part, tick: float) -> Any:
        path = self.paths[part]
        at = min(max(tick - self.first_tick, 0), len(path) - 1)
        before, after = path[math.floor(at)], path[math.ceil(at)]
        return moved(before, difference(part, after, before) * (at % 1))

    def lead_of(self, drawn: dict[Part, Any], tick: float, most_ticks: float) -> float:
        """How far after a tick it is nearest to where it was drawn. That is less if the prediction was behind."""

        def squared_gap(lead: float) -> float:
            gaps = [difference(part, drawn[part], self._at(part, tick + lead)) for part in self.paths if part in drawn]
            return sum(dot(gap, gap) for gap in gaps)

        return min((most_ticks - less for less in range(math.floor(most_ticks) + 1)), key=squared_gap)

    def ahead_of(self, part: Part, known: Any, tick: float, lead_ticks: float) -> Any:
        """A field so many ticks after one for which it is `known`. What the forecast has wrong there is made up for."""
        if part not in self.paths or tick + lead_ticks <= self.first_tick:
            return known
        ahead = self._at(part, tick + lead_ticks)
        if tick <= self.first_tick:
            return ahead
        value = moved(ahead, difference(part, known, self._at(part, tick)))
        if spins(part, value):
            return value
        # But not beyond both, where there may be a floor.
        if isinstance(value, tuple):
            return tuple.__new__(type(value), [sorted(each)[1] for each in zip(known, value, ahead, strict=True)])
        return sorted((known, value, ahead))[1]


class Crossing:
    def __init__(self, lag_ticks: float, duration_s: float, is_bounded: bool) -> None:
        """A change of update rate is not `is_bounded`: the actor would halt each time that it is sent less often."""
        self.lag = Fade(lag_ticks, duration_s)
        """How many ticks behind the predicted present it is drawn."""
        self.lead = Fade(0.0, 0.0)
        """How many ticks ahead of its delayed timeline it is drawn, on its `forecast`."""
        self.forecast: Forecast | None = None
        self._is_bounded = is_bounded
        self._gaps: dict[Part, tuple[Any, Fade[Any]]] = {}
        """Where each field was drawn, and what is still hidden of the way from there to its path."""

    @property
    def done(self) -> bool:
        return self.lag.done and all(fade.done for _, fade in self._gaps.values())

    def hide(self, part: Part, drawn: Any, on_path: Any, duration_s: float) -> None:
        self._gaps[part] = drawn, Fade(difference(part, drawn, on_path), duration_s)

    def advance(self, elapsed_s: float) -> None:
        self.lag.advance(elapsed_s)
        self.lead.advance(elapsed_s)
        for _, fade in self._gaps.values():
            fade.advance(elapsed_s)

    def value(self, part: Part, on_path: Any) -> Any:
        if on_path is None or part not in self._gaps:
            return on_path
        drawn, fade = self._gaps[part]
        if not self._is_bounded or spins(part, drawn):
            return moved(on_path, fade.offset)
        back = drawn - on_path
        along = dot(fade.offset, back)
        return on_path + back * min(along / dot(back, back), 1.0) if along > 0 else on_path
