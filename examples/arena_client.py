"""`python arena_client.py NAME [URL]` joins the arena. The arrow keys move, and the space bar fires."""

import sys

import pygame
from arena import Arena, Controls, Ship

import tickwire as tw
from tickwire.logs import escape  # Players choose their names, and could put control characters in them.

SIZE, PIXELS_PER_UNIT = tw.Vec2(800, 600), 12


def flash(ship: Ship, old_health: int) -> None:
    if ship.health < old_health:
        ship.hurt_at = ship.world.tick


def draw(screen: pygame.Surface, font: pygame.font.Font, world: tw.World, mine: Ship) -> None:
    screen.fill("gray10")
    camera = mine.smoothed.position * PIXELS_PER_UNIT - SIZE / 2
    for x in range(round(-camera.x % 100), round(SIZE.x), 100):
        for y in range(round(-camera.y % 100), round(SIZE.y), 100):
            pygame.draw.circle(screen, "gray30", (x, y), 2)
    for ship in world.drawn(Ship):
        at = ship.position * PIXELS_PER_UNIT - camera
        colour = "red" if world.tick - ship.hurt_at < 5 else "gold" if ship == mine else "teal"
        pygame.draw.circle(screen, colour, at, PIXELS_PER_UNIT)
        label = font.render(f"{escape(ship.name)} {ship.health}", True, "white")
        screen.blit(label, label.get_rect(center=at - (0, 24)))
    screen.blit(font.render(f"ammo {mine.ammo}   destroyed {len(mine.cargo)}", True, "white"), (10, 10))


def main(name: str = "", url: str = "udp://127.0.0.1:7777") -> None:
    pygame.init()
    screen, font, clock = pygame.display.set_mode(SIZE), pygame.font.Font(None, 20), pygame.time.Clock()
    with tw.Client(Arena, url, name=name) as client:
        client.on(Ship.whisper, lambda ship, text: print(escape(text)))
        client.on(Ship.explode, lambda ship: print(escape(ship.name), "exploded"), drawn=True)
        client.on_change(Ship, "health", flash, drawn=True)
        while not client.reason:
            events, keys = pygame.event.get(), pygame.key.get_pressed()
            if any(event.type == pygame.QUIT for event in events):
                break
            client.controls = Controls(
                move=(keys[pygame.K_RIGHT] - keys[pygame.K_LEFT], keys[pygame.K_DOWN] - keys[pygame.K_UP]),
                fire=any(event.type == pygame.KEYDOWN and event.key == pygame.K_SPACE for event in events),
            )
            client.update()
            if mine := client.world.mine(Ship):
                draw(screen, font, client.world, mine)
            pygame.display.flip()
            clock.tick(60)
    print(escape(str(client.reason)))


if __name__ == "__main__":
    main(*sys.argv[1:])
