"""An actor that changes timeline is drawn only where it has been, or between two such places."""

import pytest

import tickwire as tw
from tests.prediction.scene import Keys, Walker, stage, strides, trace


class Ball(tw.Actor):
    position: tw.Vec2 = tw.field(step=0.01, smooth=True, predicted=True)
    is_flying: bool = tw.field(predicted=True)

    def step(self, dt):
        if self.is_flying:
            x = self.position.x + 8 * dt
            self.position, self.is_flying = (x, height(x)), x < 6


def height(x):
    return max(x * (6 - x) / 6, 0)


def film(sim, client):
    places = []
    sim.each_frame.append(lambda: places.append(client.world.drawn(Ball)[0].position))
    return places


@pytest.mark.parametrize("loss", [0, 0.05])
@pytest.mark.parametrize("after_ticks", [0, 6, 12, 18])
@pytest.mark.parametrize("to", ["everyone", "nobody"])
def test_a_ball_that_changes_timeline_in_flight_keeps_to_its_arc(to, after_ticks, loss):
    sim, world, client = stage(Walker, Ball, loss=loss)
    ball = world.spawn(Ball())
    ball.net.predicted_by = "nobody" if to == "everyone" else "everyone"
    sim.run(seconds=2)
    ball.is_flying = True
    sim.run(ticks=after_ticks)
    ball.net.predicted_by, places = to, film(sim, client)
    sim.run(seconds=3)
    # A client that predicts it hears of the throw late, and that correction cuts the corner.
    assert all(abs(y - height(x)) < 0.1 for x, y in places if to == "everyone" or x > 4.5)
    assert min(y for _, y in places) >= 0 and max(x for x, _ in places) < ball.position.x + 0.01
    assert places[-1].distance_to(ball.position) < 0.01


def test_a_ball_that_another_catches_goes_no_further_than_it_was_predicted_to():
    sim, world, client, _ = stage(Walker, Ball, players=2)
    ball = world.spawn(Ball(is_flying=True))
    sim.run(until=lambda: ball.position.x > 4.5)
    ball.is_flying, ball.owner, places = False, world.players[1], film(sim, client)
    sim.run(seconds=3)
    assert min(y for _, y in places) >= 0 and max(x for x, _ in places) < 6.14
    assert places[-1].distance_to(ball.position) < 0.01


class Cart(tw.Actor):
    x: float = tw.field(step=0.01, smooth=True, predicted=True)
    end: float = tw.field(default=1e6, predicted=True)

    def step(self, dt):
        self.x += 6 * dt
        if self.x > self.end:
            self.world.despawn(self)


@pytest.mark.parametrize("loss", [0, 0.05])
@pytest.mark.parametrize("how", ["nobody", "owner", "slow", "switch", "pawn", "and back"])
def test_an_actor_that_stops_being_predicted_keeps_moving(how, loss):
    sim, world, client, _ = stage(Walker, Cart, players=2, loss=loss)
    cart, client.controls = world.spawn(Cart()), Keys(dx=1)
    cart.net.update_rate = 10 if how == "slow" else None
    sim.run(seconds=2)
    actor, xs = world.get(client.mine(Walker).id) if how == "pawn" else cart, []
    sim.each_frame.append(lambda: xs.append(client.world.get(actor.id).smoothed.x))
    if how == "owner":
        cart.owner = world.players[1]
    elif how == "switch":
        client.service(tw.Prediction).predicting = False
    else:
        actor.net.predicted_by = "nobody"
    sim.run(seconds=0.4)
    if how == "and back":
        actor.net.predicted_by = None
    sim.run(seconds=2)
    speeds = [stride * sim.frame_rate / 6 for stride in strides(xs)]
    assert min(speeds) > 0.3 and max(speeds) < (1.7 if how == "and back" else 1.15)
    assert (xs[-1] > actor.x) == (how == "and back")


def test_one_that_ends_on_the_way_is_drawn_up_to_there_and_goes_once():
    sim, world, client = stage(Walker, Cart)
    cart, ends = world.spawn(Cart(end=9.1)), []
    client.on(tw.Despawned, lambda event: ends.append((event.ended, event.actor.smoothed.x)), drawn=True)
    sim.run(seconds=1)
    cart.net.predicted_by, xs = "nobody", trace(sim, client, Cart)
    sim.run(seconds=2)
    assert ends == [(True, pytest.approx(9.2))] and min(strides(xs)) >= 0 and max(xs) == pytest.approx(9.2, abs=0.01)


def test_the_way_ahead_is_found_without_touching_the_world():
    class Coin(tw.Actor):
        x: float = 0.0

    class Plough(Cart):
        def step(self, dt):
            super().step(dt)
            if self.x > 10:
                self.world.one(Walker).x += 1
                self.world.despawn_many(self.world.all(Coin))
                self.world.spawn(Coin(x=1))
            if self.x > 11 and not self.world.is_server:
                raise LookupError("only its new predictor has this")

    sim, world, client = stage(Walker, Plough, Coin)
    plough, _, events = world.spawn(Plough()), world.spawn(Coin()), []
    sim.run(seconds=1)
    for kind in tw.Spawned, tw.Despawned:
        client.on(kind, events.append)
    plough.net.predicted_by, mine = "nobody", client.world.one(Plough)
    sim.run(until=lambda: mine.net.predicted_by == "nobody")
    assert mine.x < plough.x < mine.smoothed.x
    assert (events, client.mine(Walker).x, [coin.x for coin in client.world.all(Coin)]) == ([], 0, [0])
