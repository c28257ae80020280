"""A predicted spawn or despawn that the server does not make is taken back when its answer for that tick is in."""

import pytest

import tickwire as tw
from tests.prediction.scene import Keys, Walker, stage

ROUND_TRIP_S, TICK_S = 0.15, 1 / 30


class Coin(tw.Actor):
    x: float = 0.0
    is_fake: bool = tw.field(when=tw.When.NEVER)


class Crate(Coin, predicted_by="everyone"):
    dents: int = tw.field(predicted=True)


class Spark(tw.Actor):
    pass


class Picker(Walker):
    def simulate(self, controls: Keys, dt: float) -> None:
        super().simulate(controls, dt)
        for coin in self.world.all(Coin):
            if (controls.fire or (controls.dx and abs(coin.x - self.x) < 0.5)) and not coin.is_fake:
                self.world.despawn(coin)
        if controls.fire and controls.hold and not self.world.is_server:
            self.world.spawn(Spark())


def field(**options):
    return stage(Picker, Coin, Crate, Spark, **options)


def seconds_wrong(sim, client, cls, controls):
    usual, client.controls = len(client.world.all(cls)), controls
    sim.run(until=lambda: len(client.world.all(cls)) != usual)
    began = sim.now
    sim.run(until=lambda: len(client.world.drawn(cls)) == len(client.world.all(cls)) == usual)
    seconds = sim.now - began
    sim.run(seconds=0.5)
    return seconds


@pytest.mark.parametrize("ticking", ["fixed", "independent"])
@pytest.mark.parametrize("loss", [0.0, 0.05])
@pytest.mark.parametrize("cls", [Coin, Spark])
def test_what_a_pawn_got_wrong_is_taken_back_after_a_round_trip(cls, loss, ticking):
    sim, world, client = field(loss=loss, services=[tw.Prediction(ticking=ticking)])
    world.spawn(Coin(is_fake=True))
    sim.run(seconds=1)
    waits = sorted(seconds_wrong(sim, client, cls, Keys(fire=True, hold=cls is Spark)) for _ in range(20))
    assert waits[0] >= ROUND_TRIP_S and waits[10] <= ROUND_TRIP_S + 2.5 * TICK_S
    assert waits[-1] <= ROUND_TRIP_S + 5 * TICK_S


def test_a_predicted_actor_at_rest_comes_back_a_few_ticks_later():
    sim, world, client = field(loss=0.05)
    world.spawn(Crate(is_fake=True))
    sim.run(seconds=1)
    assert max(seconds_wrong(sim, client, Crate, Keys(fire=True)) for _ in range(20)) <= ROUND_TRIP_S + 8 * TICK_S


@pytest.mark.parametrize("ticking", ["fixed", "independent"])
@pytest.mark.parametrize("cls", [Coin, Crate])
@pytest.mark.parametrize("seed", range(2))
def test_a_pickup_that_is_granted_never_comes_back_whichever_packet_is_lost(seed, cls, ticking):
    sim, world, client = field(seed=seed, services=[tw.Prediction(ticking=ticking)])
    sim.network = tw.Network(latency_ms=75, jitter_ms=20, loss=0.15, reorder=0.05)
    for _ in range(30):
        world.spawn(cls())
        sim.run(until=lambda: client.world.all(cls))
        sim.run(seconds=0.5)
        client.controls = Keys(fire=True)
        sim.run(until=lambda: not world.all(cls))
        sim.run(seconds=0.5)
    assert sum(isinstance(event.actor, cls) for event in sim.events(client, tw.Spawned)) == 30
