"""One side's engine, kept in step with the bodies in its world."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import xxhash

from tickwire.errors import UsageError
from tickwire.physics.actors import RigidBody
from tickwire.physics.engine import Body, Engine
from tickwire.physics.rapier import RapierEngine
from tickwire.physics.settings import Settings
from tickwire.physics.shapes import BodySpec, Fixture
from tickwire.physics.state import Push
from tickwire.physics.twin import Twin
from tickwire.schema import Vec3, VectorLike
from tickwire.world import World

T = TypeVar("T", bound=Twin)


class Hit(NamedTuple):
    """The first thing that a ray met."""

    actor: RigidBody | None
    """None for scenery."""
    point: Vec3
    normal: Vec3
    distance: float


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
        self._fixtures: list[Fixture] = []
        self._digest = ""
        self.has_predicted = False
        """Whether any twin is of a spawn that the server has yet to confirm."""

    def _new_engine(self) -> Engine:
        engine = self._settings.engine(self._settings.gravity)
        if isinstance(engine, RapierEngine):
            classes = [spec.cls for spec in self._world.__store__.catalog.specs if issubclass(spec.cls, RigidBody)]
            engine.fit_to([cls.body.shape for cls in classes])
        return engine

    def load_map(self) -> None:
        """Start again with a new engine. Bodies that are still in the world come back with the next `refresh`."""
        for twin in self.twins.values():
            twin.actor.__physics__.twin = None
        self.twins.clear()
        self._actors.clear()
        self._listed = []
        self.engine = self._new_engine()
        self._fixtures, self._digest = self._settings.fixtures(self._world.map), ""
        for fixture in self._fixtures:
            self.engine.add_fixture(fixture)

    @property
    def digest(self) -> str:
        """Of what a body can come to rest on. If a save has another, its sleepers may be in the air."""
        if not self._digest:
            bodies = [getattr(spec.cls, "body", None) for spec in self._world.__store__.catalog.specs]
            shapes = [body.shape for body in bodies if isinstance(body, BodySpec)]
            self._digest = xxhash.xxh3_64_hexdigest(repr((self._settings.gravity, self._fixtures, shapes)).encode())
        return self._digest

    def step(self, loads: Sequence[tuple[T, Any, Push | None]], dt: float) -> None:
        """One tick, given each twin that takes part with its controls and its push."""
        for twin, controls, push in loads:
            twin.load(controls, push, dt)
        for twin, controls, _ in loads:
            twin.drive(controls, dt)
        self.engine.step(dt)

    def cast_ray(self, origin: VectorLike, direction: VectorLike, reach: float, ignore: RigidBody | None) -> Hit | None:
        start, way = Vec3(origin), Vec3(direction)
        if not (way and all(map(math.isfinite, (*start, *way))) and reach >= 0):
            raise UsageError(
                f"a ray needs a finite origin, a direction and a reach, not {origin}, {direction}, {reach}"
            )
        twin = None if ignore is None else self.twins.get(ignore.id)
        way = way.normalized()
        hit = self.engine.cast_ray(start, way, reach, None if twin is None else twin.body)
        if hit is None:
            return None
        actor = None if hit.body is None else self._actors[hit.body]
        return Hit(actor, start + way * hit.distance, hit.normal, hit.distance)

    def refresh(self) -> None:
        """Catch up with spawns and despawns, and with predicted spawns that have got the server's id."""
        listed = self._world.all(RigidBody)
        if listed == self._listed and not self.has_predicted:
            return
        self._listed, self.has_predicted = list(listed), any(actor.id < 0 for actor in listed)
        for id in [id for id, twin in self.twins.items() if not twin.actor.alive]:
            self.twins.pop(id).remove()
        for id in [id for id, twin in self.twins.items() if id != twin.actor.id]:
            twin = self.twins.pop(id)
            self.twins[twin.actor.id] = twin
        for actor in listed:
            if actor.id not in self.twins:
                self.twins[actor.id] = self._make_twin(actor, self.engine, self._actors)
