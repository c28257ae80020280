"""`RigidBody` and `Vehicle`: actors that a physics engine moves."""

from __future__ import annotations

import inspect
from functools import cached_property
from typing import Any, ClassVar, cast

from tickwire.errors import FieldError, UsageError
from tickwire.physics.engine import Body
from tickwire.physics.handle import BodyHandle
from tickwire.physics.modes import Mode, Resimulation
from tickwire.physics.overrides import Overridable
from tickwire.physics.shapes import BodySpec, Box
from tickwire.physics.state import MAX_PUSH, ZERO, BodyState, Push, axes
from tickwire.physics.vehicle.controls import VehicleControls
from tickwire.physics.vehicle.spec import VehicleSpec
from tickwire.physics.vehicle.state import VehicleState
from tickwire.physics.vehicle.wire import pack_vehicle, unpack_vehicle
from tickwire.schema import Quat, Vec3, VectorLike, field
from tickwire.world import Actor, Player
from tickwire.world.storage.layout import POSSESSED

_NEUTRAL, _PARKED = VehicleControls(), VehicleControls(brake=1, handbrake=1)


class RigidBody(Actor, physics=True):
    """Its fields are the authority's last word. On a client, `state` is the present and `smoothed` is what to draw.

    The server may assign the fields. To move the body, use `place`.

    A field that the server assigns takes effect in the engine's next step. A body that is spawned in `simulate` is a
    predicted spawn, and flies at once on the client.

    Whatever rests on a body, asleep or on wheels, follows it when it moves and falls when it goes. Wheels press on the
    body under them, so a car tips a seesaw. Assigning a body's pose carries its riders as `place` does.
    """

    __needs__ = ("physics",)
    body = cast("BodySpec", Overridable("body", BodySpec(Box(1, 1, 1))))
    """Set it on the class. The server may assign another to one actor, and clients get that."""
    mode = cast("Mode", Resimulation())
    """How a client corrects its copy. It is not sent: set it on the class, or on one actor on a client at any time.

    It may also be a property. Clients may use different modes for the same body.
    """

    position: Vec3 = field(step=0.001, smooth=True)
    rotation: Quat = field(smooth=True)
    velocity: Vec3 = field(step=0.005)
    angular_velocity: Vec3 = field(step=0.002)
    asleep: bool = False
    """A sleeping body sends nothing, and clients show it at exactly the pose in its fields."""
    state_tick: int = 0
    """The server's tick that the fields above belong to. Unlike `world.tick`, that counts on in a pause."""
    host_id: int = 0
    """The player who simulates it for everyone, or 0. Only `tickwire.authority` sets it."""
    epoch: int = 0
    """Counts the changes of host, and the times that the server overruled one."""
    driver_away: bool = False
    """The player whose pawn it is cannot be heard. Until they can, it has no `driver`."""
    body_override: bytes = b""
    """What an assigned `body` travels as."""

    @cached_property
    def __physics__(self) -> BodyHandle:
        return BodyHandle()

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for name in ("body", "vehicle"):
            if hasattr(cls, f"{name}_override"):
                spec = inspect.getattr_static(cls, name)
                if not isinstance(spec, Overridable):
                    setattr(cls, name, Overridable(name, spec))

    @property
    def authoritative_state(self) -> BodyState:
        """The fields, as one value."""
        return BodyState(self.position, self.rotation, self.velocity, self.angular_velocity, self.asleep)

    @property
    def state(self) -> BodyState:
        """At present. On a client that is its own simulation's, which runs ahead of the fields."""
        twin = self.__physics__.twin
        return self.authoritative_state if twin is None or self.world.is_server else twin.state

    @property
    def touching(self) -> list[RigidBody | None]:
        """What this side's last step had it in contact with. None stands for scenery."""
        twin = self.__physics__.twin
        return [] if twin is None else twin.touching()

    @property
    def driver(self) -> Player | None:
        """The player whose controls go to it. While their link is down this is None, and `owner` stays.

        The server notices a lost link in about 1 s if they were holding a control, and in 3.5 s if not, since an idle
        client sends little.
        """
        return self.owner if self.__handle__.link & POSSESSED and not self.driver_away else None

    @property
    def host(self) -> Player | None:
        """With `HostedPhysics`, the player who simulates it, or None if no client does. Every side knows it."""
        return self.world.player(self.host_id)

    def place(
        self,
        position: VectorLike,
        rotation: VectorLike = (0, 0, 0, 1),
        velocity: VectorLike = ZERO,
        angular_velocity: VectorLike = ZERO,
        *,
        carry: bool = False,
    ) -> None:
        """On the server: put it somewhere at once. No client draws it on the way.

        What rests on it comes along with `carry`, or if the move is shorter than its radius, and otherwise falls.
        """
        state = BodyState(Vec3(position), Quat(rotation), Vec3(velocity), Vec3(angular_velocity))
        if not (self.alive and self.world.is_server):
            raise UsageError(f"only the server can place {self!r}, once it is spawned; before that, set its `position`")
        write_state(self, state, self.world.__store__.tick)
        if isinstance(self, Vehicle):
            _match_wheels(self, state)
        self.net.teleport()
        handle = self.__physics__
        handle.carries = carry
        if handle.twin is not None:
            handle.twin.on_place()

    def apply_impulse(self, impulse: VectorLike, point: VectorLike | None = None) -> None:
        """In newton-seconds, at a point in the world or at the centre of mass. It acts in the next physics step.

        On a client it moves only that client's copy, to show at once what the server is about to do.
        """
        if not self.alive:
            raise UsageError(f"{self!r} is not in a world, so it cannot be pushed; give it a velocity instead")
        push = Push.at(impulse, ZERO if point is None else Vec3(point) - self.state.position)
        if not push.is_finite():
            raise FieldError(
                f"an impulse on {self!r} must be finite and below {MAX_PUSH:g}, not {impulse!r} at {point!r}"
            )
        handle = self.__physics__
        # The server passes its own impulse on to the host, which would then have it twice.
        if not (self.world.replaying or (handle.twin and handle.twin.hosted_here)):
            handle.add_push(push)

    def apply_forces(self, body: Body, controls: Any, dt: float) -> None:
        """Override it for thrusters, wind or buoyancy, with `body.apply_impulse`.

        It runs before each physics step on every side that simulates the body, and again in a replay. `controls` is
        None while nobody controls it.
        """


