"""An autosave copies over many ticks, and is still of one."""

import functools
import random
from collections import deque
from dataclasses import dataclass

import pytest

import tickwire as tw
from tickwire.saves import draft, freeze_in_steps
from tickwire.testing import Simulation


@dataclass
class Plan:
    steps: object


class Ant(tw.Actor):
    load: list[int] = tw.field(default_factory=list)

    def hear(self, *news):
        self.world.__store__.rules.heard.append(news)


class Hill(tw.Game, actors=[Ant]):
    def on_start(self):
        self.heard = []


@pytest.fixture(autouse=True)
def short_steps(monkeypatch):
    monkeypatch.setattr(draft, "BATCH", 4)
    monkeypatch.setattr(draft, "STEP", 8)


def frozen_while(sim, play):
    steps = freeze_in_steps(sim.server.session)
    try:
        while True:
            next(steps)
            play()
    except StopIteration as end:
        return end.value


class Meddler:
    """Edits a world at random, through the actors and through references that it has kept."""

    def __init__(self, sim, seed):
        self.sim, self.world, self.dice = sim, sim.server.world, random.Random(seed)
        self.known, self.timers = [[]], []
        for ant in self.world.spawn_many(Ant, 40):
            ant.plan = self.value()
            self.timers.append(self.world.after(self.dice.uniform(1, 9), ant.hear, self.value()))

    def value(self, depth=0):
        dice = self.dice
        if depth > 2:
            return dice.choice([1000 + dice.randrange(9), dice.choice(self.known), dice.choice(self.world.all(Ant))])
        makers = [list, tuple, deque, Plan, lambda parts: dict(enumerate(parts)), lambda parts: {len(parts)}]
        makers.append(lambda parts: (*parts, *range(20)))
        value = dice.choice(makers)([self.value(depth + dice.choice([1, 3])) for _ in range(dice.randrange(3))])
        if not isinstance(value, tuple) and dice.random() < 0.5:
            self.known.append(value)
        return value

    def edit(self, value):
        if isinstance(value, Plan):
            value.steps = self.value(1)
        elif isinstance(value, tuple | Ant | int):
            return
        elif self.dice.random() < 0.3:
            value.clear()
        elif isinstance(value, dict):
            value[self.dice.randrange(3)] = self.value(1)
        elif isinstance(value, set):
            value.add(self.dice.randrange(8))
        else:
            value.insert(0, self.value(1))

    def play(self):
        dice, world = self.dice, self.world
        for _ in range(6):
            ant = dice.choice(world.all(Ant))
            dice.choice(
                [
                    lambda ant: self.edit(dice.choice(self.known)),
                    lambda ant: self.edit(getattr(ant, "plan", 0)),
                    lambda ant: setattr(ant, dice.choice(["plan", "mood", "_own"]), self.value()),
                    lambda ant: vars(ant).pop("plan", None),
                    lambda ant: ant.load.append(1),
                    lambda ant: (world.despawn(ant), world.spawn(Ant())),
                    lambda ant: self.timers.append(world.after(dice.uniform(0, 9), ant.hear, self.value())),
                    lambda ant: dice.choice(self.timers).cancel(),
                ]
            )(ant)
        self.sim.run(ticks=1)


@pytest.mark.parametrize("seed", range(30))
def test_it_gives_the_bytes_of_a_save_that_is_made_at_once(seed):
    sim = Simulation(Hill())
    meddler, began_at = Meddler(sim, seed), sim.server.tick
    frozen = frozen_while(sim, meddler.play)
    assert sim.server.tick > began_at + 10
    expected = sim.server.save()
    for _ in range(20):
        meddler.play()
    assert frozen() == expected


@pytest.mark.parametrize("is_kept", [False, True])
def test_what_cannot_be_saved_is_named_if_it_is_there_at_the_end(is_kept):
    sim = Simulation(Hill())
    first = sim.server.world.spawn_many(Ant, 20)[0]
    first.plan = Plan(None if is_kept else lambda: None)
    frozen = frozen_while(sim, functools.partial(setattr, first.plan, "steps", (lambda: None) if is_kept else None))
    if is_kept:
        with pytest.raises(tw.SaveError, match=r"Ant\.plan\.steps cannot be saved"):
            frozen()
    else:
        assert frozen() == sim.server.save()
