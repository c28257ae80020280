"""How a vehicle is built. Its x axis points forward, y up and z to the right. The defaults are a small car."""

from dataclasses import dataclass

from tickwire.errors import ConfigError
from tickwire.physics.checks import require_not_negative, require_positive, require_share

MAX_GEARS = 14
MAX_WINDOW = 15


@dataclass(frozen=True, slots=True, kw_only=True)
class WheelSpec:
    mount: tuple[float, float, float]
    """The top of the spring, from the centre of mass."""
    steer_deg: float = 0.0
    """At full lock."""
    driven: bool = True
    radius: float = 0.35
    inertia_kg_m2: float = 2.0
    brake_nm: float = 900.0
    handbrake_nm: float = 0.0
    rest_length: float = 0.4
    stiffness_n_m: float = 30_000.0
    damping_ns_m: float = 2_500.0
    droop_m_s: float = 3.0
    """How fast the spring can extend when the ground falls away."""
    window: int = 2
    """Over how many steps the spring's length is averaged, to take the edge off kerbs."""
    grip: float = 1.3
    """The most that the tyre can push, as a multiple of its load."""
    cornering: float = 14.0
    """Sideways force per radian of slip, as a multiple of the weight that the tyre carries at rest."""

    def __post_init__(self) -> None:
        require_positive(self, "radius", "inertia_kg_m2", "rest_length", "stiffness_n_m", "droop_m_s", "cornering")
        require_not_negative(self, "brake_nm", "handbrake_nm", "damping_ns_m", "grip")
        if not (isinstance(self.window, int) and 1 <= self.window <= MAX_WINDOW):
            raise ConfigError(f"WheelSpec.window must be a whole number from 1 to {MAX_WINDOW}, not {self.window!r}")


@dataclass(frozen=True, slots=True, kw_only=True)
class DrivetrainSpec:
    torque_nm: float = 260.0
    """At `peak_rpm`. It falls off on both sides."""
    idle_rpm: float = 900.0
    peak_rpm: float = 4_000.0
    max_rpm: float = 6_500.0
    response_s: float = 0.15
    """How long the engine takes to follow a change of speed."""
    engine_braking: float = 0.15
    """The share of `torque_nm` that holds the car back at `max_rpm` with the throttle shut."""
    ratios: tuple[float, ...] = (11.0, 7.5, 5.4, 4.2, 3.4)
    """Turns of the engine for one of the wheels, in each forward gear."""
    reverse_ratio: float = 11.0
    shift_s: float = 0.2
    shift_up_rpm: float = 5_800.0
    shift_down_rpm: float = 2_500.0

    def __post_init__(self) -> None:
        require_positive(self, "torque_nm", "idle_rpm", "peak_rpm", "max_rpm", "response_s", "reverse_ratio")
        require_not_negative(self, "shift_s", "shift_up_rpm", "shift_down_rpm")
        require_share(self, "engine_braking")
        if not (1 <= len(self.ratios) <= MAX_GEARS and all(ratio > 0 for ratio in self.ratios)):
            raise ConfigError(f"DrivetrainSpec.ratios must be 1 to {MAX_GEARS} positive numbers, not {self.ratios!r}")
        if not self.idle_rpm <= self.shift_down_rpm < self.shift_up_rpm <= self.max_rpm:
            raise ConfigError("DrivetrainSpec needs idle_rpm <= shift_down_rpm < shift_up_rpm <= max_rpm")


@dataclass(frozen=True, slots=True, kw_only=True)
class VehicleSpec:
    """A vehicle's wheels, engine and gearbox. The default is a small car with four driven wheels. This is a trike:

    class Trike(Vehicle, update_rate=10):
        body = BodySpec(Box(3, 0.6, 1.6), mass_kg=700)
        vehicle = VehicleSpec(
            wheels=(
                WheelSpec(mount=(1.2, 0, 0), steer_deg=35, driven=False),
                WheelSpec(mount=(-0.9, 0, -0.8), handbrake_nm=1500),
                WheelSpec(mount=(-0.9, 0, 0.8), handbrake_nm=1500),
            ),
            drivetrain=DrivetrainSpec(torque_nm=120, ratios=(10, 6, 4)),
        )
    """

    wheels: tuple[WheelSpec, ...] = (
        WheelSpec(mount=(1.3, 0.0, -0.8), steer_deg=30.0),
        WheelSpec(mount=(1.3, 0.0, 0.8), steer_deg=30.0),
        WheelSpec(mount=(-1.3, 0.0, -0.8), brake_nm=600.0, handbrake_nm=2_500.0, grip=1.5, cornering=18.0),
        WheelSpec(mount=(-1.3, 0.0, 0.8), brake_nm=600.0, handbrake_nm=2_500.0, grip=1.5, cornering=18.0),
    )
    drivetrain: DrivetrainSpec = DrivetrainSpec()
    drag: float = 0.5
    """Newtons per (m/s)²."""
    rolling_resistance: float = 0.02
    """As a share of each wheel's load."""
    roll_centre: float = 0.3
    """How far above the road the tyres' forces reach the chassis. The higher, the less it leans."""
    air_torque_nm: float = 1_500.0
    """What full pitch, roll or yaw input gives."""

    def __post_init__(self) -> None:
        require_not_negative(self, "drag", "rolling_resistance", "roll_centre", "air_torque_nm")
        if not any(wheel.driven for wheel in self.wheels):
            raise ConfigError("VehicleSpec.wheels needs at least one driven wheel")
