"""A small HTTP server that is polled and never blocks: one request a connection, and upgrades to WebSocket."""

from __future__ import annotations

import itertools
import re
import selectors
import socket
import ssl
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import NamedTuple

from websockets.http11 import Request
from websockets.server import ServerProtocol

from tickwire.transport.names import SocketAddress
from tickwire.transport.tcp_socket import READ_BYTES, TcpSocket, listening_socket
from tickwire.transport.tls import TlsSocket
from tickwire.transport.waiting import new_selector
from tickwire.transport.web.framing import WebAddress, WebSocket
from tickwire.transport.web.links import MAX_MESSAGE_BYTES
from tickwire.transport.web.proxies import Proxies
from tickwire.transport.web.replies import Reply

REQUEST_S = 5.0
"""How long a connection has to make its request, TLS included."""
STALL_S = 10.0
"""How long a client may take nothing of a response."""
PARTING_S = 1.0
MAX_REQUEST_BYTES = 32 * 1024
MAX_GUESTS = 256
"""In each stage but an open WebSocket. When one more comes, the one nearest its deadline makes way."""
MAX_ACCEPTS = 32
CHUNK_BYTES = 64 * 1024
MAX_SERVED_BYTES = 1024 * 1024
"""Of files in one poll, so that downloads cannot keep the game from its tick."""
MIN_READ_BYTES = 2048
"""The WebSockets that have something to read share READ_BYTES in one poll, but each gets at least this."""
POLL_S = 0.005
BACKLOG = 512
_END_OF_HEAD = b"\r\n\r\n"
_CONTENT_LENGTH = re.compile(rb"\r\ncontent-length:[ \t]*(\d{1,18})[ \t]*(?=\r\n|\Z)", re.IGNORECASE)


class Call(NamedTuple):
    request: Request
    body: bytes
    socket: socket.socket
    """For asking who is at its other end, before the handler returns."""


Handler = Callable[[Call], Reply | Future[Reply] | None]
"""Returns None to make the connection a WebSocket. A future's reply goes out in the first poll after it is done."""


@dataclass(eq=False)
class _Guest:
    address: WebAddress
    socket: WebSocket
    protocol: ServerProtocol
    stage: _Stage | None = None
    unparsed: bytes = b""
    """A request that may have a body, until all of it is here."""
    promise: Future[Reply] | None = None
    wants_body: bool = True
    reply: Reply | None = None
    counted_bytes: int = 0
    """Of the request, so far; then of the reply, still to come."""
    events: int = selectors.EVENT_READ


class _Stage(dict[_Guest, float]):
    """Guests and their deadlines, soonest first."""

    def __init__(self, patience_s: float) -> None:
        self.patience_s = patience_s


