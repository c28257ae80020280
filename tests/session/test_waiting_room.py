"""Who gets in when the server has as many connections without a seat as it allows."""

import pytest

import tickwire as tw
from tickwire.beacon import Beacon, BeaconClient
from tickwire.session import waiting_room
from tickwire.testing import Simulation
from tickwire.transport import MemoryPlatform

PLACES = 32


class Listed(tw.Game, services=[Beacon()]):
    pass


@pytest.fixture
def sim(monkeypatch):
    """A simulation has only ports, so here each thousand of them is one machine."""
    monkeypatch.setattr(waiting_room, "origin_of", lambda port: port // 1000)
    limits = tw.Limits(pending_connections=PLACES)
    return Simulation(Listed(), network=tw.Network(latency_ms=60), limits=limits, frame_rate=30)


def loiter(sim, port):
    beacon = BeaconClient(sim.server.urls[0], platform=MemoryPlatform(sim.hub, port=port))
    sim.each_frame.append(beacon.update)
    return beacon


def test_a_machine_that_holds_every_place_delays_nobody_else(sim):
    for port in range(1000, 1000 + 2 * PLACES):
        loiter(sim, port)
    sim.run(seconds=0.5)
    assert sim.server.stats.connections == PLACES
    clients = [sim.connect(port=port, wait=False) for port in (2000, 3000, 3001)]
    sim.run(seconds=1.5, until=lambda: all(client.player for client in clients))
    assert sim.server.stats.connections <= PLACES + len(clients)


def test_a_machine_with_more_than_its_share_pushes_out_only_its_own(sim):
    lobby = loiter(sim, 2000)
    sim.run(seconds=4)
    crowd = [loiter(sim, port) for port in range(1000, 1000 + 2 * PLACES)]
    sim.run(seconds=8)
    assert lobby.reason is None
    assert sum(each.reason is not None and each.reason.cause is tw.Cause.FULL for each in crowd) >= PLACES
    assert sim.server.stats.connections == PLACES


def test_among_equals_the_oldest_makes_way_once_it_has_had_time_to_log_in(sim):
    oldest = loiter(sim, 1000)
    sim.run(seconds=0.2)
    others = [loiter(sim, 1000 * machine) for machine in range(10, 9 + PLACES)]
    sim.run(seconds=0.5)
    client = sim.connect(port=2000, wait=False)
    sim.run(seconds=2)
    assert client.player is None and oldest.reason is None
    sim.run(seconds=4, until=lambda: client.player)
    assert oldest.reason.cause is tw.Cause.FULL
    assert not any(each.reason for each in others)


def test_places_are_given_back_by_those_who_sit_down_resume_or_leave(sim):
    for _ in range(PLACES + 1):
        sim.connect().close()
    clients = [sim.connect() for _ in range(PLACES)]
    network, sim.network = sim.network, tw.Network(loss=1.0)
    sim.run(seconds=11)
    sim.network = network
    sim.run(seconds=10, until=lambda: all(sim.events(client, tw.Resumed) for client in clients))
    beacons = [loiter(sim, port) for port in range(1000, 1000 + PLACES)]
    sim.run(seconds=0.6)
    assert sim.server.stats.connections == len(clients) + len(beacons)
