"""What a state may hold, and that snapshots keep it and reports name it."""

from __future__ import annotations

import copy
import enum
import random
from collections import deque
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pytest

import tickwire as tw
from tests.lockstep.kit import Field, Heal, Paint, game, half, join, noise, simulate
from tickwire.lockstep import Desynced, Diverged, Lockstep, Random, SnapshotError, State, StateError, Stepper
from tickwire.testing import Simulation


class Stance(enum.Enum):
    HOLD = "hold"
    CHARGE = "charge"


class Trait(enum.Flag):
    FAST = 1
    BRAVE = 2


class Cell(NamedTuple):
    x: int
    y: int


@dataclass(frozen=True, slots=True)
class Archer:
    at: Cell
    stance: Stance = Stance.HOLD
    traits: Trait = Trait.FAST


@dataclass
class Stranger:
    age: int = 0


@dataclass
class Box(State):
    value: Any = None
    archers: dict[str, list[Archer | None]] = field(default_factory=dict)

    def step(self, tick, orders):
        pass


BOX = Lockstep(Box, commands=[Heal])
UNITS = np.dtype([("at", "<i4", (2,)), ("health", "u1")])


def serve(value):
    return Simulation(game(lambda: Box(value), Box)(), frame_rate=20)


def restored(value):
    sim = serve(value)
    return Stepper(type(sim.game), half(sim.server).snapshot())


@pytest.mark.parametrize(
    "value",
    [
        [None, True, 1, 1.0, -0.0, float("inf"), float("nan"), "é", b"\0", bytearray(b"ab"), (), [], {}],
        [2**64 - 1, 2**64, -(2**63) - 1, 7**100],
        {"z": 1, "a": 2, (1, 2): [3], Stance.HOLD: deque([1, 2], maxlen=2)},
        [np.int8(-3), np.float32(0.1), np.float64(0.1), np.bool_(True)],
        [Archer(Cell(1, 2), Stance.CHARGE, Trait.FAST | Trait.BRAVE), Trait(0), Heal(3), Random(5, 9)],
        [tw.Vec2(1, 2), tw.Vec3(1, 2, 3), tw.Quat()],
        [np.arange(12).reshape(3, 4).T, np.arange(9)[::2], np.zeros((0, 3)), np.array(5), np.array(["ab", "c"])],
        [np.array([((1, 2), 3)], UNITS), np.array([1.5, np.nan], ">f4"), np.array([1], "timedelta64[s]")],
    ],
    ids=["plain", "big", "dict", "scalars", "classes", "vectors", "arrays", "dtypes"],
)
def test_a_snapshot_keeps_values_types_and_order(value):
    assert repr(restored(value).state.value) == repr(value)


def test_a_restored_array_can_be_changed_without_touching_an_equal_one():
    first, second = restored([np.zeros(3), np.zeros(3)]).state.value
    first[0] = 1
    assert second.tolist() == [0, 0, 0]


def test_a_read_only_view_of_an_array_that_changes_is_not_taken_for_constant():
    base = np.zeros(4)
    view = base[:]
    view.flags.writeable = False
    sim = serve(view)
    before = half(sim.server).hash
    base[0] = 1
    sim.run(ticks=1)
    assert half(sim.server).hash != before


def holds_itself():
    loop = []
    loop.append(loop)
    return loop


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ({"a": [0, {1}]}, r"Box.value\['a'\]\[1\] cannot be saved: a set's order"),
        (random.Random(), "use tickwire.lockstep.Random"),
        (np.random.default_rng(), "use tickwire.lockstep.Random"),
        (Stranger(), "no annotation of the state names the class Stranger"),
        (print, "it is a builtin_function_or_method"),
        (np.array([None]), "dtype object"),
        (np.zeros(1, np.dtype([("a", "u1"), ("b", "i4")], align=True)), "padding"),
        (holds_itself(), "holds itself"),
        ("\ud800", "not valid Unicode"),
    ],
)
def test_what_cannot_be_saved_is_named(value, message):
    with pytest.raises(StateError, match=message):
        serve(value)


