"""Makes a floor from its name. Every side digs the same one, so only the name travels."""

import random

from .floors import AROUND, Floor, Room, Tile

TITLES = "The Camp", "The Old Cellars", "The Mossy Halls", "The Frozen Crypt", "The Violet Vaults", "The Ashen Throne"
THRONE_DEPTH = len(TITLES) - 1
CAMP = "0"


def floor_name(depth: int, seed: int) -> str:
    return f"{depth}/{seed}"


def dig(name: str) -> Floor:
    depth, dice = int(name.partition("/")[0]), random.Random(name)
    if depth == 0:
        rooms = [Room(14, 9, 10, 4)]
        links = []
    elif depth == THRONE_DEPTH:
        rooms = [Room(16, 27, 4, 3), Room(16, 12, 10, 7)]
        links = [(rooms[0], rooms[1])]
    else:
        rooms, links = _lay_out(dice)
    ground = {tile for room in rooms for tile in room.tiles}
    for start, end in links:
        ground |= _corridor(start, end)
    for room in rooms:
        ground -= _pillars(room, ground)
    return Floor(depth, frozenset(ground), tuple(rooms))


def _lay_out(dice: random.Random) -> tuple[list[Room], list[tuple[Room, Room]]]:
    """Two rows of three rooms, with two ways between the rows."""

    def room(column: int, row: int) -> Room:
        x, y = 12 + 21 * column + dice.randint(-1, 1), 10 + 16 * row + dice.randint(-1, 1)
        return Room(x, y, dice.randint(6, 8), dice.randint(4, 5))

    near, far = ([room(column, row) for column in range(3)] for row in dice.sample(range(2), 2))
    if dice.random() < 0.5:
        near, far = near[::-1], far[::-1]
    links = [(row[n], row[n + 1]) for row in (near, far) for n in range(2)]
    links += [(near[n], far[n]) for n in (dice.randint(0, 1), 2)]
    return near + far[::-1], links


def _corridor(start: Room, end: Room) -> set[Tile]:
    across = [(x, start.y) for x in range(min(start.x, end.x), max(start.x, end.x) + 1)]
    down = [(end.x, y) for y in range(min(start.y, end.y), max(start.y, end.y) + 1)]
    return {(x + dx, y + dy) for x, y in across + down for dx, dy in AROUND}


def _pillars(room: Room, ground: set[Tile]) -> set[Tile]:
    """Cover, wherever there is space to walk round it."""
    dx, dy = room.half_width - 3, room.half_height - 2
    places = {(room.x + x, room.y + y) for x in (-dx, dx) for y in (-dy, dy) if dx > 2}
    return {(x, y) for x, y in places if all((x + sx, y + sy) in ground for sx, sy in AROUND)}
