"""A game with a bulk channel, and ways to look at its streams."""

import random

import tickwire as tw
from tickwire.bulk import Bulk, Outcome, Route
from tickwire.testing import Simulation
from tickwire.transport import MemoryPlatform, Url

KIB, MIB = 1 << 10, 1 << 20
LINK = tw.Network(latency_ms=20)
BLOCKED = LINK.replace(tcp_mode="blocked")
DISCARDING = LINK.replace(tcp_mode="discard", tcp_loss=1.0)


class Parcel(tw.Message):
    data: bytes


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


def game_with(**settings):
    class Depot(tw.Game, messages=[Parcel], services=[Bulk(**settings)]):
        def on_start(self):
            self.parcels, self.uploads = [], []
            self.service(Bulk).on_upload(self.uploads.append)

        def on_message(self, player, message):
            self.parcels.append(message.data)

    return Depot


class Rig(Simulation):
    def __init__(self, network=LINK, seed=1, limits=None, urls=(), **settings):
        super().__init__(game_with(**settings)(), seed, network, frame_rate=60, limits=limits)
        if urls:
            self.server.close()
            self.server = tw.Server(type(self.game)(), *urls, limits=limits, platform=MemoryPlatform(self.hub))
        self.bulk = self.server.service(Bulk)
        self.streams = []
        """Those that clients have opened."""

    def join(self, name="ada", route=Route.TCP, **options):
        """Connect a client, and unless `route` is None wait until both ends have settled on it."""
        client = self.connect(name, wait=False, **options)
        platform, connect = client.session.platform, client.session.platform.connect_tcp

        def record(*arguments):
            self.streams.append(connect(*arguments))
            return self.streams[-1]

        platform.connect_tcp = record
        self.run(until=lambda: client.player)
        if route is not None:
            self.run(until=lambda: status(client).route == self.bulk.status(client.player).route == route)
            self.run(seconds=0.1)
        return client

    def player(self, client):
        return next(player for player in self.server.players if player.id == client.player.id)

    def finish(self, *transfers, seconds=60):
        self.run(seconds, until=lambda: all(transfer.outcome != Outcome.PENDING for transfer in transfers))
        return [transfer.outcome for transfer in transfers]

    def received(self, client, cls):
        return [event.data for event in self.events(client, cls)]

    def parcels(self, client):
        return [event.message.data for event in self.events(client, tw.Received)]

    def stranger(self):
        """A stream to the bulk port, from nobody."""
        platform = MemoryPlatform(self.hub)
        return platform.connect_tcp(platform.connect(Url.parse(self.server.urls[0])), self.bulk.ports[0], MIB)

    def figure(self, name):
        return self.server.stats.services["bulk"][name]


def status(client):
    return client.service(Bulk).status


def main_link_bytes(client):
    stats = client.stats
    return stats.channel_bytes_received["bulk.chunks"] + stats.channel_bytes_sent["bulk.chunks"]
