"""The wire forms of fields that are Python objects, for the history. All clients share them."""

from __future__ import annotations

import weakref
from typing import Any

from tickwire.world import Actor, Handle, Player, ServerStore
from tickwire.world.accessors import foreign


class WireForms:
    """As a `Directory` it knows every id. Each viewer's `ReferenceFilter` then takes out what it may not see."""

    def __init__(self, store: ServerStore) -> None:
        self._store, self._guard = store, store.guard
        self._field: tuple[Handle, Any] | None = None
        """The one that is being converted, and its accessor."""
        self._awaited: weakref.WeakKeyDictionary[Actor, dict[Any, None]] = weakref.WeakKeyDictionary()
        """The fields that refer to each actor that has no id yet."""
        self._failed: list[tuple[Handle, Any]] = []

    def of(self, actor: Actor, part: int) -> Any:
        handle = actor.__handle__
        accessor = handle.spec.accessors[part - 1]
        self._field = handle, accessor
        try:
            return accessor.to_wire(handle, self)
        except Exception as error:  # A collection was edited where nothing could check it.
            self._guard.report(error, f"an edit of {accessor.label}")
            self._failed.append(self._field)
            last = accessor.tracker_of(handle).wire
            return accessor.kind.to_wire(accessor.kind.zero()) if last is None else last
        finally:
            self._field = None

    def retry(self) -> None:
        """Until the game mends such a field, clients keep its last good value."""
        failed, self._failed = self._failed, []
        for handle, accessor in failed:
            accessor.reconvert(handle)

    def on_spawn(self, handle: Handle) -> None:
        for referrer, accessor in self._awaited.pop(handle.actor, ()) if self._awaited else ():
            accessor.reconvert(referrer)

    def id_of(self, target: Actor | Player) -> int:
        if target.__handle__.store is not self._store and (mistake := foreign(target, self._store, "a field")):
            self._guard.complain(mistake)
            return 0
        if isinstance(target, Actor) and not target.id:
            self._awaited.setdefault(target, {})[self._field] = None
        return target.id

    def find(self, id: int, is_player: bool) -> None:
        return None
