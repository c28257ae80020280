"""From a class's annotations to its fields. A wrong declaration fails here, naming the class and the field."""

from __future__ import annotations

import builtins
import dataclasses
import enum
import inspect
import sys
import types
import typing
from collections.abc import Collection, Sequence
from typing import Annotated, Any, ClassVar, ForwardRef, Union

from tickwire.errors import DeclarationError, FieldError
from tickwire.schema.atoms import BytesKind, ReferenceKind, StrKind
from tickwire.schema.containers import CollectionKind, DictKind, OptionalKind, SetKind, TupleKind
from tickwire.schema.kind import Kind, Referable
from tickwire.schema.numbers import BoolKind, EnumKind, FloatKind, IntKind, QuatKind, VectorKind
from tickwire.schema.options import INHERITED, MISSING, Options
from tickwire.schema.records import ChoiceKind, Field, Record, RecordKind
from tickwire.schema.vectors import Quat, Turn, Vec2, Vec3
from tickwire.schema.when import When

_SUPPORTED = "bool, int, float, Angle, Vec2, Vec3, Quat, an enum, str, bytes, a Struct, an actor, Player, list, dict, set or tuple"  # fmt: skip # noqa: E501
_BOUNDS = {"min", "max", "clamp"}
_VALUE_OPTIONS = _BOUNDS | {"step", "max_length"}


class Scope(dict[str, Any]):
    """The names that a class's annotations can use: those around its `class` statement.

    A name that is not defined yet stands for an actor class that comes later; the game checks that it did.
    """

    def __init__(self, cls: type) -> None:
        frame: Any = sys._getframe(1)
        while frame.f_back and (
            frame.f_code.co_name == "__init_subclass__" or frame.f_globals.get("__name__", "builtins") != cls.__module__
        ):
            frame = frame.f_back
        self.update(vars(builtins))
        self.update(frame.f_globals)
        self.update(frame.f_locals)
        self.update({name: value for name, value in vars(cls).items() if isinstance(value, type)})
        self[cls.__name__] = cls

    def __missing__(self, name: str) -> type:
        return type(name, (Referable,), {})

    def evaluate(self, annotation: Any, label: str) -> Any:
        while isinstance(annotation, (str, ForwardRef)):
            source = annotation if isinstance(annotation, str) else annotation.__forward_arg__
            try:
                annotation = eval(source, {}, self)  # The user's own annotation, never a peer's bytes.
            except Exception as error:
                raise DeclarationError(f"{label}: cannot read the annotation {source!r}: {error}") from None
        return annotation


def annotations_of(target: Any) -> dict[str, Any]:
    """A class's or function's own annotations, with nothing evaluated that may not exist yet."""
    if sys.version_info >= (3, 14):
        import annotationlib

        return annotationlib.get_annotations(target, format=annotationlib.Format.FORWARDREF)
    return inspect.get_annotations(target)


def declared_fields(cls: type, scope: Scope, inherited: Sequence[Field], extras: Collection[str]) -> list[Field]:
    """The fields of `cls`, bases' first. `extras` names the options that only some kinds of class take."""
    fields: dict[str, Field] = {}
    for field in inherited:
        fields[field.name] = _as_hidden_as(fields.get(field.name), field)
    annotations = annotations_of(cls)
    for name, annotation in annotations.items():
        if name.startswith("_"):
            continue
        label = f"{cls.__name__}.{name}"
        annotation = scope.evaluate(annotation, label)
        if annotation is not ClassVar and typing.get_origin(annotation) is not ClassVar:
            assigned = vars(cls).get(name, MISSING)
            if name in fields and not isinstance(assigned, Options):
                # Only a new field(...) replaces the options.
                default: dict[str, Any] = {} if assigned is MISSING else {"default": assigned, "default_factory": None}
                assigned = dataclasses.replace(fields[name].options, **default)
            field = declare_field(name, label, annotation, assigned, scope, extras)
            fields[name] = _as_hidden_as(fields.get(name), field)
    for name, value in vars(cls).items():
        if isinstance(value, Options) and (name not in annotations or name not in fields):
            raise DeclarationError(f"{cls.__name__}.{name}: a field needs a public name and a type annotation")
        if name in fields and name not in annotations:
            fields[name] = _with_default(fields[name], value)
    return list(fields.values())


def _as_hidden_as(former: Field | None, field: Field) -> Field:
    """Declaring a field again makes it public only by saying so."""
    if former is None or field.options.when is not INHERITED:
        return field
    return Field(field.name, field.kind, dataclasses.replace(field.options, when=former.options.when))


def declare_field(
    name: str, label: str, annotation: Any, assigned: Any, scope: Scope, extras: Collection[str] = ()
) -> Field:
    options = assigned if isinstance(assigned, Options) else Options(default=assigned)
    if misplaced := options.given() - _VALUE_OPTIONS - {"default", "default_factory", *extras}:
        home = "an Input" if "press" in misplaced else "an Actor"
        raise DeclarationError(f"{label}: {min(misplaced)}= applies only to a field of {home}")
    if not isinstance(options.when, When):
        raise DeclarationError(f"{label}: when= takes a tickwire.When, not {options.when!r}")
    if options.default is not MISSING and options.default_factory is not None:
        raise DeclarationError(f"{label}: give default= or default_factory=, not both")
    if options.max_length is not None and (type(options.max_length) is not int or options.max_length < 0):
        raise DeclarationError(f"{label}: max_length must be a whole number, not {options.max_length!r}")
    field = Field(name, _kind_using_all(annotation, label, options, scope), options)
    if options.default_factory is not None:
        try:
            field.default()
        except (FieldError, TypeError) as error:
            raise DeclarationError(f"{label}: default_factory does not make a valid value: {error}") from None
    return field if options.default is MISSING else _with_default(field, options.default)