class HttpServer:
    """It has `filenos` and `next_due`, so it can be one of a server's wakers."""

    def __init__(
        self,
        address: SocketAddress,
        ports: Sequence[int],
        handler: Handler,
        *,
        max_body_bytes: int = 0,
        tls: ssl.SSLContext | None = None,
        proxies: Proxies | None = None,
    ) -> None:
        """Listen on the host of `address`, at the first of `ports` that is free."""
        self._listener = listening_socket(address, ports, BACKLOG)
        self.address: SocketAddress = self._listener.getsockname()
        self.tls, self._proxies = tls, proxies
        self._handler, self._max_body_bytes = handler, max_body_bytes
        self._selector = new_selector()
        self._selector.register(self._listener, selectors.EVENT_READ)
        self._asking, self._fetching, self._parting = _Stage(REQUEST_S), _Stage(STALL_S), _Stage(PARTING_S)
        self._unanswered = _Stage(STALL_S)
        """WebSockets on which the server has never spoken."""
        self._promised = _Stage(STALL_S)
        self._stages = (self._asking, self._promised, self._fetching, self._parting, self._unanswered)
        self.sockets: dict[WebAddress, _Guest] = {}
        """The open WebSockets."""
        self._received: list[tuple[bytes, WebAddress]] = []
        self._serials = itertools.count(1)
        self._now = 0.0
        self._budget_bytes = 0

    def poll(self, now: float) -> list[tuple[bytes, WebAddress]]:
        """Serve what is waiting, and return the WebSockets' messages. An empty one says that its socket is gone."""
        if self._listener.fileno() < 0:
            return []
        self._now, self._budget_bytes = now, MAX_SERVED_BYTES
        ready = self._selector.select(0)
        for key, _ in ready:
            if key.data is None:
                self._accept()
            elif key.data.events:
                self._serve(key.data, max(READ_BYTES // len(ready), MIN_READ_BYTES))
        for guest in list(self._promised):
            if guest.promise is not None and guest.promise.done():
                self._answer(guest, guest.promise.result())
                self._serve(guest, MIN_READ_BYTES)
        for stage in self._stages:
            while stage and next(iter(stage.values())) <= now:
                self._drop(next(iter(stage)))
        received, self._received = self._received, []
        return received

    def send(self, address: WebAddress, messages: Iterable[bytes]) -> None:
        if (guest := self.sockets.get(address)) is not None:
            self._move(guest, None)
            guest.socket.send(messages)
            self._review(guest)

    def hang_up(self, address: WebAddress) -> None:
        if (guest := self.sockets.pop(address, None)) is not None:
            guest.socket.say_goodbye()
            self._move(guest, self._parting)
            self._review(guest)

    def _accept(self) -> None:
        for _ in range(MAX_ACCEPTS):
            try:
                sock, peer = self._listener.accept()
            except BlockingIOError:
                return
            except ConnectionError:
                continue
            except OSError:  # Out of file descriptors.
                if self._asking:
                    self._drop(next(iter(self._asking)))
                return
            protocol = ServerProtocol(max_size=MAX_MESSAGE_BYTES)
            address = WebAddress(peer[0], peer[1], next(self._serials))
            stream = TcpSocket(sock) if self.tls is None else TlsSocket(sock, self.tls)
            guest = _Guest(address, WebSocket(stream, protocol), protocol)
            self._selector.register(sock, guest.events, guest)
            self._move(guest, self._asking)

    def _serve(self, guest: _Guest, share_bytes: int) -> None:
        if guest.address in self.sockets:
            self._received += [(message, guest.address) for message in guest.socket.read(share_bytes) if message]
        elif guest.stage is self._asking:
            self._read_request(guest)
        else:
            guest.socket.stream.read()
        if guest.reply is not None:
            self._write_reply(guest, guest.reply)
        guest.socket.stream.flush()
        self._review(guest)

    def _read_request(self, guest: _Guest) -> None:
        data, protocol = guest.socket.stream.read(), guest.protocol
        guest.counted_bytes += len(data)
        if guest.counted_bytes > MAX_REQUEST_BYTES:
            self._answer(guest, Reply.of(f"the request is over {MAX_REQUEST_BYTES} bytes\n", 431))
            return
        body = b""
        if self._max_body_bytes:
            data, body = self._split_off_body(guest, data)
        protocol.receive_data(data)
        events = protocol.events_received()
        if protocol.handshake_exc is not None or len(events) > 1 or protocol.eof_sent:
            self._answer(guest, Reply.of("that is not an HTTP request that this server takes\n", 400))
        elif events and isinstance(request := events[0], Request):
            guest.wants_body = request.method != "HEAD"
            reply = self._handler(Call(request, body, guest.socket.stream.socket))
            if isinstance(reply, Reply):
                self._answer(guest, reply)
            elif reply is None:
                self._upgrade(guest, request)
            else:
                guest.promise = reply
                self._move(guest, self._promised)

    def _split_off_body(self, guest: _Guest, data: bytes) -> tuple[bytes, bytes]:
        """The head and the body, once both are here. The head loses its Content-Length, which the parser refuses."""
        guest.unparsed += data
        head, end, body = guest.unparsed.partition(_END_OF_HEAD)
        length = _CONTENT_LENGTH.search(head) if end else None
        size_bytes = int(length[1]) if length else 0
        if size_bytes > self._max_body_bytes:
            self._answer(guest, Reply.of(f"a request's body may have {self._max_body_bytes} bytes at most\n", 413))
        elif end and len(body) >= size_bytes:
            return _CONTENT_LENGTH.sub(b"", head, count=1) + end, body[:size_bytes]
        return b"", b""

    def _upgrade(self, guest: _Guest, request: Request) -> None:
        guest.protocol.send_response(guest.protocol.accept(request))
        guest.socket.flush()
        if guest.socket.is_open:
            if self._proxies is not None:
                guest.address = guest.address._replace(host=self._proxies.client_of(request, guest.address.host))
            self.sockets[guest.address] = guest
        self._move(guest, self._unanswered if guest.socket.is_open else self._parting)

    def _answer(self, guest: _Guest, reply: Reply) -> None:
        guest.reply, guest.counted_bytes = reply, reply.size_bytes if guest.wants_body and reply.status != 304 else 0
        guest.socket.stream.write(reply.head())
        self._move(guest, self._fetching)

    def _write_reply(self, guest: _Guest, reply: Reply) -> None:
        stream = guest.socket.stream
        while guest.counted_bytes and len(stream.unsent) < CHUNK_BYTES and self._budget_bytes > 0 and not stream.fault:
            try:
                chunk = reply.body.read(min(CHUNK_BYTES, guest.counted_bytes))
            except OSError:
                chunk = b""
            # A file that has shrunk ends early, which the client sees from Content-Length.
            guest.counted_bytes = guest.counted_bytes - len(chunk) if chunk else 0
            self._budget_bytes -= len(chunk)
            stream.write(chunk)
            stream.flush()
            self._move(guest, self._fetching)
        stream.flush()
        if not guest.counted_bytes and not stream.unsent:
            reply.body.close()
            guest.reply = None
            self._move(guest, self._parting)

    def _review(self, guest: _Guest) -> None:
        """Act on whatever state the last step left a connection in."""
        stream = guest.socket.stream
        if stream.fault is not None:
            self._drop(guest)
            return
        if guest.address in self.sockets and not guest.socket.is_open:
            self._lose(guest)
            self._move(guest, self._parting)
        if guest.stage is self._parting and not stream.unsent:
            stream.finish_writing()  # Closing now could reset the link before the client has read its answer.
        events = selectors.EVENT_READ | (selectors.EVENT_WRITE if stream.unsent or guest.reply else 0)
        if events != guest.events:
            guest.events = events
            self._selector.modify(stream.socket, events, guest)

    def _move(self, guest: _Guest, stage: _Stage | None) -> None:
        if guest.stage is not None:
            del guest.stage[guest]
        guest.stage = stage
        if stage is not None:
            stage[guest] = self._now + stage.patience_s
            if len(stage) > MAX_GUESTS:
                self._drop(next(iter(stage)))

    def _lose(self, guest: _Guest) -> None:
        if self.sockets.pop(guest.address, None) is not None:
            self._received.append((b"", guest.address))

    def _drop(self, guest: _Guest) -> None:
        self._lose(guest)
        self._move(guest, None)
        if guest.reply is not None:
            guest.reply.body.close()
        guest.events = 0
        self._selector.unregister(guest.socket.stream.socket)
        guest.socket.stream.close()

    def filenos(self) -> list[int]:
        if self._listener.fileno() < 0:
            return []
        if hasattr(self._selector, "fileno"):  # epoll and kqueue stand for all their sockets, the writable too.
            return [self._selector.fileno()]
        return [key.fd for key in self._selector.get_map().values()]

    def next_due(self) -> float:
        if self._received:
            return self._now
        if self._fetching and not hasattr(self._selector, "fileno"):
            return self._now + POLL_S
        return min((next(iter(stage.values())) for stage in self._stages if stage), default=float("inf"))

    def close(self) -> None:
        if self._listener.fileno() >= 0:
            for guest in [key.data for key in self._selector.get_map().values() if key.data]:
                if guest.address in self.sockets:
                    guest.socket.say_goodbye()
                self._drop(guest)
            self._selector.close()
            self._listener.close()
