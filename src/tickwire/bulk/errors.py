"""What can be wrong with a payload."""

from tickwire.errors import ProtocolError, TickwireError


class PayloadError(TickwireError, ValueError):
    """A payload is empty, or is not made of bytes."""


class CorruptPayloadError(PayloadError, ProtocolError):
    """What a peer sent is not what it declared. The peer is closed."""
