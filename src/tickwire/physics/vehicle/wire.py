"""A `VehicleState` as bytes: 11 for the drivetrain, and 11 for each wheel. Spring lengths are shares of the longest.

Speeds have 16 bits, up to 327 m/s and 1,024 rad/s. If one does not fit, all have 32, and the length tells which it is.
"""

import math
import struct

from tickwire.errors import FieldError
from tickwire.physics.vehicle.spec import MAX_WINDOW, VehicleSpec
from tickwire.physics.vehicle.state import REVERSE, VehicleState, WheelState
from tickwire.schema import Vec3

_NARROW, _WIDE = ((struct.Struct(f"<3{speed}HbH"), struct.Struct(f"<{speed}4HB")) for speed in "hi")
_PER_M_S, _PER_RAD_S, _PER_S = 100, 32, 1000
_FULL, _MOST = 0xFFFF, 0x7FFF_FFFF


def pack_vehicle(spec: VehicleSpec, state: VehicleState) -> bytes:
    x, y, z = (_signed(a * _PER_M_S) for a in state.last_velocity)
    spins = [_signed(wheel.spin * _PER_RAD_S) for wheel in state.wheels]
    head, each = _NARROW if max(map(abs, (x, y, z, *spins))) <= 0x7FFF else _WIDE
    gear = min(max(state.gear, REVERSE), len(spec.drivetrain.ratios))
    rpm = _unsigned(state.engine_rpm / spec.drivetrain.max_rpm * _FULL)
    data = head.pack(x, y, z, rpm, gear, _unsigned(state.shifting_s * _PER_S))
    for build, spin, (_, angle, displacement, length, averaged, count, window) in zip(
        spec.wheels, spins, state.wheels, strict=True
    ):
        scale = _FULL / build.rest_length
        data += each.pack(
            spin,
            int(angle / math.tau * _FULL) % _FULL,
            _unsigned(displacement * scale),
            _unsigned(length * scale),
            _unsigned(averaged * scale),
            min(max(count, 0), MAX_WINDOW) << 4 | min(max(window, 1), MAX_WINDOW),
        )
    return data


def packed_sizes(spec: VehicleSpec) -> list[int]:
    """The usual one, and the wide one."""
    return [head.size + each.size * len(spec.wheels) for head, each in (_NARROW, _WIDE)]


def unpack_vehicle(spec: VehicleSpec, data: bytes) -> VehicleState:
    """Any bytes of the right length give a state that the model can run. No bytes give a vehicle at rest."""
    if not data:
        return VehicleState.at_rest(spec)
    if len(data) not in (sizes := packed_sizes(spec)):
        raise FieldError(f"the state of {len(spec.wheels)} wheels is {sizes[0]} bytes, not {len(data)}")
    head, each = _NARROW if len(data) == sizes[0] else _WIDE
    x, y, z, rpm, gear, shifting = head.unpack_from(data)
    wheels = []
    for build, (spin, angle, displacement, length, averaged, samples) in zip(
        spec.wheels, each.iter_unpack(data[head.size :]), strict=True
    ):
        scale = build.rest_length / _FULL
        lengths = displacement * scale, length * scale, averaged * scale
        wheels.append(
            WheelState(spin / _PER_RAD_S, angle / _FULL * math.tau, *lengths, samples >> 4, samples & 15 or 1)
        )
    drivetrain = spec.drivetrain
    gear = min(max(gear, REVERSE), len(drivetrain.ratios)) or 1
    shifting_s = min(shifting / _PER_S, drivetrain.shift_s)
    return VehicleState(Vec3(x, y, z) / _PER_M_S, rpm / _FULL * drivetrain.max_rpm, gear, shifting_s, tuple(wheels))


def _signed(value: float) -> int:
    return round(value) if -_MOST < value < _MOST else _MOST if value > 0 else -_MOST


def _unsigned(value: float) -> int:
    return round(value) if 0 < value < _FULL else _FULL if value > 0 else 0
