"""Games and bots that the tests start in other processes."""

import os

import tickwire as tw
from tests.arena import Arena, Chat
from tickwire.hosting import Bot


class Small(Arena, max_players=4, tick_rate=10):
    def on_drain(self, seconds):
        for player in self.world.players:
            player.send(Chat(f"closing in {seconds:g} s"))


class Broken(Small):
    def on_start(self):
        raise RuntimeError("the level is missing")


class Needy(tw.Game):
    def __init__(self, level):
        self.level = level


class Crasher(Bot):
    def update(self, dt):
        if self.number == 1:
            os._exit(3)
