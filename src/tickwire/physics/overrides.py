"""`body` and `vehicle` are set on a class. The server may assign another to one actor, and that travels in a field."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Any

import msgspec

from tickwire.errors import FieldError, FieldTypeError, UsageError
from tickwire.physics.shapes import BodySpec, Box, Sphere
from tickwire.physics.vehicle.spec import VehicleSpec

if TYPE_CHECKING:
    from tickwire.physics.actors import RigidBody

_KINDS = {"body": BodySpec, "vehicle": VehicleSpec}


class Overridable:
    """Stands in a class for its spec. The field `<name>_override` is empty while an actor has the class's own."""

    def __init__(self, name: str, usual: Any) -> None:
        self._name, self._field, self._usual = name, f"{name}_override", usual

    def __get__(self, actor: RigidBody | None, cls: type | None = None) -> Any:
        data = None if actor is None else getattr(actor, self._field)
        return _unpacked(self._name, data) if data else self._usual

    def __set__(self, actor: RigidBody, spec: Any) -> None:
        name, usual = self._name, self._usual
        if not isinstance(spec, _KINDS[name]):
            raise FieldTypeError(f"the {name} of {actor!r} must be a {_KINDS[name].__name__}, not {spec!r}")
        if isinstance(spec, VehicleSpec) and len(spec.wheels) != len(usual.wheels):
            raise FieldError(f"{actor!r} has {len(usual.wheels)} wheels; for {len(spec.wheels)}, spawn another class")
        if isinstance(spec, BodySpec) and spec.kinematic and hasattr(actor, "vehicle_override"):
            raise FieldError(f"{actor!r} is a vehicle, which its wheels move, so it cannot be kinematic")
        if spec == self.__get__(actor):
            return
        if actor.alive and not actor.world.is_server:
            raise UsageError(f"only the server can change the {name} of {actor!r}; every client then gets the change")
        setattr(actor, self._field, b"" if spec == usual else msgspec.msgpack.encode(spec, enc_hook=float))


@lru_cache(maxsize=1024)
def _unpacked(name: str, data: bytes) -> BodySpec | VehicleSpec:
    try:
        if name == "vehicle":
            return msgspec.msgpack.decode(data, type=VehicleSpec)
        parts = msgspec.msgpack.decode(data, type=dict[str, Any])
        sizes = parts.pop("shape")
        return BodySpec(Sphere(**sizes) if "radius" in sizes else Box(**sizes), **parts)
    except (msgspec.DecodeError, KeyError, TypeError) as error:
        raise FieldError(f"{name}_override is not for a game to set; assign `{name}` instead") from error
