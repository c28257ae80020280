"""Turns a fuzzer's bytes into edits of a real message, since random bytes seldom get past the first check."""

import math
import struct

import msgspec

from tickwire.schema import pack

NUMBERS = [0, 1, -1, 2, 127, 255, 65_536, 2**31 - 1, 2**31, 2**32, 2**40, 2**53, 2**62, 2**63 - 1, 2**64 - 1, -(2**63)]
FLOATS = [0.0, -0.0, 0.5, 5e-324, 1e18, 1e308, -1e308, math.inf, -math.inf, math.nan]
SHAPES = [None, True, "", "x" * 300, "\0", b"", b"\xff" * 9, [], [[]], [None], [0] * 70, {}, {"a": 1}, {1: []}]
VALUES = [*NUMBERS, *FLOATS, *SHAPES, msgspec.msgpack.Ext(1, b"x")]
RUNS = [
    *(bytes(size) for size in (1, 4, 8)),
    *(b"\xff" * size for size in (1, 2, 4, 8)),
    *(b"\xff" * size + b"\x7f" for size in (1, 3, 4, 7)),
    *(struct.pack("<d", number) for number in FLOATS[3:]),
    *(struct.pack("<f", number) for number in (3e38, math.inf, math.nan)),
    *(text.encode() for text in ("1e308", "-1", "nan", "9" * 30, "\n", "{", '"', "%00", "..", "é", "[", ",")),
    b"\xdd\xff\xff\xff\xff",  # An array that claims four billion items.
    b"\x91" * 1100,  # Arrays nested deeper than Python recurses.
]


class Script:
    """The fuzzer's bytes, as a source of choices. Past their end every choice is the first."""

    def __init__(self, data):
        self.data, self.position = data, 0

    def __bool__(self):
        return self.position < len(self.data)

    def take(self, count):
        self.position += count
        return self.data[self.position - count : self.position]

    def below(self, count):
        return int.from_bytes(self.take(1 if count <= 256 else 2), "little") % count

    def choice(self, choices):
        return choices[self.below(len(choices))]

    def spoil(self, data):
        for _ in range(self.choice([1, 1, 1, 2, 4])):
            data = (self.below(2) and self.spoil_packed(data)) or self.spoil_bytes(data)
        return data

    def spoil_bytes(self, data):
        at, size = self.below(len(data) + 1), self.below(8) + 1
        head, tail = data[:at], data[at:]
        match self.below(9):
            case 0 | 1 | 2 if tail:
                return head + bytes([tail[0] ^ 1 << size - 1]) + tail[1:]
            case 3:
                return head + self.take(size) + tail[size:]
            case 4:
                return head + (run := self.choice(RUNS)) + tail[len(run) :]
            case 5:
                return head + self.choice(RUNS) + tail[size % 2 :]
            case 6:
                return head + tail[size:]
            case 7:
                return head + tail[: 4 * size] + tail
        return head + self.take(8 * (size - 1))

    def spoil_packed(self, data):
        """Replace one value, if the message is MessagePack after a short prefix."""
        for start in range(3):
            try:
                root = [msgspec.msgpack.decode(data[start:])]
                places = list(_places(root))
            except (ValueError, TypeError, RecursionError, msgspec.DecodeError):
                continue
            holder, key = self.choice(places)
            old = holder[key]
            if type(old) is bytes and self.below(4):
                holder[key] = self.spoil(old)
            elif type(old) is int and self.below(4):
                holder[key] = self.choice(NUMBERS) if self.below(2) else (old + self.below(9) - 4) % 2**64
            else:
                holder[key] = self.choice(FLOATS if type(old) is float and self.below(4) else VALUES)
            return data[:start] + pack(root[0])
        return None


def _places(holder):
    for key in holder if isinstance(holder, dict) else range(min(len(holder), 64)):
        yield holder, key
        if isinstance(holder[key], (list, dict)):
            yield from _places(holder[key])
