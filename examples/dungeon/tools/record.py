"""Films four bots from one's screen, over a 4G link on virtual time. It needs Pillow.

From examples/dungeon: python -m tools.record ../../docs/images/dungeon.webp
"""

import os
import sys
from collections.abc import Callable

import pygame
from emberdeep.bot import Bot
from emberdeep.connection import Connection
from emberdeep.rules import bags
from emberdeep.rules.boss import AshKing, Attack
from emberdeep.rules.game import Emberdeep
from emberdeep.rules.heroes import Hero
from emberdeep.rules.items import Charm, Power
from emberdeep.rules.monsters import Monster
from emberdeep.screens.playing import Playing
from emberdeep.screens.ui import Ui
from emberdeep.window import open_window
from PIL import Image

import tickwire as tw
from tickwire.testing import Simulation

SIZE, FRAME_RATE, QUALITY = (736, 414), 20, 34


def main(path: str) -> None:
    os.environ["SDL_VIDEODRIVER"] = os.environ["SDL_AUDIODRIVER"] = "dummy"
    sim = Simulation(Emberdeep(), seed=1, network=tw.Network.named("4g"))
    clients = [sim.connect(name) for name in ("Wren", "Moss", "Pike", "Tansy")]
    sim.each_frame += [Bot(client, seed).play for seed, client in enumerate(clients)]
    world, ui, frames = sim.server.world, Ui(open_window()), []
    screen = Playing(ui, Connection(clients[0]), leave=print)

    def film(depth: int, seconds: float, once: Callable[[], object]) -> None:
        sim.run(until=lambda: world.map.depth)
        while world.map.depth < depth:  # Skip ahead, with some of what the party would have found.
            sim.game.descend()
            for hero in world.all(Hero):
                hero.carry(bags.stow(hero.pack, Charm(world.map.depth, Power.PRISM, rank=1)))
        sim.run(until=once)
        for frame in range(-3 * FRAME_RATE, int(seconds * FRAME_RATE)):  # The floor's title fades first.
            sim.run(seconds=1 / FRAME_RATE)
            ui.begin([], 1 / FRAME_RATE)
            screen.show(ui)
            if frame >= 0:
                small = pygame.transform.smoothscale(ui.screen, SIZE)
                frames.append(Image.frombytes("RGB", SIZE, pygame.image.tobytes(small, "RGB")))

    film(3, seconds=2, once=lambda: len(world.all(Monster)) >= 9)
    film(5, seconds=2, once=lambda: any(king.attack is Attack.CHARGE for king in world.all(AshKing)))
    frames[0].save(path, save_all=True, append_images=frames[1:], duration=1000 // FRAME_RATE, quality=QUALITY)


if __name__ == "__main__":
    main(sys.argv[1])
