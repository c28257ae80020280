"""A page rides through the start and the end of a pause as a Python client does."""

import itertools

import pytest

import tickwire as tw
from tests.web.node import Page
from tests.web.pitch import Pitch, Runner
from tests.web.test_client import as_on_the_web, node, simulation  # noqa: F401
from tests.web.test_matches import match_of
from tests.web.test_saves import QUICK, Park
from tests.web.test_timelines import film, play, strides
from tickwire.testing import Simulation

# ruff: noqa: F811

LINK = tw.Network(latency_ms=75)


def test_word_of_a_pause_that_is_overtaken_by_that_of_its_end_is_ignored(node):
    sim, page, world = play(node, LINK)
    frames = film(page, "client.world.paused")
    sim.network, world.paused = tw.Network(latency_ms=250), True
    sim.run(ticks=1)
    sim.network = LINK
    sim.run(ticks=2)
    world.paused = False
    sim.run(seconds=1)
    assert [paused for paused, _ in itertools.groupby(frames)] == [False, True, False]


def test_a_pause_is_heard_after_a_restore_has_set_the_ticks_back(node):
    sim = simulation(game=Park, limits=QUICK)
    page = Page(node, sim)
    save = sim.server.save()
    sim.run(seconds=6)
    sim.server.world.paused = True
    page.run_until("client.world.paused")
    sim.restart(save)
    page.run_until("events.filter(([name]) => name === 'joined').length === 2")
    for paused in False, True, False:
        sim.server.world.paused = paused
        sim.run(seconds=0.3)
        assert page("client.world.paused") is paused


def test_a_pause_is_heard_after_a_move_to_a_younger_match(node):
    sim = Simulation(Park, frame_rate=60)
    page = Page(node, sim)
    old = match_of(page)
    sim.run(seconds=5)
    old.world.paused = True
    page.run_until("client.world.paused")
    new = old.move(old.players, tw.NewMatch())
    page.run_until("events.filter(([name]) => name === 'joined').length === 2")
    for paused in False, True, False:
        new.world.paused = paused
        sim.run(seconds=0.3)
        assert page("client.world.paused") is paused


def resume_into_loss(sim, lost_ticks):
    sim.server.world.paused = True
    sim.run(seconds=1)
    sim.server.world.paused, sim.network = False, tw.Network(latency_ms=75, loss=1)
    sim.run(ticks=lost_ticks)
    sim.network = LINK


@pytest.mark.parametrize("lost_ticks", [1, 2, 4])
def test_a_walk_goes_on_although_the_end_of_a_pause_is_heard_late(node, lost_ticks):
    sim, page, world = play(node, LINK)
    page("client.controls = { run: 6 }")
    sim.run(seconds=1)
    runner = world.one(Runner)
    x, tick = runner.x, world.tick
    resume_into_loss(sim, lost_ticks)
    page.run_until("!client.world.paused")
    sim.run(ticks=1)
    before = page("client.stats.corrections")
    sim.run(seconds=1)
    assert runner.x - x == pytest.approx((world.tick - tick) * 6 / 30) and page("client.stats.corrections") == before


class Twitchy(Pitch, services=[tw.Prediction(repeat_s=0.04)]):
    pass


def test_a_page_repeats_an_input_after_a_pause_for_as_long_as_its_server_does(node):
    sim, page, _ = play(node, LINK, game=Twitchy)
    page("client.controls = { run: 6 }")
    sim.run(seconds=1)
    resume_into_loss(sim, 4)
    page.run_until("!client.world.paused")
    sim.run(ticks=1)
    before = page("client.stats.corrections")
    sim.run(seconds=1)
    assert page("client.stats.corrections") == before


def test_a_press_in_the_last_input_before_a_pause_is_not_repeated_after_it(node):
    sim, page, world = play(node, LINK)
    sim.each_frame.append(lambda: page("if (!log.length) client.controls = { throw: true }; null"))
    ammo = film(page, "if (client.world.paused) log.push(0); client.world.mine('Runner').ammo")
    resume_into_loss(sim, 4)
    sim.run(seconds=1)
    assert min(ammo) == ammo[-1] == world.one(Runner).ammo < 100


class Arrow(tw.Actor):
    x: float = tw.field(step=0.01, smooth=True, predicted=True)
    goal: float = tw.field(default=9.9, predicted=True)

    def step(self, dt):
        self.x += 12 * dt
        if self.x > self.goal:
            self.world.despawn(self)


class Range(Pitch, actors=[Arrow]):
    def on_join(self, player): ...


def shoot(node):
    """The page's `log` has where each end of the arrow was drawn, and its `ended`."""
    rules = """
    client.predict("Arrow", { step: (it, dt) => (it.x += 12 * dt) > it.goal && client.world.despawn(it) });
    client.on("despawned", (it, ended) => log.push([it.smoothed.x, ended]), { drawn: true });
    """
    sim, page, world = play(node, LINK, rules, game=Range)
    return sim, page, world.spawn(Arrow(x=-10))


@pytest.mark.parametrize("lost_ticks", [0, 3])
@pytest.mark.parametrize("paused_at", [5, 6, 6.5, 7])
def test_what_ends_soon_after_a_pause_is_drawn_all_the_way_there(node, paused_at, lost_ticks):
    sim, page, arrow = shoot(node)
    sim.run(until=lambda: arrow.x > paused_at)
    frames = film(page, "client.world.drawn('Arrow')[0]?.x ?? null")
    resume_into_loss(sim, lost_ticks)
    del frames[:-1]
    sim.run(seconds=1)
    assert page("log") == [[pytest.approx(10), True]]
    assert all(0 <= stride < 4 * 12 / 60 for stride in strides([x for x in frames if x is not None] + [10]))


@pytest.mark.parametrize("further", [1.6, 50])
@pytest.mark.parametrize("paused_at", [6.5, 7, 7.5])
def test_an_end_that_is_taken_back_while_its_picture_catches_up_leaves_no_jump(node, paused_at, further):
    sim, page, arrow = shoot(node)
    arrow.goal, world = 50, sim.server.world
    sim.run(until=lambda: arrow.x > paused_at)
    world.paused = True
    sim.run(seconds=0.5)
    arrow.goal = 9.9
    sim.run(seconds=0.5)
    frames, world.paused = film(page, "client.world.drawn('Arrow')[0]?.x ?? null"), False
    sim.run(ticks=2)
    arrow.goal += further
    sim.run(seconds=1)
    xs, impacts = [x for x in frames if x is not None], [ended for _, ended in page("log")]
    assert impacts == ([True] if further < 50 else []) and xs[-1] > 10.2
    assert all(0 <= stride < 4 * 12 / 60 for stride in strides(xs))


def test_an_end_that_the_picture_never_reached_is_not_drawn_and_the_true_one_is_the_impact(node):
    sim, page, arrow = shoot(node)
    arrow.goal, world = 50, sim.server.world
    sim.run(until=lambda: arrow.x > 7)
    page("client.on('spawned', () => log.push([0, 'back']), { drawn: true }); null")
    world.paused = True
    sim.run(seconds=0.5)
    arrow.goal = 9.9
    sim.run(seconds=0.5)
    world.paused = False
    sim.run(ticks=2)
    arrow.goal = 50
    sim.run(seconds=0.5)
    assert page("log") == []
    world.despawn(arrow)
    sim.run(seconds=1)
    assert [ended for _, ended in page("log")] == [True]
