"""What ten times the size costs, and how quickly each default limit refuses. Where it can, it runs under a memory cap.

    python benchmarks/scaling.py [WORD]

Time is CPU time, the least of three runs. Memory is the peak that Python and NumPy allocate, in a run of its own.
"""

import contextlib
import gc
import random
import sys
import time
import tracemalloc
from collections.abc import Callable

import tickwire as tw
from tickwire.bulk import Bulk
from tickwire.testing import Simulation

KIB, MIB = 1 << 10, 1 << 20
CAP_BYTES = 3072 * MIB
LOSSY = tw.Network(latency_ms=10, loss=0.02)
Work = Callable[[], object]


class Parcel(tw.Message):
    data: bytes = b""


class Thing(tw.Actor):
    position: tw.Vec2 = tw.field(step=0.01)
    text: str = ""
    items: list[int] = tw.field(default_factory=list)
    stock: dict[int, int] = tw.field(default_factory=dict)


class Plain(tw.Game, actors=[Thing], messages=[Parcel], max_players=1000):
    parcels = 0

    def on_message(self, player: tw.Player, message: tw.Message) -> None:
        self.parcels += 1


class WithBulk(Plain, services=[Bulk()]):
    pass


def start(game: type[Plain] = Plain, network: tw.Network | None = None) -> tuple[Simulation, tw.Client]:
    sim = Simulation(game(), network=network, frame_rate=30)
    return sim, sim.connect()


def actors(count: int) -> Work:
    sim, client = start()

    def work() -> None:
        things = sim.server.world.spawn_many([Thing() for _ in range(count)])
        sim.run(until=lambda: client.world.get(things[-1].id) and client.progress == 1)
        for _ in range(10):
            sim.server.world.columns(Thing).position[:] += 1
            sim.run(ticks=1)
        sim.server.world.despawn_many(things)
        sim.run(until=lambda: not client.world.all())

    return work


def players(count: int) -> Work:
    """Each is told of all the others, so part of this is quadratic by nature."""
    sim, _ = start()

    def work() -> None:
        clients = [sim.connect(wait=False) for _ in range(count)]
        sim.run(until=lambda: all(client.player for client in clients))
        sim.run(seconds=1)

    return work


def upload(game: type[Plain], messages: int, size_bytes: int) -> Work:
    (sim, client), parcel = start(game, LOSSY), Parcel(random.Random(0).randbytes(size_bytes))

    def work() -> None:
        for _ in range(messages):
            client.send(parcel)
        sim.run(600, until=lambda: sim.game.parcels == messages)

    return work


def edited(name: str, first: object, second: object) -> Work:
    sim, client = start()
    thing = sim.server.world.spawn(Thing())

    def work() -> None:
        for value in (first, second):
            setattr(thing, name, value)
            sim.run(ticks=1)
            sim.run(until=lambda: getattr(client.world.get(thing.id), name, None) == value)  # noqa: B023

    return work


def shuffled(count: int, kinds: int) -> Work:
    items = [number % kinds for number in range(count)]
    return edited("items", items, random.Random(0).sample(items, count))


SIZES: dict[str, tuple[int, Callable[[int], Work]]] = {
    "actors spawned, moved and despawned": (2000, actors),
    "players joining": (20, players),
    "messages in a burst": (900, lambda count: upload(Plain, count, 20)),
    "bytes in a message": (MIB, lambda size: upload(Plain, 1, size)),
    "bytes in a message, with Bulk": (MIB, lambda size: upload(WithBulk, 1, size)),
    "bytes in a string field": (6500, lambda size: edited("text", "a" * size, "b" * size)),
    "items in a list, shuffled": (6500, lambda count: shuffled(count, count)),
    "items in a list of two values, shuffled": (6500, lambda count: shuffled(count, 2)),
    "items in a dict, all changed": (6500, lambda n: edited("stock", *(dict.fromkeys(range(n), v) for v in (1, 2)))),
}


def refusals() -> dict[str, Work]:
    sim, client = start()
    player, thing, limits = sim.server.players[0], sim.server.world.spawn(Thing()), tw.Limits()
    parcels = {name: Parcel(bytes(getattr(limits, name))) for name in dir(limits) if "reliable" in name}
    text, items = "x" * (limits.string_bytes + 1), [0] * (limits.collection_items + 1)
    small, medium = Parcel(), Parcel(bytes(60 * KIB))
    return {
        "unreliable_bytes": lambda: client.send(parcels["unreliable_bytes"], reliable=False),
        "reliable_to_server_bytes": lambda: client.send(parcels["reliable_to_server_bytes"]),
        "reliable_to_client_bytes": lambda: player.send(parcels["reliable_to_client_bytes"]),
        "string_bytes": lambda: setattr(thing, "text", text),
        "collection_items": lambda: setattr(thing, "items", items),
        "unacknowledged_bytes": lambda: [client.send(medium) for _ in range(1000)],
        "calls_per_s": lambda: [client.send(small) for _ in range(10**6)],
    }


def refuse(name: str) -> Work:
    attempt = refusals()[name]

    def work() -> None:
        try:
            attempt()
        except tw.LimitError as error:
            if name in str(error):
                return
        raise AssertionError(f"{name} did not refuse")

    return work


def measure(prepare: Callable[..., Work], *arguments: object) -> tuple[float, float]:
    """Milliseconds and megabytes."""
    times = []
    for _ in range(3):
        work = prepare(*arguments)
        gc.collect()
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    work = prepare(*arguments)
    tracemalloc.start()
    work()
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return min(times) * 1000, peak_bytes / 1e6


def main(word: str = "") -> None:
    with contextlib.suppress(ImportError, ValueError):
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES))
    for name, (size, prepare) in SIZES.items():
        if word in name:
            (ms, mb), (more_ms, more_mb) = measure(prepare, size), measure(prepare, 10 * size)
            growth = f"time x{more_ms / ms:.1f}, memory x{more_mb / mb:.1f}"
            print(f"{size:,} {name}: {ms:.1f} ms, {mb:.2f} MB; at ten times, {growth}", flush=True)
    for name in list(refusals()):
        if word in name:
            print("{} refuses after {:.2f} ms and {:.2f} MB".format(name, *measure(refuse, name)), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
