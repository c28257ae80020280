import pytest

import tickwire as tw
from tests.saves.dungeon import Dungeon, Hero, Rat, Say, Stick, facts, played
from tickwire.testing import Simulation

SLOW = tw.Network(latency_ms=80, jitter_ms=10, loss=0.05)


def test_the_world_stands_still_while_calls_and_messages_run():
    sim, ada, bo = played(network=SLOW)
    world, ada.controls = sim.server.world, Stick(move=(1, 0))
    reply = ada.mine(Hero).pause(True)
    sim.run(until=reply.done)
    before, tick = facts(world), world.tick
    bo.send(Say("tea"))
    late = sim.connect("cy")
    sim.run(seconds=3)
    assert before.items() <= facts(world).items() and world.tick == tick and sim.events(ada, tw.Received)
    assert ada.world.paused and late.world.paused and ada.world.tick == late.world.tick == sim.game._ticks[-1]
    sim.assert_converged()
    for actor in ada.world.all():
        assert actor.smoothed.position.distance_to(actor.position) <= (0.25 if isinstance(actor, Hero) else 1e-9)


def test_each_tick_runs_once_wherever_the_game_pauses():
    sim, ada, _ = played()
    world = sim.server.world
    for switch in [ada.mine(Hero).pause, lambda paused: setattr(world, "paused", paused)] * 2:
        world.after(0.1, setattr, world, "paused", True)
        for paused in False, True, False, False:
            sim.run(ticks=7)
            switch(paused)
    sim.run(ticks=7)
    assert sim.game._ticks == list(range(1, world.tick + 1)) and world.tick < sim.server.tick - 20
    assert 0 <= ada.world.tick - world.tick <= 3


def test_timers_wait_on_both_sides():
    sim, ada, _ = played()
    fired = []
    for world in sim.server.world, ada.world:
        world.after(1, lambda: fired.append(sim.now))
    began, sim.server.world.paused = sim.now, True
    sim.run(seconds=5)
    sim.server.world.paused = False
    sim.run(seconds=2)
    assert fired == pytest.approx([began + 6] * 2, abs=0.15)


def test_prediction_takes_up_where_the_world_stopped():
    sim, ada, _ = played(network=SLOW)
    world, hero = sim.server.world, ada.mine(Hero)
    world.paused = True
    sim.run(seconds=2)
    ada.controls = Stick(move=(1, 0), jump=True)
    sim.run(seconds=2)
    leads, truth = [], world.get(hero.id)
    assert hero.position == truth.position
    sim.each_frame.append(lambda: leads.append(hero.age - truth.age))
    world.paused = False
    sim.run(seconds=2)
    assert max(leads) < 12 and leads[-1] > 0, "no replay ran the paused ticks"
    assert truth.jumps == hero.jumps == 0 and truth.position.x > 20


def test_a_paused_save_is_restored_paused():
    sim, _, _ = played()
    sim.server.world.paused = True
    sim.run(seconds=1)
    restored = Simulation(Dungeon(), restore=sim.server.save())
    bo = restored.connect("bo")
    restored.run(seconds=1)
    assert bo.world.paused and facts(restored.server.world) == facts(sim.server.world) and bo.world.all(Rat)


def test_only_the_server_pauses():
    _, ada, _ = played()
    with pytest.raises(tw.UsageError, match="for the server"):
        ada.world.paused = True
