"""A save is of the tick in which it began, whatever the game does while it is written."""

import functools
import heapq
import itertools
import random
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field

import numpy as np
import pytest

import tickwire as tw
from tickwire.testing import Simulation


class Sack(tw.Struct):
    coins: list[int]


@dataclass
class Plan:
    steps: list = field(default_factory=list)


@dataclass(slots=True)
class Slotted:
    level: int


class Mule(tw.Actor):
    load: list[int] = tw.field(default_factory=lambda: [3])
    sacks: dict[str, Sack] = tw.field(default_factory=dict)
    leader: "Mule | None" = None

    def kick(self, heard):
        self.heard = heard


class Road(tw.Game, actors=[Mule]):
    pass


def restored(finish):
    return Simulation(Road(), restore=finish())


@pytest.mark.parametrize(
    ("make", "edit"),
    [
        (lambda: [[1], 2], lambda value: value[0].append(2)),
        (lambda: list(range(1000)), lambda value: value.reverse()),
        (lambda: {n: [n] for n in range(300)}, lambda value: value[299].clear()),
        (lambda: (1, ([2],)), lambda value: value[1][0].clear()),
        (lambda: {1, 2}, lambda value: value.pop()),
        (lambda: deque([[1]], 3), lambda value: value.pop().clear()),
        (lambda: defaultdict(list, a=[1]), lambda value: value["a"].append(value["b"])),
        (lambda: Counter(a=1), lambda value: value.update("ab")),
        (lambda: Plan([Plan()]), lambda value: setattr(value.steps[0], "steps", 1)),
        (lambda: Slotted(1), lambda value: setattr(value, "level", 2)),
        (lambda: Sack([1]), lambda value: value.coins.append(2)),
        (lambda: np.zeros(3), lambda value: value.fill(1)),
        (lambda: itertools.count(5, 2), next),
    ],
)
def test_an_edit_after_the_beginning_is_not_in_the_save(make, edit):
    sim = Simulation(Road())
    mule = sim.server.world.spawn(Mule())
    sim.game.kept, mule.kept, argument = make(), make(), make()
    sim.server.world.after(0.1, mule.kick, argument)
    finish = sim.server.begin_save()
    for value in sim.game.kept, mule.kept, argument:
        edit(value)
    mule.kept = None
    sim.run(seconds=0.2)
    back = restored(finish)
    back.run(seconds=0.2)
    mule = back.server.world.one(Mule)
    assert repr(back.game.kept) == repr(mule.kept) == repr(mule.heard) == repr(make())


def test_actors_are_saved_as_they_were_whatever_becomes_of_them():
    sim = Simulation(Road())
    world = sim.server.world
    mules = world.spawn_many(Mule, 500)
    for mule in mules:
        mule.sacks["left"], mule.leader, mule.friend, mule.group = Sack([mule.id]), mules[0], mules[1], "red"
    sim.game.foal = Mule(load=[7])
    sim.run(ticks=2)
    expected, finish = [tw.to_dict(mule) for mule in mules], sim.server.begin_save()
    for mule in mules:
        heapq.heappush(mule.load, 1)
        mule.sacks["left"].coins.clear()
        mule.group = "blue"
    world.despawn_many(mules[:250])
    world.spawn(sim.game.foal).load.clear()
    sim.run(ticks=2)
    back = restored(finish)
    mules, foal = back.server.world.all(Mule), back.game.foal
    assert [tw.to_dict(mule) for mule in mules] == expected and (foal.id, foal.load) == (0, [7])
    assert all(mule.friend is mules[1] and mule.group == "red" for mule in mules)


@pytest.mark.parametrize("seed", range(5))
def test_objects_that_many_actors_share_are_shared_again(seed):
    sim, dice = Simulation(Road()), random.Random(seed)
    plans = [Plan() for _ in range(300)]
    for number, plan in enumerate(plans):
        plan.steps += [number, *dice.sample(plans, dice.choice([0, 0, 1, 2, 20]))]
    mules = sim.server.world.spawn_many(Mule, 600)
    for mule in mules:
        mule.plan = dice.choice(plans)

    def shape(mules):
        found = list({id(mule.plan): mule.plan for mule in mules}.values())
        numbers = {id(plan): number for number, plan in enumerate(found)}
        for plan in found:
            for step in plan.steps[1:]:
                if numbers.setdefault(id(step), len(found)) == len(found):
                    found.append(step)
        return [[plan.steps[0], *(numbers[id(step)] for step in plan.steps[1:])] for plan in found]

    expected, finish = shape(mules), sim.server.begin_save()
    for plan in plans:
        plan.steps.clear()
    assert shape(restored(finish).server.world.all(Mule)) == expected


