import random

import pytest

import tickwire as tw
from tests.arena import LOSSY, Arena, Chat, Controls, Ship, settle, texts
from tickwire.testing import Simulation
from tickwire.transport import Hub, MemoryPlatform

DOWN = tw.Network(loss=1.0)


def said(sim):
    return [text for name, text in sim.game.log if name == "ada"]


def test_the_connection_follows_an_address_change():
    sim = Simulation(Arena(), network=tw.Network(latency_ms=50))
    ada = sim.connect(name="ada")
    for number in range(5):
        ada.send(Chat(str(number)))
        sim.server.players[0].send(Chat(str(number)))
    sim.run(ticks=1)
    sim.change_address(ada)
    sim.run(seconds=1.5)
    assert said(sim) == texts(sim, ada) == list("01234")
    assert sim.events(ada, tw.Reconnecting) == []


def test_after_a_long_outage_the_seat_the_actors_and_the_messages_are_there():
    sim = Simulation(Arena(), network=LOSSY)
    ada = sim.connect(name="ada")
    mine, ship = ada.world.mine(Ship), sim.server.world.one(Ship)
    ship.cargo = [1]
    ada.network = DOWN
    reply = mine.count_cargo()
    for second in range(15):
        ada.send(Chat(str(second)))
        ship.owner.send(Chat(str(second)))
        ship.health -= 1
        sim.run(seconds=1)
    assert not (ada.connected or ship.owner.connected)
    sim.server.world.spawn(Ship(name="newcomer"))
    ada.network = None
    settle(sim, 3)
    assert said(sim) == texts(sim, ada) == [str(second) for second in range(15)]
    assert [entry for entry in sim.game.log if entry[0] != "ada"] == [
        (hook, "ada") for hook in ("join", "disconnect", "resume")
    ]
    assert [len(sim.events(ada, cls)) for cls in (tw.Reconnecting, tw.Resumed)] == [1, 1]
    assert (ada.world.mine(Ship), mine.health, reply.result()) == (mine, 85, 1)


def test_a_client_that_moved_while_the_server_gave_up_on_it_still_resumes():
    sim = Simulation(Arena(), limits=tw.Limits(timeout_s=2))
    ada = sim.connect(name="ada")
    sim.freeze(ada, 3)
    sim.run(seconds=1.9)
    sim.change_address(ada)
    sim.run(seconds=5)
    assert ("resume", "ada") in sim.game.log


def test_a_resume_that_comes_too_late_fails_the_pending_replies():
    sim = Simulation(Arena(), limits=tw.Limits(timeout_s=1, resume_s=2))
    ada = sim.connect(name="ada")
    sim.network = DOWN
    reply = ada.world.mine(Ship).count_cargo()
    sim.run(seconds=5)
    assert sim.game.log[-1] == ("leave", "ada")
    assert ada.reason.cause is tw.Cause.TIMEOUT
    with pytest.raises(tw.RequestFailed):
        reply.result()


def test_a_restarted_client_takes_over_its_seat_on_a_full_server():
    class Solo(Arena, max_players=1):
        pass

    sim = Simulation(Solo(), network=tw.Network(latency_ms=20, reorder=0.5, reorder_ms=1500))
    ada = sim.connect(name="ada", token="secret", port=5000)
    ship_id, player_id = ada.world.mine(Ship).id, ada.player.id
    ada.controls = Controls(move=(1, 0))
    sim.run(seconds=1)
    sim.drop(ada)
    sim.run(seconds=1)
    sim.network = tw.Network()
    with pytest.raises(tw.Refused, match="full"):
        sim.connect(name="ada", token="guess")
    began = sim.now
    again = sim.connect(name="ada", token="secret", port=5000)
    assert sim.now - began < 0.5
    assert (again.world.mine(Ship).id, again.player.id) == (ship_id, player_id)
    again.controls = Controls(move=(0, 1))
    sim.run(seconds=1)
    again.controls = Controls()
    settle(sim)
    assert again.world.mine(Ship).position.y > 7


def test_a_dropped_client_expires():
    sim = Simulation(Arena())
    sim.drop(sim.connect(name="ada"))
    sim.run(seconds=39)
    assert sim.game.log[-1] == ("disconnect", "ada")
    sim.run(seconds=3)
    assert (sim.game.log[-1], sim.server.stats.connections, sim.server.world.all()) == (("leave", "ada"), 0, [])


