"""Parties, and games that group their players themselves."""

import asyncio
import contextlib

import pytest

import tickwire as tw
from tests.matches.games import BAD, Duel, Squad, refusal, rosters, rush, settle
from tickwire.testing import Simulation

TRIO = tw.QuickMatch(party="otters", party_size=3)


def wait(sim, name, **options):
    client = sim.connect(name, wait=False, **options)
    sim.run(seconds=1.5)
    return client


@pytest.mark.parametrize("seed", range(4))
def test_a_party_stays_together_among_strangers(seed):
    sim = Simulation(Squad, seed, BAD)
    rush(sim, "xy")
    strangers = [sim.connect(name, wait=False) for name in "uvw"]
    party = rush(sim, "abc", match=TRIO)
    sim.run(until=lambda: all(client.player for client in strangers))
    settle(sim)
    match = sim.match_of(party[0])
    assert {client.code for client in party} == {match.code}
    labels = {player.name: match.party_of(player) for player in match.players}
    assert labels["a"] == labels["b"] == labels["c"] is not None
    assert all(label is None for name, label in labels.items() if name not in "abc")


def test_a_party_is_told_how_many_are_missing_and_may_wait_longer_than_a_login():
    sim = Simulation(Squad)
    ada, bob = wait(sim, "ada", match=TRIO), wait(sim, "bob", match=TRIO)
    bob.close()
    sim.run(seconds=60)
    assert [event.missing for event in sim.events(ada, tw.Queued)] == [2, 1, 2]
    assert sim.server.matches == []
    rush(sim, ["cat", "dan"], match=TRIO)
    assert rosters(sim) == [["ada", "cat", "dan"]]


def test_a_party_that_never_fills_or_disagrees_or_cannot_fit_is_told():
    sim = Simulation(Squad, frame_rate=10)
    ada = wait(sim, "ada", match=TRIO)
    assert "another party_size" in refusal(sim, match=tw.QuickMatch(party="otters", party_size=2))
    assert refusal(sim, match=tw.QuickMatch(party="big", party_size=5)) == "a party of 5 does not fit in a match"
    sim.run(seconds=300)
    assert ada.reason == "the rest of the party did not come"


@pytest.mark.parametrize("login_s", [0, 1])
@pytest.mark.parametrize("names", ["aab", "aba", "baa"])
def test_two_clients_that_on_login_finds_to_be_one_player_do_not_fill_a_party(names, login_s):
    class Accounts(Squad):
        def on_login(self, login):
            login.identity = login.name
            return asyncio.sleep(login_s) if login_s else None

    sim = Simulation(Accounts)
    clients = [wait(sim, name, match=TRIO) for name in names]
    sim.run(seconds=40)
    first = clients.pop(names.index("a"))
    assert first.reason.cause is tw.Cause.REPLACED and sim.server.matches == []
    assert [sim.events(client, tw.Queued)[-1].missing for client in clients] == [1, 1]
    sim.connect("c", match=TRIO)
    settle(sim)
    assert rosters(sim) == [["a", "b", "c"]]
    assert len({sim.server.matches[0].party_of(player) for player in sim.server.matches[0].players}) == 1


def test_a_party_goes_on_without_a_member_who_quits_during_a_slow_login():
    class Slow(Squad):
        async def on_login(self, login):
            await asyncio.sleep(5)

    sim = Simulation(Slow)
    ada, bob, cat = (wait(sim, name, match=TRIO) for name in "abc")
    bob.close()
    sim.run(until=lambda: ada.player and cat.player, seconds=15)
    assert rosters(sim) == [["a", "c"]]


def test_a_party_goes_on_without_a_member_who_is_refused():
    class Bans(Squad):
        def on_login(self, login):
            if login.name == "a":
                raise tw.Refused("banned")

    sim = Simulation(Bans)
    sim.connect("x")
    assert [client.reason for client in rush(sim, "abc", match=TRIO)] == ["banned", None, None]
    assert rosters(sim) == [["b", "c"], ["x"]]


class Ranked(Duel):
    @classmethod
    async def on_enqueue(cls, login):
        await asyncio.sleep(0.1)
        if "skill" not in login.options:
            raise tw.Refused("no account")
        return login.options["skill"]

    @classmethod
    def on_queue(cls, queue):
        waiting = sorted(queue.waiting, key=lambda waiter: waiter.data)
        while waiting:
            low = waiting.pop(0)
            reach = 100 + 50 * int(low.waited_s / 10)
            low.note = f"within {reach}"
            if low.size == 2:
                queue.seat(low)
            elif waiting and waiting[0].size == 1 and waiting[0].data - low.data <= reach:
                queue.seat([low, waiting.pop(0)], tw.NewMatch(settings={"skill": low.data}))


