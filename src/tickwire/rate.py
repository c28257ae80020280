"""How often something may happen: in all, or for each address."""

from collections.abc import Hashable

REMEMBERED = 65_536
"""Addresses. The one that was seen longest ago makes way."""


class RateLimit:
    __slots__ = ("ceiling", "filled_at", "per_s", "tokens")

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


class Rations:
    def __init__(self, per_min: int) -> None:
        self._per_min = per_min
        self._limits: dict[Hashable, RateLimit] = {}

    def has_left(self, origin: Hashable, now: float) -> bool:
        limit = self._limits.get(origin)
        return limit is None or (limit.allow(now, 0) and limit.tokens >= 1)

    def spend(self, origin: Hashable, now: float) -> None:
        limit = self._limits.pop(origin, None) or RateLimit(self._per_min / 60, self._per_min, now)
        limit.allow(now)
        self._limits[origin] = limit
        if len(self._limits) > REMEMBERED:
            del self._limits[next(iter(self._limits))]
