"""Typed, immutable groups of values: structs, messages and inputs."""

from __future__ import annotations

from typing import Any, ClassVar, Self, dataclass_transform

from tickwire.errors import DeclarationError, TickwireError
from tickwire.schema.declare import Scope, declared_fields
from tickwire.schema.graph import Declaration, Graph
from tickwire.schema.records import Field, Record


class FrozenError(TickwireError, AttributeError):
    """A struct cannot be changed in place."""


@dataclass_transform(frozen_default=True)
class Struct(Record):
    """Named, typed values that can be a field or an argument. Every value is checked when the struct is made.

    A struct is immutable, so that a change cannot go unnoticed: assign `old.replace(speed=3)` instead.

    Type checkers take any `tw.field(...)` for a default, so put bare annotations such as `suit: Suit` first.

    A struct may hold itself, or a struct that comes later. Quote the name, which is optional from Python 3.14, and
    define them all before the actor that uses them. There must be a way to end: a collection, `| None`, or a union with
    a struct that ends. A value may be `Limits.nesting` levels deep, where each struct, tuple and collection is a level,
    so a struct in a list in a struct is at level 3. Assigning or sending a deeper one raises `LimitError`.

    A `NamedTuple` or a frozen dataclass can be used in the same places. Its values are checked when you assign or send
    it, and a NamedTuple field also takes a plain tuple. A dataclass arrives with the fields that the sender's had. Its
    `__post_init__` runs on each copy, so it can set attributes that are not fields, but its changes to fields are not
    applied a second time. If it raises for a value from a client, the server closes that client. An `InitVar` is
    refused.
    """

    _extra_options: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls, abstract: bool = False) -> None:
        if abstract:
            return
        scope = Scope(cls)

        def read(graph: Graph) -> list[Field]:
            bases = [graph.struct(base) for base in reversed(cls.__mro__[1:]) if "__kind__" in vars(base)]
            inherited = [field for base in bases for field in graph.fields_of(base)]
            fields = declared_fields(cls, scope, inherited, cls._extra_options, graph)
            if any(field.name == "replace" for field in fields):
                raise DeclarationError(f"{cls.__name__}.replace: that name is taken by Struct.replace")
            return fields

        declaration = Declaration(cls, scope, read)
        cls.__kind__ = declaration  # type: ignore[assignment]
        declaration.begin()

    def __init__(self, *arguments: Any, **named: Any) -> None:
        self.__kind__.code.fill(self, arguments, named)

    def replace(self, **changes: Any) -> Self:
        """A copy with some fields changed."""
        return type(self)(**(self.__dict__ | changes))

    def _refuse(self, name: str, value: Any = None) -> None:
        raise FrozenError(f"{type(self).__name__} is immutable; assign its .replace({name}=...) instead")

    __setattr__ = __delattr__ = _refuse

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self.__dict__ == other.__dict__

    def __hash__(self) -> int:
        return hash(tuple(self.__dict__.values()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self.__dict__.items())})"


class Message(Struct, abstract=True):
    """A struct that can be sent by itself. List it in the game's `messages=[...]`."""


class Input(Struct, abstract=True):
    """What a player does in one tick. Its defaults are what an absent player does."""

    _extra_options = ("press",)
