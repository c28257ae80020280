"""From the live tables to every viewer, once a tick: capture, grids, what is shared, then each viewer's turn."""

from __future__ import annotations

from collections.abc import Sequence

from tickwire.replication.server.anchors import anchor_of
from tickwire.replication.server.candidates import CandidateSearch
from tickwire.replication.server.encoder import Encoder
from tickwire.replication.server.endings import Endings
from tickwire.replication.server.following import Followers
from tickwire.replication.server.forms import Forms
from tickwire.replication.server.grid import Grid
from tickwire.replication.server.lifecycle import Lifecycle
from tickwire.replication.server.outlet import Outlet, PeerOutlet
from tickwire.replication.server.recipient import ViewerRecipient
from tickwire.replication.server.scan import ChangeScan
from tickwire.replication.server.sharing import Sharing
from tickwire.replication.server.updates import Updates
from tickwire.replication.server.view import PlayerView
from tickwire.replication.server.viewer import Viewer, update_all
from tickwire.world import Handle, Player, PlayerHandle, Relevancy, Replicator, ServerStore

SORT_TICKS = 32


class Pipeline(Lifecycle, Replicator):
    def __init__(self, store: ServerStore) -> None:
        Lifecycle.__init__(self, store)
        catalog = store.catalog
        self._grids = [
            Grid(capture, self.registry, spec.settings.relevant_within)
            for spec, capture in zip(catalog.specs, self.captures, strict=True)
            if spec.settings.relevant_within
        ]
        self.encoder = Encoder(self.registry, self.captures)
        self._sharing = Sharing(self.encoder, catalog.depth)
        scan = ChangeScan(CandidateSearch(self.registry, self._grids), self.encoder)
        self.updates = Updates(scan, self._sharing, catalog.class_bits, catalog.depth)
        self.followers = Followers(self.updates, catalog.class_bits, catalog.depth)
        self._endings = Endings(scan, self.registry, self.encoder, catalog.class_bits, catalog.depth)
        self._forms = Forms()
        self.nobody = Viewer(self.followers, self._endings, self._forms, store.actors, Outlet(), False)
        """Stands for the client of a player who has none. It is never sent anything."""
        self.recipients: dict[Viewer, ViewerRecipient] = {}
        self.restated: dict[PlayerHandle, None] = {}
        """The players whose status has changed since it was last sent."""
        self.unaware: dict[Viewer, int] = {}
        """Those who may not have heard that a pause has begun or ended, and the mark in the stream that tells them."""
        self.has_kicks = False
        """Whether a player may have been kicked, and not yet removed."""
        self._follows_owners = any(spec.settings.relevant_to is Relevancy.WITH_OWNER for spec in catalog.specs)
        self._has_filters = any(spec.has_filter for spec in catalog.specs)

    # What the store says of players.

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
        if not self.is_captured:
            self.registry.outdates(handle.index)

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
        self.captured_tick, self.is_captured = tick, True
        self.without_changes(self._capture, tick)

    def _capture(self, tick: int) -> None:
        self.store.find_hidden_edits()
        for capture in self.captures:
            capture.run(tick)
            if capture.faults:
                for fault in capture.faults:
                    self.store.guard.report(fault, "a column write")
                capture.faults = []
        self.wire_forms.retry()
        for grid in self._grids:
            grid.refresh()

    def send(self, tick: int) -> None:
        try:
            self.without_changes(self._send, tick)
        finally:
            self.is_captured = False
        # Not unless every viewer has had its turn.
        self.registry.clear_news()
        self.release_retired()

    def _send(self, tick: int) -> None:
        if self.late:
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
        late, self.late = self.late, []
        for handle in late:
            if handle.table is not None and self.registry.version[handle.index] < 0:
                self.captures[handle.table.number].take(handle.row, tick)
        for grid in self._grids:
            grid.refresh()


def _is_closing(outlet: Outlet) -> bool:
    return isinstance(outlet, PeerOutlet) and outlet.peer.closing is not None
