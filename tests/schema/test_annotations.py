"""What a Python programmer writes in an annotation works, or is refused with the fix."""

import collections
import dataclasses
import enum
import sys
import typing
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import InitVar, dataclass
from typing import Annotated, Any, Final, Literal, NamedTuple, NewType, TypedDict, TypeVar

import numpy as np
import pygame
import pytest
from typing_extensions import TypeAliasType

import tickwire as tw
from tickwire.lockstep import Lockstep, State
from tickwire.replay import Playback, Recorder, Replay
from tickwire.testing import Simulation

T = TypeVar("T")
Gold = NewType("Gold", int)
Path = TypeAliasType("Path", "list[Cell]")
Both = TypeAliasType("Both", tuple[T, T], type_params=(T,))
Gait = TypeAliasType("Gait", Literal["walk", "run"])
Endless = TypeAliasType("Endless", list["Endless"])


class Suit(enum.Enum):
    CLUBS = "c"
    HEARTS = "h"


class Cell(NamedTuple):
    x: int
    y: Annotated[int, tw.field(max=9)] = 4


@dataclass(frozen=True, slots=True, kw_only=True)
class Stats:
    speed: float = 1.5
    home: "Cell" = Cell(1)  # noqa: RUF009
    tags: list[str] = dataclasses.field(default_factory=list)


@dataclass(frozen=True)
class Price:
    cents: int
    taxed: int = dataclasses.field(init=False)

    def __post_init__(self):
        if self.cents <= 0:
            raise ValueError("nothing is free")
        object.__setattr__(self, "cents", self.cents + 1)
        object.__setattr__(self, "taxed", self.cents * 2)
        object.__setattr__(self, "currency", "EUR")


Goods = TypeAliasType("Goods", Cell | Price | None)


def game_of(annotation):
    class Note(tw.Message):
        value: annotation

    class Box(tw.Actor):
        value: annotation

        @tw.rpc.request
        def echo(self, value: annotation) -> annotation:
            return value

    @dataclass
    class Board(State):
        last: Note | None = None

        def step(self, tick, orders):
            for _, self.last in orders:
                pass

    class Game(tw.Game, actors=[Box], messages=[Note], services=[Lockstep(Board, commands=[Note])]):
        def on_start(self):
            self.service(Lockstep).start(Board())

        def on_message(self, player, message):
            self.heard = message.value

    return Game, Box, Note


def actor_of(annotation):
    class Box(tw.Actor):
        value: annotation

    return Box


@pytest.mark.parametrize(
    ("annotation", "zero", "given", "expected"),
    [
        (Literal["idle", "run"], "idle", "run", "run"),
        (Literal[1, True, Suit.HEARTS, None], None, True, True),
        (Gait | Literal[3], "walk", np.int64(3), 3),
        (Gold, 0, Gold(5), 5),
        (NewType("Spot", Cell), Cell(0, 4), Cell(2), Cell(2, 4)),
        (Path, [], [(1, 2)], [Cell(1, 2)]),
        (Both[float], (0.0, 0.0), pygame.Vector2(1, 2), (1.0, 2.0)),
        (Goods | Stats, None, Stats(tags=["a"]), Stats(tags=["a"])),
        (dict[Cell, Stats], {}, {(1, 2): Stats(speed=2)}, {Cell(1, 2): Stats(speed=2.0)}),
        (tuple[int, int, int, int], (0, 0, 0, 0), pygame.Rect(1, 2, 3, 4), (1, 2, 3, 4)),
        (tuple[int, int], (0, 0), np.array([1, 2]), (1, 2)),
        (typing.List[typing.Optional[int]], [], collections.deque([1, None]), [1, None]),  # noqa: UP006, UP045
        (Sequence[int], [], {"a": 1}.values(), [1]),
        (Mapping[str, Final[int]], {}, {"a": 1}, {"a": 1}),
    ],
    ids=str,
)
def test_it_travels_every_way(annotation, zero, given, expected):
    game, box, note = game_of(annotation)
    sim = Simulation(game())
    client = sim.connect()
    actor = sim.server.world.spawn(box(), owner=sim.server.world.players[0])
    sim.run(ticks=5)
    seen = client.world.one(box)
    assert repr(seen.value) == repr(zero)
    actor.value, reply = given, seen.echo(given)
    client.send(note(given))
    client.service(Lockstep).issue(note(given))
    sim.run(ticks=20)
    arrived = actor.value, seen.value, reply.result(), sim.game.heard, client.service(Lockstep).state.last.value
    assert [repr(value) for value in arrived] == [repr(expected)] * 5
    sim.assert_converged()


@pytest.mark.parametrize(
    ("annotation", "value", "complaint"),
    [
        (Gait, "fly", r"Box\.value must be one of \['walk', 'run'\], not 'fly'"),
        (Literal[0, 1], True, "must be one of"),
        (Gait, [], "must be one of"),
        (Cell, Cell(1, 10), r"Cell\.y is 10, above its max"),
        (Cell, (1, 2, 3), "must be a Cell"),
        (Stats, Stats(speed="fast"), r"Stats\.speed must be a number"),
        (tuple[int, int], pygame.Rect(1, 2, 3, 4), "a tuple of 2 values"),
        (tuple[str, str], "ab", "a tuple of 2 values"),
        (tuple[int, int], {0: 1, 1: 2}, "a tuple of 2 values"),
        (Set[int], 5, "must be a set"),
    ],
)
def test_a_wrong_value_is_named(annotation, value, complaint):
    with pytest.raises(tw.FieldError, match=complaint):
        actor_of(annotation)(value=value)


