"""What a client is told when its declarations are not the server's."""

import enum
from typing import Literal, NamedTuple

import pytest

import tickwire as tw
from tickwire.schema import first_difference
from tickwire.testing import Simulation

FACTORY = " (or a default_factory)"


class Team(enum.Enum):
    RED = "red"
    BLUE = "blue"
    GREEN = "green"


class Perk(enum.Flag):
    FAST = 1
    TOUGH = 4


class Sword(tw.Struct):
    weight: float = tw.field(default=1.5, step=0.5)
    team: Team = Team.BLUE


class Shield(tw.Struct):
    size: int = tw.field(min=3)


class Cell(NamedTuple):
    column: int
    row: int


class Chain(tw.Struct):
    length: float = tw.field(step=0.1)
    next: "Chain | None" = None


def game(annotation, name="value", **options):
    ship = type("Ship", (tw.Actor,), {"__annotations__": {name: annotation}, name: tw.field(**options)})
    return type("Arena", (tw.Game,), {}, actors=[ship])


def difference(server, client):
    return first_difference(server.__blueprint__.description, client.__blueprint__.description)


def test_a_refusal_shows_both_defaults():
    sim = Simulation(game(int, "health", default=150)())
    client = sim.connect(game=game(int, "health", default=100), wait=False)
    sim.run(until=lambda: client.reason)
    assert client.reason.endswith("differently: Ship.health.default is 150 on the server and 100 on the client")


@pytest.mark.parametrize(
    ("annotation", "options", "default", "written", "zero"),
    [
        (int, {"min": 5}, 150, "150", "5"),
        (int, {"max": -2}, -3, "-3", "-2"),
        (bool, {}, True, "True", "False"),
        (float, {}, 0.1 + 0.2, "0.30000000000000004", "0.0"),
        (float, {"step": 0.01}, -12.34, "-12.34", "0.0"),
        (float, {"step": 1 / 127, "min": -1, "max": 1}, 0.1, "0.1", "0.0"),
        (float, {"step": 0.5, "min": 0.2, "max": 0.9}, 0.9, "0.9", "0.2"),
        (tw.Degrees, {}, 30, "30.0", "0.0"),
        (tw.Angle, {}, 1.57, "1.57", "0.0"),
        (tw.Vec2, {"step": 0.01}, (1.5, -2), "Vec2(1.5, -2.0)", "Vec2(0.0, 0.0)"),
        (tw.Vec3, {}, (0, 9.81, 0), "Vec3(0.0, 9.81, 0.0)", "Vec3(0.0, 0.0, 0.0)"),
        (tw.Quat, {}, (0, 0.6, 0, 0.8), "Quat(0.0, 0.6, 0.0, 0.8)", "Quat(0.0, 0.0, 0.0, 1.0)"),
        (str, {}, "ada", "'ada'", "''"),
        (bytes, {}, b"ab", "b'ab'", "b''"),
        (Team, {}, Team.GREEN, "Team.GREEN", "Team.RED"),
        (Perk, {}, Perk.FAST | Perk.TOUGH, "Perk.FAST | Perk.TOUGH", "Perk(0)"),
        (Literal["duel", "blitz"], {}, "blitz", "'blitz'", "'duel'"),
        (Team | None, {}, Team.RED, "Team.RED", "None"),
        (tuple[Team, ...], {}, (Team.BLUE,), "(Team.BLUE,)", "()"),
        (tuple[Team, str], {}, (Team.BLUE, "a"), "(Team.BLUE, 'a')", "(Team.RED, '')"),
        (list[int], {}, [1, 2], "[1, 2]", "[]"),
        (frozenset[Team], {}, frozenset([Team.RED]), "{Team.RED}", "frozenset()"),
        (dict[str, Team], {}, {"ada": Team.RED}, "{'ada': Team.RED}", "{}"),
        (Cell, {}, Cell(1, 2), "Cell(column=1, row=2)", "Cell(column=0, row=0)"),
        (Sword, {}, Sword(weight=2.5), "Sword(weight=2.5, team=Team.BLUE)", "Sword(weight=1.5, team=Team.BLUE)"),
        (Shield | Sword, {}, Sword(), "Sword(weight=1.5, team=Team.BLUE)", "Shield(size=3)"),
        (
            Chain,
            {},
            Chain(length=0.3, next=Chain(length=2)),
            "Chain(length=0.3, next=Chain(length=2.0, next=None))",
            "Chain(length=0.0, next=None)",
        ),
    ],
)
def test_a_default_is_shown_as_it_was_written(annotation, options, default, written, zero):
    given, plain = game(annotation, default=default, **options), game(annotation, **options)
    assert (
        difference(given, plain) == f"Ship.value.default is {written} on the server and {zero}{FACTORY} on the client"
    )
    assert (
        difference(plain, given) == f"Ship.value.default is {zero}{FACTORY} on the server and {written} on the client"
    )
    assert difference(given, game(annotation, default=default, **options)) is None


