"""Judges what one walker's owner reports."""

import math
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from tickwire.motion.commands import Command, Function
from tickwire.motion.geometry import Point, capped, whole
from tickwire.motion.playout import Playout
from tickwire.motion.scene import WAY_OUT_HEADINGS, WAY_OUT_STRIDES
from tickwire.motion.speed_check import SpeedCheck
from tickwire.motion.stage import Stage
from tickwire.motion.walker import Walker
from tickwire.motion.walking import guess_ms, onward
from tickwire.session import RateLimit

SILENCE_MS = 2000
"""A link that works is heard from more often than this."""
JUDGING_VALUES, TELLING_VALUES, STRIDE_VALUES = 20, 40, 0.25
"""What the owner's work budget pays for a report, for news that it causes, and for one test of the terrain."""


class Foul(NamedTuple):
    command: Command
    is_cheat: bool
    """False if an honest player could have sent it."""


class Referee:
    """However much a client sends, the others are told of `reports_per_s` commands and corrections at most."""

    def __init__(self, walker: Walker, stage: Stage, counts: Counter[str], longest_outage_ms: float) -> None:
        self._walker, self._character, self._stage, self._counts = walker, walker.character, stage, counts
        settings, now_ms = stage.settings, stage.now_ms
        self.check = SpeedCheck(settings, whole(self._character.position), self._character.pace_cm_s, now_ms)
        self._playout = Playout(settings)
        self._limit = RateLimit(settings.reports_per_s, settings.reports_per_tick, now_ms / 1000)
        self._accepted: deque[Command] = deque()
        self._foul: Foul | None = None
        self._first_serial = self._character.serial
        """Actions from before this correction were cut short by it, as by a fall or a teleport."""
        self._has_news = False
        self._work = 0.0
        self._longest_outage_ms = longest_outage_ms
        self._heard_ms = self._silent_from_ms = self._arrived_ms = now_ms
        self._patient_until_ms = -math.inf

    def watch_link(self, heard_ms: float, now_ms: float) -> None:
        """Reports may be as old as the link was silent, until it has had time to deliver them."""
        if now_ms - self._heard_ms > SILENCE_MS:
            if now_ms > self._patient_until_ms:
                self._silent_from_ms = self._heard_ms
            self._patient_until_ms = now_ms + self._stage.settings.report_age_ms
        self._heard_ms = heard_ms
        outage_ms = now_ms - self._silent_from_ms if now_ms <= self._patient_until_ms else 0.0
        self.check.outage_ms = min(outage_ms, self._longest_outage_ms)

    def judge(self, command: Command, serial: int, is_excused: bool, now_ms: float) -> None:
        """One that `is_excused` is no cheat for being too fast, though it is still corrected."""
        character, check = self._character, self.check
        self._counts["reports"] += 1
        self._work += JUDGING_VALUES
        if serial != character.serial or character.dead or self._foul:
            # It was sent before the owner heard of a correction, so it is no cheat.
            self._counts["stale_reports"] += not self._salvage(command, serial, now_ms)
            return
        former, target = check.position, command.target or check.position
        # Speed comes first, so that the game's terrain is never asked about a point that is far off its map.
        if not check.accept(target, command.function == Function.MOVE, command.time_ms, now_ms):
            self._refuse(Foul(command, is_cheat=not (check.excused or is_excused)), now_ms)
            return
        # Until it has passed the game's code too, which may raise.
        check.position = former
        scene = self._stage._scene
        self._work += STRIDE_VALUES * scene.strides(former, target)
        sets_out = command.function == Function.MOVE and target == former
        if not scene.is_open(former, target) or (sets_out and scene.is_solid(former)):
            # A long frame can take an honest controller across a corner, but only the server puts it inside terrain.
            is_stuck = scene.is_solid(former)
            self._work += is_stuck * STRIDE_VALUES * WAY_OUT_STRIDES * len(WAY_OUT_HEADINGS)
            self._refuse(Foul(command, is_cheat=not is_stuck and scene.is_solid(target)), now_ms)
            return
        command = replace(command, time_ms=int(check.time_ms))
        allowed = self._allows(command)
        if serial != character.serial:
            # The hook itself moved it.
            if allowed and self._outlives(command, serial):
                self._accept(self._brought(command, now_ms))
        elif allowed or command.function > Function.MOVE:
            check.position = target
            self._accept(command if allowed else replace(command, function=Function.WAIT, argument=0, partner=None))
        else:
            self._foul = Foul(command, is_cheat=False)

    def _allows(self, command: Command) -> bool:
        allowed = self._walker.allows(command)
        self._counts["refused_reports"] += not allowed
        return allowed

    def _refuse(self, foul: Foul, now_ms: float) -> None:
        """It is the place that is refused. An honest player's action is still taken, where the walker is."""
        self._foul = foul
        self._salvage(foul.command, self._character.serial, now_ms)

    def _salvage(self, command: Command, serial: int, now_ms: float) -> bool:
        """Takes an action whose place is overruled. False if it is cut short, or is no action."""
        if not self._outlives(command, serial):
            return False
        # The hook may move the walker again.
        if self._allows(self._brought(command, now_ms)) and self._outlives(command, serial):
            self._accept(self._brought(command, now_ms))
        return True

    def _outlives(self, command: Command, serial: int) -> bool:
        """A push does not interrupt an action on its player's screen, so it must not here."""
        character, is_cheat = self._character, self._foul is not None and self._foul.is_cheat
        is_current = self._first_serial <= serial <= character.serial
        return command.function > Function.MOVE and is_current and not (character.dead or is_cheat)

    def _brought(self, action: Command, now_ms: float) -> Command:
        here, time_ms = self.check.position, min(max(action.time_ms, self.check.time_ms), now_ms)
        return replace(action, origin=here, target=here, time_ms=int(time_ms))

    def _accept(self, command: Command) -> None:
        accepted, self._has_news = self._accepted, True
        if len(accepted) == self._stage.settings.reports_per_tick:
            self._counts["skipped_reports"] += 1
            # Any later report makes up for a step, but none for an action.
            del accepted[next((at for at, old in enumerate(accepted) if old.function <= Function.MOVE), 0)]
        accepted.append(command)

    def poll_commands(self, now_ms: float) -> Iterator[Command]:
        """The reports to play, each with the time at which it is due."""
        if self._has_news and self._accepted:
            self._playout.arrived(self._accepted[-1].time_ms, now_ms)
        self._has_news = False
        while self._accepted and self._limit.allow(now_ms / 1000):
            self._arrived_ms = now_ms
            self._work += TELLING_VALUES
            yield self._playout.schedule(self._bounded(self._accepted.popleft()), now_ms)

    def poll_foul(self, now_ms: float) -> Foul | None:
        if not self._foul or self._accepted or not self._limit.allow(now_ms / 1000):
            return None
        self._work += TELLING_VALUES + STRIDE_VALUES * self._stage.settings.probes
        return self._foul

    @property
    def waiting(self) -> list[Command]:
        """The reports that have passed, and wait for their turn."""
        return list(self._accepted)

    def poll_work(self) -> float:
        """What the reports have cost since the last call, in the values of `session.intake`."""
        work, self._work = self._work, 0.0
        return work

    def _bounded(self, command: Command) -> Command:
        """A run is taken to go on no faster than the player may, and only as far as terrain."""
        if command.velocity is None or command.target is None:
            return command
        run = replace(command, velocity=whole(capped(command.velocity, self.check.most_cm_s(command.time_ms))))
        lasts_ms = guess_ms(run, self._stage.settings)
        end = whole(onward(run, lasts_ms))
        self._work += STRIDE_VALUES * self._stage._scene.strides(command.target, end)
        share = self._stage._scene.open_share(command.target, end)
        if share == 1:
            return run
        lasts_ms = int(lasts_ms * share)
        if lasts_ms and not self._stage._scene.is_solid(whole(onward(run, lasts_ms))):
            return replace(run, duration_ms=lasts_ms)
        return replace(run, velocity=(0.0, 0.0))

    def present(self, now_ms: float) -> Point:
        """Where its owner had it when they sent what arrives now."""
        last = self._playout.last
        if last is None or last.target != self.check.position:
            return self.check.position
        return onward(last, min(now_ms - self._arrived_ms, guess_ms(last, self._stage.settings)))

    def place(self, position: Point, interrupts: bool) -> None:
        """The server is about to put the walker there, which overrules every place that was reported."""
        character = self._character
        waiting = [*character.queue, *self._accepted]
        self.check.place(position)
        self._playout.forget()
        character.queue.clear()
        self._accepted.clear()
        self._foul = None
        if interrupts:
            self._first_serial = character.serial + 1
        for command in waiting:
            if self._outlives(command, character.serial):
                self._accept(self._brought(command, self._stage.now_ms))
        self._has_news = False  # They say nothing new about the link.
