"""What a player did before they heard of a pause happens once, after it."""

import pytest

import tickwire as tw
from tests.prediction.scene import Keys, Walker, corrections, stage, strides, trace


class Aim(Keys):
    mark: int = 0


class Bolt(tw.Actor):
    x: float = tw.field(step=0.01, smooth=True, predicted=True)
    age: int = tw.field(predicted=True)

    def step(self, dt):
        self.x, self.age = self.x + 12 * dt, self.age + 1
        if self.age == 12:
            self.world.despawn(self)


class Coin(tw.Actor):
    pass


class Archer(Walker):
    arrows: int = tw.field(default=100, predicted=True)
    marks: list[int] = tw.field(default_factory=list)

    def simulate(self, controls: Aim, dt: float) -> None:
        super().simulate(controls, dt)
        if controls.fire:
            self.arrows -= 1
            self.marks.append(controls.mark)
            self.world.spawn(Bolt(), owner=self.owner)
            self.world.despawn_many(self.world.all(Coin))


def pause(sim, ticks, meanwhile=lambda: None):
    sim.server.world.paused = True
    meanwhile()
    sim.run(ticks=ticks)
    sim.server.world.paused = False


def lives(sim, client, cls):
    return [type(e) for e in sim.events(client) if isinstance(getattr(e, "actor", None), cls)]


@pytest.mark.parametrize("ticking", ["fixed", "independent"])
@pytest.mark.parametrize("ticks", [2, 4, 10, 60])
@pytest.mark.parametrize("shot_at", [-12, -10, -8, -3, -2, -1, 0, 1])
def test_a_shot_near_a_pause_is_fired_once_and_drawn_once(shot_at, ticks, ticking):
    sim, world, client = stage(Archer, Bolt, Coin, services=[tw.Prediction(ticking=ticking)])
    world.spawn(Coin())
    sim.run(seconds=1)
    xs = trace(sim, client, Bolt)
    for tick in range(-12, ticks + 60):
        world.paused = 0 <= tick < ticks
        client.controls = Aim(fire=True, mark=7) if tick == shot_at else Aim()
        sim.run(ticks=1)
    assert world.one(Archer).marks == [7] and client.mine(Archer).arrows == 99
    assert lives(sim, client, Bolt) == lives(sim, client, Coin) == [tw.Spawned, tw.Despawned]
    assert max(map(abs, strides(xs))) < 3 * 12 / sim.frame_rate


@pytest.mark.parametrize("seed", range(4))
def test_on_a_bad_link_every_shot_that_was_predicted_is_fired_once(seed):
    sim, world, client = stage(Archer, Bolt, Coin, seed=seed)
    sim.network, shots = tw.Network(latency_ms=75, jitter_ms=20, loss=0.1), 0
    for tick in range(900):
        world.paused = tick % 60 > 30 + tick // 60 * 2
        fires = tick % 4 == 0 and tick % 60 > 25 and not client.world.paused
        client.controls, shots = Aim(fire=fires), shots + fires
        sim.run(ticks=1)
    world.paused = False
    sim.run(seconds=3)
    bolts = {event.actor for event in sim.events(client, tw.Spawned) if isinstance(event.actor, Bolt)}
    assert shots >= len(bolts) == len(world.one(Archer).marks) > 70 and all(bolt.id > 0 for bolt in bolts)


@pytest.mark.parametrize("ticks", [2, 30])
def test_a_walk_through_a_pause_loses_no_step_and_makes_no_jump(ticks):
    sim, world, client = stage(Archer, Bolt, Coin)
    client.controls = Aim(dx=1)
    sim.run(seconds=1)
    xs, archer = trace(sim, client, Archer), world.one(Archer)
    x, tick = archer.x, world.tick
    pause(sim, ticks)
    sim.run(seconds=1)
    assert archer.x - x == pytest.approx((world.tick - tick) * 6 / 30, abs=0.21)
    assert max(map(abs, strides(xs))) < 3 * 6 / sim.frame_rate


