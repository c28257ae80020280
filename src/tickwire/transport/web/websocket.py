"""WebSocket: each datagram is one binary message. The same port serves the browser client and a folder of files."""

from __future__ import annotations

import dataclasses
import hashlib
import json
import ssl
from collections.abc import Sequence
from typing import Any
from urllib.parse import parse_qsl

from websockets.client import ClientProtocol
from websockets.protocol import State
from websockets.uri import WebSocketURI

from tickwire.errors import ConfigError
from tickwire.transport.base import Address, Transport
from tickwire.transport.names import Lookup, SocketAddress
from tickwire.transport.resolving import MAX_EARLY, open_when_found
from tickwire.transport.tcp_socket import TcpSocket, new_socket
from tickwire.transport.tls import TlsSocket, trusting
from tickwire.transport.url import Url
from tickwire.transport.web import certificates
from tickwire.transport.web.folder import Folder
from tickwire.transport.web.framing import WebSocket
from tickwire.transport.web.http import POLL_S, Call, HttpServer
from tickwire.transport.web.links import CLIENT_FOLDER, EVERY_INTERFACE, MAX_MESSAGE_BYTES, OPENING_S, PAYLOAD_BYTES
from tickwire.transport.web.origins import Origins, host_of
from tickwire.transport.web.proxies import Proxies
from tickwire.transport.web.replies import Reply, header

CERTIFICATE_DAYS = 800
MAX_READS = 16


class WebSocketTransport(Transport):
    # Privacy is TLS's job, even on ws://: a proxy may add it, so the two ends cannot tell whether it is there.
    encrypted = True
    reliable = True
    max_payload_bytes = PAYLOAD_BYTES

    @classmethod
    def listen(cls, url: Url) -> WebSocketTransport:
        return _Listener(url)

    @classmethod
    def connect(cls, url: Url) -> Transport:
        tls = _client_tls(url)
        return open_when_found(url, cls, lambda address: _Dialled(url, address, tls))


class _Listener(WebSocketTransport):
    def __init__(self, url: Url) -> None:
        secure = url.scheme == "wss"
        options = url.options("static", "origins", "proxies", *(certificates.OPTIONS if secure else ()))
        self._origins = Origins(url, options.get("origins"))
        self._client = Folder(CLIENT_FOLDER)
        self._folder = Folder(options["static"]) if "static" in options else None
        self._certificates = certificates.Certificates(options, CERTIFICATE_DAYS) if secure else None
        tls = pin = None
        if self._certificates is not None:
            tls, pin = self._certificates.current.ssl_context(), self._certificates.current.pin
            if self._folder and self._certificates.files and self._folder.shows(self._certificates.files[-1]):
                raise ConfigError(f"the private key {self._certificates.files[-1]} is in the static folder; move it")
        proxies, address = Proxies(options.get("proxies")), Lookup(url.host, url.port).wait()
        self._http = HttpServer(address, [url.port], self._answer, tls=tls, proxies=proxies)
        self.url = str(dataclasses.replace(url.at_port(self._http.address[1]), key=pin))

    def _answer(self, call: Call) -> Reply | None:
        request = call.request
        (path, _, query), authority = request.path.partition("?"), header(request, "Host") or ""
        # A browser sends no Origin when a page fetches from its own server, so the client names it too.
        origin = header(request, "Origin") or dict(parse_qsl(query)).get("origin")
        refusal = self._origins.refusal(origin, authority)
        if request.method not in ("GET", "HEAD"):
            reply = Reply.of("this server takes only GET and HEAD\n", 405)
            reply.headers["Allow"] = "GET, HEAD"
        elif "Upgrade" in request.headers and "Sec-WebSocket-Key" in request.headers:
            return None if refusal is None else Reply.of(f"{refusal}\n", 403)
        elif path == "/tickwire.json":
            listing = json.dumps({"webtransport": self._webtransport_url(host_of(authority))})
            reply = Reply.of(f"{refusal}\n", 403) if refusal else Reply.of(listing, 200, "application/json")
            reply.headers["Access-Control-Allow-Origin"] = "*"  # A refused page may read why.
        elif path == "/tickwire.js":
            reply = self._client.reply(request)
            reply.headers["Access-Control-Allow-Origin"] = "*"
        elif self._folder is not None:
            reply = self._folder.reply(request)
        else:
            reply = Reply.of("this is a tickwire server; connect with WebSocket, or give it ?static=FOLDER\n", 426)
            reply.headers["Upgrade"] = "websocket"
        return reply

    def _webtransport_url(self, host: str) -> str | None:
        """Under the name by which the page reached this server, since that one is known to lead here."""
        for url in (Url.parse(sibling.url) for sibling in self.siblings):
            if url.scheme == "wt" and host:
                if host == "localhost":  # For QUIC, browsers try only one of its two addresses.
                    host = dict(zip(EVERY_INTERFACE, ("127.0.0.1", "::1"), strict=True)).get(url.host, url.host)
                return str(dataclasses.replace(url, host=host))
        return None

    def receive(self, now: float) -> list[tuple[bytes, Any]]:
        if self._certificates is not None and self._certificates.files and self._certificates.refresh(now):
            self._http.tls = self._certificates.current.ssl_context()
        return self._http.poll(now)

    def send(self, datagrams: Sequence[bytes], address: Any, now: float) -> None:
        self._http.send(address, datagrams)

    def forget(self, address: Any) -> None:
        self._http.hang_up(address)

    def filenos(self) -> list[int]:
        return self._http.filenos()

    def next_due(self) -> float:
        return self._http.next_due()

    def close(self) -> None:
        self._http.close()


