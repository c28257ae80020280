"""`map_port=True`, with simulated routers. `test_real_routers.py` has a real one."""

import sys

import pytest

import tickwire as tw
from tests.relay.game import INTERNET, Echoing, Talker, is_direct
from tickwire.testing import Router, Simulation


@pytest.mark.parametrize("side", ["host", "guest"])
@pytest.mark.parametrize(("allows", "upnp"), [(True, True), (True, False), (False, True)])
def test_two_symmetric_routers_go_direct_only_if_the_game_asks_and_the_router_agrees(side, allows, upnp):
    def end(name):
        return {"router": Router("symmetric", upnp=upnp and side == name), "map_port": allows and side == name}

    sim = Simulation(Echoing(), network=INTERNET, **end("host"))
    ada = sim.connect(**end("guest"))
    talker = Talker(sim, ada)
    sim.run(2)  # Less than the wait for the next round.
    assert is_direct(sim, ada) == (allows and upnp)
    talker.finish()
    assert talker.back == list(range(talker.sent))


def test_a_match_server_maps_its_port_too():
    sim = Simulation(Echoing, network=INTERNET, router=Router("symmetric", upnp=True), map_port=True)
    ada = sim.connect(router=Router("symmetric"))
    sim.run(2, until=lambda: ada.stats.path == "direct")


def test_a_mapping_behind_a_carriers_router_does_no_harm():
    sim = Simulation(Echoing(), network=INTERNET, router=Router(upnp=True, behind=Router()), map_port=True)
    ada = sim.connect(router=Router(drops_unasked=False))
    sim.run(2, until=lambda: is_direct(sim, ada))


def test_it_needs_a_relay_and_its_library(monkeypatch):
    with pytest.raises(tw.ConfigError, match=r"map_port=True .* not a relay's URL"):
        tw.Server(Echoing(), "udp://127.0.0.1:0", map_port=True)
    with pytest.raises(tw.ConfigError, match="map_port= takes True or False"):
        tw.Client(Echoing, "relay://127.0.0.1", code="A", map_port="no")
    monkeypatch.delitem(sys.modules, "tickwire.transport.upnp", raising=False)
    monkeypatch.setitem(sys.modules, "async_upnp_client.client", None)
    with pytest.raises(tw.MissingDependencyError, match=r"tickwire\[upnp\]"):
        tw.Server(Echoing(), "relay://127.0.0.1", map_port=True)
