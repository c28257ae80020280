"""How a character is drawn after news that it is not where it was thought to be: it walks there, around terrain."""

import math
from typing import NamedTuple

from tickwire.motion.geometry import Point, ahead, between, heading_to
from tickwire.motion.scene import Scene
from tickwire.motion.walking import Glide, Walk
from tickwire.schema import Vec2

DAWDLE = 0.5
"""The share of its pace at which a character that is drawn ahead of itself goes on."""
MOST_WAYPOINTS = 16
SIDESTEPS = (30, -30, 60, -60)
"""In degrees. A way is tested a stride at a time, so one that passes may still clip a corner."""


def goal_of(drawn: Point, true: Point, walk: Walk | Glide | None, walked_cm: float) -> Point:
    """Where to make for in this frame, in which `walk` has moved the true position by `walked_cm`."""
    if walk is not None:
        forward, left_cm = walk.way_on(true)
        ahead_cm = (drawn[0] - true[0]) * forward[0] + (drawn[1] - true[1]) * forward[1]
        if ahead_cm > 0:
            # Turning round to meet it would be for nothing, since it is coming this way.
            along_cm = max(ahead_cm, min(ahead_cm + DAWDLE * walked_cm, left_cm))
            return true[0] + forward[0] * along_cm, true[1] + forward[1] * along_cm
    return true


def eased(scene: Scene, place: Point, offset: Vec2) -> Point:
    """Where to draw a character whose correction is fading. If it has walked on since, the offset may reach a wall."""
    drawn = place[0] + offset[0], place[1] + offset[1]
    return drawn if scene.is_solid(place) else scene.short_of(place, drawn)


class Waypoint(NamedTuple):
    point: Point
    is_reachable: bool
    """Whether the straight way to it is known to be right. Between a player's reports, others may have been skipped."""


class Trail:
    """The turns that the true position has taken and the picture has not. A short cut must be over open ground."""

    __slots__ = ("_scene", "_waypoints")

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._waypoints: list[Waypoint] = []

    def add(self, point: Point, was_walked: bool) -> None:
        if self._scene.is_blocked is not None:
            self._waypoints.append(Waypoint(point, was_walked))
            del self._waypoints[:-MOST_WAYPOINTS]

    def clear(self) -> None:
        self._waypoints.clear()

    def step(self, drawn: Point, goal: Point, true: Point, most_cm: float) -> Point | None:
        """One frame's step towards `goal`, of at most `most_cm`. None if no way there is known."""
        scene, waypoints = self._scene, self._waypoints
        distance_cm = math.dist(drawn, goal)
        if not waypoints:
            return goal if distance_cm <= most_cm else between(drawn, goal, most_cm / distance_cm)
        if distance_cm <= most_cm or self._leads_straight(drawn, goal) or scene.is_open(drawn, goal):
            # The goal moves on, and may be out of sight by the next frame.
            waypoints[:] = [Waypoint(true, True)]
            return self._towards(drawn, goal, most_cm)
        seen = next((at for at in reversed(range(len(waypoints))) if scene.is_open(drawn, waypoints[at].point)), None)
        if seen is None and not waypoints[0].is_reachable:
            return None
        point = waypoints[seen or 0].point
        step = self._towards(drawn, point, most_cm)
        waypoints[: (seen or 0) + 1] = [] if step == point else [Waypoint(point, True)]
        return step

    def _leads_straight(self, drawn: Point, goal: Point) -> bool:
        """Spares the tests of terrain for a picture that is only behind on the same line."""
        point, is_reachable = self._waypoints[0]
        detour_cm = math.dist(drawn, point) + math.dist(point, goal) - math.dist(drawn, goal)
        return is_reachable and len(self._waypoints) == 1 and detour_cm < 0.001

    def _towards(self, drawn: Point, point: Point, most_cm: float) -> Point:
        distance_cm = math.dist(drawn, point)
        if distance_cm <= most_cm:
            return point
        step, is_solid = between(drawn, point, most_cm / distance_cm), self._scene.is_solid
        if not is_solid(step) or is_solid(drawn):
            return step
        sidesteps = (ahead(drawn, heading_to(drawn, point) + turn, most_cm) for turn in SIDESTEPS)
        return next((each for each in sidesteps if not is_solid(each)), step)
