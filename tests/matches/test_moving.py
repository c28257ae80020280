"""From one match to another, and through a restart."""

import pytest

import tickwire as tw
from tests.matches.games import BAD, Duel, Hand, Note, Squad, Table, refusal, rosters, rush, settle
from tickwire.testing import Simulation


class Checked(Duel):
    def on_login(self, login):
        if login.options.pop("once") in SPENT:
            raise tw.Refused("spent")
        SPENT.add(login.name)
        return {"wins": 0}


SPENT = set()


@pytest.mark.parametrize("seed", range(6))
def test_a_rematch_needs_no_login_and_brings_the_players_data(seed):
    SPENT.clear()
    sim = Simulation(Checked, seed, BAD)
    ada, bob = (sim.connect(name, options={"once": name}) for name in ("ada", "bob"))
    old, notes = sim.match_of(ada), []
    ada.on(Note, notes.append)
    old.game.table.count, old.players[0].data["wins"] = 7, 1
    old.world.broadcast(Note("good game"))
    new = old.move(old.players, tw.NewMatch(settings={"round": 2}))
    sim.run(until=lambda: all(client.code == new.code and client.player for client in (ada, bob)))
    settle(sim)
    assert {player.name: player.data["wins"] for player in new.players} == {"ada": 1, "bob": 0}
    assert (ada.world.one(Table).count, ada.world.settings, notes) == (0, {"round": 2}, [Note("good game")])
    assert not any(event.ended for event in sim.events(ada, tw.Despawned))
    assert (sim.events(ada, tw.Moved), sim.events(ada, tw.Reconnecting)) == ([tw.Moved(new.code)], [])
    assert (sorted(old.game.left), sim.server.matches) == (["ada", "bob"], [new])


def test_seats_are_held_for_movers_through_an_outage_and_then_lapse():
    sim = Simulation(Duel)
    ada, bob = rush(sim, ["ada", "bob"])
    ada.network = bob.network = tw.Network(loss=1.0)
    new = sim.match_of(ada).move(sim.match_of(ada).players, tw.NewMatch())
    assert sim.connect("cat").code != new.code
    sim.run(seconds=15)
    ada.network = None
    sim.run(until=lambda: new.players)
    sim.run(seconds=26)
    assert ([player.name for player in new.players], new.free_seats) == (["ada"], 1)


def test_a_move_works_without_resumes_and_again_and_again():
    sim = Simulation(Duel, limits=tw.Limits(resume_s=0))
    ada = sim.connect("ada")
    for _ in range(3):
        new = sim.match_of(ada).move(sim.match_of(ada).players, tw.NewMatch())
        sim.run(until=lambda new=new: new.players and ada.player)
    assert len(sim.events(ada, tw.Moved)) == 3 and ada.reason is None


def test_zones_are_found_by_their_map():
    sim = Simulation(Squad, map="town")
    clients = rush(sim, "abc")
    town = sim.match_of(clients[0])
    caves = {town.move(player, tw.QuickMatch(map="cave")) for player in town.players[:2]}
    settle(sim)
    assert len(caves) == 1
    assert sorted(client.world.map_name for client in clients) == ["cave", "cave", "town"]


def test_those_who_share_a_screen_move_together_and_keep_their_party():
    sim = Simulation(Squad)
    ada, bob = rush(sim, ["ada", "bob"], match=tw.QuickMatch(party="w", party_size=2))
    child = ada.add_player("kid")
    sim.run(until=lambda: child.player)
    old = sim.match_of(ada)
    new = old.move([player for player in old.players if player.name != "kid"], tw.NewMatch())
    new.open = False
    settle(sim)
    assert (rosters(sim), child.player.name, bob.code) == ([["ada", "bob", "kid"]], "kid", new.code)
    assert len({new.party_of(player) for player in new.players} - {None}) == 1


