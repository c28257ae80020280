"""An end's link to its relay: over UDP if that gets through, else over WebSocket, and again whenever it is lost."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Protocol

from tickwire.errors import ProtocolError, TransportError
from tickwire.protocol import Agreement, Cause, ClientHandshake, Reason, WrongKeyError
from tickwire.protocol.wire import DATA
from tickwire.relay import wire
from tickwire.relay.address import RelayAddress
from tickwire.relay.ports import Ports
from tickwire.transport import Address, Platform, Transport
from tickwire.transport.base import Port
from tickwire.transport.machine import Found
from tickwire.transport.names import SocketAddress, dialable

RETRY_S = 0.25
REFUSED_RETRY_S = 1.0
SUSPICION_S = 0.5
"""When the game sends by the relay and nothing comes back for this long, the relay is asked early."""
UNANSWERED_S = 1.0
"""Then a new link is sought, while the old one is still used."""
NEXT_ADDRESS_S = 0.25
WEB_AFTER_S = 1.0
SEARCH_S = 5.0
"""One search: a lookup, each of the relay's addresses, and WebSocket."""
BACK_TO_UDP_S = 30.0
FEW_HOPS = 2, 3
HOP_TRIES = 3


class End(Protocol):
    """A host or a guest."""

    is_host: bool

    def request(self, agreement: Agreement) -> wire.Message:
        """What to ask of the relay, again and again."""

    def on_message(self, message: wire.Message, now: float) -> None: ...

    def on_forwarded(self, guest_id: bytes, datagram: bytes, now: float) -> None: ...


class _Attempt:
    def __init__(self, carrier: Transport, address: Address, handshake: ClientHandshake) -> None:
        self.carrier, self.address, self.handshake = carrier, address, handshake


class _Leg:
    def __init__(self, attempt: _Attempt, agreement: Agreement) -> None:
        self.carrier, self.address, self.agreement = attempt.carrier, attempt.address, agreement
        self.sealer = wire.Sealer(agreement)
        self.prefix = bytes([wire.FORWARD]) + agreement.connection_id
        self.is_udp = isinstance(self.carrier, Port)
        self.is_lost = False


