"""What clients are told of the tick in which an actor is despawned."""

import numpy as np
import pytest

import tickwire as tw
from tests.prediction.scene import Keys, Walker, stage
from tickwire.replay import Playback, Recorder
from tickwire.testing import Simulation


class Mine(tw.Actor):
    exploded: bool = False
    code: int = tw.field(when=tw.When.OWNER_ONLY)
    log: list[int] = tw.field(default_factory=list)
    victim: Walker | None = None

    @tw.rpc.multicast
    def bang(self) -> None: ...


class Rolling(Mine, relevant_within=50):
    position: tw.Vec2 = tw.field(step=0.01, smooth=True)


class Buried(Mine, dormant=True):
    pass


class Slow(Mine, update_rate=1):
    pass


class Veiled(Mine):
    seen_by: int = -1

    @classmethod
    def visible_to(cls, columns, player):
        return np.isin(columns.seen_by, (-1, player.pawn.owner.id))


class Ticking(Mine):
    fuse: int = tw.field(predicted=True)

    def step(self, dt):
        self.fuse += 1


KINDS = [Mine, Rolling, Buried, Slow, Veiled, Ticking]


def field(loss=0.0, seed=0):
    sim, world, ada, bob = stage(Walker, *KINDS, players=2, loss=loss, seed=seed)
    for player in world.players:
        player.viewpoint = (0, 0)
    return sim, world, ada, bob


def lives(client, read, cls=Mine, drawn=False):
    """Each `Spawned`, and what `read` gives of the actor at each `Despawned`."""
    told = []
    client.on(tw.Spawned, lambda event: isinstance(event.actor, cls) and told.append("spawned"), drawn=drawn)
    client.on(tw.Despawned, lambda event: isinstance(event.actor, cls) and told.append(read(event.actor)), drawn=drawn)
    return told


@pytest.mark.parametrize("drawn", [False, True])
@pytest.mark.parametrize("cls", KINDS)
def test_an_actor_that_lives_for_less_than_a_tick_comes_and_goes(cls, drawn):
    sim, world, ada, bob = field(loss=0.2)
    own, other = (lives(client, lambda mine: (mine.log, mine.code), drawn=drawn) for client in (ada, bob))
    for n in range(20):
        mine = world.spawn(cls(code=7), owner=world.players[0])
        mine.log.append(n)
        world.despawn(mine)
        sim.run(ticks=2)
    sim.run(seconds=3)
    for told, code in (own, 7), (other, 0):
        assert told.count("spawned") == 20 and told[0] == "spawned"
        assert [each for each in told if each != "spawned"] == [([n], code) for n in range(20)]


def test_its_calls_run_within_its_life_and_its_sub_objects_come_with_it():
    sim, world, ada, _ = field(loss=0.2)
    told, parents = lives(ada, type), []
    ada.on(Mine.bang, lambda mine: told.append("bang"))
    ada.on(tw.Spawned, lambda event: parents.append(event.actor.net.parent and event.actor.net.parent.id))
    mine = world.spawn(Rolling())
    world.spawn(Mine(), parent=mine)
    world.despawn(mine)
    sim.run(seconds=2)
    assert told[:2] == ["spawned"] * 2 and set(told[2:]) == {Rolling, Mine} and set(parents) == {None, mine.id}
    told.clear()
    mine = world.spawn(Mine())
    mine.bang()
    world.despawn(mine)
    sim.run(seconds=2)
    assert told == ["spawned", "bang", Mine]


def conceal(how, mine, world, player):
    if how == "hide":
        world.hide(mine, player)
    elif how == "room":
        mine.net.room = "cellar"
    elif how == "distance":
        mine.position = (99, 0)
    elif how == "filter":
        mine.seen_by = 0
    else:
        world.hide(mine.net.parent, player)


@pytest.mark.parametrize("was_sent", [False, True])
@pytest.mark.parametrize("how", ["hide", "room", "distance", "filter", "parent"])
def test_nothing_of_its_last_tick_is_told_to_a_player_from_whom_it_is_hidden(how, was_sent):
    sim, world, _, bob = field()
    parent = world.spawn(Buried()) if how == "parent" else None
    mine = world.spawn(Veiled() if how == "filter" else Rolling(), parent=parent)
    told = lives(bob, lambda mine: mine.exploded, type(mine))
    if was_sent:
        sim.run(seconds=1)
    conceal(how, mine, world, world.players[1])
    mine.exploded = True
    world.despawn(mine)
    sim.run(seconds=1)
    assert told == ["spawned", False] * was_sent


