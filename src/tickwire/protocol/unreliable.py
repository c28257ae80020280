"""The channels that never resend."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from typing import Any

from tickwire.errors import LimitError, ProtocolError
from tickwire.protocol.channel import FRAME_HEADER_BYTES, Channel, Mailroom
from tickwire.protocol.receipt import Receipt
from tickwire.protocol.spec import ChannelSpec, Delivery
from tickwire.protocol.wire import FRAGMENT, MESSAGE, Reader, Writer

STALE_S = 1.0
"""A message that congestion has held back this long is dropped, not sent."""
QUEUE_BYTES = 256 * 1024
MESSAGE_COST_BYTES = 16
MIN_FRAGMENT_BYTES = 128
PARTIAL_MESSAGES = 8
SPARE_HEADER_BYTES = 6
NEVER = float("inf")


class Outgoing:
    def __init__(self, number: int, data: bytes) -> None:
        self.number = number
        self.data = data
        self.written = 0
        self.waiting_since = NEVER


class UnreliableChannel(Channel):
    def __init__(self, number: int, spec: ChannelSpec, mailroom: Mailroom) -> None:
        Channel.__init__(self, number, spec, mailroom)
        self.newest_only = spec.delivery == Delivery.NEWEST
        self.queue: deque[Outgoing] = deque()
        self.queue_bytes = 0
        self.next_number = 0
        self.newest_received = -1
        self.partial: dict[int, dict[int, bytes]] = {}

    def send(self, data: bytes) -> None:
        if len(data) > MIN_FRAGMENT_BYTES:
            self.mailroom.check_outgoing(len(data), False)
        if self.newest_only and self.queue and not self.queue[-1].written:
            self.queue_bytes -= len(self.queue.pop().data) + MESSAGE_COST_BYTES
        while self.queue_bytes > QUEUE_BYTES:
            self.drop_oldest("unreliable_overflow")
        self.queue.append(Outgoing(self.next_number, data))
        self.queue_bytes += len(data) + MESSAGE_COST_BYTES
        self.next_number += 1
        self.wake()

    def drop_oldest(self, why: str) -> None:
        self.mailroom.drops[why] += 1
        self.queue_bytes -= len(self.queue.popleft().data) + MESSAGE_COST_BYTES

    def keep_newest(self, count: int) -> None:
        """Drop the other waiting messages, for a sender whose data goes stale sooner than `STALE_S`."""
        while len(self.queue) > count:
            self.drop_oldest("unreliable_stale")

    def expire(self, now: float) -> None:
        for message in reversed(self.queue):
            if message.waiting_since <= now:
                break
            message.waiting_since = now
        while self.queue and not self.queue[0].written and now - self.queue[0].waiting_since > STALE_S:
            self.drop_oldest("unreliable_stale")

    def write(self, body: Writer, capacity: int, receipts: list[Receipt | None], now: float) -> None:
        while self.queue:
            message = self.queue[0]
            total = len(message.data)
            room = capacity - body.size - FRAME_HEADER_BYTES
            whole = total <= self.mailroom.payload_bytes
            size = total if whole else min(total - message.written, max(room - SPARE_HEADER_BYTES, MIN_FRAGMENT_BYTES))
            if size + (0 if whole else SPARE_HEADER_BYTES) > room:
                return
            body.byte(MESSAGE if whole else FRAGMENT)
            body.byte(self.number)
            if self.newest_only or not whole:
                body.varint(message.number)
            if not whole:
                body.varint(total)
                body.varint(message.written)
            body.varint(size)
            body.put(message.data if whole else message.data[message.written : message.written + size])
            message.written += size
            if message.written == total:
                self.queue.popleft()
                self.queue_bytes -= total + MESSAGE_COST_BYTES
        self.waiting = False

    def read(self, frame: int, reader: Reader) -> bool:
        if frame == MESSAGE:
            number = reader.varint() if self.newest_only else 0
            data = reader.take(reader.varint())
            if len(data) > MIN_FRAGMENT_BYTES:
                self.mailroom.check_incoming(len(data), False)
            self.deliver(number, data)
        elif frame == FRAGMENT:
            self.read_fragment(reader)
        else:
            return Channel.read(self, frame, reader)
        return True

    def read_fragment(self, reader: Reader) -> None:
        number = reader.varint()
        total = reader.varint()
        offset = reader.varint()
        data = reader.take(reader.varint())
        self.mailroom.check_incoming(total, False)
        end = offset + len(data)
        if end > total or (end < total and len(data) < MIN_FRAGMENT_BYTES):
            raise ProtocolError("a fragment does not fit its message")
        parts = self.partial.setdefault(number, {})
        parts[offset] = data
        received = sum(map(len, parts.values()))
        if received >= total:
            del self.partial[number]
            self.deliver(number, b"".join([parts[start] for start in sorted(parts)])[:total])
        elif len(self.partial) > PARTIAL_MESSAGES:
            del self.partial[next(iter(self.partial))]
            self.mailroom.drops["unreliable_incomplete"] += 1

    def deliver(self, number: int, data: bytes) -> None:
        if self.newest_only:
            if number <= self.newest_received:
                return
            self.newest_received = number
        self.mailroom.inbox.append((self, data))


class TrackedChannel(Channel):
    """Messages of one datagram each, whose sender is told their fate and whose receiver may turn them down.

    The sender keeps to the connection's budget by itself, so nothing waits here.
    """

    def __init__(self, number: int, spec: ChannelSpec, mailroom: Mailroom) -> None:
        Channel.__init__(self, number, spec, mailroom)
        self.paced = False
        self.queue: list[Any] = []
        """Each message, and then its receipt."""
        self.written = 0
        """How much of that is in packets."""
        self.accept: Callable[[bytes], bool] | None = None
        """Called in the middle of a packet, so it must run none of the game's code."""

    def send(self, data: bytes) -> None:
        self.send_tracked(data, Receipt())

    def send_tracked(self, data: bytes, receipt: Receipt) -> None:
        if len(data) > self.mailroom.payload_bytes:
            raise LimitError(f"a tracked message is {len(data)} bytes, over {self.mailroom.payload_bytes}")
        self.queue.append(data)
        self.queue.append(receipt)
        self.wake()

    def write(self, body: Writer, capacity: int, receipts: list[Receipt | None], now: float) -> None:
        while self.written < len(self.queue):
            data = self.queue[self.written]
            if body.size + FRAME_HEADER_BYTES + len(data) > capacity:
                return
            body.byte(MESSAGE)
            body.byte(self.number)
            body.varint(len(data))
            body.put(data)
            receipts.append(self.queue[self.written + 1])
            self.written += 2
        self.queue, self.written, self.waiting = [], 0, False

    def read(self, frame: int, reader: Reader) -> bool:
        if frame != MESSAGE or self.accept is None:
            return Channel.read(self, frame, reader)
        return self.accept(reader.take(reader.varint()))
