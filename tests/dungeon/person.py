"""Someone at the dungeon's window, who reads its words and posts pygame's events. `.ci/windows` uses this too.

What takes time is a generator, which yields once for each frame.
"""

import itertools
import random

import pygame
from emberdeep.art.figures import CHEST
from emberdeep.bot import Bot
from emberdeep.rules.heroes import Hero

import tickwire as tw


def together(*scripts):
    return itertools.zip_longest(*scripts)


class Person:
    def __init__(self, window):
        self.window, self.words, self._events, self._held = window, {}, [], set()
        self._frame, write = window.frame, window.ui.text

        def read(text, *arguments, **options):
            self.words[text] = write(text, *arguments, **options)
            return self.words[text]

        window.ui.text = read

    def frame(self, dt):
        """Windows in one process share pygame's queue, so each person's events wait for their own window's frame."""
        for kind, attributes in self._events:
            pygame.event.post(pygame.event.Event(kind, **attributes))
        self._events, self.words = [], {}
        self._frame(dt)

    @property
    def client(self):
        return self.window.screen.connection.client

    @property
    def hero(self):
        return self.client.mine(Hero)

    def do(self, kind, **attributes):
        self._events.append((kind, attributes))

    def sees(self, words):
        return next((area for text, area in self.words.items() if words in text), None)

    def wait_for(self, words):
        while not self.sees(words):
            yield

    def click_at(self, place, button=pygame.BUTTON_LEFT):
        self.do(pygame.MOUSEBUTTONDOWN, pos=place, button=button)
        self.do(pygame.MOUSEBUTTONUP, pos=place, button=button)
        yield

    def click(self, words):
        yield from self.wait_for(words)
        yield from self.click_at(self.words.get(words, self.sees(words)).center)

    def press(self, key):
        self.do(pygame.KEYDOWN, key=key)
        self.do(pygame.KEYUP, key=key)
        yield

    def type(self, text):
        self.do(pygame.TEXTINPUT, text=text)
        yield

    def rename(self, name):
        for _ in range(12):
            yield from self.press(pygame.K_BACKSPACE)
        yield from self.type(name)

    def say(self, text):
        yield from self.press(pygame.K_RETURN)
        yield from self.type(text)
        yield from self.press(pygame.K_RETURN)

    def fight(self, until):
        """Do with the keys and the mouse what a bot would do."""
        bot = Bot(self.client)
        while not until():
            controls, stage = bot.steer(self.hero), self.window.screen.scene.stage
            x, y = controls.move
            ways = {pygame.K_d: x, pygame.K_a: -x, pygame.K_s: y, pygame.K_w: -y}
            # Keys have eight directions. Tapping gives those between, which it takes to get round a corner.
            self._hold({key for key, amount in ways.items() if amount > random.uniform(0, 0.7)})
            target = stage.to_screen(self.hero.position + CHEST + tw.Vec2.from_angle(controls.aim, 4))
            kind = pygame.MOUSEBUTTONDOWN if controls.shoot else pygame.MOUSEBUTTONUP
            self.do(kind, pos=target, button=pygame.BUTTON_LEFT)
            yield from self.press(pygame.K_SPACE) if controls.dash else [None]
        self._hold(set())
        self.do(pygame.MOUSEBUTTONUP, pos=(0, 0), button=pygame.BUTTON_LEFT)

    def _hold(self, keys):
        for key in keys ^ self._held:
            self.do(pygame.KEYDOWN if key in keys else pygame.KEYUP, key=key)
        self._held = keys
