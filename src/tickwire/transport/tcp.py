"""TCP sockets. Each frame follows its length in four bytes, big-endian, whose top bit marks a control frame."""

from __future__ import annotations

import contextlib
import errno
import os
import socket
import sys
from collections import deque
from collections.abc import Sequence
from typing import Any

from tickwire.errors import TransportError
from tickwire.transport.names import SocketAddress
from tickwire.transport.stream import Frame, Listener, Stream

QUEUE_BYTES = 64 * 1024
"""What may wait outside the system's buffer. It is little, so that an urgent payload can still go first."""
_HEADER_BYTES = 4
_CONTROL = 1 << 31


class TcpStream(Stream):
    def __init__(self, sock: socket.socket) -> None:
        self._socket = sock
        sock.setblocking(False)
        with contextlib.suppress(OSError):  # Some systems refuse this on a socket that was reset already.
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._unsent: deque[memoryview] = deque()
        self._unsent_bytes = 0
        self._header: int | None = None
        self._unread = b""

    @classmethod
    def connect(cls, address: tuple[Any, ...], buffer_bytes: int) -> TcpStream:
        """Start connecting to a numeric address. If that fails, the stream ends."""
        stream = cls(_open(address, buffer_bytes))
        try:
            stream._socket.connect(address)
        except OSError as error:
            stream._on_error(error)
        return stream

    def send(self, frame: Frame, now: float) -> None:
        if self.ended is None:
            header = len(frame.data) | (_CONTROL if frame.control else 0)
            self._unsent.append(memoryview(header.to_bytes(_HEADER_BYTES) + frame.data))
            self._unsent_bytes += len(self._unsent[-1])
            self.flush(now)

    def has_room(self) -> bool:
        return self.ended is None and self._unsent_bytes < QUEUE_BYTES

    def flush(self, now: float) -> None:
        while self._unsent:
            try:
                sent = self._socket.send(self._unsent[0])
            except OSError as error:
                self._on_error(error)
                return
            self._unsent_bytes -= sent
            if rest := self._unsent.popleft()[sent:]:
                self._unsent.appendleft(rest)

    def receive(self, now: float) -> Frame | None:
        if self._header is None:
            if (header := self._read(_HEADER_BYTES)) is None:
                return None
            self._header = int.from_bytes(header)
        size, control = self._header & ~_CONTROL, self._header >= _CONTROL
        if size > self.max_frame_bytes:
            self.close(f"a frame of {size} bytes is over the limit of {self.max_frame_bytes}")
        if (data := self._read(size)) is None:
            return None
        self._header = None
        return Frame(data, control)

    def _read(self, size: int) -> bytes | None:
        while self.ended is None and len(self._unread) < size:
            try:
                more = self._socket.recv(size - len(self._unread))
            except OSError as error:
                self._on_error(error)
                return None
            if not more:
                self.close("closed by the peer")
            self._unread += more
        data, self._unread = self._unread, b""
        return data if self.ended is None else None

    def _on_error(self, error: OSError) -> None:
        if error.errno == errno.ENOTCONN:
            # Windows and macOS say this both while connecting and after that has failed.
            if code := self._socket.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
                self.close(os.strerror(code))
        elif not isinstance(error, BlockingIOError):
            self.close(error.strerror or str(error))

    def close(self, why: str = "closed") -> None:
        self.ended = self.ended or why
        self._unsent.clear()
        self._socket.close()


class TcpListener(Listener):
    def __init__(self, address: SocketAddress, ports: Sequence[int], backlog: int, buffer_bytes: int) -> None:
        """Listen on the host of `address`, at the first of `ports` that is free; 0 stands for any."""
        failure = "no port was given"
        for port in ports:
            self._socket = _open(address, buffer_bytes)
            try:
                # Windows reuses an address unasked, and there the option would let others take a port in use.
                self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, sys.platform != "win32")
                self._socket.bind((address[0], port, *address[2:]))
                self._socket.listen(backlog)
            except OSError as error:
                self._socket.close()
                failure = str(error)
            else:
                self.port = self._socket.getsockname()[1]
                return
        raise TransportError(f"cannot listen for TCP on {address[0]}: {failure}")

    def accept(self) -> Stream | None:
        try:
            return TcpStream(self._socket.accept()[0])
        except OSError:  # None is waiting, one gave up, or descriptors have run out. The next update tries again.
            return None

    def close(self) -> None:
        self._socket.close()


def _open(address: tuple[Any, ...], buffer_bytes: int) -> socket.socket:
    """The buffers are set before connecting, because the window's scale is agreed then. Accepted sockets inherit."""
    family = socket.AF_INET6 if ":" in address[0] else socket.AF_INET
    try:
        sock = socket.socket(family, socket.SOCK_STREAM)
    except OSError as error:
        raise TransportError(f"cannot open a TCP socket: {error}") from None
    sock.setblocking(False)
    if family == socket.AF_INET6:
        sock.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 1)
    for option in (socket.SO_RCVBUF, socket.SO_SNDBUF):
        with contextlib.suppress(OSError):
            sock.setsockopt(socket.SOL_SOCKET, option, buffer_bytes)
    return sock
