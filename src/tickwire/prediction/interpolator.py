# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Where an actor that is not predicted is drawn: as its history says, but without the jumps that late updates make.

An update that comes after the picture has passed its tick changes where the actor should have been in the last frame.
The difference is kept as an offset, which fades. So an actor that had to wait for news catches up along its way.

This is found when an actor is drawn, so storing an update costs nothing more.

Most of the time nothing fades, and the actor is on a *leg*: between two versions, or at rest in its newest. The leg is
kept from frame to frame, with its ends as floats, so that a frame computes only the fields that it reads.
"""

from __future__ import annotations

from math import inf, remainder, sqrt
from typing import Any

import numpy as np

from tickwire import native
from tickwire.prediction.sampler import Sampler
from tickwire.schema import Vec2, Vec3, tuples
from tickwire.world.storage import layout
from tickwire.world.storage.arrays import grown, zeros
from tickwire.world.storage.table import Handle, View

VEC2, VEC3 = Vec2, Vec3
HEADER, INTERVAL_SHIFT, NEVER = layout.HEADER, layout.INTERVAL_SHIFT, inf
INTERVALS, TELEPORTS = layout.INTERVAL_MASK << INTERVAL_SHIFT, layout.TELEPORT_MASK << layout.TELEPORT_SHIFT


class Moment:
    """The attributes of `Smoothing` that each drawn field is read by. Compiled, they need no look-up."""

    view_tick: float
    share: float
    now_s: float
    interpolating: bool
    interpolators: list[Interpolator]
    drawn_by: dict[Any, Any]
    crossings: dict[Any, Any]
    left_behind: dict[Any, Any]
    run_ins: dict[Any, Any]
    tracks: dict[Any, Any]


class Leg:
    def __init__(self) -> None:
        self.id = 0
        """Of the actor that is on it; 0 for none."""
        self.drawn_at = 0.0
        """The view's tick in its last frame."""
        self.began = self.length = self.ended = 0.0
        self.wait = 0
        """How many ticks the actor is drawn behind the view, since it updates seldom."""
        self.version = self.old = self.new = 0
        """The version that it comes from, and where that and the next start in the history."""
        self.count = self.made_at = self.held_until = self.teleports = 0
        """What the history said: how many versions there were, and the rest of the one that it comes from."""

    def share(self) -> float:
        ticks = max(self.drawn_at - self.wait - self.began, 0.0)
        return ticks if self.length == 1 else ticks / self.length


