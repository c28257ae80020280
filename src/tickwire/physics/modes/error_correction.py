"""Mode 1: blend the body towards the last state that arrived."""

import math
from dataclasses import dataclass

from tickwire.physics.checks import require_not_negative, require_positive, require_share
from tickwire.physics.engine import Body
from tickwire.physics.modes.corrector import Timing
from tickwire.physics.state import NO_DRIFT, BodyState
from tickwire.schema import Vec3
from tickwire.schema.vectors import turn_between

# A body is stuck while it covers less than this share of its error in a second.
_LEAST_PROGRESS_PER_S = 0.2


@dataclass(frozen=True, slots=True, kw_only=True)
class ErrorCorrection:
    """Cheap and direct, and good when updates are frequent. By default a unit of error is a centimetre or a degree.

    The pose and velocities are blended towards the last state. The error is the distance times `linear_weight`, plus
    the angle times `angular_weight`. The defaults follow Unreal's, converted to metres.
    """

    linear_weight: float = 100.0
    """Error per metre."""
    angular_weight: float = 1.0
    """Error per degree."""
    tolerance: float = 1.0
    """An error within this is left alone."""
    snap_error: float = 400.0
    """Above this error, the body jumps to its target. Raise it for fast bodies: 25 m/s is 4 m in 160 ms."""
    stuck_s: float = 0.5
    """The body also jumps after this long without progress."""
    position_lerp: float = 0.0
    """The share of the distance that the body is moved each tick."""
    angle_lerp: float = 0.4
    """The share of the angle that the body is turned each tick."""
    linear_velocity_coefficient: float = 100.0
    """The remaining distance, times this and the tick's length, is added to the target's velocity."""
    angular_velocity_coefficient: float = 10.0
    """The same for the remaining angle and the angular velocity."""
    ping_extrapolation: float = 0.1
    """The share of the round trip by which the target is moved along its velocities."""
    at_once: bool = False
    """Correct as a state arrives, instead of queueing it for the next physics step."""
    correct_owner: bool = True
    """Without it, the owner's copy never hears of the server's, and drifts away from it."""

    def __post_init__(self) -> None:
        require_positive(self, "snap_error", "stuck_s")
        require_not_negative(self, "linear_weight", "angular_weight", "tolerance", "ping_extrapolation")
        require_not_negative(self, "linear_velocity_coefficient", "angular_velocity_coefficient")
        require_share(self, "position_lerp", "angle_lerp")

    def error(self, first: BodyState, second: BodyState) -> float:
        degrees = math.degrees(first.rotation.angle_to(second.rotation))
        return math.dist(first.position, second.position) * self.linear_weight + degrees * self.angular_weight


class ErrorCorrector:
    def __init__(self, settings: ErrorCorrection, body: Body, dt: float) -> None:
        self.target: BodyState | None = None
        self.snaps = 0
        self.drift = NO_DRIFT
        self._settings = settings
        self._body = body
        self._dt = dt
        self._stuck_s = 0.0
        self._previous: BodyState | None = None
        self._done_this_tick = False

    def aim(self, state: BodyState, timing: Timing, ground: Vec3 | None = None) -> None:
        self.target = state.carried(timing.rtt_s * self._settings.ping_extrapolation)
        if self._settings.at_once:
            self._blend(self.target)
            self._done_this_tick = True

    def correct(self) -> None:
        if self.target is not None and not self._done_this_tick:
            self._blend(self.target)
        self._done_this_tick = False

    def _blend(self, target: BodyState) -> None:
        settings, state, dt = self._settings, self._body.state, self._dt
        error = settings.error(state, target)
        if error <= settings.tolerance:
            if target.asleep:
                self._body.state = target
            self.release()
            return
        progress = math.inf if self._previous is None else settings.error(self._previous, target) - error
        self._stuck_s = self._stuck_s + dt if progress < error * _LEAST_PROGRESS_PER_S * dt else 0.0
        self._previous = state
        if error > settings.snap_error or self._stuck_s > settings.stuck_s:
            self._body.state = target
            self.snaps += 1
            self.release()
            return
        position = state.position.lerp(target.position, settings.position_lerp)
        rotation = state.rotation.slerp(target.rotation, settings.angle_lerp)
        offset, turn = target.position - position, turn_between(rotation, target.rotation)
        self._body.state = BodyState(
            position,
            rotation,
            target.velocity + offset * (settings.linear_velocity_coefficient * dt),
            target.angular_velocity + turn * (settings.angular_velocity_coefficient * dt),
        )

    def release(self) -> None:
        self.target = self._previous = None
        self._stuck_s = 0.0
