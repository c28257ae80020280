"""The channels of client-hosted physics. Each message is one MessagePack array.

An upload is `[tick, [[actor id, epoch, body, vehicle], ...]]`. `body` is BODY, and `vehicle` is a vehicle's
`packed_state` or empty. With no entries it only says that the client is running.

Inputs are `[[actor id, values], ...]`: those that have lately changed, of the bodies that the client hosts.

A push is `[actor id, impulse x, y, z, angular impulse x, y, z]`.
"""

import struct
from typing import NamedTuple

from tickwire.errors import ProtocolError
from tickwire.physics import BodyState
from tickwire.protocol import ChannelSpec, Delivery, Priority
from tickwire.schema import Quat, Vec3, pack, unpack

UPLOADS = ChannelSpec("authority.uploads", Delivery.UNRELIABLE)
INPUTS = ChannelSpec("authority.inputs", Delivery.NEWEST, Priority.URGENT)
PUSHES = ChannelSpec("authority.pushes")

BODY = struct.Struct("<13f?")
"""Position, rotation, velocity, angular velocity, and whether it is asleep."""
ENTRIES_PER_UPLOAD = 8
"""So many four-wheeled vehicles fit in one datagram."""

_wrap = tuple.__new__


class Entry(NamedTuple):
    id: int
    epoch: int
    state: BodyState
    packed_vehicle: bytes


def encode_upload(tick: int, entries: list[Entry]) -> bytes:
    rows = [
        (id, epoch, BODY.pack(*position, *rotation, *velocity, *angular_velocity, asleep), vehicle)
        for id, epoch, (position, rotation, velocity, angular_velocity, asleep), vehicle in entries
    ]
    return pack((tick, rows))


def decode_upload(data: bytes) -> tuple[int, list[Entry]]:
    """The numbers in it are not checked."""
    match unpack(data):
        case [int(tick), list(rows)] if len(rows) <= ENTRIES_PER_UPLOAD:
            return tick, [_entry(row) for row in rows]
    raise ProtocolError("sent a malformed upload")


def _entry(row: object) -> Entry:
    match row:
        case [int(id), int(epoch), bytes(body), bytes(vehicle)] if len(body) == BODY.size:
            n = BODY.unpack(body)
            vectors = _wrap(Vec3, n[:3]), _wrap(Quat, n[3:7]), _wrap(Vec3, n[7:10]), _wrap(Vec3, n[10:13])
            return Entry(id, epoch, BodyState(*vectors, n[13]), vehicle)
    raise ProtocolError("sent a malformed upload")
