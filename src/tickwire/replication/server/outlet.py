"""Where a viewer's bytes go."""

from __future__ import annotations

from typing import Any

from tickwire.errors import LimitError
from tickwire.protocol import BacklogError, Cause, Reason
from tickwire.protocol.receipt import Receipt
from tickwire.protocol.reliable import ReliableChannel
from tickwire.replication.wire import EVENTS, STATE, STREAM
from tickwire.session import Peer, ServerSession

UNLIMITED_BYTES = 1 << 40


class Outlet:
    """An outlet with no socket: it has no budget, loses nothing, and acknowledges everything at once.

    Override `write` to keep what it is sent; a `Replica` can `receive` it again.
    """

    def __init__(self, payload_bytes: int = 1135) -> None:
        self.payload_bytes = payload_bytes
        self.bytes_sent = 0
        self.connected = self.loaded = True

    def write(self, channel: str, data: bytes) -> None:
        pass

    def budget_bytes(self) -> int:
        """Called once a tick, first: what spawns and updates may take."""
        return UNLIMITED_BYTES

    def spent(self, size_bytes: int, wanted_more: bool) -> None:
        """Called once a tick, last."""

    def check_size(self, size_bytes: int, reliable: bool) -> None:
        """Raise `LimitError` for a call or message that could not be sent."""

    def send_state(self, data: bytes, receipt: Receipt) -> None:
        self.bytes_sent += len(data)
        self.write(STATE.name, data)
        receipt.delivered()

    def send_event(self, data: bytes) -> None:
        self.bytes_sent += len(data)
        self.write(EVENTS.name, data)

    def send_stream(self, data: bytes) -> int:
        """Return a mark that `delivered` reaches once the client has read this."""
        self.bytes_sent += len(data)
        self.write(STREAM.name, data)
        return 0

    def delivered(self) -> int:
        return 0

    def backlog_bytes(self) -> int:
        """What the stream has not even tried to send yet."""
        return 0


class PeerOutlet(Outlet):
    def __init__(self, peer: Peer, session: ServerSession) -> None:
        Outlet.__init__(self, peer.channels.mailroom.payload_bytes)
        self.peer, self.session = peer, session
        self.mailroom = peer.channels.mailroom
        self.state: Any = peer.channels.named[STATE.name]
        stream: Any = peer.channels.named[STREAM.name]
        self.stream: ReliableChannel = stream
        self.events = peer.channels.named[EVENTS.name]
        self.tick_s = session.tick_s
        self.credit_bytes = 0.0
        """What the client's net speed still allows."""
        self.congested = self.broken = False
        self.loaded = peer.loaded

    def budget_bytes(self) -> int:
        peer = self.peer
        connection = peer.connection
        self.connected, self.loaded = peer.connected and connection.reason is None, peer.loaded
        if not (self.connected and self.loaded):
            return 0
        speed: float = peer.net_speed_bytes_s
        self.credit_bytes = min(max(self.credit_bytes, -speed) + speed * self.tick_s, 2 * speed * self.tick_s)
        allowed = connection.budget_bytes(self.tick_s, self.session.now)
        self.congested = allowed < self.credit_bytes
        return allowed if self.congested else int(self.credit_bytes)

    def spent(self, size_bytes: int, wanted_more: bool) -> None:
        self.credit_bytes -= size_bytes
        connection = self.peer.connection
        connection.spent(size_bytes, wanted_more and self.congested)

    def check_size(self, size_bytes: int, reliable: bool) -> None:
        self.mailroom.check_outgoing(size_bytes, reliable)

    def send_state(self, data: bytes, receipt: Receipt) -> None:
        self.bytes_sent += len(data)
        self.state.send_tracked(data, receipt)

    def send_event(self, data: bytes) -> None:
        if self.connected:
            self.bytes_sent += len(data)
            self.events.send(data)

    def send_stream(self, data: bytes) -> int:
        self.bytes_sent += len(data)
        if self.broken:
            return self.stream.queued_offset
        try:
            self.stream.send(data)
        except LimitError as error:
            # With one message missing, none of the later ones could be trusted.
            self.broken = True
            slow = isinstance(error, BacklogError)
            self.peer.close(Reason(f"too slow: {error}", Cause.TOO_SLOW) if slow else Reason(str(error), Cause.LIMIT))
        return self.stream.queued_offset

    def delivered(self) -> int:
        return self.stream.delivered_offset()

    def backlog_bytes(self) -> int:
        return self.stream.queued_offset - self.stream.cut_offset
