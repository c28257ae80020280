"""Keeps the rope of a large collection in step with it, converting only the items that have changed."""

from __future__ import annotations

from collections.abc import Callable, Collection
from itertools import islice
from typing import Any

from tickwire.limits import Limits
from tickwire.schema import check_field_size, pack
from tickwire.schema.containers import CollectionKind
from tickwire.schema.sizes import FieldGauge
from tickwire.world.collections.identity import are_unchanged, differences, find, pairs_of
from tickwire.world.collections.rope import EMPTY
from tickwire.world.collections.snapshot import Loans, Snapshot, audit_cost
from tickwire.world.collections.watched import Watched

MOST_LOOKUPS = 64
"""Finding an item's position takes a quick pass. For more items than this, one slow pass is cheaper."""


class Index:
    """For a list. It stands in for a `Snapshot` of the whole, and keeps one for each item that can change."""

    def __init__(self, kind: CollectionKind, value: Any, on_edit: Callable[[Any], None]) -> None:
        self.kind, self.value, self.on_edit = kind, value, on_edit
        self.rope = EMPTY
        self.items: list[Any] = []
        """The objects that the rope was made from."""
        self.snapshots: list[Snapshot] = []
        self.edited: dict[Snapshot, None] = {}
        self.lent: dict[Snapshot, None] = {}
        self.items_cost = 0
        self.loans = None if isinstance(value, Watched) else Loans([value])
        if isinstance(value, Watched):
            value.__watchers__ += (self,)

    @property
    def cost(self) -> int:
        return audit_cost(self.value) + self.items_cost

    def touch(self, keys: Collection[Any] | None, are_removed: bool) -> None:
        self.on_edit(self)

    def note(self, snapshot: Snapshot) -> None:
        self.edited[snapshot] = None
        self.on_edit(self)

    def live_items(self, is_thorough: bool) -> list[Any]:
        """Those that have not changed are the very objects in `items`. Unless `is_thorough`, it trusts `touch`."""
        items: list[Any] = self.value
        return items

    def is_current(self, is_thorough: bool) -> bool:
        """Unless `is_thorough`, it looks only at what is lent."""
        for snapshot in self.snapshots if is_thorough else self.lent:
            if not snapshot.is_current():
                self.edited[snapshot] = None
        if is_thorough or self.loans is not None:
            return are_unchanged([self.live_items(True)], [self.items]) and not self.edited
        return not self.edited

    def refresh(self, limits: Limits) -> None:
        """If it raises, the rope is as it was."""
        kind, item_kind = self.kind, self.kind.item
        kind.check_length(len(self.value), kind.max_length)
        FieldGauge(limits).items(kind, len(self.value))
        self._forget_edited()
        live = self.live_items(False)
        changes, splices = differences(self.items, live), []
        for start, stop, new_start, new_stop in changes:
            for item in live[new_start:new_stop] if item_kind.has_length else ():
                check_field_size(item_kind, item, limits)
            wires = [item_kind.to_wire(item_kind.check(item)) for item in live[new_start:new_stop]]
            splices.append((start, stop, wires))
        self.rope = self.rope.patched(splices)
        for start, stop, new_start, new_stop in reversed(changes):
            self.items[start:stop] = items = live[new_start:new_stop]
            if item_kind.mutable:
                self._close(self.snapshots[start:stop])
                self.snapshots[start:stop] = map(self._open, items)

    def _forget_edited(self) -> None:
        if len(self.edited) > MOST_LOOKUPS:
            positions = [at for at, snapshot in enumerate(self.snapshots) if snapshot in self.edited]
        else:
            positions = [find(self.snapshots, snapshot) for snapshot in self.edited]
        for position in positions:
            self.items[position] = object()
        self.edited = {}

    def _open(self, item: Any) -> Snapshot:
        snapshot = Snapshot(self.kind.item, item, self.note)
        self.items_cost += snapshot.cost
        if snapshot.loans is not None and any(not isinstance(each, Watched) for each in snapshot.collections):
            self.lent[snapshot] = None
        return snapshot

    def _close(self, snapshots: list[Snapshot]) -> None:
        for snapshot in snapshots:
            self.items_cost -= snapshot.cost
            self.lent.pop(snapshot, None)
            snapshot.close()

    def close(self) -> None:
        self._close(self.snapshots)
        if isinstance(self.value, Watched):
            self.value.__watchers__ = tuple(other for other in self.value.__watchers__ if other is not self)
        self.value, self.items, self.snapshots, self.loans = None, [], [], None


