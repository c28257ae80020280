"""What is left of a tick while a match sleeps, and the test of whether it may sleep on.

The test reads the state itself, so nothing that changes the world has to remember to wake the match.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tickwire.replication.server.viewer import Viewer
from tickwire.world.storage.table import Table

AUDIT_S = 1.0
"""How often hidden edits are searched for when none of the game's hooks runs."""


class Lull:
    def __init__(self, pipeline: Any) -> None:
        self.pipeline, self.store = pipeline, pipeline.store
        self.clock, self.access = self.store.clock, self.store.access
        self.tables: list[Table] = self.store.tables
        self.viewers: list[Viewer] = pipeline.viewers
        self.has_filters = any([spec.has_filter for spec in self.store.catalog.specs])  # noqa: C419 - no closure
        self.audit_ticks = max(round(AUDIT_S * self.store.catalog.tick_rate), 1)
        self.was_paused = False
        """What the viewers were last told."""
        self.simulate: Callable[[], None] | None = None
        """Runs the timers that are due, and `on_tick`."""
        self.has_on_tick = False

    def is_stirred(self) -> bool:
        for table in self.tables:
            if table.any_dirty or table.exposed:
                return True
        for viewer in self.viewers:
            if self.is_owed(viewer):
                return True
        is_paused = self.clock.is_paused
        return (
            self.has_filters or is_paused != self.was_paused or bool(self.pipeline.has_kicks or self.pipeline.restated)
        )

    def is_owed(self, viewer: Viewer) -> bool:
        ledger, interest, registry = viewer.ledger, viewer.interest, viewer.registry
        ledger.settle()
        interest.look()
        return bool(
            ledger.restless
            or ledger.confirmed_end < ledger.sent_end
            or viewer.epoch != registry.epoch
            or viewer.structure != registry.structure
            or interest.moved
            or interest.regrouped
            or viewer.waiting > 0
            or len(viewer.outbox) + len(viewer.needed) + len(viewer.greetings) + len(viewer.echoes) > 0
        )

    def pass_tick(self, tick: int) -> bool:
        self.store.tick = tick
        if not self.was_paused:
            self.clock.tick += 1
            due = self.store.timers.next_tick()
            if self.has_on_tick or (due is not None and due <= self.clock.tick):
                return True
        return tick % self.audit_ticks == 0 or len(self.access.suspects) > 0

    def run_game(self) -> None:
        if self.simulate is not None and not self.was_paused:
            self.simulate()
        self.store.find_hidden_edits()
