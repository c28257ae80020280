"""What works on any link works through a relay. tests/chaos/test_relayed.py has every feature at once."""

import random

import numpy as np
import pytest

import tickwire as tw
from tests.matches.games import BAD, Duel, Note, rosters, settle
from tests.relay.game import INTERNET, Echoing, Talker, is_direct
from tickwire.beacon import Beacon
from tickwire.bulk import Bulk
from tickwire.hosting import JoinTokens
from tickwire.relay import RelayLimits
from tickwire.testing import Router, Simulation
from tickwire.transport import MemoryPlatform
from tickwire.voice import FRAME_SAMPLES, Mic, Voice

either_path = pytest.mark.parametrize("direct", [True, False])


@either_path
def test_a_seat_is_resumed_after_an_outage(direct):
    sim = Simulation(Echoing(), network=INTERNET, router=Router(), direct=direct)
    ada = sim.connect(router=Router("full-cone"))
    talker = Talker(sim, ada)
    sim.run(1)
    sim.network = tw.Network(loss=1)
    sim.run(32)
    sim.network = INTERNET
    sim.run(5)
    talker.finish()
    assert sim.events(ada, tw.Resumed) and talker.back == list(range(talker.sent))
    assert is_direct(sim, ada) == direct


@either_path
def test_split_screen(direct):
    sim = Simulation(Duel(), network=BAD, router=Router(), direct=direct)
    child = sim.connect("ada", router=Router()).add_player("bo")
    child.send(Note(text="hello"))
    sim.run(until=lambda: sim.game.heard)
    assert sim.game.heard == [("bo", "hello")]


class Heavy(Echoing, services=[Bulk(), Voice()]):
    pass


@either_path
def test_a_large_payload_gets_through_a_relay_that_limits_bytes(direct):
    sim = Simulation(Heavy(), network=INTERNET, relay=RelayLimits(bytes_per_s=200_000), router=Router(), direct=direct)
    ada, data, got = sim.connect(router=Router()), random.Random(0).randbytes(2_000_000), []
    ada.service(Bulk).on_snapshot(lambda snapshot: got.append(snapshot.data))
    sim.server.service(Bulk).send_snapshot(sim.server.players[0], data)
    began = sim.now
    sim.run(until=lambda: got)
    assert got == [data] and (sim.now - began > 8) != direct


@either_path
def test_voice(direct):
    sim = Simulation(Heavy(), network=INTERNET, router=Router(), direct=direct)
    ada, bo = (sim.connect(router=Router()).service(Voice) for _ in range(2))
    ada.mic, heard = Mic.OPEN, []
    tone = (0.3 * np.sin(np.arange(FRAME_SAMPLES) * 2 * np.pi / 96)).astype(np.float32)
    for _ in range(150):
        ada.speak(tone)
        sim.run(FRAME_SAMPLES / 48_000 - 1e-3)
        heard.append(np.abs(bo.listen(FRAME_SAMPLES)).max())
    assert sum(level > 0.1 for level in heard[50:]) > 70


class Listed(Duel, services=[Beacon()]):
    pass


def test_a_beacon_asks_by_the_code_and_never_learns_the_hosts_address():
    sim = Simulation(Listed(), network=INTERNET, router=Router())
    sim.run(until=lambda: sim.server.code)
    sent = []
    sim.hub.taps.append(lambda data, source, to: sent.append(7770 in (source[1], to[1])))
    beacon = sim.beacon(code=sim.server.code)
    status, reserved = beacon.status(), beacon.reserve(1)
    sim.run(3)
    assert status.result().max_players == 2 and all(sent)
    assert sim.connect(options=reserved.result().options(0)).player


def test_a_join_token_names_the_host_and_not_the_relay():
    tokens = JoinTokens("s" * 40)
    sim = Simulation(Echoing(), relay=True, services=[tokens])
    with pytest.raises(tw.ConfigError, match="server_key"):
        tokens.mint("ada", server=sim.server.pinned_urls[0])
    assert sim.connect(token=tokens.mint("ada", server=sim.server.service(JoinTokens).server_key)).player


def test_datagram_bytes_holds_with_the_relays_header():
    sim, sizes = Simulation(Heavy(), relay=True, direct=False, limits=tw.Limits(datagram_bytes=500)), []
    sim.connect()
    sim.hub.taps.append(lambda data, *ends: sizes.append(len(data)))
    sim.server.service(Bulk).broadcast(random.Random(0).randbytes(50_000))
    sim.run(2)
    assert 450 < max(sizes) <= 500


