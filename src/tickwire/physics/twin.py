"""An actor's counterpart in one side's physics engine."""

from __future__ import annotations

from typing import Any, NamedTuple

from tickwire.physics.actors import RigidBody, Vehicle
from tickwire.physics.engine import Body, Engine
from tickwire.physics.state import NO_DRIFT, BodyState, Push
from tickwire.physics.vehicle.model import VehicleModel
from tickwire.physics.vehicle.state import VehicleState
from tickwire.physics.vehicle.wire import pack_vehicle, unpack_vehicle
from tickwire.replication.storage import layout


class Snapshot(NamedTuple):
    """All that a step needs of one body, but for its controls."""

    body: BodyState
    vehicle: VehicleState | None


class Twin:
    hosted_here = False
    """Whether this is the client that simulates it for everyone."""
    drift = NO_DRIFT

    def __init__(self, actor: RigidBody, engine: Engine, actors: dict[Body, RigidBody]) -> None:
        """`actors` is shared by all the twins in the engine."""
        self.actor, self._engine, self._actors = actor, engine, actors
        self._model = VehicleModel(actor.vehicle, actor.body.mass_kg) if isinstance(actor, Vehicle) else None
        self._has_forces = type(actor).apply_forces is not RigidBody.apply_forces
        state, self.vehicle = self.authoritative()
        self.body = engine.add_body(actor.body, state)
        actors[self.body], actor._twin = actor, self

    def remove(self) -> None:
        self._engine.remove_body(self.body)
        del self._actors[self.body]
        self.actor._twin = None

    @property
    def teleports(self) -> int:
        return self.actor._link >> layout.TELEPORT_SHIFT & layout.TELEPORT_MASK

    @property
    def interval_ticks(self) -> int:
        """Between two updates, by the actor's `update_rate`."""
        return (self.actor._link >> layout.INTERVAL_SHIFT & layout.INTERVAL_MASK) + 1

    def authoritative(self) -> Snapshot:
        actor = self.actor
        vehicle = unpack_vehicle(actor.vehicle, actor.packed_state) if isinstance(actor, Vehicle) else None
        return Snapshot(actor.authoritative_state, vehicle)

    def snapshot(self) -> Snapshot:
        return Snapshot(self.body.state, self.vehicle)

    def packed_vehicle(self) -> bytes:
        return pack_vehicle(self._model.spec, self.vehicle) if self._model and self.vehicle else b""

    def restore(self, snapshot: Snapshot) -> None:
        if self.body.state != snapshot.body:
            self.body.state = snapshot.body
        self.vehicle = snapshot.vehicle

    def touching(self) -> list[RigidBody | None]:
        return [None if other is None else self._actors[other] for other in self.body.touching()]

    def take_push(self) -> Push | None:
        push = self.actor._push
        if push is not None:
            self.actor._push = None
        return push

    def load(self, controls: Any, push: Push | None, dt: float) -> None:
        """Everything that acts on the body in the engine's next step."""
        actor: Any = self.actor
        if push is not None:
            self.body.apply_impulse(push.impulse)
            self.body.apply_angular_impulse(push.angular_impulse)
        if self._has_forces:
            actor.world._guard(actor.apply_forces, self.body, controls, dt)
        if self._model is not None and self.vehicle is not None:
            controls = actor._unmanned_controls() if controls is None else controls
            self.vehicle = self._model.step(self._engine, self.body, self.vehicle, controls, dt, self.drift)
