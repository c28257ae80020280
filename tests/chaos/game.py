"""A game that uses every replication control, and checks on its clients what must hold at every moment."""

import enum

import numpy as np

import tickwire as tw


class Mood(enum.Enum):
    CALM = 1
    ANGRY = 5


class Gear(tw.Struct):
    name: str
    weight: float = tw.field(step=0.5)
    runes: list[int] = tw.field(default_factory=list)


class Stick(tw.Input):
    move: tw.Vec2 = tw.field(step=1 / 8, min=-1, max=1)
    fire: bool = tw.field(press=True)


class Numbered(tw.Message):
    number: int
    padding: bytes = b""


class Thing(tw.Actor):
    """`stamp`, `twin` and `trail` are always written together."""

    stamp: int = 0
    twin: str = "0"
    trail: list[int] = tw.field(default_factory=lambda: [0])
    label: str = ""
    secret: str = tw.field(default="", when=tw.When.OWNER_ONLY)
    plan: str = tw.field(default="", when=tw.When.GROUP_ONLY)
    private: str = tw.field(default="", when=tw.When.NEVER)
    recorded: str = tw.field(default="", when=tw.When.REPLAY_ONLY)
    rumour: int = tw.field(when=tw.When.SKIP_OWNER)
    born: int = tw.field(when=tw.When.INITIAL_ONLY)
    shadow: int = tw.field(when=tw.When.SIMULATED_OR_PHYSICS)
    friend: "Thing | None" = None
    maker: "Thing | None" = tw.field(when=tw.When.INITIAL_OR_OWNER)
    fan: tw.Player | None = None

    def on_spawn(self):
        self.newest_stamp = self.stamp

    def check(self):
        assert int(self.twin) == self.trail[-1] == self.stamp, f"{self} mixes ticks"
        assert self.stamp >= self.newest_stamp, f"{self} went back in time"
        self.newest_stamp = self.stamp

    @tw.rpc.multicast
    def greet(self, other: "Thing | None") -> None:
        assert self.alive
        assert other is None or other.alive

    @tw.rpc.multicast(reliable=False)
    def spark(self) -> None:
        assert self.alive

    @tw.rpc.request(anyone=True)
    def double(self, number: int) -> int:
        return 2 * number


class Unit(Thing, relevant_within=30.0):
    position: tw.Vec2 = tw.field(step=0.01, smooth=True)
    spin: tw.Quat = tw.field(smooth=True)
    facing: tw.Angle = tw.field(smooth=True)
    mass: float = 0.0
    mood: Mood = Mood.CALM
    awake: bool = False
    gear: Gear | None = None
    blob: bytes = b""
    items: list[int] = tw.field(default_factory=list)
    stock: dict[str, int] = tw.field(default_factory=dict)
    tags: set[int] = tw.field(default_factory=set)
    rivals: set["Thing"] = tw.field(default_factory=set, when=tw.When.GROUP_ONLY)
    crew: list["Thing | None"] = tw.field(default_factory=list)


class Spy(Unit):
    @classmethod
    def visible_to(cls, columns, player):
        return np.asarray(columns.awake)


class Snail(Unit, update_rate=4, priority=0.2):
    pass


class Door(Thing, dormant=True):
    pass


class Banner(Thing, relevant_to=tw.Relevancy.GROUP):
    pass


class Diary(Thing, relevant_to=tw.Relevancy.OWNER):
    pass


class Pet(Thing, relevant_to=tw.Relevancy.WITH_OWNER):
    pass


class Ghost(Thing, relevant_to=tw.Relevancy.SHOWN):
    pass


class Mote(tw.Actor):
    """Every client sees it alike until the storm steps in, so it goes in shared views."""

    position: tw.Vec2 = tw.field(step=0.01, smooth=True)
    stamp: int = 0
    name: str = ""
    born: int = tw.field(when=tw.When.INITIAL_ONLY)
    secret: int = 0
    is_locked_away: bool = False
    moves_until: int = tw.field(when=tw.When.NEVER)

    def on_spawn(self):
        self.newest_stamp = self.stamp

    def move(self):
        self.stamp += 1
        self.position = self.place()

    def place(self):
        return tw.Vec2(self.stamp**2 % 97, self.stamp % 5)

    def check(self):
        assert self.position == self.place(), f"{self} was built on a wrong baseline"
        assert self.stamp >= self.newest_stamp, f"{self} went back in time"
        assert self.secret >= 0 and not self.is_locked_away, f"{self} has leaked"
        self.newest_stamp = self.stamp


class SlowMote(Mote, update_rate=5):
    pass


class Bolt(tw.Actor):
    position: tw.Vec2 = tw.field(step=0.01, smooth=True, predicted=True)
    fuel: int = tw.field(default=12, predicted=True)

    def step(self, dt):
        self.position += (20 * dt, 0)
        self.fuel -= 1
        if not self.fuel:
            self.world.despawn(self)


class Hero(Thing, relevant_within=30.0):
    position: tw.Vec2 = tw.field(step=0.01, smooth=True, predicted=True)
    path: list[int] = tw.field(default_factory=list, predicted=True)

    def simulate(self, controls: Stick, dt: float) -> None:
        self.position = (self.position + controls.move * 25 * dt).clamped(50)
        if controls.fire:
            self.path = [*self.path[-3:], self.world.tick]
            self.world.spawn(Bolt(position=self.position), owner=self.owner)


class Herald(Hero, forward_controls=True):
    pass


KINDS = [Thing, Unit, Spy, Snail, Door, Banner, Diary, Pet, Ghost, Hero, Herald]


class Chaos(tw.Game, actors=[*KINDS, Bolt, Mote, SlowMote], messages=[Numbered], tick_rate=20):
    def __init__(self):
        self.received, self._after_join = {}, lambda: None

    def on_join(self, player):
        self.received.setdefault(player.id, [])
        cls = Herald if player.id % 3 == 0 else Hero
        player.viewpoint = self.world.spawn(cls(), owner=player)
        self._after_join()

    def on_tick(self, dt):
        for mote in self.world.all(Mote):
            if self.world.tick < mote.moves_until:
                mote.move()

    def on_message(self, player, message):
        self.received[player.id].append(message.number)


class IndependentChaos(Chaos, services=[tw.Prediction(ticking="independent")]):
    pass
