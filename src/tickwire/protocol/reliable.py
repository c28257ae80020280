"""The reliable, ordered channel.

It is a byte stream of length-prefixed messages, cut into segments. So many small messages share one frame, and a
large one needs no fragments of its own.
"""

from __future__ import annotations

from collections import deque
from typing import Protocol

from tickwire import native
from tickwire.errors import LimitError, ProtocolError
from tickwire.protocol.channel import FRAME_HEADER_BYTES, Channel, Mailroom
from tickwire.protocol.receipt import Receipt
from tickwire.protocol.spec import ChannelSpec
from tickwire.protocol.wire import SEGMENT, Reader, Writer, write_varint

LARGE_BYTES = 64 * 1024
WINDOW_BYTES = 4 * 1024 * 1024
"""How far the stream may run ahead of its first missing byte."""
UNTRUSTED_WINDOW_BYTES = 16 * 1024
MIN_SEGMENT_BYTES = 64
ALWAYS_ALLOWED_BYTES = 128


class BacklogError(LimitError):
    """The peer is not taking reliable data as fast as it is queued."""


class Carrier(Protocol):
    """Another way for large messages to reach one peer. A numbered placeholder keeps their place in the stream."""

    def offer(self, data: bytes) -> int | None:
        """Take on the delivery of `data` and return its number, or return None to leave it to the channel."""

    def has_arrived(self, number: int) -> bool:
        """Whether the peer has an offered message."""

    def take(self, number: int) -> bytes | None:
        """Hand over a received message. After None, call the channel's `deliver` once it is there."""


class Segment(Receipt):
    def __init__(self, channel: ReliableChannel, offset: int, data: bytes) -> None:
        self.channel = channel
        self.offset = offset
        self.data = data

    def delivered(self) -> None:
        self.channel.on_acked(self.offset, len(self.data))

    def lost(self) -> None:
        self.channel.resend.append(self)
        self.channel.wake()


