"""A client's copy of one body: its past, and what it does with each state that arrives."""

from __future__ import annotations

from typing import NamedTuple

from tickwire.errors import ConfigError
from tickwire.physics.actors import RigidBody
from tickwire.physics.drawing import Drawing
from tickwire.physics.engine import Body, Engine, wake
from tickwire.physics.modes import ErrorCorrection, Mode, Resimulation
from tickwire.physics.modes.corrector import Corrector, Timing
from tickwire.physics.modes.error_correction import ErrorCorrector
from tickwire.physics.modes.predictive_interpolation import Interpolator
from tickwire.physics.state import NO_DRIFT, BodyState, Push, axes
from tickwire.physics.twin import Snapshot, Twin
from tickwire.physics.vehicle.state import VehicleState

CATCH_UP_S = 0.5
"""The most that a body is run forward when it arrives or is placed."""
REST_PATIENCE_S = 0.2
"""How much longer than a round trip and an update the authority may take to confirm that a body has woken."""
DOZING = 0.02
"""A body that is awake this near to its resting place is left to fall asleep, so that a pile can do so together."""
DOZE_S = 0.75
"""A body that has only trembled about its resting place for this long is shown there, whatever the engine does."""
_TREMBLE, _TREMBLE_M_S, _SETTLE_S = 0.1, 0.3, 0.25


class Moment(NamedTuple):
    """What is the same for all of a client's bodies."""

    tick: int
    dt: float
    rtt_s: float
    history_ticks: int
    predicting: bool
    resumed_at: int
    """The first tick after the last pause. A state from before it is not as old as its tick says."""
    is_paused: bool


