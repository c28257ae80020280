"""How a Python value is written in a save: as itself if MessagePack has it, else as a list that starts with a tag."""

import enum
from collections.abc import Generator
from typing import Any, TypeVar

ATOMS = frozenset({type(None), bool, float, str, bytes})
"""And an int that fits in 64 bits."""
DEEPEST = 100
T = TypeVar("T")
Steps = Generator[None, None, T]
"""Work that yields every few milliseconds, and returns its result."""
Mutables = dict[int, tuple[str, Any]]
"""By id, each object in a save that can change: where the game keeps it, and itself, so that its id is not reused."""


class Manner(enum.Enum):
    """How the objects of a class are taken into a picture."""

    WHOLE = enum.auto()
    """It has no parts to follow: a number, a date, a player, a function, or something that cannot be saved."""
    FIXED = enum.auto()
    """It always has the same parts, though they may change: a tuple, or a method."""
    SETTLED = enum.auto()
    """Nothing in it can change, but it is one object wherever it is: a struct without collections."""
    ACTOR = enum.auto()
    LIST = enum.auto()
    """Or a set."""
    DICT = enum.auto()
    PLAIN = enum.auto()
    """An object of the game's that is no more than its `__dict__`."""
    SLOTTED = enum.auto()
    """Any other object of the game's."""
    LEAF = enum.auto()
    """Of a well-known class, and able to change."""
    SPECIAL = enum.auto()
    """A collection from `collections`."""


class Tag(enum.IntEnum):
    LIST = 0  # items
    TUPLE = 1  # items
    SET = 2  # items
    FROZENSET = 3  # items
    DICT = 4  # keys and values by turns, flavour, default factory
    DEQUE = 5  # items, maxlen
    LEAF = 6  # name, parts
    NAMED = 7  # module, qualified name
    MEMBER = 8  # class, names
    RECORD = 9  # class, values by name, and perhaps a dataclass's other attributes
    ACTOR = 10  # id
    LOOSE_ACTOR = 11  # class's name, id or 0, fields, attributes
    PLAYER = 12  # id, name
    TIMER = 13  # its position among the save's timers, or None
    METHOD = 14  # owner, name
    PARTIAL = 15  # function, arguments, keywords
    FIXTURE = 16  # "game", "world" or "map"
    SHARED = 17  # its position in the save's `shared`
    CONSTANT = 18  # module, name, key or None, and unless it is frozen its attributes as in a record