def _with_default(field: Field, default: Any) -> Field:
    try:
        default = field.kind.check(default)
    except FieldError as error:
        raise DeclarationError(f"wrong default: {error}") from None
    return Field(field.name, field.kind, dataclasses.replace(field.options, default=default, default_factory=None))


def _kind_using_all(annotation: Any, label: str, options: Options, scope: Scope) -> Kind:
    reader = _Reader(label, options, scope)
    kind = reader.read(annotation)
    if unused := (options.given() & _VALUE_OPTIONS) - reader.used:
        raise DeclarationError(f"{label}: {min(unused)}= does not apply to {kind.noun}")
    return kind


class _Reader:
    """Reads one annotation. Bounds and steps reach the numbers inside it; `max_length` is for the outermost."""

    def __init__(self, label: str, options: Options, scope: Scope) -> None:
        self.label, self.options, self.scope = label, options, scope
        self.used: set[str] = set()

    def take(self, *names: str) -> Options:
        self.used.update(names)
        return self.options

    def max_length(self) -> int | None:
        return None if "max_length" in self.used else self.take("max_length").max_length

    def fail(self, why: str) -> DeclarationError:
        return DeclarationError(f"{self.label}: {why}")

    def read(self, annotation: Any) -> Kind:
        annotation = self.scope.evaluate(annotation, self.label)
        origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
        if origin is Annotated:
            return self.annotated(arguments[0], arguments[1:])
        if origin in (Union, types.UnionType):
            return self.union(arguments)
        if origin in (list, set, frozenset, dict, tuple) and arguments:
            return self.container(origin, arguments)
        if origin is None and isinstance(annotation, type) and (kind := self.plain(annotation)):
            return kind
        if (origin or annotation) in (list, set, frozenset, dict, tuple):
            raise self.fail("say what the collection holds, as in list[int] or dict[str, int]")
        raise self.fail(f"{getattr(annotation, '__name__', annotation)} cannot be sent; use {_SUPPORTED}")

    def annotated(self, annotation: Any, marks: Sequence[Any]) -> Kind:
        for mark in marks:
            if isinstance(mark, Options):
                if misplaced := mark.given() - _VALUE_OPTIONS:
                    raise self.fail(f"{min(misplaced)}= belongs after the annotation, not inside Annotated")
                rest = [other for other in marks if other is not mark]
                return _kind_using_all(
                    Annotated[annotation, *rest] if rest else annotation, self.label, mark, self.scope
                )
        for mark in marks:
            if isinstance(mark, Turn):
                return FloatKind(self.label, self.take("step", *_BOUNDS), mark.size)
        return self.read(annotation)

    def union(self, members: Sequence[Any]) -> Kind:
        kinds = [self.read(member) for member in members if member is not type(None)]
        records = [kind for kind in kinds if isinstance(kind, RecordKind)]
        if len(kinds) > 1 and len(records) < len(kinds):
            raise self.fail("a union may hold None and either one type or several Structs")
        kind = kinds[0] if len(kinds) == 1 else ChoiceKind(self.label, records)
        return OptionalKind(kind) if len(kinds) < len(members) and not isinstance(kind, ReferenceKind) else kind

    def container(self, cls: Any, arguments: Sequence[Any]) -> Kind:
        if cls is tuple and arguments[-1] is not Ellipsis:
            return TupleKind(self.label, [self.read(argument) for argument in arguments])
        if len(arguments) != (2 if cls in (dict, tuple) else 1):
            raise self.fail(f"{cls.__name__}[...] has the wrong number of types")
        max_length = self.max_length()
        if cls in (list, tuple):
            return CollectionKind(self.label, self.read(arguments[0]), cls, max_length)
        # Bounds on a dict are about its values.
        key = (_Reader(self.label, Options(), self.scope) if cls is dict else self).read(arguments[0])
        if key.mutable:
            raise self.fail(f"{key.noun} can change, so it cannot be a key or a member of a set")
        if cls is dict:
            return DictKind(self.label, key, self.read(arguments[1]), max_length)
        return SetKind(self.label, key, cls, max_length)

    def plain(self, cls: type) -> Kind | None:
        label = self.label
        if cls is bool:
            return BoolKind(label)
        if cls is int:
            return IntKind(label, self.take(*_BOUNDS))
        if cls is float:
            return FloatKind(label, self.take("step", *_BOUNDS))
        if cls is Vec2 or cls is Vec3:
            return VectorKind(label, self.take("step", *_BOUNDS), cls)
        if cls is Quat:
            return QuatKind(label, self.take("step"))
        if cls is str or cls is bytes:
            return (StrKind if cls is str else BytesKind)(label, self.max_length())
        if issubclass(cls, enum.Enum):
            return EnumKind(label, cls)
        if issubclass(cls, Referable):
            return ReferenceKind(label, cls.__name__)
        if issubclass(cls, Record):
            if "__kind__" not in vars(cls):
                raise self.fail(f"{cls.__name__} cannot be sent: name a finished subclass; none can hold itself")
            return cls.__kind__.relabelled(label)
        return None
