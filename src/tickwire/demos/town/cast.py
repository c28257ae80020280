"""The town's characters, and their clips."""

from __future__ import annotations

import math
from enum import IntEnum

import tickwire as tw
from tickwire.motion import Clip, Clips, Command, Function, Motion, Played, Traits, Walker, ahead, heading_to
from tickwire.motion.geometry import Point

WHIRLWIND = 1
"""The one skill. It throws its victims back."""
REACH_CM, WHIRLWIND_CM, THROW_CM = 150, 230, 220
BLOW_S, DEAD_S = 0.25, 3.0


class Emotion(IntEnum):
    HUG = 301
    DANCE = 302
    CHAT = 303


def _clips(run_cm_s: float, walk_cm_s: float) -> Clips:
    clips = Clips()
    clips.add(Motion.RUN, Clip(1, (0, -run_cm_s, 0)))
    clips.add(Motion.WALK, Clip(1, (0, -walk_cm_s, 0)))
    clips.add(Motion.WALK, Clip(1, (0, -260, 0)), mode="horse")
    clips.add(Motion.ATTACK, Clip(0.5))
    clips.add(Motion.SKILL + WHIRLWIND, Clip(0.8))
    clips.add(Motion.KNOCK_DOWN, Clip(0.9))
    clips.add(Motion.STAND_UP, Clip(0.4))
    for emotion in Emotion:
        clips.add(emotion, Clip(3.5))
    return clips


MODELS = {"human": _clips(420, 140), "wolf": _clips(480, 160)}


class Folk(Walker):
    health: int = tw.field(default=100, min=0, max=100, clamp=True)
    initial_traits = Traits(model="human", walking=True)
    _foe: Folk | None = None

    @property
    def place(self) -> Point:
        return self.character.position

    def victims(self, reach_cm: float) -> list[Folk]:
        return [self._foe] if self._foe and math.dist(self.place, self._foe.place) <= reach_cm else []

    def on_played(self, played: Played) -> None:
        if self.world.is_server and played.command:
            self.world.game.tally[played.command.kind.name.lower()] += 1
            if played.command.kind is not Function.EMOTION:
                self.world.after(BLOW_S, lambda: self._strike(throws=played.skill is not None))

    def _strike(self, throws: bool) -> None:
        if self.alive and not self.character.dead:
            for victim in self.victims(WHIRLWIND_CM if throws else REACH_CM):
                victim.suffer(self, 25 if throws else 14, throws)

    def suffer(self, attacker: Folk, damage: int, thrown: bool) -> None:
        if self.character.dead:
            return
        self.health -= damage
        if not self.health:
            self.world.game.tally["death"] += 1
            self.die()
            self.world.after(DEAD_S, self._recover)
        elif thrown:
            self.world.game.tally["knock_back"] += 1
            landing = ahead(self.place, heading_to(attacker.place, self.place), THROW_CM)
            if self.world.map.is_open(self.place, landing):
                self.correct(landing)
            else:
                self.knock_down()

    def _recover(self) -> None:
        self.health = 100
        self.revive()


class Guard(Folk):
    initial_traits = Traits(model="human", mode="sword")


class Wolf(Folk):
    initial_traits = Traits(model="wolf")


class Hero(Guard):
    name: str = ""

    def victims(self, reach_cm: float) -> list[Folk]:
        crowd = self.world.all(Folk)
        return [other for other in crowd if other is not self and math.dist(self.place, other.place) <= reach_cm]

    def allows(self, command: Command) -> bool:
        return command.kind is not Function.MOB_SKILL
