"""Where a walker has been drawn lately, for `world.rewind`."""

import itertools
from collections import defaultdict, deque
from typing import NamedTuple

from tickwire.motion.geometry import Point, between, capped, is_among

LEEWAY_CM = 10
"""A track has a point a tick, so it cuts corners."""


class Course(NamedTuple):
    """Where one piece of news sent the walker. A viewer who misses the next piece draws it going on that way."""

    time_ms: float
    start: Point
    way: Point
    speed_cm_s: float
    jumps: int

    def at(self, time_ms: float) -> Point:
        x, y = capped(self.way, self.speed_cm_s * max(0.0, time_ms - self.time_ms) / 1000)
        return self.start[0] + x, self.start[1] + y


class Track:
    """Keeps a point for each change, so a walker that stands costs nothing."""

    def __init__(self, time_ms: float, position: Point, tick_ms: float, keep_ms: float) -> None:
        self._tick_ms, self._keep_ms = tick_ms, keep_ms
        self._points = deque([(time_ms, position, 0)])
        """Each with the number of jumps before it."""
        self.newest = position
        self._courses: deque[Course] = deque(maxlen=64)

    def add(self, time_ms: float, position: Point, jumps: int) -> None:
        points, self.newest = self._points, position
        _, former, former_jumps = points[-1]
        if position == former and jumps == former_jumps:
            return
        if jumps != former_jumps:
            points.append((time_ms, former, former_jumps))
        points.append((time_ms, position, jumps))
        while points[1][0] < time_ms - self._keep_ms:
            points.popleft()

    def add_course(self, course: Course) -> None:
        courses = self._courses
        courses.append(course)
        while len(courses) > 1 and courses[1].time_ms < course.time_ms - self._keep_ms:
            courses.popleft()

    def at(self, time_ms: float) -> Point:
        later: tuple[float, Point, int] | None = None
        for point in reversed(self._points):
            if point[0] <= time_ms:
                break
            later = point
        if later is None or later is point:
            return point[1]
        # After a rest, the step began a tick before it ended.
        began_ms = max(point[0], later[0] - self._tick_ms)
        return between(point[1], later[1], max(0.0, time_ms - began_ms) / (later[0] - began_ms))

    def could_show(self, place: Point, view_ms: float, oldest_ms: float) -> bool:
        """Whether a viewer with late news could have drawn it there: among the places where it was, or was heading."""
        places: defaultdict[int, list[Point]] = defaultdict(list)
        """By the number of jumps, because it is never drawn between the two ends of one."""
        for time_ms, point, jumps in reversed(self._points):
            places[jumps].append(point)
            if time_ms <= oldest_ms:
                break
        for course, following in itertools.pairwise([*self._courses, None]):
            if course and (following is None or following.time_ms > oldest_ms):
                places[course.jumps] += course.at(max(oldest_ms, course.time_ms)), course.at(view_ms)
        return any(is_among(place, points, LEEWAY_CM) for points in places.values())

    def forget(self) -> None:
        self._points = deque([self._points[-1]])
        self._courses.clear()
