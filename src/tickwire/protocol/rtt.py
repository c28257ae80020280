"""Round-trip time, smoothed as in RFC 6298."""

INITIAL_RTT_S = 0.2
OVER_S = 0.1


class RoundTrip:
    def __init__(self) -> None:
        self.smoothed_s = INITIAL_RTT_S
        self.variation_s = INITIAL_RTT_S / 2
        self.jitter_s = 0.0
        """How far one sample is from the next. Unlike the variation, it ignores a queue that grows slowly."""
        self.latest_s = 0.0
        self.samples = 0

    def add(self, sample_s: float) -> None:
        if self.samples:
            self.variation_s += (abs(sample_s - self.smoothed_s) - self.variation_s) / 4
            self.smoothed_s += (sample_s - self.smoothed_s) / 8
            if self.smoothed_s > 2 * sample_s + OVER_S:
                # A stall is over. Left to fade, its samples would hold up the timers for a few dozen more.
                self.smoothed_s = 2 * sample_s + OVER_S
                self.variation_s = min(self.variation_s, self.smoothed_s / 2)
            # One stall must not pass for a jittery link.
            self.jitter_s += (min(abs(sample_s - self.latest_s), 0.1) - self.jitter_s) / 16
        else:
            self.smoothed_s = sample_s
            self.variation_s = sample_s / 2
        self.latest_s = sample_s
        self.samples += 1
