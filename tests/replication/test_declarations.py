import subprocess
import sys
from pathlib import Path

import pytest

import tickwire as tw
from tests.arena import Arena, Ship, game_of
from tickwire.testing import Simulation

WRONG = {
    "class A(tw.Actor):\n x: object = None": r"A\.x",
    "class A(tw.Actor):\n x: int = 'five'": r"A\.x",
    "class A(tw.Actor):\n x: int = tw.field(min=5, max=1)": r"A\.x",
    "class A(tw.Actor):\n x: float = tw.field(step=0)": r"A\.x",
    "class A(tw.Actor):\n x: str = tw.field(default='', smooth=True)": r"A\.x",
    "class A(tw.Actor):\n x: bool = tw.field(press=True)": r"A\.x",
    "class A(tw.Actor):\n x = tw.field(default=1)": r"A\.x",
    "class A(tw.Actor):\n owner: int = 0": r"A\.owner",
    "class A(tw.Actor):\n x: int = tw.field(predicted=True, when=tw.When.SKIP_OWNER)": r"A\.x",
    "class A(tw.Actor, relevant_within=5):\n x: int = 0": "A: relevant_within needs a field `position`",
    "class A(tw.Actor, relevent_within=5): ...": "relevent_within",
    "class A(tw.Actor):\n def simulate(self, controls, dt): ...": r"A\.simulate",
    "class A(tw.Actor):\n @tw.rpc.server\n def f(self, x): ...": r"A\.f",
    "class A(tw.Actor):\n @tw.on_change('y')\n def f(self): ...": "'y'",
    "class A(tw.Actor):\n x: 'Nowhere | None' = None\nclass G(tw.Game, actors=[A]): ...": r"A\.x.*Nowhere",
    "class G(tw.Game, actors=[int]): ...": "G: .*int",
    "class G(tw.Game, tick_rate=0): ...": "G: tick_rate",
    "class G(tw.Game, tickrate=5): ...": "tickrate",
    "class G(tw.Game, services=[tw.Prediction]): ...": r"Prediction\(\)",
    "class G(tw.Game):\n tick_rate = 60": r"write class G\(\.\.\., tick_rate=\.\.\.\)",
    "class A(tw.Actor):\n relevant_to = tw.Relevancy.OWNER": r"A\.relevant_to has no effect",
    "class G(tw.Game):\n async def on_tick(self, dt): ...": r"G\.on_tick cannot be async",
    "class G(tw.Game):\n def load_map(self, name): ...": "@classmethod",
    "class G(tw.Game):\n @tw.rpc.server\n def go(self) -> None: ...": r"G\.go: an RPC",
    "tw.Prediction(ticking='loose')": "ticking",
}


@pytest.mark.parametrize("source", WRONG)
def test_a_wrong_declaration_fails_where_it_is_made_and_by_name(source):
    with pytest.raises(tw.DeclarationError, match=WRONG[source]):
        exec(source, {"tw": tw})


def test_postponed_annotations_work_inside_a_function():
    source = """
from __future__ import annotations
def make():
    class Stats(tw.Struct):
        speed: int = 0
    class Unit(tw.Actor):
        stats: Stats = Stats()
        friend: Unit | None = None
    return Unit, Stats
"""
    exec(source, namespace := {"tw": tw})
    unit, stats = namespace["make"]()
    sim = Simulation(game_of(unit))
    sim.server.world.spawn(unit(stats=stats(speed=3)))
    assert sim.connect().world.one(unit).stats.speed == 3


def test_misuse_says_what_to_do():
    with pytest.raises(tw.UsageError, match=r"write Arena\(\)"):
        tw.Server(Arena)
    with pytest.raises(tw.UsageError, match="pass the class Arena"):
        tw.Client(Arena(), "udp://127.0.0.1:1")
    with pytest.raises(tw.UsageError, match="on_start"):
        _ = Arena().world
    sim = Simulation(game_of())
    with pytest.raises(tw.FieldTypeError, match=r"Ship is not in the actors=\[\.\.\.\]"):
        sim.server.world.spawn(Ship())
    with pytest.raises(tw.FieldTypeError, match="simulate"):
        sim.connect().controls = "left"


def test_a_cycle_of_parents_is_refused():
    world = Simulation(game_of(Ship)).server.world
    top = world.spawn(Ship())
    with pytest.raises(tw.ConfigError, match="cycle: <Ship 1> -> <Ship 2> -> <Ship 1>"):
        top.net.parent = world.spawn(Ship(), parent=top)


@pytest.mark.tools
@pytest.mark.parametrize(
    "checker",
    [["mypy", "--strict", "--cache-dir", "cache"], ["pyright", "--pythonpath", sys.executable]],
    ids=lambda c: c[0],
)
def test_the_examples_pass_strict_type_checking(checker, tmp_path):
    examples = sorted(map(str, (Path(__file__).parents[2] / "examples").glob("*.py")))
    assert len(examples) >= 3
    for example in examples:
        (tmp_path / Path(example).name).write_text(Path(example).read_text(encoding="utf-8"), encoding="utf-8")
    (tmp_path / "pyrightconfig.json").write_text('{"typeCheckingMode": "strict"}')
    result = subprocess.run([sys.executable, "-m", *checker, "."], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
