"""A simulated internet: machines with IP addresses, in homes behind routers.

A datagram climbs through its sender's routers at once, crosses the internet as the `Network` says, and goes down
through the receiver's routers when it arrives. So two that cross meet the routers as they would in life.
"""

from __future__ import annotations

import itertools
import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from ipaddress import IPv4Interface
from typing import TYPE_CHECKING, Any

from tickwire.errors import ConfigError, TransportError
from tickwire.transport.base import Address, Port, Transport
from tickwire.transport.emulator import MAX_HELD, Conditions, DelayLine, Lane
from tickwire.transport.hosts import ip_of
from tickwire.transport.machine import Found, Interfaces, Machine, PortMapping
from tickwire.transport.names import SocketAddress
from tickwire.transport.routers import Place, Router, Translator
from tickwire.transport.url import Url

if TYPE_CHECKING:
    from tickwire.transport.memory import Hub

HOPS = 6
"""The routers of the internet itself, between any two homes."""
USUAL_HOPS = 64
MAX_ROUTERS = 8
MAPPING_S = 0.5
_FIRST_PUBLIC = "198.18.0.1/15"
"""Of a range that is set aside for tests."""


class Lan:
    """The inside of one router or, with none, the internet itself."""

    def __init__(self, outer: Lan | None) -> None:
        self.outer = outer
        self.depth: int = 0 if outer is None else outer.depth + 1
        self.members: dict[str, Home | MemoryMachine] = {}
        self._first = IPv4Interface(f"10.{self.depth}.0.2/16" if self.depth else _FIRST_PUBLIC)
        self.network = self._first.network
        self.broadcast = str(self.network.broadcast_address)
        self._serials = itertools.count()

    def add(self, member: Home | MemoryMachine) -> str:
        """Homes number their machines alike, so an address from another home leads to the wrong one."""
        self.members[ip := str(self._first.ip + next(self._serials))] = member
        return ip


class Home(Lan):
    def __init__(self, router: Router, outer: Lan, translator: Translator) -> None:
        super().__init__(outer)
        self.router, self.translator = router, translator
        self.ip = outer.add(self)


