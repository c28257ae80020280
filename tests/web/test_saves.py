"""The browser client in a pause, and through a restart from a save."""

import pytest

import tickwire as tw
from tests.web.node import Page, Thrown
from tests.web.test_client import BAD, as_on_the_web, node, simulation  # noqa: F401
from tests.web.zoo import WALK, Walker, Zoo, plain

# ruff: noqa: F811

ME = "client.world.mine('Walker')"
QUICK = tw.Limits(timeout_s=1.5)


class Park(Zoo):
    """It keeps no logins, which cannot be saved."""

    def on_login(self, login): ...


def walking(node, sim):
    page = Page(node, sim, before=f"client.predict('Walker', (...all) => (log.push(0), ({WALK})(...all)))")
    page("client.controls = { push: { x: 1, y: 0 }, gear: 3 }")
    sim.run(seconds=1)
    return page


def assert_comes_to_rest_in_step(page):
    page("client.controls = null")
    page.sim.run(seconds=1)
    assert page(f"[{ME}.position, errors, client.reason]") == [plain(page.player.viewpoint.position), [], None]


def test_a_pause_stops_the_tick_prediction_and_presses_but_not_calls(node):
    sim = simulation(tw.Network(latency_ms=50))
    page, world = walking(node, sim), sim.server.world
    walker, world.paused = world.one(Walker), True
    sim.run(seconds=0.5)
    page(f"log.length = 0; client.controls = {{ ...client.controls, jump: true }}; {ME}.note(1)")
    sim.run(seconds=1)
    shown = page(f"[client.world.paused, client.world.tick, log, {ME}.position, {ME}.notes]")
    assert shown == [True, world.tick, [], plain(walker.position), [1]]

    world.paused, stood_at = False, walker.position.x
    page.run_until("!client.world.paused")
    assert page("log.length") < 8, "it replayed ticks of the pause"
    sim.run(seconds=1)
    assert 0 < page("client.world.tick") - world.tick < 6
    assert walker.position.x > stood_at + 2 and walker.jumps == 0
    assert_comes_to_rest_in_step(page)


def test_a_page_can_join_a_paused_game(node):
    sim = simulation()
    sim.run(ticks=5)
    sim.server.world.paused = True
    sim.run(ticks=5)
    assert Page(node, sim)("[client.world.paused, client.world.tick]") == [True, 5]


@pytest.mark.parametrize("network", [None, BAD])
def test_a_page_rides_through_two_restarts(node, network):
    sim = simulation(network, game=Park, limits=QUICK)
    page = Page(node, sim, name="", before=f"client.predict('Walker', {WALK})")  # Only its ticket says who it is.
    page("client.controls = { push: { x: 1, y: 0 }, gear: 3, jump: true }")
    sim.run(seconds=1)
    id, save, saved_x = page.player.id, sim.server.save(), page.player.viewpoint.position.x
    for _ in range(2):
        page(f"{ME}.note(1)")
        sim.run(seconds=2)
        jumps = page.player.viewpoint.jumps
        sim.restart(save)
        page(f"globalThis.old = {ME}; events.length = 0; void old.halve(2).catch((error) => log.push(error))")
        page.run_until("events.some(([name]) => name === 'joined')")
        names = [event[0] for event in page("events") if event[0] != "mapLoaded"]
        assert names == ["reconnecting", "resumed", "despawned", "playerLeft", "playerJoined", "spawned", "joined"]
        assert page.events("resumed") == [["resumed", True]]
        assert page("log.splice(0)") == ["RequestFailed: the server restarted from a save"]
        assert page(f"[client.player.id, old.alive, {ME}.notes]") == [id, False, []]
        with pytest.raises(Thrown, match="get it from the world again"):
            page("old.note(2)")
        sim.run(seconds=1)
        walker = sim.server.world.one(Walker)
        assert walker.position.x > saved_x + 1 and walker.jumps == jumps
        assert 0 < page("client.world.tick") - sim.server.world.tick < 12
    assert_comes_to_rest_in_step(page)


def test_a_page_that_joined_after_the_save_is_a_new_player(node):
    sim = simulation(game=Park, limits=QUICK)
    save = sim.server.save()
    page = walking(node, sim)
    sim.server.close(restarting=True)
    sim.restart(save)
    page.run_until("events.filter(([name]) => name === 'joined').length === 2")
    assert [player.name for player in sim.server.players] == ["web"]
    assert_comes_to_rest_in_step(page)


def test_the_delay_follows_the_link_while_no_update_comes(node):
    sim = simulation(tw.Network(latency_ms=200))
    page = walking(node, sim)
    page("client.controls = null")
    sim.run(seconds=1)
    assert page("client.stats.delayMs") > 200
    sim.network = tw.Network()
    sim.run(seconds=6)
    assert page("client.stats.delayMs") < 150
