"""Where a body is drawn: between its last two ticks, with the jumps of replays fading out."""

from typing import Any

from tickwire.fading import Fade
from tickwire.physics.state import ZERO, BodyState
from tickwire.schema.vectors import turn_between, turned


class Drawing:
    def __init__(self, state: BodyState) -> None:
        self.cut_to(state)

    def cut_to(self, state: BodyState) -> None:
        self._before = self._after = state.position, state.rotation
        self._shift, self._turn = Fade(ZERO, 0.0), Fade(ZERO, 0.0)

    def hide(self, old: BodyState, new: BodyState, hide_s: float) -> None:
        """The present has changed. Go on from the old one, at the old speed, so that the path has no corner."""
        if old == new:
            return
        shift, turn = self._shift, self._turn
        offset = shift.offset + old.position - new.position
        self._shift = Fade(offset, hide_s, shift.rate + old.velocity - new.velocity)
        offset = turn_between(new.rotation, turned(old.rotation, turn.offset))
        self._turn = Fade(offset, hide_s, turn.rate + old.angular_velocity - new.angular_velocity)

    def advance(self, state: BodyState, dt: float) -> None:
        self._before, self._after = self._after, (state.position, state.rotation)
        if not self._shift.done:
            self._shift.advance(dt)
            self._turn.advance(dt)
            self._after = state.position + self._shift.offset, turned(state.rotation, self._turn.offset)

    def value(self, field: str, share: float) -> Any:
        if field == "position":
            return self._before[0].lerp(self._after[0], share)
        return self._before[1].slerp(self._after[1], share) if field == "rotation" else None
