"""An actor's counterpart in one side's physics engine."""

from __future__ import annotations

import math
from typing import Any, NamedTuple, cast

from tickwire.physics.actors import RigidBody, Vehicle, unmanned_controls
from tickwire.physics.engine import Body, Engine, wake
from tickwire.physics.state import NO_DRIFT, BodyState, Push
from tickwire.physics.vehicle.model import VehicleModel
from tickwire.physics.vehicle.state import VehicleState
from tickwire.physics.vehicle.wire import pack_vehicle, unpack_vehicle
from tickwire.world.storage import layout

GROUND_LOOK_TICKS = 8
"""How often a vehicle that sleeps on scenery looks whether that is still there. On a body, it looks in every tick."""


class Snapshot(NamedTuple):
    """All that a step needs of one body, but for its controls."""

    body: BodyState
    vehicle: VehicleState | None


class Twin:
    hosted_here = False
    """Whether this is the client that simulates it for everyone."""
    drift = NO_DRIFT
    _look_in_ticks = 0
    braking = 0.0
    """Of a vehicle, in its last step."""

    def __init__(self, actor: RigidBody, engine: Engine, actors: dict[Body, RigidBody]) -> None:
        """`actors` is shared by all the twins in the engine."""
        self.actor, self._engine, self._actors = actor, engine, actors
        self._has_forces = type(actor).apply_forces is not RigidBody.apply_forces
        self._build()

    def _build(self) -> None:
        actor = self.actor
        self._built_from = self._overrides()
        self.shape, self.kinematic = actor.body.shape, actor.body.kinematic
        self._model = VehicleModel(actor.vehicle, actor.body.mass_kg) if isinstance(actor, Vehicle) else None
        wheels = actor.vehicle.wheels if isinstance(actor, Vehicle) else ()
        self.reach = max([actor.body.shape.radius, *(math.hypot(*w.mount) + w.rest_length + w.radius for w in wheels)])
        """From its centre to the furthest that it can touch."""
        state, self.vehicle = self.authoritative()
        self.body = self._engine.add_body(actor.body, state)
        self._actors[self.body], actor.__physics__.twin = actor, self

    def _overrides(self) -> tuple[bytes, bytes]:
        return self.actor.body_override, b"" if not isinstance(self.actor, Vehicle) else self.actor.vehicle_override

    def refit(self) -> bool:
        """If the actor has another `body` or `vehicle` now, make it anew at its fields' state, and return True."""
        if self._overrides() == self._built_from:
            return False
        self.remove()
        self._build()
        return True

    @property
    def state(self) -> BodyState:
        """What the game is shown."""
        return self.body.state

    @property
    def is_authority(self) -> bool:
        """Whether this side's simulation of it is the one that counts."""
        return self.hosted_here

    def on_place(self) -> None:
        """The game has called the actor's `place`."""

    def remove(self) -> None:
        for ground in self.wheel_grounds():  # Its weight is off them.
            if ground is not None:
                wake(ground)
        self._engine.remove_body(self.body)
        del self._actors[self.body]
        self.actor.__physics__.twin = None

    @property
    def teleports(self) -> int:
        return self.actor.__handle__.link >> layout.TELEPORT_SHIFT & layout.TELEPORT_MASK

    @property
    def interval_ticks(self) -> int:
        """Between two updates, by the actor's `update_rate`."""
        return (self.actor.__handle__.link >> layout.INTERVAL_SHIFT & layout.INTERVAL_MASK) + 1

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
            self.body.state, self._look_in_ticks = snapshot.body, 0
        self.vehicle = snapshot.vehicle

    def touching(self) -> list[RigidBody | None]:
        return [None if other is None else self._actors[other] for other in self.body.touching()]

    def wheel_grounds(self) -> list[Body | None]:
        """What is under its wheels, if it has any. None stands for scenery."""
        return [] if self._model is None else self._model.grounds(self._engine, self.body)

    def take_push(self) -> Push | None:
        handle = self.actor.__physics__
        push, handle.push = handle.push, None
        return push

    def load(self, controls: Any, push: Push | None, dt: float) -> None:
        """The game's own forces for the engine's next step."""
        if push is not None:
            self.body.apply_impulse(push.impulse)
            self.body.apply_angular_impulse(push.angular_impulse)
        if self._has_forces:
            self.actor.world.__store__.guard(self.actor.apply_forces, self.body, controls, dt)

    def drive(self, controls: Any, dt: float) -> None:
        """A vehicle's part. It comes after every body's `load`, which may have changed the speed of its ground."""
        if self._model is not None and self.vehicle is not None:
            controls = unmanned_controls(cast("Vehicle", self.actor)) if controls is None else controls
            braking, self.braking = self.braking, controls.brake + controls.handbrake
            if not self.body.state.asleep:
                self._look_in_ticks = 0
            elif self.braking < braking:  # It may be on a slope.
                wake(self.body)
            elif self._look_in_ticks:
                self._look_in_ticks -= 1
            elif not self._model.rest(self._engine, self.body, self.vehicle, self.is_authority):
                self._look_in_ticks = GROUND_LOOK_TICKS
            self.vehicle = self._model.step(self._engine, self.body, self.vehicle, controls, dt, self.drift)
