"""Hosted bodies in a replay.

Uploads are recorded as unevenly as they reached the server. So bodies are drawn by the ticks that their states belong
to, a little in the past.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

from tickwire.physics import RigidBody
from tickwire.physics.state import BodyState
from tickwire.replication.storage.layout import TELEPORT_MASK, TELEPORT_SHIFT
from tickwire.session import Event

DELAY_S = 0.3
MAX_CARRY_S = 0.5
KEPT_STATES = 64


class Trail:
    def __init__(self, teleports: int) -> None:
        self.teleports = teleports
        self.states: deque[tuple[float, BodyState]] = deque(maxlen=KEPT_STATES)

    def add(self, time_s: float, state: BodyState) -> None:
        while self.states and self.states[-1][0] >= time_s:
            self.states.pop()
        self.states.append((time_s, state))

    def pose(self, time_s: float) -> BodyState:
        later = None
        for began_s, state in reversed(self.states):
            if began_s > time_s:
                later = began_s, state
            elif later is None or state.asleep:
                return state.carried(min(time_s - began_s, MAX_CARRY_S))
            else:
                share = (time_s - began_s) / (later[0] - began_s)
                position = state.position + (later[1].position - state.position) * share
                return state._replace(position=position, rotation=state.rotation.slerp(later[1].rotation, share))
        return self.states[0][1]


class RecordedBodies:
    def __init__(self, world: Any, time_s: Callable[[], float]) -> None:
        self._world, self._time_s = world, time_s
        self._drawn_by = world._foresight.smoothing.drawn_by
        self._trails: dict[RigidBody, Trail] = {}

    def follow(self, jumped: bool) -> list[Event]:
        former, self._trails = self._trails, {}
        for body in former:
            del self._drawn_by[body]
        for body in self._world.all(RigidBody):
            time_s, state = body.state_tick / self._world._foresight.tick_rate, body.authoritative_state
            trail, teleports = former.get(body), body._link >> TELEPORT_SHIFT & TELEPORT_MASK
            if jumped or trail is None or trail.teleports != teleports:
                trail = Trail(teleports)
                if jumped:
                    trail.add(time_s - MAX_CARRY_S, state.carried(-MAX_CARRY_S))
            trail.add(time_s, state)
            self._trails[body], self._drawn_by[body] = trail, partial(self._drawn, trail)
        return []

    def _drawn(self, trail: Trail, field: str) -> Any:
        return getattr(trail.pose(self._time_s() - DELAY_S), field) if field in ("position", "rotation") else None
