"""A game that counts what arrives, and the routers that it is played behind."""

import tickwire as tw
from tickwire.testing import Router

INTERNET = tw.Network(latency_ms=20, jitter_ms=3)
ROUTERS = {
    "none": lambda: None,
    "full cone": lambda: Router("full-cone"),
    "address-restricted": lambda: Router("address-restricted"),
    "port-restricted": Router,
    "no drop rule": lambda: Router(drops_unasked=False),
    "double": lambda: Router(behind=Router()),
    "double, no drop rule": lambda: Router(drops_unasked=False, behind=Router(drops_unasked=False)),
    "forgetful": lambda: Router(expire_s=3),
    "other ports": lambda: Router(keeps_ports=False),
    "symmetric": lambda: Router("symmetric"),
    "behind symmetric": lambda: Router(behind=Router("symmetric")),
    "no UDP": lambda: Router(udp="none"),
}


class Count(tw.Message):
    number: int


class Counter(tw.Actor):
    ticks: int = 0


class Echoing(tw.Game, actors=[Counter], messages=[Count], max_players=8):
    def on_start(self):
        self.counter = self.world.spawn(Counter())
        self.addresses = []

    def on_login(self, login):
        self.addresses.append(login.address[0])

    def on_tick(self, dt):
        self.counter.ticks += 1

    def on_message(self, player, message):
        player.send(message)


class Talker:
    """Sends a number in every frame, and notes when each comes back."""

    def __init__(self, sim, client, reliable=True):
        self.sent, self.back, self.times = 0, [], []
        self._sim, self._client, self._reliable = sim, client, reliable
        client.on(Count, lambda message: (self.back.append(message.number), self.times.append(sim.now)))
        sim.each_frame.append(self._talk)

    def _talk(self):
        self._client.send(Count(number=self.sent), reliable=self._reliable)
        self.sent += 1

    def finish(self):
        self._sim.each_frame.remove(self._talk)
        self._sim.run(3)

    @property
    def longest_pause_s(self):
        return max(later - earlier for earlier, later in zip(self.times, self.times[1:], strict=False))


def is_direct(sim, client):
    return client.stats.path == "direct" and sim.server.world.player(client.player.id).stats.path == "direct"
