"""A fighting game with rollback and no input delay: each client predicts both fighters, so a blow shows at once.

Run `python fighter.py host`, and `python fighter.py join` for the second player. The left and right arrows walk, down
blocks, and space punches. Two rounds win the match. To feel a bad link, `join URL 3g`.
"""

import sys

import pygame

import tickwire as tw
from tickwire.logs import escape

# The middle of the ring is 0, and lengths are in metres.
HALF_RING, WIDTH, REACH = 3.4, 0.6, 1.3
SPEED, KNOCK_BACK, FRICTION = 3.0, 6.0, 24.0
DAMAGE, PUNCH_TICKS, ROUNDS_TO_WIN = 10, 20, 2
METRE_PX, FLOOR_PX, SPARK_S = 100, 360, 0.15


class Controls(tw.Input):
    walk: int = tw.field(min=-1, max=1)
    block: bool = False
    punch: bool = tw.field(press=True)


class Referee(tw.Actor):
    call: str = "Waiting for a second player"
    fighting: bool = False


class Fighter(tw.Actor, forward_controls=True):
    facing: int = tw.field(min=-1, max=1)
    wins: int = 0
    # All that a blow changes is predicted, on the fighter who takes it too.
    x: float = tw.field(step=0.01, smooth=True, predicted=True)
    health: int = tw.field(default=100, min=0, max=100, clamp=True, predicted=True)
    reeling: float = tw.field(predicted=True)  # The speed of a knock-back.
    punching: int = tw.field(predicted=True)  # The ticks left of a punch.
    blocking: bool = tw.field(predicted=True)

    def opponent(self) -> "Fighter | None":
        return next((each for each in self.world.all(Fighter) if each.facing != self.facing), None)

    def simulate(self, controls: Controls, dt: float) -> None:
        self.punching = max(self.punching - 1, 0)
        is_free = self.health > 0 and not self.punching and not self.reeling
        self.blocking = controls.block and not self.punching
        if is_free and controls.punch:
            self.punching, self.blocking = PUNCH_TICKS, False
        walk = controls.walk * SPEED if is_free and not self.blocking else 0
        x = self.x + (walk - self.facing * self.reeling) * dt
        if (other := self.opponent()) and (other.x - x) * self.facing < WIDTH:
            x = other.x - WIDTH * self.facing
        self.x = min(max(x, -HALF_RING), HALF_RING)
        self.reeling = max(self.reeling - FRICTION * dt, 0.0)

    def step(self, dt: float) -> None:
        # Steps run after both fighters' `simulate`, so two punches in the same tick both land.
        other = self.opponent()
        if self.punching == PUNCH_TICKS and other and abs(other.x - self.x) < REACH:
            other.reeling = KNOCK_BACK / 2 if other.blocking else KNOCK_BACK
            if self.world.one(Referee).fighting and not other.blocking:
                other.health -= DAMAGE


# A correction is not faded, or a fighter would still be drawn within reach when they are known to have left it.
class Fight(tw.Game, actors=[Referee, Fighter], services=[tw.Prediction(correction_s=0)], tick_rate=60, max_players=2):
    def on_start(self) -> None:
        self.referee = self.world.spawn(Referee())

    def on_join(self, player: tw.Player) -> None:
        facing = -sum(fighter.facing for fighter in self.world.all(Fighter)) or 1
        if self.world.spawn(Fighter(facing=facing, x=-2 * facing), owner=player).opponent():
            self.start_round(new_match=True)

    def start_round(self, new_match: bool) -> None:
        for fighter in self.world.all(Fighter):
            fighter.x, fighter.health, fighter.reeling = -2 * fighter.facing, 100, 0.0
            fighter.wins = 0 if new_match else fighter.wins
            fighter.net.teleport()
        self.referee.call, self.referee.fighting = "", True

    def on_tick(self, dt: float) -> None:
        # Only the server ends a round: a knock-out that a client predicts may yet be taken back.
        fighters = self.world.all(Fighter)
        standing = [fighter for fighter in fighters if fighter.health]
        if len(fighters) < 2:
            self.referee.call, self.referee.fighting = "Waiting for a second player", False
        elif self.referee.fighting and len(standing) < 2:
            for winner in standing:
                winner.wins += 1
            is_over = any(fighter.wins == ROUNDS_TO_WIN for fighter in fighters)
            self.referee.call, self.referee.fighting = "Match over" if is_over else "K.O.", False
            self.world.after(2.0, self.start_round, is_over)


