"""A `VehicleState` as bytes: 11 for the drivetrain, and 11 for each wheel. Spring lengths are shares of the longest."""

import math
import struct

from tickwire.errors import FieldError
from tickwire.physics.vehicle.spec import MAX_WINDOW, VehicleSpec
from tickwire.physics.vehicle.state import REVERSE, VehicleState, WheelState
from tickwire.schema import Vec3

_HEAD, _WHEEL = struct.Struct("<3hHbH"), struct.Struct("<h4HB")
_PER_M_S, _PER_RAD_S, _PER_S = 100, 32, 1000
_FULL = 0xFFFF


def pack_vehicle(spec: VehicleSpec, state: VehicleState) -> bytes:
    """A number that does not fit is sent as the nearest that does."""
    x, y, z = state.last_velocity * _PER_M_S
    gear = min(max(state.gear, REVERSE), len(spec.drivetrain.ratios))
    rpm = _unsigned(state.engine_rpm / spec.drivetrain.max_rpm * _FULL)
    data = _HEAD.pack(_signed(x), _signed(y), _signed(z), rpm, gear, _unsigned(state.shifting_s * _PER_S))
    for build, (spin, angle, displacement, length, averaged, count, window) in zip(
        spec.wheels, state.wheels, strict=True
    ):
        scale = _FULL / build.rest_length
        data += _WHEEL.pack(
            _signed(spin * _PER_RAD_S),
            int(angle / math.tau * _FULL) % _FULL,
            _unsigned(displacement * scale),
            _unsigned(length * scale),
            _unsigned(averaged * scale),
            min(max(count, 0), MAX_WINDOW) << 4 | min(max(window, 1), MAX_WINDOW),
        )
    return data


def packed_size(spec: VehicleSpec) -> int:
    return _HEAD.size + _WHEEL.size * len(spec.wheels)


def unpack_vehicle(spec: VehicleSpec, data: bytes) -> VehicleState:
    """Any bytes of the right length give a state that the model can run. No bytes give a vehicle at rest."""
    if not data:
        return VehicleState.at_rest(spec)
    if len(data) != packed_size(spec):
        raise FieldError(f"the state of {len(spec.wheels)} wheels is {packed_size(spec)} bytes, not {len(data)}")
    x, y, z, rpm, gear, shifting = _HEAD.unpack_from(data)
    wheels = []
    for build, (spin, angle, displacement, length, averaged, samples) in zip(
        spec.wheels, _WHEEL.iter_unpack(data[_HEAD.size :]), strict=True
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
    return round(value) if -0x7FFF < value < 0x7FFF else 0x7FFF if value > 0 else -0x7FFF


def _unsigned(value: float) -> int:
    return round(value) if 0 < value < _FULL else _FULL if value > 0 else 0
