"""The choices that a game makes about its physics."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from tickwire.errors import ConfigError
from tickwire.physics.engine import Engine
from tickwire.physics.rapier import RapierEngine
from tickwire.physics.shapes import Fixture


@dataclass(frozen=True, kw_only=True)
class Settings:
    scenery: Sequence[Fixture] | Callable[[Any], Iterable[Fixture]] = ()
    """What never moves; or a function that makes it from `world.map`, on every side."""
    gravity: Sequence[float] = (0.0, -9.81, 0.0)
    engine: Callable[[Sequence[float]], Engine] = RapierEngine
    """Any class that meets the protocols `Engine` and `Body`. It is called with the gravity, for each map."""

    def __post_init__(self) -> None:
        gravity = self.gravity if isinstance(self.gravity, Sequence) else ()
        if len(gravity) != 3 or not all(isinstance(a, int | float) and math.isfinite(a) for a in gravity):
            raise ConfigError(f"Physics.gravity must be three finite numbers, not {self.gravity!r}")
        if not callable(self.engine):
            raise ConfigError(f"Physics.engine must be a class of engine, not {self.engine!r}")
        if isinstance(self.scenery, Sequence):
            self.fixtures(None)
        elif not callable(self.scenery):
            raise ConfigError(f"Physics.scenery must be a list of Fixtures or a function, not {self.scenery!r}")

    def fixtures(self, map: Any) -> list[Fixture]:
        fixtures = list(self.scenery(map) if callable(self.scenery) else self.scenery)
        for fixture in fixtures:
            if not isinstance(fixture, Fixture):
                raise ConfigError(f"Physics.scenery must hold Fixtures, not {fixture!r}")
        return fixtures
