"""A name and a token give a seat back only when its link is dead."""

import asyncio
from concurrent.futures import Future

import pytest

import tickwire as tw
from tests.arena import LOSSY, Arena, Ship
from tests.matches.games import Duel, Hand
from tickwire.beacon import Beacon
from tickwire.testing import Simulation


class Lobby(Arena):
    def on_login(self, login):
        self.log.append(("returning", login.returning and login.returning.id))


class Accounts(Arena):
    def on_login(self, login):
        login.identity = login.name, login.token


def alex(sim, **options):
    return sim.connect("Alex", token="sesame", **options)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("network", [LOSSY, tw.Network(latency_ms=400, loss=0.4)], ids=["lossy", "awful"])
def test_a_namesake_gets_a_seat_of_their_own(network, seed):
    sim = Simulation(Lobby(), seed)
    first = alex(sim)
    first.network = network
    second = alex(sim)
    sim.run(seconds=1)
    assert first.reason is None and second.player.id != first.player.id
    assert second.world.mine(Ship).id != first.world.mine(Ship).id
    assert [entry for entry in sim.game.log if entry[0] != "join"] == [("returning", None)] * 2


def test_a_namesake_who_is_loading_a_level_keeps_their_seat():
    sim = Simulation(Arena())
    first = alex(sim)
    sim.freeze(first, 8)
    second = alex(sim, wait=False)
    for _ in range(8):
        sim.run(seconds=1)
        first.keep_alive()
    assert first.reason is None and second.player.id != first.player.id


def test_on_a_full_server_a_namesake_is_told_so():
    class Solo(Arena, max_players=1):
        pass

    sim = Simulation(Solo())
    first = alex(sim)
    with pytest.raises(tw.Refused, match="full"):
        alex(sim)
    assert first.connected


def test_a_split_screen_namesake_takes_no_live_seat():
    sim = Simulation(Arena())
    first, friend = alex(sim), sim.connect("Bo").add_player("Alex", "sesame")
    sim.run(until=lambda: friend.player)
    assert first.reason is None and friend.player.id != first.player.id


@pytest.mark.parametrize("crashed", [0, 1])
def test_of_two_namesakes_the_one_who_crashed_gets_their_own_seat_back(crashed):
    sim = Simulation(Lobby(), network=tw.Network(latency_ms=150))
    both = [alex(sim), alex(sim)]
    sim.drop(both[crashed])
    began = sim.now
    assert alex(sim).player.id == both[crashed].player.id
    assert sim.now - began < 6 and both[1 - crashed].reason is None
    assert ("returning", both[crashed].player.id) in sim.game.log


def test_a_link_that_wakes_while_the_game_decides_keeps_its_seat():
    class Slow(Arena):
        async def on_login(self, login):
            await asyncio.sleep(3)

    sim = Simulation(Slow())
    first = alex(sim)
    sim.freeze(first, 5)
    assert alex(sim).player.id != first.player.id and first.reason is None


def test_an_identity_that_the_game_states_takes_over_at_once():
    sim = Simulation(Accounts())
    first = alex(sim)
    id, began = first.player.id, sim.now
    assert alex(sim).player.id == id and sim.now - began < 0.5
    sim.run(until=lambda: first.reason)
    assert first.reason.cause is tw.Cause.REPLACED


@pytest.mark.parametrize("outage_s", [2, 5, 15, 35])
@pytest.mark.parametrize("ending", ["kicked", "replaced"])
def test_an_ending_during_an_outage_gives_its_own_reason(ending, outage_s):
    sim = Simulation(Accounts(), network=tw.Network(latency_ms=30))
    first = alex(sim)
    first.network = tw.Network(loss=1.0)
    if ending == "kicked":
        sim.server.players[0].kick("banned until Friday")
    else:
        alex(sim)
    sim.run(seconds=outage_s)
    first.network = None
    sim.run(until=lambda: first.reason)
    assert (first.reason, first.reason.cause) == {
        "kicked": ("banned until Friday", tw.Cause.KICKED),
        "replaced": ("this player logged in from somewhere else", tw.Cause.REPLACED),
    }[ending]


@pytest.mark.parametrize("seats", [1, 4])
def test_a_restart_that_dies_too_does_not_lock_the_player_out(seats):
    class Table(Arena, max_players=seats):
        pass

    sim = Simulation(Table(), network=tw.Network(latency_ms=30))
    sim.drop(alex(sim))
    second = alex(sim, wait=False)
    sim.run(seconds=2)
    sim.drop(second)
    assert alex(sim).player.id == 1


def test_one_who_was_let_in_as_returning_gets_that_seat_or_none():
    lookup = Future()

    class Begun(Arena):
        def on_login(self, login):
            if login.returning:
                self.log.append("asked")
                return lookup
            if self.world.players:
                raise tw.Refused("the round has begun")
            return None

    sim = Simulation(Begun())
    first = alex(sim)
    first.network = tw.Network(loss=1)
    second = alex(sim, wait=False)
    sim.run(until=lambda: "asked" in sim.game.log)
    first.network = None
    sim.run(seconds=2)
    lookup.set_result(None)
    sim.run(seconds=1)
    assert len(sim.server.players) == 1 and first.connected and "no longer free" in second.reason


def test_a_reservation_tells_namesakes_apart():
    class Teams(Arena, max_players=4, services=[Beacon(teams={"red": 2, "blue": 2})]):
        pass

    sim = Simulation(Teams())
    red, blue = (sim.game.service(Beacon).reserve(1, team).options(0) for team in ("red", "blue"))
    first = alex(sim, options=red)
    first.network = tw.Network(loss=1)
    second = alex(sim, options=blue)
    assert second.player.id == 2
    sim.drop(first)
    sim.drop(second)
    assert [alex(sim, options=options).player.id for options in (blue, red)] == [2, 1]


def test_one_who_takes_a_seat_back_has_their_own_actors_when_they_have_joined():
    sim = Simulation(Duel())
    first = alex(sim)
    sim.run(seconds=1)
    sim.drop(first)
    assert alex(sim).world.mine(Hand).secret == 1