class View:
    def __init__(self, client: tw.Client) -> None:
        self.client, self.font = client, pygame.font.Font(None, 56)
        self.hurt_at: dict[Fighter, float] = {}
        client.on_change(Fighter, "health", self.spark, drawn=True)  # With the prediction, and not again in a replay.

    def spark(self, fighter: Fighter, old_health: int) -> None:
        if fighter.health < old_health:
            self.hurt_at[fighter] = self.client.server_time_s

    def draw(self, screen: pygame.Surface) -> None:
        middle = screen.get_width() / 2
        screen.fill("black")
        screen.fill("slategray", (0, FLOOR_PX, 2 * middle, screen.get_height()))
        for fighter in self.client.world.drawn(Fighter):
            colour = "gold" if fighter.owner is self.client.player else "teal"
            self.draw_body(screen, fighter, tw.Vec2(middle + fighter.x * METRE_PX, FLOOR_PX), colour)
            for length, shade in ((100, "darkred"), (fighter.health, colour)):
                bar = pygame.Rect(middle - fighter.facing * 30, 20, -fighter.facing * 4 * length, 20)
                bar.normalize()
                screen.fill(shade, bar)
            for win in range(fighter.wins):
                pygame.draw.circle(screen, colour, (middle - fighter.facing * (40 + 25 * win), 58), 8)
        for referee in self.client.world.drawn(Referee):
            text = self.font.render(referee.call, True, "white")
            screen.blit(text, text.get_rect(center=(middle, 115)))

    def draw_body(self, screen: pygame.Surface, fighter: Fighter, feet: tw.Vec2, colour: str) -> None:
        def at(ahead: float, up: float) -> tw.Vec2:
            return feet + tw.Vec2(ahead * fighter.facing, -up) * METRE_PX

        if not fighter.health:
            pygame.draw.line(screen, colour, at(0.3, 0.2), at(-0.9, 0.2), 40)
            pygame.draw.circle(screen, colour, at(-1.1, 0.22), 22)
            return
        fist = at(0.3, 1.65) if fighter.blocking else at(0.4 + 0.6 * fighter.punching / PUNCH_TICKS, 1.3)
        pygame.draw.line(screen, colour, at(0, 0), at(0, 1.4), 44)
        pygame.draw.circle(screen, colour, at(-0.03 * fighter.reeling, 1.62), 22)
        pygame.draw.line(screen, colour, at(0, 1.25), fist, 14)
        pygame.draw.circle(screen, "tomato", fist, 14)
        if fighter in self.hurt_at and self.client.server_time_s - self.hurt_at[fighter] < SPARK_S:
            pygame.draw.circle(screen, "white", at(0.25, 1.3), 28, width=4)


def main(role: str = "host", url: str = "udp://127.0.0.1:7777", network: str = "perfect") -> None:
    pygame.init()
    screen, clock = pygame.display.set_mode((960, 420)), pygame.time.Clock()
    server = tw.Server(Fight(), url) if role == "host" else None
    with tw.Client(Fight, server.urls[0] if server else url, network=tw.Network.parse(network)) as client:
        view = View(client)
        events: list[pygame.event.Event] = []
        while not client.reason and all(event.type != pygame.QUIT for event in events):
            events, held = pygame.event.get(), pygame.key.get_pressed()
            punch = any(event.type == pygame.KEYDOWN and event.key == pygame.K_SPACE for event in events)
            walk = held[pygame.K_RIGHT] - held[pygame.K_LEFT]
            client.controls = Controls(walk=walk, block=held[pygame.K_DOWN], punch=punch)
            if server:
                server.update()
            client.update()
            view.draw(screen)
            pygame.display.flip()
            clock.tick(60)
    print(escape(str(client.reason)))
    if server:
        server.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
