"""Spends what congestion control allows: a token bucket, and a share of it for state."""

from tickwire.protocol.congestion import Congestion

MAX_BURST_BYTES = 512 * 1024
SPARE_DEBT_BYTES = 3000
BUDGET_SHARE = 0.7
"""Of the rate, what goes to state while other channels are waiting too."""
WORTHWHILE_BYTES = 500
"""The least budget, taken as debt. At a low rate, a datagram in every tick would be little but headers."""


class Pacer:
    def __init__(self, congestion: Congestion, burst_s: float, now: float) -> None:
        self.congestion = congestion
        self.burst_s = burst_s
        self.rate_bytes_s = congestion.rate_bytes_s
        self.tokens = self.share_tokens = self.rate_bytes_s * burst_s
        self.filled_at = now
        self.contended = False

    def refill(self, now: float) -> None:
        rate = self.rate_bytes_s = self.congestion.pace_bytes_s(now)
        earned, most = rate * (now - self.filled_at), min(rate * self.burst_s, MAX_BURST_BYTES)
        # Unpaced channels run up debt, which must not silence the others for long.
        least = -rate - SPARE_DEBT_BYTES
        self.tokens = min(max(self.tokens + earned, least), most)
        self.share_tokens = min(max(self.share_tokens + earned * BUDGET_SHARE, least), most) if self.contended else most
        self.filled_at = now

    def spend(self, size_bytes: int, is_urgent: bool) -> None:
        """A player's inputs alone would use up the trickle of a stall, and keep their calls back."""
        if not (is_urgent and self.congestion.trickles):
            self.tokens -= size_bytes

    def budget_bytes(self, interval_s: float, now: float) -> int:
        """What a sender that runs every `interval_s`, and decides for itself what matters most, may send now."""
        self.refill(now)
        budget = self.tokens
        if self.contended:
            # The waiting channels empty the bucket between two calls, so the share is taken as debt.
            share = min(self.share_tokens, self.rate_bytes_s * interval_s * BUDGET_SHARE)
            budget = min(share, budget + share + SPARE_DEBT_BYTES / 2)
        return int(max(budget, WORTHWHILE_BYTES)) if budget > 0 else 0
