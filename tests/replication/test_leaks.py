"""What the game has taken back, or says once someone is out, does not reach them."""

import pytest

import tickwire as tw
from tickwire.testing import Simulation


class Chat(tw.Message):
    text: str


class Card(tw.Actor, relevant_to=tw.Relevancy.SHOWN):
    plan: str = ""

    @tw.rpc.request(anyone=True)
    def swap(self, other: "Card") -> int:
        return other.id


class Team(Card, relevant_to=tw.Relevancy.GROUP):
    pass


class Table(tw.Game, actors=[Card, Team], messages=[Chat]):
    pass


@pytest.mark.parametrize("cls", [Card, Team])
@pytest.mark.parametrize(("option", "value"), [("update_rate", None), ("update_rate", 2), ("dormant", True)])
def test_a_value_that_was_wiped_before_the_reveal_is_not_sent(cls, option, value):
    sim, seen = Simulation(Table()), set()
    bob, world = sim.connect("bob"), sim.server.world
    card = world.spawn(cls())
    card.group = "red"
    setattr(card.net, option, value)
    sim.run(seconds=1)
    card.plan = "secret"
    card.net.flush()
    sim.run(ticks=3)
    card.plan = "wiped"
    sim.run(ticks=3)
    sim.each_frame.append(lambda: seen.update(each.plan for each in bob.world.all(cls)))
    world.players[0].groups.add("red") if cls is Team else world.show(card, world.players[0])
    sim.run(seconds=1)
    assert seen == {"wiped"}


def test_a_broadcast_after_a_kick_leaves_that_player_out():
    sim = Simulation(Table())
    ada, bob, world = sim.connect("ada"), sim.connect("bob"), sim.server.world
    world.broadcast(Chat("bye"))
    world.players[1].kick("é" * 2000)
    world.broadcast(Chat("ada is the wolf"))
    sim.run(seconds=1)
    assert [len(sim.events(client, tw.Received)) for client in (ada, bob)] == [2, 1]
    assert set(bob.reason) == {"é"}


def test_a_call_whose_required_actor_has_gone_fails_without_running():
    sim = Simulation(Table(), network=tw.Network(latency_ms=50))
    bob, world = sim.connect("bob"), sim.server.world
    kept, gone = world.spawn_many(Card, 2, world.players[0])
    sim.run(seconds=1)
    reply = bob.world.get(kept.id).swap(bob.world.get(gone.id))
    world.despawn(gone)
    sim.run(until=reply.done)
    assert isinstance(reply.exception(), tw.RequestFailed)
