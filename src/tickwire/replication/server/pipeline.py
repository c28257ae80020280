"""From the live tables to every viewer, once a tick: capture, grids, what is shared, then each viewer's turn."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from tickwire.errors import UsageError
from tickwire.replication.server.anchors import anchor_of
from tickwire.replication.server.candidates import CandidateSearch
from tickwire.replication.server.capture import Capture
from tickwire.replication.server.encoder import Encoder
from tickwire.replication.server.endings import Endings
from tickwire.replication.server.flags import ENDED, WITNESSED
from tickwire.replication.server.following import Followers
from tickwire.replication.server.forms import Forms
from tickwire.replication.server.grid import Grid
from tickwire.replication.server.origins import Origins
from tickwire.replication.server.outlet import Outlet, PeerOutlet
from tickwire.replication.server.recipient import ViewerRecipient
from tickwire.replication.server.registry import Registry
from tickwire.replication.server.scan import ChangeScan
from tickwire.replication.server.sharing import Sharing
from tickwire.replication.server.updates import Updates
from tickwire.replication.server.view import PlayerView
from tickwire.replication.server.viewer import Viewer, find_witnesses, update_all
from tickwire.replication.server.wire_forms import WireForms
from tickwire.schema import When
from tickwire.world import Handle, Player, PlayerHandle, Relevancy, Replicator, ServerStore
from tickwire.world.net import when_of
from tickwire.world.storage import layout
from tickwire.world.storage.table import Table

T = TypeVar("T")
SORT_TICKS = 32


class Pipeline(Replicator):
    def __init__(self, store: ServerStore) -> None:
        self.store, catalog = store, store.catalog
        self.registry = Registry(catalog.specs, store.tables)
        self._wire_forms = WireForms(store)
        self._captures = [Capture(table, self.registry, self._wire_forms.of) for table in store.tables]
        self._grids = [
            Grid(capture, self.registry, spec.settings.relevant_within)
            for spec, capture in zip(catalog.specs, self._captures, strict=True)
            if spec.settings.relevant_within
        ]
        self.encoder = Encoder(self.registry, self._captures)
        self._sharing = Sharing(self.encoder, catalog.depth)
        scan = ChangeScan(CandidateSearch(self.registry, self._grids), self.encoder)
        self.updates = Updates(scan, self._sharing, catalog.class_bits, catalog.depth)
        self.followers = Followers(self.updates, catalog.class_bits, catalog.depth)
        self._endings = Endings(scan, self.registry, self.encoder, catalog.class_bits, catalog.depth)
        self._forms = Forms()
        self._origins = Origins(store, self.registry.births)
        self.viewers: list[Viewer] = []
        self.nobody = Viewer(self.followers, self._endings, self._forms, store.actors, Outlet(), False)
        """Stands for the client of a player who has none. It is never sent anything."""
        self.recipients: dict[Viewer, ViewerRecipient] = {}
        self.restated: dict[PlayerHandle, None] = {}
        """The players whose status has changed since it was last sent."""
        self.unaware: dict[Viewer, int] = {}
        """Those who may not have heard that a pause has begun or ended, and the mark in the stream that tells them."""
        self.has_kicks = False
        """Whether a player may have been kicked, and not yet removed."""
        self.is_judging_end = False
        """Whether `visible_to` is being run for a despawn, at a moment that the game did not choose."""
        self._follows_owners = any(spec.settings.relevant_to is Relevancy.WITH_OWNER for spec in catalog.specs)
        self._has_filters = any(spec.has_filter for spec in catalog.specs)
        self._retired: list[int] = []
        self._captured_tick = 0
        self._is_captured = False
        """Whether this tick's capture is over, and its sending is not."""
        self._is_reading = False
        """Whether something is going through the tables, whose rows must then stay where they are."""
        self._late: list[Handle] = []
        """Spawned between the capture and the sending, by a service."""

    # What the store says.

    def check_population_may_change(self) -> None:
        if self._is_reading:
            raise UsageError(
                "no actor can spawn or despawn while the world is being sent, as in visible_to; use on_tick"
            )

    def on_spawn(self, handle: Handle) -> None:
        if self._is_captured:
            self._late.append(handle)
        self.registry.add(handle)
        self._wire_forms.on_spawn(handle)
        if self.store.call.actor is not None:
            self._origins.note(handle)

    def on_configure(self, handle: Handle) -> None:
        table, spec, index, owner_id = handle.table, handle.spec, handle.index, handle.link >> layout.OWNER_SHIFT
        assert table is not None
        interval, anchor = layout.interval_of(handle.link), anchor_of(handle)
        by_all = handle.seed != 0 and self.store.predictors.of(handle) == layout.BY_EVERYONE
        self.registry.configure(
            index, owner_id, -1 if anchor is None else anchor.index, handle.options, interval, by_all
        )
        is_dormant = (handle.options or spec.settings).dormant
        self._captures[table.number].configure(handle.place, index, 0 if is_dormant else interval)
        if spec.layout.exact is not None:
            self.registry.set_pilot(index, owner_id if handle.link & layout.POSSESSED or handle.seed else 0)
        if by_all and handle.options is not None and handle.options.whens:
            self._check_hidden(handle)

    def _check_hidden(self, handle: Handle) -> None:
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
        capture, version = self._captures[table.number], registry.version[index]
        is_unsent = version < 0 or (self._is_captured and version == 0 and self._is_from_this_tick(handle, table))
        if table.exposed or table.is_dirty(handle):
            if (exact := handle.spec.layout.exact) is not None:
                table.set_word(handle, exact.first + layout.EXACT_INPUT, layout.LAST_VERSION)
            tick = max(self._captured_tick + (not self._is_captured), self.store.tick)
            self.without_changes(capture.take, handle.row, tick)
        capture.repopulated = True
        if is_unsent or not registry.can_be_judged_gone(index):
            self._note_witnesses(index, table, is_unsent)
            registry.retire(index, WITNESSED)
        else:
            registry.retire(index, ENDED)
        self._retired.append(index)

    def _is_from_this_tick(self, handle: Handle, table: Table) -> bool:
        return table.history.newest(handle.place)[0] == self._captured_tick

    def _note_witnesses(self, index: int, table: Table, is_unsent: bool) -> None:
        self.is_judging_end = True
        try:
            self.registry.witnesses[index] = find_witnesses(self.viewers, index, is_unsent)
        finally:
            self.is_judging_end = False
        if table.has_views:  # `visible_to` was handed columns, and a row is about to move.
            self.store.views.expire(table)

    def on_despawn(self, handle: Handle, table: Table) -> None:
        # It may have been the viewpoint of a player who does not own it, and its index will be reused.
        for index in list(self.registry.buckets.get(("anchor", handle.index), ())):
            follower = self.registry.handles[index]
            if follower.table is not None:
                self.on_configure(follower)

    def on_override(self, player: PlayerHandle, handle: Handle, shown: bool | None) -> None:
        if isinstance(player.link, PlayerView):
            overrides = player.link.observer.overrides
            was_set = overrides.pop(handle.index, None) is not None
            if shown is not None:
                overrides[handle.index] = shown
            self.registry.count_override(handle.index, (shown is not None) - was_set)
            if not shown and was_set and handle.table is not None and handle.table.is_dirty(handle):
                handle.table.mark(handle, True)  # Or the player could be sent what it held while it was hidden.

    def on_status(self, player: PlayerHandle) -> None:
        self.restated[player], self.store.is_touched = None, True

    def on_focus(self, player: PlayerHandle) -> None:
        self.store.is_touched = True
        if isinstance(player.link, PlayerView):
            player.link.observer.viewpoints, player.link.observer.groups = player.viewpoints, player.groups
        for actor in player.owned if self._follows_owners else ():
            handle = actor.__handle__
            if handle.spec.settings.relevant_to is Relevancy.WITH_OWNER and handle.table is not None:
                anchor = anchor_of(handle)
                if self.registry.anchor[handle.index] != (-1 if anchor is None else anchor.index):
                    self.on_configure(handle)

    # What calls and messages ask.

    def everyone(self) -> Sequence[ViewerRecipient]:
        """Without those who were kicked in this tick, since the game speaks as if they had gone."""
        return [self.recipients[viewer] for viewer in self.viewers if not _is_closing(viewer.outlet)]

    def recipient_of(self, player: Player) -> ViewerRecipient | None:
        view = player.__handle__.link
        return self.recipients.get(view.viewer) if isinstance(view, PlayerView) else None

    def name(self, handle: Handle) -> None:
        """A call has named an actor to a client that lacks it."""
        if not self._is_captured:
            self.registry.outdates(handle.index)

    def without_changes(self, function: Callable[..., T], *arguments: Any) -> T:
        """Call something that may run the game's code, and refuse spawns and despawns meanwhile."""
        was_reading, self._is_reading = self._is_reading, True
        try:
            return function(*arguments)
        finally:
            self._is_reading = was_reading

    # A tick.

    def open_viewer(self, outlet: Outlet, spectator: bool = False) -> Viewer:
        viewer = Viewer(self.followers, self._endings, self._forms, self.store.actors, outlet, spectator)
        self.viewers.append(viewer)
        self.store.is_touched = True
        self.recipients[viewer] = ViewerRecipient(viewer, self)
        return viewer

    def close_viewer(self, viewer: Viewer) -> None:
        self.viewers.remove(viewer)
        viewer.follower.stop()
        del self.recipients[viewer]
        self.unaware.pop(viewer, None)

    def capture(self, tick: int) -> None:
        self._captured_tick, self._is_captured = tick, True
        self.without_changes(self._capture, tick)

    def _capture(self, tick: int) -> None:
        self.store.find_hidden_edits()
        for capture in self._captures:
            capture.run(tick)
            if capture.faults:
                for fault in capture.faults:
                    self.store.guard.report(fault, "a column write")
                capture.faults = []
        self._wire_forms.retry()
        for grid in self._grids:
            grid.refresh()

    def send(self, tick: int) -> None:
        try:
            self.without_changes(self._send, tick)
        finally:
            self._is_captured = False
        # Not unless every viewer has had its turn.
        self.registry.clear_news()
        for index in self._retired:
            self.registry.release(index)
        self._retired.clear()

    def _send(self, tick: int) -> None:
        if self._late:
            self._capture_late(tick)
        if self._grids and tick % SORT_TICKS == 0:
            # Neighbours are sent the same actors, so one after the other they find them in the processor's cache.
            self.viewers.sort(key=lambda viewer: self._grids[0].strip_of(*viewer.interest.first_viewpoint()))
        self.encoder.begin(tick)
        self._forms.begin()
        self._sharing.begin(tick)
        self.followers.begin(tick, len(self.viewers))
        update_all(list(self.viewers), tick, self._has_filters)  # An outlet may close viewers meanwhile.

    def _capture_late(self, tick: int) -> None:
        late, self._late = self._late, []
        for handle in late:
            if handle.table is not None and self.registry.version[handle.index] < 0:
                self._captures[handle.table.number].take(handle.row, tick)
        for grid in self._grids:
            grid.refresh()


def _is_closing(outlet: Outlet) -> bool:
    return isinstance(outlet, PeerOutlet) and outlet.peer.closing is not None
