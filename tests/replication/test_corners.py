"""Where two features of replication meet."""

import numpy as np
import pytest

import tickwire as tw
from tests.arena import Arena, Controls, Ship, game_of
from tickwire.testing import Simulation

SLOW = tw.Network(latency_ms=75)


class Gun(tw.Actor):
    firing: bool = False

    def on_spawn(self):
        self.heard = []

    @tw.on_change("firing")
    def hear(self):
        self.heard.append(self.firing)


class Target(tw.Actor, relevant_within=20.0):
    position: tw.Vec2 = tw.field(step=0.01, smooth=True)
    health: int = tw.field(default=100, min=0, max=100)
    rotation: tw.Quat = tw.field(default=(0.5, 0.5, 0.5, 0.5))

    @tw.rpc.multicast
    def hit(self) -> None: ...


class Spark(tw.Actor):
    position: tw.Vec2 = tw.field(step=0.01)


class NearSpark(Spark, relevant_within=20.0):
    pass


def watched_from(sim, *viewpoints, **options):
    clients = [sim.connect(**options) for _ in viewpoints]
    for player, viewpoint in zip(sim.server.players, viewpoints, strict=True):
        player.viewpoint = viewpoint
    return clients


@pytest.mark.parametrize("ticks", [1, 3, 8])
def test_a_value_that_changes_back_within_a_round_trip_is_heard_twice(ticks):
    sim = Simulation(game_of(Gun), network=SLOW)
    client, gun = sim.connect(), sim.server.world.spawn(Gun())
    sim.run(seconds=1)
    gun.firing = True
    sim.run(ticks=ticks)
    gun.firing = False
    sim.run(seconds=1)
    assert client.world.one(Gun).heard == [True, False]


def test_an_owner_that_changes_back_within_a_round_trip_is_known_to_both():
    sim = Simulation(game_of(Gun), network=SLOW)
    ada, bob = sim.connect(), sim.connect()
    gun = sim.server.world.spawn(Gun(), owner=sim.server.players[0])
    sim.run(seconds=1)
    gun.owner = sim.server.players[1]
    sim.run(ticks=3)
    gun.owner = sim.server.players[0]
    sim.run(seconds=1)
    assert (ada.world.mine(Gun), bob.world.mine(Gun)) == (ada.world.one(Gun), None)


@pytest.mark.parametrize("dormant", [False, True])
def test_a_call_made_from_a_position_that_is_never_sent_does_not_change_who_sees_the_actor(dormant):
    sim = Simulation(game_of(Target))
    near, far = watched_from(sim, (0, 0), (500, 0))
    target = sim.server.world.spawn(Target())
    target.net.dormant = dormant
    sim.run(seconds=1)
    target.position = 500, 0
    target.hit()
    if not dormant:
        target.position = 0, 0  # As at the end of a rewind.
    sim.run(seconds=1)
    assert (len(near.world.all(Target)), len(far.world.all(Target))) == (1, 0)


def test_a_column_write_to_part_of_a_rotation_is_sent_as_the_server_has_it():
    sim = Simulation(game_of(Target))
    (client,) = watched_from(sim, (0, 0))
    target = sim.server.world.spawn(Target())
    target.net.dormant = True
    sim.run(ticks=3)
    sim.server.world.columns(Target).rotation[:, 3] = 5
    target.net.flush()
    sim.run(seconds=1)
    assert target.rotation.w > 0.9
    assert client.world.one(Target).rotation == pytest.approx(target.rotation, abs=0.01)


def test_a_wrong_column_write_in_the_tick_of_the_spawn_is_undone_to_the_spawned_value():
    sim = Simulation(game_of(Target))
    target = sim.server.world.spawn(Target(health=3))
    sim.server.world.columns(Target).health -= 5
    with pytest.raises(tw.FieldError, match="undone"):
        sim.run(ticks=1)
    assert target.health == 3


def test_a_priority_or_a_viewpoint_does_not_flush_a_dormant_actor():
    class Hat(tw.Actor, relevant_to=tw.Relevancy.WITH_OWNER, dormant=True):
        feathers: int = 0

    sim = Simulation(game_of(Hat, Target))
    client, world = sim.connect(), sim.server.world
    (player,) = sim.server.players
    hat = world.spawn(Hat(), owner=player)
    sim.run(ticks=3)
    hat.feathers, hat.net.priority, player.viewpoint = 1, 2, world.spawn(Target())
    sim.run(seconds=1)
    assert client.world.one(Hat).feathers == 0


