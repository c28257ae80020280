"""Actors that a client still has at their places in the old map. They are not drawn in the new one.

The server teleports every actor that it keeps, but sends no states until the client has loaded the map.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from tickwire.world import Actor, ClientStore
from tickwire.world.storage.layout import Part, interval_of, teleports_of

PATIENCE_S = 2.0
"""An actor of which nothing is said in so much of the new map's updates is taken to be in its place."""


class Leftovers:
    def __init__(self, store: ClientStore, drawn: Callable[[Actor, Part], Any]) -> None:
        self._store, self._drawn = store, drawn
        self.actors: dict[Actor, int] = {}
        """With each one's count of teleports in the old map."""
        self.poses: dict[Actor, dict[Part, Any]] = {}
        """Where each predicted one was last drawn. If its despawn is late, it runs on unseen."""
        self._moved_at: dict[Actor, int] = {}
        self._given_up_at = 0.0

    def on_map(self, actors: Iterable[Actor], tick: float) -> None:
        placed = [actor for actor in actors if actor.__spec__.layout.smooth or actor.__spec__.layout.position]
        self.actors.clear()  # In place, since `Smoothing` has it too.
        self.actors.update({actor: teleports_of(actor.__handle__.link) for actor in placed})
        self._moved_at = {}
        self.poses = {
            actor: {part: self._drawn(actor, part) for part in actor.__spec__.layout.smooth}
            for actor in placed
            if actor.__handle__.seed
        }
        self._given_up_at = tick + PATIENCE_S * self._store.catalog.tick_rate

    def moved_at(self, actor: Actor) -> int | None:
        """The tick of the view at which one is in its new place, once that is known."""
        handle = actor.__handle__
        if actor not in self._moved_at and self.actors.get(actor) not in (None, teleports_of(handle.link)):
            made_at = self._store.table_for(actor).history.newest(handle.place)[0]
            self._moved_at[actor] = made_at + interval_of(handle.link) - 1
        return self._moved_at.get(actor)

    def release(self, view_tick: float, newest_tick: int) -> None:
        """After the corrections of a frame."""
        for actor in list(self.actors):
            handle, layout = actor.__handle__, actor.__spec__.layout
            if handle.place < 0 or newest_tick > self._given_up_at:
                self._forget(actor)
            elif (due := self.moved_at(actor)) is not None:
                self.poses.pop(actor, None)
                if view_tick >= due or all(handle.held & layout.predicted_mask & part.bit for part in layout.smooth):
                    self._forget(actor)

    def put_back(self, actor: Actor) -> None:
        """It is about to despawn, which it does where it was last drawn."""
        for part, value in self.poses.get(actor, {}).items():
            if value is not None:
                accessor: Any = actor.__spec__.accessors[part.number - 1]
                accessor.overwrite(actor.__handle__, value)

    def _forget(self, actor: Actor) -> None:
        for kept in self.actors, self.poses, self._moved_at:
            kept.pop(actor, None)
