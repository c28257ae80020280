"""The window, and the screen that it shows."""

import pygame

from .art.palette import SCREEN
from .screens.screen import Screen
from .screens.ui import Ui

FRAME_RATE = 60


def open_window() -> pygame.Surface:
    pygame.mixer.pre_init(size=-16, allowedchanges=0)
    pygame.init()
    pygame.display.set_caption("Emberdeep")
    return pygame.display.set_mode(SCREEN, pygame.SCALED | pygame.RESIZABLE)


class Window:
    def __init__(self, surface: pygame.Surface, screen: Screen | None) -> None:
        self.ui, self.screen = Ui(surface), screen

    def frame(self, dt: float) -> None:
        events = pygame.event.get()
        if any(event.type == pygame.QUIT for event in events):
            self.close()
        if self.screen:
            self.ui.begin(events, dt)
            self.screen = self.screen.frame(self.ui)

    def run(self) -> None:
        clock = pygame.Clock()
        try:
            while self.screen:
                self.frame(min(clock.tick(FRAME_RATE) / 1000, 0.1))
                pygame.display.flip()
        finally:
            self.close()

    def close(self) -> None:
        if self.screen:
            self.screen.close()
        self.screen = None
