"""Seeded trouble of every kind. The oracle is a plain record of who is owed what."""

import os
import random
from collections import Counter, defaultdict

import pytest

import tickwire as tw
from tests.bulk.kit import KIB, LINK, status
from tickwire.bulk import Block, Bulk, Outcome, Snapshot
from tickwire.testing import Simulation

SEEDS = range(int(os.environ.get("TICKWIRE_FULL_SEEDS", "10")))
KEPT = 4
NETWORKS = [
    *map(tw.Network.named, ("perfect", "bad", "awful")),
    *(LINK.replace(loss=1.0, tcp_mode=mode) for mode in ("late", "blocked")),
    LINK.replace(bandwidth_kbps=500),
    LINK.replace(tcp_mode="blocked"),
    LINK.replace(tcp_mode="discard", tcp_loss=0.3),
]


class Flag(tw.Actor):
    pass


class Letter(tw.Message):
    data: bytes
    ballast: list[int]


BULK = Bulk(chunk_bytes=8 * KIB, retry_s=1, connect_s=1, expire_s=10, kept_blocks=KEPT)


class Post(tw.Game, actors=[Flag], messages=[Letter], services=[BULK], tick_rate=10):
    def __init__(self):
        self.letters, self.uploads = defaultdict(list), []

    def on_start(self):
        self.flag = self.world.spawn(Flag())
        self.service(Bulk).on_upload(self.uploads.append)

    def on_message(self, player, message):
        self.letters[player.id].append(message.data)


class Storm:
    def __init__(self, seed):
        self.dice = random.Random(seed)
        limits = tw.Limits(timeout_s=3, resume_s=120, values_per_s=2000)
        self.sim = Simulation(Post(), seed, LINK, frame_rate=30, limits=limits)
        self.bulk, self.ids = self.sim.server.service(Bulk), {}
        self.blocks, self.kept, self.ended = {}, [], set()
        """Blocks are known by their data."""
        self.offered, self.snapshots, self.letters = (defaultdict(list) for _ in range(3))
        self.uploads = []
        self.connect()
        self.connect()

    def connect(self):
        client = self.sim.connect(f"player {len(self.ids)}")
        self.ids[client] = client.player.id
        self.offered[client] += self.kept

    def data(self):
        return self.dice.randbytes(self.dice.choice((16, 20 * KIB, 70 * KIB)))

    def broadcast(self, to):
        data, owner = self.data(), self.dice.choice(("map", "server", self.sim.game.flag))
        self.blocks[data] = owner, self.bulk.broadcast(data, belongs_to=owner, to=to and [self.ids[to]])
        for client in [to] if to else self.ids:
            self.offered[client].append(data)
        if to is None:
            self.kept = [*self.kept, data][-KEPT:]

    def end(self, is_ended):
        self.ended |= {data for data, (owner, sent) in self.blocks.items() if is_ended(owner, sent)}
        self.kept = [data for data in self.kept if data not in self.ended]

    def turn(self):
        dice, game, client = self.dice, self.sim.game, self.dice.choice(list(self.ids))
        self.broadcast(dice.choice((None, None, client)))
        match dice.randrange(24):
            case 0 | 1 | 2 | 3 | 4 | 5:
                client.network = dice.choice(NETWORKS)
            case 6:
                self.sim.freeze(client, dice.uniform(0, 12))
            case 7:
                self.sim.change_address(client)
            case 8 if len(self.ids) < 4:
                self.connect()
            case 9:
                game.change_map("next")
                self.end(lambda owner, _: owner != "server")
            case 10:
                old, game.flag = game.flag, game.world.spawn(Flag())
                game.world.despawn(old)
                self.end(lambda owner, _: owner is old)
            case 11:
                _, chosen = dice.choice(list(self.blocks.values())[-3:])
                self.bulk.cancel(chosen)
                self.end(lambda _, sent: sent is chosen)
            case 12 | 13 | 14:
                self.snapshots[client].append(self.data())
                self.bulk.send_snapshot(self.ids[client], self.snapshots[client][-1])
            case 15 | 16 | 17:
                data = self.data()
                self.uploads.append((data, client.service(Bulk).upload(data)))
            case 18 | 19 if client.player:
                # The ballast keeps the client in debt for longer than a payload may stall.
                self.letters[client].append(self.data())
                client.send(Letter(self.letters[client][-1], [0] * dice.choice((0, 0, 25_000))))
            case 20:
                self.sim.run(seconds=11)
        self.sim.run(seconds=dice.uniform(0.1, 0.6))
        assert not any(self.blocks[data][1].pending for data in self.ended)

    def is_at_rest(self):
        ends = [each for client, id in self.ids.items() for each in (status(client), self.bulk.status(id))]
        return not any(end.sending or end.receiving for end in ends)


@pytest.mark.parametrize("seed", SEEDS)
def test_everyone_gets_what_they_are_owed_once_and_nothing_else(seed):
    storm = Storm(seed)
    sim = storm.sim
    for _ in range(40):
        storm.turn()
    for client in storm.ids:
        client.network = LINK
    storm.connect()
    sim.run(seconds=200, until=storm.is_at_rest)
    for client, id in storm.ids.items():
        assert client.reason is None
        blocks = Counter(block.data for block in sim.events(client, Block))
        offered = set(storm.offered[client])
        assert offered - storm.ended <= blocks.keys() <= offered and set(blocks.values()) <= {1}
        for data, (_, sent) in storm.blocks.items():
            if id in sent.transfers:
                outcome = sent.transfers[id].outcome
                assert data in blocks if outcome is Outcome.DELIVERED else data in storm.ended
        places = [storm.snapshots[client].index(snapshot.data) for snapshot in sim.events(client, Snapshot)]
        assert places == sorted(set(places)) and max(places, default=-1) == len(storm.snapshots[client]) - 1
        sim.run(until=lambda: sim.game.letters[id] == storm.letters[client])  # noqa: B023
    taken = sorted((upload.id, upload.data) for upload in sim.game.uploads)
    assert taken == sorted((transfer.known_as, data) for data, transfer in storm.uploads)
