"""What the motion system needs to know about animations: how long they take and how far they travel."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from random import Random

from tickwire.errors import ConfigError
from tickwire.motion.settings import GENERAL


class Motion(IntEnum):
    """The motions that have a fixed number. Any other number is the game's own, such as an emotion."""

    WAIT = 1
    WALK = 2
    RUN = 3
    DAMAGE = 5
    KNOCK_DOWN = 6
    STAND_UP = 7
    BACK_DAMAGE = 8
    BACK_KNOCK_DOWN = 9
    BACK_STAND_UP = 10
    DEAD = 11
    BACK_DEAD = 12
    ATTACK = 13
    COMBO = 14
    """The first of eight."""
    SPAWN = 25
    STOP = 32
    SPECIAL = 33
    """The first of six; MOB_SKILL's argument counts from here."""
    SKILL = 50
    """A skill's number counts from here."""


@dataclass(frozen=True, slots=True)
class Clip:
    duration_s: float
    accumulation: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """The root's travel in one cycle, in centimetres. Forward is -y."""
    cancellable: bool = False
    """Whether the next command may cut this skill short."""
    file: str = ""
    """The animation to draw. Bytes that are not UTF-8 are kept as surrogate escapes, as in `os.fsdecode`."""

    def __post_init__(self) -> None:
        if not 0 <= self.duration_s < math.inf:
            raise ConfigError(f"a clip's duration must be 0 or more seconds, not {self.duration_s!r}")
        if len(self.accumulation) != 3 or not all(map(math.isfinite, self.accumulation)):
            raise ConfigError(f"a clip's accumulation must be three finite numbers, not {self.accumulation!r}")

    @property
    def speed_cm_s(self) -> float:
        """The root's speed over the ground."""
        x, y, _ = self.accumulation
        return math.hypot(x, y) / self.duration_s if self.duration_s else 0.0


class Clips:
    """One model's clips, by motion mode and motion. A motion may have several, each with a weight."""

    def __init__(self) -> None:
        self._variants: dict[tuple[str, int], list[tuple[Clip, float]]] = {}

    def add(self, motion: int, clip: Clip, *, mode: str = GENERAL, weight: float = 100) -> None:
        if not 0 <= weight < math.inf:
            raise ConfigError(f"a clip's weight must be 0 or more, not {weight!r}")
        self._variants.setdefault((mode.lower(), motion), []).append((clip, weight))

    def _paces(self) -> dict[str, int]:
        """The speed of each walk and run, in cm/s."""
        gaits = sorted(key for key in self._variants if key[1] in (Motion.WALK, Motion.RUN))
        clips = {f"{mode} {Motion(motion).name}": self.find(motion, (mode,)) for mode, motion in gaits}
        return {name: round(clip.speed_cm_s) for name, clip in clips.items() if clip}

    def find(self, motion: int, modes: Iterable[str] = (GENERAL,), random: Random | None = None) -> Clip | None:
        """A clip from the first of `modes` that has any: drawn by weight, or the heaviest if there is no `random`."""
        for mode in modes:
            if variants := self._variants.get((mode, motion)):
                clips, weights = zip(*variants, strict=True)
                chosen: Clip = clips[weights.index(max(weights))]
                return random.choices(clips, weights)[0] if random and any(weights) else chosen
        return None
