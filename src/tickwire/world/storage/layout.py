"""How one actor class is laid out in 64-bit words.

A *part* is what a record's mask has a bit for: each field, and two of the library's own. The first part is the *link*:
owner, update interval, teleport count and parent. Classes that can be predicted end with the *exact* part: who
predicts the actor, the last input applied, the seed of its rolls, and the predicted floats without quantisation.
"""

from __future__ import annotations

import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tickwire.errors import DeclarationError
from tickwire.schema import Field, Kind, When
from tickwire.schema.numbers import INT_MAX, INT_MIN, BoolKind, EnumKind, FloatKind, IntKind, QuatKind, VectorKind
from tickwire.schema.when import AUDIENCES, AUTONOMOUS, REPLAY

MAX_FIELDS = 60
HEADER = 2
"""Words before a version's values: its tick, and the last tick at which it is known to have still held.

The server has every version, and leaves the second at 0.
"""

# How a word gets from its column into the history.
INTEGER = 0
CODE = 1  # An enum: checked by its kind, since it may have gaps.
STEPS = 2
EXACT = 3
OBJECT = 4  # A count of writes; the value is a Python object beside the words.
SHADOW = 5  # The bits of another word, unquantised.

# Why a row is dirty.
CHANGED = 1
FORCED = 2  # Makes a version even if the actor is dormant, or no value differs.

# The first word of the link.
POSSESSED = 1
INTERVAL_SHIFT, INTERVAL_MASK = 1, 0x7FF
TELEPORT_SHIFT, TELEPORT_MASK = 12, 0xFF
OWNER_SHIFT = 20
PARENT_WORD = 1

# The words that begin the exact part.
EXACT_PREDICTORS, EXACT_INPUT, EXACT_SEED = range(3)
BY_OWNER, BY_EVERYONE, BY_NOBODY = 1, 2, 3
"""The first of those words. It reads as 0 on a client that is not sent the part."""
LAST_VERSION = -1
"""As the second: the actor was despawned in this state, perhaps in the middle of a tick."""


@dataclass(frozen=True)
class Word:
    mode: int
    part: int
    low: int = INT_MIN
    high: int = INT_MAX
    """Of an integer, or in steps."""
    number: FloatKind | None = None
    source: int = 0
    """Of a shadow: the word that it copies."""


@dataclass(frozen=True, eq=False)
class Part:
    number: int
    first: int
    size: int
    field: Field | None = None
    object: int = -1
    """Its place among the class's Python objects, if it does not fit in words."""

    @property
    def kind(self) -> Any:
        """That of its field; None for the library's own parts."""
        return self.field.kind if self.field else None

    @property
    def name(self) -> str:
        return self.field.name if self.field else ""

    @property
    def bit(self) -> int:
        return 1 << self.number


def interval_of(link: int) -> int:
    """The fewest ticks between two versions."""
    return (link >> INTERVAL_SHIFT & INTERVAL_MASK) + 1


def teleports_of(link: int) -> int:
    return link >> TELEPORT_SHIFT & TELEPORT_MASK


def float_bits(value: float) -> int:
    bits: int = struct.unpack("<q", struct.pack("<d", value))[0]
    return bits


def bits_float(bits: int) -> float:
    value: float = struct.unpack("<d", struct.pack("<q", bits))[0]
    return value


def component_of(kind: Kind) -> FloatKind | None:
    return kind.component if isinstance(kind, VectorKind) else kind if isinstance(kind, FloatKind) else None


class Layout:
    def __init__(self, name: str, fields: Sequence[Field], predictable: bool) -> None:
        if len(fields) > MAX_FIELDS:
            raise DeclarationError(
                f"{name} has {len(fields)} fields; the most is {MAX_FIELDS}, so group some in a Struct"
            )
        self.name, self.fields = name, fields
        self.words = [Word(INTEGER, 0), Word(INTEGER, 0)]
        self.parts = [Part(0, 0, 2)]
        self.object_count = 0
        self.shape: Any = None
        """Made by its first table, and shared by all."""
        for field in fields:
            self._add_field(field)
        self.by_name = {part.field.name: part for part in self.parts if part.field}
        self.object_parts = [part for part in self.parts if part.object >= 0]
        self.referring_parts = [part for part in self.object_parts if part.kind.refers_to_actors]
        self.smooth = [part for part in self.by_name.values() if part.field and part.field.options.smooth]
        self.predicted = [part for part in self.by_name.values() if part.field and part.field.options.predicted]
        self.predicted_mask = sum(part.bit for part in self.predicted)
        self.shadowed = [part for part in self.predicted if self.words[part.first].mode == STEPS]
        self.exact = self._add_exact() if predictable else None
        self.live_words = sum(word.mode != SHADOW for word in self.words)
        position = self.by_name.get("position")
        is_point = position and position.field and type(position.field.kind) is VectorKind
        self.position = position if is_point else None

    def _add_field(self, field: Field) -> None:
        kind, number, slot = field.kind, len(self.parts), -1
        if component := component_of(kind):
            mode = STEPS if component.scale else EXACT
            word = Word(mode, number, component.low_steps, component.high_steps, component)
            words = [word] * (kind.size if isinstance(kind, VectorKind) else 1)
        elif isinstance(kind, IntKind):
            words = [Word(INTEGER, number, int(kind.low), int(kind.high))]
        elif isinstance(kind, BoolKind):
            words = [Word(INTEGER, number, 0, 1)]
        elif isinstance(kind, EnumKind):
            words = [Word(CODE, number)]
        else:
            words, slot = [Word(OBJECT, number)], self.object_count
            self.object_count += 1
        if field.options.smooth and not component:
            raise DeclarationError(f"{kind.label}: smooth= needs a float, an angle, a vector or a Quat")
        self.parts.append(Part(number, len(self.words), len(words), field, slot))
        self.words += words

    def _add_exact(self) -> Part:
        number, first = len(self.parts), len(self.words)
        self.words += [Word(INTEGER, number)] * 3
        for part in self.shadowed:
            self.words += [Word(SHADOW, number, source=part.first + c) for c in range(part.size)]
        self.parts.append(Part(number, first, len(self.words) - first))
        return self.parts[-1]

    def masks(self, overrides: Mapping[str, When], is_predicted_by_all: bool) -> list[int]:
        """For each audience, the parts that it is sent."""
        masks = []
        for audience in range(AUDIENCES):
            mask = 1
            for field in self.fields:
                if overrides.get(field.name, field.options.when).holds_for(audience):
                    mask |= self.by_name[field.name].bit
            # The exact part repeats some fields, so it must not show one that is hidden.
            predicts = audience & AUTONOMOUS or (is_predicted_by_all and not audience & REPLAY)
            if self.exact and predicts and all(mask & part.bit for part in self.shadowed):
                mask |= self.exact.bit
            masks.append(mask)
        return masks

    def to_words(self, part: Part, kind: Kind, value: Any) -> list[int]:
        """A value as the history holds it."""
        wire = kind.to_wire(value)
        numbers = wire if isinstance(kind, VectorKind) else (wire,)
        return [float_bits(n) if self.words[part.first].mode == EXACT else int(n) for n in numbers]

    def from_words(self, part: Part, kind: Kind, words: Sequence[int]) -> Any:
        numbers = [bits_float(word) if self.words[part.first].mode == EXACT else word for word in words]
        return kind.from_wire(numbers if isinstance(kind, VectorKind) else numbers[0])

    def is_rotation(self, part: Part) -> bool:
        return part.field is not None and isinstance(part.field.kind, QuatKind)
