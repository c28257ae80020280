"""Clients that see the same world are sent the same datagrams, and none is the worse for it."""

import numpy as np
import pytest

import tickwire as tw
from tickwire.replication import Outlet, Replication
from tickwire.testing import Simulation


class Sheep(tw.Actor):
    position: tw.Vec2 = tw.field(step=0.01, smooth=True)
    name: str = "sheep"
    weight: int = 0
    breed: int = tw.field(default=3, when=tw.When.INITIAL_ONLY)


class Shepherd(tw.Actor):
    position: tw.Vec2 = tw.field(step=0.01)
    purse: int = tw.field(when=tw.When.OWNER_ONLY)


class Pasture(tw.Game, actors=[Sheep, Shepherd], max_players=50):
    moving = slice(None)

    def on_start(self):
        self.flock = self.world.spawn_many(Sheep, 300)

    def on_join(self, player):
        self.world.spawn(Shepherd(purse=player.id), owner=player)

    def on_tick(self, dt):
        positions = self.world.columns(Sheep).position
        positions[self.moving] += np.random.default_rng(self.world.tick).uniform(0, 0.2, positions[self.moving].shape)


class Keeper(Outlet):
    def __init__(self):
        super().__init__()
        self.updates = []

    def write(self, channel, data):
        if channel == "state":
            self.updates.append(data)


def pasture(clients=5, **network):
    sim = Simulation(Pasture(), network=tw.Network(**{"latency_ms": 40} | network))
    for _ in range(clients):
        sim.connect()
    sim.run(seconds=4)
    return sim


def sharing(sim):
    return sim.server.stats.services["replication"]["viewers_sharing"]


def stop_and_converge(sim):
    sim.game.moving = slice(0)
    sim.run(seconds=4)
    sim.assert_converged()


def test_clients_that_joined_at_different_times_are_sent_the_very_same_datagrams():
    sim, outlets = Simulation(Pasture()), [Keeper() for _ in range(6)]
    for number, outlet in enumerate(outlets):
        sim.server.add_stand_in(str(number), outlet)
        sim.server.world.despawn(sim.game.flock[number])  # So their slots differ.
        sim.run(seconds=1)
    for outlet in outlets:
        outlet.updates.clear()
    sim.run(ticks=1)
    first = outlets[0].updates[0]
    assert len(first) > 500
    assert all(outlet.updates[0] is first for outlet in outlets)


@pytest.mark.parametrize("moving", [slice(None), slice(None, None, 7)])
@pytest.mark.parametrize("loss", [0, 0.02, 0.1])
def test_a_shared_view_converges(loss, moving):
    sim = pasture(loss=loss, jitter_ms=15)
    sim.game.moving = moving
    counts = [sim.run(seconds=0.5) or sharing(sim) for _ in range(8)]
    assert max(counts) == 5
    stop_and_converge(sim)


def test_a_small_audience_does_not_share():
    assert sharing(pasture(clients=2)) == 0


def test_private_fields_stay_private_beside_a_shared_view():
    sim = pasture()
    for shepherd in sim.server.world.all(Shepherd):
        shepherd.purse += 100
    sim.run(seconds=1)
    assert sharing(sim) == 5
    for client in sim.clients:
        assert sorted(each.purse for each in client.world.all(Shepherd)) == [0, 0, 0, 0, client.player.id + 100]


def test_a_single_change_survives_the_loss_of_its_datagram_in_a_world_that_then_sleeps():
    sim = pasture()
    stop_and_converge(sim)
    sim.clients[0].network = tw.Network(loss=1.0)
    sim.game.flock[7].weight = 5
    sim.run(ticks=3)
    sim.clients[0].network = None
    sim.run(seconds=1)
    assert [client.world.get(sim.game.flock[7].id).weight for client in sim.clients] == [5] * 5


def test_an_actor_that_is_hidden_from_one_client_gives_it_nothing_more():
    sim = pasture()
    sheep, ada = sim.game.flock[0], sim.clients[0]
    copy = ada.world.get(sheep.id)
    sim.server.world.hide(sheep, sim.server.world.player(ada.player.id))
    sheep.weight = 9
    sim.run(seconds=1)
    assert (copy.alive, copy.weight, sharing(sim)) == (False, 0, 5)
    assert sim.clients[1].world.get(sheep.id).weight == 9


def test_a_string_may_change_and_grow_past_a_datagram():
    sim = pasture()
    sim.game.flock[0].name, sim.game.flock[1].name = "dolly", "baa" * 2000
    sim.run(seconds=2)
    assert sharing(sim) == 5
    stop_and_converge(sim)


def test_a_client_on_a_thin_link_leaves_the_others_sharing_and_its_own_actor_comes_first():
    sim = pasture()
    thin = sim.connect(net_speed_bytes_s=12_000)
    sim.run(seconds=6)
    [own] = sim.server.world.owned_by(sim.server.world.player(thin.player.id), Shepherd)
    own.position = (3, 4)
    sim.run(ticks=4)
    assert (sharing(sim), thin.world.get(own.id).position) == (5, (3, 4))
    stop_and_converge(sim)


def test_a_client_shares_again_after_an_outage():
    sim = pasture()
    sim.clients[0].network = tw.Network(loss=1.0)
    sim.run(seconds=3)
    assert sharing(sim) == 4
    sim.clients[0].network = None
    sim.run(seconds=6)
    assert sharing(sim) == 5
    stop_and_converge(sim)


def drawn_path(fewest_clients):
    sim = Simulation(Pasture(), network=tw.Network(latency_ms=40))
    sim.server.service(Replication).pipeline.followers.fewest_clients = fewest_clients
    ada, *_ = [sim.connect() for _ in range(4)]
    sim.run(seconds=4)
    path, copy = [], ada.world.get(sim.game.flock[0].id)
    sim.each_frame.append(lambda: path.append(copy.smoothed.position.x))
    for moving in slice(1, None), slice(None), slice(0), slice(None):
        sim.game.moving = moving
        sim.run(seconds=0.5)
    return sharing(sim), path


def test_an_actor_that_stops_and_starts_is_drawn_as_it_is_without_sharing():
    (shared_count, shared), (alone_count, alone) = drawn_path(4), drawn_path(99)
    assert (shared_count, alone_count) == (4, 0)
    assert shared == pytest.approx(alone, abs=0.01)


def test_bytes_are_counted_for_each_client():
    sim = pasture()
    before = sim.server.stats.services["replication"]["records_sent"]
    sim.run(ticks=10)
    assert sim.server.stats.services["replication"]["records_sent"] - before == 10 * 5 * 300
