"""What was on a player's screen when they acted. It travels inside the report, so it is never lost on its own.

The moment alone is not enough. While news of a walker is being resent, the player draws it going on as before, and
then catching up. So the report also says where the nearest walkers were drawn, and the server checks each claim.
"""

import heapq
import math
import struct
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from tickwire.motion.commands import Command
from tickwire.motion.geometry import Point

MOST_SIGHTINGS = 24
REWINDS = 3
"""How old a believed place may be, in `max_rewind_s`: one for the link, one to resend, and one to catch up."""
_LAG, _SIGHTING = struct.Struct("<H"), struct.Struct("<Ihh")
"""How many ms old the picture was; then, for each walker, its id and its offset in cm from the report's target."""
_MOST_ID, _MOST_CM, _MOST_LAG_MS = 0xFFFF_FFFF, 0x7FFE, 0xFFFF


@dataclass(frozen=True, slots=True)
class Aim:
    view_ms: float
    """The moment at which the other walkers were drawn."""
    oldest_ms: float
    """No place that a walker had left by then is believed."""
    sightings: Mapping[int, Point]


@dataclass(frozen=True, slots=True)
class Aimed(Command):
    """A player's action on the server. Several may be waiting for their turn, each with its own aim."""

    aim: Aim | None = field(default=None, repr=False)


def encode_aim(report: Command, view_ms: float, drawn: Iterable[tuple[int, Point]]) -> bytes:
    assert report.target is not None
    x, y = here = report.target
    near = heapq.nsmallest(MOST_SIGHTINGS, ((math.dist(here, place), id, place) for id, place in drawn))
    return _LAG.pack(min(max(round(report.time_ms - view_ms), 0), _MOST_LAG_MS)) + b"".join(
        _SIGHTING.pack(id, round(place[0] - x), round(place[1] - y))
        for distance_cm, id, place in near
        if distance_cm <= _MOST_CM and id <= _MOST_ID
    )


def is_aim(data: bytes) -> bool:
    count, spare = divmod(len(data) - _LAG.size, _SIGHTING.size)
    return 0 <= count <= MOST_SIGHTINGS and not spare


def decode_aim(report: Command, data: bytes, due_ms: float, now_ms: float, rewind_ms: float) -> Aim:
    """`due_ms` is when the report would have arrived with no loss. Being resent earns up to `rewind_ms` more."""
    assert report.target is not None
    view_ms = min(report.time_ms - _LAG.unpack_from(data)[0], now_ms)
    earliest_ms = min(max(due_ms, now_ms - rewind_ms), now_ms) - rewind_ms
    if view_ms < earliest_ms:
        return Aim(earliest_ms, earliest_ms, {})
    x, y = report.target
    sightings = {id: (x + east, y + north) for id, east, north in _SIGHTING.iter_unpack(data[_LAG.size :])}
    return Aim(view_ms, now_ms - REWINDS * rewind_ms, sightings)
