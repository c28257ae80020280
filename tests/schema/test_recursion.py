"""Structs that hold themselves, or each other."""

import json
from dataclasses import dataclass
from typing import NamedTuple, Optional, Self

import pytest

import tickwire as tw
from tickwire.lockstep import Lockstep, State
from tickwire.replay import Playback, Recorder, Replay
from tickwire.schema import RecordKind, first_difference
from tickwire.testing import Simulation


class Item(tw.Struct):
    name: str
    contents: list["Item"] = tw.field(default_factory=list)


class Node(tw.Struct):
    next: "Node | None" = None


class Sum(tw.Struct):
    left: "Term"
    right: "Term"


class Number(tw.Struct):
    value: int = 7


Term = Sum | Number


class Room(tw.Struct):
    doors: dict[str, "Door"] = tw.field(default_factory=dict)
    guard: "Hero | None" = None


class Door(tw.Struct):
    to: Room = tw.field(default_factory=Room)


class Pair(NamedTuple):
    head: int
    tail: Optional["Pair"] = None


@dataclass(frozen=True)
class Twig:
    twigs: tuple[Self, ...] = ()


class Letter(tw.Message):
    node: Node


class Steer(tw.Input):
    node: Node


class Hero(tw.Actor):
    bag: list[Item]
    node: Node
    term: Term
    room: Room
    pair: Pair
    twig: Twig

    def simulate(self, controls: Steer, dt: float) -> None:
        self.world.game.heard.append(controls.node) if self.world.is_server else None

    @tw.rpc.request
    def echo(self, node: Node) -> Node:
        return node


@dataclass
class Board(State):
    node: Node | None = None

    def step(self, tick, orders):
        for _, command in orders:
            self.node = command


class Quest(tw.Game, actors=[Hero], messages=[Letter], services=[Lockstep(Board, commands=[Node])]):
    def on_start(self):
        self.heard = []
        self.service(Lockstep).start(Board())

    def on_join(self, player):
        self.world.spawn(Hero(), owner=player)

    def on_message(self, player, message):
        self.heard.append(message.node)


def chain(length):
    node = None
    for _ in range(length):
        node = Node(node)
    return node


def quest(*services, **limits):
    sim = Simulation(Quest(), services=services, limits=tw.Limits(**limits))
    client = sim.connect()
    sim.run(ticks=5)
    return sim, client, sim.server.world.one(Hero)


def fill(hero):
    hero.bag = [Item("sack", [Item("purse", [Item("gem")])])]
    hero.node = chain(3)
    hero.term = Sum(Number(1), Sum(Number(2), Number(3)))
    hero.room = Room({"north": Door(Room(guard=hero))})
    hero.pair = (1, (2, None))
    hero.twig = Twig((Twig(), Twig((Twig(),))))


def test_every_way_of_holding_itself_reaches_a_client():
    sim, client, hero = quest()
    seen = client.world.one(Hero)
    assert (seen.term, seen.node, seen.pair) == (Number(7), Node(None), Pair(0, None))
    fill(hero)
    sim.run(ticks=3)
    hero.bag[0].contents[0].contents.append(Item("key"))
    sim.run(ticks=3)
    assert seen.bag == [Item("sack", [Item("purse", [Item("gem"), Item("key")])])]
    assert seen.term == Sum(Number(1), Sum(Number(2), Number(3)))
    assert seen.room.doors["north"].to.guard is seen
    assert (seen.node, seen.pair.tail.head, seen.twig) == (chain(3), 2, Twig((Twig(), Twig((Twig(),)))))
    sim.assert_converged()


def test_they_travel_from_a_client_up_to_the_limit():
    sim, client, _ = quest(nesting=6)
    reply = client.world.one(Hero).echo(chain(6))
    client.send(Letter(chain(5)))
    client.controls = Steer(chain(4))
    client.service(Lockstep).issue(chain(6))
    sim.run(seconds=1)
    assert reply.result() == client.service(Lockstep).state.node == chain(6)
    assert {chain(5), chain(4)} <= set(sim.game.heard)


SENDERS = {
    "call": lambda client, node: client.world.one(Hero).echo(node),
    "message": lambda client, node: client.send(Letter(node)),
    "input": lambda client, node: setattr(client, "controls", Steer(node)),
    "command": lambda client, node: client.service(Lockstep).issue(node),
}


@pytest.mark.parametrize("send", SENDERS.values(), ids=SENDERS)
def test_a_value_that_is_too_deep_is_refused_by_the_sender_and_by_the_server(send, monkeypatch):
    sim, client, _ = quest(nesting=6)
    for length in 7, 5000:
        with pytest.raises(tw.LimitError, match="nesting=6"):
            send(client, chain(length))
    with monkeypatch.context() as patch:  # As a client that does not check would.
        patch.setattr(RecordKind, "measure", lambda *arguments: None)
        send(client, chain(7))
    sim.run(seconds=1)
    (closed,) = sim.events(client, tw.Disconnected)
    assert "protocol error" in str(closed.reason)
    assert "nesting=6" in str(closed.reason)


