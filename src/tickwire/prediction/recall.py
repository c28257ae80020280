"""Lag compensation for predicted actors.

A tick's `simulate` finds them as the last tick left them, but the player aimed at a picture between two earlier ticks.
So an input says how old that picture was, and a rewind blends the same two states on both sides. A client has them in
its tracks. The server keeps a `Trail`, since its history is rounded and may leave ticks out.
"""

from __future__ import annotations

import math
from collections import deque
from typing import Any, NamedTuple

from tickwire.prediction.track import Track
from tickwire.schema import Quat
from tickwire.world import Actor, Handle
from tickwire.world.storage.layout import OWNER_SHIFT, POSSESSED, Part, teleports_of
from tickwire.world.storage.table import Table

Pose = dict[Part, Any]


def moving_parts(layout: Any) -> list[Part]:
    return [part for part in layout.smooth if part.bit & layout.predicted_mask]


def is_target(handle: Handle, player_id: int) -> bool:
    """Of a predicted actor. A player shoots from the present, with their pawn and with what that moves."""
    if handle.link >> OWNER_SHIFT != player_id:
        return True
    return handle.spec.has_step and not (handle.link & POSSESSED or handle.parent_id)


def pose_in(track: Track, at: float, tick: int) -> Pose:
    """On a client, in the middle of `tick`. It is empty if the actor has come or teleported in that tick."""
    since = max(track.first, track.born, track.teleported_at)
    parts = moving_parts(track.handle.spec.layout) if since < tick else ()
    return {part: track.drawing.value_at(part, max(at, since)) for part in parts}


class State(NamedTuple):
    actors: list[Actor]
    links: Any
    columns: list[Any]


class Trail:
    """The predicted `smooth` fields of one class on the server, as each recent tick left them."""

    def __init__(self, table: Table, depth: int) -> None:
        self.table, self._parts = table, moving_parts(table.layout)
        self._states: deque[State] = deque(maxlen=depth)
        self._newest = 0
        self._rows: dict[int, dict[Actor, int]] = {}
        """For the ticks that have been asked about since the last was recorded."""

    def record(self, tick: int) -> None:
        table = self.table
        links = table.column(table.layout.parts[0])[:, 0].copy()
        state = State(list(table.actors), links, [table.column(part).view("d").copy() for part in self._parts])
        self._states.extend([state] * min(tick - self._newest, self._states.maxlen or 0))  # Ticks may be skipped.
        self._newest, self._rows = tick, {}

    def _numbers(self, handle: Handle, tick: int) -> list[list[float]] | None:
        """None if the actor was not there, or has teleported since."""
        state = self._states[tick - self._newest - 1]
        if tick not in self._rows:
            self._rows[tick] = {actor: row for row, actor in enumerate(state.actors)}
        row = self._rows[tick].get(handle.actor)
        if row is None or teleports_of(int(state.links[row])) != teleports_of(handle.link):
            return None
        return [column[row].tolist() for column in state.columns]

    def pose(self, handle: Handle, at: float) -> Pose:
        """As `pose_in`."""
        at = min(max(at, self._newest - len(self._states) + 1), self._newest)
        for tick in range(math.floor(at), self._newest + 1) if self._states else ():
            if (before := self._numbers(handle, tick)) is not None:
                after = self._numbers(handle, min(tick + 1, self._newest)) or before
                ways = zip(self._parts, before, after, strict=True)
                return {part: _blend(part, old, new, max(at - tick, 0.0)) for part, old, new in ways}
        return {}


def _blend(part: Part, old: list[float], new: list[float], share: float) -> Any:
    """Agrees with `Drawing.value_at` to the last bit."""
    if part.size == 4:
        before, after = tuple.__new__(Quat, old), tuple.__new__(Quat, new)
        return after if before == after else before.slerp(after, share)
    turn = getattr(part.kind, "turn", None)
    values = [a + (math.remainder(b - a, turn) if turn else b - a) * share for a, b in zip(old, new, strict=True)]
    return values[0] if part.size == 1 else tuple.__new__(part.kind.cls, values)


class Recalled:
    """Puts poses into the live columns of one class, and takes them out again. It is used as a `Rewound` is."""

    def __init__(self, poses: dict[Handle, Pose]) -> None:
        self._values: dict[Handle, dict[Part, tuple[Any, Any]]] = {}
        self._teleports: dict[Handle, int] = {}
        for handle, pose in poses.items():
            values = self._values[handle] = {}
            self._teleports[handle] = teleports_of(handle.link)
            for part, past in pose.items():
                accessor = handle.spec.accessors[part.number - 1]
                present = accessor.peek(handle)
                accessor.overwrite(handle, past)
                values[part] = present, accessor.peek(handle)

    def has_moved(self, handle: Handle) -> bool:
        return handle in self._values

    def has_teleported(self, handle: Handle) -> bool:
        return self._teleports[handle] != teleports_of(handle.link)

    def values(self, handle: Handle, part: Part) -> tuple[Any, Any]:
        """In the present, and in the past. A field that is not predicted stays as it is."""
        live = getattr(handle.actor, part.name)
        return self._values[handle].get(part, (live, live))

    def undo_one(self, handle: Handle) -> list[tuple[Handle, Part]]:
        written = []
        for part, (present, past) in self._values.pop(handle, {}).items():
            accessor = handle.spec.accessors[part.number - 1]
            if accessor.peek(handle) == past:
                accessor.overwrite(handle, present)
            else:
                written.append((handle, part))
        return written

    def undo(self) -> list[tuple[Handle, Part]]:
        return [key for handle in list(self._values) for key in self.undo_one(handle)]
