"""One Rapier world."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import cast

from tickwire.errors import MissingDependencyError
from tickwire.physics.engine import Body, RayHit
from tickwire.physics.rapier import stepping, tuning
from tickwire.physics.rapier.body import RapierBody
from tickwire.physics.rapier.tuning import rapier3d
from tickwire.physics.shapes import BodySpec, Box, Fixture, Sphere
from tickwire.physics.state import BodyState
from tickwire.schema import Quat, Vec3

_Triple = tuple[float, float, float]
_Quadruple = tuple[float, float, float, float]
# Rapier's numbers are floats already, so the constructors' conversions can be skipped.
_wrap = tuple.__new__


class RapierEngine:
    """The default engine. With it, `service(Physics).engine.world` is Rapier's own world.

    - It takes about 60 steps a second or more, at any tick rate, on the calling thread.
    - Speed and spin have no cap. A tick is split into at most 24 steps while a ball rolls fast, or while two fast
      bodies could cross.
    - Fast bodies are swept against scenery and other bodies, so they do not pass through thin ones.
    - A mesh's inner edges are smooth, its duplicate vertices are merged, and both sides of a triangle collide.
    - A body sleeps after half a second below 2 cm/s. One that drifts in empty space stays awake.
    - Tolerances scale with the sizes in your classes' `body`, so a game may measure in pixels. If you do, scale
      `gravity` and the modes' distances too.
    - A contact has the mean of its two sides' friction and restitution. For ice or a full bounce, set both sides.
    """

    def __init__(self, gravity: Sequence[float] = (0.0, -9.81, 0.0)) -> None:
        if rapier3d is None:
            raise MissingDependencyError("the default physics engine needs Rapier: pip install 'tickwire[physics]'")
        self.gravity = Vec3(gravity)
        self.world = rapier3d.PhysicsWorld(gravity=cast("_Triple", self.gravity))
        """Rapier's own world, for what the interface leaves out, such as joints."""
        tuning.tune(self.world)
        self._queries = self.world.query_pipeline
        self._colliders = self.world.colliders
        self._bodies: dict[rapier3d.ColliderHandle, RapierBody] = {}
        self._pressed: dict[RapierBody, list[tuple[Vec3, Vec3]]] = {}
        self._queries_stale = False
        self._events = rapier3d.ChannelEventCollector()
        self.world.event_handler = self._events  # type: ignore[assignment]
        self._met: dict[rapier3d.ColliderHandle, list[rapier3d.ColliderHandle]] = {}
        """Contacts that began in the last tick. A bounce can be over before the tick's last step."""

    def fit_to(self, shapes: Sequence[Box | Sphere]) -> None:
        """Scales Rapier's tolerances to the bodies that will come, so that a game may measure in pixels."""
        self.world.integration_parameters.length_unit = tuning.length_unit(shapes)

    def add_fixture(self, fixture: Fixture) -> None:
        rotation = cast("_Quadruple", Quat(fixture.rotation).normalized())
        pose = rapier3d.Isometry3(cast("_Triple", Vec3(fixture.position)), rotation)
        collider = tuning.collider(fixture.shape).position(pose)
        self.world.add_collider(collider.friction(fixture.friction).restitution(fixture.restitution))
        self._queries_stale = True

    def add_body(self, spec: BodySpec, state: BodyState) -> RapierBody:
        body = RapierBody(self, spec)
        body.state = state
        self._bodies[body.collider] = body
        return body

    def remove_body(self, body: Body) -> None:
        assert isinstance(body, RapierBody)
        for other in body.touching():
            if isinstance(other, RapierBody):
                other.wake()
        del self._bodies[body.collider]
        self._pressed.pop(body, None)
        self.world.remove_body(body.handle)

    def cast_ray(self, origin: Vec3, direction: Vec3, reach: float, ignore: Body | None = None) -> RayHit | None:
        if self._queries_stale:
            self.world.update_query_pipeline()
            self._queries_stale = False
        ray = rapier3d.Ray(origin, direction)  # type: ignore[arg-type]
        others = None if ignore is None else cast("RapierBody", ignore).others
        found = self._queries.cast_ray_and_get_normal(ray, reach, True, others)
        if found is None:
            return None
        collider, hit = found
        distance, normal, body = hit.toi, _wrap(Vec3, hit.normal.to_tuple()), self._bodies.get(collider)
        if body is not None and distance:
            distance = max(distance - body.skin / max(-normal.dot(direction), 0.1), 0.0)
        return RayHit(distance, normal, self._colliders[collider].friction, body)

    def step(self, dt: float) -> None:
        awake = {body: state for body in self._bodies.values() if not (state := body.state).asleep}
        steps = max(stepping.prepare_sweeps(awake, dt), stepping.for_rolling(awake, dt))
        pressed, self._pressed = self._pressed, {}
        for body, forces in pressed.items():
            body.load_with(forces)
        pace = max([state.velocity.length() / body.shape.thickness for body, state in awake.items()], default=0.0)
        with tuning.contacts_for(self.world.integration_parameters, pace):
            self._advance(dt, steps)
        self._queries_stale, self._met = False, {}
        for event in self._events.drain_collision_events():
            if event.started and not event.sensor:
                self._met.setdefault(event.collider1, []).append(event.collider2)
                self._met.setdefault(event.collider2, []).append(event.collider1)
        for body in self._bodies.values():
            body.after_step(awake.get(body), body in pressed, dt)
        for body, is_disturbed in [(body, body.is_disturbed()) for body in self._bodies.values() if body.laid]:
            (body.wake if is_disturbed else body.hold_still)()

    def _advance(self, dt: float, wanted_steps: int) -> None:
        """More steps share the solver's substeps between them, so that gravity is summed as it would have been."""
        parameters, usual = self.world.integration_parameters, stepping.usual(dt)
        steps, substeps = max(usual, min(wanted_steps, stepping.MOST)), parameters.num_solver_iterations
        parameters.dt, parameters.num_solver_iterations = dt / steps, math.ceil(substeps * usual / steps)
        for _ in range(steps):
            self.world.step()
        parameters.num_solver_iterations = substeps
