"""A game that uses every kind of field, and ways to record it and to look at a world."""

import enum
import random

import tickwire as tw
from tickwire.replay import Playback, Recorder, mark
from tickwire.testing import Simulation


class Controls(tw.Input):
    move: tw.Vec2 = tw.field(step=1 / 127, min=-1, max=1)


class Stance(enum.Enum):
    STAND = "stand"
    CROUCH = "crouch"


class Item(tw.Struct):
    name: str
    count: int


class Chat(tw.Message):
    text: str
    by: tw.Player | None


class Knight(tw.Actor, relevant_within=5.0):
    position: tw.Vec2 = tw.field(step=0.01, smooth=True, predicted=True)
    health: int = tw.field(default=100, min=0, max=100, clamp=True)
    name: str = ""
    stance: Stance = Stance.STAND
    target: "Knight | None" = None
    bag: list[Item] = tw.field(default_factory=list)
    kills: dict[str, int] = tw.field(default_factory=dict)
    luck: float = 0.0
    born: int = tw.field(when=tw.When.INITIAL_ONLY)
    secret: int = tw.field(when=tw.When.OWNER_ONLY)
    live: int = tw.field(when=tw.When.SKIP_REPLAY)
    aim: int = tw.field(when=tw.When.REPLAY_ONLY)

    def on_spawn(self):
        self.heard = []

    def simulate(self, controls: Controls, dt: float) -> None:
        self.position += controls.move * 8 * dt

    @tw.rpc.multicast
    def shout(self, word: str, at: "Knight | None" = None) -> None:
        self.heard.append(word)

    @tw.rpc.multicast(reliable=False)
    def clang(self) -> None:
        self.heard.append("clang")

    @tw.rpc.owner
    def whisper(self, word: str) -> None:
        self.heard.append(word)

    @tw.on_change("health")
    def flash(self, old: int) -> None:
        self.heard.append((old, self.health, self.world.replaying))


class Arrow(tw.Actor, update_rate=5):
    position: tw.Vec3 = tw.field(step=0.01, smooth=True)
    turn: tw.Quat = tw.field()


class Joust(tw.Game, actors=[Knight, Arrow], messages=[Chat], tick_rate=20):
    @classmethod
    def load_map(cls, name):
        return f"the map {name}"

    def on_join(self, player):
        player.viewpoint = self.world.spawn(Knight(name=player.name), owner=player)


class Melee(Joust):
    """Something of every kind happens, at random."""

    def on_start(self):
        self.dice = random.Random(5)

    def on_tick(self, dt):
        world, dice = self.world, self.dice
        if not world.players:
            return
        knight, other = (dice.choice(world.players).pawn for _ in range(2))
        match dice.randrange(12):
            case 0:
                knight.health, knight.stance = dice.randrange(101), dice.choice(list(Stance))
            case 1:
                knight.target, knight.luck = other, dice.randrange(1000) / 7
            case 2:
                knight.bag.insert(dice.randrange(3), Item("gem", dice.randrange(9)))
                del knight.bag[5:]
            case 3:
                knight.kills[other.name] = knight.kills.get(other.name, 0) + 1
            case 4:
                knight.shout("ho", other)
            case 5:
                world.spawn(Arrow(position=(*knight.position, 1)), owner=knight.owner)
            case 6:
                world.despawn_many(world.all(Arrow)[:2])
            case 7:
                knight.aim, knight.secret, knight.live = (dice.randrange(1, 99) for _ in range(3))
            case 8 if dice.random() < 0.1:
                mark(self, "blow", {"by": knight.name})
                world.broadcast(Chat("ouch", other.owner))


def recording(path, game=None, **options):
    game = game or Joust()
    rate = type(game).__blueprint__.tick_rate
    return Simulation(game, frame_rate=rate, services=[Recorder(path, **options)])


def brawl(sim, players, ticks, each_tick=lambda: None):
    """Stand-ins that wander, and now and then leave and are replaced."""
    dice, server = random.Random(1), sim.server
    seats = [server.add_stand_in(f"knight {number}") for number in range(players)]
    for number in range(ticks):
        seat = dice.randrange(players)
        if number % 97 == 96:
            seats[seat].kick()
            seats[seat] = server.add_stand_in(f"late {number}")
        else:
            move = (dice.uniform(-1, 1), dice.uniform(-1, 1)) if dice.random() < 0.8 else (0, 0)
            server.steer(seats[seat], Controls(move=move))
        sim.run(ticks=1)
        each_tick()


def state_of(world):
    """All that a spectator may know, with floats on their steps."""

    def steps(vector):
        return tuple(int((number * 100 + 0.5) // 1) for number in vector)

    knights = {
        k.id: (
            steps(k.position), k.health, k.name, k.stance, k.owner.id, list(k.bag), dict(k.kills), k.luck, k.aim,
            k.target.id if k.target and k.target.alive else None,
        )
        for k in world.all(Knight)
    }  # fmt: skip
    arrows = {arrow.id: steps(arrow.position) for arrow in world.all(Arrow)}
    return knights, arrows, [(player.id, player.name) for player in world.players]


class Watch:
    """A clock that a test winds."""

    now = 0.0

    def __call__(self):
        return self.now


def played(path, game=Joust):
    """The playback at its end, and its events."""
    with Playback(game, path) as playback:
        return playback, playback.advance(playback.replay.duration_s)
