"""Which addresses are on this machine's own networks, and how to reach all of them."""

from __future__ import annotations

from concurrent.futures import Future
from ipaddress import IPv4Address, IPv6Address

from tickwire.discovery.wire import PORT
from tickwire.transport import Platform
from tickwire.transport.machine import Interfaces
from tickwire.transport.names import SocketAddress

Ip = IPv4Address | IPv6Address
FRESH_S = 2.0
"""How long a list of interfaces is trusted. Cables are plugged in, and Wi-Fi connects, while a menu is open."""
_ALL_NODES = "ff02::1"
"""IPv6 has no broadcast. Every interface is in this group, so a server need not join it on each."""


class Neighbours:
    def __init__(self, platform: Platform) -> None:
        self._platform = platform
        self._interfaces = platform.machine.interfaces()
        self._listed_at = platform.clock()
        self._listing: Future[Interfaces] | None = None

    def refresh(self, now: float) -> None:
        """Windows can take longer than a frame to list them, so that is done on a thread."""
        if self._listing is None and now >= self._listed_at + FRESH_S:
            self._listed_at, self._listing = now, self._platform.executor.submit(self._platform.machine.interfaces)
        if self._listing is not None and self._listing.done():
            self._interfaces, self._listing = self._listing.result(), None

    def everyone(self) -> list[SocketAddress]:
        """Where to send a question. Not every system has broadcast on loopback, so it is also asked directly."""
        networks = [each.network for each in self._interfaces.addresses if each.version == 4]
        hosts = [str(each.broadcast_address) for each in networks if each.prefixlen < 31]
        hosts += [str(each.ip) for each in self._interfaces.addresses if each.ip.is_loopback]
        groups = [(_ALL_NODES, PORT, 0, scope) for scope in self._interfaces.scopes]
        return [*((host, PORT) for host in dict.fromkeys(hosts)), *groups]

    def is_own(self, ip: Ip) -> bool:
        return ip.is_loopback or any(each.ip == ip for each in self._interfaces.addresses)

    def is_near(self, ip: Ip) -> bool:
        """Whether it is one machine, and no router lies between it and this one."""
        return (ip.version == 6 and ip.is_link_local) or self.share_a_network(ip, ip)

    def share_a_network(self, one: Ip, other: Ip) -> bool:
        networks = (each.network for each in self._interfaces.addresses)
        return any(
            all(ip in each and (each.num_addresses <= 2 or ip != each.broadcast_address) for ip in (one, other))
            for each in networks
        )