class KeyedIndex(Index):
    """What dicts and sets share: their items are kept in a list, which follows the keys that were touched."""

    def __init__(self, kind: CollectionKind, value: Any, on_edit: Callable[[Any], None]) -> None:
        super().__init__(kind, value, on_edit)
        self.ordered: list[Any] = []
        self.by_key: dict[Any, Any] = {}
        self.touched: dict[Any, bool] | None = None
        """Whether each key was removed at some point. None if anything may have changed."""

    def touch(self, keys: Collection[Any] | None, are_removed: bool) -> None:
        if keys is None or self.touched is None or len(self.touched) + len(keys) > MOST_LOOKUPS:
            self.touched = None
        else:
            self.touched.update({key: are_removed or self.touched.get(key, False) for key in keys})
        self.on_edit(self)

    def live_items(self, is_thorough: bool) -> list[Any]:
        touched, self.touched = self.touched, {}
        if touched:
            self.follow(touched)
        if touched is None or is_thorough or self.loans is not None or len(self.ordered) != len(self.value):
            self.read_all()
        return self.ordered

    def follow(self, touched: dict[Any, bool]) -> None:
        raise NotImplementedError

    def read_all(self) -> None:
        raise NotImplementedError

    def drop(self, key: Any) -> None:
        if key in self.by_key:
            del self.ordered[find(self.ordered, self.by_key.pop(key))]

    def close(self) -> None:
        super().close()
        self.ordered, self.by_key = [], {}


class DictIndex(KeyedIndex):
    def follow(self, touched: dict[Any, bool]) -> None:
        for key, was_removed in touched.items():
            if was_removed or key not in self.value:
                self.drop(key)
            elif (old := self.by_key.get(key)) is not None:
                self.ordered[find(self.ordered, old)] = self.by_key[key] = old[0], self.value[key]
        # A dict has its new keys at the end.
        added = list(islice(reversed(self.value.items()), max(len(self.value) - len(self.ordered), 0)))
        for pair in reversed(added):
            if pair[0] not in self.by_key:
                self.by_key[pair[0]] = pair
                self.ordered.append(pair)

    def read_all(self) -> None:
        pairs = pairs_of(self.value, self.by_key)
        changes = differences(self.ordered, pairs)
        for start, stop, _, _ in changes:
            for key, _ in self.ordered[start:stop]:
                del self.by_key[key]
        for _, _, start, stop in changes:
            self.by_key.update((pair[0], pair) for pair in pairs[start:stop])
        self.ordered = pairs


class SetIndex(KeyedIndex):
    def follow(self, touched: dict[Any, bool]) -> None:
        for member in touched:
            if member not in self.value:
                self.drop(member)
        self.add([member for member in touched if member in self.value and member not in self.by_key])

    def read_all(self) -> None:
        if gone := self.by_key.keys() - self.value:
            self.ordered = [member for member in self.ordered if member not in gone]
            self.by_key = {member: member for member in self.ordered}
        if len(self.value) > len(self.ordered):
            self.add(self.value.difference(self.by_key))

    def add(self, members: Collection[Any]) -> None:
        # A set's own order differs from run to run, and the same seed must give the same bytes.
        kind = self.kind.item
        self.ordered += sorted(members, key=lambda member: pack(kind.to_wire(kind.check(member))))
        self.by_key.update((member, member) for member in members)


INDEXES: dict[type, type[Index]] = {list: Index, dict: DictIndex, set: SetIndex}
