"""`on_change(drawn=True)` for predicted fields, whose picture changes before the server has said anything.

Each call's `old` is what the one before it showed, also across a change of timeline. A pause takes back the changes
that the server has yet to speak for, and its end makes them again. Neither is news to the game.
"""

from __future__ import annotations

from typing import Any

from tickwire.prediction.pauses import Pauses
from tickwire.prediction.track import Track
from tickwire.prediction.tracks import Tracks
from tickwire.replication import Replica
from tickwire.world import Actor
from tickwire.world.storage.layout import Part


class PredictedChanges:
    def __init__(self, replica: Replica, tracks: Tracks, pauses: Pauses) -> None:
        self._replica, self._publisher, self._tracks = replica, replica.publisher, tracks
        self._shown: dict[Actor, dict[Part, Any]] = {}
        self._pauses = pauses
        self._unconfirmed: dict[Actor, list[tuple[int, Part, Any]]] = {}
        """The tick of each such change, its field, and the value before it."""
        self.is_wanted = False
        tracks.on_shown.append(self._show)
        tracks.on_stop.append(self._stop)

    def look(self, view_tick: float) -> None:
        ahead = self._publisher.shown_ahead
        if self._unconfirmed and not self._pauses.is_on:
            self._forget_confirmed()
        for track in self._tracks.active():
            ahead.pop(track.actor, None)
            self._show(track)
        for actor, tick in list(ahead.items()):
            if not actor.alive or max(self._replica.newest_tick, view_tick) >= tick:
                del ahead[actor]
                if actor.alive:
                    self._tell(actor, tick)
        for actor in [actor for actor in self._shown if actor not in ahead]:
            if actor not in self._tracks.all or not self._tracks.all[actor].is_active:
                del self._shown[actor]

    def _forget_confirmed(self) -> None:
        tracks = self._tracks.all
        self._unconfirmed = {
            actor: left
            for actor, changes in self._unconfirmed.items()
            if actor in tracks and (left := [change for change in changes if change[0] > tracks[actor].base])
        }

    def _is_taken_back(self, actor: Actor, part: Part, value: Any) -> bool:
        return any(changed is part and old == value for _, changed, old in self._unconfirmed.get(actor, ()))

    def _show(self, track: Track) -> None:
        if self.is_wanted:
            self._tell(track.actor, 0)

    def _stop(self, track: Track) -> None:
        """The server has yet to say what was shown up to now, which will be no news."""
        if track.actor in self._shown:
            self._publisher.shown_ahead[track.actor] = track.last

    def _tell(self, actor: Actor, tick: int) -> None:
        listeners = self._publisher.listeners[actor.__spec__]
        for part in actor.__spec__.layout.predicted if listeners else ():
            if drawn := [each for each in listeners.get(part.number, ()) if each.drawn]:
                shown, new = self._shown.setdefault(actor, {}), part.kind.check(getattr(actor, part.name))
                old = shown.setdefault(part, new)
                if new == old or (self._pauses.is_on and self._is_taken_back(actor, part, new)):
                    continue
                shown[part], track = new, self._tracks.all.get(actor)
                if track is not None and track.is_active and not self._pauses.is_on:
                    self._unconfirmed.setdefault(actor, []).append((track.last, part, old))
                for listener in drawn:
                    self._publisher.tell_drawn(actor, listener, old, tick)
