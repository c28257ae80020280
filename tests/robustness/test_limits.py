"""Each limit refuses at the call, without taking memory in proportion to the request, and the link stays usable."""

import contextlib
import tracemalloc

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tickwire as tw
from tests.arena import game_of, settle
from tickwire.errors import ProtocolError
from tickwire.schema import check_values, pack
from tickwire.testing import Simulation

KIB, MIB = 1 << 10, 1 << 20


class Parcel(tw.Message):
    data: bytes = b""
    numbers: list[int] = tw.field(default_factory=list)


class Chest(tw.Actor):
    text: str = ""
    data: bytes = b""
    items: list[int] = tw.field(default_factory=list)
    stock: dict[int, int] = tw.field(default_factory=dict)


@contextlib.contextmanager
def memory_cap(most_bytes):
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < most_bytes
    finally:
        tracemalloc.stop()


@pytest.fixture
def sim():
    sim = Simulation(game_of(Chest, messages=[Parcel]), limits=tw.Limits(reliable_to_client_bytes=32 * MIB))
    sim.connect()
    sim.server.world.spawn(Chest())
    yield sim
    sim.server.players[0].send(Parcel(b"after"))
    settle(sim, 0.1)
    assert [event.message.data for event in sim.events(sim.clients[0], tw.Received)] == [b"after"]


@pytest.mark.parametrize(
    ("limit", "size_bytes", "send"),
    [
        ("unreliable_bytes", 64 * KIB, lambda sim, parcel: sim.clients[0].send(parcel, reliable=False)),
        ("unreliable_bytes", 64 * KIB, lambda sim, parcel: sim.server.players[0].send(parcel, reliable=False)),
        ("reliable_to_server_bytes", 16 * MIB, lambda sim, parcel: sim.clients[0].send(parcel)),
        ("reliable_to_client_bytes", 32 * MIB, lambda sim, parcel: sim.server.players[0].send(parcel)),
    ],
)
def test_a_message_over_its_limit_costs_its_sender_no_more_than_its_encoding(sim, limit, size_bytes, send):
    parcel = Parcel(bytes(size_bytes))
    with memory_cap(3 * size_bytes), pytest.raises(tw.LimitError, match=f"{limit}={size_bytes}"):
        send(sim, parcel)


@pytest.mark.parametrize(
    ("limit", "name", "make"),
    [
        ("string_bytes", "text", lambda: "x" * (64 * KIB + 1)),
        ("string_bytes", "text", lambda: "é" * (32 * KIB + 1)),
        ("string_bytes", "data", lambda: bytes(64 * MIB)),
        ("collection_items", "items", lambda: [0] * 65_536),
        ("collection_items", "items", lambda: range(10**7)),
        ("collection_items", "stock", lambda: dict.fromkeys(range(65_536), 0)),
    ],
)
def test_a_field_over_its_limit_is_refused_before_it_is_copied(sim, limit, name, make):
    chest, value = sim.server.world.one(Chest), make()
    with memory_cap(MIB // 4), pytest.raises(tw.LimitError, match=f"Chest.{name}.*{limit}"):
        setattr(chest, name, value)
    assert not getattr(chest, name)


def test_a_message_of_too_many_values_is_refused_at_the_client():
    sim = Simulation(game_of(messages=[Parcel]), limits=tw.Limits(collection_items=100))
    ada = sim.connect()
    ada.send(Parcel(bytes(10_000), [1000] * 700))
    with pytest.raises(tw.LimitError, match="collection_items=100"):
        ada.send(Parcel(numbers=[0] * 800))
    settle(sim, 0.1)
    assert ada.connected


LEAVES = st.sampled_from(
    [None, True, 5, -5, 200, -200, 70_000, -(2**40), 0.5, "a", "a" * 40, "a" * 300, b"\x90" * 9, b"\xdd" * 70_000]
    + [msgspec.msgpack.Ext(1, b"\x9f" * size) for size in (1, 3, 16, 300)]
)


def count(value):
    inner = [*value, *value.values()] if isinstance(value, dict) else value if isinstance(value, list) else []
    return 1 + sum(map(count, inner))


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.recursive(LEAVES, lambda each: st.lists(each, max_size=20) | st.dictionaries(st.integers(0, 99), each)))
def test_values_are_counted_as_a_walk_of_the_decoded_message_counts_them(value):
    limits = tw.Limits(collection_items=64)
    spare = 8 * 64 - count([value, b"", []])
    check_values(pack([value, bytes(512), [0] * spare]), limits)
    with pytest.raises(ProtocolError):
        check_values(pack([value, bytes(512), [0] * (spare + 1)]), limits)


def test_a_full_queue_refuses_the_client_that_fills_it(sim):
    ada, parcel = sim.clients[0], Parcel(bytes(60_000))
    with memory_cap(12 * MIB), pytest.raises(tw.LimitError, match="unacknowledged_bytes"):
        for _ in range(1000):
            ada.send(parcel)


def test_a_login_over_its_limit_says_so(sim):
    with pytest.raises(tw.Refused, match="before_login_bytes=4096"):
        sim.connect(token="x" * 4096)


def test_a_type_that_nests_too_deeply_stops_the_server_from_starting():
    kind = int
    for _ in range(33):
        kind = list[kind]
    deep = type("Deep", (tw.Message,), {"__annotations__": {"value": kind}})
    with pytest.raises(tw.TickwireError, match="nest"):
        Simulation(game_of(messages=[deep]))


def test_senders_are_held_back_while_the_servers_room_for_transfers_is_full():
    class Depot(tw.Game, messages=[Parcel]):
        sizes = []

        def on_message(self, player, message):
            self.sizes.append(len(message.data))

    sim = Simulation(Depot(), limits=tw.Limits(transfers_bytes=MIB // 2), frame_rate=60)
    clients, held = [sim.connect() for _ in range(6)], []
    sim.each_frame.append(lambda: held.append(sim.server.session.gate.allowance.used_bytes))
    for client in clients:
        client.send(Parcel(bytes(MIB // 2 - 100)))
    sim.run(until=lambda: len(sim.game.sizes) == 6)
    assert MIB // 4 < max(held) < MIB + 6 * 66 * KIB, "the oldest transfer, and a start of each, may go past the limit"


@pytest.mark.parametrize("value", [0, -1, 1.5, True, 2**53 + 1])
def test_a_limit_that_cannot_be_kept_is_refused(value):
    with pytest.raises(tw.ConfigError, match="unacknowledged_bytes"):
        tw.Limits(unacknowledged_bytes=value)
