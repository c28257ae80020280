"""Turns patterns into surfaces: mirrored, tinted, outlined and enlarged."""

import functools
import math

import pygame

from ..rules.items import Bag, Charm, Item, Potion, Weapon
from . import palette, patterns
from .palette import INK, PIXEL, WHITE, Colour, mix, shade

INKS = {
    "k": INK,
    "w": WHITE,
    "s": (255, 206, 166),  # Skin.
    "m": (190, 200, 220),  # Metal, from light to dark.
    "M": (112, 116, 146),
    "D": (66, 64, 92),
    "b": (172, 116, 70),  # Wood and leather.
    "B": (108, 68, 50),
    "n": (236, 226, 200),  # Bone.
    "N": (172, 158, 142),
    "y": palette.GOLD,
    "o": palette.FIRE,
    "r": palette.BLOOD,
}  # And c, C and l are the tint: plain, dark and light.


@functools.cache
def sprite(pattern: str, tint: Colour = WHITE, scale: int = PIXEL, sideways: bool = False) -> pygame.Surface:
    inks = INKS | {"c": tint, "C": shade(tint, 0.62), "l": mix(tint, WHITE, 0.4)}
    half = pattern.split()
    rows = half + half[-2::-1] if sideways else [row + row[-2::-1] for row in half]
    width, height = len(rows[0]), len(rows)
    body = pygame.Surface((width, height), pygame.SRCALPHA)
    for y, row in enumerate(rows):
        for x, letter in enumerate(row):
            if letter != ".":
                body.set_at((x, y), shade(inks[letter], 0.86 if x > width * 0.6 and not sideways else 1))
    image = pygame.Surface((width + 2, height + 2), pygame.SRCALPHA)
    image.blits([(silhouette(body, INK), place) for place in ((0, 1), (2, 1), (1, 0), (1, 2))])
    image.blit(body, (1, 1))
    return pygame.transform.scale_by(image, scale)


def silhouette(image: pygame.Surface, colour: Colour) -> pygame.Surface:
    return pygame.mask.from_surface(image).to_surface(setcolor=colour, unsetcolor=(0, 0, 0, 0))


def turned(image: pygame.Surface, radians: float) -> pygame.Surface:
    return pygame.transform.rotate(image, -math.degrees(radians))


def squashed(image: pygame.Surface, amount: float) -> pygame.Surface:
    """Wider and lower, or with a negative amount, taller."""
    return pygame.transform.scale_by(image, (1 + amount, 1 - amount))


def icon(item: Item) -> pygame.Surface:
    match item:
        case Weapon():
            return turned(sprite(patterns.WEAPONS[item.arm], colour_of(item), sideways=True), -math.pi / 4)
        case Charm():
            return sprite(patterns.CHARMS[item.power], palette.FROST)
        case Potion():
            return sprite(patterns.POTION)
        case Bag():
            return sprite(patterns.BAGS[item.cloth], colour_of(item))


def colour_of(item: Item) -> Colour:
    match item:
        case Weapon() | Charm():
            return palette.RANKS[item.rank]
        case Potion():
            return 255, 130, 130
        case Bag():
            return (186, 126, 255) if item.boost > 1 else (214, 164, 116)


@functools.lru_cache(maxsize=512)
def lettering(text: str, size: int = 24, colour: Colour = palette.PAPER) -> pygame.Surface:
    """Text with a dark edge, which reads on any ground."""
    font = pygame.Font(None, size)
    face, edge = font.render(text, True, colour), font.render(text, True, INK)
    image = pygame.Surface((face.width + 2, face.height + 3), pygame.SRCALPHA)
    image.blits([(edge, place) for place in ((0, 1), (2, 1), (1, 0), (1, 3), (2, 2), (0, 2))])
    image.blit(face, (1, 1))
    return image


@functools.lru_cache(maxsize=16)
def heading(text: str, scale: int) -> pygame.Surface:
    """Big, blocky letters that glow like coals."""
    face = pygame.Font(None, 22).render(text, False, WHITE).convert_alpha()
    face = face.subsurface(face.get_bounding_rect()).copy()
    for y in range(face.height):
        heat = mix((255, 244, 170), (240, 84, 40), y / face.height)
        face.fill(heat, (0, y, face.width, 1), pygame.BLEND_RGB_MULT)
    image = pygame.Surface((face.width + 2, face.height + 3), pygame.SRCALPHA)
    image.blits([(silhouette(face, (48, 14, 28)), (x, y)) for x in range(3) for y in range(4)])
    image.blit(face, (1, 1))
    return pygame.transform.scale_by(image, scale)
