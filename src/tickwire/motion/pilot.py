"""The local player's side of sending: it moves at once, and tells the server whenever a guess would go wrong.

Everyone else takes a moving player to go straight on from the last report. So a report is due on starting, on stopping,
on a change of course, and otherwise every `report_ms`.
"""

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, replace

from tickwire.errors import UsageError
from tickwire.motion.character import Character
from tickwire.motion.commands import Command, Function
from tickwire.motion.geometry import Point, ahead, as_heading, as_point, capped, heading_to, whole
from tickwire.motion.stage import Stage
from tickwire.motion.timing import since
from tickwire.motion.walking import guess_ms, onward

DRIFT_MS = 40
"""The others' guess may be off by this much of a walk before it is worth a report."""
SHARP_TURN = 0.5
"""The change of velocity, as a share of the speed, that is reported at once: about 30 degrees."""
LEAST_SHARE = 1 / 3
"""The part of `report_ms` that passes between reports of a game's own controller, whose speed is only estimated."""
_STILL = (0.0, 0.0)


@dataclass(frozen=True, slots=True)
class Report:
    """What the local player did. The command's origin and target are where it was at the time.

    A position travels in whole centimetres, and is rounded away from terrain.

    Reports count against the client's `Limits.values_per_s`: 20 values to judge one, 40 to pass it on, and 1 for every
    four terrain tests. Beyond that limit they wait. The default is enough for one client that steers 200 walkers.
    """

    command: Command
    serial: int
    """The last correction that it had heard of, which tells the server what was sent before a newer one."""


