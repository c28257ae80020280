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
            if abs(offset.dot(unit)) > _reach(first, mine, unit) + _reach(second, theirs, unit) - depth:
                return False
    return True


def _reach(shape: Shape, frame: tuple[Vec3, Vec3, Vec3], direction: Vec3) -> float:
    if isinstance(shape, Sphere):
        return shape.radius
    sizes = shape.length, shape.height, shape.width
    return sum(size * abs(axis.dot(direction)) for size, axis in zip(sizes, frame, strict=True)) / 2
