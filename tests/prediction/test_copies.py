"""What `world.drawn` gives can be copied, and looked up by its class, as its actor can."""

import copy
import pickle

import pytest

import tickwire as tw
from tests.prediction.scene import Walker, stage


class Cart(tw.Actor):
    x: float = tw.field(step=0.01, smooth=True)
    load: list[int] = tw.field(default_factory=list)

    def step(self, dt):
        self.x += 6 * dt


@pytest.fixture
def scene():
    sim, world, client = stage(Walker, Cart)
    world.spawn(Cart(load=[1]))
    sim.run(seconds=1)
    return sim, client.world.one(Cart), client.world.drawn(Cart)[0]


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda view: copy.deepcopy([view])[0]])
def test_a_copy_is_an_unspawned_actor_that_stays_where_the_picture_was(scene, duplicate):
    sim, cart, view = scene
    x, twin = view.x, duplicate(view)
    assert x < cart.x - 0.1
    sim.run(seconds=1)
    assert (type(twin), twin.id, twin.x, twin.load) == (Cart, 0, x, [1]) and twin.load is not cart.load


def test_its_type_finds_what_the_actors_class_would(scene):
    kind = type(scene[2])
    assert {Walker: "walker.png", Cart: "cart.png"}[kind] == "cart.png"
    assert kind in (Walker, Cart) and kind != Walker and Cart in {kind}


def test_pickling_is_refused_as_for_the_actor(scene):
    with pytest.raises(tw.TickwireError, match="cannot be pickled"):
        pickle.dumps(scene[2])


def test_plain_data_and_smoothed_give_the_picture(scene):
    _, cart, view = scene
    assert tw.to_dict(view) == {"x": view.x, "load": [1]} and view.smoothed.x == view.x != cart.x
