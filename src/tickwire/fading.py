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
        if self.done:
            return self._first * 0.0
        left = self._left_s / self._duration_s
        pull = -12 * (1 - left) * left**2 / self._duration_s
        return self._first * pull + self._first_rate * (left**2 * (4 * left - 3))

    def advance(self, elapsed_s: float) -> None:
        self._left_s -= elapsed_s
        left = 0.0 if self.done else self._left_s / self._duration_s
        coasted_s = (self._duration_s - self._left_s) * left**3
        self.offset = self._first * (left**3 * (4 - 3 * left)) + self._first_rate * coasted_s
