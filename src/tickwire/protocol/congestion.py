"""How fast a link may be sent to.

The signal is queueing delay. Loss alone is not: a wireless link loses packets at any rate, and backing off for
that would leave too little for a game (Reno gives 43 kB/s at 150 ms and 5% loss). The rate is judged once a
*round*, which lasts a round trip and at least 100 ms.
"""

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
SMALL_FLIGHT_BYTES = 1500
GENTLE_GROWTH = 0.03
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
        self.start_round(now)

    def start_round(self, now: float) -> None:
        self.round_began_at = now
        self.round_rtt_s = float("inf")
        self.round_samples = 0
        self.delivered_bytes = 0
        self.lost_bytes = 0
        self.held_back = False
        """Whether there was more to send than the rate allowed. Only then does a round say that more would fit."""

    def on_sample(self, rtt_s: float, jitter_s: float, sent_at: float, flight_bytes: int, now: float) -> None:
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
        queue_s = self.round_rtt_s - self.base_rtt_s
        delivered_bytes_s = self.delivered_bytes / (now - self.round_began_at)
        # On a thin link, a full packet takes longer than a small one without any queue.
        crossing_s = min(SMALL_FLIGHT_BYTES / max(self.rate_bytes_s, self.capacity_bytes_s), MAX_CROSSING_S)
        if queue_s > QUEUE_TOLERANCE_S + 2 * jitter_s + crossing_s:
            self.drain(queue_s, jitter_s, delivered_bytes_s, flight_bytes, now)
        else:
            self.queued_rounds = 0
            self.explore(delivered_bytes_s, delivered_bytes_s + self.lost_bytes / (now - self.round_began_at))
        self.start_round(now)

    def drain(self, queue_s: float, jitter_s: float, delivered_bytes_s: float, flight_bytes: int, now: float) -> None:
        if not self.queued_rounds:
            self.rate_before_queue, self.first_queue_s = self.rate_bytes_s, queue_s
        self.queued_rounds += 1
        # A sender below its rate is to blame only for a delay that keeps growing: now, or since the path last seemed
        # to have become longer.
        growing = queue_s > self.first_queue_s + jitter_s + GROWTH_S or now - self.lengthened_at < SUSPICION_S
        to_blame = self.held_back or (self.queued_rounds > 1 and growing)
        if self.queued_rounds > ROUNDS_TO_DRAIN:
            # A queue of ours would be gone by now. The path itself has become longer.
            self.least_rtt_s = self.older_least_rtt_s = self.round_rtt_s
            self.rate_bytes_s = max(self.rate_bytes_s, min(self.rate_before_queue, INITIAL_RATE_BYTES_S))
            self.queued_rounds, self.lengthened_at = 0, now
        elif to_blame and flight_bytes + self.delivered_bytes > SMALL_FLIGHT_BYTES:
            share = min(max(1 - queue_s, 0.5), 0.85)
            self.rate_bytes_s = max(min(self.rate_bytes_s, delivered_bytes_s) * share, MIN_RATE_BYTES_S)
            self.capacity_bytes_s = max(delivered_bytes_s, self.capacity_bytes_s if self.queued_rounds > 1 else 0.0)
            self.growth = GENTLE_GROWTH

    def explore(self, delivered_bytes_s: float, sent_bytes_s: float) -> None:
        if not self.held_back:
            return
        heavy_loss = self.lost_bytes > HEAVY_LOSS * (self.lost_bytes + self.delivered_bytes)
        if heavy_loss and self.rate_bytes_s >= INITIAL_RATE_BYTES_S:
            # A policer or a full socket buffer drops without delaying.
            self.rate_bytes_s = max(min(self.rate_bytes_s, delivered_bytes_s), INITIAL_RATE_BYTES_S)
            self.growth = GENTLE_GROWTH
        elif self.rate_bytes_s < 0.8 * self.capacity_bytes_s:
            self.rate_bytes_s = min(self.rate_bytes_s * 1.5, 0.85 * self.capacity_bytes_s)
        elif self.rate_bytes_s < MAX_OVERSHOOT * sent_bytes_s:  # Else the last rise has not been put to the test yet.
            # Gently near the rate that last made a queue, then ever faster, for a link that has come back.
            self.rate_bytes_s = min(self.rate_bytes_s * (1 + self.growth), MAX_RATE_BYTES_S)
            self.growth = min(self.growth * 1.3, 1.0)
