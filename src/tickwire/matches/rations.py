"""How often each address may do something."""

from collections.abc import Hashable

from tickwire.session import RateLimit

REMEMBERED = 65_536
"""Addresses. The one that was seen longest ago makes way."""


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
