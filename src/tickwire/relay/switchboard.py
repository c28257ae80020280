"""The relay's links, and the table by which it forwards between a host and that host's guests."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable
from typing import Any

from tickwire.rate import RateLimit
from tickwire.relay.wire import FORWARD, HEADER_BYTES, MAX_DATAGRAM_BYTES, Behind, Message, Sealer, Seen
from tickwire.transport import Address, Transport
from tickwire.transport.udp import UdpTransport

MESSAGES_PER_S = 20
BUSY_S = 0.0001
"""When a datagram comes this soon after the last, more are likely to be waiting."""
PREPAID_BYTES = 8192
_AMPLE_BYTES = 16 * PREPAID_BYTES
_READ_BYTES = 2048
"""More than any datagram that is taken."""
_FORWARD = bytes([FORWARD])


class Account:
    """What one address holds."""

    __slots__ = ("bytes", "guests", "hosts", "links", "origin", "prepaid")

    def __init__(self, origin: Hashable, bytes_per_s: int, now: float) -> None:
        self.origin = origin
        self.bytes = RateLimit(bytes_per_s, max(bytes_per_s, MAX_DATAGRAM_BYTES), now)
        self.links = self.hosts = self.guests = self.prepaid = 0

    def pay(self, size_bytes: int, now: float) -> bool:
        """While the limit is far, it is asked for many datagrams at once."""
        if self.prepaid < size_bytes:
            if self.bytes.tokens < _AMPLE_BYTES:
                return self.bytes.allow(now, size_bytes)
            self.bytes.allow(now, PREPAID_BYTES)
            self.prepaid += PREPAID_BYTES
        self.prepaid -= size_bytes
        return True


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
    __slots__ = ("account", "address", "header", "sendto", "source", "to", "transport")

    def __init__(self, source: Link, target: Link, header: bytes) -> None:
        self.source, self.address, self.account = source, source.address, source.account
        self.transport, self.to, self.header = target.transport, target.address, header
        self.sendto: Any = target.transport.sendto if isinstance(target.transport, UdpTransport) else None

    def send(self, datagram: bytes, now: float) -> None:
        if self.sendto is None:
            self.transport.send([datagram], self.to, now)
            return
        try:  # noqa: SIM105
            self.sendto(datagram, self.to)
        except OSError:
            pass  # It is lost, as it might be anywhere on the way.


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
        return [each for each in arrivals if not self._take(each[0], each[1], now)]

    def _take(self, datagram: bytes, address: Address, now: float) -> bool:
        route, size = self._routes.get(datagram[:HEADER_BYTES]), len(datagram)
        if route is None or route.address != address:
            return False
        if not HEADER_BYTES < size <= MAX_DATAGRAM_BYTES:
            self.drops["malformed"] += 1
        elif route.account.pay(size, now):
            route.source.heard_at = now
            route.send(route.header + datagram[HEADER_BYTES:], now)
            self.datagrams += 1
            self.bytes += size
        else:
            self.drops["over_bytes"] += 1
        return True

    def forward_until(
        self, until: float, ports: dict[int, UdpTransport], poll: Any, clock: Callable[[], float]
    ) -> tuple[Transport, list[tuple[bytes, Address]]] | None:
        """Sleep and forward, until that time or until there is anything else to do. Gives what has no route.

        `ports` are by the numbers that `poll`, an `Epoll`'s, gives. A quiet relay wakes for each datagram with cold
        caches, so its time goes by how much code it touches. It does not even read on to find that no more are waiting.
        """
        now = clock()
        while now < until:
            ready, before, now = poll(until - now, 1), now, clock()
            port = ports.get(ready[0][0]) if ready else None
            if port is None:
                break
            if now - before < BUSY_S:
                rest = self.forward(port.receive(now), now)
            else:
                try:
                    datagram, address = port.recvfrom(_READ_BYTES)
                except OSError:
                    break
                rest = [] if self._take(datagram, address, now) else [(datagram, address)]
            if rest:
                return port, rest
        return None


def _header(end: Link, guest: Link) -> bytes:
    assert end.sealer is not None
    return _FORWARD + end.sealer.id + guest.guest_id
