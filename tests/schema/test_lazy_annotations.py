"""From Python 3.14, an annotation may name a class that comes later, without quotes."""

# ruff: noqa: F821
import sys

import pytest

import tickwire as tw
from tickwire.hosting import Config, host
from tickwire.testing import Simulation

# Not skipped, since nothing is missing: on an older Python, these programs are wrong.
__test__ = sys.version_info >= (3, 14)


def test_the_methods_of_an_actor_name_its_own_class():
    heard = []

    class Controls(tw.Input):
        push: bool = False

    class Ship(tw.Actor):
        target: Ship | None = None

        @tw.on_change("target")
        def retarget(self, old: Ship | None) -> None:
            heard.append((old, self.target.id))

        @tw.rpc.server
        def aim(self, other: Ship) -> None:
            self.target = other

        def simulate(self: Ship, controls: Controls, dt: float) -> None: ...

    class Sea(tw.Game, actors=[Ship]):
        def on_join(self, player):
            self.world.spawn(Ship(), owner=player)

    with Simulation(Sea()) as sim:
        ada = sim.connect("ada")
        sim.run(seconds=1)
        (ship,) = ada.world.all(Ship)
        ship.aim(ship)
        sim.run(seconds=1)
        assert heard == [(None, ship.id)]


def test_handlers_and_games_name_what_only_a_type_checker_imports():
    heard = []

    class Chat(tw.Message):
        text: str

    class Lamp(tw.Actor):
        is_lit: bool = False

    class Room(tw.Game, actors=[Lamp], messages=[Chat]):
        def __init__(self, database: Database | None = None) -> None: ...

        def on_start(self):
            self.lamp = self.world.spawn(Lamp())

        @tw.on_message(Chat)
        def chat(self: Room, player: Guest, message: Chat) -> None:
            self.lamp.is_lit = message.text == "light"

    def show(lamp: Sprite, old: bool) -> None:
        heard.append((old, lamp.is_lit))

    with Simulation(Room()) as sim:
        ada = sim.connect("ada")
        ada.on_change(Lamp, "is_lit", show)
        sim.run(seconds=1)
        ada.send(Chat(text="light"))
        sim.run(seconds=1)
    assert heard == [(False, True)]
    for matches in (None, 2):
        host(Room, Config(listen="udp://127.0.0.1:0", matches=matches)).close()


def test_a_later_class_is_joined_to_one_that_exists():
    class Leaf(tw.Struct):
        size: int = 0

    class Tree(tw.Struct):
        branches: list[Leaf | Tree] = tw.field(default_factory=list)

    assert Tree(branches=[Leaf(size=3), Tree()]).branches[0] == Leaf(size=3)
    with pytest.raises(tw.FieldError):
        Tree(branches=[3])
