"""Physics in many matches, simulated by the server or hosted by clients."""

import pytest

import tickwire as tw
from tests.matches.tour import ROUGH, Tour
from tests.physics.rig import GO, STOP, Car, Crate, Yard
from tickwire.authority import HostedPhysics
from tickwire.physics import RigidBody


class Track(Yard):
    def on_start(self):
        self.crate = self.world.spawn(Crate(position=(-10, 0.5, -10)))

    def on_join(self, player):
        player.viewpoint = self.world.spawn(Car(position=(0, 0.66, 6 * player.id)), owner=player)

    def on_spectate(self, spectator):
        spectator.viewpoint = (0, 0, 0)


class HostedTrack(Track, services=[HostedPhysics()]):
    pass


def come_to_rest(sim):
    sim.network = tw.Network(latency_ms=40)
    for client in sim.players:
        client.controls = STOP
    worlds = [each.world for each in (*sim.server.matches, *sim.clients)]
    sim.run(0.5)
    sim.run(20, until=lambda: all(body.state.asleep for world in worlds for body in world.all(RigidBody)))
    sim.run(1.2)
    sim.assert_converged()
    for client in sim.clients:
        truth = sim.match_of(client).world
        assert len(client.world.all(RigidBody)) == len(truth.all(RigidBody))
        for body in client.world.all(RigidBody):
            assert body.smoothed.position.distance_to(truth.get(body.id).position) < 0.005
    sim.network = ROUGH


@pytest.mark.parametrize("game", [Track, HostedTrack])
def test_everyone_sees_the_cars_of_their_own_match_through_moves_and_a_restart(game):
    sim = Tour(game)
    sim.max.network = tw.Network(latency_ms=1)  # The best host, were it a player.
    for stage in sim.stages():
        sim.run(3)
        cars = {client: sim.match_of(client).world.get(client.world.mine(Car).id) for client in sim.players}
        starts = {client: car.position for client, car in cars.items()}
        for client in sim.players:
            client.controls = GO
        sim.run(1.5)
        for client, car in cars.items():
            assert car.position.distance_to(starts[client]) > 2, stage
            for viewer in (client, *sim.mates(client)):
                assert viewer.world.get(car.id).smoothed.position.distance_to(car.position) < 2.5, stage
            hosts = [player.id for player in sim.match_of(client).players] if game is HostedTrack else [0]
            assert car.host_id in hosts, stage
        if game is HostedTrack:
            assert sim.max.stats.services["authority"] == {"hosted": 0, "uploads": 0}
            assert [match.game.service(HostedPhysics).stats()["replaced"] for match in sim.server.matches] == [{}, {}]
        come_to_rest(sim)


@pytest.mark.parametrize("game", [Track, HostedTrack])
def test_bodies_of_two_matches_do_not_touch(game):
    sim = Tour(game)
    falling = sim.old.world.spawn(Crate(position=(-20, 3, -20)))
    lying = sim.young.world.spawn(Crate(position=(-20, 0.5, -20)))
    come_to_rest(sim)
    assert falling.position.distance_to(lying.position) < 0.05
