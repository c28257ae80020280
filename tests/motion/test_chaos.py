"""Everything at once, in an order that the seed picks. The oracle knows only the clips' figures and what was ordered.

Three runners go east and never slow down, so any step west is a fault. The rest of the cast does anything.
In the skirmish nothing interrupts an attack, so each one must arrive, and be judged as its player saw it.
"""

import itertools
import math
import os
import random
from collections import defaultdict

import pytest

import tickwire as tw
from tests.motion.kit import BOW, GUARD, STRIKE, hero_clips
from tests.motion.realm import LOSSY, SLOW, Hero, Realm, Scene
from tickwire.motion import Corrected, Function, Motion, Movement, Played, Started, skill
from tickwire.replay import Playback, Recorder

SEEDS = int(os.environ.get("TICKWIRE_FULL_SEEDS", "6"))
ACTS = [(Function.WAIT, 0), (Function.ATTACK, 0), (Function.EMOTION, BOW), skill(STRIKE), skill(GUARD, loops=2)]
LINKS = [tw.Network(), SLOW, LOSSY, *map(tw.Network.named, ["4g", "bad", "awful", "satellite"])]
RUN_CM_S, RIDE_CM_S, HURRY, EASE_S = 500, 800, 1.25, 1.1


class Oracle:
    def __init__(self, sim, runners, secret):
        self.sim, self.runners, self.secret = sim, {runner.id for runner in runners}, secret
        self.top_cm_s = defaultdict(lambda: RUN_CM_S)
        self.frames, self.read, self.eased_at = {}, defaultdict(int), {}
        self.steps = 0
        sim.each_frame.append(self.watch)

    def watch(self):
        for client in self.sim.clients:
            if self.sim.awake(client):
                self.watch_client(client)

    def watch_client(self, client):
        now, jumped = self.sim.now, set()
        events = self.sim.events(client)
        for event in events[self.read[client] :]:
            if isinstance(event, Corrected):
                jumped.add(event.actor)
                if event.eased:
                    self.eased_at[client, event.actor] = now
            elif isinstance(event, Started | Played) and event.command:
                assert event.command.partner != self.secret.id
        self.read[client] = len(events)
        for copy in client.world.all(Hero):
            frame = now, copy.position, copy.character.serial, copy.character.dead, copy.pilot
            (then, was, serial, was_dead, pilot), self.frames[copy] = self.frames.get(copy, frame), frame
            is_easing = now - self.eased_at.get((client, copy.id), -math.inf) < EASE_S + now - then
            if copy.pilot or pilot or serial != copy.character.serial or is_easing:
                continue
            self.steps += copy.position != was
            where = f"{client.player} draws {copy} going from {was} to {copy.position} at {now:.3f} s"
            if copy.id in self.runners:
                assert copy.position.x > was.x - 0.01, where
            if was_dead and copy.character.dead:
                assert copy.position == was, where
            if copy.id not in jumped:
                assert math.dist(was, copy.position) <= self.top_cm_s[copy.id] * HURRY * (now - then) + 2, where


