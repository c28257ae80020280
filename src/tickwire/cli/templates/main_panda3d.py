"""The window. Run `python main.py` to host, and `python main.py join` to join. A URL may follow `host` or `join`."""

import sys
from contextlib import ExitStack

import game
from direct.gui.OnscreenText import OnscreenText
from direct.showbase.ShowBase import ShowBase
from direct.task.Task import Task
from game import Coin, Controls, MyGame, Runner
from panda3d.core import AmbientLight, CardMaker, DirectionalLight, NodePath, TextNode, Vec4, load_prc_file_data

import tickwire as tw


def rgba(colour: tuple[int, int, int]) -> Vec4:
    return Vec4(*colour, 255) / 255


class Window(ShowBase):
    def __init__(self, client: tw.Client) -> None:
        load_prc_file_data("", "window-title MyGame\naudio-library-name null")
        super().__init__()
        self.client = client
        self.nodes: dict[tw.Actor, NodePath] = {}
        self.scores = OnscreenText(parent=self.a2dTopLeft, pos=(0.06, -0.1), fg=(1, 1, 1, 1), align=TextNode.A_left)
        self.build_scene()
        self.accept("escape", self.task_mgr.stop)
        self.task_mgr.add(self.update)

    def build_scene(self) -> None:
        self.set_background_color(0.02, 0.02, 0.04)
        self.disable_mouse()
        self.camera.set_pos(game.WIDTH / 2, -14, 28)
        self.camera.look_at(game.WIDTH / 2, game.HEIGHT / 2, 0)
        card = CardMaker("floor")
        card.set_frame(0, game.WIDTH, 0, game.HEIGHT)
        floor = self.render.attach_new_node(card.generate())
        floor.set_p(-90)
        floor.set_color(rgba(game.FLOOR))
        for light in AmbientLight("sky"), DirectionalLight("sun"):
            light.color = 0.55, 0.55, 0.55, 1
            lamp = self.render.attach_new_node(light)
            lamp.set_hpr(-30, -60, 0)
            self.render.set_light(lamp)

    def update(self, task: Task) -> int:
        held = self.mouseWatcherNode.is_button_down
        move = tw.Vec2(held("arrow_right") - held("arrow_left"), held("arrow_up") - held("arrow_down"))
        self.client.controls = Controls(move=move)
        self.client.update()
        if self.client.reason:
            self.task_mgr.stop()
        self.draw()
        return Task.cont

    def draw(self) -> None:
        world = self.client.world
        for coin in world.drawn(Coin):
            self.place(coin, game.COIN_RADIUS, game.GOLD)
        for runner in world.drawn(Runner):  # Yours is predicted, and the others are interpolated.
            self.place(runner, game.RUNNER_RADIUS, game.COLOURS[runner.seat])
        for gone in self.nodes.keys() - world.drawn():
            self.nodes.pop(gone).remove_node()
        self.scores.text = game.scoreboard(self.client)

    def place(self, actor: Coin | Runner, radius: float, colour: tuple[int, int, int]) -> None:
        """Each actor gets a ball in the scene when it is first drawn."""
        if actor not in self.nodes:
            ball = self.nodes[actor] = self.loader.load_model("models/smiley")  # It comes with Panda3D.
            ball.set_texture_off(1)
            ball.set_color(rgba(colour))
            ball.set_scale(radius)
            ball.reparent_to(self.render)
        self.nodes[actor].set_pos(*actor.position, radius)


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
