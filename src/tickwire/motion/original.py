"""One walker on the server: it acts first, and its viewers are told what it did."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import TYPE_CHECKING

from tickwire.errors import UsageError
from tickwire.motion import wire
from tickwire.motion.commands import Command
from tickwire.motion.events import Started
from tickwire.motion.geometry import Point, as_heading, whole
from tickwire.motion.news import Handed, How, News, Notice, Placed, Revived, Snapshot, act_on
from tickwire.motion.presence import Presence
from tickwire.motion.referee import Referee
from tickwire.motion.settings import Traits
from tickwire.motion.stage import Stage
from tickwire.motion.walker import Walker

if TYPE_CHECKING:
    from tickwire.motion.server import MovementServer


class Original(Presence):
    """A command is sent when it starts here, not when it is given, so a late viewer never needs the queue."""

    def __init__(self, walker: Walker, stage: Stage, half: MovementServer) -> None:
        x, y = walker.position
        super().__init__(walker, stage.add(walker.id, whole((x, y)), traits=walker.initial_traits))
        self._stage, self._half = stage, half
        self._shown = x, y
        self._referee: Referee | None = None
        self._uplink_ms = 0
        """How long its latest command took to get here from its owner."""

    def look(self) -> bool:
        """Follows what the game has done to the actor itself. False if it has despawned."""
        walker = self.walker
        if not walker.alive:
            return False
        if walker.position != self._shown:
            x, y = walker.position
            self._place(How.TELEPORTED, (x, y))
        owner = walker.owner if walker.piloted else None
        if (player := owner.id if owner else 0) != self.player:
            self._hand_to(player)
        return True

    def _hand_to(self, player: int) -> None:
        if self.number:
            # The new serial also ends whatever the former owner has in flight.
            self.character.queue.clear()
            self._place(How.CORRECTED, self.character.position)
        self.player, self._uplink_ms = player, 0
        self.character.skips_actions = not player  # The player has seen it happen.
        self._referee = Referee(self.walker, self._stage, self._half.counts) if player else None
        self._announce(Handed(player))

    def show(self) -> None:
        if self.character.position != self._shown:
            self.walker.position = self.character.position
            x, y = self.walker.position
            self._shown = x, y

    def command(self, command: Command) -> None:
        if not self.look():
            return
        if self.player:
            raise UsageError(
                f"{self.walker!r} is moved by its owner, who ignores commands for it; use correct or teleport, "
                "set its owner to None for now, or declare piloted = False"
            )
        if self._half.settings.discard_gated and self.character.gate:
            self._stage.counts.discarded += 1
        else:
            self._give(command)

    def _give(self, command: Command) -> None:
        now_ms = self._stage.now_ms
        self.character.push(replace(command, time_ms=int(now_ms)), now_ms)
        self.character.advance(0)
        self._half.collect()

    def correct(self, position: Point, knock_down: bool | None) -> None:
        if self.look():
            if knock_down is None:
                knock_down = self.character.falls(math.dist(self.character.position, position))
            self._place(How.KNOCKED_DOWN if knock_down else How.CORRECTED, position)

    def teleport(self, position: Point, heading: float | None) -> None:
        if self.look():
            self._place(How.TELEPORTED, position, None if heading is None else as_heading("a heading", heading))

    def die(self) -> None:
        if self.look() and not self.character.dead:
            self._place(How.DIED, self.character.position)

    def revive(self) -> None:
        if self.look() and self.character.dead:
            self._announce(Revived())

    def change(self, traits: Traits) -> None:
        if self.look() and traits != self.character.traits:
            self._announce(traits)
            if self._referee:
                self._referee.check.set_pace(self.character.pace_cm_s, self._stage.now_ms)

    def report(self, command: Command, serial: int) -> None:
        if self.look() and self._referee:
            self._referee.judge(command, serial, self._half.clock_ms)

    def follow_owner(self) -> None:
        """Plays this tick's reports, and answers a foul."""
        if (referee := self._referee) is None:
            return
        while referee.accepted:
            command = referee.accepted.popleft()
            self._uplink_ms = int(self._stage.now_ms) - command.time_ms
            self._give(command)
        if foul := referee.foul:
            position = referee.check.position
            distance_cm = math.dist(position, foul.command.target or position)
            self.correct(position, foul.is_cheat and self.character.falls(distance_cm))
            if foul.is_cheat:
                self._half.counts["cheats"] += 1
                self._half.guard(self.walker.on_cheat, foul.command)

    def _place(self, how: How, position: Point, heading: float | None = None) -> None:
        position = whole(position)
        if self._referee:
            self._referee.place(position)
            self.character.queue.clear()
        self._announce(Placed(how, position, wire.sent_heading(self.character.heading if heading is None else heading)))

    def _announce(self, notice: Notice) -> None:
        act_on(self.character, notice)
        self._tell(notice)
        self._half.collect()

    def tell_started(self, started: Started) -> None:
        # Viewers get the owner's own times, so that their gap evens out the jitter of both links.
        self._tell(replace(started.command, time_ms=max(0, int(started.time_ms) - self._uplink_ms)))

    def _tell(self, news: News) -> None:
        walker, character = self.walker, self.character
        self.number += 1
        self._half.post(walker, wire.encode_news(self.number, news))
        snapshot = Snapshot(
            number=self.number,
            time_ms=int(self._stage.now_ms),
            player=self.player,
            serial=character.serial,
            position=character.position,
            heading=character.heading,
            traits=None if character.traits == walker.initial_traits else character.traits,
            activity=character.activity,
        )
        walker.motion_snapshot = wire.encode_snapshot(snapshot)
        self.show()
        if walker.net.dormant or walker.net.update_rate:
            walker.net.flush()
