"""A match in which anything may happen, and a plain record of what its server held in each tick."""

import math
import random
import shutil
from dataclasses import dataclass, field

import tickwire as tw
from tickwire.replay import Recorder, mark
from tickwire.testing import Simulation

RATES = (None, None, 12, 5, 2, 0.7, 0.1)
STEP = 0.01


class Note(tw.Message):
    number: int


class Thing(tw.Actor):
    position: tw.Vec2 = tw.field(step=STEP, smooth=True)
    count: int = 0
    words: list[str] = tw.field(default_factory=list)
    friend: "Thing | None" = None

    def on_spawn(self):
        self.born_on = self.world.map

    def on_despawn(self):
        if self.world.is_server:
            self.world.game.storm.ends[self.id] = self.position

    @tw.rpc.multicast
    def ring(self, number: int) -> None: ...

    @tw.rpc.multicast(reliable=False)
    def tick(self, number: int) -> None: ...


class Far(Thing, relevant_within=1.0):
    pass


class Secretive(Thing):
    secret: int = tw.field(when=tw.When.OWNER_ONLY)
    birth: int = tw.field(when=tw.When.INITIAL_ONLY)


class Plot(Thing, relevant_to=tw.Relevancy.GROUP):
    pass


def game_at(tick_rate):
    class Weather(tw.Game, actors=[Thing, Far, Secretive, Plot], messages=[Note], tick_rate=tick_rate):
        @classmethod
        def load_map(cls, name):
            return name.upper()

        def on_tick(self, dt):
            self.storm.blow()

    return Weather


@dataclass
class Held:
    """One actor in one tick."""

    cls: str
    values: dict
    interval: int
    dormant: bool
    flushed: bool
    teleported: bool
    birth: int | None


@dataclass
class Moment:
    map: str
    players: dict
    actors: dict
    letters: list = field(default_factory=list)


def values_of(actor):
    """References are left to the caller, since they depend on who else is there."""
    return {
        "position": tuple(round(number / STEP) for number in actor.position),
        "count": actor.count,
        "words": list(actor.words),
        "owner": actor.owner and actor.owner.id,
    }


