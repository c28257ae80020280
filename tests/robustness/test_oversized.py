"""What is over a limit by its length is refused before it is walked or copied."""

import itertools
import operator
import tracemalloc

import pytest

import tickwire as tw
from tickwire.testing import Simulation

MIB = 1 << 20
LIMITS = tw.Limits(collection_items=100, reliable_to_server_bytes=MIB, reliable_to_client_bytes=MIB)


class Unchecked:
    """Any number of them can be counted, but none may be looked at."""

    def __index__(self):
        raise AssertionError("an item was checked")


class Pouch(tw.Struct):
    coins: list[int] = tw.field(default_factory=list)


class Parcel(tw.Message):
    numbers: list[int] = tw.field(default_factory=list)
    pouches: list[Pouch] = tw.field(default_factory=list)
    blob: bytes = b""
    text: str = ""


class Bag(tw.Actor):
    items: list[int] = tw.field(default_factory=list)
    few: list[int] = tw.field(default_factory=list, max_length=3)
    rows: list[list[int]] = tw.field(default_factory=list)
    counts: dict[int, int] = tw.field(default_factory=dict)
    tags: set[int] = tw.field(default_factory=set)
    blob: bytes = b""
    text: str = ""

    @tw.rpc.server
    def up(self, numbers: list[int], blob: bytes = b"") -> None: ...

    @tw.rpc.multicast(reliable=False)
    def down(self, numbers: list[int], text: str = "") -> None: ...


class Post(tw.Game, actors=[Bag], messages=[Parcel]):
    def on_join(self, player):
        self.bag = self.world.spawn(Bag(items=[1]), owner=player)


@pytest.fixture
def sim():
    sim = Simulation(Post(), limits=LIMITS)
    sim.connect()
    return sim


def stuffed(numbers, nested=False):
    parcel = Parcel(pouches=[Pouch()])
    (parcel.pouches[0].coins if nested else parcel.numbers).extend(numbers)
    return parcel


WITH_ITEMS = {
    "send": lambda sim, bag, many: sim.clients[0].send(stuffed(many)),
    "send nested": lambda sim, bag, many: sim.clients[0].send(stuffed(many, nested=True)),
    "broadcast": lambda sim, bag, many: sim.server.world.broadcast(stuffed(many), reliable=False),
    "server rpc": lambda sim, bag, many: sim.clients[0].world.mine(Bag).up(many),
    "multicast": lambda sim, bag, many: bag.down(numbers=many),
    "assign": lambda sim, bag, many: setattr(bag, "items", many),
    "assign nested": lambda sim, bag, many: setattr(bag, "rows", [many]),
    "append nested": lambda sim, bag, many: bag.rows.append(many),
    "extend": lambda sim, bag, many: bag.items.extend(many),
    "extend without end": lambda sim, bag, many: bag.items.extend(itertools.cycle(many)),
    "slice": lambda sim, bag, many: operator.setitem(bag.items, slice(0, 0), many),
    "repeat": lambda sim, bag, many: operator.imul(bag.items, 2**50),
    "dict": lambda sim, bag, many: bag.counts.update(dict.fromkeys(many, 1)),
    "pairs without end": lambda sim, bag, many: bag.counts.update(enumerate(itertools.cycle(many))),
    "set": lambda sim, bag, many: bag.tags.update(many),
    "symmetric difference": lambda sim, bag, many: operator.ixor(bag.tags, set(many)),
}


@pytest.mark.parametrize("act", WITH_ITEMS.values(), ids=WITH_ITEMS)
def test_too_many_items_are_refused_before_one_is_checked(sim, act):
    with pytest.raises(tw.LimitError, match="over the limit"):
        act(sim, sim.game.bag, [Unchecked() for _ in range(70_000)])
    sim.run(ticks=3)
    assert sim.game.bag.items == [1] and sim.clients[0].connected
    sim.assert_converged()


def test_max_length_is_judged_first_too(sim):
    many = [Unchecked()] * 4
    for act in (lambda: Bag(few=many), lambda: sim.game.bag.few.extend(many)):
        with pytest.raises(tw.FieldError, match="length 4, above its max_length"):
            act()


def test_many_repeats_of_few_items_are_within_the_limit(sim):
    bag = sim.game.bag
    bag.tags.update([1, 2, 3] * 1000)
    bag.counts.update((n % 2, n) for n in range(1000))
    assert (bag.tags, bag.counts) == ({1, 2, 3}, {0: 998, 1: 999})


WITH_BYTES = {
    "send bytes": (bytes, lambda sim, bag, big: sim.clients[0].send(Parcel(blob=big))),
    "send text": (str, lambda sim, bag, big: sim.server.players[0].send(Parcel(text=big))),
    "server rpc": (bytearray, lambda sim, bag, big: sim.clients[0].world.mine(Bag).up([], big)),
    "multicast": (str, lambda sim, bag, big: bag.down([], big)),
    "bytes field": (bytearray, lambda sim, bag, big: setattr(bag, "blob", memoryview(big).cast("Q"))),
    "text field": (str, lambda sim, bag, big: setattr(bag, "text", big)),
}


@pytest.mark.parametrize(("cls", "act"), WITH_BYTES.values(), ids=WITH_BYTES)
def test_too_many_bytes_are_refused_without_a_copy(sim, cls, act):
    big = "x" * 8 * MIB if cls is str else cls(8 * MIB)
    tracemalloc.start()
    try:
        with pytest.raises(tw.LimitError, match="over the limit"):
            act(sim, sim.game.bag, big)
        assert tracemalloc.get_traced_memory()[1] < MIB
    finally:
        tracemalloc.stop()
