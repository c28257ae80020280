"""The status and the list of a `MatchServer`, and the beacon of one of its matches."""

import json
import math

import pytest

import tickwire as tw
from tests.beacon.kit import result
from tests.hosting.kit import on_a_thread
from tickwire.beacon import Beacon, BeaconClient, Listing, Request
from tickwire.cli import main
from tickwire.testing import Simulation


class Mode(tw.Struct):
    name: str


class AskMode(Request[Mode]):
    pass


class Duel(tw.Game, services=[Beacon()], max_players=2, version="1.4", tick_rate=10):
    def on_start(self):
        self.match.empty_s = math.inf if "lobby" in self.world.settings else 0
        self.service(Beacon).answer(AskMode, self.mode)

    def mode(self, request):
        return Mode(self.world.settings.get("mode", "plain"))


def everything(sim, beacon, *arguments, **options):
    pages = [result(sim, beacon.matches(*arguments, **options))]
    while pages[-1].next is not None:
        pages.append(result(sim, beacon.matches(*arguments, after=pages[-1].next, **options)))
    return pages


def lobbies(sim, count, **settings):
    return [sim.server.new_match(settings={"lobby": number, **settings}) for number in range(count)]


def test_the_status_is_of_the_whole_server():
    sim = Simulation(Duel, limits=tw.Limits(matches=5))
    sim.server.service(Beacon).configure("Friday")
    for name in "ada", "bob", "cat":
        sim.connect(name)
    sim.connect("dan", match=tw.NewMatch(private=True))
    beacon = sim.beacon()
    status = result(sim, beacon.status())
    assert (status.name, status.game, status.version) == ("Friday", "Duel", "1.4")
    assert (status.players, status.matches, status.room, status.free) == (4, 3, 2, 5)

    sim.server.service(Beacon).overloaded = True
    sim.server.session.announce("on_drain", 5.0)
    for asked in beacon, sim.beacon(code=sim.server.matches[1].code):
        status = result(sim, asked.status())
        assert (status.name, status.draining, status.overloaded, status.free) == ("Friday", True, True, 0)


def test_a_single_match_tells_its_version_and_whether_it_is_open():
    sim = Simulation(Duel())
    beacon = sim.beacon()
    status = result(sim, beacon.status())
    assert (status.version, status.open, status.free, status.matches) == ("1.4", True, 2, None)
    sim.game.match.open = False
    status = result(sim, beacon.status())
    assert (status.open, status.free) == (False, 0)
    with pytest.raises(tw.RequestFailed, match="single match"):
        result(sim, beacon.matches())
    with pytest.raises(tw.RequestFailed, match="single match"):
        result(sim, sim.beacon(code="XXXX").status())


def test_the_list_has_public_matches_and_filters_them():
    sim = Simulation(Duel, map="dunes")
    ada, blitz = sim.connect("ada"), sim.connect("bob", match=tw.QuickMatch(settings={"mode": "blitz"}))
    sim.connect("cat", match=tw.NewMatch(private=True, settings={"mode": "blitz"}))
    sim.connect("dan", code=blitz.code, spectate=True)
    own = sim.match_of(blitz).game.service(Beacon)
    own.name, own.details = "Bob's", {"round": 2}
    beacon = sim.beacon()
    assert [match.code for match in result(sim, beacon.matches()).matches] == sorted([ada.code, blitz.code])
    assert result(sim, beacon.matches({"mode": "blitz"})).matches == [
        Listing(blitz.code, "Bob's", 1, 1, True, 1, "dunes", {"mode": "blitz"}, {"round": 2})
    ]
    sim.match_of(ada).open = False
    assert [match.code for match in result(sim, beacon.matches(only_free=True)).matches] == [blitz.code]


def test_a_match_that_turns_private_leaves_the_list_at_once():
    sim = Simulation(Duel)
    matches, beacon = lobbies(sim, 300), sim.beacon()
    first = result(sim, beacon.matches(limit=1)).matches[0].code
    sim.server.match(first).private = True
    listed = [match.code for page in everything(sim, beacon) for match in page.matches]
    assert listed == sorted(match.code for match in matches if match.code != first)


def test_pages_are_bounded_and_miss_no_match_while_others_end():
    sim = Simulation(Duel)
    codes, beacon = sorted(match.code for match in lobbies(sim, 520)), sim.beacon()
    page = result(sim, beacon.matches())
    assert [match.code for match in page.matches] == codes[:50]
    sim.server.match(page.next).close()
    assert [match.code for match in result(sim, beacon.matches(after=page.next, limit=7)).matches] == codes[50:57]
    assert [page.matches for page in everything(sim, beacon, {"mode": "none"})] == [[], []]


