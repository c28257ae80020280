"""Quick match, new matches and codes."""

import asyncio
import gc
import math
import weakref

import pytest

import tickwire as tw
from tests.matches.games import BAD, Duel, Squad, refusal, rosters, rush, settle
from tickwire.hosting import JoinTokens
from tickwire.testing import Simulation


@pytest.mark.parametrize("seed", range(4))
def test_a_rush_over_a_bad_link_fills_matches_exactly(seed):
    sim = Simulation(Squad, seed, BAD)
    clients = rush(sim, [f"p{n}" for n in range(22)])
    settle(sim)
    assert sorted(map(len, rosters(sim))) == [2, 4, 4, 4, 4, 4]
    for client in clients:
        assert {p.name for p in client.world.players} == {p.name for p in sim.match_of(client).players}


def test_a_quick_match_takes_the_fullest_open_public_match():
    sim = Simulation(Squad)
    hosts = [sim.connect(match=tw.NewMatch(private=n == 0)) for n in range(4)]
    for host, guests in zip(hosts, (2, 0, 1, 2), strict=True):
        rush(sim, "x" * guests, code=host.code)
    sim.match_of(hosts[3]).open = False
    assert sim.connect().code == hosts[2].code


def test_a_filter_finds_its_settings_or_starts_a_match_with_them():
    sim = Simulation(Squad, settings={"rounds": 5})
    ranked = sim.connect(match=tw.QuickMatch(settings={"mode": ("ranked", 1)}))
    casual = sim.connect(match=tw.QuickMatch(settings={"mode": "casual"}))
    assert sim.connect(match=tw.QuickMatch(settings={"mode": ["ranked", 1]})).code == ranked.code != casual.code
    assert casual.world.settings == {"rounds": 5, "mode": "casual"}


def test_a_quick_match_never_lands_where_a_stranger_changed_the_servers_settings():
    sim = Simulation(Duel, settings={"rounds": 5})
    odd = sim.connect(match=tw.NewMatch(settings={"rounds": 10**9}))
    assert sim.connect().world.settings == {"rounds": 5}
    assert sim.connect(match=tw.QuickMatch(settings={"rounds": 10**9})).code == odd.code
    assert refusal(sim, match=tw.NewMatch(settings={"rounds": "many"})) == "the setting rounds takes a value like 5"


def test_matches_do_not_share_a_list_in_the_servers_settings():
    sim = Simulation(Duel, settings={"bans": []})
    one, two = sim.server.new_match(), sim.server.new_match()
    with pytest.raises(tw.UsageError, match="settings cannot be edited"):
        one.settings["bans"].append("ada")
    assert two.settings == {"bans": []}


def test_on_start_may_refuse_settings():
    class Picky(Duel):
        def on_start(self):
            if self.world.settings.get("rounds", 1) > 9:
                raise tw.Refused("at most 9 rounds")

    sim = Simulation(Picky)
    assert refusal(sim, match=tw.NewMatch(settings={"rounds": 10})) == "at most 9 rounds"
    assert sim.server.matches == []


@pytest.mark.parametrize("form", ["{} {}", " {}-{}\n", "{}\u2013{}", "\u201c{}\u00a0{}\u201d"])
def test_a_code_is_found_however_it_is_typed(form):
    sim = Simulation(Duel)
    code = sim.connect(match=tw.NewMatch(private=True)).code
    assert len(code) == 8 and not set(code) & set("0O1IL2Z5S8BG")
    assert sim.connect(code=form.format(code[:4].lower(), code[4:])).code == code


@pytest.mark.parametrize("code", ["", "   ", "NOPE", "x" * 5000, "\ud800"])
def test_a_wrong_code_says_so_and_is_no_quick_match(code):
    sim = Simulation(Duel)
    sim.connect()
    reason = refusal(sim, code=code)
    assert (reason, reason.cause) == ("no match has that code; it may have ended", tw.Cause.NO_MATCH)


def test_guessing_codes_is_rationed_and_a_right_guess_then_tells_nothing():
    sim = Simulation(Duel, limits=tw.Limits(wrong_codes_per_min=3))
    code = sim.connect(match=tw.NewMatch(private=True)).code
    causes = [refusal(sim, code=guess).cause for guess in ("A", "B", "C", "D", code)]
    assert causes == [tw.Cause.NO_MATCH] * 3 + [tw.Cause.LIMIT] * 2
    sim.run(seconds=21)
    assert sim.connect(code=code).player


