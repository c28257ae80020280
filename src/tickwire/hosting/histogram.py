"""Percentiles of durations, in bounded memory."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass

_GROWTH = 1.02
"""From one bucket to the next, so a percentile is within 1% of the true one."""
_SMALLEST_MS = 0.001


@dataclass(frozen=True)
class Percentiles:
    p50: float
    p95: float
    p99: float
    max: float


class Histogram(Counter[int]):
    """Counts by bucket. `update` merges another's counts in, and `subtract` takes an earlier copy's out."""

    def add(self, duration_ms: float) -> None:
        self[round(math.log(max(duration_ms, _SMALLEST_MS), _GROWTH))] += 1

    def percentiles(self) -> Percentiles | None:
        """In milliseconds; None if nothing was added."""
        return Percentiles(*map(self._at, (0.5, 0.95, 0.99, 1.0))) if self.total() > 0 else None

    def _at(self, share: float) -> float:
        left = math.ceil(share * self.total())
        for bucket in sorted(self):
            left -= self[bucket]
            if left <= 0:
                break
        return float(f"{_GROWTH**bucket:.3g}")
