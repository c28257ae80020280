"""Tells a misspelt name from a new one, where Python would take either without a word."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, ClassVar

from tickwire.errors import UsageError

_SHORTEST_WITH_A_WRONG_LETTER = 6
"""Shorter words are often one letter apart, as `heat` and `head` are."""
_SHORTEST = 4


class MisspeltError(UsageError, AttributeError):
    """An attribute was assigned whose name is nearly that of another."""


def meant(name: str, known: Iterable[str]) -> str | None:
    """The one of `known` that differs only in case and underscores, or by one letter that is added, lost or moved."""
    return next((other for other in known if other != name and _is_near(_squashed(name), _squashed(other))), None)


def _squashed(name: str) -> str:
    return name.lower().replace("_", "")


def _shared_start(a: str, b: str) -> int:
    return next((at for at, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))


def _is_near(a: str, b: str) -> bool:
    if a == b:
        return True
    longest, start = max(len(a), len(b)), _shared_start(a, b)
    end = _shared_start(a[start:][::-1], b[start:][::-1])
    a, b = a[start : len(a) - end], b[start : len(b) - end]
    if longest < _SHORTEST or any(map(str.isdigit, a + b)):
        return False
    if len(a) == len(b) == 1:
        return longest >= _SHORTEST_WITH_A_WRONG_LETTER
    return len(a + b) == 1 or (len(a) == 2 and a == b[::-1])


class SpellChecked:
    """Takes attributes of the game's own, but none that is nearly one of its class's."""

    __slots__ = ()
    __synonyms__: ClassVar[Mapping[str, str]] = {}
    """What people write for one of its attributes, and that attribute."""

    if not TYPE_CHECKING:  # With it, a type checker would allow any name.

        def __setattr__(self, name: str, value: object) -> None:
            cls = type(self)
            if not (name.startswith("_") or hasattr(cls, name) or name in getattr(self, "__dict__", ())):
                settable = [each for each in dir(cls) if getattr(getattr(cls, each), "fset", None)]
                if other := cls.__synonyms__.get(name) or meant(name, settable):
                    raise MisspeltError(
                        f"{cls.__name__} has no attribute {name!r}; did you mean {other}? "
                        "If it is one of your own, give it another name"
                    )
            object.__setattr__(self, name, value)