class Storm(Scene):
    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        self.timers, self.asleep_until = [], defaultdict(float)
        super().__init__(seed=seed)
        self.world = self.server.world
        self.cast = [self.spawn((900, 0), owner) for owner in (None, None, self.ada, self.bob)]
        self.runners = [self.spawn((2000, 300 * n), owner) for n, owner in enumerate((None, self.ada, self.bob))]
        self.secret = self.world.spawn(Hero(position=(90_000, 90_000)))
        self.oracle = Oracle(self, self.runners, self.secret)
        self.network = chance.choice(LINKS)
        self.each_frame.append(self.keep_running)

    def awake(self, client):
        return self.asleep_until[client] <= self.now

    def keep_running(self):
        for player in self.server.players:
            player.viewpoint = self.runners[0].position / 2
        if self.runners[0].character.idle:
            self.runners[0].walk_to(self.runners[0].position + tw.Vec2(self.chance.choice([80, 700]), 0))
        for pilot in self.pilots(self.runners):
            pilot.steer((1, 0))
        for timer in [timer for timer in self.timers if timer[0] <= self.now]:
            self.timers.remove(timer)
            timer[1]()

    def pilots(self, heroes):
        copies = (client.world.get(hero.id) for client in self.clients if self.awake(client) for hero in heroes)
        return [copy.pilot for copy in copies if copy and copy.pilot]

    def change_pace(self, hero):
        speed, mounted = self.chance.choice([0, 60, 100, 150]), self.chance.random() < 0.2
        top = self.oracle.top_cm_s
        top[hero.id] = max(top[hero.id], (RIDE_CM_S if mounted else RUN_CM_S) * speed / 100)
        hero.change(speed=speed, mounted=mounted, walking=self.chance.random() < 0.2)

    def spur(self, runner):
        speed = runner.character.traits.speed + 10
        self.oracle.top_cm_s[runner.id] = RUN_CM_S * speed / 100
        runner.change(speed=speed)

    def upset_a_link(self):
        chance, client = self.chance, self.chance.choice(self.clients)
        match chance.randrange(5):
            case 0 if not self.timers:
                client.network = tw.Network(loss=1)
                back_at = self.now + chance.choice([0.5, 2, 7, 12])
                self.timers.append((back_at, lambda: setattr(client, "network", None)))
            case 1 if self.awake(client):
                seconds = chance.choice([0.1, 0.6, 3])
                self.freeze(client, seconds)
                self.asleep_until[client] = self.now + seconds
            case 2 if len(self.clients) < 3:
                self.connect("late", wait=False)
            case 3:
                self.network = chance.choice(LINKS)

    def stir(self):
        chance, world = self.chance, self.world
        hero, player = chance.choice(self.cast), chance.choice(self.server.players)
        near = hero.position + tw.Vec2.from_angle(chance.uniform(0, 7), chance.choice([0, 30, 120, 400]))
        rare = [
            lambda: hero.correct(near),
            lambda: hero.teleport(near),
            hero.knock_down,
            hero.die,
            lambda: self.change_pace(hero),
            lambda: self.spur(chance.choice(self.runners)),
            lambda: setattr(hero, "owner", chance.choice([None, player])),
            lambda: world.hide(hero, player),
            lambda: chance.random() < 0.3 and self.game.change_map(chance.choice(["keep", "meadow"]), keep=world.all()),
            self.upset_a_link,
            self.upset_a_link,
        ]
        if chance.random() < 0.2:
            chance.choice(rare)()
        elif chance.random() < 0.25:
            hero.revive()
            world.reset_visibility(hero, player)
        elif hero.owner is None:
            action, partner = chance.choice([*ACTS, (Function.MOVE, 0)]), chance.choice([self.secret, *self.cast])
            hero.command(*action, target=chance.choice([near, None]), partner=partner)
        else:
            for pilot in self.pilots([hero]):
                if chance.random() < 0.3:
                    pilot.act(*chance.choice(ACTS))
                else:
                    pilot.steer((chance.randint(-1, 1), chance.randint(-1, 1)))

    def heal(self):
        self.run(until=lambda: not self.timers)
        self.network = SLOW
        self.run(until=lambda: all(client.connected and self.awake(client) for client in self.clients))
        for pilot in self.pilots(self.cast):
            pilot.steer(None)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_picture_stays_possible_nobody_is_blamed_and_all_agree_once_the_link_heals(seed):
    sim = Storm(seed)
    for _ in range(300):
        sim.stir()
        sim.run(ticks=sim.chance.choice([0, 0, 1, 6]))
    sim.heal()

    def lag_s():
        views = [[client.world.get(runner.id) for client in sim.clients] for runner in sim.runners]
        places = [[copy.position.x for copy in copies if copy] for copies in views]
        paces = [sim.oracle.top_cm_s[runner.id] for runner in sim.runners]
        return max((max(xs) - min(xs)) / pace for xs, pace in zip(places, paces, strict=True))

    # Two links of 50 ms and their buffers come to a quarter of a second, and a bad spell is remembered for ten.
    sim.run(3)
    sim.run(25, until=lambda: lag_s() < 0.3)
    sim.each_frame.remove(sim.keep_running)
    sim.oracle.runners.clear()
    for pilot in sim.pilots(sim.runners + sim.cast):
        pilot.steer(None)
    for hero in sim.cast:
        hero.change(speed=100, mounted=False)
    sim.rest()
    assert sim.oracle.steps > 1000
    assert [hero.cheats for hero in sim.cast + sim.runners] == [[]] * 7


def depth_cm(x, y):
    """How far inside a pillar, 2 m wide, that stands around the origin."""
    return 100 - max(abs(x), abs(y))