class Interpolator:
    def __init__(self, sampler: Sampler, fade_ticks: float) -> None:
        self.sampler, self.shape, self.history, self.fade_ticks = sampler, sampler.shape, sampler.history, fade_ticks
        self.capacity = 0
        # By place, as of the last frame in which it was drawn.
        self.ids, self.news = zeros(0, "q"), zeros(0, "q")
        """Whose place it was, and a number that grows with all that its history learns."""
        self.teleports, self.intervals = zeros(0, "q"), zeros(0, "q")
        self.drawn_at, self.faded_at = zeros(0, "d"), zeros(0, "d")
        # By place and word.
        self.samples, self.offsets = zeros(0, "d"), zeros(0, "d")
        """What the history gave then, and the offset with which the fade began."""
        self.legs: list[Leg] = []
        """By place. While an actor is on one, its `drawn_at`, `teleports` and `samples` above are out of date."""
        self.arrays: native.Store = {}
        self.ends, self.ends_width = native.floats(self.arrays, "ends", 0), 2 * self.shape.word_count
        """By place: those of its leg, as `Sampler.decode` gives them."""

    def grow(self) -> None:
        for place in range(self.capacity):  # The history's versions have moved.
            self.leave(self.legs[place], place)
        capacity = self.capacity = self.history.capacity
        self.legs += [Leg() for _ in range(capacity - len(self.legs))]
        self.ends = native.floats(self.arrays, "ends", capacity * self.ends_width)
        self.ids, self.news = grown(self.ids, capacity), grown(self.news, capacity)
        self.teleports, self.intervals = grown(self.teleports, capacity), grown(self.intervals, capacity)
        self.drawn_at, self.faded_at = grown(self.drawn_at, capacity), grown(self.faded_at, capacity)
        self.samples = grown(self.samples, capacity * self.shape.word_count)
        self.offsets = grown(self.offsets, capacity * self.shape.word_count)

    def value(self, handle: Handle, at: float, first: int, cls: Any) -> Any:
        """As `Sampler.value`."""
        share, start = self.follow(handle, at), handle.place * self.ends_width
        if share < 0:
            return self.sampler.field(first, cls) if self.sample(handle, at) else None
        if cls is not VEC2 and cls is not VEC3:
            self.sampler.mix(self.shape.part[first], self.ends, start, share)
            return self.sampler.field(first, cls)
        at_x, lowest, highest = start + 2 * first, self.shape.lowest[first], self.shape.highest[first]
        x = along(self.ends[at_x], self.ends[at_x + 1], share, lowest, highest)
        y = along(self.ends[at_x + 2], self.ends[at_x + 3], share, lowest, highest)
        if cls is VEC2:
            return tuples.pair(cls, x, y)
        return tuples.triple(cls, x, y, along(self.ends[at_x + 4], self.ends[at_x + 5], share, lowest, highest))

    def follow(self, handle: Handle, at: float) -> float:
        """Move an actor along its leg, or on to a later one. Return its share of the way, or -1 if it has no leg."""
        if self.capacity != self.history.capacity:
            self.grow()
        leg, place = self.legs[handle.place], handle.place
        if leg.id != handle.id or handle.is_ending or at < leg.drawn_at:
            return -1
        if (handle.link & INTERVALS) >> INTERVAL_SHIFT != leg.wait or not self.stands(leg, place):
            return -1
        if at - leg.wait >= leg.ended and not self.enter(leg, place, leg.version + 1, leg.new, at):
            return -1
        leg.drawn_at = at
        return leg.share()

    def stands(self, leg: Leg, place: int) -> bool:
        """Whether all that the history has learnt since is about later ticks. A version's fields never change."""
        count = self.history.counts[place]
        if self.history.words[leg.old] != leg.made_at or self.history.words[leg.old + 1] != leg.held_until:
            return False
        return count == leg.count or (count > leg.version + 1 and self.history.words[leg.new] == leg.ended)

    def enter(self, leg: Leg, place: int, version: int, old: int, at: float) -> bool:
        """Find the leg that has `at`, from a version on that starts at `old`. False if the actor is extrapolated."""
        history, count = self.history, self.history.counts[place]
        new, ring, ended = old, self.capacity * history.width, NEVER
        while version < count - 1:
            new = old + ring if old + ring < history.depth * ring else place * history.width
            if at - leg.wait < history.words[new]:
                ended = history.words[new]
                break
            version, old = version + 1, new
        if old == new and count > 1 and self.sampler.reach > 0 and history.words[old + 1] == history.words[old]:
            return False
        began = ended if old == new else self.sampler.began(old, new, leg.wait + 1)
        leg.began, leg.length, leg.ended = began, ended - began if began < ended else 1.0, ended
        leg.version, leg.old, leg.new, leg.count = version, old, new, count
        leg.made_at, leg.held_until = history.words[old], history.words[old + 1]
        leg.teleports = history.words[old + HEADER] & TELEPORTS
        self.sampler.decode(old, new if began < ended else old, self.ends, place * self.ends_width)
        return True

    def leave(self, leg: Leg, place: int) -> None:
        """Note its last frame, as `sample` would have."""
        if leg.id:
            leg.id, self.drawn_at[place], self.teleports[place] = 0, leg.drawn_at, leg.teleports
            self.mix(leg, place)
            self.add_offsets(place, 0.0)

    def mix(self, leg: Leg, place: int) -> None:
        for position in range(self.sampler.part_count):
            self.sampler.mix(self.sampler.parts[position], self.ends, place * self.ends_width, leg.share())

    def sample(self, handle: Handle, at: float) -> bool:
        """Fill the sampler's `out`, for an actor that cannot follow a leg. False if it has no history yet."""
        sampler, history, place = self.sampler, self.history, handle.place
        count = history.counts[place]
        if not count:
            return False
        leg = self.legs[place]
        self.leave(leg, place)
        newest = sampler.start(place, count - 1)
        news, interval = (
            count + history.words[newest + 1] + handle.is_ending,
            history.words[newest + HEADER] & INTERVALS,
        )
        end = handle.drawn_at if handle.is_ending else at
        if self.ids[place] != handle.id or not 0 <= at - self.drawn_at[place] < self.fade_ticks:
            self.faded_at[place] = 0
        elif news != self.news[place] and interval == self.intervals[place]:  # Another is a change of timeline.
            self.hide(place, min(self.drawn_at[place], end))
        sampler.sample(place, min(at, end))
        if sampler.teleports != self.teleports[place]:
            self.faded_at[place] = 0
        self.ids[place], self.news[place], self.drawn_at[place] = handle.id, news, at
        self.teleports[place], self.intervals[place] = sampler.teleports, interval
        self.add_offsets(place, self.weight(place))
        leg.wait = interval >> INTERVAL_SHIFT
        if self.faded_at[place] <= at and not handle.is_ending and at >= leg.wait:
            version = history.find(place, int(at - leg.wait))
            if version >= 0 and self.enter(leg, place, version, sampler.start(place, version), at):
                leg.id, leg.drawn_at = handle.id, at
        return True

    def weight(self, place: int) -> float:
        """It only ever falls, so the actor is never carried past the place where it stopped."""
        left = self.faded_at[place] - self.drawn_at[place]
        return (left / self.fade_ticks) * (left / self.fade_ticks) if left > 0 else 0.0

    def hide(self, place: int, at: float) -> None:
        """Go on drawing it where it was in its last frame, whatever the history now says of that moment."""
        sampler, shape, start = self.sampler, self.shape, place * self.shape.word_count
        sampler.sample(place, at)
        has_moved, weight = False, self.weight(place)
        for position in range(sampler.part_count):
            part = sampler.parts[position]
            self.align(part, start)
            for word in range(shape.first[part], shape.first[part + 1]):
                has_moved |= self.samples[start + word] != sampler.out[word]
        if not has_moved:
            return
        for position in range(sampler.part_count):
            part = sampler.parts[position]
            for word in range(shape.first[part], shape.first[part + 1]):
                jump = self.samples[start + word] - sampler.out[word]
                if sampler.turn[part] > 0:
                    jump = remainder(jump, sampler.turn[part])
                self.offsets[start + word] = self.offsets[start + word] * weight + jump
        self.faded_at[place] = self.drawn_at[place] + self.fade_ticks

    def align(self, part: int, start: int) -> None:
        """A rotation is the same with all its signs changed. Give what is kept of one the signs of the new sample."""
        if not self.shape.rotation[part]:
            return
        first, dot = self.shape.first[part], 0.0
        for word in range(first, first + 4):
            dot += self.samples[start + word] * self.sampler.out[word]
        if dot < 0:
            for word in range(start + first, start + first + 4):
                self.samples[word], self.offsets[word] = -self.samples[word], -self.offsets[word]

    def add_offsets(self, place: int, weight: float) -> None:
        """Keep the new sample, and move it by what is left of the offset."""
        sampler, shape, start = self.sampler, self.shape, place * self.shape.word_count
        for position in range(sampler.part_count):
            part, squared = sampler.parts[position], 0.0
            self.align(part, start)
            for word in range(shape.first[part], shape.first[part + 1]):
                value = self.samples[start + word] = sampler.out[word]
                if weight:
                    value += self.offsets[start + word] * weight
                    if not sampler.turn[part]:
                        value = min(max(value, shape.lowest[word]), shape.highest[word])
                    sampler.out[word], squared = value, squared + value * value
            if shape.rotation[part] and squared > 0:
                for word in range(shape.first[part], shape.first[part + 1]):
                    sampler.out[word] /= sqrt(squared)

    def rows(self, at: float) -> Any:
        """A row for each actor and a column for each word. Only the words of smooth fields are filled."""
        sampler, table, shape = self.sampler, self.sampler.table, self.shape
        width = shape.word_count
        rows = zeros(table.count * width, "d")
        for row in range(table.count):
            handle = table.residents[table.places[row]]
            is_on_leg = self.follow(handle, at) >= 0
            if is_on_leg:
                self.mix(self.legs[handle.place], handle.place)
            sampled = is_on_leg or self.sample(handle, at)
            for position in range(sampler.part_count):
                part = sampler.parts[position]
                for word in range(shape.first[part], shape.first[part + 1]):
                    live = table.origin[word] + row * table.stride[word]
                    rows[row * width + word] = sampler.out[word] if sampled else table.floats[live]
        return np.asarray(rows)[: table.count * width].reshape(table.count, width)


