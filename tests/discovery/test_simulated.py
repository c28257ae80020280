import logging

import msgspec
import pytest

import tickwire as tw
from tests.discovery.games import Chess, Dungeon, DungeonMenu, DungeonRules, Modded, Sequel
from tests.discovery.kit import QUESTION, STATUS, answer, bare_port, impostor
from tickwire.beacon import Beacon
from tickwire.discovery.wire import PORT
from tickwire.testing import Router, Simulation
from tickwire.transport import MemoryPlatform, Url


def names(discovery):
    return [each.status.name for each in discovery.servers]


def another(sim, game, port, **options):
    server = tw.Server(game, f"udp://0.0.0.0:{port}", platform=MemoryPlatform(sim.hub), **options)
    sim.each_frame.append(lambda: server.closed or server.update())
    return server


def test_a_server_is_listed_with_a_url_to_join_and_its_status_stays_current():
    sim = Simulation(Dungeon(), network=tw.Network(latency_ms=20), discoverable="Ada's game", map="cave")
    discovery = sim.discovery()
    sim.run(0.1)
    (found,) = discovery.servers
    assert (found.status.name, found.status.map, found.status.free, found.reason) == ("Ada's game", "cave", 4, None)
    assert 40 <= found.status.ping_ms < 60
    sim.connect(url=found.url)
    sim.server.service(Beacon).details["mode"] = "hard"
    sim.run(1)
    (found,) = discovery.servers
    assert (found.status.players, found.status.details) == (1, {"mode": "hard"})
    discovery.close()
    with pytest.raises(tw.UsageError, match="closed"):
        discovery.update()


def test_a_server_with_many_matches_is_listed_once():
    sim = Simulation(Dungeon, discoverable=True)
    discovery = sim.discovery()
    sim.connect(), sim.connect(match=tw.NewMatch())
    sim.run(1)
    assert [(each.status.name, each.status.matches, each.status.players) for each in discovery.servers] == [
        ("Dungeon", 2, 2)
    ]


def test_only_its_own_home_finds_a_server():
    home = Router()
    sim = Simulation(Dungeon(), router=home, discoverable=True)
    elsewhere = [sim.discovery(router=router) for router in (Router(), Router(behind=home), None)]
    inside = sim.discovery(router=home)
    sim.run(2)
    assert [each.url for each in inside.servers] == ["udp://10.1.0.2:7777"]
    assert [each.servers for each in elsewhere] == [[], [], []]


def test_a_question_from_beyond_the_router_gets_no_answer():
    sim = Simulation(Dungeon(), discoverable=True)
    discovery = sim.discovery()
    sim.run(until=lambda: discovery.servers)
    machine, sent = sim.server.session.platform.machine, []
    discovery.close()
    sim.hub.taps.append(lambda datagram, source, to: sent.append(to[0]))
    for source in ("203.0.113.9", "198.19.255.255", "198.18.0.99"):  # Far away, everyone here, and a neighbour.
        machine.put(QUESTION, (source, 5000), PORT)
    sim.run(0.1)
    assert sent == ["198.18.0.99"]


def test_servers_come_and_go_and_keep_their_order():
    sim = Simulation(Dungeon(), discoverable="first")
    discovery = sim.discovery()
    another(sim, Dungeon(), 1)
    sim.run(5)
    second = another(sim, Dungeon(), 2, discoverable="second")
    sim.run(1, until=lambda: names(discovery) == ["first", "second"])
    second.close()
    sim.run(4, until=lambda: names(discovery) == ["first"])
    sim.restart(sim.server.save())
    sim.run(4)
    assert names(discovery) == ["first"]


@pytest.mark.parametrize("seed", range(10))
def test_a_lossy_network_neither_hides_a_server_nor_makes_it_flicker(seed):
    sim = Simulation(Dungeon(), seed, tw.Network(latency_ms=20, jitter_ms=10, loss=0.05), discoverable=True)
    discovery = sim.discovery()
    sim.run(0.75, until=lambda: discovery.servers)
    sim.each_frame.append(lambda: discovery.servers[0])
    sim.run(10)


@pytest.mark.parametrize(
    ("served", "sought", "cause", "words"),
    [
        (DungeonRules, Dungeon, None, ""),
        (DungeonRules, DungeonMenu, None, ""),
        (Sequel, DungeonMenu, tw.Cause.VERSION, "Please update the game. You have version 1.1"),
        (DungeonRules, Sequel, tw.Cause.VERSION, "The server has not been updated yet"),
        (Modded, Dungeon, tw.Cause.SCHEMA, "another build"),
    ],
)
def test_a_listing_says_what_joining_would(served, sought, cause, words):
    sim = Simulation(served(), discoverable=True)
    discovery, other_game = sim.discovery(sought), sim.discovery(Chess)
    sim.run(0.5)
    (found,) = discovery.servers
    client = sim.connect(game=sought, url=found.url, wait=False)
    sim.run(until=lambda: client.player or client.reason)
    assert getattr(found.reason, "cause", None) is getattr(client.reason, "cause", None) is cause
    assert words in (found.reason or "") and other_game.servers == []


