"""One step of a vehicle: from its state and inputs to a force and a torque on its chassis."""

import math

from tickwire.physics.engine import Body, Engine, RayHit
from tickwire.physics.state import NO_DRIFT, Drift, axes
from tickwire.physics.vehicle.controls import VehicleControls
from tickwire.physics.vehicle.drivetrain import choose_gear, run_engine
from tickwire.physics.vehicle.spec import VehicleSpec
from tickwire.physics.vehicle.state import VehicleState, WheelState
from tickwire.physics.vehicle.wheel import roll, suspend
from tickwire.schema import Quat, Vec3

_Triple = tuple[float, float, float]
# Ground that is steeper than this against the chassis (as a cosine) is a wall, and carries no wheel.
_STEEPEST = 0.3
_new = tuple.__new__


class Frame:
    """A chassis' axes."""

    def __init__(self, rotation: Quat) -> None:
        (self.a, self.b, self.c), (self.d, self.e, self.f), (self.g, self.h, self.i) = axes(rotation)

    def to_local(self, x: float, y: float, z: float) -> _Triple:
        return (
            self.a * x + self.b * y + self.c * z,
            self.d * x + self.e * y + self.f * z,
            self.g * x + self.h * y + self.i * z,
        )

    def to_world(self, x: float, y: float, z: float) -> _Triple:
        return (
            self.a * x + self.d * y + self.g * z,
            self.b * x + self.e * y + self.h * z,
            self.c * x + self.f * y + self.i * z,
        )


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
        self,
        engine: Engine,
        body: Body,
        state: VehicleState,
        controls: VehicleControls,
        dt: float,
        drift: Drift = NO_DRIFT,
    ) -> VehicleState:
        """Loads `body` for the engine's next step, and returns the state that goes with it.

        The tyres take the road to move with `drift`. Otherwise they would fight every correction, and win.
        """
        chassis = body.state
        if chassis.asleep:
            if not (controls.throttle or controls.pitch or controls.roll or controls.yaw):
                return state
            body.set_velocities(chassis.velocity, chassis.angular_velocity)
        spec = self.spec
        frame = Frame(chassis.rotation)
        cx, cy, cz = chassis.position
        ux, uy, uz = chassis.velocity
        # With the step's gravity counted in, a braked car holds still on a slope.
        x, y, z = engine.gravity
        px, py, pz = drift.velocity
        vx, vy, vz = frame.to_local(ux - px + x * dt, uy - py + y * dt, uz - pz + z * dt)
        x, y, z = chassis.angular_velocity
        px, py, pz = drift.angular_velocity
        wx, wy, wz = frame.to_local(x - px, y - py, z - pz)
        x, y, z = state.last_velocity
        ax, _, az = frame.to_local((ux - x) / dt, (uy - y) / dt, (uz - z) / dt)
        rpm, gear, shifting_s, drive_nm = self._drive(state, controls, vx, dt)

        fx = fy = fz = 0.0
        air = spec.air_torque_nm
        tx, ty, tz = controls.roll * air, -controls.yaw * air, controls.pitch * air
        down = _new(Vec3, frame.to_world(0.0, -1.0, 0.0))
        wheels = []
        for build, wheel in zip(spec.wheels, state.wheels, strict=True):
            x, y, z = build.mount
            radius = build.radius
            px, py, pz = frame.to_world(x, y, z)
            origin = _new(Vec3, (cx + px, cy + py, cz + pz))
            hit = engine.cast_ray(origin, down, build.rest_length + radius, body) or _NO_GROUND
            nx, ny, nz = hit.normal
            nx, ny, nz = frame.to_local(nx, ny, nz)
            room = hit.distance - radius if ny > _STEEPEST else math.inf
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
                    brake_nm + spec.rolling_resistance * load * radius,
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
            wheels.append(_new(WheelState, (spin, angle, displacement, length, averaged, count, wheel.window)))

        drag = spec.drag * math.hypot(ux, uy, uz)
        fx, fy, fz = frame.to_world(fx, fy, fz)
        force = _new(Vec3, (fx - ux * drag, fy - uy * drag, fz - uz * drag))
        body.set_load(force, _new(Vec3, frame.to_world(tx, ty, tz)))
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


def _flattened(x: float, z: float, nx: float, ny: float, nz: float) -> _Triple:
    """The level unit vector (x, 0, z), laid onto the plane with normal n."""
    lift = x * nx + z * nz
    scale = 1 / math.sqrt(1 - lift * lift)
    return (x - lift * nx) * scale, -lift * ny * scale, (z - lift * nz) * scale
