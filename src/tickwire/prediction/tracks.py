"""Which actors a client predicts, and their comings and goings: the server's, and those that it foresees."""

from __future__ import annotations

import itertools
from typing import Any

from tickwire.errors import UsageError
from tickwire.prediction.track import State, Track
from tickwire.replication import Actor, Player, Replica
from tickwire.replication.storage import layout


class Tracks:
    def __init__(self, replica: Replica) -> None:
        self._replica, self._world, self._population = replica, replica.world, replica.population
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
            is_own = self._world._local_of(actor) is not None
            wanted = bool(actor._link & layout.POSSESSED) and (is_own or spec.settings.forward_controls)
        if wanted and exact is not None and self.newest(actor)[1][exact.first + layout.EXACT_VALID]:
            if track is None:
                track = self.all[actor] = Track(actor, self._world.tick)
            # Holding the exact part changes no field, and has every update reported.
            actor._held |= exact.bit
            track.local = self._world._local_of(actor) if spec.controls else None
            self.news[track] = None
        elif track is not None:
            self.deactivate(track)
            self.forget(actor)

    def newest(self, actor: Actor) -> tuple[int, list[int], list[Any]]:
        return self._world._table_for(actor).history.newest(actor._place)

    def confirmed(self, actor: Actor, name: str) -> Any:
        value, part = getattr(actor, name), actor.__spec__.layout.by_name.get(name)
        if part is None or part.field is None or not actor._held & part.bit:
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
            self._world._predicted_spawns.discard(actor)
            actor._held = 0

    def activate(self, track: Track) -> None:
        track.active = True
        track.actor._held |= track.actor.__spec__.layout.predicted_mask

    def deactivate(self, track: Track) -> None:
        """Show the server's state again."""
        actor, mask = track.actor, track.actor.__spec__.layout.predicted_mask
        track.active, track.states = False, {}
        actor._held &= ~mask
        self.revive(track)
        self.show_servers(actor, mask)
        self.tell(track)

    def show_servers(self, actor: Actor, parts: int) -> None:
        publisher, table = self._replica.publisher, self._world._table_for(actor)
        publisher.mirrors[table.number].restore(actor, parts)
        for part in actor.__spec__.layout.object_parts:
            if parts & part.bit:
                accessor: Any = actor.__spec__.accessors[part.number - 1]
                accessor.store(table, actor, accessor.watched(actor, publisher.built(actor, part)))

    def revive(self, track: Track) -> None:
        if not track.actor.alive:
            self._population.present(track.actor)
            if track.origin is None:  # Updates came while it had no row.
                self.show_servers(track.actor, ~track.actor._held)

    def load(self, track: Track, state: State) -> None:
        if state is None:
            self._population.withdraw(track.actor, quietly=True)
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
        if actor._id or actor._values is None:
            raise UsageError(f"{actor!r} was spawned before; make a new one")
        pawn.spawns += 1
        origin = pawn.actor.id, pawn.spawns
        if pawn.spawns <= pawn.matched_spawns:
            return None
        ghost = self.ghosts.get(origin)
        if ghost is not None and type(ghost.actor) is type(actor):
            self.revive(ghost)
            for accessor, value in zip(actor.__spec__.accessors, actor._values, strict=True):
                accessor.store(ghost.actor._table, ghost.actor, accessor.checked(ghost.actor, value))  # type: ignore[arg-type]
            ghost.base, ghost.states = self._world.tick, {}
            return ghost
        if ghost is not None:
            self.withdraw(ghost)
        actor._id, actor._world = next(self._ghost_ids), self._world
        actor._link = owner.id << layout.OWNER_SHIFT if owner else 0
        ghost = self.all[actor] = self.ghosts[origin] = Track(actor, self._world.tick)
        ghost.origin = origin
        self._world._predicted_spawns.add(actor)
        self._population.present(actor)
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
        self._population.withdraw(ghost.actor, quietly=True)
        self.tell(ghost)
        self.forget(ghost.actor)
        self._world._table_for(ghost.actor).release(ghost.actor)
