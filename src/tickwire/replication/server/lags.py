# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""How many ticks clients take to acknowledge an update."""

from tickwire.world.storage.arrays import zeros

PERCENTILE = 95
REVIEW_TICKS = 8


class Lags:
    def __init__(self, most_ticks: int) -> None:
        self.most_ticks = most_ticks
        self.counts = zeros(most_ticks + 1, "q")
        """Recent acks, by their lag."""
        self.tick = 0
        self.usual_ticks = 1
        """Nearly all that was sent this long ago has been acknowledged, or lost."""

    def note(self, sent_at: int) -> None:
        """An ack has come in time for this tick."""
        self.counts[min(self.tick - sent_at, self.most_ticks)] += 1

    def begin(self, tick: int) -> None:
        is_due, self.tick = tick // REVIEW_TICKS != self.tick // REVIEW_TICKS, tick
        if not is_due:
            return
        total = quicker = 0
        for lag in range(1, self.most_ticks + 1):
            total += self.counts[lag]
        for lag in range(1, self.most_ticks + 1):
            if 100 * quicker < PERCENTILE * total:
                self.usual_ticks = lag
            quicker += self.counts[lag]
            self.counts[lag] //= 2
