"""A client's transport while the name of its server is being looked up."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from tickwire.errors import ConfigError, TransportError
from tickwire.transport.base import Address, Transport
from tickwire.transport.names import Lookup, SocketAddress, dialable
from tickwire.transport.url import Url

MAX_EARLY = 64
"""Datagrams that wait for the link to open."""
POLL_S = 0.005

Opener = Callable[[SocketAddress], Transport]


def open_when_found(url: Url, kind: type[Transport], opener: Opener) -> Transport:
    """The transport of this `kind` that `opener` makes for the host's address, or a stand-in until that is known."""
    if not url.port:
        raise ConfigError(f"cannot connect to port 0 in {url}; a server's real port is in its `urls`")
    lookup = Lookup(url.host, url.port)
    return opener(dialable(lookup.wait())) if lookup.is_immediate else Resolving(url, kind, lookup, opener)


class Resolving(Transport):
    """Its peer's address is the name and the port throughout. A name that is not found reads as a lost link."""

    def __init__(self, url: Url, kind: type[Transport], lookup: Lookup, opener: Opener) -> None:
        self.url, self.remote = str(url), (url.host, url.port)
        self.encrypted, self.reliable, self.max_payload_bytes = kind.encrypted, kind.reliable, kind.max_payload_bytes
        self.inner: Transport | None = None
        self._lookup: Lookup | None = lookup
        self._opener = opener
        self._early: list[bytes] = []
        self._now = 0.0

    def receive(self, now: float) -> list[tuple[bytes, Address]]:
        self._now = now
        if self._lookup is not None and self._lookup.addresses is not None:
            lookup, self._lookup = self._lookup, None
            try:
                self.inner = self._opener(dialable(lookup.wait()))
            except TransportError as error:
                self.fault = str(error)
                return [(b"", self.remote)]
            self.inner.send(self._early, self.inner.remote, now)
            self._early = []
        if self.inner is None:
            return []
        received = self.inner.receive(now)
        self.fault, peer = self.inner.fault, self.inner.remote
        return [(datagram, self.remote if source == peer else source) for datagram, source in received]

    def send(self, datagrams: Sequence[bytes], address: Address, now: float) -> None:
        if self.inner is None:
            self._early += datagrams[: MAX_EARLY - len(self._early)]
        else:
            self.inner.send(datagrams, self.inner.remote if address == self.remote else address, now)

    def filenos(self) -> list[int]:
        return [] if self.inner is None else self.inner.filenos()

    def next_due(self) -> float:
        if self._lookup is not None:
            return self._now + POLL_S
        return float("inf") if self.inner is None else self.inner.next_due()

    def close(self) -> None:
        self._lookup = None
        if self.inner is not None:
            self.inner.close()
