import json
import subprocess
import sys

from pytest import approx

import tickwire as tw
from tests.arena import Arena, Chat, Controls, Ship
from tests.inspector.kit import figures, findings, inspected, row
from tickwire.inspector import Inspector


class Lamp(tw.Actor):
    level: int = 0
    note: str = ""
    secret: int = tw.field(when=tw.When.OWNER_ONLY)


class Mote(tw.Actor):
    charge: float = 0.0


class Room(tw.Game, actors=[Mote, Lamp]):
    def on_tick(self, dt):
        self.world.columns(Mote).charge[:] += 0.1


def field_bytes(sim, name):
    return {field["name"]: field["bytes"] for field in row(figures(sim.server)["classes"], name)["fields"]}


def test_a_field_is_charged_its_bits_for_each_client_that_gets_it():
    sim = inspected(Room())
    for name in "abc":
        sim.connect(name)
    lamp = sim.server.world.spawn(Lamp(), owner=sim.server.players[0])
    sim.run(1)
    before = field_bytes(sim, "Lamp")
    for _ in range(8):
        lamp.level += 1
        lamp.secret += 1
        sim.run(0.5)
    spent = {name: size - before[name] for name, size in field_bytes(sim, "Lamp").items()}
    # A step of one takes a size class of 3 bits and 3 more, so eight take 6 bytes.
    assert (spent["level"], spent["secret"], spent["note"]) == (3 * 6, 6, 0)
    assert row(figures(sim.server)["classes"], "Lamp")["records"] == 3 + 3 * 8
    assert row(figures(sim.server)["classes"], "Mote")["bytes"] == 0


def test_a_spawn_is_charged_to_its_fields():
    sim = inspected(Room())
    sim.connect()
    sim.server.world.spawn(Lamp(note="x" * 5000))
    sim.run(1)
    assert field_bytes(sim, "Lamp")["note"] == approx(5000, abs=12)


def test_the_breakdowns_add_up_to_what_crossed_a_bad_network():
    sim = inspected(Room(), network=tw.Network.named("bad"))
    clients = [sim.connect(name) for name in "abc"]
    sim.server.world.spawn_many(Mote, 40)
    sim.run(3)
    clients[0].close()
    sim.clients.remove(clients[0])
    sim.run(3)
    shown = figures(sim.server)
    sent = {channel["name"]: channel["bytes"] for channel in shown["channels"] if channel["direction"] == "sent"}
    motes = row(shown["classes"], "Mote")
    assert len(shown["players"]) == 2
    assert sum(sent.values()) == sim.server.stats.bytes_sent
    assert sum(field["bytes"] for field in motes["fields"]) == motes["bytes"]
    # What is left of the channels is the framing of datagrams and records.
    assert 0.9 < motes["bytes"] / (sent["state"] + sent["stream"]) < 1
    assert "Mote.charge costs most" in findings(sim.server, "note")[0]


def test_calls_and_messages_are_counted_by_name_and_direction():
    sim = inspected()
    ada, _ = sim.connect("ada"), sim.connect("bob")
    ship = sim.server.players[0].pawn
    ship.cargo.append(1)
    ship.explode()
    ship.whisper("w" * 1000)
    sim.server.world.broadcast(Chat(text="c" * 100))
    ada.world.mine(Ship).count_cargo()
    ada.send(Chat(text="c" * 500))
    sim.run(1)
    calls = {(call["name"], call["direction"]): call for call in figures(sim.server)["calls"]}
    assert {key: call["count"] for key, call in calls.items()} == {
        ("Ship.explode", "sent"): 2,
        ("Ship.whisper", "sent"): 1,
        ("Chat", "sent"): 2,
        ("Chat", "received"): 1,
        ("Ship.count_cargo", "received"): 1,
        ("Ship.count_cargo", "sent"): 1,
    }
    sizes = [calls[key]["bytes"] for key in (("Ship.whisper", "sent"), ("Chat", "sent"), ("Chat", "received"))]
    assert sizes == approx([1000, 200, 500], abs=15)


