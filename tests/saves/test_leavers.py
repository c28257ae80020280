"""Kicks and moves on either side of a save, and players who are newer than it."""

import pytest

import tickwire as tw
from tests.matches.games import rosters
from tickwire.testing import Simulation


class Bank(tw.Game, max_players=4, tick_rate=10):
    def on_start(self):
        self.left = []

    def on_login(self, login):
        return {"banked": 0}

    def on_join(self, player):
        self.match.open = len(self.world.players) < 2

    def on_leave(self, player):
        player.data["banked"] += 10
        self.left.append(player.name)


both = pytest.mark.parametrize("is_many", [True, False], ids=["many", "one"])


def table(is_many=True):
    sim = Simulation(
        Bank if is_many else Bank(), network=tw.Network(latency_ms=100), frame_rate=20, limits=tw.Limits(timeout_s=3)
    )
    return sim, sim.connect("ada"), sim.connect("bob")


def crash(sim):
    sim.restart(sim.server.save())


def names(match):
    return [player.name for player in match.players]


@both
@pytest.mark.parametrize("when", ["away", "logging in", "loading", "away, saved", "before the save"])
def test_a_kick_around_a_restart_reaches_the_player_with_its_reason(is_many, when):
    sim, ada, bob = table(is_many)
    if when != "before the save":
        crash(sim)
    if when == "logging in":
        sim.run(until=lambda: sim.events(bob, tw.Resumed))
    elif when == "loading":
        sim.run(until=lambda: 2 in sim.match_of(ada).session.seats)
    sim.match_of(ada).players[1].kick("too late")
    if "save" in when:
        crash(sim)
        crash(sim)
    sim.run(seconds=8)
    assert (bob.reason, bob.reason.cause, ada.reason) == ("too late", tw.Cause.KICKED, None)
    assert (names(sim.match_of(ada)), sim.match_of(ada).game.left) == (["ada"], ["bob"])


@both
def test_a_kick_of_an_absent_child_leaves_the_rest_of_the_screen_in(is_many):
    sim = Simulation(Bank if is_many else Bank(), limits=tw.Limits(timeout_s=3))
    ada = sim.connect("ada")
    child = ada.add_player("kid")
    sim.run(until=lambda: child.player)
    crash(sim)
    sim.match_of(ada).players[1].kick("bedtime")
    sim.run(seconds=8)
    assert [event.reason for event in sim.events(ada, tw.ChildLeft)] == ["bedtime"]
    assert (ada.reason, ada.player.name, names(sim.match_of(ada))) == (None, "ada", ["ada"])


@pytest.mark.parametrize("is_kicked_first", [True, False])
def test_a_kick_of_an_absent_player_overrules_a_move(is_kicked_first):
    sim, ada, bob = table()
    crash(sim)
    old = sim.match_of(ada)
    steps = [lambda: old.players[1].kick("too late"), lambda: old.move_all(tw.NewMatch())]
    for step in steps if is_kicked_first else reversed(steps):
        step()
    sim.run(seconds=8)
    assert (bob.reason, rosters(sim), sim.match_of(ada).free_seats) == ("too late", [["ada"]], 3)


def test_absent_players_are_told_why_their_match_was_closed():
    sim, ada, bob = table()
    crash(sim)
    sim.match_of(ada).close("called off")
    sim.run(seconds=8)
    assert (ada.reason, bob.reason, sim.server.matches) == ("called off", "called off", [])


@pytest.mark.parametrize("are_absent", [False, True])
@pytest.mark.parametrize("crashes", [1, 2])
def test_a_move_that_a_save_interrupts_brings_what_on_leave_did(are_absent, crashes):
    sim, ada, _ = table()
    if are_absent:
        crash(sim)
    code = sim.match_of(ada).move_all(tw.NewMatch()).code
    for _ in range(crashes):
        crash(sim)
    sim.run(seconds=8)
    assert [match.code for match in sim.server.matches] == [code]
    assert {p.name: p.data for p in sim.match_of(ada).players} == {"ada": {"banked": 10}, "bob": {"banked": 10}}


def test_a_stranger_does_not_slip_into_the_rematch_of_a_shut_match():
    sim, ada, bob = table()
    sim.network, ada.network, bob.network = tw.Network(), sim.network, sim.network
    new = sim.match_of(ada).move_all(tw.NewMatch())
    sim.connect("cat")
    sim.run(seconds=4)
    assert rosters(sim) == [["ada", "bob"], ["cat"]]
    sim.match_of(sim.clients[-1]).close()
    new.open = True
    assert sim.connect("dan").code == new.code


def test_those_whose_match_is_newer_than_the_save_log_in_as_they_first_did():
    sim = Simulation(Bank, frame_rate=20, limits=tw.Limits(timeout_s=3, wrong_codes_per_min=1))
    save, blitz = sim.server.save(), tw.QuickMatch(settings={"mode": "blitz"})
    ada, _ = sim.connect("ada", match=blitz), sim.connect("bob", match=blitz)
    host = sim.connect("host", match=tw.NewMatch(private=True))
    guest = sim.connect("guest", code=host.code)
    sim.restart(save)
    sim.run(seconds=8)
    assert (rosters(sim), ada.world.settings) == ([["ada", "bob"], ["host"]], {"mode": "blitz"})
    assert (sim.match_of(host).private, guest.reason.cause) == (True, tw.Cause.NO_MATCH)


def test_a_closed_match_server_refuses_to_save_nothing():
    sim, *_ = table()
    sim.server.close(restarting=True)
    with pytest.raises(tw.UsageError, match=r"save before close\(\)"):
        sim.server.save()
