"""Nothing of the old map's picture shows in the new one."""

import pytest

import tickwire as tw
from tests.prediction.scene import Keys, Walker, stage, trace
from tests.replay.kit import recording
from tickwire.replay import Playback


@pytest.mark.parametrize(("latency_ms", "loss", "seed"), [(0, 0, 0), (75, 0, 0), *((75, 0.1, n) for n in range(4))])
def test_a_kept_actor_is_drawn_at_its_new_place_or_not_at_all(latency_ms, loss, seed):
    class Sign(tw.Actor):
        x: float = tw.field(smooth=True)

    sim, world, client = stage(Walker, Sign, latency_ms=latency_ms, loss=loss, seed=seed)
    kept, frames = [world.one(Walker), world.spawn(Sign())], []
    sim.run(seconds=1)
    sim.game.change_map("cellar", keep=kept)
    for actor in kept:
        actor.x = -20
    ids = {actor.id for actor in kept}
    sim.run(until=lambda: client.world.map_name == "cellar")
    sim.each_frame.append(lambda: frames.append([actor.x for actor in client.world.drawn() if actor.id in ids]))
    sim.run(seconds=1)
    assert {x for frame in frames for x in frame} == {-20} and frames[-1] == [-20, -20]


class Arrow(tw.Actor):
    x: float = tw.field(step=0.01, smooth=True, predicted=True)

    def step(self, dt):
        self.x += 15 * dt


class Archer(Walker):
    def simulate(self, controls: Keys, dt: float) -> None:
        if controls.fire:
            self.world.spawn(Arrow(), owner=self.owner)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("ticks", [2, 5, 7, 15])
def test_an_arrow_in_flight_goes_once_and_where_it_was_drawn(ticks, seed):
    sim, world, client = stage(Archer, Arrow, loss=0.1, seed=seed)
    xs, told = trace(sim, client, Arrow), []
    for kind in tw.Spawned, tw.Despawned:
        client.on(kind, lambda e: isinstance(e.actor, Arrow) and told.append((type(e), e.actor.smoothed.x)), drawn=True)
    client.controls = Keys(fire=True)
    sim.run(ticks=ticks)
    sim.game.change_map("cellar", keep=world.all(Archer))
    sim.run(seconds=2)
    assert [kind for kind, _ in told] == [tw.Spawned, tw.Despawned]
    assert told[1][1] == pytest.approx(xs[-1], abs=1.01) and not client.world.all(Arrow)


class Post(tw.Actor):
    x: float = tw.field(smooth=True)


class Guard(Walker):
    sway: float = tw.field(smooth=True)


@pytest.mark.parametrize("update_rate", [None, 5])
@pytest.mark.parametrize("loss", [0, 0.1])
def test_smoothed_leaves_the_old_map_as_soon_as_the_field_does(loss, update_rate):
    sim, world, client = stage(Guard, Post, loss=loss)
    guard, post, frames = world.one(Guard), world.spawn(Post()), []
    post.net.update_rate = update_rate
    sim.run(seconds=1)
    sim.game.change_map("cellar", keep=[guard, post])
    guard.x = guard.sway = post.x = 100

    def look():
        guard.sway += 0.01
        post.x += 0.01
        mine, its = client.world.get(guard.id), client.world.one(Post)
        frames.extend([(mine.x, mine.smoothed.x), (mine.sway, mine.smoothed.sway), (its.x, its.smoothed.x)])
        frames.append((its.x, client.world.smoothed(Post).x[0]))

    sim.each_frame.append(look)
    sim.run(seconds=1)
    assert all((field >= 100) == (smoothed >= 100) for field, smoothed in frames) and frames[-1][1] > 100


def test_a_replay_has_a_kept_actor_at_its_new_place_along_with_the_map(tmp_path):
    class Level(tw.Game, actors=[Post]): ...

    with recording(tmp_path / "level.twr", Level()) as sim:
        post = sim.server.world.spawn(Post())
        sim.run(seconds=1)
        sim.game.change_map("cellar", keep=[post])
        post.x = 100
        sim.run(seconds=1)
    with Playback(Level, tmp_path / "level.twr") as playback:
        frames = set()
        for _ in range(190):
            playback.advance(0.01)
            frames.add((playback.world.map_name == "cellar", playback.world.one(Post).smoothed.x))
    assert frames == {(False, 0), (True, 100)}


@pytest.mark.parametrize("update_rate", [None, 5])
@pytest.mark.parametrize("latency_ms", [0, 10, 75])
def test_what_goes_with_the_map_has_its_drawn_despawn_as_soon_as_that_arrives(latency_ms, update_rate):
    sim, world, client = stage(Walker, Post, latency_ms=latency_ms, frame_rate=60)
    post, told = world.spawn(Post()), {}
    post.net.update_rate = update_rate
    for _ in range(30):
        post.x += 1
        sim.run(ticks=1)
    client.on(tw.Despawned, lambda event: told.update(arrived=sim.now))
    client.on(tw.Despawned, lambda event: told.update(drawn=sim.now), drawn=True)
    sim.game.change_map("cellar")
    sim.run(until=lambda: not client.world.drawn(Post))
    hidden_at = sim.now
    sim.run(seconds=1)
    assert told["drawn"] == told["arrived"] < hidden_at + 1.5 / 60
