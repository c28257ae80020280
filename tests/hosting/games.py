"""Games and bots that the tests start in other processes."""

import os

import tickwire as tw
from tests.arena import Arena, Chat, Ship
from tickwire.beacon import Beacon
from tickwire.hosting import Bot


class Small(Arena, max_players=4, tick_rate=10):
    def on_drain(self, seconds):
        for player in self.world.players:
            player.send(Chat(f"closing in {seconds:g} s"))


class Patient(Small, services=[Beacon(lapse_s=600)]):
    """Its reservations outlast a test on a busy machine."""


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


class Reporting(Small, services=[Beacon()]):
    def on_start(self):
        beacon = self.service(Beacon)
        beacon.details, beacon.on_reserve = {"pid": os.getpid()}, self.vet

    def vet(self, party):
        if party.token == "banned":
            raise tw.Refused("you are banned")

    def on_join(self, player):
        super().on_join(player)
        for ship in self.world.all(Ship):
            for viewer in self.world.players:
                self.world.show(ship, viewer)