def test_the_game_groups_by_its_own_rule_and_the_queue_says_how_each_stands():
    sim = Simulation(Ranked, network=BAD)
    skills = {"ada": 1000, "bob": 1500, "cat": 1220, "dan": 1550}
    ada, bob, cat, _ = (wait(sim, name, options={"skill": skill}) for name, skill in skills.items())
    sim.run(seconds=5)
    assert (rosters(sim), bob.world.settings) == ([["bob", "dan"]], {"skill": 1500})
    assert sim.events(cat, tw.Queued)[-1] == tw.Queued(position=2, waiting=2, missing=0, note="within 100")
    sim.run(until=lambda: ada.player and cat.player)
    assert (ada.code, sim.events(ada, tw.Queued)[-1].note) == (cat.code, "within 200")
    settle(sim)
    assert ada.server_time_s == pytest.approx(sim.match_of(ada).session.time_s, abs=0.1)
    assert sim.server.stats.services["matches"]["queued"] == 0


def test_each_filter_has_its_own_queue_and_a_leaver_is_never_grouped():
    sim = Simulation(Ranked)
    blitz = tw.QuickMatch(settings={"mode": "blitz"})
    wait(sim, "gone", options={"skill": 1}).close()
    wait(sim, "ada", options={"skill": 1})
    rush(sim, ["bob", "cat"], options={"skill": 1}, match=blitz)
    assert rosters(sim) == [["bob", "cat"]]
    assert sim.server.matches[0].settings == {"mode": "blitz", "skill": 1}


def test_the_queue_takes_parties_refuses_strangers_and_leaves_codes_alone():
    sim = Simulation(Ranked)
    rush(sim, "ab", options={"skill": 1}, match=tw.QuickMatch(party="w", party_size=2))
    assert refusal(sim) == "no account"
    sim.connect("d", code=sim.connect("c", match=tw.NewMatch(private=True)).code)
    assert rosters(sim) == [["a", "b"], ["c", "d"]]


def test_the_queue_can_fill_a_vacancy_and_turn_a_waiter_away():
    class Backfills(Duel):
        @classmethod
        def on_queue(cls, queue):
            for waiter in queue.waiting:
                if waiter.logins[0].name == "troll":
                    waiter.refuse("not you")
                else:
                    queue.seat(waiter, next(iter(queue.vacant), None))

    sim = Simulation(Backfills)
    assert [client.reason for client in rush(sim, ["a", "troll", "b", "c"])] == [None, "not you", None, None]
    assert rosters(sim) == [["a", "b"], ["c"]]


def test_the_queue_is_bounded_and_one_address_cannot_fill_it():
    sim = Simulation(Ranked, limits=tw.Limits(queued_clients=8))
    clients = [wait(sim, "p", options={"skill": 1000 * n}) for n in range(5)]
    assert [client.reason for client in clients] == [None] * 4 + ["too many players are waiting for a match"]


def test_groups_wait_on_while_the_server_is_full():
    sim = Simulation(Ranked, limits=tw.Limits(matches=1))
    first = rush(sim, "ab", options={"skill": 1})
    later = [wait(sim, name, options={"skill": 1}) for name in "cd"]
    for client in first:
        client.close()
    sim.run(until=lambda: all(client.player for client in later))
    assert rosters(sim) == [["c", "d"]]


def test_slips_in_the_hooks_are_named():
    class Plain(Duel):
        def on_queue(self, queue): ...

    class Yields(Duel):
        @classmethod
        def on_queue(cls, queue):
            yield queue.waiting

    with pytest.raises(tw.DeclarationError, match="needs @classmethod"):
        Simulation(Plain)
    with pytest.raises(tw.UsageError, match=r"call queue\.seat"):
        Simulation(Yields).connect()


@pytest.mark.parametrize("match", [None, tw.QuickMatch(party="w", party_size=2)])
def test_a_player_who_restarts_while_waiting_is_not_grouped_with_their_old_self(match):
    sim, given = Simulation(Ranked), {"token": "secret", "options": {"skill": 1}, "match": match}
    sim.drop(wait(sim, "ada", **given))
    again = wait(sim, "ada", **given)
    sim.run(seconds=5)
    assert sim.server.matches == []
    assert sim.connect("bob", **given).code == again.code


def test_two_who_share_a_name_and_a_password_both_wait():
    sim = Simulation(Ranked)
    rush(sim, ["ada", "ada"], token="shared", options={"skill": 1})
    assert rosters(sim) == [["ada", "ada"]]


