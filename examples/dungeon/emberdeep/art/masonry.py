"""Paints a floor's flagstones and walls, once, at the art's own size."""

import random

import pygame

from ..rules.floors import AROUND, Floor, Tile
from .palette import INK, THEMES, Theme, mix, shade

SIZE = 16


def paint(floor: Floor) -> pygame.Surface:
    theme, dice, ground = THEMES[floor.depth], random.Random(floor.depth), floor.ground
    width, height = (max(tile[axis] for tile in ground) + 3 for axis in (0, 1))
    picture = pygame.Surface((width * SIZE, height * SIZE))
    picture.fill(INK)

    def canvas(x: int, y: int) -> pygame.Surface:
        return picture.subsurface(x * SIZE, y * SIZE, SIZE, SIZE)

    for x, y in sorted(ground):
        walls_near = sum((x + dx, y + dy) not in ground for dx, dy in AROUND)
        _flagstone(canvas(x, y), theme, dice, is_overgrown=dice.random() < 0.05 + 0.11 * walls_near)
        if (x, y - 1) not in ground:
            for depth in (6, 3):
                canvas(x, y).fill((200, 195, 210), (0, 0, SIZE, depth), pygame.BLEND_MULT)
    faces = {(x, y - 1) for x, y in ground} - ground
    for x, y in sorted(faces):
        _bricks(canvas(x, y), theme, dice)
    inside = ground | faces
    for x, y in sorted({(x + dx, y + dy) for x, y in inside for dx, dy in AROUND} - inside):
        _coping(canvas(x, y), theme, [(dx, dy) for dx, dy in AROUND if (x + dx, y + dy) in inside])
    for x, y in faces:
        if (x, y - 1) in ground:
            _capital(picture.subsurface(x * SIZE, y * SIZE - 5, SIZE, SIZE + 5), theme)
    return picture


def torches(floor: Floor) -> list[Tile]:
    """Walls that face the viewer, at intervals."""
    faces = {(x, y - 1) for x, y in floor.ground} - floor.ground
    return sorted((x, y) for x, y in faces if x % 5 == 1 and {(x - 1, y), (x + 1, y)} <= faces)


def _flagstone(canvas: pygame.Surface, theme: Theme, dice: random.Random, is_overgrown: bool) -> None:
    canvas.fill(shade(theme.ground, 0.68))
    whole, halves = [(0, 0, 15, 15)], [(0, 0, 15, 7), (0, 8, 15, 7)]
    quarters = [(x, y, 7, 7) for x in (0, 8) for y in (0, 8)]
    for x, y, width, height in dice.choice([whole, whole, whole, halves, quarters]):
        colour = shade(theme.ground, dice.uniform(0.88, 1.04))
        canvas.fill(colour, (x, y, width, height))
        canvas.fill(shade(colour, 1.1), (x, y, width, 1))
        for _ in range(width * height // 40):
            speck = x + dice.randrange(width), y + dice.randrange(height), dice.randint(1, 2), 1
            canvas.fill(shade(colour, dice.choice([0.9, 1.07])), speck)
    if dice.random() < 0.09:
        crack = [(dice.randint(4, 11), y) for y in range(0, dice.randint(8, 16), 3)]
        pygame.draw.lines(canvas, shade(theme.ground, 0.64), False, crack)
    if is_overgrown:
        x, y = dice.randint(4, 11), dice.randint(4, 11)
        for _ in range(14):
            tuft = int(dice.gauss(x, 2.5)), int(dice.gauss(y, 2)), dice.randint(1, 2), dice.randint(1, 2)
            canvas.fill(shade(theme.growth, dice.uniform(0.7, 1.1)), tuft)


def _bricks(canvas: pygame.Surface, theme: Theme, dice: random.Random) -> None:
    canvas.fill(shade(theme.wall, 0.4))
    for row in range(4):
        for x in range(-4 * (row % 2), SIZE, 8):
            colour = shade(theme.wall, dice.uniform(0.85, 1.1) - 0.08 * row)
            pygame.draw.rect(canvas, colour, (x, 4 * row, 7, 3))
            pygame.draw.rect(canvas, shade(colour, 1.15), (x, 4 * row, 7, 1))


def _coping(canvas: pygame.Surface, theme: Theme, open_sides: list[Tile]) -> None:
    """The top of a wall: a pale rim toward the room."""
    for thickness, colour in (
        (7, mix(theme.wall, INK, 0.7)),
        (5, shade(theme.wall, 1.05)),
        (1, shade(theme.wall, 1.4)),
    ):
        for dx, dy in open_sides:
            left, top = (SIZE - thickness if each > 0 else 0 for each in (dx, dy))
            canvas.fill(colour, (left, top, thickness if dx else SIZE, thickness if dy else SIZE))


def _capital(canvas: pygame.Surface, theme: Theme) -> None:
    canvas.fill(shade(theme.wall, 1.35), (0, 0, SIZE, 9))
    pygame.draw.rect(canvas, shade(theme.wall, 1.1), (3, 3, SIZE - 6, 4))
    canvas.fill(shade(theme.wall, 1.5), (0, 8, SIZE, 1))
    pygame.draw.rect(canvas, INK, canvas.get_rect(), width=1)
