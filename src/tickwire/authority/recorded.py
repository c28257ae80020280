"""Hosted bodies in a replay.

Uploads are recorded as unevenly as they reached the server, some before their tick and some after it. So a body is
drawn between the two states whose `state_tick` is around the moment that is shown, wherever in the file those are.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from tickwire.authority.referee import MAX_AHEAD_S, MAX_GAP_S
from tickwire.physics import RigidBody
from tickwire.schema import Quat, Vec3
from tickwire.session import Event

if TYPE_CHECKING:
    from tickwire.replay.window import Version, Window

FIELDS = "state_tick", "asleep", "position", "rotation"


class Pose(NamedTuple):
    tick: int
    version: Version
    asleep: bool
    position: list[float]
    rotation: list[float]


class RecordedBodies:
    def __init__(self, world: Any, time_s: Callable[[], float]) -> None:
        stage = world.__store__.prediction
        self._world, self._time_s, self._tick_rate = world, time_s, stage.tick_rate
        self._drawn_by = stage.smoothing.drawn_by
        self._window: Window = stage.window(RigidBody, FIELDS, MAX_AHEAD_S, MAX_GAP_S + MAX_AHEAD_S)
        self._bodies: list[RigidBody] | None = None

    def follow(self, jumped: bool) -> list[Event]:
        (self._window.jump if jumped or self._bodies is None else self._window.advance)(self._world.__store__.tick)
        if (bodies := list(self._world.all(RigidBody))) != self._bodies:
            for body in self._bodies or ():
                del self._drawn_by[body]
            self._drawn_by.update({body: partial(self._drawn, body.id) for body in bodies})
            self._bodies = bodies
        return []

    def _drawn(self, id: int, field: str) -> Vec3 | Quat | None:
        if field not in ("position", "rotation") or not (versions := self._window.versions.get(id)):
            return None
        tick = round(self._time_s() * self._tick_rate, 6)
        old, new = _around(versions, tick)
        share = self._share(old, new, tick)
        if field == "position":
            return Vec3(old.position).lerp(new.position, share)
        return Quat(old.rotation).slerp(Quat(new.rotation), share)

    def _share(self, old: Pose, new: Pose, tick: float) -> float:
        """Of the way from one to the other. Across uploads that were lost, the body is taken to have gone straight."""
        if old is new or old.version.teleports != new.version.teleports:
            return 0.0
        longest = new.version.interval + (0 if old.asleep else MAX_GAP_S * self._tick_rate)
        began = max(old.tick, new.tick - longest)
        return max(tick - began, 0.0) / (new.tick - began)


def _around(versions: Iterable[Version], tick: float) -> tuple[Pose, Pose]:
    """The last state up to `tick` and the first after it. If one is missing, the other is given twice."""
    old = new = None
    for version in versions:
        if new is not None and version.tick > new.tick + 1:
            break
        state_tick = version.values[0] or version.tick  # A body has none until physics has seen it.
        # The server overrules a host that runs ahead, so a later version may replace those before it.
        if state_tick <= tick:
            old, new = Pose(state_tick, version, *version.values[1:]), None
        elif new is None or state_tick <= new.tick:
            new = Pose(state_tick, version, *version.values[1:])
    known = old or new
    assert known is not None
    return known, new or known
