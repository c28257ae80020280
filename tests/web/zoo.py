"""A game with a field of every type, random values for them, and a form in which both languages' values compare."""

from __future__ import annotations

import enum
import json
import math
import struct
from typing import Annotated, Literal, NamedTuple

import tickwire as tw


class Mood(enum.Enum):
    CALM = "calm"
    ANGRY = "angry"


class Rank(enum.IntEnum):
    LOW = -3
    HIGH = 2**60


class Perk(enum.Flag):
    FAST = 1
    TALL = 4
    RARE = 2**55


class Sword(tw.Struct):
    edge: float = tw.field(default=1.5, step=0.1)
    runes: list[str] = tw.field(default_factory=list)


class Shield(tw.Struct):
    weight: int = 7
    bearer: Beast | None = None


class Sack(tw.Struct):
    top: Sack | Pouch = tw.field()
    rest: list[Sack] = tw.field(default_factory=list)


class Pouch(NamedTuple):
    finder: Beast | None = None
    lining: Sack | None = None


class Sample(tw.Message):
    flag: bool
    count: int
    wide: int = tw.field(min=-(2**63), max=2**63 - 1)
    exact: float = 0.0
    stepped: float = tw.field(step=0.01)
    bounded: float = tw.field(step=0.3, min=-1, max=2.5)
    angle: tw.Angle = 0.0
    flat: tw.Vec2 = tw.field(step=1 / 127, min=-1, max=1)
    point: tw.Vec3 = tw.field()
    turn: tw.Quat = tw.field()
    mood: Mood = Mood.ANGRY
    rank: Rank = Rank.LOW
    perks: Perk = tw.field()
    text: str = ""
    blob: bytes = b""
    friend: Beast | None = None
    keeper: tw.Player | None = None
    numbers: list[int] = tw.field(default_factory=list)
    path: tuple[Annotated[tw.Vec2, tw.field(step=0.5)], ...] = ()
    tags: set[str] = tw.field(default_factory=set)
    herd: frozenset[Beast] = frozenset()
    stock: dict[str, list[Sword]] = tw.field(default_factory=dict)
    grudges: dict[Beast, int] = tw.field(default_factory=dict)
    pair: tuple[int, str] = (0, "")
    maybe: float | None = None
    sword: Sword = tw.field()
    held: Sword | Shield | None = None
    gait: Literal["walk", "run", 3, True] = "run"
    sack: Sack = tw.field()


class Beast(tw.Actor):
    __annotations__ = {**Sample.__annotations__, "stamp": "int", "secret": "int", "diary": "Sword"}
    vars().update({field.name: field.options for field in Sample.__kind__.fields})
    secret = tw.field(default=41, when=tw.When.OWNER_ONLY)
    diary = tw.field(when=tw.When.OWNER_ONLY)

    @tw.rpc.multicast
    def roar(self, loudness: int, at: Beast | None) -> None: ...


class Cub(Beast):
    age: int = 1


class Stick(tw.Input):
    push: tw.Vec2 = tw.field(step=1 / 127, min=-1, max=1)
    gear: int = 2
    jump: bool = tw.field(press=True)


class Walker(tw.Actor):
    position: tw.Vec2 = tw.field(step=0.01, min=-1000, max=1000, clamp=True, smooth=True, predicted=True)
    jumps: int = tw.field(predicted=True)
    name: str = tw.field(max_length=8)
    notes: list[int] = tw.field(default_factory=list)

    def simulate(self, controls: Stick, dt: float) -> None:
        self.position += controls.push * controls.gear * dt
        self.jumps += controls.jump

    @tw.rpc.server
    def rename(self, name: Annotated[str, tw.field(max_length=8)] = "nobody") -> None:
        self.name = name

    @tw.rpc.server
    def note(self, number: int) -> None:
        self.notes.append(number)

    @tw.rpc.request
    def echo(self, sample: Sample) -> Sample:
        return sample

    @tw.rpc.request
    def halve(self, number: int) -> int:
        if number % 2:
            raise tw.Refused("that is odd")
        return number // 2

    @tw.rpc.owner
    def whisper(self, text: str) -> None: ...


WALK = """(walker, { push, gear, jump }, dt) => {
  walker.position.x += push.x * gear * dt;
  walker.position.y += push.y * gear * dt;
  walker.jumps += jump;
}"""


class Comet(tw.Actor):
    position: tw.Vec3 = tw.field(step=0.001, smooth=True)
    heading: tw.Degrees = tw.field(smooth=True)
    spin: tw.Quat = tw.field(smooth=True)


class Zoo(tw.Game, actors=[Beast, Cub, Walker, Comet], messages=[Sample], tick_rate=30):
    def __init__(self):
        self.heard, self.logins = [], []

    def on_login(self, login):
        self.logins.append(login)
        if login.token == "stale":
            raise tw.Refused("that token has expired")

    def on_join(self, player):
        player.viewpoint = self.world.spawn(Walker(name=player.name), owner=player)

    def on_message(self, player, message):
        self.heard.append(message)


