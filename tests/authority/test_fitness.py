"""Who may host: an unfit client is replaced and stays out, and a fit one on an ordinary bad link is left alone."""

import itertools
import os

import pytest

import tickwire as tw
from tests.authority.kit import NEAR, Hosted, LongFrames, hosting, impair, is_host, pair
from tests.physics.rig import GO, GROUND, Watch, Yard, come_to_rest, copy, join, start
from tickwire.authority import HostedPhysics
from tickwire.physics import Physics, RapierEngine, VehicleControls

SEEDS = range(int(os.environ.get("TICKWIRE_FULL_SEEDS", "1")))
CRUISE = VehicleControls(throttle=0.2)
LOSSY = NEAR.replace(loss=0.5)


def both_ways(network):
    return lambda sim, client: setattr(client, "network", network)


AILMENTS = {
    "frames of 0.35 s": lambda sim, client: LongFrames(sim, client, 0.35),
    "frames of 0.45 s": lambda sim, client: LongFrames(sim, client, 0.45),
    "frames of 0.7 s": lambda sim, client: LongFrames(sim, client, 0.7),
    "frozen": lambda sim, client: sim.freeze(client, 9),
    "half lost": both_ways(LOSSY),
    "half lost going up": lambda sim, client: impair(client, "up", LOSSY),
    "half lost going down": lambda sim, client: impair(client, "down", LOSSY),
    "deaf": lambda sim, client: impair(client, "down", tw.Network(loss=1)),
    "far away": both_ways(tw.Network(latency_ms=300)),
    "slow going down": lambda sim, client: impair(client, "down", tw.Network(latency_ms=700)),
    "capped": both_ways(NEAR.replace(bandwidth_kbps=16)),
    "capped going down": lambda sim, client: impair(client, "down", NEAR.replace(bandwidth_kbps=12)),
}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("ailment", AILMENTS)
def test_an_unfit_host_is_replaced_within_two_seconds_and_stays_out(ailment, seed):
    sim, ada, first, bob, second = pair(seed=seed)
    ada.controls = bob.controls = CRUISE
    sim.run(seconds=0.5)
    assert is_host(ada, first, second)
    AILMENTS[ailment](sim, ada)
    sim.run(seconds=2, until=lambda: is_host(bob, first, second))
    epoch, bob.controls = second.epoch, GO
    sim.run(seconds=7)
    assert second.epoch == epoch
    assert second.velocity.x > 20


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "network",
    [
        *map(tw.Network.named, ("4g", "3g", "bad")),
        tw.Network(latency_ms=30, loss=0.1),
        tw.Network(latency_ms=30, loss=0.1, burst=2),
        tw.Network(latency_ms=150, jitter_ms=20, loss=0.05),
    ],
    ids=["4g", "3g", "bad", "a tenth lost", "a tenth lost in runs", "300 ms"],
)
def test_a_host_on_an_ordinary_bad_link_stays(network, seed):
    sim = start(Hosted, network, seed)
    ada, car = join(sim)
    ada.controls = CRUISE
    sim.run(seconds=3, until=lambda: is_host(ada, car))
    epoch = car.epoch
    sim.run(seconds=20)
    assert (car.epoch, hosting(sim)["replaced"]) == (epoch, {})


@pytest.mark.parametrize("hitch_s", [0.2, 0.45])
def test_a_host_that_hitches_now_and_then_stays_and_loses_no_ground(hitch_s):
    sim, ada, _, bob, second = pair()
    ada.controls = bob.controls = GO
    sim.run(seconds=2)
    epoch, watch = second.epoch, Watch(sim, bob, second)
    for _ in range(2):
        sim.freeze(ada, hitch_s)
        sim.run(seconds=3.2 if hitch_s > 0.4 else 1)
    assert second.epoch == epoch
    assert max(watch.errors) < 0.5


def test_a_stall_of_the_server_is_not_held_against_the_host():
    sim, ada, first, _, _ = pair()
    ada.controls, update = CRUISE, sim.server.update
    sim.server.update = lambda: 0
    sim.run(seconds=1.5)
    sim.server.update = update
    sim.run(seconds=2)
    assert is_host(ada, first)
    assert hosting(sim)["replaced"] == {}


