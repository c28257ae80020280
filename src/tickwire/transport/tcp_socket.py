"""A TCP connection that never blocks. Bulk's frames, WebSocket and HTTP all run on it."""

from __future__ import annotations

import contextlib
import errno
import os
import selectors
import socket
import sys
from collections.abc import Sequence

from tickwire.errors import TransportError
from tickwire.transport.names import SocketAddress, family_of

READ_BYTES = 64 * 1024
PEER_CLOSED = "closed by the peer"
_WORDS = {
    errno.EADDRINUSE: "Address already in use",
    errno.ECONNREFUSED: "Connection refused",
    errno.ECONNRESET: "Connection reset by peer",
    errno.EHOSTUNREACH: "No route to host",
    errno.ENETUNREACH: "Network is unreachable",
    errno.ETIMEDOUT: "Connection timed out",
}
"""On Windows, `os.strerror` knows none of a socket's errors."""


class TcpSocket:
    established = True
    """Nothing may be written before this. Only TLS has to wait."""

    def __init__(self, sock: socket.socket) -> None:
        sock.setblocking(False)
        with contextlib.suppress(OSError):  # Some systems refuse this on a socket that was reset already.
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket = sock
        self.unsent = bytearray()
        self.fault: str | None = None
        """Why it has ended."""
        self._is_connecting = False

    def connect(self, address: SocketAddress) -> None:
        """Start connecting. If that fails, now or later, it sets `fault`."""
        try:
            self.socket.connect(address)
        except BlockingIOError:
            self._is_connecting = True
        except OSError as error:
            self._fail(error)

    def _is_connected(self) -> bool:
        """Only Linux lets `recv` and `send` tell a connection that is under way from one that has failed."""
        if self._is_connecting and self.fault is None:
            with getattr(selectors, "PollSelector", selectors.SelectSelector)() as selector:
                selector.register(self.socket, selectors.EVENT_WRITE)
                has_outcome = bool(selector.select(0))
            if has_outcome and (code := self.socket.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)):
                self._fail(OSError(code, os.strerror(code)))
            elif has_outcome:
                self._is_connecting = False
        return not self._is_connecting

    def read(self, most_bytes: int = READ_BYTES) -> bytes:
        if self._is_connected():
            try:
                if data := self.socket.recv(most_bytes):
                    return data
                self._end(PEER_CLOSED)
            except OSError as error:
                self._fail(error)
        return b""

    def write(self, data: bytes) -> None:
        """Queue it for `flush`. The owner bounds `unsent`."""
        if self.fault is None:
            self.unsent += data

    def flush(self) -> None:
        if self.unsent and self._is_connected():
            try:
                del self.unsent[: self.socket.send(self.unsent)]
            except OSError as error:
                self._fail(error)

    def _fail(self, error: OSError) -> None:
        if not isinstance(error, BlockingIOError):
            self._end(words_for(error))

    def _end(self, fault: str) -> None:
        self.fault = self.fault or fault

    def finish_writing(self) -> None:
        with contextlib.suppress(OSError):
            self.socket.shutdown(socket.SHUT_WR)

    def close(self) -> None:
        """Closing twice is safe."""
        self._end("closed")
        self.flush()
        with contextlib.suppress(OSError):
            self.socket.recv(READ_BYTES)  # With data unread, the system would reset the link and drop what is queued.
        self.socket.close()


def new_socket(address: SocketAddress, buffer_bytes: int | None = None) -> socket.socket:
    """The buffers are set before connecting, because the window's scale is agreed then. Accepted sockets inherit."""
    try:
        sock = socket.socket(family_of(address), socket.SOCK_STREAM)
    except OSError as error:
        raise TransportError(f"cannot open a TCP socket for {address[0]}: {words_for(error)}") from None
    sock.setblocking(False)
    if sock.family == socket.AF_INET6:
        sock.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 1)
    if buffer_bytes is not None:
        for option in (socket.SO_RCVBUF, socket.SO_SNDBUF):
            with contextlib.suppress(OSError):
                sock.setsockopt(socket.SOL_SOCKET, option, buffer_bytes)
    return sock


def listening_socket(
    address: SocketAddress, ports: Sequence[int], backlog: int, buffer_bytes: int | None = None
) -> socket.socket:
    """On the host of `address`, at the first of `ports` that is free; 0 stands for any."""
    for port in ports:
        sock = new_socket(address, buffer_bytes)
        try:
            # Windows reuses an address unasked, and there the option would let others take a port in use.
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, sys.platform != "win32")
            sock.bind((address[0], port, *address[2:]))
            sock.listen(backlog)
            return sock
        except OSError as error:
            sock.close()
            failure = words_for(error)
    raise TransportError(f"cannot listen on {address[0]}, port {ports[0]}, for TCP: {failure}")


def words_for(error: OSError) -> str:
    return _WORDS.get(error.errno or 0) or error.strerror or str(error)
