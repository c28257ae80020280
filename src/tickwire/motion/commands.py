"""A command says "walk to here, then do this"."""

from dataclasses import dataclass
from enum import IntEnum

from tickwire.errors import FieldError
from tickwire.motion.clips import Motion
from tickwire.motion.geometry import Point, as_heading, as_point
from tickwire.motion.settings import Settings, check_whole

_LOOP_BITS = 4
_LOOP_MASK = (1 << _LOOP_BITS) - 1
_SKILL_MASK = 0x7F


class Function(IntEnum):
    """What a command says to do at its target.

    A character that is nearer than the function's threshold in `Settings` snaps to the target and acts. Otherwise it
    walks there first, and skips actor collisions on the way, except for an EMOTION. A walk follows the root motion of
    the walk or run clip, scaled by `Traits.speed`. With no such clip it is linear over the command's duration. With no
    duration either, it goes at `run_cm_s` or `walk_cm_s`.
    """

    WAIT = 0
    """Stands at the target."""
    MOVE = 1
    """Walks on through the target. At the end of its overshoot, it turns back and becomes a WAIT. A MOVE that finds the
    character just past its target, and going its way, does not turn it round.

    A player's MOVE also has a `velocity`. The character goes on from the target at that velocity until the next report
    is overdue or terrain is in the way, and then stands.
    """
    ATTACK = 2
    """Plays `Motion.ATTACK`."""
    COMBO = 3
    """Plays the motion in its argument."""
    MOB_SKILL = 4
    """Plays `Motion.SPECIAL` plus its argument."""
    EMOTION = 5
    """Plays the motion in its argument, with its partner."""
    SKILL = 0x80
    """A flag: the skill's number is in the low 7 bits. `skill` puts the two together.

    It plays `Motion.SKILL` plus that number. The argument's low 4 bits count loops, and above them is the flag for a
    moving skill.
    """


def function_of(code: int) -> Function:
    check_whole("a command's function", code, 0, 0xFF)
    if code & Function.SKILL:
        return Function.SKILL
    if code > Function.EMOTION:
        raise FieldError(f"a command's function must be 0 to 5, or a skill (0x80 to 0xFF), not {code}")
    return Function(code)


def skill(number: int, *, loops: int = 0, moving: bool = False) -> tuple[int, int]:
    """The function and the argument of a skill command."""
    check_whole("a skill's number", number, 0, _SKILL_MASK)
    check_whole("a skill's loop count", loops, 0, _LOOP_MASK)
    return Function.SKILL | number, loops | bool(moving) << _LOOP_BITS


@dataclass(frozen=True, slots=True)
class Command:
    actor: int
    function: int
    argument: int = 0
    heading: float | None = None
    """Which way to face on arrival. None keeps the way that the character came."""
    target: Point | None = None
    """None is wherever the character stands when the command starts."""
    time_ms: int = 0
    """The server's clock when the command was given. It may wrap at 32 bits."""
    duration_ms: int = 0
    """How long the walk takes if there is no clip. With 0, it goes at the settings' pace.

    With a `velocity`, it is how long that holds. With 0, it holds until the next report is overdue.
    """
    partner: int | None = None
    """The other actor of an EMOTION."""
    origin: Point | None = None
    """Where the character was at `time_ms`, if that is known. It starts from there, and is drawn catching up."""
    velocity: Point | None = None
    """For a MOVE that a player reported: in cm/s, how it goes on from the target. It then stands, and never turns."""

    def __post_init__(self) -> None:
        if isinstance(self.function, Motion):
            raise FieldError(f"Motion.{self.function.name} is an animation; a command takes a Function, such as ATTACK")
        function_of(self.function)
        check_whole("Command.argument", self.argument, 0, 0xFFFF)
        check_whole("Command.time_ms", self.time_ms, -(2**63), 2**63)
        check_whole("Command.duration_ms", self.duration_ms, 0, 0xFFFF_FFFF)
        if self.partner is not None:
            check_whole("Command.partner", self.partner, 0, 2**63 - 1)
        if self.heading is not None:
            object.__setattr__(self, "heading", as_heading("Command.heading", self.heading))
        if self.target is not None:
            object.__setattr__(self, "target", as_point("Command.target", self.target))
        if self.origin is not None:
            object.__setattr__(self, "origin", as_point("Command.origin", self.origin))
        if self.velocity is not None:
            object.__setattr__(self, "velocity", as_point("Command.velocity", self.velocity))
            if self.function != Function.MOVE or self.target is None:
                raise FieldError("Command.velocity is for a MOVE with a target")

    @property
    def kind(self) -> Function:
        """The function without a skill's number."""
        return function_of(self.function)

    @property
    def skill(self) -> int:
        return self.function & _SKILL_MASK

    @property
    def loops(self) -> int:
        return self.argument & _LOOP_MASK

    @property
    def moving(self) -> bool:
        return self.argument > _LOOP_MASK

    def walks_first(self, distance_cm: float, settings: Settings) -> bool:
        match self.kind:
            case Function.MOVE:
                return True
            case Function.WAIT:
                return distance_cm > settings.wait_near_cm
            case Function.EMOTION:
                return distance_cm > settings.emotion_near_cm
            case _:
                return distance_cm >= settings.action_near_cm
