"""`LockstepServer`."""

from __future__ import annotations

import itertools
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import Any

from tickwire.bulk import Bulk, Upload
from tickwire.errors import LimitError, ProtocolError, Refused, UsageError
from tickwire.lockstep import tree, wire
from tickwire.lockstep.client.half import LockstepClient
from tickwire.lockstep.events import Desynced
from tickwire.lockstep.rules import Rules
from tickwire.lockstep.run import Run, Step
from tickwire.lockstep.server.delay import Delay
from tickwire.lockstep.server.follower import Follower, snapshot_limit
from tickwire.lockstep.server.intake import BYTES_PER_COMMAND
from tickwire.lockstep.server.match import Accepted, Match
from tickwire.lockstep.server.saving import restore_match, save_match
from tickwire.lockstep.server.spectators import Spectators, ids_of
from tickwire.lockstep.state import SERVER, State
from tickwire.logs import get_logger
from tickwire.protocol import Cause, Reason
from tickwire.schema import Struct, pack
from tickwire.session import ClientSession, Peer, RateLimit, Seat, ServerHalf, ServerSession
from tickwire.session.callbacks import is_same, is_the_games

log = get_logger()
MAX_DESYNCS = 32


class LockstepServer(ServerHalf):
    serves_spectators = True

    def __init__(self, rules: Rules, session: ServerSession) -> None:
        self._rules, self._session = rules, session
        self._spectators = Spectators()
        self.observers: list[Callable[[Step], object]] = []
        """Each is called after every tick, and with tick 0 when a match starts.

        They are kept in a save, so each must be a method or a top-level function, and a lambda is a `SaveError`. Adding
        one again in `on_restore` does not make it run twice.
        """
        self._restored_observers: list[Callable[[Step], object]] = []
        self._absent_spectators: set[int] = set()
        self._is_paused = False
        self._history_ticks = round(rules.history_s / session.tick_s)
        self._match: Match | None = None
        self._followers: dict[Peer, Follower] = {}
        self._snapshot_limits: dict[int, RateLimit] = {}
        """By seat."""
        self._untold: deque[tuple[Callable[[Step], object], Step]] = deque()
        self._is_telling = False
        self._serials = itertools.count(1)
        self._last_block = 0
        self._delay = Delay(rules, session.tick_s)
        self._desyncs: deque[dict[str, Any]] = deque(maxlen=MAX_DESYNCS)
        self._counts = Counter(commands=0, refused=0, blocks=0, snapshots=0, resyncs=0)

    @property
    def spectators(self) -> Spectators:
        """The ids of players who only watch. Their commands are refused, their pings do not count, and nobody waits for
        them. It is a set, to which you can add a player or an id.
        """
        return self._spectators

    @spectators.setter
    def spectators(self, players: Iterable[Any]) -> None:
        ids = ids_of(players)
        self._spectators.clear()
        self._spectators.update(ids)

    @property
    def state(self) -> Any:
        """The true state, or None with no match. Read it; change it only by commands."""
        return self._match.run.state if self._match else None

    @property
    def tick(self) -> int:
        """How many steps this match has run."""
        return self._match.run.tick if self._match else 0

    @property
    def hash(self) -> int | None:
        return self._match.run.hash if self._match else None

    @property
    def delay_ticks(self) -> int:
        """How long after the server the players see a tick."""
        return self._delay.ticks

    def start(self, state: State) -> None:
        """Begin a match, in place of any that is running. Everyone who has joined, or joins later, is sent it."""
        self._rules.check_state(state)
        limit = self._session.limits.reliable_to_client_bytes
        if (size_bytes := tree.least_bytes(state, self._rules.classes)) > limit:
            raise LimitError(
                f"the state is at least {size_bytes} bytes, over the limit reliable_to_client_bytes={limit}"
            )
        run = Run(self._rules, state, 0, self._history_ticks)
        self._replace(Match(next(self._serials), run))
        self._tell_observers(Step(0, run.hash, (), self._rules))

    def stop(self) -> None:
        """End the match at `tick`, for every peer. A change of map does this too.

        Each client runs up to that tick, calling its observers, and then its `state` is None. It cannot run the last
        ticks if it is being repaired, lacks a block or is over `max_behind_s` behind.

        Players' commands that have not run are refused. The server's own are dropped with a warning, so stop a tick
        after the last one. If an observer calls `stop` or `start`, the other observers see the last tick first.
        """
        if self._match is not None:
            self._replace(None)

    def issue(self, command: Struct) -> None:
        """Give a command as the server: `step` sees it with the player 0. It is not checked."""
        self._accept(SERVER, self._rules.encode(command, self._session.limits), None, 0)

    def snapshot(self) -> bytes:
        """The state after `tick`, for `Stepper`."""
        return b"".join(self._running().run.snapshot().parts(self._rules.classes))

    def _running(self) -> Match:
        if self._match is None:
            raise UsageError("no match is running; call service(Lockstep).start(state) first, say in on_start")
        return self._match

    def _replace(self, match: Match | None) -> None:
        # If an observer is ending the match, the others must see its last tick while `state` is still that match's.
        self._finish_telling()
        self._session.wake()
        waiting = self._match.waiting if self._match else []
        if own := sum(command.player == SERVER for command in waiting):
            log.warning("the match ended before %d of the server's commands had run; end it a tick later", own)
        for command in waiting:
            self._answer(command.peer, command.serial, refusal="the match is over")
        ended, self._match, epoch = self.tick, match, next(self._serials)
        for follower in self._followers.values():
            follower.begin(match if follower.peer.loaded else None, epoch, self._last_block, ended)

    def _tell_observers(self, step: Step) -> None:
        self._drop_repeats()
        self._untold.extend((observer, step) for observer in self.observers)
        if not self._is_telling:  # An observer that starts a match returns before it hears of tick 0.
            self._finish_telling()

    def _finish_telling(self) -> None:
        was_telling, self._is_telling = self._is_telling, True
        try:
            while self._untold:
                self._session.guard(*self._untold.popleft())
        finally:
            self._is_telling = was_telling

    def _drop_repeats(self) -> None:
        """`on_restore` may add an observer that the save has brought back already."""
        for restored in self._restored_observers:
            places = [at for at, each in enumerate(self.observers) if is_same(each, restored)]
            for at in reversed(places[1:]):
                del self.observers[at]

    @property
    def may_sleep(self) -> bool:
        return self._match is None

    def save(self) -> dict[str, Any]:
        self._drop_repeats()
        return {
            "match": None if self._match is None else save_match(self._match, self._rules),
            "spectators": sorted(self.spectators),
            "observers": list(filter(is_the_games, self.observers)),
        }

    def restore(self, state: dict[str, Any] | None) -> None:
        if state is None:
            return
        if state["match"] is not None:
            self._match = restore_match(state["match"], next(self._serials), self._rules, self._history_ticks)
        self.spectators = self._absent_spectators = set(state["spectators"])
        self._restored_observers = state["observers"]
        self.observers += self._restored_observers

    def _forget_kicked_spectators(self) -> None:
        """One who is kicked before coming back from a save has no seat to leave."""
        for id in [id for id in self._absent_spectators if id not in self._session.seating.absentees.by_id]:
            self._absent_spectators.remove(id)
            if id not in self._session.seats:
                self.spectators.discard(id)

    def on_start(self) -> None:
        self._bulk = self._session.service(Bulk)
        self._bulk.on_upload(self._on_upload, wire.TOPIC)

    def on_map(self) -> None:
        self.stop()

    def on_join(self, seat: Seat) -> None:
        if seat.login.local == 0:
            if seat.peer not in self._followers:
                limit = self._snapshot_limits.setdefault(seat.id, snapshot_limit(self._session.now))
                self._followers[seat.peer] = Follower(self._rules, self._session, self._bulk, seat.peer, limit)
            self._followers[seat.peer].begin(self._match, next(self._serials), self._last_block)

    def on_resume(self, seat: Seat) -> None:
        if seat.peer.loaded:
            self.on_join(seat)

    def on_leave(self, seat: Seat) -> None:
        if seat.id not in self._session.seating.absentees.by_id:
            self.spectators.discard(seat.id)
        self._snapshot_limits.pop(seat.id, None)
        if self._match is not None:
            self._match.release(seat.id)  # So that none runs after the command that tells the state of the leaving.

    def on_disconnect(self, peer: Peer) -> None:
        if (follower := self._followers.pop(peer, None)) is not None:
            self._counts.update(snapshots=follower.snapshots, resyncs=follower.resyncs)

    def _on_upload(self, upload: Upload) -> None:
        seat = self._session.seats.get(upload.player_id)
        if seat is None or seat.peer not in self._followers:
            raise Refused("that player is not in the game")
        self._followers[seat.peer].intake.on_upload(upload)

    def on_message(self, peer: Peer, channel: str, data: bytes) -> None:
        if (follower := self._followers.get(peer)) is None:
            raise ProtocolError("sent a lockstep message before it joined")
        if len(data) > max(self._rules.block_over_bytes + wire.ENVELOPE_BYTES, wire.MAX_REPORT_BYTES):
            raise ProtocolError(f"sent a lockstep message of {len(data)} bytes that should have been a block")
        self._session.intake.count_values(peer, channel, data)
        match wire.decode(wire.UP, data):
            case wire.Command() as command:
                self._on_command(follower, command)
            case wire.Resync(epoch=follower.epoch) as request if self._match and not follower.awaits_snapshot:
                self._on_resync(follower, request, self._match)
            case wire.Report() as report if (entry := follower.unexplained) is not None:
                desync = Desynced(entry["tick"], report.compared_tick, report.differences)
                entry.update(desync.as_json())
                follower.unexplained, follower.last_desync = None, str(desync)
                log.warning("player %d desynced at %r", follower.seat.id, str(desync))
            case wire.Progress(match=follower.match, tick=tick):
                follower.tick = tick

    def _on_command(self, follower: Follower, message: wire.Command) -> None:
        peer, limit = follower.peer, self._session.limits.calls_per_s
        if not peer.calls.allow(self._session.now):
            peer.close(Reason(f"sent more than calls_per_s={limit} commands a second", Cause.LIMIT))
            return
        try:
            player, data = follower.intake.admit(message, self._match, self.spectators)
            self._check_backlog(player)
        except Refused as refusal:
            self._answer(peer, message.serial, refusal=str(refusal))
        else:
            self._accept(player, data, peer, message.serial)

    def _check_backlog(self, player: int) -> None:
        """No tick takes commands in a pause, so their rate alone would not bound them."""
        if not self._is_paused:
            return
        backlog, most = self._running().backlog, wire.MAX_UNANSWERED
        if backlog[player] >= most or backlog.total() - backlog[SERVER] >= most * self._session.blueprint.max_players:
            raise Refused("too many commands are waiting for the pause to end")

    def _accept(self, player: int, data: bytes, peer: Peer | None, serial: int) -> None:
        match, command = self._running(), Accepted(player, data, peer, serial)
        if len(data) > self._rules.block_over_bytes:
            self._send_block(match, command)
        match.add(command, 1 + len(data) // BYTES_PER_COMMAND)
        self._counts["commands"] += 1

    def _send_block(self, match: Match, command: Accepted) -> None:
        """Whoever is left out here has a snapshot to come, which brings the command along."""
        followers = [each for each in self._following(match) if each.peer.connected and not each.awaits_snapshot]
        block = self._bulk.broadcast(command.data, wire.TOPIC, belongs_to="server", to=[f.seat for f in followers])
        for follower in followers:
            if (transfer := block.transfers.get(follower.seat.id)) is not None:
                follower.add_block(transfer)
        command.block = match.last_block = self._last_block = block.id
        command.latest_at = self._session.now + self._rules.block_lead_s
        command.transfers = [block.transfers[f.seat.id] for f in self._playing(match) if f.seat.id in block.transfers]
        self._counts["blocks"] += 1

    def _answer(self, peer: Peer | None, serial: int, tick: int = 0, refusal: str | None = None) -> None:
        self._counts["refused"] += refusal is not None
        if peer in self._followers:
            self._followers[peer].send(wire.Answer(serial, tick, refusal))

    def _on_resync(self, follower: Follower, request: wire.Resync, match: Match) -> None:
        if request.since > match.run.tick:
            raise ProtocolError(f"asked for the state of tick {request.since}, which it cannot have reached")
        if request.why is wire.Why.DESYNC:
            who = {"player": follower.seat.id, "name": follower.seat.name}
            follower.unexplained = who | Desynced(request.tick, request.tick, ()).as_json()
            self._desyncs.append(follower.unexplained)
            self._session.guard.note("desync", follower.seat.name or f"player {follower.seat.id}")
            before = f" (before that, at {follower.last_desync})" if follower.last_desync else ""
            failure, cause = f"its state differs from the server's at tick {request.tick}{before}", Cause.DESYNC
        elif request.why is wire.Why.MISSING_BLOCK:
            failure, cause = f"the large command of tick {request.tick} did not reach it", Cause.TOO_SLOW
        else:
            failure, cause = "it cannot run the simulation as fast as the server", Cause.TOO_SLOW
        # Others' blocks can be more than its link carries, and that must not let them have it closed.
        is_excused = cause is Cause.TOO_SLOW and follower.is_downloading()
        follower.repair(request.since or match.run.tick, failure, cause, is_excused)

    def _following(self, match: Match) -> list[Follower]:
        return [follower for follower in self._followers.values() if follower.match == match.number]

    def _playing(self, match: Match) -> Iterator[Follower]:
        """Those who are worth waiting a moment for."""
        for follower in self._following(match):
            peer = follower.peer
            is_playing = not peer.is_spectator and any(seat.id not in self.spectators for seat in peer.seats.values())
            if peer.connected and is_playing:
                yield follower

    def _tell(self, match: Match, message: object) -> None:
        data = pack(message)
        for follower in self._following(match):
            follower.peer.send(wire.STREAM.name, data)

    def receive(self) -> None:
        self._forget_kicked_spectators()
        packed: dict[tuple[int, int], Future[bytes]] = {}
        if (match := self._match) is not None:
            for follower in self._following(match):
                if follower.peer.closing is None:
                    follower.serve(match, packed)

    def idle(self) -> None:
        self._is_paused = True
        if (match := self._match) is None or not any(each.awaits_snapshot for each in self._following(match)):
            return
        # With `hash_every`, the tick that would have taken their snapshot is not coming.
        run = match.run
        if run.history.since(run.tick) is None and (snapshot := self._session.guard(run.snapshot)) is not None:
            run.history.add(snapshot)

    def simulate(self) -> None:
        self._is_paused = False
        if (match := self._match) is None:
            return
        self._delay.update((each.peer.connection.recovery.rtt for each in self._playing(match)), self._session.now)
        if ready := match.take_ready(self._session.now):
            self._tell(match, wire.Orders(match.run.tick + 1, [(c.player, c.block or c.data) for c in ready]))
            for command in ready:
                self._answer(command.peer, command.serial, match.run.tick + 1)
        step = match.step(ready, self._session.guard)
        if step.hash is not None:
            self._tell(match, wire.Hash(step.tick, step.hash))
        self._tell_observers(step)

    def send(self) -> None:
        if (match := self._match) is not None:
            tick, offset = match.run.tick, self._session.tick - match.run.tick
            quiet = tick - match.last_ordered
            beat = pack(wire.Beat(match.number, tick, quiet, offset, self._delay.ticks, self._is_paused))
            for follower in self._following(match):
                if follower.peer.connected:
                    follower.peer.send(wire.BEATS.name, beat)

    def differences(self, client: ClientSession) -> Iterator[str]:
        half = next(half for half in client.halves.all if isinstance(half, LockstepClient))
        return half.differences_from(self._match.run if self._match else None)

    def stats(self) -> dict[str, Any]:
        counts, followers = self._counts.copy(), self._followers.values()
        counts.update(snapshots=sum(f.snapshots for f in followers), resyncs=sum(f.resyncs for f in followers))
        return {
            "tick": self.tick,
            "delay_ticks": self.delay_ticks,
            **counts,
            "history_bytes": self._match.run.history.size_bytes if self._match else 0,
            "clients": [follower.stats(self._match) for follower in followers],
            "desyncs": [dict(entry) for entry in self._desyncs],
        }
