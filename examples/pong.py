"""Pong. Nobody owns the ball, so every client predicts it, and it meets your paddle where you see them meet.

Run `python pong.py host`, and `python pong.py join` for the second player. The up and down arrows move.
To feel a bad link, `join URL 3g`.
"""

import math
import sys

import pygame

import tickwire as tw
from tickwire.logs import escape

# The middle of the court is (0, 0), and y points down.
HALF_WIDTH, HALF_HEIGHT, PADDLE_X = 8.0, 4.5, 7.5
HALF_PADDLE, PADDLE_SPEED = 0.8, 9.0
RADIUS, SERVE_SPEED, TOP_SPEED = 0.15, 9.0, 15.0
UNIT_PX = 55


class Controls(tw.Input):
    move: int = tw.field(min=-1, max=1)


class Paddle(tw.Actor, forward_controls=True):  # The other client predicts it too, since the ball bounces off it.
    side: int = tw.field(min=-1, max=1)
    y: float = tw.field(step=0.01, smooth=True, predicted=True)
    score: int = 0

    def simulate(self, controls: Controls, dt: float) -> None:
        limit = HALF_HEIGHT - HALF_PADDLE
        self.y = min(max(self.y + controls.move * PADDLE_SPEED * dt, -limit), limit)


class Ball(tw.Actor):
    position: tw.Vec2 = tw.field(step=0.01, smooth=True, predicted=True)
    velocity: tw.Vec2 = tw.field(predicted=True)

    def step(self, dt: float) -> None:
        before = self.position
        self.position += self.velocity * dt
        x, y = self.position
        if abs(y) > HALF_HEIGHT - RADIUS and y * self.velocity.y > 0:
            self.velocity = self.velocity.x, -self.velocity.y
        for paddle in self.world.all(Paddle):
            off_centre = (y - paddle.y) / (HALF_PADDLE + RADIUS)
            if before.x * paddle.side < PADDLE_X - RADIUS <= x * paddle.side and abs(off_centre) <= 1:
                speed = min(self.velocity.length() * 1.1, TOP_SPEED)
                away = tw.Vec2.from_angle(off_centre * math.radians(45), speed)
                self.velocity = -paddle.side * away.x, away.y


class Pong(tw.Game, actors=[Paddle, Ball], tick_rate=60, max_players=2):
    def on_join(self, player: tw.Player) -> None:
        side = -sum(paddle.side for paddle in self.world.all(Paddle)) or -1
        self.world.spawn(Paddle(side=side), owner=player)

    def on_tick(self, dt: float) -> None:
        # Only the server calls a point: a client may be wrong about the other's paddle.
        paddles, balls = self.world.all(Paddle), self.world.all(Ball)
        if len(paddles) == 2 and not balls:
            self.world.after(1.0, self.serve, self.world.spawn(Ball()))
        for ball in balls:
            if abs(ball.position.x) > HALF_WIDTH + 4:
                for paddle in paddles:
                    paddle.score += paddle.side * ball.position.x < 0
                self.world.despawn(ball)

    def serve(self, ball: Ball) -> None:
        random = self.world.random
        ball.velocity = tw.Vec2.from_angle(random.uniform(0.2, 0.6), SERVE_SPEED) * random.choice((-1, 1))


def draw(screen: pygame.Surface, font: pygame.font.Font, client: tw.Client) -> None:
    middle = tw.Vec2(screen.get_rect().center)
    screen.fill("black")
    pygame.draw.line(screen, "slategray", (middle.x, 0), (middle.x, 2 * middle.y))
    for paddle in client.world.drawn(Paddle):
        colour = "gold" if paddle.owner is client.player else "teal"
        box = pygame.Rect(0, 0, 12, 2 * HALF_PADDLE * UNIT_PX)
        box.center = middle + tw.Vec2(paddle.side * PADDLE_X, paddle.y) * UNIT_PX + (paddle.side * 6, 0)
        pygame.draw.rect(screen, colour, box)
        score = font.render(str(paddle.score), True, colour)
        screen.blit(score, score.get_rect(center=(middle.x + paddle.side * 60, 40)))
    for ball in client.world.drawn(Ball):
        pygame.draw.circle(screen, "white", middle + ball.position * UNIT_PX, RADIUS * UNIT_PX)
    if len(client.world.all(Paddle)) < 2:
        text = font.render("Waiting for a second player", True, "slategray", "black")
        screen.blit(text, text.get_rect(center=middle))


def main(role: str = "host", url: str = "udp://127.0.0.1:7777", network: str = "perfect") -> None:
    pygame.init()
    screen = pygame.display.set_mode(tw.Vec2(HALF_WIDTH, HALF_HEIGHT) * 2 * UNIT_PX)
    clock, font = pygame.time.Clock(), pygame.font.Font(None, 56)
    server = tw.Server(Pong(), url) if role == "host" else None
    with tw.Client(Pong, server.urls[0] if server else url, network=tw.Network.parse(network)) as client:
        while not client.reason and not any(event.type == pygame.QUIT for event in pygame.event.get()):
            held = pygame.key.get_pressed()
            client.controls = Controls(move=held[pygame.K_DOWN] - held[pygame.K_UP])
            if server:
                server.update()
            client.update()
            draw(screen, font, client)
            pygame.display.flip()
            clock.tick(60)
    print(escape(str(client.reason)))
    if server:
        server.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
