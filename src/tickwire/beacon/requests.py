"""The game's own questions."""

from __future__ import annotations

import typing
from typing import ClassVar, Generic, TypeVar

from tickwire.errors import DeclarationError
from tickwire.schema import RecordKind, Struct, fingerprint
from tickwire.schema.atoms import ReferenceKind

A = TypeVar("A", bound=Struct)


class Request(Generic[A], Struct, abstract=True):
    """A struct that a beacon can send, with the struct that answers it: `class TopScores(Request[Scores])`.

    It travels by name, so a launcher or a matchmaker needs these two classes and nothing else of the game.
    """

    __answer__: ClassVar[RecordKind]
    __fingerprint__: ClassVar[str]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for base in vars(cls).get("__orig_bases__", ()):
            if typing.get_origin(base) is Request and hasattr(answer := typing.get_args(base)[0], "__kind__"):
                cls.__answer__ = answer.__kind__
        if not hasattr(cls, "__answer__"):
            raise DeclarationError(f"{cls.__name__} must name the Struct that answers it, as in Request[Scores]")
        for kind in (*cls.__kind__.walk(), *cls.__answer__.walk()):
            if isinstance(kind, ReferenceKind):
                raise DeclarationError(f"{kind.label}: a beacon knows no actors or players; send an id or a name")
        cls.__fingerprint__ = fingerprint({"request": cls.__kind__.describe(), "answer": cls.__answer__.describe()})
