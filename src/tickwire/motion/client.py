"""A client's half of `Movement`."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from dataclasses import asdict, replace
from random import Random
from typing import TYPE_CHECKING, Any

from tickwire.motion import wire
from tickwire.motion.aim import encode_aim
from tickwire.motion.commands import Command, Function
from tickwire.motion.events import Played
from tickwire.motion.news import Changed, Handed, News, Placed, act_on
from tickwire.motion.pilot import DRIFT_MS, Pilot
from tickwire.motion.presence import Picture, Presence, Troupe, enter, snapshot_of
from tickwire.motion.stage import Stage
from tickwire.motion.timeline import Timeline
from tickwire.motion.walker import Walker
from tickwire.prediction import Prediction
from tickwire.replication import Replication
from tickwire.schema import Vec2
from tickwire.session import ClientHalf, ClientSession, Clock
from tickwire.world.clock import Beat

if TYPE_CHECKING:
    from tickwire.motion.service import Movement


class CopyPilot(Pilot):
    """A game may keep it, so it outlasts a spell in which someone else moves the walker."""

    def __init__(self, stage: Stage, copy: Copy) -> None:
        super().__init__(stage, copy.character)
        self._copy = copy

    def _is_free(self) -> bool:
        return self._copy.pilot is self and not self._copy.world.paused

    def move(self, position: Iterable[float], heading: float, *, moving: bool) -> bool:
        # A step that takes no time on the walkers' clock would look too fast.
        moved = (
            self._is_free()
            and self._copy.timeline.ahead_ms < DRIFT_MS
            and super().move(position, heading, moving=moving)
        )
        self._copy.show()
        return moved

    def act(
        self, function: int, argument: int = 0, *, heading: float | None = None, partner: int | None = None
    ) -> bool:
        return self._is_free() and super().act(function, argument, heading=heading, partner=partner)


class Copy(Presence):
    """One walker on a client: it plays what the server's did, when the picture reaches that moment.

    News that comes too late for that turns the character's own time back, and it lives through the rest again.
    """

    def __init__(self, walker: Walker, stage: Stage, session: ClientSession, timeline: Timeline) -> None:
        self.timeline, self.world = timeline, session.service(Replication).world
        x, y = walker.position
        snapshot = snapshot_of(walker, (x, y))
        super().__init__(walker, enter(stage, walker, (x, y), snapshot, timeline.shown_ms))
        self.number = snapshot.number
        self.waiting: deque[tuple[int, News]] = deque()
        self._stage, self._session = stage, session
        self.picture = Picture(walker)
        self._has_reported = False
        self._own_pilot: CopyPilot | None = None
        self._is_easing_untold = False
        self._placed_heading = snapshot.heading
        """That of the last correction. One comes just before a change of owner."""
        self._hand_to(snapshot.player)
        self.show()

    def _is_local(self, player: int) -> bool:
        return player in self._session.player_ids.values()

    def _hand_to(self, player: int) -> None:
        if self.pilot is not None:
            self.pilot.steer(None)
            self.character.heading = self._placed_heading
        self.player, self.pilot = player, None
        self._stage.local.discard(self.walker.id)
        if self._is_local(player):
            self._stage.local.add(self.walker.id)
            self.character._catch_up()
            self.pilot = self._own_pilot = self._own_pilot or CopyPilot(self._stage, self)
            self._has_reported = False
            self.pilot._reset()
            self.pilot.take_over()

    def hear(self, data: bytes, partner: int | None) -> None:
        number, time_ms, news = wire.decode_news(self.walker.id, data, partner)
        if number <= self.number:
            return  # The snapshot that it arrived with has this already.
        self.number = number
        self.waiting.append((time_ms, news))
        # A player's own walker lives in the present.
        if self.pilot is not None or (isinstance(news, Handed) and self._is_local(news.player)):
            self.play_until(None)
            self.show()
        elif len(self.waiting) > self._stage.settings.queue_commands:
            self._play(*self.waiting.popleft())

    def play_until(self, time_ms: float | None) -> None:
        while self.waiting and (time_ms is None or self.waiting[0][0] <= time_ms):
            self._play(*self.waiting.popleft())

    def _play(self, time_ms: int, news: News) -> None:
        character = self.character
        if self.pilot is None:
            character._advance_to(time_ms)
        if isinstance(news, Handed):
            self._hand_to(news.player)
        elif isinstance(news, Command):
            if self.pilot is None and character.processing and not character.dead:
                # The server's gate was open, and its word counts: a clip here may be another variant.
                character.stop()
                character._time_ms = time_ms
            if self._stage.push(news, time_ms):
                character._advance_to(character._time_ms)
        elif self.pilot is not None:
            # A controller goes on from where the walker is drawn, so for one a correction is a jump.
            heading = character.heading
            act_on(character, news, ease=not self.pilot._controlled)
            if isinstance(news, Placed):
                self._is_easing_untold, self._placed_heading = True, news.heading
                if character.playing and character.playing.command and self.pilot._has_just_acted():
                    # The action goes on, and the server plays it as it was aimed.
                    character.heading, self.pilot._acted_ms = heading, self._stage.now_ms
        else:
            if isinstance(news, Placed):
                self._stage.counts.discarded += len(character.queue)
                character.queue.clear()
                character._time_ms = time_ms
            act_on(character, news)
            if isinstance(news, Changed) and news.walk and character.processing:
                character._retrace(news.walk, time_ms)

    def show(self) -> None:
        self.picture.show(self.character.drawn_position)

    def send_reports(self, pilot: Pilot, shown_ms: float) -> None:
        walker, character = self.walker, self.character
        if self._is_easing_untold and character._fade and any(character._fade.offset):
            Walker._motion_easing(walker, character.serial, character._fade.offset)
        self._is_easing_untold = False
        for report in pilot.update():
            command, aim = report.command, b""
            if command.function > Function.MOVE:
                aim = encode_aim(command, shown_ms, ((each.id, each.drawn_position) for each in self._stage))
            Walker._motion_report(
                walker,
                report.serial,
                command.function,
                command.argument,
                command.heading or 0.0,
                Vec2(command.target or self.character.position),
                max(0, command.time_ms),
                None if command.partner is None else walker.world.get(command.partner),
                Vec2(command.velocity or (0, 0)),
                not self._has_reported,
                aim,
            )
            self._has_reported = True


class MovementClient(Troupe[Copy], ClientHalf):
    """`stage` holds a character for each walker that this client sees."""

    def __init__(self, service: Movement, session: ClientSession) -> None:
        self._session, self._clock = session, session.service(Clock)
        self._prediction = session.service(Prediction)
        self._store, self._timeline = session.service(Replication).store, Timeline(session.tick_s)
        # Commands are pushed at their time, and what a gate discards is never sent.
        settings = replace(service.settings, gap_percent=0, discard_gated=False)
        stage = Stage(settings, models=service.models, random=Random(session.platform.entropy(16)))
        super().__init__(session.service(Replication).world, stage, service.is_blocked, Walker)

    def _make(self, walker: Walker, stage: Stage) -> Copy:
        if not self._presences:
            # Until the server has told it of past pauses, which it does before any actor, a client's time is wrong.
            self._timeline.start(*self._read_clock())
            self.stage.update(self._timeline.now_ms)
        return Copy(walker, stage, self._session, self._timeline)

    def _read_clock(self) -> tuple[Beat, float, float]:
        return self._store.beat, self._clock.time_s * 1000, self._prediction.delay_s * 1000

    def on_restore(self) -> None:
        self._muster()
        self.stage.poll_events()

    def on_map(self) -> None:
        self._take_terrain()

    def simulate(self) -> None:
        timeline, former_ms = self._timeline, self._timeline.now_ms
        frame_ms = timeline.advance(*self._read_clock())
        if timeline.now_ms < former_ms:
            self._turn_back()
        for copy in [copy for copy in self._presences.values() if copy.waiting]:
            # What one did just before it despawned is still reported.
            self._session.guard(copy.play_until, timeline.shown_ms if copy.walker.alive else None)
        self._muster()
        events = self.stage._advance(timeline.now_ms, timeline.now_ms - timeline.shown_ms, frame_ms)
        for copy in list(self._presences.values()):
            # The word of a new owner can arrive before the news that takes the pilot away.
            is_ours = self._store.local_of(copy.walker) is not None
            if copy.pilot is not None and is_ours and not self._store.is_paused:
                self._session.guard(copy.send_reports, copy.pilot, timeline.shown_ms)
            copy.picture.show(copy.character.drawn_position)
        for event in events:
            self._session.emit(event)
            if isinstance(event, Played) and event.actor in self._presences:
                self._session.guard(self._presences[event.actor].walker.on_played, event)

    def _turn_back(self) -> None:
        """It heard of a pause only after an outage. The server overrules what its pilots did meanwhile."""
        self.stage.shift_clock(self._timeline.now_ms - self.stage.now_ms)
        for copy in self._presences.values():
            if copy.pilot is not None:
                copy.pilot._reset()

    def stats(self) -> dict[str, Any]:
        return {"characters": len(self.stage), **asdict(self.stage.counts)}
