"""Which classes and functions a save may name, and how they are found again. Nothing is ever imported for it."""

from __future__ import annotations

import dataclasses
import enum
import functools
import inspect
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from types import FunctionType, SimpleNamespace
from typing import Any

from tickwire.saves.constants import Constants
from tickwire.schema import Quat, Struct, Vec2, Vec3
from tickwire.schema.numbers import EnumKind
from tickwire.schema.records import RecordKind
from tickwire.world import Catalog

_WELL_KNOWN = {
    (cls.__module__, cls.__name__): cls
    for classes in (
        (bool, int, float, str, bytes, list, dict, set, frozenset, tuple, SimpleNamespace),
        (Counter, OrderedDict, defaultdict, deque, Vec2, Vec3, Quat),
    )
    for cls in classes
}
_HEAP_TYPE = 1 << 9
_LIBRARIES = {"site-packages", "dist-packages"}


def games_of(game: type) -> list[str]:
    """Its name, and those of the games that it derives from."""
    return [cls.__name__ for cls in game.__mro__ if "__declared__" in vars(cls)][:-1]


def is_named_tuple(cls: type) -> bool:
    return issubclass(cls, tuple) and hasattr(cls, "_fields")


class Names:
    def __init__(self, catalog: Catalog, game: type) -> None:
        self.game = game
        self.declared: dict[str, Any] = {}
        """By name: the kind of each struct and enum that the game sends."""
        for kind in (inner for outer in catalog.kinds() for inner in outer.walk()):
            if isinstance(kind, (RecordKind, EnumKind)):
                self.declared.setdefault(kind.cls.__name__, kind)
        self.actors = {name: spec.cls for spec in catalog.specs for name in spec.former_names}
        """By their names, former ones too."""
        self.actors |= {spec.name: spec.cls for spec in catalog.specs}
        owners = [base for cls in (game, *self.actors.values()) for base in cls.__mro__]
        names = dict.fromkeys(cls.__module__ for cls in owners if cls is not object)
        self.modules = [name for name in names if not _is_tickwires(name)]
        self._folders = {folder for name in self.modules if (folder := _folder_of(name))}
        self.constants = Constants(self.modules)
        self._verdicts: dict[str, bool] = {}
        self._found: dict[tuple[str, str], Any] = {}

    def is_the_games(self, module: str) -> bool:
        """From the game's own modules, or from their folders. Not from a virtual environment that lies in one."""
        if module not in self._verdicts:
            folder = None if _is_tickwires(module) else _folder_of(module)
            above = takewhile(lambda each: each.name not in _LIBRARIES, (folder, *folder.parents) if folder else ())
            self._verdicts[module] = module in self.modules or not self._folders.isdisjoint(above)
        return self._verdicts[module]

    def is_savable(self, cls: type) -> bool:
        """Whether its instances are no more than their attributes."""
        if issubclass(cls, (enum.Enum, Struct)) or is_named_tuple(cls) or cls is SimpleNamespace:
            return True
        is_plain = all(base.__flags__ & _HEAP_TYPE for base in cls.__mro__[:-1]) and cls.__new__ is object.__new__
        return is_plain and not hasattr(cls, "__del__") and (dataclasses.is_dataclass(cls) or self.is_own(cls))

    def kind_of(self, cls: Any) -> Any:
        """That of a struct, or of another class that the game sends. None for any other."""
        kind = self.declared.get(getattr(cls, "__name__", ""))
        return kind if kind is not None and kind.cls is cls else getattr(cls, "__kind__", None)

    def is_own(self, named: Any) -> bool:
        return self.is_the_games(named.__module__)

    def may_name(self, named: type | FunctionType) -> bool:
        """Whether it would be found again, and not taken for another of its name."""
        if isinstance(named, type) and "<locals>" in named.__qualname__:
            return self._is_fit(named)
        return self.find(named.__module__, named.__qualname__) is named

    def find(self, module: str, qualified: str) -> Any:
        """A class or a function, even if it has moved to another of the game's modules. None if there is none."""
        if (module, qualified) not in self._found:
            self._found[module, qualified] = next(self._candidates(module, qualified), None)
        return self._found[module, qualified]

    def _candidates(self, module: str, qualified: str) -> Iterator[Any]:
        name = qualified.rpartition(".")[2]
        if (module, name) in _WELL_KNOWN:
            yield _WELL_KNOWN[module, name]
        exact = _attribute(sys.modules.get(module), qualified)
        sent = self.declared[name].cls if name in self.declared else self.actors.get(name)
        # An earlier edition of the game may be loaded too, with a class of the same name.
        if self._is_fit(exact) and (sent is None or module in self.modules):
            yield exact
        if sent is not None:
            yield sent
        yield from filter(self._is_fit, [_attribute(sys.modules.get(each), qualified) for each in self.modules])
        local = [cls for cls in _all_classes() if cls.__qualname__ == qualified and cls.__module__ == module]
        yield from filter(self._is_fit, reversed(local))

    def _is_fit(self, found: Any) -> bool:
        if isinstance(found, FunctionType):
            return self.is_own(found)
        return isinstance(found, type) and (found in self.actors.values() or self.is_savable(found))


def _attribute(owner: Any, qualified: str) -> Any:
    found = functools.reduce(lambda each, name: inspect.getattr_static(each, name, None), qualified.split("."), owner)
    return found.__func__ if isinstance(found, staticmethod) else found


def _is_tickwires(module: str) -> bool:
    return module.partition(".")[0] == "tickwire" and not module.startswith("tickwire.demos")


def _folder_of(module: str) -> Path | None:
    """None for a module that is installed on its own, whose neighbours are strangers."""
    file = getattr(sys.modules.get(module), "__file__", None)
    folder = None if file is None else Path(file).resolve().parent
    is_library = folder is not None and _LIBRARIES & set(folder.parts)
    if folder is None or module.partition(".")[0] in sys.stdlib_module_names:
        return None
    return None if is_library and "." not in module and not str(file).endswith("__init__.py") else folder


def _all_classes() -> list[type]:
    """Those that were defined inside a function have no other trace."""
    found: list[type] = [object]
    seen: set[int] = set()  # By identity, since a metaclass may define hashing, or warn of it.
    for cls in found:
        subclasses: list[type] = type.__subclasses__(cls)
        new = [each for each in subclasses if id(each) not in seen]
        seen.update(map(id, new))
        found += new
    return found
