"""Walkers in many matches."""

import pytest

import tickwire as tw
from tests.matches.tour import Tour
from tests.motion.kit import BOW
from tests.motion.realm import Hero, Pet, Realm
from tickwire.motion import Corrected, Function, Played


class Town(Realm):
    def on_start(self):
        super().on_start()
        self.dog = self.world.spawn(Pet(position=(0, 500)))

    def on_join(self, player):
        super().on_join(player)
        self.world.spawn(Hero(position=(0, 0)), owner=player)

    def on_spectate(self, spectator):
        spectator.viewpoint = (0, 0)


@pytest.mark.parametrize("seed", range(3))
def test_everyone_sees_the_walks_of_their_own_match_through_moves_and_a_restart(seed):
    sim = Tour(Town, seed)
    for stage in sim.stages():
        sim.run(until=lambda: all((hero := c.world.mine(Hero)) and hero.pilot for c in sim.players))
        sim.run(1)
        heroes = {client: client.world.mine(Hero) for client in sim.players}
        origins = {client: hero.position for client, hero in heroes.items()}
        for place, hero in enumerate(heroes.values()):
            hero.pilot.steer((1, place))
        starts, bows = {}, {client: len(sim.events(client, Played)) for client in sim.clients}
        for match, way in (sim.old, 1), (sim.young, -1):
            starts[match.code] = x = match.game.dog.position.x
            match.game.dog.command(Function.EMOTION, BOW, target=(x + way * 1000, 500))
        sim.run(1)
        for client in sim.clients:  # It runs 500 a second, and is drawn a little in the past.
            assert 250 < abs(client.world.one(Pet).position.x - starts[client.code]) < 500, stage
        for hero in heroes.values():
            hero.pilot.steer(None)
        sim.run(4)
        for client, hero in heroes.items():
            assert hero.position.distance_to(origins[client]) == pytest.approx(500, abs=25), stage
            for world in (sim.match_of(client).world, *(mate.world for mate in sim.mates(client))):
                assert world.get(hero.id).position == pytest.approx(hero.position, abs=1), stage
        for client in sim.clients:
            assert [played.motion for played in sim.events(client, Played)[bows[client] :]] == [BOW], stage
        assert not any(hero.pilot for hero in sim.max.world.all(Hero))
        assert not any(hero.cheats for match in sim.server.matches for hero in match.world.all(Hero))
        sim.assert_converged()


def test_a_walk_in_the_old_match_moves_nobody_in_the_new_one():
    sim = Tour(Town)
    sim.run(1)
    pilot = sim.ada.world.mine(Hero).pilot
    pilot.steer((1, 0))
    sim.run(0.5)
    sim.move([sim.ada], sim.young)
    sim.network = tw.Network()
    sim.run(3)
    assert [hero.position for hero in sim.young.world.all(Hero) if hero.owner] == [(0, 0)] * 3
    assert sim.events(sim.ada, Corrected) == []
    sim.assert_converged()
