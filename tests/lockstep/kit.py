"""A small lockstep game, and ways to look at it."""

from dataclasses import dataclass, field

import numpy as np

import tickwire as tw
from tickwire.lockstep import Lockstep, Random, State, Status
from tickwire.testing import Simulation


class Heal(tw.Struct):
    unit: int = tw.field(min=0)
    amount: int = 1


class Paint(tw.Struct):
    pixels: bytes


class Bounty(tw.Struct):
    gold: int


@dataclass
class Units:
    position: np.ndarray
    health: np.ndarray


@dataclass
class Field(State):
    units: Units
    random: Random
    gold: int = 0
    picture: bytes = b""
    log: list[tuple[int, int, str]] = field(default_factory=list)
    terrain: np.ndarray | None = None

    @classmethod
    def of(cls, count=50, seed=1):
        return cls(Units(np.zeros((count, 2), np.int32), np.full(count, 100, np.int16)), Random(seed))

    def check(self, player, command):
        if isinstance(command, Heal) and command.unit >= len(self.units.health):
            raise tw.Refused(f"there is no unit {command.unit}")

    def step(self, tick, orders):
        for player, command in orders:
            self.log.append((tick, player, f"{command!r:.40}"))
            match command:
                case Heal(unit=unit, amount=amount):
                    self.units.health[unit] += amount
                case Paint(pixels=pixels):
                    self.picture = pixels
                case Bounty(gold=gold):
                    self.gold += gold
        self.units.position += self.random.integers(-1, 2, self.units.position.shape)


def game(start=Field.of, state=Field, services=(), **settings):
    lockstep = Lockstep(state, commands=[Heal, Paint], server_commands=[Bounty], **settings)

    class Skirmish(tw.Game, services=[lockstep, *services], tick_rate=20):
        def on_start(self):
            if start is not None:
                self.service(Lockstep).start(start())

    return Skirmish


def simulate(network=None, seed=0, limits=None, **options):
    return Simulation(game(**options)(), seed=seed, network=network, frame_rate=60, limits=limits)


def half(endpoint):
    return endpoint.service(Lockstep)


def join(sim, name="ada", **options):
    client = sim.connect(name, **options)
    sim.run(until=lambda: half(client).status is Status.PLAYING)
    return client


def figures(sim):
    return sim.server.stats.services["lockstep"]


def noise(size_bytes, seed=0):
    return np.random.default_rng(seed).bytes(size_bytes)


def assert_in_step(sim, *clients):
    """Compares the states themselves, with none of the library's hashing."""

    def plain(state):
        return state.units.position.tolist(), state.units.health.tolist(), state.gold, state.picture, state.log

    seen = {}
    goal = half(sim.server).tick + 10

    def watch(endpoint):
        def note(step):
            if step.tick == goal:
                seen[endpoint] = repr(plain(half(endpoint).state))

        half(endpoint).observers.append(note)

    clients = clients or sim.clients
    for endpoint in (sim.server, *clients):
        watch(endpoint)
    sim.run(
        seconds=5, until=lambda: len(seen) == len(clients) + 1 and all(half(c).verified_tick >= goal for c in clients)
    )
    assert len(set(seen.values())) == 1
