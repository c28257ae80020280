"""Physics' half on the server: it steps the engine, and copies between it and the actors' fields."""

from __future__ import annotations

from typing import Any

from tickwire.physics.actors import RigidBody, Vehicle
from tickwire.physics.engine import Body, Engine
from tickwire.physics.scene import Scene
from tickwire.physics.settings import Settings
from tickwire.physics.state import BodyState
from tickwire.physics.twin import Snapshot, Twin
from tickwire.prediction import Prediction
from tickwire.replication import Replication
from tickwire.session import ServerHalf, ServerSession

IDLE_LOOK_TICKS = 4
"""How often a body that the server does not simulate is looked at for the game's edits."""


class ServerTwin(Twin):
    def __init__(self, actor: RigidBody, engine: Engine, actors: dict[Body, RigidBody]) -> None:
        super().__init__(actor, engine, actors)
        self.simulated = True
        """If not, it is an obstacle that moves only by `publish`."""
        self.reported_contacts: list[RigidBody | None] = []
        """What its host says that it touches."""
        self._published, self._teleports = self._fields(), self.teleports
        actor.state_tick = actor.world.tick

    def _fields(self) -> tuple[Any, ...]:
        actor = self.actor
        packed = actor.packed_state if isinstance(actor, Vehicle) else b""
        return actor.position, actor.rotation, actor.velocity, actor.angular_velocity, actor.asleep, packed

    def touching(self) -> list[RigidBody | None]:
        if self.simulated:
            return super().touching()
        return [other for other in self.reported_contacts if other is None or other.alive]

    @property
    def controls(self) -> Any:
        """What steers it in this tick, wherever it is simulated. None if nobody does."""
        return self.actor.net.controls if self.actor.driver else None

    def set_simulated(self, simulated: bool) -> None:
        if simulated != self.simulated:
            self.simulated = simulated
            self.body.set_frozen(not simulated)
            if simulated:
                self.body.state, self.vehicle = self.authoritative()

    def take_edits(self, tick: int) -> None:
        """If the game has assigned a field, that is the state now, whoever was simulating."""
        fields, actor = self._fields(), self.actor
        if fields != self._published:
            moved = fields[:2] != self._published[:2]
            if (moved or actor.host_id) and self.teleports == self._teleports:
                actor.net.teleport()
            if actor.host_id:
                actor.epoch += 1
            state, vehicle = self.authoritative()
            state = state._replace(asleep=state.asleep and not self._published[4])
            self.restore(Snapshot(state, vehicle))
            self.publish(state, fields[5], tick)
        self._teleports = self.teleports

    def publish(self, state: BodyState, packed_vehicle: bytes, tick: int) -> None:
        actor = self.actor
        actor._store(state, tick)
        if isinstance(actor, Vehicle):
            actor.packed_state = packed_vehicle
        self._published = self._fields()


class PhysicsServer(ServerHalf):
    def __init__(self, settings: Settings, session: ServerSession) -> None:
        self._session = session
        self.scene = Scene(settings, session.service(Replication).world, ServerTwin)
        self.scene.load_map()
        self._steps = 0
        session.service(Prediction).never_rewind(RigidBody)

    @property
    def engine(self) -> Engine:
        """For ray casts. There is a new one for each map."""
        return self.scene.engine

    def on_map(self) -> None:
        for twin in self.scene.twins.values():
            twin.actor.asleep = False  # The ground that it slept on is gone.
        self.scene.load_map()

    def simulate(self) -> None:
        tick, dt, scene = self._session.tick, self._session.tick_s, self.scene
        scene.refresh()
        simulated = []
        for twin in scene.twins.values():
            if twin.simulated:
                simulated.append(twin)
            if twin.simulated or not tick % IDLE_LOOK_TICKS:
                twin.take_edits(tick - 1)
        if not simulated:
            return
        for twin in simulated:
            twin.load(twin.controls, twin.take_push(), dt)
        scene.engine.step(dt)
        self._steps += 1
        for twin in simulated:
            state = twin.body.state
            if not (state.asleep and twin.actor.asleep):
                self._session.guard(twin.publish, state, twin.packed_vehicle(), tick)

    def stats(self) -> dict[str, Any]:
        twins = self.scene.twins.values()
        return {"bodies": len(twins), "simulated": sum(twin.simulated for twin in twins), "steps": self._steps}
