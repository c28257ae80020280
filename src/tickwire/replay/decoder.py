"""Reads the entries of a file with nothing but the file's schema, and keeps the state that they add up to.

It shares no parsing with a client, whose wire may change. A recording loses nothing, so one version of each actor is
all the history that it needs.
"""

from __future__ import annotations

from typing import Any

from tickwire.replay.format import (
    DESPAWN,
    PLAYERS_CAME,
    PLAYERS_LEFT,
    PLAYERS_STATUS,
    SNAPSHOT,
    SPAWN,
    SPAWN_TRAILER_BYTES,
    STEP,
    TICK_BITS,
    UPDATE,
    VANISH,
    ClassSchema,
    Schema,
)
from tickwire.replication.bit_reader import BitReader
from tickwire.schema import unpack

COLLECTIONS = ("list", "tuple", "set", "frozenset", "dict")
PACKED = 0
EDITED = -1
LINK_WORDS = 2


class Entity:
    """A recorded actor. Its parts are the link (owner and parent), then its fields."""

    def __init__(self, id: int, kind: int, part_count: int) -> None:
        self.id, self.kind = id, kind
        self.made_at = 0
        """The tick of this version."""
        self.values: list[Any] = [None] * part_count
        """By part: a tuple of words, or a wire form."""
        self.shown = 0
        """The parts that have a value."""
        self.changed = 0
        """The parts that its last record gave or hid."""

    def copy(self) -> Entity:
        twin = Entity(self.id, self.kind, 0)
        twin.made_at, twin.shown, twin.values = self.made_at, self.shown, self.values.copy()
        return twin


class Frame:
    """What happened in one tick, in the order in which it takes effect."""

    def __init__(self, tick: int) -> None:
        self.tick = tick
        self.is_checkpoint = False
        self.came: list[tuple[int, str]] = []
        self.restated: list[tuple[int, str, bool]] = []
        self.spawned: list[Entity] = []
        self.updated: list[Entity] = []
        """Including those that came to rest, which have nothing `changed`."""
        self.letters: list[tuple[int, Any]] = []
        """Calls, messages, and lockstep's snapshots and steps: the kind of entry, and its body."""
        self.despawned: list[Entity] = []
        self.vanished: set[int] = set()
        """The ids of those among them that have only left the view."""
        self.left: list[tuple[int, str]] = []


def sizes_of(cls: ClassSchema) -> list[int]:
    """By part: its words, or `PACKED`, or `EDITED` for a collection."""
    fields = [field.words or (EDITED if field.type["type"] in COLLECTIONS else PACKED) for field in cls.fields]
    return [LINK_WORDS, *fields, cls.trailing_words] if cls.trailing_words else [LINK_WORDS, *fields]


def despawned_slots(entry: bytes) -> list[int]:
    reader = BitReader(entry, 1)
    slots, slot = [], -1
    while not reader.at_end():
        slot += reader.get_count()
        slots.append(slot)
    return slots


