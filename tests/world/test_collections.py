"""Collections in fields act as Python's do, and every edit reaches the clients."""

import copy
import heapq
import random
from collections import OrderedDict

import pytest

import tickwire as tw
from tests.arena import LOSSY
from tickwire.testing import Simulation


class Sack(tw.Struct):
    things: list[int] = tw.field(default_factory=list)


class Chest(tw.Actor):
    numbers: list[int] = tw.field(default_factory=list, min=0)
    others: list[int] = tw.field(default_factory=list)
    rows: list[list[int]] = tw.field(default_factory=list)
    tiles: dict[int, int] = tw.field(default_factory=dict)
    bags: dict[int, list[int]] = tw.field(default_factory=dict)
    tags: set[int] = tw.field(default_factory=set)
    sacks: list[Sack] = tw.field(default_factory=list)
    spare: list[int] | None = None
    path: list[tw.Vec2] = tw.field(default_factory=list)


class Watchful(Chest):
    def on_spawn(self):
        self.heard = []

    @tw.on_change("tiles")
    def note(self, old):
        self.heard.append((old[0], self.tiles[0]))


class Attic(tw.Game, actors=[Chest, Watchful]):
    pass


def start(chest=None, **options):
    sim = Simulation(Attic(), frame_rate=30, **options)
    client, chest = sim.connect(), sim.server.world.spawn(chest or Chest())
    sim.run(until=lambda: client.world.all(Chest))
    return sim, chest, client.world.one(Chest)


SIZES = pytest.mark.parametrize("size", [3, 700])


@SIZES
@pytest.mark.parametrize("where", ["numbers", "rows", "bags", "sacks", "spare"])
@pytest.mark.parametrize("is_held", [False, True])
def test_heapq_works_wherever_the_list_is(size, where, is_held):
    plain = list(range(size))
    sim, chest, seen = start(
        Chest(numbers=plain[:], rows=[plain[:]], bags={0: plain[:]}, sacks=[Sack(plain)], spare=plain[:])
    )

    def heap_of(chest):
        value = getattr(chest, where)
        return value[0].things if where == "sacks" else value[0] if where in ("rows", "bags") else value

    held = heap_of(chest) if is_held else None
    for edit in lambda h: heapq.heappush(h, 1), lambda h: heapq.heapreplace(h, 9999), heapq.heappop:
        edit(plain)
        edit(held or heap_of(chest))
        sim.run(ticks=2)
        assert heap_of(seen) == plain


@SIZES
def test_edits_through_the_base_classes_arrive(size):
    sim, chest, seen = start(Chest(tiles=dict.fromkeys(range(size), 0), tags=set(range(size))))
    dict.__setitem__(chest.tiles, 1, 7)
    set.discard(chest.tags, 1)
    set.add(chest.tags, -1)
    sim.run(ticks=5)
    assert (seen.tiles[1], 1 in seen.tags, -1 in seen.tags) == (7, False, True)


def test_an_inner_list_that_is_held_among_many_actors_is_found_in_its_turn():
    sim, chest, seen = start(Chest(rows=[[2]]))
    sim.server.world.spawn_many(Chest, 100)
    row = chest.rows[0]
    sim.run(ticks=20)
    heapq.heappush(row, 1)
    sim.run(ticks=20)
    assert seen.rows == [[1, 2]]


def test_a_field_holds_the_very_list_that_it_was_given():
    sim, chest, seen = start()
    mine = chest.numbers = []
    pouch = chest.bags[0] = []
    for number in range(3):
        mine.append(number)
        pouch.append(number)
        chest.numbers.append(9)
        assert chest.numbers is mine and chest.bags[0] is pouch
        sim.run(ticks=2)
        assert (seen.numbers, seen.bags) == (mine, {0: pouch})


