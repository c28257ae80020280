"""When updates are sent."""

import tracemalloc
from collections import Counter

import numpy as np
import pytest

import tickwire as tw
from tests.arena import LOSSY, Arena, Controls, Ship, game_of, settle
from tickwire.testing import Simulation

LIGHT_LOSS = tw.Network(latency_ms=30, loss=0.05)
updates = Counter()


class Mover(tw.Actor, relevant_within=100.0):
    position: tw.Vec2 = tw.field(step=0.01)
    noise: int = 0

    @tw.on_change("noise")
    def count(self):
        updates[self.id] += 1


class Stirred(tw.Game, actors=[Mover]):
    stirring = True

    def on_start(self):
        updates.clear()

    def on_join(self, player):
        player.viewpoint = 0, 0

    def on_tick(self, dt):
        if self.stirring:
            columns = self.world.columns(Mover)
            columns.noise = np.random.default_rng(self.world.tick).integers(1 << 30, size=len(columns))


def test_an_update_rate_limits_updates_and_the_last_change_still_arrives():
    sim = Simulation(Stirred(), network=LIGHT_LOSS)
    quick, slow = sim.server.world.spawn_many(Mover, 2)
    slow.net.update_rate = 5
    sim.connect()
    sim.run(seconds=10)
    assert updates[quick.id] > 270
    assert updates[slow.id] == pytest.approx(50, abs=4)
    sim.game.stirring = False
    settle(sim)
    assert sim.clients[0].world.get(slow.id).noise == slow.noise


def test_on_a_tenth_of_the_demand_near_actors_update_most_and_none_starves():
    def run(**options):
        sim = Simulation(Stirred(), network=LIGHT_LOSS, frame_rate=60)
        movers = sim.server.world.spawn_many(Mover, 300, position=[(n / 3.1, 0) for n in range(300)])
        movers[-1].net.priority = 50
        client = sim.connect(**options)
        sim.run(until=lambda: client.progress == 1)
        updates.clear()
        before = client.stats.bytes_received
        sim.run(seconds=20)
        return (client.stats.bytes_received - before) / 20, [updates[mover.id] for mover in movers]

    demand, _ = run()
    used, (*counts, favoured) = run(net_speed_bytes_s=int(demand / 10))
    near, middle, far = (sum(counts[start : start + 100]) for start in (0, 100, 199))
    assert 0.7 * demand / 10 < used < demand / 10
    assert near > 1.3 * middle > 1.7 * far
    assert min(counts) >= 2
    assert favoured > max(counts)


def test_a_thin_link_gets_fresh_state_rather_than_a_queue():
    sim = Simulation(Stirred(), frame_rate=60)
    sim.server.world.spawn_many(Mover, 500)
    client = sim.connect()
    sim.network = tw.Network(latency_ms=30, bandwidth_kbps=200)
    sim.run(seconds=15)
    updates.clear()
    sim.run(seconds=10)
    assert sim.server.players[0].stats.rtt_ms < 350
    assert len(updates) == 500
    sim.game.stirring = False
    settle(sim, 3)
    assert client.connected


def test_dormant_actors_stay_and_cost_nothing_until_flushed_or_woken():
    sim = Simulation(Stirred(), network=LOSSY)
    mover = sim.server.world.spawn(Mover())
    mover.net.dormant = True
    client = sim.connect()
    settle(sim)
    copy, before = client.world.get(mover.id), client.stats.channel_bytes_received["state"]
    sim.run(seconds=2)
    assert (updates[mover.id], client.stats.channel_bytes_received["state"], copy.alive) == (0, before, True)
    mover.net.flush()
    settle(sim)
    assert updates[mover.id] == 1
    mover.net.dormant = False
    settle(sim)
    assert copy.noise == mover.noise


def test_a_late_joiners_world_streams_in_nearest_first_with_progress():
    sim = Simulation(Stirred(), network=LIGHT_LOSS)
    sim.game.stirring = False
    sim.server.world.spawn_many(Mover, 2000, position=np.random.default_rng(1).uniform(-60, 60, (2000, 2)))
    client, progress = sim.connect(net_speed_bytes_s=10_000), []
    sim.each_frame.append(lambda: progress.append(client.progress))
    sim.run(until=lambda: client.progress == 1)
    distances = [event.actor.position.length() for event in sim.events(client, tw.Spawned)]
    assert len(distances) == 2000
    assert min(np.diff(distances)) > -0.03
    assert progress == sorted(progress)
    assert len(set(progress)) > 20


def test_an_idle_world_sends_only_keep_alives():
    sim = Simulation(Arena(), network=tw.Network(latency_ms=30))
    sim.connect(), sim.connect()
    sim.run(seconds=3)
    sizes = []
    sim.hub.taps.append(lambda datagram, *_: sizes.append(len(datagram)))
    sim.run(seconds=10)
    assert len(sizes) <= 2 * 10 * 3
    assert max(sizes) < 64


def test_memory_grows_with_what_clients_see_not_with_the_world():
    def per_client_bytes(actors):
        sim = Simulation(game_of(Mover))
        sim.server.world.spawn_many(Mover, actors, position=[(n, 0) for n in range(actors)])
        sim.server.add_stand_in().viewpoint = 0, 0
        sim.run(ticks=3)
        tracemalloc.start()
        for _ in range(20):
            sim.server.add_stand_in().viewpoint = 0, 0
        sim.run(ticks=3)
        size = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        return size / 20

    assert per_client_bytes(20_000) < 1.2 * per_client_bytes(200)


def test_a_stand_in_is_a_player_without_a_socket():
    sim = Simulation(Arena())
    ada, stand_in = sim.connect(), sim.server.add_stand_in("ghost")
    sim.server.steer(stand_in, Controls(move=(1, 0), fire=True))
    sim.run(seconds=2)
    seen = ada.world.get(stand_in.pawn.id)
    assert (seen.name, seen.shots, seen.position.x) == ("ghost", 1, pytest.approx(16, abs=0.3))
    stand_in.kick()
    settle(sim)
    assert (sim.game.log[-1], len(ada.world.all(Ship))) == (("leave", "ghost"), 1)
