"""Types without their steps, for predicted fields: a client that replays from a rounded state never agrees again."""

from __future__ import annotations

import copy
import dataclasses

from tickwire.schema.containers import CollectionKind, DictKind, OptionalKind, TupleKind
from tickwire.schema.kind import Kind
from tickwire.schema.numbers import FloatKind, VectorKind
from tickwire.schema.records import ChoiceKind, RecordKind


def is_stepped(kind: Kind) -> bool:
    numbers = (inner.component if isinstance(inner, VectorKind) else inner for inner in kind.walk())
    return any(isinstance(number, FloatKind) and number.step for number in numbers)


def without_steps(kind: Kind) -> Kind:
    """It takes the same values, and sends each float in them as it is."""
    return _twin(kind, {})


def _twin(kind: Kind, twins: dict[Kind, Kind]) -> Kind:
    if kind in twins or not is_stepped(kind):
        return twins.get(kind, kind)
    twin = twins[kind] = kind.detached() if isinstance(kind, RecordKind) else copy.copy(kind)
    vars(twin).pop("least_bytes", None)
    match twin:
        case FloatKind():
            twin.step, twin.scale, twin.least_bytes, twin.is_own_wire_form = None, 0.0, 9, True
        case VectorKind():
            twin.component = _twin(twin.component, twins)  # type: ignore[assignment]
            twin.least_bytes = 1 + twin.size * twin.component.least_bytes
        case RecordKind():
            twin.define([dataclasses.replace(field, kind=_twin(field.kind, twins)) for field in twin.fields])
        case TupleKind():
            twin.kinds = [_twin(inner, twins) for inner in twin.kinds]
        case DictKind():
            twin.key, twin.value = _twin(twin.key, twins), _twin(twin.value, twins)
            twin.item = TupleKind(twin.label, (twin.key, twin.value))
        case CollectionKind():
            twin.item = _twin(twin.item, twins)
        case OptionalKind():
            twin.kind = _twin(twin.kind, twins)
            twin.is_own_wire_form = twin.kind.is_own_wire_form
        case ChoiceKind():
            twin.choices = [_twin(choice, twins) for choice in twin.choices]  # type: ignore[misc]
    return twin
