"""The receiver's half of acknowledgement: which packets were accepted, and when to say so."""

from tickwire.protocol.wire import ACK, Writer

ACK_ROOM_BYTES = 24
"""Kept free in every packet, so that data never crowds out an ack."""
DELAY_UNITS_S = 10_000
MAX_RANGES = 127
REPEATS = 5
"""Acks get lost too, so a range is reported this often before it is forgotten."""
URGENT_COUNT = 16
NEVER = float("inf")


class Range:
    def __init__(self, first: int, last: int) -> None:
        self.first = first
        self.last = last
        self.reports = 0


class Acks:
    def __init__(self, max_delay_s: float) -> None:
        self.max_delay_s = max_delay_s
        """How long an ack may wait for a packet to ride on."""
        self.ranges: list[Range] = []
        """Oldest first."""
        self.newest_at = 0.0
        self.unreported = 0
        self.due_at = NEVER

    def accept(self, sequence: int, wants_ack: bool, at_once: bool, now: float) -> None:
        ranges = self.ranges
        position = len(ranges)
        while position:
            found = ranges[position - 1]
            if found.first < sequence:
                break
            position -= 1
        if position == len(ranges):
            self.newest_at = now
        if position and found.last == sequence - 1:
            found.last = sequence
            found.reports = 0
        else:
            ranges.insert(position, Range(sequence, sequence))
            if len(ranges) > MAX_RANGES:
                del ranges[0]
        self.unreported += 1
        if wants_ack:
            self.due_at = min(
                self.due_at, now if at_once or self.unreported >= URGENT_COUNT else now + self.max_delay_s
            )

    def write(self, body: Writer, capacity: int, now: float) -> None:
        """Add an ACK frame with as many of the newest ranges as fit."""
        ranges = self.ranges
        if not ranges:
            return
        newest = ranges[-1]
        body.byte(ACK)
        body.varint(newest.last)
        delay = int(min(max(now - self.newest_at, 0.0), 200.0) * DELAY_UNITS_S)
        body.varint(delay)
        count_at = body.size
        body.byte(0)
        above = newest.last + 1
        count = 0
        for position in range(len(ranges) - 1, -1, -1):
            span = ranges[position]
            size = body.size
            body.varint(above - span.last - 1)
            body.varint(span.last - span.first)
            if body.size > capacity:
                body.size = size
                break
            above = span.first
            count += 1
            span.reports += 1
            if span.reports >= REPEATS and span is not newest:
                del ranges[position]
        body.buffer[count_at] = count
        self.unreported = 0
        self.due_at = NEVER
