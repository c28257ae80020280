"""Wrong messages, and real sockets."""

import gc
import os
import time

import msgspec
import pytest

import tickwire as tw
from tests.lockstep.kit import Paint, assert_in_step, figures, game, half, join, noise, simulate
from tickwire.lockstep import Desynced, Synced


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        ("nonsense", "malformed lockstep message"),
        ([5, 1, 1, 0, b"\xc1"], "not valid MessagePack"),
        ([5, 1, 1, 0, msgspec.msgpack.encode([0, [-1, 1]])], "Heal.unit is -1"),
        ([5, 1, 1, 0, msgspec.msgpack.encode([2, [1]])], "Bounty, which only the server may"),
        ([5, 1, 1, 0, bytes(20_000)], "should have been a block"),
        ([7, 1, [{"path": "x" * 999, "index": [], "server": "", "client": ""}]], "length <= 200"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_client_that_sends_a_wrong_message_is_closed_alone(message, reason):
    sim = simulate()
    ada, wrong = join(sim), join(sim, "wrong")
    wrong.session.send("lockstep", msgspec.msgpack.encode(message))
    sim.run(until=lambda: wrong.reason)
    assert wrong.reason.cause == tw.Cause.PROTOCOL and reason in wrong.reason
    assert_in_step(sim, ada)
    assert half(ada).state.log == [] and len(figures(sim)["clients"]) == 1


def play_on_real_sockets():
    cls, picture, events = game(), noise(2**20), []
    with tw.Server(cls(), "udp://127.0.0.1:0") as server, tw.Client(cls, server.urls[0]) as client:

        def run(until):
            deadline = time.monotonic() + 60
            while not until():
                assert time.monotonic() < deadline
                server.update()
                events.extend(client.update())
                time.sleep(0.002)

        half(client).issue(Paint(picture))
        run(lambda: half(client).state and half(client).state.picture == picture)
        half(client).state.units.position[4, 1] += 1000
        run(lambda: sum(isinstance(event, Synced) for event in events) == 2)
        healed = half(client).tick
        run(lambda: half(client).verified_tick > healed)
        (desync,) = [event for event in events if isinstance(event, Desynced)]
        assert [(each.path, each.index) for each in desync.differences] == [("units.position", (4, 1))]
        assert half(client).state.picture == picture and client.stats.services["bulk"]["tcp_bytes_received"] > 2**20


def test_a_block_and_a_repair_work_on_real_sockets_and_leak_no_descriptor():
    def descriptors():
        return len(os.listdir("/dev/fd")) if os.name == "posix" else 0

    gc.collect()
    before = descriptors()
    play_on_real_sockets()
    assert descriptors() <= before
