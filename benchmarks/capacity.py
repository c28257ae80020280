"""The most clients that one core holds at 30 Hz, in real time and over loopback.

    python -m benchmarks.capacity [--actors N] [--clients N] [--seconds S]

The server is `Server.run`, on one core. A tick's time runs from when it was due until its datagrams have been sent, so
it includes any wait behind receiving. The server holds if the 99th percentile is inside the tick, it skips no tick, and
it holds back less than one record in a hundred.

The clients are real, and share the other cores. Every one decodes all that it is sent, and must end with the server's
exact state. One process cannot do that for as many clients as the server can serve, so there are two searches. In the
first they decode as they go. In the second they decrypt, acknowledge and keep their clocks as they go, and decode when
the run is over, which the server cannot tell from the first. Each says which side stopped it.
"""

import argparse
import gc
import math
import sys
import time
from collections.abc import Generator
from typing import Any

import numpy as np

import tickwire as tw
from benchmarks.apart import Remote, apart
from tickwire.replication import Replication

TICK_S = 1 / 30
ACTORS, AIM = 100_000, 1000
DENSITY, VIEW_M, MOVING_SHARE, SPEED_M_S = 0.04, 40, 0.2, 5
WARM_UP_S, TIMED_S, SETTLING_S = 1.0, 10.0, 1.0
JOINING_S = 20.0
FIELDS = "position", "height", "yaw", "health", "state"
MOST_LATE_ROUNDS = 0.1
"""The clients have kept up unless they take longer than a tick to go round, more often than this."""


class Wanderer(tw.Actor, relevant_within=VIEW_M, hysteresis=0):
    position: tw.Vec2 = tw.field(step=0.01)
    height: float = tw.field(step=0.01)
    yaw: int = tw.field(min=0, max=255)
    health: int = tw.field(default=100, min=0, max=100)
    state: int = tw.field(min=0, max=7)


class Plain(tw.Game, actors=[Wanderer], tick_rate=30, max_players=10_000):
    """The first fifth of the actors wander, and each player looks from one of those."""

    def __init__(self, count: int) -> None:
        self.count, self.width = count, math.sqrt(count / DENSITY)
        self.random, self.is_moving = np.random.default_rng(0), True
        angles = np.arange(256) * math.pi / 128
        self.strides = SPEED_M_S * TICK_S * np.stack([np.cos(angles), np.sin(angles)], 1)

    def on_start(self) -> None:
        position, yaw = self.random.random((self.count, 2)) * self.width, self.random.integers(256, size=self.count)
        self.actors = self.world.spawn_many(Wanderer, self.count, position=position, height=10.0, yaw=yaw)

    def on_join(self, player: tw.Player) -> None:
        player.viewpoint = self.actors[int(player.name)]

    def on_tick(self, dt: float) -> None:
        if self.is_moving:
            columns, movers = self.world.columns(Wanderer), int(self.count * MOVING_SHARE)
            turns = self.random.integers(-4, 5, size=movers)
            yaw = columns.yaw[:movers] = columns.yaw[:movers] + turns & 255
            columns.position[:movers] += self.strides.take(yaw, 0)
            columns.height[:movers] += turns / 200


