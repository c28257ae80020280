"""Version 1 of a save. Saves outlive programs, so nothing here may change its meaning."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from operator import attrgetter
from typing import Annotated, Any, TypeVar

import msgspec
import xxhash

from tickwire.errors import SaveError as SaveError

MAGIC = b"\x89TWSAVE\n"
MANY_MAGIC = b"\x89TWMANY\n"
VERSION = 1
MAX_BYTES = 1 << 30
ARRAY_32, MAP_32 = 0xDD, 0xDF
"""In MessagePack, each is followed by a count of 32 bits."""
_HEADER = struct.Struct("<8sHQ16s")
"""The magic, the version, the body's size and its checksum."""

Id = Annotated[int, msgspec.Meta(ge=0, lt=1 << 40)]
T = TypeVar("T")
Value = Any
"""As `values` encodes it."""
ClassVariables = list[tuple[str, str, dict[str, Value]]]
"""A class's module, its qualified name, and those that the game has changed."""


class Column(msgspec.Struct, omit_defaults=True):
    """One field of all the actors of a class: numbers in `words`, or anything else in `values`."""

    type: str
    """bool, int, float, vec2, vec3, quat, enum or value."""
    words: bytes = b""
    values: list[Value] = []
    enum: str = ""
    members: dict[str, int] = {}
    is_flag: bool = False


class SavedClass(msgspec.Struct):
    name: str
    ids: bytes
    owners: bytes
    parents: bytes
    """Those three have 64 bits for each actor."""
    fields: dict[str, Column]
    options: dict[int, dict[str, Value]]
    attributes: dict[int, dict[str, Value]]
    """Those two are by row."""


class SavedPlayer(msgspec.Struct):
    id: Id
    name: str
    login_name: str
    identity: bytes | None
    """Its digest, with the save's salt."""
    is_vouched_for: bool
    ticket: bytes
    """The digest of their connection's."""
    has_joined: bool
    """Whether `on_join` has run for them on this map."""
    data: Value
    groups: list[Value]
    owned: list[Id]
    pawn: Id
    is_idle: bool
    viewpoints: list[Value] | None
    overrides: list[tuple[Id, bool]]
    attributes: dict[str, Value]


class Save(msgspec.Struct):
    game: str
    bases: list[str]
    """The games that it derives from."""
    tick_rate: Annotated[float, msgspec.Meta(gt=0, le=1000)]
    tick: Id
    world_tick: Id
    paused: bool
    map: str
    settings: dict[str, Any]
    key: bytes | None
    """The server's secret key, if it had made one for itself."""
    salt: bytes
    last_actor_id: Id
    last_player_id: Id
    random: Value
    classes: list[SavedClass]
    players: list[SavedPlayer]
    timers: list[tuple[Id, Value]]
    """The ticks that each has left, and its callback."""
    game_attributes: dict[str, Value]
    world_attributes: dict[str, Value]
    services: dict[str, Value]
    shared: list[Value]
    class_variables: ClassVariables = []

    @staticmethod
    def decode(data: object) -> Save:
        return _opened(MAGIC, data, Save)


class SavedMatches(msgspec.Struct):
    """The save of a `MatchServer`."""

    key: bytes | None
    """The server's secret key, if it had made one for itself."""
    salt: bytes
    matches: dict[Annotated[str, msgspec.Meta(pattern="^[0-9A-Z]{1,64}$")], bytes]
    """Each match's own save, by its code, oldest first."""
    services: dict[str, bytes] = {}
    """What the halves at the entrance saved, in MessagePack."""
    class_variables: ClassVariables = []
    shared: list[Value] = []
    """Among the values of those variables."""

    def encode(self) -> bytes:
        return b"".join(with_header([encoded(self)], MANY_MAGIC))

    @staticmethod
    def decode(data: object) -> SavedMatches:
        return _opened(MANY_MAGIC, data, SavedMatches)


