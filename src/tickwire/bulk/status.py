"""What can be learnt of payloads on their way."""

from __future__ import annotations

import enum
from collections.abc import Mapping
from dataclasses import dataclass


class Outcome(enum.StrEnum):
    PENDING = "pending"
    DELIVERED = "delivered"
    SUPERSEDED = "superseded"
    """A newer snapshot took its place."""
    CANCELLED = "cancelled"
    """By `cancel`, or because what the block belonged to is gone."""
    EXPIRED = "expired"
    """The peer answered on the main link for `expire_s`, and confirmed nothing of it."""
    REFUSED = "refused"
    """The server's handler declined the upload, failed or is missing, or the client is over its quota."""
    DROPPED = "dropped"
    """The peer is gone, or is being closed because too much was waiting for it."""


class Route(enum.StrEnum):
    WAITING = "waiting"
    """There is no socket, and payloads wait for one."""
    TCP = "tcp"
    MAIN_LINK = "main link"
    CLOSED = "closed"


@dataclass(eq=False)
class Transfer:
    """One payload to one peer. The sender's is kept up to date, and does not keep the payload's bytes alive."""

    id: int
    topic: str
    size_bytes: int
    received_bytes: int = 0
    """At the sender, as the peer last reported."""
    outcome: Outcome = Outcome.PENDING
    known_as: int | None = None
    """The peer's id for it, once delivered. For an upload, this is the authoritative id."""

    @property
    def progress(self) -> float:
        return self.received_bytes / self.size_bytes


@dataclass(frozen=True)
class Broadcast:
    """One block to every client."""

    id: int
    reached: bool
    """Whether any client could take it at once: it was authenticated, or had settled for the main link."""
    transfers: Mapping[int, Transfer]
    """By the id of each client's own player, for the clients that there were. Spectators only if `to=` named them."""

    @property
    def pending(self) -> int:
        """How many of them are still receiving it."""
        return sum(transfer.outcome is Outcome.PENDING for transfer in self.transfers.values())


@dataclass(frozen=True)
class Status:
    """The bulk channel to one peer, at one moment."""

    route: Route
    sending: tuple[Transfer, ...] = ()
    receiving: tuple[Transfer, ...] = ()
    tcp_bytes_sent: int = 0
    tcp_bytes_received: int = 0
    """Compressed chunks. Those on the main link are counted as its channel `bulk.chunks`."""
    sockets: int = 0
    """How many have been authenticated so far."""
    failure: str | None = None
    """Why there is no socket, where that is known."""
