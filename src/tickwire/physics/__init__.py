"""Rigid bodies and vehicles that stay in step over a network."""

from tickwire.physics.actors import RigidBody, Vehicle
from tickwire.physics.client import PhysicsClient
from tickwire.physics.engine import Body, Engine, RayHit
from tickwire.physics.modes import ErrorCorrection, Mode, PredictiveInterpolation, Resimulation
from tickwire.physics.rapier import RapierEngine
from tickwire.physics.scene import Hit
from tickwire.physics.server import PhysicsServer
from tickwire.physics.service import Physics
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
    "Hit",
    "Mesh",
    "Mode",
    "Physics",
    "PhysicsClient",
    "PhysicsServer",
    "PredictiveInterpolation",
    "RapierEngine",
    "RayHit",
    "Resimulation",
    "RigidBody",
    "Sphere",
    "Vehicle",
    "VehicleControls",
    "VehicleModel",
    "VehicleSpec",
    "VehicleState",
    "WheelSpec",
    "WheelState",
]