def test_a_list_that_is_let_go_is_checked_at_the_line_again():
    sim, chest, _ = start()
    mine = chest.numbers = [1]
    sim.run(ticks=2)
    del mine
    sim.run(ticks=2)
    with pytest.raises(tw.FieldError, match=r"Chest\.numbers"):
        chest.numbers.append(-1)


def test_a_list_may_be_shared_and_moved_between_actors():
    sim, chest, seen = start(Chest(rows=[[1], [2]]))
    other = sim.server.world.spawn(Chest())
    other.numbers = chest.numbers
    other.rows.append(row := chest.rows.pop())
    sim.run(ticks=2)
    other.numbers.append(5)
    row.append(3)
    sim.run(ticks=2)
    sim.assert_converged()
    assert (seen.numbers, seen.rows, seen.world.get(other.id).rows) == ([5], [[1]], [[2, 3]])
    sim.server.world.despawn(other)
    chest.numbers.append(6)
    sim.run(ticks=2)
    assert seen.numbers == [5, 6]


@SIZES
def test_a_wrong_item_that_nothing_could_check_is_reported_and_not_sent(size):
    sim, chest, seen = start(Chest(numbers=[0] * size))
    heapq.heappush(chest.numbers, -1)
    with pytest.raises(tw.FieldError, match=r"Chest\.numbers is -1"):
        sim.run(ticks=1)
    assert seen.numbers == [0] * size
    chest.numbers[0] = 4
    sim.run(ticks=2)
    assert seen.numbers == [4] + [0] * size


@pytest.mark.parametrize(
    ("field", "given", "edit"),
    [
        ("path", lambda: [(1, 2)], lambda path: path.append((3, 4))),
        ("tiles", OrderedDict, lambda tiles: tiles.setdefault(5, 0)),
    ],
)
def test_changing_what_had_to_be_converted_is_an_error(field, given, edit):
    sim, chest, _ = start()
    setattr(chest, field, original := given())
    sim.run(ticks=5)
    edit(original)
    with pytest.raises(tw.UsageError, match=rf"Chest\.{field}, which holds a converted copy"):
        sim.run(ticks=1)


def test_the_server_copies_a_clients_list():
    sim, chest, seen = start(Chest(numbers=[1]))
    chest.others = seen.numbers
    chest.others.append(2)
    sim.run(ticks=2)
    assert (seen.numbers, seen.others) == ([1], [1, 2])


def test_one_value_for_many_actors_is_a_value_for_each():
    sim, *_ = start()
    a, b = sim.server.world.spawn_many(Chest, 2, tiles={1: 1})
    a.tiles[2] = 2
    assert b.tiles == {1: 1}


def test_what_a_client_has_kept_of_a_large_collection_stays_as_it_was():
    sim, chest, seen = start(Watchful(tiles=dict.fromkeys(range(500), 0), numbers=[0] * 500))
    before = seen.numbers
    for value in (1, 2):
        chest.tiles[0] = chest.numbers[0] = value
        sim.run(ticks=2)
    assert (before[0], seen.numbers[0], seen.heard) == (0, 2, [(0, 1), (1, 2)])
    with pytest.raises(tw.UsageError, match="belongs to the server"):
        seen.numbers.append(1)


@pytest.mark.parametrize("field", ["numbers", "tiles", "tags", "bags", "rows"])
def test_an_edit_converts_only_its_own_items(field, monkeypatch):
    size, converted = 5000, []
    values = {
        "numbers": list(range(size)),
        "tiles": dict.fromkeys(range(size), 0),
        "tags": set(range(size)),
        "bags": {key: [0] for key in range(size)},
        "rows": [[0] for _ in range(size)],
    }
    sim, chest, seen = start(Chest(**{field: values.pop(field)}))
    sim.run(ticks=30)
    kind = Chest.__spec__.layout.by_name[field].kind.item
    for name in ("to_wire", "from_wire"):
        method = getattr(kind, name)
        monkeypatch.setattr(kind, name, lambda *a, method=method: converted.append(1) or method(*a), raising=False)
    for number in range(20):
        value = getattr(chest, field)
        match field:
            case "numbers":
                value.append(value.pop(0))
            case "tiles":
                value[size + number] = value.pop(number * 7)
            case "tags":
                value ^= {number * 7, size + number}
            case _:
                value[number * 7].append(1)
        sim.run(ticks=1)
    sim.run(ticks=2)
    assert getattr(seen, field) == getattr(chest, field) and 40 <= len(converted) <= 120


