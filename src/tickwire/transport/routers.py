"""Simulated routers, which translate addresses as RFC 4787 describes and as Linux does."""

from __future__ import annotations

import random
from dataclasses import KW_ONLY, dataclass
from typing import Literal, get_args

from tickwire.errors import ConfigError

Kind = Literal["full-cone", "address-restricted", "port-restricted", "symmetric"]
Passes = Literal["all", "relay", "none"]
Place = tuple[str, int]
FIRST_PORT, PORTS = 1024, 65_536
_TIDY_AT = 4096


@dataclass(eq=False, slots=True)
class Router:
    """A home's router in a `Simulation`. Those who are given the same object share a home. Change it at any time.

    The `kind` says who may send to a port that the router has opened: anyone (`"full-cone"`), a machine that was sent
    to (`"address-restricted"`), or only the very port that was sent to (`"port-restricted"`). A `"symmetric"` one
    also opens another port for each destination.
    """

    kind: Kind = "port-restricted"
    _: KW_ONLY
    behind: Router | None = None
    """Another router between this one and the internet, as a mobile carrier has."""
    keeps_ports: bool = True
    """Whether the port outside is the same as the one inside, while that is free. A symmetric router's never is."""
    drops_unasked: bool = True
    """Without this rule, a datagram that comes too early is remembered, and the one that goes out gets a new port."""
    hairpin: bool = False
    """Whether machines inside can reach each other by the outside address."""
    expire_s: float = 30.0
    """How long a mapping lasts after the last datagram that went out by it."""
    ipv6: bool = False
    """Whether the home has IPv6 too, with a firewall that lets only answers in."""
    upnp: bool = False
    """Whether it opens a port for a game that asks, with `map_port=True`."""
    udp: Passes = "all"
    """Which UDP gets to and from the internet: `"all"`, only that of the `"relay"`, or `"none"`."""

    def __setattr__(self, name: str, value: object) -> None:
        choices = {"kind": get_args(Kind), "udp": get_args(Passes)}.get(name)
        if choices is not None and value not in choices:
            raise ConfigError(f"a Router's {name} is one of {', '.join(map(repr, choices))}, not {value!r}")
        if name == "behind" and not isinstance(value, Router | None):
            raise ConfigError(f"behind= takes another Router, not {value!r}")
        if name == "expire_s" and not (isinstance(value, int | float) and value > 0):
            raise ConfigError(f"a Router's expire_s must be a positive number, not {value!r}")
        object.__setattr__(self, name, value)


@dataclass(slots=True)
class _Mapping:
    inside: Place
    sent_at: dict[Place, float]
    """By destination."""
    used_at: float


class Translator:
    """What one router remembers."""

    def __init__(self, router: Router, rng: random.Random) -> None:
        self._router, self._rng = router, rng
        self._mappings: dict[int, _Mapping] = {}
        """By outside port."""
        self._ports: dict[tuple[Place, Place | None], int] = {}
        """By the place inside, and by the destination unless it serves for all."""
        self._unasked: dict[tuple[int, Place], float] = {}
        self._tidy_at = _TIDY_AT
        self.granted: dict[int, Place] = {}
        """By outside port: the place inside that has asked for it."""
        self._answering: dict[tuple[Place, Place], tuple[int, float]] = {}
        """By the places inside and outside: the granted port that the latter came by, and when."""

    def grant(self, inside: Place, now: float) -> int:
        self.granted[port := self._free_port(self._rng.randrange(FIRST_PORT, PORTS), now)] = inside
        return port

    def outward(self, inside: Place, destination: Place, now: float) -> int:
        """The outside port that it leaves from."""
        self._tidy(now)
        granted, at = self._answering.get((inside, destination), (0, None))
        if self._is_fresh(at, now):
            return granted
        port = self._port_of(inside, destination, now)
        if port is None and self._router.kind != "symmetric":
            port = self._port_of(inside, None, now) or self._open(inside, None, self._router.keeps_ports, now)
            if self._is_fresh(self._unasked.get((port, destination)), now):
                port = None
        port = port or self._open(inside, destination, False, now)
        mapping = self._mappings[port]
        mapping.used_at = mapping.sent_at[destination] = now
        return port

    def inward(self, source: Place, port: int, now: float) -> Place | None:
        """Where it goes inside, or None if it is dropped."""
        self._tidy(now)
        if port in self.granted:
            self._answering[self.granted[port], source] = port, now
            return self.granted[port]
        mapping, kind = self._live(port, now), self._router.kind
        if mapping is not None:
            by_address = (at for place, at in mapping.sent_at.items() if place[0] == source[0])
            times = by_address if kind == "address-restricted" else [mapping.sent_at.get(source)]
            if kind == "full-cone" or any(self._is_fresh(at, now) for at in times):
                return mapping.inside
        if not self._router.drops_unasked:
            self._unasked[port, source] = now
        return None

    def _is_fresh(self, at: float | None, now: float) -> bool:
        return at is not None and now - at < self._router.expire_s

    def _live(self, port: int, now: float) -> _Mapping | None:
        mapping = self._mappings.get(port)
        return mapping if mapping is not None and self._is_fresh(mapping.used_at, now) else None

    def _port_of(self, inside: Place, destination: Place | None, now: float) -> int | None:
        port = self._ports.get((inside, destination), 0)
        mapping = self._live(port, now)
        return port if mapping is not None and mapping.inside == inside else None

    def _open(self, inside: Place, destination: Place | None, keeps_port: bool, now: float) -> int:
        port = self._free_port(inside[1] if keeps_port else self._rng.randrange(FIRST_PORT, PORTS), now)
        self._mappings[port], self._ports[inside, destination] = _Mapping(inside, {}, now), port
        return port

    def _free_port(self, port: int, now: float) -> int:
        while self._live(port, now) is not None or port in self.granted:
            port = self._rng.randrange(FIRST_PORT, PORTS)
        return port

    def _tidy(self, now: float) -> None:
        if len(self._ports) + len(self._unasked) > self._tidy_at:
            self._ports = {key: port for key, port in self._ports.items() if self._port_of(*key, now)}
            self._unasked = {key: at for key, at in self._unasked.items() if self._is_fresh(at, now)}
            self._answering = {key: came for key, came in self._answering.items() if self._is_fresh(came[1], now)}
            self._tidy_at = _TIDY_AT + 2 * (len(self._ports) + len(self._unasked))