class _Dialled(WebSocketTransport):
    def __init__(self, url: Url, address: SocketAddress, tls: ssl.SSLContext | None) -> None:
        self.url, self.remote, self._pin = str(url), address, url.key
        uri = WebSocketURI(url.scheme == "wss", url.host, url.port, url.path, "")
        self._protocol = ClientProtocol(uri, max_size=MAX_MESSAGE_BYTES)
        sock = new_socket(address)
        stream = TlsSocket(sock, tls, url.host) if url.scheme == "wss" else TcpSocket(sock)
        stream.connect(address)
        self._socket = WebSocket(stream, self._protocol)
        self._early: list[bytes] = []
        self._requested = self._ended = False
        self._deadline: float | None = None
        self._now = 0.0

    def receive(self, now: float) -> list[tuple[bytes, Address]]:
        if self._ended:
            return []
        self._now = now
        messages = self._socket.read()
        for _ in range(MAX_READS if messages else 0):
            messages += (more := self._socket.read())
            if not more:
                break
        if self._protocol.state is State.CONNECTING:
            self._open(now)
        elif self._early:
            self._socket.send(self._early)
            self._early = []
        received: list[tuple[bytes, Address]] = [(message, self.remote) for message in messages if message]
        self.fault = self.fault or self._failure()
        if self.fault:
            self.close()
            received.append((b"", self.remote))
        return received

    def _open(self, now: float) -> None:
        stream = self._socket.stream
        if self._deadline is None:
            self._deadline = now + OPENING_S
        if stream.established and not self._requested:
            shown = stream.peer_certificate if isinstance(stream, TlsSocket) else b""
            if self._pin is not None and hashlib.sha256(shown).digest() != self._pin:
                self.fault = certificates.WRONG_PIN
                return
            self._protocol.send_request(self._protocol.connect())
            self._socket.flush()
            self._requested, self._deadline = True, now + OPENING_S
        elif now > self._deadline:
            self.fault = f"the WebSocket did not open within {OPENING_S:g} s"

    def _failure(self) -> str:
        if self._protocol.handshake_exc is not None:
            return str(self._protocol.handshake_exc)
        if self._protocol.state in (State.CLOSING, State.CLOSED):
            return f"the WebSocket was closed: {self._protocol.close_rcvd or self._protocol.close_sent}"
        return self._socket.stream.fault or ""

    def send(self, datagrams: Sequence[bytes], address: Address, now: float) -> None:
        if self._protocol.state is State.CONNECTING:
            self._early += datagrams[: MAX_EARLY - len(self._early)]
        elif not self._ended:
            self._socket.send(datagrams)

    def filenos(self) -> list[int]:
        return [] if self._ended else [self._socket.stream.socket.fileno()]

    def next_due(self) -> float:
        busy = self._protocol.state is State.CONNECTING or self._socket.stream.unsent
        return self._now + POLL_S if busy and not self._ended else float("inf")

    def close(self) -> None:
        if not self._ended:
            self._ended = True
            self._socket.say_goodbye()
            self._socket.stream.close()


def _client_tls(url: Url) -> ssl.SSLContext | None:
    """None for ws://, and where the system is to judge the certificate."""
    if url.scheme == "ws":
        url.options()
        if url.key is not None:
            raise ConfigError(f"{url}: ws:// has no certificate for #key= to pin; use wss://, or leave it out")
        return None
    trusted = certificates.authorities(url.options("ca"))
    if url.key is None:
        return trusting(trusted.decode()) if trusted else None
    # The pin takes the place of an authority. It is checked before anything is sent.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context
