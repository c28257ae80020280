"""How a channel is declared."""

import enum
from dataclasses import dataclass


class Delivery(enum.IntEnum):
    RELIABLE = 0
    """Once and in order, across a resume too."""
    UNRELIABLE = 1
    """At most once, whole or not at all."""
    NEWEST = 2
    """As `UNRELIABLE`, and never after a later message."""
    TRACKED = 3
    """As `UNRELIABLE`, in one datagram, and the sender learns whether it was accepted."""


class Priority(enum.IntEnum):
    URGENT = 0
    """Never held back by congestion control. For a trickle only: inputs, clock samples."""
    NORMAL = 1
    BACKGROUND = 2
    """Sent when no other channel is waiting."""


@dataclass(frozen=True)
class ChannelSpec:
    """One of a service's channels. A stalled channel does not hold up another, and there is no order between them."""

    name: str
    delivery: Delivery = Delivery.RELIABLE
    priority: Priority = Priority.NORMAL
    before_login: bool = False
    """Whether a connection that holds no seat may use it."""
