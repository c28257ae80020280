"""The channels of replication, and the kinds of message on them."""

import functools

from tickwire.protocol import ChannelSpec, Delivery

STATE = ChannelSpec("state", Delivery.TRACKED)
"""Updates, from the server. Each datagram is useful alone."""
STREAM = ChannelSpec("stream")
"""Spawns, despawns, calls and messages. One order for all of them is what keeps a call within its actors' lives."""
EVENTS = ChannelSpec("events", Delivery.UNRELIABLE)
"""Unreliable calls and messages. From the server, each starts with how many messages the stream held before it."""

# The first byte of a message. Bit-packed records follow the first three, and MessagePack the others.
SPAWN = 0
DESPAWN = 1
UPDATE = 2  # A record too large for a datagram.
# 3 to 5 are in `calls.wire`.
PLAYERS_CAME = 6
PLAYERS_LEFT = 7
JOINED = 8
PLAYERS_STATUS = 9
BEAT = 10
AT = 11  # The low bits of the tick of the calls, messages and despawns that follow; one of them may be attached.
VANISH = 12  # As DESPAWN, for actors that have not ended: they have left the view, or the map has changed.

TICK_BITS = 40
BY_ID = 1 << TICK_BITS - 1
"""Set in the tick of an update that names actors by id, and not by slot."""
WAITING_BYTES = AT_BYTES = 3


@functools.lru_cache(maxsize=1)
def date_of(tick: int) -> bytes:
    """What goes before a message to give its tick. Every client of a tick is sent the same."""
    return (AT | tick % (1 << 8 * AT_BYTES) << 8).to_bytes(1 + AT_BYTES, "little")
