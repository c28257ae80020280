"""Actors that predicted code has despawned although they are not predicted, such as a coin that a pawn picks up.

Each is out of the client's world from that tick on, until the server despawns it too or turns out not to have.
"""

from __future__ import annotations

from collections.abc import Callable

from tickwire.prediction.picture import Picture
from tickwire.prediction.returns import Returns
from tickwire.prediction.track import Track
from tickwire.prediction.tracks import Tracks
from tickwire.replication import Replica
from tickwire.world import Actor

LATE_TICKS = 3
"""The server may be this much later, as when an input was."""


class Removals:
    def __init__(self, replica: Replica, tracks: Tracks, picture: Picture) -> None:
        self._population, self._store, self._tracks, self._picture = replica.population, replica.store, tracks, picture
        self.returns = Returns(replica, tracks)
        self.ticks: dict[Actor, int] = {}
        self._removers: dict[Actor, Actor | None] = {}
        """Whose code despawned each."""
        self._announced: dict[Actor, None] = {}
        """Those of which the game has been told."""
        tracks.on_ended_early = self._adopt

    def add(self, actor: Actor) -> None:
        if not (actor.__needs__ or actor.__handle__.held):  # A service has a part in it, which cannot be taken back.
            self.ticks[actor], self._removers[actor] = self._store.tick, self._store.call.actor
            self._tracks.take_out(actor)

    def _adopt(self, track: Track) -> None:
        self.ticks[track.actor], self._removers[track.actor] = track.ended_at, None
        self._announced[track.actor] = None
        self.returns.doubted.pop(track.actor, None)

    def doubt(self, remover: Track, tick: int, errors: int) -> None:
        """Before a correction. If what a despawn did to its remover, such as a score, is wrong, the despawn was too."""
        for actor, removed_at in list(self.ticks.items()):
            if self._removers[actor] is not remover.actor or removed_at > tick or actor.__handle__.is_ending:
                continue
            before, after = remover.state(removed_at - 1) or {}, remover.state(removed_at) or {}
            effects = [part for part in before if before[part] != after.get(part)]
            if any(errors & part.bit and part not in remover.handle.spec.layout.smooth for part in effects):
                self._restore(actor)

    def undo(self, since: int) -> None:
        """Before a replay of the ticks after `since`."""
        for actor in [actor for actor, tick in self.ticks.items() if tick > since]:
            self._restore(actor)
            if actor in self._announced:
                self.returns.doubt(actor)

    def settle(self, tick: int) -> None:
        """The server would have despawned by now what went up to this tick. A later version says as much."""
        for actor, removed_at in list(self.ticks.items()):
            is_due = not self._is_known(actor) or removed_at <= tick or self._made_at(actor) >= removed_at + LATE_TICKS
            if is_due and not (self._is_known(actor) and actor.__handle__.is_ending):
                self._restore(actor)
        self.announce()

    def heed(self, is_answered: Callable[[Track | None, int], bool]) -> None:
        """Bring back those of whose remover and tick the server has had its say."""
        for actor, removed_at in list(self.ticks.items()):
            if is_answered(self._remover_of(actor), removed_at) and not actor.__handle__.is_ending:
                self._restore(actor)
        self.announce()

    def move(self, later: Callable[[Track | None, int], int]) -> None:
        """After a pause. `later` gives the new tick for what a remover did in an old one."""
        for actor, removed_at in self.ticks.items():
            self.ticks[actor] = later(self._remover_of(actor), removed_at)

    def _remover_of(self, actor: Actor) -> Track | None:
        return None if (remover := self._removers[actor]) is None else self._tracks.all.get(remover)

    def cancel(self, actor: Actor) -> None:
        if actor in self.ticks:
            self._restore(actor)
            self.announce()
        elif actor in self._announced and self.returns.doubted.pop(actor, None) is not None:
            if not actor.alive:
                self._tracks.put_back(actor)
            self.announce()

    def _is_known(self, actor: Actor) -> bool:
        return self._population.known.get(actor.id) is actor

    def _made_at(self, actor: Actor) -> int:
        return self._store.table_for(actor).history.newest(actor.__handle__.place)[0]

    def _restore(self, actor: Actor) -> None:
        del self.ticks[actor], self._removers[actor]
        if self._is_known(actor):
            self._tracks.put_back(actor)

    def announce(self) -> None:
        """What a replay has undone and done again is no news."""
        for actor in [
            actor for actor in self._announced if actor not in self.ticks and actor not in self.returns.doubted
        ]:
            del self._announced[actor]
            if actor.alive:
                self._picture.arrive(actor.__handle__)
                self._population.announce(actor)
        for actor in [actor for actor in self.ticks if actor not in self._announced]:
            self._announced[actor] = None
            self._picture.leave_after(actor.__handle__, 0)
            self._population.foretell_farewell(actor, True)
