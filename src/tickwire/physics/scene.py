"""One side's engine, kept in step with the bodies in its world."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from tickwire.physics.actors import RigidBody
from tickwire.physics.engine import Body, Engine
from tickwire.physics.rapier import RapierEngine
from tickwire.physics.settings import Settings
from tickwire.physics.state import Push
from tickwire.physics.twin import Twin
from tickwire.replication import World

T = TypeVar("T", bound=Twin)


class Scene(Generic[T]):
    def __init__(
        self, settings: Settings, world: World, make_twin: Callable[[RigidBody, Engine, dict[Body, RigidBody]], T]
    ) -> None:
        self._settings, self._world, self._make_twin = settings, world, make_twin
        self.engine = self._new_engine()
        self.twins: dict[int, T] = {}
        """By actor id."""
        self._actors: dict[Body, RigidBody] = {}
        self._listed: list[RigidBody] = []

    def _new_engine(self) -> Engine:
        engine = self._settings.engine(self._settings.gravity)
        if isinstance(engine, RapierEngine):
            classes = [spec.cls for spec in self._world._catalog.specs if issubclass(spec.cls, RigidBody)]
            engine.fit_to([cls.body.shape for cls in classes])
        return engine

    def load_map(self) -> None:
        """Start again with a new engine. Bodies that are still in the world come back with the next `refresh`."""
        for twin in self.twins.values():
            twin.actor._twin = None
        self.twins.clear()
        self._actors.clear()
        self._listed = []
        self.engine = self._new_engine()
        for fixture in self._settings.fixtures(self._world.map):
            self.engine.add_fixture(fixture)

    def step(self, loads: Sequence[tuple[T, Any, Push | None]], dt: float) -> None:
        """One tick, given each twin that takes part with its controls and its push."""
        for twin, controls, push in loads:
            twin.load(controls, push, dt)
        for twin, controls, _ in loads:
            twin.drive(controls, dt)
        self.engine.step(dt)

    def refresh(self) -> None:
        """Catch up with spawns and despawns. A predicted spawn is left out until the server has confirmed it."""
        listed = [actor for actor in self._world.all(RigidBody) if actor._id > 0]
        if listed == self._listed:
            return
        self._listed = listed
        for id in [id for id, twin in self.twins.items() if not twin.actor.alive]:
            self.twins.pop(id).remove()
        for actor in listed:
            if actor.id not in self.twins:
                self.twins[actor.id] = self._make_twin(actor, self.engine, self._actors)
