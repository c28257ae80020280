"""Nothing of the old map's picture shows in the new one."""

import pytest

import tickwire as tw
from tests.prediction.scene import Walker, stage


@pytest.mark.parametrize(("latency_ms", "loss", "seed"), [(0, 0, 0), (75, 0, 0), *((75, 0.1, n) for n in range(4))])
def test_a_kept_actor_is_drawn_at_its_new_place_or_not_at_all(latency_ms, loss, seed):
    class Sign(tw.Actor):
        x: float = tw.field(smooth=True)

    sim, world, client = stage(Walker, Sign, latency_ms=latency_ms, loss=loss, seed=seed)
    kept, frames = [world.one(Walker), world.spawn(Sign())], []
    sim.run(seconds=1)
    sim.game.change_map("cellar", keep=kept)
    for actor in kept:
        actor.x = -20
    ids = {actor.id for actor in kept}
    sim.run(until=lambda: client.world.map_name == "cellar")
    sim.each_frame.append(lambda: frames.append([actor.x for actor in client.world.drawn() if actor.id in ids]))
    sim.run(seconds=1)
    assert {x for frame in frames for x in frame} == {-20} and frames[-1] == [-20, -20]
