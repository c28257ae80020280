"""The battle's state and rules. All of it is in integers, so every machine gets the same result."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

import tickwire as tw
from tickwire.demos.battle.terrain import CAMPS, HEIGHT, WIDTH, make_ground
from tickwire.lockstep import Lockstep, Order, Random, State, fixed

ARMIES = len(CAMPS)
FLOW_BYTES = WIDTH * HEIGHT * 2
FULL_HEALTH = 100
CELL_BITS = 3
COLUMNS, ROWS = WIDTH >> CELL_BITS, HEIGHT >> CELL_BITS
SPEED = fixed.of(4.5)
"""In map units a tick."""
PUSH = fixed.of(0.42)
"""For each unit more on one side than on the other."""
CAMP_RADIUS = 40


class Rally(tw.Struct):
    """Head straight for a point."""

    x: int = tw.field(min=0, max=WIDTH - 1)
    y: int = tw.field(min=0, max=HEIGHT - 1)


class March(Rally):
    """Go round the water to a point. `flow` has a direction for every place on the map, so it travels as a block."""

    flow: bytes = tw.field(max_length=FLOW_BYTES)


class Enlist(tw.Struct):
    player: int
    army: int


@dataclass
class Units:
    """A column for each unit, army by army."""

    position: NDArray[np.int32]
    velocity: NDArray[np.int32]
    health: NDArray[np.int16]
    army: NDArray[np.int32]


@dataclass
class Army:
    first: int
    end: int
    goal: tuple[int, int]
    flow: NDArray[np.int8] | None = None
    commander: int | None = None
    losses: int = 0


@dataclass
class Battlefield(State):
    random: Random
    ground: NDArray[np.int8]
    """The height of each place; below 0 is water."""
    units: Units
    armies: list[Army] = field(default_factory=list)

    @classmethod
    def muster(cls, count: int, seed: int = 3) -> Battlefield:
        random, army = Random(seed), np.arange(count, dtype=np.int32) * ARMIES // count
        ground = make_ground(random)
        # Nothing can write to an array over bytes, so these are hashed once, not every tick.
        ground = np.frombuffer(ground.tobytes(), np.int8).reshape(ground.shape)
        army = np.frombuffer(army.tobytes(), np.int32)
        units = Units(np.zeros((2, count), np.int32), np.zeros((2, count), np.int32), np.zeros(count, np.int16), army)
        ends = np.searchsorted(army, range(ARMIES + 1)).tolist()
        state = cls(random, ground, units, [Army(ends[n], ends[n + 1], CAMPS[n]) for n in range(ARMIES)])
        state._recruit(np.arange(count), CAMP_RADIUS * 2)
        return state

    def army_of(self, player: int) -> Army | None:
        return next((army for army in self.armies if army.commander == player), None)

    def check(self, player: int, command: Any) -> None:
        if self.army_of(player) is None:
            raise tw.Refused("you have no army")
        if isinstance(command, March) and len(command.flow) != FLOW_BYTES:
            raise tw.Refused(f"a flow field has {FLOW_BYTES} bytes, not {len(command.flow)}")

    def step(self, tick: int, orders: Sequence[Order]) -> None:
        for player, command in orders:
            if isinstance(command, Enlist):
                self.armies[command.army].commander = command.player
            elif (army := self.army_of(player)) is not None:
                army.goal = command.x, command.y
                army.flow = np.frombuffer(command.flow, np.int8).reshape(-1, 2) if isinstance(command, March) else None
        # Each unit counts in a cell near its own, chosen at random, or crowds would take the shape of the grid.
        dice = self.random.bits(len(self.units.health)).view(np.uint8).reshape(-1, 8).T
        x, y = self.units.position >> fixed.BITS
        column, row = np.clip(x + (dice[0] & 7) - 4, 8, WIDTH - 9), np.clip(y + (dice[1] & 7) - 4, 8, HEIGHT - 9)
        cell = ((row >> CELL_BITS) * COLUMNS + (column >> CELL_BITS)).astype(np.intp)
        own_cell = self.units.army * (ROWS * COLUMNS) + cell
        by_army = np.bincount(own_cell, minlength=ARMIES * ROWS * COLUMNS).astype(np.int32)
        crowd = by_army.reshape(ARMIES, -1).sum(axis=0, dtype=np.int32)
        enemies = crowd[cell] - by_army[own_cell]
        slope = np.stack([crowd[cell - 1] - crowd[cell + 1], crowd[cell - COLUMNS] - crowd[cell + COLUMNS]])
        wander = (dice[2:4].astype(np.int32) - 128) * (SPEED >> 7)
        self._move(self._headings(x, y) * (enemies == 0) + np.clip(slope, -16, 16) * PUSH + wander)
        self._fight(np.minimum(enemies, 4) * (dice[4] & 7))

    def _headings(self, x: NDArray[np.int32], y: NDArray[np.int32]) -> NDArray[np.int32]:
        headings = np.empty((2, len(x)), np.int32)
        for army in self.armies:
            own = slice(army.first, army.end)
            if army.flow is None:
                across, down = army.goal[0] - x[own], army.goal[1] - y[own]
                headings[:, own] = np.stack([across, down]) * (SPEED // np.maximum(fixed.hypot(across, down), 120))
            else:
                headings[:, own] = army.flow.take(y[own] * WIDTH + x[own], axis=0).T.astype(np.int32) * (SPEED // 127)
        return headings

    def _move(self, wish: NDArray[Any]) -> None:
        units = self.units
        units.velocity += (wish.astype(np.int32) - units.velocity) >> 2
        for axis, size in enumerate((WIDTH, HEIGHT)):  # One at a time, so that units slide along a shore.
            before = units.position[axis].copy()
            units.position[axis] = np.clip(before + units.velocity[axis], 0, size * fixed.ONE - 1)
            x, y = units.position >> fixed.BITS
            wet = np.flatnonzero(self.ground.take(y * WIDTH + x) < 0)
            units.position[axis, wet], units.velocity[axis, wet] = before[wet], 0

    def _fight(self, damage: NDArray[Any]) -> None:
        self.units.health -= damage.astype(np.int16)
        fallen = np.flatnonzero(self.units.health <= 0)
        for army, count in zip(self.armies, np.bincount(self.units.army[fallen], minlength=ARMIES), strict=True):
            army.losses += int(count)
        self._recruit(fallen, CAMP_RADIUS)

    def _recruit(self, which: NDArray[np.intp], radius: int) -> None:
        angle, area = self.random.integers(0, fixed.ONE, (2, len(which)))
        offset = fixed.mul(np.stack([fixed.cos(angle), fixed.sin(angle)]), fixed.sqrt(area) * radius)
        self.units.position[:, which] = np.array(CAMPS)[self.units.army[which]].T * fixed.ONE + offset
        self.units.velocity[:, which], self.units.health[which] = 0, FULL_HEALTH


# A key forces desyncs, and the client should outlast any number of presses.
LOCKSTEP = Lockstep(Battlefield, [Rally, March], server_commands=[Enlist], max_resyncs=1_000_000)


class Battle(tw.Game, services=[LOCKSTEP], tick_rate=20):
    def __init__(self, units: int = 20_000) -> None:
        self._units = units
        self._commanders: dict[int, int] = {}

    def on_start(self) -> None:
        self.service(Lockstep).start(Battlefield.muster(self._units))

    def on_join(self, player: tw.Player) -> None:
        army = next((army for army in range(ARMIES) if army not in self._commanders.values()), None)
        if army is None:
            self.service(Lockstep).spectators.add(player.id)
        else:
            self._commanders[player.id] = army
            self.service(Lockstep).issue(Enlist(player.id, army))

    def on_leave(self, player: tw.Player) -> None:
        self._commanders.pop(player.id, None)
