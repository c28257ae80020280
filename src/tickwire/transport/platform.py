"""Everything that an endpoint takes from the world outside: time, randomness, sockets and threads."""

from __future__ import annotations

import importlib
import os
import random
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import cached_property

from tickwire.errors import ConfigError, TransportError
from tickwire.transport.base import Port, Transport
from tickwire.transport.coroutines import Coroutines
from tickwire.transport.emulator import Conditions, Impaired, ImpairedPort
from tickwire.transport.file_limit import raise_file_limit
from tickwire.transport.hosts import ip_of
from tickwire.transport.machine import Machine, SystemMachine
from tickwire.transport.network import Network
from tickwire.transport.resolving import Resolving
from tickwire.transport.stream import Listener, Stream
from tickwire.transport.stream_emulator import ImpairedListener, ImpairedStream
from tickwire.transport.tcp import TcpListener, TcpStream
from tickwire.transport.udp import UdpTransport
from tickwire.transport.url import Url

SCHEMES = {
    "udp": "tickwire.transport.udp:UdpTransport",
    "ws": "tickwire.transport.web.websocket:WebSocketTransport",
    "wss": "tickwire.transport.web.websocket:WebSocketTransport",
    "wt": "tickwire.transport.web.webtransport:WebTransport",
    "steam": "tickwire.transport.steam:SteamTransport",
}
"""Each class has the classmethods `listen(url)` and `connect(url)`, and is imported when first used."""


class Platform(ABC):
    """Each server and client has its own. `Simulation` supplies virtual ones, which is what makes it exact."""

    clock: Callable[[], float]
    conditions: Conditions
    executor: Executor
    """For work that must not stall a tick."""
    has_udp = True
    strict = False
    """Whether an exception in the game's code is raised from `update`, rather than only logged."""

    @cached_property
    def machine(self) -> Machine:
        raise TransportError("this platform has no UDP ports")

    @abstractmethod
    def entropy(self, size_bytes: int) -> bytes: ...

    @abstractmethod
    def listen(self, url: Url) -> Transport: ...

    @abstractmethod
    def connect(self, url: Url) -> Transport: ...

    def impaired(self, transport: Transport, is_server: bool) -> Transport:
        """A transport that is built on the `machine`, behind this endpoint's emulated network."""
        return Impaired(transport, self.conditions, random.Random(self.entropy(16)), is_server)

    def impaired_port(self, port: Port, is_server: bool) -> Port:
        return ImpairedPort(port, self.conditions, random.Random(self.entropy(16)), is_server)

    def impaired_by_peer(self, transport: Transport) -> Transport:
        """For a server's that is built on impaired ports: it adds only the networks of single players."""
        own = Conditions()
        own.special = self.conditions.special
        return Impaired(transport, own, random.Random(self.entropy(16)), is_server=True)

    def listen_tcp(self, beside: Transport, ports: Sequence[int], backlog: int, buffer_bytes: int) -> Listener:
        """Listen on the host of a server's transport, at the first of `ports` that is free; 0 stands for any."""
        raise TransportError("this platform has no TCP")

    def connect_tcp(self, beside: Transport, port: int, buffer_bytes: int) -> Stream:
        """Start connecting to the machine that a client's transport talks to."""
        raise TransportError("this platform has no TCP")

    @abstractmethod
    def linger(self, step: Callable[[float], bool], patience_s: float, finish: Callable[[], None]) -> None:
        """Keep a closing endpoint going until `step(now)` returns False or patience runs out; then call `finish`."""

    def watch_over(self, on_beat: Callable[[], None], on_leave: Callable[[bool], None]) -> None:  # noqa: B027
        """For a page, whose program may be left without frames for long, or be left altogether."""

    def leave_note(self, key: str, note: str) -> None:  # noqa: B027
        """For this page's next load, if that is a reload."""

    def take_note(self, key: str) -> str | None:
        return None

    @cached_property
    def coroutines(self) -> Coroutines:
        return Coroutines(self.clock)

    def close(self) -> None:
        self.coroutines.close()
        self.executor.shutdown(wait=False, cancel_futures=True)


class SystemPlatform(Platform):
    def __init__(self, clock: Callable[[], float] | None = None, network: Network | None = None) -> None:
        self.clock = clock or time.perf_counter
        self.conditions = Conditions(network)
        self.executor = ThreadPoolExecutor(2, "tickwire")  # Its threads start with the first job.
        self._listeners: list[Transport] = []
        raise_file_limit()

    @cached_property
    def machine(self) -> Machine:
        return SystemMachine(self._open)

    def entropy(self, size_bytes: int) -> bytes:
        return os.urandom(size_bytes)

    def listen(self, url: Url) -> Transport:
        transport = self._open(url, is_server=True)
        self._listeners.append(transport)
        transport.siblings = self._listeners
        return self.impaired(transport, is_server=True)

    def connect(self, url: Url) -> Transport:
        return self.impaired(self._open(url, is_server=False), is_server=False)

    def listen_tcp(self, beside: Transport, ports: Sequence[int], backlog: int, buffer_bytes: int) -> Listener:
        # Here and below, looking up the name again would block, and might give another address.
        link = _unwrapped(beside)
        if not isinstance(link, UdpTransport):
            raise TransportError(f"{beside.url} has no IP address to listen on")
        listener = TcpListener(link.local, ports, backlog, buffer_bytes)
        return ImpairedListener(listener, self.conditions, buffer_bytes)

    def connect_tcp(self, beside: Transport, port: int, buffer_bytes: int) -> Stream:
        remote = _unwrapped(beside).remote
        if not (isinstance(remote, tuple) and ip_of(str(remote[0]))):
            raise TransportError(f"{beside.url} has no IP address to connect to")
        stream = TcpStream.connect((remote[0], port, *remote[2:]), buffer_bytes)
        return ImpairedStream(stream, self.conditions, buffer_bytes, is_server=False)

    def _open(self, url: Url, is_server: bool) -> Transport:
        if url.scheme not in SCHEMES:
            raise ConfigError(f"{url}: no transport speaks {url.scheme}://; there are {', '.join(SCHEMES)}, relay")
        module, _, name = SCHEMES[url.scheme].partition(":")
        cls = getattr(importlib.import_module(module), name)
        transport: Transport = cls.listen(url) if is_server else cls.connect(url)
        return transport

    def linger(self, step: Callable[[float], bool], patience_s: float, finish: Callable[[], None]) -> None:
        # Counted in real time, because the endpoint's own clock may be one that only its owner moves.
        started, base = time.perf_counter(), self.clock()
        try:
            while (waited_s := time.perf_counter() - started) < patience_s and step(base + waited_s):
                time.sleep(0.001)
        finally:
            finish()


def client_platform(clock: Callable[[], float] | None) -> Platform:
    if sys.platform == "emscripten":
        from tickwire.transport.browser import BrowserPlatform

        return BrowserPlatform(clock)
    return SystemPlatform(clock)


def _unwrapped(transport: Transport) -> Transport:
    while isinstance(transport, Impaired | Resolving) and transport.inner is not None:
        transport = transport.inner
    return transport
