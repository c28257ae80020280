"""What a host and a guest have in common: the ports, the link to the relay, and sorting out what arrives."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Sequence
from functools import partial

from tickwire.protocol import Agreement, Reason
from tickwire.protocol.wire import DATA
from tickwire.relay import wire
from tickwire.relay.address import RelayAddress
from tickwire.relay.link import RelayLink
from tickwire.relay.paths import Paths, Route
from tickwire.relay.ports import Ports
from tickwire.transport import Address, Platform, Transport, Url
from tickwire.transport.base import Port

POLL_S = 0.015
"""How often the timers of the paths are looked at."""
TIDY_S = 1.0
SILENCE_S = 4.0
"""After this long, the relay is said not to answer."""


class RelayEnd(Transport):
    proves_addresses = True
    overhead_bytes = wire.HEADER_BYTES
    max_payload_bytes = wire.MAX_DATAGRAM_BYTES - wire.HEADER_BYTES
    is_host: bool

    def __init__(self, url: Url, platform: Platform, keep_alive_s: float) -> None:
        self.relay = RelayAddress.of(url)
        self.url, self.entropy, self.now = str(url), platform.entropy, platform.clock()
        wrap = partial(platform.impaired_port, is_server=self.is_host)
        self.ports = Ports(platform.machine, wrap, self.relay.maps_port, self.now)
        self.link = RelayLink(self, self.relay, platform, self.ports, keep_alive_s)
        self.peers: dict[bytes, Paths] = {}
        """By guest id."""
        self.routes: dict[tuple[Port, Address], tuple[Paths, Route]] = {}
        self.seen: wire.Seen | None = None
        """None unless the relay has been reached by UDP."""
        self.refusal: Reason | None = None
        """The relay's last answer, if it was a refusal."""
        self.arrived: list[tuple[bytes, Address]] = []
        self._poll_at = self._tidy_at = -math.inf
        self._is_closed = False

    @abstractmethod
    def request(self, agreement: Agreement) -> wire.Message: ...

    @abstractmethod
    def on_message(self, message: wire.Message, now: float) -> None: ...

    @abstractmethod
    def paths_to(self, address: Address) -> Paths | None: ...

    def tidy(self, now: float) -> None:
        self.ports.close_unused(lambda: {port for port, _ in self.routes}, now)

    @property
    def trouble(self) -> Reason | None:
        """Why the relay is of no use just now, if that is known."""
        since = self.link.unanswered_since
        is_silent = self.link.wrong_key or (since is not None and self.now - since > SILENCE_S)
        return self.link.silence if is_silent else self.refusal

    @property
    def keeps_ports(self) -> bool:
        port = None if self.seen is None else self.ports.main(self.seen.place[0])
        return self.seen is None or port is None or port.local[1] == self.seen.place[1]

    @property
    def router(self) -> wire.Behind:
        if not self.relay.is_direct:
            return wire.Behind.HIDDEN
        if self.seen is None:
            return wire.Behind.UNKNOWN if self.link.is_udp else wire.Behind.NO_UDP
        return wire.Behind.KEEPS_PORTS if self.keeps_ports else wire.Behind.CHANGES_PORTS

    def places(self, now: float) -> list[wire.Place]:
        return self.ports.places(now)

    def note_seen(self, seen: wire.Seen) -> None:
        self.seen, self.refusal = seen if self.link.is_udp else None, None
        if self.seen is not None:
            self.ports.map_at(seen.place[0])

    def on_forwarded(self, guest_id: bytes, datagram: bytes, now: float) -> None:
        if (paths := self.peers.get(guest_id)) is not None:
            paths.idle_s = 0.0
            if datagram[0] <= DATA:
                self.arrived.append((datagram, paths.address))
            elif datagram[0] == wire.NOTE:
                paths.on_note(datagram, None, None, now)

    def receive(self, now: float) -> list[tuple[bytes, Address]]:
        if self._is_closed:
            return []
        self.now = now
        for port, arrivals in self.ports.receive(now):
            for datagram, address in arrivals:
                if address in self.link.places:
                    self.link.handle(port, datagram, address, now)
                elif datagram[0] == wire.NOTE:
                    if (named := self.peers.get(datagram[1 : 1 + wire.GUEST_ID_BYTES])) is not None:
                        named.on_note(datagram, port, address, now)
                elif (known := self.routes.get((port, address))) is not None:
                    known[0].on_direct(known[1], now)
                    self.arrived.append((datagram, known[0].address))
        self.link.poll(now)
        if now >= self._poll_at:
            self._poll_at = now + POLL_S
            for paths in self.peers.values():
                paths.poll(now)
        if now >= self._tidy_at:
            self._tidy_at = now + TIDY_S
            self.tidy(now)
        arrived, self.arrived = self.arrived, []
        return arrived

    def send(self, datagrams: Sequence[bytes], address: Address, now: float) -> None:
        if datagrams and (paths := self.paths_to(address)) is not None:
            paths.send(datagrams, now)

    def admit(self, address: Address, ticket: bytes) -> None:
        if self.relay.is_direct and (paths := self.paths_to(address)) is not None:
            paths.admit(ticket, self.now)

    def path_to(self, address: Address) -> str:
        paths = self.paths_to(address)
        return "direct" if paths is not None and paths.is_direct else "relayed"

    def filenos(self) -> list[int]:
        return self.ports.filenos() + self.link.filenos()

    def next_due(self) -> float:
        is_busy = self.peers or self.link.unanswered_since is not None
        return min(self._poll_at if is_busy else math.inf, self.link.next_due(), self.ports.next_due())

    def abandon(self) -> None:
        self._is_closed = True
        self.link.close()
        self.ports.close()

    def close(self) -> None:
        self.link.say_goodbye(self.now)
        self.abandon()
