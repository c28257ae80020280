"""A subclass is as hidden and as guarded as its bases, unless it says otherwise."""

import pytest

import tickwire as tw
from tickwire.testing import Simulation


class Unit(tw.Actor):
    ammo: int = 30


class Soldier(Unit):
    ammo: int = tw.field(default=30, when=tw.When.OWNER_ONLY)

    @tw.rpc.server(validate=lambda self, rounds: rounds <= 10)
    def reload(self, rounds: int) -> None:
        self.ammo += rounds


class Light(Unit):
    ammo: int = tw.field(default=5, max=50)


class Sniper(Soldier):
    ammo: int = tw.field(default=5, max=9)

    @tw.rpc.server
    def reload(self, rounds: int) -> None:
        self.ammo = 9


class Veteran(Sniper):
    ammo: float = tw.field(default=5)


class Scout(Light, Soldier):
    pass


class Herald(Soldier):
    ammo: int = tw.field(default=5, when=tw.When.ALWAYS)


class Secret(tw.Actor, relevant_to=tw.Relevancy.OWNER):
    pass


class Spy(Light, Secret):
    pass


class Army(tw.Game, actors=[Sniper, Veteran, Scout, Herald, Spy]):
    pass


def enlist(cls):
    sim = Simulation(Army())
    ada, bob = sim.connect(), sim.connect()
    sim.server.world.spawn(cls(ammo=3), owner=sim.server.players[0])
    sim.run(ticks=3)
    return sim, ada, bob


@pytest.mark.parametrize(("cls", "enemy_reads"), [(Sniper, 5), (Veteran, 5), (Scout, 5), (Herald, 3)])
def test_a_field_that_is_declared_again_keeps_its_when(cls, enemy_reads):
    _, ada, bob = enlist(cls)
    assert (ada.world.one(cls).ammo, bob.world.one(cls).ammo) == (3, enemy_reads)


def test_a_class_keeps_the_relevancy_of_its_second_base():
    _, ada, bob = enlist(Spy)
    assert ada.world.mine(Spy) and not bob.world.all(Spy)


def test_an_overriding_rpc_keeps_the_validator():
    sim, ada, _ = enlist(Sniper)
    ada.world.mine(Sniper).reload(11)
    sim.run(seconds=1)
    assert "validator" in ada.reason
