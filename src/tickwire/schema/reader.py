"""From one annotation to its kind."""

from __future__ import annotations

import enum
import types
import typing
from collections import abc
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Final, ForwardRef, Literal, NewType, Self, Union

from tickwire.errors import DeclarationError
from tickwire.schema.atoms import BytesKind, LiteralKind, ReferenceKind, StrKind
from tickwire.schema.containers import CollectionKind, DictKind, OptionalKind, SetKind, TupleKind
from tickwire.schema.kind import Kind, Referable
from tickwire.schema.numbers import BoolKind, EnumKind, FloatKind, IntKind, QuatKind, VectorKind
from tickwire.schema.options import Options
from tickwire.schema.records import ChoiceKind, RecordKind
from tickwire.schema.refusals import why_not
from tickwire.schema.scope import Scope
from tickwire.schema.vectors import Quat, Turn, Vec2, Vec3

_BOUNDS = {"min", "max", "clamp"}
VALUE_OPTIONS = _BOUNDS | {"step", "max_length"}
_COLLECTIONS: dict[Any, type] = {cls: cls for cls in (list, set, frozenset, dict, tuple)} | {
    abc.Sequence: list,
    abc.MutableSequence: list,
    abc.Mapping: dict,
    abc.MutableMapping: dict,
    abc.Set: set,
    abc.MutableSet: set,
}

RecordOf = Callable[[type, Scope, str], RecordKind | None]
"""Given a class, the scope that names it and a label: its kind, whose fields may be still to come, or None."""