@pytest.mark.parametrize(
    ("limit", "cause"),
    [("matches", tw.Cause.FULL), ("matches_per_address", tw.Cause.LIMIT), ("new_matches_per_min", tw.Cause.LIMIT)],
)
def test_new_matches_are_limited(limit, cause):
    sim = Simulation(Duel, limits=tw.Limits(**{limit: 2}))
    first, _ = sim.connect(match=tw.NewMatch()), sim.connect(match=tw.NewMatch())
    assert refusal(sim, match=tw.NewMatch()).cause is cause
    first.close()
    sim.run(seconds=31)
    assert sim.connect(match=tw.NewMatch()).player


def test_a_full_or_shut_match_says_which():
    sim = Simulation(Duel)
    ada = sim.connect()
    sim.match_of(ada).open = False
    assert refusal(sim, code=ada.code) == "the match takes no more players"
    sim.match_of(ada).open = True
    sim.connect(code=ada.code)
    reason = refusal(sim, code=ada.code)
    assert (reason, reason.cause) == ("the match is full", tw.Cause.FULL)


class StartsWithTwo(Squad):
    def on_join(self, player):
        assert self.match.open
        self.match.open = len(self.world.players) < 2

    def on_leave(self, player):
        self.match.open = True


@pytest.mark.parametrize("seed", range(4))
def test_those_who_were_loading_when_a_match_shut_are_found_another(seed):
    sim = Simulation(StartsWithTwo, seed, BAD)
    rush(sim, "abcdefgh")
    settle(sim)
    assert list(map(len, rosters(sim))) == [2, 2, 2, 2]


def test_a_match_takes_a_replacement_for_a_leaver():
    sim = Simulation(StartsWithTwo)
    ada, bob = sim.connect("ada"), sim.connect("bob")
    bob.close()
    sim.run(seconds=1)
    assert sim.connect("cat").code == ada.code


def test_a_server_of_one_match_can_shut_its_door_too():
    sim = Simulation(StartsWithTwo())
    clients = rush(sim, "abc")
    assert [client.reason for client in clients] == [None, None, "the match takes no more players"]
    assert refusal(sim, code="CDFH").cause is refusal(sim, match=tw.NewMatch()).cause is tw.Cause.NO_MATCH


def test_a_game_that_refuses_in_on_login_once_it_has_begun_still_pairs_everyone():
    class Old(Squad):
        def on_login(self, login):
            asked.append(login.name)
            if len(self.world.players) == 2:
                raise tw.Refused("the round has begun")

    sim, asked = Simulation(Old), []
    for n in range(30):
        sim.connect(f"p{n}")
    assert list(map(len, rosters(sim))) == [2] * 15
    assert len(asked) <= 30 * 3


def test_a_wrong_password_is_told_so_and_leaves_no_match_behind():
    class Locked(Duel):
        async def on_login(self, login):
            await asyncio.sleep(0.2)
            if login.options.pop("password") != "sesame":
                raise tw.Refused("wrong password")

    sim = Simulation(Locked)
    ada = sim.connect("ada", options={"password": "sesame"})
    assert refusal(sim, options={"password": "?"}) == "wrong password"
    assert sim.connect("bob", options={"password": "sesame"}).code == ada.code
    assert rosters(sim) == [["ada", "bob"]]


def test_an_empty_match_ends_and_leaves_nothing_in_memory():
    closed = []

    class Closing(Duel):
        def on_close(self):
            closed.append(self.left)

    sim = Simulation(Closing)
    ada, other = sim.connect("ada"), sim.connect(match=tw.NewMatch())
    game = weakref.ref(sim.match_of(ada).game)
    ada.close()
    sim.run(seconds=2)
    gc.collect()
    assert (closed, game(), sim.server.matches) == ([["ada"]], None, [sim.match_of(other)])
    assert refusal(sim, code=ada.code).cause is tw.Cause.NO_MATCH


def test_a_match_lasts_through_an_outage_of_all_its_players():
    sim = Simulation(Duel)
    ada, bob = rush(sim, ["ada", "bob"])
    sim.network = tw.Network(loss=1.0)
    sim.run(seconds=20)
    settle(sim)
    assert sim.events(ada, tw.Resumed) == [tw.Resumed()] and bob.connected
    for client in ada, bob:
        sim.drop(client)
    sim.run(seconds=42)
    assert sim.server.matches == []


def test_the_servers_own_match_waits_a_minute_or_for_good():
    sim = Simulation(Duel)
    brief, lasting = sim.server.new_match(private=True), sim.server.new_match(private=True)
    lasting.empty_s = math.inf
    sim.run(seconds=59)
    assert not brief.closed
    sim.connect(code=lasting.code).close()
    sim.run(seconds=2)
    assert (brief.closed, sim.server.matches) == (True, [lasting])


def test_a_player_who_restarts_finds_their_private_match_by_a_quick_match():
    sim = Simulation(Duel)
    ada = sim.connect("ada", token="secret", match=tw.NewMatch(private=True))
    sim.connect("bob", code=ada.code)
    sim.drop(ada)
    again = sim.connect("ada", token="secret")
    assert (again.code, again.player.id) == (ada.code, ada.player.id)


