"""The first byte of a letter, which MessagePack follows. `replication.wire` has the other values of that byte."""

CALL = 3
MESSAGE = 4
REPLY = 5

# The outcome in a reply.
ANSWERED = 0
REFUSED = 1
FAILED = 2