@pytest.mark.parametrize("ailment", ["frames of 0.45 s", "half lost going up", "half lost going down"])
def test_an_unfit_newcomer_with_the_best_ping_is_never_tried(ailment):
    sim = start(Hosted, tw.Network(latency_ms=120))
    bob, second = join(sim)
    sim.run(seconds=2, until=lambda: is_host(bob, second))
    epoch = second.epoch
    ada = sim.connect(network=NEAR, wait=False)
    AILMENTS[ailment](sim, ada)
    sim.run(until=lambda: ada.player)
    rider = sim.server.world.player(ada.player.id)
    rider.viewpoint = second
    second.passengers.append(rider)
    sim.run(seconds=8)
    assert second.epoch == epoch


@pytest.mark.parametrize("kbps", [36, 48])
def test_a_link_that_is_too_thin_only_for_a_host_does_not_win_the_cars_back(kbps):
    sim, ada, _, bob, second = pair()
    ada.controls = bob.controls = CRUISE
    impair(ada, "up", NEAR.replace(bandwidth_kbps=kbps))
    sim.run(seconds=10, until=lambda: is_host(bob, second))
    epoch = second.epoch
    sim.run(seconds=15)
    assert second.epoch == epoch


def test_a_client_that_has_recovered_hosts_again_but_later_after_each_relapse():
    sim, ada, first, _, _ = pair()
    waits = []
    for _ in range(3):
        sim.freeze(ada, 1)
        sim.run(seconds=1)
        assert not is_host(ada, first)
        began = sim.now
        sim.run(until=lambda: is_host(ada, first))
        waits.append(sim.now - began)
    assert waits == pytest.approx([3, 6, 12], abs=1)


@pytest.mark.parametrize("unhosted", ["server", "freeze"])
@pytest.mark.parametrize("ailment", ["frames of 0.45 s", "half lost", "far away"])
def test_when_everyone_is_unfit_the_server_drives_and_keeps_the_cars(ailment, unhosted):
    class Chosen(Yard, services=[HostedPhysics(unhosted=unhosted)]):
        pass

    sim, ada, first, bob, second = pair(Chosen)
    assert hosting(sim)["fit"] == 2
    for client in (ada, bob):
        client.controls = GO
        AILMENTS[ailment](sim, client)
    sim.run(seconds=3)
    assert first.host_id == second.host_id == hosting(sim)["fit"] == 0
    handovers = hosting(sim)["handovers"]
    sim.run(seconds=7)
    assert hosting(sim)["handovers"] == handovers
    assert min(first.position.x, second.position.x) > 100


def test_a_lost_upload_does_not_cost_the_host_a_rarely_sent_body():
    sim = start(Hosted, tw.Network(latency_ms=20, loss=0.1))
    ada, car = join(sim)
    car.net.update_rate, ada.controls = 1, CRUISE
    sim.run(seconds=30)
    assert is_host(ada, car)
    assert hosting(sim)["replaced"] == {}


def test_a_client_that_keeps_skipping_does_not_simulate_what_it_skips():
    class Counting(RapierEngine):
        steps = 0

        def step(self, dt):
            self.steps += 1
            super().step(dt)

    class Counted(Yard, services=[Physics(scenery=[GROUND], engine=Counting), HostedPhysics()]):
        pass

    sim, ada, first, bob, second = pair(Counted)
    ada.controls = bob.controls = GO
    sim.run(seconds=1)
    engine, counts = ada.service(Physics).engine, []
    for _ in range(8):
        sim.freeze(ada, 0.6 - 1e-6)
        sim.run(seconds=0.6)
        counts.append(engine.steps)
    assert all(later - earlier <= 2 for earlier, later in itertools.pairwise(counts)), "a frame is 18 ticks"
    assert copy(ada, second).state.position.distance_to(second.position) < 5
    come_to_rest(sim)
    assert first.position.x > 30
