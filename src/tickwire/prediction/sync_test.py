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

Attributes = dict[tuple[Actor, str], tuple[Any, Any]]
"""Each plain attribute's value, and a copy of what that holds."""
Outcome = dict[tuple[Actor, str], Any]
"""By actor and the name of a field, or what else can differ."""


class SyncTest:
    def __init__(self, predictor: Predictor, tracks: Tracks, guard: Guard) -> None:
        self._predictor, self._tracks, self._guard = predictor, tracks, guard

    def advance(self) -> None:
        """In place of the predictor's. What the second run does to plain attributes is undone."""
        actors = [track.actor for track in self._tracks.active()]
        before = _attributes(actors)
        self._predictor.advance()
        actors = [track.actor for track in self._tracks.active()]
        if not actors:
            return
        after, first = _attributes(actors), self._outcome()
        if (difference := self._rerun(first)) is not None:
            self._guard.complain(UsageError(self._explain(difference, first, actors, before, after)))
        _restore(actors, after)

    def _outcome(self) -> Outcome:
        tick, outcome = self._predictor.tick, Outcome()
        for track in self._tracks.active():
            actor, state = track.actor, track.state(tick)
            outcome[actor, "spawn" if track.born == tick else "despawn"] = state is None
            outcome |= {(actor, part.name): value for part, value in (state or {}).items()}
        return outcome

    def _rerun(self, first: Outcome) -> tuple[Actor, str] | None:
        self._predictor.replay(self._predictor.tick - 1)
        second = self._outcome()
        differing = (key for key in first | second if first.get(key, _ABSENT) != second.get(key, _ABSENT))
        return None if first == second else next(differing)

    def _explain(
        self, difference: tuple[Actor, str], first: Outcome, actors: list[Actor], before: Attributes, after: Attributes
    ) -> str:
        actor, name = difference
        cls, is_field = type(actor).__name__, name in actor.__spec__.layout.by_name
        what = f"{cls}.{name}" if is_field else f"the {name} of a {cls}"
        said = f"{what} came out differently when a tick was run again from the same state and controls"
        suspects = [key for key in after if key in before and not _is_same(before[key], after[key])]
        suspects += [key for key in after if key not in before and any(key[0] is other for other, _ in before)]
        for suspect in suspects if is_field and len(suspects) > 1 else ():
            _restore(actors, after | {suspect: before.get(suspect, (_ABSENT, None))})
            if self._rerun(first) is None:
                suspects = [suspect]
                break
        if not suspects:
            return (
                f"{said}. Predicted code may depend only on fields, its controls, world.map, world.tick and "
                "world.random: not on the module random, a clock, a global variable or world.replaying"
            )
        names = sorted({f"{type(owner).__name__}.{attribute}" for owner, attribute in suspects})
        return (
            f"{said}, because {' or '.join(names)} is a plain attribute, which a replay does not rewind. "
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