def test_a_key_that_is_let_go_in_a_pause_is_not_held_after_it():
    sim, world, client = stage(Archer, Bolt, Coin)
    client.controls = Aim(dx=1)
    sim.run(seconds=1)
    world.paused = True
    sim.run(until=lambda: client.world.paused)
    reached, client.controls = max(client.mine(Archer).x, client.mine(Archer).smoothed.x), Aim(fire=True)
    pause(sim, 30)
    sim.run(seconds=2)
    assert world.one(Archer).x == pytest.approx(reached, abs=0.41) and not world.one(Archer).marks


def test_what_waits_is_dropped_if_the_pawn_is_teleported_in_the_pause():
    sim, world, client = stage(Archer, Bolt, Coin)
    world.paused, client.controls = True, Aim(fire=True)
    sim.run(seconds=1)
    assert client.world.drawn(Bolt)
    pause(sim, 30, world.one(Archer).net.teleport)
    sim.run(seconds=2)
    assert not world.one(Archer).marks and not client.world.drawn(Bolt) and client.mine(Archer).arrows == 100


class Boar(tw.Actor):
    x: float = tw.field(default=20, step=0.01, smooth=True)
    wounds: int = 0

    def step(self, dt):
        self.x -= 6 * dt


class Dart(tw.Actor):
    x: float = tw.field(step=0.01, smooth=True, predicted=True)

    def step(self, dt):
        self.x += 12 * dt
        with self.world.rewind(self.owner):
            struck = [boar for boar in self.world.all(Boar) if abs(boar.x - self.x) < 0.4]
        for boar in struck:
            boar.wounds += 1
        if struck or self.x > 20:
            self.world.despawn(self)


class Hunter(Walker):
    def simulate(self, controls: Keys, dt: float) -> None:
        if controls.fire:
            self.world.spawn(Dart(), owner=self.owner)


@pytest.mark.parametrize("ticks", [2, 18, 90])
@pytest.mark.parametrize("wait", range(4))
def test_a_hit_that_was_drawn_before_a_pause_counts_and_has_one_life(wait, ticks):
    sim, world, client = stage(Hunter, Dart, Boar)
    boar = world.spawn(Boar())
    sim.run(seconds=1)
    client.controls = Keys(fire=True)
    sim.run(until=lambda: client.world.drawn(Dart))
    sim.run(until=lambda: not client.world.drawn(Dart))
    sim.run(ticks=wait)
    pause(sim, ticks)
    sim.run(seconds=2)
    assert boar.wounds == 1 and lives(sim, client, Dart) == [tw.Spawned, tw.Despawned]


def resume_into_loss(sim, client, lost_ticks):
    sim.server.world.paused = True
    sim.run(seconds=1)
    sim.server.world.paused, client.network = False, tw.Network(loss=1)
    sim.run(ticks=lost_ticks)
    client.network = None


@pytest.mark.parametrize("lost_ticks", [1, 2, 4])
def test_the_end_of_a_pause_is_heard_with_the_first_datagram_that_arrives(lost_ticks):
    sim, _, client = stage(Walker)
    resume_into_loss(sim, client, lost_ticks)
    sim.run(seconds=0.075 + 2 / 30)
    assert not client.world.paused


def test_the_start_of_a_pause_is_heard_with_the_first_datagram_that_arrives():
    sim, world, client = stage(Walker)
    world.paused, client.network = True, tw.Network(loss=1)
    sim.run(ticks=3)
    client.network = None
    sim.run(seconds=0.075 + 2 / 30)
    assert client.world.paused


@pytest.mark.parametrize("seed", range(4))
def test_word_of_a_pause_that_is_overtaken_by_that_of_its_end_is_ignored(seed):
    sim, _, client = stage(Walker, seed=seed)
    sim.network, seen = tw.Network(latency_ms=75, jitter_ms=60, loss=0.3), [False]
    sim.each_frame.append(lambda: seen[-1] == client.world.paused or seen.append(client.world.paused))
    for _ in range(10):
        del seen[1:]
        pause(sim, 3)
        sim.run(seconds=1.5)
        assert seen in ([False], [False, True, False])


