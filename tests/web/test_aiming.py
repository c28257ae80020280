"""A page's shots at what it predicts, and its predicted respawns."""

import pytest

import tickwire as tw
from tests.web.pitch import Lift, Pad, Pitch
from tests.web.test_client import as_on_the_web, node  # noqa: F401
from tests.web.test_timelines import film, play, press, strides

# ruff: noqa: F811

RULES = """
const { world } = client;
client.predict("Lift", { step(lift, dt) { lift.x += 6 * dt; } });
client.predict("Zapper", (me, controls, dt) => {
  me.x += controls.run * dt;
  if (me.x > 5.05 && me.x < 50) {
    me.x = 100;
    me.net.teleport();
  }
  if (controls.shoot) world.rewind(me.owner, () => {
    me.seen = world.one("Lift").x;
    world.one("Lift").x += 5;
  });
});
"""


class Zapper(tw.Actor):
    x: float = tw.field(step=0.01, smooth=True, predicted=True)
    seen: float = tw.field(predicted=True)

    def simulate(self, controls: Pad, dt: float) -> None:
        self.x += controls.run * dt
        if 5.05 < self.x < 50:
            self.x = 100
            self.net.teleport()
        if controls.shoot:
            with self.world.rewind(self.owner):
                self.seen = self.world.one(Lift).x
                self.world.one(Lift).x += 5


class Range(Pitch, actors=[Zapper]):
    def on_join(self, player):
        self.world.spawn(Zapper(), owner=player)


def test_a_predicted_target_is_judged_where_it_was_drawn_and_pushed_from_where_it_is(node):
    sim, page, world = play(node, rules=RULES, game=Range)
    lift = world.spawn(Lift())
    sim.run(seconds=2)
    for _ in range(5):
        drawn, start = page("client.world.drawn('Lift')[0].x"), lift.x - world.tick * 0.2
        press(page, "shoot: true")
        seen = page("client.world.one('Zapper').seen")
        pushed = page("client.world.one('Lift').x - client.world.tick * 0.2")
        sim.run(seconds=0.51)
        assert seen == pytest.approx(drawn, abs=0.002) and world.one(Zapper).seen == pytest.approx(seen, abs=1e-9)
        assert pushed == pytest.approx(start + 5)


@pytest.mark.parametrize(("shove", "jumps"), [(0.6, 1), (120, 2)])
def test_a_correction_fades_if_it_only_moves_a_respawn_to_another_tick(node, shove, jumps):
    sim, page, world = play(node, rules=RULES, game=Range)
    xs, zapper = film(page, "client.world.drawn('Zapper')[0].x"), world.one(Zapper)
    page("client.controls = { run: 6 }")
    sim.run(until=lambda: xs and xs[-1] > 50)
    zapper.x += shove
    if shove > 50:
        zapper.net.teleport()
    sim.run(seconds=1)
    assert sum(stride > 0.45 for stride in strides(xs)) == jumps
