"""Players who are expected in a match, and never get there."""

import asyncio

import pytest

import tickwire as tw
from examples.tictactoe import Board, TicTacToe
from tests.matches.games import Duel, Hand, Note, Squad, rosters, rush, settle
from tickwire.testing import Simulation

PAIR = tw.QuickMatch(party="otters", party_size=2)


class Diary(Duel):
    def on_start(self):
        super().on_start()
        self.diary = []

    def on_join(self, player):
        super().on_join(player)
        self.diary.append(("join", player.name, player.connected))

    def on_leave(self, player):
        self.diary.append(("leave", player.name, player.data))


class Paired(Diary):
    @classmethod
    def on_queue(cls, queue):
        if len(queue.waiting) >= 2:
            queue.seat(queue.waiting[:2])


@pytest.mark.parametrize("is_private", [False, True])
def test_a_game_that_knows_nothing_of_no_shows_tells_the_opponent(is_private):
    sim = Simulation(TicTacToe, frame_rate=10)
    ada = sim.connect("ada", match=tw.NewMatch(private=is_private))
    sim.drop(sim.connect("bob", code=ada.code))
    sim.match_of(ada).move_all(tw.NewMatch())
    sim.run(seconds=45)
    assert (ada.world.one(Board).result, [player.name for player in ada.world.players]) == ("bob left", ["ada"])


@pytest.mark.parametrize("is_restarted", [False, True])
def test_a_mover_who_never_arrives_comes_and_goes_once_with_their_data(is_restarted):
    sim = Simulation(Diary, frame_rate=10)
    ada, bob = rush(sim, ["ada", "bob"])
    old = sim.match_of(ada)
    old.world.player(bob.player.id).data = {"gold": 7}
    sim.drop(bob)
    code = old.move(old.players, tw.NewMatch()).code
    sim.run(seconds=5)
    if is_restarted:
        sim.restart(sim.server.save())
    sim.run(seconds=90)
    new = sim.server.match(code)
    assert new.game.diary == [("join", "ada", True), ("join", "bob", False), ("leave", "bob", {"gold": 7})]
    assert (new.free_seats, len(new.world.all(Hand))) == (1, 1)
    settle(sim)


@pytest.mark.parametrize("has_crashed", [False, True])
@pytest.mark.parametrize(("game", "wish"), [(Paired, None), (Diary, PAIR)])
def test_one_of_a_group_or_a_party_who_never_loads_comes_and_goes(game, wish, has_crashed):
    parties = []

    class Teams(game):
        def on_join(self, player):
            super().on_join(player)
            parties.append(self.match.party_of(player))

    sim = Simulation(Teams, network=tw.Network(latency_ms=100), frame_rate=20)
    ada, bob = (sim.connect(name, wait=False, match=wish) for name in ("ada", "bob"))
    sim.run(until=lambda: sim.server.stats.players == 2)
    sim.drop(bob) if has_crashed else bob.close()
    sim.run(seconds=45)
    diary = sim.match_of(ada).game.diary
    assert sorted(diary) == [("join", "ada", True), ("join", "bob", False), ("leave", "bob", None)]
    assert parties[0] == parties[1] and (parties[0] is None) == (wish is None)


def test_a_stranger_who_never_loads_was_never_there():
    sim = Simulation(Diary, network=tw.Network(latency_ms=100))
    ada, bob = sim.connect("ada"), sim.connect("bob", wait=False)
    sim.run(until=lambda: sim.server.stats.players == 2)
    bob.close()
    sim.run(seconds=2)
    assert sim.match_of(ada).game.diary == [("join", "ada", True)]


def test_a_lobby_that_sends_a_no_show_on_does_not_strand_the_other():
    class Relay(Diary):
        def on_join(self, player):
            super().on_join(player)
            if self.world.settings.get("is_lobby") and len(self.world.players) == 2:
                self.match.move(self.world.players, tw.NewMatch())

    sim = Simulation(Relay, frame_rate=10)
    ada, bob = rush(sim, ["ada", "bob"])
    sim.drop(bob)
    sim.match_of(ada).move_all(tw.NewMatch(settings={"is_lobby": True}))
    sim.run(seconds=90)
    last = sim.match_of(ada)
    assert (last.settings, last.game.diary[1:]) == ({}, [("join", "bob", False), ("leave", "bob", None)])