@pytest.mark.parametrize(("rate", "sent"), [(10, 10), (12, 10), (25, 15)])
def test_an_update_rate_is_never_exceeded(rate, sent):
    class Flicker(Gun, update_rate=rate):
        count: int = 0

        def step(self, dt):
            self.count += 1

        @tw.on_change("count")
        def note(self):
            self.heard.append(self.count)

    sim = Simulation(game_of(Flicker))
    client, _ = sim.connect(), sim.server.world.spawn(Flicker())
    sim.run(seconds=4)
    assert len(client.world.one(Flicker).heard) == pytest.approx(4 * sent, abs=1)


def test_a_sub_object_arrives_when_the_second_of_two_split_screen_players_comes_near():
    class Badge(tw.Actor, relevant_to=tw.Relevancy.GROUP):
        pass

    sim = Simulation(game_of(Target, Badge))
    client, world = sim.connect(), sim.server.world
    guest = client.add_player("guest")
    sim.run(until=lambda: guest.player)
    first, second = sim.server.players
    first.viewpoint, second.viewpoint = (0, 0), (100, 0)
    second.groups.add("red")
    world.spawn(Badge(), parent=world.spawn(Target())).group = "red"
    sim.run(seconds=1)
    assert client.world.all(Badge) == []
    second.viewpoint = 1, 0
    sim.run(seconds=1)
    assert len(client.world.all(Badge)) == 1


@pytest.mark.parametrize("spark", [Spark, NearSpark])
def test_a_flood_of_short_lived_actors_starves_neither_the_join_nor_a_distant_actor(spark):
    dice = np.random.default_rng(1)

    class Fireworks(tw.Game, actors=[spark, Target]):
        def on_join(self, player):
            player.viewpoint = 0, 0

        def on_tick(self, dt):
            sparks = self.world.spawn_many(spark, 20, position=dice.uniform(-5, 5, (20, 2)))
            self.world.after(0.5, lambda: self.world.despawn_many(sparks))

    sim = Simulation(Fireworks())
    sim.run(seconds=1)
    client = sim.connect(net_speed_bytes_s=4000, wait=False)
    sim.run(seconds=2)
    assert client.player is not None
    sim.server.world.spawn(Target(position=(19, 0)))
    sim.run(seconds=10)
    assert len(client.world.all(spark)) < 200
    assert len(client.world.all(Target)) == 1


def test_handlers_of_events_messages_and_calls_run_in_the_order_sent():
    class Note(tw.Message):
        about: Target | None = None

    class Range(tw.Game, actors=[Target], messages=[Note]):
        pass

    sim = Simulation(Range())
    (client,), world, heard = watched_from(sim, (0, 0)), sim.server.world, []
    client.on(tw.Spawned, lambda event: heard.append("spawn"))
    client.on(Note, lambda note: heard.append(note.about.alive))
    client.on(Target.hit, lambda target: heard.append("call"))
    client.on(tw.Despawned, lambda event: heard.append("despawn"))
    target = world.spawn(Target())
    target.hit()
    world.broadcast(Note(about=target))
    target.hit()
    world.broadcast(Note(about=target))
    world.despawn(target)
    sim.run(seconds=1)
    assert heard == ["spawn", "call", True, "call", True, "despawn"]


def test_a_key_that_was_released_while_there_was_no_pawn_does_not_move_the_next():
    sim = Simulation(Arena(), network=SLOW)
    client, world = sim.connect(), sim.server.world
    client.controls = Controls(move=(1, 0))
    sim.run(seconds=1)
    world.despawn(world.one(Ship))
    sim.run(seconds=0.3)
    client.controls = Controls()
    sim.run(seconds=0.3)
    ship = world.spawn(Ship(), owner=sim.server.players[0])
    sim.run(seconds=1)
    assert ship.position == (0, 0)


def test_changes_to_predicted_fields_are_heard_when_foreseen_and_when_a_despawn_follows():
    heard = []

    class Pawn(tw.Actor):
        health: int = tw.field(default=9, predicted=True)
        mood: str = tw.field(default="calm", predicted=True)

        def simulate(self, controls: Controls, dt: float) -> None:
            self.mood = "busy" if controls.move.x else self.mood

        @tw.on_change("health")
        def hurt(self, old):
            heard.append((old, self.health))

        @tw.on_change("mood")
        def moved(self, old):
            heard.append((old, self.mood))

    sim = Simulation(game_of(Pawn), network=SLOW)
    client = sim.connect()
    pawn = sim.server.world.spawn(Pawn(), owner=sim.server.players[0])
    sim.run(seconds=1)
    client.controls = Controls(move=(1, 0))
    sim.run(seconds=1)
    sim.freeze(client, 0.4)
    pawn.health = 0
    sim.run(ticks=2)
    sim.server.world.despawn(pawn)
    sim.run(seconds=1)
    assert heard == [("calm", "busy"), (9, 0)]
