"""Physics as a service."""

from dataclasses import dataclass
from typing import Any

from tickwire.errors import DeclarationError
from tickwire.physics.actors import RigidBody, Vehicle
from tickwire.physics.client import PhysicsClient
from tickwire.physics.modes import Mode
from tickwire.physics.server import PhysicsServer
from tickwire.physics.settings import Settings
from tickwire.physics.shapes import BodySpec
from tickwire.physics.vehicle.controls import VehicleControls
from tickwire.physics.vehicle.spec import VehicleSpec
from tickwire.replication import Replication
from tickwire.session import Blueprint, ClientSession, ServerSession, Service


@dataclass(frozen=True, kw_only=True)
class Physics(Settings, Service[PhysicsServer, PhysicsClient]):
    """Moves every `RigidBody`, one step a tick, on the server and on each client.

    On a client, `stats.services["physics"]` counts `bodies`, `snaps`, `replays` and `replayed_ticks`.
    """

    name = "physics"

    def describe(self) -> dict[str, Any]:
        return {"gravity": [float(component) for component in self.gravity]}

    def check(self, blueprint: Blueprint) -> None:
        classes = body_classes(blueprint)
        if not classes:
            raise DeclarationError(f"{blueprint.name} has Physics, but no RigidBody or Vehicle in its actors=[...]")
        for cls in classes:
            _require(cls, "body", BodySpec, "a BodySpec")
            _require(cls, "mode", Mode | property, "ErrorCorrection(), PredictiveInterpolation() or Resimulation()")
            if issubclass(cls, Vehicle):
                _require(cls, "vehicle", VehicleSpec, "a VehicleSpec")
                if cls.body.kinematic:
                    raise DeclarationError(
                        f"{cls.__name__} is a vehicle, which its wheels move; it cannot be kinematic"
                    )
                if not issubclass(cls.__spec__.controls or object, VehicleControls):
                    raise DeclarationError(f"{cls.__name__}.simulate must take VehicleControls, or a subclass of it")
            for field in cls.__spec__.fields:
                if field.options.predicted and field.name in RigidBody.__spec__.layout.by_name:
                    raise DeclarationError(f"{cls.__name__}.{field.name} cannot be predicted=True; `state` is ahead")

    def server(self, session: ServerSession) -> PhysicsServer:
        return PhysicsServer(self, session)

    def client(self, session: ClientSession) -> PhysicsClient:
        return PhysicsClient(self, session)


def body_classes(blueprint: Blueprint) -> list[type[RigidBody]]:
    catalog = next(service for service in blueprint.services if isinstance(service, Replication)).catalog
    return [spec.cls for spec in catalog.specs if issubclass(spec.cls, RigidBody)]


def _require(cls: type, name: str, kind: Any, wanted: str) -> None:
    if not isinstance(value := getattr(cls, name), kind):
        raise DeclarationError(f"{cls.__name__}.{name} must be {wanted}, with no annotation; not {value!r}")