def test_an_assignment_that_is_too_deep_changes_nothing():
    sim, _, hero = quest()
    hero.node = chain(32)
    for length in 33, 5000:
        with pytest.raises(tw.LimitError, match=r"Node\.next is nested too deeply, over the limit nesting=32"):
            hero.node = chain(length)
        with pytest.raises(tw.LimitError):
            sim.server.world.spawn(Hero(node=chain(length)))
    assert hero.node == chain(32)


def test_an_edit_counts_the_levels_around_it():
    sim, client, hero = quest(nesting=6)
    hero.bag = [Item("a", [Item("b")])]
    hero.bag[0].contents[0].contents.append(Item("c"))
    with pytest.raises(tw.LimitError, match="nesting=6"):
        hero.bag[0].contents[0].contents[0].contents.append(Item("d"))
    sim.run(ticks=3)
    assert client.world.one(Hero).bag == [Item("a", [Item("b", [Item("c")])])]


def test_no_limit_and_no_cycle_overflows_the_stack():
    sim, client, hero = quest(nesting=10**6)
    term = Number()
    for _ in range(64):
        term = Sum(term, Number())
    hero.term = term
    sim.run(ticks=3)
    assert client.world.one(Hero).term == term
    item = Item("ouroboros")
    item.contents.append(item)
    for attempt in (lambda: setattr(hero, "term", Sum(term, term)), lambda: Hero(bag=[item]), lambda: Item("", [item])):
        with pytest.raises(tw.LimitError, match="over 64"):
            attempt()
    wire = None
    for _ in range(5000):
        wire = [wire]
    with pytest.raises(tw.FieldError, match="over 64"):
        Node.__kind__.from_wire(wire)


@pytest.mark.parametrize("annotation", ["Knot", "tuple[int, Knot]", "Knot | Loop", "Loop"])
def test_a_struct_with_no_way_to_end_is_refused(annotation):
    with pytest.raises(tw.DeclarationError, match=r"(Knot\.inner|Loop\.knot) always holds a .*\| None"):

        class Loop(tw.Struct):
            knot: "Knot"

        class Knot(tw.Struct):
            inner: annotation

        Knot()


def test_structs_in_a_function_find_each_other_after_it_returns():
    def declare():
        class Branch(tw.Struct):
            leaf: "Leaf | None" = None
            leaves: list["Leaf"] = ()

        bare = Branch()

        class Leaf(Branch):
            stem: Branch = bare

        return Branch, Leaf

    branch, leaf = declare()
    assert branch(leaves=[leaf(leaf())]).leaves[0].leaf.stem == branch(None, [])
    with pytest.raises(tw.FieldTypeError, match="must be a Leaf"):
        branch(branch())


def test_a_recursive_struct_is_a_key_only_if_it_cannot_change():
    class Set(tw.Struct):
        members: frozenset["Set"]

    assert Set({Set()}).members == {Set()}
    with pytest.raises(tw.DeclarationError, match="a Bad can change"):

        class Bad(tw.Struct):
            members: set["Bad"]


def test_many_structs_that_all_hold_each_other_have_a_small_description():
    source = "".join(f"class S{n}(tw.Struct):\n parts: list['Any']\n" for n in range(12))
    names = {"tw": tw, "__name__": "grammar"}
    exec(source + "Any = " + " | ".join(f"S{n}" for n in range(12)), names)
    assert len(json.dumps(names["S0"].__kind__.describe())) < 10_000


def test_a_difference_inside_a_cycle_is_named():
    def describe(most):
        class Hall(tw.Struct):
            gates: list["Gate"]

        class Gate(tw.Struct):
            hall: Hall
            width: int = tw.field(max=most)

        return Hall.__kind__.describe()

    assert first_difference(describe(1), describe(1)) is None
    assert "width.max is 1 on the server and 2" in first_difference(describe(1), describe(2))


def test_a_replay_exports_them_and_plays_in_a_changed_game(tmp_path):
    sim, _, hero = quest(Recorder(tmp_path / "quest.replay"))
    fill(hero)
    with sim:
        sim.run(ticks=10)
    with Replay(tmp_path / "quest.replay") as replay:
        values = {name: value for record in replay.records() for name, value in record["values"].items()}
    assert values["node"] == {"next": {"next": {"next": None}}}
    assert values["term"]["Sum"]["right"]["Sum"]["left"] == {"Number": {"value": 2}}
    assert values["room"]["doors"]["north"]["to"]["guard"] == hero.id

    @dataclass(frozen=True)
    class Item:
        contents: tuple["Item", ...]
        weight: int = 3
        name: str = ""

    class Hero(tw.Actor):
        bag: list[Item]

    class Sequel(tw.Game, actors=[Hero]): ...

    with Playback(Sequel, tmp_path / "quest.replay") as playback:
        playback.advance(10)
        assert playback.world.one(Hero).bag == [Item((Item((Item((), 3, "gem"),), 3, "purse"),), 3, "sack")]
