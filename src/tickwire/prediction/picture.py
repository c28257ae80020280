# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""Which actors are to be drawn, and when the game's `drawn` handlers run.

What the server says is planned for the moment at which the picture of its actor reaches that tick. For one actor, plans
come true in the order in which they were made. So an actor is in `world.drawn` only after its drawn `Spawned`, and
before its drawn `Despawned`.
"""

from __future__ import annotations

import functools
import heapq
import math
from collections.abc import Callable
from typing import Any

from tickwire import native
from tickwire.prediction.interpolator import DrawnField
from tickwire.prediction.smoothing import Smoothing
from tickwire.world import ClientStore, Columns
from tickwire.world.storage import layout
from tickwire.world.storage.table import Handle, Table, View
from tickwire.world.view import view_class

INTERVAL_SHIFT, INTERVAL_MASK = layout.INTERVAL_SHIFT, layout.INTERVAL_MASK
ARRIVE, LEAVE = object(), object()
"""The other plans are a callback, and the table in which to release a place."""
MAX_AHEAD_S = 5.0
PATIENCE_TICKS = 6.0
"""The longest that a new actor waits for word of how it moves."""
MOST_PLANS = 1 << 18
"""Past this many, the earliest come true before their time."""


class Picture:
    """It stands in for `PictureHooks`, from which a compiled class cannot derive."""

    def __init__(self, store: ClientStore, smoothing: Smoothing, catch_up: Callable[[], None], patience: float) -> None:
        """`catch_up` runs the handlers that do not wait for the picture. A recording needs no `patience`."""
        self.store, self.smoothing, self.catch_up, self.patience = store, smoothing, catch_up, patience
        self.held_back: dict[Handle, tuple[float, list[Any]]] = {}
        """New actors whose second update is late: until when each waits, and its plans that have come due since."""
        self.in_present: set[int] = set()
        """The numbers of the classes that a service simulates ahead."""
        self.cut_tick = -math.inf
        """Nothing up to this tick waits any more."""
        self.now, self.most_ahead = 0.0, MAX_AHEAD_S * store.catalog.tick_rate
        self.plans: dict[float, list[Any]] = {}
        """By the tick of the view at which they are due: a handle, a plan, a handle, and so on."""
        self.dues: list[float] = []
        self.count = 0
        self.views: dict[type, Any] = {}
        self.listed: dict[int, tuple[list[Any], list[Any]]] = {}
        """By class: the actors of its table when it was last drawn, and the views of those that are in the picture."""
        self.lingering: dict[Handle, None] = {}
        """Those that have no row any more, and are still drawn."""
        self.ends: dict[int, float] = {}
        """By id, for an actor that comes back into view while it lingers."""

    def drawn(self, cls: Any) -> list[Any]:
        views = []
        for number in self.store.catalog.numbers_under(cls):
            views += self.views_of(self.store.tables[number])
        for handle in self.lingering:
            if handle.is_drawn and handle.table is None and isinstance(handle.actor, cls):
                views.append(self.smoothed(handle.actor))
        hidden = self.smoothing.leftovers.actors
        return [view for view in views if view.__actor__ not in hidden] if hidden else views

    def views_of(self, table: Table) -> list[Any]:
        actors, views = self.listed.get(table.number, ([], []))
        if len(actors) == table.count == native.identical_run(actors, 0, table.actors, 0):
            return views
        views = []
        for row in range(table.count):
            handle = table.residents[table.places[row]]
            if handle.is_drawn:
                views.append(self.smoothed(handle.actor) if handle.view is None else handle.view)
        self.listed[table.number] = list(table.actors), views
        return views

    def set_drawn(self, handle: Handle, is_drawn: bool) -> None:
        handle.is_drawn = is_drawn
        if self.listed:
            self.listed.pop(self.store.catalog.numbers[handle.spec.cls], None)

    def smoothed(self, actor: Any) -> Any:
        cls, handle = type(actor), actor.__handle__
        if handle.view is None:
            if cls not in self.views:
                self.views[cls] = view_class(cls, functools.partial(DrawnField, self.smoothing))
                native.inherit_lookup(self.views[cls], View)
            view = self.views[cls]()
            native.set_attribute(view, "__actor__", actor)
            handle.view = view
        return handle.view

    def smoothed_columns(self, number: int) -> Columns:
        return self.smoothing.columns(number)

    def arrive(self, handle: Handle) -> None:
        table = handle.table
        if table is not None:
            due = self.due(handle, table, self.made_at(handle, table))
            self.plan(handle, max(due, self.ends.get(handle.id, due)) if self.ends else due, ARRIVE)

    def expect_end(self, handle: Handle, tick: int) -> None:
        if not handle.seed:
            due = self.end_due(handle, self.store.table_for(handle.actor), tick)
            handle.is_ending, handle.drawn_at = True, max(handle.drawn_at, due)

    def leave_after(self, handle: Handle, ticks: float) -> None:
        """For a predicted despawn, whose picture is over so many ticks from now."""
        self.lingering[handle] = None
        self.plan(handle, self.now + ticks, LEAVE)

    def depart(self, handle: Handle, table: Table, tick: int) -> None:
        self.lingering[handle], handle.is_ending = None, True
        self.plan(handle, self.end_due(handle, table, tick), table)
        self.ends[handle.id] = handle.drawn_at

    def when_drawn(self, handle: Handle | None, tick: int, callback: Callable[[], object]) -> None:
        if handle is None or handle.place < 0:
            self.plan(None, min(tick, self.now + self.most_ahead), callback)
        else:
            self.plan(handle, self.due(handle, self.store.table_for(handle.actor), tick), callback)

    def made_at(self, handle: Handle, table: Table) -> int:
        history = table.history
        count = history.counts[handle.place]
        return history.words[history.entry(handle.place, count - 1) * history.width] if count else 0

    def due(self, handle: Handle, table: Table, tick: int) -> float:
        if handle.seed or handle.id < 0 or (self.in_present and table.number in self.in_present):
            return self.now
        wait = handle.link >> INTERVAL_SHIFT & INTERVAL_MASK
        # An actor that updates seldom is drawn that much further back, which matters only while it moves.
        if not (wait and table.shape.has_smooth and 0 < tick <= self.made_at(handle, table) + wait):
            wait = 0
        return min(tick, self.now + self.most_ahead) + wait

    def end_due(self, handle: Handle, table: Table, tick: int) -> float:
        """What went with the old map waits no longer, however seldom it updated."""
        due = self.due(handle, table, tick)
        return min(due, self.cut_tick) if tick <= self.cut_tick else due

    def plan(self, handle: Handle | None, due: float, what: Any) -> None:
        due = max(due, self.now)
        if handle is not None:
            due = handle.drawn_at = max(due, handle.drawn_at)
        plans = self.plans.get(due)
        if plans is None:
            plans = self.plans[due] = []
            heapq.heappush(self.dues, due)
        plans.append(handle)
        plans.append(what)
        self.count += 1

    def advance(self) -> None:
        """Carry out what is due at the smoothing's `view_tick`."""
        self.now = self.smoothing.view_tick
        self.run(max(self.now, self.cut_tick) if self.smoothing.interpolating else math.inf)

    def run(self, until: float) -> None:
        while self.dues and (self.dues[0] <= until or self.count > MOST_PLANS):
            plans = self.plans.pop(heapq.heappop(self.dues))
            self.count -= len(plans) // 2
            for position in range(0, len(plans), 2):
                self.carry_out(plans[position], plans[position + 1], until)
        for handle in list(self.held_back):
            if self.held_back[handle][0] <= until or not self.lacks_motion(handle):
                self.set_drawn(handle, True)
                for what in self.held_back.pop(handle)[1]:
                    self.carry_out(handle, what, until)

    def lacks_motion(self, handle: Handle) -> bool:
        """If it were drawn now, it might stand where it began, and then jump to where it is."""
        table = handle.table
        if table is None or not table.shape.has_smooth or handle.seed or handle.id < 0 or handle.is_ending:
            return False
        history = table.history
        if history.counts[handle.place] != 1 or self.made_at(handle, table) != history.held_until(handle.place):
            return False
        return table.number not in self.in_present

    def carry_out(self, handle: Handle, what: Any, until: float) -> None:
        if self.held_back and handle in self.held_back:
            self.held_back[handle][1].append(what)
        elif what is ARRIVE:
            if handle.table is None:  # It has gone again, and the end of its last life has struck it off.
                self.lingering[handle] = None
            if self.now + self.patience > until and self.lacks_motion(handle):
                self.held_back[handle] = self.now + self.patience, []
            else:
                self.set_drawn(handle, True)
        elif what is LEAVE or type(what) is Table:
            self.set_drawn(handle, False)
            self.lingering.pop(handle, None)
            if type(what) is Table:
                self.ends.pop(handle.id, None)
                what.release(handle)
        else:
            self.catch_up()
            self.store.guard(what)
