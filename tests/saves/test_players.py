"""Players come back to a restored server: by a new login, or on the connection that they had."""

import pytest

import tickwire as tw
from tests.saves.dungeon import Dungeon, Hero, Rat, Say, Stick, played
from tickwire.testing import Simulation

BAD = tw.Network(latency_ms=70, jitter_ms=20, loss=0.15)


def continued(game=None, **options):
    return Simulation(game or Dungeon(), restore=played()[0].server.save(), **options)


def settle(sim, *clients):
    sim.run(until=lambda: all(sim.events(c, tw.Resumed) and c.connected and c.player for c in clients))
    sim.run(seconds=2)


def test_they_are_known_by_identity_or_else_by_name():
    sim = continued()
    impostor, bo = sim.connect("ada", token="guess"), sim.connect("bo")
    assert impostor.player.id == 3 and bo.mine(Hero).secret == "bo's"
    assert [player.connected for player in bo.world.players] == [False, True, True]
    ada = sim.connect("ada", token="sesame")
    assert ada.mine(Hero).health == 37 and ada.player.id == 1
    assert sim.game._log == ["restore", "join ada", "resume bo", "resume ada"]


def test_a_login_without_a_name_becomes_nobody():
    first = Simulation(Dungeon())
    first.connect()
    assert Simulation(Dungeon(), restore=first.server.save()).connect().player.id == 2


def test_an_account_is_known_under_any_name_and_is_told_to_on_login():
    class Accounts(Dungeon):
        def on_login(self, login):
            login.identity = 42
            self._returning = login.returning
            return {"logins": 1}

    first = Simulation(Accounts())
    first.connect("ada")
    first.server.players[0].data["logins"] = 5
    sim = Simulation(Accounts(), restore=first.server.save())
    assert sim.connect("ada the second").player.id == 1
    assert sim.game._returning is sim.server.players[0] and sim.server.players[0].data == {"logins": 5}


def test_they_hold_their_seats_for_a_while_and_their_actors_for_good():
    sim = continued(limits=tw.Limits(resume_s=5))
    sim.connect("cy")
    with pytest.raises(tw.Refused, match="full"):
        sim.connect("di")
    sim.run(seconds=5)
    di, _ = sim.connect("di"), sim.connect("ed")
    with pytest.raises(tw.Refused, match="full"):
        sim.connect("bo")
    di.close()
    sim.run(seconds=1)
    assert sim.connect("bo").player.id == 2


def test_the_game_can_kick_one_who_is_away():
    sim = continued()
    sim.server.players[1].kick()
    sim.run(ticks=1)
    assert sim.game._log[-1] == "leave bo" and len(sim.server.world.all(Hero)) == 1
    assert sim.connect("bo").player.id == 3


def test_one_who_is_still_away_is_in_the_next_save():
    sim = Simulation(Dungeon(), restore=continued().server.save())
    assert sim.connect("ada", token="sesame").mine(Hero).health == 37


def test_after_a_change_of_map_they_join_it():
    sim = continued()
    sim.game.change_map("tower")
    assert sim.connect("bo").mine(Hero) is not None
    assert sim.game._log[-2:] == ["resume bo", "join bo"]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("is_killed", [True, False])
def test_connected_players_ride_through_a_restart(is_killed, seed):
    sim, ada, bo = played(seed=seed, network=BAD)
    child, world = ada.add_player("kid"), ada.world
    sim.run(until=lambda: child.player)
    save = sim.server.save()
    sim.server.players[0].pawn.health = 1
    ada.controls = Stick(move=(1, 0))
    sim.run(seconds=5)
    if not is_killed:
        sim.server.close(restarting=True)
    reply = ada.mine(Hero).pause(True)
    sim.restart(save)
    settle(sim, ada, bo)
    assert sim.events(ada, tw.Resumed) == [tw.Resumed(restored=True)] and ada.world is world
    assert isinstance(reply.exception(), tw.RequestFailed)
    assert sorted(sim.game._log) == ["restore", "resume ada", "resume bo", "resume kid"]
    assert (ada.player.id, child.player.id, ada.mine(Hero).health) == (1, 3, 37)
    assert 0 < ada.mine(Hero).position.x - sim.server.players[0].pawn.position.x < 10, "still steered, and predicted"
    assert abs(ada.server_time_s - sim.server.tick / 30) < 0.2
    rat = sim.server.world.all(Rat)[0]
    assert 0 < rat.position.y - bo.world.get(rat.id).smoothed.position.y < 1
    bo.send(Say("back"))
    sim.run(until=lambda: sim.events(ada, tw.Received))
    sim.server.world.paused = True
    sim.run(seconds=3)
    sim.assert_converged()
    present = {event.actor for event in sim.events(bo, tw.Spawned)} - {e.actor for e in sim.events(bo, tw.Despawned)}
    assert present == set(bo.world.all())


def test_riding_through_needs_no_login_and_works_twice_from_one_save():
    class Closed(Dungeon):
        def on_login(self, login):
            raise tw.Refused("the round has begun")

    sim, ada, _ = played()
    save = sim.server.save()
    for count in 1, 2:
        sim.restart(save, Closed())
        sim.run(until=lambda count=count: len(sim.events(ada, tw.Resumed)) == count and ada.player)
    sim.restart(sim.server.save(), Dungeon())
    sim.drop(ada)
    assert sim.connect("ada", token="sesame").player.id == 1


def test_one_who_rode_through_can_restart_their_program():
    sim, ada, bo = played()
    sim.restart(sim.server.save())
    settle(sim, ada, bo)
    sim.drop(ada)
    assert sim.connect("ada", token="sesame").player.id == 1


def test_one_who_came_after_the_save_joins_anew():
    sim, ada, _ = played()
    save = sim.server.save()
    cy = sim.connect("cy")
    sim.restart(save)
    settle(sim, ada, cy)
    assert "join cy" in sim.game._log and cy.mine(Hero).secret == "cy's"


def test_a_client_of_another_edition_is_told_the_difference():
    class Ghost(tw.Actor):
        pass

    class Haunted(Dungeon, actors=[Ghost]):
        pass

    sim, ada, _ = played()
    sim.restart(sim.server.save(), Haunted())
    sim.run(until=lambda: ada.reason)
    assert ada.reason.cause is tw.Cause.SCHEMA and "Ghost" in ada.reason


def test_an_identity_of_none_gives_no_seat_to_a_namesake():
    class Guarded(Dungeon):
        def on_login(self, login):
            login.identity = None

    sim = Simulation(Guarded())
    ada = sim.connect("ada", token="shared")
    sim.restart(sim.server.save())
    assert sim.connect("ada", token="shared").player.id == 2
    settle(sim, ada)
    assert ada.player.id == 1


def test_a_game_may_begin_to_set_identities():
    class Named(Dungeon):
        def on_login(self, login):
            login.identity = login.name

    assert continued(Named()).connect("ada", token="sesame").player.id == 1
