"""The camera's projection, and the picture of everything that never moves."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Sequence

import tickwire as tw
from tickwire.demos.kit.window import Colour, pygame
from tickwire.demos.racing.track import BARRIER_OFFSET, BARRIER_SIZE, HALF_WIDTH, Track

SCALE = 15.0
"""Pixels to a metre."""
DEPTH, HEIGHT = 0.78, 0.63
"""How much the tilt of the camera shortens what points away from it, and what points up."""
GRASS: Colour = (32, 66, 52)
_MOWN, _SAND, _ASPHALT, _PAINT, _RED = (35, 72, 56), (44, 84, 62), (50, 54, 66), (214, 218, 226), (206, 72, 72)
_MARGIN = 42.0


def project(x: float, y: float, z: float) -> tuple[float, float]:
    return x * SCALE, (z * DEPTH - y * HEIGHT) * SCALE


def shaded(colour: Sequence[int], light: float) -> Colour:
    red, green, blue = (min(round(channel * light), 255) for channel in colour[:3])
    return red, green, blue


class Scenery:
    def __init__(self, track: Track) -> None:
        self._track = track
        xs, zs = zip(*track.outline(0), strict=True)
        self._low, self._high = tw.Vec2(min(xs), min(zs)) - (_MARGIN,) * 2, tw.Vec2(max(xs), max(zs)) + (_MARGIN,) * 2
        self.origin = tw.Vec2(project(self._low.x, 0, self._low.y))
        """Where the picture's corner is."""
        self.picture = pygame.Surface(self._pixel(self._high))
        self._ground()
        self._road()
        self._barriers()
        self._trees()

    def _pixel(self, point: tw.Vec2, height: float = 0.0) -> tw.Vec2:
        return tw.Vec2(project(point.x, height, point.y)) - self.origin

    def _fill(self, colour: Colour, pixels: Sequence[tw.Vec2]) -> None:
        pygame.draw.polygon(self.picture, colour, pixels)
        pygame.draw.aalines(self.picture, colour, True, pixels)

    def _patch(self, colour: Colour, start: float, end: float, left: float, right: float) -> None:
        corners = (start, left), (end, left), (end, right), (start, right)
        self._fill(colour, [self._pixel(self._track.point(*corner)) for corner in corners])

    def _ground(self) -> None:
        self.picture.fill(GRASS)
        width, height = self.picture.get_size()
        for x in range(-height, width, 200):
            pygame.draw.polygon(
                self.picture, _MOWN, [(x, 0), (x + 100, 0), (x + 100 + height, height), (x + height, height)]
            )

    def _road(self) -> None:
        track = self._track
        pieces = [(index * track.spacing, (index + 1) * track.spacing) for index in range(len(track.outline(0)))]
        for colour, half in ((_SAND, BARRIER_OFFSET), (_ASPHALT, HALF_WIDTH)):
            for piece in pieces:
                self._patch(colour, *piece, -half, half)
        for index, piece in enumerate(pieces):
            for side in (-1, 1):
                if abs(track.bend(piece[0])) > 0.016:
                    self._patch(_RED if index % 2 else _PAINT, *piece, side * HALF_WIDTH, side * (HALF_WIDTH + 0.9))
                else:
                    self._patch(shaded(_PAINT, 0.8), *piece, side * HALF_WIDTH, side * (HALF_WIDTH + 0.15))
            if index % 5 < 2:
                self._patch((84, 90, 106), *piece, -0.07, 0.07)
        for row, column in itertools.product(range(3), range(-int(HALF_WIDTH), int(HALF_WIDTH))):
            self._patch(_PAINT if (row + column) % 2 else (24, 26, 34), row, row + 1, column, column + 1)

    def _barriers(self) -> None:
        for index, (start, end) in sorted(enumerate(self._track.barriers()), key=lambda each: each[1][0].y):
            colour = (70, 110, 190) if index % 2 else (176, 186, 204)
            half = (end - start).normalized().rotated(math.pi / 2) * (BARRIER_SIZE / 2)
            foot = [start - half, end - half, end + half, start + half]
            for a, b in itertools.pairwise([*foot, foot[0]]):
                self._fill(shaded(colour, 0.5), [self._pixel(a), self._pixel(b), self._pixel(b, 1), self._pixel(a, 1)])
            self._fill(colour, [self._pixel(corner, 1) for corner in foot])

    def _trees(self) -> None:
        chance, track = random.Random(1), self._track
        spots = [tw.Vec2(*map(chance.uniform, self._low, self._high)) for _ in range(520)]
        for spot in sorted(spots, key=lambda spot: spot.y):
            if track.point(track.locate(tw.Vec3(spot.x, 0, spot.y))).distance_to(spot) < BARRIER_OFFSET + 6:
                continue
            radius, light = chance.uniform(1.5, 2.7) * SCALE, chance.uniform(0.85, 1.15)
            foot, crown = self._pixel(spot), self._pixel(spot, 3.5)
            pygame.draw.ellipse(
                self.picture, (24, 52, 42), (*(foot - (radius * 0.6, radius * 0.5)), radius * 2, radius * 1.3)
            )
            for size, tone in ((1.0, 0.8), (0.78, 1.0), (0.45, 1.2)):
                centre = crown - tw.Vec2(0.6, 0.8) * (radius * (1 - size) * 0.7)
                pygame.draw.aacircle(self.picture, shaded((48, 112, 76), light * tone), centre, radius * size)

    def skid(self, start: tw.Vec3, end: tw.Vec3) -> None:
        pixels = [self._pixel(tw.Vec2(point.x, point.z)) for point in (start, end)]
        pygame.draw.line(self.picture, (36, 39, 48), pixels[0], pixels[1], 3)
