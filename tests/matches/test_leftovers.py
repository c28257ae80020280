"""What a client has kept of a world that it has left names nothing in the next, where the same ids are in use."""

import pytest

import tickwire as tw
from tickwire.testing import Simulation


class Die(tw.Actor):
    rolls: int = 0

    @tw.rpc.request(anyone=True)
    def roll(self) -> None:
        self.rolls += 1

    @tw.rpc.request(anyone=True)
    def knows(self, die: "Die | None", player: tw.Player | None) -> list[bool]:
        return [die is not None, player is not None]


class Point(tw.Message):
    die: Die | None
    player: tw.Player | None


class Dice(tw.Game, actors=[Die], messages=[Point], tick_rate=10):
    def on_start(self):
        self.die, self.heard = self.world.spawn(Die()), []

    def on_message(self, player, message):
        self.heard.append((message.die, message.player))


def leave(sim, ada, how):
    if how == "rejoin":
        ada.close()
        return sim.connect("ada", match=tw.NewMatch())
    if how == "rematch":
        sim.match_of(ada).move_all(tw.NewMatch())
    else:
        save = sim.server.save()
        sim.server.close(restarting=True)
        sim.restart(save)
    sim.run(until=lambda: len(sim.events(ada, tw.Joined)) == 2)
    return ada


@pytest.mark.parametrize(("game", "how"), [(Dice, "rematch"), (Dice, "restart"), (Dice(), "restart")])
def test_a_call_on_an_old_actor_fails_as_after_a_despawn(game, how):
    sim = Simulation(game)
    ada = sim.connect("ada")
    old = ada.world.one(Die)
    leave(sim, ada, how)
    reply = old.roll()
    sim.run(until=reply.done)
    assert (str(reply.exception()), ada.world.one(Die).id) == ("the actor is gone", old.id)
    assert sim.match_of(ada).game.die.rolls == 0


@pytest.mark.parametrize("how", ["rematch", "restart", "rejoin"])
def test_an_old_actor_or_player_arrives_as_none(how):
    sim = Simulation(Dice)
    ada = sim.connect("ada")
    old = ada.world.one(Die), ada.player
    ada = leave(sim, ada, how)
    assert (ada.world.one(Die).id, ada.player.id) == (old[0].id, old[1].id)
    ada.send(Point(*old))
    reply = ada.world.one(Die).knows(*old)
    sim.run(until=reply.done)
    assert (reply.result(), sim.match_of(ada).game.heard) == ([False, False], [(None, None)])


def test_a_retry_of_a_request_that_a_move_has_failed_fails_too():
    sim = Simulation(Dice, network=tw.Network(latency_ms=50))
    ada, retries = sim.connect("ada"), []
    old = ada.world.one(Die)

    def retry(reply):
        retries.append(old.roll())
        ada.send(Point(old, ada.player))

    new = sim.match_of(ada).move_all(tw.NewMatch())
    old.roll().add_done_callback(retry)
    sim.run(seconds=3)
    assert [str(reply.exception()) for reply in retries] == ["the actor is gone"]
    assert (new.game.die.rolls, new.game.heard) == (0, [])