def along(old: float, new: float, share: float, lowest: float, highest: float) -> float:
    """Agrees with `Sampler.lerp`. It is here so that it can be inlined."""
    return min(max(old + (new - old) * share, lowest), highest)


class DrawnField:
    """The descriptor behind a view's `smooth` field."""

    def __init__(self, smoothing: Any, part: Any) -> None:
        self.smoothing, self.part, self.name = smoothing, part, part.name
        self.first, self.cls = part.first, getattr(part.kind, "cls", None)
        self.predicted_bit = part.bit if part.field.options.predicted else 0

    def __get__(self, instance: Any, owner: Any) -> Any:
        return self if instance is None else self.read(instance)

    def __set__(self, instance: Any, value: Any) -> None:
        raise AttributeError(f"a drawn {self.name} is only for reading")

    def read(self, view: View) -> Any:
        """As `Smoothing.value`, with short ways for an actor that is only predicted or only interpolated."""
        smoothing, actor = self.smoothing, view.__actor__
        if actor is None:
            raise AttributeError("this view has no actor")
        handle = actor.__handle__
        if (
            handle.table is None
            or smoothing.left_behind
            or (smoothing.drawn_by and actor in smoothing.drawn_by)
            or (smoothing.crossings and actor in smoothing.crossings)
            or (smoothing.run_ins and actor in smoothing.run_ins)
        ):
            value = smoothing.value(actor, self.part)
        elif handle.held & self.predicted_bit:
            track = smoothing.tracks.get(actor)
            value = None if track is None else track.drawing.value(self.part, smoothing.share, smoothing.now_s)
        elif smoothing.interpolators and smoothing.interpolating:
            interpolator = smoothing.interpolators[handle.table.number]
            value = interpolator.value(handle, smoothing.view_tick, self.first, self.cls)
        else:
            value = smoothing.value(actor, self.part)
        return getattr(actor, self.name) if value is None else value
