"""Physics' half on the server: it steps the engine, and copies between it and the actors' fields."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple, cast

from tickwire.physics import saving
from tickwire.physics.actors import RigidBody, Vehicle, write_state
from tickwire.physics.engine import Body, Engine
from tickwire.physics.riders import is_within_reach, moved_along, riders_of
from tickwire.physics.saving import SavedBody, SavedState
from tickwire.physics.scene import Hit, Scene
from tickwire.physics.settings import Settings
from tickwire.physics.state import ZERO, BodyState, Push
from tickwire.physics.twin import Snapshot, Twin
from tickwire.prediction import Prediction
from tickwire.replication import Replication
from tickwire.schema import Vec3, VectorLike
from tickwire.session import ServerHalf, ServerSession

IDLE_LOOK_TICKS = 4
"""How often a body that the server does not simulate is looked at for the game's edits."""
KEPT_TICKS = 60
_TRACE = Vec3(1e-9, 1e-9, 1e-9)


class OrderedPush(NamedTuple):
    number: int
    push: Push
    time_s: float


class ServerTwin(Twin):
    def __init__(self, actor: RigidBody, engine: Engine, actors: dict[Body, RigidBody], half: PhysicsServer) -> None:
        super().__init__(actor, engine, actors)
        self._half = half
        self.simulated = True
        """If not, it is an obstacle that moves only by `publish`."""
        self.owed: deque[OrderedPush] = deque()
        """The impulses that have been passed on to a host, and that the fields do not include yet."""
        self.moved_at = -math.inf
        """The tick in which the game last put it somewhere."""
        self.was_placed = False
        """Since the last `take_edits`."""
        self.kept_until = 0
        """The game keeps moving it, so until this tick no host could get a state in between."""
        self._edited_at = -math.inf
        self._published, self._teleports = self._fields(), self.teleports
        actor.state_tick = actor.world.__store__.tick

    @property
    def is_authority(self) -> bool:
        return self.simulated

    def _fields(self) -> tuple[Any, ...]:
        actor = self.actor
        packed = actor.packed_state if isinstance(actor, Vehicle) else b""
        return actor.position, actor.rotation, actor.velocity, actor.angular_velocity, actor.asleep, packed

    def touching(self) -> list[RigidBody | None]:
        return self._half._contacts_of(self)

    def on_place(self) -> None:
        self.owed.clear()
        self.was_placed, self.moved_at = True, self.actor.world.__store__.tick
        if self.actor.host_id:  # At once, so that the host refuses an impulse that is still on its way.
            self.actor.epoch += 1

    def mark_owed(self) -> None:
        """Only an assignment that changes a field is seen. So that `velocity = (0, 0, 0)` stops a body whose impulse is
        on its way, the velocities get a trace of that impulse, far below what is sent.
        """
        actor = self.actor
        if self.owed and self._fields() == self._published:
            actor.velocity += _TRACE
            actor.angular_velocity += _TRACE
            self._published = self._fields()

    def _still_owed(self) -> list[OrderedPush]:
        """An assigned velocity replaces what earlier impulses did to it."""
        linear, angular = self.actor.velocity != self._published[2], self.actor.angular_velocity != self._published[3]
        pushes = [Push(ZERO if linear else o.push[0], ZERO if angular else o.push[1]) for o in self.owed]
        return [order._replace(push=push) for order, push in zip(self.owed, pushes, strict=True) if any(push)]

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
        if self.owed:
            owed = self._still_owed()
            self.owed.clear()
            self.owed += owed
        if self.refit():
            self.body.set_frozen(not self.simulated)
            self._overrule(actor.authoritative_state._replace(asleep=False), tick, cut=True)
        elif fields != self._published:
            again = tick - self._edited_at <= 2 * IDLE_LOOK_TICKS
            if again:
                self.kept_until = tick + KEPT_TICKS
            moved, placed = fields[:2] != self._published[:2], self.teleports != self._teleports
            cut = placed or (moved and not again)  # A body that is moved tick by tick is drawn gliding.
            state = actor.authoritative_state._replace(asleep=actor.asleep and not self._published[4])
            if moved:
                self.moved_at = tick
                self._move_riders(tick, cut)
                if again and not self.kinematic and state.velocity == self._published[2]:
                    state = self._held_up(state)
            self._edited_at = tick
            self._overrule(state, tick, cut)
        if self.kinematic and (actor.velocity or actor.angular_velocity):
            self.kept_until = tick + KEPT_TICKS
        self._teleports, actor.__physics__.carries, self.was_placed = self.teleports, False, False

    def sit_out(self, tick: int) -> None:
        """In a pause nothing glides, so each edit is a jump."""
        edited_at, self._edited_at = self._edited_at, -math.inf
        kept_until = self.kept_until
        self.take_edits(tick)
        self._edited_at, self.kept_until = max(self._edited_at, edited_at + 1), max(self.kept_until, kept_until + 1)

    def is_upset(self) -> bool:
        """Whether the game has despawned, moved or rebuilt it, and the engine does not know yet."""
        return not self.actor.alive or self._fields() != self._published or self._overrides() != self._built_from

    def save(self, saved: SavedBody, tick: int) -> list[Push]:
        """Fill in what the fields do not say. Return the impulses that its host has yet to confirm."""
        if self._fields() != self._published:
            saved.before, saved.carries = SavedState(*self._published[:5]), self.actor.__physics__.carries
        if tick - self._edited_at <= 2 * IDLE_LOOK_TICKS:
            saved.edited_at = int(self._edited_at)
        saved.kept_until = self.kept_until if self.kept_until > tick else 0
        saved.braking = self.braking
        return [order.push for order in self._still_owed()]

    def resume(self, saved: SavedBody) -> None:
        self.kept_until, self.braking = saved.kept_until, saved.braking
        self._edited_at = -math.inf if saved.edited_at is None else saved.edited_at
        if saved.before is not None:
            self.body.state = before = saved.before.to_state()
            self._published, self.actor.__physics__.carries = (*before, self._published[5]), saved.carries

    def _held_up(self, state: BodyState) -> BodyState:
        """A body that the game puts back up in every tick would otherwise fall ever faster in between."""
        gravity = self._engine.gravity
        if (state.position - self._published[0]).dot(gravity) >= 0 or (falling := state.velocity.dot(gravity)) <= 0:
            return state
        return state._replace(velocity=state.velocity - gravity * (falling / gravity.dot(gravity)))

    def _overrule(self, state: BodyState, tick: int, cut: bool) -> None:
        actor = self.actor
        if (cut or actor.host_id) and self.teleports == self._teleports:
            actor.net.teleport()
        if actor.host_id:
            actor.epoch += 1
        self.restore(Snapshot(state, self.authoritative().vehicle))
        self.publish(state, self._fields()[5], tick)
        self._teleports = self.teleports

    def _move_riders(self, tick: int, cut: bool) -> None:
        old, new = self.body.state, self.actor.authoritative_state
        if not self.actor.__physics__.carries and math.dist(old.position, new.position) > self.actor.body.shape.radius:
            self._rouse_neighbours()
            return
        for rider in self.riders():
            if rider._edited_at != tick and rider._fields()[:2] == rider._published[:2]:  # Or the game has moved it.
                rider._overrule(moved_along(rider.actor.authoritative_state, old, new), tick, cut)

    def riders(self) -> list[ServerTwin]:
        return riders_of(self, self._others(), self._engine)

    def _others(self) -> list[ServerTwin]:
        return [cast("ServerTwin", actor.__physics__.twin) for actor in self._actors.values() if actor.alive]

    def _rouse_neighbours(self) -> None:
        """It is going. A sleeper that the server does not simulate would hang in the air if its host missed that."""
        for other in self._others():
            if not other.simulated and other.actor.asleep and other is not self and is_within_reach(other, self):
                other.actor.asleep = False
                other._published = (*other._published[:4], False, other._published[5])

    def remove(self) -> None:
        self._rouse_neighbours()
        super().remove()

    def publish(self, state: BodyState, packed_vehicle: bytes, tick: int) -> None:
        actor = self.actor
        write_state(actor, state, tick)
        if isinstance(actor, Vehicle):
            actor.packed_state = packed_vehicle
        self._published = self._fields()
        self.mark_owed()


