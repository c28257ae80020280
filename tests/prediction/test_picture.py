"""`world.drawn`, and the handlers that wait for it."""

import gc
import itertools
import math
import weakref

import pytest

import tickwire as tw
from tests.prediction.scene import Keys, Walker, stage, strides, trace
from tickwire.replay import Playback, Recorder
from tickwire.testing import Simulation


class Boom(tw.Message):
    pass


class Rocket(tw.Actor):
    x: float = tw.field(step=0.01, smooth=True)
    stage: int = 0

    def step(self, dt):
        self.x = min(self.x + 30 * dt, 20.5)
        self.stage = int(self.x // 10)
        if self.x == 20.5:
            self.explode()
            self.world.broadcast(Boom())
            self.world.despawn(self)

    @tw.rpc.multicast
    def explode(self) -> None: ...

    def where(self):
        return self.x


class Flare(Rocket, update_rate=3):
    pass


class Mine(Rocket):
    x: float = tw.field(step=0.01, smooth=True, predicted=True)


def launch_pad(**options):
    return stage(Walker, Rocket, Flare, Mine, messages=[Boom], **options)


@pytest.mark.parametrize("cls", [Rocket, Flare])
def test_an_actor_is_drawn_from_its_start_to_its_end_at_an_even_pace(cls):
    sim, world, client = launch_pad()
    xs, events = trace(sim, client, cls), []
    for what in tw.Spawned, tw.Despawned:
        client.on(what, lambda event: events.append((type(event), len(xs))), drawn=True)
    client.on(Rocket.explode, lambda rocket: events.append((rocket.smoothed.x, len(xs))), drawn=True)
    world.spawn(cls())
    sim.run(seconds=2)
    assert xs[0] < 1.3 and xs[-1] > 20.2 and strides(xs)[:-5] == pytest.approx([0.25] * (len(xs) - 6), rel=0.1)
    assert events == [(tw.Spawned, 0), (20.5, len(xs)), (tw.Despawned, len(xs))]


@pytest.mark.parametrize("seed", range(3))
def test_a_lost_despawn_seldom_lets_an_actor_fly_on(seed):
    sim, world, client = launch_pad(loss=0.1, seed=seed)
    xs, ends = trace(sim, client, Rocket), []
    for _ in range(30):
        world.spawn(Rocket())
        sim.run(seconds=1.5)
        ends.append(max(xs))
        xs.clear()
    assert sum(abs(end - 20.5) > 0.6 for end in ends) <= 1


def test_messages_and_changes_wait_for_the_picture_only_if_asked():
    sim, world, client = launch_pad()
    seen = {}

    def note(name):
        return lambda *_: seen.setdefault(name, [each.x for each in client.world.drawn(Rocket)])

    client.on(Boom, note("boom"))
    client.on(Boom, note("drawn boom"), drawn=True)
    client.on_change(Rocket, "stage", note("stage"))
    client.on_change(Rocket, "stage", note("drawn stage"), drawn=True)
    world.spawn(Rocket())
    sim.run(seconds=2)
    assert seen["stage"][0] < 9.5 < seen["drawn stage"][0] < 11.3 and seen["boom"] < [20] < seen["drawn boom"]


def test_on_change_gives_the_actor_and_the_old_value_for_subclasses_too():
    sim, world, client, other = launch_pad(players=2)
    changes = []
    client.on_change(Rocket, "stage", lambda rocket, old: changes.append((rocket.world, old, rocket.stage)))
    world.spawn(Flare())
    sim.run(seconds=2)
    assert changes == [(client.world, 0, 1), (client.world, 1, 2)]
    with pytest.raises(tw.UsageError, match="no field 'stag'"):
        other.on_change(Rocket, "stag", print)
    with pytest.raises(tw.UsageError, match=r"\(actor, old\)"):
        other.on_change(Rocket, "stage", lambda rocket: None)
    with pytest.raises(tw.UsageError, match="Disconnected"):
        other.on(tw.Disconnected, print, drawn=True)


def test_a_predicted_actor_is_drawn_from_its_muzzle_to_its_end_and_goes_once():
    class Gunner(Walker):
        def simulate(self, controls: Keys, dt: float) -> None:
            if controls.fire:
                self.world.spawn(Mine(), owner=self.owner).x = 5

    sim, _, client = stage(Gunner, Mine, messages=[Boom])
    xs, gone = trace(sim, client, Mine), []
    client.on(tw.Despawned, lambda event: gone.append(len(xs)), drawn=True)
    client.controls = Keys(fire=True)
    sim.run(seconds=2)
    assert 5 <= xs[0] < 5.3 and 20.2 < xs[-1] <= 20.5 and min(strides(xs)) > 0 and gone == [len(xs)]


def test_what_is_drawn_passes_for_its_actor():
    sim, world, client = launch_pad()
    world.spawn(Rocket())
    sim.run(seconds=0.4)
    actor, (drawn,) = client.world.one(Rocket), client.world.drawn(Rocket)
    assert isinstance(drawn, Rocket) and drawn == actor and actor == drawn and {actor: 1}[drawn]
    assert drawn.where() == drawn.x < actor.where()
    drawn.sprite = "fire"
    assert actor.sprite == "fire" and world.drawn(Rocket) == world.all(Rocket)
    with pytest.raises(tw.UsageError, match="only for reading"):
        drawn.x = 1


@pytest.mark.parametrize("secrecy", ["hide", "room", "when", "distance"])
def test_where_an_actor_ended_is_told_only_to_those_who_would_have_seen_it(secrecy):
    class Spy(tw.Actor, relevant_within=50):
        position: tw.Vec2 = tw.field(smooth=True)

    sim, world, client = stage(Walker, Spy)
    player, spy = world.players[0], world.spawn(Spy())
    player.viewpoint = (0, 0)
    sim.run(seconds=1)
    copy = client.world.one(Spy)
    spy.position = (99 if secrecy == "distance" else 9, 0)
    if secrecy == "hide":
        world.hide(spy, player)
    elif secrecy == "room":
        spy.net.room = "cellar"
    elif secrecy == "when":
        spy.set_when("position", False)
    world.despawn(spy)
    sim.run(seconds=1)
    assert not copy.alive and copy.position == (0, 0)


def test_nothing_is_drawn_across_a_change_of_map():
    sim, world, client = launch_pad()
    kept = world.spawn(Flare(x=-50))
    sim.run(seconds=1)
    xs = trace(sim, client, Rocket)
    sim.game.change_map("next", keep=[kept])
    kept.x = -500
    sim.run(seconds=2)
    assert min(xs) < -400 and not [x for x in xs if -400 < x < -60]


@pytest.mark.parametrize("cls", [Rocket, Flare])
def test_a_replay_draws_in_the_same_way(cls, tmp_path):
    class Show(tw.Game, actors=[cls], messages=[Boom]):
        pass

    with Simulation(Show(), services=[Recorder(tmp_path / "show.twr")]) as sim:
        sim.run(seconds=0.5)
        sim.server.world.spawn(cls())
        sim.run(seconds=2)
    with Playback(Show, tmp_path / "show.twr") as playback:
        xs, events = [], []
        playback.on(Rocket.explode, lambda rocket: events.append((rocket.smoothed.x, len(xs))), drawn=True)
        playback.on_change(cls, "stage", lambda rocket, old: events.append(old), drawn=True)
        while not playback.finished:
            playback.advance(1 / 120)
            xs += [rocket.x for rocket in playback.world.drawn(cls)]
        assert xs[0] < 1.3 and xs[-1] > 20.2 and 0 < min(strides(xs)) <= max(strides(xs)) < 0.26
        assert (events[0], events[-1]) == (0, (20.5, len(xs)))
        for time_s, count in (0.9, 1), (2.0, 0), (0.9, 1), (0.1, 0):
            playback.seek(time_s)
            assert len(playback.world.drawn(cls)) == count


def test_a_drawn_change_of_a_predicted_field_comes_with_the_prediction_and_only_once():
    sim, _, client = stage(Walker)
    changes = []
    client.on_change(Walker, "x", lambda walker, old: changes.append((old, walker.x)), drawn=True)
    client.controls = Keys(dx=5)
    sim.run(ticks=1)
    assert changes == [(0, 1)]
    client.controls = Keys()
    sim.run(seconds=1)
    assert changes == [(0, 1)] and client.service(tw.Prediction).confirmed(client.world.drawn(Walker)[0], "x") == 1


def test_a_correction_of_a_rotation_and_of_an_angle_fades_the_short_way():
    class Top(Walker):
        spin: tw.Quat = tw.field(smooth=True, predicted=True)
        heading: tw.Angle = tw.field(default=3.0, smooth=True, predicted=True)

    sim, world, client = stage(Top)
    top, drawn, seen = world.one(Top), client.world.drawn(Top)[0], []
    top.spin, top.heading = tw.Quat.from_axis_angle((0, 0, 1), 1.0), -3.0
    sim.each_frame.append(lambda: seen.append((2 * math.acos(drawn.spin.w), drawn.heading % math.tau)))
    sim.run(seconds=1)
    for turns, end in zip(zip(*seen, strict=True), (1.0, math.tau - 3), strict=True):
        assert turns[-1] == pytest.approx(end) and -1e-9 < min(strides(turns)) <= max(strides(turns)) < 0.1


def test_a_drawn_change_finds_the_value_that_it_left():
    class Boss(tw.Actor):
        health: int = 100

    sim, world, client = stage(Walker, Boss, latency_ms=20)
    sim.network = tw.Network(latency_ms=20, jitter_ms=40)
    boss, changes = world.spawn(Boss()), []
    client.on_change(Boss, "health", lambda boss, old: changes.append((old, boss.health)), drawn=True)
    for _ in range(90):
        boss.health -= 1
        sim.run(ticks=1)
    sim.run(seconds=1)
    assert [old for old, _ in changes[1:]] == [new for _, new in changes[:-1]] and changes[-1][1] == 10


@pytest.mark.parametrize("seed", range(2))
def test_over_a_lossy_link_an_actor_is_drawn_exactly_between_its_events_and_does_not_wait_at_its_start(seed):
    sim, world, client = launch_pad(loss=0.1, seed=seed)
    sprites, paths = set(), {}
    client.on(tw.Spawned, lambda event: sprites.add(event.actor), drawn=True)
    client.on(tw.Despawned, lambda event: sprites.remove(event.actor), drawn=True)

    def draw():
        assert set(client.world.drawn(Rocket)) == sprites
        for rocket in client.world.drawn(Rocket):
            paths.setdefault(rocket.id, []).append(rocket.x)

    sim.each_frame.append(draw)
    for _ in range(60):
        world.spawn(Rocket())
        sim.run(seconds=0.3)
    assert max(path.count(path[0]) for path in paths.values()) <= sim.frame_rate / 30  # One tick.


def test_a_teleport_that_was_only_predicted_is_not_drawn_being_taken_back():
    class Jumper(Walker):
        def simulate(self, controls: Keys, dt: float) -> None:
            if controls.fire and not self.world.is_server:
                self.x += 100
                self.net.teleport()

    sim, _, client = stage(Jumper)
    xs, client.controls = trace(sim, client, Jumper), Keys(fire=True)
    sim.run(seconds=1)
    assert set(xs) == {0, 100} and xs[-1] == 0


def test_an_actor_that_stops_as_it_changes_timeline_stays_where_it_stopped():
    class Car(Walker):
        parked: bool = tw.field(predicted=True)

        def simulate(self, controls: Keys, dt: float) -> None:
            if controls.fire:
                self.parked = True
                self.world.possess(self.owner, None)
            self.x += 20 * dt * (not self.parked)

    sim, world, client = stage(Car)
    xs, client.controls = trace(sim, client, Car), Keys(fire=True)
    sim.run(seconds=2)
    assert max(xs) == pytest.approx(world.one(Car).x, abs=0.02) and min(strides(xs)) > -0.02


def test_an_actor_whose_spawn_was_lost_does_not_stand_at_its_start_and_then_jump():
    class Shot(tw.Actor):
        x: float = tw.field(step=0.01, smooth=True)

        def step(self, dt):
            self.x += 14 * dt
            if self.x > 10:
                self.world.despawn(self)

    class Range(tw.Game, actors=[Shot]):
        pass

    sim = Simulation(Range(), frame_rate=60, network=tw.Network(latency_ms=75, jitter_ms=15, loss=0.05))
    client, paths = sim.connect(), {}
    sim.run(seconds=2)
    sim.each_frame.append(lambda: [paths.setdefault(shot.id, []).append(shot.x) for shot in client.world.drawn(Shot)])
    for _ in range(100):
        sim.server.world.spawn(Shot())
        sim.run(ticks=11)
    assert any(path[0] > 2 for path in paths.values())
    assert max(after - before for path in paths.values() for before, after in itertools.pairwise(path[:15])) < 0.7


class Lapper(tw.Actor):
    x: float = tw.field(step=0.01, smooth=True, predicted=True)
    laps: int = tw.field(predicted=True)
    end: float = 1000.0

    def step(self, dt):
        self.x += 15 * dt
        self.laps = int(self.x // 2.4)
        if self.x >= self.end:
            self.world.despawn(self)


class Launcher(Walker):
    def simulate(self, controls: Keys, dt: float) -> None:
        if controls.fire:
            self.world.spawn(Lapper(x=2.25, end=9.7), owner=self.owner)


@pytest.mark.parametrize("wait", range(20, 25))
def test_each_change_is_drawn_once_across_a_change_of_owner(wait):
    sim, world, *clients = stage(Walker, Lapper, players=2)
    changes = {client: [] for client in clients}
    for client, told in changes.items():
        client.on_change(Lapper, "laps", lambda ball, old, told=told: told.append((old, ball.laps)), drawn=True)
    ball = world.spawn(Lapper(), owner=sim.server.players[0])
    sim.run(ticks=wait)
    ball.owner = sim.server.players[1]
    sim.run(seconds=2)
    for told in changes.values():
        assert told[-1][1] > 10 and all(old < new for old, new in told)
        assert [old for old, _ in told] == [0] + [new for _, new in told[:-1]]


def test_a_predicted_spawn_shows_the_changes_of_its_first_and_last_ticks_within_its_life():
    sim, _, client = stage(Launcher, Lapper)
    told = []
    client.on_change(Lapper, "laps", lambda ball, old: told.append(ball.laps), drawn=True)
    for kind in tw.Spawned, tw.Despawned:
        client.on(kind, lambda event: told.append(type(event)), drawn=True)
    client.controls = Keys(fire=True)
    sim.run(seconds=2)
    assert told == [tw.Spawned, 1, 2, 3, 4, tw.Despawned]


@pytest.mark.parametrize("ticks", [11, 13, 15])
def test_a_shot_that_ends_while_a_correction_fades_explodes_where_it_ended(ticks):
    sim, world, client = stage(Launcher, Lapper)
    ends = []
    client.on(tw.Despawned, lambda event: ends.append(event.actor.smoothed.x), drawn=True)
    client.controls = Keys(fire=True)
    sim.run(ticks=ticks)
    world.paused = True
    sim.run(seconds=1)
    world.paused = False
    sim.run(seconds=2)
    assert ends and ends == pytest.approx([9.75] * len(ends))


class Barge(tw.Actor):
    position: tw.Vec3 = tw.field(step=0.01, smooth=True)


def test_an_actor_keeps_its_pace_while_others_of_its_class_come_and_go():
    sim, world, client = stage(Walker, Barge)
    first, xs, counts = world.spawn(Barge()), [], []
    sim.game.on_tick = lambda dt: setattr(first, "position", first.position + tw.Vec3(1, 2, 3))
    sim.run(seconds=1)

    def draw():
        drawn = client.world.drawn(Barge)
        counts.append(len(drawn))
        xs.append(next(barge.position.z for barge in drawn if barge.id == first.id))
        drawn.clear()  # The list is the game's own.

    sim.each_frame.append(draw)
    others = world.spawn_many(Barge, 40, position=(0, 0, -50))
    sim.run(seconds=1)
    world.despawn_many(others)
    newer = world.spawn_many(Barge, 40, position=(0, 0, -70))
    sim.run(seconds=1)
    assert strides(xs) == pytest.approx([0.75] * (len(xs) - 1), rel=0.1) and (counts[0], counts[-1]) == (1, 41)
    assert {barge.id: barge.position.z for barge in client.world.drawn(Barge)} == {
        first.id: xs[-1],
        **{barge.id: -70 for barge in newer},
    }


def test_an_actor_that_was_drawn_is_freed_once_its_picture_is_over():
    sim, world, client = stage(Walker, Barge)
    barge = world.spawn(Barge())
    sim.run(until=lambda: client.world.drawn(Barge))
    copy = weakref.ref(client.world.get(barge.id))
    world.despawn(barge)
    sim.run(seconds=2)
    sim.drop(client)
    del sim  # It has kept the client's events.
    gc.collect()
    assert copy() is None and not client.world.drawn(Barge)
