"""What a stranger cannot make a relay, a host or a guest do."""

import random
from collections import Counter

import pytest

import tickwire as tw
from tests.matches.games import Duel, Note
from tests.relay.game import Echoing, is_direct
from tests.relay.stranger import Stranger
from tickwire.protocol import ClientHandshake
from tickwire.relay import Relay, RelayLimits, notes, wire
from tickwire.testing import Router, Simulation
from tickwire.transport import MemoryPlatform


@pytest.fixture
def sim():
    sim = Simulation(Echoing(), relay=True)
    sim.run(4)
    return sim


def pair(sim):
    host, guest = Stranger(sim).link(), Stranger(sim).link()
    code = host.ask(host.host_request()).code
    assert isinstance(guest.join(code), wire.Joined)
    host.exchange()
    return host, guest, code


def test_no_reply_to_an_unproved_address_is_larger_than_its_request(sim):
    stranger, rng = Stranger(sim), random.Random(0)
    requests = [bytes([kind]) + rng.randbytes(size) for kind in range(21) for size in (0, 4, 12, 13, 40, 108)]
    requests += ClientHandshake(bytes(range(32)), True, None).poll_datagrams(0)
    replies = {request: stranger.exchange(request) for request in requests}
    assert all(sum(map(len, replies[request])) < len(request) for request in requests)
    assert sum(map(bool, replies.values())) > 2 and sim.relay.stats["links"] == 1


def test_it_forwards_only_between_a_host_and_its_own_guests(sim):
    (host, guest, _), (other_host, other_guest, _) = pair(sim), pair(sim)
    guest.exchange(guest.forwarded(b"up"))
    assert host.exchange(host.forwarded(b"down", guest.guest_id)) == [host.forwarded(b"up", guest.guest_id)]
    assert guest.exchange() == [guest.forwarded(b"down")]

    other_host.exchange(other_host.forwarded(b"not yours", guest.guest_id))
    other_guest.exchange(other_guest.forwarded(b"not you", guest.guest_id))
    idle = Stranger(sim).link()
    idle.exchange(idle.forwarded(b"never joined", guest.guest_id))
    assert host.exchange() == guest.exchange() == other_host.exchange() == []


def test_a_link_cannot_be_used_or_moved_from_another_address(sim):
    (host, guest, code), thief = pair(sim), Stranger(sim)
    replies = thief.exchange(guest.forwarded(b"copied"), guest.sealer.seal(wire.Join(code, guest.secret, b"")))
    assert {reply[0] for reply in replies} == {wire.RESET}
    assert host.exchange(host.forwarded(b"down", guest.guest_id)) == []
    assert thief.exchange() == [] and guest.exchange() == [guest.forwarded(b"down")]


def test_a_code_cannot_be_taken_over_even_after_a_restart(sim):
    code, thief = sim.server.code, Stranger(sim).link()
    public_key = thief.join(code).host_key
    sim.server.close()
    sim.relay.stop()
    sim.relay.start()
    assert thief.link().ask(thief.host_request(key=public_key)) is None
    assert thief.ask(thief.host_request()).code != code


def test_a_hosts_proof_is_good_for_one_link(sim):
    host, thief = Stranger(sim).link(), Stranger(sim).link()
    assert thief.ask(host.host_request()) is None and isinstance(host.ask(host.host_request()), wire.Hosting)


def test_a_guest_accepts_only_the_key_that_the_relay_vouches_for(sim):
    host = sim.server.session.endpoint.host
    impostor = Simulation(Echoing(), seed=1).server.session.gate.handshake
    sim.server.session.gate.handshake._static = impostor._static
    ada = sim.connect(url=host.url, token="secret", wait=False)
    sim.run(until=lambda: ada.reason)
    assert ada.reason.cause is tw.Cause.KEY and not sim.game.addresses


@pytest.mark.parametrize("udp", ["all", "none"])
def test_the_relay_cannot_read_a_guests_traffic(udp, monkeypatch):
    opened, seen = wire.Sealer.open, []
    monkeypatch.setattr(wire.Sealer, "open", lambda self, data: seen.append(each := opened(self, data)) or each)
    sim, sent = Simulation(Duel(), relay=True, direct=False), []
    sim.hub.taps.append(lambda data, *ends: sent.append(data))
    sim.connect("ada lovelace", token="my password", router=Router(udp=udp)).send(Note(text="my secret plan"))
    sim.run(until=lambda: sim.game.heard)
    visible = b"".join([*sent, *map(wire._encode, seen)])
    assert sim.server.code.encode() in visible and sim.server.code.encode() not in b"".join(sent)
    assert not any(word in visible for word in (b"lovelace", b"password", b"secret plan"))


