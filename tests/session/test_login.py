import asyncio
from concurrent.futures import Future

import pytest

import tickwire as tw
from tests.arena import LOSSY, Arena, Chat, Controls, Ship, game_of, settle, texts
from tickwire.session import client as client_session
from tickwire.session import control
from tickwire.testing import Simulation


def turned_away(sim, **options):
    client = sim.connect(wait=False, **options)
    sim.run(seconds=0.5)
    (event,) = sim.events(client, tw.Disconnected)
    return event.reason


def test_the_login_reaches_the_game_and_its_result_is_the_players_data():
    sim = Simulation(Arena(), network=LOSSY)
    ada = sim.connect(name="ada", options={"skin": 3})
    (player,) = sim.server.players
    assert (player.id, player.name, player.data) == (ada.player.id, "ada", {"skin": 3})
    assert ada.world.mine(Ship).name == "ada"


def test_a_refusal_comes_back_with_its_text():
    sim = Simulation(Arena())
    reason = turned_away(sim, name="mallory")
    assert (reason, reason.cause) == ("not you", tw.Cause.REFUSED)
    with pytest.raises(tw.Refused, match="not you"):
        sim.connect(name="mallory")


def test_a_full_server_says_so():
    sim = Simulation(game_of(max_players=1))
    sim.connect()
    assert turned_away(sim).cause is tw.Cause.FULL


def test_another_wire_version_is_told_to_update(monkeypatch):
    monkeypatch.setattr(
        client_session, "hello_of", lambda game: control.encode(control.Hello(999, game.fingerprint, ""))
    )
    reason = turned_away(Simulation(Arena()))
    assert reason.cause is tw.Cause.VERSION
    assert "999" in reason


def test_a_schema_mismatch_names_the_class_and_field():
    def declare(most):
        class Crate(tw.Actor):
            apples: int = tw.field(max=most)

        return game_of(Crate)

    reason = turned_away(Simulation(declare(5)), game=type(declare(6)))
    assert reason.cause is tw.Cause.SCHEMA
    assert "Crate" in reason and "apples" in reason


def test_a_subclass_with_only_rules_is_the_same_game():
    class Secret(Arena):
        def on_start(self):
            self.world.spawn(Ship(name="boss"))

    sim = Simulation(Secret())
    assert len(sim.connect(game=Arena).world.all(Ship)) == 2


def test_a_login_may_be_async_or_a_future():
    verdict = Future()

    class Slow(tw.Game):
        def on_login(self, login):
            return verdict if login.name == "future" else self.check()

        async def check(self):
            await asyncio.sleep(1)
            return "checked"

    sim = Simulation(Slow())
    waiting = sim.connect(name="future", wait=False)
    sim.connect(name="async")
    assert sim.now > 1
    assert waiting.player is None
    verdict.set_result("granted")
    sim.run(until=lambda: waiting.player)
    assert [player.data for player in sim.server.players] == ["checked", "granted"]


def test_the_join_waits_for_the_map_and_a_change_of_map_keeps_the_connection():
    class Tour(Arena):
        @classmethod
        def load_map(cls, name):
            return name.upper()

        def on_start(self):
            self.log.append(("start", self.world.map))

    sim = Simulation(Tour(), network=LOSSY, map="dust", settings={"laps": 3})
    ada = sim.connect(name="ada")
    assert (ada.world.map, ada.world.settings) == ("DUST", {"laps": 3})
    old, player = ada.world.mine(Ship), ada.player
    sim.server.world.after(0.1, lambda: sim.game.log.append("timer"))
    sim.game.change_map("ice")
    settle(sim)
    assert sim.game.log == [("start", "DUST"), ("join", "ada"), ("start", "ICE"), ("join", "ada")]
    assert (ada.world.map, ada.player, old.alive) == ("ICE", player, False)
    assert ada.world.all(Ship) == [ada.world.mine(Ship)]
    assert len(sim.events(ada, tw.Joined)) == 2


