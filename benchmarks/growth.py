"""The rushes in a server's life: many clients at once, a joiner who sees much, and a change of map.

    python -m benchmarks.growth [WORD]

Real clients run in another process, over loopback. The two sides take turns on a virtual clock, a tick at a time, and
the CPU time of each update is read. A figure is the least of a few runs, in which the two sizes take turns.
"""

import contextlib
import gc
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import tickwire as tw
from benchmarks.apart import Remote, apart

RUNS = 3
TICK_S = 1 / 30
MOST_GROWTH = 12
MOST_TICKS = 3
MAP_ACTORS = 100_000
VIEW_M = 40
PATIENCE_TICKS = 3000


class Rock(tw.Actor):
    position: tw.Vec2 = tw.field(step=0.01)
    health: int = tw.field(default=100, min=0, max=100)


class Walker(Rock, relevant_within=VIEW_M):
    pass


class Plain(tw.Game, actors=[Rock, Walker], max_players=1000):
    """Players stand in a line, so each sees as many others however many there are."""

    def __init__(self, cls: type[Rock] = Walker, count: int = 0, is_moving: bool = False) -> None:
        self.cls, self.is_moving = cls, is_moving
        self.positions = np.random.default_rng(0).random((count, 2)) * (count / 0.04) ** 0.5

    def on_start(self) -> None:
        self.world.spawn_many(self.cls, len(self.positions), position=self.positions)

    def on_tick(self, dt: float) -> None:
        if self.is_moving:
            self.world.columns(self.cls).position[::5] += 0.1

    def on_join(self, player: tw.Player) -> None:
        player.viewpoint = self.world.spawn(Walker(position=(player.id * VIEW_M / 4, VIEW_M)), player)


class Clients:
    """The other process."""

    def __init__(self) -> None:
        self.now, self.longest_ms = 0.0, 0.0
        self.clients: list[tw.Client] = []
        self.joins = 0

    def start(self, url: str, count: int) -> None:
        if count > 1:
            gc.disable()  # No real client has the objects of a thousand to trace.
        self.clients = [
            tw.Client(Plain, url, name=f"player {number}", token="secret", clock=lambda: self.now)
            for number in range(count)
        ]

    def update(self, now: float) -> int:
        """How many times they have joined."""
        self.now = now
        for client in self.clients:
            began = time.process_time()
            events = client.update()
            self.longest_ms = max(self.longest_ms, 1000 * (time.process_time() - began))
            self.joins += sum(type(event) is tw.Joined for event in events)
            if client.reason:
                raise AssertionError(client.reason)
        return self.joins

    def set_network(self, network: tw.Network | None) -> None:
        for client in self.clients:
            client.network = network

    def take_longest_ms(self) -> float:
        longest_ms, self.longest_ms = self.longest_ms, 0.0
        return longest_ms

    def count(self, what: str) -> int:
        """What the client that has the fewest holds."""
        if what == "actors":
            return min(len(client.world.all()) for client in self.clients)
        return min(client.connected and sum(each.connected for each in client.world.players) for client in self.clients)


class Run:
    def __init__(self, game: Plain, clients: Remote, limits: tw.Limits) -> None:
        self.now, self.joins, self.clients = 0.0, 0, clients
        self.server = tw.Server(game, "udp://127.0.0.1:0", clock=lambda: self.now, limits=limits)

    def until(self, is_over: Callable[[], object]) -> list[float]:
        """The milliseconds of each of the server's updates."""
        spent_ms = []
        while not is_over():
            if len(spent_ms) > PATIENCE_TICKS:
                raise AssertionError("it never ended")
            self.now += TICK_S
            self.joins = self.clients.call("update", self.now)
            began = time.process_time()
            self.server.update()
            spent_ms.append(1000 * (time.process_time() - began))
        return spent_ms

    def wait(self, seconds: float) -> list[float]:
        end = self.now + seconds
        return self.until(lambda: self.now >= end)

    def join(self, count: int) -> list[float]:
        self.clients.call("start", self.server.urls[0], count)
        return self.until(lambda: self.joins == count)


