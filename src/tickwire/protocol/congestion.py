"""How fast a link may be sent to.

The signal is queueing delay. Moderate loss is not: a wireless link loses packets at any rate, and backing off for
that would leave too little for a game (Reno gives 43 kB/s at 150 ms and 5% loss). Nor is the delay of a stall, which
a mobile link has whatever it carries.

The rate is judged once a *round*, which lasts a round trip and at least 100 ms. That takes acks, so while they are
overdue, `Unanswered` sets a lower limit.
"""

from tickwire.protocol.unanswered import Unanswered

INITIAL_RATE_BYTES_S = 256_000.0
MIN_RATE_BYTES_S = 2_000.0
MAX_RATE_BYTES_S = 1e9
MIN_ROUND_S = 0.1
SPARSE_ROUND_S = 0.5
ENOUGH_SAMPLES = 4
QUEUE_TOLERANCE_S = 0.04
MAX_CROSSING_S = 0.15
BASE_MEMORY_S = 10.0
ROUNDS_TO_DRAIN = 4
GROWTH_S = 0.01
SUSPICION_S = 30.0
HEAVY_LOSS = 0.2
HALVING_LOSS = 0.1
"""Heavy loss may be random too, so it leaves the initial rate, halved for each such share that is lost beyond."""
LOSS_MEMORY_BYTES = 20_000.0
SMALL_FLIGHT_BYTES = 1500
GENTLE_GROWTH = 0.03
STEP_BYTES_S = 1000.0
"""Added for each second of growth. It evens out the senders on one link, and lifts a rate that is close to nothing."""
MAX_OVERSHOOT = 1.25


