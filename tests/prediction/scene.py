"""A game made of whichever classes a test declares."""

import itertools

import tickwire as tw
from tickwire.testing import Simulation


class Keys(tw.Input):
    dx: int = 0
    fire: bool = tw.field(press=True)
    hold: bool = False


class Walker(tw.Actor):
    x: float = tw.field(step=0.01, smooth=True, predicted=True)

    def simulate(self, controls: Keys, dt: float) -> None:
        self.x += controls.dx * 6 * dt


def stage(pawn, *others, players=1, latency_ms=75, loss=0.0, seed=0, services=(), messages=(), **options):
    """The simulation, the server's world, and the clients, after their clocks have settled."""

    class Scene(tw.Game, actors=[pawn, *others], services=services, messages=messages):
        def on_join(self, player):
            self.world.spawn(pawn(), owner=player)

    sim = Simulation(Scene(), seed=seed, network=tw.Network(latency_ms=latency_ms, loss=loss), **options)
    clients = [sim.connect(f"p{n}") for n in range(players)]
    sim.run(seconds=3)
    return sim, sim.server.world, *clients


def leave_unanswered(sim):
    """As if each answer to a question were lost, so that only silence takes a wrong spawn back."""
    sim.server.service(tw.Prediction)._answer = lambda peer: None


def corrections(client):
    return client.stats.services["prediction"]["corrections"]


def replayed(client):
    return client.stats.services["prediction"]["replayed_ticks"]


def trace(sim, client, cls):
    """The `x` of each drawn actor of a class, frame by frame."""
    xs = []
    sim.each_frame.append(lambda: xs.extend(actor.x for actor in client.world.drawn(cls)))
    return xs


def strides(xs):
    return [after - before for before, after in itertools.pairwise(xs)]
