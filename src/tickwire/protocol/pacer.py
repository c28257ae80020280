"""Spends the congestion controller's rate: a token bucket, and a cap on what is unacknowledged."""

from tickwire.protocol.congestion import Congestion

MIN_WINDOW_BYTES = 3000
WINDOW_SLACK_S = 0.2
"""Covers delayed acks and jitter. It is also about the longest queue that a sudden drop in capacity can cause."""
MAX_BURST_BYTES = 512 * 1024
BUDGET_SHARE = 0.7
"""Of the rate, what goes to state while other channels are waiting too."""


class Pacer:
    def __init__(self, congestion: Congestion, burst_s: float, now: float) -> None:
        self.congestion = congestion
        self.burst_s = burst_s
        self.tokens = congestion.rate_bytes_s * burst_s
        self.filled_at = now
        self.contended = False

    def refill(self, now: float) -> None:
        rate = self.congestion.rate_bytes_s
        tokens = self.tokens + rate * (now - self.filled_at)
        # Unpaced channels run up debt, which must not silence the others for long.
        self.tokens = min(max(tokens, -rate - MIN_WINDOW_BYTES), rate * self.burst_s, MAX_BURST_BYTES)
        self.filled_at = now

    def window_bytes(self) -> float:
        span_s = self.congestion.base_rtt_s + WINDOW_SLACK_S + self.burst_s
        return max(self.congestion.rate_bytes_s * span_s, MIN_WINDOW_BYTES)

    def allows(self, flight_bytes: int) -> bool:
        return self.tokens > 0 and flight_bytes < self.window_bytes() * BUDGET_SHARE

    def budget_bytes(self, flight_bytes: int, interval_s: float, now: float) -> int:
        """What a sender that runs every `interval_s`, and decides for itself what matters most, may send now."""
        self.refill(now)
        budget = self.tokens
        if self.contended:
            # The waiting channels empty the bucket between two calls, so the share is taken as debt.
            share = self.congestion.rate_bytes_s * interval_s * BUDGET_SHARE
            budget = min(share, budget + share + MIN_WINDOW_BYTES / 2)
        return int(min(budget, self.window_bytes() - flight_bytes))
