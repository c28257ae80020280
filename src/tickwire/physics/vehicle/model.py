"""One step of a vehicle: from its state and inputs to a force and a torque on its chassis."""

import math

from tickwire.physics.engine import Body, Engine, RayHit
from tickwire.physics.state import axes
from tickwire.physics.vehicle.controls import VehicleControls
from tickwire.physics.vehicle.drivetrain import choose_gear, run_engine
from tickwire.physics.vehicle.spec import VehicleSpec
from tickwire.physics.vehicle.state import VehicleState, WheelState
from tickwire.physics.vehicle.wheel import roll, suspend
from tickwire.schema import Vec3

_Triple = tuple[float, float, float]
# Ground that is steeper than this against the chassis (as a cosine) is a wall, and carries no wheel.
_STEEPEST = 0.3


class VehicleModel:
    """It holds no state of its own. The sums are in the chassis' axes, as plain numbers, which is the fast way."""

    def __init__(self, spec: VehicleSpec, mass_kg: float) -> None:
        self.spec = spec
        self._wheel_mass_kg = mass_kg / len(spec.wheels)
        self._driven = [index for index, wheel in enumerate(spec.wheels) if wheel.driven]
        # The share of load transfer that goes through the suspension's links, and so never shows in the springs.
        lever = mass_kg * spec.roll_centre
        self._transfer_x = lever / (sum(wheel.mount[0] ** 2 for wheel in spec.wheels) or math.inf)
        self._transfer_z = lever / (sum(wheel.mount[2] ** 2 for wheel in spec.wheels) or math.inf)

    def step(
        self, engine: Engine, body: Body, state: VehicleState, controls: VehicleControls, dt: float
    ) -> VehicleState:
        """Loads `body` for the engine's next step, and returns the state that goes with it."""
        chassis = body.state
        if chassis.asleep:
            if not (controls.throttle or controls.pitch or controls.roll or controls.yaw):
                return state
            body.set_velocities(chassis.velocity, chassis.angular_velocity)
        spec = self.spec
        frame = axes(chassis.rotation)
        # With the step's gravity counted in, a braked car holds still on a slope.
        vx, vy, vz = _to_local(frame, chassis.velocity + engine.gravity * dt)
        wx, wy, wz = _to_local(frame, chassis.angular_velocity)
        ax, _, az = _to_local(frame, (chassis.velocity - state.last_velocity) / dt)
        rpm, gear, shifting_s, drive_nm = self._drive(state, controls, vx, dt)

        fx = fy = fz = 0.0
        air = spec.air_torque_nm
        tx, ty, tz = controls.roll * air, -controls.yaw * air, controls.pitch * air
        down = -frame[1]
        wheels = []
        for build, wheel in zip(spec.wheels, state.wheels, strict=True):
            x, y, z = build.mount
            origin = chassis.position + _to_world(frame, x, y, z)
            hit = engine.cast_ray(origin, down, build.rest_length + build.radius, body) or _NO_GROUND
            nx, ny, nz = _to_local(frame, hit.normal)
            room = hit.distance - build.radius if ny > _STEEPEST else math.inf
            displacement, length, averaged, count, load = suspend(build, wheel, room, dt)

            spin = wheel.spin + (drive_nm * dt / build.inertia_kg_m2 if build.driven else 0.0)
            brake_nm = controls.brake * build.brake_nm + controls.handbrake * build.handbrake_nm
            if load:
                # The tyre's heading h and its side s, both flat on the ground.
                steer = math.radians(controls.steering * build.steer_deg)
                hx, hy, hz = _flattened(math.cos(steer), math.sin(steer), nx, ny, nz)
                sx, sy, sz = hy * nz - hz * ny, hz * nx - hx * nz, hx * ny - hy * nx
                y += spec.roll_centre - hit.distance
                px, py, pz = vx + wy * z - wz * y, vy + wz * x - wx * z, vz + wx * y - wy * x
                pressed = min(max(load - ax * x * self._transfer_x - az * z * self._transfer_z, 0.0), 2 * load)
                spin, forward, sideways = roll(
                    build,
                    spin,
                    brake_nm + spec.rolling_resistance * load * build.radius,
                    px * hx + py * hy + pz * hz,
                    px * sx + py * sy + pz * sz,
                    pressed * build.grip * hit.friction,
                    self._wheel_mass_kg,
                    dt,
                )
                px = nx * load + hx * forward + sx * sideways
                py = ny * load + hy * forward + sy * sideways
                pz = nz * load + hz * forward + sz * sideways
                fx, fy, fz = fx + px, fy + py, fz + pz
                tx, ty, tz = tx + y * pz - z * py, ty + z * px - x * pz, tz + x * py - y * px
            else:
                spin, _, _ = roll(build, spin, brake_nm, 0.0, 0.0, 0.0, self._wheel_mass_kg, dt)
            angle = (wheel.angle + spin * dt) % math.tau
            wheels.append(WheelState(spin, angle, displacement, length, averaged, count, wheel.window))

        drag = chassis.velocity * (spec.drag * chassis.velocity.length())
        body.set_load(_to_world(frame, fx, fy, fz) - drag, _to_world(frame, tx, ty, tz))
        return VehicleState(chassis.velocity, rpm, gear, shifting_s, tuple(wheels))

    def _drive(
        self, state: VehicleState, controls: VehicleControls, speed: float, dt: float
    ) -> tuple[float, int, float, float]:
        """The engine's speed, the gear, the time left of a shift, and the torque on each driven wheel."""
        spec, driven = self.spec.drivetrain, self._driven
        gear, shifting_s = state.gear, max(0.0, state.shifting_s - dt)
        if not shifting_s:
            gear = choose_gear(spec, gear, controls.gear, speed / self.spec.wheels[driven[0]].radius)
            if gear != state.gear:
                shifting_s = spec.shift_s
        spin = sum([state.wheels[index].spin for index in driven]) / len(driven)
        rpm, torque_nm = run_engine(spec, state.engine_rpm, gear, not shifting_s, controls.throttle, spin, dt)
        return rpm, gear, shifting_s, torque_nm / len(driven)


_NO_GROUND = RayHit(math.inf, Vec3(), 0.0)


def _to_local(frame: tuple[Vec3, Vec3, Vec3], vector: Vec3) -> _Triple:
    (a, b, c), (d, e, f), (g, h, i) = frame
    x, y, z = vector
    return a * x + b * y + c * z, d * x + e * y + f * z, g * x + h * y + i * z


def _to_world(frame: tuple[Vec3, Vec3, Vec3], x: float, y: float, z: float) -> Vec3:
    (a, b, c), (d, e, f), (g, h, i) = frame
    return tuple.__new__(Vec3, (a * x + d * y + g * z, b * x + e * y + h * z, c * x + f * y + i * z))


def _flattened(x: float, z: float, nx: float, ny: float, nz: float) -> _Triple:
    """The level unit vector (x, 0, z), laid onto the plane with normal n."""
    lift = x * nx + z * nz
    scale = 1 / math.sqrt(1 - lift * lift)
    return (x - lift * nx) * scale, -lift * ny * scale, (z - lift * nz) * scale
