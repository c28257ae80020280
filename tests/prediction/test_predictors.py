"""Who predicts an actor, and what predicted actors do to one another."""

import dataclasses
import math

import pytest

import tickwire as tw
from tests.prediction.scene import Keys, Walker, corrections, replayed, stage, strides, trace


class Clock(tw.Actor):
    x: float = tw.field(step=0.01, smooth=True, predicted=True)

    def step(self, dt):
        self.x += dt


class Shared(Clock, predicted_by="everyone"):
    pass


class Private(Clock, predicted_by="owner"):
    pass


class Late(Clock, predicted_by="nobody"):
    pass


class Crate(tw.Actor, predicted_by="everyone"):
    x: float = tw.field(default=1.0, smooth=True, predicted=True)


def is_ahead(client, actor):
    return client.world.get(actor.id).smoothed.x > actor.x


@pytest.mark.parametrize(
    ("cls", "is_owned", "who", "ahead"),
    [
        (Clock, True, "owner", [True, False]),
        (Clock, False, "everyone", [True, True]),
        (Shared, True, "everyone", [True, True]),
        (Private, False, "nobody", [False, False]),
        (Late, True, "nobody", [False, False]),
    ],
)
def test_who_predicts(cls, is_owned, who, ahead):
    sim, world, *clients = stage(Walker, cls, players=2)
    clock = world.spawn(cls(), owner=world.players[0] if is_owned else None)
    sim.run(seconds=1)
    assert [is_ahead(client, clock) for client in clients] == ahead
    assert {side.get(clock.id).net.predicted_by for side in (world, *(c.world for c in clients))} == {who}


def test_what_the_server_moves_without_a_step_is_interpolated():
    class Base(tw.Actor):
        x: float = tw.field(smooth=True, predicted=True)

    sim, world, client = stage(Walker, Base)
    monster, xs, before = world.spawn(Base()), trace(sim, client, Base), replayed(client)
    for _ in range(60):
        monster.x += 1
        sim.run(ticks=1)
    assert replayed(client) == before and strides(xs[-100:]) == pytest.approx([0.25] * 99, rel=0.1)


@pytest.mark.parametrize("loss", [0.0, 0.05])
def test_a_change_of_timeline_makes_no_jump_and_never_turns_back(loss):
    sim, world, ada, _ = stage(Walker, Clock, players=2, loss=loss)
    clock = world.spawn(Clock())
    sim.run(seconds=1)
    xs = trace(sim, ada, Clock)
    for target, name, value, ahead in [
        (clock, "owner", world.players[1], False),
        (clock, "owner", world.players[0], True),
        (clock.net, "predicted_by", "nobody", False),
        (clock.net, "update_rate", 15 if loss else 5, False),
        (clock.net, "update_rate", None, False),
        (clock.net, "predicted_by", None, True),
    ]:
        setattr(target, name, value)
        sim.run(seconds=2)
        assert is_ahead(ada, clock) == ahead
    assert min(strides(xs)) >= 0 and max(strides(xs)) < 2 / sim.frame_rate


def test_a_slow_actor_is_predicted_without_corrections():
    class Slow(Clock, update_rate=3):
        pass

    sim, world, client = stage(Walker, Slow, loss=0.1)
    clock = world.spawn(Slow())
    sim.run(seconds=2)
    before = replayed(client)
    sim.run(seconds=10)
    assert replayed(client) == before and is_ahead(client, clock)


def test_a_pawn_that_nobody_predicts_is_still_controlled():
    sim, world, client = stage(Walker)
    world.one(Walker).net.predicted_by = "nobody"
    sim.run(seconds=1)
    client.controls = Keys(dx=1)
    sim.run(ticks=2)
    assert client.mine(Walker).x == 0
    sim.run(seconds=1)
    assert 0 < client.mine(Walker).x < world.one(Walker).x


def test_wrong_choices_are_named():
    with pytest.raises(tw.DeclarationError, match='"owner", "everyone" or "nobody"'):
        type("Typo", (Clock,), {}, predicted_by="all")
    with pytest.raises(tw.DeclarationError, match="predicted=True"):
        type("Bare", (tw.Actor,), {}, predicted_by="everyone")
    with pytest.raises(tw.ConfigError, match="forward_controls"):
        Walker().net.predicted_by = "everyone"
    with pytest.raises(AttributeError, match=r"net\.predicted_by"):
        Clock().predicted_by = "nobody"


def test_the_choice_and_the_rolls_go_on_after_a_restore():
    class Drifter(Clock):
        def step(self, dt):
            self.x += self.world.random.random()

    sim, world, _ = stage(Walker, Drifter)
    world.spawn(Drifter(), owner=world.players[0]).net.predicted_by = "everyone"
    sim.run(ticks=5)
    restored = type(sim)(type(sim.game)(), seed=9, restore=sim.server.save())
    for each in sim, restored:
        each.run(ticks=20)
    twin = restored.server.world.one(Drifter)
    assert (twin.x, twin.net.predicted_by) == (world.one(Drifter).x, "everyone")


def test_a_pushed_crate_moves_at_once_and_needs_no_correction():
    class Pusher(Walker):
        def simulate(self, controls: Keys, dt: float) -> None:
            super().simulate(controls, dt)
            for crate in self.world.all(Crate):
                crate.x = max(crate.x, self.x + 1)

    sim, world, client = stage(Pusher, Crate)
    crate = world.spawn(Crate())
    sim.run(seconds=5)
    before, client.controls = replayed(client), Keys(dx=1)
    sim.run(ticks=1)
    assert client.world.one(Crate).x > crate.x == 1
    sim.run(seconds=2)
    assert replayed(client) == before and crate.x > 10


