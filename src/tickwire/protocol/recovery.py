"""The sender's half of acknowledgement: what is in flight, what arrived and what is lost.

A packet is *given up* early, so that what it carried is soon sent again. It may be only late, so the loss figure
counts it once a later packet has arrived and its own ack has stayed away for `GRACE_S` more.
"""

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
GRACE_S = 1.5
MAX_GIVEN_UP = 1024
MAX_REMEMBERED = 4096
"""A peer that keeps talking and never acknowledges would otherwise make the list of sent packets grow for ever."""
NEVER = float("-inf")


class SentPacket:
    """It refers to no object, so the garbage collector never has to look at it."""

    sequence: int
    sent_at: float
    sent_before_bytes: int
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
        self.given_up: list[SentPacket] = []
        """Those that may yet turn out to be late, oldest first."""
        self.largest_acked = -1
        self.flight_bytes = self.sent_bytes = 0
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
        packet.sequence, packet.sent_before_bytes = self.next_sequence(), self.sent_bytes
        if not self.flight_bytes:
            self.waiting_since = now
        self.flight_bytes += size_bytes
        self.sent_bytes += size_bytes
        self.congestion.unanswered.on_sent(size_bytes, now)
        self.sent.append(packet)

    def read_ack(self, reader: Reader, now: float) -> None:
        largest = reader.varint()
        delay_s = reader.varint() / DELAY_UNITS_S
        if largest >= self.next_sequence():
            raise ProtocolError("acknowledged a packet that was never sent")
        newest = self.sent[largest - self.oldest] if largest >= self.oldest else None
        sent_at = NEVER if newest is None else newest.sent_at
        above, unseen = largest + 1, len(self.given_up)
        for _ in range(reader.byte()):
            last = above - 1 - reader.varint()
            above = last - reader.varint()
            if above < 0:
                raise ProtocolError("acknowledged a packet before the first")
            for position in range(max(above - self.oldest, 0), last - self.oldest + 1):
                self.settle(position, True)
            while unseen:
                late = self.given_up[unseen - 1]
                if late.sequence < above:
                    break
                unseen -= 1
                if late.sequence <= last:
                    del self.given_up[unseen]
                    self.recent_settled += 1
                    self.congestion.delivered_bytes += late.size_bytes
                    if late.sequence == largest:
                        sent_at = late.sent_at
        if largest > self.largest_acked:
            self.largest_acked = largest
            self.note_answer(now)
            self.waiting_since = now
            self.probes = 0
            # An ack that waited in the socket while this side stood still says nothing about the link.
            if sent_at != NEVER and (now - self.polled_at < STALL_S or not self.rtt.samples):
                rtt_s = max(now - sent_at - delay_s, 0.0)
                self.rtt.add(rtt_s)
                self.congestion.on_sample(rtt_s, self.rtt.jitter_s, sent_at, self.flight_bytes, now)

    def note_answer(self, now: float) -> None:
        """Tell congestion control what is still unanswered: all that was sent after the newest packet to arrive."""
        first = None
        for position in range(len(self.given_up) - 1, -1, -1):
            packet = self.given_up[position]
            if packet.sequence <= self.largest_acked:
                break
            first = packet
        position = max(self.largest_acked + 1 - self.oldest, 0)
        while first is None and position < len(self.sent):
            waiting = self.sent[position]
            if waiting is not None and waiting.size_bytes:
                first = waiting
            position += 1
        if first is None:
            self.congestion.on_answer(0, now, now)
        else:
            self.congestion.on_answer(self.sent_bytes - first.sent_before_bytes, first.sent_at, now)

    def settle(self, position: int, arrived: bool) -> None:
        packet = self.sent[position]
        if packet is None:
            return
        self.sent[position] = None
        if not packet.size_bytes:
            return
        self.flight_bytes -= packet.size_bytes
        if arrived:
            self.recent_settled += 1
            self.congestion.delivered_bytes += packet.size_bytes
        else:
            self.given_up.append(packet)
            if packet.sequence < self.largest_acked:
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
        if self.given_up:
            self.count_losses(now - patience_s - GRACE_S)

    def count_losses(self, sent_before: float) -> None:
        judged = 0
        for packet in self.given_up:
            overtaken = packet.sequence < self.largest_acked
            if len(self.given_up) - judged <= MAX_GIVEN_UP and not (overtaken and packet.sent_at < sent_before):
                break
            self.recent_lost += overtaken
            self.recent_settled += overtaken
            judged += 1
        del self.given_up[:judged]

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
        """Stop waiting for the oldest packets in flight."""
        for position in range(len(self.sent)):
            packet = self.sent[position]
            if packet is not None and packet.size_bytes:
                self.settle(position, False)
                count -= 1
                if not count:
                    return