class Fencer(Hero):
    def on_played(self, played):
        if self.world.is_server and played.motion == Motion.ATTACK:
            with self.world.rewind(self.owner):
                self.played.append({hero.id: hero.position for hero in self.world.all(Hero)})


PILLAR = Movement(models={"hero": hero_clips()}, is_blocked=lambda _, x, y: depth_cm(x, y) >= 0)


class Court(Realm, actors=[Fencer], services=[PILLAR, tw.Prediction(max_rewind_s=3)]):
    pass


class Skirmish(Scene):
    """Ada's controller and a monster go round the pillar. Bob runs about, is pushed about, and attacks."""

    def __init__(self, seed, path):
        self.chance = random.Random(seed)
        super().__init__(game=Court, seed=seed, services=[Recorder(path)])
        self.corners = [tw.Vec2(x, y) * 100.3 for x, y in [(1, 1), (-1, 1), (-1, -1), (1, -1)]]
        self.hugger, self.monster = self.spawn((101, 0), self.ada), self.spawn((120, -120))
        self.fencer = self.spawn((-200, 0), self.bob, Fencer)
        self.turns, self.laps = 0, itertools.cycle(self.corners)
        self.network = self.chance.choice([SLOW, LOSSY, *map(tw.Network.named, ["4g", "bad"])])
        self.swings, self.deepest_cm = [], -math.inf
        self.each_frame += [self.circle, self.watch]

    def circle(self):
        own, corner = self.ada.world.get(self.hugger.id), self.corners[self.turns % 4]
        left_cm = own.position.distance_to(corner)
        own.pilot.move(corner if left_cm < 8 else own.position.lerp(corner, 8 / left_cm), 0, moving=True)
        self.turns += left_cm < 8
        if self.monster.character.idle:
            self.monster.walk_to(next(self.laps) * 1.2)

    def watch(self):
        worlds = [self.server.world, self.ada.world, self.bob.world]
        self.deepest_cm = max(self.deepest_cm, *(depth_cm(*hero.position) for w in worlds for hero in w.all(Hero)))

    def stir(self):
        chance, pilot = self.chance, self.bob.world.get(self.fencer.id).pilot
        match chance.randrange(12):
            case 0 | 1 | 2 if pilot.act(Function.ATTACK):
                self.run(1 / 60)  # The report goes with this frame.
                self.swings.append({hero.id: hero.position for hero in self.bob.world.all(Hero)})
            case 3:
                push = tw.Vec2.from_angle(chance.uniform(0, 7), chance.choice([10, 140]))
                self.fencer.correct(self.fencer.position + push, knock_down=False)
            case 4 | 5:
                pilot.steer(tw.Vec2.from_angle(chance.uniform(0, 7), 150) - pilot.character.position)
            case 6:
                pilot.steer(None)
            case 7 if chance.random() < 0.3:
                client = chance.choice(self.clients)
                client.network = tw.Network(loss=1)
                self.server.world.after(0.7, lambda: setattr(client, "network", None))


@pytest.mark.parametrize("seed", range(SEEDS // 2))
def test_every_attack_is_judged_as_it_was_seen_and_nobody_is_drawn_in_terrain(seed, tmp_path):
    with Skirmish(seed, tmp_path / "court.replay") as sim:
        for _ in range(80):
            sim.stir()
            sim.run(0.2)
        sim.network = SLOW
        sim.each_frame.remove(sim.circle)
        for client in sim.clients:
            pilot = client.world.mine(Hero).pilot
            pilot.move(pilot.character.position, 0, moving=False)
        sim.run(3)
        sim.rest()
        assert (sim.hugger.cheats, sim.fencer.cheats, sim.turns > 20) == ([], [], True)
        # A way is tested every 10 cm, so it may clip a corner by half of that.
        assert sim.deepest_cm < 5
        assert len(sim.fencer.played) == len(sim.swings) > 5
        for seen, judged in zip(sim.swings, sim.fencer.played, strict=True):
            assert [seen[id].distance_to(judged[id]) for id in seen] == pytest.approx([0, 0, 0], abs=2)
    with Playback(Court, tmp_path / "court.replay") as playback:
        places = []
        while not playback.finished:
            playback.advance(1 / 100)
            assert all(depth_cm(*hero.position) < 9 for hero in playback.world.all(Hero))
            places += [copy.position] if (copy := playback.world.get(sim.monster.id)) else []
        assert max(itertools.starmap(math.dist, itertools.pairwise(places))) < RUN_CM_S / 100 * 1.2
