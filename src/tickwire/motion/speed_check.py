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
        self.outage_ms = 0.0
        """How much older than `report_age_ms` a report may be, because the link is known to have been down."""
        self.excused = False
        """Whether a refused report is honest if it was only held up, or sent before news of a slower pace arrived."""
        self._claimed_ms = now_ms
        self._moving = False
        self._credit_cm = settings.speed_slack_cm
        self._pace_cm_s = self._unheard_cm_s = pace_cm_s
        """The second is the highest pace since the last correction, which a player must hear of to go on."""
        self._former_cm_s, self._former_until_ms = 0.0, now_ms

    def set_pace(self, pace_cm_s: float, now_ms: float) -> None:
        """A slower pace only counts once the player has had time to hear of it."""
        if pace_cm_s < self._pace_cm_s:
            self._former_cm_s = self._allowed_cm_s(now_ms)
            self._former_until_ms = now_ms + self._settings.slow_notice_ms
        self._pace_cm_s, self._unheard_cm_s = pace_cm_s, max(self._unheard_cm_s, pace_cm_s)

    def place(self, position: Point) -> None:
        """The server has put the player there."""
        self.position, self._moving, self._unheard_cm_s = position, False, self._pace_cm_s

    def accept(self, position: Point, moving: bool, time_ms: float, now_ms: float) -> bool:
        settings, slack_cm = self._settings, self._settings.speed_slack_cm
        start_ms = max(self.time_ms, now_ms - settings.report_age_ms - self.outage_ms)
        self.time_ms = min(max(time_ms, start_ms), now_ms)
        earned_cm = self.most_cm_s(start_ms) * (self.time_ms - start_ms) / 1000
        claimed_ms = min(max(time_ms, self._claimed_ms), now_ms)
        claimed_cm = self._unheard_cm_s * settings.speed_tolerance * (claimed_ms - self._claimed_ms) / 1000
        self._claimed_ms = claimed_ms
        credit_cm, excuse_cm = self._credit_cm + earned_cm, self._credit_cm + claimed_cm
        if not self._moving:
            # Standing still saves nothing up for a jump.
            credit_cm = excuse_cm = min(credit_cm, slack_cm)
        distance_cm = math.dist(self.position, position)
        accepted = distance_cm <= credit_cm
        # A centimetre or two is rounding, for a player whose slack is already spent.
        self.excused = not accepted and self._moving and claimed_cm > earned_cm and distance_cm <= excuse_cm + 2
        if accepted:
            self.position, self._moving = position, moving
            credit_cm -= distance_cm
        # A controller may take a long frame's step only after the report that ends it, so that much is kept once.
        kept_cm = max(0.0, earned_cm - distance_cm * settings.speed_tolerance) if accepted else 0.0
        self._credit_cm = min(credit_cm, slack_cm + kept_cm)
        return accepted

    def most_cm_s(self, time_ms: float) -> float:
        """The highest pace that passes at that time."""
        return self._allowed_cm_s(time_ms) * self._settings.speed_tolerance

    def _allowed_cm_s(self, time_ms: float) -> float:
        return max(self._pace_cm_s, self._former_cm_s if time_ms < self._former_until_ms else 0.0)
