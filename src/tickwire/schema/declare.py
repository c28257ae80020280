"""From a class's annotations to its fields. A wrong declaration fails here, naming the class and the field."""

from __future__ import annotations

import dataclasses
import functools
import typing
from collections.abc import Collection, Sequence
from typing import Any, ClassVar

from tickwire.errors import DeclarationError
from tickwire.schema.foreign import foreign_kind
from tickwire.schema.graph import Graph
from tickwire.schema.options import INHERITED, MISSING, Options
from tickwire.schema.reader import VALUE_OPTIONS, Reader
from tickwire.schema.records import Field, Record, RecordKind
from tickwire.schema.scope import Scope, annotations_of
from tickwire.schema.when import When

__all__ = ["Scope", "annotations_of", "declare_field", "declared_fields"]


def declared_fields(
    cls: type, scope: Scope, inherited: Sequence[Field], extras: Collection[str], graph: Graph | None = None
) -> list[Field]:
    """The fields of `cls`, bases' first. `extras` names the options that only some kinds of class take.

    A struct gives the `graph` that it is being declared in, which finishes its fields.
    """
    fields: dict[str, Field] = {}
    for field in inherited:
        fields[field.name] = _as_hidden_as(fields.get(field.name), field)
    annotations = annotations_of(cls)
    for name, annotation in annotations.items():
        if name.startswith("_"):
            continue
        label = f"{cls.__name__}.{name}"
        meaning = scope.evaluate(annotation, label)
        if meaning is not ClassVar and typing.get_origin(meaning) is not ClassVar:
            assigned = vars(cls).get(name, MISSING)
            if name in fields and not isinstance(assigned, Options):
                # Only a new field(...) replaces the options.
                default: dict[str, Any] = {} if assigned is MISSING else {"default": assigned, "default_factory": None}
                assigned = dataclasses.replace(fields[name].options, **default)
            field = declare_field(name, label, meaning, assigned, scope, extras, graph)
            fields[name] = _as_hidden_as(fields.get(name), field)
    for name, value in vars(cls).items():
        if isinstance(value, Options) and (name not in annotations or name not in fields):
            raise DeclarationError(f"{cls.__name__}.{name}: a field needs a public name and a type annotation")
        if name in fields and name not in annotations:
            options = dataclasses.replace(fields[name].options, default=value, default_factory=None)
            fields[name] = (graph or Graph()).settled(Field(name, fields[name].kind, options))
    return list(fields.values())


def _as_hidden_as(former: Field | None, field: Field) -> Field:
    """Declaring a field again makes it public only by saying so."""
    if former is None or field.options.when is not INHERITED:
        return field
    return dataclasses.replace(field, options=dataclasses.replace(field.options, when=former.options.when))


def declare_field(
    name: str,
    label: str,
    annotation: Any,
    assigned: Any,
    scope: Scope,
    extras: Collection[str] = (),
    graph: Graph | None = None,
) -> Field:
    options = assigned if isinstance(assigned, Options) else Options(default=assigned)
    if misplaced := options.given() - VALUE_OPTIONS - {"default", "default_factory", "was", *extras}:
        home = "an Input" if "press" in misplaced else "an Actor"
        raise DeclarationError(f"{label}: {min(misplaced)}= applies only to a field of {home}")
    if not isinstance(options.when, When):
        raise DeclarationError(f"{label}: when= takes a tickwire.When, not {options.when!r}")
    if options.default is not MISSING and options.default_factory is not None:
        raise DeclarationError(f"{label}: give default= or default_factory=, not both")
    if options.max_length is not None and (type(options.max_length) is not int or options.max_length < 0):
        raise DeclarationError(f"{label}: max_length must be a whole number, not {options.max_length!r}")
    own = graph or Graph()
    kind = Reader(label, options, scope, functools.partial(_record_of, own)).read_using_all(annotation)
    if graph is None:
        own.finish()
    return own.settled(Field(name, kind, options))


def _record_of(graph: Graph, cls: type, user: Scope, label: str) -> RecordKind | None:
    if issubclass(cls, Record):
        if "__kind__" not in vars(cls):
            raise DeclarationError(f"{label}: {cls.__name__} is abstract; name a subclass, or a union of several")
        return graph.struct(cls)
    if cls not in graph.kinds and (kind := foreign_kind(cls)):
        members = kind.members(label)
        scopes = {member.owner: Scope(member.owner, user) for member in members}

        def read(graph: Graph) -> list[Field]:
            return [
                declare_field(
                    name, f"{cls.__name__}.{name}", annotations_of(owner)[name], options, scopes[owner], (), graph
                )
                for name, owner, options in members
            ]

        graph.add(kind, list(scopes.values()), read)
    return graph.kinds.get(cls)
