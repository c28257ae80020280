"""Congestion control on links that stall, shrink, overflow and are shared."""

import random

import numpy as np
import pytest

import tickwire as tw
from tests.protocol.test_channels import numbered, pipes
from tests.protocol.weak_links import Bird, ages_s, excess_s, flock, trace
from tickwire.testing import Simulation
from tickwire.transport.emulator import Lane


@pytest.mark.parametrize("queue_bytes", [6_000, 256_000])
@pytest.mark.parametrize("gap_s", [0.5, 3, 8])
def test_state_is_fresh_a_second_after_a_gap_although_the_link_comes_back_slow(gap_s, queue_bytes):
    link = trace((2, 100_000), (gap_s, 0), (8, 20_000))
    network = tw.Network(latency_ms=40, down_trace=link, up_trace=link, queue_bytes=queue_bytes)
    assert excess_s(*ages_s(*flock(), network, 8 + gap_s)).max() < 0.7


@pytest.mark.parametrize("birds", [100, 600])
def test_state_flows_while_only_the_acks_are_held_up(birds):
    network = tw.Network(latency_ms=40, up_trace=trace((2, 100_000), (8, 0)))
    ages, _ = ages_s(*flock(birds), network, 12)
    assert ages.max() < 1 and ages[-10:].max() < 0.2


def test_a_link_that_passes_data_in_bursts_gets_fresh_state_in_each():
    link = trace((2, 100_000), *[part for gap_s in (1, 0.4, 2.5, 1, 1.7) * 4 for part in ((gap_s, 0), (0.03, 1.5e6))])
    ages, forced = ages_s(*flock(), tw.Network(down_trace=link, up_trace=link), 28)
    assert (ages - forced).max() < 0.7


def test_the_rate_follows_the_capacity_down_and_up_again():
    sim, client = flock(300)
    ages, _ = ages_s(sim, client, tw.Network(latency_ms=30, down_trace=trace((2, 500_000), (10, 8_000))), 18)
    assert ages.max() < 2 and ages[70:120].mean() < 0.7 and ages[-10:].max() < 0.15


def test_state_is_fresh_again_while_a_link_still_crawls():
    ages, _ = ages_s(*flock(), tw.Network(down_trace=trace((2, 100_000), (8, 1500))), 10)
    assert ages.max() < 3.5 and ages[-30:].mean() < 1.2


@pytest.mark.parametrize("birds", [100, 600])
def test_a_path_that_becomes_much_longer_is_not_taken_for_a_stall(birds):
    ages, _ = ages_s(*flock(birds), tw.Network(latency_ms=300, jitter_ms=10), 8)
    assert ages[-15:].max() < 0.45


def test_on_a_real_trace_state_is_at_most_a_second_older_than_the_link_forces(data):
    network = tw.Network.from_trace(data / "ATT-LTE-driving-2016.down", latency_ms=20)
    assert excess_s(*ages_s(*flock(), network, 120)).max() < 1


def test_a_very_thin_link_carries_state_rather_than_headers():
    sim, client = flock()
    ages, _ = ages_s(sim, client, tw.Network(latency_ms=30, bandwidth_kbps=24), 20)
    assert ages[100:].mean() < 0.8


class Lamp(tw.Actor):
    level: int = 0


class Lights(tw.Game, actors=[Lamp]):
    pass


@pytest.mark.parametrize("quiet_ticks", [4, 6, 8, 10])
def test_one_loss_on_a_quiet_link_does_not_hold_back_the_state_that_follows(quiet_ticks):
    network = tw.Network(latency_ms=70)
    sim = Simulation(Lights(), network=network, frame_rate=30)
    lamps = sim.server.world.spawn_many(Lamp, 1000)
    sim.connect()
    sim.run(4.1)
    sim.network, lamps[0].level = tw.Network(loss=1.0), 1
    sim.run(ticks=1)
    sim.network = network
    sim.run(ticks=quiet_ticks)
    for level in range(2, 30):
        sim.server.world.columns(Lamp).level[:] = level
        sim.run(ticks=1)
    assert sim.server.stats.services["replication"]["records_deferred"] == 0


@pytest.mark.parametrize("gap_ticks", [9, 12])
def test_what_a_trickle_delivered_is_not_taken_for_the_capacity_of_the_link(gap_ticks):
    sim, _ = flock(1200)
    sim.network, player = tw.Network(latency_ms=30), sim.server.players[0]
    sim.run(2)
    rate_bytes_s, sim.network = player.stats.rate_bytes_s, tw.Network(loss=1.0)
    sim.run(ticks=gap_ticks)
    sim.network = tw.Network(latency_ms=70)  # The longer round trip looks like a queue.
    for _ in range(20):
        sim.run(0.1)
        assert player.stats.rate_bytes_s > rate_bytes_s / 2


def test_a_peer_that_never_answers_is_sent_little():
    sim, client = flock(600)
    before = sim.server.players[0].stats.bytes_sent
    sim.run(1)
    second_bytes = sim.server.players[0].stats.bytes_sent - before
    sim.freeze(client, 9)
    sim.run(9)
    assert sim.server.players[0].stats.bytes_sent - before < 2 * second_bytes


def test_calls_get_past_the_inputs_while_only_the_acks_are_held_up():
    sim, _, send, got = pipes(tw.Network(latency_ms=30, down_trace=trace((1, 100_000), (8, 0))))
    sim.each_frame.append(lambda: send("urgent", bytes(20)))
    sim.run(4)
    send("one", b"fire")
    sim.run(0.2)
    assert got["one"] == [b"fire"]


def test_state_and_messages_both_move_on_a_very_thin_link():
    sim, client = flock()
    sim.network = tw.Network(latency_ms=30, bandwidth_kbps=24)
    sim.run(10)
    sim.server.world.spawn_many(Bird, 300)
    sim.run(10)
    assert len(client.world.all()) == 400


def test_the_round_trip_forgets_a_gap_at_once():
    sim, client, _, _ = pipes(tw.Network(latency_ms=30, up_trace=trace((1, 100_000), (6, 0))))
    sim.run(8.5)
    assert client.stats.rtt_ms < 300


def test_a_small_buffer_is_not_flooded():
    sim, client, send, got = pipes(tw.Network(latency_ms=30, bandwidth_kbps=800, queue_bytes=6_000))
    for number in range(3000):
        send("one", numbered(number, 1000))
    sim.run(20)
    assert client.stats.loss < 0.35 and len(got["one"]) * 8 / 20 > 0.7 * 800


@pytest.mark.parametrize("queue_bytes", [8_000, 256_000])
def test_clients_behind_one_bottleneck_share_it(monkeypatch, queue_bytes):
    sim, first = flock(600)
    shared, depart = Lane(random.Random(0), True), Lane._depart
    network = tw.Network(latency_ms=30, bandwidth_kbps=1000, queue_bytes=queue_bytes)
    shared._begin(network, sim.now)
    monkeypatch.setattr(Lane, "_depart", lambda lane, *packet: depart(shared if lane._is_down else lane, *packet))
    sim.network = network
    sim.run(3)
    clients = [first, sim.connect(), sim.connect()]
    sim.run(20)
    before = [client.stats.bytes_received for client in clients]
    sim.run(20)
    shares = np.subtract([client.stats.bytes_received for client in clients], before) / 20 / 125_000
    assert shares.min() > 0.12 and shares.sum() > 0.75
    assert max(player.stats.rtt_ms for player in sim.server.players) < 400