def test_a_move_that_cannot_be_made_moves_nobody():
    sim = Simulation(Duel)
    ada, _, cat = rush(sim, ["ada", "bob", "cat"])
    match = sim.match_of(ada)
    for to, words in (cat.code, "no room"), ("NOPE", "no match has that code"), (match, "already"):
        with pytest.raises(tw.Refused, match=words):
            match.move(match.players, to)
    with pytest.raises(tw.UsageError, match="not in this match"):
        match.move(sim.match_of(cat).players, tw.NewMatch())
    settle(sim)
    assert rosters(sim) == [["ada", "bob"], ["cat"]]


def test_nobody_is_moved_into_a_match_that_is_ending():
    sim = Simulation(Squad)
    one, two = (sim.match_of(sim.connect(match=tw.NewMatch())) for _ in range(2))
    one.move_all(sim.server.new_match())
    with pytest.raises(tw.Refused, match="that match has ended"):
        two.move_all(one)


def test_a_match_may_close_in_the_tick_in_which_it_moves_its_players():
    sim = Simulation(Duel)
    ada = sim.connect("ada")
    old = sim.match_of(ada)
    old.world.after(0.1, lambda: (old.move(old.players, tw.NewMatch()), old.close()))
    settle(sim)
    assert old.closed and sim.match_of(ada) is not old


def test_a_server_of_one_match_names_the_fix():
    sim = Simulation(Duel())
    sim.connect()
    with pytest.raises(tw.UsageError, match="MatchServer"):
        sim.game.match.move(sim.server.players, tw.NewMatch())


@pytest.mark.parametrize("is_graceful", [False, True])
def test_every_match_and_code_survives_a_restart_and_its_players_ride_through(is_graceful):
    sim = Simulation(Duel, network=BAD)
    ada = sim.connect("ada", match=tw.NewMatch(private=True, settings={"rounds": 3}))
    bob, cat = rush(sim, ["bob", "cat"])
    dan, eve = sim.connect("dan"), sim.connect("eve", code=ada.code, spectate=True)
    sim.match_of(dan).open, sim.match_of(bob).game.table.count = False, 5
    codes, save = [match.code for match in sim.server.matches], sim.server.save()
    if is_graceful:
        sim.server.close(restarting=True)
    sim.restart(save)
    sim.run(until=lambda: all(sim.events(client, tw.Resumed) for client in (ada, bob, cat, dan, eve)))
    settle(sim)
    assert [(m.code, m.private, m.open) for m in sim.server.matches] == list(
        zip(codes, (True, False, False), (True, True, False), strict=True)
    )
    assert (cat.world.one(Table).count, ada.world.settings, eve.spectating) == (5, {"rounds": 3}, True)
    assert ada.mine(Hand).secret == ada.player.id
    assert sim.connect().code not in codes
    assert sim.connect("fay", code=codes[0]).code == codes[0]


def test_a_move_that_is_under_way_is_saved():
    sim = Simulation(Duel)
    ada = sim.connect("ada", token="secret")
    ada.network, sim.match_of(ada).players[0].data = tw.Network(loss=1.0), [1, 2]
    code = sim.match_of(ada).move(sim.match_of(ada).players, tw.NewMatch()).code
    sim.run(seconds=1)
    sim.restart(sim.server.save())
    ada.network = None
    sim.run(until=lambda: ada.code == code and ada.player)
    assert sim.match_of(ada).players[0].data == [1, 2]


def test_after_a_restart_a_name_alone_opens_no_private_match_and_a_password_does():
    sim = Simulation(Squad)
    ada = sim.connect("ada", match=tw.NewMatch(private=True))
    bob = sim.connect("bob", token="secret", code=ada.code)
    sim.drop(ada), sim.drop(bob)
    sim.restart(sim.server.save())
    assert sim.connect("ada").code != ada.code
    assert sim.connect("bob", token="secret").code == ada.code


def test_a_match_that_is_newer_than_the_save_has_ended_and_one_that_nobody_returns_to_ends():
    sim = Simulation(Duel)
    sim.drop(sim.connect())
    save = sim.server.save()
    late = sim.connect(code=(host := sim.connect(match=tw.NewMatch())).code)
    sim.drop(host)
    sim.restart(save)
    sim.run(until=lambda: late.reason)
    assert (late.reason.cause, len(sim.server.matches)) == (tw.Cause.NO_MATCH, 1)
    sim.run(seconds=31)
    assert sim.server.matches == []


