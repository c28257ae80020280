"""A shot or a pickup comes and goes once on the screen of the player who predicts it, whatever the link does."""

import pytest

import tickwire as tw
from tests.prediction.scene import Keys, Walker, stage, strides, trace

LINK, DOWN = tw.Network(latency_ms=75), tw.Network(latency_ms=75, loss=1.0)


class Shell(tw.Actor):
    x: float = tw.field(step=0.01, smooth=True, predicted=True)
    fuse: int = tw.field(default=9, predicted=True)

    def step(self, dt: float) -> None:
        self.x += 15 * dt
        self.fuse -= 1
        if not self.fuse:
            self.world.despawn(self)


class Gem(tw.Actor):
    x: float = 0.0


class Tank(Walker):
    shots: int = tw.field(predicted=True)
    gems: int = tw.field(predicted=True)

    def simulate(self, controls: Keys, dt: float) -> None:
        super().simulate(controls, dt)
        if controls.fire:
            self.shots += 1
            self.world.spawn(Shell(x=self.x, fuse=300 if controls.hold else 9), owner=self.owner)
        for gem in self.world.all(Gem):
            if abs(gem.x - self.x) < 0.5:
                self.gems += 1
                self.world.despawn(gem)


def arena(**options):
    return stage(Tank, Shell, Gem, **options)


def lives(client, cls):
    seen = []
    for kind in tw.Spawned, tw.Despawned:
        client.on(kind, lambda event: isinstance(event.actor, cls) and seen.append(type(event)), drawn=True)
    return seen


@pytest.mark.parametrize(("after_s", "gap_s"), [(0, 0.1), (0, 0.4), (0, 0.8), (0.07, 0.4), (0.07, 1.5), (0.3, 1.5)])
def test_a_shot_around_a_dropout_flies_once(after_s, gap_s):
    sim, _, client = arena()
    seen, xs = lives(client, Shell), trace(sim, client, Shell)
    client.controls = Keys(fire=True)
    sim.run(seconds=after_s)
    client.network = DOWN
    sim.run(seconds=gap_s)
    client.network = LINK
    sim.run(seconds=3)
    assert seen == [tw.Spawned, tw.Despawned] and client.mine(Tank).shots == 1
    assert min(strides(xs)) >= 0 and max(xs) <= 9 * 15 / 30 + 1e-6


@pytest.mark.parametrize("seed", range(3))
def test_each_shot_flies_once_under_bursts_of_loss(seed):
    sim, _, client = arena(seed=seed)
    sim.network = tw.Network(latency_ms=75, jitter_ms=10, loss=0.05, burst=3)
    seen = lives(client, Shell)
    for _ in range(60):
        client.controls = Keys(fire=True)
        sim.run(ticks=13)
    sim.run(seconds=2)
    assert seen == [tw.Spawned, tw.Despawned] * 60


def test_a_late_shot_that_flies_on_falls_into_step_without_turning_back():
    sim, world, client = arena()
    xs = trace(sim, client, Shell)
    client.controls, client.network = Keys(fire=True, hold=True), DOWN
    sim.run(seconds=0.4)
    client.network = LINK
    sim.run(seconds=5)
    assert min(strides(xs)) > 0
    ticks_ahead = client.world.tick - world.tick
    assert client.world.one(Shell).fuse == world.one(Shell).fuse - ticks_ahead


@pytest.mark.parametrize("ticks", range(5))
def test_a_shot_does_not_glide_across_its_shooters_teleport(ticks):
    sim, world, client = arena()
    xs, tank = trace(sim, client, Shell), world.one(Tank)
    tank.x = 100
    tank.net.teleport()
    sim.run(ticks=ticks)
    client.controls = Keys(fire=True)
    sim.run(seconds=1)
    assert max(xs) > 100 and not [x for x in xs if 5 < x < 99.9]


