"""What rests on a body, found by rays, so that it works for bodies that sleep or that this side does not simulate."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable
from typing import TypeVar

from tickwire.physics.engine import Body, Engine
from tickwire.physics.shapes import Box
from tickwire.physics.state import BodyState, axes
from tickwire.physics.twin import Twin

T = TypeVar("T", bound=Twin)

# On a slope, the way straight down to the ground is longer than a ball's radius.
_SLACK = 1.2
# How far towards a box's corners its rays start.
_SPREAD = 0.8


def riders_of(carrier: T, others: Iterable[T], engine: Engine) -> list[T]:
    """Those that rest on nothing but `carrier` and each other, on wheels or not."""
    carried: set[Body | None] = {carrier.body}
    waiting, grounds = (
        [other for other in others if other is not carrier and not other.kinematic],
        dict[T, set[Body | None]](),
    )
    reached = [carrier]
    for below in reached:
        for twin in [twin for twin in waiting if is_within_reach(twin, below)]:
            if twin not in grounds:
                grounds[twin] = {*twin.wheel_grounds(), *_under(twin, engine)}
            if grounds[twin] and grounds[twin] <= carried:
                waiting.remove(twin)
                carried.add(twin.body)
                reached.append(twin)
    return reached[1:]


def is_within_reach(twin: Twin, other: Twin) -> bool:
    """Whether the two are near enough for one to rest on the other."""
    return math.dist(twin.body.state.position, other.body.state.position) < (twin.reach + other.reach) * _SLACK


def _under(twin: Twin, engine: Engine) -> list[Body | None]:
    if not engine.gravity:
        return []
    down, shape, state = engine.gravity.normalized(), twin.shape, twin.body.state
    origins, depth = [state.position], shape.radius
    if isinstance(shape, Box):
        sizes = shape.length, shape.height, shape.width
        halves = [axis * (size / 2) for axis, size in zip(axes(state.rotation), sizes, strict=True)]
        depth = sum(abs(half.dot(down)) for half in halves)
        first, second, _ = sorted(halves, key=lambda half: abs(half.normalized().dot(down)))
        origins += [
            state.position + first * a + second * b for a, b in itertools.product((-_SPREAD, _SPREAD), repeat=2)
        ]
    return [hit.body for origin in origins if (hit := engine.cast_ray(origin, down, depth * _SLACK, twin.body))]


def moved_along(state: BodyState, old: BodyState, new: BodyState) -> BodyState:
    """`state`, as it is to a body that has gone from `old` to `new`."""
    turn = new.rotation * old.rotation.inverse()
    return BodyState(
        new.position + turn.rotate(state.position - old.position),
        turn * state.rotation,
        turn.rotate(state.velocity),
        turn.rotate(state.angular_velocity),
    )
