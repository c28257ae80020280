"""Frames on TCP. Each follows its length in four bytes, big-endian, whose top bit marks a control frame."""

from __future__ import annotations

import socket
from collections.abc import Sequence

from tickwire.transport.names import SocketAddress
from tickwire.transport.stream import Frame, Listener, Stream
from tickwire.transport.tcp_socket import TcpSocket, listening_socket, new_socket

QUEUE_BYTES = 64 * 1024
"""What may wait outside the system's buffer. It is little, so that an urgent payload can still go first."""
_HEADER_BYTES = 4
_CONTROL = 1 << 31


class TcpStream(Stream):
    def __init__(self, sock: socket.socket) -> None:
        self._socket = TcpSocket(sock)
        self._header: int | None = None
        self._unread = b""

    @classmethod
    def connect(cls, address: SocketAddress, buffer_bytes: int) -> TcpStream:
        """Start connecting. If that fails, the stream ends."""
        stream = cls(new_socket(address, buffer_bytes))
        stream._socket.connect(address)
        return stream

    def send(self, frame: Frame, now: float) -> None:
        header = len(frame.data) | (_CONTROL if frame.control else 0)
        self._socket.write(header.to_bytes(_HEADER_BYTES))
        self._socket.write(frame.data)
        self.flush(now)

    def has_room(self) -> bool:
        return self.ended is None and len(self._socket.unsent) < QUEUE_BYTES

    def flush(self, now: float) -> None:
        self._socket.flush()
        self._end_at_a_fault()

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
            if not (more := self._socket.read(size - len(self._unread))):
                self._end_at_a_fault()
                return None
            self._unread += more
        data, self._unread = self._unread, b""
        return data if self.ended is None else None

    def _end_at_a_fault(self) -> None:
        if self._socket.fault is not None:
            self.close(self._socket.fault)

    def close(self, why: str = "closed") -> None:
        if self.ended is None:
            self.ended = why
            self._socket.unsent.clear()
            self._socket.close()


class TcpListener(Listener):
    def __init__(self, address: SocketAddress, ports: Sequence[int], backlog: int, buffer_bytes: int) -> None:
        """Listen on the host of `address`, at the first of `ports` that is free; 0 stands for any."""
        self._socket = listening_socket(address, ports, backlog, buffer_bytes)
        self.port = self._socket.getsockname()[1]

    def accept(self) -> Stream | None:
        try:
            return TcpStream(self._socket.accept()[0])
        except OSError:  # None is waiting, one gave up, or descriptors have run out. The next update tries again.
            return None

    def close(self) -> None:
        self._socket.close()
