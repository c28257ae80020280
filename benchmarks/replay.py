"""What recording adds to a server's tick, and what a seek costs. `docs/replays.md` has the figures."""

import random
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

import tickwire as tw
from tickwire.demos.arena.game import Arena, Controls
from tickwire.replay import Playback, Recorder

PLAYERS, RATE, SECONDS, SLICE_TICKS = 32, 30, 120, 30


class Mote(tw.Actor, relevant_within=15.0):
    position: tw.Vec2 = tw.field(step=0.01, smooth=True)


class Swarm(Arena, actors=[Mote]):
    """The arena, and 2,000 moving actors of which each player sees a tenth. A replay holds them all."""

    def on_start(self):
        dice = np.random.default_rng(1)
        self.world.spawn_many(Mote, 2000, position=dice.uniform(-45, 45, (2000, 2)))
        self.velocity = dice.uniform(-2, 2, (2000, 2))

    def on_join(self, player):
        super().on_join(player)
        player.viewpoint = player.pawn

    def on_tick(self, dt):
        super().on_tick(dt)
        position = self.world.columns(Mote).position
        position += self.velocity * dt
        self.velocity[np.abs(position) > 45] *= -1


class Match:
    """A real server, with the recorder's thread and its disk syncs, on a clock that runs as fast as it can."""

    def __init__(self, game, services):
        self.now, self.dice = 0.0, random.Random(1)
        self.server = tw.Server(game(), "udp://127.0.0.1:0", clock=lambda: self.now, services=services)
        self.server.world.random.seed(1)
        self.players = [self.server.add_stand_in(f"bot {number}") for number in range(PLAYERS)]
        self.recorder = self.server.service(Recorder) if services else None

    def run(self, ticks):
        """The CPU seconds of the thread that ticks, and of all threads."""
        uniform, chance = self.dice.uniform, self.dice.random
        for player in self.players:
            move = uniform(-1, 1), uniform(-1, 1)
            self.server.steer(player, Controls(move, uniform(-3, 3), chance() < 0.5, chance() < 0.3))
        began = np.array([time.thread_time(), time.process_time()])
        for _ in range(ticks):
            self.now += 1 / RATE
            self.server.update()
        ticked = time.thread_time()
        while self.recorder and self.recorder.stats()["saved_tick"] < self.server.tick:
            time.sleep(0.005)
        return np.array([ticked, time.process_time()]) - began


def cpu_s(action, *arguments):
    began = time.process_time()
    action(*arguments)
    return time.process_time() - began


def measure(game, path):
    plain, recorded = Match(game, []), Match(game, [Recorder(path)])
    spent = dict.fromkeys((plain, recorded), 0.0)
    for number in range(SECONDS * RATE // SLICE_TICKS):
        for match in list(spent)[:: 1 if number % 2 else -1]:
            spent[match] += match.run(SLICE_TICKS)
    for match in spent:
        match.server.close()
    tick_ms, (to_tick, in_all) = spent[plain][0] / SECONDS / RATE * 1000, spent[recorded] / spent[plain] - 1
    print(f"{game.__name__}: a tick takes {tick_ms:.2f} ms")
    print(f"  recording adds {to_tick:.1%}, or {in_all:.1%} with the writer's thread")
    print(f"  the file grows by {path.stat().st_size / SECONDS * 60 / 1e6:.2f} MB a minute")
    plays, seeks = [], []
    with Playback(game, path) as playback:
        for start_s in (60, 0, 90, 30):
            playback.seek(start_s)
            plays.append(cpu_s(playback.advance, 30))
            playback.seek(SECONDS)
            seeks.append(cpu_s(playback.seek, start_s + 29.9))  # The furthest from a checkpoint.
    play_s, worst = statistics.median(plays), max(seek / play for seek, play in zip(seeks, plays, strict=True))
    print(
        f"  30 s play in {play_s * 1000:.0f} ms; the longest seek takes {max(seeks) * 1000:.0f} ms, {worst:.0%} of that"
    )


if __name__ == "__main__":
    print("compiled" if tw.is_compiled() else "interpreted")
    with tempfile.TemporaryDirectory() as folder:
        for game in (Arena, Swarm):
            measure(game, Path(folder, f"{game.__name__}.twr"))
