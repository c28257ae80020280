"""`on_change(drawn=True)` for predicted fields, whose picture changes before the server has said anything."""

from __future__ import annotations

import functools
from typing import Any

from tickwire.prediction.track import Track
from tickwire.replication import Replica
from tickwire.world.storage.layout import Part


class PredictedChanges:
    def __init__(self, replica: Replica) -> None:
        self._store, self._listeners = replica.store, replica.publisher.listeners
        self._shown: dict[tuple[Track, Part], Any] = {}
        self.is_wanted = False

    def look(self, tracks: list[Track]) -> None:
        shown, self._shown = self._shown, {}
        for track in tracks:
            actor, listeners = track.actor, self._listeners[track.handle.spec]
            for part in track.handle.spec.layout.predicted if listeners else ():
                handlers = [each.method for each in listeners.get(part.number, ()) if each.drawn]
                if not handlers:
                    continue
                new = self._shown[track, part] = part.kind.check(getattr(actor, part.name))
                old = shown.get((track, part), new)
                for handler in handlers if new != old else ():
                    self._store.picture.when_drawn(track.handle, 0, functools.partial(handler, actor, old))
