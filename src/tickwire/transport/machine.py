"""A machine's own place in the network: bare UDP ports and its addresses. Relays, punching and discovery need these."""

from __future__ import annotations

import contextlib
import socket
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Protocol

from tickwire.transport.base import Port, Transport
from tickwire.transport.hosts import ip_of
from tickwire.transport.names import Lookup, SocketAddress
from tickwire.transport.url import Url

MAX_ADDRESSES = 4
"""Of IPv4. A developer's machine may have dozens, for containers."""
_FAR_AWAY = {socket.AF_INET: "192.0.2.1", socket.AF_INET6: "2001:db8::1"}


class Found(Protocol):
    """As a `Lookup`."""

    addresses: list[SocketAddress] | None
    fault: str


class Machine(ABC):
    """No emulated `Network` of an endpoint's own applies here. That goes around whatever is built on this."""

    @abstractmethod
    def open_port(self, url: Url) -> Port:
        """Bind a UDP port. Raises `TransportError`."""

    @abstractmethod
    def open(self, url: Url, is_server: bool) -> Transport:
        """Listen on a URL, or dial it."""

    @abstractmethod
    def look_up(self, host: str, port: int) -> Found: ...

    @abstractmethod
    def addresses(self) -> list[str]:
        """Those by which another machine might reach this one, the likeliest first."""


class SystemMachine(Machine):
    def __init__(self, opener: Callable[[Url, bool], Transport]) -> None:
        self._opener = opener

    def open_port(self, url: Url) -> Port:
        port = self._opener(url, True)
        assert isinstance(port, Port)
        return port

    def open(self, url: Url, is_server: bool) -> Transport:
        return self._opener(url, is_server)

    def look_up(self, host: str, port: int) -> Found:
        return Lookup(host, port)

    def addresses(self) -> list[str]:
        import psutil

        listed = (each for entries in psutil.net_if_addrs().values() for each in entries)
        four = [_default_source(socket.AF_INET), *(each.address for each in listed if each.family == socket.AF_INET)]
        # Of a machine's IPv6 addresses, its firewall lets answers in only to the one that it sends from.
        return _usable(four)[:MAX_ADDRESSES] + _usable([_default_source(socket.AF_INET6)])


def _default_source(family: socket.AddressFamily) -> str:
    """Connecting a UDP socket chooses its route, and sends nothing."""
    with contextlib.suppress(OSError), socket.socket(family, socket.SOCK_DGRAM) as sock:
        sock.connect((_FAR_AWAY[family], 9))
        return str(sock.getsockname()[0])
    return ""


def _usable(hosts: list[str]) -> list[str]:
    return [host for host in dict.fromkeys(hosts) if (ip := ip_of(host)) and not (ip.is_loopback or ip.is_link_local)]
