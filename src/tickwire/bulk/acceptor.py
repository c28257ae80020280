"""The server's listeners, and the sockets that have not proved a slot yet."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Generic, NamedTuple, Protocol, TypeVar

from tickwire.bulk.secure import CHALLENGE, RANDOM_BYTES, REJECTED, Cipher, Proof, SecureSocket
from tickwire.bulk.settings import BulkSettings
from tickwire.errors import TransportError, UsageError
from tickwire.guard import log
from tickwire.session import Tickets
from tickwire.transport import Frame, Listener, Platform, Stream, Transport, Url

MAX_ACCEPTS = 64
"""In one update, so that a flood cannot keep the game from its tick."""


class HasSecret(Protocol):
    secret: bytes


S = TypeVar("S", bound=HasSecret)


class _Stranger(NamedTuple):
    stream: Stream
    challenge: bytes
    deadline: float


class Acceptor(Generic[S]):
    def __init__(self, settings: BulkSettings, platform: Platform, drops: Counter[str]) -> None:
        self._settings, self._platform, self._drops = settings, platform, drops
        self.tickets: Tickets[S] = Tickets(platform.entropy)
        self.listeners: dict[Transport, Listener] = {}
        self.strangers: list[_Stranger] = []
        self._started = False

    def start(self, transports: Sequence[Transport]) -> None:
        """Listen beside each UDP transport. The clients of other ones are browsers, or are behind a relay."""
        if self._started:
            raise UsageError("the bulk channel has been started already")
        self._started, settings = True, self._settings
        for transport in transports:
            url = Url.parse(transport.url)
            if url.scheme != "udp":
                continue
            first = url.port + settings.port_offset
            ports = [*range(first, min(first + settings.port_tries, 65_536)), 0]
            try:
                self.listeners[transport] = self._platform.listen_tcp(
                    transport, ports, settings.backlog, settings.buffer_bytes
                )
            except TransportError as error:
                log.warning("large payloads will take the main link: %s", error)

    def poll(self, now: float) -> list[tuple[S, SecureSocket]]:
        """The sockets that have just proved a slot."""
        proven = []
        for stranger in self.strangers:
            if (frame := stranger.stream.receive(now)) is not None:
                if (result := self._examine(stranger, frame, now)) is not None:
                    proven.append(result)
            elif now >= stranger.deadline:
                self._turn_away(stranger.stream, "bulk_unauthenticated")
        taken = [socket.stream for _, socket in proven]
        self.strangers = [each for each in self.strangers if each.stream.ended is None and each.stream not in taken]
        for listener in self.listeners.values():
            self._accept(listener, now)
        return proven

    def _accept(self, listener: Listener, now: float) -> None:
        for _ in range(MAX_ACCEPTS):
            if (stream := listener.accept()) is None:
                return
            if len(self.strangers) >= self._settings.pending_sockets:
                self._turn_away(stream, "bulk_busy")
                continue
            challenge = self._platform.entropy(RANDOM_BYTES)
            stream.send(Frame(CHALLENGE + challenge, control=True), now)
            self.strangers.append(_Stranger(stream, challenge, now + self._settings.authenticate_s))

    def _examine(self, stranger: _Stranger, frame: Frame, now: float) -> tuple[S, SecureSocket] | None:
        if (proof := Proof.parse(frame)) is not None and (slot := self.tickets.find(proof.ticket)) is not None:
            cipher = Cipher(slot.secret, stranger.challenge, proof.random, is_server=True)
            if cipher.open(proof.seal) is not None:
                return slot, SecureSocket(stranger.stream, cipher, self._settings, now)
        stranger.stream.send(Frame(REJECTED, control=True), now)
        self._turn_away(stranger.stream, "bulk_rejected")
        return None

    def _turn_away(self, stream: Stream, why: str) -> None:
        self._drops[why] += 1
        stream.close()

    def close(self) -> None:
        while self.strangers:
            self.strangers.pop().stream.close()
        while self.listeners:
            self.listeners.popitem()[1].close()
