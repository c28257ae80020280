"""Mode 3: compare each state with the local one of the same tick; if they differ, go back to it and replay."""

import math
from dataclasses import dataclass, field

from tickwire.errors import ConfigError
from tickwire.physics.checks import require_not_negative, require_positive
from tickwire.physics.modes.predictive_interpolation import PredictiveInterpolation
from tickwire.physics.state import BodyState


@dataclass(frozen=True, slots=True, kw_only=True)
class Resimulation:
    """The most exact, and the most work: a correction runs a round trip's worth of ticks in one frame.

    Each state that arrives is compared with the local one of the same tick. Past a threshold, all bodies in this mode
    go back and replay with the inputs that prediction kept, while bodies in other modes retrace their own path.
    `world.replaying` is true meanwhile. On average a client replays at most two ticks for each new one, and a
    correction over that budget waits.
    """

    distance: float = 0.1
    angle_deg: float = 4.0
    """A state that is further off than either of these causes a replay."""
    history_s: float = 0.5
    """The longest replay. The history of inputs is two seconds long, so more than that has no effect.

    An older state is steered towards, not replayed. At a round trip of 600 ms, a car that is hit in a corner can then
    stay a metre off for several seconds. Raise this if clients can afford the longer replays.
    """
    hide_s: float = 0.25
    """How long the jump takes to leave the drawn pose. With 0 it shows at once."""
    fallback: PredictiveInterpolation = field(default_factory=PredictiveInterpolation)
    """For a state that is older than the history, and while the client's `predicting` is off."""

    def __post_init__(self) -> None:
        require_positive(self, "history_s")
        require_not_negative(self, "distance", "angle_deg", "hide_s")
        if not isinstance(self.fallback, PredictiveInterpolation):
            raise ConfigError(f"Resimulation.fallback must be a PredictiveInterpolation, not {self.fallback!r}")

    def agrees(self, local: BodyState, authoritative: BodyState) -> bool:
        if authoritative.asleep:  # No later state will come to put a small error right.
            return local.rests_at(authoritative)
        return (
            math.dist(local.position, authoritative.position) <= self.distance
            and math.degrees(local.rotation.angle_to(authoritative.rotation)) <= self.angle_deg
        )
