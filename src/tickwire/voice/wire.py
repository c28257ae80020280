"""What voice sends.

up      number << 1 | last (varint), route (byte), Opus packet
down    speaker's id (varint), number << 1 | last (varint), gain (byte), Opus packet
mutes   the ids that this client does not want to hear (varints)
"""

from typing import NamedTuple

from tickwire.errors import ProtocolError
from tickwire.protocol import ChannelSpec, Delivery, Priority
from tickwire.protocol.wire import Reader, write_varint

AUDIO = ChannelSpec("voice", Delivery.UNRELIABLE, Priority.BACKGROUND)
MUTES = ChannelSpec("voice.mutes")
MAX_PACKET_BYTES = 500
MAX_MUTES = 1024
FULL_GAIN = 255


class Frame(NamedTuple):
    number: int
    """Its place on the speaker's timeline, in frames. Pauses skip numbers."""
    last: bool
    """Silence follows, so the next number's absence is not a loss."""
    packet: bytes


def pack_up(frame: Frame, route: int) -> bytes:
    return _pack(bytearray(), frame, route)


def unpack_up(data: bytes) -> tuple[Frame, int]:
    return _unpack(Reader(data))


def pack_down(speaker_id: int, frame: Frame, gain: int) -> bytes:
    head = bytearray()
    write_varint(head, speaker_id)
    return _pack(head, frame, gain)


def unpack_down(data: bytes) -> tuple[int, Frame, int]:
    reader = Reader(data)
    return reader.varint(), *_unpack(reader)


def _pack(head: bytearray, frame: Frame, byte: int) -> bytes:
    write_varint(head, frame.number << 1 | frame.last)
    head.append(byte)
    return bytes(head) + frame.packet


def _unpack(reader: Reader) -> tuple[Frame, int]:
    tagged, byte = reader.varint(), reader.byte()
    size = reader.size - reader.position
    if not 0 < size <= MAX_PACKET_BYTES:
        raise ProtocolError(f"sent a voice frame of {size} bytes; the most is {MAX_PACKET_BYTES}")
    return Frame(tagged >> 1, bool(tagged & 1), reader.take(size)), byte


def pack_mutes(ids: set[int]) -> bytes:
    data = bytearray()
    for player_id in sorted(ids):
        write_varint(data, player_id)
    return bytes(data)


def unpack_mutes(data: bytes) -> set[int]:
    reader, ids = Reader(data), list[int]()
    while reader.position < reader.size:
        if len(ids) == MAX_MUTES:
            raise ProtocolError(f"muted more than {MAX_MUTES} players")
        ids.append(reader.varint())
    return set(ids)
