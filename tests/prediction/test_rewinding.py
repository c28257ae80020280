"""`world.rewind` on both sides, and breaks in history."""

import pytest

import tickwire as tw
from tests.prediction.scene import Keys, Walker, stage, strides, trace


class Target(tw.Actor):
    x: float = tw.field(step=0.01, smooth=True)
    position: tw.Vec2 = tw.field(smooth=True)

    def step(self, dt):
        self.x += 6 * dt
        self.position += (6 * dt, 0)

    def shove(self, by):
        self.position = self.position + by


def shooting_range(act, **options):
    class Shooter(Walker):
        def simulate(self, controls: Keys, dt: float) -> None:
            if controls.fire:
                with self.world.rewind(self.owner):
                    act(self, self.world.one(Target))

    sim, world, client = stage(Shooter, Target, **options)
    target = world.spawn(Target())
    sim.run(seconds=3)
    return sim, client, target


def fire(sim, client):
    client.controls = Keys(fire=True)
    sim.run(seconds=1)


def test_both_sides_see_what_was_drawn():
    seen = {}
    sim, client, _ = shooting_range(lambda me, target: seen.update({me.world.is_server: target.x}))
    drawn = client.world.drawn(Target)[0].x
    fire(sim, client)
    assert seen[True] == pytest.approx(seen[False], abs=1e-9) and seen[True] == pytest.approx(drawn, abs=0.01)


@pytest.mark.parametrize("loss", [0.0, 0.05])
def test_a_step_sees_the_same_on_both_sides_while_its_player_is_idle_and_the_link_changes(loss):
    seen = {True: {}, False: {}}

    class Drone(tw.Actor):
        age: int = tw.field(predicted=True)

        def step(self, dt):
            with self.world.rewind(self.owner):
                seen[self.world.is_server].setdefault(self.world.tick, self.world.one(Target).x)

    sim, world, _ = stage(Walker, Target, Drone, latency_ms=40, loss=loss)
    world.spawn(Target())
    sim.run(seconds=3)
    world.spawn(Drone(), owner=world.players[0])
    sim.network = tw.Network(latency_ms=55, loss=loss)
    sim.run(seconds=6)
    gaps = [abs(x - seen[False][tick]) for tick, x in list(seen[True].items())[30:]]
    assert max(gaps) < 0.07 and sum(gap < 0.015 for gap in gaps) > 0.85 * len(gaps)


def in_place(me, target):
    target.position += (0, 1)


def through_a_variable(me, target):
    x, y = target.position
    target.position = (x, y + 1)


def twice_and_nested(me, target):
    target.position += (0, 0.5)
    with me.world.rewind(me.owner):
        target.position -= (0, -0.5)


@pytest.mark.parametrize("push", [in_place, through_a_variable, twice_and_nested, lambda me, it: it.shove((0, 1))])
def test_a_push_starts_from_the_present(push):
    sim, client, target = shooting_range(push)
    fire(sim, client)
    assert target.position == pytest.approx((target.x, 1))


def test_an_assignment_stands_even_if_its_condition_read_the_field():
    def send_home(me, target):
        if target.position.x > 0: target.position = (-100, 0)  # fmt: skip  # noqa: E701

    sim, client, target = shooting_range(send_home)
    client.controls = Keys(fire=True)
    sim.run(until=lambda: target.position.x < 0)
    assert target.position.x == pytest.approx(-99.8)


def test_a_write_to_a_column_in_the_past_is_named():
    def push(me, target):
        if me.world.is_server:
            me.world.columns(Target).x += 1

    sim, client, _ = shooting_range(push)
    with pytest.raises(tw.UsageError, match=r"Target\.x .* world\.rewind"):
        fire(sim, client)


def test_what_is_shot_in_the_past_ends_where_it_is():
    sim, client, _ = shooting_range(lambda me, target: me.world.despawn(target))
    xs, client.controls = trace(sim, client, Target), Keys(fire=True)
    sim.run(seconds=1)
    assert xs == sorted(xs)


