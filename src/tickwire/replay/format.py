"""The replay file: its tables and what their blobs hold. `docs/replay-format.md` is the standard.

Files outlive programs, so nothing here may change its meaning. A change is a new `VERSION`, read beside the old ones.
"""

from __future__ import annotations

import zlib
from typing import Annotated, Any, TypeVar

import msgspec

from tickwire.errors import ConfigError

VERSION = 2
"""Version 1 has no VANISH."""
APPLICATION_ID = int.from_bytes(b"TWRP")
MAX_BLOB_BYTES = 1 << 30

TABLES = """
CREATE TABLE header (data BLOB NOT NULL, complete INTEGER NOT NULL);
CREATE TABLE blocks (
    first_tick INTEGER PRIMARY KEY, last_tick INTEGER NOT NULL, checkpoint INTEGER NOT NULL, data BLOB NOT NULL
);
CREATE INDEX checkpoints ON blocks (first_tick) WHERE checkpoint;
CREATE TABLE players (tick INTEGER NOT NULL, id INTEGER NOT NULL, name TEXT NOT NULL);
CREATE TABLE maps (tick INTEGER NOT NULL, name TEXT NOT NULL, settings BLOB NOT NULL);
CREATE TABLE markers (tick INTEGER NOT NULL, name TEXT NOT NULL, data TEXT NOT NULL);
"""

# The first byte of an entry. They are replication's own messages, as those were when this version was made.
SPAWN = 0
DESPAWN = 1
UPDATE = 2
CALL = 3
MESSAGE = 4
PLAYERS_CAME = 6
PLAYERS_LEFT = 7
PLAYERS_STATUS = 9
BEAT = 10
VANISH = 12
# And those of lockstep.
SNAPSHOT = 64
STEP = 65

TICK_BITS = 40
SPAWN_TRAILER_BYTES = 3
# In the first word of an actor's link.
INTERVAL_BITS = 0x7FF << 1
TELEPORT_BITS = 0xFF << 12
OWNER_SHIFT = 20

T = TypeVar("T")
Type = dict[str, Any]
"""What `Kind.describe` gives."""
Words = Annotated[int, msgspec.Meta(ge=0, le=1024)]
Tick = Annotated[int, msgspec.Meta(ge=0, lt=1 << TICK_BITS)]


class ReplayError(ConfigError):
    """A replay file cannot be written, or is missing, damaged, or not a replay.

    It names the cause, which may also be a file that is cut off or too new. For a damaged stretch it gives the time:
    seek past the next checkpoint to go on. The match and the schema have checksums, but the tables of players, maps and
    markers do not.
    """


class FieldSchema(msgspec.Struct):
    name: str
    type: Type
    words: Words
    """How many 64-bit numbers it takes; 0 if it is MessagePack."""
    initial: bool
    """Whether it is sent with the spawn alone."""


class CallSchema(msgspec.Struct):
    name: str
    arguments: dict[str, Type]


class ClassSchema(msgspec.Struct):
    name: str
    bases: list[str]
    fields: Annotated[list[FieldSchema], msgspec.Meta(max_length=60)]
    trailing_words: Words
    """Prediction's state follows the fields as one more part. A replay skips it."""
    calls: list[CallSchema]


class Schema(msgspec.Struct):
    actors: list[ClassSchema]
    messages: list[Type]
    max_items: int
    """In one collection."""
    commands: Type | None = None
    """Of a lockstep game."""


class Header(msgspec.Struct):
    game: str
    tick_rate: Annotated[float, msgspec.Meta(gt=0, le=1e6)]
    recorded_at: str | None
    metadata: dict[str, Any]
    schema: Schema


class Checkpoint(msgspec.Struct, array_like=True):
    """The whole state just before a block's first tick. Actors get new slots here."""

    entries: list[bytes]
    initial: list[tuple[int, int, Any]]
    """An actor's id, a part, and its value at the spawn, which holds whatever `entries` say."""


class Block(msgspec.Struct, array_like=True):
    first_tick: Tick
    last_tick: Tick
    checkpoint: Checkpoint | None
    frames: list[tuple[Tick, list[bytes]]]
    """Each tick in which anything happened, with its entries."""


def seal(value: Header | Block) -> bytes:
    """zlib's checksum is how damage is found; SQLite has none."""
    return zlib.compress(msgspec.msgpack.encode(value), 1)


def unseal(data: bytes, cls: type[T]) -> T:
    """Raises `ValueError`."""
    inflater = zlib.decompressobj()
    try:
        packed = inflater.decompress(data, MAX_BLOB_BYTES)
        if not inflater.eof:
            raise ValueError("its data is cut short")
        return msgspec.msgpack.decode(packed, type=cls)
    except zlib.error:
        raise ValueError("its data fails its checksum") from None
    except msgspec.DecodeError as error:
        raise ValueError(str(error)) from None
