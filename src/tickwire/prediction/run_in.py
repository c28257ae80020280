"""The last stretch of a predicted actor that ends while its picture is still behind, as it is after a pause.

Its despawn waits for the picture. That goes straight to the end and does not slow down, as a fading correction would.
"""

from __future__ import annotations

from typing import Any

from tickwire.prediction.crossing import difference, dot, moved
from tickwire.prediction.track import Track
from tickwire.schema import Quat
from tickwire.world.storage.layout import Part

HASTE = 2.0
"""It goes this many times as fast as the actor did."""


def ticks_to_go(track: Track, drawn: dict[Part, Any]) -> float:
    """How long the picture needs to reach the place where the actor has ended. Turning is not waited for."""
    ticks = [0.0]
    for part, value in drawn.items():
        if isinstance(value, Quat) or getattr(part.kind, "turn", None):
            continue
        first, second, end = (track.drawing.value_at(part, max(track.ended_at - n, track.first)) for n in (2, 1, 0))
        stride = max(second - first, end - second, key=lambda each: dot(each, each))  # The end may cut the last short.
        if squared := dot(stride, stride):
            ticks.append(dot(end - value, stride) / squared / HASTE)
    return max(ticks)


class RunIn:
    def __init__(self, track: Track, drawn: dict[Part, Any], view_tick: float, ticks: float) -> None:
        self._began_at, self._ticks = view_tick, ticks
        self.ways = {
            part: (value, difference(part, track.drawing.value_at(part, track.ended_at), value))
            for part, value in drawn.items()
        }

    def value(self, part: Part, view_tick: float) -> Any:
        start, way = self.ways[part]
        return moved(start, way * min(max((view_tick - self._began_at) / self._ticks, 0.0), 1.0))
