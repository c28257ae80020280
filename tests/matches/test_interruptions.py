"""An outage in the middle of a move, and what a redeploy means for the game and for programs that restart."""

import pytest

import tickwire as tw
from tests.matches.games import Duel, Hand
from tickwire.testing import Simulation

LINK = tw.Reconnecting, tw.Resumed, tw.Disconnected


def link_events(sim, client):
    return [event for event in sim.events(client) if isinstance(event, LINK)]


def moving(frames):
    sim = Simulation(Duel, frame_rate=20)
    ada = sim.connect("ada")
    eve = sim.connect("eve", code=ada.code, spectate=True)
    new = sim.match_of(ada).move_all(tw.NewMatch())
    sim.run(seconds=frames / 20)
    return sim, new, ada, eve


@pytest.mark.parametrize("frames", range(9))
def test_an_outage_at_any_point_of_a_move_is_told_and_outlasted(frames):
    sim, new, ada, eve = moving(frames)
    sim.network = tw.Network(loss=1.0)
    sim.run(seconds=9)
    assert link_events(sim, ada) == link_events(sim, eve) == []
    sim.run(seconds=2)
    assert link_events(sim, ada) == link_events(sim, eve) == [tw.Reconnecting()]
    sim.run(seconds=26)
    sim.network = tw.Network()
    sim.run(seconds=5)
    for client in ada, eve:
        assert link_events(sim, client) == [tw.Reconnecting(), tw.Resumed()]
        assert (client.connected, sim.events(client, tw.Moved)) == (True, [tw.Moved(new.code)])
    assert ada.mine(Hand) and eve.spectating and not sim.events(eve, tw.Joined)
    assert len(sim.events(eve, tw.MapLoaded)) == 2


@pytest.mark.parametrize("frames", [0, 3, 6])
def test_a_mover_gives_up_when_its_seat_is_no_longer_held(frames):
    sim, _, ada, _ = moving(frames)
    sim.network = tw.Network(loss=1.0)
    sim.run(seconds=39)
    assert ada.reason is None
    sim.run(seconds=2)
    assert [type(event) for event in link_events(sim, ada)] == [tw.Reconnecting, tw.Disconnected]


@pytest.mark.parametrize("frames", range(9))
def test_link_events_come_in_pairs_when_a_redeploy_meets_a_move(frames):
    sim, new, ada, eve = moving(frames)
    save = sim.server.save()
    sim.server.close(restarting=True)
    sim.run(seconds=12)
    sim.restart(save)
    sim.run(seconds=5)
    for client in ada, eve:
        assert [type(event) for event in link_events(sim, client)] == [tw.Reconnecting, tw.Resumed]
        assert (client.connected, client.code) == (True, new.code)


@pytest.mark.parametrize("is_many", [True, False], ids=["many", "one"])
def test_a_redeploy_is_nobodys_leaving_but_a_plain_close_is_everyones(is_many):
    calls = []

    class Recording(Duel):
        def on_leave(self, player):
            calls.append(player.name)

        def on_close(self):
            calls.append("close")

    sim = Simulation(Recording if is_many else Recording(), frame_rate=20)
    ada, _ = sim.connect("ada"), sim.connect("bob")
    sim.match_of(ada).players[1].kick("cheat")
    save = sim.server.save()
    sim.server.close(restarting=True)
    assert calls == ["close"]
    sim.restart(save)
    sim.run(until=lambda: sim.events(ada, tw.Resumed) and ada.player)
    assert calls == ["close", "bob"]
    sim.server.close()
    assert calls == ["close", "bob", "ada", "close"]


@pytest.mark.parametrize("wish", [tw.QuickMatch(), tw.NewMatch(private=True)], ids=["quick", "private"])
def test_a_bare_name_leads_to_no_match_but_counts_with_the_code(wish):
    sim = Simulation(Duel, frame_rate=20)
    ada = sim.connect("ada", match=wish)
    sim.connect("bob", code=ada.code)
    code, hand = ada.code, ada.mine(Hand).id
    sim = Simulation(Duel, seed=1, frame_rate=20, restore=sim.server.save())
    assert sim.connect("ada", match=wish).code != code
    assert sim.connect("ada", code=code).mine(Hand).id == hand


@pytest.mark.parametrize(("away_s", "empty_s", "is_kept"), [(25, 0, True), (35, 0, False), (60, 120, True)])
def test_a_new_version_ends_running_clients_and_keeps_their_match_for_a_while(away_s, empty_s, is_kept):
    class Old(Duel, version="1"):
        def on_restore(self):
            self.match.empty_s = empty_s

    new = type("Old", (Old,), {"__qualname__": Old.__qualname__, "__module__": __name__}, version="2")
    sim = Simulation(Old, frame_rate=20)
    ada = sim.connect("ada", token="sesame")
    save = sim.server.save()
    sim.server.close(restarting=True)
    sim.restart(save, new)
    sim.run(seconds=away_s)
    assert ada.reason.cause is tw.Cause.VERSION
    again = sim.connect("ada", token="sesame")
    assert (again.code == ada.code, len(again.world.all(Hand))) == (is_kept, 1)
