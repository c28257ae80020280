"""A page's transport to the host of a code: plain datagrams, over the page's WebSocket to the relay."""

from __future__ import annotations

from collections.abc import Sequence

import msgspec

from tickwire.protocol import Cause, Reason
from tickwire.relay import wire
from tickwire.relay.address import RelayAddress
from tickwire.transport import Address, Platform, Transport, Url

REDIAL_S = 0.5


class PageGuest(Transport):
    """It dials again by itself. Beyond the relay datagrams may be lost, so it is not `reliable`."""

    encrypted = True
    max_payload_bytes = wire.MAX_PAGE_BYTES
    remote = "the host"
    host_key = None

    def __init__(self, url: Url, platform: Platform) -> None:
        self.relay, self.url, self._platform = RelayAddress.of(url), str(url), platform
        self._is_in = self._was_in = self._was_answered = False
        self._refusal: Reason | None = None
        self._redial_at: float | None = None
        self._socket = self._dial(platform.clock())

    def _dial(self, now: float) -> Transport:
        socket, hello = self._platform.connect(self.relay.web_url), wire.PageHello(wire.VERSION, self.relay.code[:64])
        socket.send([bytes([wire.PAGE]) + msgspec.json.encode(hello)], socket.remote, now)
        self._was_answered = False
        return socket

    @property
    def final_refusal(self) -> Reason | None:
        return None if self._was_in else self._refusal

    @property
    def why_silent(self) -> Reason:
        if self._is_in:
            return wire.HOST_SILENT
        return self.relay.silence() if self._refusal is None else wire.as_outage(self._refusal)

    def receive(self, now: float) -> list[tuple[bytes, Address]]:
        if self._redial_at is not None and now >= self._redial_at:
            self._socket, self._redial_at = self._dial(now), None
        received: list[tuple[bytes, Address]] = []
        for datagram, _ in self._socket.receive(now) if self._redial_at is None else ():
            if datagram and self._is_in:
                received.append((datagram, self.remote))
            elif not (datagram and self._let_in(datagram)):
                received += [(b"", self.remote)] * self._is_in
                self._refusal = self._refusal if self._was_answered else None
                self._is_in, self._redial_at = False, now + REDIAL_S
                self._socket.close()
                break
        return received

    def _let_in(self, datagram: bytes) -> bool:
        try:
            answer = msgspec.json.decode(datagram[1:], type=wire.PageAnswer)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            return False
        self._was_answered, self._is_in = True, not answer.text
        self._was_in |= self._is_in
        self._refusal = None if self._is_in or answer.again else Reason(answer.text, Cause.of(answer.cause))
        return self._is_in

    def send(self, datagrams: Sequence[bytes], address: Address, now: float) -> None:
        if self._redial_at is None:
            self._socket.send(datagrams, self._socket.remote, now)

    def path_to(self, address: Address) -> str:
        return "relayed"

    def close(self) -> None:
        self._socket.close()
