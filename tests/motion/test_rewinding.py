"""`world.rewind` puts walkers where the shooter saw them."""

import struct

import pytest

import tickwire as tw
from tests.motion.realm import Duo, Hero, Realm
from tickwire.motion import Corrected, Function, Motion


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
        if self.world.is_server and played.motion == Motion.ATTACK:
            with self.world.rewind(self.owner):
                self.played.append([hero.position.x for hero in self.world.all(Hero)])


class Butts(Range, actors=[Archer]):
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


class Duel(Duo):
    """Bob has an archer."""

    def __init__(self, network, **options):
        super().__init__(network, Butts, **options)
        self.archer, self.seen_by_bob = self.spawn(owner=self.bob, cls=Archer), []
        self.bow = self.bob.world.get(self.archer.id)

    def swing(self):
        assert self.bow.pilot.act(Function.ATTACK)
        self.run(1 / 60)  # The report goes with this frame.
        self.seen_by_bob.append([hero.position.x for hero in self.bob.world.all(Hero)])

    def assert_judged_as_seen(self):
        self.run(2)
        assert self.archer.played == [pytest.approx(places, abs=3) for places in self.seen_by_bob]


@pytest.mark.parametrize("seed", range(2))
def test_action_on_a_lossy_link_is_judged_as_its_player_saw_it(seed):
    sim = Duel(tw.Network.named("bad"), seed=seed)
    monster = sim.spawn()
    for leg in range(20):
        sim.pilot.steer(((-1) ** leg, 0))
        monster.walk_to((700 * (leg % 2), 0))
        for _ in range(3):
            sim.run(0.23)
            sim.swing()
    sim.run(2)
    pairs = zip(sim.archer.played, sim.seen_by_bob, strict=True)
    # News that is lost several times over puts the picture further off than `max_rewind_s` allows for.
    assert sum(judged != pytest.approx(seen, abs=3) for judged, seen in pairs) <= 0.05 * 60


def test_target_whose_turn_the_player_had_not_heard_of_is_hit_where_it_never_was():
    sim = Duel(tw.Network(latency_ms=30))
    monster = sim.spawn()
    monster.walk_to((5000, 0))
    sim.run(1)
    monster.walk_to((0, 0))
    sim.cut_off(sim.bob, 0.35)
    sim.swing()
    sim.assert_judged_as_seen()
    assert sim.archer.played[0][1] > 600


def test_actions_that_arrive_together_each_keep_their_own_aim():
    sim = Duel(tw.Network(latency_ms=30))
    sim.spawn().walk_to((5000, 0))
    sim.run(1)
    sim.bob.network = tw.Network(loss=1)
    for _ in range(3):
        sim.swing()
        sim.run(0.08)
    sim.bob.network = None
    sim.assert_judged_as_seen()


@pytest.mark.parametrize(
    ("lag_ms", "claim", "x"),
    [
        (100, (800, 0), 800),  # A viewer with late news could have drawn it there.
        (100, (800, 60), 930),
        (100, (1200, 0), 930),
        (100, (150, 0), 930),
        (900, (800, 0), 750),
    ],
)
def test_made_up_aim_is_believed_only_along_the_targets_recent_way(lag_ms, claim, x):
    sim = Duel(tw.Network(latency_ms=30))
    monster = sim.spawn()
    monster.walk_to((5000, 0))
    sim.run(2 - 0.03)
    aim = struct.pack("<HIhhIhh", lag_ms, monster.id, *claim, sim.archer.id, 90, 0)
    time_ms = int(sim.bob.server_time_s * 1000)
    sim.bow._motion_report(0, Function.ATTACK, 0, 0.0, tw.Vec2(), time_ms, None, tw.Vec2(), False, aim)
    sim.run(1)
    assert sim.archer.played == [[0, pytest.approx(x, abs=30), 0]]


@pytest.mark.parametrize("aim", [b"x", bytes(2 + 8 * 25)])
def test_malformed_aim_closes_only_its_sender(aim):
    sim = Duel(tw.Network())
    sim.bow._motion_report(0, Function.ATTACK, 0, 0.0, tw.Vec2(), 0, None, tw.Vec2(), False, aim)
    sim.run(1)
    assert (sim.ada.connected, sim.bob.connected) == (True, False)


@pytest.mark.parametrize("way", ["standing", "running", "controller"])
def test_player_who_was_pushed_acts_from_where_they_drew_themselves(way):
    sim = Duel(tw.Network(latency_ms=50))
    if way == "controller":
        sim.bow.pilot.move((0, 0), 0, moving=False)
    sim.bow.pilot.steer((1, 0) if way == "running" else None)
    sim.run(0.5)
    sim.archer.correct(sim.archer.position - tw.Vec2(140, 0))
    for _ in range(7):
        sim.swing()
        shoot(sim.bob, sim.archer)
        sim.run(0.2)
    sim.assert_judged_as_seen()
    # The first call crossed the push.
    assert max(sim.game.misses[1:]) < 20


def test_push_excuses_no_claim_to_have_stood_elsewhere():
    sim = Duel(tw.Network())
    sim.archer.correct((-140, 0))
    aim, time_ms = struct.pack("<HIhh", 0, sim.archer.id, -300, 0), int(sim.bob.server_time_s * 1000)
    sim.bow._motion_easing(1, tw.Vec2(-300, 0))
    sim.bow._motion_report(1, Function.ATTACK, 0, 0.0, tw.Vec2(-140, 0), time_ms, None, tw.Vec2(), False, aim)
    sim.run(1)
    assert -140 <= sim.archer.played[0][1] <= 0
