"""From the live tables to every viewer, once a tick: capture, grids, shared records, then each viewer's turn."""

from __future__ import annotations

import math
from typing import Any

from tickwire.errors import UsageError
from tickwire.replication.model.actor import Actor
from tickwire.replication.model.catalog import Catalog
from tickwire.replication.model.player import Player
from tickwire.replication.model.spec import Relevancy
from tickwire.replication.outbound.capture import Capture
from tickwire.replication.outbound.encoder import Encoder
from tickwire.replication.outbound.forms import Forms
from tickwire.replication.outbound.grid import Grid
from tickwire.replication.outbound.interest import Eye
from tickwire.replication.outbound.outlet import Outlet
from tickwire.replication.outbound.registry import Registry
from tickwire.replication.outbound.scout import Scout
from tickwire.replication.outbound.sharing import Sharing
from tickwire.replication.outbound.survey import Survey
from tickwire.replication.outbound.updates import Updates
from tickwire.replication.outbound.viewer import Viewer, update_all
from tickwire.replication.storage import layout
from tickwire.replication.storage.table import Table
from tickwire.session import Guard

SORT_TICKS = 32
_PACING = layout.INTERVAL_MASK << layout.INTERVAL_SHIFT | layout.POSSESSED


class Pipeline:
    def __init__(self, catalog: Catalog, tables: list[Table], actors: dict[int, Actor], guard: Guard) -> None:
        self._catalog, self._actors, self._guard = catalog, actors, guard
        self.registry = Registry(catalog.specs, tables)
        self._captures = [Capture(table, self.registry, self._snapshot) for table in tables]
        self._grids = [
            Grid(capture, self.registry, spec.settings.relevant_within)
            for spec, capture in zip(catalog.specs, self._captures, strict=True)
            if spec.settings.relevant_within
        ]
        self.encoder = Encoder(self.registry, self._captures)
        self._sharing = Sharing(self.encoder, catalog.depth)
        survey = Survey(Scout(self.registry, self._grids), self.encoder)
        self.updates = Updates(survey, self._sharing, catalog.class_bits, catalog.depth)
        self._forms = Forms()
        self.viewers: list[Viewer] = []
        self.named: set[int] = set()
        """The indices of the actors that this tick's calls name."""
        self.follows_owners = any(spec.settings.relevant_to is Relevancy.WITH_OWNER for spec in catalog.specs)
        self._has_filters = any(spec.has_filter for spec in catalog.specs)
        self._retired: list[int] = []
        self._overriding: dict[int, set[Eye]] = {}
        self._captured_tick = 0
        self._is_captured = self._is_sending = False
        """Whether this tick's capture is over and its sending is not; and whether that has begun."""
        self._late: list[Actor] = []
        """Spawned between the two, by a service."""
        self._snapshot_of: tuple[Actor, int] | None = None

    def check_population_may_change(self) -> None:
        if self._is_sending:
            raise UsageError(
                "no actor can spawn or despawn while the world is being sent, as in visible_to; use on_tick"
            )

    def add(self, actor: Actor, table: Table) -> None:
        if self._is_captured:
            self._late.append(actor)
        self.registry.add(actor, table.number)
        table.settle(actor._row)
        for referrer, part in actor.__dict__.pop("_awaited_by", ()):
            referrer.__spec__.accessors[part - 1].editing(referrer)

    def configure(self, actor: Actor, anchor: Actor | None, possessed: bool, flush: bool) -> None:
        """Bring the link, the registry and the capture in line with the actor's settings.

        It must be flushed if its link has changed, or who gets which field.
        """
        table, spec, net, index = actor._table, actor.__spec__, actor._net, actor._index
        assert table is not None
        rate, dormant = (net.update_rate, net.dormant) if net else (spec.settings.update_rate, spec.settings.dormant)
        interval = (
            max(math.ceil(min(self._catalog.tick_rate / rate - 1e-6, layout.INTERVAL_MASK + 1)), 1) if rate else 1
        )
        owner_id = actor._link >> layout.OWNER_SHIFT
        actor._link = actor._link & ~_PACING | interval - 1 << layout.INTERVAL_SHIFT | possessed
        table.set_word(actor._row, 0, actor._link)
        table.set_word(actor._row, layout.PARENT_WORD, actor._parent_id)
        table.mark(actor._row, flush)
        self.registry.configure(index, owner_id, anchor._index if anchor else -1, net, interval)
        self._captures[table.number].configure(actor._place, index, 0 if dormant else interval)
        if spec.layout.exact is not None:
            origin = self.registry.origins.get(index) if spec.controls is None else None
            pilot = owner_id if possessed else origin[0] if origin else 0
            self.registry.set_pilot(index, pilot)
            table.set_word(actor._row, spec.layout.exact.first + layout.EXACT_VALID, pilot != 0)

    def remove(self, actor: Actor, table: Table) -> None:
        capture = self._captures[table.number]
        if actor._index in self.named:
            # A client may yet have to spawn it, to run a call that was made while it lived.
            capture.take(actor._row, self._captured_tick + (not self._is_captured))
        capture.repopulated = True
        for eye in self._overriding.pop(actor._index, ()):
            del eye.overrides[actor._index]
        self.registry.retire(actor._index)
        self._retired.append(actor._index)

    def override(self, eye: Eye, index: int, shown: bool | None) -> None:
        was_set = eye.overrides.pop(index, None) is not None
        if shown is None:
            self._overriding.get(index, set()).discard(eye)
        else:
            eye.overrides[index] = shown
            self._overriding.setdefault(index, set()).add(eye)
        self.registry.count_override(index, (shown is not None) - was_set)

    def open_viewer(self, outlet: Outlet, spectator: bool = False) -> Viewer:
        self.viewers.append(Viewer(self.updates, self._forms, self._actors, outlet, spectator))
        return self.viewers[-1]

    def capture(self, tick: int) -> None:
        self._captured_tick, self._is_captured = tick, True
        for capture in self._captures:
            capture.run(tick)
            if capture.faults:
                for fault in capture.faults:
                    self._guard.report(fault, "a column write")
                capture.faults = []
        for grid in self._grids:
            grid.refresh()

    def send(self, tick: int) -> None:
        if self._late:
            self._capture_late(tick)
        if self._grids and tick % SORT_TICKS == 0:
            # Neighbours are sent the same actors, so one after the other they find them in the processor's cache.
            self.viewers.sort(key=lambda viewer: self._grids[0].strip_of(*viewer.interest.first_viewpoint()))
        self._is_sending = True
        try:
            self.encoder.begin(tick)
            self._forms.begin()
            self._sharing.begin(tick)
            update_all(list(self.viewers), tick, self._has_filters)  # An outlet may close viewers meanwhile.
        finally:
            self._is_captured = self._is_sending = False
        # Not unless every viewer has had its turn.
        self.registry.clear_news()
        self.named.clear()
        for index in self._retired:
            self.registry.release(index)
        self._retired.clear()

    def _capture_late(self, tick: int) -> None:
        late, self._late = self._late, []
        for actor in late:
            if actor._table is not None and self.registry.version[actor._index] < 0:
                self._captures[actor._table.number].take(actor._row, tick)
        for grid in self._grids:
            grid.refresh()

    def _snapshot(self, actor: Actor, part: int) -> Any:
        accessor = actor.__spec__.accessors[part - 1]
        assert actor._table is not None
        self._snapshot_of = actor, part
        return accessor.kind.to_wire(accessor.read(actor._table, actor._row), self)

    # A `Directory` for snapshots, which all clients share. Each one's veil then takes out what it may not see.

    def id_of(self, target: Actor | Player) -> int:
        if not target.id:
            target.__dict__.setdefault("_awaited_by", []).append(self._snapshot_of)
        return target.id

    def find(self, id: int, is_player: bool) -> None:
        return None
