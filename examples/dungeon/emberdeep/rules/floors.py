"""A floor's tiles, and how to move, see and find a way among them."""

import functools
import math
from collections import deque
from dataclasses import dataclass

import tickwire as tw

Tile = tuple[int, int]
SIDES = (1, 0), (-1, 0), (0, 1), (0, -1)
AROUND = (*SIDES, (1, 1), (1, -1), (-1, 1), (-1, -1))
GIRTH = 0.3  # How near to a wall the middle of anyone can come.


def tile_at(point: tw.Vec2) -> Tile:
    return math.floor(point.x), math.floor(point.y)


def middle_of(tile: Tile) -> tw.Vec2:
    return tw.Vec2(tile[0] + 0.5, tile[1] + 0.5)


@dataclass(frozen=True)
class Room:
    x: int
    y: int
    half_width: int
    half_height: int

    @property
    def middle(self) -> tw.Vec2:
        return middle_of((self.x, self.y))

    @property
    def tiles(self) -> list[Tile]:
        columns = range(self.x - self.half_width, self.x + self.half_width + 1)
        return [(x, y) for x in columns for y in range(self.y - self.half_height, self.y + self.half_height + 1)]

    def holds(self, point: tw.Vec2) -> bool:
        return abs(point.x - self.middle.x) < self.half_width and abs(point.y - self.middle.y) < self.half_height


@dataclass(frozen=True, eq=False)
class Floor:
    depth: int
    ground: frozenset[Tile]
    rooms: tuple[Room, ...]  # The party arrives in the first, and leaves by the last.

    @property
    def entrance(self) -> tw.Vec2:
        return self.rooms[0].middle

    def fits(self, x: float, y: float, girth: float = GIRTH) -> bool:
        left, right, top, bottom = int(x - girth), int(x + girth), int(y - girth), int(y + girth)
        return self.ground.issuperset(((left, top), (right, top), (left, bottom), (right, bottom)))

    def slide(self, start: tw.Vec2, move: tw.Vec2) -> tw.Vec2:
        """Where a move ends, if walls stop it along one axis at a time."""
        x, y = start
        steps = math.ceil(move.length() / 0.15)
        for _ in range(steps):
            if self.fits(x + move.x / steps, y):
                x += move.x / steps
            if self.fits(x, y + move.y / steps):
                y += move.y / steps
        return tw.Vec2(x, y)

    def is_clear(self, start: tw.Vec2, end: tw.Vec2, girth: float = 0.1) -> bool:
        (x, y), (dx, dy) = start, end - start
        steps = math.ceil(math.hypot(dx, dy) * 2)
        return all(self.fits(x + dx * n / steps, y + dy * n / steps, girth) for n in range(1, steps))

    def way(self, start: tw.Vec2, goal: tw.Vec2) -> tw.Vec2:
        """The direction in which to walk."""
        if self.is_clear(start, goal, GIRTH):
            return (goal - start).normalized()
        steps, (x, y) = steps_to(self, tile_at(goal)), tile_at(start)
        onward = [(x + dx, y + dy) for dx, dy in AROUND if {(x + dx, y + dy), (x + dx, y), (x, y + dy)} <= self.ground]
        best = min(onward, key=lambda tile: steps.get(tile, math.inf), default=(x, y))
        return (middle_of(best) - start).normalized()


@functools.lru_cache(maxsize=64)
def steps_to(floor: Floor, goal: Tile) -> dict[Tile, int]:
    """How far each tile is from the goal, on foot."""
    steps, frontier = {goal: 0}, deque([goal])
    while frontier:
        x, y = here = frontier.popleft()
        for dx, dy in SIDES:
            if (tile := (x + dx, y + dy)) in floor.ground and tile not in steps:
                steps[tile] = steps[here] + 1
                frontier.append(tile)
    return steps
