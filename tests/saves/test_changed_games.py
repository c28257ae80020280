"""A save meets a later edition of its game."""

import enum

import pytest

import tickwire as tw
from tickwire.testing import Simulation


def first_edition():
    class Element(enum.Enum):
        FIRE = 1
        ICE = 2

    class Item(tw.Struct):
        title: str

    class Knight(tw.Actor):
        hp: int = 500
        element: Element = Element.ICE
        bag: list[Item] = tw.field(default_factory=lambda: [Item("axe")])

    class Quest(tw.Game, actors=[Knight]):
        def on_start(self):
            self.chosen = self.world.spawn(Knight())
            self.world.after(1, self.ring)

        def ring(self):
            pass

    return Simulation(Quest()).server.save()


class Element(enum.Enum):
    WIND = 1
    FIRE = 2
    ICE = 3


class Item(tw.Struct):
    name: str = tw.field(was="title")
    count: int = 1


def restored(*actors, migrate=None, tick_rate=30):
    class Quest(tw.Game, actors=actors, tick_rate=tick_rate):
        has_rung = False

        def on_migrate(self, saved):
            if migrate:
                migrate(saved)

        def ring(self):
            self.has_rung = True

    return Simulation(Quest(), restore=first_edition())


def test_names_are_matched_and_what_is_new_takes_its_default():
    class Paladin(tw.Actor, was="Knight"):
        mana: int = 7
        bag: list[Item]
        element: Element
        health: float = tw.field(was=["life", "hp"])

    hero = restored(Paladin).game.chosen
    assert tw.to_dict(hero) == {"mana": 7, "bag": [{"name": "axe", "count": 1}], "element": "ICE", "health": 500.0}


def test_a_field_that_is_gone_is_an_error_until_the_game_says():
    class Knight(tw.Actor):
        hearts: int
        element: Element
        bag: list[Item]

    with pytest.raises(tw.SaveError, match=r'Knight has no field hp.*was="hp".*on_migrate'):
        restored(Knight)
    sim = restored(Knight, migrate=lambda saved: saved.values.update(hearts=saved.values.pop("hp") // 100))
    assert sim.game.chosen.hearts == 5


def test_a_value_that_no_longer_fits_is_an_error_until_the_game_says():
    class Knight(tw.Actor):
        hp: int = tw.field(max=100)
        element: Element
        bag: list[Item]

    with pytest.raises(tw.SaveError, match=r"Knight\.hp.*500"):
        restored(Knight)
    assert restored(Knight, migrate=lambda saved: saved.values.update(hp=100)).game.chosen.hp == 100


def test_a_member_that_is_gone_comes_as_its_name():
    class Element(enum.Enum):
        FIRE = 1
        WATER = 2

    class Knight(tw.Actor):
        hp: int
        element: Element
        bag: list[Item]

    def melt(saved):
        saved.values["element"] = {"ICE": Element.WATER}[saved.values["element"]]

    with pytest.raises(tw.SaveError, match=r"Knight\.element.*ICE"):
        restored(Knight)
    assert restored(Knight, migrate=melt).game.chosen.element is Element.WATER


def test_a_class_that_is_gone_is_an_error_until_it_is_dropped():
    with pytest.raises(tw.SaveError, match="there is no"):
        restored()
    sim = restored(migrate=tw.Saved.drop)
    assert sim.game.chosen is None and sim.server.world.all() == []


def test_a_timer_keeps_its_seconds_at_another_tick_rate():
    sim = restored(migrate=tw.Saved.drop, tick_rate=60)
    sim.run(until=lambda: sim.game.has_rung)
    assert sim.now == pytest.approx(1, abs=0.03)


def test_what_is_made_of_a_field_that_was_hidden_stays_hidden():
    def edition(name, migrate=None):
        letter = type("Letter", (tw.Actor,), {"__annotations__": {name: str}})
        return letter, type("Post", (tw.Game,), {"on_migrate": lambda self, saved: migrate(saved)}, actors=[letter])()

    letter, game = edition("text")
    Simulation(game).server.world.spawn(letter(text="secret")).set_when("text", tw.When.OWNER_ONLY)
    letter, later = edition("words", lambda saved: saved.values.update(words=saved.values.pop("text")))
    stranger = Simulation(later, restore=game.save()).connect()
    assert (later.world.one(letter).words, stranger.world.one(letter).words) == ("secret", "")


def test_an_enum_field_that_has_become_a_str_does_not_take_the_members_name_unasked():
    class Suit(enum.StrEnum):
        HEARTS = "h"

    def edition(annotation):
        card = type("Card", (tw.Actor,), {"__annotations__": {"suit": annotation}})

        class Table(tw.Game, actors=[card]):
            def on_start(self):
                self.card = self.world.spawn(card())

        return Table

    class Mended(edition(str)):
        def on_migrate(self, saved):
            saved.values["suit"] = Suit[saved.values["suit"]].value

    data = Simulation(edition(Suit)()).server.save()
    with pytest.raises(tw.SaveError, match=r"Card\.suit holds HEARTS"):
        Simulation(edition(str)(), restore=data)
    assert Simulation(Mended(), restore=data).game.card.suit == "h"
