"""Engine and gearbox."""

import math

from tickwire.physics.vehicle.spec import DrivetrainSpec
from tickwire.physics.vehicle.state import AUTOMATIC, REVERSE

_RPM_PER_RAD_S = 60 / math.tau
# The limiter fades the torque out over this last share of the range. A hard cut would shake the car.
_LIMITER = 0.05


def ratio(spec: DrivetrainSpec, gear: int) -> float:
    return -spec.reverse_ratio if gear == REVERSE else spec.ratios[min(max(gear, 1), len(spec.ratios)) - 1]


def choose_gear(spec: DrivetrainSpec, gear: int, wanted: int, road_spin: float) -> int:
    """The automatic goes by the road's speed and not the wheels', so that wheelspin does not make it hunt."""
    if wanted != AUTOMATIC:
        return min(wanted, len(spec.ratios))
    if gear < 1:
        return 1
    rpm = road_spin * ratio(spec, gear) * _RPM_PER_RAD_S
    if rpm > spec.shift_up_rpm and gear < len(spec.ratios):
        return gear + 1
    if rpm < spec.shift_down_rpm and gear > 1:
        return gear - 1
    return gear


def run_engine(
    spec: DrivetrainSpec, rpm: float, gear: int, clutch_in: bool, throttle: float, wheel_spin: float, dt: float
) -> tuple[float, float]:
    """The engine's new speed, and the torque at the axles."""
    gearing = ratio(spec, gear)
    coupled_rpm = wheel_spin * gearing * _RPM_PER_RAD_S
    # Below this the clutch slips, which is how the car pulls away without stalling.
    slipping_rpm = spec.idle_rpm + throttle * (spec.shift_down_rpm - spec.idle_rpm)
    rpm += (min(max(coupled_rpm, slipping_rpm), spec.max_rpm) - rpm) * -math.expm1(-dt / spec.response_s)
    if not clutch_in:
        return rpm, 0.0
    curve = max(0.0, 1 - 0.6 * ((rpm - spec.peak_rpm) / spec.peak_rpm) ** 2)
    headroom = min(max((spec.max_rpm - coupled_rpm) / (_LIMITER * spec.max_rpm), 0.0), 1.0)
    braking = (1 - throttle * headroom) * spec.engine_braking * max(0.0, coupled_rpm - spec.idle_rpm) / spec.max_rpm
    return rpm, spec.torque_nm * (throttle * curve * headroom - braking) * gearing
