"""A client's half of `Movement`."""

from __future__ import annotations

from dataclasses import asdict, replace
from random import Random
from typing import TYPE_CHECKING, Any

from tickwire.motion import wire
from tickwire.motion.commands import Command
from tickwire.motion.events import Played
from tickwire.motion.geometry import Point
from tickwire.motion.news import Handed, How, Placed, act_on
from tickwire.motion.pilot import Pilot
from tickwire.motion.presence import Presence, Troupe, enter, snapshot_of
from tickwire.motion.stage import Stage
from tickwire.motion.walker import Walker
from tickwire.replication import Replication
from tickwire.schema import Vec2
from tickwire.session import ClientHalf, ClientSession, Clock

if TYPE_CHECKING:
    from tickwire.motion.service import Movement


class Copy(Presence):
    """One walker on a client: it plays what the server's did."""

    def __init__(self, walker: Walker, stage: Stage, session: ClientSession) -> None:
        snapshot = snapshot_of(walker)
        # It starts as far behind the server as the commands that follow will be.
        latency_ms = session.connection.recovery.rtt.smoothed_s * 500 if session.connection else 0.0
        super().__init__(walker, enter(stage, walker, snapshot, latency_ms))
        self.number = snapshot.number
        self._stage, self._session = stage, session
        self._shown: Point | None = None
        # As for a predicted field, the server's updates now leave the position alone.
        part = walker.__spec__.layout.by_name["position"]
        walker._held |= part.bit
        self._accessor = walker.__spec__.accessors[part.number - 1]
        self._hand_to(snapshot.player)
        self.show()

    def _hand_to(self, player: int) -> None:
        self.player, self.pilot = player, None
        self._stage.local.discard(self.walker.id)
        if player in self._session.player_ids.values():
            self._stage.local.add(self.walker.id)
            self.pilot = Pilot(self._stage, self.character)
            self.pilot.take_over()

    def hear(self, data: bytes) -> None:
        number, news = wire.decode_news(self.walker.id, data)
        if number <= self.number:
            return  # The snapshot that it arrived with has this already.
        self.number, character = number, self.character
        if isinstance(news, Command):
            self._stage.push(news, self._session.service(Clock).time_s * 1000)
            if character.dead:
                character.flush()  # Only an overflow gets past the server's own gate.
        elif isinstance(news, Handed):
            self._hand_to(news.player)
        else:
            if isinstance(news, Placed) and news.how is not How.TELEPORTED:
                character.flush()  # On the server, these came first.
            act_on(character, news)
        self.show()

    def show(self) -> None:
        position, table = self.character.drawn_position, self.walker._table
        if position is not self._shown and table is not None:
            self._shown = position
            self._accessor.store(table, self.walker, position)

    def send_reports(self, pilot: Pilot) -> None:
        walker = self.walker
        for report in pilot.update():
            command = report.command
            partner = None if command.partner is None else walker.world.get(command.partner)
            place = command.heading or 0.0, Vec2(command.target or self.character.position)
            walker._motion_report(report.serial, command.function, command.argument, *place, command.time_ms, partner)


class MovementClient(Troupe[Copy], ClientHalf):
    """`stage` holds a character for each walker that this client sees."""

    def __init__(self, service: Movement, session: ClientSession) -> None:
        self._session, self._clock = session, session.service(Clock)
        # What a gate discards is never sent. A gate that is only late here must not drop more.
        settings = replace(service.settings, discard_gated=False)
        stage = Stage(settings, models=service.models, random=Random(session.platform.entropy(16)))
        super().__init__(session.service(Replication).world, stage, service.is_blocked, Walker)

    def _make(self, walker: Walker, stage: Stage) -> Copy:
        return Copy(walker, stage, self._session)

    def on_map(self) -> None:
        self._take_terrain()

    def receive(self) -> None:
        self._muster()
        events = self.stage.update(self._clock.time_s * 1000)
        for copy in list(self._presences.values()):
            if copy.pilot is not None:
                self._session.guard(copy.send_reports, copy.pilot)
            copy.show()
        for event in events:
            self._session.emit(event)
            if isinstance(event, Played) and event.actor in self._presences:
                self._session.guard(self._presences[event.actor].walker.on_played, event)

    def stats(self) -> dict[str, Any]:
        return {"characters": len(self.stage), **asdict(self.stage.counts)}
