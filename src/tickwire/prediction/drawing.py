# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
"""Where a predicted actor is drawn: between its last two ticks, with the jumps of corrections fading out.

This is `Fade` for each number of a track, since a correction may move every actor at once. The offset of a rotation
takes three of its four numbers.
"""

from __future__ import annotations

from math import dist, remainder
from typing import Any

from tickwire.fading import offset_weights, rate_weights
from tickwire.prediction.track import Track
from tickwire.schema import Quat, Vec2, Vec3, tuples
from tickwire.schema.vectors import turn_between, turned
from tickwire.world.storage.arrays import zeros
from tickwire.world.storage.layout import Part


class Drawing:
    def __init__(self, track: Track, fade_s: float) -> None:
        self.track, self.fade_s = track, fade_s
        self.width = track.plan.width
        self.numbers = zeros(4 * self.width, "d")
        """Four runs: the two ticks as they were before a correction, and each fade's first offset and first rate."""
        self.faded_at = -1.0
        """When the fades are over."""
        self.teleported_at, self.is_remembered = -1, False

    def before(self) -> int:
        """Where the track has the state from which the last tick is drawn coming."""
        track = self.track
        is_cut = track.last == track.first or track.teleported_at == track.last
        return track.entry(track.last - 1 + is_cut) * self.width

    def after(self) -> int:
        return self.track.entry(self.track.last) * self.width

    def remember(self) -> None:
        before, after = self.before(), self.after()
        for position in range(self.width):
            self.numbers[position] = self.track.floats[before + position]
            self.numbers[self.width + position] = self.track.floats[after + position]
        self.teleported_at, self.is_remembered = self.track.teleported_at, True

    def snap(self) -> None:
        self.faded_at = -1.0

    def has_moved(self) -> bool:
        floats, before, after = self.track.floats, self.before(), self.after()
        for offset, size, _ in self.track.plan.smooth.values():
            for at in range(offset, offset + size):
                if floats[before + at] != self.numbers[at] or floats[after + at] != self.numbers[self.width + at]:
                    return True
        return False

    def has_shifted_teleport(self) -> bool:
        """Whether a correction has only put a teleport in another tick. Motion then accounts for how far it moves."""
        ticks = self.track.last - self.track.base + 1
        earlier, later = sorted((self.teleported_at, self.track.teleported_at))
        if earlier < 0 or later - earlier > ticks:
            return False
        starts = [self.track.entry(self.track.base + step) * self.width for step in range(ticks)]
        for offset, size, turn in self.track.plan.smooth.values():
            if turn or size == 4:
                continue
            was = [self.numbers[self.width + offset + at] for at in range(size)]
            speed = dist([self.numbers[offset + at] for at in range(size)], was)
            path = [[self.track.floats[start + offset + at] for at in range(size)] for start in starts]
            for step in range(1, ticks):
                if self.track.base + step != self.track.teleported_at:
                    speed = max(speed, dist(path[step - 1], path[step]))
            if dist(was, path[ticks - 1]) > 2 * speed * ticks:  # The two may have gone opposite ways.
                return False
        return True

    def hide(self, share: float, now_s: float) -> None:
        """Go on drawing it where it was at `remember`."""
        floats, numbers, width = self.track.floats, self.numbers, self.width
        before, after, left_s = self.before(), self.after(), max(self.faded_at - now_s, 0.0)
        of_offset = of_rate = pull = coast = 0.0
        if left_s:
            of_offset, of_rate = offset_weights(left_s, self.fade_s)
            pull, coast = rate_weights(left_s, self.fade_s)
        for at in range(2 * width, 3 * width):
            first, rate = numbers[at], numbers[at + width]
            numbers[at], numbers[at + width] = first * of_offset + rate * of_rate, first * pull + rate * coast
        for offset, size, turn in self.track.plan.smooth.values():
            if size == 4:
                was = rotation(numbers, offset, width + offset, share)
                jump = turn_between(rotation(floats, before + offset, after + offset, share), was)
                for at in range(3):
                    numbers[2 * width + offset + at] += jump[at]
                continue
            for at in range(offset, offset + size):
                old = between(numbers[at], numbers[width + at], share, turn)
                new = between(floats[before + at], floats[after + at], share, turn)
                numbers[2 * width + at] += remainder(old - new, turn) if turn else old - new
        self.faded_at = now_s + self.fade_s

    def value(self, part: Part, share: float, now_s: float) -> Any:
        """A smooth field, `share` of the way through the last tick."""
        offset, size, turn = self.track.plan.smooth[part]
        floats, numbers, before, after = self.track.floats, self.numbers, self.before(), self.after()
        of_offset = of_rate = 0.0
        if self.faded_at > now_s:
            of_offset, of_rate = offset_weights(self.faded_at - now_s, self.fade_s)
        values = []
        for at in range(offset, offset + size):
            hidden = numbers[2 * self.width + at] * of_offset + numbers[3 * self.width + at] * of_rate
            values.append(
                hidden if size == 4 else hidden + between(floats[before + at], floats[after + at], share, turn)
            )
        if size == 4:
            value = rotation(floats, before + offset, after + offset, share)
            return turned(value, Vec3(values[:3])) if of_offset else value
        return field_from(values)

    def value_at(self, part: Part, at: float) -> Any:
        """A smooth field at a fractional tick of the track."""
        track, tick = self.track, min(int(at), self.track.last)
        offset, size, turn = track.plan.smooth[part]
        following = tick if tick == track.last or track.teleported_at == tick + 1 else tick + 1
        before, after = track.entry(tick) * self.width + offset, track.entry(following) * self.width + offset
        if size == 4:
            return rotation(track.floats, before, after, at - tick)
        values = [between(track.floats[before + n], track.floats[after + n], at - tick, turn) for n in range(size)]
        return field_from(values)


def field_from(numbers: list[float]) -> Any:
    if len(numbers) == 1:
        return numbers[0]
    if len(numbers) == 2:
        return tuples.pair(Vec2, numbers[0], numbers[1])
    return tuples.triple(Vec3, numbers[0], numbers[1], numbers[2])


def between(old: float, new: float, share: float, turn: float) -> float:
    change: float = remainder(new - old, turn) if turn else new - old
    return old + change * share


def rotation(numbers: Any, before: int, after: int, share: float) -> Quat:
    old = tuple.__new__(Quat, [numbers[before + at] for at in range(4)])
    new = tuple.__new__(Quat, [numbers[after + at] for at in range(4)])
    return new if old == new else old.slerp(new, share)


def remember(tracks: list[Track]) -> None:
    """Before a correction."""
    for track in tracks:
        drawing = track.drawing
        drawing.remember()


def hide(tracks: list[Track], teleported: list[Any], share: float, now_s: float) -> list[Track]:
    """After it. `teleported` has the actors that the server has just said so of. Return the tracks that have jumped."""
    jumped = []
    for track in tracks:
        drawing = track.drawing
        if not (drawing.is_remembered and drawing.has_moved()):
            continue
        if teleported and track.actor in teleported:
            track.teleported_at = max(track.teleported_at, track.base)
        if track.teleported_at != drawing.teleported_at and not drawing.has_shifted_teleport():
            jumped.append(track)
        elif drawing.fade_s:
            drawing.hide(share, now_s)
    return jumped