def test_keep_alive_survives_a_long_blocking_load():
    sim = Simulation(Arena())
    ada = sim.connect(name="ada")
    sim.freeze(ada, 15)
    for _ in range(15):
        ada.keep_alive()
        sim.run(seconds=1)
    settle(sim)
    assert (sim.game.log, sim.events(ada, tw.Reconnecting)) == ([("join", "ada")], [])


def test_a_slow_client_bothers_nobody_and_is_closed_once_if_reliable_data_piles_up():
    sim = Simulation(Arena(), limits=tw.Limits(unacknowledged_bytes=100_000), frame_rate=30)
    *others, slow = (sim.connect(name=str(number)) for number in range(20))
    slow.network = tw.Network(latency_ms=500, bandwidth_kbps=40)
    for _ in range(150):
        for ship in sim.server.world.all(Ship):
            ship.ammo += 1
            ship.shots += 1
        sim.server.world.broadcast(Chat("x" * 1500))
        sim.run(ticks=1)
        assert {client.world.mine(Ship).shots for client in others} == {sim.server.world.all(Ship)[0].shots}
    assert sim.game.log.count(("leave", "19")) == 1
    assert {len(texts(sim, client)) for client in others} == {150}


def test_garbage_and_replayed_datagrams_are_counted_and_change_nothing():
    sim, sent = Simulation(Arena()), []
    sim.hub.taps.append(lambda datagram, source, destination: destination == 7777 and sent.append(datagram))
    ada = sim.connect(name="ada")
    ada.send(Chat("once"))
    sim.run(seconds=1)
    rng, recorded = random.Random(1), [datagram for datagram in sent if datagram[0] == sent[-1][0]]
    altered = [datagram[:-1] + bytes([datagram[-1] ^ 1]) for datagram in recorded]
    junk = [rng.randbytes(rng.randrange(1, 200)) for _ in range(50_000)]
    for _ in range(2):
        ada.session.dialer.transport.send(junk + recorded + altered, 7777, sim.now)
        sim.run(ticks=1)
    stats = sim.server.stats
    assert sum(stats.drops.values()) == 2 * (len(junk) + 2 * len(recorded))
    assert len(stats.drops) >= 3
    assert (stats.connections, said(sim)) == (1, ["once"])
    settle(sim)


def test_a_coarse_timer_still_gives_the_tick_rate():
    class Fast(tw.Game, tick_rate=60):
        pass

    hub = Hub(0)
    server = tw.Server(Fast(), platform=MemoryPlatform(hub, lambda: hub.now // 0.0156 * 0.0156))
    for millisecond in range(10_001):
        hub.now = millisecond / 1000
        server.update()
    assert server.stats.ticks == pytest.approx(600, abs=1)


def test_slow_ticks_are_skipped_rather_than_piled_up():
    hub = Hub(0)

    class Heavy(tw.Game):
        def on_tick(self, dt):
            hub.now += 10 * dt

    server = tw.Server(Heavy(), platform=MemoryPlatform(hub))
    hub.now = 0.04
    assert [server.update() for _ in range(20)] == [1] * 20
    assert server.stats.skipped_ticks > 100


def test_a_failing_callback_is_logged_and_the_others_run(caplog):
    sim = Simulation(Arena())
    ada, heard = sim.connect(), []
    ada.on(Chat, lambda message: 1 / 0)
    ada.on(Chat, lambda message: heard.append(message.text))
    ada.on(tw.Received, lambda event: heard.append(event.message.text))
    sim.server.players[0].send(Chat("hi"))
    with pytest.raises(ZeroDivisionError):
        sim.run(seconds=1)
    assert "Traceback" in caplog.text
    settle(sim)
    assert (heard, texts(sim, ada)) == (["hi", "hi"], ["hi"])


def test_nameless_players_who_share_a_password_keep_their_own_seats():
    sim = Simulation(Arena())
    first, second = sim.connect(name="", token="password"), sim.connect(name="", token="password")
    sim.run(seconds=1)
    assert first.connected
    assert first.player.id != second.player.id
