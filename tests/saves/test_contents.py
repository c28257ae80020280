"""What a save holds, and what it refuses."""

import datetime
import json
import random
import socket
import threading
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

import tickwire as tw
from tests.saves.dungeon import Dungeon, Hero, Item, Mood, Quest, Rat, facts, played
from tickwire.testing import Simulation

FIXTURE = Path(__file__).parent / "fixtures" / "format-1.save"


def again(sim, game=None):
    return Simulation(game or type(sim.game)(), seed=9, restore=sim.server.save())


def check_played(sim):
    game, world = sim.game, sim.server.world
    ada, bo = world.players
    hero = ada.pawn
    assert game._log == ["restore"] and (world.map_name, world.settings) == ("crypt", {"depth": 3})
    assert (hero.health, hero.mood, hero.secret, hero.seed) == (37, Mood.ANGRY, "ada's", 1 / 3)
    assert hero.bag == [Item("sack", [Item("coin")])] and hero.target is world.all(Rat)[0]
    assert (ada.name, ada.groups, ada.level, ada.connected) == ("ada", {"red"}, 1, False)
    assert game.current is game.quests[0] and game.quests == [Quest("rats", [bo])]
    assert game.kills == {"rat": 2} and list(game.recent) == world.all(Rat)[-2:] and game.recent.maxlen == 2
    assert all(rat._was_restored and rat.steps > 0 for rat in world.all(Rat))


def test_a_restored_game_is_the_saved_one():
    sim, _, _ = played()
    restored = again(sim)
    check_played(restored)
    assert facts(restored.server.world) == facts(sim.server.world)
    assert restored.server.world.tick == sim.server.world.tick


def test_a_save_of_format_1_opens_whole():
    sim = Simulation(Dungeon(), restore=FIXTURE.read_bytes())
    check_played(sim)
    ada, rats = sim.connect("ada", token="sesame"), len(sim.server.world.all(Rat))
    sim.run(seconds=1)
    assert ada.mine(Hero).secret == "ada's" and len(sim.server.world.all(Rat)) > rats


def test_it_goes_on_as_the_original_does_with_its_timers_and_dice():
    sim, _, _ = played()
    restored = again(again(sim))
    for each in sim, restored:
        each.run(until=lambda each=each: each.server.world.tick == 200)
    assert facts(restored.server.world) == facts(sim.server.world)
    rats = len(restored.server.world.all(Rat))
    restored.game.timer.cancel()
    restored.run(seconds=2)
    assert len(restored.server.world.all(Rat)) == rats


def test_a_step_does_not_round_what_is_saved():
    sim = Simulation(Dungeon())
    sim.server.world.spawn(Hero(position=(1.23456789, 0)))
    assert again(sim).server.world.one(Hero).position == sim.server.world.one(Hero).position


def test_options_parents_and_who_is_shown_what_are_kept():
    sim, _, _ = played()
    world = sim.server.world
    (hero, other), rat = world.all(Hero), world.all(Rat)[0]
    pet = world.spawn(Rat(), parent=hero)
    rat.net.update_rate, rat.net.room, rat.group = 5, "cellar", "red"
    world.hide(hero, world.players[1])
    other.set_when("health", tw.When.OWNER_ONLY)
    other.health = 5
    restored = again(sim)
    ada, bo = restored.connect("ada", token="sesame"), restored.connect("bo")
    restored.run(seconds=0.5)
    world = restored.server.world
    assert world.get(pet.id).net.parent is world.get(hero.id) and world.get(pet.id).owner.name == "ada"
    assert (world.get(rat.id).net.update_rate, world.get(rat.id).group) == (5, "red")
    assert bo.world.get(hero.id) is bo.world.get(rat.id) is None
    assert (ada.world.get(other.id).health, bo.world.get(other.id).health) == (100, 5)


def test_ids_are_not_given_out_again():
    sim, _, bo = played()
    last = sim.server.world.spawn(Rat())
    sim.server.world.despawn(last)
    gone = bo.player.id
    bo.close()
    sim.run(seconds=0.1)
    restored = again(sim)
    assert restored.server.world.spawn(Rat()).id > last.id and restored.connect("cy").player.id > gone


class Brain:
    def __init__(self, goal):
        self.goal, self._plan = goal, [1]

    def __eq__(self, other):
        return vars(self) == vars(other)


@pytest.mark.parametrize(
    "value",
    [
        *(None, True, -(2**80), float("inf"), 1j, "é", b"\0", bytearray(b"a"), range(1, 9, 2), (1, (2,)), {1, 2}),
        *(frozenset("ab"), {(1, 2): [3]}, defaultdict(list, a=[1]), datetime.date(2020, 1, 2), Mood.ANGRY, Hero),
        *(tw.Vec3(1, 2, 3), tw.Quat(), Item("a"), Brain("x"), np.float32(1.5), Path("a/b")),
    ],
    ids=lambda value: type(value).__name__,
)
def test_an_attribute_comes_back_equal_and_of_its_class(value):
    sim = Simulation(Dungeon())
    sim.game.kept = sim.server.world.one(Rat).kept = value
    restored = again(sim)
    for owner in restored.game, restored.server.world.one(Rat):
        assert owner.kept == value and type(owner.kept) is type(value)


