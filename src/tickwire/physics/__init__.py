"""Rigid bodies and vehicles that stay in step over a network."""

from tickwire.physics.engine import Body, Engine, RayHit
from tickwire.physics.modes.error_correction import ErrorCorrection
from tickwire.physics.modes.predictive_interpolation import PredictiveInterpolation
from tickwire.physics.rapier import RapierEngine
from tickwire.physics.shapes import BodySpec, Box, Fixture, Mesh, Sphere
from tickwire.physics.state import BodyState
from tickwire.physics.vehicle.controls import VehicleControls
from tickwire.physics.vehicle.model import VehicleModel
from tickwire.physics.vehicle.spec import DrivetrainSpec, VehicleSpec, WheelSpec
from tickwire.physics.vehicle.state import AUTOMATIC, REVERSE, VehicleState, WheelState

__all__ = [
    "AUTOMATIC",
    "REVERSE",
    "Body",
    "BodySpec",
    "BodyState",
    "Box",
    "DrivetrainSpec",
    "Engine",
    "ErrorCorrection",
    "Fixture",
    "Mesh",
    "PredictiveInterpolation",
    "RapierEngine",
    "RayHit",
    "Sphere",
    "VehicleControls",
    "VehicleModel",
    "VehicleSpec",
    "VehicleState",
    "WheelSpec",
    "WheelState",
]
