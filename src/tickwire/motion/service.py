"""Motion as a service."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

from tickwire.errors import ConfigError, DeclarationError, FieldError
from tickwire.motion import wire
from tickwire.motion.client import MovementClient
from tickwire.motion.clips import Clips
from tickwire.motion.presence import Host, Terrain
from tickwire.motion.recorded import Archive
from tickwire.motion.server import MovementServer
from tickwire.motion.settings import Settings, Traits
from tickwire.motion.stage import check_model, check_models
from tickwire.motion.walker import Walker
from tickwire.replication import Replication
from tickwire.session import Blueprint, ClientSession, Event, ServerSession, Service
from tickwire.world import World


class Movement(Service[MovementServer, MovementClient]):
    """Moves the game's `Walker` actors: `services=[Movement(models={"wolf": read_motlist("wolf")})]`.

    `models` holds the clips for each `Traits.model`. `is_blocked(world.map, x, y)` is the terrain.

    If you give any models, a name that is not among them is an error.

    `server.stats.services["movement"]` has these counters. A client's has the first and the last line.

    - `characters`: the walkers now.
    - `news`, `news_bytes`: commands and other changes, once each however many see them.
    - `reports`: those received. Of them, `stale_reports` were dropped for crossing a correction, `refused_reports` were
      refused by `allows`, and `skipped_reports` were over `reports_per_tick`.
    - `cheats`: corrections for speed or terrain.
    - `ignored`, `overflowed`, `discarded`, `stale_corrections`: commands and corrections that did not take the usual
      course.
    """

    name = "movement"

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        models: Mapping[str, Clips] | None = None,
        is_blocked: Terrain | None = None,
    ) -> None:
        if not isinstance(settings, Settings | None):
            raise ConfigError(f"Movement takes a tickwire.motion.Settings, not {settings!r}")
        if not (is_blocked is None or callable(is_blocked)):
            raise ConfigError(f"is_blocked must be a function of (map, x, y), not {is_blocked!r}")
        self.settings, self.models, self.is_blocked = settings or Settings(), check_models(models), is_blocked

    def describe(self) -> dict[str, Any]:
        # A client with a faster run than the server's would be taken for a cheat.
        paces = {name: found for name, clips in sorted(self.models.items()) if (found := clips._paces())}
        return {"version": wire.VERSION, "paces": paces, **asdict(self.settings)}

    def check(self, blueprint: Blueprint) -> None:
        catalog = next(service.catalog for service in blueprint.services if isinstance(service, Replication))
        walkers = [(spec, spec.cls) for spec in catalog.specs if issubclass(spec.cls, Walker)]
        if not walkers:
            raise DeclarationError(f"{blueprint.name} has Movement(), but no subclass of Walker in its actors=[...]")
        for spec, cls in walkers:
            if not isinstance(cls.initial_traits, Traits):
                raise DeclarationError(f"{spec.name}.initial_traits must be Traits, not {cls.initial_traits!r}")
            try:
                check_model(cls.initial_traits.model, self.models)
            except FieldError as error:
                raise DeclarationError(f"{spec.name}.initial_traits: {error}") from None
            if spec.layout.exact is not None:
                raise DeclarationError(f"{spec.name} is a Walker, so it can have no simulate and no predicted field")
            for field in Walker.__spec__.fields:
                if field not in spec.fields:
                    raise DeclarationError(f"{spec.name}.{field.name} belongs to Walker; do not declare it again")

    def server(self, session: ServerSession) -> MovementServer:
        return MovementServer(self, session)

    def client(self, session: ClientSession) -> MovementClient:
        return MovementClient(self, session)

    def replay(self, world: World, time_s: Callable[[], float]) -> Callable[[bool], list[Event]]:
        archive = world.extras[Host] = Archive(world, self.settings, self.models, self.is_blocked, time_s)
        return archive.follow
