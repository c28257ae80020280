"""Lights are added up on a small surface, by which the picture is then multiplied. Mid-grey changes nothing."""

import functools

import numpy as np
import pygame

import tickwire as tw

from ..rules.floors import SIDES, Floor, middle_of
from .palette import SCREEN, THEMES, TILE, Colour, shade

COARSENESS = 4  # The screen's pixels in one of the light's.
SCALE = TILE / COARSENESS
LANTERN = 104, 86, 60


@functools.lru_cache(maxsize=256)
def halo(radius: int, colour: Colour, falloff: float = 1.4) -> pygame.Surface:
    line = np.linspace(-1, 1, 2 * radius)
    strength = np.clip(1 - np.hypot(line[:, None], line), 0, 1) ** falloff
    return pygame.surfarray.make_surface((strength[..., None] * colour).astype(np.uint8)).convert()


class Lighting:
    def __init__(self, floor: Floor) -> None:
        self.ambient = shade(THEMES[floor.depth].ambient, 0.55)
        self.light = pygame.Surface((SCREEN[0] // COARSENESS, SCREEN[1] // COARSENESS))
        self.lanterns, self.brightest = self.light.copy(), self.light.copy()
        self.brightest.fill((168, 152, 152))
        self.enlarged = pygame.Surface(SCREEN)
        walls = [(tile, side) for tile in floor.ground for side in SIDES]
        walls = [((x, y), (dx, dy)) for (x, y), (dx, dy) in walls if (x + dx, y + dy) not in floor.ground]
        self.inward = np.array([side for _, side in walls])  # From the floor into each piece of wall.
        self.edges = np.array([middle_of(tile) for tile, _ in walls]) + self.inward / 2

    def begin(self, corner: tw.Vec2) -> None:
        self.corner = corner
        self.light.fill(self.ambient)
        self.lanterns.fill("black")

    def add(self, place: tw.Vec2, radius: float, colour: Colour, casts_shadows: bool = False) -> None:
        self.cast(self.light, pygame.BLEND_ADD, place, radius, shade(colour, 0.5), casts_shadows)

    def add_lantern(self, place: tw.Vec2, radius: float) -> None:
        """Lanterns do not add up, so four heroes together are as well lit as one."""
        self.cast(self.lanterns, pygame.BLEND_MAX, place, radius, LANTERN, casts_shadows=True)

    def cast(
        self, layer: pygame.Surface, blend: int, place: tw.Vec2, radius: float, colour: Colour, casts_shadows: bool
    ) -> None:
        size = 2 * round(radius * SCALE / 2)
        area = pygame.Rect((place - self.corner) * SCALE - (size, size), (2 * size, 2 * size))
        if area.colliderect(layer.get_rect()):
            image = halo(size, colour)
            if casts_shadows:
                image = self.shadowed(image.copy(), place, radius)
            layer.blit(image, area, special_flags=blend)

    def shadowed(self, image: pygame.Surface, place: tw.Vec2, radius: float) -> pygame.Surface:
        """Only a wall's far side casts a shadow, so the wall itself is lit."""
        edges = self.edges - place
        casting = (np.hypot(*edges.T) < radius) & ((edges * self.inward).sum(axis=1) < 0)
        along = self.inward[casting, ::-1] / 2
        one, other = edges[casting] - along, edges[casting] + along
        for corners in np.stack([one, other, other * 12, one * 12], axis=1) * SCALE + image.width / 2:
            pygame.draw.polygon(image, "black", corners.tolist())
        return image

    def apply(self, screen: pygame.Surface) -> None:
        self.light.blit(self.lanterns, (0, 0), special_flags=pygame.BLEND_ADD)
        self.light.blit(self.brightest, (0, 0), special_flags=pygame.BLEND_MIN)
        pygame.transform.smoothscale(self.light, SCREEN, self.enlarged)
        self.enlarged.blit(screen, (0, 0), special_flags=pygame.BLEND_MULT)
        screen.blit(self.enlarged, (0, 0))
        screen.blit(self.enlarged, (0, 0), special_flags=pygame.BLEND_ADD)
