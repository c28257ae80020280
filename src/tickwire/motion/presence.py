"""What the two halves of the service share: a character on a stage for each walker in the world."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, NoReturn, Protocol, TypeVar

from tickwire.errors import UsageError
from tickwire.motion import wire
from tickwire.motion.character import Character
from tickwire.motion.commands import Command
from tickwire.motion.geometry import Point
from tickwire.motion.news import Snapshot
from tickwire.motion.pilot import Pilot
from tickwire.motion.settings import Traits
from tickwire.motion.stage import Stage
from tickwire.schema import Vec2
from tickwire.world import World

if TYPE_CHECKING:
    from tickwire.motion.walker import Walker

Terrain = Callable[[Any, float, float], bool]
"""Given `world.map`, whether nothing can stand at (x, y)."""


class Presence:
    """One walker on one side. Each side overrides what it is allowed to do."""

    def __init__(self, walker: Walker, character: Character) -> None:
        self.walker, self.character = walker, character
        self.pilot: Pilot | None = None
        self.number = 0
        """How much news there has been of it."""
        self.player = 0
        """The id of the player who moves it, or 0 for the server."""

    def current(self) -> Character:
        return self.character

    def hear(self, data: bytes, partner: int | None) -> None:
        self._refuse()

    def report(self, command: Command, serial: int, is_first: bool, aim: bytes) -> None:
        self._refuse()

    def hear_easing(self, serial: int, offset: Vec2) -> None:
        self._refuse()

    def command(self, command: Command) -> None:
        self._refuse()

    def correct(self, position: Point, knock_down: bool | None) -> None:
        self._refuse()

    def teleport(self, position: Point, heading: float | None) -> None:
        self._refuse()

    def die(self) -> None:
        self._refuse()

    def revive(self) -> None:
        self._refuse()

    def change(self, traits: Traits) -> None:
        self._refuse()

    def _refuse(self) -> NoReturn:
        raise UsageError(f"only the server directs {self.walker!r}; a client moves its own walker with walker.pilot")


def snapshot_of(walker: Walker, received: Point) -> Snapshot:
    """There is none until the first news."""
    data, partner = walker.motion_snapshot, walker.motion_partner
    if not data:
        return Snapshot(position=received)
    return wire.decode_snapshot(walker.id, data, partner.id if partner else None)


def enter(stage: Stage, walker: Walker, received: Point, snapshot: Snapshot, shown_ms: float) -> Character:
    """Adds a character as it was at `shown_ms`. If all that is known of it is later, it waits for that moment."""
    position, time_ms = snapshot.position or received, float(snapshot.time_ms)
    character = stage.add(
        walker.id, position, heading=snapshot.heading, traits=snapshot.traits or walker.initial_traits
    )
    if activity := snapshot.activity:
        if snapshot.position is None and activity.command and activity.command.target and character.pace_cm_s:
            time_ms -= 1000 * math.dist(position, activity.command.target) / character.pace_cm_s
        character.take_up(activity, max(0.0, shown_ms - time_ms))
    character._time_ms = max(shown_ms, time_ms)
    character.serial = snapshot.serial
    return character


class Picture:
    """Draws a walker through its `position`. As for a predicted field, the server's updates then leave that alone."""

    __slots__ = ("_accessor", "_part", "_shown", "_walker")

    def __init__(self, walker: Walker) -> None:
        self._walker, self._part = walker, walker.__spec__.layout.by_name["position"]
        self._accessor = walker.__spec__.accessors[self._part.number - 1]
        self._shown: Point | None = None
        handle = walker.__handle__
        handle.store.hold(handle, handle.held | self._part.bit)

    def show(self, position: Point) -> None:
        if position is not self._shown and (handle := self._walker.__handle__).table is not None:
            self._shown = position
            self._accessor.overwrite(handle, position)

    def received(self) -> Point:
        """The newest position that the server sent."""
        walker, part = self._walker, self._part
        assert part.field is not None
        x, y = walker.position
        if (table := walker.__handle__.table) is not None:
            words = table.history.newest(walker.__handle__.place)[1]
            x, y = walker.__spec__.layout.from_words(part, part.field.kind, words[part.first : part.first + part.size])
        return x, y


class Host(Protocol):
    """What a walker finds at `world.extras[Host]`."""

    def adopt(self, walker: Walker) -> Presence: ...


P = TypeVar("P", bound=Presence)


class Troupe(ABC, Generic[P]):
    """Walkers are found in the world, or join on first use, so a subclass may override `on_spawn` freely."""

    def __init__(self, world: World, stage: Stage, terrain: Terrain | None, base: type[Walker]) -> None:
        self.stage = stage
        self._world, self._terrain, self._base = world, terrain, base
        self._presences: dict[int, P] = {}
        world.extras[Host] = self

    @abstractmethod
    def _make(self, walker: Walker, stage: Stage) -> P: ...

    def adopt(self, walker: Walker) -> P:
        if walker.alive:
            presence = self._presences[walker.id] = self._make(walker, self.stage)
        else:
            # It stays readable, but its id may be on the stage again by now.
            presence = self._make(walker, Stage(self.stage.settings))
        walker.__presence__ = presence
        return presence

    def _muster(self) -> None:
        for id in [id for id, presence in self._presences.items() if not presence.walker.alive]:
            del self._presences[id]
            self.stage.remove(id)
            self.stage.local.discard(id)
        for walker in self._world.all(self._base):
            if walker.__presence__ is None:
                self.adopt(walker)

    def _take_terrain(self) -> None:
        self.stage.is_blocked = partial(self._terrain, self._world.map) if self._terrain else None
