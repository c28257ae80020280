"""Whatever a game does to its own objects, no table is harmed."""

import copy
import gc
import pickle
import weakref

import numpy as np
import pytest

import tickwire as tw
from tickwire.guard import Guard
from tickwire.replication import Replication
from tickwire.testing import Simulation
from tickwire.world import ServerStore


class Piece(tw.Actor):
    health: int = 100
    position: tw.Vec2 = tw.field(step=0.01)
    bag: list[int] = tw.field(default_factory=list)
    foe: "Piece | None" = None
    player: tw.Player | None = None


class Wide(tw.Actor):
    a: tw.Vec3
    b: tw.Vec3
    last: int = 7


class Deck(Piece):
    def __len__(self):
        return len(self.bag)


class Board(tw.Game, actors=[Piece, Wide, Deck]):
    pass


@pytest.fixture
def sim():
    sim = Simulation(Board(), frame_rate=30)
    sim.connect()
    return sim


def settled(sim):
    sim.run(ticks=3)
    sim.assert_converged()


def test_a_store_runs_with_nothing_attached():
    catalog = next(s for s in Board.__blueprint__.services if isinstance(s, Replication)).catalog
    store = ServerStore(catalog, tw.Limits(), Guard(True), 0)
    world, ada = store.world, store.add_player(1, "ada")
    piece = world.spawn(Piece(), owner=ada)
    child = world.spawn(Piece(health=5), parent=piece)
    world.show(child, ada)
    world.after(0, world.despawn, piece)
    assert child.owner is ada and world.columns(Piece).health.tolist() == [100, 5]
    store.begin_tick(1)
    store.run_timers()
    assert world.all() == [] and child.health == 5


NAMES = (
    "_row _place _index _id _values _table _world _link _held _net _parent_id _store _handle seat viewer world_ owned"
)


@pytest.mark.parametrize("name", NAMES.split())
def test_names_belong_to_the_game(sim, name):
    world = sim.server.world
    a, b = world.spawn(Piece(), owner=world.players[0]), world.spawn(Piece())
    for owner in (a, world.players[0], world):
        setattr(owner, name, 10**9)
    a.health = 5
    settled(sim)
    world.despawn(a)
    settled(sim)
    assert (a.health, b.health, getattr(a, name)) == (5, 100, 10**9)


@pytest.mark.skipif(not tw.is_compiled(), reason="interpreted, there is no memory to protect")
@pytest.mark.parametrize("name", ["row", "place", "index", "table"])
def test_not_even_a_handle_can_be_pointed_elsewhere(sim, name):
    piece = sim.server.world.spawn(Piece())
    with pytest.raises(AttributeError):
        setattr(piece.__handle__, name, 10**9)
    with pytest.raises(AttributeError):
        piece.__handle__ = None


def test_a_value_that_despawns_its_actor_writes_to_no_other(sim):
    world = sim.server.world
    victim, other = world.spawn(Piece()), world.spawn(Piece())

    class Sly:
        def __index__(self):
            world.despawn(victim)
            return 1

    with pytest.raises(tw.UsageError, match="not in the world"):
        victim.health = Sly()
    assert other.health == 100
    settled(sim)


def test_a_field_of_one_class_cannot_reach_into_another(sim):
    piece = sim.server.world.spawn(Piece())
    with pytest.raises(AttributeError, match=r"Wide\.last is not a field of Piece"):
        Wide.last.__set__(piece, 1)
    with pytest.raises((AttributeError, TypeError)):
        Wide.last.__set__(None, 1)
    with pytest.raises(tw.UsageError, match="cannot change"):
        piece.__class__ = Wide
    with pytest.raises(tw.UsageError, match="cannot be deleted"):
        del piece.health
    assert Piece.health.__get__(sim.server.world.spawn(Deck(health=3)), Deck) == 3


def test_calling_init_again_starts_an_actor_afresh(sim):
    piece = sim.server.world.spawn(Piece(health=1, bag=[1]))
    piece.__init__(health=2)
    settled(sim)
    assert (piece.alive, piece.health, piece.bag) == (True, 2, [])


