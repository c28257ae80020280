"""Compares commands with plain replication of the same scene: python benchmarks/motion.py

One server plays the scene once. Each character has plain twins that copy it every tick, and each of three clients
is shown one kind.
"""

import time
from random import Random

from rich.console import Console
from rich.table import Table

import tickwire as tw
from tickwire.demos.town.cast import Folk, Hero
from tickwire.demos.town.game import CROWD, Town
from tickwire.demos.town.plan import STREETS
from tickwire.motion import Movement
from tickwire.testing import Simulation

NETWORK = "4g"
WARM_S, MEASURED_S = 5, 30
FRAME_RATE = 60
TURNS_PER_S = 0.5


class Twin(tw.Actor):
    """As exact as commands are: whole centimetres, and 256 headings."""

    position: tw.Vec2 = tw.field(step=1, smooth=True)
    heading: tw.Degrees = tw.field(step=360 / 256, smooth=True)
    motion: int = tw.field(min=0, max=511)
    health: int = tw.field(min=0, max=100)


class SlowTwin(Twin, update_rate=10):
    pass


KINDS = {"commands": Folk, "plain, 30 a second": Twin, "plain, 10 a second": SlowTwin}


class Twinned(Town, actors=[Twin, SlowTwin]):
    def on_start(self) -> None:
        self.populate()
        self.twins = []
        for folk in self.world.all(Folk):
            folk.net.room = Folk
            for cls in (Twin, SlowTwin):
                twin = self.world.spawn(cls())
                twin.net.room = cls
                self.twins.append((folk, twin))

    def populate(self) -> None:
        Town.on_start(self)

    def on_join(self, player: tw.Player) -> None:
        player.groups = [KINDS.get(player.name, Folk)]

    def on_tick(self, dt: float) -> None:
        for folk, twin in self.twins:
            twin.position, twin.heading = folk.position, folk.character.heading
            twin.motion, twin.health = int(folk.character.motion), folk.health


class Marathon(Twinned):
    """The worst case for commands: every character is steered by a player, and runs."""

    def populate(self) -> None:
        for _ in range(CROWD):
            self.world.spawn(Hero(position=self.world.map.spot(self.world.random, STREETS)))


def steer_all(sim: Simulation[Twinned]) -> None:
    client, random = sim.connect("players"), Random(0)
    for hero in sim.server.world.all(Hero):
        hero.owner = sim.server.players[-1]

    def frame() -> None:
        for hero in client.world.all(Hero):
            if hero.pilot and (not hero.character.steered or random.random() < TURNS_PER_S / FRAME_RATE):
                hero.pilot.steer(tw.Vec2(client.world.map.spot(random, STREETS)) - hero.position)

    sim.each_frame.append(frame)


def bytes_per_s(game: Twinned) -> list[float]:
    sim = Simulation(game, seed=1, network=tw.Network.named(NETWORK), frame_rate=FRAME_RATE)
    clients = [sim.connect(name) for name in KINDS]
    if isinstance(game, Marathon):
        steer_all(sim)
    sim.run(WARM_S)
    before = [client.stats.bytes_received for client in clients]
    sim.run(MEASURED_S)
    assert [len(client.world.all()) for client in clients] == [CROWD] * len(KINDS)
    return [(client.stats.bytes_received - had) / MEASURED_S for client, had in zip(clients, before, strict=True)]


def cpu_ms() -> tuple[float, float]:
    """What moving the town's crowd takes: on the server each tick, and on a client each frame."""
    sim = Simulation(Town(), seed=1, frame_rate=FRAME_RATE)
    spent_s = [0.0, 0.0]

    def timed(side: int, half: object, phase: str) -> None:
        run = getattr(half, phase)

        def wrapper() -> None:
            began = time.process_time()
            run()
            spent_s[side] += time.process_time() - began

        setattr(half, phase, wrapper)

    timed(1, sim.connect().service(Movement), "simulate")
    for phase in ("input", "simulate", "settle", "capture"):
        timed(0, sim.server.service(Movement), phase)
    sim.run(MEASURED_S)
    return spent_s[0] * 1000 / (MEASURED_S * 30), spent_s[1] * 1000 / (MEASURED_S * FRAME_RATE)


def main() -> None:
    table = Table("scene", *KINDS, title=f"Bytes a second to one client, {CROWD} characters, {NETWORK}")
    for scene, game in (("town", Twinned()), ("all steered", Marathon())):
        commands, *plain = bytes_per_s(game)
        table.add_row(scene, f"{commands:,.0f}", *(f"{rate:,.0f} ({rate / commands:.1f}x)" for rate in plain))
    Console().print(table)
    print("CPU in the town: {:.2f} ms a server tick, {:.2f} ms a client frame".format(*cpu_ms()))


if __name__ == "__main__":
    main()
