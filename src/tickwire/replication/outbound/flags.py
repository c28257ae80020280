"""Constants that several kernels share. They are kept apart so that each can hold them as C variables."""

OWED = 1
"""The client lacks the newest version, and none is on its way."""
MOVING = 2
"""The client has not been told that the actor came to rest."""
BUSY = 4
"""A record too large for a datagram is in the reliable stream. Later changes wait and merge."""
WAITING = 8
"""It has been owed since before this tick's survey, and the ledger's `waiting_since` says since when."""

# What a message in the reliable stream did to its slots.
SPAWNED, UPDATED, DESPAWNED = range(3)

MAX_RECORDS = 256
"""In one datagram."""

START, BITS, MADE_AT, COPIES = range(3, 7)
"""Words in a node of the encoder."""
WANT = 4
"""Words in a request to the encoder: an index, a baseline, a mask, and where the answer goes."""
BATCH = 64
"""Rows that are captured together."""
RUN = 256
"""Records that are packed between two looks at the budget."""

NEAR_BOOST = 15.0
"""How much more urgent the nearest actor is than the furthest."""

PART_BITS = 6
"""What the number of a part takes in a note of the meter."""
