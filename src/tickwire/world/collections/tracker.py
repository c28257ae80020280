"""One mutable field of one actor."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from typing import Any

from tickwire.errors import UsageError
from tickwire.limits import LARGEST
from tickwire.schema import Directory, Kind, check_field_size
from tickwire.schema.sizes import FieldGauge
from tickwire.world.collections.adoption import claimed, is_editable, kept, shape_of, walk
from tickwire.world.collections.identity import are_unchanged
from tickwire.world.collections.index import INDEXES, Index
from tickwire.world.collections.patching import patch
from tickwire.world.collections.rope import LARGE, Rope
from tickwire.world.collections.snapshot import Snapshot
from tickwire.world.collections.watched import Watched, watched
from tickwire.world.storage.table import Handle

AUDIT_COST = 512
"""What one field's audits may cost in each tick, on average. A larger field is audited less often."""
MOST_BORROWED = 10_000


def holders_of(box: list[Any]) -> int:
    return sys.getrefcount(box[0])


_ALONE = holders_of([[]])


class Tracker:
    def __init__(self, handle: Handle, accessor: Any) -> None:
        self.handle, self.accessor, self.kind = handle, accessor, accessor.kind
        self.box: list[Any] = [None]
        """The value, where its references can be counted."""
        self.wire: Any = None
        self.is_changed = True
        self.record: Any = None
        """A `Snapshot` or an `Index`, from which `wire` was made."""
        self.copy: list[Any] | None = None
        """A snapshot's `flat` of the value, if that is one collection. It is never edited, so a save may keep it."""
        self.unclaimed: list[tuple[Any, Any]] | None = None
        """Where plain collections may have been put since the last read: a parent, and a position or a key."""
        self.retried: list[tuple[Any, Any]] | None = None
        """Those that were tried at a read, when a variable may still have held them."""
        self.converted: list[Any] | None = None
        """Watched copies whose originals the game may still hold."""
        self.audit_at = self.usual_holders = 0

    def assign(self, value: Any) -> None:
        """What the game gave."""
        self.box[0] = self.admit(self.kind, value)
        self.borrowed(self.box, (0,))

    def take(self, value: Any) -> None:
        """A checked value, in which nothing is held by anyone else."""
        self.box[0] = claimed(self.kind, [value], 0, self, set(), True)

    def read(self) -> Any:
        if self.unclaimed is not None:
            places, self.unclaimed = self.unclaimed, None
            self.claim(places)
            if self.retried is None:
                self.retried = places
            elif len(self.retried) < MOST_BORROWED:
                self.retried += places
        return self.box[0]

    def claim(self, places: list[tuple[Any, Any]]) -> None:
        for parent, key in places:
            kind = self.kind if parent is self.box else parent.__kind__.inner()[-1]
            if key in parent if isinstance(parent, dict) else -len(parent) <= key < len(parent):
                value = claimed(kind, [parent[key]], 0, self, set())
                (dict if isinstance(parent, dict) else list).__setitem__(parent, key, value)
                del value

    # What watched collections ask.

    def admit(self, kind: Kind, value: Any) -> Any:
        table = self.handle.table
        if table is not None:
            check_field_size(kind, value, table.access.limits)
        checked = kind.check(value)
        if not kind.mutable:
            return checked
        if table is not None and not table.access.is_server:
            return claimed(kind, [checked], 0, self, set(), True)
        result = kept(kind, value, checked, self)
        if result is not value:
            copies = [each for _, each in walk(kind, result) if isinstance(each, Watched) and each.__original__]
            self.converted = (self.converted or []) + copies if copies else self.converted
        return result

    def admit_all(self, kind: Any, items: Iterable[Any]) -> list[Any]:
        """More items than the collection could ever hold are refused before any is checked."""
        table = self.handle.table
        most = LARGEST if table is None else table.access.limits.collection_items
        gathered = kind.gather(items, most if kind.max_length is None else min(most, kind.max_length))
        self.check_length(kind, len(gathered))
        return [self.admit(kind.item, item) for item in gathered]

    def check_length(self, kind: Any, length: int) -> None:
        kind.check_length(length, kind.max_length)
        if self.handle.table is not None:
            FieldGauge(self.handle.table.access.limits).items(kind, length)

    def may_share(self, other: Any) -> bool:
        """A client's collections are read-only, so the server takes a copy."""
        store = other.handle.store
        return store is None or bool(store.is_server)

    def editing(self) -> None:
        self.is_changed = True
        self.accessor.editing(self.handle)

    def on_edit(self, record: Any) -> None:
        self.editing()

    def borrowed(self, collection: Any, keys: Iterable[Any]) -> None:
        if self.unclaimed is None:
            self.unclaimed = []
        self.unclaimed += [(collection, key) for key in keys]
        if len(self.unclaimed) > MOST_BORROWED:
            self.read()

    # On the server.

    def refresh(self, directory: Directory, limits: Any) -> None:
        """Bring `wire` up to date. Raises `FieldError` or `LimitError` for an edit that nothing has checked yet."""
        if not self.is_changed:
            return
        self.read()
        if self.retried is not None:
            places, self.retried = self.retried, None
            self.claim(places)
            del places
        record = self.record
        if isinstance(record, Index) and record.value is self.box[0]:
            record.refresh(limits)
            self.wire = record.rope
        else:
            self.convert(directory, limits)
        self.is_changed = False
        self.usual_holders = _ALONE + (1 if type(self.record) is Snapshot else 1 + (self.record.loans is not None))
        for loans in self.all_loans():
            loans.was_one_returned()
        if self.handle.table is not None:
            self.handle.table.access.suspects[self] = None

    def convert(self, directory: Directory, limits: Any) -> None:
        kind, value = self.kind, self.box[0]
        if is_editable(kind) and shape_of(kind, value) and len(value) > LARGE and not kind.has_references:
            self.close()
            self.record = INDEXES[kind.cls](kind, value, self.on_edit)
            self.record.refresh(limits)
            self.wire = self.record.rope
        else:
            check_field_size(kind, value, limits)
            self.wire = kind.to_wire(kind.check(value), directory)
            self.close()
            self.record = record = Snapshot(kind, value, self.on_edit)
            if len(record.copies) == 1 and record.collections[0] is value and record.loans is None:
                self.copy = record.copies[0]

    def all_loans(self) -> list[Any]:
        record = self.record
        own = [] if record is None or record.loans is None else [record.loans]
        return own + [snapshot.loans for snapshot in record.lent] if isinstance(record, Index) else own

    def audit(self, tick: int) -> bool:
        """Look for edits that went around the watched methods. Return whether to look again in the next tick."""
        record = self.record
        is_lent = self.converted is not None and self.audit_originals()
        if record is None:
            return is_lent
        is_due = tick >= self.audit_at
        if is_due:
            self.audit_at = tick + 1 + record.cost // AUDIT_COST
        if type(record) is Snapshot:
            is_lent |= record.loans is not None
            is_current = not (is_due or is_lent) or are_unchanged(record.collections, record.copies)
        else:
            is_lent |= record.loans is not None or len(record.lent) > 0
            is_current = record.is_current(is_due)
        if not is_current:
            self.editing()
        if is_lent and any([loans.was_one_returned() for loans in self.all_loans()]):  # noqa: C419 - each takes note
            self.close()
            self.borrowed(self.box, (0,))
            self.editing()
        return is_lent or not is_due or holders_of(self.box) > self.usual_holders

    def is_at_rest(self, suspects: dict[Any, None]) -> bool:
        """Whether `copy` is sure to be current, and nothing but the field holds the collection.

        A field is a suspect from each read until an audit has found it unchanged, and held by nobody else.
        """
        return self.copy is not None and not self.is_changed and (len(suspects) == 0 or self not in suspects)

    def audit_originals(self) -> bool:
        converted, self.converted = self.converted or [], None
        for copy in converted:
            box, items = [copy.__original__[0]], copy.__original__[1]
            copy.__original__ = None
            if not are_unchanged(box, [items]):
                self.handle.store.guard.complain(
                    UsageError(
                        f"a {type(box[0]).__name__} was changed after it was put into {self.kind.label}, which holds a "
                        "converted copy of it; edit the field itself"
                    )
                )
            elif holders_of(box) > _ALONE and (copy.__watchers__ or self.is_changed):
                copy.__original__ = box[0], items
                self.converted = self.converted or []
                self.converted.append(copy)
        return self.converted is not None

    def close(self) -> None:
        """Let go of every collection but the value itself."""
        if self.record is not None:
            self.record.close()
        self.record, self.copy, self.is_changed = None, None, True

    # On a client.

    def patch(self, old: Rope, new: Rope, keeps_old: bool) -> Any:
        """Return the value as it was if it `keeps_old`, else True; or None if it must be built anew."""
        kind, before = self.kind, None
        kind.check_length(len(new), kind.max_length)
        # What the game has kept stays as it was, as with a small collection.
        if keeps_old or holders_of(self.box) > _ALONE:
            before = self.box[0]
            self.box[0] = watched(kind, before, self)
        splices = new.splices_from(old)
        if not patch(kind, self.box[0], old, splices, self.built):
            return None
        # Each was made from its own baseline, and without this they would come to share nothing.
        new.__init__(old.patched(splices).chunks)  # type: ignore[misc]
        return before if keeps_old else True

    def built(self, wire: Any) -> Any:
        kind = self.kind.item
        return claimed(kind, [kind.from_wire(wire)], 0, self, set(), True) if kind.mutable else kind.from_wire(wire)
