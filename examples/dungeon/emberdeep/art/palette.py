"""The colours, and the scale of things."""

from typing import NamedTuple

Colour = tuple[int, int, int]

SCREEN = 1280, 720
PIXEL = 3  # Of the art, in the screen's.
TILE = 16 * PIXEL

INK = 16, 12, 24
PANEL = 26, 22, 38
EDGE = 72, 62, 98
PAPER = 240, 232, 220
FADED = 156, 146, 176
WHITE = 255, 255, 255
GOLD = 255, 204, 92
FIRE = 255, 140, 48
BLOOD = 232, 62, 72
LEAF = 118, 224, 120
FROST = 130, 214, 255
CURSE = 255, 72, 170

SEATS = (84, 204, 120), (92, 156, 255), (244, 168, 60), (200, 124, 255)
RANKS = (190, 186, 196), LEAF, FROST, GOLD


class Theme(NamedTuple):
    ground: Colour
    wall: Colour
    growth: Colour
    ambient: Colour
    torch: Colour


THEMES = (
    Theme((132, 120, 116), (140, 120, 124), (104, 150, 84), (62, 58, 96), (255, 170, 90)),
    Theme((138, 124, 122), (156, 122, 108), (112, 136, 84), (70, 64, 98), (255, 170, 90)),
    Theme((112, 134, 116), (106, 134, 122), (96, 184, 88), (56, 76, 88), (240, 210, 110)),
    Theme((128, 146, 176), (116, 140, 186), (214, 236, 255), (56, 66, 108), (110, 190, 255)),
    Theme((130, 114, 152), (132, 100, 164), (92, 200, 190), (68, 54, 100), (220, 130, 255)),
    Theme((128, 108, 110), (140, 92, 92), (255, 124, 50), (88, 58, 76), (255, 120, 60)),
)


def shade(colour: Colour, share: float) -> Colour:
    red, green, blue = (min(max(int(part * share), 0), 255) for part in colour)
    return red, green, blue


def mix(one: Colour, other: Colour, share: float) -> Colour:
    red, green, blue = (int(a + (b - a) * share) for a, b in zip(one, other, strict=True))
    return red, green, blue
