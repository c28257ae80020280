"""Objects of the game's own classes, in the shapes that games give them."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import pytest

import tickwire as tw
from tickwire.testing import Simulation


@dataclass(eq=False)
class Npc:
    name: tuple
    friends: set = field(default_factory=set)
    debts: dict = field(default_factory=dict)
    rivals: frozenset = frozenset()

    def __hash__(self):
        return hash(self.name)


class Tile:
    def __init__(self, before):
        self.before, self.around = before, [before]


class Crop:
    def __init__(self, name):
        self.name = name


@dataclass(frozen=True)
class Stack:
    count: int

    def __post_init__(self):
        object.__setattr__(self, "weight", 2 * self.count)


class Barn(tw.Actor):
    stack: Stack | None = None
    stock: dict[str, int] = tw.field(default_factory=dict)


class Farm(tw.Game, actors=[Barn]):
    pass


@dataclass(frozen=True)
class Job:
    wage: int
    title: str


JOBS = [Job(5, "smith"), Job(7, "baker")]
WHEAT, CROPS, TREES = Crop("wheat"), [Crop("rye"), Crop("oat")], {"ash": Crop("ash")}


def saved(value):
    sim = Simulation(Farm())
    sim.game.kept = value
    return sim.game.save()


def restored(data, game=None):
    return Simulation(game or Farm(), restore=data).game.kept


def test_objects_in_a_cycle_are_found_in_each_others_sets_and_dicts():
    npcs = [Npc((name,)) for name in "abc"]
    for npc in npcs:
        npc.friends = set(npcs) - {npc}
        npc.debts = dict.fromkeys(npc.friends, 1)
    npcs[0].rivals = frozenset(npcs[1:])
    npcs = restored(saved(npcs))
    assert all(b in a.friends and a.debts[b] == 1 for a in npcs for b in npcs if a is not b)
    assert npcs[2] in npcs[0].rivals


def test_a_chain_of_objects_may_be_of_any_length():
    tile = None
    for _ in range(5000):
        tile = Tile(tile)
    tile, length = restored(saved(tile)), 0
    while tile is not None:
        assert tile.around == [tile.before]
        tile, length = tile.before, length + 1
    assert length == 5000


def test_constants_come_back_as_themselves(monkeypatch):
    barn = {WHEAT: 1, CROPS[1]: 2, TREES["ash"]: 3}
    data = saved(barn)
    monkeypatch.setitem(globals(), "CROPS", [Crop("new"), *CROPS])
    assert restored(data) == barn
    monkeypatch.setitem(globals(), "TREES", {})
    with pytest.raises(tw.SaveError, match=r"TREES\['ash'\]"):
        restored(data)


def test_what_changed_in_a_constant_or_in_the_class_body_is_kept(monkeypatch):
    class Bank(Farm):
        ledger = {}

    sim = Simulation(Bank())
    sim.game.kept, sim.game.ledger["ada"] = WHEAT, 5
    monkeypatch.setattr(WHEAT, "name", "spelt")
    data = sim.game.save()
    WHEAT.name, Bank.ledger = "wheat", {}
    game = Simulation(Bank(), restore=data).game
    assert game.kept is WHEAT and (WHEAT.name, game.ledger) == ("spelt", {"ada": 5})


def test_a_frozen_constant_follows_the_code(monkeypatch):
    data = saved(JOBS[1])
    monkeypatch.setitem(globals(), "JOBS", [Job(7, "smith"), Job(9, "baker")])
    assert restored(data) is JOBS[1] and JOBS[1].wage == 9


def test_a_dataclass_keeps_what_post_init_set():
    sim = Simulation(Farm())
    sim.game.kept = sim.server.world.spawn(Barn(stack=Stack(3)))
    assert restored(sim.game.save()).stack.weight == 6


def test_a_field_that_a_dataclass_has_lost_goes_to_on_migrate(monkeypatch):
    data = saved([Npc(("a",), debts={"b": 5})])

    @dataclass
    class Later:
        name: tuple
        friends: set
        rivals: frozenset
        owed: int = 0

    class Mended(Farm):
        def on_migrate(self, saved):
            saved.values["owed"] = sum(saved.values.pop("debts").values())

    monkeypatch.setitem(globals(), "Npc", Later)
    with pytest.raises(tw.SaveError, match="no field debts"):
        restored(data)
    assert restored(data, Mended())[0].owed == 5


@pytest.mark.parametrize("special", [Counter(wheat=1), defaultdict(int)])
def test_a_dict_field_refuses_a_dict_that_would_lose_its_ways(special):
    barn = Simulation(Farm()).server.world.spawn(Barn())
    for write in lambda: setattr(barn, "stock", special), lambda: Barn(stock=special):
        with pytest.raises(tw.FieldTypeError, match=r"Barn\.stock holds a plain dict"):
            write()