@pytest.mark.parametrize("ticks", range(3))
def test_no_rewind_crosses_a_teleport(ticks):
    seen = []
    sim, client, target = shooting_range(lambda me, target: me.world.is_server and seen.append(target.x))
    client.controls = Keys(fire=True)
    sim.run(ticks=ticks)
    target.x = 1000
    target.net.teleport()
    sim.run(seconds=1)
    assert len(seen) == 1 and seen[0] >= 1000


def test_no_rewind_crosses_a_pause():
    seen = []
    sim, client, target = shooting_range(lambda me, target: me.world.is_server and seen.append(target.x))
    client.controls, sim.server.world.paused, paused_at = Keys(fire=True), True, target.x
    sim.run(ticks=2)
    sim.server.world.paused = False
    sim.run(seconds=1)
    assert len(seen) == 1 and seen[0] >= paused_at - 0.01


def test_no_input_is_repeated_or_made_up_for_after_a_respawn():
    shots = []

    class Soldier(Walker):
        def simulate(self, controls: Keys, dt: float) -> None:
            super().simulate(controls, dt)
            if controls.fire and self.world.is_server:
                shots.append(self.x)

    sim, world, client = stage(Soldier)
    soldier, client.controls = world.one(Soldier), Keys(dx=1)
    sim.run(seconds=1)
    client.network, client.controls = tw.Network(loss=1.0), Keys(dx=1, fire=True)
    sim.run(seconds=0.3)
    soldier.x = 100
    soldier.net.teleport()
    sim.run(seconds=0.2)
    assert soldier.x == 100
    client.network = None
    sim.run(seconds=1)
    assert soldier.x > 100 and shots == []


def test_a_click_is_judged_by_the_aim_and_the_picture_of_its_own_frame():
    seen = []

    class Sniper(Walker):
        def simulate(self, controls: Keys, dt: float) -> None:
            if controls.fire and self.world.is_server:
                with self.world.rewind(self.owner):
                    seen.append((controls.dx, self.world.one(Target).x))

    sim, world, client = stage(Sniper, Target)
    world.spawn(Target())
    sim.run(seconds=3)
    clicks = []
    for frame in range(120):
        client.controls = Keys(dx=frame, fire=frame % 13 == 0)
        clicks += [(frame, pytest.approx(client.world.drawn(Target)[0].x, abs=0.01))] * (frame % 13 == 0)
        sim.run(seconds=1 / sim.frame_rate)
    sim.run(seconds=1)
    assert seen == clicks


@pytest.mark.parametrize("settings", [{}, {"correction_s": 0}, {"max_extrapolation_s": 0.05}], ids=str)
@pytest.mark.parametrize("update_rate", [None, 10])
@pytest.mark.parametrize("gaps", [[6], [4, 1, 4]], ids=str)
def test_a_shot_is_judged_by_a_picture_that_waits_for_lost_updates_or_catches_up(gaps, update_rate, settings):
    seen, drawn = {True: [], False: []}, []

    def look(me, target):
        if not me.world.replaying:
            seen[me.world.is_server].append(target.x)

    services = [tw.Prediction(max_rewind_s=1, **settings)]
    sim, client, target = shooting_range(look, latency_ms=40, services=services)
    target.net.update_rate = update_rate
    sim.run(seconds=2)
    is_lost = [at % 2 == 0 for at, ticks in enumerate(gaps) for _ in range(ticks)] + [False] * 15
    xs = trace(sim, client, Target)
    for tick, lost in enumerate(is_lost):
        client.network = tw.Network(latency_ms=40, loss=float(lost))
        if tick % 2:
            drawn.append(client.world.drawn(Target)[0].x)
            client.controls = Keys(fire=True)
        sim.run(ticks=1)
    sim.run(seconds=1)
    assert min(strides(xs)) < 0.01, "the picture never stalled"
    assert sorted(seen[True]) == pytest.approx(drawn, abs=0.03) and seen[False] == pytest.approx(drawn, abs=0.03)
