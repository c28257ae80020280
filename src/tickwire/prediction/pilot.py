"""One player's inputs on the server: buffered until their tick, and repeated when they are missing."""

from __future__ import annotations

import math
from collections import deque
from typing import NamedTuple

from tickwire.prediction.deferred import Deferred
from tickwire.prediction.presses import Presses
from tickwire.prediction.stalls import Stalls
from tickwire.prediction.step_lag import StepLags
from tickwire.prediction.wire import Lag
from tickwire.schema import Input

REPORT_INTERVAL_S = 0.25


class LatePress(NamedTuple):
    """An input with a press, whose own tick has passed."""

    tick: int
    controls: Input
    lag: Lag


class Pilot:
    def __init__(self, tick: int, repeat_ticks: float, bridge_ticks: int, patience_ticks: int) -> None:
        self._repeat_ticks, self._bridge_ticks, self._patience_ticks = repeat_ticks, bridge_ticks, patience_ticks
        self.applied = tick
        """The last tick for which the pawn was simulated."""
        self.newest = 0
        """The newest tick received."""
        self.used = 0
        """The tick of the input in force."""
        self._lag = Lag()
        self._late_lag: Lag | None = None
        """In place of that, for the one tick that a late press takes."""
        self.glance: float | None = None
        """The tick on the player's screen when they made the calls that run in this tick."""
        self.predicted_glance: float | None = None
        """The same for the actors that they predict."""
        self.step_lags, self.stalls = StepLags(), Stalls()
        self.life: object = None
        """Which pawn it drove last, and how often that had teleported."""
        self.missed = self.late = 0
        self.overdue_ticks = 0
        """For how long inputs have been missing while something is held. A client that holds nothing may be silent."""
        self._buffer: dict[int, tuple[Input, Lag]] = {}
        self._seen = 0
        """Bit n is set if the input n ticks before `newest` has arrived."""
        self._held: Input | None = None
        self._held_since = tick
        self._is_bridging = False
        """Whether what is held was made before a pause, in which the player may have let go."""
        self._late_presses: deque[LatePress] = deque(maxlen=patience_ticks)
        self._deferred = Deferred(patience_ticks)
        self._cut_at = 0
        self._tightest: tuple[int, float] | None = None
        self._reported_at = -math.inf

    @property
    def lag(self) -> Lag:
        """How many ticks behind `applied` the player's view was."""
        return self._lag if self._late_lag is None else self._late_lag

    @property
    def is_behind(self) -> bool:
        """Whether something that was meant for a tick up to `applied` is still to happen."""
        return bool(self._late_presses or self._deferred.entries)

    def is_new(self, tick: int) -> bool:
        age = self.newest - tick
        return age < 0 or (age <= self._patience_ticks and not self._seen >> age & 1)

    def add(self, tick: int, controls: Input, lag: Lag, presses: Presses) -> None:
        """The tick must be new."""
        if tick > self.newest:
            self._seen = (
                self._seen << min(tick - self.newest, self._patience_ticks + 1) & (2 << self._patience_ticks) - 1
            )
            self.newest = tick
        self._seen |= 1 << self.newest - tick
        if tick > self.applied:
            self._buffer[tick] = controls, lag
        else:
            self.late += 1
            self._carry(tick, controls, lag, presses)

    def _carry(self, tick: int, controls: Input, lag: Lag, presses: Presses) -> None:
        """Make what can be made of an input whose tick has passed."""
        if tick <= self._cut_at:
            return
        if tick < self._deferred.pause.stop:
            if tick in self._deferred.pause or presses.of(controls):
                self._deferred.add(tick, controls, lag)
            return
        if presses.of(controls):
            self._late_presses.append(LatePress(tick, controls, lag))
        if tick > self.used:
            self._hold(tick, presses.released(controls), lag)

    def note_arrival(self, tick: int, arrived: float) -> None:
        if self._tightest is None or arrived - tick > self._tightest[1] - self._tightest[0]:
            self._tightest = tick, arrived

    def report(self, now: float) -> tuple[int, float] | None:
        if self._tightest is None or now - self._reported_at < REPORT_INTERVAL_S:
            return None
        tightest, self._tightest, self._reported_at = self._tightest, None, now
        return tightest

    def _hold(self, tick: int, controls: Input, lag: Lag) -> None:
        self._held, self._held_since, self.used, self._lag = controls, self.applied, tick, lag
        self._is_bridging, self._late_lag = False, None

    def steer(self, controls: Input) -> None:
        """For a stand-in, whose controls hold until they are changed."""
        self._repeat_ticks = math.inf
        self.newest = self.applied + 1
        self._buffer[self.newest] = controls, Lag()

    def let_go(self) -> None:
        self._held = None
        self._buffer.clear()
        self._late_presses.clear()
        self._deferred.entries.clear()

    def cut(self) -> None:
        """The pawn is another, or elsewhere. What was meant for earlier ticks is neither repeated nor made up for."""
        self._cut_at = self.applied
        self._late_presses.clear()
        self._deferred.entries.clear()
        if self._repeat_ticks != math.inf:
            self._held = None

    def skip_to(self, tick: int, presses: Presses | None) -> None:
        """Pass over ticks that the server skipped, whose presses still count; or, with None, ticks without a pawn."""
        self.applied = max(self.applied, tick)
        for passed in sorted(buffered for buffered in self._buffer if buffered <= tick):
            controls, lag = self._buffer.pop(passed)
            if presses is not None and type(controls) is presses.kind.cls:
                self._carry(passed, controls, lag, presses)
        if presses is None:  # A client sends nothing without a pawn, so a release would go unheard.
            self.cut()

    def sit_out(self, tick: int) -> None:
        """Pass over paused ticks. Inputs for them wait, as a stand-in's controls do, but nothing stays held."""
        first, self.applied = self.applied + 1, max(self.applied, tick)
        if self._repeat_ticks == math.inf:
            if (waiting := self._buffer.pop(self.newest, None)) is not None:
                self.steer(waiting[0])
            return
        self._held = None
        self._deferred.sit_out(first, self.applied)
        for passed in sorted(buffered for buffered in self._buffer if buffered <= tick):
            self._deferred.add(passed, *self._buffer.pop(passed))
        for _ in range(len(self._late_presses)):  # They grow no older in a pause.
            late = self._late_presses.popleft()
            self._late_presses.append(late._replace(tick=late.tick + self.applied + 1 - first))

    def take(self, presses: Presses) -> Input:
        """Advance `applied` by one, and give the controls for it."""
        self.applied = tick = self.applied + 1
        cls, self._late_lag = presses.kind.cls, None
        entry = self._buffer.pop(tick, None)
        if self._is_bridging and tick - self._held_since > self._bridge_ticks:
            self._held = None
        overdue = entry is None and type(self._held) is cls and self._held != presses.neutral
        self.overdue_ticks = tick - self._held_since if overdue else 0
        if entry is not None and type(entry[0]) is cls:
            controls = entry[0]
            self._hold(tick, presses.released(controls), entry[1])
            for _, left_over, lag, _ in self._deferred.overtaken(tick) if self._deferred.entries else ():
                if type(left_over) is cls and presses.of(left_over):
                    self._late_presses.append(LatePress(tick, left_over, lag))
        elif (deferred := self._deferred.fill(tick)) is not None and type(deferred.controls) is cls:
            controls, self._lag = deferred.controls, deferred.lag
            if deferred.made_for > self.used:  # Its client goes on sending until a later input is confirmed.
                self._held, self._held_since, self._is_bridging = presses.released(controls), tick, True
        elif type(self._held) is cls and self._held is not None and tick - self._held_since <= self._repeat_ticks:
            controls = self._held
            self.missed += controls != presses.neutral
        else:
            controls = presses.neutral
        return self._make_up(controls, presses) if self._late_presses else controls

    def _make_up(self, present: Input, presses: Presses) -> Input:
        """Give this tick to a late press, whole: any of its fields may be the aim.

        It waits while the present input presses all that it does. Otherwise a field that is pressed in every tick would
        keep every input late from then on.
        """
        tick, pressed = self.applied, presses.of(present).keys()
        for _ in range(len(self._late_presses)):
            late = self._late_presses.popleft()
            if type(late.controls) is presses.kind.cls and tick - late.tick <= self._patience_ticks:
                self._late_presses.append(late)
        for at, late in enumerate(self._late_presses):
            if presses.of(late.controls).keys() - pressed:
                del self._late_presses[at]
                if pressed:
                    self._late_presses.append(LatePress(tick, present, self._lag))
                self._late_lag = late.lag.later(tick - late.tick)
                return late.controls
        return present
