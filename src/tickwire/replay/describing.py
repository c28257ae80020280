"""A game's classes as the schema that its replays carry."""

from typing import TypeVar

from tickwire.lockstep import Lockstep
from tickwire.replay.format import CallSchema, ClassSchema, FieldSchema, Schema
from tickwire.replication import Replication
from tickwire.schema.when import INITIAL, REPLAY
from tickwire.session import Blueprint
from tickwire.world import Catalog
from tickwire.world.spec import ActorSpec
from tickwire.world.storage.layout import Part

T = TypeVar("T")


def service_of(blueprint: Blueprint, cls: type[T]) -> T | None:
    return next((service for service in blueprint.services if isinstance(service, cls)), None)


def catalog_of(blueprint: Blueprint) -> Catalog:
    replication = service_of(blueprint, Replication)
    assert replication is not None
    return replication.catalog


def describe(blueprint: Blueprint, max_items: int) -> Schema:
    catalog, lockstep = catalog_of(blueprint), service_of(blueprint, Lockstep)
    commands = lockstep.kind.describe() if lockstep else None
    messages = [kind.describe() for kind in catalog.messages.choices]
    return Schema([_describe_class(spec) for spec in catalog.specs], messages, max_items, commands)


def _describe_class(spec: ActorSpec) -> ClassSchema:
    return ClassSchema(
        name=spec.name,
        bases=spec.describe()["bases"],
        fields=[_describe_field(part) for part in spec.layout.by_name.values()],
        trailing_words=spec.layout.exact.size if spec.layout.exact else 0,
        calls=[CallSchema(call.name, {p.name: p.kind.describe() for p in call.parameters}) for call in spec.calls],
    )


def _describe_field(part: Part) -> FieldSchema:
    assert part.field is not None
    when = part.field.options.when
    initial = when.holds_for(REPLAY | INITIAL) and not when.holds_for(REPLAY)
    return FieldSchema(part.field.name, part.kind.describe(), 0 if part.object >= 0 else part.size, initial)
