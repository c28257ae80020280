"""A client that is owed more spawns than its link carries in a tick."""

import numpy as np
import pytest

import tickwire as tw
from tickwire.testing import Simulation


class Stone(tw.Actor):
    position: tw.Vec2 = tw.field(step=0.01)


class Secret(tw.Actor, relevant_to=tw.Relevancy.GROUP):
    pass


class Quarry(tw.Game, actors=[Stone, Secret]):
    def on_join(self, player):
        player.viewpoint = 0, 0


def joining(count):
    """A client that has begun to be sent that many stones, the last of which is the nearest."""
    sim = Simulation(Quarry(), frame_rate=30)
    stones = sim.server.world.spawn_many(Stone, count, position=[(count - n, 0) for n in range(count)])
    client = sim.connect(wait=False, net_speed_bytes_s=100_000)
    sim.run(until=lambda: client.world.all())
    return sim, client, stones


def test_a_large_world_is_not_ranked_again_in_every_tick(monkeypatch):
    ranked, argsort = [], np.argsort
    monkeypatch.setattr(np, "argsort", lambda keys, **how: ranked.append(len(keys)) or argsort(keys, **how))
    sim, client, stones = joining(20_000)
    sim.run(until=lambda: client.player)
    assert [stone.id for stone in client.world.all()] == [stone.id for stone in reversed(stones)]
    assert sim.server.tick > 60
    assert 20_000 <= sum(ranked) <= 2 * 20_000 + 1024 * sim.server.tick


def test_a_players_own_actor_passes_a_long_backlog():
    sim, client, stones = joining(20_000)
    given, own = stones[0], sim.server.world.spawn(Stone(), owner=sim.server.players[0])
    given.owner = own.owner
    sim.run(ticks=3)
    assert client.world.get(own.id) and client.world.get(given.id)


def test_a_burst_behind_a_short_backlog_comes_nearest_first():
    sim, client, _ = joining(1000)
    burst = sim.server.world.spawn_many(Stone, 20_000, position=[(20_000 - n, 0) for n in range(20_000)])
    sim.run(until=lambda: len(client.world.all()) > 2000)
    assert client.world.get(burst[-1].id) and not client.world.get(burst[0].id)


@pytest.mark.parametrize("count", [1000, 10_000])
def test_what_is_hidden_or_despawned_while_it_waits_is_never_sent(count):
    sim, client, stones = joining(count)
    world, (player,) = sim.server.world, sim.server.players
    for stone in stones[:50]:
        world.hide(stone, player)
    world.despawn_many(stones[50:100])
    sim.run(ticks=1)
    world.spawn_many(Secret, 25)  # These take the places of those that are gone.
    fresh = world.spawn_many(Stone, 25)
    sim.run(until=lambda: client.player and client.progress == 1)
    sent = sorted(event.actor.id for event in sim.events(client, tw.Spawned))
    assert sent == [stone.id for stone in (*stones[100:], *fresh)]


def test_a_spawn_does_not_have_every_other_actor_judged_again():
    class Room:
        looks = 0

        def __hash__(self):
            Room.looks += 1
            return 1

    sim = Simulation(Quarry())
    client, room, world = sim.connect(), Room(), sim.server.world
    sim.server.players[0].groups = {"red"}
    for secret in world.spawn_many(Secret, 100):
        secret.group, secret.net.room = "red", room
    sim.run(ticks=5)
    Room.looks, secret = 0, world.spawn(Secret())
    secret.group = "red"
    sim.run(ticks=5)
    assert ([actor.id for actor in client.world.all()], Room.looks) == ([secret.id], 0)
