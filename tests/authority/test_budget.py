"""Uploads are charged to their sender's work budget, and an honest host stays within it."""

from collections import Counter

import pytest

import tickwire as tw
from tests.authority.kit import NEAR, hosting, is_host, pair
from tests.physics.rig import join, start
from tickwire.authority import HostedPhysics, wire
from tickwire.physics import BodySpec, Physics, RigidBody, Sphere
from tickwire.schema import pack


class Rock(RigidBody):
    body = BodySpec(Sphere(0.5), mass_kg=1, linear_damping=0)


class Ship(Rock, update_rate=10):
    class Helm(tw.Input):
        turn: float = 0.0

    def simulate(self, controls: Helm, dt: float) -> None:
        pass


class Belt(tw.Game, actors=[Rock, Ship], services=[Physics(gravity=(0, 0, 0)), HostedPhysics()]):
    pass


def belt(rocks, values_per_s):
    """One host, with a ship and many rocks that never come to rest."""
    sim = start(Belt, NEAR, limits=tw.Limits(values_per_s=values_per_s))
    ada, ship = join(sim, cls=Ship)
    ship.velocity = 0, 0, 1
    bodies = [sim.server.world.spawn(Rock(position=(2 * n, 5, 0), velocity=(0, 0, 1))) for n in range(rocks)]
    sim.run(seconds=2, until=lambda: is_host(ada, ship, *bodies))
    return sim, ada, ship, bodies


@pytest.mark.parametrize(("rocks", "values_per_s"), [(200, 100_000), (40, 8000), (40, 1500)])
def test_a_host_with_more_than_it_may_upload_sends_each_body_in_turn(rocks, values_per_s):
    sim, ada, ship, bodies = belt(rocks, values_per_s)
    handovers, states = hosting(sim)["handovers"], set()
    sim.each_frame.append(lambda: states.update((body, body.state_tick) for body in (ship, *bodies)))
    sim.run(seconds=3)
    counts = Counter(body for body, _ in states)
    assert (ada.reason, sim.server.stats.drops.get("over_budget"), hosting(sim)["handovers"]) == (None, None, handovers)
    turns = [counts[rock] for rock in bodies]
    assert min(turns) >= max(3, max(turns) * 2 / 3)
    assert counts[ship] >= min(30, max(turns))


@pytest.mark.parametrize("stalled", ["the server", "the host"])
def test_a_burst_after_a_stall_does_not_cost_a_busy_host_its_bodies(stalled):
    sim, ada, ship, bodies = belt(40, 8000)
    sim.run(seconds=0.5)
    if stalled == "the host":
        sim.freeze(ada, 0.45)
    else:
        update, sim.server.update = sim.server.update, lambda: 0
        sim.run(seconds=2.5)
        sim.server.update = update
    sim.run(seconds=2)
    assert is_host(ada, ship, *bodies)
    assert hosting(sim)["replaced"] == {}


def test_a_flood_of_uploads_gets_no_more_work_than_the_limit_and_harms_nobody_else():
    sim, ada, first, bob, second = pair()
    entry = wire.Entry(first.id, first.epoch, first.state, first.packed_state, contacts=[second.id] * 16)
    data = wire.encode_upload(sim.server.tick, [entry] * 8)
    sim.each_frame.append(lambda: [bob.session.send(wire.UPLOADS.name, data) for _ in range(15)])
    bob.network = tw.Network()
    sim.run(seconds=2)
    numbers_in_an_entry = 13 + 16
    assert hosting(sim)["refused"]["not_host"] * numbers_in_an_entry < 2.25 * tw.Limits().values_per_s
    assert sim.server.stats.drops["over_budget"] > 0
    assert is_host(ada, first, second)


def test_an_oversized_upload_is_refused_before_it_is_read():
    sim, ada, _, _, _ = pair()
    ada.session.send(wire.UPLOADS.name, pack([1, [[0] * 5000]]))
    sim.run(seconds=0.5)
    assert "is the most that one can need" in str(ada.reason)
