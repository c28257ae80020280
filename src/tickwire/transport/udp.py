"""UDP sockets."""

from __future__ import annotations

import contextlib
import errno
import socket
import sys
from collections.abc import Sequence
from typing import Any

from tickwire.errors import ConfigError, TransportError
from tickwire.transport import syscalls
from tickwire.transport.base import Address, Port, Transport
from tickwire.transport.names import Lookup, SocketAddress, family_of
from tickwire.transport.resolving import open_when_found
from tickwire.transport.tcp_socket import words_for
from tickwire.transport.url import Url

BUFFER_BYTES = 4 * 1024 * 1024
MAX_DRAIN = 8192
"""Datagrams read in one call, so that a flood cannot keep the game from its tick."""
IS_NATIVE = syscalls.is_available()
_READ_BYTES = 16_384
_UDP_GRO = 104
_MAX_SEGMENTS = 64
_MAX_BATCH_BYTES = 60_000


class UdpTransport(Port):
    def __init__(self, sock: socket.socket, url: Url, remote: Address = None) -> None:
        self._socket = sock
        self.url, self.remote = str(url), remote
        self._is_native = self._batching = IS_NATIVE
        self.errors = 0
        self._has_heard = self._is_refused = False

    @classmethod
    def listen(cls, url: Url) -> UdpTransport:
        """`?ports=10` tries that many ports, counting up, until one is free."""
        tries = url.options("ports").get("ports", "1")
        if not tries.isdecimal() or not 1 <= int(tries) <= 65536 - url.port:
            raise ConfigError(f"{url}: ports= must be a count of ports to try, not {tries!r}")
        address = Lookup(url.host, url.port).wait()
        sock = _open(url, address)
        for port in range(url.port, url.port + int(tries)):
            try:
                sock.bind((address[0], port, *address[2:]))
                return cls(sock, url.at_port(sock.getsockname()[1]))
            except OSError as error:
                failure = error
        sock.close()
        advice = (
            "; pick another port, or add ?ports=10 to try the next ones" if failure.errno == errno.EADDRINUSE else ""
        )
        raise TransportError(f"cannot listen on {url}: {words_for(failure)}{advice}")

    @classmethod
    def connect(cls, url: Url) -> Transport:
        url.options()
        return open_when_found(url, cls, lambda address: cls.towards(url, address))

    @classmethod
    def towards(cls, url: Url, address: SocketAddress) -> UdpTransport:
        """A client's, once the address of `url` is known."""
        sock = _open(url, address)
        try:
            # Not connect()ed, so that the source address follows the route when the machine changes networks.
            sock.bind((address[0] if address[0] in ("127.0.0.1", "::1") else "", 0))
        except OSError as error:
            sock.close()
            raise TransportError(f"cannot connect to {url}: {error.strerror}") from None
        if IS_NATIVE:
            with contextlib.suppress(OSError):  # A tick's datagrams may then cross the kernel as one.
                sock.setsockopt(socket.IPPROTO_UDP, _UDP_GRO, 1)
        return cls(sock, url, address)

    @property
    def raw(self) -> socket.socket:
        """For `syscalls`."""
        return self._socket

    @property
    def local(self) -> SocketAddress:
        address: SocketAddress = self._socket.getsockname()
        return address

    def receive(self, now: float) -> list[tuple[bytes, Address]]:
        received: list[tuple[bytes, Address]] = []
        for _ in range(MAX_DRAIN):
            try:
                if not self._read(received) or len(received) >= MAX_DRAIN:
                    break
            except BlockingIOError:
                break
            except OSError:
                # Windows reports a peer's closed port here, and an oversized datagram. Others are still waiting.
                self.errors += 1
                if self._socket.fileno() < 0:
                    break
        if received:
            self._has_heard = True
        elif self._is_refused:
            # Once the server has been heard, a refusal is only loss: the machine may be changing networks.
            received = [] if self._has_heard else [(b"", self.remote)]
        self._is_refused = False
        return received

    def _read(self, received: list[tuple[bytes, Address]]) -> bool:
        """Whether more may be waiting."""
        if self._is_native:
            return syscalls.receive_many(self._socket.fileno(), received)
        datagram, address = self._socket.recvfrom(_READ_BYTES)
        received.append((datagram or b"\0", address))  # Anyone can send an empty one, so it must not mean a lost link.
        return True

    def send(self, datagrams: Sequence[bytes], address: Any, now: float) -> None:
        run = list(datagrams)
        start, count = 0, len(run)
        while start < count:
            end = _end_of_run(run, start) if self._batching and count - start > 1 else start + 1
            try:
                if self._is_native:
                    syscalls.send_run(self._socket.fileno(), run, start, end, address)
                else:
                    self._socket.sendto(run[start], address)
            except OSError as error:
                if end - start > 1 and error.errno in (errno.EIO, errno.EINVAL, errno.ENOPROTOOPT, errno.EOPNOTSUPP):
                    self._batching = False  # This kernel or network card cannot segment.
                    continue
                self.errors += 1
                if address == self.remote and not isinstance(error, BlockingIOError):
                    self.fault, self._is_refused = _refusal(error), True
            else:
                self.fault = ""
            start = end

    def send_short(self, datagram: bytes, address: SocketAddress, hops: int) -> None:
        is_ipv6 = self._socket.family == socket.AF_INET6
        option = (socket.IPPROTO_IPV6, socket.IPV6_UNICAST_HOPS) if is_ipv6 else (socket.IPPROTO_IP, socket.IP_TTL)
        with contextlib.suppress(OSError):
            usual = self._socket.getsockopt(*option)
            self._socket.setsockopt(*option, hops)
            self.send([datagram], address, 0.0)
            self._socket.setsockopt(*option, usual)

    def filenos(self) -> list[int]:
        return [self._socket.fileno()]

    def close(self) -> None:
        self._socket.close()


def _end_of_run(datagrams: list[bytes], start: int) -> int:
    """The kernel cuts a batch into equal parts, of which only the last may be shorter."""
    size = len(datagrams[start])
    limit = min(len(datagrams), start + min(_MAX_SEGMENTS, _MAX_BATCH_BYTES // size))
    end = start + 1
    while end < limit and len(datagrams[end]) == size:
        end += 1
    return end + 1 if end < limit and len(datagrams[end]) < size else end


def _refusal(error: OSError) -> str:
    words = f"this machine refused to send: {error.strerror or error}"
    if sys.platform == "darwin" and error.errno == errno.EHOSTUNREACH:
        # Since macOS 15, this is also what a program gets that has not been let onto the local network.
        words += "; allow this program in System Settings, Privacy & Security, Local Network"
    return words


def _open(url: Url, address: SocketAddress) -> socket.socket:
    family = family_of(address)
    try:
        sock = socket.socket(family, socket.SOCK_DGRAM)
    except OSError as error:
        raise TransportError(f"cannot use the host of {url}: {error}") from None
    sock.setblocking(False)
    if family == socket.AF_INET6:
        # The default differs between systems. To serve both families, listen on a URL for each.
        sock.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 1)
    for option in (socket.SO_RCVBUF, socket.SO_SNDBUF):
        with contextlib.suppress(OSError):
            sock.setsockopt(socket.SOL_SOCKET, option, BUFFER_BYTES)
    return sock
