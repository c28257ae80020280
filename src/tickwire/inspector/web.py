"""The inspector's HTTP server: a thread for each connection, and no knowledge of the game."""

from __future__ import annotations

import selectors
import socket
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from http.server import BaseHTTPRequestHandler
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, quote

import msgspec

from tickwire.errors import TransportError
from tickwire.inspector import local_user
from tickwire.inspector.access import Access, RequestError
from tickwire.logs import get_logger
from tickwire.transport import secrecy
from tickwire.transport.names import Lookup, family_of

MAX_CONNECTIONS = 32
MAX_BODY_BYTES = 4096
SILENCE_S = 20.0
_log = get_logger("tickwire.inspector")


class Request(NamedTuple):
    method: str
    path: str
    query: dict[str, str]
    body: bytes


class Response(NamedTuple):
    body: bytes
    content_type: str = "application/json"
    status: int = 200
    policy: str = "default-src 'none'"


def failure(status: int, text: str, **more: str) -> Response:
    return Response(msgspec.json.encode({"error": text.encode(errors="replace").decode(), **more}), status=status)


class Site:
    def __init__(
        self, host: str, ports: Sequence[int], token: str | None, answer: Callable[[Request], Response]
    ) -> None:
        self._listener = _listen(host, ports)
        address, port = self._listener.getsockname()[:2]
        self.access, self.answer = Access(address, token), answer
        address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
        self.url = f"http://[{address}]:{port}/" if ":" in address else f"http://{address}:{port}/"
        _log.info("the inspector is at %s%s", self.url, ", behind a token" if self.access.token else "")
        if self.access.token:
            secrecy.keep(self.access.token)
            self.url += f"?token={quote(self.access.token, safe='')}"
        self._connections: dict[socket.socket, threading.Thread] = {}
        self._stop_signal, self._stop_switch = socket.socketpair()
        self._acceptor = threading.Thread(target=self._accept, name="tickwire inspector", daemon=True)
        self._acceptor.start()

    def _accept(self) -> None:
        with selectors.DefaultSelector() as selector:
            selector.register(self._listener, selectors.EVENT_READ)
            selector.register(self._stop_signal, selectors.EVENT_READ)
            while all(key.fileobj is self._listener for key, _ in selector.select()):
                try:
                    connection, address = self._listener.accept()
                except OSError:  # The caller gave up, or the process has no descriptors left; then do not spin.
                    threading.Event().wait(0.05)
                    continue
                if len(self._connections) >= MAX_CONNECTIONS:
                    connection.close()
                    continue
                thread = threading.Thread(None, self._serve, "tickwire inspector", (connection, address), daemon=True)
                self._connections[connection] = thread
                thread.start()

    def _serve(self, connection: socket.socket, address: Any) -> None:
        try:
            with connection, suppress(OSError):
                _Handler(connection, address, self)  # type: ignore[arg-type]
        finally:
            del self._connections[connection]

    def close(self) -> None:
        self._stop_switch.close()
        self._acceptor.join()
        self._stop_signal.close()
        self._listener.close()
        for connection, thread in self._connections.copy().items():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
            thread.join(1.0)


def _listen(host: str, ports: Sequence[int]) -> socket.socket:
    address = Lookup(host, 0).wait()
    for port in ports:
        try:
            listener = socket.create_server((address[0], port, *address[2:]), family=family_of(address))
        except OSError as error:
            cause = error
        else:
            listener.setblocking(False)
            return listener
    raise TransportError(f"the inspector cannot listen on {host}, port {ports[0]}: {cause}")


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    timeout = SILENCE_S
    disable_nagle_algorithm = True
    server: Site  # type: ignore[assignment]

    def do_GET(self) -> None:
        try:
            response = self.server.answer(self._read())
        except RequestError as error:
            response = failure(error.status, str(error))
            self.close_connection = True  # Its body may be unread.
        except OSError:
            raise
        except Exception:
            _log.exception("the inspector could not answer %s", self.path.partition("?")[0])
            response = failure(500, "the inspector failed; the server's log has the traceback")
        self._write(response)

    do_POST = do_GET

    @cached_property
    def _is_own_user(self) -> bool:
        return self.server.access.token is None and local_user.is_own(self.connection)

    def _read(self) -> Request:
        headers, (path, _, query_text) = self.headers, self.path.partition("?")
        query = dict(parse_qsl(query_text))
        token = headers.get("Authorization", "").removeprefix("Bearer ") if "token" not in query else query["token"]
        # The metrics are only totals, and Prometheus runs as a user of its own.
        is_allowed_user = path == "/metrics" or self._is_own_user
        self.server.access.check(token, headers.get("Host", ""), headers.get("Origin"), is_allowed_user)
        length = headers.get("Content-Length", "0")
        if not (length.isdecimal() and len(length) < 10 and int(length) <= MAX_BODY_BYTES):
            raise RequestError(413, f"a request's body may have {MAX_BODY_BYTES} bytes at most")
        body = self.rfile.read(int(length))
        # A form on another site can post anything but this type.
        if self.command == "POST" and headers.get_content_type() != "application/json":
            raise RequestError(415, "send the body with Content-Type: application/json")
        return Request(self.command, path, query, body)

    def _write(self, response: Response) -> None:
        self.send_response_only(response.status)
        for name, value in {
            "Content-Type": response.content_type,
            "Content-Length": str(len(response.body)),
            "Content-Security-Policy": f"{response.policy}; frame-ancestors 'none'",
            "Cache-Control": "no-store",
            "Referrer-Policy": "same-origin",
            "X-Content-Type-Options": "nosniff",
            **({"WWW-Authenticate": "Bearer"} if response.status == 401 else {}),
            **({"Connection": "close"} if self.close_connection else {}),
        }.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(response.body)

    def log_message(self, format: str, *args: Any) -> None:
        """A request's line may hold the token, so it is not logged."""
