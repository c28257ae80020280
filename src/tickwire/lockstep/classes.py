"""Finds the classes that a state is made of. A snapshot can make instances of these and of no others."""

from __future__ import annotations

import dataclasses
import enum
import sys
import typing
from collections import deque
from collections.abc import Iterator
from typing import Any

from tickwire.errors import DeclarationError
from tickwire.lockstep.random import Random
from tickwire.lockstep.state import State
from tickwire.schema import Quat, Struct, Vec2, Vec3
from tickwire.schema.declare import Scope, annotations_of

NO_SETS = "a set's order differs from peer to peer; use a dict or a sorted list"
_ALWAYS = (Random, Vec2, Vec3, Quat)


class Classes:
    """The state's class, those in `more`, and every class that their annotations name."""

    def __init__(self, root: type[State], more: tuple[type, ...] = ()) -> None:
        if not (isinstance(root, type) and issubclass(root, State)):
            hint = f"; pass the class {type(root).__name__} itself" if isinstance(root, State) else ""
            raise DeclarationError(f"a lockstep state is a subclass of tickwire.lockstep.State, not {root!r:.80}{hint}")
        if root.step is State.step:
            raise DeclarationError(f"{root.__name__} needs a method step(self, tick, orders)")
        if not dataclasses.is_dataclass(root):
            raise DeclarationError(f"{root.__name__} must be a dataclass: put @dataclass above it")
        self.root: type[State] = root
        self.by_name: dict[str, type] = {}
        self.fields: dict[type, tuple[str, ...]] = {}
        """For an enum, the names of its members."""
        self._scope: dict[str, Any] = dict(Scope(root)) if "<locals>" in root.__qualname__ else {}
        for cls in (root, *more, *_ALWAYS):
            self._add(cls)
        self.records: set[type] = {cls for cls in self.fields if not issubclass(cls, enum.Enum)}
        self.mutable: set[type] = {list, dict, deque, bytearray, *(cls for cls in self.records if not _is_frozen(cls))}
        """The types whose objects can change in place, arrays aside."""

    def describe(self) -> dict[str, list[str]]:
        return {name: list(self.fields[cls]) for name, cls in self.by_name.items() if cls not in _ALWAYS}

    def _add(self, cls: type) -> None:
        if cls in self.fields or (names := _field_names(cls)) is None:
            return
        if self.by_name.setdefault(cls.__name__, cls) is not cls:
            raise DeclarationError(f"{self.root.__name__} holds two different classes named {cls.__name__}")
        self.fields[cls] = names
        for base in reversed(cls.__mro__):
            for name, annotation in annotations_of(base).items():
                for named in self._named_in(annotation, base):
                    if name in names and named in (set, frozenset):
                        raise DeclarationError(f"{cls.__name__}.{name}: {NO_SETS}")
                    if name in names:
                        self._add(named)
        if dataclasses.is_dataclass(cls) and "__dataclass_fields__" not in vars(cls) and annotations_of(cls):
            raise DeclarationError(f"{cls.__name__} needs its own @dataclass, or its fields would not be saved")

    def _named_in(self, annotation: Any, owner: type, depth: int = 0) -> Iterator[type]:
        if isinstance(annotation, (str, typing.ForwardRef)):
            source = annotation if isinstance(annotation, str) else annotation.__forward_arg__
            module = getattr(sys.modules.get(owner.__module__), "__dict__", {})
            try:
                annotation = eval(source, module, self._scope | self.by_name)  # The user's own, never a peer's.
            except Exception:
                return  # Perhaps imported only for type checkers. If a value needs the class, the snapshot says so.
        origin = typing.get_origin(annotation) or annotation
        if isinstance(origin, type):
            yield origin
        if origin is not typing.Literal and depth < 16:
            aliased = [origin.__value__] if type(origin).__name__ == "TypeAliasType" else []
            aliased += [annotation.__supertype__] if isinstance(annotation, typing.NewType) else []
            for argument in (*typing.get_args(annotation), *aliased):
                yield from self._named_in(argument, owner, depth + 1)


def _is_frozen(cls: Any) -> bool:
    options = getattr(cls, "__dataclass_params__", None)
    return options is None or bool(options.frozen)


def _field_names(cls: type) -> tuple[str, ...] | None:
    if issubclass(cls, enum.Enum):
        return tuple(cls.__members__)
    if dataclasses.is_dataclass(cls):
        return tuple(field.name for field in dataclasses.fields(cls))
    if issubclass(cls, Struct) and hasattr(cls, "__kind__"):
        return tuple(cls.__kind__.names)
    if cls in (Vec2, Vec3, Quat):
        return tuple("xyzw"[: len(cls())])
    return getattr(cls, "_fields", None) if issubclass(cls, tuple) else None