class Follower(Twin):
    def __init__(self, actor: RigidBody, engine: Engine, actors: dict[Body, RigidBody], dt: float) -> None:
        super().__init__(actor, engine, actors)
        self.history: dict[int, Snapshot] = {}
        """As each tick left it."""
        self.pushes: dict[int, Push] = {}
        self.base = 0
        """The tick of the last authoritative state in the history. A replay starts no earlier."""
        self.drawing = Drawing(self.body.state)
        self.owned_here = False
        self.wrong = False
        """Whether its past since `base` is known to be wrong, and waits for a replay."""
        self.bears_hosted = False
        """Whether a body that is hosted here rests on it or touches it. A replay would move it from under that one."""
        self.snaps = 0
        self._dt = dt
        self._heard: tuple[int, int] | None = None
        self._disturbed_s = self._dozed_s = 0.0
        self.shown_at_rest: BodyState | None = None
        self._rest: object = None
        """The last pair of local and heard states that were found to agree. Most bodies sleep most of the time."""
        self._asked: object = RigidBody.mode
        self._set_mode(RigidBody.mode)

    def _set_mode(self, mode: Mode) -> None:
        if not isinstance(mode, Mode):
            raise ConfigError(f"the mode of {self.actor!r} must be one of the three in tickwire.physics, not {mode!r}")
        self.mode = mode
        self._law = law = mode.fallback if isinstance(mode, Resimulation) else mode
        self._corrector: Corrector = (
            ErrorCorrector(law, self.body, self._dt)
            if isinstance(law, ErrorCorrection)
            else Interpolator(law, self.body, self._dt)
        )

    @property
    def state(self) -> BodyState:
        return self.shown_at_rest or self.body.state

    @property
    def resimulates(self) -> bool:
        return isinstance(self.mode, Resimulation) and not (self.hosted_here or self.bears_hosted)

    @property
    def target(self) -> BodyState | None:
        if self.resimulates and self._corrector.target is None:
            return self.actor.authoritative_state
        return self._corrector.target

    def start_over(self, now: Moment, catch_up_s: float) -> None:
        """After a skip: go back to the best state there is, to be run forward for at most `catch_up_s`."""
        if self.hosted_here or self.actor.id < 0:
            self._start_from(self.snapshot(), max(self.history), now, catch_up_s)
        else:
            self._start_from(self.authoritative(), self.actor.state_tick, now, catch_up_s)

    def shift(self, ticks: int) -> None:
        """After a pause: its past leads up to the present again."""
        self.history = {tick + ticks: snapshot for tick, snapshot in self.history.items()}
        self.pushes = {tick + ticks: push for tick, push in self.pushes.items()}
        self.base += ticks

    def listen(self, now: Moment) -> bool:
        """Act on the actor's fields, if they are new. True if it was put at an old state, and has to be run forward."""
        actor, before = self.actor, self._heard
        if (mode := actor.mode) is not self._asked and mode != self._asked:
            self._asked = mode
            self._set_mode(mode)
        self._heard = heard = actor.state_tick, self.teleports
        if heard != before or self.hosted_here:
            self.shown_at_rest, self._dozed_s = None, 0.0
        if self.refit() or before is None or before[1] != heard[1]:
            for other in filter(None, self.body.touching()):  # It may have been holding them up.
                wake(other)
            if self.hosted_here:  # The server sends again those that still count.
                self.pushes.clear()
                self.take_push()
            self._start_from(self.authoritative(), actor.state_tick if actor.id > 0 else now.tick, now, CATCH_UP_S)
            return True
        if now.is_paused:
            return False
        if self.hosted_here or (self.owned_here and not (self.resimulates or self._law.correct_owner)):
            self._corrector.release()
            self.wrong, self.drift = False, NO_DRIFT
        elif heard[0] != before[0] and heard[0] >= now.resumed_at:
            self._compare(actor.state_tick, now)
        # A sleeping body sends nothing, so silence is the only sign that a local bump never happened.
        elif self._disturbed_s > now.rtt_s + self.interval_ticks * now.dt + REST_PATIENCE_S:
            self._compare(now.tick - round(now.rtt_s / now.dt), now)
        return False

    def _start_from(self, truth: Snapshot, tick: int, now: Moment, catch_up_s: float) -> None:
        earliest = now.tick if truth.body.asleep or now.is_paused else now.tick - round(catch_up_s / now.dt)
        self.base = min(max(tick, earliest, now.resumed_at - 1), now.tick)
        self.history, self._disturbed_s, self.wrong = {self.base: truth}, 0.0, False
        self.restore(truth)
        self._set_mode(self.mode)

    def _compare(self, tick: int, now: Moment) -> None:
        truth, then, mode = self.authoritative(), self.history.get(tick), self.mode
        age_s, self._disturbed_s = (now.tick - tick) * now.dt, 0.0
        self.wrong = False
        if isinstance(mode, Resimulation) and self.resimulates and now.predicting and then and age_s <= mode.history_s:
            self._corrector.release()
            self.drift = NO_DRIFT
            self.base, self.history[tick] = tick, truth
            self.wrong = not mode.agrees(then.body.carried(age_s), truth.body.carried(age_s))
            return
        snaps = self._corrector.snaps
        on_wheels = all(vehicle and vehicle.on_all_wheels for vehicle in (truth.vehicle, self.vehicle))
        timing = Timing(age_s, now.rtt_s, self.interval_ticks * now.dt)
        self._corrector.aim(truth.body, timing, axes(self.body.state.rotation)[1] if on_wheels else None)
        self.snaps += self._corrector.snaps - snaps
        if self.vehicle and truth.vehicle:
            snapped = then is None or truth.body.asleep or self._corrector.snaps != snaps
            self.vehicle = truth.vehicle if snapped else self.vehicle.reconciled(then and then.vehicle, truth.vehicle)

    def correct(self) -> None:
        """Before a new tick's physics."""
        before, snaps = self.body.state, self._corrector.snaps
        self._corrector.correct()
        self.drift = self._corrector.drift
        self.snaps += self._corrector.snaps - snaps
        if self.vehicle and (after := self.body.state) is not before:
            # A correction is not an acceleration, so it must not move load between the tyres.
            last_velocity = self.vehicle.last_velocity + after.velocity - before.velocity
            self.vehicle = VehicleState(last_velocity, *self.vehicle[1:])

    def record(self, now: Moment) -> None:
        """After a new tick's physics."""
        self.history[now.tick] = snapshot = self.snapshot()
        self.history.pop(now.tick - now.history_ticks, None)
        self.pushes.pop(now.tick - now.history_ticks, None)
        if not self.actor.asleep or self.actor.id < 0:
            self.shown_at_rest = None
        elif self._dozed_s or (snapshot.body, self._heard) != self._rest:
            truth = self.actor.authoritative_state
            self._compare_rest(snapshot.body, truth, now.dt)
            if not self.hosted_here:
                self._doze(snapshot.body, truth, now.dt)
        self.drawing.advance(self.state, now.dt)

    def _compare_rest(self, local: BodyState, truth: BodyState, dt: float) -> None:
        if local.rests_at(truth):
            if not self.hosted_here:
                self.body.state = truth  # To the last digit.
            self._rest, self._disturbed_s = (self.body.state, self._heard), 0.0
        elif local.asleep or not local.is_near(truth, DOZING):
            self._disturbed_s += dt

    def _doze(self, local: BodyState, truth: BodyState, dt: float) -> None:
        """A pile under load, which was put to sleep without its contacts' forces, may tremble here for ever."""
        if local.velocity.length() > _TREMBLE_M_S or not local.is_near(truth, _TREMBLE):
            self._dozed_s = 0.0
        elif local.rests_at(truth):
            self._dozed_s = max(self._dozed_s - dt / 2, 0.0)
        else:
            self._dozed_s = min(self._dozed_s + dt, DOZE_S)
        if not self._dozed_s:
            self.shown_at_rest = None
        elif self.shown_at_rest is not None:
            if self._disturbed_s:
                self.body.state, self._disturbed_s = truth, 0.0
        elif self._dozed_s == DOZE_S:
            self.shown_at_rest = truth
            self.drawing.hide(local, truth, _SETTLE_S)
