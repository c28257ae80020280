import enum
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tickwire as tw
from tests.arena import LOSSY, Arena, Ship, game_of, settle
from tickwire.testing import Simulation


class Colour(enum.Enum):
    RED = "r"
    BLUE = "b"


class Point(tw.Struct):
    x: int
    notes: list[str] = tw.field(default_factory=list)


class Sampler(tw.Actor):
    flag: bool = False
    count: int = 0
    exact: float = 0.0
    level: float = tw.field(step=0.3, min=-1, max=1)
    angle: tw.Angle = 0.0
    flat: tw.Vec2 = tw.field(step=0.01)
    deep: tw.Vec3 = tw.field()
    turn: tw.Quat = tw.field()
    colour: Colour = Colour.RED
    text: str = ""
    raw: bytes = b""
    point: Point | None = None
    items: list[int] = tw.field(default_factory=list)
    table: dict[str, list[int]] = tw.field(default_factory=dict)
    tags: set[str] = tw.field(default_factory=set)
    others: list["Sampler | None"] = tw.field(default_factory=list)


def pair(network=LOSSY, **options):
    sim = Simulation(game_of(Sampler), network=network, **options)
    client, actor = sim.connect(), sim.server.world.spawn(Sampler())
    settle(sim)
    return sim, actor, client.world.get(actor.id)


def state_bytes(sim):
    received = sim.clients[0].stats.channel_bytes_received
    return received["state"] + received["stream"]


def test_every_type_arrives():
    sim, actor, copy = pair()
    values = {
        "flag": True, "count": -(2**63), "exact": 0.1 + 0.2, "deep": (1e-300, -2.5, 1e300), "colour": Colour.BLUE,
        "text": "héllo 🎮", "raw": bytes(range(256)) * 40, "point": Point(3, ["a"]), "items": [1, 2**62],
        "table": {"k": [1]}, "tags": {"x", "y"},
    }  # fmt: skip
    for name, value in values.items():
        setattr(actor, name, value)
    actor.flat, actor.angle, actor.turn = (1.234, -5.678), 1.0, tw.Quat.from_axis_angle((0, 0, 1), math.pi / 2)
    settle(sim)
    assert {name: getattr(copy, name) for name in values} == values
    assert copy.flat == (1.23, -5.68)
    assert copy.angle == pytest.approx(1.0, abs=0.001)
    assert copy.turn.rotate((1, 0, 0)) == pytest.approx((0, 1, 0), abs=1e-6)


def test_bounds_and_zero_are_exact_and_the_error_is_within_half_a_step():
    sim, actor, copy = pair(tw.Network())
    for level in (1.0, 0.0, -1.0, *np.linspace(-1, 1, 41)):
        actor.level = level
        sim.run(ticks=1)
        assert copy.level == level if level in (-1, 0, 1) else abs(copy.level - level) <= 0.15 + 1e-12


def test_changes_smaller_than_the_step_add_up():
    sim, actor, copy = pair(tw.Network())
    for _ in range(100):
        actor.flat += (0.001, 0)
        sim.run(ticks=1)
    assert copy.flat == (0.1, 0)


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("level", 1.5, ValueError), ("exact", math.nan, ValueError), ("flat", (math.inf, 0), ValueError),
        ("flat", (1e300, 0), ValueError), ("count", 2**63, ValueError), ("count", 1.5, TypeError),
        ("flat", (1, 2, 3), tw.TickwireError), ("text", 5, TypeError), ("text", "x" * 70_000, tw.LimitError),
        ("items", ["a"], TypeError), ("colour", "green", tw.TickwireError), ("turn", (0, 0, 0, 0), ValueError),
    ],
    ids=lambda value: str(value)[:12],
)  # fmt: skip
def test_a_wrong_value_fails_at_the_assignment_and_changes_nothing(name, value, error):
    actor = Simulation(game_of(Sampler)).server.world.spawn(Sampler())
    before = getattr(actor, name)
    with pytest.raises(error, match=f"Sampler.{name}") as raised:
        setattr(actor, name, value)
    assert isinstance(raised.value, tw.TickwireError)
    assert getattr(actor, name) == before


