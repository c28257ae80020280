"""`world.rewind` puts walkers where the shooter saw them."""

import pytest

import tickwire as tw
from tests.motion.realm import Duo, Hero, Realm
from tickwire.motion import Corrected, Function


class Rifle(tw.Actor):
    @tw.rpc.server
    def shoot(self, target: Hero, aim: tw.Vec2) -> None:
        present = target.position
        with self.world.rewind(self.owner):
            self.world.game.misses.append(target.position.distance_to(aim))
            self.world.game.on_hit(target)
        self.world.game.moved.append(target.position != present)


class Range(Realm, actors=[Rifle]):
    def on_start(self):
        super().on_start()
        self.misses, self.moved, self.on_hit = [], [], lambda target: None

    def on_join(self, player):
        super().on_join(player)
        self.world.spawn(Rifle(), owner=player)


def shoot(client, hero):
    copy = client.world.get(hero.id)
    client.world.mine(Rifle).shoot(copy, copy.position)


@pytest.mark.parametrize("latency_ms", [0, 60, 150])
@pytest.mark.parametrize("owned", [False, True])
def test_shot_at_a_walker_that_starts_turns_and_stops_is_judged_where_it_was_drawn(latency_ms, owned):
    sim = Duo(tw.Network(latency_ms=latency_ms), Range)
    hero = sim.hero if owned else sim.spawn()
    for direction in [(1, 0), (0, 1), (-1, -1), (0, 0)]:
        sim.pilot.steer(direction) if owned else hero.walk_to(hero.position + tw.Vec2(direction) * 900)
        for _ in range(7):
            sim.run(0.1)
            shoot(sim.bob, hero)
    sim.rest()
    # History is by tick, so a corner is cut by part of a tick's 17 cm.
    assert len(sim.game.misses) == 28
    assert max(sim.game.misses) < 10
    assert not any(sim.game.moved)
    assert sim.events(sim.bob, Corrected) == []


@pytest.mark.parametrize("upset", ["teleport", "correct"])
def test_shot_finds_a_walker_as_it_was_drawn_around_a_teleport_or_a_push(upset):
    sim = Duo(tw.Network(latency_ms=100), Range)
    hero = sim.spawn()
    getattr(hero, upset)((140, 0))
    for _ in range(20):
        shoot(sim.bob, hero)
        sim.run(ticks=1)
    sim.rest()
    assert max(sim.game.misses) < 10


def test_shooters_own_walker_is_where_they_had_it():
    sim = Duo(tw.Network(latency_ms=100), Range)
    sim.pilot.steer((1, 0))
    for _ in range(10):
        sim.run(0.13)
        shoot(sim.ada, sim.hero)
    sim.run(0.5)
    assert max(sim.game.misses) < 20


@pytest.mark.parametrize(
    ("on_hit", "x"),
    [
        (lambda target: setattr(target, "position", (-70, 0)), -70),
        (lambda target: target.teleport((-70, 0)), -70),
        (lambda target: target.die(), pytest.approx(550, abs=20)),
    ],
)
def test_what_is_done_to_a_rewound_walker_stays_and_starts_from_the_present(on_hit, x):
    sim = Duo(tw.Network(latency_ms=100), Range)
    hero, sim.game.on_hit = sim.spawn(), on_hit
    hero.walk_to((5000, 0))
    sim.run(1)
    shoot(sim.bob, hero)
    sim.rest()
    assert hero.position.x == x


def test_rewind_inside_a_rewind_leaves_the_walk_alone():
    sim = Duo(tw.Network(latency_ms=100), Range)
    hero = sim.spawn()

    def rewind_again(target):
        with sim.server.world.rewind(sim.player(sim.ada)):
            pass

    sim.game.on_hit = rewind_again
    hero.walk_to((1000, 0))
    sim.run(1)
    shoot(sim.bob, hero)
    sim.rest()
    assert (hero.position, sim.game.moved) == ((1000, 0), [False])


def test_shot_whose_word_of_the_picture_is_lost_is_judged_as_the_last_was():
    sim = Duo(tw.Network(latency_ms=100), Range)
    hero = sim.spawn()
    hero.walk_to((5000, 0))
    sim.run(3)
    shoot(sim.bob, hero)
    sim.run(1)
    shoot(sim.bob, hero)
    sim.bob.service(tw.Prediction)._glance = None
    sim.run(1)
    assert sim.game.misses == pytest.approx([0, 0], abs=20)


class Archer(Hero):
    def on_played(self, played):
        if self.world.is_server:
            with self.world.rewind(self.owner):
                self.played.append([hero.position.x for hero in self.world.all(Hero)])


class Butts(Realm, actors=[Archer]):
    pass


def test_action_that_waited_for_its_turn_is_judged_as_its_player_saw_it():
    sim = Duo(tw.Network(latency_ms=80), Butts)
    archer, seen = sim.spawn(owner=sim.bob, cls=Archer), []
    pilot = sim.bob.world.get(archer.id).pilot
    sim.pilot.steer((1, 0))
    for direction in [None, (1, 0), (1, 0), (-1, 0)]:
        pilot.steer(direction)
        sim.run(1.03)
        assert pilot.act(Function.ATTACK)
        sim.run(1 / 60)  # The report goes with this frame.
        seen.append([hero.position.x for hero in sim.bob.world.all(Hero)])
    sim.run(1)
    assert archer.played == [pytest.approx(places, abs=3) for places in seen]
