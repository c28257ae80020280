"""Two drivers in the yard with hosted physics, and ways to make one of them unwell."""

import tickwire as tw
from tests.physics.rig import Yard, join, start
from tickwire.authority import HostedPhysics
from tickwire.transport.emulator import Lane

NEAR, FAR = tw.Network(latency_ms=10), tw.Network(latency_ms=90)


class Hosted(Yard, services=[HostedPhysics()]):
    pass


def hosting(sim):
    return sim.server.stats.services["authority"]


def is_host(client, *bodies):
    return all(body.host_id == client.player.id for body in bodies)


def pair(game=Hosted, apart=10, seed=1, **options):
    """Two drivers side by side. The first has the better link, and hosts."""
    sim = start(game, seed=seed)
    (ada, first), (bob, second) = join(sim, network=NEAR, **options), join(sim, 0, apart, network=FAR, **options)
    sim.run(seconds=1.5)
    return sim, ada, first, bob, second


def impair(client, direction, network):
    """A `Network` applies to both directions. This gives "up" or "down" one of its own, or with None takes it away."""
    lane = getattr(client.session.dialer.transport, f"_{direction}")
    lane.arrivals = lambda both, *datagram: Lane.arrivals(lane, network or both, *datagram)


class LongFrames:
    """Updates a client only every `frame_s`, until that is set to 0."""

    def __init__(self, sim, client, frame_s):
        self.frame_s, self._sim, self._client, self._due = frame_s, sim, client, 0.0
        sim.each_frame.append(self._after_frame)

    def _after_frame(self):
        if self.frame_s and self._sim.now >= self._due and self._client in self._sim.clients:
            self._due = self._sim.now + self.frame_s - 1e-6
            self._sim.freeze(self._client, self.frame_s - 1e-6)
