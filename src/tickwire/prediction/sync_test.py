"""Runs a tick of predicted code twice, from the same state and controls. A replay is right only if the two agree."""

from __future__ import annotations

import copy
import operator
from collections import deque
from typing import Any

from tickwire.errors import UsageError
from tickwire.guard import Guard
from tickwire.prediction.predictor import Predictor
from tickwire.prediction.tracks import Tracks
from tickwire.schema import Referable
from tickwire.world import Actor
from tickwire.world.actor import own_attributes

MOST_NUMBERS = 64
"""An array that is longer is taken for a table that does not change."""
_ABSENT: Any = object()

Name = tuple[Actor, str]
Attributes = dict[Name, tuple[Any, Any]]
"""Each plain attribute's value, and a copy of what that holds."""
Outcome = dict[tuple[type[Actor], int, str], Any]
"""By an actor's class and id, and the name of a field, "spawn" or "despawn"."""


class SyncTest:
    def __init__(self, predictor: Predictor, tracks: Tracks, guard: Guard) -> None:
        self._predictor, self._tracks, self._guard = predictor, tracks, guard

    def advance(self) -> None:
        """In place of the predictor's. What the second run does to plain attributes is undone."""
        actors = [track.actor for track in self._tracks.active()]
        before = _attributes(actors)
        self._predictor.advance()
        if not actors:
            return
        newborn = [track.actor for track in self._tracks.active() if track.born == self._predictor.tick]
        after, first = _attributes(actors), self._outcome()
        of_newborn = _attributes(newborn)
        if (second := self._rerun()) != first:
            suspects = self._suspects(first, actors, before, after)
            self._guard.complain(UsageError(self._explain(first, second, suspects)))
        _restore(newborn, of_newborn)
        _restore(actors, after)

    def _outcome(self) -> Outcome:
        tick, outcome, newborn = self._predictor.tick, Outcome(), 0
        for track in self._tracks.active():
            is_new, state = track.born == tick, track.state(tick)
            newborn += is_new
            key = type(track.actor), -tick * 1000 - newborn if is_new else track.actor.id  # Another run has other ids.
            outcome[*key, "spawn" if is_new else "despawn"] = state is None
            outcome |= {(*key, part.name): value for part, value in (state or {}).items()}
        return outcome

    def _rerun(self) -> Outcome:
        self._predictor.replay(self._predictor.tick - 1)
        self._predictor.announce()
        return self._outcome()

    def _suspects(self, first: Outcome, actors: list[Actor], before: Attributes, after: Attributes) -> list[Name]:
        """The attributes without whose rewinding the first result does not come back."""

        def is_enough(names: list[Name]) -> bool:
            _restore(actors, after | {name: before.get(name, (_ABSENT, None)) for name in names})
            return self._rerun() == first

        suspects = [name for name in after if name not in before or not _is_same(before[name], after[name])]
        if not is_enough(suspects):
            return []
        for name in list(suspects):
            if is_enough(others := [other for other in suspects if other != name]):
                suspects = others
        return suspects

    def _explain(self, first: Outcome, second: Outcome, suspects: list[Name]) -> str:
        cls, _, name = next(key for key in first | second if first.get(key, _ABSENT) != second.get(key, _ABSENT))
        what = f"{cls.__name__}.{name}" if name in cls.__spec__.layout.by_name else f"the {name} of a {cls.__name__}"
        said = f"{what} came out differently when a tick was run again from the same state and controls"
        if not suspects:
            return (
                f"{said}. Predicted code may depend only on fields, its controls, world.map, world.tick and "
                "world.random: not on the module random, a clock, a global variable, world.replaying, smoothed, "
                "world.drawn or a plain attribute of an actor that is not predicted"
            )
        names = sorted({f"{type(owner).__name__}.{attribute}" for owner, attribute in suspects})
        return (
            f"{said}, because {' and '.join(names)} is a plain attribute, which a replay does not rewind. "
            "Declare it as a field, with tw.field(predicted=True)"
        )


def _attributes(actors: list[Actor]) -> Attributes:
    return {(a, name): (value, _contents(value)) for a in actors for name, value in own_attributes(a).items()}


def _contents(value: Any) -> Any:
    if isinstance(value, (list, set, dict, deque)):
        return list(value.items() if isinstance(value, dict) else value)
    if hasattr(value, "__setitem__") and hasattr(value, "__len__"):  # A vector of NumPy's or pygame's.
        is_small = len(getattr(value, "shape", (0,))) == 1 and len(value) <= MOST_NUMBERS
        return list(value) if is_small and all(map(_is_number, value)) else None
    if hasattr(value, "__dict__") and not (isinstance(value, Referable) or callable(value)):
        return copy.copy(vars(value))
    return None


def _is_number(value: Any) -> bool:
    return hasattr(value, "__float__")


def _is_same(one: tuple[Any, Any], other: tuple[Any, Any]) -> bool:
    (value, contents), (other_value, other_contents) = one, other
    if contents is None or other_contents is None:
        return _is_alike(value, other_value)
    if isinstance(contents, dict) and isinstance(other_contents, dict):
        contents, other_contents = list(contents.items()), list(other_contents.items())
    if len(contents) != len(other_contents):
        return False
    return all(map(operator.is_, contents, other_contents)) or all(map(_is_alike, contents, other_contents))


def _is_alike(one: Any, other: Any) -> bool:
    """It runs no `==` but those of numbers and texts, since an array's gives no answer."""
    if isinstance(one, tuple) and isinstance(other, tuple):
        return len(one) == len(other) and all(map(_is_alike, one, other))
    return one is other or (
        isinstance(one, (int, float, str)) and isinstance(other, (int, float, str)) and one == other
    )


def _restore(actors: list[Actor], attributes: Attributes) -> None:
    for actor in actors:
        for name in own_attributes(actor):
            if attributes.get((actor, name), (_ABSENT,))[0] is _ABSENT:
                del vars(actor)[name]
    for (actor, name), (value, contents) in attributes.items():
        if value is _ABSENT:
            continue
        vars(actor)[name] = value
        if contents is not None and not _is_same((value, contents), (value, _contents(value))):
            _refill(value, contents)


def _refill(value: Any, contents: Any) -> None:
    if isinstance(contents, dict):
        value = vars(value)
    if isinstance(value, (list, set, dict, deque)):
        value.clear()
        (value.update if isinstance(value, (set, dict)) else value.extend)(contents)
    else:
        for position, number in enumerate(contents):
            value[position] = number
