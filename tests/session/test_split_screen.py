"""Split-screen players who come and go at awkward moments."""

from concurrent.futures import Future

import pytest

import tickwire as tw
from tests.arena import Arena, Chat, Ship
from tickwire.testing import Simulation

SLOW = tw.Network(latency_ms=40)


def couch(game=Arena, network=SLOW, **options):
    sim = Simulation(game(), network=network, **options)
    ada = sim.connect(name="ada", token="first")
    bob = ada.add_player("bob", token="second")
    return sim, ada, bob


class Pondering(Arena):
    def on_login(self, login):
        return Future() if login.name == "bob" else None


def test_a_child_that_has_left_cannot_act_for_the_one_that_follows_it():
    sim, ada, bob = couch()
    sim.run(until=lambda: bob.player)
    sim.server.players[1].kick("out")
    sim.run(until=lambda: sim.events(ada, tw.ChildLeft))
    cy = ada.add_player("cy")
    with pytest.raises(tw.UsageError, match="has left"):
        bob.send(Chat("boo"))
    bob.leave()
    sim.run(seconds=2)
    assert (bob.player, bob.mine(Ship), cy.player.name) == (None, None, "cy")


def test_a_child_whose_login_is_undecided_holds_nobody_up_and_can_leave():
    sim, ada, bob = couch(Pondering)
    bob.send(Chat("early"))
    ada.send(Chat("hello"))
    sim.run(seconds=1)
    assert ("ada", "hello") in sim.game.log
    bob.leave()
    sim.run(seconds=1, until=lambda: sim.events(ada, tw.ChildLeft))


def test_a_child_that_is_kicked_as_it_joins_leaves_no_player_behind():
    class Closed(Arena):
        def on_join(self, player):
            if player.name == "bob":
                player.kick("the lobby is closed")

    sim, ada, _ = couch(Closed)
    sim.run(seconds=2)
    cy = ada.add_player("cy")
    assert cy.player is None
    cy.send(Chat("hello"))
    sim.run(seconds=2)
    assert ("cy", "hello") in sim.game.log


@pytest.mark.parametrize("seed", range(20))
def test_a_childs_last_message_arrives_before_it_leaves(seed):
    sim, ada, bob = couch(seed=seed)
    sim.run(until=lambda: bob.player)
    sim.network = tw.Network(latency_ms=40, loss=0.3)
    bob.send(Chat("bye"))
    sim.run(ticks=1)
    bob.leave()
    sim.run(until=lambda: sim.events(ada, tw.ChildLeft))
    assert sim.game.log[-2:] == [("bob", "bye"), ("leave", "bob")]


@pytest.mark.parametrize("comes_back", [True, False])
def test_a_restarted_program_finds_its_childrens_seats_held_for_a_while(comes_back):
    sim, ada, bob = couch()
    sim.run(until=lambda: bob.mine(Ship))
    ship_id = bob.mine(Ship).id
    sim.drop(ada)
    ada = sim.connect(name="ada", token="first")
    sim.run(seconds=1)
    bob = ada.add_player("bob", token="second") if comes_back else None
    sim.run(seconds=tw.Limits().resume_s + 1)
    assert len(sim.server.players) == len(sim.server.session.peers) + comes_back == 1 + comes_back
    assert bob is None or bob.mine(Ship).id == ship_id


def test_a_child_has_its_own_actors_when_it_joins_an_idle_world_over_a_thin_link():
    class Card(tw.Actor):
        text: str = "x" * 200

    class Table(tw.Game, actors=[Card]):
        def on_join(self, player):
            self.world.spawn_many(Card, 40 if player.name == "bob" else 0, owner=player)

    sim = Simulation(Table(), network=SLOW)
    ada, hands = sim.connect(net_speed_bytes_s=20_000), []
    sim.run(seconds=1)
    ada.on(tw.Joined, lambda event: hands.append(len(ada.world.owned_by(event.player, Card))))
    ada.add_player("bob")
    sim.run(seconds=3)
    assert hands == [40]


def test_a_login_that_a_replaced_connection_left_undecided_takes_no_seat():
    verdicts = [None, Future()]

    class Slow(Arena):
        def on_login(self, login):
            return verdicts.pop() if login.name == "cy" else None

    sim, ada, _ = couch(Slow)
    stale = verdicts[1]
    ada.add_player("cy", token="third")
    sim.run(seconds=1)
    sim.drop(ada)
    cy = sim.connect(name="ada", token="first").add_player("cy", token="third")
    sim.run(seconds=1)
    assert stale.cancelled()
    assert cy.player is not None
