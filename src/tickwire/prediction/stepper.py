# cython: boundscheck=False, wraparound=False, initializedcheck=False
"""Runs ticks of predicted code in the server's order: pawns by player, then steps by class, oldest first."""

from __future__ import annotations

from typing import Any

from tickwire.prediction.track import Track
from tickwire.world import ClientStore
from tickwire.world.net import options_of
from tickwire.world.predicted_call import SIMULATE, STEP
from tickwire.world.storage.layout import OWNER_SHIFT
from tickwire.world.store import age_rank

NEVER = 1 << 60
"""The start of a track that is to take no part."""


def _by_player(track: Any) -> int:
    link: int = track.handle.link
    return link >> OWNER_SHIFT


def _by_age(track: Any) -> int:
    return age_rank(track.handle.id)


class Stepper:
    def __init__(self, store: ClientStore, tick_s: float, steps_with_input: bool) -> None:
        """With `steps_with_input`, a pawn's `step` follows its `simulate` at once."""
        self.store, self.call, self.dt, self.steps_with_input = store, store.call, tick_s, steps_with_input
        self.begin = store.call.begin
        self.tracks: list[Track] = []
        self.pawns: list[Track] = []
        self.classes: list[list[Track]] = [[] for _ in store.tables]
        """Those that have a `step`."""
        self.stepping = -1
        """The number of the class whose turn it is."""

    def arrange(self, tracks: list[Track]) -> None:
        self.tracks, self.classes = [], [[] for _ in self.classes]
        self.pawns = sorted([track for track in tracks if track.is_pawn], key=_by_player)
        for track in sorted(tracks, key=_by_age):
            self.add(track)

    def add(self, track: Track) -> None:
        self.tracks.append(track)
        if track.handle.spec.has_step and not (track.is_pawn and self.steps_with_input):
            self.classes[track.plan.table.number].append(track)

    def give_birth(self, track: Track, tick: int) -> None:
        """As on the server, it steps in this tick unless its class has had its turn or is having it."""
        track.begin(tick - 1)
        track.born, track.is_newborn, track.teleported_at = tick, True, -1
        track.first_step = tick + (track.plan.table.number <= self.stepping)

    def go_back(self, since: int) -> None:
        for track in self.tracks:
            if track.start != NEVER:
                track.start = max(since, track.first)
                if track.teleported_at > max(track.start, track.base):
                    track.teleported_at = -1
                # One that arrived later has no earlier state, and stands where it was first seen.
                track.load(since if track.born else track.start)

    def unannounced(self) -> list[Track]:
        return [track for track in self.tracks if track.is_announced != (track.handle.table is not None)]

    def run(self, first: int, last: int) -> None:
        self.store.access.predicting = True
        try:
            for tick in range(first, last + 1):
                self.store.tick = tick
                self.run_tick(tick)
        finally:
            self.store.access.predicting, self.call.actor = False, None
            for track in self.tracks:
                track.step = None

    def run_tick(self, tick: int) -> None:
        call, self.stepping = self.call, -1
        self.begin(tick, SIMULATE)
        for track in self.pawns:
            if track.start < tick and track.handle.table is not None:
                self.simulate(track, tick)
        self.begin(tick, STEP)
        for number in range(len(self.classes)):
            self.stepping, group = number, self.classes[number]
            for position in range(len(group)):
                track = group[position]
                if track.start < tick and track.first_step <= tick and track.handle.table is not None:
                    self.step(track, tick)
        call.actor = None
        for track in self.tracks:
            if track.start > tick:
                continue
            if tick <= track.base:  # It ran only for what it does to others.
                track.load(tick)
                continue
            if track.is_newborn:
                track.record_birth(tick)
            track.record(tick)

    def simulate(self, track: Track, tick: int) -> None:
        actor, controller = track.actor, track.controller
        controls = track.forwarded if controller is None else controller.at(tick, track.handle.spec.controls)
        (track.handle.options or options_of(track.handle)).controls = controls
        self.call.actor = actor
        try:
            actor.simulate(controls, self.dt)
        except Exception as error:
            self.store.guard.report(error, f"{type(actor).__name__}.simulate")
        if self.steps_with_input and track.handle.spec.has_step and track.handle.table is not None:
            self.begin(tick, STEP)
            self.step(track, tick)
            self.begin(tick, SIMULATE)

    def step(self, track: Track, tick: int) -> None:
        if track.is_newborn:
            track.record_birth(tick)
        actor = self.call.actor = track.actor
        try:
            if track.step is None:
                track.step = actor.step
            track.step(self.dt)
        except Exception as error:
            self.store.guard.report(error, f"{type(actor).__name__}.step")
