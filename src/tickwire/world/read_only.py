"""A match's settings, which travel once with the map. An edit would reach nobody, so it raises."""

from __future__ import annotations

from typing import Any, NoReturn

from tickwire.errors import UsageError


def _refuse(*arguments: Any, **keywords: Any) -> NoReturn:
    raise UsageError(
        "settings cannot be edited, since they travel only with the map; keep a rule that changes in an actor's "
        "field, give new settings to change_map or NewMatch, or edit a copy.deepcopy of them"
    )


class ReadOnlyDict(dict[Any, Any]):
    """A dict, so that it compares and encodes as one. Its copies are plain."""

    __slots__ = ()
    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = update = _refuse

    def setdefault(self, key: Any, default: Any = None) -> Any:
        return self[key] if key in self else _refuse()

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


class ReadOnlyList(list[Any]):
    __slots__ = ()
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse
    append = clear = extend = insert = pop = remove = reverse = sort = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


def read_only(value: Any) -> Any:
    """A deep copy of plain data."""
    if isinstance(value, dict):
        return ReadOnlyDict({key: read_only(each) for key, each in value.items()})
    if isinstance(value, list):
        return ReadOnlyList(map(read_only, value))
    if type(value) is tuple:
        return tuple(map(read_only, value))
    if isinstance(value, set):
        return frozenset(value)
    return bytes(value) if isinstance(value, bytearray) else value
