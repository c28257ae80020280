"""The server's side of sending: could the player have got there?"""

import math

from tickwire.motion.geometry import Point
from tickwire.motion.settings import Settings


class SpeedCheck:
    """Gives one player distance to spend as time passes.

    Time is taken from the reports, so that a burst after a stalled link is judged by when it was sent.
    It can neither go back nor pass the server's clock, so a fast clock earns nothing. Times do not wrap here.
    """

    def __init__(self, settings: Settings, position: Point, pace_cm_s: float, now_ms: float) -> None:
        self.position = position
        """The last one that was accepted."""
        self._settings = settings
        self.time_ms = now_ms
        """When the last report is taken to have been sent."""
        self._moving = False
        self._credit_cm = settings.speed_slack_cm
        self._pace_cm_s = pace_cm_s
        self._former_cm_s, self._former_until_ms = 0.0, now_ms

    def set_pace(self, pace_cm_s: float, now_ms: float) -> None:
        """A slower pace only counts once the player has had time to hear of it."""
        if pace_cm_s < self._pace_cm_s:
            self._former_cm_s = self._allowed_cm_s(now_ms)
            self._former_until_ms = now_ms + self._settings.slow_notice_ms
        self._pace_cm_s = pace_cm_s

    def place(self, position: Point) -> None:
        """The server has put the player there."""
        self.position, self._moving = position, False

    def accept(self, position: Point, moving: bool, time_ms: float, now_ms: float) -> bool:
        settings = self._settings
        oldest_ms = now_ms - settings.report_age_ms
        start_ms = max(self.time_ms, oldest_ms)
        self.time_ms = min(max(time_ms, start_ms), now_ms)
        earned_cm = self._allowed_cm_s(start_ms) * settings.speed_tolerance * (self.time_ms - start_ms) / 1000
        credit_cm = self._credit_cm + earned_cm
        if not self._moving:
            # Standing still saves nothing up for a jump.
            credit_cm = min(credit_cm, settings.speed_slack_cm)
        distance_cm = math.dist(self.position, position)
        accepted = distance_cm <= credit_cm
        if accepted:
            self.position, self._moving = position, moving
            credit_cm -= distance_cm
        self._credit_cm = min(credit_cm, settings.speed_slack_cm)
        return accepted

    def _allowed_cm_s(self, time_ms: float) -> float:
        return max(self._pace_cm_s, self._former_cm_s if time_ms < self._former_until_ms else 0.0)
