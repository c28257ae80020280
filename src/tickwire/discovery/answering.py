"""The server's side: `discoverable=True`."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Any

import msgspec

from tickwire import logs
from tickwire.beacon import Beacon
from tickwire.discovery import wire
from tickwire.discovery.neighbours import Ip, Neighbours
from tickwire.errors import ConfigError, TransportError
from tickwire.game import Game, blueprint_of
from tickwire.session import ClientHalf, ServerHalf, ServerSession, Service
from tickwire.session.control import WIRE_VERSION
from tickwire.transport import Url
from tickwire.transport.base import Port
from tickwire.transport.hosts import ip_of
from tickwire.transport.names import SocketAddress, dialable

READ_PER_UPDATE = 256
ANSWERS_PER_S = 500
ANSWERS_PER_S_FOR_ONE = 30
ADVICE = "listen on udp://0.0.0.0:7777 too"
log = logs.get_logger("tickwire.discovery")


def services_for(
    game: type[Game], services: Sequence[Service[Any, Any]], urls: Sequence[str], discoverable: bool | str
) -> list[Service[Any, Any]]:
    """What `discoverable=` adds to a server's services. The status is that of its beacon, so it needs one."""
    if not isinstance(discoverable, bool | str) or discoverable == "":
        raise ConfigError(f"discoverable= takes True, False or the server's name, not {discoverable!r}")
    if discoverable is False:
        return []
    if not urls:
        raise ConfigError("a server with no URL is on loopback, where no one can discover it; give udp://0.0.0.0:7777")
    has_beacon = any(isinstance(service, Beacon) for service in (*blueprint_of(game).services, *services))
    discoverer = Discoverable(wire.names_of(game), None if discoverable is True else discoverable)
    return [discoverer] if has_beacon else [Beacon(reservations=False), discoverer]


@dataclass(frozen=True)
class Discoverable(Service[ServerHalf, ClientHalf]):
    names: list[bytes]
    title: str | None

    name = "discovery"
    is_shared = True

    def server(self, session: ServerSession) -> ServerHalf:
        return _Answerer(session, self)


class _Answerer(ServerHalf):
    def __init__(self, session: ServerSession, settings: Discoverable) -> None:
        self._session, self._settings, platform = session, settings, session.platform
        urls = [url for url in map(Url.parse, session.urls) if url.scheme in wire.SCHEMES]
        if not urls:
            raise ConfigError(f"a discoverable server needs a udp:// or ws:// URL for its own network; {ADVICE}")
        if all(url.host == "localhost" or ((ip := ip_of(url.host)) and ip.is_loopback) for url in urls):
            log.warning("%s is on loopback, so only this machine can discover it; for others, %s", urls[0], ADVICE)
        self._listeners = [(url, platform.machine.look_up(url.host, url.port)) for url in urls]
        self._id, self._neighbours = platform.entropy(8), Neighbours(platform)
        self._ports: list[Port] = []
        self._open("0.0.0.0")
        if any(":" in url.host or not ip_of(url.host) for url in urls):
            self._open("::", is_needed=any(":" in url.host for url in urls))
        self._second, self._answered = 0, Counter[Ip]()
        self._counts = dict.fromkeys(("answered", "garbage", "not_local", "too_many"), 0)
        session.wakers.append(self)

    def _open(self, host: str, is_needed: bool = True) -> None:
        try:
            port = self._session.platform.machine.open_local_port(Url("udp", host, wire.PORT))
        except TransportError as error:
            if is_needed:
                raise TransportError(f"the server cannot be discoverable: {error}") from None
        else:
            self._ports.append(port)
            self._session.endpoint.on_release.append(port.close)

    def on_start(self) -> None:
        self._beacon = self._session.service(Beacon)
        self._beacon.configure(self._settings.title)

    def filenos(self) -> list[int]:
        return [fileno for port in self._ports for fileno in port.filenos()]

    def next_due(self) -> float:
        return math.inf

    def receive(self) -> None:
        now = self._session.now
        for port in self._ports:
            if received := port.receive(now):
                self._neighbours.refresh(now)
                self._counts["too_many"] += len(received[READ_PER_UPDATE:])
            for datagram, address in received[:READ_PER_UPDATE]:
                if (answer := self._answer(datagram, address)) is not None:
                    port.send([answer], address, now)
                    self._counts["answered"] += 1

    def _answer(self, datagram: bytes, address: Any) -> bytes | None:
        if (question := wire.read_question(datagram)) is None:
            self._counts["garbage"] += 1
        elif not self._neighbours.is_near(asker := ip_address(address[0])):
            self._counts["not_local"] += 1
        elif wire.is_meant(question, self._settings.names) and (doors := list(self._doors_for(asker, address))):
            if self._may_answer(asker):
                return self._pack(question, doors[: wire.MAX_DOORS])
            self._counts["too_many"] += 1
        return None

    def _may_answer(self, asker: Ip) -> bool:
        if (second := math.floor(self._session.now)) != self._second:
            self._second, self._answered = second, Counter()
        if self._answered[asker] >= ANSWERS_PER_S_FOR_ONE or self._answered.total() >= ANSWERS_PER_S:
            return False
        self._answered[asker] += 1
        return True

    def _doors_for(self, asker: Ip, address: SocketAddress) -> Iterator[wire.Door]:
        """Only those that this asker can reach."""
        is_own = self._neighbours.is_own(asker)
        for url, found in self._listeners:
            if not found.addresses:
                continue
            bound = found.addresses[0]
            if is_own:
                yield wire.Door(url.scheme, dialable(bound)[0], url.port)
            elif (ip := ip_address(bound[0])).version != asker.version or ip.is_loopback:
                continue
            elif ip.is_unspecified:
                yield wire.Door(url.scheme, "", url.port)
            elif self._neighbours.share_a_network(ip, asker) if ip.version == 4 else bound[3:] in ((0,), address[3:]):
                yield wire.Door(url.scheme, str(ip), url.port)

    def _pack(self, question: wire.Question, doors: list[wire.Door]) -> bytes | None:
        fingerprint = self._session.blueprint.fingerprint
        answer = wire.Answer(question.nonce, self._id, WIRE_VERSION, fingerprint, doors, self._beacon.status)
        try:
            datagram = wire.answer_of(answer)
            if datagram is not None and wire.read_answer(datagram) is None:
                raise TypeError("an asker could not read it")
        except (TypeError, ValueError, OverflowError, RecursionError, msgspec.MsgspecError) as error:
            self._session.guard.report(error, "the beacon's status, which needs plain data with str keys,")
            return None
        return datagram

    def stats(self) -> dict[str, int]:
        return dict(self._counts)