class PhysicsServer(ServerHalf):
    def __init__(self, settings: Settings, session: ServerSession) -> None:
        self._session = session
        self._contacts_of: Callable[[ServerTwin], list[RigidBody | None]] = Twin.touching
        """The engine knows nothing of the contacts of hosted bodies, so hosting puts its own function here."""
        self._world = session.service(Replication).world
        self.scene = Scene(settings, self._world, self._make_twin)
        self.scene.load_map()
        self._steps = self._idle_ticks = 0
        self._prediction = session.service(Prediction)
        self._prediction.never_rewind(RigidBody)

    def _make_twin(self, actor: RigidBody, engine: Engine, actors: dict[Body, RigidBody]) -> ServerTwin:
        return ServerTwin(actor, engine, actors, self)

    @property
    def engine(self) -> Engine:
        """There is a new one for each map."""
        return self.scene.engine

    def cast_ray(
        self, origin: VectorLike, direction: VectorLike, reach: float = math.inf, ignore: RigidBody | None = None
    ) -> Hit | None:
        """The first body or scenery along a ray, as this side's last step left them."""
        return self.scene.cast_ray(origin, direction, reach, ignore)

    def kept(self) -> set[int]:
        """The ids of the bodies that no client can host: those that the game keeps moving, and their riders."""
        moved = [twin for twin in self.scene.twins.values() if twin.kept_until > self._session.tick]
        return {each.actor.id for twin in moved for each in (twin, *twin.riders())}

    def on_map(self) -> None:
        for twin in self.scene.twins.values():
            twin.actor.asleep = False  # The ground that it slept on is gone.
        self.scene.load_map()

    def save(self) -> Any:
        twins, bodies = self.scene.twins, []
        upset = [twin for twin in twins.values() if twin.is_upset()]
        for actor in self._world.all(RigidBody):
            saved, push = SavedBody(actor.id), actor.__physics__.push
            pushes = [] if push is None else [push]
            if (twin := twins.get(actor.id)) is not None:
                pushes += twin.save(saved, self._session.tick)
                # A new engine knows no contacts, so it would leave a sleeper in the air when its support goes.
                saved.wakes = actor.asleep and any(is_within_reach(twin, other) for other in upset)
            if pushes:
                saved.impulse, saved.angular_impulse = cast("Any", reduce(Push.plus, pushes))
            bodies.append(saved)
        return saving.encode(bodies, self.scene.digest)

    def restore(self, state: Any) -> None:
        scene = saving.decode(state)
        found = [(self._world.get(saved.id, RigidBody), saved) for saved in scene.bodies]
        bodies = [(actor, saved) for actor, saved in found if actor is not None]  # `on_migrate` may have dropped it.
        for actor, saved in bodies:
            actor.asleep &= not saved.wakes
            if saved.impulse and saved.angular_impulse:
                actor.__physics__.add_push(Push(Vec3(saved.impulse), Vec3(saved.angular_impulse)))
        for actor in self._world.all(RigidBody):
            actor.asleep &= scene.scenery in ("", self.scene.digest)
            actor.driver_away = actor.driver_away or actor.driver is not None
            if actor.host_id:  # No client is here yet.
                actor.host_id, actor.epoch = 0, actor.epoch + 1
        self.scene.refresh()
        for actor, saved in bodies:
            self.scene.twins[actor.id].resume(saved)

    def idle(self) -> None:
        self._idle_ticks += 1
        self.scene.refresh()
        for twin in self.scene.twins.values():
            twin.sit_out(self._session.tick)

    def _end_pause(self) -> None:
        """A state is no older for a pause, or whoever runs it forward to the present would make the pause up."""
        for twin in self.scene.twins.values():
            if not (actor := twin.actor).asleep:
                actor.state_tick = min(actor.state_tick + self._idle_ticks, self._session.tick - 1)
        self._idle_ticks = 0

    def simulate(self) -> None:
        tick, dt, scene = self._session.tick, self._session.tick_s, self.scene
        scene.refresh()
        if self._idle_ticks:
            self._end_pause()
        simulated, deserted = [], self._prediction.deserted_pawns()
        deserted.update(player.pawn for player in self._world.players if not player.connected)
        for twin in scene.twins.values():
            if twin.actor.__spec__.controls and (away := twin.actor in deserted) != twin.actor.driver_away:
                twin.actor.driver_away = away
            if twin.simulated:
                simulated.append(twin)
            if twin.simulated or twin.was_placed or not tick % IDLE_LOOK_TICKS:
                twin.take_edits(tick - 1)
        if not simulated:
            return
        scene.step([(twin, twin.controls, twin.take_push()) for twin in simulated], dt)
        self._steps += 1
        for twin in simulated:
            state = twin.body.state
            if not (state.asleep and twin.actor.asleep):
                self._session.guard(twin.publish, state, twin.packed_vehicle(), tick)

    def stats(self) -> dict[str, Any]:
        twins = self.scene.twins.values()
        return {"bodies": len(twins), "simulated": sum(twin.simulated for twin in twins), "steps": self._steps}
