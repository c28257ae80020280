"""Applies `was=` to a recording's schema, so that the rest can match classes and their fields by name."""

from __future__ import annotations

from typing import Any

from msgspec.structs import replace

from tickwire.replay.format import CallSchema, ClassSchema, Schema
from tickwire.schema.records import renamed
from tickwire.world import Catalog


def with_current_names(schema: Schema, catalog: Catalog) -> Schema:
    """The fields of structs keep their recorded names, until a value is converted."""
    specs = {spec.name: spec for spec in catalog.specs}
    lineage = [
        vars(base)["__spec__"] for spec in catalog.specs for base in spec.cls.__mro__ if "__spec__" in vars(base)
    ]
    names = {former: spec.name for spec in lineage for former in spec.former_names if former not in specs}

    def retargeted(node: Any) -> Any:
        if isinstance(node, list):
            return [retargeted(item) for item in node]
        if not isinstance(node, dict):
            return node
        if node.get("type") == "reference":
            return node | {"target": names.get(node["target"], node["target"])}
        return {key: retargeted(value) for key, value in node.items()}

    def current(cls: ClassSchema) -> ClassSchema:
        name = names.get(cls.name, cls.name)
        recorded = renamed(specs[name].fields if name in specs else (), {old.name: old.name for old in cls.fields})
        new_names = {old: new for new, old in recorded.items()}
        return replace(
            cls,
            name=name,
            bases=[names.get(base, base) for base in cls.bases],
            fields=[
                replace(old, name=new_names.get(old.name, old.name), type=retargeted(old.type)) for old in cls.fields
            ],
            calls=[CallSchema(call.name, retargeted(call.arguments)) for call in cls.calls],
        )

    return replace(schema, actors=[current(cls) for cls in schema.actors], messages=retargeted(schema.messages))
