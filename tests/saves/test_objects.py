"""Objects of the game's own classes, in the shapes that games give them."""

import datetime
import enum
import zoneinfo
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

import numpy as np
import pytest
import xxhash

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


class Spot(NamedTuple):
    x: int


BALE, HOME = Stack(12), Spot(3)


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


def test_a_constant_in_a_field_is_itself_again_and_never_changes_the_field(monkeypatch):
    sim = Simulation(Farm())
    sim.game.kept = sim.server.world.spawn(Barn(stack=BALE)), HOME, Spot(3.0)
    data = sim.game.save()
    barn, home, other = restored(data)
    assert barn.stack is BALE and home is HOME and type(other.x) is float
    monkeypatch.setitem(globals(), "BALE", Stack(20))
    assert restored(data)[0].stack == Stack(12)


def test_a_slice_of_an_array_is_still_a_view_of_it():
    grid = np.arange(12).reshape(3, 4)
    grid, row, corner = restored(saved((grid, grid[1], grid[::-1, 2:])))
    grid[1, 2] = -1
    assert row.tolist() == [4, 5, -1, 7] and corner.tolist() == [[10, 11], [-1, 7], [2, 3]]


def test_a_view_that_reaches_beyond_its_array_is_refused():
    data = saved(np.zeros(100, np.uint8)[77:99])
    body = data[34:].replace(bytes([77, 0x92, 1, 0x91, 1]), bytes([79, 0x92, 1, 0x91, 1]))
    with pytest.raises(tw.SaveError, match="outside its array"):
        restored(data[:18] + xxhash.xxh3_128_digest(body) + body)


@pytest.mark.skipif("Europe/Oslo" not in zoneinfo.available_timezones(), reason="needs the time zones")
def test_a_date_keeps_its_time_zone():
    winter = restored(saved(datetime.datetime(2020, 1, 1, tzinfo=zoneinfo.ZoneInfo("Europe/Oslo"))))
    assert (winter + datetime.timedelta(days=180)).isoformat() == "2020-06-29T00:00:00+02:00"


class Doors(enum.IntFlag):
    NORTH = 1


def test_a_flag_keeps_the_bits_that_have_no_name():
    assert restored(saved([Doors(9), Doors(8), Doors(0)])) == [9, 8, 0]


@dataclass
class Pool(Generic[TypeVar("T")]):
    size: int
    drawn: list = field(init=False)


def test_a_generic_dataclass_with_a_field_that_is_not_set_yet_comes_back():
    assert vars(restored(saved(Pool[int](3)))) == {"size": 3}


@pytest.mark.parametrize("factory", [Counter, deque, frozenset, tw.Vec2])
def test_a_defaultdict_may_make_any_well_known_value(factory):
    assert restored(saved(defaultdict(factory))).default_factory is factory


def twice(method):
    return lambda self: [method(self), method(self)]


class Mill(Farm):
    def on_start(self):
        self.turns = 0
        self.world.after(0.1, self.__turn)
        self.world.after(0.1, self.spin)

    def __turn(self):
        self.turns += 1

    @twice
    def spin(self):
        self.turns += 10


def test_a_timer_may_call_a_private_or_a_decorated_method():
    sim = Simulation(Mill(), restore=Simulation(Mill()).game.save())
    sim.run(seconds=1)
    assert sim.game.turns == 21
    sim.server.world.after(1, print, "done")
    with pytest.raises(tw.SaveError, match="it is the function print"):
        sim.game.save()
