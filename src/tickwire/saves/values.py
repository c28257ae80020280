"""How a Python value is written in a save: as itself if MessagePack has it, else as a list that starts with a tag."""

import enum

ATOMS = frozenset({type(None), bool, float, str, bytes})
"""And an int that fits in 64 bits."""
DEEPEST = 100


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
