"""A replay plays in a game that has changed since."""

import enum

import pytest

import tickwire as tw
from tests.replay import kit
from tests.replay.kit import played, recording
from tickwire.replay import Playback


class Stance(enum.Enum):
    PRONE = "prone"
    CROUCH = "crouch"
    STAND = "stand"


class Item(tw.Struct):
    count: int
    weight: float = 1.5
    name: str = ""


class Chat(tw.Message):
    colour: str = "white"
    text: str = ""


class Horse(tw.Actor): ...


class Knight(tw.Actor):
    shield: int = 25
    bag: list[Item] = tw.field(default_factory=list)
    name: str = ""
    health: int = tw.field(default=50, min=0, max=50)
    position: tw.Vec2 = tw.field(step=0.5, smooth=True)
    stance: Stance = Stance.PRONE
    target: "Knight | None" = None
    luck: str = "none"

    def on_spawn(self):
        self.heard = []

    @tw.rpc.multicast
    def salute(self) -> None: ...

    @tw.rpc.multicast
    def shout(self, volume: int = 11, word: str = "") -> None:
        self.heard.append((volume, word))


class Sequel(tw.Game, actors=[Horse, Knight], messages=[Chat], tick_rate=60): ...


def test_fields_are_matched_by_name_through_a_whole_match(melee):
    with Playback(kit.Joust, melee) as old, Playback(Sequel, melee) as new:
        for step in range(120):
            for playback in (old, new):
                playback.seek(1) if step == 70 else playback.advance(0.1)
            assert len(new.world.all()) == len(old.world.all(kit.Knight))
            for was in old.world.all(kit.Knight):
                now = new.world.get(was.id)
                assert (now.name, now.stance.name, now.health) == (was.name, was.stance.name, min(was.health, 50))
                assert now.position == pytest.approx(was.position, abs=0.25)
                assert now.bag == [Item(item.count, 1.5, item.name) for item in was.bag]
                assert (now.target and now.target.id) == (was.target and was.target.id)
                assert (now.shield, now.luck) == (25, "none")


def test_calls_and_messages_are_matched_by_name(melee):
    playback, events = played(melee, Sequel)
    assert {heard for knight in playback.world.all(Knight) for heard in knight.heard} == {(11, "ho")}
    assert {event.message for event in events if isinstance(event, tw.Received)} == {Chat("white", "ouch")}


def test_the_changes_are_listed(melee):
    assert played(melee)[0].changes == []
    changes = played(melee, Sequel)[0].changes
    assert {"Arrow is gone", "Knight.kills is gone", "Horse is new", "Knight.shield is new"} < set(changes)
    assert {"Knight.position has changed", "Knight.shout() has changed", "Chat has changed"} < set(changes)
    assert not [line for line in changes if line.startswith(("Arrow.", "Knight.name"))]


class Cat(tw.Struct):
    lives: int


class Dog(tw.Struct):
    name: str


class Pair(tw.Struct):
    a: int
    b: int


Swapped = type(tw.Struct)("Pair", (tw.Struct,), {"__annotations__": {"b": int, "a": int}, "__module__": __name__})
Few, Many = enum.Flag("Perk", ["FAST", "TALL"]), enum.Flag("Perk", ["RICH", "TALL", "FAST"])


@pytest.mark.parametrize(
    ("old", "value", "new", "expected"),
    [
        (int, 3, float, 3.0),
        (float, 2.6, int, 3),
        (bool, True, int, 1),
        (int, 3, int | None, 3),
        (int | None, 3, int, 3),
        (int | None, None, int, 0),
        (list[int], [2, 1, 2], set[float], {1.0, 2.0}),
        (dict[str, int], {"a": 1}, dict[str, float], {"a": 1.0}),
        (tuple[int, str], (1, "a"), tuple[float, str], (1.0, "a")),
        (tw.Vec2, (1, 2), tw.Vec3, (0, 0, 0)),
        (str, "text", bytes, b""),
        (Cat | Dog, Dog("rex"), Dog | Cat, Dog("rex")),
        (Cat, Cat(9), Dog | Cat, Cat(9)),
        (list[Cat | Dog], [Cat(9), Dog("rex")], list[Dog | Pair], [Dog("rex")]),
        (Pair, Pair(1, 2), Swapped, Swapped(a=1, b=2)),
        (Many, Many.RICH | Many.FAST, Few, Few.FAST),
        (Stance, Stance.PRONE, kit.Stance, kit.Stance.STAND),
    ],
)
def test_a_field_whose_type_changed_gets_the_nearest_value(path, old, value, new, expected):
    def game_with(annotation):
        class Box(tw.Actor):
            content: annotation

        class Store(tw.Game, actors=[Box]): ...

        return Store, Box

    game, box = game_with(old)
    with recording(path, game()) as sim:
        sim.server.world.spawn(box(content=value))
    game, box = game_with(new)
    assert played(path, game)[0].world.one(box).content == expected
