"""Makes what has arrived visible to the game: links, Python objects, references, and the `on_change` calls."""

from __future__ import annotations

from typing import Any

from tickwire.errors import FieldError, ProtocolError
from tickwire.replication.inbound.mirror import HIDDEN, Mirror
from tickwire.replication.inbound.world import ClientWorld
from tickwire.replication.model.actor import Actor
from tickwire.replication.model.spec import ActorSpec, Listener
from tickwire.replication.storage.layout import PARENT_WORD, Part

Target = tuple[bool, int]
"""Whether it is a player, and its id."""


class Lookup:
    """Resolves references as this client can, and remembers what it was asked."""

    def __init__(self, world: ClientWorld) -> None:
        self.world = world
        self.asked: list[Target] = []
        self.missed = False

    def id_of(self, target: Any) -> int:
        return max(target.id, 0) if target.alive else 0

    def find(self, id: int, is_player: bool) -> Any:
        self.asked.append((is_player, id))
        found = self.world.player(id) if is_player else self.world.get(id)
        self.missed |= found is None
        return found


def attention_of(spec: ActorSpec) -> int:
    return 1 | sum(part.bit for part in spec.layout.parts[1:] if part.object >= 0 or part.number in spec.listeners)


class Publisher:
    def __init__(self, world: ClientWorld) -> None:
        self._world = world
        self.mirrors = [
            Mirror(table, attention_of(spec)) for spec, table in zip(world._catalog.specs, world._tables, strict=True)
        ]
        self._wires: dict[tuple[Actor, int], Any] = {}
        """What each object field was last built from."""
        self._confirmed: dict[tuple[Actor, int], Any] = {}
        """The server's value of each object field that can be predicted."""
        self._targets: dict[tuple[Actor, int], list[Target]] = {}
        self._referrers: dict[Target, dict[tuple[Actor, int], None]] = {}
        self._stale: dict[tuple[Actor, int], None] = {}
        """Fields with a reference to something that has come or gone."""
        self._changes: list[tuple[Actor, Listener, Any]] = []
        self._held_changes: list[tuple[Actor, Listener, Any]] = []
        """Of predicted fields, which do not show the server's word until they have been corrected."""

    def flush(self) -> None:
        """Publish everything that is waiting; only then run the game's listeners."""
        for mirror in self.mirrors:
            if mirror.touched_count:
                for actor in mirror.publish_quietly():
                    self.publish(actor, mirror, False)  # type: ignore[arg-type]
        self._resolve()
        if self._changes:
            changes, self._changes = self._changes, []
            self._tell(changes)

    def flush_held(self) -> None:
        changes, self._held_changes = self._held_changes, []
        self._tell(changes)

    def _tell(self, changes: list[tuple[Actor, Listener, Any]]) -> None:
        for actor, listener, old in changes:
            if actor.alive:
                self._world._guard(listener.method, *((actor, old) if listener.takes_old else (actor,)))

    def publish(self, actor: Actor, mirror: Mirror, is_new: bool) -> None:
        world, changed = self._world, mirror.publish(actor)
        link, parent_id = mirror.shown_word(actor._place, 0), mirror.shown_word(actor._place, PARENT_WORD)
        if (is_new or changed & 1) and (link or parent_id or actor._link or actor._parent_id):
            world._set_link(actor, link, parent_id)
        if mirror.shape.object_count:
            self._publish_objects(actor, mirror, is_new)
        if not is_new:
            self._note_numbers(actor, mirror, changed)
            if changed & 1 or actor._held:
                world._foresight.on_update(actor)

    def _publish_objects(self, actor: Actor, mirror: Mirror, is_new: bool) -> None:
        objects = mirror.table.history.newest(actor._place)[2]
        for part in actor.__spec__.layout.object_parts:
            wire = objects[part.object]
            old_wire = self._wires.get((actor, part.number), HIDDEN)
            if is_new or (wire is not old_wire and wire != old_wire):
                self._wires[actor, part.number] = wire
                self._rebuild(actor, part, not is_new)
            elif mirror.carried & part.bit:
                self._note(actor, part, getattr(actor, _name(part)), False)

    def _note_numbers(self, actor: Actor, mirror: Mirror, changed: int) -> None:
        spec = actor.__spec__
        for number in spec.listeners:
            part = spec.layout.parts[number]
            if part.object < 0 and (changed | mirror.carried) & part.bit and part.field:
                old = spec.layout.from_words(part, part.field.kind, mirror.replaced(part.first, part.size))
                self._note(actor, part, old, changed & part.bit != 0)

    def _note(self, actor: Actor, part: Part, old: Any, differs: bool) -> None:
        for listener in actor.__spec__.listeners.get(part.number, ()):
            if differs or listener.always:
                (self._held_changes if actor._held & part.bit else self._changes).append((actor, listener, old))

    def built(self, actor: Actor, part: Part) -> Any:
        """The server's newest value of an object field, with its references as they resolve now."""
        assert part.field is not None
        key, lookup = (actor, part.number), Lookup(self._world)
        wire = self._wires[key]
        try:
            value = part.field.default() if wire is HIDDEN else part.field.kind.from_wire(wire, lookup)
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
        value, table = self.built(actor, part), actor._table
        if table is None:
            return
        old, key = accessor.read(table, actor._row), (actor, part.number)
        if actor.__spec__.layout.predicted_mask & part.bit:
            old, self._confirmed[key] = self._confirmed.get(key, old), value
        if not actor._held & part.bit:
            accessor.store(table, actor, accessor.watched(actor, value))
        if notify:
            self._note(actor, part, old, value != old)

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
                    if actor._held:
                        self._world._foresight.on_update(actor)

    def forget(self, actor: Actor, mirror: Mirror) -> None:
        if not (self._held_changes or mirror.shape.object_count):
            return
        layout, last = actor.__spec__.layout, [change for change in self._held_changes if change[0] is actor]
        if actor._table is not None and last:
            mirror.restore(actor, layout.predicted_mask)  # No correction will come.
            self._tell(last)
        for part in layout.object_parts:
            del self._wires[actor, part.number]
            self._confirmed.pop((actor, part.number), None)
            self._unlink((actor, part.number))


def _name(part: Part) -> str:
    return part.field.name if part.field else ""
