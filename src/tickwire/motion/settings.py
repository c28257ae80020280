"""Every threshold of the motion system, and what can change about one character."""

import math
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from tickwire.errors import ConfigError, FieldError

GENERAL = "general"
"""The motion mode of a character with no weapon, and the one that all others fall back to."""
MOUNTED = "horse"

_POSITIVE = {
    "queue_commands",
    "skills_per_grade",
    "run_cm_s",
    "walk_cm_s",
    "report_ms",
    "stride_cm",
    "reports_per_tick",
    "reports_per_s",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    """Distances are centimetres and times are milliseconds."""

    gap_percent: int = 30
    """The weight of the newest command in a character's average delay. `Movement` does not use it.

    On a bare stage, each character keeps a running average of how late its commands arrive, and plays each at its time
    plus that gap. By default, `gap = (70 * gap + 30 * (server now - command time)) / 100`. The gap is an integer that
    starts at 0 and truncates toward zero.
    """
    queue_commands: int = 64
    """Commands that one character may have waiting. One more applies the oldest at once, or at a gate drops it."""
    valve_ms: float | None = 1000
    """A head due further ahead than this is released at once. None turns the valve off."""
    discard_gated: bool = False
    """Drop a command that falls due behind a gate, instead of holding it.

    The original client does so. With `Movement`, the server decides this once for everyone, and never drops a player's
    report.
    """

    wait_near_cm: float = 1
    """WAIT walks first when its target is further than this."""
    action_near_cm: float = 50
    """ATTACK, COMBO, MOB_SKILL and SKILL walk first when their target is this far or further."""
    emotion_near_cm: float = 100
    """EMOTION walks first when its target is further than this."""
    overshoot_cm: float = 100
    """How far MOVE walks on through its target before it turns back, unless the next report is not yet overdue.

    So it grows with the pace, to last 1.25 times `report_ms`.
    """
    run_cm_s: float = 450
    """The pace when there is neither a clip nor a duration to take it from."""
    walk_cm_s: float = 150

    generic_clip_ms: float = 1000
    """The length of a motion for which there is no clip at all."""
    skills_per_grade: int = 25
    """A skill's number is its base number plus this many for each grade."""

    probes: int = 100
    """Points tested with `is_blocked` between the old and the corrected position."""
    ease_ms: float = 1000
    """How long a correction takes to slide in, if all the probes are clear. If not, or with no terrain, it jumps."""
    knock_down_cm: float = 150
    """A correction longer than this, over open ground, knocks the character down, unless it is in a skill."""
    hurry: float = 1.25
    """How many times its pace a character is drawn at while it makes up for late news."""
    leap_ms: float = 1000
    """One that is more than this much of a walk from where it should be jumps there, with a `Corrected` event."""

    report_ms: float = 300
    """How often the local player reports while it moves."""
    stride_cm: float = 10
    """How far apart the points are at which a player's way is tested for terrain."""
    reports_per_tick: int = 8
    """The most of one character's reports that wait to be played and passed on. Old steps make room first."""
    reports_per_s: float = 30
    """How many of them, and of corrections in answer, are played and passed on in the long run."""
    speed_tolerance: float = 1.1
    """How many times its pace a player may keep up."""
    speed_slack_cm: float = 100
    """How far a player may be ahead of that, and the most distance that they can save up."""
    report_age_ms: float = 5000
    """The longest delay that the speed check makes allowance for, on top of the time that the link was silent."""
    slow_notice_ms: float = 1000
    """How long a player who was slowed may keep the former pace, not having heard yet."""

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if field.type is bool:
                wanted = None if isinstance(value, bool) else "True or False"
            elif value is None and field.name == "valve_ms":
                wanted = None
            elif type(value) not in ((int,) if field.type is int else (int, float)) or not math.isfinite(value):
                wanted = "a whole number" if field.type is int else "a finite number"
            elif field.name in _POSITIVE:
                wanted = None if value > 0 else "above 0"
            else:
                wanted = None if value >= 0 else "0 or more"
            if wanted:
                raise ConfigError(f"Settings.{field.name} must be {wanted}, not {value!r}")
        if self.gap_percent > 100:
            raise ConfigError(f"Settings.gap_percent must be at most 100, not {self.gap_percent}")
        if self.hurry <= 1:
            raise ConfigError(f"Settings.hurry must be above 1, or lag would never drain, not {self.hurry}")


@dataclass(frozen=True, slots=True, kw_only=True)
class Traits:
    """What decides a character's clips and how fast they play."""

    model: str = ""
    """The name of its clips among the stage's models."""
    mode: str = GENERAL
    """The weapon's motion mode: the first column of motlist.txt."""
    speed: int = 100
    """Per cent of the walk or run clip's own speed."""
    attack_speed: int = 100
    walking: bool = False
    """Walk instead of run."""
    mounted: bool = False

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if type(value) is not field.type:
                raise FieldError(f"Traits.{field.name} must be of type {type(field.default).__name__}, not {value!r}")
        check_whole("Traits.speed", self.speed, 0, 0xFFFF)
        check_whole("Traits.attack_speed", self.attack_speed, 1, 0xFFFF)

    def changed(self, **changes: Any) -> Self:
        names = [field.name for field in fields(self)]
        if unknown := changes.keys() - names:
            raise FieldError(f"Traits has no {min(unknown)!r}; they are {', '.join(names)}")
        return replace(self, **changes)

    @property
    def modes(self) -> tuple[str, ...]:
        """The motion modes in which to look for a clip, best first."""
        mode = self.mode.lower()
        on_foot = (GENERAL,) if mode == GENERAL else (mode, GENERAL)
        if not self.mounted:
            return on_foot
        return (MOUNTED, GENERAL) if mode == GENERAL else (f"{MOUNTED}_{mode}", MOUNTED, *on_foot)


def check_whole(name: str, value: int, low: int, high: int) -> None:
    if not isinstance(value, int) or not low <= value <= high:
        raise FieldError(f"{name} must be a whole number from {low} to {high}, not {value!r}")