def test_each_player_has_the_figures_of_their_own_link():
    sim = inspected(seed=3)
    ada, bob = sim.connect("ada"), sim.connect("bob")
    sim.server.players[1].network = tw.Network(latency_ms=100, loss=0.2)
    ada.controls = bob.controls = Controls(move=(0.1, 0))
    sim.run(5)
    before = ada.stats.bytes_received
    sim.run(5)
    good, bad = figures(sim.server)["players"]
    assert good["rtt_ms"] < 30 and good["loss"] == 0 and good["network"] is None
    assert 200 <= bad["rtt_ms"] < 240 and bad["loss"] == approx(0.2, abs=0.1)
    assert bad["network"] == {"latency_ms": 100, "loss": 0.2}
    assert good["sent_bytes_s"] == approx((ada.stats.bytes_received - before) / 5, rel=0.05)
    assert all("ada" not in text for text in findings(sim.server))
    assert any("round trip is long for bob" in text for text in findings(sim.server))


def test_the_server_learns_of_a_clients_corrections_despite_loss():
    sim = inspected(network=tw.Network.named("bad"), seed=1)
    ada = sim.connect("ada")
    for _ in range(6):
        sim.run(0.5)
        sim.server.players[0].pawn.position += (1, 0)
    sim.run(3)
    counted = ada.stats.services["prediction"]["corrections"]
    assert figures(sim.server)["players"][0]["corrections"] == counted >= 5
    history = sim.server.service(Inspector).history(sim.server.players[0])
    assert sum(point["corrections_s"] for point in history) == approx(counted, abs=1)


def test_a_thin_link_is_reported_as_starved():
    sim = inspected(Room(), limits=tw.Limits(net_speed_bytes_s=5000))
    sim.connect("ada")
    sim.run(2)
    assert figures(sim.server)["players"][0]["starved"] == 0
    sim.server.world.spawn_many(Mote, 200)
    sim.run(7)
    assert figures(sim.server)["players"][0]["starved"] > 0.9
    assert "by the limit net_speed_bytes_s for ada" in findings(sim.server, "warning")[0]


def test_history_shows_when_a_link_went_bad_and_keeps_five_minutes():
    class Slow(Arena, tick_rate=2):
        pass

    sim = inspected(Slow(), frame_rate=20)
    sim.connect("ada")
    (player,), inspector = sim.server.players, sim.server.service(Inspector)
    sim.run(290 - sim.now)
    player.network = tw.Network(latency_ms=500)
    sim.run(30)
    history = inspector.history(player)
    assert [point["time_s"] for point in history] == approx(list(range(21, 321)))
    assert all(point["rtt_ms"] < 300 for point in history if point["time_s"] <= 290) and history[-1]["rtt_ms"] > 800
    assert len(inspector.history()) == 300


def test_a_player_is_followed_through_an_outage_and_a_restart():
    sim = inspected()
    ada = sim.connect("ada", token="t")
    ada.controls = Controls(move=(1, 0))
    sim.run(3)
    sim.drop(ada)
    sim.run(12)
    assert figures(sim.server)["players"][0]["state"] == "link down"
    assert findings(sim.server, "warning") == ["The link is down for ada."]
    sim.connect("ada", token="t")
    sim.run(2)
    assert figures(sim.server)["players"][0]["state"] == "playing"
    assert min(point["sent_bytes_s"] for point in sim.server.service(Inspector).history(sim.server.players[0])) >= 0


def test_the_figures_are_json_from_the_start_and_with_stand_ins():
    sim = inspected()
    assert json.loads(json.dumps(figures(sim.server), allow_nan=False))["players"] == []
    sim.server.add_stand_in()
    sim.run(2)
    (player,) = json.loads(json.dumps(figures(sim.server), allow_nan=False))["players"]
    assert (player["name"], player["state"], player["actors"]) == ("player 1", "stand-in", 1)
    assert player["bytes_sent"] > 0


def test_looking_at_the_figures_changes_nothing_on_the_wire():
    def datagrams(is_watched):
        sim, seen = inspected(seed=5, network=tw.Network.named("bad")), []
        sim.hub.taps.append(lambda *datagram: seen.append(datagram))
        for name in "ab":
            sim.connect(name).controls = Controls(move=(1, 0))
        sim.each_frame.append(lambda: is_watched and sim.server.stats)
        sim.run(2)
        return seen

    assert datagrams(True) == datagrams(False) != []


def test_a_server_without_one_loads_none_of_it():
    program = """if True:
        import sys, threading, tickwire as tw
        class Game(tw.Game): pass
        tw.Server(Game(), "udp://127.0.0.1:0").run(0.1)
        print([name for name in sys.modules if "inspector" in name or name == "http.server"], threading.active_count())
    """
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "[] 1\n"
