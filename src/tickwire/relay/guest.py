"""A client's transport to the host of a code."""

from __future__ import annotations

from collections.abc import Sequence

from tickwire.protocol import Agreement, Reason
from tickwire.protocol.wire import INIT
from tickwire.relay import wire
from tickwire.relay.end import RelayEnd
from tickwire.relay.paths import Paths
from tickwire.transport import Address, Platform, Url

KEEP_ALIVE_S = 5.0


class GuestTransport(RelayEnd):
    is_host = False
    remote = "the host"

    def __init__(self, url: Url, platform: Platform) -> None:
        super().__init__(url, platform, KEEP_ALIVE_S)
        self.host_key: bytes | None = None
        """What the relay vouched for. A code is computed from it, so it never changes."""
        self.host_router = wire.Behind.UNKNOWN
        self._secret = platform.entropy(32)
        self.paths = Paths(self, wire.guest_id_of(self._secret), self.remote)
        self._first = b""
        """The game's handshake, while there is no link to send it by."""

    @property
    def final_refusal(self) -> Reason | None:
        """Once a guest has been in, it waits for the relay or the host to come back for as long as the game does."""
        if self.host_key is not None:
            return None
        return self.link.silence if self.link.wrong_key else self.refusal

    @property
    def why_silent(self) -> Reason:
        if self.host_key is None:
            return self.trouble or self.link.silence
        return wire.HOST_SILENT if self.trouble is None else wire.as_outage(self.trouble)

    def request(self, agreement: Agreement) -> wire.Message:
        return self._join(b"")

    def _join(self, first: bytes) -> wire.Join:
        return wire.Join(self.relay.code[:64], self._secret, first)

    def on_message(self, message: wire.Message, now: float) -> None:
        if isinstance(message, wire.Refusal):
            self.refusal = message.reason
        elif isinstance(message, wire.Joined) and self.host_key in (None, message.host_key):
            self.host_key, self.paths.mark = message.host_key, message.host_mark
            self.host_router = message.host_router
            self.peers[self.paths.guest_id] = self.paths
            self.note_seen(message.seen)

    def paths_to(self, address: Address) -> Paths:
        return self.paths

    def receive(self, now: float) -> list[tuple[bytes, Address]]:
        arrived = super().receive(now)
        if self._first and self.link.is_up:
            self.link.tell(self._join(self._first), now)
            self._first = b""
        return arrived

    def send(self, datagrams: Sequence[bytes], address: Address, now: float) -> None:
        if datagrams and datagrams[0][0] == INIT:
            # It goes with the request itself, which saves a round trip, and introduces this guest to the host.
            self._first = b"" if self.link.is_up else datagrams[0]
            self.link.tell(self._join(datagrams[0]), now)
            self.link.expect_something(now)
            self.paths.send_around_relay(datagrams, now)
        else:
            super().send(datagrams, address, now)
