"""A network inside one process, on virtual time and seeded randomness."""

from __future__ import annotations

import itertools
import random
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from tickwire.errors import TransportError
from tickwire.transport import memory_stream
from tickwire.transport.base import Address, Transport
from tickwire.transport.emulator import Conditions, DelayLine, Lane
from tickwire.transport.inline import InlineExecutor
from tickwire.transport.internet import Internet, MemoryMachine
from tickwire.transport.network import Network
from tickwire.transport.platform import Platform
from tickwire.transport.routers import Router
from tickwire.transport.stream import Listener, Stream
from tickwire.transport.url import Url


class Hub:
    """Joins in-memory endpoints by port. Whoever owns it moves `now`."""

    def __init__(self, seed: int = 0, now: float = 0.0) -> None:
        self.now = now
        self.seed = seed
        self.conditions = Conditions()
        """For every link whose client and server have no network of their own."""
        self.ports: dict[int, MemoryTransport] = {}
        self.listeners: dict[int, memory_stream.MemoryListener] = {}
        self.dialled_from: dict[Address, str] = {}
        """The public IP address behind a port that a `machine` has dialled from."""
        self.taps: list[Callable[[bytes, Address, Address], None]] = []
        """Each is shown every datagram as it is sent, with its source and destination."""
        self.lingering: list[tuple[Callable[[float], bool], Callable[[], float], Callable[[], None]]] = []
        self._serials = itertools.count()
        self._free_ports = itertools.count(40_000)

    @cached_property
    def internet(self) -> Internet:
        """For what needs IP addresses and routers."""
        return Internet(self)

    def random(self) -> random.Random:
        """A stream of its own for each user, so that a change in one does not shift the others."""
        return random.Random(f"{self.seed}/{next(self._serials)}")

    def bind(self, transport: MemoryTransport, port: int = 0) -> int:
        port = port or next(self._free_ports)
        if port in self.ports:
            raise TransportError(f"port {port} is already in use")
        self.ports[port] = transport
        return port

    def run_lingering(self) -> None:
        for entry in list(self.lingering):
            step, clock, finish = entry
            if not step(clock()):
                self.lingering.remove(entry)
                finish()


class MemoryTransport(Transport):
    def __init__(self, hub: Hub, conditions: Conditions, url: Url, is_server: bool, port: int = 0) -> None:
        self._hub, self._conditions, self._is_server = hub, conditions, is_server
        self.port = hub.bind(self, port)
        self.url = str(url.at_port(self.port) if is_server else url)
        self.remote = None if is_server else url.port
        self._incoming = DelayLine()
        self._up, self._down = Lane(hub.random(), False), Lane(hub.random(), True)

    def shown(self, address: Address) -> Address:
        return "127.0.0.1", address

    def rebind(self, port: int = 0) -> None:
        """Move to another port, as when a NAT forgets a mapping. What was on its way is lost."""
        self.close()
        self.port = self._hub.bind(self, port)
        self._incoming = DelayLine()

    def receive(self, now: float) -> list[tuple[bytes, Address]]:
        return self._incoming.take(self._hub.now)

    def send(self, datagrams: Sequence[bytes], address: Any, now: float) -> None:
        hub = self._hub
        for tap in hub.taps:
            for datagram in datagrams:
                tap(datagram, self.port, address)
        other = hub.ports.get(address)
        if other is None or hub.ports.get(self.port) is not self:
            return
        server, client = (self, other) if self._is_server else (other, self)
        network = client._conditions.default or server._conditions.of(client.port) or hub.conditions.default
        lane = client._down if self._is_server else client._up
        for datagram in datagrams:
            other._incoming.put(lane.arrivals(network, len(datagram), hub.now), datagram, self.port)

    def close(self) -> None:
        if self._hub.ports.get(self.port) is self:
            del self._hub.ports[self.port]


class _SeeingAddresses(Transport):
    """A listener that knows each peer by its home's IP address, and not by its port alone."""

    def __init__(self, inner: MemoryTransport, hub: Hub) -> None:
        self._inner, self._hub, self.url = inner, hub, inner.url

    def receive(self, now: float) -> list[tuple[bytes, Address]]:
        arrivals = self._inner.receive(now)
        return [(data, (self._hub.dialled_from.get(port, "127.0.0.1"), port)) for data, port in arrivals]

    def send(self, datagrams: Sequence[bytes], address: Any, now: float) -> None:
        self._inner.send(datagrams, address[1], now)

    def close(self) -> None:
        self._inner.close()


class MemoryPlatform(Platform):
    strict = True

    def __init__(
        self, hub: Hub, clock: Callable[[], float] | None = None, port: int = 0, router: Router | None = None
    ) -> None:
        """`port` is the one that a client sends from. `router` is that of the home where its `machine` stands."""
        self.hub = hub
        self.clock = clock or (lambda: hub.now)
        self.conditions = Conditions()
        self.executor = InlineExecutor()
        self.transports: list[MemoryTransport] = []
        self._rng = hub.random()
        self._port, self._router = port, router

    @cached_property
    def machine(self) -> MemoryMachine:
        return MemoryMachine(self.hub.internet, self._router, self.conditions, self._open_bare)

    def _open_bare(self, url: Url, is_server: bool) -> Transport:
        """Stands for TCP, which passes every router."""
        bare = Conditions(self.conditions.default and Network())
        transport = MemoryTransport(self.hub, bare, url, is_server, url.port if is_server else 0)
        if is_server:
            return _SeeingAddresses(transport, self.hub)
        self.hub.dialled_from[transport.port] = self.machine.public_ip
        return transport

    def entropy(self, size_bytes: int) -> bytes:
        return self._rng.randbytes(size_bytes)

    def listen(self, url: Url) -> Transport:
        self.transports.append(MemoryTransport(self.hub, self.conditions, url, True, url.port))
        return self.transports[-1]

    def connect(self, url: Url) -> Transport:
        self.transports = [MemoryTransport(self.hub, self.conditions, url, False, self._port)]
        return self.transports[0]

    def listen_tcp(self, beside: Transport, ports: Sequence[int], backlog: int, buffer_bytes: int) -> Listener:
        return memory_stream.MemoryListener(self.hub, self.conditions, ports)

    def connect_tcp(self, beside: Transport, port: int, buffer_bytes: int) -> Stream:
        def network(server: Conditions) -> Network | None:
            return self.conditions.default or server.of(self.transports[0].port) or self.hub.conditions.default

        return memory_stream.connect(self.hub, port, network, buffer_bytes)

    def linger(self, step: Callable[[float], bool], patience_s: float, finish: Callable[[], None]) -> None:
        # Virtual time costs nothing, so the goodbye may take as long as the connection allows.
        if step(self.clock()):
            self.hub.lingering.append((step, self.clock, finish))
        else:
            finish()
