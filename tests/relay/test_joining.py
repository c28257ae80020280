"""Codes, and the words for each way in which a join can fail."""

import pytest

import tickwire as tw
from tests.matches.games import Duel
from tests.relay.game import INTERNET, Echoing, Talker
from tickwire import codes
from tickwire.relay import RelayLimits, wire
from tickwire.testing import Router, Simulation
from tickwire.transport import MemoryPlatform


@pytest.fixture
def sim():
    sim = Simulation(Echoing(), network=INTERNET, router=Router())
    assert sim.server.code is None and sim.server.relay_reason is None
    sim.run(until=lambda: sim.server.code)
    return sim


def refusal(sim, **options):
    with pytest.raises(tw.Refused) as caught:
        sim.connect(**options)
    return caught.value.args[0]


def second_server(sim, game=None, url=None, **options):
    server = tw.Server(game or Echoing(), url or sim.relay.url, platform=MemoryPlatform(sim.hub), **options)
    sim.each_frame.append(lambda: server.closed or server.update())
    sim.run(until=lambda: server.code or server.relay_reason)
    return server


def test_everyone_knows_the_same_short_code(sim):
    ada = sim.connect(code=sim.server.code, router=Router())
    assert len(sim.server.code) == 8 and set(sim.server.code) <= set(codes.ALPHABET)
    assert ada.code == sim.game.match.code == sim.server.code
    assert sim.server.urls == sim.server.pinned_urls == [sim.relay.url.replace("#", f"/{ada.code}#")]


@pytest.mark.parametrize("form", [" {a}-{b}\n", "{a} {b}", "\u201c{a}\u2013{b}\u201d", "\ufeff{a}{b}."])
def test_a_code_may_be_typed_loosely(sim, form):
    code = sim.server.code.lower()
    assert sim.connect(code=form.format(a=code[:4], b=code[4:])).code == sim.server.code


@pytest.mark.parametrize("typed", ["XXXXXXXX", "", "  ", "abc", "\ud800/?#\u00e9", "X" * 100_000])
def test_a_wrong_code_is_a_reason_and_no_exception(sim, typed):
    reason = refusal(sim, code=typed)
    assert (reason, reason.cause) == ("no game has that code", tw.Cause.NO_MATCH)


def test_a_code_with_something_after_it_is_wrong_too(sim):
    reason = refusal(sim, code=sim.server.code + "X")
    assert reason.cause is tw.Cause.NO_MATCH and reason.startswith("no game has that code")


def test_a_relay_without_a_code_is_a_mistake_of_the_programmer(sim):
    with pytest.raises(tw.ConfigError, match=r"server\.code"):
        tw.Client(Echoing, sim.relay.url, code=None, platform=MemoryPlatform(sim.hub))


def test_a_game_cannot_store_its_code_before_it_has_one():
    class Eager(Echoing):
        def on_start(self):
            self.shown = self.match.code

    with pytest.raises(tw.UsageError, match="on_tick"):
        Simulation(Eager(), relay=True)


def test_a_host_that_has_closed_is_said_to_have_gone(sim):
    ada, code = sim.connect(), sim.server.code
    sim.server.close("good night")
    sim.run(2)
    assert ada.reason == "good night" and sim.server.code is None
    reason = refusal(sim, code=code)
    assert (reason, reason.cause) == ("the host has gone", tw.Cause.NO_MATCH)


def test_a_host_that_has_crashed_is_said_to_have_gone(sim):
    ada, code = sim.connect(), sim.server.code
    sim.server.session.endpoint.abandon()
    assert "gone" in refusal(sim, code=code)
    sim.run(until=lambda: ada.reason)
    assert ada.reason == "the host has gone"


def test_both_ends_say_when_the_relay_does_not_answer(sim):
    sim.relay.stop()
    reason = refusal(sim, code=sim.server.code)
    assert reason.startswith("the relay 198.18.0.1:7770 does not answer") and reason.cause is tw.Cause.TIMEOUT
    assert sim.server.relay_reason == reason
    sim.relay.start()
    sim.run(3, until=lambda: sim.server.relay_reason is None)
    assert sim.connect().player


def test_a_guest_whose_own_network_is_down_is_told_to_check_it(sim):
    assert "check the internet connection" in refusal(sim, network=tw.Network(loss=1))
    ada = sim.connect()
    sim.run(1)
    ada.network = tw.Network(loss=1)
    sim.run(until=lambda: ada.reason)
    assert "check the internet connection" in ada.reason


def test_a_host_whose_own_network_is_down_says_so(sim):
    sim.server.network = tw.Network(loss=1)
    sim.run(10)
    assert "check the internet connection" in sim.server.relay_reason


def test_one_guest_can_be_given_a_worse_network_by_the_host(sim):
    ada, bo = sim.connect(), sim.connect()
    sim.server.players[0].network = tw.Network(latency_ms=100)
    sim.run(20)
    assert ada.stats.rtt_ms > bo.stats.rtt_ms + 150


def test_a_code_of_another_game_is_called_that(sim):
    assert refusal(sim, code=second_server(sim, Duel()).code).startswith("that code is for another game")


def test_a_relay_with_another_key_is_told_nothing(sim):
    url = sim.relay.url.partition("#")[0] + "#key=" + "ab" * 32
    assert refusal(sim, url=url, code=sim.server.code, token="secret").cause is tw.Cause.KEY
    assert second_server(sim, url=url).relay_reason.cause is tw.Cause.KEY


