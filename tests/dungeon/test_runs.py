"""Bots play the dungeon over a bad network, and one's screen is drawn."""

import itertools

from emberdeep.bot import Bot
from emberdeep.connection import Connection
from emberdeep.rules.encounters import Brazier, Flame
from emberdeep.rules.heroes import Hero
from emberdeep.rules.items import Power
from emberdeep.rules.quest import Phase, Quest
from emberdeep.screens.playing import Playing
from emberdeep.screens.ui import Ui

import tickwire as tw
from tests.dungeon.kit import settle, start


def watch(sim, client, surface, every):
    ui = Ui(surface)
    screen, frames = Playing(ui, Connection(client), leave=print), itertools.count()

    def draw():
        if next(frames) % every == 0:
            ui.begin([], every / 30)
            screen.show(ui)

    sim.each_frame.append(draw)


def test_four_light_a_brazier_and_agree_on_everything(surface, caplog):
    sim, *clients = start("ada", "bob", "cy", "di", seed=1)
    sim.each_frame += [Bot(client, seed).play for seed, client in enumerate(clients)]
    watch(sim, clients[0], surface, every=10)
    sim.run(until=lambda: any(brazier.flame is Flame.LIT for brazier in sim.server.world.all(Brazier)), seconds=120)
    settle(sim)
    assert all(hero.kills for hero in clients[0].world.all(Hero))
    assert not caplog.records


def test_a_run_can_be_played_to_its_victory(surface, caplog):
    """The hero is kept alive and given more damage, so that luck has no say, and for time."""
    sim, ada = start("ada", seed=2)
    ada.service(tw.Prediction).sync_test = False
    world = sim.server.world
    hero, quest, depths = world.one(Hero), world.one(Quest), set()

    def bless():
        hero.heal(1)
        hero.bonus[Power.FANG] = 20.0
        depths.add(world.map.depth)

    sim.each_frame += [Bot(ada).play, bless]
    watch(sim, ada, surface, every=60)
    sim.run(until=lambda: quest.phase is not Phase.DELVING, seconds=900)
    sim.run(seconds=2)
    assert (ada.world.one(Quest).phase, depths) == (Phase.WON, {1, 2, 3, 4, 5})
    assert ada.mine(Hero).weapon.rank and len(ada.mine(Hero).pack.contents) > 2
    assert not caplog.records
