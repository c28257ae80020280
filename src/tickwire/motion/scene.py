"""What the characters of a stage share."""

import math
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from random import Random

from tickwire.motion.clips import Clips
from tickwire.motion.commands import Command
from tickwire.motion.events import Event
from tickwire.motion.geometry import IsBlocked, Point, ahead, between, whole
from tickwire.motion.settings import Settings

EVENTS_KEPT = 65_536
"""If nobody collects a stage's events, the oldest make room."""
MOST_STRIDES = 4096
"""A way that is longer than this many is tested in longer ones."""
WAY_OUT_STRIDES, WAY_OUT_HEADINGS = 100, (0, 90, 180, 270, 45, 135, 225, 315)
"""How far, and which ways, open ground is looked for from inside terrain."""


@dataclass(slots=True)
class Counts:
    """Commands and corrections that did not take the usual course."""

    ignored: int = 0
    """For an unknown id, or a command for the local player."""
    overflowed: int = 0
    discarded: int = 0
    stale_corrections: int = 0


@dataclass(slots=True)
class Scene:
    settings: Settings
    models: Mapping[str, Clips]
    is_blocked: IsBlocked | None
    random: Random
    now_ms: float
    counts: Counts = field(default_factory=Counts)
    events: deque[Event] = field(default_factory=lambda: deque(maxlen=EVENTS_KEPT))
    prepare: Callable[[Command], Command] | None = None

    def is_solid(self, point: Point) -> bool:
        return self.is_blocked is not None and self.is_blocked(*point)

    def is_open(self, start: Point, end: Point) -> bool:
        return self.open_share(start, end) == 1

    def open_share(self, start: Point, end: Point) -> float:
        """How much of the straight way a player can walk."""
        if self.is_blocked is not None:
            steps = self.strides(start, end)
            for step in range(1, steps + 1):
                if self.is_blocked(*between(start, end, step / steps)):
                    return (step - 1) / steps
        return 1.0

    def short_of(self, start: Point, end: Point) -> Point:
        """Where something that is pushed along the straight way stops: at `end`, or within a centimetre of terrain."""
        share = self.open_share(start, end)
        if share == 1:
            return end
        near, far = between(start, end, share), between(start, end, share + 1 / self.strides(start, end))
        while math.dist(near, far) > 0.5:
            middle = between(near, far, 0.5)
            near, far = (near, middle) if self.is_solid(middle) else (middle, far)
        return near

    def snap(self, point: Point) -> Point:
        """To whole centimetres, as it travels, but away from terrain that rounding would put it in."""
        nearest = whole(point)
        if nearest == point or not self.is_solid(nearest):
            return nearest
        around = [(nearest[0] + x, nearest[1] + y) for x in (-1, 0, 1) for y in (-1, 0, 1)]
        around.sort(key=lambda each: math.dist(each, point))
        return next((each for each in around if not self.is_solid(each)), nearest)

    def way_out(self, point: Point) -> Point:
        """The nearest open ground. If there is none near, the point itself."""
        if self.is_solid(point):
            for step in range(1, WAY_OUT_STRIDES + 1):
                for heading in WAY_OUT_HEADINGS:
                    if not self.is_solid(found := whole(ahead(point, heading, step * self.settings.stride_cm))):
                        return found
        return point

    def strides(self, start: Point, end: Point) -> int:
        """At how many points that way is tested."""
        if self.is_blocked is None:
            return 0
        return min(math.ceil(math.dist(start, end) / self.settings.stride_cm), MOST_STRIDES)
