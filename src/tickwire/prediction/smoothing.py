"""Where a smooth field is drawn: between two updates or two predicted ticks, with the jumps between those fading."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from tickwire.fading import Fade
from tickwire.prediction import drawing
from tickwire.prediction.crossing import Crossing, Forecast
from tickwire.prediction.interpolator import Interpolator, Moment
from tickwire.prediction.leftovers import Leftovers
from tickwire.prediction.losses import Losses
from tickwire.prediction.run_in import RunIn, ticks_to_go
from tickwire.prediction.sampler import Sampler
from tickwire.prediction.track import Track
from tickwire.world import Actor, ClientStore, Columns, Handle
from tickwire.world.storage.layout import Part, interval_of

CROSSING = 3.0
"""An actor takes this many times as long to reach its new timeline as the two are apart, so it never turns back."""
STALLED_S = 0.5
"""A picture so far behind its time is about to leap, as after an outage. Falling back to it would take many seconds."""
SLACK_TICKS = 0.25
"""A despawn does not wait for a picture that needs no more than this."""


class Samples(Protocol):
    """Where the actors of one class were at a fractional tick. See `Sampler`."""

    def value(self, handle: Handle, at: float, first: int, cls: Any) -> Any: ...
    def rows(self, at: float) -> Any: ...


class Smoothing(Moment):
    def __init__(self, store: ClientStore, reach_ticks: float, correction_s: float) -> None:
        self.interpolating = True
        self.view_tick = 0.0
        self.share = 0.0
        """How far the present is from the last predicted tick to the next."""
        self.drawn_by: dict[Actor, Callable[[str], Any]] = {}
        self.tracks: dict[Actor, Track] = {}
        self.leftovers = Leftovers(store, self.value)
        self.losses = Losses()
        self.left_behind = self.leftovers.actors
        self._store, self.fade_s = store, 2 * correction_s
        samplers, fade_ticks = (
            [Sampler(table, reach_ticks, losses=self.losses) for table in store.tables],
            self.fade_s * store.catalog.tick_rate,
        )
        self.samplers: Sequence[Samples] = samplers
        """By class."""
        self._new_interpolators: Callable[[], list[Interpolator]] = lambda: [
            Interpolator(sampler, fade_ticks) for sampler in samplers if fade_ticks
        ]
        self.interpolators = self._new_interpolators()
        """They follow the picture from frame to frame, so they are asked about no other moment."""
        self.now_s = 0.0
        self.crossings: dict[Actor, Crossing] = {}
        self.run_ins: dict[Actor, RunIn] = {}
        self.leaving: dict[Actor, tuple[dict[Part, Any], float]] = {}

    def restart(self) -> None:
        """Another world follows, whose ids and ticks may be the same as this one's."""
        self.view_tick, self.interpolators = 0.0, self._new_interpolators()
        self.leftovers.on_map((), 0)
        self.losses.restart()

    def value(self, actor: Actor, part: Part) -> Any:
        """None if the live value is all there is."""
        if self.leftovers.poses and actor in self.leftovers.poses:
            return self.leftovers.poses[actor].get(part)
        if self.run_ins and actor in self.run_ins and part in self.run_ins[actor].ways:
            return self.run_ins[actor].value(part, self.view_tick)
        if actor in self.drawn_by and (value := self.drawn_by[actor](part.name)) is not None:
            return value
        return self._faded(actor, part, self._on_timeline(actor, part, self.view_tick))

    def _on_timeline(self, actor: Actor, part: Part, view_tick: float) -> Any:
        handle = actor.__handle__
        if handle.held & part.bit & handle.spec.layout.predicted_mask:
            track = self.tracks.get(actor)
            if track is None:
                return None
            if self.crossings and actor in self.crossings and (lag := self.crossings[actor].lag.offset):
                return self._catching_up(track, part, lag)
            return track.drawing.value(part, self.share, self.now_s)
        if not self.interpolating or handle.place < 0:
            return None
        if self.leftovers.actors:
            view_tick = max(view_tick, self.leftovers.moved_at(actor) or view_tick)
        # An effect at its end belongs where it ended, whatever was still hidden.
        is_over = handle.is_ending and handle.table is None and view_tick >= handle.drawn_at
        is_followed = self.interpolators and view_tick == self.view_tick and not is_over
        if handle.is_ending and not is_followed:  # It goes no further than where it ended.
            view_tick = min(view_tick, handle.drawn_at)
        sampler = (self.interpolators if is_followed else self.samplers)[self._store.catalog.numbers[handle.spec.cls]]
        value = sampler.value(handle, view_tick, part.first, getattr(part.kind, "cls", None))
        crossing = self.crossings.get(actor) if self.crossings else None
        if crossing is None or crossing.forecast is None or value is None or is_over:
            return value
        return crossing.forecast.ahead_of(part, value, view_tick - interval_of(handle.link) + 1, crossing.lead.offset)

    def _catching_up(self, track: Track, part: Part, lag: float) -> Any:
        """Its path is the server's history up to where the track begins."""
        handle, at = track.handle, track.last - 1 + self.share - lag
        if at >= track.first:
            return track.drawing.value_at(part, at)
        sampler = self.samplers[track.plan.table.number]
        return sampler.value(handle, at + interval_of(handle.link) - 1, part.first, getattr(part.kind, "cls", None))

    def _faded(self, actor: Actor, part: Part, value: Any) -> Any:
        return self.crossings[actor].value(part, value) if self.crossings and actor in self.crossings else value

    def paths(self) -> list[tuple[Actor, Part, Any]]:
        """Before a correction: where on its path each field is, of the predicted actors that are crossing."""
        return [
            (actor, part, self._on_timeline(actor, part, self.view_tick))
            for actor in self.crossings
            if actor in self.tracks and actor not in self.leaving
            for part in self.tracks[actor].handle.spec.layout.smooth
        ]

    def rejoin(self, paths: list[tuple[Actor, Part, Any]]) -> None:
        """After it, go on drawing those where they were."""
        for actor, part, old in paths:
            new = self._on_timeline(actor, part, self.view_tick)
            crossing = self.crossings.get(actor)
            if crossing is not None and crossing.lag.offset and None not in (old, new) and new != old:
                crossing.hide(part, crossing.value(part, old), new, self.fade_s)

    def hide(self, tracks: list[Track], teleported: list[Actor]) -> list[Actor]:
        """After a correction, go on drawing each where it was. Return those that jump instead."""
        jumped = [track.actor for track in drawing.hide(tracks, teleported, self.share, self.now_s)]
        for actor in jumped:
            self.snap(actor)
        return jumped

    def snap(self, actor: Actor) -> None:
        for kept in self.crossings, self.leaving, self.run_ins:
            kept.pop(actor, None)
        if actor in self.tracks:
            self.tracks[actor].drawing.snap()

    def finish(self, track: Track) -> float:
        """A predicted actor has gone. Return in how many ticks its picture has come as far."""
        usual = max(track.ended_at - track.last + 1 - self.share, 0.0)
        if track.ended_at < track.first or not track.handle.is_drawn:
            return usual
        layout = track.handle.spec.layout
        drawn = {part: self.value(track.actor, part) for part in layout.smooth if part.bit & layout.predicted_mask}
        drawn = {part: value for part, value in drawn.items() if value is not None}
        ticks = min(ticks_to_go(track, drawn), self.fade_s * self._store.catalog.tick_rate)
        if ticks <= usual + SLACK_TICKS:
            return usual
        self.run_ins[track.actor] = RunIn(track, drawn, self.view_tick, ticks)
        return ticks

    def closer(self, actor: Actor) -> Callable[[], None]:
        """After `finish`: what to call when the picture has come as far."""
        return functools.partial(self._close, actor, self.run_ins.get(actor))

    def _close(self, actor: Actor, run_in: RunIn | None) -> None:
        """Its effect belongs where it ended, whatever of a correction was still hidden."""
        if self.run_ins.get(actor) not in (None, run_in):  # It has come back, and is on its way to a later end.
            return
        is_back = self.run_ins.get(actor) is not None and actor.alive
        self.snap(actor)
        if is_back and run_in is not None:  # It flies on from there.
            crossing = self.crossings[actor] = Crossing(0.0, self.fade_s, False)
            for part in run_in.ways:
                if (new := self._on_timeline(actor, part, self.view_tick)) is not None:
                    crossing.hide(part, run_in.value(part, self.view_tick), new, self.fade_s)

    def leave_timeline(self, actor: Actor, shift_ticks: float = 0.0) -> None:
        """It is about to be drawn at another time. Until now that was `shift_ticks` after what its history says."""
        if actor.alive and actor.__handle__.is_drawn and self.fade_s and actor not in self.leaving:
            at, smooth = self.view_tick + shift_ticks, actor.__spec__.layout.smooth
            values = {part: self._faded(actor, part, self._on_timeline(actor, part, at)) for part in smooth}
            self.leaving[actor] = {part: value for part, value in values.items() if value is not None}, shift_ticks

    def enter_timelines(self, apart_ticks: float, forecasts: dict[Actor, Forecast]) -> None:
        """For those that have left one, once they are predicted as far as they will be."""
        leaving, self.leaving = self.leaving, {}
        for actor, (values, shift_ticks) in leaving.items():
            former, track, forecast = self.crossings.get(actor), self.tracks.get(actor), forecasts.get(actor)
            self.snap(actor)
            is_shift = bool(shift_ticks) and forecast is None
            ticks = self._store.tick - 1 + self.share - self.view_tick + interval_of(actor.__handle__.link) - 1
            ticks = max(ticks - (former.lag.offset + former.lead.offset if former else 0.0), 0.0)
            if ticks - apart_ticks - interval_of(actor.__handle__.link) > STALLED_S * self._store.catalog.tick_rate:
                forecast = None
            duration_s = CROSSING * (abs(shift_ticks) if is_shift else max(apart_ticks, ticks if forecast else 0.0))
            duration_s = max(duration_s / self._store.catalog.tick_rate, self.fade_s)
            is_behind = track is not None and track.is_active and self.interpolating and not is_shift
            crossing = self.crossings[actor] = Crossing(ticks if is_behind else 0.0, duration_s, not is_shift)
            if forecast is not None:
                lead = forecast.lead_of(values, self.view_tick - interval_of(actor.__handle__.link) + 1, ticks)
                crossing.forecast, crossing.lead = forecast, Fade(lead, duration_s)
            for part, old in values.items():
                if (new := self._on_timeline(actor, part, self.view_tick)) is not None:
                    crossing.hide(part, old, new, duration_s)

    def fade(self, elapsed_s: float) -> None:
        self.now_s += elapsed_s
        for actor, crossing in list(self.crossings.items()):
            crossing.advance(elapsed_s)
            if crossing.done:
                del self.crossings[actor]
            elif crossing.lag.offset and actor in self.tracks:  # The crossing hides its corrections.
                self.tracks[actor].drawing.snap()

    def columns(self, number: int) -> Columns:
        table = self._store.tables[number]
        rows = functools.cache(functools.partial((self.interpolators or self.samplers)[number].rows, self.view_tick))

        def source(part: Part) -> Any:
            if part not in table.layout.smooth:
                return None
            live = table.column(part).view("d")
            column = rows()[:, part.first : part.first + part.size] if self.interpolating else live.copy()
            for actor in (*self.tracks, *self.drawn_by, *self.crossings, *self.leftovers.actors):
                if actor.__handle__.table is table and (value := self.value(actor, part)) is not None:
                    column[actor.__handle__.row] = value
            return column

        return self._store.views.lend(number, source)
