"""What replication does when the store says that an actor has spawned, been configured or despawned."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from tickwire.errors import UsageError
from tickwire.replication.server.anchors import anchor_of
from tickwire.replication.server.capture import Capture
from tickwire.replication.server.flags import ABANDONED, ENDED, WITNESSED
from tickwire.replication.server.origins import Origins
from tickwire.replication.server.registry import Registry
from tickwire.replication.server.viewer import Viewer, find_witnesses
from tickwire.replication.server.wire_forms import WireForms
from tickwire.schema import When
from tickwire.world import Relevancy, ServerStore
from tickwire.world.net import when_of
from tickwire.world.storage import layout
from tickwire.world.storage.arrays import zeros
from tickwire.world.storage.table import Handle, Table

T = TypeVar("T")
OWNER_SHIFT, INTERVAL_SHIFT, INTERVAL_MASK = layout.OWNER_SHIFT, layout.INTERVAL_SHIFT, layout.INTERVAL_MASK
WITH_OWNER = int(Relevancy.WITH_OWNER)
RELEASES_PER_TICK = 10_000


class Lifecycle:
    """The compiled part of `Pipeline`, with the state of a tick that it needs."""

    def __init__(self, store: ServerStore) -> None:
        self.store, self.call = store, store.call
        self.registry = Registry(store.catalog.specs, store.tables)
        self.wire_forms = WireForms(store)
        self.captures = [Capture(table, self.registry, self.wire_forms.of) for table in store.tables]
        self.origins = Origins(store, self.registry.births)
        self.viewers: list[Viewer] = []
        self.is_judging_end = False
        """Whether `visible_to` is being run for a despawn, at a moment that the game did not choose."""
        self.retired: list[int] = []
        self.remains: list[Any] = []
        """Actors whose places are free. They are kept so as to be freed over several ticks, as the retired are."""
        self.overdue_count = 0
        """How many of the retired must be released in the next tick besides, so that they cannot pile up."""
        self.captured_tick = 0
        self.is_captured = False
        """Whether this tick's capture is over, and its sending is not."""
        self.is_reading = False
        """Whether something is going through the tables, whose rows must then stay where they are."""
        self.late: list[Handle] = []
        """Spawned between the capture and the sending, by a service."""

    def without_changes(self, function: Callable[..., T], *arguments: Any) -> T:
        """Call something that may run the game's code, and refuse spawns and despawns meanwhile."""
        was_reading, self.is_reading = self.is_reading, True
        try:
            return function(*arguments)
        finally:
            self.is_reading = was_reading

    def check_population_may_change(self) -> None:
        if self.is_reading:
            raise UsageError(
                "no actor can spawn or despawn while the world is being sent, as in visible_to; use on_tick"
            )

    def on_spawn(self, handle: Handle) -> None:
        if self.is_captured:
            self.late.append(handle)
        self.registry.add(handle)
        self.wire_forms.on_spawn(handle)
        if self.call.actor is not None:
            self.origins.note(handle)

    def on_configure(self, handle: Handle) -> None:
        table, index, owner_id = handle.table, handle.index, handle.link >> OWNER_SHIFT
        assert table is not None
        interval, anchor = (handle.link >> INTERVAL_SHIFT & INTERVAL_MASK) + 1, None
        if handle.parent_id or self.registry.rule[table.number] == WITH_OWNER:
            anchor = anchor_of(handle)
        by_all = handle.seed != 0 and self.store.predictors.of(handle) == layout.BY_EVERYONE
        self.registry.configure(
            index, owner_id, -1 if anchor is None else anchor.index, handle.options, interval, by_all
        )
        is_dormant, capture = (handle.options or handle.spec.settings).dormant, self.captures[table.number]
        capture.configure(handle.place, index, 0 if is_dormant else interval)
        if table.shape.exact_word >= 0:
            self.registry.set_pilot(index, owner_id if handle.link & layout.POSSESSED or handle.seed else 0)
        if by_all and handle.options is not None and handle.options.whens:
            self.check_hidden(handle)

    def on_copies(self, model: Handle, handles: list[Handle]) -> None:
        assert model.table is not None
        capture = self.captures[model.table.number]
        if self.is_captured:
            self.late += handles
        for handle in handles:
            capture.configure(handle.place, self.registry.add_like(handle, model.index), capture.pace[model.place])

    def check_hidden(self, handle: Handle) -> None:
        """To hide where an actor is, is to stop its prediction. To hide its stamina is not meant so."""
        for part in handle.spec.layout.shadowed:
            if part not in handle.spec.layout.smooth and when_of(handle, part.name) != When.ALWAYS:
                self.store.guard.complain(
                    UsageError(
                        f"set_when hides {part.kind.label}, which has a step, so those who are not sent it stop "
                        f"predicting that {handle.spec.name}; give the field no step, or give it when= in the class"
                    )
                )

    def on_despawning(self, handle: Handle) -> None:
        registry, table, index = self.registry, handle.table, handle.index
        assert table is not None
        capture, version = self.captures[table.number], registry.version[index]
        is_unsent = version < 0 or (self.is_captured and version == 0 and self.is_from_this_tick(handle, table))
        if table.exposed or table.is_dirty(handle):
            if table.shape.exact_word >= 0:
                table.set_word(handle, table.shape.exact_word + layout.EXACT_INPUT, layout.LAST_VERSION)
            was_reading, self.is_reading = self.is_reading, True
            try:
                capture.take(handle.row, max(self.captured_tick + (not self.is_captured), self.store.tick))
            finally:
                self.is_reading = was_reading
        capture.repopulated = True
        abandoned = ABANDONED if handle.link >> OWNER_SHIFT == self.store.leaving_id else 0
        if is_unsent or not registry.can_be_judged_gone(index):
            self.note_witnesses(index, table, is_unsent)
            registry.retire(index, WITNESSED | abandoned)
        else:
            registry.retire(index, ENDED | abandoned)
        self.retired.append(index)

    def vacate_unseen(self) -> None:
        """Free the places of despawned actors that no client is to hear of again, though their indices must wait.

        Or the actors of a new map would need places of their own, and the history would be copied to make room.
        """
        registry = self.registry
        is_needed = zeros(registry.capacity, "B")
        for viewer in self.viewers:
            for slot in range(viewer.ledger.top):
                if viewer.ledger.index[slot] >= 0:
                    is_needed[viewer.ledger.index[slot]] = 1
            for index in viewer.needed:
                is_needed[index] = 1
        for index in self.retired:
            handle, table = registry.handles[index], registry.tables[registry.kind[index]]
            # One that a client has only just let go of may still be packed, for nobody. Any numbers will do for that.
            if registry.gone[index] & ENDED and not (is_needed[index] or table.shape.object_count or handle.place < 0):
                self.remains.append(handle.actor)
                table.release(handle)

    def release_retired(self) -> None:
        """Once every viewer has let go of them. Freeing a whole map at once would hold up the tick."""
        count = min(len(self.retired), self.overdue_count + RELEASES_PER_TICK)
        for index in self.retired[:count]:
            self.registry.release(index)
        del self.retired[:count], self.remains[:count]
        self.overdue_count = len(self.retired) // 4

    def is_from_this_tick(self, handle: Handle, table: Table) -> bool:
        return table.history.newest(handle.place)[0] == self.captured_tick

    def note_witnesses(self, index: int, table: Table, is_unsent: bool) -> None:
        self.is_judging_end = True
        try:
            self.registry.witnesses[index] = find_witnesses(self.viewers, index, is_unsent)
        finally:
            self.is_judging_end = False
        if table.has_views:  # `visible_to` was handed columns, and a row is about to move.
            self.store.views.expire(table)

    def on_despawn(self, handle: Handle, table: Table) -> None:
        # It may have been the viewpoint of a player who does not own it, and its index will be reused.
        if self.registry.followed[handle.index]:
            for index in list(self.registry.buckets.get(("anchor", handle.index), ())):
                follower = self.registry.handles[index]
                if follower.table is not None:
                    self.on_configure(follower)
