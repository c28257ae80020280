"""Where a body is drawn: between its last two ticks, with the jumps of replays fading out."""

import math
from typing import Any

from tickwire.physics.state import ZERO, BodyState, turn_between, turned

# A critically damped spring has a tenth of its offset left after this many time constants.
_TIME_CONSTANTS = 4.0
_FADED = 1e-5


class Drawing:
    def __init__(self, state: BodyState) -> None:
        self.cut_to(state)

    def cut_to(self, state: BodyState) -> None:
        self._before = self._after = state.position, state.rotation
        self._hide_s = 0.0
        self._offset = self._offset_rate = self._turn = self._turn_rate = ZERO

    def hide(self, old: BodyState, new: BodyState, hide_s: float) -> None:
        """The present has changed. Go on from the old one, at the old speed, so that the path has no corner."""
        if hide_s:
            self._hide_s = hide_s
            self._offset += old.position - new.position
            self._offset_rate += old.velocity - new.velocity
            self._turn = turn_between(new.rotation, turned(old.rotation, self._turn))
            self._turn_rate += old.angular_velocity - new.angular_velocity

    def advance(self, state: BodyState, dt: float) -> None:
        self._before, self._after = self._after, (state.position, state.rotation)
        if not self._hide_s:
            return
        rate = _TIME_CONSTANTS / self._hide_s
        kept = math.exp(-rate * dt)
        drift, twist = (self._offset_rate + self._offset * rate) * dt, (self._turn_rate + self._turn * rate) * dt
        self._offset, self._offset_rate = (self._offset + drift) * kept, (self._offset_rate - drift * rate) * kept
        self._turn, self._turn_rate = (self._turn + twist) * kept, (self._turn_rate - twist * rate) * kept
        self._after = state.position + self._offset, turned(state.rotation, self._turn)
        if math.hypot(*self._offset, *self._turn, *drift, *twist) < _FADED:
            self._hide_s = 0.0

    def value(self, field: str, share: float) -> Any:
        if field == "position":
            return self._before[0].lerp(self._after[0], share)
        return self._before[1].slerp(self._after[1], share) if field == "rotation" else None
