"""What the inspector says of players' links, and whom it blames for them."""

import pytest

import tickwire as tw
from tests.arena import Arena
from tests.inspector.kit import figures, findings, inspected
from tests.lockstep.kit import game, half
from tests.matches.games import Duel
from tests.web.kit import Bench
from tickwire.inspector import Inspector
from tickwire.testing import Router

SLOW = tw.Network(latency_ms=150)


def test_a_websocket_player_who_falls_silent_is_not_healthy():
    with Bench() as bench:
        server = bench.serve("ws://127.0.0.1:0", services=[Inspector(serve=False)])
        ada = bench.join()
        bench.until(lambda: bench.now > 6, step_s=0.01)
        assert figures(server)["verdict"] == "Ticks fit their budget, and no player's link shows trouble."
        bench.clients.remove(ada)
        bench.until(lambda: bench.now > 14, step_s=0.01)
        (player,) = figures(server)["players"]
        assert (player["state"], player["is_tcp"]) == ("silent", True) and 7.9 < player["silent_s"] < 9.5
        assert findings(server, "warning")[0].startswith("Nothing has come from ada (for ")
        assert figures(server)["verdict"] is None
        bench.clients.append(ada)
        bench.until(lambda: figures(server)["players"][0]["state"] == "playing")


def test_an_idle_player_of_a_sleeping_match_is_not_silent_but_one_who_is_cut_off_is():
    sim = inspected(Duel)
    _, bob = (sim.connect(name, match=tw.NewMatch()) for name in ("ada", "bob"))
    for _ in range(40):
        sim.run(0.5)
        assert findings(sim.server) == []
    match = sim.match_of(bob)
    sim.drop(bob)
    sim.run(8)
    assert findings(sim.server) == ["A player is silent, or their link is down, in the match #2."]
    assert {each["number"]: each["links"] for each in figures(sim.server)["matches"]} == {1: None, 2: "silent"}
    assert "Nothing has come from bob" in findings(match, "warning")[0]


@pytest.mark.parametrize("is_many", [False, True])
@pytest.mark.parametrize("by", ["player", "server", "client"])
def test_an_emulated_network_is_not_taken_for_trouble(by, is_many):
    sim = inspected(Arena if is_many else Arena())
    ada = sim.connect("ada")
    host = sim.match_of(ada) if is_many else sim.server
    emulator = {"player": host.players[0], "server": sim.server, "client": ada}[by]
    emulator.network = SLOW
    sim.run(15)
    found = host.game.service(Inspector).stats()
    assert found["players"][0]["emulated_by"] == by and "link" not in found["verdict"]
    assert findings(host, "warning") == findings(sim.server, "warning") == []
    assert any("round trip is long for ada" in text and "emulated" in text for text in findings(host, "note"))

    emulator.network, sim.network = None, SLOW
    sim.run(5)
    assert host.game.service(Inspector).stats()["players"][0]["emulated_by"] is None
    assert "round trip" in findings(host, "warning")[0] and "round trip" in findings(sim.server, "warning")[0]


def test_a_thin_link_is_told_from_the_servers_own_limit():
    sim = inspected(network=tw.Network(latency_ms=10, bandwidth_kbps=100))
    sim.connect("ada")
    (player,) = sim.server.players
    sim.each_frame.append(lambda: [setattr(ship, "name", f"{sim.now:.3f}" * 20) for ship in ships])
    ships = sim.server.world.spawn_many(type(player.pawn), 20)
    sim.run(15)
    assert "for lack of bandwidth for ada" in findings(sim.server, "warning")[0]


@pytest.mark.parametrize("is_many", [False, True])
def test_it_says_who_is_relayed(is_many):
    sim = inspected(Arena if is_many else Arena(), router=Router(), network=tw.Network(latency_ms=10))
    ada = sim.connect("ada", router=Router())
    bob = sim.connect("bob", code=ada.code, direct=False)
    sim.run(5)
    host = sim.match_of(ada) if is_many else sim.server
    paths = [player["path"] for player in host.game.service(Inspector).stats()["players"]]
    assert paths == [ada.stats.path, bob.stats.path] == ["direct", "relayed"]
    assert "The relay carries the traffic of bob." in findings(host, "note")
    assert not is_many or figures(sim.server)["matches"][0]["relayed"] == 1


@pytest.mark.parametrize("is_many", [False, True])
def test_a_desync_stands_out_even_after_its_match_has_ended(is_many):
    sim = inspected(game() if is_many else game()())
    ada = sim.connect("ada\x1b")
    sim.run(until=lambda: half(ada).state is not None)
    half(ada).state.units.health[17] = 99
    sim.run(3)
    if is_many:
        assert "Desync" in findings(sim.match_of(ada), "problem")[0]
        sim.match_of(ada).close()
    sim.run(10)
    (text,) = findings(sim.server, "problem")
    assert text.startswith("Desync: the state of ada\\x1b differed") and ("match #1" in text) == is_many
    assert figures(sim.server)["verdict"] is None


def test_what_an_outage_held_back_is_not_blamed_on_bandwidth():
    sim = inspected()
    sim.connect("ada")
    (player,) = sim.server.players
    ships = sim.server.world.spawn_many(type(player.pawn), 20)
    sim.each_frame.append(lambda: [setattr(ship, "name", f"{sim.now:.3f}") for ship in ships])
    sim.run(6)
    sim.network = tw.Network(loss=1)
    sim.run(14)
    sim.network = tw.Network()
    sim.run(until=lambda: figures(sim.server)["players"][0]["state"] == "playing")
    for _ in range(8):
        sim.run(0.5)
        assert "held back" not in str(findings(sim.server))


def test_a_player_of_a_sleeping_match_has_rates_at_the_first_look():
    sim = inspected(Duel)
    match = sim.match_of(sim.connect("ada"))
    sim.run(8)
    found = match.game.service(Inspector).stats()
    assert found["players"][0]["sent_bytes_s"] == pytest.approx(found["sent_bytes_s"], rel=0.1)
