import pytest

import tickwire as tw
from tests.arena import LOSSY, Arena, Chat, Ship, game_of, settle
from tickwire.testing import Simulation


class Sword(tw.Actor, relevant_to=tw.Relevancy.SHOWN):
    pass


class Knight(tw.Actor):
    def on_spawn(self):
        self.log = []

    @tw.rpc.multicast
    def equip(self, sword: Sword | None) -> None:
        self.log.append(sword and (sword.id, sword.alive))

    @tw.rpc.server(anyone=True)
    def hit(self, damage: int = 1) -> None:
        self.log.append((self.world.caller.name, damage))

    @tw.rpc.server(anyone=True, validate=lambda self, gold: gold < 100)
    def claim(self, gold: int) -> None:
        self.log.append(gold)


def arena():
    sim = Simulation(Arena(), seed=5, network=LOSSY)
    ada, bob = sim.connect(name="ada"), sim.connect(name="bob")
    settle(sim)
    return sim, ada, bob, sim.server.world.all(Ship)[0]


def castle():
    sim = Simulation(game_of(Knight, Sword), network=tw.Network(latency_ms=40))
    knight = sim.server.world.spawn(Knight())
    ada = sim.connect(name="ada")
    return sim, ada, knight, ada.world.get(knight.id)


def test_only_the_owner_may_call_a_server_rpc():
    sim, ada, bob, ship = arena()
    ada.world.get(ship.id).rename("hers")
    settle(sim)
    bob.world.get(ship.id).rename("his")
    with pytest.raises(tw.UsageError, match=r"Ship\.rename.*does not own"):
        settle(sim)
    settle(sim)
    assert (ship.name, sim.server.stats.drops["call_not_owner"], bob.connected) == ("hers", 1, True)


def test_owner_calls_reach_the_owner_in_order_and_multicasts_everyone():
    sim, ada, bob, ship = arena()
    handled = []
    bob.on(Ship.explode, handled.append)
    for number in range(50):
        ship.whisper(str(number))
        sim.run(ticks=1)
    settle(sim)
    sim.network = tw.Network()
    ship.explode()
    settle(sim)
    assert ada.world.get(ship.id).heard == [*map(str, range(50)), "boom"]
    assert (bob.world.get(ship.id).heard, handled) == (["boom"], [bob.world.get(ship.id)])


def test_a_request_returns_its_value_or_its_refusal():
    sim, ada, bob, ship = arena()
    refused, stranger = ada.world.mine(Ship).count_cargo(), bob.world.get(ship.id).count_cargo()
    settle(sim)
    ship.cargo = [7, 8]
    answered = ada.world.mine(Ship).count_cargo()
    assert not answered.done()
    settle(sim)
    assert answered.result() == 2
    with pytest.raises(tw.Refused, match="the hold is empty"):
        refused.result()
    with pytest.raises(tw.RequestFailed, match="only the owner"):
        stranger.result()


def test_arguments_are_checked_at_the_call():
    _, ada, _, _ = arena()
    with pytest.raises(tw.FieldTypeError, match=r"Ship\.rename.*name"):
        ada.world.mine(Ship).rename(5)
    with pytest.raises(tw.UsageError, match="whisper"):
        ada.world.mine(Ship).whisper("only the server may")


def test_a_caller_who_fails_the_validator_is_closed():
    sim, ada, knight, copy = castle()
    copy.claim(5)
    copy.hit()
    copy.claim(5000)
    sim.run(seconds=1)
    assert knight.log == [5, ("ada", 1)]
    assert "Knight.claim" in ada.reason


def test_a_call_runs_after_the_lost_spawn_of_its_argument_and_before_its_despawn():
    sim, _, knight, copy = castle()
    world = sim.server.world
    sim.network = tw.Network(loss=1.0)
    shown, unseen = world.spawn_many([Sword(), Sword()])
    world.show(shown, world.players[0])
    knight.equip(shown)
    knight.equip(unseen)
    world.despawn_many([shown, knight])
    settle(sim)
    assert (copy.log, copy.alive) == ([(shown.id, True), None], False)


def test_a_call_that_crosses_a_despawn_never_reaches_the_actor_in_its_row():
    sim, _, knight, copy = castle()
    copy.hit(9)
    sim.server.world.despawn(knight)
    sim.run(ticks=1)
    successor = sim.server.world.spawn(Knight())
    settle(sim)
    assert (knight.log, successor.log, sim.server.stats.drops["call_on_missing_actor"]) == ([], [], 1)


def test_too_many_calls_raise_at_the_sender():
    sim = Simulation(Arena(), limits=tw.Limits(calls_per_s=10))
    ada = sim.connect(name="ada")
    with pytest.raises(tw.LimitError, match="calls_per_s=10"):
        for _ in range(100):
            ada.send(Chat("spam"))
    settle(sim)
    assert ada.connected


def test_a_tick_runs_calls_then_simulate_then_step_then_on_tick():
    class Nothing(tw.Input):
        pass

    class Clockwork(tw.Actor):
        def simulate(self, controls: Nothing, dt: float) -> None:
            log.append("simulate")

        def step(self, dt):
            log.append("step")

        @tw.rpc.server
        def poke(self) -> None:
            log.append("call")

    class Works(tw.Game, actors=[Clockwork]):
        def on_join(self, player):
            self.world.spawn(Clockwork(), owner=player)

        def on_tick(self, dt):
            log.append("on_tick")

    log = []
    sim = Simulation(Works())
    sim.connect().world.mine(Clockwork).poke()
    sim.run(ticks=2)
    assert log[log.index("call") :][:4] == ["call", "simulate", "step", "on_tick"]