class Plain:
    """The same edits, on objects that know nothing of tickwire."""


def edit(rng, chest, held):
    """`held` is the game's own variables."""
    size, number = rng.choice([0, 2, 90, 600]), rng.randrange(1000)
    lists = [chest.numbers, chest.others, *held, *chest.rows[:3], *list(chest.bags.values())[-3:]]
    items, at = rng.choice(lists), rng.random()
    index = int(at * len(items))
    match rng.randrange(22):
        case 0:
            heapq.heappush(items, number)
        case 1 if items:
            heapq.heappop(items)
        case 2:
            items.insert(index, number)
        case 3:
            items[index : index + rng.randrange(80)] = range(rng.choice([0, 1, 70]))
        case 4:
            rng.choice([items.sort, items.reverse, lambda: rng.shuffle(items)])()
        case 5:
            held[rng.randrange(3)] = rng.choice([items, list(range(size))])
        case 6:
            setattr(chest, rng.choice(["numbers", "others"]), rng.choice([items, list(range(size))]))
        case 7:
            chest.rows.insert(int(at * len(chest.rows)), rng.choice([items, [number]]))
        case 8 if chest.rows:
            chest.rows[0], chest.rows[-1] = chest.rows[-1], chest.rows[0]
        case 9 if chest.rows:
            held[0] = chest.rows.pop(int(at * len(chest.rows)))
        case 10:
            chest.rows = [[n] for n in range(min(size, 90))]
        case 11:
            chest.bags[number % 120] = rng.choice([items, []])
        case 12:
            chest.bags.pop(number % 120, None)
        case 13:
            chest.bags = {n: [n] for n in range(min(size, 90))}
        case 14:
            chest.tiles = dict.fromkeys(rng.sample(range(1000), size), 0)
        case 15:
            chest.tiles.update({rng.randrange(1000): number for _ in range(rng.choice([1, 3, 100]))})
        case 16:
            chest.tiles[number] = chest.tiles.pop(number, 5)
        case 17 if chest.tiles:
            rng.choice([chest.tiles.popitem, lambda: chest.tiles.pop(next(iter(chest.tiles)))])()
        case 18:
            dict.__setitem__(chest.tiles, number, 1)
        case 19:
            chest.tags = set(rng.sample(range(1000), size))
        case 20:
            chest.tags ^= set(rng.sample(range(1000), rng.choice([1, 100])))
        case 21:
            chest.tags.discard(number)
            chest.tags.add(rng.randrange(1000))


@pytest.mark.parametrize("seed", range(12))
def test_any_edits_give_what_they_give_on_plain_objects(seed):
    sim, chest, seen = start(seed=seed, network=LOSSY if seed % 2 else None)
    plain, names = Plain(), ["numbers", "others", "rows", "tiles", "bags", "tags"]
    vars(plain).update({name: copy.copy(getattr(chest, name)) for name in names})
    sides = [(random.Random(seed), side, [[], [], []]) for side in (chest, plain)]
    for step in range(300):
        for side in sides:
            edit(*side)
        if step % 3 == 0:
            sim.run(ticks=1)
        if step % 60 == 59:
            sim.run(seconds=5)
            for name in names:
                assert getattr(chest, name) == getattr(plain, name) == getattr(seen, name), name
            assert list(seen.tiles) == list(plain.tiles) and list(seen.bags) == list(plain.bags)