@pytest.mark.parametrize("lost_ticks", [1, 2, 4])
def test_a_walk_goes_on_although_the_end_of_a_pause_is_heard_late(lost_ticks):
    sim, world, client = stage(Walker)
    client.controls = Keys(dx=1)
    sim.run(seconds=1)
    walker = world.one(Walker)
    x, tick = walker.x, world.tick
    resume_into_loss(sim, client, lost_ticks)
    sim.run(until=lambda: not client.world.paused)
    sim.run(ticks=1)
    before = corrections(client)
    sim.run(seconds=1)
    assert walker.x - x == pytest.approx((world.tick - tick) * 6 / 30) and corrections(client) == before


def test_a_walk_from_before_a_pause_goes_on_only_briefly_without_word_from_its_player():
    sim, world, client = stage(Walker)
    client.controls = Keys(dx=1)
    sim.run(seconds=1)
    reached = client.mine(Walker).x
    resume_into_loss(sim, client, 45)
    assert 0 < world.one(Walker).x - reached < 6 * (0.25 + 0.2)


class Arrow(tw.Actor):
    x: float = tw.field(step=0.01, smooth=True, predicted=True)
    goal: float = tw.field(default=9.9, predicted=True)

    def step(self, dt):
        self.x += 12 * dt
        if self.x > self.goal:
            self.world.despawn(self)


@pytest.mark.parametrize("lost_ticks", [0, 3])
@pytest.mark.parametrize("paused_at", [5, 6, 6.5, 7])
def test_what_ends_soon_after_a_pause_is_drawn_all_the_way_there(paused_at, lost_ticks):
    sim, world, client = stage(Walker, Arrow, frame_rate=100)
    arrow, xs, impacts = world.spawn(Arrow(x=-10)), trace(sim, client, Arrow), []
    client.on(tw.Despawned, lambda event: impacts.append(event.actor.smoothed.x), drawn=True)
    sim.run(until=lambda: arrow.x > paused_at)
    resume_into_loss(sim, client, lost_ticks)
    del xs[:-1]
    sim.run(seconds=1)
    assert impacts == [pytest.approx(10)]
    assert all(0 <= stride < 4 * 12 / 100 for stride in strides(xs + impacts))


@pytest.mark.parametrize("further", [1.6, 50])
@pytest.mark.parametrize("paused_at", [6.5, 7, 7.5])
def test_an_end_that_is_taken_back_while_its_picture_catches_up_leaves_no_jump(paused_at, further):
    sim, world, client = stage(Walker, Arrow, frame_rate=100)
    arrow, xs, impacts = world.spawn(Arrow(x=-10, goal=50)), trace(sim, client, Arrow), []
    client.on(tw.Despawned, lambda event: impacts.append(event.ended), drawn=True)
    sim.run(until=lambda: arrow.x > paused_at)
    world.paused = True
    sim.run(seconds=0.5)
    arrow.goal = 9.9
    sim.run(seconds=0.5)
    world.paused = False
    sim.run(ticks=2)
    arrow.goal += further
    del xs[:-1]
    sim.run(seconds=1)
    assert impacts == ([True] if further < 50 else []) and xs[-1] > 10.2
    assert all(0 <= stride < 4 * 12 / 100 for stride in strides(xs))


def test_an_end_that_the_picture_never_reached_is_not_drawn_and_the_true_one_is_the_impact():
    sim, world, client = stage(Walker, Arrow, frame_rate=100)
    arrow, told, drawn = world.spawn(Arrow(x=-10, goal=50)), [], []
    sim.run(until=lambda: arrow.x > 7)
    for kind in tw.Spawned, tw.Despawned:
        client.on(kind, lambda event: told.append(getattr(event, "ended", "back")))
        client.on(kind, lambda event: drawn.append(getattr(event, "ended", "back")), drawn=True)
    world.paused = True
    sim.run(seconds=0.5)
    arrow.goal = 9.9
    sim.run(seconds=0.5)
    world.paused = False
    sim.run(ticks=2)
    arrow.goal = 50
    sim.run(seconds=0.5)
    assert (told, drawn) == ([True, "back"], [])
    world.despawn(arrow)
    sim.run(seconds=1)
    assert (told, drawn) == ([True, "back", False], [True])