class Vehicle(RigidBody, forward_controls=True):
    """Its owner drives it. To take more controls, override `simulate` with a subclass of `VehicleControls`.

    The suspension, tyres, engine and gearbox are tickwire's own, built on the physics engine's ray casts. The driver
    sends inputs and receives the state. Other clients receive both.
    """

    body = BodySpec(Box(4.0, 0.7, 1.8), mass_kg=1200, friction=0.3)
    vehicle = VehicleSpec()
    """As `body`, but the number of wheels cannot change."""
    stops_when_driver_leaves: ClassVar[bool] = False
    """Whether it brakes, instead of coasting, while it has neither a `driver` nor an `autopilot`."""

    passengers: list[Player] = field(default_factory=list)
    """They may host it, as its driver may."""
    autopilot: VehicleControls | None = None
    """What it does while no player drives it."""
    packed_state: bytes = b""
    """What `vehicle_state` travels as."""
    vehicle_override: bytes = b""
    """What an assigned `vehicle` travels as."""

    def simulate(self, controls: VehicleControls, dt: float) -> None:
        """For the game's own rules. The driving is done in the physics step that follows."""

    @property
    def vehicle_state(self) -> VehicleState:
        """Engine, gearbox and wheels, at the moment of `state`. The server may assign it."""
        twin = self.__physics__.twin
        local = None if twin is None or self.world.is_server else twin.vehicle
        return local or unpack_vehicle(self.vehicle, self.packed_state)

    @vehicle_state.setter
    def vehicle_state(self, state: VehicleState) -> None:
        if len(state.wheels) != len(self.vehicle.wheels):
            raise FieldError(f"{self!r} has {len(self.vehicle.wheels)} wheels, not {len(state.wheels)}")
        self.packed_state = pack_vehicle(self.vehicle, state)


def write_state(actor: RigidBody, state: BodyState, tick: int) -> None:
    actor.position, actor.rotation, actor.velocity, actor.angular_velocity, actor.asleep = state
    actor.state_tick = tick


def unmanned_controls(car: Vehicle) -> VehicleControls:
    return car.autopilot or (_PARKED if car.stops_when_driver_leaves else _NEUTRAL)


def _match_wheels(car: Vehicle, state: BodyState) -> None:
    """Wheels that kept their spin would drive off a car that was placed at rest."""
    speed, old = state.velocity.dot(axes(state.rotation)[0]), car.vehicle_state
    pairs = zip(car.vehicle.wheels, old.wheels, strict=True)
    wheels = tuple(wheel._replace(spin=speed / build.radius) for build, wheel in pairs)
    car.vehicle_state = old._replace(last_velocity=state.velocity, wheels=wheels)