def test_the_wrong_kind_of_save_and_a_match_that_no_longer_fits_are_named():
    sim = Simulation(Duel)
    code = sim.connect().code
    with pytest.raises(tw.SaveError, match="restore it with a MatchServer"):
        Simulation(Duel(), restore=sim.server.save())
    with pytest.raises(tw.SaveError, match="restore it with a Server"):
        Simulation(Duel, restore=Simulation(Duel()).server.save())
    with pytest.raises(tw.SaveError, match=f"in the match {code}, .*Hand"):
        Simulation(type("Duel", (tw.Game,), {}, actors=[Table]), restore=sim.server.save())
    assert refusal(sim, code=code) is None


class Accounts(Duel):
    def on_login(self, login):
        if "account" in login.options:
            login.identity = login.options["account"]
        return {"wins": 0}


@pytest.mark.parametrize("is_by_code", [False, True])
@pytest.mark.parametrize("crashed_s", [0, 12])
@pytest.mark.parametrize("known_by", [{"token": "secret"}, {"options": {"account": 7}}])
def test_a_player_who_crashes_around_a_move_finds_their_seat_and_data(known_by, crashed_s, is_by_code):
    sim = Simulation(Accounts, network=tw.Network(latency_ms=40))
    ada, _ = sim.connect("ada", **known_by), sim.connect("bob")
    old = sim.match_of(ada)
    old.players[0].data = {"wins": 1}
    sim.drop(ada)
    sim.run(seconds=crashed_s)
    new = old.move_all(tw.NewMatch())
    new.open = False
    sim.connect("ada", code=old.code if is_by_code else None, **known_by)
    settle(sim)
    assert {player.name: player.data["wins"] for player in new.players} == {"ada": 1, "bob": 0}


def test_a_namesake_does_not_take_the_seat_of_a_player_who_is_moving():
    sim = Simulation(Duel, network=tw.Network(latency_ms=100))
    ada = sim.connect("ada", token="shared", match=tw.NewMatch(private=True))
    other = sim.connect("ada", token="shared", wait=False)
    sim.run(seconds=0.4)
    new = sim.match_of(ada).move_all(tw.NewMatch())
    sim.run(until=lambda: other.player and ada.code == new.code and ada.player)
    assert new.private and other.code != new.code


@pytest.mark.parametrize("frames", range(0, 130, 6))
def test_a_redeploy_at_any_moment_of_a_move_loses_and_doubles_nobody(frames):
    sim = Simulation(Accounts, network=tw.Network(latency_ms=60))
    clients = [*rush(sim, ["ada", "bob"]), sim.connect("eve", spectate=True)]
    old = sim.match_of(clients[0])
    for player in old.players:
        player.data = {"wins": 1}
    code = old.move(old.players + old.spectators, tw.NewMatch()).code
    sim.run(seconds=frames / sim.frame_rate)
    save = sim.server.save()
    sim.server.close(restarting=True)
    sim.restart(save)
    sim.run(seconds=15)
    sim.assert_converged()
    assert [client.code for client in clients] == [match.code for match in sim.server.matches] * 3 == [code] * 3
    assert [player.data for player in sim.server.matches[0].players] == [{"wins": 1}] * 2


def test_what_on_leave_assigns_is_brought_along():
    class Packs(Duel):
        def on_leave(self, player):
            player.data = [hand.secret for hand in self.world.owned_by(player, Hand)]

    sim = Simulation(Packs)
    new = sim.match_of(sim.connect()).move_all(tw.NewMatch())
    sim.run(until=lambda: new.players)
    assert new.players[0].data == [1]


