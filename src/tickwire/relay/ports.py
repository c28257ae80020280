"""An end's UDP ports: one for each family, and spare ones for a router that picks its ports at random."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Container, Iterator

from tickwire.errors import TransportError
from tickwire.rate import RateLimit
from tickwire.transport import Address, Url
from tickwire.transport.base import Port
from tickwire.transport.hosts import is_this_machine
from tickwire.transport.machine import Machine, PortMapping

SPARES = 128
"""Fewer than the 256 files that macOS gives a program."""
SPARES_S = 12.0
SPARE_POLL_S = 0.02
GUESSES_PER_S = 500
"""For all of an end's peers together. Routers keep an entry for each."""
ADDRESSES_S = 2.0


class Ports:
    def __init__(self, machine: Machine, wrap: Callable[[Port], Port], may_map: bool, now: float) -> None:
        self._machine, self._wrap = machine, wrap
        self._mapper = machine.port_mapper() if may_map else None
        self._mapping: PortMapping | None = None
        self._public_host = ""
        self._hosts = "0.0.0.0", "::"
        self._main: dict[bool, Port | None] = {}
        """By whether it is IPv6. None if the machine has no such thing."""
        self._spares: list[Port] = []
        self._kept: list[Port] = []
        """Spares that a peer has found."""
        self._spares_until = self._poll_at = self._addresses_at = -math.inf
        self._addresses: list[str] = []
        self.guesses = RateLimit(GUESSES_PER_S, GUESSES_PER_S / 10, now)

    def suit(self, relay_host: str) -> None:
        """With a relay on this machine, nothing listens beyond it."""
        if not self._main and is_this_machine(relay_host):
            self._hosts = "127.0.0.1", "::1"

    @property
    def is_loopback(self) -> bool:
        return self._hosts[0] == "127.0.0.1"

    def main(self, host: str) -> Port | None:
        """The one from which to send to `host`."""
        is_ipv6 = ":" in host
        if is_ipv6 not in self._main:
            self._main[is_ipv6] = self._open(self._hosts[is_ipv6])
        return self._main[is_ipv6]

    def _open(self, host: str) -> Port | None:
        with contextlib.suppress(TransportError):
            return self._wrap(self._machine.open_port(Url("udp", host, 0)))
        return None

    def places(self, now: float) -> list[tuple[str, int]]:
        """Where they are, as this machine itself sees it, and where its router has mapped one."""
        if now >= self._addresses_at:
            self._addresses_at = now + ADDRESSES_S
            self._addresses = ["127.0.0.1"] if self.is_loopback else self._machine.addresses()
        own = [(host, port.local[1]) for host in self._addresses if (port := self.main(host)) is not None]
        return own if self.mapped is None else [self.mapped, *own]

    def map_at(self, public_host: str) -> None:
        """Ask the home's router for a mapping, if the game allows it. Another address may mean another router."""
        if self._mapper is None or self.is_loopback or ":" in public_host or public_host == self._public_host:
            return
        if self._mapping is not None:
            self._mapping.close()
        self._public_host, port = public_host, self.main(public_host)
        is_behind_router = public_host not in self._machine.addresses()
        self._mapping = self._mapper(port.local[1]) if port is not None and is_behind_router else None

    @property
    def mapped(self) -> tuple[str, int] | None:
        """The address is the one that the relay sees. The router's own word could send peers anywhere."""
        port = None if self._mapping is None else self._mapping.outside_port
        return None if port is None else (self._public_host, port)

    def spares(self, now: float) -> list[Port]:
        """They serve every peer, and are closed once none has asked for them for a while."""
        self._spares_until = now + SPARES_S
        while len(self._spares) + len(self._kept) < SPARES and (port := self._open(self._hosts[0])) is not None:
            self._spares.append(port)
        return self._spares + self._kept

    def keep(self, port: Port) -> None:
        if port in self._spares:
            self._spares.remove(port)
            self._kept.append(port)

    def close_unused(self, used: Callable[[], Container[Port]], now: float) -> None:
        if now >= self._spares_until and (self._spares or self._kept):
            needed = used()
            for port in (*self._spares, *(port for port in self._kept if port not in needed)):
                port.close()
            self._spares, self._kept = [], [port for port in self._kept if port in needed]

    def receive(self, now: float) -> Iterator[tuple[Port, list[tuple[bytes, Address]]]]:
        ports = self._watched()
        if self._spares and now >= self._poll_at:
            self._poll_at, ports = now + SPARE_POLL_S, ports + self._spares
        for port in ports:
            if arrivals := port.receive(now):
                yield port, arrivals

    def _watched(self) -> list[Port]:
        return [*filter(None, self._main.values()), *self._kept]

    def filenos(self) -> list[int]:
        return [fileno for port in self._watched() for fileno in port.filenos()]

    def next_due(self) -> float:
        return min((port.next_due() for port in self._watched()), default=math.inf)

    def close(self) -> None:
        if self._mapping is not None:
            self._mapping.close()
        for port in (*self._watched(), *self._spares):
            port.close()
        self._main, self._spares, self._kept = {False: None, True: None}, [], []