def test_bytes_are_limited_for_each_address():
    sim = Simulation(Echoing(), relay=RelayLimits(bytes_per_s=10_000))
    (host, guest, _), (other_host, other_guest, _) = pair(sim), pair(sim)
    for _ in range(60):
        guest.exchange(*[guest.forwarded(bytes(987))] * 10)
    other_guest.exchange(other_guest.forwarded(b"unharmed"))
    assert 18 <= len(host.exchange()) <= 21 and len(other_host.exchange()) == 1
    assert sim.relay.stats["drops"]["over_bytes"] > 500


def test_one_who_has_left_cannot_keep_a_route_outside_the_limits(sim):
    host, guest, _ = pair(sim)
    guest.ask(wire.Leave())
    for _ in range(150):
        guest.exchange(guest.forwarded(b"still here"))
    host.exchange()
    guest.exchange(guest.forwarded(b"still here"))
    assert host.exchange() == []


def test_handshakes_are_limited_and_idle_links_end():
    sim, home = Simulation(Echoing(), relay=RelayLimits(handshakes_per_min=5)), Router()
    assert [bool(Stranger(sim, home).link().agreement) for _ in range(7)] == [True] * 5 + [False] * 2
    assert sim.connect(router=Router()).player and sim.relay.stats["links"] == 7
    sim.run(12)
    assert sim.relay.stats["links"] == 2


def test_neighbouring_addresses_share_a_ration_of_wrong_codes():
    sim = Simulation(Echoing(), relay=RelayLimits(wrong_codes_per_min=1))
    sim.run(4)
    causes = [Stranger(sim).link().join("XXXXXXXX").reason.cause for _ in range(12)]
    assert causes == [tw.Cause.NO_MATCH] * 10 + [tw.Cause.LIMIT] * 2


def test_everything_is_forgotten_when_everyone_has_gone(sim):
    for _ in range(3):
        pair(sim)
    sim.drop(sim.connect())
    sim.run(25)
    assert not sim.server.session.endpoint.host.peers and not sim.server.session.endpoint.host.routes
    sim.server.close()
    sim.run(35)
    relay = sim.relay._relay
    links = relay._links
    assert not any((links.by_id, links.accounts, links.greetings, links.replies, relay._switchboard._routes))


def own_relay(sim, **options):
    platform = MemoryPlatform(sim.hub)
    relay = Relay(f"udp://{platform.machine.ip}:7771", platform=platform, **options)
    sim.each_frame.append(relay.update)

    def host(game, url=relay.url):
        server = tw.Server(game, url, platform=MemoryPlatform(sim.hub))
        sim.each_frame.append(server.update)
        sim.run(1)
        return server

    return relay, host


def test_an_operator_keeps_a_relay_to_one_game(sim):
    relay, host = own_relay(sim, game="Echoing")
    ours = host(Echoing())
    assert sim.connect(url=ours.urls[0]).player and "permit" in relay.url and "permit" not in ours.urls[0]
    assert "Echoing only, and not Duel" in host(Duel()).relay_reason
    assert "permit" in host(Echoing(), relay.url.replace("permit=", "permit=0")).relay_reason


def test_a_drain_takes_no_new_host_and_waits_for_relayed_games(sim):
    relay, host = own_relay(sim)
    server = host(Echoing())
    sim.connect(url=server.urls[0])
    relay.drain(60)
    late = sim.connect(url=server.urls[0], direct=False)
    assert host(Echoing()).relay_reason.cause is tw.Cause.SHUTDOWN
    sim.run(20)
    assert not relay.closed
    late.close()
    sim.run(10)
    assert relay.closed and len(server.players) == 1


def test_a_guest_cannot_turn_its_host_on_a_third_party(sim):
    ada = sim.connect()
    sim.run(until=lambda: is_direct(sim, ada))
    guest, victim, at_victim = ada.session.dialer.guest, "198.18.9.9", Counter()
    sim.hub.taps.append(lambda data, source, to: at_victim.update([len(data)] * (to[0] == victim)))
    guest.paths.punching.poll = lambda now: None
    guest.paths.on_note = lambda *arguments: None
    guest.paths.route = None
    for serial in range(600):
        places = [(victim, 1 + port) for port in range(notes.MAX_PLACES)]
        opened = sim.server.session.endpoint.host.peers[guest.paths.guest_id].punching._serial
        lie = notes.Offer(serial.to_bytes(4), opened, True, places, wire.Seen((victim, 9), guest.seen.salt), False)
        guest.paths.tell_relayed(lie, sim.now)
        sim.run(0.1)
    assert 0 < sum(size * count for size, count in at_victim.items()) < 60 * 3000, "under 3 kB a second"


def test_a_host_answers_nobody_who_has_not_logged_in(sim):
    ada = sim.connect()
    sim.run(until=lambda: is_direct(sim, ada))
    route, stranger = ada.session.dialer.guest.paths.route, Stranger(sim)
    forged = notes.NoteSealer(b"a guess", ada.session.dialer.guest.paths.guest_id, False, random.randbytes)
    init = ClientHandshake(bytes(range(32)), True, None).poll_datagrams(0)
    assert stranger.exchange(*init, forged.seal(notes.Probe(bytes(8))), to=route.address) == []
