"""A TCP connection that never blocks, with or without TLS."""

from __future__ import annotations

import contextlib
import socket
import ssl

from tickwire.errors import TransportError
from tickwire.transport.names import Lookup, SocketAddress, family_of
from tickwire.transport.url import Url

READ_BYTES = 64 * 1024
_STILL_CONNECTING = 10057, 57
"""ENOTCONN on Windows and on macOS, where Linux says to try again."""


class Stream:
    def __init__(self, sock: socket.socket, tls: ssl.SSLContext | None = None, server_name: str | None = None) -> None:
        """`server_name` is given on the side that dials."""
        sock.setblocking(False)
        with contextlib.suppress(OSError):
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket = sock
        self.unsent = bytearray()
        self.fault: str | None = None
        """Why it has ended."""
        self.established = tls is None
        """Nothing may be written before this."""
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self.tls = tls.wrap_bio(self._incoming, self._outgoing, server_name is None, server_name) if tls else None

    def read(self, most_bytes: int = READ_BYTES) -> bytes:
        try:
            data = self.socket.recv(most_bytes)
            if not data:
                self._end("the other side closed the connection")
        except OSError as error:
            self._fail(error)
            data = b""
        return data if self.tls is None else self._decrypt(self.tls, data)

    def _decrypt(self, tls: ssl.SSLObject, data: bytes) -> bytes:
        self._incoming.write(data)
        parts = []
        try:
            if not self.established:
                tls.do_handshake()
                self.established = True
            while part := tls.read(READ_BYTES):
                parts.append(part)
            self._end("the other side closed the connection")
        except ssl.SSLWantReadError:
            pass
        except ssl.SSLError as error:
            self._end(f"TLS failed: {getattr(error, 'verify_message', None) or error.reason}")
        self.unsent += self._outgoing.read()
        return b"".join(parts)

    def write(self, data: bytes) -> None:
        """Queue it for `flush`. The owner bounds `unsent`."""
        if data and self.fault is None:
            if self.tls is not None:
                self.tls.write(data)
                data = self._outgoing.read()
            self.unsent += data

    def flush(self) -> int:
        """Return how many bytes the system took."""
        try:
            count = self.socket.send(self.unsent) if self.unsent else 0
        except OSError as error:
            self._fail(error)
            return 0
        del self.unsent[:count]
        return count

    def _fail(self, error: OSError) -> None:
        if not isinstance(error, BlockingIOError) and error.errno not in _STILL_CONNECTING:
            self._end(error.strerror or str(error))

    def _end(self, fault: str) -> None:
        self.fault = self.fault or fault

    def finish_writing(self) -> None:
        with contextlib.suppress(OSError):
            self.socket.shutdown(socket.SHUT_WR)

    def close(self) -> None:
        self.flush()
        with contextlib.suppress(OSError):
            self.socket.recv(READ_BYTES)  # With data unread, the system would reset the link and drop what is queued.
        self.socket.close()
        self._end("closed")


def listening_socket(url: Url) -> socket.socket:
    address = Lookup(url.host, url.port).wait()
    try:
        sock = socket.create_server(address, family=family_of(address), backlog=512)
    except OSError as error:
        raise TransportError(f"cannot listen on {url.at_port(url.port)}: {error.strerror}") from None
    sock.setblocking(False)
    return sock


def dial(url: Url, address: SocketAddress, tls: ssl.SSLContext | None) -> Stream:
    try:
        stream = Stream(socket.socket(family_of(address)), tls, url.host)
    except OSError as error:
        raise TransportError(f"cannot connect to {url}: {error.strerror}") from None
    try:
        stream.socket.connect(address)
    except OSError as error:
        stream._fail(error)
    return stream
