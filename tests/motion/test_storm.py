"""Everything at once, in an order that the seed picks. Once the link heals, everyone must agree."""

import random

import pytest

import tickwire as tw
from tests.motion.kit import BOW, GUARD, STRIKE
from tests.motion.realm import Hero, Scene
from tickwire.motion import Function, skill

ACTS = [(Function.WAIT, 0), (Function.ATTACK, 0), (Function.EMOTION, BOW), skill(STRIKE), skill(GUARD, loops=2)]


def stir(sim, chance, heroes):
    hero, world = chance.choice(heroes), sim.server.world
    near = hero.position + tw.Vec2.from_angle(chance.uniform(0, 7), chance.choice([0, 30, 120, 400]))
    copy = chance.choice(sim.clients).world.get(hero.id)
    player = chance.choice(sim.server.players)
    rare = [
        lambda: hero.correct(near),
        lambda: hero.teleport(near),
        hero.knock_down,
        hero.die,
        lambda: hero.change(speed=chance.choice([60, 100, 250]), walking=chance.random() < 0.2),
        lambda: setattr(hero, "owner", chance.choice([None, player])),
        lambda: world.hide(hero, player),
        lambda: sim.game.change_map(chance.choice(["keep", "meadow"]), keep=heroes),
    ]
    if chance.random() < 0.2:
        chance.choice(rare)()
    elif chance.random() < 0.25:
        hero.revive()
        world.reset_visibility(hero, player)
    elif hero.owner is None:
        hero.command(*chance.choice([*ACTS, (Function.MOVE, 0)]), target=chance.choice([near, None]))
    elif copy and copy.pilot and chance.random() < 0.3:
        copy.pilot.act(*chance.choice(ACTS))
    elif copy and copy.pilot:
        copy.pilot.steer((chance.randint(-1, 1), chance.randint(-1, 1)))


@pytest.mark.parametrize("seed", range(12))
def test_everyone_agrees_once_the_link_heals(seed):
    sim, chance = Scene(tw.Network.named("awful"), seed=seed), random.Random(seed)
    heroes = [sim.spawn((900, 0), owner) for owner in (None, None, sim.ada, sim.bob)]
    for _ in range(200):
        stir(sim, chance, heroes)
        sim.run(ticks=chance.choice([0, 0, 1, 4]))
    sim.network = tw.Network()
    sim.run(2)
    for copy in (copy for client in sim.clients for copy in client.world.all(Hero) if copy.pilot):
        copy.pilot.steer(None)
    sim.rest()
