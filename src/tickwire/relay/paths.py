"""The ways between a host and one guest, and which of them a datagram takes.

A direct route is used once a probe has come back by it. When nothing answers on it for a moment, it is in *doubt*: both
ends then send everything both ways, beginning with what may just have been lost. The game's connection drops the
doubles. Doubt ends with the next echo, or else the route is given up.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence
from ipaddress import ip_network
from typing import TYPE_CHECKING, Any

from tickwire.relay.notes import Doubt, Echo, Note, NoteSealer, Offer, Probe
from tickwire.relay.punching import Punching
from tickwire.relay.wire import Place
from tickwire.transport import Address
from tickwire.transport.base import Port
from tickwire.transport.hosts import ip_of

if TYPE_CHECKING:
    from tickwire.relay.end import RelayEnd

MAX_ROUTES = 16
PROBE_S = 0.1
PROVING_S = 2.0
CHECK_S = 2.0
"""How often the route in use is probed anyway, which keeps the routers open from both sides."""
QUIET_S = 0.06
"""A peer acknowledges sooner than this, so after it a probe asks whether the route still works."""
DOUBT_S = 0.06
DEAD_S = 1.0
MAX_RECENT = 256
_LOCAL = [ip_network(each) for each in ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "127.0.0.0/8", "fc00::/7")]


class Route:
    def __init__(self, port: Port, address: Any) -> None:
        self.port, self.address = port, address
        ip = ip_of(address[0].partition("%")[0])
        self.rank = 0 if ip is not None and any(ip in each for each in _LOCAL) else 1 if ":" in address[0] else 2
        """Lower is better: within the home, by IPv6, or through the routers."""
        self.rtt_s = 0.0
        self.probes: dict[bytes, float] = {}
        self.probed_at = self.prove_until = self.heard_at = -math.inf


class Paths:
    def __init__(self, end: RelayEnd, guest_id: bytes, address: Address) -> None:
        self.end, self.guest_id = end, guest_id
        self.address = address
        """What the game knows the other end by."""
        self.mark = b""
        """Of the other's address, from the relay."""
        self.idle_s = 0.0
        """Since anything came or went. A host counts it up."""
        self.routes: dict[tuple[Port, Address], Route] = {}
        self.route: Route | None = None
        self.punching: Punching | None = None
        self._sealer: NoteSealer | None = None
        self._last_route: Route | None = None
        self._unanswered_since = self._doubted_at = self._told_at = math.inf
        self._recent: deque[tuple[float, bytes]] = deque(maxlen=MAX_RECENT)

    @property
    def is_direct(self) -> bool:
        return self.route is not None

    def admit(self, ticket: bytes, now: float) -> None:
        self._sealer = NoteSealer(ticket, self.guest_id, self.end.is_host, self.end.entropy)
        self.punching = Punching(self, now)

    def seal(self, note: Note) -> bytes:
        assert self._sealer is not None
        return self._sealer.seal(note)

    def tell_relayed(self, note: Note, now: float) -> None:
        self.end.link.forward(self.guest_id, [self.seal(note)], now)

    def leads_to(self, place: Place) -> bool:
        address: Any = self.route and self.route.address
        return address is not None and address[:2] == place

    def send(self, datagrams: Sequence[bytes], now: float) -> None:
        self.idle_s = 0.0
        if self.route is None or self._doubted_at < math.inf:
            self.end.link.forward(self.guest_id, datagrams, now)
        else:
            self._recent.extend([(now, datagram) for datagram in datagrams])
        self.send_around_relay(datagrams, now)

    def send_around_relay(self, datagrams: Sequence[bytes], now: float) -> None:
        if self.route is not None:
            self.route.port.send(datagrams, self.route.address, now)
            self._unanswered_since = min(self._unanswered_since, now)
        elif self._last_route is not None and not self.end.link.is_answering(now):
            # The other may only have been frozen, and without the relay there is nothing else to try.
            self._last_route.port.send(datagrams, self._last_route.address, now)

    def on_direct(self, route: Route, now: float) -> None:
        """Anything has come by it."""
        self.idle_s, route.heard_at = 0.0, now
        if route is self.route:  # What comes by another says nothing of this one: the peer may have moved there.
            self._unanswered_since = math.inf
        elif self._would_take(route):
            route.prove_until = now + PROVING_S

    def _would_take(self, route: Route) -> bool:
        return self.route is None or self._doubted_at < math.inf or route.rank < self.route.rank

    def on_note(self, datagram: bytes, port: Port | None, address: Address, now: float) -> None:
        """`port` is None for one that came through the relay."""
        note = None if self._sealer is None else self._sealer.open(datagram)
        if note is None or self.punching is None:
            return
        if port is None:
            if isinstance(note, Offer):
                self.punching.on_offer(note, now)
            elif isinstance(note, Doubt):
                self._doubt(now)
        elif (route := self.routes.get((port, address)) or self._add(port, address, now)) is not None:
            self.on_direct(route, now)
            if isinstance(note, Probe):
                port.send([self.seal(Echo(note.token))], address, now)
            elif isinstance(note, Echo) and note.token in route.probes:
                self._on_echo(route, now - route.probes[note.token])

    def _add(self, port: Port, address: Address, now: float) -> Route | None:
        owner, taken = self.end.routes.get((port, address), (None, None))
        if owner is not None and taken is not None:
            if now - taken.heard_at < 2 * CHECK_S:
                return None  # Or a guest could forge another's address, and have that one's datagrams.
            owner.remove(taken)
        if len(self.routes) >= MAX_ROUTES:
            self.remove(min((each for each in self.routes.values() if each is not self.route), key=_heard_at))
        route = self.routes[port, address] = Route(port, address)
        self.end.routes[port, address] = self, route
        self.end.ports.keep(port)
        return route

    def remove(self, route: Route) -> None:
        del self.routes[route.port, route.address], self.end.routes[route.port, route.address]
        self.route = None if self.route is route else self.route
        self._last_route = None if self._last_route is route else self._last_route

    def _on_echo(self, route: Route, rtt_s: float) -> None:
        route.rtt_s += (min(rtt_s, DEAD_S) - route.rtt_s) / (4 if route is self.route else 1)
        route.prove_until = -math.inf
        route.probes.clear()
        if self.route is route or self._would_take(route):
            self.route, self._doubted_at, self._unanswered_since = route, math.inf, math.inf

    def _doubt(self, now: float) -> None:
        if self.route is not None and self._doubted_at == math.inf:
            self._doubted_at, self._told_at = now, -math.inf
            # The other's doubt takes as long to arise as this end's, and then has to cross the relay.
            since = now - 2 * (QUIET_S + DOUBT_S) - 4 * self.route.rtt_s
            self.end.link.forward(self.guest_id, [datagram for at, datagram in self._recent if at >= since], now)
            self._recent.clear()

    def poll(self, now: float) -> None:
        if self.punching is None:
            return
        if self.route is not None:
            self._watch(self.route, self.punching, now)
        for route in self.routes.values():
            if route is not self.route and now < route.prove_until and now - route.probed_at >= PROBE_S:
                self._probe(route, now)
        self.punching.poll(now)

    def _watch(self, route: Route, punching: Punching, now: float) -> None:
        silent_s = now - self._unanswered_since
        is_silent = silent_s > QUIET_S + DOUBT_S + 1.25 * route.rtt_s
        if is_silent:
            self._doubt(now)
        is_doubted = self._doubted_at < math.inf
        if now - route.probed_at >= (PROBE_S if is_doubted or silent_s > QUIET_S else CHECK_S):
            self._probe(route, now)
        if is_silent and now - self._told_at >= PROBE_S:
            self._told_at = now
            self.tell_relayed(Doubt(), now)
        if now - self._doubted_at > DEAD_S + 4 * route.rtt_s:
            self.route, self._last_route, self._doubted_at, self._unanswered_since = None, route, math.inf, math.inf
            for each in self.routes.values():
                each.prove_until = now + PROVING_S
            punching.start_again(now)

    def _probe(self, route: Route, now: float) -> None:
        if len(route.probes) >= PROVING_S / PROBE_S:
            del route.probes[next(iter(route.probes))]
        route.probes[token := self.end.entropy(8)] = route.probed_at = now
        route.port.send([self.seal(Probe(token))], route.address, now)


def _heard_at(route: Route) -> float:
    return route.heard_at