def test_arrays_generators_loops_and_the_dead_come_back():
    sim = Simulation(Dungeon())
    game, world = sim.game, sim.server.world
    hero = world.spawn(Hero())
    game.grid, game.dice, game.loop, game.bag = np.arange(6).reshape(2, 3), random.Random(1), [], hero.bag
    game.loop.append(game.loop)
    game.dead = world.spawn(Hero(health=3))
    world.despawn(game.dead)
    back = again(sim).game
    assert (back.grid == game.grid).all() and back.dice.random() == game.dice.random() and back.loop[0] is back.loop
    assert (back.dead.health, back.dead.alive, back.dead.id) == (3, False, game.dead.id)
    back.bag.append(Item("key"))
    assert back.world.one(Hero).bag == [Item("key")]


def test_what_cannot_be_saved_is_named():
    sim = Simulation(Dungeon())
    with socket.socket() as unbound:
        sim.game.links = {"db": unbound}
        with pytest.raises(
            tw.SaveError, match=r"Dungeon\.links\['db'\] cannot be saved.*socket.*start its name with _"
        ):
            sim.server.save()
    sim.game._links = vars(sim.game).pop("links")
    sim.server.world.one(Rat).lock = threading.Lock()
    with pytest.raises(tw.SaveError, match=r"Rat\.lock cannot be saved"):
        sim.server.save()
    del sim.server.world.one(Rat).lock
    timer = sim.server.world.after(1, lambda: None)
    with pytest.raises(tw.SaveError, match=r"timer.*a lambda"):
        sim.server.save()
    timer.cancel()
    assert not hasattr(again(sim).game, "_links")


def test_a_save_is_of_the_moment_it_began():
    sim, _, _ = played()
    expected, finish = facts(sim.server.world), sim.server.begin_save()
    for hero in sim.server.world.all(Hero):
        hero.health, hero.secret = 1, ""
        hero.bag.clear()
    sim.game.kills.clear()
    sim.run(seconds=1)
    restored = Simulation(Dungeon(), restore=finish())
    assert facts(restored.server.world) == expected
    check_played(restored)


def test_a_rewound_world_is_not_saved():
    sim, _, _ = played()
    with sim.server.world.rewind(sim.server.players[0]), pytest.raises(tw.UsageError, match="rewind"):
        sim.server.save()


def test_no_password_is_in_it():
    assert b"sesame" not in played()[0].server.save()


def test_a_damaged_or_foreign_save_is_refused_by_its_cause():
    class Other(tw.Game):
        pass

    data = played()[0].server.save()
    for broken, cause in [
        (b"", "empty"),
        (b"{}", "not a tickwire save"),
        (data[:12], "cut short"),
        (data[:-1], "damaged"),
        (data[:-9] + bytes([data[-9] ^ 1]) + data[-8:], "checksum"),
        (data[:8] + b"\x09" + data[9:], "update tickwire"),
        ("game.save", "takes the bytes"),
    ]:
        with pytest.raises(tw.SaveError, match=cause):
            Simulation(Dungeon(), restore=broken)
    with pytest.raises(tw.SaveError, match="of the game Dungeon, and this is Other"):
        Simulation(Other(), restore=data)


@pytest.mark.parametrize("seed", range(4))
def test_a_forged_save_with_a_right_checksum_restores_or_is_refused(seed):
    xxhash = pytest.importorskip("xxhash")
    data, rng, refused = played()[0].server.save(), random.Random(seed), 0
    for _ in range(150):
        body = bytearray(data[34:])
        body[rng.randrange(len(body))] = rng.randrange(256)
        try:
            Simulation(Dungeon(), restore=data[:18] + xxhash.xxh3_128_digest(body) + body)
        except tw.SaveError:
            refused += 1
    assert refused > 10


def test_to_dict_is_plain_data():
    sim, _, _ = played()
    hero = sim.server.players[0].pawn
    plain = tw.to_dict(hero)
    assert json.loads(json.dumps(plain)) == plain
    assert (plain["mood"], plain["target"], plain["position"]) == ("ANGRY", hero.target.id, list(hero.position))
    assert plain["bag"] == [tw.to_dict(hero.bag[0])] == [{"name": "sack", "holds": [{"name": "coin", "holds": []}]}]
    with pytest.raises(tw.FieldTypeError, match="an actor or a struct"):
        tw.to_dict({})
