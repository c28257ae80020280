"""What the inspector costs a server: python benchmarks/inspector.py [SECONDS]

Four servers play the same match on loopback UDP and a stepped clock, taking turns a tick at a time: two without an
inspector, whose difference is the noise; one with; and one whose page is open with a player and an actor picked.
Only the server's CPU time counts, its web threads included. Clients and the browser do not.
"""

import http.client
import random
import select
import statistics
import sys
import time
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import numpy as np
from rich.console import Console
from rich.table import Table

import tickwire as tw
from tickwire.inspector import Inspector

TICK_RATE = 30
WARM_UP_S = 3
# Clients, stand-ins, moving actors, and the side of the world.
MATCHES = [(4, 0, 50, 60), (16, 0, 500, 150), (32, 0, 2_000, 300), (0, 100, 10_000, 500)]


class Controls(tw.Input):
    move: tw.Vec2 = tw.field(step=1 / 127, min=-1, max=1)


class Ship(tw.Actor, relevant_within=40.0):
    position: tw.Vec2 = tw.field(step=0.01, smooth=True, predicted=True)

    def simulate(self, controls: Controls, dt: float) -> None:
        self.position += controls.move * 8 * dt

    @tw.rpc.server
    def fire(self) -> None:
        self.beam()

    @tw.rpc.multicast(reliable=False)
    def beam(self) -> None: ...


class Rock(tw.Actor, relevant_within=40.0):
    position: tw.Vec2 = tw.field(step=0.01, smooth=True)
    health: int = 100


class Field(tw.Game, actors=[Ship, Rock], tick_rate=TICK_RATE, max_players=128):
    def __init__(self, rocks: int, side: float) -> None:
        self.rocks, self.side, self.rng = rocks, side, np.random.default_rng(1)

    def on_start(self) -> None:
        self.world.spawn_many(Rock, self.rocks, position=self.rng.uniform(0, self.side, (self.rocks, 2)))
        self.velocity = self.rng.normal(0, 3, (self.rocks, 2))

    def on_join(self, player: tw.Player) -> None:
        player.viewpoint = self.world.spawn(Ship(position=self.rng.uniform(0, self.side, 2)), owner=player)

    def on_tick(self, dt: float) -> None:
        self.world.columns(Rock).position[:] += self.velocity * dt * np.cos(self.world.tick * dt)


class Match:
    def __init__(self, stack: ExitStack, size: tuple[int, int, int, int], inspected: bool, watched: bool) -> None:
        clients, stand_ins, rocks, side = size
        self.ticks = 0
        services = [Inspector(port=0)] if inspected else []
        self.server = stack.enter_context(
            tw.Server(Field(rocks, side), "udp://127.0.0.1:0", clock=self.clock, services=services)
        )
        self.clients = [
            stack.enter_context(tw.Client(Field, self.server.urls[0], clock=self.clock)) for _ in range(clients)
        ]
        for _ in range(stand_ins):
            self.server.add_stand_in()
        self.page = None
        if watched:
            address = urlsplit(self.server.service(Inspector).url).netloc
            self.page = stack.enter_context(closing(http.client.HTTPConnection(address)))

    def clock(self) -> float:
        return self.ticks / TICK_RATE

    def play_tick(self) -> float:
        """Returns the CPU seconds of the server's own thread."""
        if self.page and self.ticks % TICK_RATE == 0:
            self.page.request("GET", f"/api/view?after={self.clock() - 1}&player=1&actor=1")
        self.ticks += 1
        spent_s = self.timed_update()
        for number, client in enumerate(self.clients):
            client.controls = Controls(move=tw.Vec2.from_angle(self.clock() + number, 0.9))
            if (self.ticks + number) % 15 == 0 and (ship := client.world.mine(Ship)):
                ship.fire()
            client.update()
        if self.page and self.ticks % TICK_RATE == 0:
            while not select.select([self.page.sock], [], [], 0.02)[0]:
                spent_s += self.timed_update()
            response = self.page.getresponse()
            assert response.read() and response.status == 200
        return spent_s

    def timed_update(self) -> float:
        began = time.thread_time()
        self.server.update()
        return time.thread_time() - began


def play_second(matches: list[Match], rng: random.Random) -> list[float]:
    """Returns each server's CPU seconds. The only threads that work are those of the last one's page."""
    spent_s, other_threads_s = [0.0] * len(matches), time.process_time() - time.thread_time()
    for _ in range(TICK_RATE):
        for number in rng.sample(range(len(matches)), len(matches)):
            spent_s[number] += matches[number].play_tick()
    spent_s[-1] += time.process_time() - time.thread_time() - other_threads_s
    return spent_s


def measure(size: tuple[int, int, int, int], seconds: int) -> list[str]:
    with ExitStack() as stack:
        matches = [Match(stack, size, inspected=number > 1, watched=number > 2) for number in range(4)]
        rng = random.Random(1)
        rounds = [play_second(matches, rng) for _ in range(WARM_UP_S + seconds)]
        assert all(len(match.server.players) == size[0] + size[1] for match in matches)
    rounds = rounds[WARM_UP_S:]
    cells = [f"{statistics.median(spent_s[0] for spent_s in rounds) * 1000:.1f} ms/s"]
    for number in (1, 2, 3):
        share = statistics.median(spent_s[number] / spent_s[0] - 1 for spent_s in rounds)
        more_ms = statistics.median(spent_s[number] - spent_s[0] for spent_s in rounds) * 1000
        cells.append(f"{share:+.1%} ({more_ms:+.2f} ms/s)")
    return cells


def main() -> None:
    seconds = int(sys.argv[1]) if len(sys.argv) > 1 else 30
    title = f"Server CPU for a second of play; medians of {seconds}; compiled: {tw.is_compiled()}"
    table = Table("players", "actors", "off", "off again", "on", "on, page open", title=title)
    for size in MATCHES:
        players = f"{size[0]} clients" if size[0] else f"{size[1]} stand-ins"
        table.add_row(players, f"{size[2]:,}", *measure(size, seconds))
    Console(width=120).print(table)


if __name__ == "__main__":
    main()
