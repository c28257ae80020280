"""Through which routers a game goes direct, and what happens when a path dies."""

import itertools
import os
import socket

import pytest

import tickwire as tw
from tests.relay.game import INTERNET, ROUTERS, Echoing, Talker, is_direct
from tickwire.testing import Router, Simulation

RANDOM_PORTS = {"symmetric", "behind symmetric"}
GUESSING_SEEDS = int(os.environ.get("TICKWIRE_GUESSING_SEEDS", "20"))


def direct_game(host=None, guest=None, network=INTERNET, **options):
    sim = Simulation(Echoing(), network=network, router=host or Router(), **options)
    ada = sim.connect(router=guest or Router())
    sim.run(5, until=lambda: is_direct(sim, ada))
    sim.run(1)
    return sim, ada


@pytest.mark.parametrize("host", ROUTERS)
def test_every_pair_of_routers_joins_and_goes_direct_where_it_can(host):
    for seed, guest in enumerate(ROUTERS):
        sim = Simulation(Echoing(), seed, INTERNET, relay=True, router=ROUTERS[host]())
        ada = sim.connect(router=ROUTERS[guest]())
        talker = Talker(sim, ada)
        sim.run(2)
        if "no UDP" in (host, guest) or {host, guest} <= RANDOM_PORTS:
            assert ada.stats.path == "relayed", guest
        elif not {host, guest} & RANDOM_PORTS:
            assert is_direct(sim, ada), guest
        talker.finish()
        assert talker.back == list(range(talker.sent)), guest


@pytest.mark.parametrize("seed", range(10))
def test_routers_without_a_drop_rule_open_over_a_lossy_link(seed):
    network = tw.Network(latency_ms=30, jitter_ms=20, loss=0.1, reorder=0.2, duplicate=0.1)
    sim = Simulation(Echoing(), seed, network, router=Router(drops_unasked=False))
    ada = sim.connect(router=Router(drops_unasked=False))
    sim.run(3, until=lambda: is_direct(sim, ada))


def test_with_one_symmetric_router_nearly_all_go_direct():
    direct = 0
    for seed in range(GUESSING_SEEDS):
        host, guest = [Router("symmetric"), Router(drops_unasked=seed % 4 < 2)][:: 1 if seed % 2 else -1]
        sim = Simulation(Echoing(), seed, INTERNET, 60, router=host)
        ada = sim.connect(router=guest)
        sim.run(6)
        direct += is_direct(sim, ada)
    print(f"direct: {direct} of {GUESSING_SEEDS}")
    assert direct >= 0.9 * GUESSING_SEEDS


def test_probes_are_bounded_where_nothing_will_open():
    sim = Simulation(Echoing(), network=INTERNET, frame_rate=30, router=Router("symmetric"))
    ada, probes = sim.connect(router=Router("symmetric")), []
    sim.hub.taps.append(lambda data, source, to: 7770 in (source[1], to[1]) or probes.append(sim.now))
    sim.run(300)
    assert ada.stats.path == "relayed" and len(probes) < 2 * 2 * (2048 + 128) + 1000
    assert len([at for at in probes if at > 60]) < 2 * 240
    assert len(ada.session.platform.machine.ports) == 1, "the spare ports are closed"


def destinations(sim, seconds):
    seen = set()
    sim.hub.taps.append(
        lambda data, source, to: (
            data[0] == 4 and isinstance(to, tuple) and 7770 not in (source[1], to[1]) and seen.add(to[0])
        )
    )
    sim.run(seconds)
    return seen


@pytest.mark.parametrize("hairpin", [False, True])
@pytest.mark.parametrize("udp", ["all", "none"])
def test_two_players_in_one_home_stay_there(hairpin, udp):
    home = Router("symmetric" if udp == "all" else "full-cone", hairpin=hairpin, udp=udp)
    sim, _ = direct_game(home, home)
    assert destinations(sim, 1) == {"10.1.0.2", "10.1.0.3"}


def test_neighbours_behind_one_carrier_meet_by_its_hairpin():
    carrier = Router(hairpin=True)
    sim, ada = direct_game(Router(behind=carrier), Router(behind=carrier))
    assert is_direct(sim, ada)


def test_ipv6_gets_past_two_symmetric_routers():
    sim, _ = direct_game(Router("symmetric", ipv6=True), Router("symmetric", ipv6=True))
    assert all(":" in ip for ip in destinations(sim, 1)) and destinations(sim, 1)


def test_a_direct_game_costs_the_relay_nothing():
    sim, ada = direct_game()
    Talker(sim, ada)
    before = sim.relay.stats["datagrams"]
    sim.run(20)
    assert sim.relay.stats["datagrams"] == before


@pytest.mark.parametrize("reliable", [True, False])
def test_no_message_is_lost_and_nothing_pauses_as_the_path_comes_and_goes(reliable):
    home = Router(udp="relay")
    sim = Simulation(Echoing(), network=tw.Network(latency_ms=20), router=Router())
    ada = sim.connect(router=home)
    talker, paths = Talker(sim, ada, reliable), []
    sim.each_frame.append(lambda: paths.append(ada.stats.path))
    for udp, seconds in ("relay", 0.5), ("all", 3), ("relay", 5), ("all", 5):
        home.udp = udp
        sim.run(seconds)
    talker.finish()
    assert [path for path, _ in itertools.groupby(paths)] == ["relayed", "direct", "relayed", "direct"]
    assert talker.longest_pause_s < 0.3 and not sim.events(ada, tw.Reconnecting)
    if reliable:
        assert talker.back == list(range(talker.sent))
    else:
        assert len(talker.back) == len(set(talker.back)) > 0.99 * talker.sent


