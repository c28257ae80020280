"""What a transport is."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence

Address = Hashable
"""Tells a transport's peers apart. Only the transport looks inside it."""


class Transport(ABC):
    """Moves datagrams, and never blocks. It says what it already gives, so that the layers above can leave that out.

    A client's transport has one peer, at the address `remote`.
    """

    url: str
    """On a server, where it listens, with the real port."""
    remote: Address = None
    encrypted = False
    """The link sees to its own privacy, and its addresses cannot be forged, so the cookie and Noise are left out."""
    reliable = False
    """The link loses nothing, so late packets are not resent."""
    max_payload_bytes = 65_000
    siblings: Sequence[Transport] = ()
    """Every listener of the same server, so that one can tell its clients of another."""
    fault = ""
    """On a client, why the link failed, if the transport knows."""

    @abstractmethod
    def receive(self, now: float) -> list[tuple[bytes, Address]]:
        """What has arrived. An empty datagram says that the link to that address is gone."""

    @abstractmethod
    def send(self, datagrams: Sequence[bytes], address: Address, now: float) -> None:
        """Send, or drop what cannot be sent: the layers above treat that as loss."""

    def forget(self, address: Address) -> None:  # noqa: B027
        """No connection uses this address any more."""

    def filenos(self) -> list[int]:
        """The sockets to wait on between ticks."""
        return []

    def next_due(self) -> float:
        """When `receive` should be called again although no socket is readable."""
        return float("inf")

    @abstractmethod
    def close(self) -> None:
        """Closing twice is safe."""
