"""What is left of a tick while a match sleeps, and the test of whether it may sleep on.

The test runs for every match in every tick, and its cost is the memory that it touches. So it reads a few marks that
every change leaves anyway, and goes through the viewers only when one of those is set, while a datagram's fate is open,
and once a second.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from tickwire.replication.server.flags import MAX_RECORDS
from tickwire.replication.server.registry import Registry
from tickwire.replication.server.viewer import Viewer
from tickwire.world.storage.table import Table

AUDIT_S = 1.0
"""How often it looks for what leaves no mark: an edit to a player's groups, or to a collection inside a field's."""


class Lull:
    def __init__(self, pipeline: Any) -> None:
        self.pipeline, self.store = pipeline, pipeline.store
        self.clock, self.access, self.timers = self.store.clock, self.store.access, self.store.timers
        self.tables: list[Table] = self.store.tables
        self.registry: Registry = pipeline.registry
        self.kept_slices = self.store.views.kept
        self.has_filters = self.has_inner_collections = self.has_inner_lists = False
        for spec in self.store.catalog.specs:
            self.has_filters |= spec.has_filter
            for field in spec.fields:
                for kind in list(field.kind.walk())[1:]:
                    self.has_inner_collections |= kind.mutable
                    self.has_inner_lists |= getattr(kind, "cls", None) is list or field.kind.recursive
        self.audit_ticks = max(round(AUDIT_S * self.store.catalog.tick_rate), 1)
        self.is_audit_due = self.is_game_due = False
        self.marks = -1
        """The registry's counts when the viewers were last found to be owed nothing, or -1."""
        self.timers_added, self.timer_due = 0, math.inf
        """No timer is due before that tick, unless more have been added than these."""
        self.was_paused = False
        """What the viewers were last told."""
        self.simulate: Callable[[], None] | None = None
        """Runs the timers that are due, and `on_tick`."""
        self.wants_every_tick: Callable[[], bool] = bool
        """Whether the game has an `on_tick`. It is asked again and again, since a test may assign one at any time."""
        self.has_on_tick = False

    def is_stirred(self) -> bool:
        for table in self.tables:
            if table.any_dirty or table.exposed:
                return True
        is_paused, marks = self.clock.is_paused, self.registry.epoch + self.registry.structure
        if self.has_filters or is_paused != self.was_paused:
            return True
        if marks == self.marks and not self.store.is_touched:
            return False
        self.marks = -1
        if self.pipeline.has_kicks or self.pipeline.restated or self.pipeline.unaware:
            return True
        is_settled = True
        for viewer in self.pipeline.viewers:
            if self.is_owed(viewer):
                return True
            is_settled &= self.has_landed(viewer)
        self.marks, self.store.is_touched = marks if is_settled else -1, False
        return False

    def is_owed(self, viewer: Viewer) -> bool:
        ledger, interest = viewer.ledger, viewer.interest
        ledger.settle()
        interest.look()
        return bool(
            (ledger.restless and self.has_flags(viewer))
            or viewer.follower.is_owed()
            or ledger.confirmed_end < ledger.sent_end
            or viewer.epoch != self.registry.epoch
            or viewer.structure != self.registry.structure
            or interest.moved
            or interest.regrouped
            or viewer.waiting > 0
            or len(viewer.outbox) + len(viewer.needed) + len(viewer.greetings) + len(viewer.echoes) > 0
        )

    def has_flags(self, viewer: Viewer) -> bool:
        """A viewer that has sent anything looks again in the next tick, which without these would find nothing."""
        ledger = viewer.ledger
        for slot in range(ledger.top):
            if ledger.flags[slot] and ledger.index[slot] >= 0:
                return True
        return bool(viewer.references.stirred)

    def has_landed(self, viewer: Viewer) -> bool:
        """Whether every shipment is spare, and no edition is on its way."""
        shipment, room = viewer.ledger.spare, 0
        while shipment is not None:
            shipment, room = shipment.next, room + MAX_RECORDS
        return room == viewer.ledger.cargo_end and not viewer.follower.flying

    def on_sent(self) -> None:
        """A whole tick has run."""
        self.marks, self.was_paused, self.has_on_tick = -1, self.clock.is_paused, self.wants_every_tick()

    def pass_tick(self, tick: int) -> bool:
        self.store.tick, self.is_audit_due, self.is_game_due = tick, False, False
        if tick % self.audit_ticks == 0:
            self.marks, self.has_on_tick = -1, self.wants_every_tick()
            self.is_audit_due = self.has_inner_collections or len(self.kept_slices) > 0
        if not self.was_paused:
            self.clock.tick += 1
            self.is_game_due = self.has_on_tick or self.is_timer_due()
        return self.is_game_due or self.is_audit_due or len(self.access.suspects) > 0

    def is_timer_due(self) -> bool:
        if self.timers.added == self.timers_added and self.timer_due > self.clock.tick:
            return False
        due, self.timers_added = self.timers.next_tick(), self.timers.added
        self.timer_due = math.inf if due is None else due
        return bool(self.timer_due <= self.clock.tick)

    def run_game(self) -> None:
        if self.is_game_due and self.simulate is not None:
            self.simulate()
        if self.is_audit_due or self.has_inner_lists or len(self.access.suspects) > 0:
            self.store.find_hidden_edits()
