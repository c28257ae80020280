"""Whether a client could host.

Hosting is a loop: a follower's input goes down to the host, the host runs a frame, and the new state comes back up.
Every client, host or not, runs the same loop with nothing in it. It sends a *beat*, the server sends an *answer* with
its time, and the next beat gives that time back. So a client is known to be unfit before it is chosen, and known to
have recovered without being tried. There are three signs:

- **Silence.** No beat has come.
- **Lag.** The newest time that has come back is old. That is so for long frames, a long link, and a queue or a
  blackout in either direction. One hitch is forgiven, since only the time spent lagging adds up.
- **Loss.** Beats or answers are missing by their numbers. The connection's own figure takes seconds to move, and does
  not say in which direction.

Times here are the server's `time_s`, but for the `Heart`'s `now`.
"""

from __future__ import annotations

import math

from tickwire.authority.settings import Settings
from tickwire.authority.wire import Answer, Beat

BEATS_PER_QUIET = 8
HURRIED_BEAT_S = 0.015
HURRY_S = 2.0
"""Telling heavy loss from light takes some 40 beats. So a host that has missed one beats faster for this long."""

MAX_LAGGED_S = 0.55
LAG_RECOVERY = 0.25
"""A second without lag makes up for this much with it."""

# A cumulative sum test. Each arrival takes 1 off the sum, and each gap adds to it. A long gap weighs less than as many
# short ones, because a radio loses datagrams in runs. At 50% loss the limit is passed after a median of 38 messages,
# and 99.5% of the time within 81. At 10%, in runs of up to three on average, about once in 500,000.
GAP_COST, LONGEST_GAP, MAX_SUSPICION = 3.5, 8, 24.0
FIRST_SUSPICION = 10.0
"""What a newcomer has to work off."""

MAX_BENCH_DOUBLINGS = 4
FORGIVEN_S = 120.0


class Heart:
    """On a client."""

    def __init__(self, settings: Settings) -> None:
        self._interval_s = settings.quiet_s / BEATS_PER_QUIET
        self._beats = self._answers = 0
        self._newest = Answer(0, 0.0, 0)
        self._beat_at = self._began_at = self._missed_at = -math.inf

    def handle_answer(self, answer: Answer, now: float) -> None:
        self._answers += 1
        if answer.beat > self._newest.beat + 1:
            self._missed_at = now
        if answer.number > self._newest.number:
            self._newest = answer

    def begin(self, now: float) -> None:
        """A map has loaded. Beat fast for a moment, so that the server can soon tell."""
        self._began_at = now

    def poll_beat(self, tick: int, is_host: bool, now: float) -> Beat | None:
        is_new = now - self._began_at < HURRY_S / 2
        hurried = is_new or (is_host and now - self._missed_at < HURRY_S)
        if now - self._beat_at < (HURRIED_BEAT_S if hurried else self._interval_s):
            return None
        self._beats, self._beat_at = self._beats + 1, now
        return Beat(self._beats, tick, self._answers, self._newest.number, self._newest.time_s)


class LossWatch:
    """For one direction."""

    def __init__(self) -> None:
        self.suspicion = FIRST_SUSPICION
        self.arrived = self.newest = 0

    def update(self, arrived: int, newest: int) -> None:
        """So many have arrived by now, and that is the highest number among them."""
        came = arrived - self.arrived
        missed = newest - self.newest - came
        self.arrived, self.newest = arrived, newest
        change: float = -came
        if missed > 0:
            change += GAP_COST + min(missed, LONGEST_GAP) - 1
        elif missed < 0:  # One that was taken for lost had only been overtaken.
            change -= GAP_COST - 1
        self.suspicion = min(max(self.suspicion + change, 0.0), 2 * MAX_SUSPICION)


class Fitness:
    """On the server, for one client."""

    def __init__(self, settings: Settings, tick_s: float, now: float) -> None:
        self.is_fit = False
        self._settings, self._tick_s = settings, tick_s
        self._up, self._down = LossWatch(), LossWatch()
        self._heard_at = self._current_at = now
        self._lagged_s = 0.0
        self._benched_until = self._failed_at = -math.inf
        self._doublings = 0

    def handle_beat(self, beat: Beat, now: float) -> Answer:
        number, tick, answers, newest_answer, answered_at_s = beat
        up = self._up
        if number > up.newest:
            self._down.update(answers, newest_answer)
            self._current_at = max(self._current_at, min(answered_at_s, tick * self._tick_s, now))
        up.update(up.arrived + 1, max(up.newest, number))
        self._heard_at = now
        return Answer(up.arrived, now, number)

    def pardon(self) -> None:
        """The server has stood still, and what it dropped of the backlog is no sign of a lossy link."""
        self._up.suspicion = min(self._up.suspicion, FIRST_SUSPICION)

    def excuse(self, now: float) -> None:
        """It is loading a map, so nothing is expected of it. Afterwards it has to show again how it runs."""
        self.is_fit, self._heard_at, self._current_at = False, now, now
        self._up.suspicion = max(self._up.suspicion, FIRST_SUSPICION)

    def judge(self, now: float, dt: float) -> str | None:
        """Bring `is_fit` up to date, and return what is wrong at this moment, if anything.

        `dt` counts only the ticks that the server ran, so that a stall of its own is not held against its clients.
        """
        quiet_s = self._settings.quiet_s
        if now - self._current_at > quiet_s:
            self._lagged_s = min(self._lagged_s + dt, MAX_LAGGED_S)
        elif self._lagged_s:
            self._lagged_s = max(self._lagged_s - dt * LAG_RECOVERY, 0.0)
        if now - self._heard_at > quiet_s + quiet_s / BEATS_PER_QUIET:
            fault = "silent"
        elif self._lagged_s >= MAX_LAGGED_S:
            fault = "lagging"
        elif self._up.suspicion > MAX_SUSPICION or self._down.suspicion > MAX_SUSPICION:
            fault = "lossy"
        else:
            if not self.is_fit and now >= self._benched_until:
                self.is_fit = not (self._lagged_s or self._up.suspicion or self._down.suspicion)
            return None
        self._bench(now)
        return fault

    def fail(self, now: float) -> None:
        """It has let its followers down. One that does so again and again waits longer each time."""
        is_repeat = now - self._failed_at < FORGIVEN_S
        self._doublings, self._failed_at = min(self._doublings + 1, MAX_BENCH_DOUBLINGS) if is_repeat else 0, now
        self._bench(now)

    def _bench(self, now: float) -> None:
        doublings = self._doublings if now - self._failed_at < FORGIVEN_S else 0
        self.is_fit, self._benched_until = False, now + self._settings.bench_s * 2**doublings
