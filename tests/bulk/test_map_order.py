import pytest

import tickwire as tw
from tickwire.bulk import Bulk
from tickwire.testing import Simulation


class Levels(tw.Game, services=[Bulk()]):
    def on_start(self):
        self.service(Bulk).broadcast(self.world.map_name.encode())


@pytest.mark.parametrize("relay", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_a_maps_block_is_handed_out_on_that_map(seed, relay):
    sim, seen = Simulation(Levels(), seed, tw.Network.named("bad"), 60, relay=relay, map="a"), []
    ada = sim.connect(wait=False)
    ada.service(Bulk).on_block(lambda block: seen.append((block.data.decode(), ada.world.map_name)))
    sim.run(until=lambda: seen)
    sim.game.change_map("b")
    sim.run(until=lambda: len(seen) == 2)
    assert seen == [("a", "a"), ("b", "b")]
