"""Judges what one walker's owner reports."""

from collections import Counter, deque
from dataclasses import replace
from typing import NamedTuple

from tickwire.motion.commands import Command, Function
from tickwire.motion.geometry import Point
from tickwire.motion.speed_check import SpeedCheck
from tickwire.motion.stage import Stage
from tickwire.motion.walker import Walker


class Foul(NamedTuple):
    command: Command
    is_cheat: bool
    """False if the game refused a walk that was possible."""


class Referee:
    """However much a client sends, a tick yields a few commands and at most one correction for others to be told."""

    def __init__(self, walker: Walker, stage: Stage, counts: Counter[str]) -> None:
        self._walker, self._character, self._stage, self._counts = walker, walker.character, stage, counts
        self.check = SpeedCheck(stage.settings, self._character.position, self._character.pace_cm_s, stage.now_ms)
        self.accepted: deque[Command] = deque(maxlen=stage.settings.reports_per_tick)
        self.foul: Foul | None = None

    def judge(self, command: Command, serial: int, now_ms: float) -> None:
        character, check, terrain = self._character, self.check, self._stage.is_blocked
        self._counts["reports"] += 1
        if serial != character.serial or character.dead or self.foul:
            # It was sent before the owner heard of a correction, so it is no cheat.
            self._counts["stale_reports"] += 1
            return
        former, target = check.position, command.target or check.position
        in_terrain = terrain is not None and target != former and terrain(*target)
        if in_terrain or not check.accept(target, command.function == Function.MOVE, command.time_ms, now_ms):
            self.foul = Foul(command, is_cheat=True)
            return
        command = replace(command, time_ms=int(check.time_ms))
        allowed = self._walker.allows(command)
        if serial != character.serial:
            return  # The hook itself moved it.
        self._counts["refused_reports"] += not allowed
        if allowed or command.function not in (Function.WAIT, Function.MOVE):
            self._counts["skipped_reports"] += len(self.accepted) == self.accepted.maxlen
            standing = replace(command, function=Function.WAIT, argument=0, partner=None)
            self.accepted.append(command if allowed else standing)
        else:
            check.place(former)
            self.foul = Foul(command, is_cheat=False)

    def place(self, position: Point) -> None:
        """The server has put the walker there, which overrules all that was reported."""
        self.check.place(position)
        self.accepted.clear()
        self.foul = None