class Internet:
    def __init__(self, hub: Hub) -> None:
        self.hub = hub
        self.relay_ip = ""
        self._top = Lan(None)
        self._homes: dict[Router, Home] = {}
        self._by_ipv6: dict[str, MemoryMachine] = {}
        self._crossing = DelayLine()
        self._lanes: dict[tuple[MemoryMachine, str], Lane] = {}

    def lan_of(self, router: Router | None, depth: int = 0) -> Lan:
        if not isinstance(router, Router | None):
            raise ConfigError(f"router= takes a tickwire.testing.Router, such as Router('symmetric'), not {router!r}")
        if depth > MAX_ROUTERS:
            raise ConfigError(f"a home is behind more than {MAX_ROUTERS} routers; is one behind itself?")
        if router is not None and router not in self._homes:
            outer = self.lan_of(router.behind, depth + 1)
            self._homes[router] = Home(router, outer, Translator(router, self.hub.random()))
        return self._top if router is None else self._homes[router]

    def reboot(self, router: Router) -> None:
        if router not in self._homes:
            raise ConfigError("that Router is not part of this simulation")
        self._homes[router].translator = Translator(router, self.hub.random())

    def give_ipv6(self, machine: MemoryMachine) -> str:
        self._by_ipv6[ip := f"2001:db8:{len(self._by_ipv6) + 1:x}::1"] = machine
        return ip

    def send(self, machine: MemoryMachine, port: int, datagram: bytes, to: Place, hops: int) -> None:
        self.advance()
        lan, is_ipv6 = machine.lan, ":" in to[0]
        source = (machine.ipv6 if is_ipv6 else machine.ip), port
        for tap in self.hub.taps:
            tap(datagram, source, to)
        if is_ipv6:
            machine.asked[port, to] = None
            if (other := self._by_ipv6.get(to[0])) is not None and other.lan is lan:
                other.put(datagram, source, to[1])
            elif machine.ipv6 and self._passes(lan, to) and hops > lan.depth + HOPS:
                self._cross(machine, datagram, source, to)
            return
        if to[0] == lan.broadcast:
            for ip, member in list(lan.members.items()):
                if isinstance(member, MemoryMachine):
                    self._send_within(lan, machine, datagram, source, (ip, to[1]))
            return
        while isinstance(lan, Home) and to[0] not in lan.members:
            if (hops := hops - 1) <= 0 or not self._passes(lan, to) or (to[0] == lan.ip and not lan.router.hairpin):
                return
            source = lan.ip, lan.translator.outward(source, to, self.hub.now)
            if to[0] == lan.ip:
                self._descend(lan, datagram, source, to)
                return
            lan = lan.outer or self._top
        if lan is not self._top:
            self._descend(lan.members[to[0]], datagram, source, to)
        elif to[0] in lan.members and hops > HOPS:
            self._cross(machine, datagram, source, to)

    def _send_within(self, lan: Lan, machine: MemoryMachine, datagram: bytes, source: Place, to: Place) -> None:
        """Machines that are in no home count as one network, with the simulation's delay and loss."""
        if lan is self._top:
            self._cross(machine, datagram, source, to)
        else:
            self._descend(lan.members[to[0]], datagram, source, to)

    def _passes(self, lan: Lan, other: Place) -> bool:
        udp = lan.router.udp if isinstance(lan, Home) else "all"
        return udp == "all" or (udp == "relay" and other[0] == self.relay_ip)

    def _cross(self, machine: MemoryMachine, datagram: bytes, source: Place, to: Place) -> None:
        if (machine, to[0]) not in self._lanes:
            self._lanes[machine, to[0]] = Lane(self.hub.random(), is_down=machine.lan is self._top)
        # A client's own network takes the place of the simulation's, as it does without a relay.
        ends = machine, self._by_ipv6.get(to[0]) or self._top.members.get(to[0])
        network = None if any(map(_has_own_network, ends)) else self.hub.conditions.default
        arrivals = self._lanes[machine, to[0]].arrivals(network, len(datagram), self.hub.now)
        self._crossing.put(arrivals, datagram, (source, to))

    def advance(self) -> None:
        ends: Any
        for datagram, ends in self._crossing.take(self.hub.now):
            source, to = ends
            if (machine := self._by_ipv6.get(to[0])) is not None:
                if (to[1], source) in machine.asked and self._passes(machine.lan, source):
                    machine.put(datagram, source, to[1])
            elif to[0] in self._top.members:
                self._descend(self._top.members[to[0]], datagram, source, to)

    def _descend(self, member: Home | MemoryMachine | None, datagram: bytes, source: Place, to: Place) -> None:
        while isinstance(member, Home):
            inside = member.translator.inward(source, to[1], self.hub.now) if self._passes(member, source) else None
            if inside is None:
                return
            member, to = member.members.get(inside[0]), inside
        if member is not None:
            member.put(datagram, source, to[1])


def _has_own_network(end: Home | MemoryMachine | None) -> bool:
    if isinstance(end, Home):
        return bool(end.members) and all(map(_has_own_network, end.members.values()))
    return end is not None and end.conditions.default is not None


@dataclass
class _Found:
    addresses: list[SocketAddress] | None
    fault: str = ""


