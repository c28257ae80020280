"""The two ways of moving: a walk to a command's target, and a glide on from where a player last said that it was."""

import math
from dataclasses import replace

from tickwire.motion.commands import Command, Function
from tickwire.motion.geometry import Point, ahead, between, heading_to, whole
from tickwire.motion.settings import Settings
from tickwire.schema import Vec2

OVERDUE = 1.25
"""After how many times `report_ms` the next report is overdue."""


class Walk:
    """Time left over at a turn or at the target is carried on, so the path is the same at any frame rate."""

    def __init__(self, command: Command, start: Point, heading: float, pace_cm_s: float, settings: Settings) -> None:
        self.command = command
        self.target = start if command.target is None else command.target
        self.heading = heading if command.heading is None else command.heading
        self.past_cm: float | None = None
        """How far a MOVE is beyond its target; None before it gets there."""
        distance_cm = math.dist(start, self.target)
        # A MOVE to a point nearby is one of a series, and must last until the next.
        self.overshoot_cm = max(settings.overshoot_cm, pace_cm_s * OVERDUE * settings.report_ms / 1000 - distance_cm)
        if distance_cm:
            self.heading = heading_to(start, self.target)
        self._timed_cm_s = distance_cm * 1000 / command.duration_ms if command.duration_ms else 0.0
        self._first_pace_cm_s = pace_cm_s
        self._aimed_from: Point | None = None
        """Where the last step ended, which is on the line that `heading` follows."""
        self.is_paced = command.function != Function.MOVE and not command.duration_ms
        """Whether it goes straight to its target at the character's pace."""

    def follow_on(self, former: "Walk", position: Point) -> None:
        """A MOVE that comes a little late finds the character through its target, and must not turn it round."""
        heading, distance_cm = self.command.heading, math.dist(position, self.target)
        if self.command.function != Function.MOVE or heading is None or former.past_cm is None:
            return
        if distance_cm <= former.overshoot_cm and _agree(heading, former.heading) and not _agree(heading, self.heading):
            self.heading, self.past_cm = heading, distance_cm
            self.overshoot_cm = max(self.overshoot_cm, former.overshoot_cm)

    def speed_cm_s(self, pace_cm_s: float, has_clip: bool) -> float:
        if has_clip or not self._timed_cm_s:
            return pace_cm_s
        if not self._first_pace_cm_s:
            return pace_cm_s or self._timed_cm_s
        # The duration was worked out for the pace at the start, so a later change scales it.
        return self._timed_cm_s * pace_cm_s / self._first_pace_cm_s

    def advance(self, position: Point, speed_cm_s: float, elapsed_ms: float) -> tuple[Point, float | None]:
        """The new position, and the time to spare if the walk is over."""
        step_cm = speed_cm_s * elapsed_ms / 1000
        while True:
            if self.past_cm is not None:
                room_cm = self.overshoot_cm - self.past_cm
                if step_cm <= room_cm:
                    self.past_cm += step_cm
                    return ahead(position, self.heading, step_cm), None
                position = ahead(position, self.heading, room_cm)
                step_cm -= room_cm
                self.past_cm = None
                self.command = replace(self.command, function=Function.WAIT)
                self.is_paced = not self.command.duration_ms
            distance_cm = math.dist(position, self.target)
            # The game's collisions may have pushed the character aside.
            if position is not self._aimed_from and distance_cm > _ARRIVED_CM:
                self.heading = heading_to(position, self.target)
            if step_cm < distance_cm - _ARRIVED_CM:
                position = self._aimed_from = between(position, self.target, step_cm / distance_cm)
                return position, None
            position = self.target
            step_cm = max(0.0, step_cm - distance_cm)
            if self.command.function != Function.MOVE:
                return position, step_cm * 1000 / speed_cm_s if speed_cm_s else elapsed_ms
            self.past_cm = 0.0

    def remainder(self, position: Point, speed_cm_s: float) -> Command:
        """A command that takes a character at `position` through the rest of this walk."""
        timed = self._timed_cm_s and speed_cm_s
        duration_ms = min(round(math.dist(position, self.target) * 1000 / speed_cm_s), 0xFFFF_FFFF) if timed else 0
        return replace(self.command, target=self.target, duration_ms=duration_ms, origin=None)

    def way_on(self, position: Point) -> tuple[Vec2, float]:
        """The direction of travel, and how far it goes on that way."""
        left_cm = math.dist(position, self.target) if self.past_cm is None else self.overshoot_cm - self.past_cm
        return Vec2(ahead((0.0, 0.0), self.heading, 1)), left_cm


class Glide:
    """Dead reckoning. If no report follows it stands where it has got to, since the player most likely ran on."""

    def __init__(self, command: Command, heading: float, settings: Settings) -> None:
        self.command = command
        self.heading = heading if command.heading is None else command.heading
        self.elapsed_ms, self._lasts_ms = 0.0, guess_ms(command, settings)
        self._velocity = Vec2(command.velocity or (0, 0))
        self._speed_cm_s = math.hypot(*self._velocity)
        self._end = whole(onward(command, self._lasts_ms))
        if self._speed_cm_s:
            # The end is rounded, and must not be passed on the way.
            way = Vec2(self._end) - onward(command, 0)
            self._lasts_ms = min(self._lasts_ms, 1000 * way.dot(self._velocity) / self._speed_cm_s**2)

    def speed_cm_s(self, pace_cm_s: float, has_clip: bool) -> float:
        return self._speed_cm_s

    def advance(self, position: Point, speed_cm_s: float, elapsed_ms: float) -> tuple[Point, float | None]:
        self.elapsed_ms += elapsed_ms
        if self.elapsed_ms < self._lasts_ms:
            return onward(self.command, self.elapsed_ms), None
        return self._end, self.elapsed_ms - self._lasts_ms

    def way_on(self, position: Point) -> tuple[Vec2, float]:
        left_cm = self._speed_cm_s * (self._lasts_ms - self.elapsed_ms) / 1000
        return self._velocity / (self._speed_cm_s or 1), left_cm


def guess_ms(report: Command, settings: Settings) -> float:
    """How long a player is taken to keep a reported velocity."""
    return report.duration_ms or OVERDUE * settings.report_ms


def onward(report: Command, elapsed_ms: float) -> Point:
    """Where a player is taken to be, some time after a report."""
    assert report.target is not None
    (x, y), (vx, vy) = report.target, report.velocity or (0.0, 0.0)
    return x + vx * elapsed_ms / 1000, y + vy * elapsed_ms / 1000


def _agree(heading: float, other: float) -> bool:
    return abs((heading - other + 180) % 360 - 180) < 90


_ARRIVED_CM = 1e-6
"""Rounding error must not put an arrival off by a frame."""
