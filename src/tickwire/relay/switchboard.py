"""The relay's links, and the table by which it forwards between a host and that host's guests."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable

from tickwire.rate import RateLimit
from tickwire.relay.wire import FORWARD, HEADER_BYTES, MAX_DATAGRAM_BYTES, Behind, Message, Sealer, Seen
from tickwire.transport import Address, Transport

MESSAGES_PER_S = 20
_FORWARD = bytes([FORWARD])


class Account:
    """What one address holds."""

    __slots__ = ("bytes", "guests", "hosts", "links", "origin")

    def __init__(self, origin: Hashable, bytes_per_s: int, now: float) -> None:
        self.origin = origin
        self.bytes = RateLimit(bytes_per_s, max(bytes_per_s, MAX_DATAGRAM_BYTES), now)
        self.links = self.hosts = self.guests = 0


class Link:
    """A host or a guest, at an address where it has proved to receive. At another address it must begin again."""

    def __init__(self, transport: Transport, address: Address, account: Account, sealer: Sealer | None, now: float):
        self.transport, self.address, self.account = transport, address, account
        self.sealer = sealer
        """None for a page."""
        self.heard_at = self.came_at = now
        self.messages = RateLimit(MESSAGES_PER_S, 2 * MESSAGES_PER_S, now)
        self.role = ""
        """"host" or "guest", once it has been let in as one."""
        self.code = ""
        """A host's own, or the last that a guest was allowed to try."""
        self.seen: Seen | None = None
        self.mark = b""
        self.guest_id = b""
        self.host: Link | None = None
        self.guests: dict[bytes, Link] = {}
        self.key = self.run = b""
        self.slot = 0
        self.router = Behind.UNKNOWN
        self.has_left = self.has_lingered = False

    def tell(self, message: Message, now: float) -> None:
        if self.sealer is not None:
            self.transport.send([self.sealer.seal(message)], self.address, now)


class _Route:
    __slots__ = ("address", "allow", "header", "send", "source", "to")

    def __init__(self, source: Link, target: Link, header: bytes) -> None:
        self.source, self.address, self.allow = source, source.address, source.account.bytes.allow
        self.send, self.to, self.header = target.transport.send, target.address, header


class Switchboard:
    def __init__(self) -> None:
        self._routes: dict[bytes, _Route] = {}
        """By the header that a datagram comes with. Its link id is known to nobody off the path."""
        self.datagrams = self.bytes = 0
        self.drops: Counter[str] = Counter()

    def connect(self, guest: Link, host: Link) -> None:
        if guest.host is host:
            return
        self.disconnect(guest)
        if (former := host.guests.get(guest.guest_id)) is not None:
            self.disconnect(former)
        guest.host, host.guests[guest.guest_id] = host, guest
        if guest.sealer is not None:
            up, down = _header(guest, guest), _header(host, guest)
            self._routes[up], self._routes[down] = _Route(guest, host, down), _Route(host, guest, up)

    def disconnect(self, guest: Link) -> None:
        host, guest.host = guest.host, None
        if host is not None:
            del host.guests[guest.guest_id]
            if guest.sealer is not None:
                del self._routes[_header(guest, guest)], self._routes[_header(host, guest)]

    def forward(self, arrivals: list[tuple[bytes, Address]], now: float) -> list[tuple[bytes, Address]]:
        """Send on what has a route, and return the rest."""
        rest, find, count, total = [], self._routes.get, 0, 0
        for datagram, address in arrivals:
            route, size = find(datagram[:HEADER_BYTES]), len(datagram)
            if route is None or route.address != address:
                rest.append((datagram, address))
            elif not HEADER_BYTES < size <= MAX_DATAGRAM_BYTES:
                self.drops["malformed"] += 1
            elif route.allow(now, size):
                route.source.heard_at = now
                route.send([route.header + datagram[HEADER_BYTES:]], route.to, now)
                count += 1
                total += size
            else:
                self.drops["over_bytes"] += 1
        self.datagrams += count
        self.bytes += total
        return rest


def _header(end: Link, guest: Link) -> bytes:
    assert end.sealer is not None
    return _FORWARD + end.sealer.id + guest.guest_id
