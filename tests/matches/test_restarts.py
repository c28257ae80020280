"""A player's program crashes, and starts again with the arguments that it had."""

import contextlib

import pytest

import tickwire as tw
from tests.matches.games import BAD, Duel, Squad, rosters, rush
from tickwire.testing import Simulation

PAIR = tw.QuickMatch(party="otters", party_size=2)
PRIVATE = tw.NewMatch(private=True, settings={"rounds": 3})


class Accounts(Duel):
    def on_login(self, login):
        login.identity = login.name


class Late(Accounts):
    @classmethod
    def on_queue(cls, queue):
        for waiter in queue.waiting:
            if waiter.size == 2:
                queue.seat(waiter)
        if len(queue.waiting) >= 2:
            queue.seat(queue.waiting[:2])


class Early(Late):
    @classmethod
    def on_enqueue(cls, login):
        login.identity = login.name


def redeploy(sim):
    data = sim.server.save()
    sim.server.close(restarting=True)
    sim.restart(data)


def restarted_while_waiting(sim, gap_s, **options):
    ghost = sim.connect("ada", wait=False, **options)
    sim.run(seconds=2)
    sim.drop(ghost)
    sim.run(seconds=gap_s)
    return sim.connect("ada", wait=False, **options)


def test_an_identity_that_the_queue_cannot_know_is_a_mistake():
    with pytest.raises(tw.UsageError, match=r"Late\.on_login .* set the same login\.identity in on_enqueue too"):
        rush(Simulation(Late), ["ada", "bob"])


def test_a_server_that_goes_on_says_so_once_and_pairs_nobody_with_their_old_self(caplog):
    def go_on():
        for _ in range(20):
            with contextlib.suppress(tw.UsageError):
                sim.run(seconds=0.1)

    sim = Simulation(Late, frame_rate=20)
    ada = restarted_while_waiting(sim, 0.5)
    go_on()
    bob = sim.connect("bob", wait=False)
    go_on()
    assert (ada.code, rosters(sim)) == (bob.code, [["ada", "bob"]])
    assert sum("in on_enqueue too" in text for text in caplog.messages) == 1


@pytest.mark.parametrize("is_redeployed", [False, True])
def test_with_the_fix_a_grouped_player_gets_their_seat_back(is_redeployed):
    sim = Simulation(Early, frame_rate=20)
    ada, bob = rush(sim, ["ada", "bob"])
    sim.drop(ada)
    if is_redeployed:
        redeploy(sim)
    assert sim.connect("ada").code == bob.code


@pytest.mark.parametrize(("gap_s", "friend_after_s"), [(0, 0.3), (0, 6), (1, 1), (5, 1)])
@pytest.mark.parametrize(("game", "wish"), [(Early, None), (Early, PAIR), (Accounts, PAIR), (Duel, PAIR)])
def test_a_player_who_restarts_while_waiting_plays_with_the_next_to_come(game, wish, gap_s, friend_after_s):
    sim = Simulation(game, network=tw.Network(latency_ms=40), frame_rate=20)
    ada = restarted_while_waiting(sim, gap_s, match=wish)
    sim.run(seconds=friend_after_s)
    assert sim.server.matches == []
    bob = sim.connect("bob", match=wish)
    sim.run(until=lambda: ada.player, seconds=5)
    assert (ada.code, rosters(sim)) == (bob.code, [["ada", "bob"]])


def test_one_too_many_for_a_party_is_told():
    sim = Simulation(Squad)
    clients = rush(sim, "abc", match=PAIR)
    sim.run(seconds=1)
    assert rosters(sim) == [["a", "b"]]
    assert clients[2].reason == "that party is complete"


@pytest.mark.parametrize("meanwhile", ["nothing", "rematch", "redeploy"])
@pytest.mark.parametrize(("game", "token"), [(Accounts, ""), (Early, ""), (Duel, "secret")])
def test_a_member_of_a_party_gets_their_seat_back(game, token, meanwhile):
    sim = Simulation(game, network=BAD, frame_rate=20)
    ada, bob = rush(sim, ["ada", "bob"], match=PAIR, token=token)
    sim.drop(ada)
    if meanwhile == "rematch":
        sim.match_of(bob).move_all(tw.NewMatch())
    elif meanwhile == "redeploy":
        redeploy(sim)
    sim.run(seconds=1)
    again = sim.connect("ada", match=PAIR, token=token)
    sim.run(until=lambda: bob.player and bob.code == again.code, seconds=20)
    assert (rosters(sim), sim.events(again, tw.Queued)) == ([["ada", "bob"]], [])


def test_a_word_in_use_opens_no_seat_to_others_and_makes_them_another_party():
    class Roomy(Accounts, max_players=4):
        pass

    sim = Simulation(Roomy)
    rush(sim, "ab", match=PAIR)
    rush(sim, "cd", match=PAIR)
    (match,) = sim.server.matches
    a, b, c, d = map(match.party_of, match.players)
    assert a == b != c == d
    late = sim.connect("e", match=PAIR, wait=False)
    sim.run(seconds=2)
    assert (late.code, sim.events(late, tw.Queued)[-1].missing) == (None, 1)


@pytest.mark.parametrize("meanwhile", ["nothing", "rematch", "redeploy"])
@pytest.mark.parametrize(("game", "token"), [(Accounts, ""), (Late, ""), (Duel, "secret")])
def test_a_host_gets_back_the_match_in_which_their_guest_waits(game, token, meanwhile):
    sim = Simulation(game, network=tw.Network(latency_ms=40), frame_rate=20)
    host = sim.connect("ada", match=PRIVATE, token=token)
    guest = sim.connect("bob", code=host.code)
    sim.drop(host)
    if meanwhile == "rematch":
        sim.match_of(guest).move_all(tw.NewMatch())
    elif meanwhile == "redeploy":
        redeploy(sim)
    sim.run(seconds=1)
    again = sim.connect("ada", match=PRIVATE, token=token)
    sim.run(until=lambda: guest.player and guest.code == again.code, seconds=20)
    sim.run(seconds=1)
    assert rosters(sim) == [["ada", "bob"]]


@pytest.mark.parametrize("why", ["left", "was the guest", "other settings", "public"])
def test_anyone_else_who_asks_for_a_new_match_gets_one(why):
    sim = Simulation(Accounts, frame_rate=240)
    host = sim.connect("ada", match=PRIVATE)
    guest, code = sim.connect("bob", code=host.code), host.code
    host.close() if why == "left" else sim.drop(guest if why == "was the guest" else host)
    wish = {"other settings": tw.NewMatch(private=True), "public": tw.NewMatch(settings=PRIVATE.settings)}
    assert sim.connect("bob" if why == "was the guest" else "ada", match=wish.get(why, PRIVATE)).code != code


def test_a_namesake_who_shares_the_hosts_password_gets_a_match_of_their_own():
    sim = Simulation(Duel)
    first, second = (sim.connect("ada", token="shared", match=PRIVATE) for _ in range(2))
    assert first.code != second.code and first.reason is None
