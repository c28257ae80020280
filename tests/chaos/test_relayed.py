"""The usual storms, with every client behind a router, and with trouble for the routers and the relay."""

import os
from functools import partial

import pytest

from tests.chaos.everything import FullStorm
from tests.chaos.storm import Storm
from tests.relay.game import ROUTERS
from tickwire.testing import Router

SEEDS = int(os.environ.get("TICKWIRE_RELAY_SEEDS", "24"))


class Routed:
    def __init__(self, seed, *arguments):
        self.routers = [list(ROUTERS.values())[seed % len(ROUTERS)]() or Router(hairpin=True, ipv6=True)]
        super().__init__(seed, *arguments, router=self.routers[0])
        connect = self.sim.connect
        self.sim.connect = lambda *arguments, **options: partial(connect, router=self.some_home())(
            *arguments, **options
        )

    def some_home(self):
        home = self.routers[0] if self.chance(0.15) else self.random.choice(list(ROUTERS.values()))()
        self.routers += [home] if home else []
        return home

    def do_trouble_the_way(self):
        roll, router = self.random.random(), self.random.choice(self.routers)
        if roll < 0.15:
            self.sim.reboot(router)
        elif roll < 0.5:
            router.udp = self.random.choice(["all", "all", "relay", "none"])
        elif roll < 0.6:
            self.sim.relay.stop()
            self.sim.run(self.random.choice([0, 0.5, 3]))
            self.sim.relay.start()


class RoutedStorm(Routed, Storm):
    pass


class RoutedFullStorm(Routed, FullStorm):
    pass


@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_promises_hold_behind_routers(seed):
    RoutedStorm(seed).run()


@pytest.mark.parametrize("seed", range(max(SEEDS // 8, 1)))
def test_every_feature_works_through_a_relay(seed, tmp_path):
    RoutedFullStorm(seed, tmp_path / "storm.twr").run(steps=40)
