"""The pygame window, and the look that all demos share."""

from __future__ import annotations

import colorsys
import functools
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import tickwire as tw
from tickwire.demos.kit.demo import Playable
from tickwire.logs import escape

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")  # It would spoil --json.
try:
    import pygame as pygame  # Demos take it from here, for the message below.
except ImportError:
    raise tw.MissingDependencyError("drawing needs pygame: pip install 'tickwire[demo]'; or use --headless") from None

MAX_LABEL_CHARACTERS = 120
Colour = tuple[int, int, int]
BACKGROUND: Colour = (14, 17, 26)
GRID: Colour = (28, 33, 48)
DIM: Colour = (112, 122, 146)
TEXT: Colour = (222, 228, 240)
GOOD: Colour = (104, 220, 150)
BAD: Colour = (250, 104, 104)
ACCENT: Colour = (255, 200, 87)


class Window:
    def __init__(self, demo: Playable) -> None:
        self._demo = demo
        try:
            pygame.display.init()
            self._surface = pygame.display.set_mode(demo.size)
        except pygame.error as error:
            raise tw.ConfigError(f"cannot open a window ({error}); use --headless") from None
        pygame.display.set_caption(demo.title)

    def show(self) -> bool:
        """False once the user has closed it."""
        events = pygame.event.get()
        self._demo.handle(events)
        self._demo.draw(self._surface)
        pygame.display.flip()
        return not any(e.type == pygame.QUIT or (e.type == pygame.KEYDOWN and e.key == pygame.K_ESCAPE) for e in events)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        pygame.display.quit()


def save_screenshot(demo: Playable, path: Path) -> None:
    surface = pygame.Surface(demo.size)
    demo.draw(surface)
    try:
        pygame.image.save(surface, path)
    except (pygame.error, OSError) as error:
        raise tw.ConfigError(f"cannot save {path}: {error}") from None


def steering() -> tuple[int, int]:
    """Right and down, from WASD or the arrows."""
    keys = pygame.key.get_pressed()
    pairs = (
        (pygame.K_d, pygame.K_RIGHT),
        (pygame.K_a, pygame.K_LEFT),
        (pygame.K_s, pygame.K_DOWN),
        (pygame.K_w, pygame.K_UP),
    )
    right, left, down, up = (keys[letter] or keys[arrow] for letter, arrow in pairs)
    return right - left, down - up


def colour_of(number: int) -> Colour:
    """Neighbouring numbers get far-apart hues."""
    red, green, blue = colorsys.hsv_to_rgb(number * 0.618 % 1, 0.55, 1)
    return round(red * 255), round(green * 255), round(blue * 255)


@functools.lru_cache(512)
def label(text: str, colour: Colour = TEXT, size: int = 20) -> pygame.Surface:
    """One line of anyone's text. pygame itself raises on a NUL, on half a surrogate pair and on text of no width."""
    font, line = _font(size), escape(text[:MAX_LABEL_CHARACTERS]) + "..." * (len(text) > MAX_LABEL_CHARACTERS)
    return font.render(line if font.size(line)[0] else "", True, colour)


@functools.cache
def _font(size: int) -> pygame.font.Font:
    pygame.font.init()
    return pygame.font.Font(None, size)


def panel(surface: pygame.Surface, lines: Sequence[str | tuple[str, Colour]], corner: str = "topleft") -> None:
    """Lines of text on a dark card, in a corner named as for `pygame.Rect`."""
    labels = [label(line) if isinstance(line, str) else label(*line) for line in lines]
    card = pygame.Surface(
        (max((text.width for text in labels), default=0) + 24, 20 * len(labels) + 16), pygame.SRCALPHA
    )
    pygame.draw.rect(card, (6, 8, 14, 210), card.get_rect(), border_radius=8)
    for row, text in enumerate(labels):
        card.blit(text, (12, 11 + 20 * row))
    surface.blit(card, card.get_rect(**{corner: getattr(surface.get_rect().inflate(-24, -24), corner)}))