def random_value(name, rng, world, old=None):
    def some(make, most=4):
        return [make() for _ in range(rng.randint(0, most))]

    def integer():
        return rng.choice([-1, 1]) * rng.getrandbits(rng.choice([0, 2, 5, 7, 10, 16, 31, 33, 52, 63]))

    def real():
        (any_double,) = struct.unpack("d", rng.randbytes(8))
        return rng.choice([0.0, -2.0, 5e-324, rng.uniform(-9, 9), any_double if math.isfinite(any_double) else 1.0])

    def text():
        return "".join(some(lambda: rng.choice("a \0é\ufeff雪🦀"), rng.choice([3, 3, 40, 300])))

    def sword():
        return Sword(edge=rng.uniform(-5, 5), runes=some(text, 2))

    def sack(depth=3):
        if not depth:
            return Sack()
        top = rng.choice([sack(depth - 1), Pouch(rng.choice([None, *beasts]), rng.choice([None, Sack()]))])
        return Sack(top, some(lambda: sack(depth - 1), 1))

    def edited(items):
        at = rng.randint(0, len(items))
        return items[:at] + some(integer, 6) + items[at + rng.randint(0, 4) :]

    beasts = world.all(Beast)
    herd = rng.sample(beasts, min(len(beasts), 2))
    return {
        "flag": lambda: rng.random() < 0.5,
        "count": lambda: integer() >> 11,
        "wide": lambda: rng.choice(
            [integer(), -(2**63), 2**63 - 1, (old or 0) // 2 * 2 + 1, 2**53 + integer() % 9 - 4]
        ),
        "exact": real,
        "stepped": lambda: (old or 0) + rng.uniform(-1, 1) * 10 ** rng.randint(-2, 9),
        "bounded": lambda: rng.choice([-1, 2.5, rng.uniform(-1, 2.5)]),
        "angle": lambda: rng.uniform(-7, 7),
        "flat": lambda: (rng.uniform(-1, 1), rng.choice([-1, 0, 1])),
        "point": lambda: (real(), real(), real()),
        "turn": lambda: tw.Quat.from_axis_angle([rng.uniform(0.1, 1) for _ in "xyz"], rng.uniform(-6, 6)),
        "mood": lambda: rng.choice(list(Mood)),
        "rank": lambda: rng.choice(list(Rank)),
        "perks": lambda: Perk(sum(perk.value for perk in Perk if rng.random() < 0.5)),
        "text": text,
        "blob": lambda: rng.randbytes(rng.choice([0, 1, 20, 20, 300, 2500])),
        "friend": lambda: rng.choice([None, *beasts]),
        "keeper": lambda: rng.choice([None, *world.players]),
        "numbers": lambda: edited(list(old or ())),
        "path": lambda: tuple(some(lambda: (rng.uniform(-50, 50), rng.uniform(-1, 1)))),
        "tags": lambda: set(some(text)),
        "herd": lambda: frozenset(herd),
        "stock": lambda: {text(): some(sword, 2) for _ in range(rng.randint(0, 2))},
        "grudges": lambda: {beast: integer() for beast in herd},
        "pair": lambda: (integer(), text()),
        "maybe": lambda: rng.choice([None, real()]),
        "sword": sword,
        "held": lambda: rng.choice([None, sword(), Shield(bearer=rng.choice([None, *beasts]))]),
        "gait": lambda: rng.choice(["walk", "run", 3, True]),
        "sack": sack,
        "secret": integer,
        "diary": sword,
    }[name]()


def random_sample(rng, world):
    return Sample(**{name: random_value(name, rng, world) for name in Sample.__kind__.names})


def plain(value, name=""):
    """What plain.mjs should make of the same value in JavaScript."""
    match value:
        case tw.Actor() | tw.Player():
            return {"player" if isinstance(value, tw.Player) else "actor": value.id}
        case enum.Flag():
            return [member.name for member in value]
        case enum.Enum():
            return value.name
        case None | bool() | str() | float():
            return value
        case int():
            return {"bigint": str(value)} if name == "wide" or abs(value) >= 2**53 else float(value)
        case bytes():
            return {"bytes": value.hex()}
        case tw.Vec2() | tw.Vec3() | tw.Quat():
            return dict(zip("xyzw", value, strict=False))
        case tw.Struct():
            return {key: plain(item, key) for key, item in vars(value).items()}
        case Pouch():
            return {key: plain(item) for key, item in value._asdict().items()}
        case set() | frozenset():
            return {"set": _in_order([plain(item) for item in value])}
        case dict():
            return {"map": [[plain(key), plain(item)] for key, item in value.items()]}
    return [plain(item) for item in value]


def plain_world(world):
    return {
        str(actor.id): {"$type": type(actor).__name__, "owner": plain(actor.owner)}
        | {field.name: plain(getattr(actor, field.name), field.name) for field in actor.__spec__.fields}
        for actor in world.all()
    }


def from_javascript(text):
    """Every number is a float there."""
    return json.loads(text, parse_int=float, object_hook=lambda o: {"set": _in_order(o["set"])} if "set" in o else o)


def _in_order(items):
    return sorted(items, key=lambda item: item if isinstance(item, str) else item["actor"])
