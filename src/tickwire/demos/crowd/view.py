"""Draws the server's whole world, from its columns, beside what one client draws."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

import tickwire as tw
from tickwire.demos.crowd.game import SHADES, SIGHT, Campus, Controls, Crowd, Lookout, Walker
from tickwire.demos.crowd.tracks import Floats
from tickwire.demos.kit import window
from tickwire.demos.kit.window import label, panel, pygame

SIDE, MARGIN, TOP = 622, 12, 66
CARD = (9, 11, 19)
GRADIENT = ((255, 226, 150), (255, 140, 100), (226, 100, 190), (120, 130, 255), (70, 210, 240))
PALETTE = np.column_stack(
    [np.interp(np.linspace(0, len(GRADIENT) - 1, SHADES), range(len(GRADIENT)), part) for part in np.array(GRADIENT).T]
).astype(int)
FAINT = PALETTE // 3 @ (1 << 16, 1 << 8, 1)
"""As packed pixels. Each dot is added to the picture once for each offset in `GLOW`."""
GLOW = ((0, 0), (0, 0), (0, 0), (1, 0), (-1, 0), (0, 1), (0, -1))
DART = (tw.Vec2(1, 0), tw.Vec2(-0.78, 0.62), tw.Vec2(-0.35, 0), tw.Vec2(-0.78, -0.62))
HEADINGS = 64


@dataclass(frozen=True)
class Camera:
    centre: tw.Vec2
    radius: float

    @property
    def scale(self) -> float:
        return (SIDE / 2 - 16) / self.radius

    def pixels(self, points: Any) -> Floats:
        offsets: Floats = np.asarray(points, float) - tuple(self.centre)
        return offsets * self.scale + SIDE / 2


@dataclass(frozen=True)
class Darts:
    """Some walkers, as arrays."""

    position: Any
    heading: Any
    shade: Any

    @classmethod
    def of(cls, walkers: Sequence[Walker]) -> Darts:
        places = np.fromiter(itertools.chain.from_iterable([walker.position for walker in walkers]), float)
        headings, shades = [walker.heading for walker in walkers], [walker.shade for walker in walkers]
        return cls(places.reshape(-1, 2), np.array(headings), np.array(shades, int))


class View:
    def __init__(self, server: tw.Server[Any], client: tw.Client, network: str) -> None:
        self._server, self._client, self._network = server, client, network.rpartition("/")[2]
        self._crowd: Crowd = server.game
        self._whole = Camera(self._crowd.centre, self._crowd.radius)

    def steer(self) -> None:
        if not isinstance(self._crowd, Campus):
            self._client.controls = Controls(move=window.steering())

    def draw(self, surface: pygame.Surface) -> None:
        surface.fill(window.BACKGROUND)
        left, right = (surface.subsurface(x, TOP, SIDE, SIDE) for x in (MARGIN, 2 * MARGIN + SIDE))
        walkers, seen = self._server.world.columns(self._crowd.walker), self._client.world.drawn(self._crowd.walker)
        if isinstance(self._crowd, Campus):
            for pane, darts in (
                (left, Darts(walkers.position, walkers.heading, walkers.shade)),
                (right, Darts.of(seen)),
            ):
                pane.blit(self._ground, (0, 0))
                _draw_darts(pane, self._whole, darts, 22)
        else:
            self._draw_overview(left, walkers)
            self._draw_close_up(right, Darts.of(seen))
        stats = self._client.stats
        link = f"network: {self._network}, round trip {stats.rtt_ms:.0f} ms, loss {stats.loss:.0%}"
        for pane, title, detail in (
            (
                left,
                f"The server moves {len(walkers):,}",
                f"tick {self._server.tick}, {len(self._server.players)} clients",
            ),
            (right, f"Your client has {len(seen):,}", link),
        ):
            x = pane.get_offset()[0]
            surface.blit(label(title, window.TEXT, 30), (x + 2, 16))
            surface.blit(label(detail, window.DIM), (x + 2, 43))
            pygame.draw.rect(pane, window.GRID, pane.get_rect(), 1)

    @cached_property
    def _ground(self) -> pygame.Surface:
        """Every recorded path, faintly, as if worn into the square."""
        assert isinstance(self._crowd, Campus)
        ground = pygame.Surface((SIDE, SIDE))
        ground.fill(CARD)
        for path in self._crowd.tracks.paths:
            if len(path) > 1:
                pygame.draw.aalines(ground, window.GRID, False, self._whole.pixels(path).tolist())
        return ground

    def _draw_overview(self, pane: pygame.Surface, walkers: tw.Columns) -> None:
        dots = pygame.Surface((SIDE, SIDE), depth=32, masks=(0xFF0000, 0xFF00, 0xFF, 0))
        x, y = self._whole.pixels(walkers.position).astype(int).T
        pygame.surfarray.pixels2d(dots)[x, y] = FAINT[walkers.shade]
        pane.fill(CARD)
        pane.fblits([(dots, offset) for offset in GLOW], pygame.BLEND_RGB_ADD)
        mine = self._client.world.mine(Lookout)
        for lookout in self._server.world.all(Lookout):
            colour, width = (window.TEXT, 2) if mine and lookout.id == mine.id else (window.DIM, 1)
            centre = self._whole.pixels(lookout.position).tolist()
            pygame.draw.aacircle(pane, colour, centre, SIGHT * self._whole.scale, width)
        panel(pane, [("each circle is what one client is sent", window.DIM)], "bottomleft")

    def _draw_close_up(self, pane: pygame.Surface, seen: Darts) -> None:
        pane.fill(CARD)
        mine = self._client.world.mine(Lookout)
        if (lookout := next((each for each in self._client.world.drawn(Lookout) if each == mine), None)) is None:
            return
        camera = Camera(lookout.position, SIGHT * 1.1)
        steps = np.arange(-7, 8) * 6
        marks = np.stack(np.meshgrid(steps, steps), -1).reshape(-1, 2) + np.round(np.array(camera.centre) / 6) * 6
        for mark in camera.pixels(marks).tolist():
            pygame.draw.circle(pane, window.GRID, mark, 2)
        pygame.draw.aacircle(pane, window.DIM, (SIDE / 2, SIDE / 2), SIGHT * camera.scale, 1)
        _draw_darts(pane, camera, seen, 14)
        pygame.draw.aacircle(pane, window.TEXT, (SIDE / 2, SIDE / 2), 7, 2)
        panel(pane, [("WASD to move", window.DIM)], "bottomleft")


def _draw_darts(pane: pygame.Surface, camera: Camera, walkers: Darts, size: int) -> None:
    turns = (np.round(walkers.heading / math.tau * HEADINGS).astype(int) % HEADINGS).tolist()
    darts = [_dart(shade, turn, size) for shade, turn in zip(walkers.shade.tolist(), turns, strict=True)]
    pane.fblits(zip(darts, (camera.pixels(walkers.position) - size / 2).round().tolist(), strict=True))


@cache
def _dart(shade: int, turn: int, size: int) -> pygame.Surface:
    """Drawn large and scaled down, which smooths its edges."""
    large, colour = pygame.Surface((64, 64), pygame.SRCALPHA), PALETTE[shade].tolist()
    large.fill((*colour, 0))
    pygame.draw.polygon(large, colour, [tw.Vec2(32, 32) + 31 * at.rotated(turn / HEADINGS * math.tau) for at in DART])
    return pygame.transform.smoothscale(large, (size, size))