@contextlib.contextmanager
def running(game: Plain, **limits: Any) -> Iterator[Run]:
    with apart(Clients) as clients:
        run = Run(game, clients, tw.Limits(**limits))
        with run.server:
            run.wait(0.1)
            gc.collect()
            yield run


def joining(count: int) -> float:
    with running(Plain()) as run:
        return sum(run.join(count))


def resuming(count: int) -> float:
    with running(Plain(), timeout_s=1) as run:
        run.join(count)
        run.wait(0.2)
        run.clients.call("set_network", tw.Network(loss=1))
        run.until(lambda: not any(player.connected for player in run.server.players))
        run.wait(0.2)
        run.clients.call("set_network", None)
        return sum(run.until(lambda: run.clients.call("count", "players") == count))


def seeing(count: int) -> float:
    with running(Plain(Rock, count)) as run:
        spent_ms = run.join(1)
        assert run.clients.call("count", "actors") == count + 1
        return sum(spent_ms)


def changing_map(cls: type[Rock], is_moving: bool) -> tuple[float, float]:
    """The longest update of the server and of a client, until a second after the client has joined the new map."""
    with running(Plain(cls, MAP_ACTORS, is_moving)) as run:
        run.join(1)
        run.wait(2)
        run.clients.call("take_longest_ms")
        run.server.world.after(0.1, run.server.game.change_map, "next")
        spent_ms = run.until(lambda: run.joins == 2) + run.wait(1)
        return max(spent_ms), run.clients.call("take_longest_ms")


GROWTH: dict[str, tuple[Callable[[int], float], int]] = {
    "clients joining at once": (joining, 100),
    "clients resuming at once": (resuming, 100),
    "actors that a joiner sees": (seeing, 10_000),
}
MAPS: dict[str, tuple[type[Rock], bool]] = {
    "at rest; the client sees those nearby": (Walker, False),
    "a fifth moving; the client sees those nearby": (Walker, True),
    "at rest; the client sees them all": (Rock, False),
}


def measure(word: str = "") -> dict[str, Any]:
    growth, maps = {}, {}
    for title, (work, size) in GROWTH.items():
        if word in title:
            small, large = zip(*[(work(size), work(10 * size)) for _ in range(RUNS)], strict=True)
            growth[title] = {"size": size, "ms": min(small), "ten_times_ms": min(large)}
    for title, case in MAPS.items():
        if word in f"change_map: {title}":
            server, client = zip(*[changing_map(*case) for _ in range(RUNS)], strict=True)
            maps[title] = {"server_ms": min(server), "client_ms": min(client)}
    return {"growth": growth, "maps": maps}


def tables(results: dict[str, Any]) -> str:
    def judged(figure: float, most: float) -> str:
        return f"{most:.0f}: {'met' if figure <= most else 'missed'}"

    lines = ["| Server CPU for | ms | For ten times as many, ms | Times | Target |", "| --- | --: | --: | --: | --: |"]
    for title, row in results["growth"].items():
        ratio = row["ten_times_ms"] / row["ms"]
        figures = f"{row['ms']:.1f} | {row['ten_times_ms']:.1f} | **{ratio:.1f}** | {judged(ratio, MOST_GROWTH)}"
        lines.append(f"| {row['size']:,} {title} | {figures} |")
    lines += [
        "",
        f"| `change_map` with {MAP_ACTORS:,} actors | The server's longest update, ms | Target | The client's, ms |",
        "| --- | --: | --: | --: |",
    ]
    for title, row in results["maps"].items():
        verdict = judged(row["server_ms"], 1000 * MOST_TICKS * TICK_S)
        lines.append(f"| {title} | **{row['server_ms']:.0f}** | {verdict} | {row['client_ms']:.0f} |")
    return "\n".join(lines)


if __name__ == "__main__":
    print(tables(measure(*sys.argv[1:])))