@pytest.mark.parametrize("deaf", ["host", "guest"])
def test_a_path_that_dies_in_one_direction_is_left(deaf, monkeypatch):
    sim, ada = direct_game()
    machine = (sim.server if deaf == "host" else ada).session.platform.machine
    put = machine.put
    monkeypatch.setattr(machine, "put", lambda data, source, port: source[1] == 7770 and put(data, source, port))
    talker = Talker(sim, ada)
    sim.run(10)
    talker.finish()
    assert ada.stats.path == sim.server.players[0].stats.path == "relayed"
    assert (
        talker.back == list(range(talker.sent))
        and talker.times[0] < talker.times[-1] - 9
        and talker.longest_pause_s < 0.3
    )


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize("kind", ["port-restricted", "other ports", "no drop rule"])
def test_a_game_outlasts_a_router_that_reboots(kind, side):
    routers = ROUTERS[kind](), ROUTERS[kind]()
    sim, ada = direct_game(*routers)
    talker = Talker(sim, ada)
    sim.run(0.5)
    sim.reboot(routers[side])
    sim.run(3)
    talker.finish()
    assert talker.back == list(range(talker.sent)) and talker.longest_pause_s < 0.8
    sim.run(90, until=lambda: is_direct(sim, ada))
    assert not sim.events(ada, tw.Reconnecting)


@pytest.mark.parametrize("home", ["same", "other", "open"])
def test_a_guest_that_changes_its_address_goes_direct_again(home):
    router = Router("full-cone" if home == "open" else "port-restricted")
    sim, ada = direct_game(router, router if home == "same" else Router())
    talker = Talker(sim, ada)
    sim.change_address(ada)
    sim.run(4)
    talker.finish()
    assert is_direct(sim, ada)
    assert talker.back == list(range(talker.sent)) and talker.times[0] < talker.times[-1] - 3.5
    assert talker.longest_pause_s < 0.8


@pytest.mark.parametrize("seconds", [0.5, 3, 20, 35])
def test_a_guest_that_was_frozen_goes_direct_again(seconds):
    sim, ada = direct_game()
    sim.freeze(ada, seconds)
    sim.run(seconds + 4)
    assert ada.connected and is_direct(sim, ada)


def test_a_direct_game_does_not_need_the_relay_even_after_a_freeze():
    sim, ada = direct_game()
    code, talker = sim.server.code, Talker(sim, ada)
    sim.relay.stop()
    sim.run(40)
    assert talker.longest_pause_s < 0.1
    sim.freeze(ada, 6)
    sim.run(10)
    talker.finish()
    assert talker.back == list(range(talker.sent)) and is_direct(sim, ada)
    sim.relay.start()
    assert sim.connect(code=code).player and sim.server.code == code


def test_a_relayed_game_outlasts_a_restart_of_the_relay():
    sim = Simulation(Echoing(), network=INTERNET, relay=True, direct=False)
    ada = sim.connect()
    talker = Talker(sim, ada)
    sim.run(1)
    sim.relay.stop()
    sim.run(2)
    sim.relay.start()
    sim.run(2)
    talker.finish()
    assert talker.back == list(range(talker.sent)) and talker.longest_pause_s < 3.5
    assert not sim.events(ada, tw.Reconnecting)


def test_udp_is_left_when_it_is_blocked_and_taken_again_when_it_is_not():
    home = Router()
    sim, ada = direct_game(guest=home)
    talker, home.udp = Talker(sim, ada), "none"
    sim.run(10)
    assert ada.stats.path == "relayed" and talker.longest_pause_s < 4
    home.udp = "all"
    sim.run(35, until=lambda: is_direct(sim, ada))
    talker.finish()
    assert talker.back == list(range(talker.sent)) and not sim.events(ada, tw.Reconnecting)


class Closed(Echoing):
    def on_login(self, login):
        raise tw.Refused("not you")


@pytest.mark.parametrize("why", ["host", "guest", "refused"])
def test_addresses_stay_hidden(why):
    sim = Simulation(Closed() if why == "refused" else Echoing(), relay=True, direct=why != "host")
    sent = []
    sim.hub.taps.append(lambda *datagram: sent.append(datagram))
    ada = sim.connect(direct=why != "guest", wait=False)
    sim.run(20)
    assert ada.stats.path == "relayed" and (ada.player is None) == (why == "refused")
    assert all(7770 in (source[1], to[1]) for _, source, to in sent)
    ips = [end.session.platform.machine.ip for end in (sim.server, ada)]
    assert not any(form in data for data, _, _ in sent for ip in ips for form in (ip.encode(), socket.inet_aton(ip)))
    notes = [data[13:] for data, _, _ in sent if data[0] == 16 and data[13] == 19]
    assert all(len(note) < 50 for note in notes), "none has room for an address"


def test_the_same_seed_gives_the_same_bytes():
    def run():
        sim, sent = Simulation(Echoing(), 7, tw.Network(loss=0.1), router=Router("symmetric")), []
        sim.hub.taps.append(lambda *datagram: sent.append(datagram))
        sim.connect(router=Router())
        sim.run(3)
        return sent

    assert run() == run()
