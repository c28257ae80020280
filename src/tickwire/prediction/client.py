"""Prediction's half on a client: it keeps the time, sends inputs, and drives the predictor."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from tickwire.errors import ProtocolError
from tickwire.prediction import wire
from tickwire.prediction.changes import PredictedChanges
from tickwire.prediction.controller import Controller, View
from tickwire.prediction.corrections import WINDOW_TICKS, CorrectionWatch
from tickwire.prediction.forecast import Forecaster
from tickwire.prediction.past import recalled, rewound
from tickwire.prediction.picture import PATIENCE_TICKS, Picture
from tickwire.prediction.predictor import MAX_REPLAY_S, Predictor, Verdict
from tickwire.prediction.presses import Presses
from tickwire.prediction.recall import is_target, pose_in
from tickwire.prediction.removals import Removals
from tickwire.prediction.reports import REPORTS, Reporter
from tickwire.prediction.sampler import Sampler
from tickwire.prediction.settings import Settings
from tickwire.prediction.silence import Silence
from tickwire.prediction.smoothing import Smoothing
from tickwire.prediction.stalls import Stalls
from tickwire.prediction.step_lag import StepLagTeller
from tickwire.prediction.stepper import Stepper
from tickwire.prediction.sync_test import SyncTest
from tickwire.prediction.timelines import FAR_OFF_S, LOST_S, Delay, Lead, timeline
from tickwire.prediction.track import Track
from tickwire.prediction.tracks import Tracks
from tickwire.replication import Replication
from tickwire.schema import Input, pack, unpack
from tickwire.session import ClientHalf, ClientSession, Clock, Event
from tickwire.world import Actor, Lookup, Origin, Player, PredictionHooks, Rewinder
from tickwire.world.predicted_call import SIMULATE, STEP
from tickwire.world.storage.layout import POSSESSED, interval_of, teleports_of

CATCH_UP_S = 0.4
"""A client further behind than this skips ticks, where it would otherwise run them."""
REPEATS = 3
TELL_INTERVAL_S = 0.25
GUESSED_LAG_TICKS = 1.5
"""A predicted picture is from one to two ticks behind the input that is made from it."""
STALLING_REPEATS = 8
"""Independent ticking can use an input however late it is, so more are worth repeating."""


@dataclass(frozen=True)
class Skipped(Event):
    """The client was not updated for a while, and has jumped to the present."""

    seconds: float


class PredictionClient(ClientHalf, PredictionHooks, Rewinder):
    def __init__(self, settings: Settings, session: ClientSession) -> None:
        self._session, self._settings, tick_s = session, settings, session.tick_s
        self._clock, replication = session.service(Clock), session.service(Replication)
        self._replica, self._store = replica, store = replication.replica, replication.store
        self._presses = {cls: Presses(cls) for cls in store.catalog.inputs}
        self._stall_ticks, self._depth = settings.stall_ticks(tick_s), math.ceil(MAX_REPLAY_S / tick_s)
        self._controllers: dict[int, Controller] = {}
        reach_ticks, stepper = settings.max_extrapolation_s / tick_s, Stepper(store, tick_s, self._stall_ticks > 0)
        self._smoothing = Smoothing(store, reach_ticks, settings.correction_s)
        self._picture = Picture(store, self._smoothing, replica.calls.catch_up, PATIENCE_TICKS)
        self._tracks = Tracks(replica, self._picture, stepper, self.controller, self._depth)
        removals = Removals(replica, self._tracks, self._picture)
        self._predictor = Predictor(
            replica, self._tracks, removals, stepper, self._presses, self._depth, settings, tick_s
        )
        self._forecaster = Forecaster(store, self._tracks, self.controller, tick_s, self._depth)
        losses = self._smoothing.losses
        self._samplers = [Sampler(table, reach_ticks, losses=losses) for table in store.tables if table.layout.smooth]
        self._changes = PredictedChanges(replica, self._tracks, self._predictor.pauses)
        self._teleported: list[Actor] = []
        """The predicted actors that the server has just said so of."""
        self._sync_test = SyncTest(self._predictor, self._tracks, session.guard)
        self.sync_test = session.platform.strict
        """Whether each predicted tick is run twice, to find what a replay would get wrong. It is in a `Simulation`.

        If the two results differ, the error names the field, and any plain attribute of a predicted actor that was not
        rewound. The second run counts as a replay.
        """
        self._tested_until = 0
        self._watch = CorrectionWatch(lambda: session.stats.loss, self._test_for_a_while)
        self._reporter: Reporter | None = None
        self._predictor.on_verdicts = self._on_verdicts
        self._start_time()
        self._updated_at = self._told_at = session.now
        self._told_corrections = self._earlier_corrections = self._tellings_left = self._asked_tick = 0
        self.on_tick: list[Callable[[int], None]] = []
        """For services that simulate along: each is told every new tick that is not paused, after its `step`."""
        store.prediction, store.rewinder, store.picture = self, self, self._picture  # type: ignore[assignment]
        replica.on_state, replication.calls.on_sent = self._on_state, self._on_call

    def _start_time(self) -> None:
        tick_s = self._session.tick_s
        self._lead, self._delay = Lead(tick_s, self._settings.lead == "cautious"), Delay(tick_s)
        self._ahead, self._behind = timeline(tick_s, FAR_OFF_S), timeline(tick_s, LOST_S)
        self._silence, self._step_lags = Silence(tick_s, self._stall_ticks), StepLagTeller(tick_s)
        self._stalls = Stalls(self._smoothing.fade_s / tick_s, self._settings.max_extrapolation_s / tick_s)
        self._stalls_told_in = 0
        self._leads: dict[int, float] = {}
        """By tick: the lead when its input was made."""
        self._glance: View | None = None

    def _test_for_a_while(self) -> None:
        self._tested_until = self._predictor.tick + WINDOW_TICKS

    def _on_verdicts(self, verdicts: list[Verdict]) -> None:
        self._watch.note(verdicts)
        if self._reporter is not None:
            self._reporter.note(verdicts)

    def on_connect(self) -> None:
        channels = self._session.channels
        self._reporter = Reporter(self._session) if channels is not None and REPORTS.name in channels.named else None

    def on_restore(self) -> None:
        self._earlier_corrections = self._predictor.corrections  # Another match must not take them for its own.
        self._start_time()
        self._predictor.restart()
        self._picture.run(math.inf)
        self._picture.now = self._picture.cut_tick = 0.0
        self._smoothing.restart()
        for controller in self._controllers.values():
            controller.restart()

    def on_map(self) -> None:
        if self._replica.population.known:
            # A change that is made between two ticks is dated with the later one.
            self._picture.cut_tick = self._clock.tick + 1
            self._smoothing.leftovers.on_map(self._replica.population.known.values(), self._clock.tick)
        self._predictor.returns.restore()
        self._predictor.spawns.end_all(self._predictor.tick)
        self._predictor.removals.settle(self._predictor.tick)
        for controller in self._controllers.values():
            controller.cut()

    def on_disconnect(self) -> None:
        self._picture.run(math.inf)

    @property
    def predicting(self) -> bool:
        """Switch it off to see what prediction is worth."""
        return self._tracks.enabled

    @predicting.setter
    def predicting(self, enabled: bool) -> None:
        if enabled != self._tracks.enabled:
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
    def has_predicted_spawns(self) -> bool:
        """Whether any actor is still waiting for the server's."""
        return bool(self._predictor.spawns.waiting)

    @property
    def history_ticks(self) -> int:
        """How far back `controls_at` reaches."""
        return self._depth

    def controls_at(self, actor: Actor, tick: int) -> Input | None:
        """A local player's input for a tick as `on_tick` counts them, or another's as last forwarded; or None."""
        spec, local = actor.__spec__, self._store.local_of(actor)
        if spec.controls is None or not actor.__handle__.link & POSSESSED:
            return None
        if local is not None:
            return self.controller(local).at(tick, spec.controls)
        return self._predictor.forwarded(actor) if spec.settings.forward_controls else None

    def draw_in_present(self, cls: type[Actor]) -> None:
        """For a service that simulates a class, and its subclasses, at the predicted tick."""
        self._picture.in_present.update(self._store.catalog.numbers_under(cls))

    def watch_predicted_fields(self) -> None:
        """For `Client.on_change`."""
        self._changes.is_wanted = True
        self._changes.look(self.view_tick)

    @property
    def drawn_by(self) -> dict[Actor, Callable[[str], Any]]:
        """For services that simulate an actor: given a `smooth` field's name, its value for `smoothed`, or None."""
        return self._smoothing.drawn_by

    def confirmed(self, actor: Actor, field: str) -> Any:
        """The server's newest value of a field, although prediction has moved on. None until there is one."""
        return self._tracks.confirmed(actor, field)

    def controller(self, local: int) -> Controller:
        if local not in self._controllers:
            self._controllers[local] = Controller(local, self._presses, lambda: self._view(local), self._depth + 1)
        return self._controllers[local]

    def _targets(self, player_id: int) -> Iterator[Track]:
        for track in self._tracks.all.values():
            table = track.handle.table
            is_blended = table is not None and table.layout.smooth and table.number not in self._picture.in_present
            if is_blended and track.is_active and is_target(track.handle, player_id):
                yield track

    def _view(self, *locals: int) -> View:
        for local in locals:
            if local in self._store.local_ids and any(self._targets(self._store.local_ids[local])):
                return self.view_tick, self._predictor.tick - 1 + self.share
        return (self.view_tick,)

    def on_seat(self, local: int, player_id: int) -> None:
        # The word of a seat travels apart from actors, so its pawn may be here already.
        for actor in list(self._store.owned):
            if actor.id > 0:
                self._tracks.consider(actor)

    def on_leave(self, local: int) -> None:
        self._controllers.pop(local, None)

    def _count_losses(self) -> None:
        if (connection := self._session.connection) is not None:
            self._smoothing.losses.count(connection.envelope.skipped, self._session.now)

    def _on_state(self, tick: int) -> None:
        self._count_losses()
        self._smoothing.losses.arrived(tick)
        self._silence.arrived(self._session.now, tick)
        # What piled up while this client stood still says nothing about the link.
        if self._session.now - self._updated_at < CATCH_UP_S:
            self._delay.arrived(self._clock.tick, tick)

    def _on_call(self) -> None:
        self._glance = self._view(*self._store.local_ids)

    def on_message(self, channel: str, data: bytes) -> None:
        match unpack(data):
            case [int(tick), float(arrived)] if math.isfinite(arrived):
                if tick in self._leads:
                    self._lead.report(arrived - tick + self._leads[tick])
            case _:
                raise ProtocolError("sent a malformed timing report")

    def simulate(self) -> None:
        self._count_losses()
        # The timelines move slowly, so they must not begin from a guess at the round trip.
        connection = self._session.connection
        if self._clock.is_set and (self._predictor.tick or (connection and connection.recovery.rtt.samples)):
            returns = self._predictor.returns
            if returns.doubted:
                returns.restore()
            self._predict()
            if returns.doubted:
                returns.hide()
        if self._changes.is_wanted:
            self._changes.look(self.view_tick)
        if self._smoothing.leftovers.actors:
            view_tick = self.view_tick if self.interpolating else math.inf
            self._smoothing.leftovers.release(view_tick, self._replica.newest_tick)
        self._picture.advance()

    def _predict(self) -> None:
        session, predictor = self._session, self._predictor
        elapsed_s, self._updated_at = session.now - self._updated_at, session.now
        self._keep_time()
        due = math.floor(self._ahead.time)
        if (behind_s := (due - 1 - predictor.tick) * session.tick_s) > CATCH_UP_S or not predictor.tick:
            if predictor.tick and self._replica.locals and elapsed_s > CATCH_UP_S:
                session.emit(Skipped(behind_s))
            predictor.skip_to(max(due - 1, predictor.tick))
        predictor.follow_pause(self._controllers.values())
        self._correct(predictor.tick < due)
        self._replica.publisher.flush_held()
        self._smoothing.fade(elapsed_s)
        self._picture.now = self._smoothing.view_tick = self._behind.time
        self._smoothing.share = self._ahead.time - due
        self._stalls.note(self._replica.newest_tick, self.view_tick)
        while predictor.tick < due:
            self._sample(predictor.tick + 1)
            is_tested = (self.sync_test or predictor.tick < self._tested_until) and not predictor.pauses.is_on
            (self._sync_test if is_tested else predictor).advance()
            for track in self._pawns():
                if predictor.is_in_doubt or (track.is_active and track.has_changed()):
                    track.controller.active_tick = predictor.tick
            for callback in () if self._store.is_paused else self.on_tick:
                session.guard(callback, predictor.tick)

    def _pawns(self) -> list[Track]:
        return [track for track in self._tracks.all.values() if track.controller is not None]

    def _keep_time(self) -> None:
        assert self._session.connection is not None
        rtt, clock_tick = self._session.connection.recovery.rtt, self._clock.tick
        # The least round trip, because a gap in the link swells the mean for seconds after it has passed.
        rtt_s = self._session.connection.congestion.base_rtt_s if rtt.samples else rtt.smoothed_s
        lead = 0.0 if self._stall_ticks else self._lead.target(rtt_s, rtt.jitter_s)
        self._ahead.advance(clock_tick, min(lead, wire.MAX_LEAD_S / self._session.tick_s))
        self._behind.advance(clock_tick, -self._delay.target(clock_tick, rtt_s, rtt.jitter_s))

    def _correct(self, is_tick_due: bool) -> None:
        session, settled = self._session, None
        if is_tick_due and (self._tracks.all or self._predictor.removals.ticks) and session.connection is not None:
            used = min((track.controller.confirmed_tick for track in self._pawns()), default=math.inf)
            settled = self._silence.settled(session.now, self._behind.time, session.connection, self._replica, used)
        paths = self._smoothing.paths() if self._smoothing.crossings else []
        if (self._tracks.news or settled is not None) and self._predictor.correct(settled):
            self._teleported += self._smoothing.hide(self._tracks.active(), self._teleported)
            self._smoothing.rejoin(paths)
            self._predictor.announce()
        for actor in self._predictor.spawns.uprooted(self._teleported):
            self._smoothing.snap(actor)
        self._predictor.heed_answer()
        self._teleported.clear()
        if self._smoothing.leaving or self._forecaster.stopped:
            apart_ticks = self._ahead.time - self._behind.time
            self._smoothing.enter_timelines(apart_ticks, self._forecaster.run(self._smoothing.leaving, apart_ticks))

    def _sample(self, tick: int) -> None:
        pawns = {track.controller: track.handle.spec.controls for track in self._pawns()}
        pauses, is_paused = self._predictor.pauses, self._store.is_paused
        # In the few ticks from the end of a pause to this client's, a press waits.
        for controller in map(self.controller, self._replica.locals if is_paused or not pauses.is_on else ()):
            controller.sample(tick, None if is_paused else pawns.get(controller), Lookup(self._store))
            if is_paused and (tick - pauses.heard_at) * self._session.tick_s < wire.PRESS_PATIENCE_S:
                controller.repeat()
        # The state that a tick leaves is drawn a tick later.
        self._step_lags.note(tick, self._ahead.time - 1 - self.view_tick)
        self._leads[tick] = self._ahead.offset
        if len(self._leads) > self._depth:
            del self._leads[next(iter(self._leads))]

    def send(self) -> None:
        session = self._session
        if not session.connected:
            return
        patience_ticks = math.ceil(wire.PRESS_PATIENCE_S / session.tick_s)
        repeats, may_rest = STALLING_REPEATS if self._stall_ticks else REPEATS, not self._stall_ticks
        inputs = [
            data for each in self._controllers.values() if (data := each.encode(repeats, patience_ticks, may_rest))
        ]
        if self._samplers:
            self._tell_stalls(bool(inputs) or self._glance is not None)
        for data in inputs:
            session.send(wire.INPUTS.name, data)
        if self._asked_tick != self._predictor.tick and self._predictor.has_question:
            self._asked_tick = self._predictor.tick
            session.send(wire.INPUTS.name, pack((False, self._asked_tick)))
        if self._samplers and (told := self._step_lags.poll(self._tracks.has_own_step)):
            session.send(wire.INPUTS.name, pack((True, *told)))
        if self._glance is not None:
            session.send(wire.INPUTS.name, pack(self._glance))
            self._glance = None
        if self._predictor.corrections != self._told_corrections:
            self._told_corrections, self._tellings_left = self._predictor.corrections, REPEATS
        if self._tellings_left and session.now - self._told_at >= TELL_INTERVAL_S:
            self._told_at, self._tellings_left = session.now, self._tellings_left - 1
            session.send(wire.INPUTS.name, pack((None, self._told_corrections - self._earlier_corrections)))
        if self._reporter is not None:
            self._reporter.send()

    def _tell_stalls(self, has_acted: bool) -> None:
        """A world at rest is one long stall, which is worth no datagram of its own."""
        since, tick = self.view_tick - self._settings.max_rewind_s / self._session.tick_s, self._predictor.tick
        is_stepping = self._tracks.has_own_step and tick != self._stalls_told_in and self._stalls.began_since(since)
        if (has_acted or is_stepping) and (message := self._stalls.message(since)):
            self._stalls_told_in = tick
            self._session.send(wire.INPUTS.name, pack(message))

    def stats(self) -> dict[str, Any]:
        tick_ms, predictor = self._session.tick_s * 1000, self._predictor
        return {
            "ticks": predictor.ticks,
            "corrections": predictor.corrections,
            "replayed_ticks": predictor.replayed_ticks,
            "matched_spawns": predictor.spawns.matched,
            "withdrawn_spawns": predictor.spawns.withdrawn,
            "lead_ms": self._ahead.offset * tick_ms,
            "delay_ms": -self._behind.offset * tick_ms,
        }

    # What the world asks.

    def claim(self, cls: type[Actor], origin: Origin) -> Actor | None:
        return self._predictor.spawns.claim(cls, origin)

    def on_spawn(self, actor: Actor) -> None:
        self._tracks.consider(actor, is_new=True)

    def on_update(self, actor: Actor, former_link: int) -> None:
        link, track = actor.__handle__.link, self._tracks.all.get(actor)
        self._predictor.removals.cancel(actor)
        if interval_of(link) != interval_of(former_link):
            self._smoothing.leave_timeline(actor, interval_of(link) - interval_of(former_link))
        self._tracks.consider(actor)
        if teleports_of(link) == teleports_of(former_link):
            return
        if track is None or not track.is_active:
            self._smoothing.snap(actor)
        else:
            self._teleported.append(actor)

    def on_despawn(self, actor: Actor, ended: bool) -> None:
        self._tracks.conclude(actor, ended)

    def spawn(self, actor: Any, owner: Player | None) -> Any:
        return self._predictor.spawns.spawn(actor, owner)

    def despawn(self, actor: Actor) -> None:
        (self._predictor if self._forecaster.actor is None else self._forecaster).despawn(actor)

    def teleport(self, actor: Actor) -> None:
        track = self._tracks.all.get(actor)
        if self._forecaster.actor is not None:
            self._forecaster.teleport(actor)
        elif track is not None and track.is_active and self._store.tick > track.base:
            track.teleported_at = self._store.tick
            if self._store.access.rewind is not None:
                self._store.access.rewind.note_teleport(track.handle)
            if not self._store.replaying:
                self._smoothing.snap(actor)

    @contextmanager
    def rewind(self, player: Player) -> Iterator[None]:
        """Another player's view is not known here, and is taken to be like this client's."""
        store, lag, predicted_lag = self._store, None, None
        if store.call.phase == SIMULATE:
            local = next((local for local, id in store.local_ids.items() if id == player.id), None)
            told = None if local is None else self.controller(local).lag_at(store.tick)
            lag, predicted_lag = told or (None, GUESSED_LAG_TICKS)
        if lag is None:
            lag = (self._step_lags.at(store.tick) or 0.0) - self._predictor.spawns.lateness.of(store.call.actor)
        earliest = store.tick - self._settings.max_rewind_s / self._session.tick_s
        at = max(store.tick - lag, earliest)
        if at < (last_pause := store.beat.network_tick - 1):  # As the server's `view_tick` has it.
            at = max(at - self._predictor.pauses.length, 0) if store.call.phase == STEP else last_pause
        samplers = [each for each in self._samplers if each.table.number not in self._picture.in_present]
        spared = [track.handle for track in self._tracks.all.values()]
        if self._forecaster.actor is not None:
            spared.append(self._forecaster.actor.__handle__)
        stalls = self._stalls if player.id in store.local_ids.values() else Stalls()
        earliest = max(earliest, last_pause)
        with rewound(store, samplers, at, spared, stalls, earliest):
            if predicted_lag is None or self._forecaster.actor is not None:
                yield
                return
            at = min(max(store.tick - predicted_lag, earliest), store.tick - 1)
            with recalled(store, [(each.handle, pose_in(each, at, store.tick)) for each in self._targets(player.id)]):
                yield
