"""Points in centimetres, and headings in degrees: 0 faces -y, as clips do, and 90 faces +x."""

import math
from collections.abc import Callable, Iterable

from tickwire.errors import FieldError

Point = tuple[float, float]
IsBlocked = Callable[[float, float], bool]
"""The game's terrain: whether nothing can stand at (x, y)."""

REACH_CM = 2**31
"""Coordinates are 32-bit on the wire."""


def as_point(name: str, value: Iterable[float]) -> Point:
    try:
        x, y = value
        if -REACH_CM <= x < REACH_CM and -REACH_CM <= y < REACH_CM:
            return float(x), float(y)
    except (TypeError, ValueError):
        pass
    raise FieldError(f"{name} must be two finite numbers (x, y) that fit in 32 bits, not {value!r}")


def as_heading(name: str, value: float) -> float:
    try:
        if math.isfinite(value):
            return float(value) % 360
    except TypeError:
        pass
    raise FieldError(f"{name} must be a finite number of degrees, not {value!r}")


def whole(point: Point) -> Point:
    """To the nearest centimetre, as it travels."""
    return float(math.floor(point[0] + 0.5)), float(math.floor(point[1] + 0.5))


def heading_to(start: Point, end: Point) -> float:
    return math.degrees(math.atan2(end[0] - start[0], start[1] - end[1])) % 360


def ahead(start: Point, heading: float, distance_cm: float) -> Point:
    angle = math.radians(heading)
    return start[0] + math.sin(angle) * distance_cm, start[1] - math.cos(angle) * distance_cm


def between(start: Point, end: Point, share: float) -> Point:
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share


def capped(vector: Point, most: float) -> Point:
    length = math.hypot(*vector)
    return vector if length <= most else between((0.0, 0.0), vector, most / length)


def is_clear(start: Point, end: Point, is_blocked: IsBlocked, probes: int) -> bool:
    """Tests evenly spaced points after `start`, the last of which is `end`."""
    return not any(is_blocked(*between(start, end, step / probes)) for step in range(1, probes + 1))


def is_among(point: Point, others: Iterable[Point], leeway_cm: float) -> bool:
    """Whether it is in their convex hull, as seen from 16 directions."""
    offsets = [(x - point[0], y - point[1]) for x, y in others]
    return all(any(x * east + y * north >= -leeway_cm for x, y in offsets) for east, north in _COMPASS)


_COMPASS = [ahead((0.0, 0.0), step * 22.5, 1) for step in range(16)]