@pytest.mark.parametrize("is_loading", [False, True])
def test_players_who_are_away_since_a_restart_can_be_moved(is_loading):
    sim = Simulation(Accounts, network=tw.Network(latency_ms=150))
    ada, _ = rush(sim, ["ada", "bob"])
    sim.match_of(ada).players[0].data = {"wins": 1}
    sim.restart(sim.server.save())
    old = sim.match_of(ada)
    sim.run(until=lambda: not is_loading or old.session.seats)
    new = old.move(old.players, tw.NewMatch())
    sim.run(until=lambda: len(new.players) == 2)
    settle(sim)
    assert {player.name: player.data["wins"] for player in new.players} == {"ada": 1, "bob": 0}
    assert (sorted(old.game.left), sim.server.matches) == (["ada", "bob"], [new])


def test_rematches_take_along_the_slow_and_keep_the_first_code_through_a_restart():
    sim = Simulation(Squad)
    ada = sim.connect("ada", match=tw.NewMatch(private=True))
    first, eve = ada.code, sim.connect("eve", code=ada.code, spectate=True, network=tw.Network(latency_ms=300))
    for _ in range(12):
        new = sim.match_of(ada).move_all(tw.NewMatch())
        sim.run(until=lambda new=new: new.players and ada.player)
    sim.restart(sim.server.save())
    sim.run(seconds=15)
    assert sim.connect("bob", code=first).code == eve.code == new.code != sim.connect().code
    assert eve.spectating


def test_a_newcomer_starts_on_the_servers_map_and_still_finds_a_match_that_has_changed_it():
    sim = Simulation(Squad, map="lobby", settings={"rounds": 3})
    lobby = sim.match_of(rush(sim, "abc")[0])
    lobby.move(lobby.players[:2], tw.QuickMatch(map="boss"))
    lobby.game.change_map("lobby at night")
    sim.restart(sim.server.save())
    assert sim.connect().code == lobby.code


def test_after_a_crash_players_whose_ids_a_later_rematch_had_shifted_get_their_own_seats():
    sim = Simulation(Squad, network=tw.Network(latency_ms=40))
    first, ada, bob = sim.connect("first"), sim.connect("ada"), sim.connect("bob")
    first.close()
    sim.run(seconds=1)
    code, save = ada.code, sim.server.save()
    new = sim.match_of(ada).move_all(tw.NewMatch())
    sim.run(until=lambda: len(new.players) == 2 and ada.player and bob.player)
    assert (ada.player.id, bob.player.id) == (1, 2)
    sim.restart(save)
    sim.run(seconds=15)
    assert [(each.code, each.player.id, each.player.name) for each in (ada, bob)] == [
        (code, 2, "ada"),
        (code, 3, "bob"),
    ]


@pytest.mark.parametrize("ahead_ticks", range(0, 16, 2))
def test_nothing_is_drawn_on_its_way_from_where_its_namesake_in_the_last_match_was(ahead_ticks):
    class Dot(tw.Actor):
        position: tw.Vec2 = tw.field(step=0.01, smooth=True)

        def step(self, dt):
            self.position += (dt, 0)

    class Zones(tw.Game, actors=[Dot], tick_rate=20):
        def on_start(self):
            self.world.spawn(Dot(position=(0, self.world.settings.get("y", 0))))

    sim, wrong = Simulation(Zones, network=tw.Network(latency_ms=30)), []
    ada = sim.connect(wait=False)
    sim.run(until=lambda: sim.server.matches)
    sim.run(ticks=ahead_ticks)
    cave = sim.server.new_match(settings={"y": 200})
    sim.each_frame.append(lambda: wrong.extend({dot.position.y for dot in ada.world.drawn(Dot)} - {0, 200}))
    sim.run(seconds=3)
    sim.match_of(ada).move_all(cave)
    sim.run(seconds=3)
    assert ([dot.position.y for dot in ada.world.drawn(Dot)], wrong) == ([200], [])


