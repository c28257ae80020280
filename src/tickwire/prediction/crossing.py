"""An actor on its way from one timeline to the other.

One that has become predicted has a known path up to the present, so it is drawn on that, catching up in time. One that
is predicted no longer was drawn past all that is known of it, so it waits there for its new timeline. Where the two
timelines disagree, it is drawn on the line from where it was to where it is.
"""

from __future__ import annotations

import math
from typing import Any

from tickwire.fading import Fade
from tickwire.schema import Quat
from tickwire.schema.vectors import turn_between, turned
from tickwire.world.storage.layout import Part


def difference(part: Part, new: Any, old: Any) -> Any:
    if isinstance(new, Quat):
        return turn_between(old, new)
    turn = getattr(part.kind, "turn", None)
    return math.remainder(new - old, turn) if turn else new - old


def moved(value: Any, by: Any) -> Any:
    return turned(value, by) if isinstance(value, Quat) else value + by


def dot(a: Any, b: Any) -> float:
    return float(a.dot(b) if isinstance(a, tuple) else a * b)  # type: ignore[attr-defined]


class Crossing:
    def __init__(self, lag_ticks: float, duration_s: float, is_bounded: bool) -> None:
        """A change of update rate is not `is_bounded`: the actor would halt each time that it is sent less often."""
        self.lag = Fade(lag_ticks, duration_s)
        """How many ticks behind the predicted present it is drawn."""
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
        for _, fade in self._gaps.values():
            fade.advance(elapsed_s)

    def value(self, part: Part, on_path: Any) -> Any:
        if on_path is None or part not in self._gaps:
            return on_path
        drawn, fade = self._gaps[part]
        # What spins comes round to where it was drawn again, and has no floor to go through.
        if not self._is_bounded or isinstance(drawn, Quat) or getattr(part.kind, "turn", None):
            return moved(on_path, fade.offset)
        back = drawn - on_path
        along = dot(fade.offset, back)
        return on_path + back * min(along / dot(back, back), 1.0) if along > 0 else on_path
