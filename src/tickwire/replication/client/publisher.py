"""Makes what has arrived visible to the game: links, Python objects, references, and the `on_change` calls."""

from __future__ import annotations

import functools
from typing import Any

from tickwire.calls.receiver import check_handler
from tickwire.errors import FieldError, ProtocolError, UsageError
from tickwire.replication.client.mirror import HIDDEN, Mirror
from tickwire.world import Actor, ClientStore, Lookup
from tickwire.world.accessors import ReferenceAccessor
from tickwire.world.collections.adoption import is_editable
from tickwire.world.collections.rope import Rope, plain
from tickwire.world.spec import ActorSpec, Listener
from tickwire.world.storage.layout import PARENT_WORD, Part

Target = tuple[bool, int]
"""Whether it is a player, and its id."""


def attention_of(spec: ActorSpec) -> int:
    exact = spec.layout.exact
    return 1 | sum(p.bit for p in spec.layout.parts[1:] if p.object >= 0 or p.number in spec.listeners or p is exact)


def _call_with(actor: Actor, part: Part, new: Any, handler: Any, old: Any) -> None:
    """A handler that runs later finds the field as its change left it."""
    newest = getattr(actor, part.name)
    is_outdated = not part.kind.mutable and newest != new
    if is_outdated:
        _show(actor, part, new)
    try:
        handler(actor, old)
    finally:
        if is_outdated:
            _show(actor, part, newest)


def _show(actor: Actor, part: Part, value: Any) -> None:
    if actor.alive:
        actor.__spec__.accessors[part.number - 1].overwrite(actor.__handle__, value)
    else:
        setattr(actor, part.name, value)


