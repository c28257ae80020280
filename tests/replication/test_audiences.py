"""Who gets which field, and who gets which actor. Every test runs on a lossy link."""

import numpy as np
import pytest

import tickwire as tw
from tests.arena import LOSSY, Controls, game_of, settle
from tickwire import When
from tickwire.replication import Outlet, Replica, Replication
from tickwire.session import Guard
from tickwire.testing import Simulation


def party(*actors, players=3):
    sim = Simulation(game_of(*actors), seed=9, network=LOSSY, frame_rate=60)
    clients = [sim.connect() for _ in range(players)]
    return sim, sim.server.world, clients, sim.server.players


def seeing(sim, actor):
    settle(sim)
    return [client.world.get(actor.id) is not None for client in sim.clients]


class Spectator(Outlet):
    def __init__(self, server):
        super().__init__()
        self.replica = Replica(server.world.__store__.catalog, lambda event: None, Guard(True))
        server.service(Replication).spectate(self)

    def write(self, channel, data):
        self.replica.receive(channel, data)
        self.replica.apply()


# The value is 1 at the spawn and then 2. The columns are the owner, a teammate, a stranger and a replay.
CONDITIONS = {
    When.ALWAYS: [2, 2, 2, 2],
    When.NEVER: [0, 0, 0, 0],
    When.INITIAL_ONLY: [1, 1, 1, 1],
    When.OWNER_ONLY: [2, 0, 0, 0],
    When.SKIP_OWNER: [0, 2, 2, 2],
    When.AUTONOMOUS_ONLY: [2, 0, 0, 0],
    When.SIMULATED_ONLY: [0, 2, 2, 2],
    When.INITIAL_OR_OWNER: [2, 1, 1, 1],
    When.REPLAY_ONLY: [0, 0, 0, 2],
    When.REPLAY_OR_OWNER: [2, 0, 0, 2],
    When.SKIP_REPLAY: [2, 2, 2, 0],
    When.GROUP_ONLY: [0, 2, 0, 0],
    When.GROUP_ONLY | When.OWNER_ONLY: [2, 2, 0, 0],
    When.SKIP_OWNER & ~When.GROUP_ONLY: [0, 0, 2, 2],
}


def pawn_class(when):
    class Pawn(tw.Actor):
        value: int = tw.field(when=when)

        def simulate(self, controls: Controls, dt: float) -> None: ...

    return Pawn


@pytest.mark.parametrize("when", CONDITIONS, ids=str)
def test_a_condition_decides_who_gets_a_field(when):
    cls = pawn_class(when)
    sim, world, clients, players = party(cls)
    worlds = [*(client.world for client in clients), Spectator(sim.server).replica.world]
    pawn = world.spawn(cls(value=1), owner=players[0])
    pawn.group, players[1].groups = "red", {"red"}
    settle(sim)
    pawn.value = 2
    settle(sim)
    assert [other.get(pawn.id).value for other in worlds] == CONDITIONS[when]


def test_changes_of_owner_group_switch_and_physics_reveal_and_reset():
    cls = pawn_class(When.OWNER_ONLY | When.GROUP_ONLY)
    sim, world, clients, players = party(cls)
    pawn = world.spawn(cls(value=7), owner=players[0])

    def values():
        settle(sim)
        return [client.world.get(pawn.id).value for client in clients]

    assert values() == [7, 0, 0]
    pawn.owner, pawn.group = players[1], "red"
    assert values() == [0, 7, 0]
    players[2].groups.add("red")
    assert values() == [0, 7, 7]
    pawn.set_when("value", False)
    assert values() == [0, 0, 0]
    pawn.set_when("value", True)
    assert values() == [0, 7, 7]
    pawn.set_when("value", When.SIMULATED_OR_PHYSICS)
    assert values() == [7, 0, 7]
    pawn.net.physics = True
    assert values() == [7, 7, 7]


class Rock(tw.Actor, relevant_within=10.0):
    position: tw.Vec2 = tw.field(step=0.01)


def test_distance_counts_from_any_viewpoint_and_the_edge_does_not_flap():
    sim, world, _, players = party(Rock)
    rock = world.spawn(Rock(position=(10.5, 0)))
    players[0].viewpoint, players[1].viewpoints = (0, 0), [(-50, 0), (15, 0)]
    assert seeing(sim, rock) == [False, True, False]
    for x, seen in ((9.9, True), (10.9, True), (11.1, False), (10.1, False)):
        rock.position = x, 0
        assert seeing(sim, rock)[0] is seen
    rock.owner = players[2]
    assert seeing(sim, rock) == [False, True, True]


def test_owner_only_groups_rooms_and_overrides():
    class Hand(tw.Actor, relevant_to=tw.Relevancy.OWNER): ...

    class Flag(tw.Actor, relevant_to=tw.Relevancy.GROUP): ...

    class Lamp(tw.Actor): ...

    sim, world, _, players = party(Hand, Flag, Lamp)
    hand, flag, lamp = world.spawn(Hand(), owner=players[0]), world.spawn(Flag()), world.spawn(Lamp())
    flag.group, lamp.net.room = "red", "cellar"
    players[1].groups, players[2].groups = {"red"}, {"cellar"}
    assert [seeing(sim, actor) for actor in (hand, flag, lamp)] == np.eye(3, dtype=bool).tolist()
    world.show(hand, players[2])
    world.hide(hand, players[0])
    assert seeing(sim, hand) == [False, False, True]
    world.reset_visibility(hand, players[0])
    assert seeing(sim, hand) == [True, False, True]


