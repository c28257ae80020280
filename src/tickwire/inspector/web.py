"""The inspector's site. It has a thread of its own, so that it answers while the game is stuck."""

from __future__ import annotations

import socket
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import parse_qsl, quote

import msgspec

from tickwire.errors import TransportError
from tickwire.inspector import local_user
from tickwire.inspector.access import Access, RequestError
from tickwire.logs import get_logger
from tickwire.transport import secrecy, waiting
from tickwire.transport.names import Lookup, dialable
from tickwire.transport.web.http import Call, HttpServer
from tickwire.transport.web.replies import Reply, header

MAX_ANSWERING = 32
"""Requests that are worked on at once. Each has a thread, which mostly waits for the game's."""
MAX_BODY_BYTES = 4096
LONGEST_WAIT_S = 60.0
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
        self,
        host: str,
        ports: Sequence[int],
        token: str | None,
        answer: Callable[[Request], Response],
        is_only_metrics: bool = False,
        front_page: Callable[[], Response] | None = None,
    ) -> None:
        """`front_page` is shown even to a browser that is refused, so it must hold no figures."""
        self._front_page = front_page
        name = "the metrics server" if is_only_metrics else "the inspector"
        try:
            self._http = HttpServer(Lookup(host, 0).wait(), ports, self._take, max_body_bytes=MAX_BODY_BYTES)
        except TransportError as error:
            raise TransportError(f"{name} {error}") from None
        self.access, self._answer = Access(self._http.address[0], token, is_only_metrics), answer
        address, port = dialable(self._http.address)[:2]
        self.url = f"http://[{address}]:{port}/" if ":" in address else f"http://{address}:{port}/"
        _log.info("%s is at %s%s", name, self.url, ", behind a token" if self.access.token else "")
        if self.access.token:
            secrecy.keep(self.access.token)
            self.url += f"?token={quote(self.access.token, safe='')}"
        self._workers: list[threading.Thread] = []
        self._bell, self._is_closing = _Bell(), False
        self._thread = threading.Thread(None, self._serve, "tickwire inspector", daemon=True)
        self._thread.start()

    def _serve(self) -> None:
        while not self._is_closing:
            self._http.poll(time.monotonic())
            left_s = max(self._http.next_due() - time.monotonic(), 0.0)
            waiting.wait([self._http, self._bell], min(left_s, LONGEST_WAIT_S))
            self._bell.clear()

    def _take(self, call: Call) -> Reply | Future[Reply]:
        try:
            request = self._admit(call)
        except RequestError as error:
            is_for_page = call.request.method == "GET" and call.request.path.partition("?")[0] == "/"
            if is_for_page and self._front_page is not None:
                return _reply(self._front_page()._replace(status=error.status))
            return _reply(failure(error.status, str(error)))
        except OSError:  # The caller has hung up, so there is no telling who it was.
            return _reply(failure(403, "the connection has ended"))
        self._workers = [worker for worker in self._workers if worker.is_alive()]
        if len(self._workers) >= MAX_ANSWERING:
            return _reply(failure(503, f"the inspector is working on {MAX_ANSWERING} requests already"))
        promise: Future[Reply] = Future()
        self._workers.append(threading.Thread(None, self._work, "tickwire inspector", (request, promise), daemon=True))
        self._workers[-1].start()
        return promise

    def _admit(self, call: Call) -> Request:
        request, (path, _, query_text) = call.request, call.request.path.partition("?")
        query = dict(parse_qsl(query_text))
        token = query.get("token", (header(request, "Authorization") or "").removeprefix("Bearer "))
        token = token.replace(" ", "+")  # No token has a space, but a + that is pasted into an address reads as one.
        # The metrics are only totals, and Prometheus runs as a user of its own.
        is_allowed_user = path == "/metrics" or (self.access.token is None and local_user.is_own(call.socket))
        self.access.check(token, header(request, "Host") or "", header(request, "Origin"), is_allowed_user)
        # A form on another site can post anything but this type.
        content_type = (header(request, "Content-Type") or "").partition(";")[0].strip().lower()
        if request.method == "POST" and content_type != "application/json":
            raise RequestError(415, "send the body with Content-Type: application/json")
        return Request(request.method, path, query, call.body)

    def _work(self, request: Request, promise: Future[Reply]) -> None:
        try:
            response = self._answer(request)
        except RequestError as error:
            response = failure(error.status, str(error))
        except Exception:
            _log.exception("the inspector could not answer %s", request.path)
            response = failure(500, "the inspector failed; the server's log has the traceback")
        promise.set_result(_reply(response))
        self._bell.ring()

    def close(self) -> None:
        self._is_closing = True
        self._bell.ring()
        self._thread.join()
        self._http.close()
        for worker in self._workers:
            worker.join(1.0)
        self._bell.close()


class _Bell:
    """A waker that any thread can ring."""

    def __init__(self) -> None:
        self._ear, self._rope = socket.socketpair()
        self._ear.setblocking(False)
        self._rope.setblocking(False)

    def ring(self) -> None:
        with suppress(OSError):
            self._rope.send(b"!")

    def clear(self) -> None:
        with suppress(BlockingIOError):
            self._ear.recv(4096)

    def filenos(self) -> list[int]:
        return [self._ear.fileno()]

    def next_due(self) -> float:
        return float("inf")

    def close(self) -> None:
        self._ear.close()
        self._rope.close()


def _reply(response: Response) -> Reply:
    reply = Reply.of(response.body, response.status, response.content_type)
    reply.headers |= {
        "Content-Security-Policy": f"{response.policy}; frame-ancestors 'none'",
        "Cache-Control": "no-store",
        "Referrer-Policy": "same-origin",
        **({"WWW-Authenticate": "Bearer"} if response.status == 401 else {}),
    }
    return reply
