"""A shot comes and goes once on a page, as it does on a Python client."""

import pytest

import tickwire as tw
from tests.web.pitch import Flag, Pad, Pitch, Runner, Target
from tests.web.test_client import as_on_the_web, node  # noqa: F401
from tests.web.test_mispredictions import Coin, dig
from tests.web.test_pauses import shoot
from tests.web.test_timelines import film, lives, play, press, strides

# ruff: noqa: F811

LINK, DOWN = tw.Network(latency_ms=75), tw.Network(latency_ms=75, loss=1.0)
BOLT = "client.world.drawn('Bolt')[0]?.x ?? null"


class Collector(tw.Actor):
    x: float = tw.field(step=0.01, smooth=True, predicted=True)

    def simulate(self, controls: Pad, dt: float) -> None:
        self.x += controls.run * dt
        if self.x > 5:
            self.world.despawn_many(self.world.all(Flag))


class Course(Pitch, actors=[Collector]):
    def on_join(self, player):
        self.world.spawn(Collector(), owner=player)


@pytest.mark.parametrize(("after_s", "gap_s"), [(0, 0.1), (0, 0.4), (0.07, 1.5)])
def test_a_shot_around_a_dropout_flies_once(node, after_s, gap_s):
    sim, page, world = play(node, LINK)
    world.spawn(Target(x=4))
    sim.run(seconds=1)
    xs = film(page, BOLT)
    page("client.controls = { throw: true }")
    sim.run(seconds=after_s)
    sim.network = DOWN
    sim.run(seconds=gap_s)
    sim.network = LINK
    sim.run(seconds=3)
    assert lives(page, "Bolt") == ["spawned", "despawned"] and min(strides(xs)) >= 0


def test_a_shot_does_not_glide_across_its_shooters_teleport(node):
    sim, page, world = play(node, LINK)
    xs, runner = film(page, BOLT), world.one(Runner)
    runner.x = 100
    runner.net.teleport()
    press(page, "throw: true")
    sim.run(seconds=1)
    assert xs[-1] > 100 and not [x for x in xs if x is not None and 5 < x < 99.9]


def test_a_drawn_change_shows_once_around_a_pause(node):
    sim, page, world = play(node, LINK)
    page("client.onChange('Runner', 'ammo', (me, old) => log.push([old, me.ammo]), { drawn: true }); null")
    world.paused = True
    press(page, "throw: true")
    sim.run(seconds=1)
    world.paused = False
    sim.run(seconds=1)
    assert page("log") == [[100, 99]]


def test_a_page_can_tell_an_end_from_going_away(node):
    sim, page, world = play(node, LINK)
    ending, hidden, _ = world.spawn_many([Target(x=1), Target(x=2), Target(x=3)])
    sim.run(seconds=1)
    page("client.on('despawned', (it, ended) => it.$type === 'Target' && log.push([it.x, ended]), { drawn: true }); 0")
    world.hide(hidden, world.players[0])
    world.despawn(ending)
    sim.run(seconds=1)
    sim.game.change_map("next")
    sim.run(seconds=1)
    assert sorted(page("log")) == [[1, True], [2, False], [3, False]]


@pytest.mark.parametrize(("further", "endings"), [(4, [True]), (8, [True, False]), (24, [True, True])])
def test_an_end_that_a_correction_only_puts_off_is_not_a_second_impact(node, further, endings):
    sim, page, arrow = shoot(node)
    page.run_until("log.length")
    arrow.goal += further
    sim.run(seconds=3)
    assert [ended for _, ended in page("log")] == endings and not page("client.world.drawn('Arrow').length")


def test_an_end_that_is_taken_back_and_then_comes_from_the_server_is_not_a_second_impact(node):
    sim, page, arrow = shoot(node)
    page.run_until("log.length")
    arrow.goal = 100
    page.run_until("client.world.drawn('Arrow').length")
    sim.server.world.despawn(arrow)
    sim.run(seconds=1)
    assert [ended for _, ended in page("log")] == [True, False]


def test_a_pickup_that_the_server_makes_a_little_later_does_not_come_back(node):
    rules = """client.predict("Collector", (me, { run }, dt) => {
      me.x += run * dt;
      for (const flag of client.world.all("Flag")) if (me.x > 5) client.world.despawn(flag);
    })"""
    sim, page, world = play(node, LINK, rules, game=Course)
    flag = world.spawn(Flag())
    page.run_until("client.world.drawn('Flag').length")
    page("client.controls = { run: 6 }")
    page.run_until("!client.world.drawn('Flag').length")
    world.one(Collector).x -= 1.2
    counts = film(page, "client.world.all('Flag').length + client.world.drawn('Flag').length")
    sim.run(seconds=1)
    assert not any(counts) and not flag.alive and lives(page, "Flag") == ["spawned", "despawned"]


def test_a_pickup_that_is_refused_and_then_granted_ends_once(node):
    sim, page, world = dig(node)
    coin = world.spawn(Coin(x=5, is_fake=True))
    sim.run(seconds=1)
    page("client.on('despawned', (_, ended) => log.push(ended), { drawn: true }); null")
    press(page, "shoot: true")
    page.run_until("client.world.all('Coin').length")
    coin.is_fake = False
    press(page, "shoot: true")
    sim.run(seconds=1)
    assert page("log") == [True, False] and not coin.alive


def test_a_shot_as_the_pawn_is_replaced_is_one_bolt(node):
    sim, page, world = play(node, LINK)
    xs = film(page, "client.world.drawn('Bolt').map((bolt) => bolt.x)")
    world.despawn(world.one(Runner))
    world.spawn(Runner(x=100), owner=world.players[0])
    press(page, "throw: true")
    sim.run(seconds=1)
    assert max(map(len, xs)) == 1 and xs[-1][0] > 100 and lives(page, "Bolt") == ["spawned"]
    assert not [x for frame in xs for x in frame if 5 < x < 99.9]