class Congestion:
    def __init__(self, now: float) -> None:
        self.rate_bytes_s = INITIAL_RATE_BYTES_S
        self.base_rtt_s = 0.0
        """The round trip with no queue: the least seen lately."""
        self.growth = 1.0
        self.queued_rounds = 0
        self.rate_before_queue = self.first_queue_s = 0.0
        self.lengthened_at = float("-inf")
        self.capacity_bytes_s = 0.0
        """What was delivered when there last was a queue."""
        self.least_rtt_s = float("inf")
        self.older_least_rtt_s = float("inf")
        self.least_since = now
        self.loss = 0.0
        self.unanswered = Unanswered(now)
        self.trickles = self.follows_trickle = self.held_back = False
        self.trickled_at = float("-inf")
        self.start_round(now)

    def start_round(self, now: float) -> None:
        self.round_began_at = now
        self.round_rtt_s = float("inf")
        self.round_samples = 0
        self.delivered_bytes = 0
        self.lost_bytes = 0
        self.stall_s = 0.0
        """The longest in this round."""
        self.had_backlog = self.trickled = False
        self.was_held_back = self.held_back
        """In the round before, which sent most of what this one sees delivered."""
        self.held_back = False
        """Whether there was more to send than the rate allowed. Only then does a round say that more would fit."""

    def pace_bytes_s(self, now: float) -> float:
        """What may be sent at this moment."""
        limit_bytes_s = self.unanswered.limit_bytes_s(now)
        self.trickles = limit_bytes_s < self.rate_bytes_s
        if self.trickles:
            self.trickled_at = now
        # The ack that ends a trickle may start a round, in which little but the trickle is delivered.
        self.follows_trickle = now - self.trickled_at < MIN_ROUND_S
        self.trickled |= self.follows_trickle
        return min(self.rate_bytes_s, limit_bytes_s)

    def on_held_back(self) -> None:
        """There is more to send than may be. In a trickle, or while making up for one, the rate is not why."""
        self.held_back |= not self.follows_trickle

    def on_answer(self, unanswered_bytes: int, since: float, now: float) -> None:
        self.stall_s = max(self.stall_s, self.unanswered.on_answer(unanswered_bytes, since, now))
        self.had_backlog |= self.unanswered.has_backlog(now)

    def on_sample(self, rtt_s: float, jitter_s: float, sent_at: float, flight_bytes: int, now: float) -> None:
        self.unanswered.on_sample(rtt_s, sent_at)
        if now - self.least_since > BASE_MEMORY_S:
            self.older_least_rtt_s = self.least_rtt_s
            self.least_rtt_s = rtt_s
            self.least_since = now
        self.least_rtt_s = min(self.least_rtt_s, rtt_s)
        self.base_rtt_s = min(self.least_rtt_s, self.older_least_rtt_s)
        self.round_rtt_s = min(self.round_rtt_s, rtt_s)
        self.round_samples += 1
        # From one or two samples, a packet that was held up alone would look like a queue.
        length_s = MIN_ROUND_S if self.round_samples >= ENOUGH_SAMPLES else SPARSE_ROUND_S
        if sent_at < self.round_began_at or now - self.round_began_at < length_s:
            return
        round_s, settled_bytes = now - self.round_began_at, self.delivered_bytes + self.lost_bytes
        self.loss += (self.lost_bytes - self.loss * settled_bytes) / (settled_bytes + LOSS_MEMORY_BYTES)
        queue_s = self.round_rtt_s - self.base_rtt_s - self.stall_s
        # A stall is partly chance, and partly a sign of what the link carries.
        delivered_bytes_s = self.delivered_bytes / max(round_s - self.stall_s / 2, MIN_ROUND_S)
        # On a thin link, a full packet takes longer than a small one without any queue.
        crossing_s = min(SMALL_FLIGHT_BYTES / max(self.rate_bytes_s, self.capacity_bytes_s), MAX_CROSSING_S)
        if self.had_backlog or queue_s > QUEUE_TOLERANCE_S + 2 * jitter_s + crossing_s:
            self.drain(queue_s, jitter_s, delivered_bytes_s, flight_bytes, now)
        else:
            self.queued_rounds = 0
            self.explore(delivered_bytes_s, settled_bytes / round_s, round_s)
        self.start_round(now)

    def drain(self, queue_s: float, jitter_s: float, delivered_bytes_s: float, flight_bytes: int, now: float) -> None:
        if not self.queued_rounds:
            self.rate_before_queue, self.first_queue_s = self.rate_bytes_s, queue_s
        self.queued_rounds += 1
        # A sender below its rate is to blame only for a delay that keeps growing: now, or since the path last seemed
        # to have become longer.
        growing = queue_s > self.first_queue_s + jitter_s + GROWTH_S or now - self.lengthened_at < SUSPICION_S
        # One that has only just reached its rate gets a second round. What little it sent before made no queue.
        is_pressing = self.held_back and (self.was_held_back or self.queued_rounds > 1)
        to_blame = is_pressing or self.had_backlog or (self.queued_rounds > 1 and growing)
        if self.queued_rounds > ROUNDS_TO_DRAIN:
            # A queue of ours would be gone by now. The path itself has become longer.
            self.least_rtt_s = self.older_least_rtt_s = self.round_rtt_s
            self.rate_bytes_s = max(self.rate_bytes_s, min(self.rate_before_queue, INITIAL_RATE_BYTES_S))
            self.queued_rounds, self.lengthened_at = 0, now
        elif to_blame and flight_bytes + self.delivered_bytes > SMALL_FLIGHT_BYTES:
            share = min(max(1 - queue_s, 0.5), 0.85)
            # A trickle that kept up has not shown how much the link carries.
            least_bytes_s = self.rate_bytes_s / 2 if self.trickled and not self.had_backlog else 0.0
            carried_bytes_s = max(min(self.rate_bytes_s, delivered_bytes_s), least_bytes_s)
            self.rate_bytes_s = max(carried_bytes_s * share, MIN_RATE_BYTES_S)
            # Acks that were held up come in faster than anything was sent.
            shown_bytes_s = min(delivered_bytes_s, self.rate_before_queue)
            self.capacity_bytes_s = max(shown_bytes_s, self.capacity_bytes_s if self.queued_rounds > 1 else 0.0)
            self.growth = GENTLE_GROWTH

    def explore(self, delivered_bytes_s: float, sent_bytes_s: float, round_s: float) -> None:
        lossy_bytes_s = max(INITIAL_RATE_BYTES_S * 0.5 ** ((self.loss - HEAVY_LOSS) / HALVING_LOSS), MIN_RATE_BYTES_S)
        if self.loss > HEAVY_LOSS and (self.rate_bytes_s if self.held_back else sent_bytes_s) >= lossy_bytes_s:
            # A policer or a small buffer drops without delaying.
            self.rate_bytes_s = max(min(self.rate_bytes_s, delivered_bytes_s), lossy_bytes_s)
            self.growth = GENTLE_GROWTH
        elif not self.held_back:
            return
        elif self.rate_bytes_s < 0.8 * self.capacity_bytes_s:
            self.rate_bytes_s = min(self.rate_bytes_s * 1.5, 0.85 * self.capacity_bytes_s)
        elif self.rate_bytes_s < MAX_OVERSHOOT * sent_bytes_s + STEP_BYTES_S:  # Else the last rise is untested.
            # Gently near the rate that last made a queue, then ever faster, for a link that has come back.
            self.rate_bytes_s = min(self.rate_bytes_s * (1 + self.growth) + STEP_BYTES_S * round_s, MAX_RATE_BYTES_S)
            self.growth = min(self.growth * 1.3, 1.0)
