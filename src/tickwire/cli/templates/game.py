"""The rules, which the server and every player share. Nothing here draws."""

import tickwire as tw

WIDTH, HEIGHT = 20, 15  # In metres. (0, 0) is the bottom left corner.
SPEED = 8
RUNNER_RADIUS, COIN_RADIUS = 0.5, 0.25
COINS = 6
COLOURS = [(80, 200, 255), (255, 110, 130), (120, 230, 130), (200, 150, 255)]
GOLD, FLOOR = (255, 205, 60), (28, 34, 48)


class Controls(tw.Input):
    """What a player does in one tick."""

    move: tw.Vec2 = tw.field(step=1 / 127, min=-1, max=1)


class Coin(tw.Actor):
    """The server sends each annotated attribute of an actor to the players."""

    position: tw.Vec2 = tw.field(step=0.01)


class Runner(tw.Actor):
    position: tw.Vec2 = tw.field(step=0.01, smooth=True, predicted=True)
    seat: int = 0
    score: int = 0

    def simulate(self, controls: Controls, dt: float) -> None:
        """Runs on the server, and ahead of it on the owner's machine, so that a key acts at once."""
        x, y = self.position + controls.move.clamped(1) * SPEED * dt
        self.position = tw.Vec2(inside(x, WIDTH), inside(y, HEIGHT))


def inside(value: float, size: float) -> float:
    return min(max(value, RUNNER_RADIUS), size - RUNNER_RADIUS)


class MyGame(tw.Game, actors=[Coin, Runner], tick_rate=30, max_players=len(COLOURS)):
    """Its hooks run on the server alone."""

    def on_start(self) -> None:
        for _ in range(COINS):
            self.drop_coin()

    def on_join(self, player: tw.Player) -> None:
        seat = min(set(range(len(COLOURS))) - {runner.seat for runner in self.world.all(Runner)})
        self.world.spawn(Runner(position=tw.Vec2(7 + 2 * seat, HEIGHT / 2), seat=seat), owner=player)

    def on_tick(self, dt: float) -> None:
        for runner in self.world.all(Runner):
            for coin in self.world.all(Coin):
                if runner.position.distance_to(coin.position) < RUNNER_RADIUS + COIN_RADIUS:
                    runner.score += 1
                    self.world.despawn(coin)
                    self.world.after(1.0, self.drop_coin)

    def drop_coin(self) -> None:
        roll = self.world.random.uniform
        self.world.spawn(Coin(position=tw.Vec2(roll(1, WIDTH - 1), roll(1, HEIGHT - 1))))


def scoreboard(client: tw.Client) -> str:
    runners = sorted(client.world.drawn(Runner), key=lambda runner: runner.seat)
    names = ["You" if runner.owner is client.player else f"Player {runner.seat + 1}" for runner in runners]
    scores = [f"{name}: {runner.score}" for name, runner in zip(names, runners, strict=True)]
    return "     ".join(scores) if client.connected else "Connecting..."
