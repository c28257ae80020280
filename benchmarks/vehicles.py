"""Six colliding cars at a round trip of 100 ms, in each mode: python benchmarks/vehicles.py [--plots FOLDER]

All runs are in virtual time, so only the CPU times depend on the machine.
"""

import argparse
import math
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.table import Table

import tickwire as tw
from tickwire.authority import HostedPhysics
from tickwire.demos.racing.bot import Bot
from tickwire.demos.racing.demo import MODES
from tickwire.demos.racing.game import Car, HostedRacing, Racing
from tickwire.physics import ErrorCorrection, Physics
from tickwire.testing import Simulation

CARS, DT = 6, 1 / 60
NETWORK = tw.Network(latency_ms=50)
WARM_UP_S = 3.0
CONTACT_MARGIN = 3
"""Frames either side of a contact that are left out with it, since jerk is a third difference."""
MAX_LAG_TICKS = 20


class Stopwatch:
    """The CPU time that some service halves spend in all their hooks."""

    def __init__(self, *halves):
        self.seconds = 0.0
        for half in halves:
            for hook in ("simulate", "on_message", "receive", "send"):
                if hook in vars(type(half)):
                    setattr(half, hook, self.timed(getattr(half, hook)))

    def timed(self, function):
        def wrapper(*arguments):
            began = time.process_time()
            function(*arguments)
            self.seconds += time.process_time() - began

        return wrapper


class Race:
    """Bots steer by the authority's state, so the server's race is the same whichever mode the clients are in."""

    def __init__(self, mode, rate, hosted=False, seed=0):
        self.sim = sim = Simulation((HostedRacing if hosted else Racing)(rate, crates=False), seed, NETWORK, 60)
        self.clients = [sim.connect(f"car {number}") for number in range(CARS)]
        self.cars = sim.server.world.all(Car)
        self.bots = [Bot(sim.server.world.map, seed * CARS + number) for number in range(CARS)]
        self.mode, self.hosted = mode, hosted
        self.truth = defaultdict(dict)
        """By car and tick: the position, and whether it was in contact."""
        self.seen = defaultdict(list)
        """By client and car, for each frame: the tick on screen, the drawn position, and contact."""
        for client in self.clients:
            client.service(Physics).on_step.append(lambda tick, client=client: self.note_hosted(client, tick))
        self.drive(WARM_UP_S, record=False)
        self.server_watch = Stopwatch(*map(sim.server.service, (Physics, HostedPhysics) if hosted else (Physics,)))
        physics = self.clients[0].service(Physics)
        self.client_watch, hooks = Stopwatch(physics), self.clients[0].service(tw.Prediction).on_tick
        hooks[:] = map(self.client_watch.timed, hooks)
        self.frames = 0

    def note_hosted(self, client, tick):
        for car in client.world.all(Car):
            if car.host is client.player:
                self.truth[car.id][tick] = car.state.position, bool(car.touching)

    def drive(self, seconds, record=True):
        for _ in range(round(seconds / DT)):
            for client, bot, car in zip(self.clients, self.bots, self.cars, strict=True):
                state = client.world.get(car.id).state if self.hosted and client.world.get(car.id) else car.state
                client.controls = bot.controls(state, DT)
                for copy in client.world.all(Car):
                    copy.mode = self.mode
            self.sim.run(ticks=1)
            for car in self.cars:
                if car.host is None:
                    self.truth[car.id][self.sim.server.tick] = car.position, bool(car.touching)
            if record:
                self.record()
        return self

    def record(self):
        self.frames += 1
        for client, own in zip(self.clients, self.cars, strict=True):
            shown = client.world.tick - 1 + client.service(tw.Prediction).share
            for car in client.world.all(Car):
                if car.host is not client.player:
                    row = self.frames, shown, *car.smoothed.position, bool(car.touching)
                    self.seen[client.player.id, car.id, car.id == own.id].append(row)


@dataclass
class Trace:
    """One car on one client, frame by frame."""

    own: bool
    error: np.ndarray
    """A row for each constant lag, in ticks, at which the drawn path is compared with the authority's."""
    jerk: np.ndarray
    true_jerk: np.ndarray
    contact: np.ndarray
    speed: np.ndarray
    true_speed: np.ndarray


