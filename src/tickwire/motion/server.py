"""The server's half of `Movement`."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields, replace
from random import Random
from typing import TYPE_CHECKING, Any

from tickwire.errors import FieldError, SaveError
from tickwire.motion import wire
from tickwire.motion.aim import REWINDS, Aim, Aimed, decode_aim
from tickwire.motion.character import Character
from tickwire.motion.commands import Command
from tickwire.motion.events import Event, Played, Started
from tickwire.motion.geometry import Point, heading_to, whole
from tickwire.motion.original import Original
from tickwire.motion.outbox import Outbox
from tickwire.motion.presence import Host, Troupe
from tickwire.motion.saving import SavedCommand, SavedMovement, SavedPlay
from tickwire.motion.stage import Stage
from tickwire.motion.track import Track
from tickwire.motion.walker import Walker
from tickwire.prediction import Prediction
from tickwire.replication import Replication, seat_of
from tickwire.replication.wire import STREAM
from tickwire.session import ClientSession, ServerHalf, ServerSession
from tickwire.world import Player

if TYPE_CHECKING:
    from tickwire.motion.service import Movement

_COUNTS = ("news", "news_bytes", "reports", "stale_reports", "refused_reports", "skipped_reports", "cheats")


class MovementServer(Troupe[Original], ServerHalf):
    """Advances every character once a tick, for relevancy, the game's rules and late viewers."""

    def __init__(self, service: Movement, session: ServerSession) -> None:
        self.settings, self.guard = service.settings, session.guard
        self.counts = Counter(dict.fromkeys(_COUNTS, 0))
        self._session, self._clock = session, session.service(Replication).store.clock
        self._paused_ms = -math.inf
        """When the world last stood still."""
        # Commands are due at their own time here. Gates never drop one, because an owner's report must not be lost.
        settings = replace(service.settings, gap_percent=0, discard_gated=False)
        random = Random(session.platform.entropy(16))
        stage = Stage(settings, models=service.models, random=random, prepare=self._as_sent)
        stage.update(0)
        super().__init__(session.service(Replication).world, stage, service.is_blocked, Walker)
        self._outbox = Outbox(settings, self.counts)
        self._played: list[tuple[Original, Played]] = []
        self._acting: tuple[Original, Aim] | None = None
        """The walker whose reported action is in `on_played`."""
        self._take_terrain()
        self._longest_outage_ms = (session.limits.timeout_s + session.limits.resume_s) * 1000
        self._prediction = session.service(Prediction)
        self._rewind_ms = self._prediction._also_rewind(self._rewind) * 1000

    @property
    def clock_ms(self) -> float:
        """The world's time, as clients estimate it. The stage's moves a tick at a time."""
        return self._session.time_s * 1000 - self._lost_ms

    @property
    def _lost_ms(self) -> float:
        """How far pauses have put the world's time behind the shared clock."""
        return (self._session.tick - self._clock.tick) * self._session.tick_s * 1000

    @property
    def _is_paused(self) -> bool:
        return self._clock.is_paused

    def _may_have_missed_pause(self, report: Command) -> bool:
        """A client whose link was down has lived through a pause, so its reports are from the future."""
        return report.time_ms > self.clock_ms and self.clock_ms - self._paused_ms < self._longest_outage_ms

    def save(self) -> Any:
        played = [
            SavedPlay(event.actor, int(event.motion), SavedCommand.of(event.command) if event.command else None)
            for _, event in self._played
        ]
        return SavedMovement([each.save() for each in self._presences.values() if each.walker.alive], played).encode()

    def restore(self, state: Any) -> None:
        saved, now_ms = SavedMovement.decode(state), round(self._clock.tick * self._session.tick_s * 1000)
        self.stage.update(now_ms)
        self._muster()
        try:
            for walker in saved.walkers:
                if walker.id in self._presences:  # `on_migrate` may have dropped it.
                    self._presences[walker.id].resume(walker)
            for play in saved.played:
                if (original := self._presences.get(play.id)) is not None:
                    repertoire = original.character._repertoire
                    action = repertoire.action(play.command.to_command(play.id, now_ms)) if play.command else None
                    self._played.append((original, action or repertoire.motion(play.motion)))
        except FieldError as error:
            raise SaveError(f"the save does not fit the game: {error}") from None

    def _make(self, walker: Walker, stage: Stage) -> Original:
        return Original(walker, stage, self)

    def _make_track(self, position: Point) -> Track:
        # An action that has arrived still waits for its turn.
        keep_ms = REWINDS * self._rewind_ms + 2 * self.settings.report_ms
        return Track(self.stage.now_ms, position, self._session.tick_s * 1000, keep_ms)

    def _heard_ms(self, walker: Walker) -> float:
        """When a packet last came from its owner."""
        seat, session = seat_of(walker.owner), self._session
        if seat is None:
            return self.clock_ms
        return self.clock_ms - (session.now - seat.peer.connection.heard_at) * 1000

    def _charge(self, walker: Walker, values: float) -> None:
        if values and (seat := seat_of(walker.owner)) is not None:
            self._session.intake.charge(seat.peer, STREAM.name, values)

    def _aimed(self, walker: Walker, report: Command, data: bytes) -> Aimed:
        seat, due_ms = seat_of(walker.owner), float(report.time_ms)
        if seat is not None:
            due_ms += seat.peer.connection.congestion.base_rtt_s * 500
        aim = decode_aim(report, data, due_ms, self.clock_ms, self._rewind_ms)
        return Aimed(**{each.name: getattr(report, each.name) for each in fields(report)}, aim=aim)

    @contextmanager
    def _rewind(self, player: Player, tick: float) -> Iterator[None]:
        time_ms = tick * self._session.tick_s * 1000 - self._lost_ms
        is_theirs = self._acting is not None and self._acting[0].player == player.id
        acting, aim = self._acting if self._acting and is_theirs else (None, Aim(time_ms, time_ms, {}))
        originals = list(self._presences.values())
        moves = [(each, each.rewind(each.seen_by(player.id, aim, each is acting))) for each in originals]
        try:
            yield
        finally:
            for original, move in moves:
                if move:
                    original.restore(*move)

    def _as_sent(self, command: Command) -> Command:
        """Says where and which way, in the wire's steps: a viewer who is behind must still end as the server does."""
        character = self._presences[command.actor].character
        if command.target is None:
            character.position = whole(character.position)
        start, heading = command.origin or character.position, command.heading
        target = whole(command.target or start)
        if heading is None:
            turns = start != target and command.walks_first(math.dist(start, target), self.settings)
            heading = heading_to(start, target) if turns else character.heading
        return replace(command, target=target, heading=wire.sent_heading(heading), origin=start)

    def collect(self) -> None:
        self._handle(self.stage.poll_events())

    def _handle(self, events: list[Event]) -> None:
        for event in events:
            original = self._presences[event.actor]
            if isinstance(event, Started):
                original.tell_started(event)
            elif isinstance(event, Played):
                self._played.append((original, event))
                if event.command:
                    original.character._catch_up()  # The game's rules must find it where it acts.
                    original.show()

    def input(self) -> None:
        self._muster()
        originals = list(self._presences.values())
        tick = self._clock.last_run + (not self._is_paused)
        now_ms = max(round(tick * self._session.tick_s * 1000), self.stage.now_ms)
        for original in originals:
            if original.player and not self._is_paused:
                self.guard(original.follow_owner, now_ms)
        for original in originals:
            if original.was_moved():  # A new owner can wait for `settle`.
                self.guard(original.look)
        self._handle(self.stage.update(now_ms))
        for original in originals:
            if original.walker.alive:
                original.show()

    def simulate(self) -> None:
        played, self._played = self._played, []
        for original, event in played:
            if original.walker.alive:
                self.guard(self._call_on_played, original, event)

    def idle(self) -> None:
        self._paused_ms = self.stage.now_ms

    def _call_on_played(self, original: Original, played: Played) -> None:
        walker = original.walker
        aim = played.command.aim if isinstance(played.command, Aimed) else None
        if not (aim and original.player and walker.owner):
            walker.on_played(played)
            return
        # The report has waited for its turn since the player took aim.
        self._acting = original, aim
        try:
            with self._prediction._viewing(walker.owner, (aim.view_ms + self._lost_ms) / 1000 / self._session.tick_s):
                walker.on_played(played)
        finally:
            self._acting = None

    def settle(self) -> None:
        self._muster()
        for original in list(self._presences.values()):
            if not original.is_settled():
                self.guard(original.settle)

    def capture(self) -> None:
        self._outbox.send()

    def on_map(self) -> None:
        self._take_terrain()
        self._played.clear()
        for original in list(self._presences.values()):
            if original.look():
                original.teleport(original.character.position, None)
                original.track.forget()

    def differences(self, client: ClientSession) -> Iterator[str]:
        for copy in client.service(Replication).world.extras[Host].stage:
            if (original := self._presences.get(copy.id)) is not None:
                found, expected = _facts(copy), _facts(original.character)
                for name in found:
                    if found[name] != expected[name]:
                        yield f"the {name} of {original.walker!r} is {found[name]!r}, not {expected[name]!r}"

    def stats(self) -> dict[str, Any]:
        return {"characters": len(self.stage), **self.counts, **asdict(self.stage.counts)}


def _facts(character: Character) -> dict[str, object]:
    return {
        "position": whole(character.drawn_position),
        "heading": wire.sent_heading(character.heading),
        "motion": character.motion,
        "gate": character.gate,
        "traits": character.traits,
        "serial": character.serial,
        # The server may be holding commands for the dead, which it has not sent.
        "queue": 0 if character.dead else len(character.queue),
    }
