"""Each `edition` stands for a new process, whose classes are as the code has them."""

import importlib
import itertools
import threading
from dataclasses import dataclass
from typing import ClassVar

import pytest

import tickwire as tw
from tickwire.testing import Simulation


def edition(speed=1):
    class Being(tw.Actor):
        births: ClassVar[int] = 0

    class Hero(Being):
        next_number: ClassVar[int] = 1
        pace: ClassVar[int] = speed
        loot: ClassVar[dict] = {"rat": [speed], "boss": lambda: None}
        by_name: ClassVar[dict] = {"all": []}
        serials: ClassVar = itertools.count(10)
        lock: ClassVar = threading.Lock()
        number: int = 0

    class Keep(tw.Game, actors=[Hero]):
        day = 1

        def recruit(self):
            hero = self.world.spawn(Hero(number=Hero.next_number))
            Hero.next_number += 1
            Being.births += 1
            Keep.day += 1
            Hero.by_name["all"].append(hero)
            return hero.number, next(Hero.serials)

    return Keep, Hero


def played():
    game, hero = edition()
    sim = Simulation(game())
    sim.game.recruit()
    return sim, hero


def test_what_the_game_has_changed_comes_back_and_the_rest_follows_the_code():
    data = played()[0].server.save()
    for speed in 2, 3:
        game, hero = edition(speed)
        sim = Simulation(game(), restore=data)
        data = sim.server.save()
    assert sim.game.recruit() == (2, 11) and (hero.births, game.day) == (2, 3)
    assert hero.by_name["all"] == sim.server.world.all(hero)
    assert (hero.pace, hero.loot["rat"]) == (3, [3])


def test_a_second_server_in_one_process_saves_them_too():
    first, hero = played()
    hero.by_name["all"].clear()
    data = Simulation(type(first.game)()).server.save()
    assert Simulation(edition()[0](), restore=data).game.recruit() == (2, 11)


@pytest.mark.parametrize("value", [threading.Lock(), itertools.cycle("ab")])
def test_one_that_cannot_be_saved_is_named(value):
    sim, hero = played()
    hero._turns = value
    sim.server.save()
    hero.turns = value
    with pytest.raises(tw.SaveError, match=r"Hero\.turns cannot be saved.*start its name with _"):
        sim.server.save()


def test_one_that_has_become_a_field_goes_to_on_migrate():
    data = played()[0].server.save()

    class Being(tw.Actor):
        pass

    class Hero(Being):
        number: int = 0
        next_number: int = 0

    class Keep(tw.Game, actors=[Hero]):
        pass

    class Mended(Keep):
        def on_migrate(self, saved):
            self.next_number = saved.values.pop("next_number")

    with pytest.raises(tw.SaveError, match=r"Hero\.next_number is not a variable"):
        Simulation(Keep(), restore=data)
    assert Simulation(Mended(), restore=data).game.next_number == 2


@dataclass
class Receipt:
    issued: ClassVar[int] = 0
    number: int


class Window:
    screen = None


class Shop(tw.Game):
    pass


def test_a_plain_class_counts_only_if_its_objects_are_saved(monkeypatch):
    sim = Simulation(Shop())
    monkeypatch.setattr(Window, "screen", threading.Lock())
    monkeypatch.setattr(Receipt, "issued", 1)
    sim.game.receipts = [Receipt(1)]
    data, Receipt.issued = sim.server.save(), 0
    Simulation(Shop(), restore=data)
    assert Receipt.issued == 1


def test_a_games_other_modules_count_but_not_the_libraries_in_its_folder(tmp_path, monkeypatch):
    library = tmp_path / ".venv" / "site-packages" / "gadgets"
    library.mkdir(parents=True)
    (library / "__init__.py").write_text("class Gadget: pass")
    (tmp_path / "wares.py").write_text("class Ware: made = 0\ndef make():\n Ware.made += 1\n return Ware()")
    (tmp_path / "stall.py").write_text(
        "import gadgets, tickwire\nfrom wares import make\nclass Stall(tickwire.Game): pass"
    )
    for folder in tmp_path, library.parent:
        monkeypatch.syspath_prepend(folder)
    stall = importlib.import_module("stall")
    sim = Simulation(stall.Stall())
    sim.game.ware = stall.make()
    data, type(sim.game.ware).made = sim.server.save(), 0
    assert Simulation(stall.Stall(), restore=data).game.ware.made == 1
    sim.game.ware = stall.gadgets.Gadget()
    with pytest.raises(tw.SaveError, match=r"gadgets\.Gadget"):
        sim.server.save()
