"""One frame's input, and widgets that are drawn and asked in the same call."""

from collections.abc import Iterable, Sequence

import pygame

import tickwire as tw

from ..art.palette import EDGE, FADED, FIRE, GOLD, INK, PANEL, PAPER, SCREEN, Colour, mix
from ..art.sprites import heading, lettering
from ..rules.quest import printable

WIDTH, HEIGHT = SCREEN
MIDDLE = WIDTH // 2
Point = Sequence[float]


def box(x: float, y: float, width: float = 340, height: float = 48) -> pygame.Rect:
    """A rectangle, by its middle."""
    return pygame.Rect(x - width / 2, y - height / 2, width, height)


class Ui:
    def __init__(self, screen: pygame.Surface) -> None:
        self.screen, self.mouse, self.time_s = screen, tw.Vec2(), 0.0
        self.keys_held: set[int] = set()
        self.buttons_held: set[int] = set()
        self.begin([], 0.0)

    def begin(self, events: Iterable[pygame.Event], dt: float) -> None:
        self.dt, self.time_s, self.typed = dt, self.time_s + dt, ""
        self.pressed: set[int] = set()
        self.clicked: set[int] = set()
        for event in events:
            match event.type:
                case pygame.KEYDOWN:
                    self.pressed.add(event.key)
                    self.keys_held.add(event.key)
                case pygame.KEYUP:
                    self.keys_held.discard(event.key)
                case pygame.TEXTINPUT:
                    self.typed += event.text
                case pygame.MOUSEMOTION:
                    self.mouse = tw.Vec2(event.pos)
                case pygame.MOUSEBUTTONDOWN:
                    self.mouse = tw.Vec2(event.pos)
                    self.clicked.add(event.button)
                    self.buttons_held.add(event.button)
                case pygame.MOUSEBUTTONUP:
                    self.buttons_held.discard(event.button)

    def is_clicked(self, area: pygame.Rect, button: int = pygame.BUTTON_LEFT) -> bool:
        return button in self.clicked and area.collidepoint(self.mouse)

    def image(self, image: pygame.Surface, at: Point, anchor: str = "center") -> pygame.Rect:
        return self.screen.blit(image, image.get_rect(**{anchor: at}))

    def text(self, text: str, at: Point, size: int = 24, colour: Colour = PAPER, anchor: str = "center") -> pygame.Rect:
        return self.image(lettering(printable(text), size, colour), at, anchor)

    def heading(self, text: str, y: int, scale: int = 4) -> None:
        self.image(heading(text.upper(), scale), (MIDDLE, y))

    def dim(self, share: float) -> None:
        self.panel(self.screen.get_rect().inflate(20, 20), fill=INK, opacity=share)

    def panel(self, area: pygame.Rect, edge: Colour = EDGE, fill: Colour = PANEL, opacity: float = 0.9) -> None:
        image = pygame.Surface(area.size, pygame.SRCALPHA)
        pygame.draw.rect(image, (*fill, int(255 * opacity)), image.get_rect(), border_radius=8)
        pygame.draw.rect(image, edge, image.get_rect(), width=2, border_radius=8)
        self.screen.blit(image, area)

    def button(self, label: str, area: pygame.Rect, enabled: bool = True) -> bool:
        is_hot = enabled and area.collidepoint(self.mouse)
        self.panel(area, GOLD if is_hot else EDGE, mix(PANEL, FIRE, 0.25 * is_hot))
        self.text(label, area.center, 28, GOLD if is_hot else PAPER if enabled else EDGE)
        return enabled and self.is_clicked(area)

    def entry(self, text: str, area: pygame.Rect, max_length: int, size: int = 28) -> str:
        """A line to type in. Returns what it holds now."""
        text = ((text[:-1] if pygame.K_BACKSPACE in self.pressed else text) + self.typed)[:max_length]
        self.panel(area, FADED, INK)
        shown = self.text(text, (area.left + 12, area.centery), size, anchor="midleft")
        if self.time_s % 1 < 0.6:
            x = min(shown.right + 1, area.right - 8)
            pygame.draw.line(self.screen, GOLD, (x, area.top + 9), (x, area.bottom - 10), 2)
        return text