@pytest.mark.parametrize("moved_after_s", [0.5, 2, 3.9, 4.0, 4.1, 4.2])
@pytest.mark.parametrize("how", ["quick", "code", "code, and the match goes on"])
def test_a_player_who_is_moved_while_their_restart_is_being_checked_ends_up_there_alone(how, moved_after_s):
    sim = Simulation(Accounts, network=tw.Network(latency_ms=20))
    ada, _ = sim.connect("ada", token="secret"), sim.connect("bob")
    old = sim.match_of(ada)
    old.players[0].data = {"wins": 3}
    sim.drop(ada)
    again = sim.connect("ada", token="secret", code=None if how == "quick" else old.code, wait=False)
    sim.run(seconds=moved_after_s)
    new = old.move(old.players[0], tw.NewMatch()) if "goes on" in how else old.move_all(tw.NewMatch())
    sim.run(seconds=8)
    where = [(m.code, p.data) for m in sim.server.matches for p in m.players if p.name == "ada"]
    assert (again.code, where) == (new.code, [(new.code, {"wins": 3})])


def test_the_code_that_was_typed_leads_a_restarted_player_two_matches_on_and_nobody_else():
    sim = Simulation(Accounts)
    ada = sim.connect("ada", token="secret", match=tw.NewMatch(private=True))
    typed = ada.code
    for _ in range(2):
        final = sim.match_of(ada).move(sim.match_of(ada).players, tw.NewMatch())
        sim.run(until=lambda final=final: final.players and ada.player)
    sim.drop(ada)
    assert refusal(sim, "eve", token="secret", code=typed).cause is tw.Cause.NO_MATCH
    assert sim.connect("ada", token="secret", code=typed).code == final.code


@pytest.mark.parametrize("is_kicked_first", [False, True])
def test_a_kick_overrules_a_move(is_kicked_first):
    sim = Simulation(Squad)
    ada, bob = rush(sim, ["ada", "bob"])
    child = ada.add_player("kid")
    sim.run(until=lambda: child.player)
    old = sim.match_of(ada)
    unwanted = [player for player in old.players if player.name != "ada"]
    for player in unwanted * is_kicked_first:
        player.kick("out")
    new = old.move_all(tw.NewMatch())
    for player in unwanted * (not is_kicked_first):
        player.kick("out")
    settle(sim)
    assert (rosters(sim), new.free_seats, bob.reason, bob.reason.cause) == ([["ada"]], 3, "out", tw.Cause.KICKED)
    assert [event.reason for event in sim.events(ada, tw.ChildLeft)] == ["out"]


@pytest.mark.parametrize("outage_s", [0, 6, 20])
def test_the_old_matchs_last_word_arrives_through_an_outage(outage_s):
    sim = Simulation(Duel)
    ada, notes = sim.connect(), []
    ada.on(Note, lambda note: notes.append((note.text, ada.code)))
    old, ada.network = sim.match_of(ada), tw.Network(loss=1.0)
    old.world.broadcast(Note("you won"))
    new = old.move_all(tw.NewMatch())
    old.players[0].send(Note("bye"))
    sim.run(seconds=outage_s)
    ada.network = None
    sim.run(until=lambda: new.players)
    assert notes == [("you won", old.code), ("bye", old.code)]


def test_a_rematch_keeps_the_settings_and_its_spectators_through_a_crash_of_the_server():
    sim = Simulation(Duel)
    ada = sim.connect(match=tw.NewMatch(settings={"rounds": 3, "round": 1}))
    eve = sim.connect(code=ada.code, spectate=True)
    sim.restart(sim.server.save())
    new = sim.match_of(ada).move_all(tw.NewMatch(settings={"round": 2}))
    final = new.move_all(sim.server.new_match())
    sim.run(until=lambda: final.players and final.spectators and eve.spectating)
    assert (new.settings, final.find(eve.code)) == ({"rounds": 3, "round": 2}, final)


@pytest.mark.parametrize("frames", range(10, 60, 5))
def test_a_client_that_is_logging_in_rides_through_a_redeploy(frames):
    sim = Simulation(Duel, network=tw.Network(latency_ms=40))
    ada = sim.connect(wait=False)
    sim.run(seconds=frames / sim.frame_rate)
    save = sim.server.save()
    sim.server.close(restarting=True)
    sim.restart(save)
    sim.run(until=lambda: ada.reason or (ada.player and ada.connected and sim.server.matches))
    assert ada.reason is None