def test_an_identity_from_on_enqueue_leads_back_to_its_seat():
    class Knows(Ranked):
        @classmethod
        def on_enqueue(cls, login):
            login.identity = login.name
            return 0

    sim = Simulation(Knows)
    ada, _ = rush(sim, ["ada", "bob"])
    sim.drop(ada)
    assert sim.connect("ada").code == ada.code


@pytest.mark.parametrize("is_redeploy", [False, True])
def test_a_client_waits_on_after_an_outage_or_a_redeploy(is_redeploy):
    sim = Simulation(Ranked)
    ada = wait(sim, "ada", options={"skill": 1})
    if is_redeploy:
        save = sim.server.save()
        sim.server.close(restarting=True)
        sim.restart(save)
    else:
        ada.network = tw.Network(loss=1.0)
        sim.run(seconds=12)
        ada.network = None
    assert sim.connect("bob", options={"skill": 1}).code == ada.code
    assert sim.events(ada, tw.Resumed) == [tw.Resumed()]


def test_a_group_that_can_never_fit_is_a_mistake():
    class Greedy(Duel):
        @classmethod
        def on_queue(cls, queue):
            queue.seat(queue.waiting)

    with pytest.raises(tw.UsageError, match="need 3 seats, and a match has 2"):
        rush(Simulation(Greedy), "abc")


@pytest.mark.parametrize("last_comes_after_s", [0.3, 2, 5])
def test_a_member_who_restarts_as_the_party_completes_plays_with_it(last_comes_after_s):
    sim = Simulation(Squad)
    ada, bob = wait(sim, "ada", token="a", match=TRIO), wait(sim, "bob", token="b", match=TRIO)
    sim.drop(bob)
    again = sim.connect("bob", token="b", match=TRIO, wait=False)
    sim.run(seconds=last_comes_after_s)
    sim.connect("cat", token="c", match=TRIO)
    sim.run(until=lambda: again.player, seconds=10)
    assert (again.code, rosters(sim)) == (ada.code, [["ada", "bob", "cat"]])


def test_a_grouped_player_who_restarts_while_loading_gets_into_their_shut_match():
    class Shuts(Ranked):
        def on_start(self):
            self.match.open = False

    sim, given = Simulation(Shuts, network=tw.Network(latency_ms=100)), {"token": "secret", "options": {"skill": 1}}
    ada, _ = sim.connect("ada", wait=False, **given), sim.connect("bob", wait=False, **given)
    sim.run(until=lambda: sim.server.stats.players == 2)
    sim.drop(ada)
    sim.connect("ada", **given)
    assert rosters(sim) == [["ada", "bob"]]


@pytest.mark.parametrize(
    ("size", "reason", "cause"),
    [(9, "bad size", tw.Cause.REFUSED), (0, "the server failed while starting the match", tw.Cause.ERROR)],
)
def test_a_group_whose_match_does_not_start_is_told_and_the_queue_goes_on(size, reason, cause):
    class Picky(Ranked):
        def on_start(self):
            if 16 / self.world.settings["size"] != 4:
                raise tw.Refused("bad size")

    sim, skill = Simulation(Picky, settings={"size": 4}), {"skill": 1}
    wish = tw.QuickMatch(settings={"size": size})
    clients = [sim.connect(name, wait=False, options=skill, match=wish) for name in "ab"]
    with contextlib.nullcontext() if size else pytest.raises(ZeroDivisionError):
        sim.run(seconds=1)
    sim.run(seconds=1)
    assert [(client.reason, client.reason.cause) for client in clients] == [(reason, cause)] * 2
    rush(sim, "cd", options=skill)
    assert rosters(sim) == [["c", "d"]]


def test_a_refusal_that_on_queue_raises_itself_is_a_mistake():
    class Rude(Duel):
        @classmethod
        def on_queue(cls, queue):
            raise tw.Refused("bad size")

    with pytest.raises(tw.UsageError, match=r"reaches nobody; call waiter\.refuse"):
        Simulation(Rude).connect()


class Stuck(Duel):
    @classmethod
    def on_queue(cls, queue):
        pass


@pytest.mark.parametrize(
    ("game", "wish", "what"),
    [(Stuck, None, "a match"), (Duel, tw.QuickMatch(party="otters", party_size=2), "the rest of its party")],
)
def test_a_simulation_knows_that_a_client_is_queued(game, wish, what):
    sim = Simulation(game, frame_rate=10)
    with pytest.raises(AssertionError, match=f"'ada' is still queued for {what} after 60 s.*wait=False"):
        sim.connect("ada", match=wish)
    sim.assert_converged()
    sim.connect("bob", wait=False)
    with pytest.raises(AssertionError, match="a client is in no match"):
        sim.assert_converged()
