"""Runs `simulate` and `step` ahead of the server, and runs them again from where the server disagrees."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from tickwire.prediction.controller import Controller
from tickwire.prediction.presses import Presses
from tickwire.prediction.track import Track
from tickwire.prediction.tracks import Tracks
from tickwire.replication import Replica
from tickwire.schema import Input
from tickwire.world import Actor, Player
from tickwire.world.net import options_of
from tickwire.world.spec import CONTROLS
from tickwire.world.storage import layout

MAX_REPLAY_S = 2.0


class Predictor:
    def __init__(
        self,
        replica: Replica,
        controller: Callable[[int], Controller],
        presses: dict[type[Input], Presses],
        tick_s: float,
        stall_ticks: int,
    ) -> None:
        self.tracks = Tracks(replica)
        self.enabled = True
        self._is_paused = False
        self.tick = 0
        self.depth = math.ceil(MAX_REPLAY_S / tick_s)
        self.ticks = self.corrections = self.replayed_ticks = 0
        """Only a disagreement about a local player's own pawn counts as a correction."""
        self._store, self._controller, self._presses = replica.store, controller, presses
        self._tick_s, self._stall_ticks = tick_s, stall_ticks
        self._pawn: Track | None = None
        self._starts: dict[Track, float] = {}
        """During a run: each track takes part in the ticks after this one."""

    def _active(self) -> list[Track]:
        return [track for track in self.tracks.all.values() if track.active]

    def skip_to(self, tick: int) -> None:
        self.tick = self._store.tick = tick
        for track in self._active():
            state = track.read()
            track.states = {}
            track.restart(tick, state)

    def advance(self) -> None:
        self.tick += 1
        self.ticks += 1
        self._starts = dict.fromkeys(self._active(), self.tick - 1)
        self._run(self.tick)
        for track in list(self._starts):
            if track.local is not None and track.states.get(self.tick) != track.states.get(self.tick - 1):
                self._controller(track.local).active_tick = self.tick
            self.tracks.tell(track)

    def _run(self, tick: int) -> None:
        store, dt = self._store, self._tick_s
        store.tick, store.access.predicting = tick, True
        try:
            for track, start in list(self._starts.items()):
                actor: Any = track.actor
                if start < tick and actor.alive and actor.__spec__.controls and track.origin is None:
                    options_of(actor.__handle__).controls = controls = self.controls(track, tick)
                    self._pawn = track if track.local is not None else None
                    store.guard(actor.simulate, controls, dt)
            self._pawn = None
            running = [track for track, start in self._starts.items() if start < tick]
            for track in running:
                if track.actor.alive and track.actor.__spec__.has_step:
                    store.guard(track.actor.step, dt)
        finally:
            store.access.predicting = False
        for track in running:
            track.record(tick, self.depth)

    def controls(self, track: Track, tick: int) -> Input:
        cls = track.actor.__spec__.controls
        assert cls is not None
        if track.local is not None:
            return self._controller(track.local).at(tick, cls)
        forwarded = getattr(track.actor, CONTROLS)
        return self._presses[cls].neutral if forwarded is None else self._presses[cls].released(forwarded)

    def spawn(self, actor: Actor, owner: Player | None) -> Actor:
        ghost = None if self._pawn is None else self.tracks.spawn(actor, owner, self._pawn)
        if ghost is None:
            return actor
        self._starts[ghost] = self._store.tick - 1
        return ghost.actor

    def despawn(self, actor: Actor) -> None:
        track = self.tracks.all.get(actor)
        if track is not None and track.active:
            self.tracks.load(track, None)

    def compare(self) -> list[Track]:
        """Take in the server's states. Return the tracks that were wrong, which need a `replay`."""
        news, self.tracks.news = self.tracks.news, {}
        return [track for track in news if self._take_news(track)]

    def _take_news(self, track: Track) -> bool:
        actor, spec = track.actor, track.actor.__spec__
        assert spec.layout.exact is not None
        _, words, _ = self.tracks.newest(actor)
        stamp = words[spec.layout.exact.first + layout.EXACT_INPUT]
        if track.local is not None:
            controller = self._controller(track.local)
            controller.confirmed_tick = max(controller.confirmed_tick, stamp)
        if not (self.enabled and not self._is_paused and spec.layout.predicted):
            return False
        was_active, present = track.active, track.read()
        self.tracks.activate(track)
        self.tracks.revive(track)
        self.tracks.show_servers(actor, spec.layout.predicted_mask)
        track.spawns = words[spec.layout.exact.first + layout.EXACT_SPAWNS]
        truth, tick = track.read(), self._tick_of(actor, stamp)
        assert truth is not None
        agreed = track.agrees(tick, truth)
        self.corrections += not agreed and was_active and track.local is not None and tick in track.states
        # Forwarded controls may have changed although the state has not yet.
        wrong = not agreed or (
            track.local is None and spec.controls and self.controls(track, tick) != actor.net.controls
        )
        if wrong:
            track.restart(tick, truth)
        else:
            track.base = tick
        self.tracks.load(track, present)
        return bool(wrong)

    def _tick_of(self, actor: Actor, stamp: int) -> int:
        """The tick of this client's count that the server's newest state belongs to."""
        tick = self._store.table_for(actor).history.held_until(actor.__handle__.place)
        if actor.__spec__.controls is None:
            tick -= stamp
        elif self._stall_ticks and stamp >= tick - 2 * self._stall_ticks:
            tick = stamp
        # Nothing moved in a pause, so no replay may reach back into one.
        return min(max(tick, self.tick - self.depth, self._store.beat.network_tick), self.tick)

    def replay(self, since: int) -> None:
        """Everything that is predicted goes back together, since one actor may act on another."""
        self._starts = {}
        for track in self._active():
            start = max(since, track.base)
            self._starts[track] = start if start in track.states else self.tick
            if start in track.states:
                self.tracks.load(track, track.states[start])
        for (pawn_id, ordinal), ghost in self.tracks.ghosts.items():
            pawn = self.tracks.all.get(self._store.actors.get(pawn_id))  # type: ignore[arg-type]
            if pawn is not None and ordinal > pawn.spawns:  # It exists only if the replay spawns it again.
                self._starts[ghost] = math.inf
                self.tracks.load(ghost, None)
        self._store.replaying = True
        try:
            for tick in range(since + 1, self.tick + 1):
                self._run(tick)
                self.replayed_ticks += 1
        finally:
            self._store.replaying, self._store.tick = False, self.tick
        for track, resumed_at in list(self._starts.items()):
            if resumed_at == math.inf and track.actor in self.tracks.all:
                self.tracks.withdraw(track)
            else:
                self.tracks.tell(track)

    def expire(self, patience_ticks: float) -> None:
        """Give up on what the server has not confirmed for too long. A local pawn's inputs always get an answer."""
        for track in self._active():
            if track.local is None and self.tick - track.base > patience_ticks:
                if track.origin is None:
                    self.tracks.deactivate(track)
                else:
                    self.tracks.withdraw(track)

    def enable(self, enabled: bool) -> None:
        self.enabled = enabled
        self._switch(enabled and not self._is_paused)

    def follow_pause(self) -> None:
        if self._is_paused != self._store.is_paused:
            self._is_paused = self._store.is_paused
            self._switch(self.enabled and not self._is_paused)

    def restart(self) -> None:
        """The server's clock went back, and its actors are gone."""
        for ghost in list(self.tracks.ghosts.values()):
            self.tracks.withdraw(ghost)
        self.skip_to(0)

    def _switch(self, enabled: bool) -> None:
        for track in list(self.tracks.all.values()):
            if enabled and track.origin is None:
                self.tracks.news[track] = None
            elif not enabled and track.origin is not None:
                self.tracks.withdraw(track)
            elif not enabled and track.active:
                self.tracks.deactivate(track)
