"""What lockstep sends.

Orders and hashes go reliably. Permission to run goes in a `Beat`, which each tick repeats, so a lost datagram holds a
client up only if it had orders in it.
"""

from __future__ import annotations

import enum
import struct
from typing import Annotated, Any

import msgspec

from tickwire.errors import ProtocolError
from tickwire.lockstep.diff import MAX_DIFFERENCES, Difference
from tickwire.protocol import ChannelSpec, Delivery, Priority
from tickwire.schema import pack

STREAM = ChannelSpec("lockstep")
BEATS = ChannelSpec("lockstep.beats", Delivery.NEWEST, Priority.URGENT)
TOPIC = "lockstep"
Count = Annotated[int, msgspec.Meta(ge=0, le=2**53)]
Body = bytes | int
"""A command, or the id of the block that holds it."""
MAX_UNANSWERED = 1000
"""The commands that a client has under way."""
MAX_REPORT_BYTES = MAX_DIFFERENCES * 4096
"""Three texts of four bytes a character and an index, for each difference."""
ENVELOPE_BYTES = 64
"""Around a command."""
_LENGTH = struct.Struct("<I")


class Why(enum.Enum):
    """Why a client took a snapshot."""

    JOINED = "joined"
    RESUMED = "resumed"
    DESYNC = "desync"
    MISSING_BLOCK = "missing block"
    BEHIND = "behind"


class _Message(msgspec.Struct, array_like=True):
    pass


class Begin(_Message, tag=0):
    """A snapshot with this epoch is on its way, and the stream goes on from `sealed`. Match 0 is none."""

    match: Count
    epoch: Count
    sealed: Count
    last_block: Count
    """No block up to this id will be referred to."""
    ended: Count = 0
    """The last tick of the match before."""


class Orders(_Message, tag=1):
    tick: Count
    orders: list[tuple[Count, Body]]


class Hash(_Message, tag=2):
    tick: Count
    hash: int


class Answer(_Message, tag=3):
    serial: Count
    tick: Count
    refusal: str | None = None


class Beat(_Message, tag=4):
    """The server has run the ticks up to `sealed`."""

    match: Count
    sealed: Count
    quiet: Count
    """For how many ticks before that there were no orders."""
    offset: Count
    """The session's tick minus the match's."""
    delay: Count
    """How many ticks after the server the players show a tick."""
    is_paused: bool = False


class Command(_Message, tag=5):
    match: Count
    serial: Count
    local: Count
    body: Body


class Resync(_Message, tag=6):
    epoch: Count
    why: Why
    tick: Count
    since: Count
    """The oldest state that the client can compare; 0 asks for the present."""


class Report(_Message, tag=7):
    compared_tick: Count
    differences: Annotated[list[Difference], msgspec.Meta(max_length=MAX_DIFFERENCES)]


class Progress(_Message, tag=8):
    match: Count
    tick: Count


class Sync(_Message):
    """Goes in front of a snapshot: every command that has been accepted and is not in it yet."""

    epoch: Count
    orders: list[tuple[Count, list[tuple[Count, bytes]]]]
    """By tick, with the blocks inlined."""
    blocks: list[tuple[Count, bytes]]
    """By id, those whose commands have no tick yet."""
    last_block: Count
    """The bulk channel brings only later ones."""

    def packed(self) -> bytes:
        data = pack(self)
        return _LENGTH.pack(len(data)) + data

    @classmethod
    def split(cls, data: bytes) -> tuple[Sync, memoryview]:
        view, end = memoryview(data), _LENGTH.size + int.from_bytes(data[: _LENGTH.size], "little")
        return decode(_SYNC, view[_LENGTH.size : end]), view[end:]


_SYNC = msgspec.msgpack.Decoder(Sync)
DOWN = msgspec.msgpack.Decoder(Begin | Orders | Hash | Answer | Beat)
UP = msgspec.msgpack.Decoder(Command | Resync | Report | Progress)


def decode(decoder: msgspec.msgpack.Decoder[Any], data: bytes | memoryview) -> Any:
    try:
        return decoder.decode(data)
    except (msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
        raise ProtocolError(f"sent a malformed lockstep message: {error}") from None
