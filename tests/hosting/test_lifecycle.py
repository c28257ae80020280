import logging

import pytest

import tickwire as tw
from tests.beacon.kit import Match, result
from tests.hosting.games import Small
from tickwire.beacon import Beacon
from tickwire.hosting import Lifecycle, Workload
from tickwire.testing import Simulation
from tickwire.transport import Hub, MemoryPlatform


@pytest.fixture
def sim():
    services = [Lifecycle(drain_s=10, idle_s=20), Beacon(lapse_s=30)]
    return Simulation(Small(), services=services, network=tw.Network.named("bad"), frame_rate=30)


def test_a_drain_warns_the_players_takes_nobody_new_and_ends_with_the_reason(sim):
    sim.server.service(Beacon).secret = "the matchmaker's"  # The game checks logins, so no stranger may reserve.
    ada, beacon = sim.connect("ada"), sim.beacon(secret="the matchmaker's")
    began = sim.now
    sim.server.service(Lifecycle).drain("updating to 1.1")
    with pytest.raises(tw.Refused, match=r"updating to 1\.1"):
        sim.connect()
    with pytest.raises(tw.Refused, match="shutting down"):
        result(sim, beacon.reserve())
    status = result(sim, beacon.status())
    assert status.draining and status.free == 0
    sim.run(until=lambda: ada.reason)
    assert 10 <= sim.now - began < 11
    assert (ada.reason, ada.reason.cause) == ("updating to 1.1", tw.Cause.SHUTDOWN)
    assert [event.message.text for event in sim.events(ada, tw.Received)] == ["closing in 10 s"]


def test_a_drain_ends_when_the_last_player_leaves(sim):
    ada = sim.connect()
    sim.server.service(Lifecycle).drain()
    sim.run(seconds=1)
    ada.close()
    sim.run(seconds=2, until=lambda: sim.server.closed)


def test_a_match_closes_once_it_has_stood_empty_with_no_seat_reserved(sim):
    ada = sim.connect()
    sim.run(seconds=25)
    ada.close()
    sim.run(seconds=15)
    sim.server.service(Beacon).reserve()
    sim.run(seconds=49)
    assert not sim.server.closed
    sim.run(seconds=2, until=lambda: sim.server.closed)


class Heavy(Match):
    """Its ticks take virtual time."""

    def __init__(self, hub):
        super().__init__()
        self.hub, self.tick_takes_s = hub, 0.001

    def on_tick(self, dt):
        self.hub.now += self.tick_takes_s


def test_an_overloaded_server_says_so_keeps_its_players_and_recovers(caplog):
    caplog.set_level(logging.INFO, "tickwire.hosting")
    hub = Hub()
    server = tw.Server(Heavy(hub), platform=MemoryPlatform(hub), services=[Workload()])
    ada = tw.Client(Match, server.urls[0], platform=MemoryPlatform(hub))

    def run(seconds):
        """Return the longest update."""
        end, longest_s = hub.now + seconds, 0
        while hub.now < end:
            hub.now += 0.005
            began = hub.now
            server.update()
            longest_s = max(longest_s, hub.now - began)
            assert not [event for event in ada.update() if isinstance(event, tw.Reconnecting | tw.Disconnected)]
        return longest_s

    run(5)
    assert not server.service(Workload).overloaded
    server.game.tick_takes_s = 0.5
    assert run(25) == pytest.approx(0.5)
    assert server.service(Beacon).status.overloaded
    assert server.stats.skipped_ticks > 600
    server.game.tick_takes_s = 0.001
    run(5)
    assert ada.connected and not server.service(Beacon).status.overloaded
    assert server.tick == pytest.approx(hub.now * 30, abs=1)
    warning, recovery = [record.message for record in caplog.records if record.name == "tickwire.hosting"]
    assert warning.startswith("overloaded") and "in simulate" in warning
    assert recovery.startswith("no longer overloaded")


def test_a_server_that_is_denied_the_cpu_is_overloaded_too():
    sim = Simulation(Match(), services=[Workload()], frame_rate=1)
    sim.run(seconds=3)
    assert sim.server.stats.services["workload"] == {"load": 0, "overloaded": True}
