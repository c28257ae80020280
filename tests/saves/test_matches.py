"""The save of a `MatchServer`. `fixtures/matches-1.save` was made by `played`, and must restore for good."""

import math
from pathlib import Path

import pytest

import tickwire as tw
from tickwire.testing import Simulation

FIXTURE = Path(__file__).parent / "fixtures" / "matches-1.save"


class Pot(tw.Actor):
    chips: int = 0


class Poker(tw.Game, actors=[Pot], max_players=3, tick_rate=10):
    def on_start(self):
        self.world.spawn(Pot(chips=self.world.settings["ante"]))


def played():
    sim = Simulation(Poker, settings={"ante": 1}, code_prefix="K7")
    sim.server.new_match(settings={"ante": 0}, map="lobby").empty_s = math.inf
    party = tw.QuickMatch(party="otters", party_size=2)
    sim.connect("ada", token="ada's password", match=party, wait=False)
    sim.match_of(sim.connect("bob", match=party)).open = False
    eve = sim.connect("eve", match=tw.NewMatch(private=True, settings={"ante": 50}))
    sim.connect("fay", code=eve.code)
    table = sim.match_of(eve)
    table.players[1].data = {"wins": 2}
    table.move(table.players[1], tw.NewMatch())
    sim.run(until=lambda: len(table.players) == 1)
    return sim


@pytest.mark.parametrize("save", [lambda: played().server.save(), FIXTURE.read_bytes], ids=["new", "fixture"])
def test_every_match_comes_back_with_its_door_and_those_it_expects(save):
    sim = Simulation(Poker, seed=9, restore=save())
    lobby, shut, private, rematch = matches = sim.server.matches
    assert all(match.code.startswith("K7") and sim.server.match(match.code) is match for match in matches)
    assert [match.world.one(Pot).chips for match in matches] == [0, 1, 50, 1]
    assert [[player.name for player in match.players] for match in matches] == [[], ["ada", "bob"], ["eve"], []]
    assert (lobby.world.map_name, lobby.empty_s, private.settings) == ("lobby", math.inf, {"ante": 50})
    assert (shut.open, shut.private, private.open, private.private) == (False, False, True, True)
    assert shut.party_of(shut.players[0]) == shut.party_of(shut.players[1]) is not None
    (guest,) = rematch.session.seating.promises.guests
    assert (guest.name, guest.data, rematch.free_seats) == ("fay", {"wins": 2}, 2)
    assert sim.connect("ada", token="ada's password").code == shut.code


def test_the_match_that_cannot_be_saved_is_named():
    sim = played()
    match = sim.server.matches[2]
    match.world.after(5, lambda: None)
    with pytest.raises(tw.SaveError, match=f"in the match {match.code}, .*lambda"):
        sim.server.save()
