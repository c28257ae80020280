"""The local player's side of sending: it moves at once, and tells the server now and then."""

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

from tickwire.errors import UsageError
from tickwire.motion.character import Character
from tickwire.motion.commands import Command, Function
from tickwire.motion.geometry import Point, ahead, as_heading, as_point, heading_to, is_clear, whole
from tickwire.motion.stage import Stage
from tickwire.motion.timing import since


@dataclass(frozen=True, slots=True)
class Report:
    """What the local player did. The command's target is where it was at the time."""

    command: Command
    serial: int
    """The last correction that it had heard of, which tells the server what was sent before a newer one."""


class Pilot:
    """Moves the local player's character. Reports go out on starting, every `report_ms`, and on stopping."""

    def __init__(self, stage: Stage, character: Character) -> None:
        self.character = character
        self._stage = stage
        self._course: float | None = None
        self._updated_ms: float | None = None
        self._reported_ms: float | None = None
        self._serial, self._heading, self._moving = character.serial, character.heading, False
        """What the server takes to be so."""
        # Positions are absolute, so the newest reports make up for any that are pushed out.
        self._reports: deque[Report] = deque(maxlen=stage.settings.queue_commands)

    def steer(self, direction: Iterable[float] | None) -> None:
        """Keeps walking that way at the character's pace, as terrain and gates allow. None or (0, 0) stops."""
        towards = (0.0, 0.0) if direction is None else as_point("a direction", direction)
        if any(towards):
            self._course = heading_to((0.0, 0.0), towards)
        elif self._course is not None:
            self._course = None
            self.character.steered = False

    def move(self, position: Iterable[float], heading: float, *, moving: bool) -> bool:
        """For a game with its own controller: says where the character is now. False if a gate holds it."""
        point, facing = as_point("a position", position), as_heading("a heading", heading)
        character = self.character
        if character.gate:
            return False
        self._course = None
        jumped = not moving and point != character.position
        if moving or jumped:
            character.stop()
        character.position, character.heading, character.steered = point, facing, moving
        if jumped:
            self._report(Function.WAIT)
        return True

    def act(
        self, function: int, argument: int = 0, *, heading: float | None = None, partner: int | None = None
    ) -> bool:
        """Attacks, uses a skill or emotes where it stands. False if a gate holds it."""
        if function == Function.MOVE:
            raise UsageError("act() is for actions; walk with steer() or move()")
        character = self.character
        command = Command(character.id, function, argument, heading, partner=partner)
        if character.gate:
            return False
        character.perform(command)
        self._report(function, argument, partner)
        return True

    def take_over(self) -> None:
        """Ends a walk that was under way, and reports where that leaves the character."""
        character = self.character
        if (walk := character.walking_to) and walk.target:
            character.position = walk.target
            character.stop()
        if character.idle:
            self._report(Function.WAIT)

    def update(self) -> list[Report]:
        """Call it after each update of the stage. Returns what to send."""
        character, now_ms = self.character, self._stage.now_ms
        elapsed_ms = 0.0 if self._updated_ms is None else max(0.0, since(now_ms, self._updated_ms))
        self._updated_ms = now_ms
        if character.serial != self._serial:
            # A correction ended the walk on the server too, so walking on is a new start.
            self._serial, self._heading, self._moving = character.serial, character.heading, False
        if self._course is not None:
            self._walk(self._course, elapsed_ms)
        is_due = self._reported_ms is None or since(now_ms, self._reported_ms) >= self._stage.settings.report_ms
        has_turned = character.heading != self._heading and character.idle and not character.dead
        if character.steered != self._moving or (is_due and (character.steered or has_turned)):
            self._report(Function.MOVE if character.steered else Function.WAIT)
        reports = list(self._reports)
        self._reports.clear()
        return reports

    def _walk(self, course: float, elapsed_ms: float) -> None:
        character = self.character
        if character.gate or (character.playing and not character.playing.clip.cancellable):
            return
        # A program that was frozen does not make up the whole way: the others saw it stop.
        step_cm = character.pace_cm_s * min(elapsed_ms, self._stage.settings.report_ms) / 1000
        step = ahead(character.position, course, step_cm)
        was_moving = character.steered
        character.stop()
        character.heading = course
        character.steered = self._can_reach(step, step_cm)
        # The first frame only starts the walk: the time before it was spent standing.
        if was_moving and character.steered:
            character.position = step

    def _can_reach(self, point: Point, distance_cm: float) -> bool:
        terrain, probes = self._stage.is_blocked, math.ceil(distance_cm / self._stage.settings.stride_cm)
        # The server sees whole centimetres, and must not find the character inside a wall.
        return terrain is None or is_clear(self.character.position, whole(point), terrain, probes)

    def _report(self, function: int, argument: int = 0, partner: int | None = None) -> None:
        character, now_ms = self.character, self._stage.now_ms
        target = whole(character.position)
        if function != Function.MOVE:
            character.position = target
        command = Command(character.id, function, argument, character.heading, target, int(now_ms), partner=partner)
        self._reports.append(Report(command, character.serial))
        self._reported_ms, self._heading, self._moving = now_ms, character.heading, function == Function.MOVE
