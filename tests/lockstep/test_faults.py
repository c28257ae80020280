"""Random trouble, wrong messages, and real sockets."""

import gc
import os
import random
import time

import msgspec
import pytest

import tickwire as tw
from tests.lockstep.kit import Heal, Paint, assert_in_step, figures, game, half, join, noise, simulate
from tickwire.lockstep import Desynced, Status, Synced

SEEDS = range(int(os.environ.get("LOCKSTEP_SEEDS", "3")))
NETWORKS = [
    *map(tw.Network.named, ("perfect", "bad", "awful", "satellite")),
    tw.Network(loss=1.0),
    tw.Network(tcp_mode="blocked"),
    tw.Network(tcp_mode="discard", tcp_loss=0.3),
]


@pytest.mark.parametrize("seed", SEEDS)
def test_after_any_trouble_everyone_is_in_step_and_no_command_is_lost(seed):
    chance = random.Random(seed)
    settings = {"hash_every": chance.choice((1, 1, 3)), "history_s": chance.choice((0, 5)), "max_behind_s": 2}
    sim = simulate(seed=seed, limits=tw.Limits(timeout_s=2), max_resyncs=100, block_wait_s=2, **settings)
    clients, issued = [join(sim, "ada"), join(sim, "bo")], []
    for turn in range(40):
        client, trouble = chance.choice(clients), chance.random()
        if turn == 20:
            clients.append(sim.connect("late"))
        elif trouble < 0.3:
            client.network = chance.choice(NETWORKS)
        elif trouble < 0.4:
            sim.freeze(client, chance.uniform(0, 4))
        elif trouble < 0.55 and half(client).state:
            half(client).state.gold += 1
        command = Paint(noise(40_000, turn)) if chance.random() < 0.2 else Heal(1, turn)
        issued.append((client.player.id, half(client).issue(command)))
        sim.run(seconds=chance.uniform(0, 0.5))
    for client in clients:
        client.network = tw.Network()
    sim.run(until=lambda: all(each.tick for _, each in issued))
    sim.run(until=lambda: all(half(client).verified_tick > max(each.tick for _, each in issued) for client in clients))
    sim.run(seconds=3)
    sim.run(until=lambda: all(half(client).status is Status.PLAYING for client in clients))
    assert_in_step(sim, *clients)
    log = half(sim.server).state.log
    for client in clients:
        own = [(each.tick, who, f"{each.command!r:.40}") for who, each in issued if who == client.player.id]
        assert [entry for entry in log if entry[1] == client.player.id] == own
    assert {each["path"] for desync in figures(sim)["desyncs"] for each in desync["differences"]} <= {"gold"}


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
        return len(os.listdir("/dev/fd")) if os.path.isdir("/dev/fd") else 0

    gc.collect()
    before = descriptors()
    play_on_real_sockets()
    assert descriptors() <= before
