"""Bags in bags. A bag is an immutable value, so each change makes a new one, and a refused change spoils nothing."""

from collections.abc import Iterator
from typing import NamedTuple

import tickwire as tw

from .items import Bag, Charm, Item, Power

MAX_BAGS, MAX_DEPTH = 6, 3  # Both count the pack itself.


class Packed(NamedTuple):
    item: Item
    boost: float  # That of all the bags around it, multiplied.


def unpack(bag: Bag, boost: float = 1.0) -> Iterator[Packed]:
    """Everything in a bag, however deep."""
    for item in bag.contents:
        yield Packed(item, boost * bag.boost)
        if isinstance(item, Bag):
            yield from unpack(item, boost * bag.boost)


def bags_in(pack: Bag) -> list[Bag]:
    return [pack, *(item for item, _ in unpack(pack) if isinstance(item, Bag))]


def bonuses(pack: Bag) -> dict[Power, float]:
    total = dict.fromkeys(Power, 0.0)
    for item, boost in unpack(pack):
        if isinstance(item, Charm):
            total[item.power] += item.bonus * boost
    return total


def take(pack: Bag, serial: int) -> tuple[Bag, Item]:
    """The pack without an item, and the item."""
    for item, _ in unpack(pack):
        if item.serial == serial:
            return _without(pack, serial), item
    raise tw.Refused("You no longer have that")


def put(pack: Bag, item: Item, into: int) -> Bag:
    bag = next((bag for bag in bags_in(pack) if bag.serial == into), None)
    if bag is None:
        raise tw.Refused("That cannot go there")
    if len(bag.contents) == bag.slots:
        raise tw.Refused("That bag is full")
    pack = _with(pack, item, into)
    if _depth(pack) > MAX_DEPTH:
        raise tw.Refused("Bags go only two deep")
    return pack


def stow(pack: Bag, item: Item) -> Bag:
    """Put an item wherever it fits. A full pack still takes a bag, by moving something into it."""
    if len(bags_in(pack)) + (len(bags_in(item)) if isinstance(item, Bag) else 0) > MAX_BAGS:
        raise tw.Refused("You cannot carry more bags")
    for bag in bags_in(pack):
        try:
            return put(pack, item, bag.serial)
        except tw.Refused:
            continue
    loose = next((each for each in pack.contents if not isinstance(each, Bag)), None)
    if isinstance(item, Bag) and loose:
        return put(put(_without(pack, loose.serial), item, pack.serial), loose, item.serial)
    raise tw.Refused("Your bags are full: Tab opens them")


def _without(bag: Bag, serial: int) -> Bag:
    kept = (each for each in bag.contents if each.serial != serial)
    return bag.replace(contents=tuple(_without(each, serial) if isinstance(each, Bag) else each for each in kept))


def _with(bag: Bag, item: Item, into: int) -> Bag:
    if bag.serial == into:
        return bag.replace(contents=(*bag.contents, item))
    contents = (_with(each, item, into) if isinstance(each, Bag) else each for each in bag.contents)
    return bag.replace(contents=tuple(contents))


def _depth(item: Item) -> int:
    return 1 + max(map(_depth, item.contents), default=0) if isinstance(item, Bag) else 0
