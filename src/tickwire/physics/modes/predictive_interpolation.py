"""Mode 2: carry the target forward to the present, and steer the body to it by velocity alone.

The target is not carried in a straight line. It is given whatever the local body has met since the state's moment:
gravity, tyres, a wall, a push. So only the *difference* between the two is kept, measured at the state's moment, and
all that changes it afterwards is its own velocity and the steering.
"""

import math
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

from tickwire.physics.checks import require_not_negative, require_positive
from tickwire.physics.engine import Body
from tickwire.physics.modes.corrector import Timing
from tickwire.physics.state import NO_DRIFT, ZERO, BodyState, Drift
from tickwire.schema import Vec3
from tickwire.schema.vectors import turn_between, turned

# Velocity is matched this many times faster than position, which is the quickest that does not overshoot.
_CRITICAL_DAMPING = 4.0
# Closer than this, in metres or radians, a body is where it should be.
_ARRIVED = 0.002
# Further apart in height than this, in metres, one may be on a bridge and the other under it.
_SAME_GROUND = 0.5


@dataclass(frozen=True, slots=True, kw_only=True)
class PredictiveInterpolation:
    """Smooth at low update rates. Local pushes survive, and the body stays on its side of a wall.

    Each state that arrives is compared with the local one of the same tick. The difference is carried to the present,
    and steered away by velocity alone. It never replays. For a vehicle on its wheels, height, pitch and roll are left
    to the springs.
    """

    base_s: float = 0.15
    """An error is steered away over this long, plus the two shares below."""
    rtt_share: float = 0.5
    interval_share: float = 0.5
    """Of the time between updates."""
    max_carry_s: float = 1.0
    """A state that is older than this is treated as if it were this old."""
    snap_distance: float = 8.0
    """A body that is further off than this jumps to its target."""
    settle_distance: float = 0.25
    """Friction would hold a body short of a sleeping target, so it is slid over this last stretch."""
    stuck_s: float = 2.0
    """A body that steering has not brought within `settle_distance` for this long, at a crawl, snaps."""
    correct_owner: bool = True
    """Without it, the owner's copy is never corrected. In `benchmarks/vehicles.py`, a player's own car is then about
    150 m from the server's after 20 s.
    """

    def __post_init__(self) -> None:
        require_positive(self, "base_s", "max_carry_s", "snap_distance", "stuck_s")
        require_not_negative(self, "rtt_share", "interval_share", "settle_distance")


class _Difference(NamedTuple):
    """The target, less the body."""

    offset: Vec3
    turn: Vec3
    velocity: Vec3
    angular_velocity: Vec3

    def after(self, push: Vec3, twist: Vec3, dt: float) -> "_Difference":
        velocity, angular = self.velocity - push, self.angular_velocity - twist
        return _Difference(self.offset + velocity * dt, self.turn + angular * dt, velocity, angular)

    def along(self, up: Vec3) -> "_Difference":
        """Without height, pitch and roll. Springs put those right, and steering by old news would make them ring."""
        offset, turn, velocity, angular = (up * part.dot(up) for part in self)
        return _Difference(self.offset - offset, turn, self.velocity - velocity, angular)


class Interpolator:
    def __init__(self, settings: PredictiveInterpolation, body: Body, dt: float) -> None:
        self.snaps = 0
        self.drift = NO_DRIFT
        self._settings = settings
        self._body = body
        self._dt = dt
        # For each past tick: the state at its start, and the steering that was then added.
        self._trail: deque[tuple[BodyState, Vec3, Vec3]] = deque(maxlen=math.ceil(settings.max_carry_s / dt))
        self._difference: _Difference | None = None
        self._resting_at: BodyState | None = None
        self._time_s = settings.base_s
        self._stuck_s = 0.0

    @property
    def target(self) -> BodyState | None:
        if self._difference is None:
            return None
        state, (offset, turn, velocity, angular) = self._body.state, self._difference
        return BodyState(
            state.position + offset,
            turned(state.rotation, turn),
            state.velocity + velocity,
            state.angular_velocity + angular,
        )

    def aim(self, state: BodyState, timing: Timing, ground: Vec3 | None = None) -> None:
        settings, dt = self._settings, self._dt
        self._time_s = settings.base_s + settings.rtt_share * timing.rtt_s + settings.interval_share * timing.interval_s
        self._resting_at = state if state.asleep else None
        age_s = min(max(timing.age_s, 0.0), settings.max_carry_s)
        ticks = 0 if state.asleep else min(int(age_s / dt + 1e-6), len(self._trail))
        since = list(self._trail)[len(self._trail) - ticks :]
        difference = _between(since[0][0] if since else self._body.state, state.carried(age_s - ticks * dt))
        for _, push, twist in since:
            difference = difference.after(push, twist, dt)
        if ground is not None and abs(difference.offset.dot(ground)) < _SAME_GROUND:
            difference = difference.along(ground)
        self._difference = difference
        if difference.offset.length() > settings.snap_distance or self._stuck_s > settings.stuck_s:
            self._snap(state.carried(age_s))

    def correct(self) -> None:
        state = self._body.state
        if self._resting_at is not None:
            self._difference = _between(state, self._resting_at)
        difference, push, twist = self._difference, ZERO, ZERO
        if difference is not None:
            far = difference.offset.length() > self._settings.settle_distance
            crawling = state.velocity.length() * self._settings.stuck_s < difference.offset.length()
            self._stuck_s = self._stuck_s + self._dt if far and crawling else 0.0
            # A moving target snaps with its next update: steering that a wall has soaked up has misled this one.
            if self._resting_at is not None and self._stuck_s > self._settings.stuck_s:
                self._snap(self._resting_at)
                return
            if self._resting_at is not None and not far:
                self._settle(state, self._resting_at)
                return
            push, twist = self._steer(state, difference)
        self._trail.append((state, push, twist))

    def _steer(self, state: BodyState, difference: _Difference) -> tuple[Vec3, Vec3]:
        rate = 1 / max(self._time_s, 2 * self._dt)
        share = min(1.0, _CRITICAL_DAMPING * rate * self._dt)
        push = (difference.velocity + difference.offset * rate) * share
        twist = (difference.angular_velocity + difference.turn * rate) * share
        linear, angular = self.drift
        self.drift = Drift(linear.lerp(difference.offset * rate, share), angular.lerp(difference.turn * rate, share))
        self._body.set_velocities(state.velocity + push, state.angular_velocity + twist)
        self._difference = difference.after(push, twist, self._dt)
        return push, twist

    def _settle(self, state: BodyState, rest: BodyState) -> None:
        self._trail.append((state, ZERO, ZERO))
        self.drift = NO_DRIFT
        if max(math.dist(state.position, rest.position), state.rotation.angle_to(rest.rotation)) < _ARRIVED:
            self._body.state = rest
            self._difference = self._resting_at = None
            return
        share = min(1.0, _CRITICAL_DAMPING * self._dt / self._time_s)
        position, rotation = state.position.lerp(rest.position, share), state.rotation.slerp(rest.rotation, share)
        self._body.state = BodyState(position, rotation, asleep=True)

    def _snap(self, state: BodyState) -> None:
        self._body.state = state
        self.snaps += 1
        self._trail.clear()
        self.release()

    def release(self) -> None:
        self.drift = NO_DRIFT
        self._difference = self._resting_at = None
        self._stuck_s = 0.0


def _between(state: BodyState, target: BodyState) -> _Difference:
    return _Difference(
        target.position - state.position,
        turn_between(state.rotation, target.rotation),
        target.velocity - state.velocity,
        target.angular_velocity - state.angular_velocity,
    )
