"""The save of a `MatchServer`. `fixtures/matches-1.save` was made by `played`, and must restore for good."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import pytest

import tickwire as tw
from tickwire.testing import Simulation

FIXTURE = Path(__file__).parent / "fixtures" / "matches-1.save"


class Pot(tw.Actor):
    chips: int = 0


class Poker(tw.Game, actors=[Pot], max_players=3, tick_rate=10):
    champions: ClassVar[dict[str, list[str]]] = {}

    def on_start(self):
        self.world.spawn(Pot(chips=self.world.settings["ante"]))


@pytest.fixture(autouse=True)
def no_champions(monkeypatch):
    monkeypatch.setattr(Poker, "champions", {})


def played():
    sim = Simulation(Poker, settings={"ante": 1}, code_prefix="K7")
    Poker.champions = dict.fromkeys(("week", "year"), ["eve"])  # noqa: RUF024 - one list in two places
    sim.server.new_match(settings={"ante": 0}, map="lobby").empty_s = math.inf
    party = tw.QuickMatch(party="otters", party_size=2)
    sim.connect("ada", token="ada's password", match=party, wait=False)
    sim.match_of(sim.connect("bob", match=party)).open = False
    eve = sim.connect("eve", token="eve's password", match=tw.NewMatch(private=True, settings={"ante": 50}))
    sim.connect("fay", code=eve.code)
    table = sim.match_of(eve)
    table.players[1].data = {"wins": 2}
    table.move(table.players[1], tw.NewMatch())
    sim.run(until=lambda: len(table.players) == 1)
    return sim


@pytest.mark.parametrize("save", [lambda: played().server.save(), FIXTURE.read_bytes], ids=["new", "fixture"])
def test_every_match_comes_back_with_its_door_and_those_it_expects(save):
    data, Poker.champions = save(), {}
    sim = Simulation(Poker, seed=9, restore=data)
    assert Poker.champions["week"] == ["eve"] and Poker.champions["week"] is Poker.champions["year"]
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
    hosts_wish = tw.NewMatch(private=True, settings={"ante": 50})
    assert sim.connect("eve", token="eve's password", match=hosts_wish).code == private.code


def test_the_match_that_cannot_be_saved_is_named():
    sim = played()
    match = sim.server.matches[2]
    match.world.after(5, lambda: None)
    with pytest.raises(tw.SaveError, match=f"in the match {match.code}, .*lambda"):
        sim.server.save()


LEADERS = {"best": [0]}


@dataclass
class House:
    cuts: list[int]


HOUSE = House([1])


class Shares(Poker):
    def on_start(self):
        self.scores = {"all": LEADERS["best"], "own": []}


class Apart(Poker):
    played: ClassVar[list[str]] = []

    def on_start(self):
        self.scores, self.house, self.suits = {"own": []}, HOUSE, ("red", "black")
        self.played.append(self.match.code)


def test_an_object_that_would_come_back_as_two_is_named_once(caplog):
    sim = Simulation(Shares)
    sim.server.new_match()
    sim.server.save()
    assert caplog.messages == []
    for _ in range(2):
        sim.server.new_match()
        sim.server.save()
    assert [text.partition(",")[0] for text in caplog.messages] == [
        "Shares.scores holds a list that another match holds too"
    ]


def test_a_class_variable_and_a_constant_come_back_as_one_without_a_word(caplog):
    sim = Simulation(Apart)
    codes = [sim.server.new_match().code for _ in range(2)]
    sim.restart(sim.server.save())
    first, second = (match.game for match in sim.server.matches)
    assert first.played is second.played and first.played[-2:] == codes and first.house is second.house
    assert caplog.messages == []


def edition():
    """Each stands for a new process, whose classes are as the code has them."""

    @dataclass
    class Rating:
        issued: ClassVar[int] = 0
        points: int

    class Ladder(Poker):
        ratings: ClassVar[dict] = {}
        top: ClassVar[list] = []
        restores: ClassVar[int] = 0

        @classmethod
        def rate(cls, name):
            Rating.issued += 1
            cls.top.append(cls.ratings.setdefault(name, Rating(1010)))

        def on_restore(self):
            Ladder.restores += 1

    return Ladder


@pytest.mark.parametrize("matches", [0, 1, 3])
def test_class_variables_outlast_the_matches_and_are_saved_once(matches):
    game = edition()
    sim = Simulation(game, settings={"ante": 1})
    game.rate("ada lovelace")  # As on_enqueue may, before there has been any match.
    for _ in range(matches):
        sim.server.new_match()
    finish = sim.server.begin_save()
    game.rate("too late")
    data = finish()
    assert data.count(b"ada lovelace") == 1
    for _ in range(2):
        game = edition()
        data = Simulation(game, restore=data).server.save()
    (rating,) = game.top
    assert (list(game.ratings), rating.points, game.restores) == (["ada lovelace"], 1010, 2 * matches)
    assert game.ratings["ada lovelace"] is rating


def test_the_variables_of_a_class_count_if_a_class_variable_holds_its_objects(monkeypatch):
    monkeypatch.setattr(House, "built", 0, raising=False)
    game = edition()
    sim = Simulation(game)
    game.top.append(House([2]))
    House.built = 5
    data, House.built = sim.server.save(), 0
    Simulation(edition(), restore=data)
    assert House.built == 5


@pytest.mark.parametrize("kind", ["actor", "player", "timer"])
def test_a_class_variable_that_holds_a_part_of_one_match_is_named(kind):
    game = edition()
    sim = Simulation(game, settings={"ante": 1})
    world = sim.match_of(sim.connect("ada")).world
    game.top.append({"actor": world.one(Pot), "player": world.players[0], "timer": world.after(9, game.rate, "")}[kind])
    with pytest.raises(tw.SaveError, match=r"Ladder\.top cannot be saved: .* belongs to one match"):
        sim.server.begin_save()()


def test_a_class_variable_that_no_longer_fits_goes_to_on_migrate():
    game = edition()
    sim = Simulation(game)
    game.restores = 7
    data = sim.server.save()

    class Ladder(Poker):
        def restores(self): ...

    class Mended(Ladder):
        def on_migrate(self, saved):
            saved.values["restarts"] = saved.values.pop("restores")

    with pytest.raises(tw.SaveError, match=r"Ladder\.restores is not a variable"):
        Simulation(Ladder, restore=data)
    Simulation(Mended, restore=data)
    assert Ladder.restarts == 7
