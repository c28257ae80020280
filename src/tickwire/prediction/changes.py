"""`on_change(drawn=True)` for predicted fields, whose picture changes before the server has said anything.

Each call's `old` is what the one before it showed, also across a change of timeline.
"""

from __future__ import annotations

from typing import Any

from tickwire.prediction.track import Track
from tickwire.prediction.tracks import Tracks
from tickwire.replication import Replica
from tickwire.world import Actor
from tickwire.world.storage.layout import Part


class PredictedChanges:
    def __init__(self, replica: Replica, tracks: Tracks) -> None:
        self._replica, self._publisher, self._tracks = replica, replica.publisher, tracks
        self._shown: dict[Actor, dict[Part, Any]] = {}
        self.is_wanted = False
        tracks.on_shown.append(self._show)
        tracks.on_stop.append(self._stop)

    def look(self, view_tick: float) -> None:
        ahead = self._publisher.shown_ahead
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
                old, shown[part] = shown.get(part, new), new
                for listener in drawn if new != old else ():
                    self._publisher.tell_drawn(actor, listener, old, tick)
