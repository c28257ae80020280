"""Seeded trouble of every kind. The oracle works out each tick's state from the answers that the players got."""

import os
import random
import zlib
from collections import defaultdict
from dataclasses import dataclass, field

import pytest

import tickwire as tw
from tests.lockstep.kit import half
from tickwire.lockstep import Lockstep, State, Status
from tickwire.testing import Simulation

SEEDS = range(int(os.environ.get("TICKWIRE_FULL_SEEDS", "10")))
NETWORKS = [
    *map(tw.Network.named, ("perfect", "bad", "awful", "satellite")),
    tw.Network(loss=1.0),
    tw.Network(bandwidth_kbps=500),
    tw.Network(tcp_mode="blocked"),
    tw.Network(tcp_mode="discard", tcp_loss=0.3),
]


class Write(tw.Struct):
    data: bytes
    ballast: list[int]


@dataclass
class Ledger(State):
    match: int
    checksums: dict[int, int] = field(default_factory=dict)
    """By player: of all their commands and the ticks on which these ran, in order."""
    is_spoilt: bool = False

    def step(self, tick, orders):
        for player, command in orders:
            self.checksums[player] = zlib.crc32(tick.to_bytes(4) + command.data, self.checksums.get(player, 0))


class Storm:
    def __init__(self, seed):
        dice = self.dice = random.Random(seed)
        settings = {"hash_every": dice.choice((1, 1, 3)), "history_s": dice.choice((0, 5)), "max_behind_s": 2}
        lockstep = Lockstep(Ledger, [Write], max_resyncs=100, block_wait_s=2, block_over_bytes=4000, **settings)

        class Game(tw.Game, services=[lockstep], tick_rate=10):
            pass

        limits = tw.Limits(timeout_s=2, resume_s=120, values_per_s=5000)
        self.sim = Simulation(Game(), seed, frame_rate=30, limits=limits)
        self.server = half(self.sim.server)
        self.last_ticks, self.issued, self.shown, self.clients = {}, [], defaultdict(list), {}
        self.ran = defaultdict(list)
        """By match, what the server's observer was told."""
        self.server.observers.append(self._note_orders)
        self.server.start(Ledger(1))
        self.connect()
        self.connect()

    def _note_orders(self, step):
        self.last_ticks[self.server.state.match] = step.tick
        self.ran[self.server.state.match] += [command.data for _, command in step.orders]

    def connect(self):
        client = self.sim.connect(f"player {len(self.clients)}")
        lockstep = half(client)

        def note(step):
            state = lockstep.state
            self.shown[client].append((state.match, step.tick, None if state.is_spoilt else dict(state.checksums)))

        lockstep.observers.append(note)
        self.clients[client] = client.player.id

    def turn(self):
        dice, client = self.dice, self.dice.choice(list(self.clients))
        match dice.randrange(20):
            case 0 | 1 | 2 | 3 | 4:
                client.network = dice.choice(NETWORKS)
            case 5 | 6:
                self.sim.freeze(client, dice.uniform(0, 4))
            case 7 | 8 if half(client).state:
                half(client).state.is_spoilt = True
            case 9 if len(self.clients) < 4:
                self.connect()
            case 10:
                self.sim.change_address(client)
            case 11:
                if dice.random() < 0.5:
                    self.sim.game.change_map("next")
                self.server.stop()
                self.sim.run(seconds=dice.choice((0, 1)))
                self.server.start(Ledger(len(self.last_ticks) + 1))
        command = Write(dice.randbytes(dice.choice((8, 8, 8, 40_000))), [0] * dice.choice((0, 0, 0, 3000)))
        self.issued.append((self.clients[client], half(client).issue(command)))
        self.sim.run(seconds=dice.uniform(0, 0.6))

    def heal(self):
        sim = self.sim
        for client in self.clients:
            client.network = tw.Network()
        sim.run(until=lambda: all(issued.tick or issued.refusal for _, issued in self.issued))
        goal = self.server.tick + 10
        sim.run(until=lambda: all(self._is_level(half(client), goal) for client in self.clients))

    def _is_level(self, lockstep, goal):
        is_playing = lockstep.status is Status.PLAYING and lockstep.state.match == self.server.state.match
        return is_playing and lockstep.verified_tick > goal and not lockstep.state.is_spoilt

    def expected(self, match, tick):
        checksums = {}
        for player, issued in self.issued:
            if issued.tick and issued.tick <= tick and issued.command.data in self.ran[match]:
                checksums[player] = zlib.crc32(issued.tick.to_bytes(4) + issued.command.data, checksums.get(player, 0))
        return checksums


@pytest.mark.parametrize("seed", SEEDS)
def test_every_tick_that_anyone_is_shown_is_the_true_one_and_no_command_is_lost(seed):
    storm = Storm(seed)
    for _ in range(50):
        storm.turn()
    storm.heal()
    answers = [issued for _, issued in storm.issued]
    assert {issued.refusal for issued in answers} <= {None, "the match is over"}
    ran = [data for commands in storm.ran.values() for data in commands]
    assert sorted(ran) == sorted(issued.command.data for issued in answers if issued.tick)
    for client in storm.clients:
        moments = [(match, tick) for match, tick, _ in storm.shown[client]]
        assert moments == sorted(set(moments)) and client.reason is None
        for match, tick, checksums in storm.shown[client]:
            assert tick <= storm.last_ticks[match]
            assert checksums is None or checksums == storm.expected(match, tick)
    desyncs = storm.sim.server.stats.services["lockstep"]["desyncs"]
    assert {each["path"] for desync in desyncs for each in desync["differences"]} <= {"is_spoilt"}
