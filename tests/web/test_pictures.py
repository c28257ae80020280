"""What the browser client shows at the end of a life, at a stop, after a wrong guess and across a pause."""

import pytest

from tests.web.pitch import Flag, Lift
from tests.web.test_client import SLOW, as_on_the_web, node  # noqa: F401
from tests.web.test_timelines import lives, play

# ruff: noqa: F811


@pytest.mark.parametrize("ticks", [0, 30])
@pytest.mark.parametrize(("cls", "field"), [(Flag, "colour"), (Lift, "crates")])
def test_despawned_finds_the_last_values_however_short_the_life(node, cls, field, ticks):
    sim, page, world = play(node, SLOW)
    page(f"globalThis.ends = []; client.on('despawned', (actor) => ends.push(actor.{field})); null")
    actor = world.spawn(cls())
    sim.run(ticks=ticks)
    setattr(actor, field, 9)
    world.despawn(actor)
    sim.run(seconds=2)
    assert lives(page, cls.__name__) == ["spawned", "despawned"] and page("ends") == [9]