class Pilot:
    """Moves the local player's character. Reports go out on starting, turning and stopping, and every `report_ms`."""

    def __init__(self, stage: Stage, character: Character) -> None:
        self.character = character
        self._stage, self._scene = stage, stage._scene
        self._course: float | None = None
        self._reset()

    def _reset(self) -> None:
        stage, character = self._stage, self.character
        self._controlled = False
        """Whether the game's own controller moves it."""
        self._updates: deque[float] = deque(maxlen=3)
        """The times of the latest."""
        self._velocity = _STILL
        self._moved_ms, self._moved_to = stage.now_ms, character.position
        self._serial = character.serial
        self._acted_ms: float | None = None
        self._told = self._standing(int(stage.now_ms - stage.settings.report_ms))
        """What the server takes to be so."""
        # Positions are absolute, so the newest reports make up for any that are pushed out.
        self._reports: deque[Report] = deque(maxlen=stage.settings.queue_commands)

    def steer(self, direction: Iterable[float] | None) -> None:
        """Keeps walking that way at the character's pace, as terrain and gates allow. None or (0, 0) stops."""
        towards = _STILL if direction is None else as_point("a direction", direction)
        if any(towards):
            self._course, self._controlled = heading_to(_STILL, towards), False
        elif self._course is not None:
            self._course = None
            self.character.steered = False

    def move(self, position: Iterable[float], heading: float, *, moving: bool) -> bool:
        """For a game with its own controller: says where the character is now. False if a gate holds it.

        Call it in each frame instead of `steer`, and keep the character out of terrain yourself.
        """
        point, facing = as_point("a position", position), as_heading("a heading", heading)
        character, now_ms = self.character, self._stage.now_ms
        if character.gate:
            return False
        self._notice_correction()
        self._course, self._controlled, character.heading = None, True, facing
        if moving and self._told.velocity is None:
            self._set_out(point)
        elif self._told.velocity is not None and self._cuts_a_corner(point):
            self._report(Function.MOVE, now_ms)
        jumped = not moving and point != character.position
        if moving or jumped:
            character.stop()
        character.position, character.steered = point, moving
        if jumped:
            self._report(Function.WAIT, now_ms)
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
        self._notice_correction()
        character.perform(command)
        self._report(function, self._stage.now_ms, argument, partner)
        self._acted_ms = self._stage.now_ms
        return True

    def take_over(self) -> None:
        """Ends a walk that was under way, and reports where that leaves the character."""
        character = self.character
        if (walk := character.walking_to) and walk.target:
            character.position = whole(onward(walk, guess_ms(walk, self._stage.settings)))
            character.stop()
        if character.idle:
            self._report(Function.WAIT, self._stage.now_ms)

    def update(self) -> list[Report]:
        """Call it after each update of the stage. Returns what to send."""
        character, now_ms = self.character, self._stage.now_ms
        elapsed_ms = max(0.0, since(now_ms, self._updates[-1])) if self._updates else 0.0
        self._updates.append(now_ms)
        self._notice_correction()
        if self._controlled:
            self._watch()
        elif self._course is not None:
            self._walk(self._course, elapsed_ms)
        told = self._told
        is_due = since(now_ms, told.time_ms) >= self._stage.settings.report_ms
        if character.steered:
            if is_due or told.velocity is None:
                self._report(Function.MOVE, now_ms)
        elif told.velocity is not None:
            self._report(Function.WAIT, now_ms if self._controlled else now_ms - elapsed_ms)
        elif is_due and character.heading != told.heading and character.idle and not character.dead:
            self._report(Function.WAIT, now_ms)
        reports = list(self._reports)
        self._reports.clear()
        return reports

    def _notice_correction(self) -> None:
        """It ended the walk on the server too, so walking on is a new start."""
        if self.character.serial != self._serial:
            self._serial, self._told = self.character.serial, self._standing(self._told.time_ms)
            if self._has_just_acted():
                # An action that crossed the correction turns the server's character afterwards.
                self._told = replace(self._told, heading=None)

    def _has_just_acted(self) -> bool:
        stage = self._stage
        return self._acted_ms is not None and since(stage.now_ms, self._acted_ms) < stage.settings.report_age_ms

    def _standing(self, time_ms: int) -> Command:
        character = self.character
        return Command(character.id, Function.WAIT, 0, character.heading, self._scene.snap(character.position), time_ms)

    def _walk(self, course: float, elapsed_ms: float) -> None:
        character = self.character
        if character.gate or (character.playing and not character.playing.clip.cancellable):
            return
        # A program that was frozen does not make up the whole way: the others saw it stop.
        step_ms, pace_cm_s = min(elapsed_ms, self._stage.settings.report_ms), character.pace_cm_s
        step = ahead(character.position, course, pace_cm_s * step_ms / 1000)
        was_moving = character.steered
        character.stop()
        character.heading, self._velocity = course, whole(ahead(_STILL, course, pace_cm_s))
        # The server sees whole centimetres, and must not find the character inside a wall.
        here = self._scene.snap(character.position)
        character.steered = self._scene.is_open(here, whole(step)) and not self._scene.is_solid(step)
        if not character.steered and self._scene.is_solid(here):
            # It runs on the spot, and the report of that makes the server free it.
            character.steered, self._velocity = True, _STILL
        # The first frame only starts the walk: the time before it was spent standing.
        elif was_moving and character.steered:
            began_ms, told = self._stage.now_ms - step_ms, self._told.velocity or _STILL
            has_slowed = math.hypot(*told) > pace_cm_s + 1
            has_turned = math.dist(told, self._velocity) > SHARP_TURN * pace_cm_s
            if has_slowed or has_turned or self._has_drifted(began_ms) or self._cuts_a_corner(step):
                self._report(Function.MOVE, began_ms)
            character.position = step

    def _set_out(self, point: Point) -> None:
        """The controller's first step may be as long as a hitch, so the walk is said to have begun before it."""
        character, now_ms, updates = self.character, self._stage.now_ms, self._updates
        step_ms = 1000 * math.dist(character.position, point) / (character.pace_cm_s or math.inf)
        frame_ms = since(updates[-1], updates[-2]) if len(updates) > 1 else 0.0
        self._estimate(character.position, point, frame_ms)
        self._moved_ms, self._moved_to = now_ms, character.position
        self._report(Function.MOVE, now_ms - min(step_ms, since(now_ms, updates[0]) if updates else 0.0))

    def _watch(self) -> None:
        """Follows what the controller has done since the last update."""
        character, now_ms = self.character, self._stage.now_ms
        least_ms = LEAST_SHARE * self._stage.settings.report_ms
        if self._reports:
            # It stepped at some time since then. The later end is the one that cannot look too fast.
            last = self._reports[-1]
            if last.command is self._told and self._told.velocity is None:
                self._told = replace(self._told, time_ms=int(now_ms))
                self._reports[-1] = Report(self._told, last.serial)
        if character.position != self._moved_to or since(now_ms, self._moved_ms) > least_ms:
            self._estimate(self._moved_to, character.position, since(now_ms, self._moved_ms))
            self._moved_ms, self._moved_to = now_ms, character.position
        if character.steered and since(now_ms, self._told.time_ms) >= least_ms and self._has_drifted(now_ms):
            self._report(Function.MOVE, now_ms)

    def _estimate(self, start: Point, end: Point, elapsed_ms: float) -> None:
        per_s = 1000 / elapsed_ms if elapsed_ms > 0 else 0.0
        velocity = (end[0] - start[0]) * per_s, (end[1] - start[1]) * per_s
        self._velocity = whole(capped(velocity, self.character.pace_cm_s))

    def _has_drifted(self, time_ms: float) -> bool:
        guess = onward(self._told, since(time_ms, self._told.time_ms))
        # Rounding alone can make a centimetre.
        return math.dist(guess, self.character.position) > self.character.pace_cm_s * DRIFT_MS / 1000 + 1

    def _cuts_a_corner(self, point: Point) -> bool:
        """The server tests the straight way between two reports."""
        last = self._told.target
        assert last is not None
        scene = self._scene
        return not scene.is_open(last, scene.snap(point)) and last != scene.snap(self.character.position)

    def _report(self, function: int, time_ms: float, argument: int = 0, partner: int | None = None) -> None:
        character = self.character
        place = self._scene.snap(character.position)
        velocity = self._velocity if function == Function.MOVE else None
        if velocity is None:
            character.position = place
        self._told = Command(
            character.id, function, argument, character.heading, place, int(time_ms), 0, partner, place, velocity
        )
        self._reports.append(Report(self._told, character.serial))
