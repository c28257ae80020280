"""A co-op platformer with a listen server and split screen: a gate is open only while someone stands on a plate.

Run `python platformer.py host`, and `python platformer.py join` for more players. The arrow keys run and jump.
Tab adds or removes a second player at this keyboard, with A, D and W. To feel a bad link, `join URL 3g`.
"""

import math
import sys

import pygame

import tickwire as tw
from tickwire.logs import escape

# `#` is a wall, `|` a gate, `_` a plate, `*` a gem and `E` the exit. Positions are in tiles, and y points down.
LEVELS = {
    "yard": [
        "##############################",
        "#..............#.............#",
        "#..............#.............#",
        "#..............#.............#",
        "#.....*........|........*....#",
        "#.....#...._...|..._....#..EE#",
        "##############################",
    ],
    "steps": [
        "##############################",
        "#................#...........#",
        "#................#...........#",
        "#.......*........#.........EE#",
        "#.......##.......|......*.####",
        "#....#####..._...|.._...######",
        "##############################",
    ],
}
START = tw.Vec2(2.5, 5.5)
RADIUS, SPEED, JUMP, GRAVITY = 0.4, 6.0, 13.0, 36.0
TILE_PX = 48


class Controls(tw.Input):
    run: int = tw.field(min=-1, max=1)
    jump: bool = tw.field(press=True)


class Level(tw.Actor):
    gate_open: bool = False
    gems: int = 0
    won: bool = False


class Gem(tw.Actor):
    position: tw.Vec2


class Hero(tw.Actor):
    position: tw.Vec2 = tw.field(default=START, step=0.01, smooth=True, predicted=True)
    # What `simulate` remembers from tick to tick has to be predicted, so that a correction rewinds it too.
    fall: float = tw.field(predicted=True, when=tw.When.OWNER_ONLY)
    grounded: bool = tw.field(predicted=True, when=tw.When.OWNER_ONLY)

    def simulate(self, controls: Controls, dt: float) -> None:
        self.fall = -JUMP if controls.jump and self.grounded else min(self.fall + GRAVITY * dt, 20.0)
        self.slide(tw.Vec2(controls.run * SPEED * dt, 0))
        stopped = not self.slide(tw.Vec2(0, self.fall * dt))
        self.grounded = stopped and self.fall > 0
        if stopped:
            self.fall = 0.0

    def slide(self, offset: tw.Vec2) -> bool:
        """Move as far as the walls allow, and say whether that was all the way."""
        passable = self.world.one(Level).gate_open or "|" in self.tiles(self.position)  # A gate traps nobody.
        solid = {"#"} if passable else {"#", "|"}
        for _ in range(8):
            if solid & self.tiles(self.position + offset / 8):
                return False
            self.position += offset / 8
        return True

    def tiles(self, at: tw.Vec2) -> set[str]:
        rows: list[str] = self.world.map
        edges = -RADIUS, RADIUS
        return {rows[math.floor(at.y + dy)][math.floor(at.x + dx)] for dx in edges for dy in edges}

    def touches(self, tile: str) -> bool:
        return tile in self.tiles(self.position)


class Gates(tw.Game, actors=[Level, Gem, Hero], tick_rate=60, max_players=4):
    @classmethod
    def load_map(cls, name: str) -> list[str]:
        return LEVELS[name]

    def on_start(self) -> None:
        if not self.world.all(Level):
            self.level = self.world.spawn(Level())
        for y, row in enumerate(LEVELS[self.world.map_name]):
            self.world.spawn_many(Gem(position=(x + 0.5, y + 0.5)) for x, tile in enumerate(row) if tile == "*")

    def on_join(self, player: tw.Player) -> None:
        self.world.spawn(Hero(), owner=player)

    def on_tick(self, dt: float) -> None:
        heroes = self.world.all(Hero)
        self.level.gate_open = any(hero.touches("_") for hero in heroes)
        for gem in self.world.all(Gem):
            if any(hero.position.distance_to(gem.position) < 0.8 for hero in heroes):
                self.world.despawn(gem)
                self.level.gems += 1
        if heroes and all(hero.touches("E") for hero in heroes):
            names = list(LEVELS)
            if later := names[names.index(self.world.map_name) + 1 :]:
                self.change_map(later[0], keep=[self.level])
            else:
                self.level.won = True


def draw(view: pygame.Surface, font: pygame.font.Font, me: Hero) -> None:
    """One player's part of the screen. All the players at a machine share one world."""
    world, level = me.world, me.world.one(Level)
    rows: list[str] = world.map
    left = me.smoothed.position.x * TILE_PX - view.get_width() / 2
    camera = tw.Vec2(min(max(left, 0), len(rows[0]) * TILE_PX - view.get_width()), 0)
    for y, row in enumerate(rows):
        for x, tile in enumerate(row):
            box = pygame.Rect(tw.Vec2(x, y) * TILE_PX - camera, (TILE_PX, TILE_PX))
            if tile == "#":
                pygame.draw.rect(view, "slategray", box)
            elif tile == "E":
                pygame.draw.rect(view, "seagreen", box)
            elif tile == "_":
                pygame.draw.rect(view, "tomato", box.move(0, TILE_PX - 6).clip(box))
            elif tile == "|":
                pygame.draw.rect(view, "tomato", box, width=level.gate_open)
    for gem in world.drawn(Gem):
        pygame.draw.circle(view, "violet", gem.position * TILE_PX - camera, 8)
    for hero in world.drawn(Hero):
        centre = hero.position * TILE_PX - camera
        pygame.draw.circle(view, "gold" if hero == me else "teal", centre, RADIUS * TILE_PX)
    status = "You all made it!" if level.won else "Get everyone to the exit."
    view.blit(font.render(f"Gems: {level.gems}. {status}", True, "white"), (12, 14))


KEYS = [(pygame.K_LEFT, pygame.K_RIGHT, pygame.K_UP), (pygame.K_a, pygame.K_d, pygame.K_w)]


def main(role: str = "host", url: str = "udp://127.0.0.1:7777", network: str = "perfect") -> None:
    pygame.init()
    screen, clock, font = pygame.display.set_mode((960, 7 * TILE_PX)), pygame.time.Clock(), pygame.font.Font(None, 28)
    server = tw.Server(Gates(), url, map="yard") if role == "host" else None
    with tw.Client(Gates, server.urls[0] if server else url, network=tw.Network.parse(network)) as client:
        guest: tw.Child | None = None
        events: list[pygame.event.Event] = []
        while not client.reason and all(event.type != pygame.QUIT for event in events):
            events = pygame.event.get()
            pressed = {event.key for event in events if event.type == pygame.KEYDOWN}
            if pygame.K_TAB in pressed:
                if guest:
                    guest.leave()
                else:
                    guest = client.add_player("guest")
            players: list[tw.LocalPlayer] = [client, guest] if guest else [client]
            held = pygame.key.get_pressed()
            for player, (left, right, jump) in zip(players, KEYS, strict=False):
                player.controls = Controls(run=held[right] - held[left], jump=jump in pressed)
            if server:
                server.update()
            if any(isinstance(event, tw.ChildLeft) for event in client.update()):
                guest = None
            screen.fill("black")
            width = screen.get_width() // len(players)
            for index, player in enumerate(players):
                if hero := player.mine(Hero):  # None while the player joins, and between two levels.
                    draw(screen.subsurface(index * width + 2, 0, width - 4, screen.get_height()), font, hero)
            pygame.display.flip()
            clock.tick(60)
    print(escape(str(client.reason)))
    if server:
        server.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