def test_an_actor_that_is_false_is_still_an_actor(sim):
    world = sim.server.world
    deck = world.spawn(Deck(), owner=world.players[0])
    card = world.spawn(Piece(foe=deck), parent=deck)
    card.net.parent = deck
    sim.game.change_map("next", keep=[deck])
    settled(sim)
    seen = sim.clients[0].world.get(card.id)
    assert seen.net.parent is seen.foe is sim.clients[0].world.get(deck.id) is not None


def test_an_actor_is_equal_only_to_itself():
    with pytest.raises(tw.DeclarationError, match="__eq__"):

        class Card(tw.Actor):
            def __eq__(self, other):
                return True


@pytest.mark.parametrize("how", [copy.copy, copy.deepcopy])
@pytest.mark.parametrize("is_spawned", [False, True])
def test_a_copy_is_a_new_actor(sim, how, is_spawned):
    world = sim.server.world
    foe, model = world.spawn(Piece()), Piece(health=3, bag=[1])
    model.foe, model.friend, model.notes, model.net.priority = foe, foe, [1], 2
    twin = how(world.spawn(model) if is_spawned else model)
    assert not twin.id and (twin.foe, twin.friend, twin.net.priority) == (foe, foe, 2)
    assert (twin.notes is model.notes) == (how is copy.copy)
    world.spawn(twin).bag.append(2)
    settled(sim)
    assert (twin.health, twin.bag, model.bag) == (3, [1, 2], [1])
    with pytest.raises(tw.FieldTypeError, match="cannot be pickled"):
        pickle.dumps(model)


@pytest.mark.parametrize("backwards", [False, True])
def test_a_chain_of_the_dead_is_not_kept(sim, backwards):
    world, chain = sim.server.world, []
    first = last = world.spawn(Piece())
    for _ in range(20):
        new = world.spawn(Piece())
        chain.append(weakref.ref(new))
        last.foe, new.foe = (None, last) if backwards else (new, None)
        sim.run(ticks=1)
        world.despawn(last)
        last = new
    settled(sim)
    gc.collect()
    assert sum(link() is not None for link in chain) == 1 and first.foe is None


def test_a_player_who_has_left_keeps_no_connection(sim):
    client = sim.connect()
    player = sim.server.world.player(client.player.id)
    piece, peer = sim.server.world.spawn(Piece(player=player)), weakref.ref(sim.server.session.peers[1])
    client.close()
    sim.run(seconds=3)
    gc.collect()
    assert peer() is None and piece.player is None and player.stats.bytes_sent > 0


def test_cancelled_timers_let_go_of_their_callbacks_and_the_rest_keep_their_order(sim):
    world, ran = sim.server.world, []
    timers = [world.after(1, ran.append, number) for number in range(1000)]
    for timer in timers[1:-1]:
        timer.cancel()
    assert len(world.__store__.timers._queue) < 30
    sim.run(seconds=1)
    assert ran == [0, 999]


@pytest.mark.parametrize("slice_of", [lambda column: column[:, 0], lambda column: np.asarray(memoryview(column))[:, 0]])
@pytest.mark.parametrize("is_kept", [False, True])
def test_a_slice_from_before_a_despawn_keeps_its_values_and_a_write_to_it_is_reported(sim, slice_of, is_kept):
    world = sim.server.world
    pieces = [world.spawn(Piece(position=(x, 0))) for x in (1, 2, 3)]
    xs = slice_of(world.columns(Piece).position)
    world.despawn(pieces[0])
    settled(sim)
    assert xs.tolist() == [1, 2, 3]
    xs[0] = 99
    if not is_kept:
        del xs
    with pytest.raises(tw.UsageError, match=r"column Piece\.position"):
        sim.run(ticks=1)
    assert [piece.position.x for piece in pieces[1:]] == [2, 3]


def test_columns_outlast_spawns_of_other_classes(sim):
    world = sim.server.world
    piece, columns = world.spawn(Piece()), world.columns(Piece)
    world.spawn(Wide())
    columns.health -= 1
    assert piece.health == 99
