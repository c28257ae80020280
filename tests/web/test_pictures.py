"""What the browser client shows at the end of a life, at a stop, after a wrong guess and across a pause."""

import pytest

import tickwire as tw
from tests.web.pitch import Flag, Lift, LoosePitch, Pitch, Runner, Target
from tests.web.test_client import SLOW, as_on_the_web, node  # noqa: F401
from tests.web.test_mispredictions import Coin, Mine
from tests.web.test_timelines import CLEAN, film, lives, play, press, strides

# ruff: noqa: F811


@pytest.mark.parametrize("ticks", [0, 30])
@pytest.mark.parametrize(("cls", "field"), [(Flag, "colour"), (Lift, "crates")])
def test_despawned_finds_the_last_values_however_short_the_life(node, cls, field, ticks):
    sim, page, world = play(node, SLOW)
    page(f"globalThis.ends = []; client.on('despawned', (actor) => ends.push(actor.{field})); null")
    actor = world.spawn(cls())
    sim.run(ticks=ticks)
    setattr(actor, field, 9)
    world.despawn(actor)
    sim.run(seconds=2)
    assert lives(page, cls.__name__) == ["spawned", "despawned"] and page("ends") == [9]


@pytest.mark.parametrize("speed_after", [0, 6])
def test_an_actor_whose_updates_are_lost_neither_passes_its_stop_nor_jumps(node, speed_after):
    sim, page, world = play(node)
    target = world.spawn(Target(speed=6))
    sim.run(seconds=1)
    drawn, sim.network = film(page, "client.world.drawn('Target')[0].x"), tw.Network(latency_ms=60, loss=1.0)
    sim.run(ticks=3)
    target.speed = speed_after
    sim.run(ticks=3)
    sim.network = CLEAN
    sim.run(seconds=2)
    assert max(drawn) <= target.x + 0.006 and 0 <= min(strides(drawn)) <= max(strides(drawn)) < 3 * 6 / sim.frame_rate


def test_a_pickup_that_changes_nothing_else_comes_back_after_a_round_trip(node):
    rules = "client.predict('Miner', (_, keys) => keys.shoot && client.world.despawn(client.world.one('Coin')))"
    sim, page, world = play(node, rules=rules, game=Mine)
    world.spawn(Coin(x=9, is_fake=True))
    sim.run(seconds=1)
    press(page, "shoot: true")
    assert page("client.world.all('Coin').length") == 0
    began = sim.now
    page.run_until("client.world.drawn('Coin').length && client.world.all('Coin').length")
    assert 0.12 <= sim.now - began <= 0.12 + 3 / 30


@pytest.mark.parametrize("game", [Pitch, LoosePitch])
@pytest.mark.parametrize("ticks", [2, 30])
@pytest.mark.parametrize("shot_at", [-2, 0, 1])
def test_a_shot_near_a_pause_is_fired_once_and_drawn_once(node, shot_at, ticks, game):
    sim, page, world = play(node, game=game)
    drawn = film(page, "client.world.drawn('Bolt')[0]?.x ?? null")
    for tick in range(-2, ticks + 90):
        world.paused = 0 <= tick < ticks
        if tick == shot_at:
            page("client.controls = { throw: true }")
        sim.run(ticks=1)
    assert world.one(Runner).ammo == 99 and lives(page, "Bolt") == ["spawned", "despawned"]
    assert max(map(abs, strides(drawn))) < 3 * 12 / sim.frame_rate


def test_an_actor_whose_start_is_lost_does_not_jump(node):
    sim, page, world = play(node)
    target = world.spawn(Target(speed=0))
    sim.run(seconds=1)
    drawn, sim.network = film(page, "client.world.drawn('Target')[0].x"), tw.Network(latency_ms=60, loss=1.0)
    target.speed = 6
    sim.run(ticks=6)
    sim.network = CLEAN
    sim.run(seconds=2)
    assert 0 <= min(strides(drawn)) <= max(strides(drawn)) < 3 * 6 / sim.frame_rate


@pytest.mark.parametrize("update_rate", [None, 5])
def test_what_goes_with_the_map_has_its_drawn_despawn_as_soon_as_that_arrives(node, update_rate):
    sim, page, world = play(node, tw.Network(), map="cave")
    world.spawn(Target(speed=6)).net.update_rate = update_rate
    sim.run(seconds=1)
    page("globalThis.ends = [0, 0]; client.on('despawned', () => ends[0]++); null")
    page("client.on('despawned', () => ends[1]++, { drawn: true }); null")
    frames = film(page, "[...ends]")
    sim.game.change_map("sky")
    sim.run(seconds=1)
    assert frames[-1] == [2, 2] and all(arrived == drawn for arrived, drawn in frames)
