"""A world in which everything moves, links that stall, and how old the client's copy is."""

import numpy as np

import tickwire as tw
from tickwire.testing import Simulation
from tickwire.transport.traces import OPPORTUNITY_BYTES, CapacityTrace

SAMPLE_S = 0.1
FRAME_S = 1 / 30
"""What has crossed the link is read in the client's next frame."""


class Bird(tw.Actor):
    position: tw.Vec2 = tw.field(step=0.01, smooth=True)
    tick: int = 0


class Flock(tw.Game, actors=[Bird]):
    """A hundred birds make about 17 kB of state a second."""

    def on_tick(self, dt):
        birds = self.world.columns(Bird)
        angles = np.arange(len(birds.tick)) + self.world.tick * dt
        birds.position[:] = 20 * np.column_stack([np.cos(angles), np.sin(angles)])
        birds.tick[:] = self.world.tick


def flock(birds=100, seed=0, **client_options):
    sim = Simulation(Flock(), seed=seed, frame_rate=30)
    sim.server.world.spawn_many(Bird, birds)
    client = sim.connect(**client_options)
    sim.run(1)
    return sim, client


def trace(*stretches):
    """From pairs of seconds and bytes a second. It ends well, and does not repeat within a test."""
    moments, start = [], 0.0
    for seconds, bytes_s in (*stretches, (30, 100_000)):
        if bytes_s:
            moments += np.arange(start, start + seconds, OPPORTUNITY_BYTES / bytes_s).tolist()
        start += seconds
    return CapacityTrace(tuple(moments))


def ages_s(sim, client, network, seconds):
    """Ten times a second: the age of the median bird, and the time since the link last let anything through."""
    sim.network, began, ages, forced = network, sim.now, [], []
    for _ in range(round(seconds / SAMPLE_S)):
        sim.run(SAMPLE_S)
        ages.append((sim.server.tick - np.median(client.world.columns(Bird).tick)) / 30)
        elapsed_s, down = max(sim.now - began - network.latency_ms / 1000 - FRAME_S, 0), network.down_trace
        forced.append(sim.now - began - down.time_of(max(down.index_at(elapsed_s) - 1, 0)) if down else 0.0)
    return np.array(ages), np.array(forced)


def excess_s(ages, forced):
    """How much older state is than the link forces. A link that has come back gets a second to empty its queue."""
    return ages - [forced[max(at - round(1 / SAMPLE_S), 0) : at + 1].max() for at in range(len(forced))]