class RelayLink:
    def __init__(self, end: End, address: RelayAddress, platform: Platform, ports: Ports, keep_alive_s: float) -> None:
        self._end, self._address, self._platform, self._ports = end, address, platform, ports
        self._keep_alive_s = keep_alive_s
        self._leg: _Leg | None = None
        self._attempts: list[_Attempt] = []
        self._lookup: Found | None = None
        self._places: list[SocketAddress] = []
        self._untried: list[SocketAddress] = []
        self._next_place_at = self._web_at = self._search_until = self._back_to_udp_at = self._suspect_at = math.inf
        self._ask_at = self._shake_at = -math.inf
        self._hop_tries = 0
        self._searches = 0
        """In a row, with no answer."""
        self._lookup_fault = ""
        self.unanswered_since: float | None = platform.clock()
        self.wrong_key = False
        self.hops: int | None = None
        """The fewest that reached the relay, if it is that near."""
        self.places: set[Address] = set()
        """Where the relay's datagrams come from."""

    @property
    def is_udp(self) -> bool:
        return self._leg is not None and self._leg.is_udp

    @property
    def is_up(self) -> bool:
        return self._leg is not None and not self._leg.is_lost

    def is_answering(self, now: float) -> bool:
        return self.is_up and (self.unanswered_since is None or now - self.unanswered_since < UNANSWERED_S)

    @property
    def silence(self) -> Reason:
        """Why the relay has not answered."""
        if self.wrong_key:
            return Reason(f"the relay {self._address.name} does not hold the key in its URL", Cause.KEY)
        return self._address.silence(self._lookup_fault)

    def tell(self, message: wire.Message, now: float) -> None:
        if self._leg is not None:
            self._leg.carrier.send([self._leg.sealer.seal(message)], self._leg.address, now)

    def expect_something(self, now: float) -> None:
        self._suspect_at = min(self._suspect_at, now + SUSPICION_S)

    def forward(self, guest_id: bytes, datagrams: Sequence[bytes], now: float) -> None:
        if (leg := self._leg) is not None:
            header = leg.prefix + guest_id
            self.expect_something(now)
            leg.carrier.send([header + datagram for datagram in datagrams], leg.address, now)

    def poll(self, now: float) -> None:
        """Call it after all that came by UDP has been handed in."""
        for each in (*self._attempts, self._leg):
            if each is not None and not isinstance(each.carrier, Port):
                for datagram, _ in each.carrier.receive(now):
                    self.handle(each.carrier, datagram, each.address, now)
        leg = self._leg
        is_silent = self.unanswered_since is not None and now - self.unanswered_since > UNANSWERED_S
        if self._search_until <= now:
            self._end_search()
        if self._search_until == math.inf and (leg is None or leg.is_lost or is_silent or now >= self._back_to_udp_at):
            self._begin_search(now, with_web=leg is None or leg.is_lost or is_silent)
        if self._search_until < math.inf:
            self._search(now)
        if leg is not None and not leg.is_lost and now >= min(self._ask_at, self._suspect_at):
            self._ask(leg, now)

    def _ask(self, leg: _Leg, now: float) -> None:
        self._suspect_at = math.inf
        self._ask_at = now + (REFUSED_RETRY_S if self._searches > 1 else RETRY_S)
        self.unanswered_since = now if self.unanswered_since is None else self.unanswered_since
        self.tell(self._end.request(leg.agreement), now)
        if self._hop_tries and isinstance(leg.carrier, Port) and isinstance(leg.address, tuple):
            self._hop_tries -= 1
            for hops in FEW_HOPS:
                leg.carrier.send_short(leg.sealer.seal(wire.Ping(hops)), leg.address, hops)

    # Finding the relay.

    def _begin_search(self, now: float, with_web: bool) -> None:
        self._lookup = self._platform.machine.look_up(self._address.url.host, self._address.url.port)
        self._untried, self._next_place_at = list(self._places), now
        self._web_at = now + WEB_AFTER_S if with_web else math.inf
        self._search_until = now + (SEARCH_S if with_web else WEB_AFTER_S)
        self._back_to_udp_at = math.inf if self.is_udp else now + BACK_TO_UDP_S
        self._searches += with_web

    def _end_search(self) -> None:
        for attempt in self._attempts:
            _hang_up(attempt.carrier)
        self._attempts, self._search_until = [], math.inf

    def _search(self, now: float) -> None:
        if self._lookup is not None and self._lookup.addresses is not None:
            self._note_places(self._lookup.addresses, self._lookup.fault)
        if self._untried and now >= self._next_place_at:
            place, self._next_place_at = self._untried.pop(0), now + NEXT_ADDRESS_S
            self._ports.suit(place[0])
            if (port := self._ports.main(place[0])) is not None:
                self._attempt(port, place)
        if now >= self._web_at:
            self._web_at = math.inf
            try:
                carrier = self._platform.machine.open(self._address.web_url, is_server=False)
                carrier = self._platform.impaired(carrier, self._end.is_host)
                self._attempt(carrier, carrier.remote)
            except TransportError:
                pass  # The next search tries again.
        if now >= self._shake_at:
            # Every host of a relay that is down does this, so after a while it is done less often.
            self._shake_at = now + REFUSED_RETRY_S if self._searches > 2 else now
            for attempt in self._attempts:
                attempt.carrier.send(attempt.handshake.poll_datagrams(now), attempt.address, now)

    def _note_places(self, found: list[SocketAddress], fault: str) -> None:
        """The first of each family. Relays share nothing, so every address of the name must lead to the same one."""
        self._lookup, self._lookup_fault = None, "" if self._places else fault
        firsts = sorted({":" in place[0]: dialable(place) for place in reversed(found)}.items())
        self._untried += [place for _, place in firsts if place not in self._places]
        self._places = [place for _, place in firsts] or self._places
        self.places = {*self._places, *self._untried, *([self._leg.address] if self._leg and self.is_udp else [])}

    def _attempt(self, carrier: Transport, address: Address) -> None:
        handshake = ClientHandshake(self._platform.entropy(32), True, self._address.url.key)
        self._attempts.append(_Attempt(carrier, address, handshake))

    def _shake_hands(self, attempt: _Attempt, datagram: bytes, now: float) -> None:
        try:
            agreement = attempt.handshake.handle_datagram(datagram)
        except WrongKeyError:
            self.wrong_key = True
            return
        if agreement is None:
            attempt.carrier.send(attempt.handshake.poll_datagrams(now), attempt.address, now)
            return
        if self._leg is not None:
            _hang_up(self._leg.carrier)
        self._attempts.remove(attempt)
        self._leg = leg = _Leg(attempt, agreement)
        self.wrong_key, self.hops, self.unanswered_since = False, None, None
        self._hop_tries = HOP_TRIES if self._address.is_direct else 0
        self._searches, self._back_to_udp_at = 0, math.inf if leg.is_udp else now + BACK_TO_UDP_S
        if leg.is_udp:  # Otherwise UDP may only be slower, and takes over when it answers.
            self._end_search()
        self._ask(leg, now)

    # What the relay says.

    def handle(self, carrier: Transport, datagram: bytes, address: Address, now: float) -> None:
        leg = self._leg
        try:
            if leg is not None and leg.carrier is carrier and leg.address == address:
                if datagram.startswith(leg.prefix) and len(datagram) > wire.HEADER_BYTES:
                    self._suspect_at = math.inf
                    guest_id = datagram[wire.GUEST_AT : wire.HEADER_BYTES]
                    self._end.on_forwarded(guest_id, datagram[wire.HEADER_BYTES :], now)
                elif datagram in (b"", bytes([wire.RESET]) + leg.sealer.id):
                    leg.is_lost = True
                    self.unanswered_since = now if self.unanswered_since is None else self.unanswered_since
                elif datagram[0] == DATA:
                    self._on_message(leg, leg.sealer.open(datagram), now)
            for attempt in self._attempts if datagram and datagram[0] < DATA else ():
                if attempt.carrier is carrier and attempt.address == address:
                    self._shake_hands(attempt, datagram, now)
                    break
        except ProtocolError:
            pass

    def _on_message(self, leg: _Leg, message: wire.Message, now: float) -> None:
        self._suspect_at = math.inf
        if isinstance(message, wire.Ping):
            self.hops = min(self.hops or message.hops, message.hops)
            return
        if isinstance(message, wire.Hosting | wire.Joined | wire.Sight | wire.Refusal | wire.Wait):
            if self._searches:
                self._end_search()
            leg.is_lost, self.unanswered_since, self._searches = False, None, 0
            if not isinstance(message, wire.Wait) and not self._hop_tries:
                self._ask_at = now + (REFUSED_RETRY_S if isinstance(message, wire.Refusal) else self._keep_alive_s)
        self._end.on_message(message, now)

    def _streams(self) -> list[Transport]:
        return [each.carrier for each in (*self._attempts, self._leg) if each and not isinstance(each.carrier, Port)]

    def filenos(self) -> list[int]:
        return [fileno for stream in self._streams() for fileno in stream.filenos()]

    def next_due(self) -> float:
        return min((stream.next_due() for stream in self._streams()), default=math.inf)

    def say_goodbye(self, now: float) -> None:
        for _ in range(3):
            self.tell(wire.Leave(), now)

    def close(self) -> None:
        self._end_search()
        if self._leg is not None:
            _hang_up(self._leg.carrier)
        self._leg = None


def _hang_up(carrier: Transport) -> None:
    if not isinstance(carrier, Port):
        carrier.close()
