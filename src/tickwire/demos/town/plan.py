"""The town's ground plan, in centimetres."""

import math
from random import Random
from typing import NamedTuple

from tickwire.motion.geometry import Point, is_clear


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    def holds(self, x: float, y: float, margin: float = 0) -> bool:
        return -margin <= x - self.x <= self.width + margin and -margin <= y - self.y <= self.height + margin


TOWN = Box(0, 0, 5600, 3500)
SQUARE = Box(1250, 950, 2200, 1700)
YARD = Box(3900, 560, 1560, 2480)
STREETS = (Box(60, 1560, 3900, 480), Box(2130, 160, 440, 3280), SQUARE)
GARDENS = (Box(120, 1130, 1050, 380), Box(120, 2100, 1050, 420))
FOUNTAIN, FOUNTAIN_RADIUS = (2350.0, 1800.0), 210.0
HOUSES = (
    Box(130, 620, 480, 440),
    Box(690, 560, 460, 500),
    Box(1290, 380, 720, 490),
    Box(2690, 330, 460, 540),
    Box(3220, 430, 500, 440),
    Box(130, 2600, 520, 430),
    Box(730, 2620, 420, 400),
    Box(1380, 2760, 620, 480),
    Box(2700, 2770, 440, 440),
    Box(3220, 2740, 500, 500),
)
STALLS = (Box(1380, 1040, 260, 170), Box(1720, 1040, 260, 170), Box(2720, 2370, 260, 170), Box(3060, 2370, 260, 170))
BODY_CM = 25


class Plan:
    def is_blocked(self, x: float, y: float) -> bool:
        return (
            not TOWN.holds(x, y, -BODY_CM)
            or math.dist((x, y), FOUNTAIN) < FOUNTAIN_RADIUS + BODY_CM
            or any(box.holds(x, y, BODY_CM) for box in HOUSES + STALLS)
        )

    def is_open(self, start: Point, end: Point) -> bool:
        return is_clear(start, end, self.is_blocked, math.ceil(math.dist(start, end) / 40))

    def spot(self, random: Random, areas: tuple[Box, ...]) -> Point:
        """A free point in one of the areas."""
        while True:
            (box,) = random.choices(areas, [box.width * box.height for box in areas])
            x, y = box.x + random.uniform(50, box.width - 50), box.y + random.uniform(50, box.height - 50)
            if not self.is_blocked(x, y):
                return x, y
