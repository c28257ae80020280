"""Respawning, by a teleport or with a new pawn, and leaving."""

import pytest

import tickwire as tw
from tests.prediction.scene import Keys, Walker, stage, strides


class Faller(tw.Actor, forward_controls=True):
    x: float = tw.field(step=0.01, smooth=True, predicted=True)

    def simulate(self, controls: Keys, dt: float) -> None:
        self.x += controls.dx * 3 * dt
        if 5.05 < self.x < 50:
            self.x = 100
            self.net.teleport()


class Bolt(tw.Actor):
    x: float = tw.field(step=0.01, smooth=True, predicted=True)

    def step(self, dt):
        self.x += 12 * dt


class Archer(Walker):
    def simulate(self, controls: Keys, dt: float) -> None:
        if controls.fire:
            self.world.spawn(Bolt(x=self.x), owner=self.owner)


def watch(sim, client, actor):
    xs = []
    sim.each_frame.append(lambda: xs.append(client.world.get(actor.id).smoothed.x))
    return xs


@pytest.mark.parametrize("faster_from", [4.4, 4.6, 4.8])
def test_a_correction_that_moves_a_respawn_to_another_tick_fades(faster_from):
    sim, _, ada, bob = stage(Faller, players=2, frame_rate=60)
    me = bob.mine(Faller)
    xs, bob.controls = watch(sim, ada, me), Keys(dx=1)
    sim.run(until=lambda: me.x >= faster_from)
    bob.controls = Keys(dx=2)
    sim.run(until=lambda: me.x > 50)
    sim.run(seconds=1)
    *_, largest, respawn = sorted(strides(xs))
    assert respawn > 90 and largest < 0.25


def test_a_respawn_that_the_server_makes_elsewhere_still_jumps():
    sim, world, ada = stage(Faller, frame_rate=60)
    xs, ada.controls = watch(sim, ada, world.one(Faller)), Keys(dx=1)
    sim.run(until=lambda: xs and xs[-1] > 50)
    world.one(Faller).x = 120
    world.one(Faller).net.teleport()
    sim.run(seconds=1)
    assert xs[-1] > 120 and not [x for x in xs if 102 < x < 120]


@pytest.mark.parametrize("latency_ms", [0, 75])
def test_a_shot_as_the_pawn_is_replaced_is_one_bolt_that_jumps_to_the_new_pawn(latency_ms):
    sim, world, client = stage(Archer, Bolt, latency_ms=latency_ms, frame_rate=60)
    client.controls, frames = Keys(fire=True), []
    world.despawn(world.one(Archer))
    world.spawn(Archer(x=100), owner=world.players[0])
    sim.each_frame.append(lambda: frames.append([bolt.x for bolt in client.world.drawn(Bolt)]))
    sim.run(seconds=1)
    assert max(map(len, frames)) == len(world.all(Bolt)) == 1 and frames[-1][0] > 100
    assert not [x for frame in frames for x in frame if 5 < x < 100]
    assert sum(isinstance(event.actor, Bolt) for event in sim.events(client, tw.Spawned)) == 1


def test_a_shot_goes_with_the_news_that_its_shooter_was_already_dead():
    sim, world, client = stage(Archer, Bolt, frame_rate=60)
    client.controls = Keys(fire=True)
    world.despawn(world.one(Archer))
    sim.run(until=lambda: client.world.all(Bolt))
    sim.run(until=lambda: not client.world.all(Archer))
    assert client.world.all(Bolt) == []


@pytest.mark.parametrize("predicted_by", ["owner", "everyone"])
def test_what_goes_with_its_owner_has_not_ended(predicted_by):
    sim, world, ada, bob = stage(Archer, Bolt, players=2)
    hit, flying = (world.spawn(Bolt(), owner=world.players[1]) for _ in range(2))
    flying.net.predicted_by, pawn, ends = predicted_by, world.players[1].pawn, {}
    ada.on(tw.Despawned, lambda event: ends.update({event.actor.id: event.ended}), drawn=True)
    sim.run(seconds=1)
    world.despawn(hit)
    bob.close()
    sim.run(seconds=2)
    assert ends == {hit.id: True, flying.id: False, pawn.id: False}
