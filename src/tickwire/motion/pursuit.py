"""How a character is drawn after news that it is not where it was thought to be: it walks there."""

import math

from tickwire.motion.geometry import Point
from tickwire.motion.walking import Glide, Walk
from tickwire.schema import Vec2

DAWDLE = 0.5
"""The share of its pace at which a character that is drawn ahead of itself goes on."""


def pursue(drawn: Point, true: Point, walk: Walk | Glide | None, walked_cm: float, most_cm: float) -> Point:
    """One frame's step, of at most `most_cm`, towards a true position that `walk` has just moved by `walked_cm`."""
    start = Vec2(drawn)
    goal = Vec2(true)
    if walk is not None:
        forward, left_cm = walk.way_on(true)
        ahead_cm = (start - goal).dot(forward)
        if ahead_cm > 0:
            # Turning round to meet it would be for nothing, since it is coming this way.
            goal += forward * max(ahead_cm, min(ahead_cm + DAWDLE * walked_cm, left_cm))
    distance_cm = math.dist(start, goal)
    x, y = goal if distance_cm <= most_cm else start.lerp(goal, most_cm / distance_cm)
    return x, y