def test_sub_objects_and_possessions_are_seen_with_their_actor():
    class Turret(tw.Actor):
        angle: int = 0

        @tw.rpc.server
        def aim(self, angle: int) -> None:
            self.angle = angle

    class Badge(tw.Actor, relevant_to=tw.Relevancy.WITH_OWNER): ...

    sim, world, clients, players = party(Rock, Turret, Badge)
    tank = players[0].viewpoint = world.spawn(Rock(), owner=players[0])
    turret, badge = world.spawn(Turret(), parent=tank), world.spawn(Badge(), owner=players[0])
    players[1].viewpoint, players[2].viewpoint = (5, 0), (50, 0)
    assert seeing(sim, turret) == seeing(sim, badge) == [True, True, False]
    clients[0].world.get(tank.id).net.children[0].aim(45)
    tank.position = 45, 0
    assert seeing(sim, turret) == seeing(sim, badge) == [True, False, True]
    assert clients[2].world.get(turret.id).angle == 45
    tank.owner = None
    world.despawn(tank)
    sim.run(ticks=1)
    world.spawn_many([Rock(position=(50, 0)), Rock(position=(50, 0))])
    assert (turret.alive, seeing(sim, badge)) == (False, [True, False, False])


def test_a_vectorised_filter_makes_fog_of_war():
    class Scout(Rock):
        @classmethod
        def visible_to(cls, columns, player):
            return columns.position[:, 0] < player.id

    sim, world, clients, players = party(Scout)
    world.spawn_many(Scout, 4, position=[(x + 0.5, 0) for x in range(4)])
    for player in players:
        player.viewpoint = 0, 0
    settle(sim)
    assert [len(client.world.all(Scout)) for client in clients] == [1, 2, 3]


def test_flapping_visibility_alternates_spawns_and_despawns():
    sim, world, (client,), (player,) = party(Rock, players=1)
    rock = world.spawn(Rock())
    for _ in range(100):
        for change in (world.hide, world.show):
            change(rock, player)
            rock.position += (1, 0)
            sim.run(ticks=1)
    settle(sim)
    kinds = [type(event) for event in sim.events(client) if isinstance(event, (tw.Spawned, tw.Despawned))]
    assert len(kinds) > 50
    assert kinds == [tw.Spawned, tw.Despawned] * (len(kinds) // 2) + [tw.Spawned]


def test_a_subclass_that_changes_a_default_keeps_the_field_hidden():
    class Heir(pawn_class(When.OWNER_ONLY)):
        value: int = 5

    sim, world, clients, players = party(Heir, players=2)
    heir = world.spawn(Heir(value=77), owner=players[0])
    settle(sim)
    assert [client.world.get(heir.id).value for client in clients] == [77, 5]


def test_an_update_whose_baseline_is_missing_is_not_acknowledged():
    class Forgetful(Spectator):
        def __init__(self, server):
            super().__init__(server)
            self.updates = []

        def write(self, channel, data):
            if channel == "state":
                self.updates.append(data)
            else:
                super().write(channel, data)

    pawn_type = pawn_class(When.ALWAYS)
    sim, world, _, _ = party(pawn_type, players=0)
    pawn, spectator = world.spawn(pawn_type()), Forgetful(sim.server)
    for pawn.value in range(4):
        sim.run(0.2)
    first, second, third = spectator.updates
    assert [spectator.replica.accept(update) for update in (first, third, second, third)] == [True, False, True, True]


@pytest.mark.parametrize("stride", [0.1, 0.7, 3])
def test_a_view_is_exact_as_a_crowd_drifts_across_the_grid(stride):
    class Drifter(tw.Actor, relevant_within=20, hysteresis=0):
        position: tw.Vec2

    class Watcher(Outlet):
        def write(self, channel, data):
            replica.receive(channel, data)

    sim, world, _, _ = party(Drifter, players=0)
    dice = np.random.default_rng(1)
    replica = Replica(world.__store__.catalog, lambda event: None, Guard(True))
    player = sim.server.add_stand_in("watcher", Watcher())
    world.spawn_many(Drifter, 1500, position=dice.uniform(-70, 70, (1500, 2)))
    velocities = dice.uniform(-stride, stride, (1500, 2))
    for _ in range(40):
        columns = world.columns(Drifter)
        columns.position += velocities
        player.viewpoint = centre = tuple(dice.uniform(-30, 30, 2).tolist())
        sim.run(0.1)
        replica.apply()
        near = columns.id[((columns.position - centre) ** 2).sum(1) <= 20**2]
        assert len(near) > 0
        assert sorted(replica.world.columns(Drifter).id) == sorted(near)
