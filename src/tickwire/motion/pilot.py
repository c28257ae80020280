"""The local player's side of sending: it moves at once, and tells the server now and then."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

from tickwire.errors import UsageError
from tickwire.motion.character import Character
from tickwire.motion.commands import Command, Function
from tickwire.motion.geometry import Point, ahead, as_heading, as_point, heading_to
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
        """When the last MOVE went out; None while the server takes the character to be standing."""
        self._serial = character.serial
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

    def update(self) -> list[Report]:
        """Call it after each update of the stage. Returns what to send."""
        character, now_ms = self.character, self._stage.now_ms
        elapsed_ms = 0.0 if self._updated_ms is None else max(0.0, since(now_ms, self._updated_ms))
        self._updated_ms = now_ms
        if character.serial != self._serial:
            # A correction ended the walk on the server too, so walking on is a new start.
            self._serial, self._reported_ms = character.serial, None
        if self._course is not None:
            self._walk(self._course, elapsed_ms)
        if not character.steered:
            if self._reported_ms is not None:
                self._report(Function.WAIT)
        elif self._reported_ms is None or since(now_ms, self._reported_ms) >= self._stage.settings.report_ms:
            self._report(Function.MOVE)
        reports = list(self._reports)
        self._reports.clear()
        return reports

    def _walk(self, course: float, elapsed_ms: float) -> None:
        character = self.character
        if character.gate or (character.playing and not character.playing.clip.cancellable):
            return
        step = ahead(character.position, course, character.pace_cm_s * elapsed_ms / 1000)
        was_moving = character.steered
        character.stop()
        character.heading = course
        character.steered = not self._is_blocked(step)
        # The first frame only starts the walk: the time before it was spent standing.
        if was_moving and character.steered:
            character.position = step

    def _is_blocked(self, point: Point) -> bool:
        # The server sees whole centimetres, and must not find the character inside a wall.
        terrain = self._stage.is_blocked
        return terrain is not None and terrain(round(point[0]), round(point[1]))

    def _report(self, function: int, argument: int = 0, partner: int | None = None) -> None:
        character, now_ms = self.character, self._stage.now_ms
        x, y = character.position
        target = float(round(x)), float(round(y))
        if function != Function.MOVE:
            character.position = target
        command = Command(character.id, function, argument, character.heading, target, int(now_ms), partner=partner)
        self._reports.append(Report(command, character.serial))
        self._reported_ms = now_ms if function == Function.MOVE else None
