"""One step of a vehicle: from its state and inputs to a force and a torque on its chassis."""

import math

from tickwire.physics.engine import Body, Engine, RayHit, wake
from tickwire.physics.state import NO_DRIFT, ZERO, Drift, axes
from tickwire.physics.vehicle.controls import VehicleControls
from tickwire.physics.vehicle.drivetrain import choose_gear, run_engine
from tickwire.physics.vehicle.spec import VehicleSpec
from tickwire.physics.vehicle.state import VehicleState, WheelState
from tickwire.physics.vehicle.wheel import MOST_SIDE_SLIP_A_STEP, roll, suspend
from tickwire.schema import Quat, Vec3

_Triple = tuple[float, float, float]
# Ground that is steeper than this against the chassis (as a cosine) is a wall, and carries no wheel.
_STEEPEST = 0.3
# In m/s. Wheels that roll faster wake the body under them, and a body that creeps faster wakes the vehicle on it.
_ROLLING, _CREEPING = 0.03, 0.003
# In metres. A sleeping vehicle's ground may rise or fall by so much before it matters.
_SETTLED = 0.01
_TYRE_SHARE = 0.25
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
        self._mass_kg = mass_kg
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
        gx, gy, gz = frame.to_local(x * dt, y * dt, z * dt)
        px, py, pz = drift.velocity
        vx, vy, vz = frame.to_local(ux - px, uy - py, uz - pz)
        x, y, z = chassis.angular_velocity
        px, py, pz = drift.angular_velocity
        wx, wy, wz = frame.to_local(x - px, y - py, z - pz)
        x, y, z = state.last_velocity
        ax, _, az = frame.to_local((ux - x) / dt, (uy - y) / dt, (uz - z) / dt)
        hits = self._cast(engine, body, frame, chassis.position)
        ground = hits[self._driven[0]].body
        x, y, z = ZERO if ground is None else ground.state.velocity
        px, py, pz = frame.to_local(x, y, z)
        rpm, gear, shifting_s, drive_nm = self._drive(state, controls, vx + gx - px, dt)

        fx = fy = fz = 0.0
        air = spec.air_torque_nm
        tx, ty, tz = controls.roll * air, -controls.yaw * air, controls.pitch * air
        wheels = []
        for build, wheel, hit in zip(spec.wheels, state.wheels, hits, strict=True):
            x, y, z = build.mount
            radius = build.radius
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
                ground = hit.body
                if ground is not None:
                    qx, qy, qz = frame.to_world(x, y - spec.roll_centre, z)
                    point = _new(Vec3, (cx + qx, cy + qy, cz + qz))
                    qx, qy, qz = ground.velocity_at(point, dt)
                    if math.hypot(qx, qy, qz) > _CREEPING:
                        wake(body)
                    qx, qy, qz = frame.to_local(qx, qy, qz)
                    px, py, pz = px - qx, py - qy, pz - qz
                    if math.hypot(px, py, pz) > _ROLLING:
                        wake(ground)
                pressed = min(max(load - ax * x * self._transfer_x - az * z * self._transfer_z, 0.0), 2 * load)
                spin, forward, sideways = roll(
                    build,
                    spin,
                    brake_nm + spec.rolling_resistance * load * radius,
                    (px + gx) * hx + (py + gy) * hy + (pz + gz) * hz,
                    px * sx + py * sy + pz * sz + (gx * sx + gy * sy + gz * sz) / MOST_SIDE_SLIP_A_STEP,
                    pressed * build.grip * hit.friction,
                    self._wheel_mass_kg,
                    dt,
                )
                px = nx * load + hx * forward + sx * sideways
                py = ny * load + hy * forward + sy * sideways
                pz = nz * load + hz * forward + sz * sideways
                if ground is not None:
                    qx, qy, qz = frame.to_world(px - nx * load, py - ny * load, pz - nz * load)
                    self._press(ground, point, hit.normal * load, _new(Vec3, (qx, qy, qz)))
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

    def rest(self, engine: Engine, body: Body, state: VehicleState, sure: bool = True) -> bool:
        """For a vehicle that sleeps: wakes it if its ground moves, and else keeps its weight on that ground.

        If this side is `sure` to have all that is there, ground that has gone wakes it too.
        Returns whether it stands on a body.
        """
        chassis = body.state
        up, stirred, carriers = axes(chassis.rotation)[1], False, []
        hits = self._cast(engine, body, Frame(chassis.rotation), chassis.position)
        for build, wheel, hit in zip(self.spec.wheels, state.wheels, hits, strict=True):
            room = hit.distance - build.radius if hit.normal.dot(up) > _STEEPEST else math.inf
            stirred |= sure and abs(min(max(room, 0.0), build.rest_length) - wheel.spring_length) > _SETTLED
            if hit.body is not None:
                point = chassis.position + chassis.rotation.rotate(build.mount) - up * hit.distance
                stirred |= hit.body.velocity_at(point, 0.0).length() > _CREEPING
                carriers.append((hit.body, point, hit.normal * (build.stiffness_n_m * wheel.displacement)))
        if stirred:
            wake(body)
        else:
            for ground, point, weight in carriers:
                self._press(ground, point, weight, ZERO)
        return bool(carriers)

    def grounds(self, engine: Engine, body: Body) -> list[Body | None]:
        """What is under each wheel that reaches anything. None stands for scenery."""
        hits = self._cast(engine, body, Frame(body.state.rotation), body.state.position)
        return [hit.body for hit in hits if hit is not _NO_GROUND]

    def _cast(self, engine: Engine, body: Body, frame: Frame, centre: Vec3) -> list[RayHit]:
        cx, cy, cz = centre
        down = _new(Vec3, frame.to_world(0.0, -1.0, 0.0))
        hits = []
        for build in self.spec.wheels:
            x, y, z = build.mount
            x, y, z = frame.to_world(x, y, z)
            origin = _new(Vec3, (cx + x, cy + y, cz + z))
            hits.append(engine.cast_ray(origin, down, build.rest_length + build.radius, body) or _NO_GROUND)
        return hits

    def _press(self, ground: Body, point: Vec3, spring: Vec3, tyre: Vec3) -> None:
        """Springs and tyres are solved as if the ground could not give, so a light body gets only part of their force.

        All of it would throw the body further in one step than the slip that it was meant to end.
        """
        share = ground.mass_kg / self._mass_kg
        ground.press(spring * -min(share, 1.0) - tyre * min(share * _TYRE_SHARE, 1.0), point)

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
