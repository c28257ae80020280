"""A machine's own place in the network: bare UDP ports and its addresses. Relays, punching and discovery need these."""

from __future__ import annotations

import contextlib
import socket
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from ipaddress import IPv4Interface, IPv6Interface, ip_address, ip_interface
from typing import NamedTuple, Protocol

from tickwire.errors import TransportError
from tickwire.transport.base import Port, Transport
from tickwire.transport.hosts import ip_of
from tickwire.transport.names import Lookup, SocketAddress
from tickwire.transport.udp import BUFFER_BYTES, UdpTransport
from tickwire.transport.url import Url

MAX_ADDRESSES = 4
"""Of IPv4. A developer's machine may have dozens, for containers."""
MAX_INTERFACES = 256
_FAR_AWAY = {socket.AF_INET: "192.0.2.1", socket.AF_INET6: "2001:db8::1"}


class Found(Protocol):
    """As a `Lookup`."""

    addresses: list[SocketAddress] | None
    fault: str


class PortMapping(Protocol):
    """A UDP port that the home's router passes on to this machine, from anyone, until it is closed."""

    @property
    def outside_port(self) -> int | None:
        """None unless the router has agreed."""

    def close(self) -> None: ...


class Interfaces(NamedTuple):
    addresses: list[IPv4Interface | IPv6Interface]
    """Each with its network. Loopback is among them."""
    scopes: list[int]
    """The numbers of the interfaces, by which IPv6 tells one link from another."""


class Machine(ABC):
    """No emulated `Network` of an endpoint's own applies here. That goes around whatever is built on this."""

    @abstractmethod
    def open_port(self, url: Url) -> Port:
        """Bind a UDP port. Raises `TransportError`."""

    @abstractmethod
    def open_local_port(self, url: Url) -> Port:
        """Bind a UDP port that may broadcast, and whose datagrams pass no router. Raises `TransportError`.

        Other programs may bind the same number, and each gets every broadcast.
        """

    @abstractmethod
    def interfaces(self) -> Interfaces:
        """Those that are up. Any thread may call this."""

    @abstractmethod
    def open(self, url: Url, is_server: bool) -> Transport:
        """Listen on a URL, or dial it."""

    @abstractmethod
    def look_up(self, host: str, port: int) -> Found: ...

    @abstractmethod
    def addresses(self) -> list[str]:
        """Those by which another machine might reach this one, the likeliest first."""

    @abstractmethod
    def port_mapper(self) -> Callable[[int], PortMapping]:
        """What asks for a mapping of a port, without blocking. Raises `MissingDependencyError`."""


class SystemMachine(Machine):
    def __init__(self, opener: Callable[[Url, bool], Transport]) -> None:
        self._opener = opener

    def open_port(self, url: Url) -> Port:
        port = self._opener(url, True)
        assert isinstance(port, Port)
        return port

    def open_local_port(self, url: Url) -> Port:
        try:
            with contextlib.ExitStack() as on_failure:
                family = socket.AF_INET6 if ":" in url.host else socket.AF_INET
                sock = on_failure.enter_context(socket.socket(family, socket.SOCK_DGRAM))
                for option in _local_options(family, is_shared=url.port != 0):
                    sock.setsockopt(*option, 1)
                if not url.port:  # Every server answers a broadcast at once.
                    with contextlib.suppress(OSError):
                        sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, BUFFER_BYTES)
                sock.setblocking(False)
                sock.bind((url.host, url.port))
                on_failure.pop_all()
        except OSError as error:
            raise TransportError(f"cannot listen on {url}: {error.strerror}") from None
        return UdpTransport(sock, url.at_port(sock.getsockname()[1]))

    def interfaces(self) -> Interfaces:
        import psutil

        addresses, scopes, down = [ip_interface("127.0.0.1/8")], [], set()
        with contextlib.suppress(OSError):  # As when an interface goes away meanwhile.
            down = {name for name, stats in psutil.net_if_stats().items() if not stats.isup}
        with contextlib.suppress(OSError):
            for name, entries in psutil.net_if_addrs().items():
                for each in entries:
                    if name not in down and each.family in (socket.AF_INET, socket.AF_INET6):
                        addresses.append(_with_network(each.address.partition("%")[0], each.netmask))
        with contextlib.suppress(OSError):
            scopes = [index for index, name in socket.if_nameindex() if name not in down]
        return Interfaces(addresses[:MAX_INTERFACES], scopes[:MAX_INTERFACES])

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

    def port_mapper(self) -> Callable[[int], PortMapping]:
        from tickwire.transport.upnp import UpnpMapping

        return lambda port: UpnpMapping(port, lambda: _default_source(socket.AF_INET))


def _local_options(family: socket.AddressFamily, is_shared: bool) -> list[tuple[int, int]]:
    """Each is set to 1."""
    if family == socket.AF_INET6:
        options = [(socket.IPPROTO_IPV6, name) for name in (socket.IPV6_V6ONLY, socket.IPV6_UNICAST_HOPS)]
    else:
        options = [(socket.SOL_SOCKET, socket.SO_BROADCAST), (socket.IPPROTO_IP, socket.IP_TTL)]
    if is_shared:
        options.append((socket.SOL_SOCKET, socket.SO_REUSEADDR))
        if sys.platform != "win32" and sys.platform != "linux":  # The BSDs, macOS among them, need both.
            options.append((socket.SOL_SOCKET, socket.SO_REUSEPORT))
    return options


def _with_network(address: str, mask: str | None) -> IPv4Interface | IPv6Interface:
    """Windows gives no mask for IPv6."""
    length = int(ip_address(mask)).bit_count() if mask else 64 if ":" in address else 32
    return ip_interface(f"{address}/{length}")


def _default_source(family: socket.AddressFamily) -> str:
    """Connecting a UDP socket chooses its route, and sends nothing."""
    with contextlib.suppress(OSError), socket.socket(family, socket.SOCK_DGRAM) as sock:
        sock.connect((_FAR_AWAY[family], 9))
        return str(sock.getsockname()[0])
    return ""


def _usable(hosts: list[str]) -> list[str]:
    return [host for host in dict.fromkeys(hosts) if (ip := ip_of(host)) and not (ip.is_loopback or ip.is_link_local)]
