"""How a correction leaves the picture. Prediction, physics and movement all hide theirs this way.

A correction changes the state at once. What is drawn keeps the difference as an offset, which a `Fade` takes to zero.
The offset starts at the speed that it is given and arrives with none, so the drawn path has no corner at either end.
"""

from typing import Generic, TypeVar

from tickwire.schema import Vec2, Vec3

T = TypeVar("T", float, Vec2, Vec3)


class Fade(Generic[T]):
    """Starting from rest, a third of the offset is left half way through. A rotation fades as a `turn_between`."""

    __slots__ = ("_duration_s", "_first", "_first_rate", "_left_s", "offset")

    def __init__(self, offset: T, duration_s: float, rate: T | None = None) -> None:
        """To correct again, make a new one from what is drawn, and hand it this one's `rate`."""
        self._first: T = offset
        self._first_rate: T = offset * 0.0 if rate is None else rate
        self._duration_s = self._left_s = duration_s
        self.offset: T = offset if duration_s > 0 else offset * 0.0
        """What to add to the true value."""

    @property
    def done(self) -> bool:
        return self._left_s <= 0

    @property
    def rate(self) -> T:
        """How fast the offset changes, per second."""
        pull, coast = rate_weights(self._left_s, self._duration_s)
        return self._first * pull + self._first_rate * coast

    def advance(self, elapsed_s: float) -> None:
        self._left_s -= elapsed_s
        of_offset, of_rate = offset_weights(self._left_s, self._duration_s)
        self.offset = self._first * of_offset + self._first_rate * of_rate


def offset_weights(left_s: float, duration_s: float) -> tuple[float, float]:
    """How much of the first offset, and of the first rate, is in the offset."""
    left = left_s / duration_s if left_s > 0 else 0.0
    return left**3 * (4 - 3 * left), (duration_s - left_s) * left**3


def rate_weights(left_s: float, duration_s: float) -> tuple[float, float]:
    """The same for the rate."""
    if left_s <= 0:
        return 0.0, 0.0
    left = left_s / duration_s
    return -12 * (1 - left) * left**2 / duration_s, left**2 * (4 * left - 3)