def test_a_client_cannot_write():
    _, _, copy = pair()
    with pytest.raises(tw.UsageError, match=r"Sampler\.count"):
        copy.count = 1
    with pytest.raises(tw.UsageError, match=r"Sampler\.items"):
        copy.items.append(1)


def test_column_writes_replicate_and_columns_go_stale():
    sim = Simulation(game_of(Sampler), network=LOSSY)
    client, world = sim.connect(), sim.server.world
    actors = world.spawn_many(Sampler, 50, count=np.arange(50))
    columns = world.columns(Sampler)
    columns.flat[:, 0] += columns.count * 0.5
    settle(sim)
    assert [client.world.get(actor.id).flat.x for actor in actors] == [n * 0.5 for n in range(50)]
    world.despawn_many(columns.id[columns.count % 2 == 0])
    assert len(world.all(Sampler)) == 25
    with pytest.raises(tw.UsageError, match="stale"):
        _ = columns.flat


def test_a_wrong_column_write_is_reported_by_name_and_undone():
    sim, actor, copy = pair(tw.Network())
    sim.server.world.columns(Sampler).level[:] = 7
    with pytest.raises(tw.FieldError, match=r"Sampler\.level"):
        sim.run(ticks=1)
    settle(sim)
    assert actor.level == copy.level == 0


def test_the_last_change_survives_loss_and_then_traffic_stops():
    sim, actor, copy = pair(tw.Network(latency_ms=20))
    sim.network = tw.Network(loss=1.0)
    actor.count = 10
    sim.run(ticks=1)
    sim.network = tw.Network(latency_ms=20)
    sim.run(seconds=1)
    assert copy.count == 10
    before = state_bytes(sim)
    sim.run(seconds=5)
    assert state_bytes(sim) == before


def test_a_change_and_its_undoing_end_undone_although_the_ack_was_lost():
    sim, actor, copy = pair(tw.Network(latency_ms=40))
    actor.count = 1
    sim.run(ticks=1)
    sim.network = tw.Network(loss=1.0)
    sim.run(until=lambda: copy.count == 1)
    actor.count = 0
    settle(sim)
    assert copy.count == 0


@pytest.mark.parametrize("ticks", [40_000, 70_000, 2**31 + 5])
def test_a_change_applies_after_any_idle_time(ticks):
    sim, actor, copy = pair()
    sim.server.session.started_at -= ticks / 30
    sim.run(seconds=3)
    actor.count, actor.items = 5, [1]
    settle(sim)
    assert sim.server.tick > ticks
    assert (copy.count, copy.items) == (5, [1])


def test_references_resolve_in_any_order_and_report_it():
    class Rider(tw.Actor, relevant_to=tw.Relevancy.SHOWN):
        partner: "Rider | None" = None
        friends: list["Rider | None"] = tw.field(default_factory=list)

        @tw.on_change("partner")
        def paired(self):
            changes.append(self.partner)

    sim, changes = Simulation(game_of(Rider), network=LOSSY), []
    client, world = sim.connect(), sim.server.world
    knight, horse = world.spawn_many([Rider(), Rider()])
    knight.partner, horse.partner, knight.friends = horse, knight, [horse, knight]
    world.show(knight, world.players[0])
    settle(sim)
    seen = client.world.get(knight.id)
    assert (seen.partner, seen.friends) == (None, [None, seen])
    world.show(horse, world.players[0])
    settle(sim)
    assert seen.partner.partner is seen
    assert seen.friends == [seen.partner, seen]
    world.despawn(horse)
    settle(sim)
    assert [partner and partner.id for partner in changes] == [horse.id, None]