def test_a_token_is_not_shown_to_whoever_answered():
    sim = Simulation(Dungeon(), discoverable=True)
    discovery = sim.discovery()
    sim.run(until=lambda: discovery.servers)
    with pytest.raises(tw.ConfigError, match="does not prove who it is"):
        sim.connect(url=discovery.servers[0].url, token="secret")
    assert sim.connect(url=discovery.servers[0].url + "#key=any", token="secret").player


def test_a_server_that_no_neighbour_could_join_says_so(caplog):
    sim = Simulation(Dungeon(), relay=True)
    for urls, words in [([], "give udp://0.0.0.0:7777"), ([sim.relay.url], "listen on udp://0.0.0.0:7777 too")]:
        with pytest.raises(tw.ConfigError, match=words):
            tw.Server(Dungeon(), *urls, discoverable=True, platform=MemoryPlatform(sim.hub))
    with pytest.raises(tw.ConfigError, match="takes True, False or the server's name"):
        another(sim, Dungeon(), 1, discoverable=1)
    server = tw.Server(Dungeon(), "udp://127.0.0.1:1", discoverable=True, platform=MemoryPlatform(sim.hub))
    sim.each_frame.append(server.update)
    discovery = sim.discovery()
    sim.run(1)
    assert discovery.servers == []
    assert [level for _, level, text in caplog.record_tuples if "only this machine" in text] == [logging.WARNING]


def test_being_discoverable_lets_nobody_reserve_seats():
    sim = Simulation(Dungeon(), discoverable=True)
    reply = sim.beacon().reserve(4)
    sim.run(until=reply.done)
    assert isinstance(reply.exception(), tw.Refused)


def test_answers_are_few_and_never_larger_than_their_question():
    sim = Simulation(Dungeon(), discoverable="名" * 500)
    sim.server.service(Beacon).details["story"] = "x" * 5000
    discovery, port = sim.discovery(), bare_port(sim)
    sim.run(until=lambda: discovery.servers)
    (found,) = discovery.servers
    assert (found.status.name, found.status.details) == ("名" * 64, {})
    server = Url.parse(found.url).host, PORT
    port.send([b"tickwire?" + msgspec.msgpack.encode({"nonce": bytes(8), "names": []})], server, sim.now)
    sim.run(0.1)
    assert port.receive(sim.now) == []
    port.send([QUESTION] * 200, server, sim.now)
    sim.run(0.1)
    sizes = [len(datagram) for datagram, _ in port.receive(sim.now)]
    assert len(sizes) == 30 and max(sizes) <= len(QUESTION)


def test_details_that_are_not_plain_data_are_the_games_mistake():
    sim = Simulation(Dungeon(), discoverable=True)
    sim.server.service(Beacon).details[1] = "one"
    sim.discovery()
    with pytest.raises(TypeError):
        sim.run(1)


def listed(answers):
    sim = Simulation(Dungeon())
    discovery = sim.discovery()
    impostor(sim, answers)
    sim.run(0.5)
    return discovery.servers


@pytest.mark.parametrize(
    "lie",
    [
        {"door": ("udp", "203.0.113.9", 9)},
        {"door": ("udp", "127.0.0.1", 9)},
        {"door": ("udp", "198.19.255.255", 9)},
        {"door": ("udp", "example.com", 9)},
        {"door": ("udp", "fe80::1", 9)},
        {"door": ("udp", "", 0)},
        {"door": ("wss", "", 9)},
        {"door": ("relay", "", 9)},
        {"status": msgspec.structs.replace(STATUS, players=-1)},
        {"nonce": bytes(8)},
    ],
    ids=str,
)
def test_an_answer_that_leads_elsewhere_or_makes_no_sense_is_not_listed(lie):
    found = listed(lambda nonce: [answer(**{"nonce": nonce} | lie), answer(nonce, b"honestly")])
    assert [each.url for each in found] == ["udp://198.18.0.2:9"]


def test_hostile_names_are_safe_to_draw():
    status = msgspec.structs.replace(STATUS, name="a\0\x1b[2J\u202e" + "b" * 500, version="\n", teams={"\r": 1})
    (found,) = listed(lambda nonce: [answer(nonce, status=status)])
    assert found.status.name == (r"a\x00\x1b[2J\u202e" + "b" * 64)[:64]
    assert found.status.teams == {r"\r": 1} and found.reason.isprintable()


def test_a_server_with_a_later_wire_is_listed_as_another_version():
    (found,) = listed(lambda nonce: [answer(nonce, wire_version=99)])
    assert found.reason.cause is tw.Cause.VERSION


def test_the_list_is_bounded_and_one_machine_cannot_fill_it():
    sim = Simulation(Dungeon(), discoverable="real")

    def crowd(machine):
        impostor(sim, lambda nonce: [answer(nonce, bytes([machine, number] * 4)) for number in range(100)])

    crowd(0)
    discovery = sim.discovery()
    sim.run(1)
    assert len(discovery.servers) == 33
    for machine in range(1, 12):
        crowd(machine)
    sim.run(2)
    assert len(discovery.servers) == 256 and "real" in names(discovery)
