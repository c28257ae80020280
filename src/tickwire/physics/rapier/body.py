"""One body in a Rapier world."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tickwire.errors import FieldError
from tickwire.physics.engine import Body
from tickwire.physics.rapier import tuning
from tickwire.physics.rapier.tuning import rapier3d
from tickwire.physics.shapes import BodySpec
from tickwire.physics.state import MAX_PUSH, ZERO, BodyState
from tickwire.schema import Quat, Vec3
from tickwire.schema.vectors import turn_between

if TYPE_CHECKING:
    from tickwire.physics.rapier.engine import RapierEngine

# Rapier's numbers are floats already, so the constructors' conversions can be skipped.
_wrap = tuple.__new__
# A body that was put to sleep wakes at this speed, its own or a neighbour's, or when either has moved this far.
_STIRRING, _SHIFTED = 0.05, 0.01
# Slower than this, in metres or radians a second, even a body in empty space may sleep.
_STILL = 0.001


class RapierBody:
    """Rapier's own `sleep()` is not safe: in a pile that is awake, it makes the body fall through the others. So a body
    that is put somewhere asleep is only made weightless, and reads as asleep until something disturbs it.
    """

    def __init__(self, engine: RapierEngine, spec: BodySpec) -> None:
        self._engine, self._unit = engine, engine.world.integration_parameters.length_unit
        self.shape, self.mass_kg, self.skin = spec.shape, spec.mass_kg, tuning.skin_of(spec.shape, self._unit)
        self.handle = handle = engine.world.add_body(tuning.body_builder(spec), [tuning.body_collider(spec, self.skin)])
        self._native = engine.world.rigid_bodies[handle]
        self._type = self._native.body_type
        activation = self._native.activation
        activation.linear_threshold = tuning.SLEEP_SPEED / 2  # Rapier compares it with half of the speed.
        self._native.activation = activation
        self._load = ZERO, ZERO
        self._sweep = False, False
        self._gain = ZERO, ZERO
        """By how much its mean velocities in the last step were above those that it began with, if it bore a wheel.

        A ferry whose speed is set in each tick and then lost to friction is always slower than it says.
        """
        self._neighbours: dict[Body | None, BodyState | None] | None = None
        """What it touched in the first step after it was put to sleep, and where those were."""
        self.collider = self._native.colliders[0]
        self.others = rapier3d.QueryFilter(exclude_rigid_body=handle)
        self.known: BodyState | None = None
        """The state, if it has been read since it last changed. Reading it from Rapier is not cheap."""
        self.laid: BodyState | None = None
        """The state, while it is as it was put to sleep."""

    @property
    def state(self) -> BodyState:
        return self.laid or self.known or self._read()

    @state.setter
    def state(self, state: BodyState) -> None:
        if state.asleep and self._native.is_sleeping and self._read().is_near(state):  # Not worth waking a pile for.
            self.laid, self._neighbours = BodyState(state.position, state.rotation, asleep=True), None
            return
        self._native.position = rapier3d.Isometry3(state.position, state.rotation.normalized())  # type: ignore[arg-type]
        self._engine._queries_stale = True
        if state.asleep:
            self.set_velocities(ZERO, ZERO)
            self._native.gravity_scale = 0.0
            self._replace_forces(ZERO, ZERO)
            self.laid, self._neighbours = BodyState(state.position, state.rotation, asleep=True), None
        else:
            self.set_velocities(state.velocity, state.angular_velocity)

    def _read(self) -> BodyState:
        native = self._native
        asleep = native.is_sleeping
        self.known = BodyState(
            _wrap(Vec3, native.translation.to_tuple()),
            _wrap(Quat, native.rotation.to_tuple()),
            ZERO if asleep else _wrap(Vec3, native.linvel.to_tuple()),
            ZERO if asleep else _wrap(Vec3, native.angvel.to_tuple()),
            asleep,
        )
        return self.known

    def after_step(self, before: BodyState | None, pressed: bool, dt: float) -> None:
        """`before` is its state ahead of the step, if it was awake."""
        self._gain = ZERO, ZERO
        if pressed:
            self.load_with([])
            if before is not None:
                after = self._read()
                moved, turned = after.position - before.position, turn_between(before.rotation, after.rotation)
                self._gain = moved / dt - before.velocity, turned / dt - before.angular_velocity
        if not self._native.is_sleeping:
            self.known = None
        elif before is not None:
            self.known = None
            drifts = max(before.velocity.length() / self._unit, before.angular_velocity.length()) > _STILL
            if drifts and not (self._load[0] or self.touching()):  # Nothing holds it, so nothing has stopped it.
                self.set_velocities(before.velocity, before.angular_velocity)

    def is_disturbed(self) -> bool:
        if self.laid is None or self._native.is_sleeping:
            return False
        touched = {other: None if other is None else other.state for other in self.touching()}
        if self._neighbours is None:
            self._neighbours = touched
        pairs = [(self.laid, self._read()), *((then, touched.get(other)) for other, then in self._neighbours.items())]
        speed = max(state.velocity.length() for state in (pairs[0][1], *touched.values()) if state)
        return (
            speed > _STIRRING * self._unit
            or not self._neighbours.keys() <= touched.keys()
            or any(then and now and not now.is_near(then, _SHIFTED * self._unit) for then, now in pairs)
        )

    def hold_still(self) -> None:
        """For one that was put to sleep. Without weight it has no friction, so the least nudge would carry it away."""
        if not self._native.is_sleeping:
            state = self.known or self._read()
            if max(state.velocity.length() / self._unit, state.angular_velocity.length()) > _STILL:
                self._native.linvel = self._native.angvel = ZERO  # type: ignore[assignment]
                self.known = None

    def wake(self) -> None:
        if self.laid is not None:
            self.laid = None
            self._native.gravity_scale = 1.0
            self._replace_forces(*self._load)
        self._native.wake_up()
        self.known = None

    def set_velocities(self, velocity: Vec3, angular_velocity: Vec3) -> None:
        _require_finite("a body's velocities", *velocity, *angular_velocity)
        self._native.linvel = velocity  # type: ignore[assignment]
        self._native.angvel = angular_velocity  # type: ignore[assignment]
        self.wake()

    def apply_impulse(self, impulse: Sequence[float], point: Sequence[float] | None = None) -> None:
        _require_finite("an impulse and its point", *impulse, *(() if point is None else point))
        if point is None:
            self._native.apply_impulse(list(impulse))
        else:
            self._native.apply_impulse_at_point(list(impulse), list(point))
        self.wake()

    def apply_angular_impulse(self, impulse: Sequence[float]) -> None:
        _require_finite("an angular impulse", *impulse)
        self._native.apply_torque_impulse(list(impulse))
        self.wake()

    def set_load(self, force: Vec3, torque: Vec3) -> None:
        _require_finite("a force and a torque", *force, *torque)
        self._load = force, torque
        if self.laid is None:
            self._replace_forces(force, torque)

    def velocity_at(self, point: Vec3, dt: float) -> Vec3:
        state, (gained, gained_spin) = self.state, self._gain
        spin = state.angular_velocity + gained_spin
        swirl = spin.cross(point - state.position)
        return state.velocity + gained + swirl + spin.cross(swirl) * dt

    def press(self, force: Vec3, point: Vec3) -> None:
        self._engine._pressed.setdefault(self, []).append((force, point))

    def load_with(self, forces: list[tuple[Vec3, Vec3]]) -> None:
        """These forces at their points, on top of its own load."""
        if self.laid is None:
            self._replace_forces(*self._load)
            for force, point in forces:
                self._native.add_force_at_point(force, point, False)  # type: ignore[arg-type]

    def set_sweep(self, bullet: bool, early_contacts: bool) -> None:
        if (bullet, early_contacts) != self._sweep:
            self._sweep, self._native.ccd_enabled = (bullet, early_contacts), bullet
            self._native.soft_ccd_prediction = MAX_PUSH if early_contacts else 0.0

    def _replace_forces(self, force: Vec3, torque: Vec3) -> None:
        native = self._native
        native.reset_forces(False)
        native.reset_torques(False)
        native.add_force(force, False)  # type: ignore[arg-type]
        native.add_torque(torque, False)  # type: ignore[arg-type]

    def set_frozen(self, frozen: bool) -> None:
        self._native.body_type = rapier3d.RigidBodyType.FIXED if frozen else self._type
        self.known = None

    def touching(self) -> list[Body | None]:
        engine = self._engine
        colliders = [
            pair.collider2 if pair.collider1 == self.collider else pair.collider1
            for pair in engine.world.narrow_phase.contact_pairs_with(self.collider)
            if pair.has_any_active_contact
        ]
        met = engine._met.get(self.collider, ())
        colliders += [other for other in dict.fromkeys(met) if other not in colliders and other in engine._colliders]
        return [engine._bodies.get(other) for other in colliders]


def _require_finite(what: str, *numbers: float) -> None:
    """Rapier would switch the body off, and say nothing."""
    if not math.hypot(*numbers) < MAX_PUSH:
        raise FieldError(f"{what} must be finite and below {MAX_PUSH:g}, not {numbers}")
