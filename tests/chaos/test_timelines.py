"""Seeded storms of faults and changes of timeline. The picture must stay whole, and prediction must become exact."""

import gc
import itertools
import os
import random
import weakref

import pytest

import tickwire as tw
from tickwire.testing import Simulation

SEEDS = range(int(os.environ.get("TICKWIRE_SEEDS", "200")) // 16)


class Pad(tw.Input):
    move: tw.Vec2 = tw.field(step=1 / 8, min=-1, max=1)
    fire: bool = tw.field(press=True)


class Motion(tw.Struct):
    velocity: tw.Vec2 = tw.field(step=0.5)
    turn: tw.Angle = 0.0


class Piece(tw.Actor):
    position: tw.Vec2 = tw.field(step=0.01, smooth=True, predicted=True)
    knocks: int = tw.field(predicted=True)

    @tw.rpc.multicast
    def flash(self, number: int) -> None: ...


class Crate(Piece, predicted_by="everyone"):
    pass


class Puck(Piece):
    motion: Motion = tw.field(default=Motion(), predicted=True)

    def step(self, dt):
        if self.position.length() > 20:
            turn = self.world.random.uniform(-1, 1)
            self.motion = Motion(self.position.normalized() * -9 + (turn, 0), turn)
        self.position += self.motion.velocity * dt


class Spark(tw.Actor):
    def on_spawn(self):
        if self.world.is_server:
            self.world.after(0.3, self.fade)

    def fade(self):
        self.world.despawn(self)


class Dart(Piece):
    fuel: int = tw.field(default=9, predicted=True)

    def step(self, dt):
        self.position += (self.world.random.uniform(10, 20) * dt, 0)
        self.fuel -= 1
        if not self.fuel:
            self.world.despawn(self)
            self.world.spawn(Spark())


class Skater(Piece):
    tired: float = tw.field(step=0.1, predicted=True, when=tw.When.OWNER_ONLY)

    def simulate(self, controls: Pad, dt: float) -> None:
        self.position = (self.position + controls.move * 12 * dt).clamped(20)
        self.tired = min(self.tired + controls.move.length() * dt, 5)
        for crate in self.world.all(Crate) if controls.move.length() else ():
            if crate.position.distance_to(self.position) < 6:
                crate.position, crate.knocks = crate.position + controls.move * dt, crate.knocks + 1
                break
        if controls.fire:
            if self.world.is_server:
                self.world.spawn(Dart(position=(0, self.world.random.random())), owner=self.owner)
            self.world.spawn(Dart(position=self.position), owner=self.owner)


class Star(Skater, forward_controls=True):
    pass


class Rink(tw.Game, actors=[Crate, Puck, Spark, Dart, Skater, Star], tick_rate=20):
    def on_join(self, player):
        self.world.spawn((Star if player.id % 2 else Skater)(), owner=player)


class Screen:
    """What a game would keep for drawing, from the drawn events alone."""

    def __init__(self, client):
        self.client, self.sprites, self.flashes, self.ever = client, set(), [], []
        client.on(tw.Spawned, self.add, drawn=True)
        client.on(tw.Despawned, lambda event: self.sprites.remove(event.actor), drawn=True)
        client.on(Piece.flash, lambda piece, number: self.flashes.append(number), drawn=True)
        self.heard = []
        client.on(Piece.flash, lambda piece, number: self.heard.append(number))

    def add(self, event):
        assert event.actor not in self.sprites
        self.sprites.add(event.actor)
        self.ever.append(weakref.ref(event.actor))

    def draw(self):
        drawn = self.client.world.drawn()
        assert len({each.id for each in drawn}) == len(drawn), "an actor is drawn twice"
        assert self.sprites >= set(drawn), "an actor is drawn outside its drawn events"
        assert all(each.position.length() < 200 for each in drawn if isinstance(each, Piece))


class Storm:
    def __init__(self, seed):
        self.random, self.numbers = random.Random(seed), itertools.count()
        self.sim = Simulation(Rink(), seed=seed, frame_rate=50, limits=tw.Limits(timeout_s=2.0, resume_s=60.0))
        self.screens = [Screen(self.sim.connect(name, wait=False)) for name in "abc"]
        self.sim.each_frame.extend(screen.draw for screen in self.screens)
        self.sim.run(seconds=1)

    @property
    def world(self):
        return self.sim.server.world

    def one(self, cls=Piece):
        return self.random.sample(self.world.all(cls), min(len(self.world.all(cls)), 1))

    def point(self):
        return self.random.uniform(-14, 14), self.random.uniform(-14, 14)

    def blow(self):
        actions = [getattr(self, name) for name in sorted(dir(self)) if name.startswith("do_")]
        for _ in range(70):
            for _ in range(self.random.randrange(5)):
                self.random.choice(actions + 3 * [self.do_steer])()
            self.sim.run(ticks=self.random.randrange(1, 5))

    def do_change_network(self):
        pick = self.random.choice
        self.sim.network = tw.Network(
            latency_ms=pick([0, 40, 120]), jitter_ms=pick([0, 30]), loss=pick([0, 0.05, 0.3]), reorder=pick([0, 0.3])
        )

    def do_steer(self):
        pad = Pad(move=tw.Vec2(self.point()) / 14 * self.random.randrange(2), fire=self.random.random() < 0.4)
        self.random.choice(self.sim.clients).controls = pad

    def do_spawn(self):
        cls = self.random.choice([Crate, Puck])
        piece = cls(position=self.point(), **({"motion": Motion(self.point())} if cls is Puck else {}))
        self.world.spawn(piece, owner=self.random.choice([None, *self.world.players]))

    def do_despawn(self):
        for piece in self.one(self.random.choice([Crate, Puck, Dart])):
            piece.flash(next(self.numbers))
            self.world.despawn(piece)

    def do_flash(self):
        for piece in self.one():
            piece.flash(next(self.numbers))

    def do_switch(self):
        for piece in self.one():
            choices = [None, "owner", "nobody"] + ["everyone"] * (type(piece) is not Skater)
            piece.net.predicted_by = self.random.choice(choices)

    def do_give(self):
        for piece in self.one():
            piece.owner = self.random.choice([None, *self.world.players])

    def do_pace(self):
        for piece in self.one():
            piece.net.update_rate = self.random.choice([None, None, 4])

    def do_shove(self):
        for piece in self.one():
            piece.position = self.point()
            if self.random.random() < 0.5:
                piece.net.teleport()

    def do_hide(self):
        for piece in self.one(self.random.choice([Puck, Dart])):
            player = self.random.choice(self.world.players)
            self.world.hide(piece, player)
            self.sim.run(ticks=self.random.randrange(3))
            if piece.alive:
                self.world.reset_visibility(piece, player)

    def do_break(self):
        roll = self.random.random()
        if roll < 0.2 or self.world.paused:
            self.world.paused = not self.world.paused
        elif roll < 0.27:
            self.sim.game.change_map(f"map {next(self.numbers)}", keep=self.one(Puck))
        elif roll < 0.32:
            self.sim.restart(self.sim.server.save())
            self.sim.run(seconds=self.random.choice([0, 4]))
        elif roll < 0.45:
            self.sim.freeze(self.random.choice(self.sim.clients), self.random.choice([0.2, 1.0]))

    def heal(self):
        self.sim.network, self.world.paused = tw.Network(latency_ms=60), False
        for client in self.sim.clients:
            client.controls = Pad()
        self.sim.run(seconds=8)

    def check_prediction_is_exact(self):
        """What a client has in a tick is what the server will have then."""
        foreseen, checked = {}, 0
        for _ in range(100):
            self.sim.run(seconds=1 / self.sim.frame_rate)
            for client in self.sim.clients:
                for piece in client.world.all(Piece):
                    truth = self.world.get(piece.id)
                    is_owner = truth.owner is not None and truth.owner.id == client.player.id
                    if is_owner and isinstance(piece, Skater):
                        assert piece.tired == truth.tired
                    if truth.net.predicted_by == "everyone" or (truth.net.predicted_by == "owner" and is_owner):
                        foreseen.setdefault(client.world.tick, []).append((truth, piece.position, piece.knocks))
            for truth, *values in foreseen.pop(self.world.tick, ()):
                assert [truth.position, truth.knocks] == values, truth
                checked += 1
        return checked

    def check_picture(self):
        for puck in self.world.all(Puck):
            puck.position, puck.motion = puck.position.clamped(19), Motion()
        self.sim.run(seconds=4)
        self.sim.assert_converged()
        for screen in self.screens:
            world = screen.client.world
            assert screen.sprites == set(world.all()) == set(world.drawn())
            assert sorted(screen.flashes) == sorted(screen.heard)
            for piece in world.drawn(Piece):
                assert piece.position.distance_to(self.world.get(piece.id).position) < 0.01


@pytest.mark.parametrize("seed", SEEDS)
def test_timelines_survive_a_storm(seed):
    storm = Storm(seed)
    storm.blow()
    storm.heal()
    storm.world.spawn(Puck(motion=Motion((40, 3))))
    storm.sim.run(seconds=1)
    assert storm.check_prediction_is_exact() > 200
    storm.check_picture()


def test_no_client_keeps_an_actor_that_has_left_its_picture():
    storm = Storm(1)
    storm.blow()
    storm.heal()
    for client in storm.sim.clients:
        storm.sim._events[client].clear()
    gc.collect()
    for screen in storm.screens:
        kept = {actor() for actor in screen.ever} - {None}
        assert len(screen.ever) > 2 * len(kept) and kept == set(screen.client.world.all())
