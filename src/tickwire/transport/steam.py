"""Steam sockets: `steam://host:port` by IP address, and `steam://<Steam id>:port` peer to peer.

The library is loaded through ctypes, from the file that `TICKWIRE_GNS_LIBRARY` names. tickwire starts and stops the
open-source GameNetworkingSockets. The game starts Steamworks, because it has the app id; a server then uses the game
server's interface if that is started, and otherwise the user's. By IP address, a server's port 0 picks a free one. In
`steam://me:0`, the port is a virtual one. `login.address` is a `SteamAddress`.

Valve's library connects and encrypts, so tickwire leaves out its own encryption, and refuses a pinned key. Each
datagram is one unreliable message of at most 1,100 bytes. Acks, resending, pacing and resuming are tickwire's, as on
UDP, and the library's own rate limit is raised out of their way. The library has no socket to wait on, so `Server.run`
polls it every 2 ms.

These were tried outside CI, with GameNetworkingSockets at commit `e707b3a` (seven after v1.6.0), built with OpenSSL and
without ICE, on Debian 12, x86-64, over loopback. `pytest tests/transport -k steam` repeats the first two.

- The conformance suite that every transport must pass.
- A `Server` with one `Client` on `steam://` at 5% emulated loss and one on UDP: state, prediction, calls, a 60 kB
  message, the reason for closing, and a resume after an outage.
- A server in its own process with eight clients, on IPv4 and on IPv6. When the IPv4 server was killed, the client that
  was watched tried to resume, and then timed out.
- The sizes of the structures that ctypes declares, the offsets that it reads in a connection's info, and the option
  numbers, against that commit's headers.

The paths for Steamworks have run only against a mock, which checks which functions are called and with what.
"""

from __future__ import annotations

import ctypes
import ipaddress
import socket
from collections.abc import Sequence
from typing import Any, NamedTuple

from tickwire.errors import ConfigError, TransportError
from tickwire.transport import steam_api as api
from tickwire.transport.base import Address, Transport
from tickwire.transport.names import Lookup, SocketAddress
from tickwire.transport.resolving import open_when_found
from tickwire.transport.udp import MAX_DRAIN
from tickwire.transport.url import Url

POLL_S = 0.002
"""The library has no socket to wait on."""
MAX_STRANGERS = 256
"""Links on which the server has never spoken. The library would keep them alive for ever, so the oldest make way."""
_BATCH = 256
_OPEN_STATES = (api.CONNECTING, api.FINDING_ROUTE, api.CONNECTED)
_THIS_ACCOUNT = "me"


class SteamAddress(NamedTuple):
    """What `login.address` is on this transport."""

    connection: int
    host: str = ""
    """Empty for a peer behind a relay."""
    port: int = 0
    steam_id: int | None = None
    """Only if Steam vouches for it."""

    @classmethod
    def of(cls, connection: int, info: api.ConnectionInfo) -> SteamAddress:
        ip = ipaddress.IPv6Address(bytes(info.address.ipv6))
        vouched = info.identity.type == api.STEAM_ID and not info.flags & api.UNAUTHENTICATED
        host = "" if ip.is_unspecified else str(ip.ipv4_mapped or ip)
        return cls(connection, host, info.address.port, info.identity.steam_id if vouched else None)


