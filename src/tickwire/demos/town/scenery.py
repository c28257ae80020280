"""Paints what never moves, once."""

import itertools
from random import Random

from tickwire.demos.kit.window import Colour, pygame
from tickwire.demos.town.plan import FOUNTAIN, FOUNTAIN_RADIUS, GARDENS, HOUSES, STALLS, STREETS, TOWN, YARD, Box

GRASS, STONE, SAND, WOOD = (58, 96, 66), (112, 108, 108), (150, 128, 94), (92, 64, 46)
ROOFS = ((164, 76, 60), (78, 98, 132), (176, 112, 62), (118, 78, 98))
PAINTED = 0.4
"""Pixels a centimetre. It is painted large and scaled down, which smooths every edge."""


def shade(colour: Colour, by: float) -> Colour:
    red, green, blue = (min(round(part * by), 255) for part in colour)
    return red, green, blue


def _rect(box: Box) -> pygame.Rect:
    return pygame.Rect([round(value * PAINTED) for value in box])


def paint(size: tuple[int, int]) -> pygame.Surface:
    canvas, random = pygame.Surface(_rect(TOWN).size), Random(4)
    canvas.fill(GRASS)
    for _ in range(5000):
        x, y = random.randrange(canvas.width), random.randrange(canvas.height)
        pygame.draw.line(
            canvas, shade(GRASS, random.uniform(0.85, 1.22)), (x, y), (x + random.randint(-2, 2), y - 7), 2
        )
    for garden in map(_rect, GARDENS):
        for _ in range(70):
            pygame.draw.circle(canvas, random.choice(((226, 200, 110), (214, 140, 160))), _inside(garden, random), 3)
    _pave(canvas, random)
    _sand_yard(canvas, random)
    _pour_fountain(canvas)
    _plant_trees(canvas, random)
    for house, roof in zip(HOUSES, itertools.cycle(ROOFS)):
        _build_house(canvas, _rect(house), roof)
    for stall, awning in zip(STALLS, ROOFS, strict=True):
        _pitch_stall(canvas, _rect(stall), awning)
    return pygame.transform.smoothscale(canvas, size)


def _inside(rect: pygame.Rect, random: Random) -> tuple[int, int]:
    return random.randrange(rect.left, rect.right), random.randrange(rect.top, rect.bottom)


def _darken(canvas: pygame.Surface, rect: pygame.Rect) -> None:
    canvas.fill((176, 176, 190), rect.move(12, 10), pygame.BLEND_RGB_MULT)


def _pave(canvas: pygame.Surface, random: Random) -> None:
    streets = [_rect(street).inflate(16, 16) for street in STREETS]
    for row, column in itertools.product(range(canvas.height // 18), range(canvas.width // 26)):
        stone = pygame.Rect(column * 26 - row % 2 * 13, row * 18, 26, 18)
        if any(street.collidepoint(stone.center) for street in streets):
            canvas.fill(shade(STONE, 0.86), stone)
            pygame.draw.rect(canvas, shade(STONE, random.uniform(0.94, 1.06)), stone.inflate(-2, -2), border_radius=5)


def _sand_yard(canvas: pygame.Surface, random: Random) -> None:
    yard = _rect(YARD).inflate(50, 50)
    pygame.draw.rect(canvas, shade(SAND, 0.8), yard.inflate(14, 14), border_radius=70)
    pygame.draw.rect(canvas, SAND, yard, border_radius=64)
    for _ in range(1500):
        pygame.draw.circle(canvas, shade(SAND, random.uniform(0.9, 1.08)), _inside(yard.inflate(-40, -40), random), 3)
    for radius in (120, 270):
        pygame.draw.circle(canvas, shade(SAND, 1.12), yard.center, radius, 5)


def _pour_fountain(canvas: pygame.Surface) -> None:
    centre, water = pygame.Vector2(FOUNTAIN) * PAINTED, (74, 142, 190)
    rings = [(1.08, shade(STONE, 0.7)), (1, shade(STONE, 1.6)), (0.86, shade(water, 0.8)), (0.8, water)]
    rings += [(0.56, shade(water, 1.25)), (0.52, water), (0.28, shade(STONE, 1.6)), (0.18, shade(water, 1.5))]
    for share, colour in rings:
        pygame.draw.circle(canvas, colour, centre, FOUNTAIN_RADIUS * PAINTED * share)


def _plant_trees(canvas: pygame.Surface, random: Random) -> None:
    taken, trees = (*STREETS, *GARDENS, *HOUSES, YARD), []
    for _ in range(420):
        x, y = random.uniform(0, TOWN.width), random.uniform(0, TOWN.height)
        if not any(box.holds(x, y, 170 if box is YARD else 110) for box in taken):
            trees.append(pygame.Vector2(x, y) * PAINTED)
    for tree in sorted(trees, key=lambda tree: tree.y):
        leaves, radius = shade((46, 104, 62), random.uniform(0.85, 1.25)), random.uniform(28, 42)
        pygame.draw.circle(canvas, shade(GRASS, 0.62), tree + pygame.Vector2(9, 10), radius)
        for step, light in enumerate((0.85, 1.05, 1.25)):
            pygame.draw.circle(canvas, shade(leaves, light), tree - pygame.Vector2(4, 5) * step, radius - 9 * step)


def _build_house(canvas: pygame.Surface, rect: pygame.Rect, colour: Colour) -> None:
    _darken(canvas, rect)
    wall = pygame.Rect(rect.left + 6, rect.bottom - 56, rect.width - 12, 56)
    canvas.fill((214, 198, 168), wall)
    pygame.draw.rect(canvas, WOOD, wall, 4)
    pygame.draw.rect(
        canvas, WOOD, (wall.centerx - 13, wall.top + 18, 26, 38), border_top_left_radius=12, border_top_right_radius=12
    )
    for x in (wall.left + 22, wall.right - 44):
        canvas.fill((252, 214, 120), (x, wall.top + 18, 22, 20))
        pygame.draw.rect(canvas, WOOD, (x, wall.top + 18, 22, 20), 3)
    roof = pygame.Rect(rect.left, rect.top, rect.width, rect.height - 50)
    ridge = roof.top + roof.height // 3
    for y in range(roof.top, roof.bottom, 12):
        tiles, row = shade(colour, 0.76 if y < ridge else 1), pygame.Rect(roof.left, y, roof.width, 12).clip(roof)
        canvas.fill(tiles, row)
        pygame.draw.line(canvas, shade(tiles, 0.84), row.bottomleft, (row.right - 1, row.bottom), 3)
    pygame.draw.rect(canvas, shade(colour, 0.55), roof, 3)
    canvas.fill(shade(STONE, 1.3), (roof.right - 52, roof.top + 12, 22, 34))
    canvas.fill(shade(STONE, 0.4), (roof.right - 48, roof.top + 15, 14, 8))


def _pitch_stall(canvas: pygame.Surface, rect: pygame.Rect, colour: Colour) -> None:
    _darken(canvas, rect)
    canvas.fill(WOOD, rect.inflate(-8, 0))
    for stripe, x in enumerate(range(rect.left, rect.right, 13)):
        cloth = (232, 222, 200) if stripe % 2 else shade(colour, 1.15)
        pygame.draw.rect(
            canvas,
            cloth,
            (x, rect.top, 13, rect.height - 16),
            border_bottom_left_radius=6,
            border_bottom_right_radius=6,
        )