@pytest.mark.parametrize("names", [["banned", "ada"], ["ada", "banned"]])
@pytest.mark.parametrize("check_s", [0, 1, 60])
def test_when_one_of_a_group_is_refused_the_others_keep_their_place_in_the_queue(names, check_s):
    class Bans(Paired):
        async def on_login(self, login):
            if login.name == "banned":
                await asyncio.sleep(check_s)
                raise tw.Refused("banned")

    sim, clients = Simulation(Bans, frame_rate=10), {}
    for name in names:
        clients[name] = sim.connect(name, wait=False)
        sim.run(seconds=0.5)
    sim.run(seconds=35)
    assert clients["banned"].reason == ("banned" if check_s < 60 else "took too long to log in")
    assert (clients["ada"].reason, sim.server.matches) == (None, [])
    late = [sim.connect(name, wait=False) for name in ("bob", "cat")]
    sim.run(seconds=2)
    assert (rosters(sim), late[1].code) == ([["ada", "bob"]], None)
    assert [player.name for player in sim.server.matches[0].players] == ["ada", "bob"]


@pytest.mark.parametrize("latency_ms", [0, 50])
@pytest.mark.parametrize("frames", range(16))
def test_one_who_quits_at_any_point_of_a_move_frees_their_seat_at_once(latency_ms, frames):
    sim = Simulation(Diary, network=tw.Network(latency_ms=latency_ms), frame_rate=20)
    ada, bob = rush(sim, ["ada", "bob"])
    new = sim.match_of(ada).move_all(tw.NewMatch())
    sim.run(seconds=frames / 20)
    bob.close()
    sim.run(seconds=2)
    assert [entry[0] for entry in new.game.diary if entry[1] == "bob"] == ["join", "leave"]
    assert (new.free_seats, [player.name for player in new.players]) == (1, ["ada"])


@pytest.mark.parametrize("frames", range(0, 16, 2))
def test_a_quit_during_a_move_frees_the_seats_of_all_who_share_the_screen(frames):
    sim = Simulation(Squad, network=tw.Network(latency_ms=50), frame_rate=20)
    ada, bob = rush(sim, ["ada", "bob"])
    bob.add_player("kid")
    sim.run(seconds=1)
    new = sim.match_of(ada).move_all(tw.NewMatch())
    sim.run(seconds=frames / 20)
    bob.close()
    sim.run(seconds=2)
    assert (new.free_seats, sorted(new.game.left)) == (3, ["bob", "kid"])


def test_a_client_that_quits_during_a_move_stops_dialling_a_server_that_has_gone():
    sim = Simulation(Duel, frame_rate=20)
    ada = sim.connect("ada")
    sim.match_of(ada).move_all(tw.NewMatch())
    sim.run(until=lambda: ada.session.is_moving)
    sim.network = tw.Network(loss=1.0)
    ada.close()
    sim.run(seconds=11, until=lambda: not sim.hub.lingering)


@pytest.mark.parametrize("is_restarted", [False, True])
@pytest.mark.parametrize(("timeout_s", "resume_s"), [(2, 3), (10, 0)])
def test_the_seat_of_a_mover_who_crashed_is_held_as_long_as_any_other(timeout_s, resume_s, is_restarted):
    sim = Simulation(Duel, limits=tw.Limits(timeout_s=timeout_s, resume_s=resume_s), frame_rate=20)
    ada, bob = rush(sim, ["ada", "bob"])
    sim.drop(bob)
    old = sim.match_of(ada)
    new = old.move([old.world.player(bob.player.id)], tw.NewMatch())
    if is_restarted:
        sim.restart(sim.server.save())
        new = sim.server.match(new.code)
    began = sim.now
    sim.run(until=lambda: new.game.left)
    assert sim.now - began == pytest.approx(timeout_s + resume_s, abs=0.5)


def test_a_movers_seat_is_held_from_when_they_were_last_heard():
    sim = Simulation(Duel, limits=tw.Limits(timeout_s=2, resume_s=0), frame_rate=20)
    ada = sim.connect("ada")
    sim.network = tw.Network(latency_ms=400)
    sim.run(seconds=3)
    old = sim.match_of(ada)
    old.players[0].send(Note("well played"))
    new = old.move_all(tw.NewMatch())
    sim.run(seconds=10)
    assert (ada.reason, new.game.left) == (None, [])