@pytest.mark.parametrize("cls", KINDS)
def test_despawned_finds_the_last_values_that_this_client_may_see(cls):
    sim, world, ada, bob = field(loss=0.2, seed=KINDS.index(cls))
    ends = [lives(client, lambda m: (m.exploded, m.log, m.code, m.victim)) for client in (ada, bob)]
    victim = world.players[0].pawn
    world.hide(victim, world.players[1])
    for _ in range(10):
        mine = world.spawn(cls(log=[1]), owner=world.players[0])
        sim.run(ticks=20)
        mine.log.append(2)  # Its update may be lost.
        sim.run(ticks=1)
        mine.exploded, mine.code, mine.victim = True, 7, victim
        world.despawn(mine)
        sim.run(ticks=1)
    sim.run(seconds=3)
    assert ends[0] == ["spawned", (True, [1, 2], 7, ada.mine(Walker))] * 10
    assert ends[1] == ["spawned", (True, [1, 2], 0, None)] * 10


def test_a_predicted_field_ends_as_the_server_left_it():
    sim, world, ada, _ = field(loss=0.1)
    told, mine = lives(ada, lambda mine: mine.fuse), world.spawn(Ticking())
    sim.run(seconds=1)
    mine.fuse = -5
    world.despawn(mine)
    sim.run(seconds=2)
    assert told == ["spawned", -5]


def test_a_long_list_is_not_sent_again_for_a_small_last_change():
    sim, world, ada, _ = field()
    told, mine = lives(ada, lambda mine: mine.exploded), world.spawn(Mine(log=list(range(5000))))
    sim.run(seconds=3)
    before = ada.stats.bytes_received
    mine.exploded = True
    world.despawn(mine)
    sim.run(seconds=0.5)
    assert told == ["spawned", True] and ada.stats.bytes_received - before < 1000


def test_a_filter_that_cannot_run_in_the_middle_of_a_tick_is_no_mistake():
    sim, world, ada, _ = field()
    mine, player = world.spawn(Veiled()), world.players[0]
    sim.run(seconds=1)
    world.despawn(player.pawn)
    mine.exploded = True
    world.despawn(mine)
    world.spawn(Walker(), owner=player)
    sim.run(seconds=1)
    assert not ada.world.all(Mine)


@pytest.mark.parametrize("flight_ticks", [1, 3, 12])
def test_a_predicted_bolt_comes_and_goes_once_for_its_shooter_and_for_others(flight_ticks):
    class Bolt(tw.Actor):
        age: int = tw.field(predicted=True)

        def step(self, dt):
            self.age += 1
            if self.age == flight_ticks:
                self.world.despawn(self)

    class Archer(Walker):
        def simulate(self, controls: Keys, dt: float) -> None:
            if controls.fire:
                self.world.spawn(Bolt(), owner=self.owner)

    sim, _, ada, bob = stage(Archer, Bolt, players=2, loss=0.05)
    told = [lives(client, lambda bolt: bolt.age, Bolt) for client in (ada, bob)]
    for _ in range(20):
        ada.controls = Keys(fire=True)
        sim.run(seconds=1)
    assert told == [["spawned", flight_ticks] * 20] * 2


def test_a_replay_has_both(tmp_path):
    class Show(tw.Game, actors=[Walker, Mine]):
        pass

    with Simulation(Show(), services=[Recorder(tmp_path / "show.twr")]) as sim:
        for ticks in 0, 5:
            sim.run(ticks=10)
            mine = sim.server.world.spawn(Mine(log=[1]))
            sim.run(ticks=ticks)
            mine.log.append(ticks)
            sim.server.world.despawn(mine)
        sim.run(ticks=10)
    with Playback(Show, tmp_path / "show.twr") as playback:
        told = lives(playback, lambda mine: mine.log)
        playback.advance(5)
    assert told == ["spawned", [1, 0], "spawned", [1, 5]]
