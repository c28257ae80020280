"""Takes a game through all that can happen to a client on a `MatchServer`, over a bad network."""

import math

import tickwire as tw
from tickwire.testing import Simulation

ROUGH = tw.Network(latency_ms=40, jitter_ms=10, loss=0.05, duplicate=0.03, reorder=0.03)
AGE_S = 20.0
"""How much later the clock of the old match is than that of the young one."""


class Tour(Simulation):
    """Ada and Bob play in the old match, where Max watches. Cat and Dan play in the young one."""

    def __init__(self, game, seed=0, **options):
        super().__init__(game, seed=seed, network=ROUGH, frame_rate=60, **options)
        self._old = self._lasting_match()
        self.run(AGE_S)
        self._young = self._lasting_match()
        self.ada, self.bob = (self.connect(name, code=self._old) for name in ("ada", "bob"))
        self.cat, self.dan = (self.connect(name, code=self._young) for name in ("cat", "dan"))
        self.max = self.connect("max", code=self._old, spectate=True)

    def _lasting_match(self):
        match = self.server.new_match()
        match.empty_s = math.inf
        return match.code

    @property
    def old(self):
        return self.server.match(self._old)

    @property
    def young(self):
        return self.server.match(self._young)

    @property
    def players(self):
        return [self.ada, self.bob, self.cat, self.dan]

    def mates(self, client):
        """The other clients in its match, spectators included."""
        return [other for other in self.clients if other.code == client.code and other is not client]

    def player(self, client):
        match = self.match_of(client)
        return match.spectators[0] if client is self.max else match.world.player(client.player.id)

    def move(self, clients, to, meanwhile=lambda: None):
        """`meanwhile` is called in each frame until a client has heard that it is in the other match."""
        self.match_of(clients[0]).move([self.player(client) for client in clients], to)

        def has_arrived():
            if clients[0].code != to.code:
                meanwhile()
            return all(c.code == to.code and (c.player or c.spectating) for c in clients)

        self.run(until=has_arrived)

    def redeploy(self):
        save = self.server.save()
        self.server.close(restarting=True)
        self.restart(save)
        self.run(until=lambda: all(tw.Resumed(restored=True) in self.events(c) for c in self.clients))
        self.run(until=lambda: all(client.player or client.spectating for client in self.clients))

    def stages(self):
        yield "at the start"
        self.move([self.ada, self.max], self.young)
        yield "after a move to an earlier clock"
        self.move([self.cat, self.max], self.old)
        yield "after a move to a later clock"
        self.redeploy()
        yield "after a restart"
        assert len(self.clients) == 5

    def is_asleep(self):
        return self.server.stats.services["matches"]["asleep"] == len(self.server.matches)