class MemoryMachine(Machine):
    def __init__(
        self,
        internet: Internet,
        router: Router | None,
        conditions: Conditions,
        opener: Callable[[Url, bool], Transport],
    ) -> None:
        self.internet, self.conditions, self._opener = internet, conditions, opener
        self.ports: dict[tuple[bool, int], MemoryPort] = {}
        """By whether it is IPv6, and its number."""
        self.asked: dict[tuple[int, Place], None] = {}
        """What its IPv6 firewall lets in."""
        self._rng = internet.hub.random()
        self.lan = internet.lan_of(router)
        self.ip = self.lan.add(self)
        self.ipv6 = internet.give_ipv6(self) if router is not None and router.ipv6 else ""

    @property
    def public_ip(self) -> str:
        ip, lan = self.ip, self.lan
        while isinstance(lan, Home) and lan.outer is not None:
            ip, lan = lan.ip, lan.outer
        return ip

    def change_address(self) -> None:
        """Move to another address in the same place, as a new lease would."""
        del self.lan.members[self.ip]
        self.ip = self.lan.add(self)

    def put(self, datagram: bytes, source: Place, number: int) -> None:
        if (port := self.ports.get((":" in source[0], number))) is not None and len(port.arrived) < MAX_HELD:
            port.arrived.append((datagram, source))

    def open_port(self, url: Url) -> Port:
        is_ipv6, number = ":" in url.host, url.port
        if (is_ipv6, number) in self.ports or (is_ipv6 and not self.ipv6):
            raise TransportError(f"cannot listen on {url}")
        while not number or (is_ipv6, number) in self.ports:
            number = self._rng.randrange(32_768, 61_000)
        port = self.ports[is_ipv6, number] = MemoryPort(self, url.at_port(number))
        return port

    def open_local_port(self, url: Url) -> Port:
        if ":" in url.host:
            raise TransportError("a simulated home has broadcast only for IPv4")
        return self.open_port(url)

    def interfaces(self) -> Interfaces:
        return Interfaces([IPv4Interface((self.ip, self.lan.network.prefixlen))], [])

    def open(self, url: Url, is_server: bool) -> Transport:
        return self._opener(url, is_server)

    def look_up(self, host: str, port: int) -> Found:
        return _Found([(host, port)]) if ip_of(host) else _Found([], f"cannot find the host {host}")

    def addresses(self) -> list[str]:
        return [self.ip, self.ipv6] if self.ipv6 else [self.ip]

    def port_mapper(self) -> Callable[[int], PortMapping]:
        return lambda port: _MemoryMapping(self, port)


class _MemoryMapping:
    """The router answers after a moment, as a real one does, and is asked again once it has restarted."""

    def __init__(self, machine: MemoryMachine, port: int) -> None:
        self._machine, self._port = machine, port
        self._answer_at = machine.internet.hub.now + MAPPING_S
        self._granted: dict[int, Place] = {}
        self._outside = 0

    @property
    def outside_port(self) -> int | None:
        home, now, inside = self._machine.lan, self._machine.internet.hub.now, (self._machine.ip, self._port)
        if not (isinstance(home, Home) and home.router.upnp and now >= self._answer_at):
            return None
        if home.translator.granted.get(self._outside) != inside:
            self._granted.pop(self._outside, None)
            self._granted, self._outside = home.translator.granted, home.translator.grant(inside, now)
        return self._outside

    def close(self) -> None:
        self._answer_at = math.inf
        self._granted.pop(self._outside, None)


class MemoryPort(Port):
    def __init__(self, machine: MemoryMachine, url: Url) -> None:
        self._machine, self._local, self.url = machine, (url.host, url.port), str(url)
        self._key = ":" in url.host, url.port
        self.arrived: deque[tuple[bytes, Address]] = deque()

    @property
    def local(self) -> SocketAddress:
        return self._local

    def receive(self, now: float) -> list[tuple[bytes, Address]]:
        self._machine.internet.advance()
        received = list(self.arrived)
        self.arrived.clear()
        return received

    def send(self, datagrams: Sequence[bytes], address: Any, now: float) -> None:
        for datagram in datagrams:
            self.send_short(datagram, address, USUAL_HOPS)

    def send_short(self, datagram: bytes, address: SocketAddress, hops: int) -> None:
        if self._machine.ports.get(self._key) is self:
            self._machine.internet.send(self._machine, self._local[1], datagram, (address[0], address[1]), hops)

    def close(self) -> None:
        if self._machine.ports.get(self._key) is self:
            del self._machine.ports[self._key]
