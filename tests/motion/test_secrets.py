"""Nothing that motion sends names an actor, or a place of an actor, that the client may not see."""

import pytest

from tests.motion.kit import BOW
from tests.motion.realm import Duo, Hero
from tickwire.motion import Function, Played, Started, wire


def partners(sim, client):
    """As a client that reads the bytes for itself would find them, and as an honest one does."""
    walkers = client.world.all(Hero)
    read = [wire.decode_snapshot(0, hero.motion_snapshot, None).activity for hero in walkers if hero.motion_snapshot]
    commands = [each.command for each in read + sim.events(client, Started) + sim.events(client, Played)]
    return {command.partner for command in commands if command and command.function == Function.EMOTION}


@pytest.mark.parametrize("by_player", [False, True])
def test_partner_of_an_emotion_is_named_only_to_those_who_see_it(by_player):
    sim = Duo()
    spy, world = sim.spawn(), sim.server.world
    world.hide(spy, sim.player(sim.bob))
    if by_player:
        sim.pilot.act(Function.EMOTION, BOW, partner=spy.id)
    else:
        sim.spawn().command(Function.EMOTION, BOW, partner=spy)
    sim.run(0.5)
    assert (spy.id in partners(sim, sim.ada), partners(sim, sim.bob)) == (True, {None})


@pytest.mark.parametrize(("x", "is_seen"), [(100, True), (90_000, False)])
def test_late_viewer_learns_the_partner_only_if_it_sees_it(x, is_seen):
    sim = Duo()
    other = sim.server.world.spawn(Hero(position=(x, 0)))
    sim.spawn().command(Function.EMOTION, BOW, partner=other)
    late = sim.connect("late")
    sim.run(0.3)
    assert partners(sim, late) == ({None, other.id} if is_seen else {None})


def test_walker_that_comes_into_view_does_not_tell_where_it_set_out():
    def snapshot(start_x, wait_s):
        sim = Duo()
        hero = sim.server.world.spawn(Hero(position=(start_x, 0)))
        sim.run(wait_s)
        hero.walk_to((19_000, 0))
        sim.run(until=lambda: sim.bob.world.get(hero.id))
        known = wire.decode_snapshot(0, sim.bob.world.get(hero.id).motion_snapshot, None)
        return known.position, known.time_ms, known.activity.command.origin, known.activity.command.time_ms

    # One sets out from 5 m further, and a second earlier.
    assert snapshot(21_500, 0) == snapshot(21_000, 1)


def test_teleport_out_of_view_does_not_tell_where_to():
    sim = Duo()
    hero = sim.spawn()
    copy = sim.bob.world.get(hero.id)
    hero.teleport((90_000, 0))
    sim.run(2)
    assert (copy.alive, copy.position, copy.character.position) == (False, (0, 0), (0, 0))


@pytest.mark.parametrize(
    "deed",
    [
        lambda hero: hero.walk_to((91_000, 0)),
        lambda hero: hero.command(Function.ATTACK),
        lambda hero: hero.command(Function.ATTACK, target=(91_000, 0)),
        lambda hero: (hero.walk_to((91_000, 0)), hero.change(speed=50)),
        lambda hero: hero.teleport((80_000, 0)),
        Hero.knock_down,
        Hero.die,
    ],
)
def test_teleport_into_view_does_not_tell_where_from(monkeypatch, deed):
    sim, heard, decode = Duo(), [], wire.decode_news
    hero = sim.server.world.spawn(Hero(position=(90_000, 0)))
    sim.run(0.5)
    monkeypatch.setattr(wire, "decode_news", lambda *arguments: heard.append(decode(*arguments)) or heard[-1])
    deed(hero)
    hero.teleport((0, 0))
    sim.rest()
    parts = [getattr(news, "walk", news) for _, _, news in heard]
    assert {getattr(part, name, None) for part in parts for name in ("position", "origin", "target")} == {None, (0, 0)}


def test_walker_that_on_tick_puts_in_view_is_never_known_at_its_old_place():
    sim = Duo()
    hero = sim.server.world.spawn(Hero())
    hero.teleport((90_000, 0))
    sim.run(0.5)
    sim.game.chores.append(lambda: setattr(hero, "position", (70, 0)))
    sim.run(until=lambda: sim.bob.world.get(hero.id))
    copy = sim.bob.world.get(hero.id)
    assert copy.position == wire.decode_snapshot(0, copy.motion_snapshot, None).position == (70, 0)


@pytest.mark.parametrize(("function", "duration_ms"), [(Function.MOVE, 0), (Function.WAIT, 6000)])
def test_nor_does_a_move_or_a_timed_walk_tell_where_it_set_out(function, duration_ms):
    sim = Duo()
    hero = sim.server.world.spawn(Hero(position=(22_000, 0)))
    hero.command(function, target=(19_000, 0), duration_ms=duration_ms)
    sim.run(until=lambda: sim.bob.world.get(hero.id))
    known = wire.decode_snapshot(0, sim.bob.world.get(hero.id).motion_snapshot, None)
    assert (known.position, known.activity.command.origin) == (pytest.approx((20_000, 0), abs=20), None)
    sim.rest()
