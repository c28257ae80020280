"""Physics' half on a client: it runs every body at the predicted tick, and replays when a mode asks for that."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import Any

from tickwire.physics.actors import RigidBody
from tickwire.physics.engine import Body, Engine
from tickwire.physics.follower import CATCH_UP_S, Follower, Moment
from tickwire.physics.modes import Resimulation
from tickwire.physics.scene import Hit, Scene
from tickwire.physics.settings import Settings
from tickwire.physics.state import BodyState
from tickwire.prediction import Prediction
from tickwire.replication import Replication
from tickwire.schema import Input, VectorLike
from tickwire.session import ClientHalf, ClientSession

OVERLOADED_S = 3.0
"""One skip is a hitch. Another within this long means that the machine is too slow."""
REPLAY_SHARE = 2.0
"""On average, at most so many ticks are replayed for each new one. A correction that is over budget waits its turn."""
BEARER_LOOK_TICKS = 4


class PhysicsClient(ClientHalf):
    def __init__(self, settings: Settings, session: ClientSession) -> None:
        self._session, self._prediction = session, session.service(Prediction)
        self._world, self._store = session.service(Replication).world, session.service(Replication).store
        self.scene = Scene(settings, self._world, self._follow)
        self.tick = 0
        """The last one that was stepped."""
        self.controls_at: Callable[[RigidBody, int], Input | None] = self._prediction.controls_at
        """A host has fresher controls than those that are forwarded, and puts its own function here."""
        self.on_step: list[Callable[[int], None]] = []
        self._replays = self._replayed_ticks = 0
        self._skipped_at = -math.inf
        self._replay_debt_ticks = 0.0
        self._was_paused = False
        self._stands_still = False
        """From a pause until the first step after it."""
        self._prediction.on_tick.append(self._step)
        self._prediction.draw_in_present(RigidBody)

    @property
    def engine(self) -> Engine:
        """There is a new one for each map."""
        return self.scene.engine

    def cast_ray(
        self, origin: VectorLike, direction: VectorLike, reach: float = math.inf, ignore: RigidBody | None = None
    ) -> Hit | None:
        """The first body or scenery along a ray, as this side's last step left them."""
        return self.scene.cast_ray(origin, direction, reach, ignore)

    def target(self, actor: RigidBody) -> BodyState | None:
        """Where a correction is taking a body, if anywhere. With resimulation, the state that it last went back to."""
        follower = self.scene.twins.get(actor.id)
        return None if follower is None else follower.target

    def _follow(self, actor: RigidBody, engine: Engine, actors: dict[Body, RigidBody]) -> Follower:
        follower, prediction = Follower(actor, engine, actors, self._session.tick_s), self._prediction
        prediction.drawn_by[actor] = lambda field: follower.drawing.value(
            field, 1.0 if self._stands_still else prediction.share
        )
        return follower

    def _run(self, followers: Iterable[Follower], tick: int) -> None:
        loads = [
            (f, None if f.actor.driver_away else self.controls_at(f.actor, tick), f.pushes.get(tick)) for f in followers
        ]
        self.scene.step(loads, self._session.tick_s)

    def _moment(self) -> Moment:
        session, prediction = self._session, self._prediction
        rtt_s = session.connection.recovery.rtt.smoothed_s if session.connection else 0.0
        history_ticks, beat = prediction.history_ticks, self._store.beat
        return Moment(
            self.tick, session.tick_s, rtt_s, history_ticks, prediction.predicting, beat.network_tick, beat.is_paused
        )

    def on_restore(self) -> None:
        self.scene.refresh()
        self.tick, self._replay_debt_ticks, self._was_paused = 0, 0.0, False

    def _follow_pause(self) -> None:
        """A client hears of a pause late, and of its end as late. So it goes on from where it stopped."""
        if self._store.is_paused:
            self._stands_still = True
        elif self._was_paused:
            for follower in self.scene.twins.values():
                follower.shift(self._store.tick - self.tick)
            self.tick = self._store.tick
        self._was_paused = self._store.is_paused

    def on_map(self) -> None:
        self.scene.load_map()

    def receive(self) -> None:
        scene, drawn_by = self.scene, self._prediction.drawn_by
        for actor in [actor for actor in drawn_by if not actor.alive and isinstance(actor, RigidBody)]:
            del drawn_by[actor]
        scene.refresh()
        self._follow_pause()
        now, local_ids = self._moment(), self._session.player_ids.values()
        followers = scene.twins.values()
        for follower in followers:
            follower.hosted_here = follower.actor.host_id in local_ids
            follower.owned_here = self._store.local_of(follower.actor) is not None
        placed = [follower for follower in followers if self._session.guard(follower.listen, now)]
        wrong = (
            [] if self._replay_debt_ticks or now.is_paused else [follower for follower in followers if follower.wrong]
        )
        if placed or wrong:
            self._replay(placed, wrong)

    def _find_bearers(self) -> None:
        followers = self.scene.twins.values()
        hosted = [follower for follower in followers if follower.hosted_here and not follower.body.state.asleep]
        met = {body for follower in hosted for body in (*follower.body.touching(), *follower.wheel_grounds())}
        for follower in followers:
            follower.bears_hosted = follower.body in met

    def _step(self, tick: int) -> None:
        followers, self._stands_still = self.scene.twins.values(), False
        if tick != self.tick + 1:
            self._skip_to(tick - 1)
        if self._prediction.has_predicted_spawns or self.scene.has_predicted:
            self._admit_predicted()
        self.tick, self._replay_debt_ticks = tick, max(self._replay_debt_ticks - REPLAY_SHARE, 0.0)
        if followers:
            if not tick % BEARER_LOOK_TICKS:
                self._find_bearers()
            for follower in followers:
                follower.correct()
                if (push := follower.take_push()) is not None:
                    follower.pushes[tick] = push
            self._run(followers, tick)
            now = self._moment()
            for follower in followers:
                follower.record(now)
        for callback in self.on_step:
            callback(tick)

    def _admit_predicted(self) -> None:
        """What this tick's `simulate` has spawned takes part in this tick's step, as it will on the server."""
        self.scene.refresh()
        for follower in self.scene.twins.values():
            if follower.actor.id < 0 and not follower.history:
                follower.listen(self._moment())

    def _skip_to(self, tick: int) -> None:
        """The client stood still, and all that it has simulated is stale.

        Running the bodies forward costs as much as the skipped ticks would have. On a machine that is too slow, that
        would make this frame long enough to cause the next skip, and so on for ever.
        """
        catch_up_s = 0.0 if self._session.now - self._skipped_at < OVERLOADED_S else CATCH_UP_S
        if self.tick:
            self._skipped_at = self._session.now
        self.tick, followers = tick, list(self.scene.twins.values())
        now = self._moment()
        for follower in followers:
            follower.start_over(now, catch_up_s)
        if followers:
            self._replay(followers, [])

    def _replay(self, placed: list[Follower], wrong: list[Follower]) -> None:
        """Run the ticks since the oldest of their states again. Bodies in other modes retrace their own past."""
        followers, store = list(self.scene.twins.values()), self._store
        since = min(follower.base for follower in placed + wrong)
        rerun = placed + [f for f in followers if wrong and f.resimulates and f not in placed]
        starts = {f: max(since, f.base) for f in rerun if max(since, f.base) in f.history}
        present = {follower: follower.snapshot() for follower in followers}
        present_tick, store.replaying = store.tick, True
        try:
            for tick in range(since + 1, self.tick + 1):
                store.tick = tick
                for follower in followers:
                    if starts.get(follower, tick) >= tick - 1:
                        follower.restore(follower.history.get(tick - 1, present[follower]))
                running = [follower for follower, start in starts.items() if start < tick]
                for follower in running:
                    if follower in placed:
                        follower.correct()  # It has no target yet, but needs to know where it has been.
                self._run(running, tick)
                for follower in running:
                    follower.history[tick] = follower.snapshot()
        finally:
            store.tick, store.replaying = present_tick, False
        for follower in followers:
            follower.restore(follower.history[self.tick] if follower in starts else present[follower])
            if follower in placed:
                follower.drawing.cut_to(follower.state)
            elif follower in starts and isinstance(follower.mode, Resimulation) and not follower.shown_at_rest:
                follower.drawing.hide(present[follower].body, follower.body.state, follower.mode.hide_s)
            if wrong:
                follower.wrong = False
        if wrong:
            self._replays += 1
            self._replay_debt_ticks = self.tick - since
            self._replayed_ticks += self.tick - since

    def stats(self) -> dict[str, Any]:
        followers = self.scene.twins.values()
        return {
            "bodies": len(followers),
            "snaps": sum(follower.snaps for follower in followers),
            "replays": self._replays,
            "replayed_ticks": self._replayed_ticks,
        }
