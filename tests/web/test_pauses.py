"""A page rides through the start and the end of a pause as a Python client does."""

import itertools

import tickwire as tw
from tests.web.node import Page
from tests.web.test_client import as_on_the_web, node, simulation  # noqa: F401
from tests.web.test_saves import QUICK, Park
from tests.web.test_timelines import film, play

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
