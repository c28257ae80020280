"""The way ahead of an actor that is predicted no longer. Its picture is past all that is known of it.

So its code is run one last time, from the server's newest state, for as long as the picture needs to fall back to the
delayed timeline. That run counts as a replay, and leaves nothing in the world. Other actors stand still for it.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Container
from contextlib import suppress
from typing import Any

from tickwire.prediction.controller import Controller
from tickwire.prediction.crossing import Forecast
from tickwire.prediction.presses import Presses
from tickwire.prediction.smoothing import CROSSING
from tickwire.prediction.track import Track
from tickwire.prediction.tracks import Tracks
from tickwire.schema import Input
from tickwire.world import Actor, ClientStore
from tickwire.world.net import options_of
from tickwire.world.predicted_call import SIMULATE, STEP
from tickwire.world.storage.layout import POSSESSED, interval_of


class Forecaster:
    def __init__(
        self, store: ClientStore, tracks: Tracks, controller: Callable[[int], Controller], tick_s: float, depth: int
    ) -> None:
        self._store, self._tracks, self._controller, self._tick_s, self._depth = (
            store,
            tracks,
            controller,
            tick_s,
            depth,
        )
        self.actor: Actor | None = None
        """The one whose code is running."""
        self.stopped: dict[Actor, Track] = {}
        self._removed: list[Actor] = []
        self._has_jumped = False
        tracks.on_stop.append(lambda track: self.stopped.__setitem__(track.actor, track))

    def run(self, leaving: Container[Actor], apart_ticks: float) -> dict[Actor, Forecast]:
        """For those that have stopped being predicted since the last call, and are `leaving` their place."""
        store, tick, forecasts = self._store, self._store.tick, {}
        stopped, self.stopped = self.stopped, {}
        for actor, track in stopped.items():
            handle, layout = track.handle, track.handle.spec.layout
            if actor not in leaving or not actor.alive or handle.held & layout.predicted_mask or store.is_paused:
                continue
            ahead_ticks = (CROSSING - 1) * (apart_ticks + interval_of(handle.link))
            held, self.actor, self._has_jumped = handle.held, actor, False
            store.hold(handle, held | layout.predicted_mask)
            store.access.predicting = store.replaying = True
            try:
                forecasts[actor] = self._forecast(track, tick, tick + min(math.ceil(ahead_ticks), self._depth))
            finally:
                store.access.predicting = store.replaying = False
                store.tick, store.call.actor, self.actor = tick, None, None
                store.hold(handle, held)
                while self._removed:
                    self._tracks.put_back(self._removed.pop())
                self._tracks.show_servers(actor, layout.predicted_mask)
        for track in self._tracks.active() if forecasts else ():
            track.load(tick)
        return forecasts

    def _forecast(self, track: Track, now: int, until: int) -> Forecast:
        actor, handle, call = track.actor, track.handle, self._store.call
        first, held_until = track.made_at(), track.plan.table.history.held_until(handle.place)
        first = max(held_until if held_until >= first + interval_of(handle.link) else first, now - self._depth)
        parts = [part for part in handle.spec.layout.smooth if part.bit & handle.spec.layout.predicted_mask]
        forecast = Forecast(first, {part: [getattr(actor, part.name)] for part in parts})
        # The code was not meant for this client any more, and may need what only its new predictor has.
        with suppress(Exception):
            for tick in range(first + 1, until + 1):
                self._store.tick, call.actor = tick, actor
                if handle.spec.controls is not None and handle.link & POSSESSED:
                    controls = options_of(handle).controls = self._controls(track, tick, now)
                    call.begin(tick, SIMULATE)
                    actor.simulate(controls, self._tick_s)
                if handle.spec.has_step and actor.alive:
                    call.begin(tick, STEP)
                    actor.step(self._tick_s)
                if self._has_jumped:
                    break
                for part, path in forecast.paths.items():
                    path.append(getattr(actor, part.name))
                if not actor.alive:
                    break
        return forecast

    def _controls(self, track: Track, tick: int, now: int) -> Any:
        cls: type[Input] = track.handle.spec.controls
        if (local := self._store.local_of(track.actor)) is None:
            return track.forwarded or Presses(cls).neutral
        controls = self._controller(local).at(min(tick, now), cls)
        return controls if tick <= now else Presses(cls).released(controls)

    def despawn(self, actor: Actor) -> None:
        handle = actor.__handle__
        if actor.alive and handle.store is self._store and not actor.__needs__:
            self._removed.append(actor)
            self._tracks.take_out(actor)

    def teleport(self, actor: Actor) -> None:
        self._has_jumped |= actor is self.actor