@either_path
def test_the_code_of_one_of_many_matches_leads_there_through_the_relay(direct):
    sim = Simulation(Listed, network=BAD, router=Router(), direct=direct)
    ada = sim.connect("ada", match=tw.NewMatch(private=True), router=Router())
    cy = sim.connect("cy", code=sim.server.code, router=Router())
    typed = "-".join(ada.code[at : at + 4] for at in range(0, 16, 4)).lower()
    bo = sim.connect("bo", code=typed, router=Router())
    assert rosters(sim) == [["ada", "bo"], ["cy"]]
    assert ada.code == bo.code == sim.match_of(ada).code and ada.code.startswith(sim.server.code)
    page = sim.beacon(code=sim.server.code).matches()
    sim.run(until=page.done)
    assert [match.code for match in page.result().matches] == [cy.code]
    with pytest.raises(tw.Refused, match="no match has that code"):
        sim.connect(code=sim.server.code + "XXXXXXXX")
    settle(sim)


def test_players_move_to_a_rematch_while_the_relay_is_down():
    sim = Simulation(Duel, network=INTERNET, router=Router())
    ada, bo = (sim.connect(name, router=Router()) for name in ("ada", "bo"))
    sim.run(2)
    sim.relay.stop()
    first = sim.match_of(ada)
    first.move_all(tw.NewMatch())
    sim.run(5)
    assert sim.events(ada, tw.Moved) and sim.match_of(ada) is sim.match_of(bo) is not first
    assert ada.stats.path == "direct"


def test_matches_keep_their_codes_through_a_restart():
    sim = Simulation(Duel, network=INTERNET, router=Router())
    ada = sim.connect("ada", match=tw.NewMatch(private=True), router=Router())
    code = ada.code
    sim.restart(sim.server.save())
    sim.run(until=lambda: sim.events(ada, tw.Resumed) and ada.player)
    sim.connect("bo", code=code)
    assert rosters(sim) == [["ada", "bo"]] and ada.code == code


def test_a_match_cannot_be_given_a_code_that_lacks_the_servers():
    sim = Simulation(Duel, relay=True)
    with pytest.raises(tw.UsageError, match=r"server\.code"):
        sim.server.new_match()
    sim.relay.stop()
    sim.run(until=lambda: sim.server.relay_reason)
    early = sim.server.new_match(private=True)
    sim.relay.start()
    sim.run(until=lambda: sim.server.code)
    ada = sim.connect(code=early.code)
    assert sim.match_of(ada) is early and ada.code == early.code


@pytest.mark.parametrize("relay_is_down", [False, True])
def test_the_match_that_the_host_opens_at_once_has_a_code_for_friends(relay_is_down):
    sim = Simulation(Duel, network=tw.Network(latency_ms=300), relay=True)
    if relay_is_down:
        sim.relay.stop()
    server = tw.MatchServer(Duel, sim.relay.url, "udp://127.0.0.1:7778", platform=MemoryPlatform(sim.hub))
    sim.each_frame.append(server.update)
    ada = sim.connect("ada", url=server.urls[1], match=tw.NewMatch(private=True), network=tw.Network())
    if relay_is_down:
        sim.relay.start()
        sim.run(until=lambda: server.code)
        sim.run(1)
    assert ada.code == server.matches[0].code and len(ada.code) == 16
    sim.connect("bo", code=ada.code)
    sim.connect("cy", url=server.urls[1], code=server.code)
    assert [[player.name for player in match.players] for match in server.matches] == [["ada", "bo"], ["cy"]]


def test_the_host_plays_on_its_own_machine_beside_its_guests():
    sim = Simulation(Echoing(), relay=True)
    server = tw.Server(Echoing(), sim.relay.url, "udp://127.0.0.1:7778", platform=MemoryPlatform(sim.hub))
    sim.each_frame.append(server.update)
    sim.run(until=lambda: server.code)
    sim.connect("host", url=server.pinned_urls[1], token="secret")
    sim.connect("guest", code=server.code)
    sim.connect("neighbour", url=server.urls[1], code=server.code)
    assert [player.name for player in server.players] == ["host", "guest", "neighbour"]
