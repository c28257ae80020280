"""Declares together the records that name each other.

A record gets its kind as soon as it is named, and its fields afterwards, so a kind can be inside itself. Whatever looks
through a kind, such as checking a default, waits until all of them have their fields.
"""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable, Iterator, Sequence

from tickwire.errors import DeclarationError, FieldError, LimitError
from tickwire.schema.containers import DictKind, SetKind
from tickwire.schema.kind import Kind
from tickwire.schema.options import MISSING
from tickwire.schema.records import Field, RecordKind
from tickwire.schema.scope import Scope

ReadFields = Callable[["Graph"], Sequence[Field]]


class Declaration:
    """A struct's `__kind__`, for as long as its annotations use a name that is not defined.

    Such a name is taken for an actor class. If it gets defined, the struct is declared again at its next use.
    """

    def __init__(self, cls: type, scope: Scope, read: ReadFields) -> None:
        self.cls, self.scope, self.read = cls, scope, read
        self.kind: RecordKind | None = None
        self.undefined: list[tuple[Scope, str]] = []

    def __get__(self, instance: object, owner: type) -> RecordKind:
        if self.kind is None or any(scope.defines(name) for scope, name in self.undefined):
            graph = Graph()
            graph.struct(self.cls)
            graph.finish()
        assert self.kind is not None
        return self.kind

    def begin(self) -> None:
        """Raise for a mistake, unless a class that comes later may put it right."""
        graph = Graph()
        try:
            graph.struct(self.cls)
            graph.finish()
        except DeclarationError as error:
            if not (graph.undefined() or isinstance(error.__cause__, NameError)):
                raise


class Graph:
    def __init__(self) -> None:
        self.kinds: dict[type, RecordKind] = {}
        self._unread: dict[type, ReadFields] = {}
        self._scopes: list[Scope] = []
        self._declarations: list[Declaration] = []

    def add(self, kind: RecordKind, scopes: Sequence[Scope], read: ReadFields) -> None:
        self.kinds[kind.cls], self._unread[kind.cls] = kind, read
        self._scopes += scopes

    def struct(self, cls: type) -> RecordKind:
        declared: RecordKind | Declaration = vars(cls)["__kind__"]
        if isinstance(declared, RecordKind):
            return declared
        if cls not in self.kinds:
            self.add(RecordKind(cls), [declared.scope], declared.read)
            self._declarations.append(declared)
        return self.kinds[cls]

    def fields_of(self, kind: RecordKind) -> Sequence[Field]:
        if read := self._unread.pop(kind.cls, None):
            kind.define(read(self))
        return kind.fields

    def undefined(self) -> list[tuple[Scope, str]]:
        return [(scope, name) for scope in self._scopes for name in scope.undefined if not scope.defines(name)]

    def settled(self, field: Field) -> Field:
        """The field with its keys and its default checked. One that holds an unfinished record is left for `finish`."""
        return field if self._is_waiting(field) else _settled(field)

    def _is_waiting(self, field: Field) -> bool:
        return any(record.cls in self.kinds for record in _records_in(field.kind))

    def finish(self) -> None:
        while self._unread:
            self.fields_of(self.kinds[next(iter(self._unread))])
        self._find_ends()
        self._find_recursion()
        # A default_factory may make one of these structs.
        for declaration in self._declarations:
            declaration.kind, declaration.undefined = self.kinds[declaration.cls], []
        try:
            for kind in self.kinds.values():
                kind.define([_settled(field) if self._is_waiting(field) else field for field in kind.fields])
        except BaseException:
            for declaration in self._declarations:
                declaration.kind = None
            raise
        undefined = self.undefined()
        for declaration in self._declarations:
            declaration.undefined = undefined
            if not undefined:
                declaration.cls.__kind__ = declaration.kind  # type: ignore[attr-defined]
        self.kinds = {}

    def _find_ends(self) -> None:
        """Give each record the height of its smallest value. If it has none, it always holds itself."""
        for _ in self.kinds:
            for kind in self.kinds.values():
                kind.share(height=1 + max((field.kind.least_height() for field in kind.fields), default=0))
        for kind in self.kinds.values():
            if kind.height == math.inf:
                endless = next(field.kind for field in kind.fields if field.kind.least_height() == math.inf)
                name = next(record for record in _records_in(endless) if record.height == math.inf).cls.__name__
                raise DeclarationError(
                    f"{endless.label} always holds a {name}, which holds another without end; "
                    f'give it a way to stop, as in "{name} | None" or list["{name}"]'
                )

    def _find_recursion(self) -> None:
        """Strike out those whose depth is bounded, from the innermost."""
        held = {cls: [r for f in kind.fields for r in _records_in(f.kind)] for cls, kind in self.kinds.items()}
        while bounded := [cls for cls in held if not any(r.recursive or r.cls in held for r in held[cls])]:
            for cls in bounded:
                del held[cls]
        for cls in held:
            self.kinds[cls].share(recursive=True, level=1)


def _records_in(kind: Kind) -> Iterator[RecordKind]:
    """The outermost ones."""
    return (part for part in _outside_records(kind) if isinstance(part, RecordKind))


def _outside_records(kind: Kind) -> Iterator[Kind]:
    yield kind
    if not isinstance(kind, RecordKind):
        for inner in kind.inner():
            yield from _outside_records(inner)


def _settled(field: Field) -> Field:
    kind, options = field.kind.below(0), field.options
    for part in _outside_records(kind):
        if isinstance(part, (SetKind, DictKind)) and (key := part.inner()[0]).mutable:
            raise DeclarationError(f"{kind.label}: {key.noun} can change, so it cannot be a key or a member of a set")
    try:
        sample = MISSING if options.default_factory is None else kind.check(options.default_factory())
    except (FieldError, LimitError, TypeError, NameError, RecursionError) as error:
        cause = error if isinstance(error, NameError) else None
        raise DeclarationError(f"{kind.label}: default_factory does not make a valid value: {error}") from cause
    try:
        if options.default is not MISSING:
            options = dataclasses.replace(options, default=kind.check(options.default))
    except (FieldError, LimitError) as error:
        raise DeclarationError(f"wrong default: {error}") from None
    return Field(field.name, kind, options, sample)