class SteamTransport(Transport):
    """Each datagram is one unreliable message, so acks, resending and pacing are tickwire's own, as on UDP."""

    encrypted = True
    max_payload_bytes = api.PAYLOAD_BYTES

    def __init__(self, sockets: api.Sockets, url: Url, listener: int = 0) -> None:
        self._sockets, self._listener = sockets, listener
        self.url = str(url)
        self._poll_group = sockets.create_poll_group()
        self._links: dict[int, SteamAddress] = {}
        self._strangers: dict[int, None] = {}
        self._batch = (ctypes.POINTER(api.Message) * _BATCH)()
        self._polled_at = 0.0

    @classmethod
    def listen(cls, url: Url) -> SteamTransport:
        """`steam://me:0` listens peer to peer, and its `url` then has this account's Steam id."""
        sockets = _sockets_for(url, is_server=True)
        if _is_peer_to_peer(url):
            me = api.Identity()
            if not sockets.get_identity(me) or me.type != api.STEAM_ID:
                raise TransportError(f"cannot listen on {url}: Steam is not logged on yet")
            url = Url(url.scheme, str(me.steam_id), url.port)
            listener = sockets.listen_p2p(url.port, *sockets.options(True))
        else:
            host = Lookup(url.host, url.port).wait()[0]
            url = url.at_port(url.port or _free_port(host, url))
            listener = sockets.listen_ip(_ip_address(host, url.port), *sockets.options(True))
        if not listener:
            raise TransportError(f"cannot listen on {url}: the port is in use, or the address is not this machine's")
        return cls(sockets, url, listener)

    @classmethod
    def connect(cls, url: Url) -> Transport:
        sockets = _sockets_for(url, is_server=False)

        def by_ip(address: SocketAddress) -> Transport:
            connection = sockets.connect_ip(_ip_address(address[0], url.port), *sockets.options(False))
            return cls._dialled(sockets, url, connection)

        if not _is_peer_to_peer(url):
            return open_when_found(url, cls, by_ip)
        if url.host == _THIS_ACCOUNT or int(url.host) >= 2**64:
            raise ConfigError(f"cannot connect to {url}: it takes the host's Steam id, which is in its `urls`")
        host = api.Identity(api.STEAM_ID, 8, int(url.host))
        return cls._dialled(sockets, url, sockets.connect_p2p(host, url.port, *sockets.options(False)))

    @classmethod
    def _dialled(cls, sockets: api.Sockets, url: Url, connection: int) -> SteamTransport:
        if not connection:
            raise TransportError(f"cannot connect to {url}: Valve's library refused the address")
        transport = cls(sockets, url)
        transport.remote = transport._adopt(connection, sockets.info(connection))
        return transport

    def _adopt(self, connection: int, info: api.ConnectionInfo) -> SteamAddress:
        self._sockets.join_poll_group(connection, self._poll_group)
        self._links[connection] = SteamAddress.of(connection, info)
        return self._links[connection]

    def receive(self, now: float) -> list[tuple[bytes, Address]]:
        if not self._poll_group:
            return []
        self._polled_at = now
        # States first and messages second, so that a link's last words come before the news of its end.
        ended = self._follow_states()
        received = self._drain()
        for address in ended:
            self._drop(address.connection, linger=False)
            received.append((b"", address))
        return received

    def _follow_states(self) -> list[SteamAddress]:
        """Accept new links, and return those that have ended."""
        ended = []
        for connection in self._sockets.changed(self._listener) if self._listener else list(self._links):
            info = self._sockets.info(connection)
            if connection in self._links:
                if info.state not in _OPEN_STATES:
                    ended.append(self._links[connection])
            elif info.state == api.CONNECTING and self._sockets.accept(connection) == api.OK:
                self._adopt(connection, info)
                self._strangers[connection] = None
                if len(self._strangers) > MAX_STRANGERS:
                    self._drop(next(iter(self._strangers)), linger=False)
            else:
                self._sockets.close_connection(connection, 0, None, False)
        return ended

    def _drain(self) -> list[tuple[bytes, Address]]:
        received: list[tuple[bytes, Address]] = []
        for _ in range(MAX_DRAIN // _BATCH):
            count = self._sockets.receive(self._poll_group, self._batch, _BATCH)
            for pointer in self._batch[: max(count, 0)]:
                message = pointer.contents
                if message.size > 0 and message.connection in self._links:
                    received.append((ctypes.string_at(message.data, message.size), self._links[message.connection]))
                self._sockets.release(pointer)
            if count < _BATCH:
                break
        return received

    def send(self, datagrams: Sequence[bytes], address: Any, now: float) -> None:
        connection = address.connection
        if connection in self._links:
            self._strangers.pop(connection, None)
            for datagram in datagrams:
                self._sockets.send(connection, datagram, len(datagram), api.NO_NAGLE | api.USE_CURRENT_THREAD, None)

    def forget(self, address: Any) -> None:
        self._drop(address.connection, linger=True)

    def _drop(self, connection: int, linger: bool) -> None:
        self._strangers.pop(connection, None)
        if self._links.pop(connection, None) is None:
            return
        if linger:
            # The library lingers only for reliable data. An empty message of that kind holds the door for the rest.
            self._sockets.send(connection, b"", 0, api.RELIABLE | api.NO_NAGLE, None)
        self._sockets.close_connection(connection, 0, None, linger)

    def next_due(self) -> float:
        return self._polled_at + POLL_S

    def close(self) -> None:
        if not self._poll_group:
            return
        for connection in list(self._links):
            self._drop(connection, linger=True)
        if self._listener:
            self._sockets.close_listener(self._listener)
        self._sockets.destroy_poll_group(self._poll_group)
        self._poll_group = 0


def _is_peer_to_peer(url: Url) -> bool:
    return url.host == _THIS_ACCOUNT or (url.host.isdecimal() and len(url.host) >= 17)


def _sockets_for(url: Url, is_server: bool) -> api.Sockets:
    url.options()
    if url.key is not None:
        raise ConfigError(f"{url}: Steam does its own encryption, so #key= would pin nothing; leave it out")
    sockets = api.open_sockets(is_server)
    if _is_peer_to_peer(url) and not sockets.is_steamworks:
        raise ConfigError(f"{url}: peer to peer needs the Steamworks library, not the open-source one")
    return sockets


def _free_port(host: str, url: Url) -> int:
    """The library cannot listen on port 0."""
    try:
        with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, socket.SOCK_DGRAM) as probe:
            probe.bind((host, 0))
            return int(probe.getsockname()[1])
    except OSError as error:
        raise TransportError(f"cannot listen on {url}: {error.strerror}") from None


def _ip_address(host: str, port: int) -> api.IpAddress:
    packed = ipaddress.IPv6Address(host if ":" in host else f"::ffff:{host}").packed
    return api.IpAddress(tuple(packed), port)
