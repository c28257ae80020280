"""Rigid bodies and vehicles that stay in step over a network.

Units are metres, seconds, kilograms and radians, and y is up. There is one physics step a tick. A client simulates at
its predicted tick, and each body's `mode` says how it corrects its copy.

A save holds each body's pose, velocities, sleep and wheels, an assigned `body` or `vehicle`, and the impulses and moves
that had yet to act. After a restore, a vehicle has no `driver` until its player is back. The engine is new, so make
your own joints again in `on_restore`. It finds contacts afresh, so a restored crash is close to the original, but not
identical.

In a pause nothing is stepped. Each client's bodies stop where they were when it heard of the pause, about a round trip
past the server's, and go on from there. A body that the game places or moves in a pause is shown there at once. An
impulse waits until the pause ends.
"""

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