@pytest.mark.parametrize("lost_tick", range(10, 18))
def test_a_pickup_that_another_took_first_stays_away_although_its_despawn_is_lost(lost_tick):
    sim, world, ada, bob = arena(players=2)
    world.get(bob.mine(Tank).id).x = 5.6
    world.spawn(Gem(x=3))
    sim.run(seconds=1)
    seen = lives(ada, Gem)
    ada.controls, bob.controls = Keys(dx=1), Keys(dx=-1)
    sim.run(ticks=lost_tick)
    ada.network = DOWN
    sim.run(ticks=2)
    ada.network = LINK
    sim.run(seconds=2)
    assert seen == [tw.Despawned] and bob.mine(Tank).gems == 1


@pytest.mark.parametrize("pause_s", [0.1, 1.0])
def test_a_hit_marker_shows_once_around_a_pause(pause_s):
    sim, world, client = arena()
    changes = []
    client.on_change(Tank, "shots", lambda tank, old: changes.append((old, tank.shots)), drawn=True)
    client.controls, world.paused = Keys(fire=True), True
    sim.run(seconds=pause_s)
    world.paused = False
    sim.run(seconds=1)
    assert changes == [(0, 1)] and world.one(Tank).shots == 1


def test_what_the_server_changes_as_it_pauses_is_drawn_in_the_pause():
    sim, world, client = arena()
    changes = []
    client.on_change(Tank, "shots", lambda tank, old: changes.append((old, tank.shots)), drawn=True)
    client.controls, world.paused, world.one(Tank).shots = Keys(fire=True), True, 7
    sim.run(seconds=1)
    assert changes == [(0, 1), (1, 7)]


def test_presses_between_two_ticks_count_as_one():
    sim, world, client = arena()
    client.controls = Keys(fire=True)
    client.controls = Keys(fire=True)
    sim.run(seconds=1)
    assert world.one(Tank).shots == client.mine(Tank).shots == 1


class Pellet(tw.Actor):
    x: float = tw.field(step=0.01, smooth=True, predicted=True)
    goal: float = tw.field(default=9, predicted=True)

    def step(self, dt: float) -> None:
        self.x += 15 * dt
        if self.x >= self.goal:
            self.world.despawn(self)


@pytest.mark.parametrize(("further", "endings"), [(5, [True]), (10, [True, False]), (30, [True, True])])
def test_an_end_that_a_correction_only_puts_off_is_not_a_second_impact(further, endings):
    sim, world, client = stage(Walker, Pellet)
    pellet, seen = world.spawn(Pellet(x=-10)), []
    client.on(tw.Despawned, lambda event: seen.append(event.ended), drawn=True)
    sim.run(until=lambda: seen)
    pellet.goal += further
    sim.run(seconds=4)
    assert seen == endings and not client.world.drawn(Pellet)


def test_an_end_that_is_taken_back_and_then_comes_from_the_server_is_not_a_second_impact():
    sim, world, client = stage(Walker, Pellet)
    pellet, seen = world.spawn(Pellet(x=-10)), []
    client.on(tw.Despawned, lambda event: seen.append(event.ended), drawn=True)
    sim.run(until=lambda: seen)
    pellet.goal = 100
    sim.run(until=lambda: client.world.drawn(Pellet))
    world.despawn(pellet)
    sim.run(seconds=1)
    assert seen == [True, False]


@pytest.mark.parametrize("ticks", [4, 7])
@pytest.mark.parametrize("cls", [Gem, Pellet])
def test_an_end_that_the_server_makes_a_little_later_does_not_come_back(cls, ticks):
    sim, world, client = stage(Tank, Shell, Gem, Pellet)
    actor, events, present = world.spawn(Gem(x=8) if cls is Gem else Pellet(x=-10)), [], []
    client.controls = Keys(dx=1)
    for kind in tw.Spawned, tw.Despawned:
        client.on(kind, lambda event: events.append(type(event)))
    sim.run(until=lambda: tw.Despawned in events)
    mover, speed = (world.one(Tank), 6) if cls is Gem else (actor, 15)
    mover.x -= speed * ticks / 30
    sim.run(until=lambda: not client.world.drawn(cls))
    sim.each_frame.append(lambda: present.extend(client.world.all(cls) + client.world.drawn(cls)))
    sim.run(seconds=2)
    assert not present and events == [tw.Spawned, tw.Despawned] and not actor.alive
    assert client.mine(Tank).gems == (cls is Gem)
