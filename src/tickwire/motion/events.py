"""What `Stage.update` reports. In a tickwire game, `Client.update` returns them too."""

from dataclasses import dataclass

from tickwire import session
from tickwire.motion.clips import Clip
from tickwire.motion.commands import Command
from tickwire.motion.geometry import Point


@dataclass(frozen=True, slots=True)
class Started(session.Event):
    """A command left its queue: the character sets off, or acts at once if it is near."""

    actor: int
    command: Command
    time_ms: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Played(session.Event):
    """A motion that plays once has begun: an action, a fall, standing up or dying.

    Its clip is looked for in the mounted modes (`horse_sword`, `horse`), in the weapon's mode, and then in `general`. A
    missing combo or special falls back to the attack, a missing skill to its first grade, and the rest to a generic
    clip of `generic_clip_ms`.
    """

    actor: int
    motion: int
    mode: str
    """The weapon's motion mode."""
    clip: Clip
    """The motion's own clip, or what stands in for it."""
    duration_ms: float
    """With its loops, at its speed."""
    speed_ratio: float = 1.0
    """Attack speed / 100 for attacks and skills."""
    elapsed_ms: float = 0.0
    """How much of it was over when the character came into view."""
    command: Command | None = None
    """None for falling, standing up and dying."""
    skill: int | None = None
    grade: int = 0
    """The skill's number divided by `skills_per_grade`."""
    loops: int = 0
    moving: bool = False
    partner: int | None = None
    """The other actor of an emotion. It is None for a client that cannot see that actor."""


@dataclass(frozen=True, slots=True)
class Corrected(session.Event):
    actor: int
    old: Point
    new: Point
    eased: bool
    """Whether the drawn position glides there, rather than jumping."""


Event = Started | Played | Corrected
"""`Client.update` returns these, as `Stage.update` does. The `actor` of each is an id."""
