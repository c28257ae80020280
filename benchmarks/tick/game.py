"""The workload as an ordinary tickwire game."""

from collections.abc import Callable
from functools import partial

import numpy as np

import tickwire as tw
from benchmarks.tick.workload import HEALTH, STATE, VIEW_CM, YAW, Case, Ints, Z, squared_distances


class Wanderer(tw.Actor):
    position: tw.Vec2 = tw.field(step=0.01)
    height: float = tw.field(step=0.01)
    yaw: int = tw.field(min=0, max=255)
    health: int = tw.field(min=0, max=100)
    state: int = tw.field(min=0, max=7)


class NearWanderer(Wanderer, relevant_within=VIEW_CM / 100, hysteresis=0):
    pass


class Field(tw.Game, tick_rate=30, max_players=2000):
    cls: type[Wanderer]

    def __init__(self, start: Ints) -> None:
        self.before = start.copy()
        self.write: Callable[[], object] | None = None
        """This tick's writes, with their values worked out beforehand, as the other side has them."""

    def on_start(self) -> None:
        self.actors = self.world.spawn_many(self.cls, len(self.before), **_columns(self.before))

    def on_join(self, player: tw.Player) -> None:
        player.viewpoint = self.actors[int(player.name)]

    def on_tick(self, dt: float) -> None:
        if self.write is not None:
            self.write()

    def plan_columns(self, values: Ints, rows: Ints) -> None:
        self.write = partial(self._write_columns, _columns(values))

    def _write_columns(self, given: dict[str, np.ndarray]) -> None:
        columns = self.world.columns(self.cls)
        for name, values in given.items():
            getattr(columns, name)[:] = values

    def plan_actors(self, values: Ints, rows: Ints) -> None:
        given = _columns(values[rows])
        movers = [self.actors[row] for row in rows.tolist()]
        points = list(zip(*given["position"].T.tolist(), strict=True))
        rare = [
            (self.actors[row], *values[row, HEALTH:].tolist())
            for row in np.flatnonzero((values != self.before)[:, HEALTH:].any(1))
        ]
        self.before = values.copy()
        self.write = partial(_write_actors, movers, points, given["height"].tolist(), given["yaw"].tolist(), rare)


def _write_actors(
    movers: list[Wanderer],
    points: list[tuple[float, float]],
    heights: list[float],
    yaws: list[int],
    rare: list[tuple[Wanderer, int, int]],
) -> None:
    for actor, point, height, yaw in zip(movers, points, heights, yaws, strict=True):
        actor.position = point
        actor.height = height
        actor.yaw = yaw
    for actor, health, state in rare:
        actor.health, actor.state = health, state


class OpenField(Field, actors=[Wanderer]):
    cls = Wanderer


class WideField(Field, actors=[NearWanderer]):
    cls = NearWanderer


def _columns(values: Ints) -> dict[str, np.ndarray]:
    whole = {"yaw": YAW, "health": HEALTH, "state": STATE}
    return {"position": values[:, :Z] / 100, "height": values[:, Z] / 100} | {
        name: values[:, column].copy() for name, column in whole.items()
    }


def verify(case: Case, values: Ints, client: int, world: tw.World) -> None:
    """Raise unless a client holds exactly the trace's last state of the actors near it."""
    columns = world.columns(Wanderer if case.everyone_sees_all else NearWanderer)
    rows = columns.id - 1
    squared = np.zeros(case.actors) if case.everyone_sees_all else squared_distances(values, client)
    # At exactly the radius, floats may round either way.
    if not set(np.flatnonzero(squared < VIEW_CM**2)) <= set(rows) <= set(np.flatnonzero(squared <= VIEW_CM**2)):
        raise AssertionError(f"client {client} holds the wrong actors")
    for name, expected in _columns(values[rows]).items():
        if not np.array_equal(getattr(columns, name), expected):
            raise AssertionError(f"client {client} holds wrong values of {name}")
