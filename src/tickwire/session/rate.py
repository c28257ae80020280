"""How often a client may call and send."""

from tickwire.limits import Limits
from tickwire.rate import RateLimit

BURST_S = 5.0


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