class Storm:
    """`moments` has the truth by tick, and `files` the recording and copies of it that were cut short."""

    def __init__(self, seed, folder):
        dice = self.dice = random.Random(seed)
        self.tick_rate, self.moments, self.files = dice.choice((10, 20, 30)), {}, [folder / "whole.twr"]
        self._velocities, self._births, self._letters, self.ends = {}, {}, [], {}
        self._flushed, self._teleported, self._live = set(), set(), set()
        game = game_at(self.tick_rate)()
        game.storm = self
        recorder = Recorder(None, checkpoint_s=dice.choice((0.01, 0.3, 1, 3, 30)), groups=["red"])
        with Simulation(game, frame_rate=self.tick_rate, services=[recorder], map="first") as self.sim:
            self.world, first_tick = self.sim.server.world, dice.choice((1, 1, 20))
            for tick in range(1, first_tick + dice.randrange(60, 200)):
                if tick == first_tick:
                    self.sim.server.service(Recorder).start(self.files[0])
                    self._births.clear()
                self.sim.run(ticks=1)
                self._write_down(tick)
                if tick > first_tick + self.tick_rate and dice.random() < 0.01:
                    self.files.append(shutil.copy(self.files[0], folder / f"cut at {tick}.twr"))
            self.sim.server.service(Recorder).stop()

    def _write_down(self, tick):
        world, actors = self.world, {}
        assert world.tick == tick
        for actor in filter(self._is_public, world.all(Thing)):
            interval = math.ceil(self.tick_rate / (actor.net.update_rate or self.tick_rate) - 1e-9)
            values = values_of(actor) | {"friend": actor.friend and actor.friend.id}
            birth = None
            if isinstance(actor, Secretive) and not actor.net.dormant and interval == 1:
                birth = actor.birth if actor.id in self._live else self._births.setdefault(actor.id, actor.birth)
            elif isinstance(actor, Secretive):
                self._births.setdefault(actor.id, None)
            marks = actor.id in self._flushed, actor.id in self._teleported
            actors[actor.id] = Held(type(actor).__name__, values, interval, actor.net.dormant, *marks, birth)
        players = {player.id: player.name for player in world.players}
        self.moments[tick] = Moment(world.map_name, players, actors, self._letters)
        self._letters, self._flushed, self._teleported = [], set(), set()

    @staticmethod
    def _is_public(actor):
        return not isinstance(actor, Plot) or actor.group == "red"

    def blow(self):
        for actor in self.world.all(Thing):
            actor.position += self._velocities[actor.id]
        for _ in range(self.dice.choice((0, 0, 1, 1, 2, 5))):
            self._change_world()
        for actor in self.world.all(Thing):
            if self.dice.random() < 0.08:
                self._change(actor)
        for actor in filter(self._is_public, self.world.all(Thing)):
            if self.dice.random() < 0.02:
                name, number = self.dice.choice(("ring", "tick")), self.dice.randrange(99)
                getattr(actor, name)(number)
                self._letters.append((name, actor.id, number))

    def _change_world(self):
        dice, world, number = self.dice, self.world, self.dice.randrange(99)
        things, players = world.all(Thing), world.players
        match dice.randrange(12):
            case 0 | 1 | 2 | 3 if len(things) < 14:
                actor = dice.choice((Thing, Thing, Far, Secretive, Plot))(position=(number, -number))
                actor.net.update_rate, actor.group = dice.choice(RATES), "red"
                world.spawn(actor, owner=dice.choice([None, None, *players]))
                self._velocities[actor.id] = self._velocity()
                self._flushed.add(actor.id)
            case 4 if things:
                world.despawn(dice.choice(things))
            case 5 if len(players) < 3:
                self.sim.server.add_stand_in(f"player {number}")
            case 6 if players and dice.random() < 0.3:
                dice.choice(players).kick()
            case 7:
                world.broadcast(Note(number))
                self._letters.append(("note", None, number))
            case 8:
                mark(self.sim.game, "moment", number)
                self._letters.append(("marker", None, number))
            case 9 if dice.random() < 0.1:
                kept = dice.sample(things, len(things) // 2)
                self.sim.game.change_map(f"map {number}", keep=kept)
                self._teleported.update(actor.id for actor in world.all() if actor in things)

    def _velocity(self):
        return self.dice.choice(((0, 0), (0.25, 0), (-1, 0.5), (0.05, 3)))

    def _change(self, actor):
        dice = self.dice
        match dice.randrange(14):
            case 0 | 1:
                self._velocities[actor.id] = self._velocity()
            case 2:
                actor.count += 1
            case 3:
                actor.words.insert(dice.randrange(3), dice.choice(("ebb", "flow", "é")))
                del actor.words[4:]
            case 4:
                actor.friend = dice.choice([None, *(a for a in self.world.all(Thing) if not isinstance(a, Plot))])
            case 5 if dice.random() < 0.5:
                actor.net.update_rate = dice.choice(RATES)
            case 6:
                actor.net.dormant = not actor.net.dormant and dice.random() < 0.4
            case 7:
                actor.net.flush()
                self._flushed.add(actor.id)
            case 8:
                actor.position += (500, 0)
                actor.net.teleport()
                self._teleported.add(actor.id)
            case 9:
                actor.owner = dice.choice([None, *self.world.players])
            case 10 | 11 if isinstance(actor, Secretive):
                actor.secret, actor.birth = actor.secret + 1, actor.birth + dice.randrange(2)
            case 12 if isinstance(actor, Secretive):
                actor.set_when("birth", tw.When.ALWAYS)
                self._live.add(actor.id)
            case 10 | 11 | 12 if isinstance(actor, Plot):
                actor.group = dice.choice(("red", "blue"))
