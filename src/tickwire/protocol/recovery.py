"""The sender's half of acknowledgement: what is in flight, what arrived and what is lost."""

from typing import Any

from tickwire.errors import ProtocolError
from tickwire.protocol.acks import DELAY_UNITS_S
from tickwire.protocol.congestion import Congestion
from tickwire.protocol.receipt import Receipt
from tickwire.protocol.rtt import RoundTrip
from tickwire.protocol.wire import Reader

PEER_DELAY_S = 0.06
"""The longest that a peer holds an ack, with a frame to spare."""
MAX_PROBE_INTERVAL_S = 0.5
FORGET_S = 5.0
LOSS_MEMORY_S = 5.0
"""About how far back the loss figure looks."""
STALL_S = 0.3
MAX_GIVEN_UP = 128
MAX_REMEMBERED = 4096
"""A peer that keeps talking and never acknowledges would otherwise make the list of sent packets grow for ever."""
NEVER = float("-inf")


class SentPacket:
    """It refers to no object, so the garbage collector never has to look at it."""

    sent_at: float
    size_bytes: int
    """0 for a bare ack, which asks for no answer and so is never in flight."""
    first_receipt: int
    end_receipt: int
    """Counted over all the receipts of the connection."""


class Recovery:
    def __init__(self, congestion: Congestion, link_is_reliable: bool) -> None:
        self.congestion = congestion
        self.link_is_reliable = link_is_reliable
        self.rtt = RoundTrip()
        self.sent: list[SentPacket | None] = []
        """From sequence `oldest` on; None once settled."""
        self.oldest = 0
        self.receipts: list[Receipt | None] = []
        """Of those packets, and then of the one being written."""
        self.first_receipt = self.end_receipt = 0
        self.given_up: dict[int, float] = {}
        """When the last few packets that count as lost were sent. If they were only late, their acks say how late."""
        self.largest_acked = -1
        self.flight_bytes = 0
        self.waiting_since = 0.0
        self.polled_at = NEVER
        self.probes = 0
        self.recent_lost = 0.0
        self.recent_settled = 0.0

    def next_sequence(self) -> int:
        return self.oldest + len(self.sent)

    def loss(self) -> float:
        return self.recent_lost / self.recent_settled if self.recent_settled else 0.0

    def on_sent(self, size_bytes: int, now: float) -> None:
        """The packet takes the receipts that were added since the last."""
        packet = SentPacket.__new__(SentPacket)
        packet.sent_at, packet.size_bytes, packet.first_receipt = now, size_bytes, self.end_receipt
        packet.end_receipt = self.end_receipt = self.first_receipt + len(self.receipts)
        if not self.flight_bytes:
            self.waiting_since = now
        self.flight_bytes += size_bytes
        self.sent.append(packet)

    def read_ack(self, reader: Reader, now: float) -> None:
        largest = reader.varint()
        delay_s = reader.varint() / DELAY_UNITS_S
        if largest >= self.next_sequence():
            raise ProtocolError("acknowledged a packet that was never sent")
        newest = self.sent[largest - self.oldest] if largest >= self.oldest else None
        sent_at = self.given_up.get(largest, NEVER) if newest is None else newest.sent_at
        above = largest + 1
        for _ in range(reader.byte()):
            last = above - 1 - reader.varint()
            above = last - reader.varint()
            if above < 0:
                raise ProtocolError("acknowledged a packet before the first")
            for position in range(max(above - self.oldest, 0), last - self.oldest + 1):
                self.settle(position, True)
        if largest > self.largest_acked:
            self.largest_acked = largest
            self.waiting_since = now
            self.probes = 0
            # An ack that waited in the socket while this side stood still says nothing about the link.
            if sent_at != NEVER and (now - self.polled_at < STALL_S or not self.rtt.samples):
                rtt_s = max(now - sent_at - delay_s, 0.0)
                self.rtt.add(rtt_s)
                self.congestion.on_sample(rtt_s, self.rtt.jitter_s, sent_at, self.flight_bytes, now)

    def settle(self, position: int, arrived: bool) -> None:
        packet = self.sent[position]
        if packet is None:
            return
        self.sent[position] = None
        if not packet.size_bytes:
            return
        self.flight_bytes -= packet.size_bytes
        self.recent_settled += 1
        if arrived:
            self.congestion.delivered_bytes += packet.size_bytes
        else:
            self.recent_lost += 1
            self.given_up[self.oldest + position] = packet.sent_at
            if len(self.given_up) > MAX_GIVEN_UP:
                del self.given_up[next(iter(self.given_up))]
            self.congestion.lost_bytes += packet.size_bytes
        for at in range(packet.first_receipt - self.first_receipt, packet.end_receipt - self.first_receipt):
            receipt: Any = self.receipts[at]
            self.receipts[at] = None
            if arrived:
                receipt.delivered()
            else:
                receipt.lost()

    def detect_losses(self, now: float) -> None:
        """A packet is lost once a later one has arrived and reordering no longer explains it."""
        kept = 1 / (1 + min(max(now - self.polled_at, 0.0), LOSS_MEMORY_S) / LOSS_MEMORY_S)
        self.recent_lost, self.recent_settled = self.recent_lost * kept, self.recent_settled * kept
        self.polled_at = now
        patience_s = max(self.rtt.smoothed_s, self.rtt.latest_s) * 1.125 + 2 * self.rtt.jitter_s + 0.002
        settled, first_receipt = 0, self.end_receipt
        for packet in self.sent:
            if packet is not None:
                age_s = now - packet.sent_at
                overtaken = self.oldest + settled < self.largest_acked and age_s > patience_s
                awaited = packet.size_bytes > 0 and len(self.sent) - settled <= MAX_REMEMBERED
                if not overtaken and (awaited or age_s < FORGET_S):
                    first_receipt = packet.first_receipt
                    break
                self.settle(settled, False)
            settled += 1
        if settled:
            del self.sent[:settled]
            del self.receipts[: first_receipt - self.first_receipt]
            self.oldest, self.first_receipt = self.oldest + settled, first_receipt

    def probe_due(self, now: float) -> bool:
        """Whether acks are overdue. Nothing overtakes a lost last packet, so it takes a timer to find it."""
        if not self.flight_bytes:
            return False
        wait_s = self.rtt.smoothed_s + 4 * self.rtt.variation_s + PEER_DELAY_S
        if now - self.waiting_since < max(wait_s, min(wait_s * (1 << self.probes), MAX_PROBE_INTERVAL_S)):
            return False
        self.waiting_since = now
        self.probes = min(self.probes + 1, 8)
        if not self.link_is_reliable:
            # Two packets, not all: if the acks are only late, resending everything would deepen the queue.
            self.give_up(2)
        return True

    def give_up(self, count: int) -> None:
        """Count the oldest packets in flight as lost."""
        for position in range(len(self.sent)):
            packet = self.sent[position]
            if packet is not None and packet.size_bytes:
                self.settle(position, False)
                count -= 1
                if not count:
                    return