_OTHER_KIND = {
    MAGIC: "the save holds a single match; restore it with a Server, or without --matches",
    MANY_MAGIC: "the save holds many matches; restore it with a MatchServer, or with --matches",
}


def _opened(magic: bytes, data: object, cls: type[T]) -> T:
    if not isinstance(data, (bytes, bytearray, memoryview)):
        raise SaveError(f"restore= takes the bytes that server.save() gave, not a {type(data).__name__}")
    if (found := bytes(data[: len(magic)])) != magic:
        raise SaveError(_OTHER_KIND.get(found, "this is not a tickwire save") if len(data) else "the save is empty")
    if len(data) < _HEADER.size:
        raise SaveError("the save is damaged: it has been cut short")
    _, version, size_bytes, checksum = _HEADER.unpack_from(data)
    body = memoryview(data)[_HEADER.size :]
    if version != VERSION:
        raise SaveError(f"the save has the format {version}, and this tickwire reads {VERSION}; update tickwire")
    if size_bytes != len(body) or size_bytes > MAX_BYTES:
        raise SaveError(f"the save is damaged: it has {len(body):,} bytes, and should have {size_bytes:,}")
    if checksum != xxhash.xxh3_128_digest(body):
        raise SaveError("the save is damaged: its checksum is wrong")
    try:
        return msgspec.msgpack.decode(body, type=cls)
    except (msgspec.DecodeError, RecursionError, ValueError, TypeError) as error:
        raise SaveError(f"the save is damaged: {error}") from None


class Blank:
    """A part of a save that is written later."""

    __slots__ = ("value",)
    value: Value


class Pieces:
    """A long value in MessagePack. Joining megabytes would hold up a tick, so that is left until the last."""

    __slots__ = ("pieces",)

    def __init__(self, pieces: list[bytes]) -> None:
        self.pieces = pieces

    @property
    def value(self) -> msgspec.Raw:
        return msgspec.Raw(b"".join(self.pieces))


_ENCODER = msgspec.msgpack.Encoder(enc_hook=attrgetter("value"))


def encoded(value: Value) -> bytes:
    try:
        return _ENCODER.encode(value)
    except (UnicodeError, RecursionError) as error:
        raise SaveError(f"the game holds a value that cannot be saved: {error}") from None


def pieces_of(value: Value) -> Iterator[bytes]:
    """As `encoded`, a column at a time."""
    if isinstance(value, Blank):
        value = value.value
    if isinstance(value, Column):
        defaults = msgspec.structs.asdict(Column(""))
        yield from _pieces_of_map({n: v for n, v in msgspec.structs.asdict(value).items() if v != defaults[n]})
    elif isinstance(value, (Save, SavedClass)):
        yield from _pieces_of_map(msgspec.structs.asdict(value))
    elif type(value) is dict and isinstance(next(iter(value.values()), None), Column):
        yield from _pieces_of_map(value)
    elif type(value) is list and isinstance(next(iter(value), None), SavedClass):
        yield struct.pack(">BI", ARRAY_32, len(value))
        for each in value:
            yield from pieces_of(each)
    else:
        yield from value.pieces if isinstance(value, Pieces) else [encoded(value)]


def _pieces_of_map(values: dict[str, Value]) -> Iterator[bytes]:
    yield struct.pack(">BI", MAP_32, len(values))
    for name, value in values.items():
        yield encoded(name)
        yield from pieces_of(value)


def with_header(body: list[bytes], magic: bytes = MAGIC) -> list[bytes]:
    size_bytes, checksum = sum(map(len, body)), xxhash.xxh3_128()
    if size_bytes > MAX_BYTES:
        raise SaveError(f"the save would be {size_bytes:,} bytes, and the most is {MAX_BYTES:,}")
    for piece in body:
        checksum.update(piece)
    return [_HEADER.pack(magic, VERSION, size_bytes, checksum.digest()), *body]


def is_save(data: bytes | bytearray | memoryview) -> bool:
    return bytes(data[: len(MAGIC)]) in (MAGIC, MANY_MAGIC)
