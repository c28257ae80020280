"""Where a walker has been drawn lately, for `world.rewind`."""

from collections import deque

from tickwire.motion.geometry import Point, between


class Track:
    """Keeps a point for each change, so a walker that stands costs nothing."""

    def __init__(self, time_ms: float, position: Point, tick_ms: float, keep_ms: float) -> None:
        self._tick_ms, self._keep_ms = tick_ms, keep_ms
        self._points = deque([(time_ms, position)])

    def add(self, time_ms: float, position: Point, jumped: bool) -> None:
        points = self._points
        former = points[-1][1]
        if position == former:
            return
        if jumped:
            points.append((time_ms, former))
        points.append((time_ms, position))
        while points[1][0] < time_ms - self._keep_ms:
            points.popleft()

    def at(self, time_ms: float) -> Point:
        later: tuple[float, Point] | None = None
        for point in reversed(self._points):
            if point[0] <= time_ms:
                break
            later = point
        if later is None or later is point:
            return point[1]
        # After a rest, the step began a tick before it ended.
        began_ms = max(point[0], later[0] - self._tick_ms)
        return between(point[1], later[1], max(0.0, time_ms - began_ms) / (later[0] - began_ms))

    def forget(self) -> None:
        self._points = deque([self._points[-1]])
