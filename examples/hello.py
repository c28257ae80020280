"""Run `python hello.py host`, then `python hello.py join` in another terminal. The arrow keys move."""

import sys

import pygame

import tickwire as tw


class Controls(tw.Input):
    move: tw.Vec2 = tw.field(step=1 / 127, min=-1, max=1)


class Dot(tw.Actor):
    position: tw.Vec2 = tw.field(default=(300, 300), step=0.1, min=0, max=600, clamp=True, smooth=True, predicted=True)

    def simulate(self, controls: Controls, dt: float) -> None:  # Runs on the server, and ahead of it on the owner.
        self.position += controls.move.clamped(1) * 250 * dt


class Hello(tw.Game, actors=[Dot], tick_rate=30):
    def on_join(self, player: tw.Player) -> None:
        self.world.spawn(Dot(), owner=player)


def main(role: str = "host", url: str = "udp://127.0.0.1:7777") -> None:
    server = tw.Server(Hello(), url) if role == "host" else None
    lag = tw.Network(latency_ms=75, jitter_ms=10, loss=0.05)  # A 150 ms round trip, to show that it is hidden.
    screen, clock = pygame.display.set_mode((600, 600)), pygame.time.Clock()
    with tw.Client(Hello, server.urls[0] if server else url, network=lag) as client:
        while not client.reason and not any(event.type == pygame.QUIT for event in pygame.event.get()):
            keys = pygame.key.get_pressed()
            move = keys[pygame.K_RIGHT] - keys[pygame.K_LEFT], keys[pygame.K_DOWN] - keys[pygame.K_UP]
            client.controls = Controls(move=move)
            if server:
                server.update()
            client.update()
            screen.fill("black")
            for dot in client.world.drawn(Dot):  # My dot is predicted, and the others are interpolated.
                pygame.draw.circle(screen, "gold" if dot.owner is client.player else "teal", dot.position, 15)
            pygame.display.flip()
            clock.tick(60)
    print(client.reason)
    if server:
        server.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
