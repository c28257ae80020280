"""Prediction's half on a client: it keeps the time, sends inputs, and drives the predictor."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tickwire.errors import ProtocolError
from tickwire.prediction import wire
from tickwire.prediction.controller import Controller
from tickwire.prediction.predictor import Predictor
from tickwire.prediction.presses import Presses
from tickwire.prediction.settings import Settings
from tickwire.prediction.smoothing import Smoothed, Smoothing
from tickwire.prediction.timelines import FAR_OFF_S, LOST_S, Delay, Lead, timeline
from tickwire.replication import Replication
from tickwire.schema import Input, pack, unpack
from tickwire.session import ClientHalf, ClientSession, Clock, Event
from tickwire.world import Actor, Columns, Lookup, Player, PredictionHooks

CATCH_UP_S = 0.4
"""A client further behind than this skips ticks, where it would otherwise run them."""
CONFIRM_S = 1.0
"""How much longer than a round trip the server may take to confirm a predicted spawn or despawn."""
REPEATS = 3
TELL_INTERVAL_S = 0.25
STALLING_REPEATS = 8
"""Independent ticking can use an input however late it is, so more are worth repeating."""


@dataclass(frozen=True)
class Skipped(Event):
    """The client was not updated for a while, and has jumped to the present."""

    seconds: float


class PredictionClient(ClientHalf, PredictionHooks):
    def __init__(self, settings: Settings, session: ClientSession) -> None:
        self._session, tick_s = session, session.tick_s
        self._clock, replication = session.service(Clock), session.service(Replication)
        self._replica, self._store = replication.replica, replication.store
        self._presses = {cls: Presses(cls) for cls in self._store.catalog.inputs}
        self._stall_ticks = settings.stall_ticks(tick_s)
        self._controllers: dict[int, Controller] = {}
        self._predictor = Predictor(self._replica, self.controller, self._presses, tick_s, self._stall_ticks)
        self._tracks = self._predictor.tracks
        self._smoothing = Smoothing(
            self._replica, self._predictor, settings.max_extrapolation_s / tick_s, settings.correction_s
        )
        self._is_cautious = settings.lead == "cautious"
        self._start_time()
        self._updated_at = self._told_at = session.now
        self._told_corrections = self._tellings_left = 0
        self.on_tick: list[Callable[[int], None]] = []
        """For services that simulate along: each is told every new tick that is not paused, after its `step`."""
        self._store.prediction, self._replica.on_state, replication.calls.on_sent = self, self._on_state, self._on_call

    def _start_time(self) -> None:
        tick_s = self._session.tick_s
        self._lead, self._delay = Lead(tick_s, self._is_cautious), Delay(tick_s)
        self._ahead, self._behind = timeline(tick_s, FAR_OFF_S), timeline(tick_s, LOST_S)
        self._leads: dict[int, float] = {}
        """By tick: the lead when its input was made."""
        self._glance: float | None = None

    def on_restore(self) -> None:
        self._start_time()
        self._predictor.restart()
        for controller in self._controllers.values():
            controller.restart()

    @property
    def predicting(self) -> bool:
        """Switch it off to see what prediction is worth."""
        return self._predictor.enabled

    @predicting.setter
    def predicting(self, enabled: bool) -> None:
        self._predictor.enable(enabled)

    @property
    def interpolating(self) -> bool:
        """Switch it off, and `smoothed` gives other actors as they last arrived."""
        return self._smoothing.interpolating

    @interpolating.setter
    def interpolating(self, enabled: bool) -> None:
        self._smoothing.interpolating = enabled

    @property
    def view_tick(self) -> float:
        """The fractional server tick at which `smoothed` shows other actors."""
        return self._behind.time if self.interpolating else float(self._replica.newest_tick)

    @property
    def delay_s(self) -> float:
        """How far behind the server's clock other actors are drawn."""
        return -self._behind.offset * self._session.tick_s

    @property
    def share(self) -> float:
        """How far the present is from the last predicted tick to the next."""
        return self._smoothing.share

    @property
    def history_ticks(self) -> int:
        """How far back `controls_at` reaches."""
        return self._predictor.depth

    def controls_at(self, actor: Actor, tick: int) -> Input | None:
        """A local player's input for a tick as `on_tick` counts them, or another's as last forwarded; or None."""
        track = self._tracks.all.get(actor)
        return None if track is None or actor.__spec__.controls is None else self._predictor.controls(track, tick)

    @property
    def drawn_by(self) -> dict[Actor, Callable[[str], Any]]:
        """For services that simulate an actor: given a `smooth` field's name, its value for `smoothed`, or None."""
        return self._smoothing.drawn_by

    def confirmed(self, actor: Actor, field: str) -> Any:
        """The server's newest value of a field, although prediction has moved on. None until there is one."""
        return self._tracks.confirmed(actor, field)

    def controller(self, local: int) -> Controller:
        if local not in self._controllers:
            self._controllers[local] = Controller(
                local, self._presses, lambda: self.view_tick, self._predictor.depth + 1
            )
        return self._controllers[local]

    def on_seat(self, local: int, player_id: int) -> None:
        # The word of a seat travels apart from actors, so its pawn may be here already.
        for actor in list(self._store.owned):
            if actor.id > 0:
                self._tracks.consider(actor)

    def on_leave(self, local: int) -> None:
        self._controllers.pop(local, None)

    def _on_state(self, tick: int) -> None:
        # What piled up while this client stood still says nothing about the link.
        if self._session.now - self._updated_at < CATCH_UP_S:
            self._delay.arrived(self._clock.tick, tick)

    def _on_call(self) -> None:
        self._glance = self.view_tick

    def on_message(self, channel: str, data: bytes) -> None:
        match unpack(data):
            case [int(tick), float(arrived)] if math.isfinite(arrived):
                if tick in self._leads:
                    self._lead.report(arrived - tick + self._leads[tick])
            case _:
                raise ProtocolError("sent a malformed timing report")

    def simulate(self) -> None:
        session, predictor = self._session, self._predictor
        if session.connection is None:
            return
        elapsed_s, self._updated_at = session.now - self._updated_at, session.now
        self._keep_time()
        due = math.floor(self._ahead.time)
        if (behind_s := (due - 1 - predictor.tick) * session.tick_s) > CATCH_UP_S or not predictor.tick:
            if predictor.tick and self._replica.locals and elapsed_s > CATCH_UP_S:
                session.emit(Skipped(behind_s))
            predictor.skip_to(max(due - 1, predictor.tick))
        predictor.follow_pause()
        self._correct()
        self._replica.publisher.flush_held()
        self._smoothing.fade(elapsed_s)
        while predictor.tick < due:
            self._sample(predictor.tick + 1)
            predictor.advance()
            for callback in () if self._store.is_paused else self.on_tick:
                session.guard(callback, predictor.tick)
            predictor.expire(self._ahead.time - self._behind.time + CONFIRM_S / session.tick_s)
        self._smoothing.view_tick, self._smoothing.share = self._behind.time, self._ahead.time - due

    def _keep_time(self) -> None:
        assert self._session.connection is not None
        rtt, clock_tick = self._session.connection.recovery.rtt, self._clock.tick
        # The least round trip, because a gap in the link swells the mean for seconds after it has passed.
        rtt_s = self._session.connection.congestion.base_rtt_s if rtt.samples else rtt.smoothed_s
        lead = 0.0 if self._stall_ticks else self._lead.target(rtt_s, rtt.jitter_s)
        self._ahead.advance(clock_tick, min(lead, wire.MAX_LEAD_S / self._session.tick_s))
        self._behind.advance(clock_tick, -self._delay.target(clock_tick, rtt_s, rtt.jitter_s))

    def _correct(self) -> None:
        if not self._tracks.news:
            return
        updated, drawn = list(self._tracks.news), self._smoothing.drawn()
        if wrong := self._predictor.compare():
            self._predictor.replay(min(track.base for track in wrong))
            self._smoothing.hide(drawn)
        self._smoothing.snap_teleported(updated, bool(wrong))

    def _sample(self, tick: int) -> None:
        pawns = {track.local: actor.__spec__.controls for actor, track in self._tracks.all.items()}
        for local in self._replica.locals:
            self.controller(local).sample(
                tick, None if self._store.is_paused else pawns.get(local), Lookup(self._store)
            )
        self._leads[tick] = self._ahead.offset
        if len(self._leads) > self._predictor.depth:
            del self._leads[next(iter(self._leads))]

    def send(self) -> None:
        session = self._session
        if not session.connected:
            return
        patience_ticks = math.ceil(wire.PRESS_PATIENCE_S / session.tick_s)
        for controller in self._controllers.values():
            repeats = STALLING_REPEATS if self._stall_ticks else REPEATS
            if data := controller.encode(repeats, patience_ticks, may_rest=not self._stall_ticks):
                session.send(wire.INPUTS.name, data)
        if self._glance is not None:
            session.send(wire.INPUTS.name, pack((self._glance,)))
            self._glance = None
        if self._predictor.corrections != self._told_corrections:
            self._told_corrections, self._tellings_left = self._predictor.corrections, REPEATS
        if self._tellings_left and session.now - self._told_at >= TELL_INTERVAL_S:
            self._told_at, self._tellings_left = session.now, self._tellings_left - 1
            session.send(wire.INPUTS.name, pack((None, self._told_corrections)))

    def stats(self) -> dict[str, Any]:
        tick_ms, predictor = self._session.tick_s * 1000, self._predictor
        return {
            "ticks": predictor.ticks,
            "corrections": predictor.corrections,
            "replayed_ticks": predictor.replayed_ticks,
            "matched_spawns": self._tracks.matched,
            "withdrawn_spawns": self._tracks.withdrawn,
            "lead_ms": self._ahead.offset * tick_ms,
            "delay_ms": -self._behind.offset * tick_ms,
        }

    # What the world asks.

    def claim(self, cls: type[Actor], pawn_id: int, ordinal: int) -> Actor | None:
        return self._tracks.claim(cls, pawn_id, ordinal)

    def on_spawn(self, actor: Actor, pawn_id: int) -> None:
        self._tracks.consider(actor, pawn_id != 0)

    def on_update(self, actor: Actor) -> None:
        self._tracks.consider(actor)

    def on_despawn(self, actor: Actor) -> None:
        self._tracks.forget(actor)

    def spawn(self, actor: Any, owner: Player | None) -> Any:
        return self._predictor.spawn(actor, owner)

    def despawn(self, actor: Actor) -> None:
        self._predictor.despawn(actor)

    def teleport(self, actor: Actor) -> None:
        if actor in self._tracks.all:
            self._smoothing.teleport(self._tracks.all[actor])

    def smoothed(self, actor: Any) -> Any:
        return Smoothed(actor, self._smoothing)

    def smoothed_columns(self, number: int) -> Columns:
        return self._smoothing.columns(number)
