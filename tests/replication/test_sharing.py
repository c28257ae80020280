"""One record of an actor serves many clients, and none is the worse for it."""

import random
from collections import Counter

import numpy as np
import pytest

import tickwire as tw
from tests.arena import settle
from tickwire.replication import Outlet, view_of
from tickwire.replication.server.slots import Slots
from tickwire.testing import Simulation

receipts = Counter()


class Walker(tw.Actor):
    position: tw.Vec2 = tw.field(step=0.01)
    secret: int = tw.field(when=tw.When.OWNER_ONLY)
    bell: int = 0
    diary: str = ""

    @tw.on_change("bell", always=True)
    def ring(self):
        receipts[self.world] += 1


class Plaza(tw.Game, actors=[Walker], max_players=300):
    walking = True

    def on_start(self):
        self.walkers = self.world.spawn_many(Walker, 40)

    def on_tick(self, dt):
        if self.walking:
            columns = self.world.columns(Walker)
            columns.position += np.random.default_rng(self.world.tick).uniform(-0.2, 0.2, (len(columns), 2))


def crowd(latencies_ms, loss=0.0):
    sim = Simulation(Plaza())
    for latency_ms in latencies_ms:
        sim.connect(network=tw.Network(latency_ms=latency_ms, jitter_ms=5, loss=loss))
    sim.run(seconds=3)
    return sim


def sends_a_packing(sim):
    before = sim.server.stats.services["replication"]
    sim.run(seconds=3)
    after = sim.server.stats.services["replication"]
    return (after["records_sent"] - before["records_sent"]) / (after["records_packed"] - before["records_packed"])


def stop_and_converge(sim):
    sim.game.walking = False
    sim.run(seconds=4)
    sim.assert_converged()


def test_clients_with_different_lags_are_sent_the_same_records():
    # Their newest baselines all differ, so each would need records of its own.
    sim = crowd([10, 45, 80, 115, 150])
    assert sends_a_packing(sim) == pytest.approx(5, abs=0.3)
    stop_and_converge(sim)


def test_a_client_that_missed_the_shared_baseline_is_sent_a_record_that_it_can_use():
    sim = crowd(range(10, 110, 5), loss=0.1)
    assert sends_a_packing(sim) > 4
    walker, fresh = sim.game.walkers[0], 0
    for _ in range(100):
        before = [client.world.get(walker.id).position for client in sim.clients]
        sim.run(ticks=1)
        fresh += sum(
            client.world.get(walker.id).position != was for client, was in zip(sim.clients, before, strict=True)
        )
    # A tenth is lost. If another tenth were turned down, this would be about 0.8.
    assert fresh / (100 * len(sim.clients)) > 0.84
    stop_and_converge(sim)


def test_a_client_far_behind_the_others_still_converges():
    sim = crowd([10] * 24 + [700], loss=0.02)
    assert sends_a_packing(sim) > 6
    stop_and_converge(sim)


def test_a_shared_record_neither_leaks_nor_withholds_an_owners_field():
    sim = crowd([10, 60, 110])
    walker = sim.game.walkers[0]
    walker.owner = sim.server.world.players[0]
    for secret in range(1, 60):
        walker.secret = secret
        sim.run(ticks=1)
        assert [client.world.get(walker.id).secret for client in sim.clients[1:]] == [0, 0]
    assert sim.clients[0].world.get(walker.id).secret >= 56


def test_a_quick_client_is_not_sent_a_large_field_or_a_receipt_for_as_long_as_a_slow_one():
    sim = crowd([5, 200, 200])
    quick = sim.clients[0]

    def bytes_in_a_second():
        before = quick.stats.bytes_received
        sim.run(seconds=1)
        return quick.stats.bytes_received - before

    usual = bytes_in_a_second()
    sim.game.walkers[0].diary = "x" * 600
    assert 400 < bytes_in_a_second() - usual < 4 * 600
    receipts.clear()
    sim.game.walkers[1].bell = 1
    sim.run(seconds=1)
    assert 1 <= receipts[quick.world] <= 3 < receipts[sim.clients[1].world]


def test_what_one_of_many_viewers_was_given_is_not_taken_for_anothers():
    class Parcel(tw.Actor, relevant_to=tw.Relevancy.OWNER):
        pass

    class Depot(tw.Game, actors=[Parcel], max_players=200):
        pass

    sim = Simulation(Depot())
    players = [sim.server.add_stand_in() for _ in range(140)]
    parcel = sim.server.world.spawn(Parcel())
    for player in players:
        for owner in (player, players[0]):
            parcel.owner = owner
            sim.run(ticks=1)
            assert [each for each in players if len(view_of(each).viewer.ledger.slots)] == [owner]


def test_an_outlet_may_tell_a_fate_twice():
    class Eager(Outlet):
        def send_state(self, data, receipt):
            super().send_state(data, receipt)
            receipt.delivered()

    sim, outlet = Simulation(Plaza()), Eager()
    sim.server.add_stand_in("eager", outlet)
    sim.connect()
    sim.run(seconds=1)
    assert outlet.bytes_sent > 25 * 40
    sim.game.walking = False
    settle(sim)


@pytest.mark.parametrize("seed", range(5))
def test_slots_agree_with_a_dict(seed):
    rng, slots, model = random.Random(seed), Slots(), {}
    for step in range(3000):
        index = rng.randrange(10 << 2 * seed)
        assert slots.find(index) == model.get(index, -1)
        if model.pop(index, None) is None:
            slots.add(index, model.setdefault(index, step))
        else:
            slots.remove(index)
    assert len(slots) == len(model)
    assert {index: slots.find(index) for index in slots} == model
    assert -1 not in slots
