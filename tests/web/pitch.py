"""A game with each kind of predicted actor, and the same rules in JavaScript."""

from __future__ import annotations

import tickwire as tw


class Pad(tw.Input):
    run: int = 0
    aim: float = 0.0
    throw: bool = tw.field(press=True)
    scatter: bool = tw.field(press=True)
    shoot: bool = tw.field(press=True)
    blink: bool = tw.field(press=True)
    roll: bool = tw.field(press=True)


def targets_near(world, x):
    return [target for target in world.all(Target) if abs(target.x - x) < 0.3]


class Runner(tw.Actor):
    x: float = tw.field(step=0.01, smooth=True, predicted=True)
    hits: int = tw.field(predicted=True)
    seen: float = tw.field(predicted=True)
    rolls: list[float] = tw.field(default_factory=list, predicted=True)
    ammo: int = tw.field(default=100, predicted=True, when=tw.When.OWNER_ONLY)
    last: Bolt | None = tw.field(default=None, predicted=True)

    def simulate(self, controls: Pad, dt: float) -> None:
        world = self.world
        self.x += controls.run * dt
        for crate in world.all(Crate):
            if controls.run and abs(crate.x - self.x) < 1:
                crate.x = self.x + 1
        if controls.throw and self.ammo:
            self.ammo -= 1
            self.last = world.spawn(Bolt(x=self.x), owner=self.owner)
        if controls.scatter:
            if world.is_server:
                world.spawn(Flag(colour=1))
            world.spawn(Flag(colour=2))
            world.spawn(Shell(), owner=self.owner)
            world.spawn(Shell(), owner=self.owner)
        if controls.shoot:
            with world.rewind(self.owner):
                self.seen = world.one(Target).x
                for target in targets_near(world, controls.aim):
                    target.health -= 1
                    self.hits += 1
        if controls.blink:
            self.x += 50
            self.net.teleport()
        if controls.roll:
            dice = world.random
            self.rolls = [dice.random(), dice.uniform(-3, 5), dice.randint(1, 8), dice.choice([2, 3, 5]), world.tick]


class Rival(Runner, forward_controls=True):
    pass


class Bolt(tw.Actor):
    x: float = tw.field(step=0.01, smooth=True, predicted=True)
    age: int = tw.field(predicted=True)
    luck: float = tw.field(predicted=True)

    def step(self, dt: float) -> None:
        self.x += 12 * dt
        self.age += 1
        self.luck += self.world.random.random()
        with self.world.rewind(self.owner):
            hit = targets_near(self.world, self.x)
        for target in hit:
            target.health -= 10
        if hit or self.age == 60:
            self.pop()
            self.world.despawn(self)

    @tw.rpc.multicast
    def pop(self) -> None: ...

    @tw.rpc.server
    def steer(self) -> None: ...


class Shell(tw.Actor, predicted_by="everyone"):
    luck: float = tw.field(predicted=True)

    def step(self, dt: float) -> None:
        if not self.luck:
            self.luck = self.world.random.random()
            self.world.spawn(Flag(colour=3))


class Flag(tw.Actor):
    colour: int = 0


class Crate(tw.Actor, predicted_by="everyone"):
    x: float = tw.field(step=0.01, smooth=True, predicted=True)


class Lift(tw.Actor):
    x: float = tw.field(step=0.01, smooth=True, predicted=True)
    crates: float = tw.field(predicted=True)

    def step(self, dt: float) -> None:
        self.x += 6 * dt
        self.crates = sum(
            crate.x for crate in self.world.all(Crate)
        )  # It differs if the pawns have not had their turn.


class Target(tw.Actor):
    x: float = tw.field(step=0.01, smooth=True)
    speed: float = 0.0
    health: int = 100

    def step(self, dt: float) -> None:
        self.x += self.speed * dt

    @tw.rpc.multicast(reliable=False)
    def cry(self, x: float) -> None: ...


class News(tw.Message):
    x: float


class Pitch(tw.Game, actors=[Lift, Runner, Rival, Bolt, Shell, Flag, Crate, Target], messages=[News]):
    def on_join(self, player):
        self.world.spawn((Rival if player.name.startswith("rival") else Runner)(), owner=player)


class LoosePitch(Pitch, services=[tw.Prediction(ticking="independent")]):
    pass


RULES = """
const { world } = client;
const targetsNear = (x) => world.all("Target").filter((target) => Math.abs(target.x - x) < 0.3);
client.predict("Runner", (me, controls, dt) => {
  const { owner } = me;
  me.x += controls.run * dt;
  for (const crate of world.all("Crate")) if (controls.run && Math.abs(crate.x - me.x) < 1) crate.x = me.x + 1;
  if (controls.throw && me.ammo) {
    me.ammo--;
    me.last = world.spawn("Bolt", { x: me.x }, { owner });
  }
  if (controls.scatter) {
    world.spawn("Flag", { colour: 2 });
    world.spawn("Shell", {}, { owner });
    world.spawn("Shell", {}, { owner });
  }
  if (controls.shoot) {
    world.rewind(owner, () => {
      me.seen = world.one("Target").x;
      for (const target of targetsNear(controls.aim)) {
        target.health--;
        me.hits++;
      }
    });
  }
  if (controls.blink) {
    me.x += 50;
    me.net.teleport();
  }
  if (controls.roll) {
    me.rolls = [world.random(), world.uniform(-3, 5), world.randint(1, 8), world.choice([2, 3, 5]), world.tick];
  }
});
client.predict("Bolt", {
  step(bolt, dt) {
    bolt.x += 12 * dt;
    bolt.age++;
    bolt.luck += world.random();
    const hit = world.rewind(bolt.owner, () => targetsNear(bolt.x));
    for (const target of hit) target.health -= 10;
    if (hit.length || bolt.age === 60) world.despawn(bolt);
  },
});
client.predict("Shell", {
  predictedBy: "everyone",
  step(shell) {
    if (shell.luck) return;
    shell.luck = world.random();
    world.spawn("Flag", { colour: 3 });
  },
});
client.predict("Crate");
client.predict("Lift", {
  step(lift, dt) {
    lift.x += 6 * dt;
    lift.crates = world.all("Crate").reduce((sum, crate) => sum + crate.x, 0);
  },
});
"""
