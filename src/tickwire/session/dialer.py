"""The client's socket: it shakes hands, carries one connection, and can start over."""

from __future__ import annotations

from collections import Counter

from tickwire.errors import ProtocolError, TransportError
from tickwire.limits import Limits
from tickwire.protocol import (
    Allowance,
    Cause,
    Channels,
    ClientHandshake,
    Connection,
    Mailroom,
    Path,
    Reason,
    WrongKeyError,
)
from tickwire.relay.address import RelayAddress
from tickwire.relay.guest import GuestTransport
from tickwire.relay.page import PageGuest
from tickwire.session.control import CONTROL
from tickwire.transport import Platform, Url

REDIAL_S = 1.0


def first_hop(url: Url, platform: Platform) -> Url:
    """What must prove itself before a secret is sent. A page cannot check a relay's key, so it relies on TLS."""
    return RelayAddress.of(url).web_url if url.scheme == "relay" and not platform.has_udp else url


class Dialer:
    def __init__(self, url: Url, platform: Platform, hello: bytes) -> None:
        """`hello` is the first message of each connection."""
        self.url, self._platform, self._hello = first_hop(url, platform), platform, hello
        self.guest: GuestTransport | PageGuest | None = None
        if url.scheme != "relay":
            self.transport = platform.connect(url)
        else:
            self.transport = self.guest = (GuestTransport if platform.has_udp else PageGuest)(url, platform)
        self.limits = Limits()
        self.drops: Counter[str] = Counter()
        self.server_key = url.key if self.guest is None else None
        """Pinned from the first handshake on, so that a resume cannot show its ticket to an impostor."""
        self.wrong_key = False
        self.fault = ""
        """Why the last link failed, if its transport knew."""
        self.connection: Connection | None = None
        self._redial_at: float | None = None
        self._handshake = self._new_handshake()

    def _new_handshake(self) -> ClientHandshake:
        return ClientHandshake(self._platform.entropy(32), not self.transport.encrypted, self.server_key, self._hello)

    @property
    def refusal(self) -> Reason | None:
        """Why it is no use to go on dialling."""
        if self.wrong_key:
            name = self.url.host if self.guest is None else "the host"
            return Reason(f"{name} does not hold the pinned key", Cause.KEY)
        return None if self.guest is None else self.guest.final_refusal

    @property
    def why_silent(self) -> Reason:
        if self.guest is not None:
            return self.guest.why_silent
        why = f": {fault}" if (fault := self.transport.fault or self.fault) else ""
        return Reason(f"no answer from {self.transport.url.partition('#')[0]}{why}", Cause.TIMEOUT)

    def admit(self, ticket: bytes) -> None:
        self.transport.admit(self.transport.remote, ticket)

    def start_over(self, now: float) -> None:
        self.connection = None
        self._handshake = self._new_handshake()
        if self.transport.reliable:
            self._redial_at = now  # A stream that has failed stays failed.

    def receive(self, now: float) -> None:
        if self._redial_at is not None and now >= self._redial_at:
            self._redial(now)
        for datagram, _ in self.transport.receive(now):
            if not datagram:
                self._redial_at, self.fault = now + REDIAL_S, self.transport.fault
                if self.connection is not None:
                    self.connection.close(Reason("the link was lost", Cause.TIMEOUT), now, False)
            elif self.connection is not None:
                self.connection.handle_datagram(datagram, self.connection.path.address, now)
            else:
                self._shake_hands(datagram, now)

    def _redial(self, now: float) -> None:
        try:
            if self.guest is None:  # That one dials again by itself.
                self.transport.close()
                self.transport = self._platform.connect(self.url)
            self._handshake, self._redial_at = self._new_handshake(), None
        except TransportError:
            self._redial_at = now + REDIAL_S

    def _shake_hands(self, datagram: bytes, now: float) -> None:
        try:
            agreement = self._handshake.handle_datagram(datagram)
        except ProtocolError:
            self.drops["unknown_connection"] += 1
            return
        except WrongKeyError:
            self.wrong_key = True
            return
        if agreement is not None and self.guest is not None and agreement.server_key != self.guest.host_key:
            self.wrong_key = True
        elif agreement is not None:
            self.server_key = agreement.server_key or self.server_key
            self.connection = Connection(
                agreement,
                Channels([CONTROL], Mailroom(self.limits, False, Allowance(self.limits.transfers_bytes), self.drops)),
                Path(self.transport.remote, self._platform.entropy),
                now,
                datagram_bytes=self.transport.payload_within(self.limits.datagram_bytes),
                link_is_reliable=self.transport.reliable,
            )
            self.connection.channels.numbered[0].send(self._hello)

    def adopt_limits(self, limits: Limits, connection: Connection) -> None:
        self.limits = connection.mailroom.limits = limits
        connection.set_datagram_bytes(self.transport.payload_within(limits.datagram_bytes))

    def send(self, now: float) -> None:
        datagrams = (self.connection or self._handshake).poll_datagrams(now)
        if datagrams and self._redial_at is None:
            self.transport.send(datagrams, self.transport.remote, now)

    def close(self, now: float) -> None:
        if self.connection is not None and not self.connection.finished and self._redial_at is None:
            self.transport.send(self.connection.last_words(now), self.transport.remote, now)
        self.transport.close()
