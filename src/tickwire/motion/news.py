"""What the server tells a character's viewers. Both sides act on it with the same code, which keeps them in step."""

from dataclasses import dataclass
from enum import IntEnum

from tickwire.motion.character import Activity, Character
from tickwire.motion.commands import Command
from tickwire.motion.geometry import Point
from tickwire.motion.settings import Traits


class How(IntEnum):
    CORRECTED = 0
    KNOCKED_DOWN = 1
    TELEPORTED = 2
    DIED = 3


@dataclass(frozen=True, slots=True)
class Placed:
    """The character is here, whatever it was doing."""

    how: How
    position: Point
    heading: float


@dataclass(frozen=True, slots=True)
class Revived:
    pass


@dataclass(frozen=True, slots=True)
class Handed:
    """Who moves it from now on. It travels here, and not only as the actor's owner, to keep its order with commands."""

    player: int
    """0 is the server."""


@dataclass(frozen=True, slots=True)
class Changed:
    traits: Traits
    walk: Command | None = None
    """The rest of a walk whose pace this changes, for a viewer who hears too late and has gone too far."""


Notice = Placed | Revived | Handed | Changed
"""Takes effect whatever gate is closed."""
News = Command | Notice


@dataclass(frozen=True, slots=True, kw_only=True)
class Snapshot:
    """A character just after its latest news. The rest follows from the time, so it is not renewed during a walk."""

    number: int = 0
    """How much news it includes."""
    time_ms: int = 0
    player: int = 0
    serial: int = 0
    position: Point | None
    """None in a walk, whose start may lie where the viewer could not see. `time_ms` is then that of its arrival."""
    heading: float = 0.0
    traits: Traits | None = None
    """None while they are its class's."""
    activity: Activity | None = None


def act_on(character: Character, notice: Notice, ease: bool = True) -> None:
    match notice:
        case Placed(how, position, heading):
            if how is How.TELEPORTED:
                character.teleport(position)
            else:
                character.correct(position, knock_down=how is How.KNOCKED_DOWN, ease=ease)
            character.heading = heading
            if how is How.DIED:
                character.die()
        case Revived():
            character.revive()
        case Changed(traits):
            character.traits = traits
