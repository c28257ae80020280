"""Small games for the tests of many matches."""

import tickwire as tw

BAD = tw.Network(latency_ms=60, jitter_ms=20, loss=0.15, duplicate=0.05, reorder=0.05)


class Note(tw.Message):
    text: str


class Table(tw.Actor):
    count: int = 0
    log: list[int] = tw.field(default_factory=list)

    @tw.rpc.request(anyone=True)
    def bump(self) -> int:
        self.count += 1
        return self.count

    @tw.rpc.multicast
    def ring(self) -> None: ...


class Hand(tw.Actor):
    secret: int = tw.field(default=0, when=tw.When.OWNER_ONLY)


class Duel(tw.Game, actors=[Table, Hand], messages=[Note], max_players=2, tick_rate=10):
    def on_start(self):
        self.table, self.heard, self.left = self.world.spawn(Table()), [], []

    def on_join(self, player):
        self.world.spawn(Hand(secret=player.id), owner=player)

    def on_message(self, player, message):
        self.heard.append((player.name, message.text))

    def on_leave(self, player):
        self.left.append(player.name)


class Squad(Duel, max_players=4):
    pass


def rosters(sim):
    return sorted(sorted(player.name for player in match.players) for match in sim.server.matches)


def rush(sim, names, **options):
    """They all log in at once."""
    clients = [sim.connect(name, wait=False, **options) for name in names]
    sim.run(until=lambda: all(client.player or client.reason for client in clients))
    return clients


def refusal(sim, name="", **options):
    client = sim.connect(name, wait=False, **options)
    sim.run(until=lambda: client.reason or client.player or client.spectating)
    return client.reason


def settle(sim):
    sim.network = tw.Network()
    sim.run(seconds=3)
    sim.assert_converged()