class Decoder:
    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.sizes = [sizes_of(cls) for cls in schema.actors]
        self.class_bits = max(len(schema.actors) - 1, 0).bit_length()
        self.max_items = schema.max_items
        self.slots: dict[int, Entity] = {}
        self.entities: dict[int, Entity] = {}
        self.players: dict[int, str] = {}
        self.away: set[int] = set()
        """The players whose links are down."""
        self.snapshot = b""
        self.steps: list[bytes] = []
        """Of a lockstep match, since its `snapshot`."""

    def copy(self) -> Decoder:
        """Of the actors alone, to read ahead with."""
        twin = Decoder(self.schema)
        for slot, entity in self.slots.items():
            twin.slots[slot] = twin.entities[entity.id] = entity.copy()
        return twin

    def read(self, tick: int, entries: list[bytes]) -> Frame:
        frame = Frame(tick)
        for entry in entries:
            kind = entry[0]
            if kind == UPDATE:
                self.read_updates(entry, frame.updated)
            elif kind == SPAWN:
                for slot, entity in self.read_spawns(entry):
                    if slot in self.slots or entity.id in self.entities:
                        raise ValueError(f"the actor {entity.id} spawns twice")
                    self.slots[slot] = self.entities[entity.id] = entity
                    frame.spawned.append(entity)
            elif kind in (DESPAWN, VANISH):
                for slot in despawned_slots(entry):
                    frame.despawned.append(self.entities.pop(self.slots.pop(slot).id))
                    if kind == VANISH:
                        frame.vanished.add(frame.despawned[-1].id)
            elif kind == PLAYERS_CAME:
                for id, name in unpack(entry[1:]):
                    self.players[id] = name
                    frame.came.append((id, name))
            elif kind == PLAYERS_STATUS:
                for id, name, is_connected in unpack(entry[1:]):
                    if id in self.players:
                        self.players[id] = name
                        (self.away.discard if is_connected else self.away.add)(id)
                        frame.restated.append((id, name, is_connected))
            elif kind == PLAYERS_LEFT:
                for id in unpack(entry[1:]):
                    self.away.discard(id)
                    if id in self.players:
                        frame.left.append((id, self.players.pop(id)))
            elif kind == SNAPSHOT:
                self.snapshot, self.steps = entry[1:], []
                frame.letters.append((kind, self.snapshot))
            elif kind == STEP:
                self.steps.append(entry[1:])
                frame.letters.append((kind, entry[1:]))
            else:
                frame.letters.append((kind, unpack(entry[1:])))
        return frame

    def read_spawns(self, entry: bytes) -> list[tuple[int, Entity]]:
        """The new actors with their slots. The state is left as it was."""
        reader = BitReader(entry[:-SPAWN_TRAILER_BYTES], 1)
        tick = reader.get_wide(TICK_BITS)
        spawned = []
        id = 0
        while not reader.at_end():
            slot = reader.get_count() - 1
            id = reader.get_word(id)
            kind = reader.get(self.class_bits)
            if reader.get(1):
                raise ValueError(f"the actor {id} is marked as predicted")
            entity = Entity(id, kind, len(self.sizes[kind]))
            self.read_record(reader, tick, entity)
            spawned.append((slot, entity))
        return spawned

    def read_updates(self, entry: bytes, updated: list[Entity]) -> None:
        reader = BitReader(entry, 1)
        tick = reader.get_wide(TICK_BITS)
        slot = -1
        while not reader.at_end():
            slot += reader.get_count()
            if self.class_bits and reader.get(1):
                reader.get(self.class_bits)
            entity = self.slots[slot]
            self.read_record(reader, tick, entity)
            updated.append(entity)

    def read_record(self, reader: BitReader, tick: int, entity: Entity) -> None:
        whole = reader.get(1) != 0
        rests = whole and not reader.get(1)
        made_at = tick - reader.get_count() + 1
        entity.changed = 0
        if rests:
            return
        sizes, values = self.sizes[entity.kind], entity.values
        mask = 0
        if not whole:
            if made_at - reader.get_count() != entity.made_at:
                raise ValueError(f"an update of the actor {entity.id} does not follow from the one before")
            mask = reader.get_wide(len(sizes))
        entity.made_at = made_at
        bit = 1
        for part in range(len(sizes)):
            if reader.get(1) if whole else mask & bit:
                values[part] = self.read_part(reader, sizes[part], None if whole else values[part])
                entity.shown |= bit
                entity.changed |= bit
            elif whole and not reader.get(1) and entity.shown & bit:
                values[part] = None
                entity.shown &= ~bit
                entity.changed |= bit
            bit <<= 1

    def read_part(self, reader: BitReader, size: int, old: Any) -> Any:
        if size == PACKED:
            return unpack(reader.get_bytes())
        if size == EDITED:
            return self.edited(old or [], unpack(reader.get_bytes()))
        words = []
        for word in range(size):
            words.append(reader.get_word(0 if old is None else old[word]))
        return tuple(words)

    def edited(self, old: list[Any], edits: list[Any]) -> list[Any]:
        items: list[Any] = []
        for edit in edits:
            items += old[edit[0] : edit[0] + edit[1]] if len(edit) == 2 else edit[0]
            if len(items) > self.max_items:
                raise ValueError(f"a collection has more than {self.max_items} items")
        return items
