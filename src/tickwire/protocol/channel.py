"""What all channels share. A channel outlives its connection, which is what makes a resume lose nothing."""

from __future__ import annotations

from collections import Counter

from tickwire.errors import LimitError, ProtocolError
from tickwire.limits import Limits
from tickwire.protocol.receipt import Receipt
from tickwire.protocol.spec import ChannelSpec, Priority
from tickwire.protocol.wire import Reader, Writer

FRAME_HEADER_BYTES = 14
"""The most that any frame adds to its payload."""


class Allowance:
    """The memory that all the half-received large messages of one endpoint may take."""

    def __init__(self, limit_bytes: int) -> None:
        self.limit_bytes = limit_bytes
        self.used_bytes = 0
        self._holders: dict[object, int] = {}

    def admits(self, holder: object) -> bool:
        # The oldest transfer always goes on. Otherwise a full allowance would never drain.
        return self.used_bytes < self.limit_bytes or next(iter(self._holders)) is holder

    def hold(self, holder: object, size_bytes: int) -> None:
        self.used_bytes += size_bytes - self._holders.get(holder, 0)
        if size_bytes:
            self._holders[holder] = size_bytes
        else:
            self._holders.pop(holder, None)


class Mailroom:
    """What the channels to one peer have in common: their limits, and the queue of what they received."""

    def __init__(self, limits: Limits, is_server: bool, allowance: Allowance, drops: Counter[str]) -> None:
        self.limits = limits
        self.is_server = is_server
        self.allowance = allowance
        self.drops = drops
        self.trusted = not is_server
        """False until the peer holds a seat."""
        self.payload_bytes = 0
        """The largest payload that fits in one datagram."""
        self.inbox: list[tuple[Channel, bytes]] = []
        self.is_full = False
        """Set by an owner who is behind with the mail. Reliable channels then take nothing, so the sender waits."""
        self.has_output = False
        """Set by a channel that has something to send, so that an idle connection looks at none of them."""

    def limit(self, reliable: bool, sending: bool) -> tuple[str, int]:
        if not sending and not self.trusted:
            name = "before_login_bytes"
        elif not reliable:
            name = "unreliable_bytes"
        else:
            name = "reliable_to_client_bytes" if self.is_server == sending else "reliable_to_server_bytes"
        return name, getattr(self.limits, name)

    def check_outgoing(self, size_bytes: int, reliable: bool) -> None:
        name, limit = self.limit(reliable, True)
        if size_bytes > limit:
            raise LimitError(f"the message is {size_bytes} bytes, over the limit {name}={limit}")

    def check_incoming(self, size_bytes: int, reliable: bool) -> None:
        name, limit = self.limit(reliable, False)
        if size_bytes > limit:
            raise ProtocolError(f"sent a message of {size_bytes} bytes, over the limit {name}={limit}")


class Channel:
    def __init__(self, number: int, spec: ChannelSpec, mailroom: Mailroom) -> None:
        self.number = number
        self.spec = spec
        self.mailroom = mailroom
        self.paced = spec.priority != Priority.URGENT
        self.before_login = spec.before_login
        self.waiting = False
        """Whether it has something to write."""
        self.bytes_sent = 0
        self.bytes_received = 0

    def send(self, data: bytes) -> None:
        """Queue one message, or raise `LimitError` and queue nothing."""
        raise ProtocolError(f"the channel {self.spec.name} cannot send")

    def wake(self) -> None:
        self.waiting = self.mailroom.has_output = True

    def write(self, body: Writer, capacity: int, receipts: list[Receipt | None], now: float) -> None:
        """Add frames to a packet until it has `capacity` bytes or nothing more fits."""

    def read(self, frame: int, reader: Reader) -> bool:
        """Take one frame. False means that it was not kept, so its packet must not be acknowledged."""
        raise ProtocolError(f"the channel {self.spec.name} does not take frames of type {frame}")

    def is_flushed(self) -> bool:
        """Whether closing now would lose nothing that was promised."""
        return True

    def release(self) -> None:
        """Give back shared resources. The channel is not used again."""
