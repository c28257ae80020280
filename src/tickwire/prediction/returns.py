"""Actors whose predicted end the game has seen, and that a replay has brought back.

Most corrections only put an end off by a few ticks, as when a lost input has left the shooter a step further back. So
such an actor takes part in predicted code, but is out of the game's world between frames until it has lived on for a
while. If it ends again before that, the game hears nothing.
"""

from __future__ import annotations

import math

from tickwire.prediction.tracks import Tracks
from tickwire.replication import Replica
from tickwire.world import Actor

DOUBT_S = 0.25


class Returns:
    def __init__(self, replica: Replica, tracks: Tracks) -> None:
        self._store, self._known, self._tracks = replica.store, replica.population.known, tracks
        self._doubt_ticks = math.ceil(DOUBT_S * replica.store.catalog.tick_rate)
        self.doubted: dict[Actor, int] = {}
        """Until which tick."""
        self._are_hidden = False

    def doubt(self, actor: Actor) -> None:
        """If its picture has yet to reach the end, that is simply taken back."""
        if actor.alive and not actor.__handle__.is_drawn:
            self.doubted.setdefault(actor, self._store.tick + self._doubt_ticks)

    def review(self) -> None:
        """Before the game is told what has come or gone."""
        self.doubted = {
            actor: until for actor, until in self.doubted.items() if actor.alive and until > self._store.tick
        }

    def hide(self) -> None:
        """After a frame's predicted code."""
        self.doubted = {actor: until for actor, until in self.doubted.items() if actor.alive}
        self._are_hidden = True
        for actor in self.doubted:
            self._tracks.take_out(actor)

    def restore(self) -> None:
        """Before the next frame's."""
        for actor in list(self.doubted) if self._are_hidden else ():
            track = self._tracks.all.get(actor)
            if actor.alive:  # It has stopped being predicted, and the game was told.
                del self.doubted[actor]
            elif (track is not None and track.is_active) or self._known.get(actor.id) is actor:
                self._tracks.put_back(actor)
        self._are_hidden = False
