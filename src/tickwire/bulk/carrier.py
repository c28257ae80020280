"""Large reliable messages, which leave a placeholder on their own channel and travel as payloads."""

from __future__ import annotations

from collections.abc import Callable

from tickwire.bulk.outbox import Outbox
from tickwire.bulk.wire import CHUNKS, MAX_TRANSFERS, NOTES, max_frame_bytes
from tickwire.errors import ProtocolError
from tickwire.protocol import Channels, ReliableChannel

_MAX_UNCLAIMED = 64 * MAX_TRANSFERS


class MessageCarrier:
    """The `Carrier` of one peer's reliable channels."""

    def __init__(self, channels: Channels, outbox: Outbox, send: Callable[[bytes], int], chunk_bytes: int) -> None:
        """`send` puts a message in the outbox, and returns its id."""
        self._outbox, self._send = outbox, send
        self._chunks_fit = max_frame_bytes(chunk_bytes) <= channels.mailroom.limit(reliable=True, sending=True)[1]
        self.channels = [
            channel
            for channel in channels.numbered
            if isinstance(channel, ReliableChannel) and not channel.before_login and channel.spec not in (NOTES, CHUNKS)
        ]
        for channel in self.channels:
            channel.carrier = self
        self.is_open = False
        """Whether the peer would understand a placeholder."""
        self.held_bytes = 0
        self._unclaimed: dict[int, bytes] = {}
        """Messages whose placeholders have not been reached."""

    def offer(self, data: bytes) -> int | None:
        return self._send(data) if self.is_open and self._chunks_fit and len(self._outbox) < MAX_TRANSFERS else None

    def has_arrived(self, number: int) -> bool:
        return self._outbox.find(number) is None

    def take(self, number: int) -> bytes | None:
        message = self._unclaimed.pop(number, None)
        self.held_bytes -= len(message or b"")
        return message

    def on_arrival(self, number: int, message: bytes) -> None:
        if number in self._unclaimed or len(self._unclaimed) >= _MAX_UNCLAIMED:
            raise ProtocolError("sent large messages without their placeholders")
        self._unclaimed[number] = message
        self.held_bytes += len(message)
        for channel in self.channels:
            channel.deliver()

    def close(self) -> None:
        self.is_open, self.held_bytes = False, 0
        self._unclaimed.clear()
