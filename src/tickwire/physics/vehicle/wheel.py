"""Suspension and tyre: the two halves of one wheel's step."""

import math

from tickwire.physics.vehicle.spec import WheelSpec
from tickwire.physics.vehicle.state import WheelState

_GRAVITY = 9.81
# At a crawl a tyre could cancel all sideways motion in one step; all four doing so would overshoot.
MOST_SIDE_SLIP_A_STEP = 0.7


def suspend(spec: WheelSpec, wheel: WheelState, room: float, dt: float) -> tuple[float, float, float, int, float]:
    """`room` is the spring length at which the tyre would meet the ground.

    Returns the displacement, the spring length, the averaged length, the sample count, and the force.
    """
    rest = spec.rest_length
    length = max(0.0, min(room, rest, wheel.spring_length + spec.droop_m_s * dt))
    count = max(1, min(wheel.sample_count + 1, wheel.window))
    averaged = wheel.averaged_length + (length - wheel.averaged_length) / count
    displacement = rest - averaged
    force = 0.0
    if room <= length:
        # The first sample has nothing to be compared with.
        speed = (displacement - wheel.displacement) / dt if wheel.sample_count else 0.0
        force = max(0.0, spec.stiffness_n_m * displacement + spec.damping_ns_m * speed)
    return displacement, length, averaged, count, force


def roll(
    spec: WheelSpec, spin: float, brake_nm: float, along: float, across: float, grip_n: float, mass_kg: float, dt: float
) -> tuple[float, float, float]:
    """The wheel's new spin, and the tyre's forces along and across it, at the given speeds over the ground.

    `mass_kg` is this wheel's share of the vehicle. A tyre is far too stiff to integrate at a game's step size, so this
    solves for the forces that would end the slip, and then limits them to the grip.
    """
    radius, inertia = spec.radius, spec.inertia_kg_m2
    to_stop = inertia * spin + (mass_kg * along * radius if grip_n else 0.0)
    braked = min(max(to_stop, -brake_nm * dt), brake_nm * dt)
    free_spin = spin - braked / inertia
    locked = free_spin * to_stop < 0
    forward = (free_spin * radius - along) / (radius * radius / inertia + 1 / mass_kg) / dt
    response = min(MOST_SIDE_SLIP_A_STEP / dt, spec.cornering * _GRAVITY / max(abs(along), 1e-6))
    sideways = -across * mass_kg * response
    demand = math.hypot(forward, sideways)
    if demand > grip_n:
        forward *= grip_n / demand
        sideways *= grip_n / demand
    spin = free_spin - forward * dt * radius / inertia
    # A brake stops a wheel, and never turns it backwards.
    if locked and spin * braked < 0:
        spin = 0.0
    return spin, forward, sideways
