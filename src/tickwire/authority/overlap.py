"""Whether two bodies are inside each other. The server steps no engine for hosted bodies, so it has no contacts."""

import math

from tickwire.physics import BodyState, Box, Sphere
from tickwire.physics.state import axes
from tickwire.schema import Vec3

Shape = Box | Sphere
_PARALLEL = 1e-6


def overlaps(first: Shape, first_at: BodyState, second: Shape, second_at: BodyState, depth: float) -> bool:
    """By more than `depth`, along every axis that could separate them."""
    if math.dist(first_at.position, second_at.position) > first.radius + second.radius - depth:
        return False
    offset = second_at.position - first_at.position
    mine, theirs = axes(first_at.rotation), axes(second_at.rotation)
    for axis in (offset, *mine, *theirs, *(a.cross(b) for a in mine for b in theirs)):
        if (length := axis.length()) > _PARALLEL:
            unit = axis / length
            if abs(offset.dot(unit)) > reach_along(first, mine, unit) + reach_along(second, theirs, unit) - depth:
                return False
    return True


def gap_between(first: Shape, first_at: BodyState, second: Shape, second_at: BodyState) -> tuple[float, Vec3]:
    """The widest gap along an axis that could separate them, and that axis, from the first towards the second."""
    offset = second_at.position - first_at.position
    mine, theirs = axes(first_at.rotation), axes(second_at.rotation)
    if isinstance(first, Box) and isinstance(second, Box):
        candidates = [*mine, *theirs, *(a.cross(b) for a in mine for b in theirs)]
    elif isinstance(first, Box):
        candidates = [_beyond(first, mine, offset), *mine]
    elif isinstance(second, Box):
        candidates = [_beyond(second, theirs, offset), *theirs]
    else:
        candidates = [offset, mine[0]]
    units = [axis.normalized() for axis in candidates if axis.length() > _PARALLEL]
    gaps = [abs(offset.dot(u)) - reach_along(first, mine, u) - reach_along(second, theirs, u) for u in units]
    unit = units[gaps.index(max(gaps))]
    return max(gaps), unit if offset.dot(unit) >= 0 else -unit


def _beyond(box: Box, frame: tuple[Vec3, Vec3, Vec3], offset: Vec3) -> Vec3:
    """From the nearest point of a box to a point at `offset` from its centre."""
    for size, axis in zip((box.length, box.height, box.width), frame, strict=True):
        offset -= axis * min(max(offset.dot(axis), -size / 2), size / 2)
    return offset


def reach_along(shape: Shape, frame: tuple[Vec3, Vec3, Vec3], direction: Vec3) -> float:
    if isinstance(shape, Sphere):
        return shape.radius
    sizes = shape.length, shape.height, shape.width
    return sum(size * abs(axis.dot(direction)) for size, axis in zip(sizes, frame, strict=True)) / 2
