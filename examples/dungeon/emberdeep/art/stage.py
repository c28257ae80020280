"""A floor as a camera sees it. Things are put on it in tiles and in any order, and `finish` draws them in layers."""

import functools
import math

import pygame

import tickwire as tw

from ..rules.floors import Floor, middle_of
from . import masonry, patterns
from .lighting import Lighting, halo
from .palette import INK, PIXEL, SCREEN, THEMES, TILE, WHITE, Colour, mix, shade
from .particles import Particles
from .sprites import sprite

VIEW = tw.Vec2(SCREEN) / TILE
FEET = 0.3  # How far below its position a figure stands.


class Stage:
    def __init__(self, screen: pygame.Surface, floor: Floor) -> None:
        self.screen, self.floor = screen, floor
        self.picture, self.torches = masonry.paint(floor), [middle_of(tile) for tile in masonry.torches(floor)]
        self.lighting, self.particles = Lighting(floor), Particles()
        self.corner, self.time_s, self.dt = floor.entrance - VIEW / 2, 0.0, 0.0
        self.figures: list[tuple[float, pygame.Surface, pygame.Rect]] = []
        self.lamps: list[tuple[pygame.Surface, pygame.Rect, int]] = []

    def to_screen(self, place: tw.Vec2) -> tw.Vec2:
        return (place - self.corner) * TILE

    def shows(self, place: tw.Vec2, margin: float = 1.0) -> bool:
        x, y = place - self.corner
        return -margin < x < VIEW.x + margin and -margin < y < VIEW.y + margin

    def framing(self, place: tw.Vec2) -> tw.Vec2:
        """Where to look so as to show a place, and little of what lies beyond the floor."""
        least, most = VIEW / 2, tw.Vec2(self.picture.size) / masonry.SIZE - VIEW / 2
        return tw.Vec2(min(max(place.x, least.x + 1), most.x), min(max(place.y, least.y + 1), most.y))

    def begin(self, focus: tw.Vec2, dt: float) -> None:
        self.corner, self.time_s, self.dt = focus - VIEW / 2, self.time_s + dt, dt
        self.lighting.begin(self.corner)
        seen = pygame.Rect(self.corner * masonry.SIZE, VIEW * masonry.SIZE).inflate(4, 4).clip(self.picture.get_rect())
        self.screen.fill(INK)
        enlarged = pygame.transform.scale_by(self.picture.subsurface(seen), PIXEL)
        self.screen.blit(enlarged, self.to_screen(tw.Vec2(seen.topleft) / masonry.SIZE))
        for torch in self.torches:
            if self.shows(torch, margin=5):
                self.stand(sprite(patterns.SCONCE), torch, shadow=0)
                self.fire(torch - (0, 0.05), THEMES[self.floor.depth].torch, size=0.45, reach=5.5)

    def stand(self, image: pygame.Surface, place: tw.Vec2, lift: float = 0.0, shadow: float = 0.35) -> None:
        """A figure, which hides those behind it, and is lit."""
        if shadow:
            blot = _blot(int(shadow * TILE))
            self.screen.blit(blot, blot.get_rect(center=self.to_screen(place + tw.Vec2(0, FEET - 0.06))))
        self.figures.append((place.y, image, image.get_rect(midbottom=self.to_screen(place + tw.Vec2(0, FEET - lift)))))

    def hold(self, image: pygame.Surface, place: tw.Vec2, depth: float) -> None:
        """A thing in a figure's hand."""
        self.figures.append((depth, image, image.get_rect(center=self.to_screen(place))))

    def shine(self, image: pygame.Surface, place: tw.Vec2) -> None:
        """A thing that the dark does not dim."""
        self.lamps.append((image, image.get_rect(center=self.to_screen(place)), 0))

    def glow(self, place: tw.Vec2, radius: float, colour: Colour) -> None:
        image = halo(int(radius * TILE), colour, 2.4)
        self.lamps.append((image, image.get_rect(center=self.to_screen(place)), pygame.BLEND_ADD))

    def ring(self, place: tw.Vec2, radius: float, colour: Colour, share: float = 1.0) -> None:
        """A circle on the ground, or a share of one."""
        area = pygame.Rect(self.to_screen(place - (radius, radius)), (2 * radius * TILE, 2 * radius * TILE))
        pygame.draw.arc(self.screen, colour, area, math.pi / 2 - math.tau * share, math.pi / 2, 2 * PIXEL)

    def fire(self, place: tw.Vec2, colour: Colour, size: float, reach: float) -> None:
        flicker = 1 + 0.04 * math.sin(self.time_s * 11 + place.x * 3) + 0.03 * math.sin(self.time_s * 17 + place.y)
        self.lighting.add(place + tw.Vec2(0, 0.5), reach * flicker, shade(colour, 0.75), casts_shadows=size >= 1)
        self.glow(place - (0, 0.2 * size), 2.2 * size, shade(colour, 0.5))
        self.particles.flames(place, colour, size, self.dt)
        self.glow(place - (0, 0.1 * size), 0.5 * size, mix(colour, WHITE, 0.3))

    def stain(self, place: tw.Vec2, colour: Colour) -> None:
        """A drop that stays on the floor."""
        if self.floor.fits(place.x, place.y, girth=0.1):
            self.picture.fill(mix(colour, THEMES[self.floor.depth].ground, 0.55), (place * masonry.SIZE, (2, 1)))

    def finish(self) -> None:
        self.screen.blits([(image, area) for _, image, area in sorted(self.figures, key=lambda each: each[0])])
        self.lighting.apply(self.screen)
        self.particles.draw(self.screen, self.corner, self.dt)
        for image, area, blend in self.lamps:
            self.screen.blit(image, area, special_flags=blend)
        self.figures.clear()
        self.lamps.clear()


@functools.cache
def _blot(radius: int) -> pygame.Surface:
    image = pygame.Surface((2 * radius, radius * 0.8), pygame.SRCALPHA)
    pygame.draw.ellipse(image, (*INK, 110), image.get_rect())
    return image
