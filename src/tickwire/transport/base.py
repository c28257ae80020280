"""What a transport is."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from typing import Any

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
    proves_addresses = False
    """Its addresses cannot be forged although it is not `encrypted`, so only the cookie is left out."""
    reliable = False
    """The link loses nothing, so late packets are not resent."""
    max_payload_bytes = 65_000
    overhead_bytes = 0
    """What it adds to each datagram."""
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

    def sender(self) -> Transport:
        """What `send` would only pass its datagrams on to, as things stand."""
        return self

    def payload_within(self, datagram_bytes: int) -> int:
        return min(datagram_bytes - self.overhead_bytes, self.max_payload_bytes)

    def forget(self, address: Address) -> None:  # noqa: B027
        """No connection uses this address any more."""

    def admit(self, address: Address, ticket: bytes) -> None:  # noqa: B027
        """The login at this address has passed, and both ends hold the secret `ticket`."""

    def shown(self, address: Address) -> Address:
        """As `login.address`."""
        return address

    def path_to(self, address: Address) -> str:
        """As `stats.path`."""
        return "direct"

    def filenos(self) -> list[int]:
        """The sockets to wait on between ticks."""
        return []

    def next_due(self) -> float:
        """When `receive` should be called again although no socket is readable."""
        return float("inf")

    @abstractmethod
    def close(self) -> None:
        """Closing twice is safe."""

    def abandon(self) -> None:
        """Close as a crash would, without a goodbye of its own."""
        self.close()


class Port(Transport):
    """A bare UDP port, whose addresses are those of `socket`."""

    @property
    @abstractmethod
    def local(self) -> tuple[Any, ...]: ...

    @abstractmethod
    def send_short(self, datagram: bytes, address: tuple[Any, ...], hops: int) -> None:
        """Send one that passes fewer than `hops` routers."""