class Clients:
    """The other process."""

    def __init__(self) -> None:
        gc.disable()  # No real client has the objects of a thousand to trace.
        self.clients: list[tw.Client] = []
        self.kept: list[list[tuple[str, bytes]]] = []
        """For each client that decodes later: what it has been sent."""
        self.rounds = 0

    def join(self, url: str, count: int, decode_later: bool) -> bool:
        """They come fifty at a time. False if that takes too long."""
        end, playing = time.perf_counter() + JOINING_S, 0
        while playing < count and time.perf_counter() < end:
            newcomers = [tw.Client(Plain, url, name=str(n)) for n in range(playing, min(playing + 50, count))]
            while not all(client.player for client in newcomers) and time.perf_counter() < end:
                self.go_round()
                for client in newcomers:
                    client.update()
            self.kept += map(self.put_off_decoding, newcomers if decode_later else ())
            self.clients += newcomers
            playing = sum(client.player is not None for client in self.clients)
        return playing == count

    @staticmethod
    def put_off_decoding(client: Any) -> list[tuple[str, bytes]]:
        kept: list[tuple[str, bytes]] = []
        client.session.channels.named["state"].accept = lambda data: kept.append(("state", data)) or True
        client.service(Replication).on_message = lambda channel, data: kept.append((channel, data))
        return kept

    def go_round(self) -> None:
        self.rounds += 1
        for number, client in enumerate(self.clients):
            if self.kept and (number + self.rounds) % 30:  # A whole update each second keeps its clock in step.
                self.acknowledge(client.session)
            else:
                client.update()

    def play(self, seconds: float) -> float:
        """Go round the clients once a tick. Return the share of the rounds that took longer."""
        began, rounds, late = time.perf_counter(), 0, 0
        while (round_at := time.perf_counter()) < began + seconds:
            self.go_round()
            spare_s = round_at + TICK_S - time.perf_counter()
            rounds, late = rounds + 1, late + (spare_s < 0)
            time.sleep(max(spare_s, 0))
        return late / rounds

    @staticmethod
    def acknowledge(session: Any) -> None:
        """What an update does for the link, and nothing for the game."""
        session.now = now = time.perf_counter()
        session.dialer.receive(now)
        session._hand_out()
        session.dialer.send(now)

    def verify(self, truth: dict[str, np.ndarray]) -> None:
        for client, kept in zip(self.clients, self.kept, strict=False):
            replica = client.service(Replication).replica
            for channel, data in kept:
                if not replica.receive(channel, data):
                    raise AssertionError("a client has acknowledged an update that it cannot decode")
                replica.apply()
        x, y = np.ascontiguousarray(truth["position"].T)
        for number, client in enumerate(self.clients):
            if client.reason:
                raise AssertionError(client.reason)
            columns, squared = client.world.columns(Wanderer), (x - x[number]) ** 2 + (y - y[number]) ** 2
            rows = columns.id - 1
            # At the edge of the view, the rounding of positions decides.
            inside, around = (set(np.flatnonzero(squared < (VIEW_M + edge) ** 2).tolist()) for edge in (-0.02, 0.02))
            if not inside <= set(rows.tolist()) <= around:
                raise AssertionError(f"client {number} holds the wrong actors")
            for name, values in truth.items():
                if not np.allclose(getattr(columns, name), values[rows], rtol=0, atol=0.00501):
                    raise AssertionError(f"client {number} holds wrong values of {name}")


class Trial(tw.Server[Plain]):
    """A server that follows `script` as it runs, and notes how long after it was due each tick is over."""

    def __init__(self, actors: int, clients: Remote, count: int, decode_later: bool, timed_s: float) -> None:
        super().__init__(Plain(actors), "udp://127.0.0.1:0")
        self.clients, self.steps = clients, self.script(count, decode_later, timed_s)
        self.ticks_ms: list[float] = []
        self.figures: dict[str, Any] = {"clients": count, "server_holds": False, "clients_keep_up": False}
        self.truth: dict[str, np.ndarray] = {}
        gc.collect()
        self.session.start_clock()
        clients.begin(*next(self.steps))

    def update(self) -> int:
        due_at = self.session.next_tick_at
        ticks = super().update()
        self.ticks_ms += [1000 * (time.perf_counter() - due_at - number * TICK_S) for number in range(ticks)]
        if ticks and self.clients.is_done():
            try:
                self.clients.begin(*self.steps.send(self.clients.result()))
            except StopIteration:
                self.stop()
        return ticks

    def script(self, count: int, decode_later: bool, timed_s: float) -> Generator[tuple[Any, ...], Any, None]:
        """It yields what the clients are to do next, and is sent their result."""
        if not (yield "join", self.urls[0], count, decode_later):
            return
        yield "play", WARM_UP_S
        self.ticks_ms, before = [], self.stats
        late_rounds = yield "play", timed_s
        sent, deferred = (
            self.stats.services["replication"][name] - before.services["replication"][name]
            for name in ("records_sent", "records_deferred")
        )
        median_ms, p99_ms = np.percentile(self.ticks_ms, [50, 99]).tolist()
        has_skipped = self.stats.skipped_ticks > before.skipped_ticks
        self.figures |= {
            "median_ms": median_ms,
            "p99_ms": p99_ms,
            "deferred": deferred / (sent + deferred),
            "server_holds": p99_ms <= 1000 * TICK_S and not has_skipped,
            "clients_keep_up": late_rounds <= MOST_LATE_ROUNDS,
        }
        self.figures["server_holds"] &= self.figures["deferred"] < 0.01 or not self.figures["clients_keep_up"]
        if has_passed(self.figures):
            self.game.is_moving = False
            yield "play", SETTLING_S
            columns = self.game.world.columns(Wanderer)
            self.truth = {name: getattr(columns, name).copy() for name in FIELDS}


