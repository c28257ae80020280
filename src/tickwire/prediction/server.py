"""Prediction's half on the server: it takes inputs, runs `simulate` and `step`, and rewinds."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any

from tickwire.errors import FieldError, FieldTypeError, ProtocolError, UsageError
from tickwire.prediction import wire
from tickwire.prediction.past import recalled, rewound
from tickwire.prediction.pilot import Pilot
from tickwire.prediction.presses import Presses
from tickwire.prediction.recall import Pose, Trail, is_target, moving_parts
from tickwire.prediction.sampler import Sampler
from tickwire.prediction.settings import Settings
from tickwire.protocol.connection import KEEP_ALIVE_S
from tickwire.replication import Replication, seat_of, view_of
from tickwire.schema import Input, pack, unpack
from tickwire.session import Peer, Seat, ServerHalf, ServerSession
from tickwire.world import Actor, Handle, Player, Rewinder
from tickwire.world.net import options_of
from tickwire.world.predicted_call import SIMULATE, STEP
from tickwire.world.spec import CONTROLS
from tickwire.world.storage.layout import BY_EVERYONE, EXACT_INPUT, EXACT_PREDICTORS, EXACT_SEED, teleports_of

AWAY_S = 1.0
"""A player whose inputs are overdue for this long is taken to be away."""


class PredictionServer(ServerHalf, Rewinder):
    def __init__(self, settings: Settings, session: ServerSession) -> None:
        self.rewinding = True
        """Switch it off to see what lag compensation is worth."""
        self._settings, self._session = settings, session
        self._replication = session.service(Replication)
        self._store = store = self._replication.store
        self._presses = {cls: Presses(cls) for cls in store.catalog.inputs}
        self._by_number = list(self._presses.values())
        self._pilots: dict[Player, Pilot] = {}
        self._corrections: dict[Peer, int] = {}
        self._questions: dict[Peer, int] = {}
        """The newest tick that each has asked about, until that is answered."""
        self._stall_ticks = settings.stall_ticks(session.tick_s)
        classes = list(zip(store.catalog.specs, store.tables, strict=True))
        self._stepped = [table for spec, table in classes if spec.has_step]
        self._samplers = [Sampler(table, 0.0) for spec, table in classes if spec.layout.smooth]
        depth = math.ceil(settings.max_rewind_s / session.tick_s) + 2
        self._trails = [Trail(table, depth) for table in store.tables if moving_parts(table.layout)]
        self._has_split_screen = False
        self._last_tick, self._last_pause = session.tick, 0
        self._pause_ticks = 0
        """How long the last pause was."""
        self._rewinds = 0
        self._is_moving_actors = self._is_driving = False
        self._rewinders: list[Callable[[Player, float], AbstractContextManager[None]]] = []
        self._glance_lags: dict[Player, float] = {}
        """How many ticks old the picture was at each player's last call."""
        self._viewed: dict[Player, float] = {}
        store.rewinder = self

    @property
    def may_sleep(self) -> bool:
        pawns = (player.pawn for player in self._store.players.values())
        return not any(pawns) and not any(table.count for table in self._stepped)

    def _pilot(self, player: Player) -> Pilot:
        if player not in self._pilots:
            tick_s = self._session.tick_s
            patience_ticks = math.ceil(wire.PRESS_PATIENCE_S / tick_s)
            repeat_ticks, bridge_ticks = self._settings.repeat_s / tick_s, self._settings.bridge_ticks(tick_s)
            self._pilots[player] = Pilot(self._last_tick, repeat_ticks, bridge_ticks, patience_ticks)
        return self._pilots[player]

    def _players_of(self, peer: Peer) -> list[Player]:
        return list(filter(None, map(self._replication.player_of, peer.seats.values())))

    def steer(self, stand_in: Player, controls: Input) -> None:
        if stand_in not in self._replication.stand_ins:
            raise UsageError(f"{stand_in!r} is not a stand-in of this server")
        if type(controls) not in self._presses:
            raise FieldTypeError(f"no actor's simulate takes {controls!r}")
        self._pilot(stand_in).steer(controls)

    def never_rewind(self, cls: type[Actor]) -> None:
        """For a service whose clients draw a class, and its subclasses, in the present."""
        numbers = self._store.catalog.numbers_under(cls)
        self._samplers = [sampler for sampler in self._samplers if sampler.table.number not in numbers]
        self._trails = [trail for trail in self._trails if trail.table.number not in numbers]

    def _also_rewind(self, rewinder: Callable[[Player, float], AbstractContextManager[None]]) -> float:
        """For a service that keeps its own history. It is given the player and tick. Returns the seconds to keep."""
        self._rewinders.append(rewinder)
        return self._settings.max_rewind_s + self._session.tick_s

    @contextmanager
    def _viewing(self, player: Player, tick: float) -> Iterator[None]:
        """For a service that carries a call out later. `tick` is what `view_tick` gave when the call arrived."""
        self._viewed[player] = tick
        try:
            yield
        finally:
            del self._viewed[player]

    def deserted_pawns(self) -> set[Actor | None]:
        """Those of players whose link is down: their seat is suspended, their inputs have stopped, or all has."""
        session, deserted = self._session, set()
        for player, pilot in self._pilots.items():
            if (seat := seat_of(player)) is not None:
                peer = seat.peer
                silent = session.now - peer.connection.heard_at > AWAY_S + 2 * KEEP_ALIVE_S
                if silent or not peer.connected or pilot.overdue_ticks * session.tick_s > AWAY_S:
                    deserted.add(player.pawn)
        return deserted

    def on_join(self, seat: Seat) -> None:
        self._has_split_screen |= len(seat.peer.seats) > 1

    def on_suspend(self, seat: Seat) -> None:
        # If the player restarted their program, it knows nothing of these inputs either.
        player = self._replication.player_of(seat)
        if player in self._pilots:
            self._pilots[player].let_go()

    def on_map(self) -> None:
        for player, pilot in self._pilots.items():
            if seat_of(player) is not None:
                pilot.let_go()

    def on_disconnect(self, peer: Peer) -> None:
        self._corrections.pop(peer, None)
        self._questions.pop(peer, None)

    def counts_of(self, player: Player) -> tuple[int, int]:
        """The corrections that a player's client has reported, and the ticks that went without their input."""
        pilot, seat = self._pilots.get(player), seat_of(player)
        return self._corrections.get(seat.peer, 0) if seat else 0, pilot.missed if pilot else 0

    def on_message(self, peer: Peer, channel: str, data: bytes) -> None:
        self._session.intake.count_values(peer, channel, data)
        try:
            match unpack(data) if channel == wire.INPUTS.name else None:
                case [True, int(tick), int(lag)] if lag >= 0:
                    for each in self._players_of(peer):
                        self._pilot(each).step_lags.add(tick, lag)
                case [list(stalls), int(fade), int(reach)]:
                    for each in self._players_of(peer):
                        self._pilot(each).stalls.hear(stalls, fade, reach)
                case [False, int(tick)] if tick >= 0:
                    self._questions[peer] = max(tick, self._questions.get(peer, 0))
                case [int(local), int(number), int(newest), list(entries)] if 0 <= number < len(self._by_number):
                    seat = peer.seats.get(local)
                    if seat is not None and peer.loaded and (player := self._replication.player_of(seat)) is not None:
                        self._receive(player, self._by_number[number], newest, entries)
                case [float(tick)] if math.isfinite(tick):
                    self._note_glance(peer, tick, None)
                case [float(tick), float(predicted)] if math.isfinite(tick) and math.isfinite(predicted):
                    self._note_glance(peer, tick, predicted)
                case [None, int(count)]:
                    self._corrections[peer] = max(count, self._corrections.get(peer, 0))
                case _:
                    raise ProtocolError("sent malformed inputs")
        except FieldError as error:
            raise ProtocolError(f"sent a wrong input: {error}") from None

    def _note_glance(self, peer: Peer, tick: float, predicted: float | None) -> None:
        for pilot in map(self._pilot, self._players_of(peer)):
            pilot.glance, pilot.predicted_glance = tick, predicted

    def _receive(self, player: Player, presses: Presses, newest: int, entries: list[Any]) -> None:
        session, pilot = self._session, self._pilot(player)
        now = session.time_s / session.tick_s
        if len(entries) % 3 or len(entries) > 3 * wire.MAX_ENTRIES:
            raise ProtocolError("sent malformed inputs")
        if newest > now + 2 * wire.MAX_LEAD_S / session.tick_s:
            session.drops["input_too_early"] += 1
            return
        directory = self._replication.pipeline.recipient_of(player) if presses.kind.has_references else None
        fresh, values, was_newest = [], None, pilot.newest
        for at in range(0, len(entries), 3):
            age, lag, given = entries[at : at + 3]
            if type(age) is not int or age < 0:
                raise ProtocolError("sent malformed inputs")
            values = values if given is None else given
            fresh.append((newest - age, values, lag))
        decoded: tuple[Any, Input] | None = None
        for tick, values, lag in reversed(fresh):
            if pilot.is_new(tick):
                # Repeats from before a rest were never meant to be on time.
                if tick == newest or tick == was_newest + 1:
                    pilot.note_arrival(tick, now)
                if decoded is None or decoded[0] is not values:  # A repeat is one byte, and must cost as little.
                    decoded = values, presses.kind.from_wire(values, directory)
                pilot.add(tick, decoded[1], wire.read_lag(lag), presses)

    def save(self) -> Any:
        if self._is_moving_actors:
            raise UsageError("a game cannot be saved inside simulate, step or world.rewind; save it in on_tick")
        return self._store.predictors.save()

    def restore(self, state: Any) -> None:
        if state is not None:
            self._store.predictors.restore(state)

    @contextmanager
    def _moving_actors(self) -> Iterator[None]:
        before, self._is_moving_actors = self._is_moving_actors, True
        try:
            yield
        finally:
            self._is_moving_actors = before

    def simulate(self) -> None:
        self._is_moving_actors = True
        try:
            self._simulate()
        finally:
            self._store.call.actor, self._is_moving_actors = None, False

    def _simulate(self) -> None:
        tick, dt = self._session.tick, self._session.tick_s
        skipped = tick - 1 - self._last_tick
        driven: set[Actor] = set()
        for player in self._store.world.players if self._presses else ():
            pawn = player.pawn
            if pawn is None or pawn.__spec__.controls is None:
                if player in self._pilots:
                    self._pilots[player].skip_to(tick, None)
                continue
            pilot = self._pilot(player)
            presses = self._presses[pawn.__spec__.controls]
            if pilot.life != (pawn.id, teleports_of(pawn.__handle__.link)):
                pilot.cut()
            if skipped:
                pilot.skip_to(pilot.applied + skipped, presses)
            # A pawn is never ahead of the server's tick, so nobody can simulate more time than has passed.
            while pilot.applied < max(min(pilot.newest, tick), tick - self._stall_ticks) and player.pawn is pawn:
                self._drive(pawn, pilot, pilot.take(presses), dt)
            pilot.life = pawn.id, teleports_of(pawn.__handle__.link)
            if self._stall_ticks:
                driven.add(pawn)
        self._last_tick, call = tick, self._store.call
        call.begin(tick, STEP)
        observer = self._session.guard.observer
        for table in self._stepped:
            started = 0.0 if observer is None else observer.start()
            call.actor, is_predictable = None, bool(table.layout.predicted)
            # Rows are in another order on a client.
            for actor in self._store.oldest_first(table) if is_predictable else list(table.actors):
                if actor.__handle__.table is not None and actor not in driven:
                    if is_predictable:
                        call.actor = actor if actor.__handle__.seed else None
                    try:
                        actor.step(dt)
                    except Exception as error:
                        self._session.guard.report(error, f"{type(actor).__name__}.step")
            if observer is not None:  # A class at a time, since there may be a hundred thousand actors.
                observer.stop(f"{table.layout.name}.step", started)

    def idle(self) -> None:
        so_far = self._pause_ticks if self._last_pause == self._last_tick else 0
        self._pause_ticks = so_far + self._session.tick - self._last_tick
        self._last_tick = self._last_pause = self._session.tick
        for pilot in self._pilots.values():
            pilot.sit_out(self._last_tick)

    def _drive(self, pawn: Any, pilot: Pilot, controls: Input, dt: float) -> None:
        store = self._store
        newest_id = next(reversed(store.actors))
        options_of(pawn.__handle__).controls = controls
        if pawn.__spec__.settings.forward_controls and getattr(pawn, CONTROLS) != controls:
            setattr(pawn, CONTROLS, controls)
        self._call(pawn, pilot.applied, SIMULATE, pawn.simulate, controls, dt)
        if not self._stall_ticks:
            _stamp(pawn, pilot.used)
            return
        # A pawn is told by its own count of ticks; what it spawned, by how far that is behind the server's.
        _stamp(pawn, pilot.applied)
        for actor in itertools.takewhile(lambda actor: actor.id > newest_id, reversed(store.actors.values())):
            if actor.__spec__.controls is None:
                _stamp(actor, self._session.tick - pilot.applied)
        if pawn.__spec__.has_step and pawn.alive:
            self._call(pawn, pilot.applied, STEP, pawn.step, dt)

    def _call(self, pawn: Actor, tick: int, phase: int, method: Callable[..., None], *arguments: Any) -> None:
        call = self._store.call
        call.begin(tick, phase)
        call.actor, self._is_driving = pawn if pawn.__handle__.seed else None, True
        self._session.guard(method, *arguments)
        call.actor, self._is_driving = None, False

    def send(self) -> None:
        for trail in self._trails:
            if self._has_split_screen or trail.table.number in self._store.predictors.seen_ahead:
                trail.record(self._session.tick)
        for player, pilot in list(self._pilots.items()):
            if not player.alive:
                del self._pilots[player]
                self._glance_lags.pop(player, None)
                continue
            if pilot.glance is not None:
                self._glance_lags[player] = self._session.tick - pilot.glance
            pilot.glance = pilot.predicted_glance = None
            if (report := pilot.report(self._session.now)) is not None and (seat := seat_of(player)) is not None:
                seat.peer.send(wire.TIMING.name, pack(report))
        for peer in list(self._questions):
            self._answer(peer)

    def _answer(self, peer: Peer) -> None:
        """A question travels with the inputs up to its tick, so nothing that they cause can be still on its way."""
        players, asked, tick = self._players_of(peer), self._questions[peer], self._session.tick
        for player in players:
            if (pilot := self._pilots.get(player)) is not None:
                tick = min(tick, 0 if pilot.is_behind else pilot.applied)
        if players and tick and peer.connected and not self._store.is_paused:
            view_of(players[0]).viewer.vouch_for(min(tick, asked))
        if tick >= asked or not tick:
            del self._questions[peer]

    def view_tick(self, player: Player) -> float:
        """The fractional tick that was on a player's screen when they did what is being carried out now."""
        pawn = self._store.handle_of(player).pawn
        pilot, tick = self._pilot(player), self._session.tick
        if pawn is not None and pawn.__spec__.controls is not None:
            viewed = pilot.applied - pilot.lag.view
        else:
            # No inputs tell of the picture, and the word that goes with a call may be lost.
            viewed = tick - self._glance_lags.get(player, 0.0)
        if self._store.caller is player or (self._last_tick < tick and not self._is_driving):
            viewed = viewed if pilot.glance is None else pilot.glance
        call = self._store.call
        stepping = call.actor if call.phase == STEP else None
        if stepping is not None and stepping.owner is player:
            lag = pilot.step_lags.at(call.clients_tick())
            viewed = viewed if lag is None else call.clients_tick() - lag
        viewed = self._viewed.get(player, viewed)
        viewed = min(max(viewed, tick - self._settings.max_rewind_s / self._session.tick_s), tick)
        if stepping is not None and viewed < self._last_pause:  # Its client ran this step before it heard of the pause.
            return max(viewed - self._pause_ticks, 0)
        return max(viewed, self._last_pause)

    @contextmanager
    def rewind(self, player: Player) -> Iterator[None]:
        if not (self.rewinding and player.alive):
            yield
            return
        at = self.view_tick(player)
        self._rewinds += 1
        # What the player's machine predicts, they see at another moment.
        seat = seat_of(player)
        neighbours = self._players_of(seat.peer) if seat else [player]
        spared = [
            actor.__handle__
            for neighbour in neighbours
            for actor in neighbour.__handle__.owned
            if actor.__handle__.seed or actor is neighbour.__handle__.pawn
        ]
        earliest = max(self._session.tick - self._settings.max_rewind_s / self._session.tick_s, self._last_pause)
        past = rewound(self._store, self._samplers, at, spared, self._pilot(player).stalls, earliest)
        with self._moving_actors(), past, ExitStack() as others:
            if (seen_at := self._predicted_view_tick(player)) is not None:
                others.enter_context(recalled(self._store, self._poses(player, neighbours, max(seen_at, earliest))))
            for rewinder in self._rewinders:
                others.enter_context(rewinder(player, at))
            yield

    def _predicted_view_tick(self, player: Player) -> float | None:
        """None where the player has not aimed. A `step` meets predicted actors on their own timeline."""
        pilot = self._pilot(player)
        if self._is_driving and self._store.call.phase == SIMULATE:
            return None if pilot.lag.predicted is None else pilot.applied - pilot.lag.predicted
        return pilot.predicted_glance if self._store.caller is player else None

    def _poses(self, player: Player, neighbours: list[Player], at: float) -> Iterator[tuple[Handle, Pose]]:
        owned = {actor for neighbour in neighbours for actor in neighbour.__handle__.owned}
        for trail in self._trails:
            table, exact = trail.table, trail.table.layout.exact
            assert exact is not None
            for row in table.column(exact)[:, EXACT_SEED].nonzero()[0]:
                handle = table.actors[row].__handle__
                is_seen = handle.actor in owned or table.word(handle, exact.first + EXACT_PREDICTORS) == BY_EVERYONE
                if is_seen and is_target(handle, player.id):
                    behind = 0 if handle.spec.controls else table.word(handle, exact.first + EXACT_INPUT)
                    yield handle, trail.pose(handle, at + behind)

    def stats(self) -> dict[str, Any]:
        return {
            "missed_inputs": sum(pilot.missed for pilot in self._pilots.values()),
            "late_inputs": sum(pilot.late for pilot in self._pilots.values()),
            "rewinds": self._rewinds,
        }


def _stamp(actor: Actor, value: int) -> None:
    exact, table = actor.__spec__.layout.exact, actor.__handle__.table
    if exact is not None and table is not None and table.word(actor.__handle__, exact.first + EXACT_INPUT) != value:
        table.set_word(actor.__handle__, exact.first + EXACT_INPUT, value)
