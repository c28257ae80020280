"""The determinism checker finds each kind of mistake, and passes a sound game."""

import itertools
import random
import subprocess
import sys
from dataclasses import dataclass, field

import numpy as np
import pytest

import tickwire as tw
from tests.lockstep.kit import Bounty, Field, Heal, game
from tickwire.lockstep import Diverged, Lockstep, State, Trace, check_determinism


@dataclass
class Camp(State):
    food: np.ndarray = field(default_factory=lambda: np.zeros(5, int))
    first: list[int] = field(default_factory=list)
    second: list[int] = field(default_factory=list)

    def step(self, tick, orders):
        pass


def failure(cls, script=None):
    with pytest.raises(Diverged) as caught:
        check_determinism(Lockstep(cls, [Heal]), cls(), script, ticks=20)
    return str(caught.value)


def test_a_sound_game_passes_and_gets_its_orders():
    state = Field.of()
    trace = check_determinism(game(), state, {2: [(1, Heal(3)), (1, Heal(999))], 9: [(0, Bounty(4))]}, ticks=10)
    assert (state.units.health[3], state.gold, len(state.log), len(trace.hashes)) == (101, 4, 2, 11)


def test_it_finds_the_random_module():
    class Dice(Camp):
        def step(self, tick, orders):
            if tick == 7:
                self.food[3] = random.getrandbits(60)

    text = failure(Dice)
    assert text.startswith("tick 7: food[3] is") and "outside the state" in text


def test_it_finds_an_attribute_that_is_not_a_field():
    class Cooldown(Camp):
        wait = 0

        def step(self, tick, orders):
            self.food[1] += self.wait
            self.wait = len(orders)

    text = failure(Cooldown, lambda tick, state: [(1, Heal(0))] if tick == 4 else None)
    assert text.startswith("tick 5: food[1] is 1 in the original and 0 after a snapshot")
    assert "Cooldown.wait is not a field" in text


def test_it_finds_a_cache_that_is_not_rebuilt_and_accepts_one_that_is():
    @dataclass
    class Cached(Camp):
        def __post_init__(self):
            self.table = [1, 2]

        def step(self, tick, orders):
            self.food += self.table[1]

    class Rebuilt(Cached):
        on_restore = Cached.__post_init__

    text = failure(Cached)
    assert "AttributeError" in text and "Cached.table is not a field" in text
    assert len(check_determinism(Lockstep(Rebuilt), Rebuilt(), ticks=5).hashes) == 6


def test_it_finds_two_fields_that_are_one_object():
    class Twins(Camp):
        def step(self, tick, orders):
            if tick == 2:
                self.second = self.first
            self.first.append(tick)

    assert "Twins.second is the same object as Twins.first" in failure(Twins)


def test_it_finds_a_check_that_changes_the_state():
    class Nosy(Camp):
        def check(self, player, command):
            self.food[0] -= 1

    text = failure(Nosy, {3: [(1, Heal(0))]})
    assert "food[0] is 0 before and -1 after" in text and "check()" in text


def test_it_finds_a_global_that_outlives_a_match():
    names, counter = {}, itertools.count()

    class Registry(Camp):
        def step(self, tick, orders):
            if tick not in names:
                names[tick] = next(counter)
            self.food[0] = len(names)

    assert failure(Registry).startswith("tick 1: food came out differently in a second run")


def test_a_script_that_would_not_run_is_an_error():
    with pytest.raises(tw.ConfigError, match="tick 0"):
        check_determinism(game(), Field.of(), {0: []})


def test_a_saved_trace_names_the_tick_and_field_that_changed():
    saved = check_determinism(game(), Field.of(), ticks=9).to_json()
    check_determinism(game(), Field.of(), ticks=9).compare(Trace.from_json(saved))
    with pytest.raises(Diverged, match="tick 4: gold, log came out differently"):
        check_determinism(game(), Field.of(), {4: [(0, Bounty(1))]}, ticks=9).compare(Trace.from_json(saved))


SCENARIO = """
from dataclasses import dataclass
from tickwire.lockstep import Lockstep, State, check_determinism

@dataclass
class Names(State):
    order: str = ""

    def step(self, tick, orders):
        self.order = "".join(%s("abcdefghijklmnop"))

def scenario():
    return check_determinism(Lockstep(Names), Names(), ticks=3)
"""


@pytest.mark.parametrize(("collect", "code", "text"), [("sorted", 0, "3 ticks"), ("set", 1, "tick 1: order came out")])
def test_the_command_finds_what_differs_between_processes(tmp_path, collect, code, text):
    (tmp_path / "names.py").write_text(SCENARIO % collect)
    command = [sys.executable, "-m", "tickwire", "determinism", "names:scenario", "--save", "trace.json"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert result.returncode == code and text in result.stdout + result.stderr
    assert (tmp_path / "trace.json").exists() == (code == 0)


def test_a_check_that_returns_false_is_an_error_as_on_a_server():
    class Terse(Camp):
        def check(self, player, command):
            return False

    with pytest.raises(tw.UsageError, match="returned False"):
        failure(Terse, {3: [(1, Heal(0))]})
