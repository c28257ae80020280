"""What the two ends say to each other.

Notes always take the main link, so they arrive whatever happens to the socket:

                       <-  Offer     where to connect, and how to prove the slot
    Hello              ->            this client speaks the bulk protocol
    NoSocket           ->            connecting failed, so do not wait for it
    Progress, Done    <->            from the receiver of a payload
    Cancel            <->            from its sender

Chunks take the socket or the main link. Each is useful alone, so a payload can change routes half-way.
An empty one on the main link is the last: its sender is closing.
"""

import enum
from typing import Annotated, Any

import msgspec

from tickwire.bulk.errors import CorruptPayloadError
from tickwire.protocol import ChannelSpec, Priority

NOTES = ChannelSpec("bulk", priority=Priority.URGENT)
CHUNKS = ChannelSpec("bulk.chunks", priority=Priority.BACKGROUND)
MAX_TOPIC_LENGTH = 32
MAX_TRANSFERS = 1024
"""Payloads under way on one link, each way."""
MAX_BLOCKS = 65_536
"""Blocks that wait for one client. They queue behind those, because a broadcast cannot fail for one client's sake."""
MIN_COST_BYTES = 4096
"""What a tiny chunk or a heartbeat takes from the budget of an update."""
_NOTE_BYTES = 256

Count = Annotated[int, msgspec.Meta(ge=0)]


class Kind(enum.IntEnum):
    MESSAGE = 0
    """A large reliable message, whose placeholder is on its own channel."""
    SNAPSHOT = 1
    BLOCK = 2
    UPLOAD = 3


class Label(msgspec.Struct, array_like=True, frozen=True):
    """Every chunk of a payload carries it."""

    kind: Kind
    id: Count
    topic: Annotated[str, msgspec.Meta(max_length=MAX_TOPIC_LENGTH)]
    player_id: Count
    """Whom a snapshot is for; otherwise 0."""
    size_bytes: Count
    """Of the whole payload, before compression."""


class Chunk(msgspec.Struct, array_like=True):
    label: Label
    index: Count
    data: bytes
    """A zlib stream of its own."""


class Note(msgspec.Struct, array_like=True):
    pass


class Hello(Note, tag=0):
    placeholders: bool
    """Whether large reliable messages may leave their own channels. A browser gains nothing by that."""


class Offer(Note, tag=1):
    port: Annotated[int, msgspec.Meta(ge=0, le=65_535)]
    """0 if there is nothing to connect to."""
    ticket: bytes
    secret: bytes


class NoSocket(Note, tag=2):
    pass


class Progress(Note, tag=3):
    id: Count
    bitmap: bytes
    """Little-endian; bit n is set if chunk n is there."""


class Done(Note, tag=4):
    id: Count
    known_as: Count | None
    """The receiver's id for the payload, which differs for an upload. None if it was refused."""


class Cancel(Note, tag=5):
    """Drop what has come of this payload, and what is still on its way."""

    id: Count


encode = msgspec.msgpack.Encoder().encode
_chunks = msgspec.msgpack.Decoder(Chunk)
_notes = msgspec.msgpack.Decoder(Hello | Offer | NoSocket | Progress | Done | Cancel)


def decode_chunk(data: bytes) -> Chunk:
    chunk: Chunk = _decode(_chunks, data, "chunk")
    return chunk


def decode_note(data: bytes, most_chunks: int = 0) -> Note:
    """`most_chunks` is the most that a `Progress` may speak of."""
    if len(data) > _NOTE_BYTES + most_chunks // 8:
        raise CorruptPayloadError(f"sent a bulk note of {len(data)} bytes, which is too large")
    note: Note = _decode(_notes, data, "note")
    return note


def _decode(decoder: msgspec.msgpack.Decoder[Any], data: bytes, noun: str) -> Any:
    try:
        return decoder.decode(data)
    except (msgspec.DecodeError, RecursionError, ValueError) as error:
        raise CorruptPayloadError(f"sent a malformed bulk {noun}: {error}") from None


def max_frame_bytes(chunk_bytes: int) -> int:
    """Room for zlib's worst case, the chunk's header and the encryption."""
    return chunk_bytes + chunk_bytes // 8 + 512
