"""The channels of client-hosted physics. Each message is one MessagePack array.

From a client, on UPLOADS. They share a channel so that a beat waits in the same queue as the states do.

- An upload is `[tick, [[actor id, epoch, body, vehicle, pushes, contacts], ...]]`: see `Entry`. `body` is BODY.
- A beat is a `Beat`.

From the server:

- On ANSWERS, an `Answer` to each beat.
- On INPUTS, `[[actor id, values], ...]`: the controls of every body that the client hosts for another. The values are
  nil while the driver is away.
- On ORDERS, a press is `[actor id, values]`, and a push is
  `[actor id, epoch, number, impulse x, y, z, angular impulse x, y, z]`.
"""

import math
import struct
from collections.abc import Sequence
from typing import NamedTuple

from tickwire.errors import ProtocolError
from tickwire.physics import BodyState
from tickwire.protocol import ChannelSpec, Delivery, Priority
from tickwire.schema import Quat, Vec3, pack, unpack

UPLOADS = ChannelSpec("authority.uploads", Delivery.UNRELIABLE)
ANSWERS = ChannelSpec("authority.answers", Delivery.UNRELIABLE, Priority.URGENT)
INPUTS = ChannelSpec("authority.inputs", Delivery.NEWEST, Priority.URGENT)
ORDERS = ChannelSpec("authority.orders")

BODY = struct.Struct("<13f?")
"""Position, rotation, velocity, angular velocity, and whether it is asleep."""
ENTRIES_PER_UPLOAD = 8
"""So many four-wheeled vehicles fit in one datagram."""
MAX_CONTACTS = 16
SCENERY = 0
"""In place of an actor's id, among the contacts."""

_NUMBER_BYTES, _HEADER_BYTES = 9, 5
_wrap = tuple.__new__


class Entry(NamedTuple):
    id: int
    epoch: int
    state: BodyState
    packed_vehicle: bytes
    """A vehicle's `packed_state`, or empty."""
    pushes: int = 0
    """The number of the last push of this epoch that the state includes."""
    contacts: Sequence[int] = ()
    """The ids of what it has touched since its last upload. For a contact that is over, `~id`."""


class Upload(NamedTuple):
    tick: int
    entries: list[Entry]


class Beat(NamedTuple):
    number: int
    """Counts from 1."""
    tick: int
    """The last that the client has simulated."""
    answers: int
    """How many the client has had."""
    newest_answer: int
    answered_at_s: float
    """The number and the time of the newest of them."""


class Answer(NamedTuple):
    number: int
    """Counts from 1."""
    time_s: float
    """The server's."""
    beat: int


def max_report_bytes(vehicle_bytes: int) -> int:
    """The most that an upload or a beat can take, if no vehicle's packed state is larger than that."""
    entry_bytes = (3 + MAX_CONTACTS) * _NUMBER_BYTES + 4 * _HEADER_BYTES + BODY.size + vehicle_bytes
    return _NUMBER_BYTES + 2 * _HEADER_BYTES + ENTRIES_PER_UPLOAD * entry_bytes


def encode_upload(tick: int, entries: list[Entry]) -> bytes:
    rows = [
        (id, epoch, BODY.pack(*position, *rotation, *velocity, *angular_velocity, asleep), vehicle, pushes, contacts)
        for id, epoch, (position, rotation, velocity, angular_velocity, asleep), vehicle, pushes, contacts in entries
    ]
    return pack((tick, rows))


def decode_report(data: bytes, max_bytes: int) -> Upload | Beat:
    """The numbers in a state are not checked."""
    if len(data) > max_bytes:
        raise ProtocolError(f"sent an upload of {len(data)} bytes, where {max_bytes} is the most that one can need")
    match report := unpack(data):
        case [int(), int(), int(), int(), float(time_s)] if math.isfinite(time_s):
            return _wrap(Beat, report)
        case [int(tick), list(rows)] if len(rows) <= ENTRIES_PER_UPLOAD:
            return Upload(tick, [_entry(row) for row in rows])
    raise ProtocolError("sent a malformed upload")


def _entry(row: object) -> Entry:
    match row:
        case [int(id), int(epoch), bytes(body), bytes(vehicle), int(pushes), list(contacts)] if (
            len(body) == BODY.size and len(contacts) <= MAX_CONTACTS and all(type(id) is int for id in contacts)
        ):
            n = BODY.unpack(body)
            vectors = _wrap(Vec3, n[:3]), _wrap(Quat, n[3:7]), _wrap(Vec3, n[7:10]), _wrap(Vec3, n[10:13])
            return Entry(id, epoch, BodyState(*vectors, n[13]), vehicle, pushes, contacts)
    raise ProtocolError("sent a malformed upload")


def decode_answer(data: bytes) -> Answer:
    match unpack(data):
        case [int(number), float(time_s), int(beat)] if math.isfinite(time_s):
            return Answer(number, time_s, beat)
    raise ProtocolError("sent a malformed answer to a beat")
