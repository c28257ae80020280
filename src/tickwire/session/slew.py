"""The one way in which a clock is corrected: by running a little fast or slow, so that nobody sees time jump back.

The estimate of the server's time follows the local clock this way. The moments at which a client predicts, draws and
shows lockstep each follow that estimate in turn. They differ only in their `Slew`.
"""

from __future__ import annotations

import math
from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Slew:
    """How hard a clock may correct. Rates are shares of true speed, and errors are in the clock's own unit."""

    faster: float
    slower: float
    far_off: float = math.inf
    """With a larger error than this, `hurried` takes the place of both rates."""
    hurried: float = 0.0
    leap: float = math.inf
    """A clock that has to gain more than this does so at once. None ever leaps back."""


class SlewedClock:
    """Follows a reference clock at an offset, which it moves towards a target."""

    def __init__(self, slew: Slew) -> None:
        self._slew = slew
        self._reference: float | None = None
        self.offset = 0.0
        self.time = 0.0
        """The reference plus the offset, as of the last call."""

    def set(self, reference: float, offset: float) -> None:
        """Starts afresh, which alone can turn it back."""
        self._reference, self.offset, self.time = reference, offset, reference + offset

    def advance(self, reference: float, target: float) -> float:
        """Returns the time. The first call starts at the target, and a reference that went back counts as standing."""
        if self._reference is None:
            self.set(reference, target)
            return self.time
        slew, error = self._slew, target - self.offset
        elapsed = max(reference - self._reference, 0.0)
        self._reference += elapsed
        if error > slew.leap:
            self.offset = target
        else:
            rate = slew.hurried if abs(error) > slew.far_off else slew.faster if error > 0 else slew.slower
            self.offset += math.copysign(min(abs(error), rate * elapsed), error)
        self.time = max(self.time, self._reference + self.offset)
        return self.time