@pytest.mark.parametrize(
    ("right", "wrong", "text"),
    [
        (
            np.zeros((3, 4), int),
            np.eye(3, 4, 2, dtype=int),
            "value[0, 2] is 0 on the server and 1 on the client (and 1",
        ),
        (np.array([np.nan, 0.0]), np.array([np.nan, -0.0]), "value[1] is 0.0 on the server and -0.0 on"),
        (np.zeros(2, "i4"), np.zeros(3, "i8"), "value is int32 of shape (2,) on the server and int64 of shape (3,)"),
        (np.zeros(2, UNITS), np.array([((0, 0), 0), ((0, 7), 0)], UNITS), "value.at[1, 1] is 0 on the server and 7"),
        ({"a": [Archer(Cell(1, 2))]}, {"a": [Archer(Cell(1, 3))]}, "value['a'][0].at.y is 2 on the server and 3"),
        ([1, 2], [1], "value is 2 long on the server and 1 long"),
        ({1: 5}, {}, "value[1] is 5 on the server and absent"),
        ({1: 0, 2: 0}, {2: 0, 1: 0}, "value is in the order [1, 2] on the server and in the order [2, 1]"),
        (1, np.int32(1), "value is the int 1 on the server and the int32 1"),
        (b"abc", b"abd", "value[2] is 99 on the server and 100"),
        (Random(1), Random(1, 1), "value.draws is 0 on the server and 1"),
        ("a" * 999, "b" * 999, "value is 'aaa"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_report_says_what_differs(right, wrong, text):
    sim = serve(right)
    ada = join(sim)
    half(ada).state.value = copy.deepcopy(wrong)
    sim.run(ticks=6)
    (desync,) = sim.events(ada, Desynced)
    assert text in str(desync) and sim.server.stats.services["lockstep"]["desyncs"][0]["text"] == str(desync)


def test_a_client_whose_state_can_no_longer_be_saved_is_repaired():
    sim = serve(1)
    ada = join(sim)
    half(ada).state.value = {1}
    with pytest.raises(StateError):
        sim.run(ticks=5)
    for _ in range(5):
        try:
            sim.run(ticks=5)
        except StateError:
            continue
    assert half(ada).state.value == 1


def test_a_joiner_is_told_when_the_server_can_no_longer_save_its_state():
    sim = serve(1)
    half(sim.server).state.value = {1}
    sim.server.session.guard.raise_pending = lambda: None  # As on a real server, which logs and goes on.
    sim.run(ticks=2)
    ada = sim.connect("ada", wait=False)
    sim.run(until=lambda: ada.reason)
    assert "cannot save its state" in ada.reason


def test_wrong_declarations_are_named():
    class Plain(State):
        def step(self, tick, orders): ...

    @dataclass
    class Idle(State):
        pass

    @dataclass
    class Tags(Box):
        tags: dict[int, set[str]] = None

    class Forgot(Box):
        more: int = 0

    class Follow(tw.Struct):
        leader: tw.Player | None

    for make, message in [
        (lambda: Lockstep(Plain), "put @dataclass above it"),
        (lambda: Lockstep(Idle), "needs a method step"),
        (lambda: Lockstep(Tags), "Tags.tags: a set's order"),
        (lambda: Lockstep(Forgot), "Forgot needs its own @dataclass"),
        (lambda: Lockstep(Box()), "pass the class Box itself"),
        (lambda: Lockstep(Box, Heal), "commands= takes a list"),
        (lambda: Lockstep(Box, [int]), "subclass of tickwire.Struct"),
        (lambda: Lockstep(Box, [Heal], server_commands=[Heal]), "listed twice"),
        (lambda: Lockstep(Box, [Follow]), "Follow.leader: a command cannot hold an actor or player"),
        (lambda: Lockstep(Box, hash_every=0), "hash_every must be a whole number above 0"),
        (lambda: Lockstep(Box, block_wait_s=float("nan")), "block_wait_s must be a number"),
        (lambda: Lockstep(Box, min_delay_s=1), "above max_delay_s"),
    ]:
        with pytest.raises(tw.DeclarationError, match=message):
            make()


def test_a_client_with_another_state_is_turned_away():
    with pytest.raises(tw.Refused, match=r"lockstep\.state\.Field is only on the server"):
        simulate().connect(game=game(state=Box))


@pytest.fixture
def recording():
    sim = simulate()
    server, steps = half(sim.server), []
    sim.run(ticks=3)
    snapshot = server.snapshot()
    server.observers.append(steps.append)
    server.issue(Heal(4, 9))
    server.issue(Paint(noise(50_000)))
    sim.run(ticks=20)
    return sim, snapshot, steps


def test_a_recording_plays_back_with_no_network(recording):
    sim, snapshot, steps = recording
    play = Stepper(type(sim.game), snapshot)
    orders = [order for step in steps for order in play.advance(step.data).orders]
    assert orders == [(0, Heal(4, 9)), (0, Paint(noise(50_000)))]
    assert (play.tick, play.hash) == (23, half(sim.server).hash)
    assert np.array_equal(play.state.units.position, half(sim.server).state.units.position)


def test_a_stepper_refuses_a_wrong_step_and_notices_changed_rules(recording, monkeypatch):
    sim, snapshot, steps = recording
    play = Stepper(type(sim.game), snapshot)
    for data, message in ((steps[1].data, "the next tick is 4"), (b"\xc1", "damaged")):
        with pytest.raises(SnapshotError, match=message):
            play.advance(data)
    monkeypatch.setattr(Field, "step", lambda *_: None)
    with pytest.raises(Diverged, match="tick 4"):
        play.advance(steps[0].data)


def test_a_damaged_or_foreign_snapshot_is_a_clear_error(recording):
    sim, snapshot, _ = recording
    flipped = [snapshot[:at] + bytes([snapshot[at] ^ 1]) + snapshot[at + 1 :] for at in range(0, len(snapshot), 7)]
    for data in (b"", snapshot[:-1], snapshot + b"\0", snapshot[:30], *flipped):
        with pytest.raises(SnapshotError, match=r"damaged|not a lockstep snapshot"):
            Stepper(type(sim.game), data)
    with pytest.raises(SnapshotError, match="another version of the game: Field had"):
        Stepper(BOX, snapshot)
