"""Variables of the game's classes, such as the counter in `Hero.next_number += 1`.

Only those that the game has changed are saved, so the others follow the code. They are compared with what they held
when the process's first server of that game began.

Many matches share the classes of the game and its actors, so their bundle holds those variables, and no match does.
"""

from __future__ import annotations

import enum
import inspect
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from types import FunctionType, ModuleType
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

from tickwire.saves.format import ClassVariables
from tickwire.saves.leaves import name_of
from tickwire.saves.migration import Misfit, Saved, fitted
from tickwire.saves.names import Names
from tickwire.saves.parts import picture_of, public
from tickwire.saves.reader import Reader
from tickwire.saves.values import ATOMS
from tickwire.world import Catalog

_at_first: WeakKeyDictionary[type, dict[str, tuple[Any, ...]]] = WeakKeyDictionary()
"""By class and name: a variable's value, and all that was in it."""
_games: WeakSet[type] = WeakSet()


def note_class_variables(catalog: Catalog, game: type) -> None:
    """Before the game's first hook."""
    if game not in _games:
        _games.add(game)
        names = Names(catalog, game)
        for cls in classes_of(names):
            if cls not in _at_first:
                _at_first[cls] = {name: _contents(value, names) for name, value in _variables(cls).items()}


def changed_variables(
    classes: Iterable[type], names: Names, but_for: Iterable[type] = ()
) -> Iterator[tuple[type, dict[str, Any]]]:
    """Of those classes and their bases."""
    skipped = {base for each in but_for for base in each.__mro__}
    bases = dict.fromkeys(base for each in classes for base in each.__mro__ if base in _at_first)
    for cls in (base for base in bases if base not in skipped):
        changed = {name: value for name, value in _variables(cls).items() if _has_changed(cls, name, value, names)}
        if changed:
            yield cls, changed


def restore_variables(saved: ClassVariables, names: Names, reader: Reader, migrate: Callable[[Saved], None]) -> None:
    for module, qualified, nodes in saved:
        name, classes = qualified.rpartition(".")[2], classes_of(names)
        namesakes = [cls for cls in classes if cls.__name__ == name]
        exact = [cls for cls in namesakes if (cls.__module__, cls.__qualname__) == (module, qualified)]
        cls = names.actors.get(name) or next(iter(exact + namesakes), None)
        values = {variable: reader.exact(f"{name}.{variable}", node) for variable, node in nodes.items()}
        fitted(name, values, partial(_assign, cls, name, min(nodes, default="")), migrate)


def _assign(cls: type | None, name: str, example: str, values: Mapping[str, Any]) -> None:
    if cls is None:
        raise Misfit(f"there is no class {name} any more, whose variable {example} was saved")
    for variable in values:
        if variable.startswith("_") or hasattr(type(inspect.getattr_static(cls, variable, None)), "__get__"):
            raise Misfit(f"{name}.{variable} is not a variable of the class any more")
    for variable, value in values.items():
        setattr(cls, variable, value)
        _at_first.get(cls, {}).pop(variable, None)  # It is the game's state now, even if it equals what the code says.


def classes_of(names: Names) -> list[type]:
    """The game's class, its actors', and the others in its modules and in those that they use, with their bases."""
    found, modules = [names.game, *names.actors.values()], [sys.modules.get(name) for name in names.modules]
    for module in modules:
        for value in list(vars(module).values()) if module else ():
            is_class = issubclass(type(value), type) and not issubclass(value, enum.Enum)
            is_code = is_class or type(value) is FunctionType
            home = value.__module__ if is_code else value.__name__ if type(value) is ModuleType else None
            if isinstance(home, str) and names.is_the_games(home):
                found += [value] * is_class
                modules += [each for each in [sys.modules.get(home)] if each not in modules]
    bases = dict.fromkeys(base for cls in found for base in cls.__mro__)
    return [cls for cls in bases if cls is not object and names.is_own(cls)]


def _variables(cls: type) -> dict[str, Any]:
    """Methods, properties and fields are descriptors."""
    return {name: value for name, value in public(cls).items() if not hasattr(type(value), "__get__")}


def _contents(value: Any, names: Names) -> tuple[Any, ...]:
    picture = picture_of(None, names)
    picture.take(value)
    return value, *picture.tape


def _has_changed(cls: type, name: str, value: Any, names: Names) -> bool:
    if name not in _at_first[cls]:
        return True
    if isinstance(value, Iterator) and name_of(type(value)) is None and not hasattr(value, "fileno"):
        return True  # Nothing tells how far it has got, so the save is to refuse it.
    return not _is_same(_at_first[cls][name], _contents(value, names))


def _is_same(old: Any, new: Any) -> bool:
    if old is new or type(old) is not type(new):
        return old is new
    if type(old) is tuple:
        return len(old) == len(new) and all(map(_is_same, old, new))
    return (type(old) in ATOMS or type(old) is int) and bool(old == new)
