"""Where an owner draws their own walker after a push, as the server knows it.

The owner eases the correction in, so for a while they aim from somewhere short of where the walker is.
"""

from tickwire.fading import Fade
from tickwire.motion.geometry import Point, is_among
from tickwire.motion.settings import Settings
from tickwire.schema import Vec2


class Push:
    def __init__(self, settings: Settings, offset: Vec2, now_ms: float, patience_ms: float) -> None:
        """`offset` leads back to where the owner last said that they were. News of it may take `patience_ms`."""
        self._settings, self._offset = settings, offset
        self._over_ms = now_ms + settings.ease_ms + patience_ms
        self._heard: tuple[float, Vec2] | None = None

    def explains(self, offset: Vec2, now_ms: float) -> bool:
        """A running player was a little further on when they heard, which the speed check's slack allows for."""
        ends: list[Point] = [(0.0, 0.0), (self._offset.x, self._offset.y)]
        return now_ms <= self._over_ms and is_among((offset.x, offset.y), ends, self._settings.speed_slack_cm)

    def hear(self, offset: Vec2, now_ms: float) -> None:
        """The owner has begun to ease this much away."""
        if self._heard is None and self.explains(offset, now_ms):
            self._heard = now_ms, offset

    def offset_at(self, now_ms: float) -> Vec2:
        """What was left of it when the owner sent what arrives now."""
        if self._heard is None:
            return Vec2()
        fade = Fade(self._heard[1], self._settings.ease_ms / 1000)
        fade.advance((now_ms - self._heard[0]) / 1000)
        return fade.offset
