"""A game with a little of everything that a save holds. `fixtures/format-1.save` was made by `played`."""

import enum
from collections import Counter, deque
from dataclasses import dataclass, field

import tickwire as tw
from tickwire.testing import Simulation


class Mood(enum.Enum):
    CALM = 1
    ANGRY = 2


class Item(tw.Struct):
    name: str
    holds: list["Item"] = tw.field(default_factory=list)


class Stick(tw.Input):
    move: tw.Vec2
    jump: bool = tw.field(press=True)


class Say(tw.Message):
    text: str


class Hero(tw.Actor):
    position: tw.Vec2 = tw.field(step=0.5, smooth=True, predicted=True)
    jumps: int = tw.field(predicted=True)
    age: int = tw.field(predicted=True)
    health: int = 100
    mood: Mood = Mood.CALM
    bag: list[Item] = tw.field(default_factory=list)
    secret: str = tw.field(when=tw.When.OWNER_ONLY)
    seed: float = tw.field(when=tw.When.NEVER)
    target: "Rat | None" = None

    def simulate(self, controls: Stick, dt: float) -> None:
        self.position += controls.move * 15 * dt
        self.jumps += controls.jump
        self.age += 1

    @tw.rpc.request
    def pause(self, paused: bool) -> int:
        self.world.paused = paused
        return self.world.tick


class Rat(tw.Actor):
    position: tw.Vec2 = tw.field(smooth=True)

    def on_spawn(self):
        self.steps = 0

    def on_restore(self):
        self._was_restored = True

    def step(self, dt):
        self.position += (self.world.random.uniform(-1, 1), dt)
        self.steps += 1


@dataclass
class Quest:
    title: str
    done_by: list = field(default_factory=list)


class Dungeon(tw.Game, actors=[Hero, Rat], messages=[Say], max_players=3):
    def __init__(self):
        self._log, self._ticks = [], []

    def on_start(self):
        self._log.append("start")
        self.quests, self.kills, self.recent = [Quest("rats")], Counter(), deque(maxlen=2)
        self.current = self.quests[0]
        self.breed(0)

    def breed(self, generation):
        self.recent.append(self.world.spawn(Rat(position=(generation, 0))))
        self.timer = self.world.after(0.7, self.breed, generation + 1)

    def on_restore(self):
        self._log.append("restore")

    def on_join(self, player):
        self._log.append(f"join {player.name}")
        player.level = 1
        self.world.spawn(Hero(secret=f"{player.name}'s", seed=1 / 3), owner=player)

    def on_resume(self, player):
        self._log.append(f"resume {player.name}")

    def on_leave(self, player):
        self._log.append(f"leave {player.name}")

    def on_message(self, player, message):
        self.world.broadcast(message)

    def on_tick(self, dt):
        self._ticks.append(self.world.tick)


def played(**options):
    sim = Simulation(Dungeon(), map="crypt", settings={"depth": 3}, **options)
    ada, bo = sim.connect("ada", token="sesame"), sim.connect("bo")
    world = sim.server.world
    hero = world.players[0].pawn
    hero.health, hero.mood, hero.target = 37, Mood.ANGRY, world.all(Rat)[0]
    hero.bag.append(Item("sack", [Item("coin")]))
    hero.position = 1.23456789, -2
    world.players[0].groups.add("red")
    sim.game.kills["rat"] += 2
    sim.game.current.done_by.append(world.players[1])
    sim.run(seconds=2)
    return sim, ada, bo


def facts(world):
    return {
        actor.id: (type(actor).__name__, actor.owner and actor.owner.id, tw.to_dict(actor)) for actor in world.all()
    }