def has_passed(figures: dict[str, Any]) -> bool:
    return figures["server_holds"] and figures["clients_keep_up"]


def trial(actors: int, count: int, decode_later: bool, timed_s: float) -> dict[str, Any]:
    with apart(Clients) as clients:
        server = Trial(actors, clients, count, decode_later, timed_s)
        server.run(JOINING_S + timed_s + 30)
        if has_passed(server.figures):
            clients.call("verify", server.truth)
    print(server.figures, file=sys.stderr)
    return server.figures


def search(actors: int, count: int, decode_later: bool, timed_s: float, seconds: float) -> dict[str, Any]:
    """From `count`, step up or down by half, and then halve the gap, for as long as another trial fits."""
    end, longest_s, passed, failed = time.perf_counter() + seconds, 0.0, None, None
    while (began := time.perf_counter()) + 1.2 * longest_s < end:
        figures = trial(actors, count, decode_later, timed_s)
        longest_s = max(longest_s, time.perf_counter() - began)
        passed, failed = (figures, failed) if has_passed(figures) else (passed, figures)
        if passed and failed:
            count = (passed["clients"] + failed["clients"]) // 2
        else:
            count = min(count * 3 // 2, int(actors * MOVING_SHARE)) if passed else count // 2
        if count == figures["clients"] or count <= (1.03 * passed["clients"] if passed else 0):
            break
    return {"passed": passed, "failed": failed}


def measure(actors: int = ACTORS, clients: int = AIM, timed_s: float = TIMED_S) -> dict[str, Any]:
    return {
        "actors": actors,
        "searches": {
            "as they go": search(actors, max(clients // 5, 1), False, timed_s, 5.2 * timed_s),
            "after the run": search(actors, clients, True, timed_s, 11.5 * timed_s),
        },
    }


def tables(results: dict[str, Any]) -> str:
    lines = [
        f"| {results['actors']:,} actors; clients decode | Most clients held | Aim | Median tick, ms "
        "| 99th percentile, ms | The limit |",
        "| --- | --: | --: | --: | --: | --- |",
    ]
    for title, found in results["searches"].items():
        passed, failed = found["passed"], found["failed"]
        most = passed["clients"] if passed else 0
        times = f"{passed['median_ms']:.1f} | {passed['p99_ms']:.1f}" if passed else " | "
        aim = "met" if most >= AIM else "missed" if failed and _limit(failed) == "the server" else "not shown"
        limit = f"{_limit(failed)}, at {failed['clients']:,}" if failed else "none was reached"
        lines.append(f"| {title} | **{most:,}** | {AIM:,}: {aim} | {times} | {limit} |")
    return "\n".join(lines)


def _limit(failed: dict[str, Any]) -> str:
    if "p99_ms" not in failed:
        return "joining"
    return "the clients' process" if failed["server_holds"] else "the server"


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--actors", type=int, default=ACTORS)
    parser.add_argument("--clients", type=int, default=AIM, help="where the search begins")
    parser.add_argument(
        "--seconds", type=float, default=TIMED_S, help="of each trial; the whole takes up to 18 times that"
    )
    arguments = parser.parse_args()
    print(tables(measure(arguments.actors, arguments.clients, arguments.seconds)))