def test_a_token_needs_the_relays_key_in_the_url(sim):
    assert sim.connect(token="secret").player
    with pytest.raises(tw.ConfigError, match="tickwire relay"):
        sim.connect(url=sim.relay.url.partition("#")[0], code=sim.server.code, token="secret")


def test_another_version_of_the_game_is_told_to_update(sim):
    class Newer(Echoing, version="2"):
        pass

    reason = refusal(sim, code=second_server(sim, Newer()).code)
    assert reason.cause is tw.Cause.VERSION and reason.startswith("Please update the game")


def test_another_version_of_the_relay_says_so(sim, monkeypatch):
    def seal(self, message, seal=wire.Sealer.seal):
        with monkeypatch.context() as patch:
            patch.setattr(wire, "VERSION", 2 if isinstance(message, wire.Join) else 1)
            return seal(self, message)

    monkeypatch.setattr(wire.Sealer, "seal", seal)
    assert refusal(sim).cause is tw.Cause.VERSION


def test_the_game_starts_within_three_round_trips_of_the_relays_answer():
    sim = Simulation(Echoing(), network=tw.Network(latency_ms=100), relay=True)
    ada = sim.connect(wait=False)
    sim.run(until=lambda: ada.session.dialer.guest.host_key)
    answered_at = sim.now
    sim.run(until=lambda: ada.player)
    assert sim.now - answered_at <= 3 * 0.4


def test_two_servers_with_one_key_get_a_code_each_and_keep_them(sim):
    first, second = second_server(sim, key=bytes(32)), second_server(sim, key=bytes(32))
    had = first.code, second.code
    assert len({*had, sim.server.code}) == 3
    sim.relay.stop()
    sim.relay.start()
    sim.run(5)
    assert (first.code, second.code) == had
    sim.connect("ada", code=second.code)
    assert [player.name for player in second.players] == ["ada"]


def test_a_restored_game_has_its_code_again_and_its_guests_come_back(sim):
    code, ada = sim.server.code, sim.connect("ada", router=Router())
    sim.run(1)
    sim.restart(sim.server.save())
    sim.run(until=lambda: sim.events(ada, tw.Resumed) and ada.player and ada.stats.path == "direct")
    assert sim.server.code == code
    talker = Talker(sim, ada)
    sim.run(1)
    talker.finish()
    assert talker.back == list(range(talker.sent))


def test_a_host_that_was_frozen_for_minutes_keeps_its_code(sim):
    server = tw.Server(Echoing(), sim.relay.url, platform=MemoryPlatform(sim.hub))
    sim.run(until=lambda: server.update() is None or server.code)
    code = server.code
    sim.run(120)
    sim.each_frame.append(server.update)
    sim.run(1)
    assert server.code == code and sim.connect(code=code).player


def test_wrong_codes_are_rationed_and_other_homes_are_not_harmed():
    sim, home = Simulation(Echoing(), relay=RelayLimits(wrong_codes_per_min=3)), Router()
    sim.run(4)
    assert [refusal(sim, code=f"X{n}", router=home).cause for n in range(3)] == [tw.Cause.NO_MATCH] * 3
    assert refusal(sim, code=sim.server.code, router=home).cause is tw.Cause.LIMIT
    assert sim.connect(router=Router()).player
    sim.run(20)
    assert sim.connect(router=home).player


def test_hosts_and_guests_are_limited_for_each_address():
    home = Router()
    sim = Simulation(
        Echoing(), relay=RelayLimits(hosts_per_address=1, guests_per_address=2, guests_per_host=3), router=home
    )
    ada, _ = sim.connect(router=home), sim.connect(router=home)
    assert refusal(sim, router=home).cause is tw.Cause.LIMIT
    sim.connect()
    assert refusal(sim).cause is tw.Cause.FULL
    ada.close()
    sim.run(1)
    assert sim.connect(router=home).player

    other = tw.Server(Echoing(), sim.relay.url, platform=MemoryPlatform(sim.hub, router=home))
    sim.each_frame.append(other.update)
    sim.run(1)
    assert other.code is None and other.relay_reason.cause is tw.Cause.LIMIT
    sim.server.close()
    sim.run(3)
    assert other.code and other.relay_reason is None


def test_a_host_knows_a_home_again_but_not_its_address(sim):
    home = Router()
    sim.connect(router=home)
    home.udp = "none"
    for router in home, Router(udp="none"):
        sim.connect(router=router)
    ada, bo, cy = sim.game.addresses
    assert ada == bo != cy and ada.startswith("relayed-")


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda url, on: tw.Server(Echoing(), url, url, platform=on), "one relay"),
        (lambda url, on: tw.Server(Echoing(), url.replace("#", "/MINE#"), platform=on), "cannot choose its code"),
        (lambda url, on: tw.Server(Echoing(), url.replace("#", "?dirct=false#"), platform=on), "not an option"),
        (lambda url, on: tw.Server(Echoing(), url, direct="no", platform=on), "True or False"),
        (lambda url, on: tw.Client(Echoing, "udp://127.0.0.1:1", direct=False, platform=on), "not a relay"),
        (lambda url, on: tw.Client(Echoing, url, code=1234, platform=on), "takes a str"),
    ],
)
def test_a_mistake_is_named(sim, make, words):
    with pytest.raises(tw.ConfigError, match=words):
        make(sim.relay.url, MemoryPlatform(sim.hub))