def test_long_settings_make_short_pages_and_asking_costs_the_asker():
    sim = Simulation(Duel)
    lobbies(sim, 40, padding="x" * 3000)
    beacon = sim.beacon()
    assert [len(page.matches) for page in everything(sim, beacon)] == [6] * 6 + [4]
    before, replies = sim.server.stats.bytes_sent, [beacon.matches() for _ in range(90)]
    sim.run(seconds=2)
    assert 0 < sum(reply.done() for reply in replies) < 25
    assert sim.server.stats.bytes_sent - before < 500_000


def test_one_matchs_details_do_not_spoil_the_list():
    sim = Simulation(Duel)
    odd, wordy, _ = (match.game.service(Beacon) for match in lobbies(sim, 3))
    odd.details, wordy.details = {"socket": object()}, {"story": "x" * 5000}
    reply = sim.beacon().matches()
    with pytest.raises(TypeError):
        sim.run(until=reply.done)
    assert [match.details for match in result(sim, reply).matches] == [{}, {}]


def test_a_code_reaches_one_matchs_own_beacon():
    sim = Simulation(Duel, network=tw.Network(latency_ms=30, loss=0.1, jitter_ms=20))
    sim.connect("ada")
    host = sim.connect("bob", match=tw.NewMatch(private=True, settings={"mode": "blitz"}))
    beacon = sim.beacon(code=f" {host.code.lower()} ")
    status, mode = beacon.status(), beacon.ask(AskMode())
    assert (result(sim, status).code, status.result().players, status.result().matches) == (host.code, 1, None)
    assert result(sim, mode).name == "blitz"
    with pytest.raises(tw.RequestFailed, match="does not answer 'AskMode'"):
        result(sim, sim.beacon().ask(AskMode()))
    host.close()
    sim.run(until=lambda: beacon.reason)
    assert beacon.reason == "the match has ended"


def test_a_beacon_cannot_guess_codes():
    sim = Simulation(Duel, limits=tw.Limits(wrong_codes_per_min=2))
    code = sim.connect("ada").code
    with pytest.raises(tw.RequestFailed, match="no match has that code"):
        result(sim, sim.beacon(code="XXXX").status())
    with pytest.raises(tw.Refused, match="no match has that code"):
        result(sim, sim.beacon().reserve(code="XXXX"))
    with pytest.raises(tw.RequestFailed, match="too many wrong codes"):
        result(sim, sim.beacon(code=code).status())
    with pytest.raises(tw.Refused, match="too many wrong codes"):
        result(sim, sim.beacon().reserve(code=code))


def test_without_a_beacon_it_says_so_as_a_server_does():
    class Bare(tw.Game):
        pass

    sim = Simulation(Bare)
    for beacon in sim.beacon(), sim.beacon(code=sim.connect("ada").code):
        with pytest.raises(tw.RequestFailed, match=r"Bare is running, but has no Beacon\(\)"):
            result(sim, beacon.status())


def test_a_match_sleeps_except_while_a_reservation_runs():
    sim = Simulation(Duel)
    match = sim.match_of(sim.connect("ada"))
    sim.run(seconds=2)
    result(sim, sim.beacon().matches())
    assert match.session.is_asleep
    match.game.service(Beacon).reserve()
    sim.run(seconds=44)
    assert match.free_seats == 0
    sim.run(seconds=2)
    assert match.free_seats == 1 and match.session.is_asleep


@pytest.mark.parametrize("options", [{"limit": 0}, {"limit": 51}, {"after": None}, {"settings": {1: 2}}])
def test_a_wrong_question_raises_at_the_call(options):
    with pytest.raises(tw.ConfigError):
        Simulation(Duel).beacon().matches(**options)


def test_ping_shows_the_version_and_lists_matches(capsys):
    secret = "s" * 32
    with on_a_thread(Duel, matches=9, reserve_secret=secret) as server:
        url = server.urls[0]
        with BeaconClient(url, secret=secret) as beacon:
            wishes = [tw.NewMatch(private=private, settings={"mode": "\x1b[2J"}) for private in (True, False, False)]
            hidden, *public = (beacon.wait(beacon.reserve(match=wish)).code for wish in wishes)
        assert main(["ping", url, "--limit", "1"]) == 0
        text = capsys.readouterr().out
        assert "version    1.4\n" in text and "matches    3/9\n" in text and "there are more" in text
        assert f"{min(public)}   0 playing, 1 free  mode=" in text and "\x1b" not in text
        assert main(["ping", url, "--json"]) == 0
        assert [match["code"] for match in json.loads(capsys.readouterr().out)["public"]] == sorted(public)
        assert main(["ping", url, "--code", hidden]) == 0
        assert "players    0/2, 1 reserved" in capsys.readouterr().out
