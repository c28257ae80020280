"""`python -m pytest test_arena.py`, from this folder: the arena on a seeded, simulated network."""

import pytest
from arena import Arena, Controls, Ship

import tickwire as tw
from tickwire.testing import Simulation


@pytest.mark.parametrize("seed", range(3))
def test_each_shot_counts_once_on_a_bad_network(seed: int) -> None:
    sim = Simulation(Arena(), seed=seed, network=tw.Network(latency_ms=50, jitter_ms=10, loss=0.05))
    ada, bob = sim.connect(name="ada"), sim.connect(name="bob")
    for _ in range(3):
        ada.controls = Controls(fire=True)
        sim.run(seconds=0.5)

    sim.network = tw.Network()
    sim.run(seconds=1)
    sim.assert_converged()
    assert {ship.name: ship.health for ship in bob.world.all(Ship)} == {"ada": 100, "bob": 25}
    assert {ship.name: ship.ammo for ship in ada.world.all(Ship)} == {"ada": 27, "bob": 30}


def test_a_distant_ship_leaves_the_view() -> None:
    sim = Simulation(Arena(), network=tw.Network.named("4g"))
    ada, bob = sim.connect(name="ada"), sim.connect(name="bob")
    bob.controls = Controls(move=(1, 0))
    sim.run(until=lambda: sim.events(ada, tw.Despawned))
    assert [ship.name for ship in ada.world.all(Ship)] == ["ada"]


def test_a_player_needs_a_name() -> None:
    with pytest.raises(tw.Refused, match="choose a name"):
        Simulation(Arena()).connect()