class Reader:
    """Reads one annotation. Bounds and steps reach the numbers inside it; `max_length` is for the outermost."""

    def __init__(self, label: str, options: Options, scope: Scope, record_of: RecordOf) -> None:
        self.label, self.options, self.scope, self.record_of = label, options, scope, record_of
        self.used: set[str] = set()
        self.aliases: list[Any] = []
        """Those that are being expanded."""

    def with_options(self, options: Options) -> Reader:
        reader = Reader(self.label, options, self.scope, self.record_of)
        reader.aliases = self.aliases
        return reader

    def read_using_all(self, annotation: Any) -> Kind:
        kind = self.read(annotation)
        if unused := (self.options.given() & VALUE_OPTIONS) - self.used:
            raise self.fail(f"{min(unused)}= does not apply to {kind.noun}")
        return kind

    def take(self, *names: str) -> Options:
        self.used.update(names)
        return self.options

    def max_length(self) -> int | None:
        return None if "max_length" in self.used else self.take("max_length").max_length

    def fail(self, why: str) -> DeclarationError:
        return DeclarationError(f"{self.label}: {why}")

    def read(self, annotation: Any) -> Kind:
        if isinstance(annotation, (str, ForwardRef)):
            name = annotation if isinstance(annotation, str) else annotation.__forward_arg__
            return self.expanded(name, self.scope.evaluate(annotation, self.label), self.scope)
        origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
        if type(origin or annotation).__name__ == "TypeAliasType":  # Of typing, or of typing_extensions.
            return self.alias(origin or annotation, annotation, arguments)
        if isinstance(annotation, NewType):
            return self.read(annotation.__supertype__)
        if annotation is Self:
            return self.read(self.scope.owner)
        if origin is Final:
            return self.read(arguments[0])
        if origin is Annotated:
            return self.annotated(arguments[0], arguments[1:])
        if origin is Literal:
            return self.literal(arguments)
        if origin in (Union, types.UnionType):
            return self.union(arguments)
        if origin in _COLLECTIONS and arguments:
            return self.container(_COLLECTIONS[origin], arguments)
        if origin is None and isinstance(annotation, type) and (kind := self.plain(annotation)):
            return kind
        if isinstance(bare := origin or annotation, type) and bare in _COLLECTIONS:
            raise self.fail(f"say what the {bare.__name__} holds, as in list[int] or dict[str, int]")
        raise self.fail(why_not(annotation))

    def expanded(self, alias: Any, meaning: Any, scope: Scope) -> Kind:
        if (alias, scope.owner) in self.aliases:
            example = 'class Tree(tickwire.Struct): branches: list["Tree"]'
            raise self.fail(f"the alias {alias} holds itself, which only a class can, as in {example}")
        self.aliases.append((alias, scope.owner))
        outer, self.scope = self.scope, scope
        kind = self.read(meaning)
        self.scope = outer
        self.aliases.pop()
        return kind

    def alias(self, alias: Any, written: Any, arguments: Sequence[Any]) -> Kind:
        try:
            meaning = alias.__value__
        except NameError as error:
            raise self.fail(
                f"cannot read the alias {alias}: {error}; put quotes around a class that comes later"
            ) from error
        if arguments and len(arguments) == len(alias.__type_params__):
            given = dict(zip(alias.__type_params__, arguments, strict=True))
            if isinstance(meaning, typing.TypeVar):
                meaning = given.get(meaning, meaning)
            elif parameters := getattr(meaning, "__parameters__", ()):
                meaning = meaning[tuple(given.get(parameter, parameter) for parameter in parameters)]
        is_local = alias.__module__ == self.scope.owner.__module__
        return self.expanded(written, meaning, self.scope if is_local else Scope(alias, self.scope))

    def annotated(self, annotation: Any, marks: Sequence[Any]) -> Kind:
        for mark in marks:
            if isinstance(mark, Options):
                if misplaced := mark.given() - VALUE_OPTIONS:
                    raise self.fail(f"{min(misplaced)}= belongs after the annotation, not inside Annotated")
                rest = [other for other in marks if other is not mark]
                return self.with_options(mark).read_using_all(Annotated[annotation, *rest] if rest else annotation)
        for mark in marks:
            if isinstance(mark, Turn):
                return FloatKind(self.label, self.take("step", *_BOUNDS), mark.size)
        return self.read(annotation)

    def literal(self, values: Sequence[Any]) -> Kind:
        if not (present := [value for value in values if value is not None]):
            raise self.fail(why_not(None))
        for value in present:
            if not isinstance(value, (int, str, enum.Enum)):
                raise self.fail(f"a Literal can hold a str, an int, a bool or a member of an enum, not {value!r}")
        kind = LiteralKind(self.label, present)
        return kind if len(present) == len(values) else OptionalKind(kind)

    def union(self, members: Sequence[Any]) -> Kind:
        kinds = [self.read(member) for member in members if member is not type(None)]
        is_optional = len(kinds) < len(members)
        if len(kinds) > 1:  # An alias among them may be a union itself.
            is_optional |= any(isinstance(kind, OptionalKind) for kind in kinds)
            kinds = [self.merged([kind.kind if isinstance(kind, OptionalKind) else kind for kind in kinds])]
        return OptionalKind(kinds[0]) if is_optional and not isinstance(kinds[0], ReferenceKind) else kinds[0]

    def merged(self, kinds: Sequence[Kind]) -> Kind:
        literals = [kind for kind in kinds if isinstance(kind, LiteralKind)]
        if len(literals) == len(kinds):
            return LiteralKind(self.label, [value for kind in literals for value in kind.values])
        choices = [choice for kind in kinds for choice in (kind.choices if isinstance(kind, ChoiceKind) else [kind])]
        records = [kind for kind in choices if isinstance(kind, RecordKind)]
        if len(records) == len(choices):
            return ChoiceKind(self.label, records)
        targets = [kind.target for kind in kinds if isinstance(kind, ReferenceKind)]
        if undefined := self.scope.undefined.intersection(targets):
            fix = f"{min(undefined)} is not defined yet"
        elif len(targets) == len(kinds):
            fix = "for actors, name a class that they all inherit from, such as Actor"
        elif all(isinstance(kind, (IntKind, FloatKind)) for kind in kinds):
            fix = "write float, which takes an int too"
        else:
            fix = "put each type in a Struct of its own"
        raise self.fail(f"a union may hold None and either one type or several Structs; {fix}")

    def container(self, cls: Any, arguments: Sequence[Any]) -> Kind:
        if cls is tuple and arguments[-1] is not Ellipsis:
            return TupleKind(self.label, [self.read(argument) for argument in arguments])
        if len(arguments) != (2 if cls in (dict, tuple) else 1):
            raise self.fail(f"{cls.__name__}[...] has the wrong number of types")
        max_length = self.max_length()
        if cls is dict:
            key = self.with_options(Options()).read(arguments[0])  # Bounds on a dict are about its values.
            return DictKind(self.label, key, self.read(arguments[1]), max_length)
        return (CollectionKind if cls in (list, tuple) else SetKind)(
            self.label, self.read(arguments[0]), cls, max_length
        )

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
        record = self.record_of(cls, self.scope, label)
        return record and record.relabelled(label)
