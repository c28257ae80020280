"""The last few lines, and a place to type one."""

import pygame

import tickwire as tw

from ..art.palette import FADED, SEATS, WHITE, mix
from ..rules.quest import MAX_CHAT, Quest, Say
from .ui import HEIGHT, Ui

SHOWN_S = 9


class Chat:
    def __init__(self, client: tw.Client) -> None:
        self.client, self.is_open, self.draft = client, False, ""
        self.seen_at_s: dict[int, float] = {}

    def show(self, ui: Ui, quest: Quest) -> None:
        if pygame.K_RETURN in ui.pressed:
            if self.draft:
                self.client.send(Say(self.draft))
            self.is_open, self.draft = not self.is_open, ""
        elif pygame.K_ESCAPE in ui.pressed:
            self.is_open, self.draft = False, ""
        if self.is_open:
            self.draft = ui.entry(self.draft, pygame.Rect(16, HEIGHT - 48, 720, 34), MAX_CHAT, size=23)
        self.seen_at_s = {line.number: self.seen_at_s.get(line.number, ui.time_s) for line in quest.log}
        fresh = [line for line in quest.log if ui.time_s - self.seen_at_s[line.number] < SHOWN_S]
        for n, line in enumerate(reversed(quest.log if self.is_open else fresh[-4:])):
            colour = FADED if line.seat is None else mix(SEATS[line.seat], WHITE, 0.45)
            ui.text(line.text, (20, HEIGHT - 62 - 21 * n), 23, colour, "midleft")
