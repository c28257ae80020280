"""The window. Run `python main.py` to host, and `python main.py join` to join. A URL may follow `host` or `join`."""

import sys
from contextlib import ExitStack

import arcade
import game
from arcade import key
from game import Coin, Controls, MyGame, Runner

import tickwire as tw

SCALE = 40  # Pixels in a metre.


class Window(arcade.Window):
    def __init__(self, client: tw.Client) -> None:
        super().__init__(game.WIDTH * SCALE, game.HEIGHT * SCALE, "MyGame")
        self.client = client
        self.scores = arcade.Text("", 16, self.height - 32, font_size=16)

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        if symbol == key.ESCAPE:
            arcade.exit()

    def on_update(self, delta_time: float) -> None:
        held = self.keyboard
        assert held is not None  # It is None only with enable_polling=False.
        self.client.controls = Controls(move=tw.Vec2(held[key.RIGHT] - held[key.LEFT], held[key.UP] - held[key.DOWN]))
        self.client.update()
        if self.client.reason:
            arcade.exit()

    def on_draw(self) -> None:
        self.clear(game.FLOOR)
        for coin in self.client.world.drawn(Coin):
            x, y = coin.position * SCALE
            arcade.draw_circle_filled(x, y, game.COIN_RADIUS * SCALE, game.GOLD)
        for runner in self.client.world.drawn(Runner):  # Yours is predicted, and the others are interpolated.
            (x, y), radius = runner.position * SCALE, game.RUNNER_RADIUS * SCALE
            if runner.owner is self.client.player:
                arcade.draw_circle_filled(x, y, radius + 3, arcade.color.WHITE)
            arcade.draw_circle_filled(x, y, radius, game.COLOURS[runner.seat])
        self.scores.text = game.scoreboard(self.client)
        self.scores.draw()


def main(role: str = "host", url: str = "udp://127.0.0.1:7777") -> None:
    if role not in ("host", "join"):
        sys.exit(__doc__)
    with ExitStack() as stack:
        if role == "host":  # The server has a process of its own, so it plays on while this window is dragged.
            url = stack.enter_context(tw.ServerProcess(MyGame, url)).urls[0]
        client = stack.enter_context(tw.Client(MyGame, url))
        Window(client).run()
        if client.reason:
            print(client.reason)


if __name__ == "__main__":
    main(*sys.argv[1:])
