"""A real server and real clients, on virtual time and a simulated network. Run it with `pytest`."""

from game import Coin, Controls, MyGame, Runner

import tickwire as tw
from tickwire.testing import Simulation


def test_everyone_sees_who_took_a_coin() -> None:
    sim = Simulation(MyGame(), seed=1, network=tw.Network(latency_ms=75, loss=0.05))
    ada, bob = sim.connect(name="ada"), sim.connect(name="bob")
    sim.run(seconds=1)
    world = sim.server.world
    runner = next(runner for runner in world.all(Runner) if runner.seat == 0)
    world.despawn_many(world.all(Coin))
    world.spawn(Coin(position=runner.position + tw.Vec2(0, 3)))

    ada.controls = Controls(move=tw.Vec2(0, 1))
    sim.run(until=lambda: runner.score > 0)
    ada.controls = Controls()
    sim.run(seconds=0.9)

    assert {runner.seat: runner.score for runner in bob.world.all(Runner)} == {0: 1, 1: 0}
    sim.assert_converged()  # Each client holds exactly what the server says that it should.
