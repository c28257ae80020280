"""All that tickwire asks of a physics engine.

There is no call to save or restore a world. A rewind sets each body's state from checked numbers, so nothing that a
peer sends is ever handed to an engine's own deserialiser.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from tickwire.physics.shapes import BodySpec, Fixture
from tickwire.physics.state import BodyState
from tickwire.schema import Vec3


class _Surface(NamedTuple):
    distance: float
    normal: Vec3
    friction: float


class RayHit(_Surface):
    """A named tuple of `distance`, `normal` and `friction`. `body` is not one of its items."""

    body: "Body | None" = None
    """None for scenery."""

    def __new__(cls, distance: float, normal: Vec3, friction: float, body: "Body | None" = None) -> "RayHit":
        hit = tuple.__new__(cls, (distance, normal, friction))
        if body is not None:
            hit.body = body
        return hit


class Body(Protocol):
    @property
    def mass_kg(self) -> float: ...

    @property
    def state(self) -> BodyState:
        """Setting it moves the body there at once, whatever is in the way."""

    @state.setter
    def state(self, state: BodyState) -> None: ...

    def set_velocities(self, velocity: Vec3, angular_velocity: Vec3) -> None:
        """Wakes the body, and leaves its pose alone."""

    def apply_impulse(self, impulse: Sequence[float], point: Sequence[float] | None = None) -> None:
        """At a point in the world, or at the centre of mass. Wakes the body."""

    def apply_angular_impulse(self, impulse: Sequence[float]) -> None:
        """About an axis in the world. Wakes the body."""

    def set_load(self, force: Vec3, torque: Vec3) -> None:
        """A force and a torque that act until they are replaced. They do not wake the body."""

    def velocity_at(self, point: Vec3, dt: float) -> Vec3:
        """The velocity with which a wheel at that point in the world would keep up with it through the next step."""

    def press(self, force: Vec3, point: Vec3) -> None:
        """A force at a point in the world, such as a wheel's, for the next step alone. It does not wake the body."""

    def set_frozen(self, frozen: bool) -> None:
        """A frozen body is an obstacle that moves only when its state is set."""

    def touching(self) -> list["Body | None"]:
        """What it was in contact with in the last step. None stands for scenery."""


class Engine(Protocol):
    """One world. An engine class is called with the gravity vector.

    There is no call to save or restore a world. A rewind sets each body from checked numbers, so a peer's bytes never
    reach an engine's deserialiser.
    """

    @property
    def gravity(self) -> Vec3: ...

    def add_fixture(self, fixture: Fixture) -> None: ...

    def add_body(self, spec: BodySpec, state: BodyState) -> Body: ...

    def remove_body(self, body: Body) -> None: ...

    def cast_ray(self, origin: Vec3, direction: Vec3, reach: float, ignore: Body | None = None) -> RayHit | None:
        """The first thing along a unit `direction`."""

    def step(self, dt: float) -> None: ...


def wake(body: Body) -> None:
    state = body.state
    body.set_velocities(state.velocity, state.angular_velocity)
