"""The platform of a page, under Pyodide: the browser's own WebSocket, and no thread, socket or sleep."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import os
import time
from collections.abc import Callable, Sequence
from typing import Any

import js
from pyodide.ffi import JsException, create_proxy, to_js

from tickwire.errors import ConfigError, TransportError, UsageError
from tickwire.transport.base import Address, Transport
from tickwire.transport.emulator import Conditions
from tickwire.transport.inline import InlineExecutor
from tickwire.transport.platform import Platform
from tickwire.transport.resolving import MAX_EARLY
from tickwire.transport.url import Url
from tickwire.transport.web.links import OPENING_S, PAYLOAD_BYTES

BEAT_MS = 100
MAX_UNREAD = 65_536
MAX_UNSENT_BYTES = 4 * 1024 * 1024


class Heartbeat:
    """Calls its listeners ten times a second, even in a hidden tab.

    There a browser stops animation frames, and runs the page's timers as seldom as once a minute. It leaves a worker's
    alone. Where a page may start no worker, what arrives on a socket does instead.
    """

    def __init__(self) -> None:
        self.listeners: list[Callable[[], None]] = []
        self.leavers: list[Callable[[bool], None]] = []
        """Each is told whether the whole page is going."""
        self._beat = create_proxy(self.beat)
        js.setInterval(self._beat, BEAT_MS)
        with contextlib.suppress(AttributeError, JsException):
            script = js.Blob.new(to_js([f"setInterval(() => postMessage(0), {BEAT_MS})"]))
            self._worker = js.Worker.new(js.URL.createObjectURL(script))
            self._worker.onmessage = self._beat
        with contextlib.suppress(AttributeError):
            js.addEventListener("pagehide", create_proxy(self._leave))

    def beat(self, event: object = None) -> None:
        for listener in list(self.listeners):
            listener()

    def _leave(self, event: object) -> None:
        for leaver in list(self.leavers):
            leaver(True)

    def close_clients(self) -> None:
        """For the site's loader, once the game's function has ended."""
        for leaver in list(self.leavers):
            leaver(False)


heartbeat = functools.cache(Heartbeat)


class BrowserSocket(Transport):
    encrypted = True
    reliable = True
    max_payload_bytes = PAYLOAD_BYTES

    def __init__(self, url: Url) -> None:
        if url.key is not None or url.settings:
            raise ConfigError(f"{url}: the browser checks a server's certificate itself, so leave out ?... and #key=")
        self.url, self.remote = str(url), (url.host, url.port)
        try:
            self._socket = js.WebSocket.new(str(Url(url.scheme, url.host, url.port, url.path)))
        except JsException as error:
            raise TransportError(f"cannot connect to {url}: {error}. A page on https:// needs wss://") from None
        self._socket.binaryType = "arraybuffer"
        self._handlers = {name: create_proxy(getattr(self, f"_on_{name}")) for name in ("open", "message", "close")}
        for name, handler in self._handlers.items():
            self._socket.addEventListener(name, handler)
        self._early: list[bytes] | None = []
        self._arrived: list[tuple[bytes, Address]] = []
        self._opening_until: float | None = None

    def _on_open(self, event: Any) -> None:
        early, self._early = self._early or [], None
        self.send(early, self.remote, 0.0)

    def _on_message(self, event: Any) -> None:
        if len(self._arrived) >= MAX_UNREAD:
            self._lose("the page did not read what arrived")
        elif not isinstance(data := event.data, str) and (datagram := data.to_bytes()):
            self._arrived.append((datagram, self.remote))
        heartbeat().beat()

    def _on_close(self, event: Any) -> None:
        # A browser does not tell a page why.
        self._lose("the WebSocket was closed" if self._early is None else "it cannot be reached, or refuses this page")

    def _lose(self, why: str) -> None:
        self.fault = why
        self._arrived.append((b"", self.remote))
        self.close()

    def receive(self, now: float) -> list[tuple[bytes, Address]]:
        self._opening_until = self._opening_until or now + OPENING_S
        if self._early is not None and self._handlers and now > self._opening_until:
            self._lose(f"the WebSocket did not open within {OPENING_S:g} s")
        arrived, self._arrived = self._arrived, []
        return arrived

    def send(self, datagrams: Sequence[bytes], address: Address, now: float) -> None:
        if self._early is not None:
            self._early += datagrams[: MAX_EARLY - len(self._early)]
        elif self._handlers and self._socket.bufferedAmount > MAX_UNSENT_BYTES:
            self._lose("the server takes nothing")
        elif self._handlers:
            for datagram in datagrams:
                self._socket.send(to_js(datagram))

    def close(self) -> None:
        for name, handler in self._handlers.items():
            self._socket.removeEventListener(name, handler)
            asyncio.get_event_loop().call_soon(handler.destroy)  # It may be the one that is running.
        self._handlers = {}
        self._socket.close()


class BrowserPlatform(Platform):
    has_udp = False

    def __init__(self, clock: Callable[[], float] | None = None) -> None:
        self.clock = clock or time.perf_counter
        self.conditions, self.executor = Conditions(), InlineExecutor()
        self._watchers: tuple[Callable[[], None], Callable[[bool], None]] | None = None

    def entropy(self, size_bytes: int) -> bytes:
        return os.urandom(size_bytes)

    def listen(self, url: Url) -> Transport:
        raise UsageError("a page cannot be a server")

    def connect(self, url: Url) -> Transport:
        if url.scheme not in ("ws", "wss"):
            raise ConfigError(
                f"a page cannot dial {url.scheme}://; give it the server's ws:// or wss:// URL, or a relay's"
            )
        return self.impaired(BrowserSocket(url), is_server=False)

    def watch_over(self, on_beat: Callable[[], None], on_leave: Callable[[bool], None]) -> None:
        self._watchers = on_beat, on_leave
        heartbeat().listeners.append(on_beat)
        heartbeat().leavers.append(on_leave)

    def leave_note(self, key: str, note: str) -> None:
        with contextlib.suppress(AttributeError, JsException):  # The page may not be allowed to store anything.
            js.sessionStorage.setItem(key, note)

    def take_note(self, key: str) -> str | None:
        with contextlib.suppress(AttributeError, IndexError, JsException):
            note = js.sessionStorage.getItem(key)
            js.sessionStorage.removeItem(key)
            if isinstance(note, str) and js.performance.getEntriesByType("navigation")[0].type != "navigate":
                return note
        return None

    def linger(self, step: Callable[[float], bool], patience_s: float, finish: Callable[[], None]) -> None:
        end = self.clock() + patience_s

        def go_on() -> None:
            if not step(self.clock()) or self.clock() >= end:
                finish()
            else:
                asyncio.get_event_loop().call_later(0.01, go_on)

        go_on()

    def close(self) -> None:
        if self._watchers is not None:
            heartbeat().listeners.remove(self._watchers[0])
            heartbeat().leavers.remove(self._watchers[1])
            self._watchers = None
        super().close()
