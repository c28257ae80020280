"""Times at which a client's picture ran out of updates. A rewind allows for them, on both sides.

The view's tick goes on in a stall, but an actor that was moving waits where it was last known to be, and then catches
up. How far behind the view that leaves it depends on the actor, so the client tells of the stalls themselves, and
`Rewound` works out each actor's moment as the `Interpolator` did.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from tickwire.errors import ProtocolError
from tickwire.prediction.wire import LAG_STEPS

MOST_KEPT, MOST_TOLD = 32, 6
MOST_STEPS = 1 << 32


class Stall(NamedTuple):
    newest_tick: int
    ended_at: float
    """The view's tick in its last frame."""
    known_until: float
    """The update that ended it told of nothing after this."""
    reach: float
    """For how many ticks an actor moved on before it waited."""
    share: float
    """How much of the delay that it caused is left."""


class Stalls:
    def __init__(self, fade_ticks: float = 0.0, reach_ticks: float = 0.0) -> None:
        self.fade_steps, self.reach_steps = round(fade_ticks * LAG_STEPS), round(reach_ticks * LAG_STEPS)
        """How long an actor takes to catch up, and how long it moves on before it waits."""
        self._lengths: dict[int, int] = {}
        """By the newest tick that had arrived, oldest first: how far the view got past it, in LAG_STEPS."""

    def note(self, newest_tick: int, view_tick: float) -> None:
        """On a client, in each frame."""
        if view_tick > newest_tick >= 0:
            self._add(newest_tick, round((view_tick - newest_tick) * LAG_STEPS))

    def _add(self, tick: int, steps: int) -> None:
        is_new, self._lengths[tick] = tick not in self._lengths, max(steps, self._lengths.get(tick, 0))
        if is_new:
            self._lengths = dict(sorted(self._lengths.items())[-MOST_KEPT:])

    def began_since(self, tick: float) -> bool:
        return bool(self._lengths) and next(reversed(self._lengths)) > tick - self.fade_steps / LAG_STEPS

    def message(self, since: float) -> tuple[list[int], int, int] | None:
        """Of those that bear on a picture from that tick on."""
        told: list[int] = []
        for tick, steps in reversed(self._lengths.items()):
            if tick + (steps + self.fade_steps) / LAG_STEPS < since or len(told) == 2 * MOST_TOLD:
                break
            told += tick, steps
        return (told, self.fade_steps, self.reach_steps) if told else None

    def hear(self, told: list[Any], fade_steps: int, reach_steps: int) -> None:
        numbers = [*told, fade_steps, reach_steps]
        if len(told) % 2 or len(told) > 2 * MOST_TOLD or not all(type(n) is int and n >= 0 for n in numbers):
            raise ProtocolError("sent malformed stalls")
        self.fade_steps, self.reach_steps = min(fade_steps, MOST_STEPS), min(reach_steps, MOST_STEPS)
        for tick, steps in zip(told[::2], told[1::2], strict=True):
            self._add(tick, min(steps, MOST_STEPS))

    def shown_at(self, at: float) -> list[Stall]:
        """Those that hold back the picture of a tick, newest first."""
        shown: list[Stall] = []
        fade, share, later, known_until = self.fade_steps / LAG_STEPS, 1.0, at, at
        for tick, steps in reversed(self._lengths.items()):
            if tick >= at:
                continue
            ended = min(tick + steps / LAG_STEPS, later)
            if (since := later - ended) > 1 / LAG_STEPS:
                share *= (1 - since / fade) ** 2 if since < fade else 0.0
            if not share or len(shown) == MOST_TOLD:
                break
            shown.append(Stall(tick, ended, known_until, self.reach_steps / LAG_STEPS, share))
            later, known_until = ended, tick
        return shown
