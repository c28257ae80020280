"""What a client remembers of one actor that it predicts."""

from __future__ import annotations

from typing import Any

from tickwire.errors import FieldError, ProtocolError
from tickwire.world import Actor, Lookup

State = tuple[Any, ...] | None
"""The predicted fields, then the count of spawns; or None while the actor is predicted to be gone."""


class Track:
    def __init__(self, actor: Actor, tick: int) -> None:
        self.actor = actor
        spec = actor.__spec__
        self.accessors: list[Any] = [spec.accessors[part.number - 1] for part in spec.layout.predicted]
        self.states: dict[int, State] = {}
        """As each tick left it, from `base` on."""
        self.base = tick
        """The tick of the last state from the server, or of the predicted spawn. A replay starts no earlier."""
        self.active = False
        """Whether it is being predicted. If not, it shows what the server sends."""
        self.local: int | None = None
        """The local player whose controls drive it."""
        self.origin: tuple[int, int] | None = None
        """Until the server's arrives: the pawn that spawned it, and which of that pawn's spawns it was."""
        self.spawns = self.matched_spawns = 0
        self.announced = True
        """Whether the game was last told that it is there."""
        self.teleported_at = -1
        self.teleports = 0

    def read(self) -> State:
        handle = self.actor.__handle__
        if handle.table is None:
            return None
        values = [accessor.peek(handle) for accessor in self.accessors]
        if handle.table.shape.object_count:
            values = [a.kind.check(v) if a.kind.mutable else v for a, v in zip(self.accessors, values, strict=True)]
        return (*values, self.spawns)

    def write(self, state: tuple[Any, ...]) -> None:
        handle = self.actor.__handle__
        try:
            for accessor, value in zip(self.accessors, state, strict=False):
                accessor.overwrite(handle, accessor.kind.check(value) if accessor.kind.mutable else value)
        except FieldError as error:  # What the game wrote was checked then, so this is one of the server's.
            raise ProtocolError(f"sent a wrong value: {error}") from None
        self.spawns = state[-1]

    def record(self, tick: int, depth: int) -> None:
        self.states[tick] = self.read()
        self.states.pop(tick - depth - 1, None)

    def restart(self, tick: int, state: State) -> None:
        """Take `state` as the truth at `tick`. The state before stays, for drawing."""
        self.base = tick
        self.states = {at: kept for at, kept in self.states.items() if at >= tick - 1}
        self.states[tick] = state

    def agrees(self, tick: int, truth: tuple[Any, ...]) -> bool:
        state = self.states.get(tick)
        if state == truth or state is None or state[-1] != truth[-1]:
            return state == truth
        # Floats inside a list or a struct arrive quantised, so those are compared as they travel.
        layout, lookup = self.actor.__spec__.layout, Lookup(self.actor.__handle__.store)
        return all(
            mine == theirs or (part.object >= 0 and a.kind.to_wire(mine, lookup) == a.kind.to_wire(theirs, lookup))
            for part, a, mine, theirs in zip(layout.predicted, self.accessors, state, truth, strict=False)
        )