def test_actors_meet_in_the_servers_order_whatever_their_rows():
    class Link(tw.Actor):
        x: float = tw.field(predicted=True)

        def step(self, dt):
            for other in self.world.all(Link):
                self.x = math.fmod(self.x * 1.5 + other.x + 0.1, 7)

    sim, world, _ = stage(Walker, Link)
    links = [world.spawn(Link(x=n)) for n in range(8)]
    world.despawn_many(links[1:4])
    client = sim.connect()
    sim.run(seconds=2)
    before = replayed(client)
    sim.run(seconds=2)
    assert replayed(client) == before and [a.id for a in world.all(Link)] != [a.id for a in client.world.all(Link)]


class Boxer(Walker, forward_controls=True):
    health: int = tw.field(default=100, predicted=True)
    speed: float = tw.field(step=0.1, predicted=True, when=tw.When.OWNER_ONLY)
    blocks: bool = tw.field(when=tw.When.NEVER)

    def simulate(self, controls: Keys, dt: float) -> None:
        self.speed += (controls.dx * 6 - self.speed) * 0.5
        self.speed *= abs(self.speed) > 0.01
        self.x += self.speed * dt
        for other in self.world.all(Boxer):
            if controls.fire and other is not self and not other.blocks:
                other.health -= 1


@pytest.mark.parametrize("seed", range(4))
def test_blows_on_an_idle_opponent_show_at_once_and_are_never_taken_back(seed):
    sim, _, ada, bob = stage(Boxer, players=2, loss=0.05, seed=seed)
    victim, seen = ada.world.get(bob.mine(Boxer).id), []
    sim.each_frame.append(lambda: seen.append(victim.health))
    for blow in range(1, 11):
        ada.controls = Keys(fire=True)
        sim.run(ticks=1)
        assert victim.health == 100 - blow
        sim.run(seconds=1.5)
    assert seen == sorted(seen, reverse=True)


def test_a_blow_of_which_the_server_says_nothing_is_taken_back():
    sim, world, ada, bob = stage(Boxer, players=2)
    world.get(bob.mine(Boxer).id).blocks = True
    victim, ada.controls = ada.world.get(bob.mine(Boxer).id), Keys(fire=True)
    sim.run(until=lambda: victim.health == 99)
    sim.run(seconds=0.6, until=lambda: victim.health == 100)


def test_a_secret_field_is_guessed_and_never_sent():
    sim, world, ada, bob = stage(Boxer, players=2)
    truth, copy, bob.controls = world.get(bob.mine(Boxer).id), ada.world.get(bob.mine(Boxer).id), Keys(dx=1)
    sim.run(seconds=4)
    before = replayed(ada)
    sim.run(seconds=1)
    assert copy.x > truth.x and replayed(ada) == before
    assert ada.service(tw.Prediction).confirmed(copy, "speed") == 0


def test_hiding_a_stepped_field_in_play_says_that_it_ends_prediction():
    class Tired(Boxer):
        stamina: float = tw.field(step=0.1, predicted=True)

    sim, world, _ = stage(Tired)
    world.one(Tired).set_when("stamina", tw.When.OWNER_ONLY)
    with pytest.raises(tw.UsageError, match=r"Tired\.stamina"):
        sim.run(ticks=1)


class Pose(tw.Struct):
    x: float = tw.field(step=0.1)
    heading: tw.Angle = 0.0
    spin: tw.Quat = tw.Quat()
    next: "Pose | None" = None


@dataclasses.dataclass(frozen=True)
class Wrapped:
    pose: Pose


def onward(pose):
    spin = pose.spin * tw.Quat.from_axis_angle((1, 2, 3), 0.0137)
    return Pose(pose.x + 0.0137, pose.heading + 0.0001, spin, Pose(pose.x))


@pytest.mark.parametrize(
    ("annotation", "options", "start", "change"),
    [
        (Pose, {}, Pose(), onward),
        (Wrapped | None, {}, Wrapped(Pose()), lambda old: Wrapped(onward(old.pose))),
        (list[float], {"step": 0.1}, [0.0], lambda old: [old[0] + 0.0137]),
        (dict[str, tw.Vec2], {"step": 0.1}, {"a": tw.Vec2()}, lambda old: {"a": old["a"] + (0.0137, 0)}),
        (tuple[float, Pose], {}, (0.0, Pose()), lambda old: (old[0], onward(old[1]))),
        (tw.Quat, {"when": tw.When.OWNER_ONLY}, tw.Quat(), lambda old: onward(Pose(spin=old)).spin),
    ],
)
def test_a_stepped_number_settles_wherever_it_is(annotation, options, start, change):
    class Holder(Walker):
        value: annotation = tw.field(default_factory=lambda: start, predicted=True, **options)

        def simulate(self, controls: Keys, dt: float) -> None:
            self.value = change(self.value)

    sim, world, client = stage(Holder)
    before, holder = corrections(client), world.one(Holder)
    holder.value = change(holder.value)
    sim.run(seconds=5)
    assert corrections(client) == before + 1


def test_a_pause_stops_what_is_predicted_and_nothing_makes_up_for_it():
    sim, world, client = stage(Walker, Clock)
    clock = world.spawn(Clock())
    sim.run(seconds=1)
    before, world.paused = trace(sim, client, Clock), True
    sim.run(seconds=1)
    assert min(strides(before)) > -0.03
    assert client.world.drawn(Clock)[0].x == clock.x
    xs, world.paused = trace(sim, client, Clock), False
    sim.run(seconds=1)
    assert min(strides(xs)) >= 0 and 0 < xs[-1] - clock.x < 0.2
