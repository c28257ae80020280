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


def test_teleport_into_view_does_not_tell_where_from(monkeypatch):
    sim, heard, decode = Duo(), [], wire.decode_news
    hero = sim.server.world.spawn(Hero(position=(90_000, 0)))
    sim.run(0.5)
    monkeypatch.setattr(wire, "decode_news", lambda *arguments: heard.append(decode(*arguments)) or heard[-1])
    hero.walk_to((91_000, 0))
    hero.teleport((0, 0))
    sim.rest()
    assert [getattr(news, "position", None) for _, _, news in heard] == [(0, 0)] * 2
