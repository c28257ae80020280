"""`spawn_many` and `despawn_many` take a short way for plain actors, which must end where the usual one does."""

import gc
import sys
import weakref

import numpy as np
import pytest

import tickwire as tw
from tickwire.testing import Simulation


class Tree(tw.Actor):
    position: tw.Vec2 = tw.field(step=0.5)
    height: float = tw.field(default=2.0, min=0, max=50)
    rings: int = tw.field(min=0, max=100, clamp=True)
    is_bare: bool = False
    name: str = "oak"
    secret: int = tw.field(default=7, when=tw.When.OWNER_ONLY)


class Shrub(Tree, relevant_within=10, update_rate=2):
    pass


class Vine(Tree):
    def on_despawn(self):
        self.left_with = len(self.world.all())


class Stump(tw.Actor, relevant_within=10):
    position: tw.Vec2 = tw.field(step=0.5)
    rings: int = 0

    @tw.rpc.multicast
    def creak(self):
        pass


class Forest(tw.Game, actors=[Tree, Shrub, Vine, Stump]):
    count = 0

    def on_start(self):
        self.world.spawn_many(Tree, self.count, position=np.ones((self.count, 2)))

    def on_join(self, player):
        player.viewpoint = 0, 0


def python_calls(work):
    calls = []
    sys.setprofile(lambda frame, event, _: event == "call" and calls.append(None))
    try:
        work()
    finally:
        sys.setprofile(None)
    return len(calls)


@pytest.mark.parametrize("cls", [Tree, Shrub])
@pytest.mark.parametrize("rings", [np.arange(20, dtype=np.uint8), np.arange(20) * 9], ids=["in range", "clamped"])
def test_columns_give_the_same_actors_and_bytes_as_one_spawn_after_another(cls, rings):
    columns = {"position": np.arange(40).reshape(20, 2), "rings": rings, "is_bare": np.arange(20) % 2 == 0}

    def story(spawn):
        sim, wire = Simulation(Forest()), []
        sim.connect()
        sim.hub.taps.append(lambda datagram, *ends: wire.append(datagram))
        trees = spawn(sim.server.world)
        fields = [(tree.id, tw.to_dict(tree)) for tree in trees]
        sim.each_frame.append(lambda: setattr(trees[2], "height", sim.now))
        sim.run(seconds=2)
        return fields, sim.server.world.spawn(Tree()).id, wire

    rows = [{name: values[row].tolist() for name, values in columns.items()} for row in range(20)]
    one_by_one = story(lambda world: [world.spawn(cls(name="elm", **row)) for row in rows])
    assert story(lambda world: world.spawn_many(cls, 20, name="elm", **columns)) == one_by_one


@pytest.mark.parametrize("columns", [{"height": [1, 51]}, {"height": [1, np.nan]}, {"rings": [1, 1.5]}])
def test_one_wrong_value_spawns_nothing(columns):
    world = Simulation(Forest()).server.world
    with pytest.raises((tw.FieldError, tw.FieldTypeError)):
        world.spawn_many(Tree, 2, **{name: np.array(values) for name, values in columns.items()})
    assert world.all() == []


def test_plain_and_other_actors_despawn_in_their_order():
    sim = Simulation(Forest())
    client, world, player = sim.connect(), sim.server.world, sim.server.players[0]
    plain, parent, hidden, last, kept = world.spawn_many(Tree, 5, rings=np.arange(5))
    owned, vine, child = world.spawn(Tree(), player), world.spawn(Vine()), world.spawn(Tree(), parent=parent)
    world.hide(hidden, player)
    sim.run(ticks=2)
    world.despawn_many([plain.id, parent, hidden, owned, vine, last, plain, 999])
    sim.run(ticks=2)
    assert (world.all(), world.owned_by(player, Tree), child.alive) == ([kept], [], False)
    assert (vine.left_with, last.rings, [tree.id for tree in client.world.all()]) == (2, 3, [kept.id])
    with pytest.raises(tw.FieldTypeError, match="mask"):
        world.despawn_many(np.array([True]))


def test_a_change_of_map_makes_no_call_for_each_actor_and_frees_them_all_soon():
    game = Forest()
    game.count = 30_000
    sim = Simulation(game)
    sim.run(ticks=1)
    old, collections = [weakref.ref(tree) for tree in game.world.all()], gc.get_stats()[0]["collections"]
    calls = python_calls(lambda: game.change_map("next"))
    assert gc.get_stats()[0]["collections"] <= collections + 3 and gc.isenabled()
    assert calls < 1000 or not tw.is_compiled()
    sim.run(ticks=1)
    assert 10_000 < sum(tree() is not None for tree in old) < 30_000
    sim.run(ticks=3)
    assert not any(tree() for tree in old)


def test_new_actors_take_the_places_of_a_despawned_crowd_but_for_those_that_a_client_is_still_to_hear_of():
    sim = Simulation(Forest(), network=tw.Network(latency_ms=50))
    client, world, line = sim.connect(), sim.server.world, np.arange(20_000).repeat(2).reshape(-1, 2) * [1, 0]
    old = world.spawn_many(Stump, 20_000, position=line, rings=1)
    sim.run(seconds=1)
    history = world.__store__.table_for(old[0]).history
    capacity, old[3].rings, old[500].position, old[500].rings = history.capacity, 2, (0, 1), 3
    old[500].creak()
    world.despawn_many(old)
    world.spawn_many(Stump, 20_000, position=line, rings=9)
    sim.run(seconds=1)
    last = {event.actor.id: event.actor.rings for event in sim.events(client, tw.Despawned)}
    assert last == {stump.id: stump.rings for stump in (*old[:11], old[500])}
    assert history.capacity == capacity
    sim.assert_converged()


def test_a_client_does_not_collect_garbage_all_through_a_change_of_map():
    game = Forest()
    game.count = 12_000
    sim = Simulation(game, frame_rate=30)
    client = sim.connect()
    game.count = 0
    game.change_map("next")
    collections = gc.get_stats()[0]["collections"]
    sim.run(until=lambda: not client.world.all())
    assert gc.get_stats()[0]["collections"] <= collections + 10