def traces_of(race):
    for (_, car_id, own), rows in race.seen.items():
        ticks = np.array(sorted(race.truth[car_id]))
        path = np.array([tuple(race.truth[car_id][tick][0]) for tick in ticks])
        touched = np.array([race.truth[car_id][tick][1] for tick in ticks], float)
        rows = np.array([row for row in rows if row[1] <= ticks[-1]])
        # A car that leaves the sync range and comes back starts a new trace.
        for run in np.split(rows, np.flatnonzero(np.diff(rows[:, 0]) > 1) + 1):
            if len(run) < 30:
                continue
            shown, drawn = run[:, 1], run[:, 2:5]
            lagged = [
                np.column_stack([np.interp(shown - lag, ticks, a) for a in path.T]) for lag in range(MAX_LAG_TICKS)
            ]
            contact = (run[:, 5] + np.interp(shown, ticks, touched)) > 0
            contact = np.convolve(contact, np.ones(2 * CONTACT_MARGIN + 1), "same") > 0
            velocity, true_velocity = (np.diff(p, axis=0) / np.diff(shown)[:, None] / DT for p in (drawn, lagged[0]))
            yield Trace(
                own,
                np.array([np.linalg.norm(drawn - truth, axis=1)[3:] for truth in lagged]),
                *(np.linalg.norm(np.diff(v, 2, axis=0), axis=1) / DT**2 for v in (velocity, true_velocity)),
                contact[3:],
                *(np.linalg.norm(v, axis=1)[2:] for v in (velocity, true_velocity)),
            )


class Result:
    def __init__(self, race):
        self.traces = traces = list(traces_of(race))
        errors, contact = np.hstack([t.error for t in traces]), np.hstack([t.contact for t in traces])
        self.error, self.worst_error = errors[0].mean(), np.percentile(errors[0], 99)
        self.own_error = np.hstack([t.error[0] for t in traces if t.own]).mean()
        self.error_less_lag = errors.mean(axis=1).min()
        self.jerk = np.hstack([t.jerk for t in traces])[~contact].mean()
        self.true_jerk = np.hstack([t.true_jerk for t in traces])[~contact].mean()
        self.contact_share = contact.mean()
        self.server_us, self.client_us = (w.seconds / race.frames * 1e6 for w in (race.server_watch, race.client_watch))


def run_all(rate, seconds, seed):
    """A second of each in turn, so that a change in the machine's load falls on all alike."""
    races = {name: Race(mode, rate, seed=seed) for name, mode in MODES.items()}
    races["hosted"] = Race(MODES["interpolation"], rate, hosted=True, seed=seed)
    for _ in range(seconds):
        for race in races.values():
            race.drive(1)
    return {name: Result(race) for name, race in races.items()}


def owner_errors(correct_owner, seconds, seed):
    """Each second: how far the owners' copies are from the server's cars, on average."""
    race = Race(ErrorCorrection(correct_owner=correct_owner), 10, seed=seed).drive(seconds)
    own = [trace.error[0] for trace in traces_of(race) if trace.own]
    return np.mean([errors[: min(map(len, own))] for errors in own], axis=0)


def show(results):
    table = Table("updates", "mode", title="Drawn cars against the authority's; errors in metres, jerk in m/s³")
    for heading in ("error", "99th", "own car", "less lag", "jerk", "true jerk", "contact", "server µs", "client µs"):
        table.add_column(heading, justify="right")
    for rate, by_mode in results.items():
        for name, r in by_mode.items():
            errors = [f"{error:.3f}" for error in (r.error, r.worst_error, r.own_error, r.error_less_lag)]
            rest = f"{r.jerk:,.0f}", f"{r.true_jerk:.0f}", f"{r.contact_share:.0%}", f"{r.server_us:.0f}"
            table.add_row(str(rate), name, *errors, *rest, f"{r.client_us:.0f}")
    Console(width=130).print(table)


def judge(results, drift):
    blunt, smooth, hosted = (results[10][name] for name in ("correction", "interpolation", "hosted"))
    on, off = (errors[-60:].mean() for errors in drift.values())
    targets = [
        ("jerk, interpolation over correction", smooth.jerk / blunt.jerk, 0, 1 / 3),
        ("error, interpolation over correction", smooth.error / blunt.error, 0, 1),
        ("owner's error in the last second, correction off over on", off / on, 2, math.inf),
        ("share of the server's physics time that hosting saves", 1 - hosted.server_us / smooth.server_us, 0.8, 1),
    ]
    for what, value, least, most in targets:
        bound = f"at least {least:g}" if least else f"at most {most:.2g}"
        print(f"{'met ' if least <= value <= most else 'MISS'}  {what}: {value:.3f} ({bound})")
    return all(least <= value <= most for _, value, least, most in targets)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=20, help="of each race")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--plots", type=Path, metavar="FOLDER", help="write vehicles.png there")
    arguments = parser.parse_args()
    results = {rate: run_all(rate, arguments.seconds, arguments.seed) for rate in (10, 60)}
    drift = {switch: owner_errors(switch, arguments.seconds, arguments.seed) for switch in (True, False)}
    show(results)
    if arguments.plots:
        from vehicles_plots import plot

        plot(results, drift, DT, arguments.plots / "vehicles.png")
    raise SystemExit(not judge(results, drift))


if __name__ == "__main__":
    main()
