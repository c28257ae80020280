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
    def __init__(self, pipeline: Any, roster: Any) -> None:
        self.pipeline, self.roster, self.store = pipeline, roster, pipeline.store
        self.clock, self.access = self.store.clock, self.store.access
        self.tables: list[Table] = self.store.tables
        self.viewers: list[Viewer] = pipeline.viewers
        self.has_filters = any([spec.has_filter for spec in self.store.catalog.specs])  # noqa: C419 - no closure
        self.audit_ticks = max(round(AUDIT_S * self.store.catalog.tick_rate), 1)
        self.run_rules: Callable[[], bool] | None = None
        """Runs the timers that are due and `on_tick`, and says whether there was either."""

    def is_stirred(self) -> bool:
        for table in self.tables:
            if table.any_dirty or table.exposed:
                return True
        for viewer in self.viewers:
            if self.is_owed(viewer):
                return True
        return self.has_filters or bool(self.pipeline.has_kicks or self.pipeline.restated or self.roster.is_behind())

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
        self.store.begin_tick(tick)
        has_run = self.clock.run() and self.run_rules is not None and self.run_rules()
        if has_run or tick % self.audit_ticks == 0 or len(self.access.suspects) > 0:
            self.pipeline.without_changes(self.store.find_hidden_edits)
            return True
        return False