@dataclass
class Loose:
    x: int


@dataclass(frozen=True)
class Seeded:
    seed: InitVar[int]


@dataclass(frozen=True)
class Bounded:
    x: int = tw.field(min=0)


class Row(TypedDict):
    x: int


@pytest.mark.parametrize(
    ("annotation", "complaint"),
    [
        (Loose, r"Box\.value: .* write @dataclass\(frozen=True\)"),
        (Seeded, r"Seeded\.seed: an InitVar"),
        (Bounded, r"Bounded\.x: .*Annotated"),
        (collections.namedtuple("Old", "x"), r"Old\.x has no type; use typing\.NamedTuple"),
        (Row, "Row cannot be sent; make it a Struct"),
        (collections.deque[int], "deque cannot be sent; use a list"),
        (collections.defaultdict[str, int], "defaultdict cannot be sent; use a dict"),
        (Iterable[int], "Iterable cannot be sent; use a list"),
        (Callable[[], None], "Callable cannot be sent; send an enum"),
        (list, r"say what the list holds, as in list\[int\]"),
        (typing.Mapping, "say what the Mapping holds"),
        (Any, "Any cannot be sent; name the type"),
        (Final, r"write Final\[int\]"),
        (T, "in place of the TypeVar"),
        (pygame.Vector2, r"Vector2 cannot be sent; use tickwire\.Vec2"),
        (pygame.Rect, r"use tuple\[int, int, int, int\]"),
        (np.ndarray, "ndarray cannot be sent; use a list"),
        (np.float64, "float64 cannot be sent; .*float"),
        (int | float, "write float"),
        (int | str, "a Struct of its own"),
        (Literal[b"x"], "a Literal can hold"),
        (Endless, "holds itself, which only a class can"),
        (tw.Struct, "Struct is abstract"),
    ],
    ids=str,
)
def test_it_is_refused_with_the_fix(annotation, complaint):
    with pytest.raises(tw.DeclarationError, match=complaint):
        actor_of(annotation)


def test_options_reach_through_a_new_type_and_an_alias():
    class Purse(tw.Struct):
        gold: Both[Gold] = tw.field(max=10, clamp=True)

    assert Purse((3, 99)).gold == (3, 10)


def test_an_alias_may_name_a_struct_that_comes_later():
    names = {"tw": tw, "TypeAliasType": TypeAliasType, "__name__": "shapes"}
    backported = "Shape = TypeAliasType('Shape', 'Group | Dot')"
    exec("type Shape = Group | Dot" if sys.version_info >= (3, 12) else backported, names)
    exec("class Group(tw.Struct): of: list[Shape]\nclass Dot(tw.Struct): ...", names)
    assert names["Group"]([names["Dot"]()]).of == [names["Dot"]()]


def test_a_list_in_a_dataclass_is_edited_in_place():
    game, box, _ = game_of(Stats)
    sim = Simulation(game())
    client, actor = sim.connect(), sim.server.world.spawn(box())
    sim.run(ticks=3)
    actor.value.tags.append("swift")
    sim.run(ticks=3)
    assert client.world.one(box).value == Stats(tags=["swift"])


def test_post_init_changes_fields_once_and_guards_the_server():
    game, box, note = game_of(Price)
    sim = Simulation(game())
    client, actor = sim.connect(), sim.server.world.spawn(box())
    sim.run(ticks=3)
    assert client.world.one(box).value.cents == 0  # A zero that it would refuse costs nobody their connection.
    actor.value = Price(10)
    sim.run(ticks=3)
    assert vars(client.world.one(box).value) == {"cents": 11, "taxed": 22, "currency": "EUR"}
    forged = Price(1)
    object.__setattr__(forged, "cents", -5)
    client.send(note(forged))
    sim.run(seconds=1)
    assert "Price.__post_init__" in str(sim.events(client, tw.Disconnected)[0].reason)
    assert not hasattr(sim.game, "heard")


@pytest.mark.parametrize(
    ("old", "value", "exported", "new", "expected"),
    [
        (Gait, "run", "run", Literal["run", "fly", "walk"], "run"),
        (Gait, "run", "run", str, "run"),
        (str, "run", "run", Gait, "run"),
        (Literal["CLUBS", "HEARTS"], "HEARTS", "HEARTS", Suit, Suit.HEARTS),
        (tuple[int, int], (1, 2), [1, 2], Cell, Cell(1, 2)),
    ],
)
def test_a_replay_follows_a_change_of_annotation(old, value, exported, new, expected, tmp_path):
    before, after = actor_of(old), actor_of(new)

    class First(tw.Game, actors=[before]): ...

    class Second(tw.Game, actors=[after]): ...

    with Simulation(First(), services=[Recorder(tmp_path / "box.replay")]) as sim:
        sim.server.world.spawn(before(value=value))
        sim.run(ticks=10)
    with Replay(tmp_path / "box.replay") as replay:
        assert next(r["values"]["value"] for r in replay.records() if "value" in r["values"]) == exported
    with Playback(Second, tmp_path / "box.replay") as playback:
        playback.advance(1)
        assert repr(playback.world.one(after).value) == repr(expected)
