"""The choices that a game can make about prediction."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal

from tickwire.errors import DeclarationError
from tickwire.prediction.wire import BRIDGE_S

MIN_HISTORY_S = 0.5
MAX_SECONDS = 5.0


@dataclass(frozen=True, kw_only=True)
class Settings:
    ticking: Literal["fixed", "independent"] = "fixed"
    """Fixed: every pawn steps once in each server tick. Independent: a pawn steps as its inputs arrive.

    Independent ticking suits games whose players touch nothing else that is predicted.
    """
    lead: Literal["adaptive", "cautious"] = "adaptive"
    """How far a client runs ahead. Adaptive follows the link both ways; cautious keeps the most that it has needed."""
    max_rewind_s: float = 0.5
    """The furthest back that `world.rewind` goes."""
    max_extrapolation_s: float = 0.0
    """How long a moving actor is drawn moving on when its updates are late, at the risk of passing through a wall.

    If it had stopped, it overshoots and glides back.
    """
    correction_s: float = 0.1
    """The time in which the visible part of a correction falls to about a third.

    After twice that, it is gone. With 0, a corrected actor is drawn at once where it is known to be.
    """
    repeat_s: float = 1.0
    """How long the server repeats a player's last input before it falls back to the defaults."""
    max_stall_s: float = 0.5
    """With independent ticking, how far a pawn may fall behind before the server steps it without input."""

    def __post_init__(self) -> None:
        for name, choices in (("ticking", ("fixed", "independent")), ("lead", ("adaptive", "cautious"))):
            if getattr(self, name) not in choices:
                raise DeclarationError(f"Prediction: {name} is one of {choices}, not {getattr(self, name)!r}")
        for name, value in vars(self).items():
            if name.endswith("_s") and not (type(value) in (int, float) and 0 <= value <= MAX_SECONDS):
                raise DeclarationError(f"Prediction: {name} must be from 0 to {MAX_SECONDS:g} seconds, not {value!r}")

    @property
    def history_s(self) -> float:
        return max(self.max_rewind_s, MIN_HISTORY_S)

    def bridge_ticks(self, tick_s: float) -> int:
        return math.floor(min(BRIDGE_S, self.repeat_s) / tick_s)

    def stall_ticks(self, tick_s: float) -> int:
        """How far behind the server's tick a pawn may be. Fixed ticking is the case of none."""
        return 0 if self.ticking == "fixed" else max(math.ceil(self.max_stall_s / tick_s), 1)
