"""Objects that the game's modules name in capitals, as `WHEAT` or `CROPS["wheat"]`, are saved by that name.

A copy would not be the same object, so it would no longer be found in a dict.
"""

from __future__ import annotations

import sys
from collections.abc import Iterable
from typing import Any

from tickwire.saves.values import ATOMS

Address = tuple[str, str, Any]
"""A module, a name, and a key in that collection or None."""
_MOST_MEMBERS = 10_000


class Constants:
    def __init__(self, modules: Iterable[str]) -> None:
        self._modules, self._read = list(modules), set[str]()
        self._addresses: dict[int, Address] = {}
        self._by_value: dict[type, dict[Any, Any]] = {}

    def address_of(self, value: object) -> Address | None:
        if type(value).__module__ not in self._read:
            for module in (type(value).__module__, *self._modules):
                self._take(module)
        return self._addresses.get(id(value))

    def equal_to(self, record: Any, kind: Any) -> Any:
        """A struct or a NamedTuple is saved by value. Return the constant of that value, or else itself."""
        cls = type(record)
        if cls not in self._by_value:
            named = [c for module in (cls.__module__, *self._modules) for c in _constants_of(module).values()]
            found = [*named, *(member for constant in named for member in _members_of(constant).values())]
            pairs = [(_value_of(each, kind), each) for each in reversed(found) if type(each) is cls]
            self._by_value[cls] = {value: each for value, each in pairs if value is not None}
        constants = self._by_value[cls]
        return constants.get(_value_of(record, kind), record) if constants else record

    def _take(self, module: str) -> None:
        if module in self._read:
            return
        self._read.add(module)
        constants = _constants_of(module)
        for name, constant in constants.items():
            self._addresses.setdefault(id(constant), (module, name, None))
        for name, constant in constants.items():
            for key, member in _members_of(constant).items():
                self._addresses.setdefault(id(member), (module, name, key))

    def find(self, module: str, name: str, key: Any) -> Any:
        """Even if it has moved to another of the game's modules. None if it is gone."""
        found = (_constants_of(each).get(name) for each in (module, *self._modules))
        constant = next((each for each in found if each is not None), None)
        return constant if key is None else _members_of(constant).get(key)


def _value_of(record: Any, kind: Any) -> Any:
    """None if it holds anything that can change."""
    if kind is not None:
        return None if kind.mutable or kind.has_references else tuple(kind.values_of(record))
    is_plain = isinstance(record, tuple) and all(type(each) in ATOMS or type(each) is int for each in record)
    return (*map(type, record), *record) if is_plain else None


def _constants_of(module: str) -> dict[str, Any]:
    names = vars(sys.modules[module]) if module in sys.modules else {}
    return {name: value for name, value in names.items() if name.isupper()}


def _members_of(constant: Any) -> dict[Any, Any]:
    """Those of a list go by their first string, such as a name, where that tells them apart: order may change."""
    if type(constant) not in (dict, list, tuple) or len(constant) > _MOST_MEMBERS:
        return {}
    if type(constant) is dict:
        return {getattr(key, "name", key): each for key, each in constant.items() if _is_key(getattr(key, "name", key))}
    names = [next((v for v in getattr(each, "__dict__", {}).values() if type(v) is str), None) for each in constant]
    if None in names or len(set(names)) < len(names):
        names = [f"{position} of {len(constant)}" for position in range(len(constant))]
    return dict(zip(names, constant, strict=True))


def _is_key(key: object) -> bool:
    return key is not None and (type(key) in ATOMS or type(key) is int)
