"""The window. Run `python main.py` to host, and `python main.py join` to join. A URL may follow `host` or `join`."""

import sys
from contextlib import ExitStack

import game
import pygame
from game import Coin, Controls, MyGame, Runner

import tickwire as tw

SCALE = 40  # Pixels in a metre.


def on_screen(position: tw.Vec2) -> tuple[float, float]:
    return position.x * SCALE, (game.HEIGHT - position.y) * SCALE


def draw(screen: pygame.Surface, font: pygame.font.Font, client: tw.Client) -> None:
    screen.fill(game.FLOOR)
    for coin in client.world.drawn(Coin):
        pygame.draw.circle(screen, game.GOLD, on_screen(coin.position), game.COIN_RADIUS * SCALE)
    for runner in client.world.drawn(Runner):  # Yours is predicted, and the others are interpolated.
        centre, radius = on_screen(runner.position), game.RUNNER_RADIUS * SCALE
        if runner.owner is client.player:
            pygame.draw.circle(screen, "white", centre, radius + 3)
        pygame.draw.circle(screen, game.COLOURS[runner.seat], centre, radius)
    screen.blit(font.render(game.scoreboard(client), True, "white"), (16, 14))


def play(client: tw.Client) -> None:
    pygame.display.init()
    pygame.font.init()
    pygame.display.set_caption("MyGame")
    screen = pygame.display.set_mode((game.WIDTH * SCALE, game.HEIGHT * SCALE))
    font, clock = pygame.font.Font(None, 30), pygame.time.Clock()
    while not client.reason:
        for event in pygame.event.get():
            if event.type == pygame.QUIT or (event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE):
                return
        held = pygame.key.get_pressed()
        move = tw.Vec2(held[pygame.K_RIGHT] - held[pygame.K_LEFT], held[pygame.K_UP] - held[pygame.K_DOWN])
        client.controls = Controls(move=move)
        client.update()
        draw(screen, font, client)
        pygame.display.flip()
        clock.tick(60)


def main(role: str = "host", url: str = "udp://127.0.0.1:7777") -> None:
    if role not in ("host", "join"):
        sys.exit(__doc__)
    with ExitStack() as stack:
        if role == "host":  # The server has a process of its own, so it plays on while this window is dragged.
            url = stack.enter_context(tw.ServerProcess(MyGame, url)).urls[0]
        client = stack.enter_context(tw.Client(MyGame, url))
        play(client)
        if client.reason:
            print(client.reason)


if __name__ == "__main__":
    main(*sys.argv[1:])
