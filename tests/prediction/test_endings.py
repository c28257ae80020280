"""`Despawned.ended` tells an actor's end from its going away."""

import pytest

import tickwire as tw
from tests.prediction.scene import Keys
from tests.prediction.test_one_life import Gem, Shell, Tank
from tests.replay.kit import recording
from tickwire.replay import Playback
from tickwire.testing import Simulation


class Arena(tw.Game, actors=[Tank, Shell, Gem]):
    def on_start(self):
        self.world.spawn_many([Gem(x=10), Gem(x=20), Gem(x=30)])

    def on_join(self, player):
        self.world.spawn(Tank(), owner=player)


@pytest.fixture
def sim():
    return Simulation(Arena(), network=tw.Network(latency_ms=75))


@pytest.fixture
def client(sim):
    client = sim.connect("ada")
    sim.run(seconds=2)
    return client


def departures(client, cls):
    seen = []
    client.on(tw.Despawned, lambda event: isinstance(event.actor, cls) and seen.append(event), drawn=True)
    return seen


def test_an_end_and_leaving_the_view_in_one_tick_are_told_apart(sim, client):
    seen, world = departures(client, Gem), sim.server.world
    first, hidden, last = world.all(Gem)
    world.hide(hidden, world.players[0])
    world.despawn_many([first, last])
    sim.run(seconds=1)
    assert {event.actor.x: event.ended for event in seen} == {10: True, 20: False, 30: True}


def test_a_predicted_despawn_is_an_end(sim, client):
    seen = departures(client, tw.Actor)
    client.controls = Keys(dx=1, fire=True)
    sim.run(seconds=2)
    assert [(type(event.actor), event.ended) for event in seen] == [(Shell, True), (Gem, True)]


def test_a_withdrawn_spawn_has_not_ended(sim, client):
    seen = departures(client, Shell)
    sim.server.world.possess(sim.server.world.players[0], None)
    client.controls = Keys(fire=True, hold=True)
    sim.run(seconds=2)
    assert [event.ended for event in seen] == [False]


def test_nothing_ends_with_its_map(sim, client):
    seen = departures(client, tw.Actor)
    sim.game.change_map("next")
    sim.run(seconds=2)
    assert [event.ended for event in seen] == [False] * 4


def test_nothing_ends_in_a_restore(sim, client):
    seen, save = departures(client, tw.Actor), sim.server.save()
    sim.server.close(restarting=True)
    sim.restart(save)
    sim.run(seconds=3)
    assert [event.ended for event in seen] == [False] * 4


class TeamGem(Gem, relevant_to=tw.Relevancy.GROUP):
    pass


class Teams(Arena, actors=[TeamGem]):
    pass


@pytest.mark.parametrize("checkpoint_s", [0.1, 30])
def test_a_replay_tells_an_end_from_leaving_the_view(checkpoint_s, tmp_path):
    with recording(tmp_path / "arena.twr", Teams(), checkpoint_s=checkpoint_s, groups=["red"]) as sim:
        first, _, _ = sim.server.world.all(Gem)
        hidden = sim.server.world.spawn(TeamGem(x=40))
        hidden.group = "red"
        sim.run(seconds=1)
        hidden.group = "blue"
        sim.server.world.despawn(first)
        sim.run(seconds=1)
        sim.game.change_map("next")
        sim.run(seconds=1)
    with Playback(Teams, tmp_path / "arena.twr") as playback:
        seen = departures(playback, Gem)
        playback.advance(3)
    assert {event.actor.x: event.ended for event in seen} == {10: True, 20: False, 30: False, 40: False}