class Publisher:
    def __init__(self, store: ClientStore) -> None:
        self._store = store
        self.mirrors = [
            Mirror(table, attention_of(spec)) for spec, table in zip(store.catalog.specs, store.tables, strict=True)
        ]
        self.listeners = {
            spec: {part: list(each) for part, each in spec.listeners.items()} for spec in store.catalog.specs
        }
        """By class and part: those of the class, and those that the game has given this client."""
        self._wires: dict[tuple[Actor, int], Any] = {}
        """What each object field was last built from."""
        self._confirmed: dict[tuple[Actor, int], Any] = {}
        """The server's value of each object field that can change without it: by prediction, or with its target."""
        self._targets: dict[tuple[Actor, int], list[Target]] = {}
        self._referrers: dict[Target, dict[tuple[Actor, int], None]] = {}
        self._stale: dict[tuple[Actor, int], None] = {}
        """Fields with a reference to something that has come or gone."""
        self._changes: list[tuple[Actor, Listener, Any]] = []
        self._held_changes: list[tuple[Actor, Listener, Any]] = []
        """Of predicted fields, which do not show the server's word until they have been corrected."""
        self.shown_ahead: dict[Actor, int] = {}
        """Those that are no longer predicted, and the tick up to which their changes were drawn."""

    def listen(self, cls: type[Actor], field: str, handler: Any, drawn: bool) -> None:
        catalog = self._store.catalog
        numbers = catalog.numbers_under(cls)
        if cls is Actor or field not in [each.name for each in cls.__spec__.fields]:
            names = "none" if cls is Actor else ", ".join([each.name for each in cls.__spec__.fields])
            raise UsageError(f"on_change: {cls.__name__} has no field {field!r}; its fields are {names}")
        check_handler("on_change", handler, "actor", "old")
        for number in numbers:
            spec, mirror = catalog.specs[number], self.mirrors[number]
            part = spec.layout.by_name[field]
            self.listeners[spec].setdefault(part.number, []).append(
                Listener(handler, True, False, part if drawn else None)
            )
            mirror.attention |= part.bit

    def flush(self) -> None:
        """Publish everything that is waiting; only then run the game's listeners."""
        for mirror in self.mirrors:
            if mirror.touched_count:
                for handle in mirror.publish_quietly():
                    self.publish(handle.actor, mirror, False)
        self._resolve()
        if self._changes:
            changes, self._changes = self._changes, []
            self._tell(changes)

    def flush_held(self) -> None:
        changes, self._held_changes = self._held_changes, []
        self._tell(changes)

    def _tell(self, changes: list[tuple[Actor, Listener, Any]]) -> None:
        for actor, listener, old in changes:
            if listener.drawn and actor.alive:
                tick = self._store.table_for(actor).history.newest(actor.__handle__.place)[0]
                self.tell_drawn(actor, listener, old, tick)
            elif actor.alive:
                self._store.guard(listener.method, *((actor, old) if listener.takes_old else (actor,)))

    def tell_drawn(self, actor: Actor, listener: Listener, old: Any, tick: int) -> None:
        part: Any = listener.drawn
        call = functools.partial(_call_with, actor, part, getattr(actor, part.name), listener.method, old)
        self._store.picture.when_drawn(actor.__handle__, tick, call)

    def publish(self, actor: Actor, mirror: Mirror, is_new: bool) -> None:
        store, handle = self._store, actor.__handle__
        changed, former_link = mirror.publish(handle), handle.link
        link, parent_id = mirror.shown_word(handle.place, 0), mirror.shown_word(handle.place, PARENT_WORD)
        if (is_new or changed & 1) and (link or parent_id or handle.link or handle.parent_id):
            store.set_link(actor, link, parent_id)
        if mirror.shape.object_count:
            self._publish_objects(actor, mirror, is_new)
        if not is_new:
            self._note_numbers(actor, mirror, changed)
            is_exact = mirror.shape.exact_word >= 0 and changed >> mirror.shape.part_count - 1
            if changed & 1 or is_exact or handle.held:
                store.prediction.on_update(actor, former_link)

    def _publish_objects(self, actor: Actor, mirror: Mirror, is_new: bool) -> None:
        objects = mirror.table.history.newest(actor.__handle__.place)[2]
        for part in actor.__spec__.layout.object_parts:
            wire = objects[part.object]
            old_wire = self._wires.get((actor, part.number), HIDDEN)
            if is_new or (wire is not old_wire and wire != old_wire):
                self._wires[actor, part.number] = wire
                if is_new or not self._patch(actor, part, old_wire, wire):
                    self._rebuild(actor, part, not is_new)
            elif mirror.carried & part.bit:
                self._note(actor, part, getattr(actor, part.name), False)

    def _patch(self, actor: Actor, part: Part, old_wire: Any, wire: Any) -> bool:
        """Change a large collection in place, if that can be done."""
        spec, handle = actor.__spec__, actor.__handle__
        if type(wire) is not Rope or type(old_wire) is not Rope or handle.table is None:
            return False
        if part.kind.has_references or spec.layout.predicted_mask & part.bit or not is_editable(part.kind):
            return False
        accessor: Any = spec.accessors[part.number - 1]
        listeners = self.listeners[spec].get(part.number, ())
        try:
            old = accessor.tracker_of(handle).patch(old_wire, wire, any([each.takes_old for each in listeners]))  # noqa: C419
        except FieldError as error:
            raise ProtocolError(f"sent a wrong value: {error}") from None
        if old is None:
            accessor.overwrite(handle, part.kind.from_wire(plain(old_wire)))
            return False
        self._note(actor, part, old, True)
        return True

    def _note_numbers(self, actor: Actor, mirror: Mirror, changed: int) -> None:
        spec = actor.__spec__
        for number in self.listeners[spec]:
            part = spec.layout.parts[number]
            if part.object < 0 and (changed | mirror.carried) & part.bit and part.field:
                old = spec.layout.from_words(part, part.field.kind, mirror.replaced(part.first, part.size))
                self._note(actor, part, old, changed & part.bit != 0)

    def _note(self, actor: Actor, part: Part, old: Any, differs: bool) -> None:
        is_held = actor.__handle__.held & part.bit
        is_ahead = is_held or actor in self.shown_ahead  # Its picture changes when prediction says.
        is_predicted = is_ahead and part.bit & actor.__spec__.layout.predicted_mask
        for listener in self.listeners[actor.__spec__].get(part.number, ()):
            if (differs or listener.always) and not (listener.drawn and is_predicted):
                (self._held_changes if is_held else self._changes).append((actor, listener, old))

    def built(self, actor: Actor, part: Part) -> Any:
        """The server's newest value of an object field, with its references as they resolve now."""
        assert part.field is not None
        key, lookup = (actor, part.number), Lookup(self._store)
        wire = self._wires[key]
        try:
            value = part.field.default() if wire is HIDDEN else part.field.kind.from_wire(plain(wire), lookup)
        except FieldError as error:
            raise ProtocolError(f"sent a wrong value: {error}") from None
        self._unlink(key)
        if lookup.asked:
            self._targets[key] = lookup.asked
            for target in lookup.asked:
                self._referrers.setdefault(target, {})[key] = None
        return value

    def _rebuild(self, actor: Actor, part: Part, notify: bool) -> None:
        accessor: Any = actor.__spec__.accessors[part.number - 1]
        value, handle = self.built(actor, part), actor.__handle__
        if handle.table is None:
            return
        old, key = accessor.peek(handle), (actor, part.number)
        is_watched = part.number in self.listeners[actor.__spec__]
        if (is_watched and isinstance(accessor, ReferenceAccessor)) or actor.__spec__.layout.predicted_mask & part.bit:
            old, self._confirmed[key] = self._confirmed.get(key, old), value
        if notify and is_watched:
            self._note(actor, part, old, value != old)
        if not handle.held & part.bit:
            accessor.overwrite(handle, value)

    def _unlink(self, key: tuple[Actor, int]) -> None:
        for target in self._targets.pop(key, ()):
            referrers = self._referrers.get(target, {})
            referrers.pop(key, None)
            if not referrers:
                self._referrers.pop(target, None)

    def came_or_went(self, is_player: bool, id: int) -> None:
        if self._referrers:
            self._stale.update(self._referrers.get((is_player, id), {}))

    def _resolve(self) -> None:
        while self._stale:
            stale, self._stale = self._stale, {}
            for actor, number in stale:
                if (actor, number) in self._wires:
                    self._rebuild(actor, actor.__spec__.layout.parts[number], True)
                    if actor.__handle__.held:
                        self._store.prediction.on_update(actor, actor.__handle__.link)

    def forget(self, actor: Actor, mirror: Mirror) -> None:
        if not (self._held_changes or mirror.shape.object_count):
            return
        layout, last = actor.__spec__.layout, [change for change in self._held_changes if change[0] is actor]
        if actor.alive and last:
            self._tell(last)  # No correction will come.
        for part in layout.object_parts:
            del self._wires[actor, part.number]
            self._confirmed.pop((actor, part.number), None)
            self._unlink((actor, part.number))
