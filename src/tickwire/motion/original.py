"""One walker on the server: it acts first, and its viewers are told what it did."""

from __future__ import annotations

import math
from collections import deque
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

from tickwire.errors import UsageError
from tickwire.motion import wire
from tickwire.motion.aim import Aim
from tickwire.motion.character import Activity
from tickwire.motion.commands import Command, Function
from tickwire.motion.events import Started
from tickwire.motion.geometry import Point, as_heading, as_point, between, whole
from tickwire.motion.news import Changed, Handed, How, News, Notice, Placed, Revived, Snapshot, act_on
from tickwire.motion.presence import Presence
from tickwire.motion.pursuit import eased
from tickwire.motion.push import Push
from tickwire.motion.referee import Referee
from tickwire.motion.saving import SavedActivity, SavedCommand, SavedWalker
from tickwire.motion.settings import Traits
from tickwire.motion.stage import Stage, check_model
from tickwire.motion.timeline import MOST_HELD_MS
from tickwire.motion.track import Course
from tickwire.motion.walker import Walker
from tickwire.motion.walking import Walk
from tickwire.schema import Vec2

if TYPE_CHECKING:
    from tickwire.motion.server import MovementServer


class Original(Presence):
    """A command is sent when it starts here, not when it is given, so a late viewer never needs the queue."""

    def __init__(self, walker: Walker, stage: Stage, half: MovementServer) -> None:
        x, y = walker.position
        super().__init__(walker, stage.add(walker.id, whole((x, y)), traits=walker.initial_traits))
        self._stage, self._half, self._net = stage, half, walker.net
        self._shown = x, y
        self._referee: Referee | None = None
        self.track = half._make_track(self.character.position)
        self._push: Push | None = None
        """The last correction, if its owner may be easing it in."""
        self._held: deque[tuple[float, Command, int, bytes]] = deque()
        """Reports that crossed a pause, each with the time at which it is judged."""

    def save(self) -> SavedWalker:
        character, position, queue = self.character, self.character.position, list(self.character.queue)
        activity, held = SavedActivity.of(character.activity), []
        if self._referee is not None:
            # It stands where the game last saw it until its player is back. What they did is still played.
            position, queue = whole(self._shown), [*queue, *self._referee.waiting]
            queue = [replace(command, target=None) for command in queue if command.function > Function.MOVE]
            if activity and activity.command:
                activity.command.target = None
            for due_ms, command, serial, _ in self._held:
                if self._referee._outlives(command, serial):
                    held.append((due_ms - self._stage.now_ms, SavedCommand.of(replace(command, target=None))))
        return SavedWalker(
            id=self.walker.id,
            position=position,
            heading=character.heading,
            player=self.player,
            traits=None if character.traits == self.walker.initial_traits else asdict(character.traits),
            activity=activity,
            queue=list(map(SavedCommand.of, queue)),
            held=held,
            processing=character.processing,
            has_model=character.has_model,
            was_moved=self.was_moved(),
        )

    def resume(self, saved: SavedWalker) -> None:
        """Goes on from a save. The snapshot among its fields is of the old server's making, and is written anew."""
        character, now_ms, assigned = self.character, self._stage.now_ms, self._shown
        character.position, character.heading = as_point("a position", saved.position), saved.heading
        character.processing, character.has_model = saved.processing, saved.has_model
        character.change(**saved.traits or {})
        check_model(character.traits.model, self._stage._scene.models)
        character.take_up(saved.activity.to_activity(saved.id, now_ms) if saved.activity else Activity())
        self._stage.poll_events()  # The game has heard of what is playing.
        for command in saved.queue:
            character.push(command.to_command(saved.id, now_ms), now_ms)
        self._hand_to(saved.player)
        for left_ms, action in saved.held:
            self._held.append((now_ms + left_ms, action.to_command(saved.id, now_ms + left_ms), character.serial, b""))
        if saved.was_moved:
            self._place(How.TELEPORTED, assigned)

    def was_moved(self) -> bool:
        """Whether the game has set the actor's position."""
        return self.walker.position != self._shown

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
        self._held.clear()
        self.player, self._push, half = player, None, self._half
        self._referee = Referee(self.walker, self._stage, half.counts, half._longest_outage_ms) if player else None
        self._announce(Handed(player))

    def show(self) -> None:
        character = self.character
        # A player's walker is moved smoothly here too, but a correction counts at once.
        position = character._footing if character._astray else character.position
        if position != self._shown:
            self._put(position)
            if self._net.dormant:
                self._net.flush()  # Or relevancy would go by where it set out.
        drawn = position if character._fade is None else character.drawn_position
        if drawn is not self.track.newest:
            self.track.add(self._stage._scene.now_ms, drawn, character._jumps)

    def is_settled(self) -> bool:
        """A quick test for the many that `settle` would leave alone: the server's own, standing or on a plain walk."""
        walker, walk = self.walker, self.character._walk
        if self.player or walker.position != self._shown or walker.owner is not None:
            return False
        return walk is None or (type(walk) is Walk and self._can_be_worked_out(walk))

    def settle(self) -> None:
        """Brings what a new viewer is sent up to date, since an older state may tell where it was while hidden."""
        if self.look() and isinstance(walk := self.character._walk, Walk) and not self._can_be_worked_out(walk):
            self._write_snapshot()

    def _put(self, position: Point) -> None:
        self.walker.position = position
        x, y = self.walker.position
        self._shown = x, y

    def seen_by(self, player: int, aim: Aim, is_acting: bool) -> Point:
        """Where that player drew it. Their word counts only for a place at which they could have."""
        claim, now_ms = aim.sightings.get(self.walker.id), self._stage.now_ms
        if self._referee is None or self.player != player:
            past = self.track.at(aim.view_ms)
            # A claim is rounded, so the track is the better of two that agree.
            if claim is None or math.dist(claim, past) < 1:
                return past
            return claim if self.track.could_show(claim, aim.view_ms, aim.oldest_ms) else past
        place = self.character.position if is_acting else self._referee.present(now_ms)
        if self._push is None:
            return place
        is_explained = claim is not None and self._push.explains(Vec2(claim) - place, now_ms)
        offset = Vec2(claim) - place if claim and is_explained else self._push.offset_at(now_ms)
        return eased(self._stage._scene, place, offset)

    def rewind(self, past: Point) -> tuple[Point, Point] | None:
        """Puts the actor there for now. Returns what `restore` needs, if it moved."""
        if past == self._shown or not self.look():
            return None
        present = self._shown
        self._put(past)
        return present, self._shown

    def restore(self, present: Point, past: Point) -> None:
        """One that the game has placed in between stays there."""
        if self.look() and self._shown == past:
            self._put(present)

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
            now_ms = self._stage.now_ms
            self.character.push(replace(command, time_ms=int(now_ms)), now_ms)
            self.character._advance_to(now_ms)
            self._half.collect()

    def correct(self, position: Point, knock_down: bool | None) -> None:
        if self.look():
            scene, start = self._stage._scene, self.character.position
            if scene.is_solid(position) and not scene.is_solid(start):
                position = scene.short_of(start, position)
            position = scene.snap(position)
            if knock_down is None:
                knock_down = self._falls(start, position)
            self._place(How.KNOCKED_DOWN if knock_down else How.CORRECTED, position)

    def _falls(self, start: Point, end: Point) -> bool:
        return self.character.falls(math.dist(start, end)) and self.character._is_clear(start, end)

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
        character = self.character
        check_model(traits.model, self._stage._scene.models)
        if not self.look() or traits == character.traits:
            return
        former, character.traits, walk = character._pace, traits, character._walk
        rest = None
        if isinstance(walk, Walk) and walk.past_cm is None and character._pace != former:
            rest = walk.remainder(character.position, walk.speed_cm_s(*character._pace))
            rest = replace(rest, origin=character.position)
        self._announce(Changed(traits, rest))
        if self._referee:
            self._referee.check.set_pace(character.pace_cm_s, self._stage.now_ms)

    def report(self, command: Command, serial: int, is_first: bool, aim: bytes) -> None:
        half, settings = self._half, self._stage.settings
        if not (half._is_paused or self._held):
            # A pilot's first report starts from a snapshot, which reports in flight may have outdated.
            self._judge(command, serial, is_first or half._may_have_missed_pause(command), aim)
        elif len(self._held) < settings.queue_commands:
            # Its owner went on until they heard of the pause. That counts once the world has got as far.
            self._held.append((min(command.time_ms, half.clock_ms + MOST_HELD_MS), command, serial, aim))
        else:
            half.counts["skipped_reports"] += 1

    def _judge(self, command: Command, serial: int, is_excused: bool, aim: bytes) -> None:
        if self.look() and self._referee:
            self._referee.watch_link(self._half._heard_ms(self.walker), self._half.clock_ms)
            if aim and command.function > Function.MOVE:
                command = self._half._aimed(self.walker, command, aim)
            self._referee.judge(command, serial, is_excused, self._half.clock_ms)

    def hear_easing(self, serial: int, offset: Vec2) -> None:
        if self._push and serial == self.character.serial:
            self._push.hear(offset, self._stage.now_ms)

    def follow_owner(self, now_ms: float) -> None:
        """Queues this tick's reports, and answers a foul."""
        while self._held and self._held[0][0] <= self._half.clock_ms:
            _, command, serial, aim = self._held.popleft()
            self._judge(command, serial, True, aim)
        if not self.look() or (referee := self._referee) is None:
            return
        referee.watch_link(self._half._heard_ms(self.walker), self._half.clock_ms)
        for command in referee.poll_commands(now_ms):
            self.character.push(command, now_ms)
        foul = referee.poll_foul(now_ms)
        self._half._charge(self.walker, referee.poll_work())
        if foul:
            position = self._stage._scene.way_out(referee.check.position)
            claimed = foul.command.target or position
            # Only the near end of the way is tested, since a claim may lie anywhere.
            distance_cm, near_cm = math.dist(position, claimed), 2 * self._stage.settings.knock_down_cm + 1
            start = claimed if distance_cm <= near_cm else between(position, claimed, near_cm / distance_cm)
            falls = foul.is_cheat and self._falls(start, position)
            self._place(How.KNOCKED_DOWN if falls else How.CORRECTED, position)
            if foul.is_cheat:
                self._half.counts["cheats"] += 1
                self._half.guard(self.walker.on_cheat, foul.command)

    def _place(self, how: How, position: Point, heading: float | None = None) -> None:
        position = whole(position)
        if self._referee:
            now_ms = self._stage.now_ms
            offset = Vec2(self._referee.present(now_ms)) - position
            offset += self._push.offset_at(now_ms) if self._push else Vec2()
            is_push = how is not How.TELEPORTED and math.hypot(*offset) >= 1
            self._push = Push(self._stage.settings, offset, now_ms, self._half._rewind_ms) if is_push else None
            self._referee.place(position, interrupts=how is not How.CORRECTED)
        self._announce(Placed(how, position, wire.sent_heading(self.character.heading if heading is None else heading)))

    def _announce(self, notice: Notice) -> None:
        act_on(self.character, notice)
        self._tell(int(self._stage.now_ms), notice)
        self._half.collect()

    def tell_started(self, started: Started) -> None:
        command = started.command
        # A run that began late here was made up for, so it counts from when it was due.
        self._tell(int(started.time_ms) if command.velocity is None else command.time_ms, command)

    def _tell(self, time_ms: int, news: News) -> None:
        self.number += 1
        self._half._outbox.post(self.walker, self.number, time_ms, news)
        self.show()
        self.track.add_course(self._course())
        self._write_snapshot()

    def _course(self) -> Course:
        character, way, speed_cm_s = self.character, (0.0, 0.0), 0.0
        if walk := character._walk:
            (x, y), left_cm = walk.way_on(character.position)
            way, speed_cm_s = (x * left_cm, y * left_cm), walk.speed_cm_s(*character._pace)
        return Course(self._stage.now_ms, character.position, way, speed_cm_s, character._jumps)

    def _write_snapshot(self) -> None:
        walker, snapshot = self.walker, self._snapshot()
        doing = snapshot.activity.command if snapshot.activity else None
        walker.motion_snapshot = wire.encode_snapshot(snapshot)
        walker.motion_partner = walker.world.get(doing.partner) if doing and doing.partner else None
        if self._net.dormant or self._net.update_rate:
            self._net.flush()

    def _can_be_worked_out(self, walk: Walk) -> bool:
        """Whether a viewer needs only `position` and the time of arrival for the rest of it."""
        return walk.is_paced and self.character._pace[0] > 0

    def _snapshot(self) -> Snapshot:
        character, time_ms, activity = self.character, self._stage.now_ms, self.character.activity
        position: Point | None = character.position
        if isinstance(walk := character._walk, Walk) and self._can_be_worked_out(walk):
            position, time_ms = None, time_ms + 1000 * math.dist(character.position, walk.target) / character.pace_cm_s
            activity = Activity(command=replace(walk.command, time_ms=round(time_ms), origin=None))
        return Snapshot(
            number=self.number,
            time_ms=round(time_ms),
            player=self.player,
            serial=character.serial,
            position=position,
            heading=character.heading,
            traits=None if character.traits == self.walker.initial_traits else character.traits,
            activity=activity,
        )
