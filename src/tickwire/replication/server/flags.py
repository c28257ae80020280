"""Constants that several kernels share. They are kept apart so that each can hold them as C variables."""

# The flags of a slot.
OWED = 1
"""The client lacks the newest version, and none is on its way."""
MOVING = 2
"""The client has not been told that the actor came to rest."""
BUSY = 4
"""A record too large for a datagram is in the reliable stream. Later changes wait and merge."""
WAITING = 8
"""It has been owed since before this tick's scan, and the ledger's `waiting_since` says since when."""
STALE = 16
"""Which parts the client is sent, and whether any of them changed, must be looked at again."""
SHARED = 32
"""Its news reaches the client in the editions of the `commons`, so the scan passes it by."""

# The marks of an actor.
NEWS = OWED | STALE
"""It has a version from this tick. The mark is the flag that its slots are to get."""
CONDITIONAL = 2
"""Not all clients are sent the same parts, or that has changed since the spawn."""
SPECIAL = 4
"""More than distance and ownership decides who sees it."""
UNBOUNDED = 8
"""Distance does not count."""
WANTED = 32
"""Since its last version, a client that takes shared records has held it."""
COMMON = 64
"""It is a member of the `commons`."""
BULKY = 128
"""It is too large to be one."""

# How an actor is gone.
ENDED, WITNESSED = 1, 2
"""Who may see its last state is judged when the tick is sent; or that was judged at the despawn."""
ABANDONED = 4
"""Beside either: it went because its owner left, which is no end to show."""

# What a message in the reliable stream did to its slots.
SPAWNED, UPDATED, DESPAWNED = range(3)

MAX_RECORDS = 256
"""In one datagram."""
SLOT_BITS = 26
"""What a slot takes in a word of cargo. The version has the rest."""
HELD_BITS = 32
"""How many versions back a client's acks are remembered."""
NEVER = 1 << 62
"""In place of the tick since which a slot's acks count, until its spawn is confirmed."""
REMEMBERED = 60
"""How many issues of the commons are."""
MAX_HEADER_BITS = 160
DATAGRAM_COST_BYTES = 45

BATCH = 64
"""Rows that are captured together."""
WAYS = 8
"""How many records of one actor the encoder can find again within a tick."""
RUN = 256
"""Records that are packed between two looks at the budget."""

NEAR_BOOST = 15.0
"""How much more urgent the nearest actor is than the furthest."""

PART_BITS = 6
"""What the number of a part takes in a note of the meter."""
