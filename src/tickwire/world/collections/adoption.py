"""How the collections in a value become a field's: kept as they are, converted, or claimed."""

from __future__ import annotations

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from tickwire.errors import FieldTypeError
from tickwire.schema import Kind
from tickwire.schema.containers import CollectionKind, DictKind, OptionalKind, TupleKind
from tickwire.schema.records import ChoiceKind, RecordKind
from tickwire.world.collections.identity import flat
from tickwire.world.collections.watched import WATCHED, Owner, Watched, watched


def shape_of(kind: Kind, value: Any) -> Any:
    """The kind of collection, tuple or record that a value is. None if it cannot change, or is of another kind."""
    if value is None or not kind.mutable:
        return None
    if isinstance(kind, OptionalKind):
        return shape_of(kind.kind, value)
    if isinstance(kind, ChoiceKind):
        return shape_of(kind.choice_of(value), value) if type(value) in kind.positions else None
    if isinstance(kind, RecordKind):
        return kind if kind.takes(value) else None
    if isinstance(kind, TupleKind):
        return kind if type(value) is tuple and len(value) == len(kind.kinds) else None
    assert isinstance(kind, CollectionKind)
    return kind if type(value) in (kind.cls, WATCHED.get(kind.cls)) else None


def is_editable(shape: Any) -> bool:
    return isinstance(shape, CollectionKind) and shape.is_editable


def parts_of(shape: Any, value: Any) -> tuple[Sequence[Kind], list[Any]]:
    """What is directly inside a value, in a new list. It is empty if none of that can change."""
    if isinstance(shape, TupleKind):
        return shape.kinds, list(shape.values_of(value) if isinstance(shape, RecordKind) else value)
    if not shape.item.mutable:
        return (), []
    if isinstance(shape, DictKind):
        return [shape.value] * len(value), list(value.values())
    return [shape.item] * len(value), list(value)


def _rebuilt(shape: Any, value: Any, parts: list[Any]) -> Any:
    """With other parts. A list or a dict gets them in place, and tells nobody."""
    if isinstance(value, dict):
        dict.update(value, list(zip(value, parts, strict=True)))
    elif isinstance(value, list):
        list.__setitem__(value, slice(None), parts)
    else:
        return shape.build(parts) if isinstance(shape, RecordKind) else tuple(parts)
    return value


def walk(kind: Kind, value: Any) -> Iterator[tuple[Any, Any]]:
    """The shape and the value of everything in a checked value that can change, outermost first."""
    if (shape := shape_of(kind, value)) is not None:
        yield shape, value
        for inner, part in zip(*parts_of(shape, value), strict=True):
            yield from walk(inner, part)


def kept(kind: Kind, given: Any, checked: Any, owner: Owner) -> Any:
    """`given` itself, unless checking has converted something in it. Then it is a copy, which knows its original."""
    shape = shape_of(kind, checked)
    if shape is None:
        return given if type(given) is type(checked) and given == checked else checked
    if isinstance(given, (Counter, defaultdict)):
        raise FieldTypeError(
            f"{kind.label} holds a plain dict, so it would not act as a {type(given).__name__}; "
            "assign dict(...), and count with d[key] = d.get(key, 0) + 1"
        )
    if shape_of(kind, given) is shape and (not isinstance(given, Watched) or owner.may_share(given.__owner__)):
        (kinds, before), (_, after) = parts_of(shape, given), parts_of(shape, checked)
        parts = [kept(*each, owner) for each in zip(kinds, before, after, strict=False)]
        if len(before) == len(after) and all(a is b for a, b in zip(parts, before, strict=True)):
            if not is_editable(shape) or _are_alike(shape, given, checked):
                return given
        elif len(before) == len(after):
            checked = _rebuilt(shape, checked, parts)
    if not is_editable(shape):
        return checked
    copy = watched(shape, checked, owner)
    if isinstance(given, (list, dict, set)) and not isinstance(given, Watched):
        copy.__original__ = given, flat(given)
    return copy


def _are_alike(shape: CollectionKind, given: Any, checked: Any) -> bool:
    """As to the items, keys and values that cannot change."""
    if shape.item.mutable:
        before, after = (list(given), list(checked)) if isinstance(shape, DictKind) else ([], [])
    elif shape.cls is set:
        return bool(given == checked) and set(map(type, given)) == set(map(type, checked))
    else:
        before, after = flat(given), flat(checked)
    return before == after and list(map(type, before)) == list(map(type, after))


def _holders(parts: list[Any], position: int) -> int:
    return sys.getrefcount(parts[position])


def _holders_of_a_lone_part() -> int:
    whole: list[Any] = [[]]
    return _holders(list(whole), 0)


_ALONE = _holders_of_a_lone_part()
"""What `_holders` gives for an object that is only in its parent and in a list of that parent's parts."""


def claimed(kind: Kind, parts: list[Any], position: int, owner: Owner, seen: set[int], is_ours: bool = False) -> Any:
    """One of `parts`, with a watched twin for each collection in it that nobody else holds, or that `is_ours`."""
    is_alone = is_ours or _holders(parts, position) <= _ALONE
    value = parts[position]
    shape = shape_of(kind, value)
    # A lent value may have been made to hold itself. It is refused when it is next checked.
    if shape is None or id(value) in seen or not (is_alone or is_editable(shape)):
        return value
    kinds, inner = parts_of(shape, value)
    if inner:
        seen.add(id(value))
        new = [claimed(kinds[at], inner, at, owner, seen, is_ours) for at in range(len(inner))]
        if any(a is not b for a, b in zip(new, inner, strict=True)):
            value = _rebuilt(shape, value, new)
    if isinstance(value, Watched):
        value.__kind__, value.__owner__ = shape, owner
    elif is_alone and is_editable(shape):
        value = watched(shape, value, owner)
    return value