def test_a_lent_list_is_judged_as_it_was():
    sim, load = Simulation(Road()), [1]
    sim.server.world.spawn(Mule(load=load))
    good = sim.server.begin_save()
    load.append("hay")
    bad = sim.server.begin_save()
    assert restored(good).server.world.one(Mule).load == [1]
    load.pop()
    for _ in range(2):
        with pytest.raises(tw.SaveError, match=r"could not be restored.*Mule\.load"):
            bad()


@pytest.mark.parametrize("ticks", [0, 3])
@pytest.mark.parametrize("size", [1, 200])
def test_a_fields_list_that_has_one_other_holder_is_shared_with_it_again(size, ticks):
    sim = Simulation(Road())
    first, second, third = sim.server.world.spawn_many(Mule, 3)
    first.load = second.load = list(range(size))
    third.load.extend(range(size))
    third.same = third.load
    sim.run(ticks=ticks)
    first, second, third = restored(sim.server.begin_save()).server.world.all(Mule)
    assert first.load is second.load and third.same is third.load and third.load == [3, *first.load]


class Coin(tw.Struct):
    worth: float


class Trader(tw.Actor):
    debts: list[int] = tw.field(default_factory=lambda: [5, 7])
    purse: dict[str, Coin] = tw.field(default_factory=lambda: {"b": Coin(0.1), "a": Coin(0.2)})
    towns: set[str] = tw.field(default_factory=lambda: {"Oslo"})


class Market(tw.Game, actors=[Trader]):
    pass


def market():
    """Its trader's collections have been sent, and left alone since."""
    sim = Simulation(Market())
    trader = sim.server.world.spawn(Trader())
    sim.run(ticks=3)
    return sim, trader


def trader_in(finish):
    return Simulation(Market(), restore=finish()).server.world.one(Trader)


EDITS = [
    lambda trader: trader.debts.append(1),
    lambda trader: heapq.heappush(trader.debts, 1),
    lambda trader: setattr(trader, "debts", [1]),
    lambda trader: trader.purse.update(b=trader.purse.pop("b")),
    lambda trader: dict.clear(trader.purse),
    lambda trader: trader.towns.add("Bergen"),
]


@pytest.mark.parametrize("edit", EDITS)
def test_a_collection_that_was_left_alone_is_saved_as_it_was(edit):
    sim, trader = market()
    expected, finish = repr(tw.to_dict(trader)), sim.server.begin_save()
    edit(trader)
    sim.run(ticks=3)
    assert repr(tw.to_dict(trader_in(finish))) == expected


@pytest.mark.parametrize("ticks", [0, 1, 3])
@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_before_the_beginning_is_in_the_save(edit, ticks):
    sim, trader = market()
    edit(trader)
    sim.run(ticks=ticks)
    back = trader_in(sim.server.begin_save())
    assert (back.debts, [*back.purse.items()], back.towns) == (trader.debts, [*trader.purse.items()], trader.towns)


def test_a_hidden_edit_of_a_list_that_has_long_been_held_is_in_the_save():
    sim, trader = market()
    debts = trader.debts
    sim.run(ticks=5)
    heapq.heappush(debts, 1)
    del debts
    assert trader_in(sim.server.begin_save()).debts == [1, 7, 5]


def test_a_struct_in_two_fields_that_were_left_alone_is_one_again():
    sim, trader = market()
    sim.game.lucky = trader.purse["a"]
    sim.run(ticks=3)
    back = trader_in(sim.server.begin_save())
    assert back.world.__store__.rules.lucky is back.purse["a"]


def test_a_timers_keywords_are_saved_as_they_were():
    sim = Simulation(Road())
    kick = functools.partial(Mule.kick, heard=[1])
    sim.server.world.after(0.1, kick, sim.server.world.spawn(Mule()))
    finish = sim.server.begin_save()
    kick.keywords["heard"].clear()
    kick.keywords["heard"] = 2
    back = restored(finish)
    back.run(seconds=0.2)
    assert back.server.world.one(Mule).heard == [1]