@pytest.mark.parametrize(
    ("server", "client", "theirs", "ours"),
    [
        (int | None, int, "int | None", "int"),
        (tw.Angle, tw.Degrees, "Angle", "Degrees"),
        (list[tw.Vec2], tuple[tw.Vec3, ...], "list[Vec2]", "tuple[Vec3, ...]"),
        (tuple[int, Team], dict[str, Chain], "tuple[int, Team]", "dict[str, Chain]"),
        (Sword | Shield, Sword | Shield | Cell, "Sword | Shield", "Sword | Shield | Cell"),
        (Literal[1, "a"], tw.Player | None, "Literal[1, 'a']", "Player | None"),
    ],
)
def test_a_type_is_shown_as_it_was_written(server, client, theirs, ours):
    assert difference(game(server), game(client)) == f"Ship.value is {theirs} on the server and {ours} on the client"


def test_a_step_is_named_and_not_the_default_whose_wire_form_it_changes():
    said = difference(game(float, default=1.5), game(float, default=1.5, step=0.5))
    assert said == "Ship.value.step is not set on the server and 0.5 on the client"


def test_a_bound_that_differs_only_in_its_spelling_is_named():
    assert (
        difference(game(float, max=1), game(float, max=1.0))
        == "Ship.value.max is 1 on the server and 1.0 on the client"
    )


def test_an_enums_members_are_named_and_not_their_positions():
    fewer = enum.Enum("Team", {"RED": "red", "GREEN": "green"})
    assert difference(game(Team), game(fewer)) == (
        "Ship.value.members is ['RED', 'BLUE', 'GREEN'] on the server and ['RED', 'GREEN'] on the client"
    )


def test_a_default_inside_a_union_is_named_by_its_struct():
    def declare(size):
        return game(Sword | type("Shield", (tw.Struct,), {"__annotations__": {"size": int}, "size": size}))

    assert difference(declare(200), declare(201)) == (
        "Ship.value.items.Shield.size.default is 200 on the server and 201 on the client"
    )


def test_an_argument_of_a_call_is_shown_too():
    def declare(usual):
        class Ship(tw.Actor):
            @tw.rpc.server
            def join(self, team: Team = usual) -> None: ...

        return type("Arena", (tw.Game,), {}, actors=[Ship])

    said = difference(declare(Team.BLUE), declare(Team.GREEN))
    assert said.endswith("join.arguments.team.default is Team.BLUE on the server and Team.GREEN on the client")


@pytest.mark.parametrize("name", ["default", "type"])
def test_a_field_may_have_the_name_of_a_part_of_the_description(name):
    said = difference(game(int, name, default=150), game(int, name, default=7))
    assert said == f"Ship.{name}.default is 150 on the server and 7 on the client"


def test_long_defaults_are_cut_to_where_they_differ():
    said = difference(*(game(str, default=f"{'a' * 500} {word} {'z' * 500}") for word in ("left", "right")))
    assert " left " in said and " right " in said and len(said) < 256


@pytest.mark.parametrize("default", ["zz", "", "c1", "a161", "9100", "cb7ff8000000000000", 7, ["00"]])
def test_a_default_that_no_server_would_describe_is_still_a_difference(default):
    ours = {"type": "float", "step": 0.5, "default": "03"}
    said = first_difference({"speed": ours | {"default": default}}, {"speed": ours})
    assert said == "speed.default is unreadable on the server and 1.5 on the client"


@pytest.mark.parametrize("theirs", [None, [], {"type": "list"}, {"type": "choice", "items": [1]}, {"type": 1}, {1: 2}])
def test_a_type_that_no_server_would_describe_is_still_a_difference(theirs):
    assert first_difference({"speed": theirs}, {"speed": {"type": "float"}}).startswith("speed")
