"""The relay's links, and the table by which it forwards between a host and that host's guests."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable, Hashable
from typing import Any

from tickwire.rate import RateLimit
from tickwire.relay.wire import FORWARD, HEADER_BYTES, MAX_DATAGRAM_BYTES, Behind, Message, Sealer, Seen
from tickwire.transport import Address, Transport, syscalls
from tickwire.transport.udp import UdpTransport

MESSAGES_PER_S = 20
BUSY_S = 0.0001
"""When a datagram comes this soon after the last, more are likely to be waiting."""
MAX_BURST = 64
PREPAID_BYTES = 8192
_AMPLE_BYTES = 16 * PREPAID_BYTES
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
    __slots__ = ("account", "address", "fileno", "header", "packed", "sock", "source", "to", "transport")

    def __init__(self, source: Link, target: Link, header: bytes) -> None:
        self.source, self.address, self.account = source, source.address, source.account
        self.packed = None if _raw(source.transport) is None else syscalls.pack(source.address)
        self.transport, self.header, self.sock = target.transport, header, _raw(target.transport)
        self.fileno = -1 if self.sock is None else self.sock.fileno()
        self.to: Any = target.address if self.sock is None else syscalls.pack(target.address)

    def send(self, datagram: bytes, now: float) -> None:
        if self.sock is None:
            self.transport.send([datagram], self.to, now)
        else:
            syscalls.send(self.sock, self.fileno, datagram, self.to)


def _raw(transport: Transport) -> Any:
    """Its socket, if `syscalls` can use it."""
    return transport.raw if isinstance(transport, UdpTransport) and sys.platform == "linux" else None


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
        return [each for each in arrivals if not self._take(each[0], each[1], False, now)]

    def _take(self, datagram: bytes, source: object, is_packed: bool, now: float) -> bool:
        route, size = self._routes.get(datagram[:HEADER_BYTES]), len(datagram)
        if route is None or source != (route.packed if is_packed else route.address):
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
        self, until: float, ports: dict[int, tuple[UdpTransport, Any]], epoll: Any, clock: Callable[[], float]
    ) -> tuple[Transport, list[tuple[bytes, Address]]] | None:
        """Sleep and forward, until that time or until there is anything else to do. Gives a datagram with no route.

        `ports` has each UDP port and its socket, by their number in `epoll`.
        """
        now, epoll_number = clock(), epoll.fileno()
        while now < until:
            number = syscalls.wait(epoll, epoll_number, until - now)
            before, now = now, clock()
            if number not in ports:
                break
            port, sock = ports[number]
            for _ in range(MAX_BURST if now - before < BUSY_S else 1):
                item = syscalls.receive(sock, number)
                if item is None:
                    break
                if not self._take(item[0], item[1], True, now):
                    # An empty one must not read as a lost link.
                    return port, [(item[0] or b"\0", syscalls.unpack(item[1]))]
        return None


def _header(end: Link, guest: Link) -> bytes:
    assert end.sealer is not None
    return _FORWARD + end.sealer.id + guest.guest_id
