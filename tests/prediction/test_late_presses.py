"""A press that reaches the server late acts as it was made."""

import pytest

import tickwire as tw
from tests.prediction.scene import stage, strides

LINK, DOWN = tw.Network(latency_ms=75), tw.Network(latency_ms=75, loss=1.0)


class Bow(tw.Input):
    dx: int = 0
    aim: int = 0
    look: int = tw.field(press=True)
    fire: bool = tw.field(press=True)
    jump: bool = tw.field(press=True)


class Archer(tw.Actor):
    x: int = tw.field(predicted=True)

    def on_spawn(self):
        self._inputs, self._views = [], []

    def simulate(self, controls: Bow, dt: float) -> None:
        self.x += controls.dx
        if self.world.is_server:
            self._inputs.append(controls)
            with self.world.rewind(self.owner):
                self._views.append(self.world.one(Clock).ticks if self.world.all(Clock) else 0)


class Clock(tw.Actor):
    ticks: float = tw.field(step=0.01, smooth=True)

    def step(self, dt: float) -> None:
        self.ticks += 1


def play(inputs, lost_ticks, **settings):
    """The server's inputs and rewound clocks, tick by tick, and the clock on screen as each input was made."""
    sim, world, client = stage(Archer, Clock, services=[tw.Prediction(max_rewind_s=1, **settings)])
    world.spawn(Clock())
    sim.run(seconds=1)
    seen = []
    sim.each_frame.append(lambda: client.world.drawn(Clock)[0].ticks)
    for tick, controls in enumerate(inputs):
        seen.append(client.world.drawn(Clock)[0].ticks)
        client.network, client.controls = DOWN if tick in lost_ticks else LINK, controls
        sim.run(ticks=1)
    return world.one(Archer)._inputs, world.one(Archer)._views, seen


@pytest.mark.parametrize("ticking", ["fixed", "independent"])
@pytest.mark.parametrize("look", [0, 1])
@pytest.mark.parametrize("lost", [2, 4, 6])
def test_a_late_shot_has_its_own_aim_and_view_and_takes_one_tick(lost, look, ticking):
    shot, after = Bow(aim=1, fire=True, look=look), Bow(dx=1, aim=-1, look=-look)
    ran, views, seen = play([shot] + [after] * 25, range(lost), ticking=ticking)
    assert [controls for controls in ran if controls.fire] == [shot]
    at = ran.index(shot)
    assert views[at] == pytest.approx(seen[0], abs=0.1)
    assert set(map(repr, ran[at + 1 :])) == {repr(after)}


@pytest.mark.parametrize("lost", [3, 5])
@pytest.mark.parametrize("gap", range(1, 8))
@pytest.mark.parametrize("second", [Bow(aim=-1, fire=True), Bow(aim=-1, jump=True)])
def test_a_late_press_and_a_later_one_each_keep_their_own(second, gap, lost):
    first, inputs = Bow(aim=1, fire=True), [Bow(aim=7)] * 25
    inputs[0], inputs[gap] = first, second
    ran, views, seen = play(inputs, range(lost))
    assert sorted(controls.aim for controls in ran if controls.fire or controls.jump) == [-1, 1]
    assert [views[ran.index(first)], views[ran.index(second)]] == pytest.approx([seen[0], seen[gap]], abs=0.1)


def test_presses_in_every_tick_do_not_leave_a_pawn_behind_after_a_loss():
    inputs = [Bow(dx=tick, look=1, fire=tick == 0) for tick in range(25)]
    on_time, late = play(inputs, ())[0], play(inputs, range(4))[0]
    assert late[-10:] == on_time[-10:] and sum(controls.fire for controls in late) == 1


def test_a_repeated_input_is_not_judged_by_the_view_of_a_late_press():
    lost = {0, 1, 2, 3, 4, *range(6, 12)}
    ran, views, _ = play([Bow(fire=True)] + [Bow(dx=1)] * 25, lost, max_extrapolation_s=1)  # So no picture stalls.
    at = ran.index(Bow(fire=True))
    assert views[at + 1] > views[at] + 4 and min(strides(views[at + 1 :])) > 0
