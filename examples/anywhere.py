"""One client for the desktop and for a page. The arrow keys move.

    tickwire site anywhere.py
    tickwire serve anywhere:Meadow --listen udp://127.0.0.1:7777 --listen ws://127.0.0.1:8000 --static site

Then open http://127.0.0.1:8000, and run `python anywhere.py` beside it.
"""

import asyncio
import sys

import tickwire as tw
from tickwire.page import frames, server_url

SIZE = 600
Circle = tuple[str, tw.Vec2]


class Controls(tw.Input):
    move: tw.Vec2 = tw.field(step=1 / 127, min=-1, max=1)


class Dot(tw.Actor):
    position: tw.Vec2 = tw.field(default=(300, 300), step=0.1, min=0, max=SIZE, clamp=True, smooth=True, predicted=True)

    def simulate(self, controls: Controls, dt: float) -> None:  # The server, the desktop and the page all run this.
        self.position += controls.move.clamped(1) * 250 * dt


class Meadow(tw.Game, actors=[Dot]):
    def on_join(self, player: tw.Player) -> None:
        self.world.spawn(Dot(), owner=player)


if sys.platform == "emscripten":  # In a page: its canvas.
    import js

    class Screen:
        def __init__(self) -> None:
            canvas = js.document.getElementById("canvas")
            canvas.width = canvas.height = SIZE
            self.pen, self.held, self.closed = canvas.getContext("2d"), set[str](), False
            js.onkeydown = lambda event: self.held.add(event.key)
            js.onkeyup = lambda event: self.held.discard(event.key)
            js.onblur = lambda event: self.held.clear()

        def arrows(self) -> list[bool]:
            return [f"Arrow{name}" in self.held for name in ("Left", "Right", "Up", "Down")]

        def draw(self, circles: list[Circle]) -> None:
            self.pen.fillStyle = "black"
            self.pen.fillRect(0, 0, SIZE, SIZE)
            for colour, (x, y) in circles:
                self.pen.fillStyle = colour
                self.pen.beginPath()
                self.pen.arc(x, y, 15, 0, 7)
                self.pen.fill()

else:
    import pygame

    class Screen:
        def __init__(self) -> None:
            self.surface, self.closed = pygame.display.set_mode((SIZE, SIZE)), False

        def arrows(self) -> list[bool]:
            self.closed = any(event.type == pygame.QUIT for event in pygame.event.get())
            held = pygame.key.get_pressed()
            return [held[key] for key in (pygame.K_LEFT, pygame.K_RIGHT, pygame.K_UP, pygame.K_DOWN)]

        def draw(self, circles: list[Circle]) -> None:
            self.surface.fill("black")
            for colour, position in circles:
                pygame.draw.circle(self.surface, colour, position, 15)
            pygame.display.flip()


async def main(url: str = "udp://127.0.0.1:7777") -> str | None:
    screen = Screen()
    with tw.Client(Meadow, server_url(url)) as client:
        async for _ in frames():
            left, right, up, down = screen.arrows()
            client.controls = Controls(move=(right - left, down - up))
            client.update()
            if screen.closed or client.reason:
                break
            dots = client.world.drawn(Dot)
            screen.draw([("gold" if dot.owner is client.player else "teal", dot.position) for dot in dots])
    return client.reason  # A page shows this, with a button to play again.


if __name__ == "__main__":
    print(asyncio.run(main(*sys.argv[1:])))
