"""Wanderers on a plane, 0.04 to the square metre. The trace is made once, in integers, and both sides replay it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
VIEW_CM = 4000
STRIDE_CM = 17
WARM_UP_TICKS, TIMED_TICKS = 40, 100
X, Y, Z, YAW, HEALTH, STATE = range(6)


@dataclass(frozen=True)
class Case:
    actors: int
    clients: int
    moving_percent: int = 100
    everyone_sees_all: bool = False

    @property
    def width_cm(self) -> int:
        return int(math.sqrt(self.actors / 0.04) * 100)


def _noise(count: int, salt: int) -> Ints:
    bits = np.arange(1, count + 1, dtype=np.uint32) * np.uint32(0x9E3779B1)
    bits ^= np.uint32((salt + 1) * 0x85EBCA6B % 2**32)
    for shift, factor in ((16, 0x7FEB352D), (15, 0x846CA68B), (16, 1)):
        bits = (bits ^ bits >> shift) * np.uint32(factor)
    return bits.astype(np.int64)


def trace(case: Case) -> Iterator[tuple[Ints, Ints]]:
    """Every actor's six values, and which actors changed: first at the start, then after each tick.

    Unless everyone sees all, client n looks from actor n, which always moves.
    """
    count, width = case.actors, case.width_cm
    carries_client = (np.arange(count) < case.clients) & (not case.everyone_sees_all)
    border = VIEW_CM * carries_client
    values = np.zeros((count, 6), np.int64)
    for axis in (X, Y):
        values[:, axis] = border + _noise(count, 10**6 + axis) % (width - 2 * border)
    values[:, Z], values[:, YAW] = 1000 + _noise(count, 10**6 + Z) % 1000, _noise(count, 10**6 + YAW) % 256
    values[:, HEALTH] = 100
    angles = np.arange(256) * math.pi / 128
    strides = np.floor(STRIDE_CM * np.stack([np.cos(angles), np.sin(angles)], 1) + 0.5).astype(np.int64)
    yield values, np.arange(count)
    for tick in range(1, WARM_UP_TICKS + TIMED_TICKS + 1):
        noise = _noise(count, tick)
        rows = np.flatnonzero((noise % 100 < case.moving_percent) | carries_client)
        noise, movers = noise[rows], values[rows]
        yaw = (movers[:, YAW] + (noise >> 8) % 9 - 4) % 256
        ahead = movers[:, :Z] + strides[yaw]
        blocked = ((ahead < 0) | (ahead >= width)).any(1)
        movers[~blocked, :Z], movers[:, YAW] = ahead[~blocked], (yaw + 128 * blocked) % 256
        movers[:, Z] += (noise >> 12) % 5 - 2
        movers[:, HEALTH] = (movers[:, HEALTH] + 93 * ((noise >> 16) % 100 == 0)) % 101
        movers[:, STATE] = (movers[:, STATE] + (noise >> 24 == 0)) % 8
        values[rows] = movers
        yield values, rows


def squared_distances(values: Ints, client: int) -> Ints:
    squared: Ints = ((values[:, :Z] - values[client, :Z]) ** 2).sum(1)
    return squared


def save(case: Case, path: Path) -> None:
    """As int32: for each tick, a count, and that many rows of an actor's number and its six values."""
    with path.open("wb") as file:
        for values, rows in trace(case):
            file.write(np.int32(len(rows)).tobytes())
            file.write(np.column_stack([rows, values[rows]]).astype(np.int32).tobytes())
