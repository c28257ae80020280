"""A game's classes as the schema that its replays carry."""

from tickwire.replay.format import CallSchema, ClassSchema, FieldSchema, Schema
from tickwire.replication import Catalog
from tickwire.replication.model.spec import ActorSpec
from tickwire.replication.storage.layout import Part
from tickwire.schema.when import INITIAL, REPLAY


def describe(catalog: Catalog, max_items: int) -> Schema:
    messages = [kind.describe() for kind in catalog.messages.choices]
    return Schema([_describe_class(spec) for spec in catalog.specs], messages, max_items)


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
