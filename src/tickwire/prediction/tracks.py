"""Which actors a client predicts, and their comings and goings: the server's, and those that it foresees."""

from __future__ import annotations

import itertools
from typing import Any

from tickwire.prediction.track import State, Track
from tickwire.replication import Replica
from tickwire.world import Actor, Player
from tickwire.world.storage import layout


class Tracks:
    def __init__(self, replica: Replica) -> None:
        self._replica, self._store, self._population = replica, replica.store, replica.population
        self.all: dict[Actor, Track] = {}
        self.ghosts: dict[tuple[int, int], Track] = {}
        """Predicted spawns that the server has not sent yet, by origin."""
        self.news: dict[Track, None] = {}
        """Those with a state from the server that has not been compared yet."""
        self.matched = self.withdrawn = 0
        self._ghost_ids = itertools.count(-1, -1)

    def consider(self, actor: Actor, is_offspring: bool = False) -> None:
        """Start, keep or stop tracking an actor that the server has spawned or updated."""
        spec, track = actor.__spec__, self.all.get(actor)
        exact = spec.layout.exact
        if exact is None:
            wanted = False
        elif spec.controls is None:
            wanted = is_offspring or track is not None
        else:
            is_own = self._store.local_of(actor) is not None
            wanted = bool(actor.__handle__.link & layout.POSSESSED) and (is_own or spec.settings.forward_controls)
        if wanted and exact is not None and self.newest(actor)[1][exact.first + layout.EXACT_VALID]:
            if track is None:
                track = self.all[actor] = Track(actor, self._store.tick)
            # Holding the exact part changes no field, and has every update reported.
            self._store.hold(actor.__handle__, actor.__handle__.held | exact.bit)
            track.local = self._store.local_of(actor) if spec.controls else None
            self.news[track] = None
        elif track is not None:
            self.deactivate(track)
            self.forget(actor)

    def newest(self, actor: Actor) -> tuple[int, list[int], list[Any]]:
        return self._store.table_for(actor).history.newest(actor.__handle__.place)

    def confirmed(self, actor: Actor, name: str) -> Any:
        value, part = getattr(actor, name), actor.__spec__.layout.by_name.get(name)
        if part is None or part.field is None or not actor.__handle__.held & part.bit:
            return value
        if actor.id < 0:
            return None
        if part.object >= 0:
            return self._replica.publisher.built(actor, part)
        words = self.newest(actor)[1][part.first : part.first + part.size]
        return actor.__spec__.layout.from_words(part, part.field.kind, words)

    def forget(self, actor: Actor) -> None:
        if (track := self.all.pop(actor, None)) is not None:
            self.news.pop(track, None)
            self._store.predicted_spawns.discard(actor)
            self._store.hold(actor.__handle__, 0)

    def activate(self, track: Track) -> None:
        track.active = True
        handle = track.actor.__handle__
        self._store.hold(handle, handle.held | handle.spec.layout.predicted_mask)

    def deactivate(self, track: Track) -> None:
        """Show the server's state again."""
        actor, mask = track.actor, track.actor.__spec__.layout.predicted_mask
        track.active, track.states = False, {}
        self._store.hold(actor.__handle__, actor.__handle__.held & ~mask)
        self.revive(track)
        self.show_servers(actor, mask)
        self.tell(track)

    def show_servers(self, actor: Actor, parts: int) -> None:
        publisher, table = self._replica.publisher, self._store.table_for(actor)
        publisher.mirrors[table.number].restore(actor.__handle__, parts)
        for part in actor.__spec__.layout.object_parts:
            if parts & part.bit:
                accessor: Any = actor.__spec__.accessors[part.number - 1]
                accessor.overwrite(actor.__handle__, publisher.built(actor, part))

    def revive(self, track: Track) -> None:
        if not track.actor.alive:
            self._store.present(track.actor)
            if track.origin is None:  # Updates came while it had no row.
                self.show_servers(track.actor, ~track.actor.__handle__.held)

    def load(self, track: Track, state: State) -> None:
        if state is None:
            self._store.withdraw(track.actor)
        else:
            self.revive(track)
            track.write(state)

    def tell(self, track: Track) -> None:
        """Let the game know if an actor has come or gone, which a replay may have undone and done again."""
        if track.announced != track.actor.alive:
            track.announced = track.actor.alive
            (self._population.announce if track.announced else self._population.bid_farewell)(track.actor)

    def spawn(self, actor: Actor, owner: Player | None, pawn: Track) -> Track | None:
        """None if the server's has arrived already."""
        pawn.spawns += 1
        origin = pawn.actor.id, pawn.spawns
        if pawn.spawns <= pawn.matched_spawns:
            return None
        ghost = self.ghosts.get(origin)
        if ghost is not None and type(ghost.actor) is type(actor):
            self.revive(ghost)
            for accessor in actor.__spec__.accessors:
                accessor.overwrite(ghost.actor.__handle__, accessor.kind.check(getattr(actor, accessor.field.name)))
            ghost.base, ghost.states = self._store.tick, {}
            return ghost
        if ghost is not None:
            self.withdraw(ghost)
        ghost = self.all[actor] = self.ghosts[origin] = Track(actor, self._store.tick)
        ghost.origin = origin
        self._store.foresee(actor, next(self._ghost_ids), owner)
        self.activate(ghost)
        self._population.announce(actor)
        return ghost

    def claim(self, cls: type[Actor], pawn_id: int, ordinal: int) -> Actor | None:
        pawn = self.all.get(self._population.known.get(pawn_id))  # type: ignore[arg-type]
        if pawn is not None:
            pawn.matched_spawns = max(pawn.matched_spawns, ordinal)
        ghost = self.ghosts.get((pawn_id, ordinal))
        if ghost is None or type(ghost.actor) is not cls:
            if ghost is not None:
                self.withdraw(ghost)
            return None
        del self.ghosts[pawn_id, ordinal]
        ghost.origin = None
        self.matched += 1
        return ghost.actor

    def withdraw(self, ghost: Track) -> None:
        """The server did not spawn it."""
        assert ghost.origin is not None
        del self.ghosts[ghost.origin]
        self.withdrawn += 1
        self._store.withdraw(ghost.actor)
        self.tell(ghost)
        self.forget(ghost.actor)
        self._store.table_for(ghost.actor).release(ghost.actor.__handle__)