def test_a_namesake_with_a_shared_password_does_not_get_into_a_private_match():
    sim = Simulation(Duel)
    ada = sim.connect("ada", token="shared", match=tw.NewMatch(private=True))
    assert sim.connect("ada", token="shared").code != ada.code
    assert ada.connected


def test_an_identity_from_on_login_leads_back_to_its_seat():
    class Accounts(Duel):
        def on_login(self, login):
            login.identity = login.token.partition("/")[0]

    sim = Simulation(Accounts)
    ada, _ = sim.connect(token="7/monday"), sim.connect(token="8/monday")
    again = sim.connect(token="7/tuesday")
    sim.run(seconds=1)
    assert (again.code, ada.reason.cause, len(sim.server.matches)) == (ada.code, tw.Cause.REPLACED, 1)


def test_a_join_token_works_once_for_the_whole_server():
    class Reads(Duel):
        def on_login(self, login):
            return self.service(JoinTokens).claims_of(login).data

    tokens = JoinTokens("s" * 32)
    sim = Simulation(Reads, services=[tokens])
    token = tokens.mint("ada", server=sim.server.pinned_urls[0], data=3)
    assert sim.match_of(sim.connect(token=token)).players[0].data == 3
    assert refusal(sim, token=token, match=tw.NewMatch()) == "the join token has been used"
    assert refusal(sim) == "this server needs a join token"
    assert sim.server.stats.services["matches"]["started"] == 1


def test_split_screen_players_get_a_match_with_room_for_all():
    sim = Simulation(Squad)
    rush(sim, "abc")
    couch = sim.connect("ada", wait=False)
    child = couch.add_player("bob")
    sim.run(until=lambda: child.player)
    assert rosters(sim) == [["a", "b", "c"], ["ada", "bob"]]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"match": "CDFH"}, "goes in code="),
        ({"match": tw.NewMatch(), "code": "CDFH"}, "not both"),
        ({"match": tw.NewMatch(map="../etc")}, "cannot choose a map"),
        ({"match": tw.NewMatch(), "spectate": True}, "nobody to watch"),
        ({"code": 1234}, "takes a str"),
    ],
)
def test_a_slip_in_the_clients_arguments_raises_at_once(options, words):
    with pytest.raises(tw.ConfigError, match=words):
        Simulation(Duel).connect(**options)


def test_a_game_may_have_a_match_attribute_of_its_own():
    class Own(Duel):
        def on_start(self):
            self.match = 3

    sim = Simulation(Own)
    assert sim.match_of(sim.connect()).game.match == 3


def test_a_match_server_takes_the_class():
    with pytest.raises(tw.UsageError, match="pass the class Duel itself"):
        tw.MatchServer(Duel())
    with pytest.raises(tw.UsageError, match=r"write Duel\(\)"):
        Simulation(Duel).game  # noqa: B018


@pytest.mark.parametrize("many", [False, True])
@pytest.mark.parametrize(
    ("theirs", "words"),
    [
        ("1.9", "Please update the game. You have version 1.9, and the server has version 1.10."),
        (None, "Please update the game. You have an early version, and the server has version 1.10."),
        ("2.0", "The server has not been updated yet."),
    ],
)
def test_another_version_is_told_so_before_any_difference_in_the_schema(many, theirs, words):
    class New(Duel, version="1.10"):
        pass

    class Other(Duel, version=theirs, tick_rate=20):
        pass

    reason = refusal(Simulation(New if many else New()), game=Other)
    assert reason.startswith(words) and reason.cause is tw.Cause.VERSION


def test_a_neighbours_wrong_codes_do_not_keep_a_player_from_their_seat():
    sim = Simulation(Duel, limits=tw.Limits(wrong_codes_per_min=1))
    ada = sim.connect("ada", token="secret", match=tw.NewMatch(private=True))
    sim.drop(ada)
    assert [refusal(sim, code=code).cause for code in ("NOPE", ada.code)] == [tw.Cause.NO_MATCH, tw.Cause.LIMIT]
    assert sim.connect("ada", token="secret", code=ada.code).player.id == ada.player.id


def test_a_login_that_waits_for_a_database_is_made_again_after_an_outage():
    class Slow(Duel):
        async def on_login(self, login):
            await asyncio.sleep(1)

    sim = Simulation(Slow)
    ada = sim.connect(wait=False)
    sim.run(seconds=0.5)
    ada.network = tw.Network(loss=1.0)
    sim.run(seconds=14)
    ada.network = None
    sim.run(until=lambda: ada.player or ada.reason)
    assert ada.reason is None