class ReliableChannel(Channel):
    def __init__(self, number: int, spec: ChannelSpec, mailroom: Mailroom) -> None:
        Channel.__init__(self, number, spec, mailroom)
        self.carrier: Carrier | None = None
        # Sending. Offsets count the bytes of the stream: acked <= cut <= queued.
        self.acked_offset = 0
        self.cut_offset = 0
        self.queued_offset = 0
        self.uncut = bytearray()
        self.resend: deque[Segment] = deque()
        self.acked_early: dict[int, int] = {}
        self.large: deque[tuple[int, int]] = deque()
        """The end offset and size of each large message that is not acknowledged yet."""
        self.large_bytes = 0
        self.carried: deque[tuple[int, int]] = deque()
        """The start offset and number of each placeholder whose message may not have arrived."""
        # Receiving.
        self.received_offset = 0
        self.early: dict[int, bytes] = {}
        self.early_bytes = 0
        self.unread = bytearray()
        self.held_bytes = 0

    def send(self, data: bytes) -> None:
        size = len(data)
        if size > ALWAYS_ALLOWED_BYTES:
            self.mailroom.check_outgoing(size, True)
        self.check_backlog(size)
        before = len(self.uncut)
        number = self.carrier.offer(data) if size > LARGE_BYTES and self.carrier is not None else None
        if number is None:
            write_varint(self.uncut, size << 1)
            self.uncut += data
        else:
            write_varint(self.uncut, number << 1 | 1)
            self.carried.append((self.queued_offset, number))
        self.queued_offset += len(self.uncut) - before
        if size > LARGE_BYTES and number is None:
            self.large.append((self.queued_offset, size))
            self.large_bytes += size
        self.wake()

    def check_backlog(self, size: int) -> None:
        limits = self.mailroom.limits
        if size > LARGE_BYTES:
            name, limit, backlog = "transfers_bytes", limits.transfers_bytes, self.large_bytes
        else:
            name, limit = "unacknowledged_bytes", limits.unacknowledged_bytes
            backlog = self.queued_offset - self.delivered_offset() - self.large_bytes
        if backlog + size > limit:
            raise BacklogError(
                f"{backlog + size} reliable bytes would be unacknowledged, over the limit {name}={limit}"
            )

    def delivered_offset(self) -> int:
        """The peer has read every message that ends at or before this `queued_offset`."""
        while self.carrier is not None and self.carried:
            offset, number = self.carried[0]
            if not self.carrier.has_arrived(number):
                return min(self.acked_offset, offset)
            self.carried.popleft()
        return self.acked_offset

    def is_flushed(self) -> bool:
        return self.delivered_offset() == self.queued_offset

    def on_acked(self, offset: int, size: int) -> None:
        if offset != self.acked_offset:
            self.acked_early[offset] = size
            return
        self.acked_offset += size
        while self.acked_early and self.acked_offset in self.acked_early:
            self.acked_offset += self.acked_early.pop(self.acked_offset)
        while self.large_bytes and self.large[0][0] <= self.acked_offset:
            self.large_bytes -= self.large.popleft()[1]
        if self.uncut:
            self.wake()

    def write(self, body: Writer, capacity: int, receipts: list[Receipt | None], now: float) -> None:
        while True:
            room = capacity - body.size - FRAME_HEADER_BYTES
            if self.resend:
                segment = self.resend[0]
                if len(segment.data) > room:
                    return
                self.resend.popleft()
            else:
                size = min(len(self.uncut), self.acked_offset + WINDOW_BYTES - self.cut_offset)
                if size <= 0:
                    self.waiting = False
                    return
                if room < min(size, MIN_SEGMENT_BYTES):
                    return
                size = min(size, room)
                segment = Segment(self, self.cut_offset, native.cut(self.uncut, 0, size))
                del self.uncut[:size]
                self.cut_offset += size
            body.byte(SEGMENT)
            body.byte(self.number)
            body.varint(segment.offset)
            body.varint(len(segment.data))
            body.put(segment.data)
            receipts.append(segment)

    def read(self, frame: int, reader: Reader) -> bool:
        if frame != SEGMENT:
            return Channel.read(self, frame, reader)
        offset = reader.varint()
        data = reader.take(reader.varint())
        if offset < self.received_offset or not data or offset in self.early:
            return True
        if offset > self.received_offset:
            return self.keep_early(offset, data)
        if self.mailroom.is_full or (self.held_bytes and not self.has_room()):
            return False
        while True:
            self.unread += data
            self.received_offset += len(data)
            if not self.early or self.received_offset not in self.early:
                break
            data = self.early.pop(self.received_offset)
            self.early_bytes -= max(len(data), MIN_SEGMENT_BYTES)
        self.deliver()
        return True

    def keep_early(self, offset: int, data: bytes) -> bool:
        if offset > self.received_offset + WINDOW_BYTES:
            raise ProtocolError("sent reliable data far beyond the window")
        cost = max(len(data), MIN_SEGMENT_BYTES)
        if self.early_bytes + cost > (WINDOW_BYTES if self.mailroom.trusted else UNTRUSTED_WINDOW_BYTES):
            return False
        self.early[offset] = data
        self.early_bytes += cost
        return True

    def has_room(self) -> bool:
        # Behind a placeholder, nothing else bounds what piles up.
        most = self.mailroom.limit(True, False)[1] + WINDOW_BYTES
        return len(self.unread) < most and self.mailroom.allowance.admits(self)

    def deliver(self) -> None:
        """Move whole messages to the inbox."""
        unread = self.unread
        start = 0
        while True:
            position = start
            header = shift = 0
            byte = 0x80
            while byte >= 0x80 and position < len(unread):
                if shift >= 56:
                    raise ProtocolError("a message's length is longer than 8 bytes")
                byte = unread[position]
                header |= (byte & 0x7F) << shift
                shift += 7
                position += 1
            if byte >= 0x80:
                break
            size = header >> 1
            if header & 1:
                message = self.take_carried(size)
                if message is None:
                    break
                start = position
            else:
                if size > ALWAYS_ALLOWED_BYTES:
                    self.mailroom.check_incoming(size, True)
                if position + size > len(unread):
                    break
                start = position + size
                message = native.cut(unread, position, start)
            self.mailroom.inbox.append((self, message))
        del unread[:start]
        if self.held_bytes or len(unread) > LARGE_BYTES:
            self.held_bytes = len(unread) if len(unread) > LARGE_BYTES else 0
            self.mailroom.allowance.hold(self, self.held_bytes)

    def take_carried(self, number: int) -> bytes | None:
        if self.carrier is None:
            raise ProtocolError("sent a placeholder, but this game has no carrier for large messages")
        message = None if self.mailroom.is_full else self.carrier.take(number)
        if message is not None:
            self.mailroom.check_incoming(len(message), True)
        return message

    def release(self) -> None:
        self.mailroom.allowance.hold(self, 0)
