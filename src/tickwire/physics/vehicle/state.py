"""All that a vehicle remembers from one step to the next beyond its chassis."""

from typing import NamedTuple

from tickwire.physics.state import ZERO
from tickwire.physics.vehicle.spec import VehicleSpec
from tickwire.schema import Vec3

AUTOMATIC = 0
REVERSE = -1
_TOUCHING = 0.005


class WheelState(NamedTuple):
    spin: float
    """Radians a second."""
    angle: float
    """How far it has turned on its axle, for drawing."""
    displacement: float
    """How far the spring was compressed. The damper works on the change."""
    spring_length: float
    """Before averaging. The wheel can only drop from here at its droop speed."""
    averaged_length: float
    sample_count: int
    """How many steps the average holds so far, up to `window`."""
    window: int


class VehicleState(NamedTuple):
    """All of it is sent, in 11 bytes and 11 more for each wheel. `Resimulation` restores all of it. The other two modes
    correct the chassis, the gear and the wheels' windows, and the rest follows.
    """

    last_velocity: Vec3
    """The chassis' velocity one step ago. The acceleration since then moves load between the tyres."""
    engine_rpm: float
    gear: int
    shifting_s: float
    """How much longer the clutch stays out."""
    wheels: tuple[WheelState, ...]

    @classmethod
    def at_rest(cls, spec: VehicleSpec) -> "VehicleState":
        wheels = [WheelState(0.0, 0.0, 0.0, each.rest_length, each.rest_length, 0, each.window) for each in spec.wheels]
        return cls(ZERO, spec.drivetrain.idle_rpm, 1, 0.0, tuple(wheels))

    @property
    def on_all_wheels(self) -> bool:
        return all(wheel.displacement > _TOUCHING for wheel in self.wheels)

    def reconciled(self, then: "VehicleState | None", truth: "VehicleState") -> "VehicleState":
        """With those parts of an older, authoritative state that would not follow a corrected chassis by themselves.

        `then` is the local state of the same tick as `truth`.
        """
        wheels = tuple(
            mine if mine.window == theirs.window else mine._replace(window=theirs.window)
            for mine, theirs in zip(self.wheels, truth.wheels, strict=True)
        )
        shifted_since = then is not None and then.gear != self.gear
        return self._replace(gear=self.gear if shifted_since else truth.gear, wheels=wheels)
