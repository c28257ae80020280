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

    def address_of(self, value: object) -> Address | None:
        if type(value).__module__ not in self._read:
            for module in (type(value).__module__, *self._modules):
                self._take(module)
        return self._addresses.get(id(value))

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
