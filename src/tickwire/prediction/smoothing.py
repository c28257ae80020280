"""What `smoothed` shows: others between their updates, and predicted actors between ticks, with corrections fading."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from tickwire.errors import UsageError
from tickwire.fading import Fade
from tickwire.prediction.predictor import Predictor
from tickwire.prediction.sampler import Sampler
from tickwire.prediction.track import Track
from tickwire.replication import Replica
from tickwire.schema import Quat
from tickwire.schema.vectors import turn_between, turned
from tickwire.world import Actor, Columns, Handle
from tickwire.world.storage import layout
from tickwire.world.storage.layout import Part


class Samples(Protocol):
    """Where the actors of one class were at a fractional tick. See `Sampler`."""

    def value(self, handle: Handle, at: float, first: int, cls: Any) -> Any: ...
    def rows(self, at: float) -> Any: ...


class Smoothed:
    """Reads as the actor does, except for its `smooth` fields."""

    __slots__ = ("_actor", "_smoothing")
    _actor: Actor
    _smoothing: Smoothing

    def __init__(self, actor: Actor, smoothing: Smoothing) -> None:
        _set(self, "_actor", actor)
        _set(self, "_smoothing", smoothing)

    def __getattr__(self, name: str) -> Any:
        actor = self._actor
        part = actor.__spec__.layout.by_name.get(name)
        if part is not None:
            value = self._smoothing.value(actor, part) if part.field and part.field.options.smooth else None
            return getattr(actor, name) if value is None else value
        declared = getattr(type(actor), name, None)
        if isinstance(declared, property) and declared.fget and not hasattr(Actor, name):
            return declared.fget(self)  # So that what the game derives from a smooth field is smooth too.
        return getattr(actor, name)

    def __setattr__(self, name: str, value: Any) -> None:
        raise UsageError(f"{self._actor!r}.smoothed is only for reading")

    def __repr__(self) -> str:
        return f"{self._actor!r}.smoothed"


_set = object.__setattr__


def _difference(part: Part, new: Any, old: Any) -> Any:
    if isinstance(new, Quat):
        return turn_between(old, new)
    turn = getattr(part.field.kind, "turn", None) if part.field else None
    return math.remainder(new - old, turn) if turn else new - old


def _moved(value: Any, difference: Any) -> Any:
    return turned(value, difference) if isinstance(value, Quat) else value + difference


class Smoothing:
    def __init__(self, replica: Replica, predictor: Predictor, reach_ticks: float, correction_s: float) -> None:
        self.interpolating = True
        self.view_tick = 0.0
        self.share = 0.0
        """How far the present is from the last predicted tick to the next."""
        self.drawn_by: dict[Actor, Callable[[str], Any]] = {}
        self._store, self._predictor, self._tracks = replica.store, predictor, predictor.tracks.all
        self.samplers: Sequence[Samples] = [Sampler(table, reach_ticks) for table in replica.store.tables]
        """By class."""
        self._fade_s = 2 * correction_s
        self._errors: dict[Track, dict[int, Fade[Any]]] = {}
        """What is still hidden of a correction, by part."""

    def value(self, actor: Actor, part: Part) -> Any:
        """None if the live value is all there is."""
        table, track = actor.__handle__.table, self._tracks.get(actor)
        if table is None or part.field is None:
            return None
        if actor in self.drawn_by and (value := self.drawn_by[actor](part.field.name)) is not None:
            return value
        if track is not None and actor.__handle__.held & part.bit:
            value = self._predicted(track, part)
            fade = self._errors.get(track, {}).get(part.number)
            return value if fade is None else _moved(value, fade.offset)
        if not self.interpolating:
            return None
        return self.samplers[table.number].value(
            actor.__handle__, self.view_tick, part.first, getattr(part.field.kind, "cls", None)
        )

    def _predicted(self, track: Track, part: Part) -> Any:
        assert part.field is not None
        tick, now = self._predictor.tick, getattr(track.actor, part.field.name)
        before = track.states.get(tick - 1)
        if before is None or track.teleported_at == tick:
            return now
        old = before[track.actor.__spec__.layout.predicted.index(part)]
        return now if old == now else _moved(old, _difference(part, now, old) * self.share)

    def drawn(self) -> dict[Track, dict[Part, Any]]:
        """Where each predicted actor is drawn, to be given to `hide` after a correction."""
        return {
            track: {
                part: self.value(actor, part)
                for part in actor.__spec__.layout.smooth
                if actor.__handle__.held & part.bit
            }
            for actor, track in self._tracks.items()
            if track.active and actor.alive
        }

    def hide(self, drawn: dict[Track, dict[Part, Any]]) -> None:
        for track, values in drawn.items():
            if track.active and track.actor.alive and self._fade_s:
                fades = self._errors.setdefault(track, {})
                for part, old in values.items():
                    rate = fades[part.number].rate if part.number in fades else None
                    fades[part.number] = Fade(_difference(part, old, self._predicted(track, part)), self._fade_s, rate)

    def snap_teleported(self, tracks: list[Track], corrected: bool) -> None:
        for track in tracks:
            teleports = track.actor.__handle__.link >> layout.TELEPORT_SHIFT & layout.TELEPORT_MASK
            if teleports != track.teleports and corrected:
                self._errors.pop(track, None)
                track.teleported_at = max(track.teleported_at, track.base)
            track.teleports = teleports

    def teleport(self, track: Track) -> None:
        track.teleported_at = self._store.tick
        if not self._store.replaying:
            self._errors.pop(track, None)

    def fade(self, elapsed_s: float) -> None:
        for track, fades in list(self._errors.items()):
            for fade in fades.values():
                fade.advance(elapsed_s)
            if not track.active or all(fade.done for fade in fades.values()):
                del self._errors[track]

    def columns(self, number: int) -> Columns:
        table = self._store.tables[number]
        rows = functools.cache(functools.partial(self.samplers[number].rows, self.view_tick))

        def source(part: Part) -> Any:
            if part not in table.layout.smooth:
                return None
            live = table.column(part).view("d")
            column = rows()[:, part.first : part.first + part.size] if self.interpolating else live.copy()
            for actor in (*self._tracks, *self.drawn_by):
                special = actor.__handle__.table is table and (
                    actor.__handle__.held & part.bit or actor in self.drawn_by
                )
                if special and (value := self.value(actor, part)) is not None:
                    column[actor.__handle__.row] = value
            return column

        return self._store.views.lend(number, source)
