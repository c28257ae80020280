"""The engine interface on Rapier."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

import numpy as np

from tickwire.errors import MissingDependencyError
from tickwire.physics.engine import Body, RayHit
from tickwire.physics.shapes import BodySpec, Box, Fixture, Mesh, Sphere
from tickwire.physics.state import ZERO, BodyState
from tickwire.schema import Quat, Vec3

try:
    import rapier3d
except ImportError:
    if not TYPE_CHECKING:
        rapier3d = None

_Triple = tuple[float, float, float]
_Quadruple = tuple[float, float, float, float]
# Rapier's numbers are floats already, so the constructors' conversions can be skipped.
_wrap = tuple.__new__
# A body that was put to sleep wakes at this speed, its own or a neighbour's, or this far from where it was put.
_STIRRING, _SHIFTED = 0.05, 0.01


class RapierEngine:
    def __init__(self, gravity: Sequence[float] = (0.0, -9.81, 0.0)) -> None:
        if rapier3d is None:
            raise MissingDependencyError("the default physics engine needs Rapier: pip install 'tickwire[physics]'")
        self.gravity = Vec3(gravity)
        self.world = rapier3d.PhysicsWorld(gravity=cast("_Triple", self.gravity))
        """Rapier's own world, for what the interface leaves out, such as joints."""
        self._queries = self.world.query_pipeline
        self._colliders = self.world.colliders
        self._bodies: dict[rapier3d.ColliderHandle, RapierBody] = {}
        self._queries_stale = False

    def add_fixture(self, fixture: Fixture) -> None:
        rotation = cast("_Quadruple", Quat(fixture.rotation).normalized())
        pose = rapier3d.Isometry3(cast("_Triple", Vec3(fixture.position)), rotation)
        collider = _collider(fixture.shape).position(pose).friction(fixture.friction).restitution(fixture.restitution)
        self.world.add_collider(collider)
        self._queries_stale = True

    def add_body(self, spec: BodySpec, state: BodyState) -> RapierBody:
        builder = rapier3d.RigidBody.dynamic().linear_damping(spec.linear_damping).angular_damping(spec.angular_damping)
        collider = _collider(spec.shape).mass(spec.mass_kg).friction(spec.friction).restitution(spec.restitution)
        body = RapierBody(self, self.world.add_body(builder, [collider]))
        body.state = state
        self._bodies[body.collider] = body
        return body

    def remove_body(self, body: Body) -> None:
        assert isinstance(body, RapierBody)
        for other in body.touching():
            if isinstance(other, RapierBody):
                other.wake()
        del self._bodies[body.collider]
        self.world.remove_body(body.handle)

    def cast_ray(self, origin: Vec3, direction: Vec3, reach: float, ignore: Body | None = None) -> RayHit | None:
        if self._queries_stale:
            self.world.update_query_pipeline()
            self._queries_stale = False
        ray = rapier3d.Ray(origin, direction)  # type: ignore[arg-type]
        others = ignore.others if isinstance(ignore, RapierBody) else None
        found = self._queries.cast_ray_and_get_normal(ray, reach, True, others)
        if found is None:
            return None
        collider, hit = found
        return _wrap(RayHit, (hit.toi, _wrap(Vec3, hit.normal.to_tuple()), self._colliders[collider].friction))

    def step(self, dt: float) -> None:
        self.world.integration_parameters.dt = dt
        self.world.step()
        self._queries_stale = False
        for body in self._bodies.values():
            body.known = None
        for body in [body for body in self._bodies.values() if body.laid is not None and body.is_disturbed()]:
            body.wake()


class RapierBody:
    """Rapier's own `sleep()` is not safe: in a pile that is awake, it makes the body fall through the others. So a body
    that is put somewhere asleep is only made weightless, and reads as asleep until something disturbs it.
    """

    def __init__(self, engine: RapierEngine, handle: rapier3d.RigidBodyHandle) -> None:
        self._engine = engine
        self._native = engine.world.rigid_bodies[handle]
        self._load = ZERO, ZERO
        self.handle = handle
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
        self._native.position = rapier3d.Isometry3(state.position, state.rotation.normalized())  # type: ignore[arg-type]
        self._engine._queries_stale = True
        if state.asleep:
            self.set_velocities(ZERO, ZERO)
            self._native.gravity_scale = 0.0
            self._replace_forces(ZERO, ZERO)
            self.laid = BodyState(state.position, state.rotation, asleep=True)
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

    def is_disturbed(self) -> bool:
        if self.laid is None or self._native.is_sleeping:
            return False
        now = self._read()
        speeds = [now.velocity.length(), *(other.state.velocity.length() for other in self.touching() if other)]
        return max(speeds) > _STIRRING or not now.is_near(self.laid, _SHIFTED)

    def wake(self) -> None:
        if self.laid is not None:
            self.laid = None
            self._native.gravity_scale = 1.0
            self._replace_forces(*self._load)
        self._native.wake_up()
        self.known = None

    def set_velocities(self, velocity: Vec3, angular_velocity: Vec3) -> None:
        self._native.linvel = velocity  # type: ignore[assignment]
        self._native.angvel = angular_velocity  # type: ignore[assignment]
        self.wake()

    def apply_impulse(self, impulse: Sequence[float], point: Sequence[float] | None = None) -> None:
        if point is None:
            self._native.apply_impulse(list(impulse))
        else:
            self._native.apply_impulse_at_point(list(impulse), list(point))
        self.wake()

    def apply_angular_impulse(self, impulse: Sequence[float]) -> None:
        self._native.apply_torque_impulse(list(impulse))
        self.wake()

    def set_load(self, force: Vec3, torque: Vec3) -> None:
        self._load = force, torque
        if self.laid is None:
            self._replace_forces(force, torque)

    def _replace_forces(self, force: Vec3, torque: Vec3) -> None:
        native = self._native
        native.reset_forces(False)
        native.reset_torques(False)
        native.add_force(force, False)  # type: ignore[arg-type]
        native.add_torque(torque, False)  # type: ignore[arg-type]

    def set_frozen(self, frozen: bool) -> None:
        self._native.body_type = rapier3d.RigidBodyType.FIXED if frozen else rapier3d.RigidBodyType.DYNAMIC
        self.known = None

    def touching(self) -> list[Body | None]:
        return [
            self._engine._bodies.get(pair.collider2 if pair.collider1 == self.collider else pair.collider1)
            for pair in self._engine.world.narrow_phase.contact_pairs_with(self.collider)
            if pair.has_any_active_contact
        ]


def _collider(shape: Box | Sphere | Mesh) -> rapier3d.ColliderBuilder:
    match shape:
        case Box(length, height, width):
            return rapier3d.Collider.cuboid(length / 2, height / 2, width / 2)
        case Sphere(radius):
            return rapier3d.Collider.ball(radius)
        case Mesh(vertices, triangles):
            return rapier3d.Collider.trimesh(np.array(vertices, np.float32), np.array(triangles, np.uint32))