EDITS = st.one_of(
    st.tuples(st.just("append"), st.integers(0, 99)),
    st.tuples(st.just("insert"), st.integers(-3, 9), st.integers(0, 99)),
    st.tuples(st.just("extend"), st.lists(st.integers(0, 3), max_size=4)),
    st.tuples(st.just("__delitem__"), st.slices(6)),
    st.sampled_from([("reverse",), ("sort",), ("clear",), ("tick",), ("tick",)]),
)


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.lists(EDITS, max_size=25))
def test_a_list_equals_a_plain_one_put_through_the_same_edits(edits):
    sim, actor, copy = pair(frame_rate=30)
    plain = actor.items = [10, 20, 30, 40] * 5
    for name, *arguments in edits:
        if name == "tick":
            sim.run(ticks=1)
        else:
            getattr(plain, name)(*arguments)
            getattr(actor.items, name)(*arguments)
    settle(sim)
    assert copy.items == actor.items == plain


def test_collections_send_edits_not_their_whole_value():
    sim, actor, copy = pair(tw.Network())
    actor.items, actor.tags = list(range(2000)), {str(n) for n in range(2000)}
    actor.table = {str(n): [n] for n in range(2000)}
    settle(sim)
    before = state_bytes(sim)
    actor.items.insert(1000, -1)
    actor.tags.discard("7")
    actor.table["5"].append(6)
    settle(sim)
    assert state_bytes(sim) - before < 100
    assert (copy.items[1000], "7" in copy.tags, copy.table["5"]) == (-1, False, [5, 6])


def test_on_change_runs_after_the_whole_update_with_the_old_value():
    class Pair(tw.Actor):
        a: int = 0
        b: int = 0

        @tw.on_change("a")
        def changed(self, old):
            log.append((old, self.a, self.b))

        @tw.on_change("b", always=True)
        def received(self):
            log.append("b")

    sim, log = Simulation(game_of(Pair)), []
    sim.connect()
    actor = sim.server.world.spawn(Pair(a=1))
    settle(sim)
    actor.a, actor.b = 2, 3
    settle(sim)
    assert log == [(1, 2, 3), "b"]
    sim.network = tw.Network(loss=1.0)
    actor.b = 4
    sim.run(ticks=1)
    actor.b = 3
    settle(sim)
    assert log == [(1, 2, 3), "b", "b"]


def test_roles_and_inheritance():
    class Cruiser(Ship):
        guns: int = 2

    class Fleet(Arena, actors=[Cruiser]):
        pass

    sim = Simulation(Fleet(), network=LOSSY)
    ada, world = sim.connect(), sim.server.world
    cruiser = world.spawn(Cruiser(health=5, guns=9), owner=world.players[0])
    settle(sim)
    ship, copy = ada.world.all(Ship)
    assert (type(copy), copy.health, copy.guns) == (Cruiser, 5, 9)
    assert (cruiser.role, ship.role, copy.role) == (tw.Role.AUTHORITY, tw.Role.AUTONOMOUS, tw.Role.SIMULATED)
    world.possess(world.players[0], cruiser)
    settle(sim)
    assert (ship.role, copy.role, ada.world.mine(Ship)) == (tw.Role.SIMULATED, tw.Role.AUTONOMOUS, copy)


def test_assert_converged_names_what_differs():
    sim, actor, _ = pair()
    actor.count = 5
    extra = sim.server.world.spawn(Sampler())
    with pytest.raises(AssertionError, match=rf"(?s)count is 0, not 5.*lacks <Sampler {extra.id}>"):
        sim.assert_converged()


def test_a_mask_is_not_taken_for_ids_and_enum_columns_can_be_spawned_from():
    world = Simulation(game_of(Sampler)).server.world
    world.spawn_many([Sampler(), Sampler(colour=Colour.BLUE)])
    with pytest.raises(tw.FieldTypeError, match="mask"):
        world.despawn_many(world.columns(Sampler).count == 0)
    world.spawn_many(Sampler, 2, colour=world.columns(Sampler).colour.copy())
    assert [actor.colour for actor in world.all(Sampler)] == [Colour.RED, Colour.BLUE] * 2
