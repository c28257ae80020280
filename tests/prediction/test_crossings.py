"""An actor that changes timeline is drawn only where it has been, or between two such places."""

import pytest

import tickwire as tw
from tests.prediction.scene import Walker, stage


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
