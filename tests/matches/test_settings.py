"""Settings are read-only, and a default counts whether or not it was asked for."""

import copy
import json

import pytest

import tickwire as tw
from tests.matches.games import Duel, Table, rosters
from tickwire.testing import Simulation

SETTINGS = {"dice": 2, "faces": [1, 6], "house": {"wild": [1]}}
EDITS = [
    lambda settings: settings.__setitem__("dice", 5),
    lambda settings: settings.update(dice=5),
    lambda settings: settings.setdefault("new", 5),
    lambda settings: settings.pop("dice"),
    lambda settings: settings["faces"].append(8),
    lambda settings: settings["faces"].sort(reverse=True),
    lambda settings: settings["house"].clear(),
    lambda settings: settings["house"]["wild"].__setitem__(0, 2),
]


@pytest.mark.parametrize("is_many", [True, False])
def test_an_edit_raises_on_either_side_and_after_a_restore(is_many):
    given = copy.deepcopy(SETTINGS)
    sim = Simulation(Duel if is_many else Duel(), settings=given)
    ada = sim.connect("ada")
    given["faces"].append(9)
    before = sim.match_of(ada)
    sim.restart(sim.server.save())
    for settings in before.settings, before.world.settings, ada.world.settings, sim.match_of(ada).settings:
        for edit in EDITS:
            with pytest.raises(tw.UsageError, match="settings cannot be edited"):
                edit(settings)
        assert settings == SETTINGS == json.loads(json.dumps(settings))


def test_they_can_be_copied_kept_and_put_in_a_field():
    sim = Simulation(Duel(), settings=SETTINGS)
    ada, game, settings = sim.connect("ada"), sim.game, sim.server.world.settings
    game.kept, game.own, game.table.log = settings, copy.deepcopy(settings), settings["faces"]
    game.own["house"]["wild"].append(2)
    game.table.log.append(8)
    sim.run(seconds=1)
    assert (ada.world.one(Table).log, settings) == ([1, 6, 8], SETTINGS)
    restored = Simulation(Duel(), restore=sim.server.save()).game
    assert (restored.kept, restored.own["house"]) == (SETTINGS, {"wild": [1, 2]})


class Paired(Duel):
    @classmethod
    def on_queue(cls, queue):
        if len(queue.waiting) == 2 and queue.settings == {"dice": 2}:
            queue.seat(queue.waiting)


@pytest.mark.parametrize(("game", "party"), [(Duel, {"party": "otters", "party_size": 2}), (Paired, {})])
def test_to_ask_for_a_default_is_the_same_as_not_to_ask(game, party):
    sim = Simulation(game, settings={"dice": 2})
    sim.connect("ada", match=tw.QuickMatch(**party), wait=False)
    sim.connect("bob", match=tw.QuickMatch(settings={"dice": 2}, **party), wait=False)
    sim.run(seconds=3)
    assert rosters(sim) == [["ada", "bob"]]
