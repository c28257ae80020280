"""The two crowds. Neither runs any Python code for each actor in a tick."""

from __future__ import annotations

import math

import numpy as np

import tickwire as tw
from tickwire.demos.crowd.tracks import Tracks

SIGHT = 36.0
INNER_RADIUS, OUTER_RADIUS = 24.0, 190.0
LOOKOUT_SPEED = 30.0
SHADES = 32


class Controls(tw.Input):
    move: tw.Vec2 = tw.field(step=1 / 127, min=-1, max=1)


class Lookout(tw.Actor):
    """Where a player looks from."""

    position: tw.Vec2 = tw.field(step=0.01, smooth=True, predicted=True)

    def simulate(self, controls: Controls, dt: float) -> None:
        self.position = (self.position + controls.move.clamped(1) * LOOKOUT_SPEED * dt).clamped(OUTER_RADIUS)


class Walker(tw.Actor):
    position: tw.Vec2 = tw.field(step=0.01, smooth=True)
    heading: tw.Angle = tw.field(smooth=True)
    shade: int = tw.field(min=0, max=SHADES - 1)


class Pilgrim(Walker, relevant_within=SIGHT, hysteresis=0):
    pass


class Crowd(tw.Game, tick_rate=30, max_players=512):
    walker: type[Walker]
    centre: tw.Vec2
    radius: float
    """Everyone stays in the square that reaches this far from the centre."""
    walking = True
    elapsed_s = 0.0

    def on_tick(self, dt: float) -> None:
        if self.walking:
            self.elapsed_s += dt
            self.walk()

    def walk(self) -> None:
        raise NotImplementedError


class Whirl(Crowd, actors=[Pilgrim, Lookout]):
    """Each walks round an ellipse. The wider ellipses are turned further, so the walkers bunch in spiral arms."""

    walker, centre, radius = Pilgrim, tw.Vec2(), OUTER_RADIUS

    def __init__(self, count: int) -> None:
        random = np.random.default_rng(0)
        self._outward = random.random(count) ** 0.75
        self._radii = INNER_RADIUS + self._outward * (OUTER_RADIUS - INNER_RADIUS)
        self._tilts = np.exp(1j * (self._outward * 7 + random.normal(0, 0.1, count)))
        self._phases = random.uniform(0, math.tau, count)
        self._turns_s = random.uniform(4, 7, count) / self._radii

    def on_start(self) -> None:
        shades = (self._outward * SHADES).astype(int)
        self.world.spawn_many(Pilgrim, len(shades), shade=shades)
        self.walk()

    def on_join(self, player: tw.Player) -> None:
        start = tw.Vec2.from_angle(player.id * 2.4, OUTER_RADIUS * (0.4 + player.id * 0.17 % 0.45))
        player.viewpoint = self.world.spawn(Lookout(position=start), owner=player)

    def walk(self) -> None:
        angles = self._phases + self._turns_s * self.elapsed_s
        cos, sin = np.cos(angles), np.sin(angles)
        places = (cos + 0.72j * sin) * self._radii * self._tilts
        columns = self.world.columns(Pilgrim)
        columns.position[:] = np.column_stack((places.real, places.imag))
        columns.heading[:] = np.angle((0.72j * cos - sin) * self._tilts)


class Pedestrian(Walker):
    track: int = tw.field(min=0)


class Campus(Crowd, actors=[Pedestrian]):
    """Replays recorded people, over and over. Every player sees them all."""

    walker = Pedestrian

    def __init__(self, tracks: Tracks) -> None:
        self.tracks = tracks
        self.arrivals = 0
        low, high = tracks.points.min(0), tracks.points.max(0)
        self.centre, self.radius = tw.Vec2(*(low + high) / 2), max(float((high - low).max()) / 2, 1.0)

    def walk(self) -> None:
        time_s = self.elapsed_s % self.tracks.duration_s
        present, before = self.tracks.present(time_s), self.world.columns(Pedestrian)
        arriving = np.setdiff1d(present, before.track)
        self.world.despawn_many(before.id[~np.isin(before.track, present)])
        self.world.spawn_many(Pedestrian, len(arriving), track=arriving, shade=arriving * 13 % SHADES)
        self.arrivals += len(arriving)

        columns = self.world.columns(Pedestrian)
        columns.position[:] = self.tracks.positions(columns.track, time_s)
        strides = np.subtract(*(self.tracks.positions(columns.track, time_s + s) for s in (0.5, -0.5)))
        moving = np.hypot(*strides.T) > 0.1
        columns.heading[moving] = np.arctan2(strides[moving, 1], strides[moving, 0])
