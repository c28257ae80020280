"""A client's estimate of the world's time, and the moment at which it draws the others."""

from tickwire.motion.timing import world_time_ms
from tickwire.world.clock import Beat

MOST_HELD_MS = 1000
"""A client that ran further than this into a pause turns its clock back, where it would otherwise wait."""


class Timeline:
    """A client hears of a pause late, and of its end as late. So its time waits where it stopped, and then goes on."""

    def __init__(self, tick_s: float) -> None:
        self._tick_s = tick_s
        self.now_ms = 0.0
        self.shown_ms = 0.0
        """That of `smoothed`, so one rewind serves for both. In a pause it runs on to where the server stopped."""
        self.ahead_ms = 0.0
        """How far `now_ms` has run past the world's time."""
        self._network_ms = 0.0

    def start(self, beat: Beat, network_ms: float, delay_ms: float) -> None:
        self._network_ms, self.ahead_ms = network_ms, 0.0
        self.now_ms = world_time_ms(beat, network_ms, self._tick_s)
        self.shown_ms = self.now_ms if beat.is_paused else self.now_ms - delay_ms

    def advance(self, beat: Beat, network_ms: float, delay_ms: float) -> float:
        """Returns the time that has passed on the screen while the world's stood still."""
        world_ms = world_time_ms(beat, network_ms, self._tick_s)
        frame_ms, self._network_ms = network_ms - self._network_ms, network_ms
        if self.now_ms - world_ms > MOST_HELD_MS:
            self.start(beat, network_ms, delay_ms)
        self.now_ms = max(self.now_ms, world_ms)
        self.ahead_ms = self.now_ms - world_ms
        due_ms = min(self.shown_ms + frame_ms, world_ms) if beat.is_paused else world_ms - delay_ms
        self.shown_ms = max(self.shown_ms, due_ms)
        return frame_ms if beat.is_paused or self.ahead_ms else 0.0
