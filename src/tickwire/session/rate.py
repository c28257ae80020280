"""A limit on how often something may happen."""

from tickwire.limits import Limits

BURST_S = 5.0


class RateLimit:
    def __init__(self, per_s: float, burst: float, now: float, ceiling: float | None = None) -> None:
        """It starts with `burst` in hand, and saves up to `ceiling`."""
        self.per_s = per_s
        self.ceiling = burst if ceiling is None else ceiling
        self.tokens = burst
        self.filled_at = now

    def allow(self, now: float, cost: float = 1.0) -> bool:
        if self.tokens < cost or now > self.filled_at:
            self.tokens = min(self.tokens + (now - self.filled_at) * self.per_s, max(self.ceiling, self.tokens))
            self.filled_at = now
        if self.tokens < cost:
            return False
        self.tokens -= cost
        return True

    def save_up(self, now: float) -> None:
        """Keep all that has accrued, even above the ceiling."""
        self.tokens += (now - self.filled_at) * self.per_s
        self.filled_at = now


def call_limit(limits: Limits, now: float, is_server: bool) -> RateLimit:
    """The server is the more patient: an outage delivers an honest client's calls all at once."""
    rate = limits.calls_per_s
    if not is_server:
        return RateLimit(rate, rate * BURST_S, now)
    return _patient(rate, limits, now)


def messages_per_s(limits: Limits, tick_rate: float) -> float:
    """For all channels together. A call may come with a second message, and each seat sends a few every tick."""
    return 2 * limits.calls_per_s + 16 * tick_rate + 500


def message_limit(limits: Limits, tick_rate: float, now: float) -> RateLimit:
    return _patient(messages_per_s(limits, tick_rate), limits, now)


def _patient(rate: float, limits: Limits, now: float) -> RateLimit:
    return RateLimit(rate, rate * (BURST_S + 2) + 16, now, rate * (BURST_S + 2 + limits.timeout_s + limits.resume_s))