def test_the_server_clamps_the_net_speed():
    sim = Simulation(Arena(), limits=tw.Limits(net_speed_bytes_s=20_000))
    sim.connect(net_speed_bytes_s=10**9)
    sim.connect(net_speed_bytes_s=5000)
    assert [peer.net_speed_bytes_s for peer in sim.server.session.peers] == [20_000, 5000]


def test_a_kick_delivers_what_was_sent_and_then_the_reason():
    sim = Simulation(Arena(), seed=2)
    ada = sim.connect(name="ada")
    sim.network = LOSSY
    (player,) = sim.server.players
    player.send(Chat("last words"))
    player.kick("be nice")
    sim.run(seconds=4)
    assert texts(sim, ada) == ["last words"]
    assert (ada.reason, ada.reason.cause) == ("be nice", tw.Cause.KICKED)
    assert sim.server.world.all(Ship) == []


def test_closing_delivers_the_last_messages_both_ways_and_is_safe_twice():
    sim = Simulation(Arena(), seed=4)
    ada, bob = sim.connect(name="ada"), sim.connect(name="bob")
    sim.network = LOSSY
    ada.send(Chat("bye"))
    ada.close()
    ada.close()
    sim.run(seconds=3)
    assert sim.game.log[-2:] == [("ada", "bye"), ("leave", "ada")]
    sim.server.world.broadcast(Chat("closing"))
    sim.server.close("maintenance")
    sim.server.close()
    sim.run(seconds=3)
    assert (texts(sim, bob), bob.reason, bob.reason.cause) == (["closing"], "maintenance", tw.Cause.SHUTDOWN)


def test_split_screen_players_have_their_own_login_controls_and_actors():
    sim = Simulation(Arena(), network=LOSSY)
    ada = sim.connect(name="ada", wait=False)
    children = [ada.add_player(name) for name in ("bob", "cy", "di", "mallory")]
    with pytest.raises(tw.LimitError, match="4"):
        ada.add_player("eve")
    settle(sim, 4)
    assert [event.reason for event in sim.events(ada, tw.ChildLeft)] == ["not you"]
    assert [seat.mine(Ship).name for seat in (ada, *children[:3])] == ["ada", "bob", "cy", "di"]
    children[0].controls = Controls(move=(1, 0))
    children[1].mine(Ship).rename("cyrus")
    children[1].send(Chat("hello"))
    children[2].leave()
    sim.run(seconds=8)
    children[0].controls = Controls()
    settle(sim)
    assert {ship.name: ship.position.x > 50 for ship in ada.world.all(Ship)} == {
        "ada": False,
        "bob": True,
        "cyrus": False,
    }
    assert ("cy", "hello") in sim.game.log
    assert sim.server.stats.connections == 1


def test_a_silent_server_is_reported():
    sim = Simulation(Arena(), network=tw.Network(loss=1.0))
    client = sim.connect(wait=False)
    sim.run(seconds=11)
    assert client.reason.cause is tw.Cause.TIMEOUT


def test_a_rush_of_clients_all_get_in():
    sim = Simulation(
        game_of(), network=tw.Network(latency_ms=60), limits=tw.Limits(pending_connections=8), frame_rate=30
    )
    clients = [sim.connect(wait=False) for _ in range(40)]
    sim.run(seconds=5, until=lambda: all(client.player for client in clients))
    assert len(sim.server.players) == 40


def test_a_login_that_returns_false_lets_nobody_in():
    class Guarded(tw.Game):
        def on_login(self, login):
            return login.token == "sesame"

    sim = Simulation(Guarded())
    with pytest.raises(tw.UsageError, match="Refused"):
        sim.connect(token="guess")
    sim.run(seconds=1)
    assert sim.server.players == []


def test_a_closed_lobby_can_tell_a_returning_player_from_a_stranger():
    class Lobby(tw.Game):
        def on_login(self, login):
            if self.world.players and not login.returning:
                raise tw.Refused("the round has begun")

    sim = Simulation(Lobby())
    sim.drop(sim.connect(name="ada", token="hers"))
    assert turned_away(sim, name="ada", token="his") == "the round has begun"
    assert sim.connect(name="ada", token="hers").player.id == 1
