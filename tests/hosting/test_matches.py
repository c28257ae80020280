"""`tickwire serve --matches`, and the hosting services on a `MatchServer`."""

import logging
import os

import pytest

import tickwire as tw
from tests.hosting.kit import ANY_PORT, PATIENCE_S, served, wait_for
from tests.matches.games import Duel, Note, refusal
from tickwire.hosting import Config, Lifecycle, Workload, host
from tickwire.testing import Simulation
from tickwire.transport import Hub, MemoryPlatform


class Polite(Duel):
    def on_drain(self, seconds):
        for player in self.world.players:
            player.send(Note(f"closing in {seconds:.0f} s"))


def notes(sim, client):
    return [event.message.text for event in sim.events(client, tw.Received)]


@pytest.fixture
def sim():
    return Simulation(Polite, services=[Lifecycle(drain_s=10, idle_s=20)], frame_rate=30)


def test_serve_runs_as_many_matches_as_it_is_told(tmp_path):
    arguments = "tests.matches.games:Duel", "--listen", ANY_PORT, "--matches", 2, "--drain-s", 0
    with served(tmp_path, *arguments, env=os.environ | {"TICKWIRE_CODE_PREFIX": "k7"}) as (server, url):
        clients = []
        for _ in range(5):
            clients.append(tw.Client(Duel, url))
            wait_for(lambda: clients[-1].player or clients[-1].reason, clients)
        *seated, late = clients
        assert seated[0].code == seated[1].code != seated[2].code == seated[3].code
        assert all(client.code.startswith("K7") for client in seated)
        assert (late.reason, late.reason.cause) == ("the server has no room for another match", tw.Cause.FULL)
        server.drain()
        wait_for(lambda: all(client.reason for client in seated), seated)
        assert {client.reason.cause for client in seated} == {tw.Cause.SHUTDOWN}
        assert server.wait(PATIENCE_S) == 0


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"matches": 0}, "matches must be a whole number above 0, not 0"),
        ({"matches": True}, "matches must be a whole number above 0, not True"),
        ({"matches": 2.5}, "matches must be a whole number above 0, not 2.5"),
        ({"limits": {"matches": 5}}, "matches is a setting of its own"),
        ({"matches": 4, "limits": {"matches": 5}}, "matches is a setting of its own"),
        ({"code_prefix": "K7"}, "code_prefix is set, but matches is not"),
        ({"matches": 4, "code_prefix": "EU1"}, "code_prefix must be up to 8 of the characters 34679C"),
        ({"matches": 4, "code_prefix": "K" * 9}, "code_prefix must be up to 8"),
    ],
)
def test_a_mistake_in_the_settings_for_matches_is_named(settings, complaint):
    with pytest.raises(tw.ConfigError, match=complaint):
        Config(**settings)


def test_the_settings_for_matches_pass_through_the_environment():
    config = Config(matches=30, code_prefix=347, settings={"matches": 3})
    assert Config.load(environment=config.environment()) == config and config.code_prefix == "347"
    with pytest.raises(tw.ConfigError, match="did you mean TICKWIRE_MATCHES"):
        Config.load(environment={"TICKWIRE_MATCHS": "3"})


def test_host_makes_the_kind_of_server_that_the_config_asks_for():
    with host(Duel, Config(listen=ANY_PORT)) as one, host(Duel, Config(listen=ANY_PORT, matches=3)) as many:
        assert (type(one), type(many), many.matches) == (tw.Server, tw.MatchServer, [])
    with pytest.raises(tw.ConfigError, match="takes the class Duel, and not an instance"):
        host(Duel(), Config(listen=ANY_PORT, matches=3))


def test_an_unknown_map_is_found_at_the_start_and_no_match_is_started_for_that():
    class Mapped(Duel):
        @classmethod
        def load_map(cls, name):
            return {"dunes": 1}[name]

        def on_start(self):
            raise AssertionError("it might have written to a database")

    host(Mapped, Config(listen=ANY_PORT, matches=3, map="dunes")).close()
    with pytest.raises(KeyError, match=r"in load_map\('dnues'\)"):
        host(Mapped, Config(listen=ANY_PORT, matches=3, map="dnues"))


def test_a_drain_warns_every_match_takes_nobody_new_and_ends_with_the_reason(sim):
    players = [sim.connect(name) for name in ("ada", "bob", "cat")]
    waiting = sim.connect("dan", match=tw.QuickMatch(party="otters", party_size=2), wait=False)
    sim.run(seconds=2)
    began = sim.now
    sim.server.service(Lifecycle).drain("updating")
    assert refusal(sim) == refusal(sim, code=players[2].code) == refusal(sim, spectate=True) == "updating"
    assert waiting.reason.cause is tw.Cause.SHUTDOWN
    sim.run(until=lambda: all(player.reason for player in players))
    assert 10 <= sim.now - began < 11
    assert [(player.reason, notes(sim, player)) for player in players] == [("updating", ["closing in 10 s"])] * 3


def test_a_drain_waits_for_players_between_two_matches_and_warns_their_rematch(sim):
    sim.network = tw.Network(latency_ms=50)
    ada, bob = sim.connect("ada"), sim.connect("bob")
    sim.connect("cat", code=ada.code, spectate=True)
    sim.server.service(Lifecycle).drain()
    sim.run(seconds=3)
    old = sim.match_of(ada)
    old.move(old.players + old.spectators, tw.NewMatch())
    sim.run(seconds=3)
    assert notes(sim, ada) == notes(sim, bob) == ["closing in 10 s", "closing in 6 s"]
    ada.close()
    sim.run(seconds=1)
    assert not sim.server.closed
    bob.close()
    sim.run(seconds=1, until=lambda: sim.server.closed)


def test_a_server_is_idle_once_it_has_no_match_and_nobody_waits_for_one(sim):
    ada = sim.connect("ada")
    sim.run(seconds=25)
    ada.close()
    bob = sim.connect("bob", match=tw.QuickMatch(party="otters", party_size=2), wait=False)
    sim.run(seconds=25)
    bob.close()
    sim.run(seconds=19)
    assert not sim.server.closed
    sim.run(seconds=2, until=lambda: sim.server.closed)


def test_many_light_matches_overload_the_server_together(caplog):
    caplog.set_level(logging.INFO, "tickwire.hosting")
    hub = Hub()

    class Light(Duel):
        def on_tick(self, dt):
            hub.now += 0.01

    def run(seconds):
        end = hub.now + seconds
        while hub.now < end:
            hub.now += 0.001
            server.update()

    server = tw.MatchServer(Light, platform=MemoryPlatform(hub), services=[Workload()])
    for _ in range(5):
        server.new_match()
    run(5)
    assert server.service(Workload).load == pytest.approx(0.5, abs=0.05) and not server.service(Workload).overloaded
    extra = [server.new_match() for _ in range(10)]
    run(5)
    assert server.service(Workload).overloaded is server.matches[0].game.service(Workload).overloaded is True
    for match in extra:
        match.close()
    run(5)
    warning, recovery = [record.message for record in caplog.records if record.name == "tickwire.hosting"]
    assert "most of it in its 15 matches" in warning and recovery.startswith("no longer overloaded")
