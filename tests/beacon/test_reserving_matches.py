"""Reservations on a `MatchServer`."""

import asyncio

import pytest

import tickwire as tw
from tests.beacon.kit import result, settle
from tickwire.beacon import Beacon, NoRoom
from tickwire.testing import Simulation

SECRET = "only the matchmaker knows"


class Table(tw.Game, services=[Beacon()], max_players=4, tick_rate=10):
    def on_start(self):
        if self.world.settings.get("mode") == "banned":
            raise tw.Refused("not that mode")


class Teams(Table, services=[Beacon(teams={"red": 2, "blue": 2})]):
    pass


class Closed(Table, services=[Beacon(reservation_required=True)]):
    pass


class Vetting(Table):
    def on_start(self):
        self.service(Beacon).on_reserve, self.match.empty_s = self.vet, 600

    async def vet(self, party):
        await asyncio.sleep(1)
        if party.token == "banned":
            raise tw.Refused("you are banned")


def guarded(game=Table, **options):
    sim = Simulation(game, network=tw.Network(latency_ms=20), **options)
    sim.server.service(Beacon).configure(secret=SECRET)
    return sim, sim.beacon(secret=SECRET)


def test_a_ticket_leads_to_its_match_and_quick_matches_leave_its_seat():
    sim, beacon = guarded()
    seats = result(sim, beacon.reserve(3))
    strangers = settle(sim, [sim.connect(f"stranger {number}", wait=False) for number in range(4)])
    assert [client.code for client in strangers].count(seats.code) == 1 and len(strangers) == 4
    with pytest.raises(tw.Refused, match="the match is full"):
        sim.connect("late", code=seats.code)
    party = settle(sim, [sim.connect(f"member {n}", options=seats.options(n), wait=False) for n in range(3)])
    assert [client.code for client in party] == [seats.code] * 3
    assert sim.server.service(Beacon).reserved == 0
    with pytest.raises(tw.Refused, match="has been used"):
        sim.connect("thief", options=seats.options(0))


def test_a_ticket_gets_in_although_the_match_has_shut_and_nobody_new_reserves():
    sim, beacon = guarded()
    seats = result(sim, beacon.reserve(1))
    sim.server.match(seats.code).open = False
    assert sim.connect("ada", options=seats.options(0)).code == seats.code
    with pytest.raises(NoRoom, match="takes no more players"):
        result(sim, beacon.reserve(code=seats.code))
    assert result(sim, beacon.reserve()).code != seats.code


def test_quick_reservations_fill_the_fullest_match_that_fits():
    sim, beacon = guarded(Teams, settings={"mode": "plain"})
    blitz = tw.QuickMatch(settings={"mode": "blitz"})
    asked = [beacon.reserve(1, "red"), beacon.reserve(2, "red"), beacon.reserve(1, match=blitz), beacon.reserve(2)]
    first, second, third, fourth = (result(sim, reply) for reply in asked)
    assert len({first.code, second.code, third.code}) == 3 and (fourth.code, fourth.team) == (second.code, "blue")
    load = result(sim, beacon.load())
    assert (load.status.reserved, load.status.matches, load.settings) == (6, 3, {"mode": "plain"})
    assert load.vacancies == [({"mode": "plain"}, "", 3), ({"mode": "blitz"}, "", 3)]


def test_the_secret_starts_a_private_match_which_ends_if_nobody_comes():
    sim, beacon = guarded(limits=tw.Limits(new_matches_per_min=1, matches_per_address=1))
    wish = tw.NewMatch(private=True, settings={"rounds": 3}, map="dunes")
    lapsing, cancelled = result(sim, beacon.reserve(2, match=wish)), result(sim, beacon.reserve(match=wish))
    match = sim.server.match(lapsing.code)
    assert (match.private, match.settings, match.session.map_name) == (True, {"rounds": 3}, "dunes")
    assert result(sim, beacon.cancel(cancelled)) == 1
    sim.run(seconds=1)
    assert sim.server.matches == [match]
    sim.run(seconds=45)
    assert (sim.server.matches, sim.server.service(Beacon).reserved) == ([], 0)
    with pytest.raises(tw.Refused, match="it may have ended"):
        sim.connect("ada", options=lapsing.options(0))


def test_what_cannot_be_had_starts_no_match():
    sim, beacon = guarded(Teams, settings={"mode": "plain"}, limits=tw.Limits(matches=1))
    for reply, words in [
        (beacon.reserve(3), "at most 2, not 3"),
        (beacon.reserve(1, "green"), "no team 'green'"),
        (beacon.reserve(match=tw.NewMatch(settings={"mode": 3})), "takes a value like 'plain'"),
        (beacon.reserve(match=tw.NewMatch(settings={"mode": "banned"})), "not that mode"),
        (beacon.reserve(code="XXXX"), "no match has that code"),
    ]:
        with pytest.raises(tw.Refused, match=words) as caught:
            result(sim, reply)
        assert not isinstance(caught.value, NoRoom) and sim.server.matches == []
    seats = result(sim, beacon.reserve(2))
    with pytest.raises(NoRoom, match="no room for another match"):
        result(sim, beacon.reserve(match=tw.NewMatch()))
    sim.server.match(seats.code).close()
    assert sim.server.service(Beacon).reserved == 0
    sim.server.session.announce("on_drain", 5.0)
    with pytest.raises(NoRoom, match="shutting down"):
        result(sim, beacon.reserve())


def test_the_secret_holds_for_every_match_even_from_before_it_was_set():
    sim = Simulation(Table)
    old = sim.connect("ada").code
    sim.server.service(Beacon).configure(secret=SECRET)
    new = sim.connect("bob", match=tw.NewMatch()).code
    for secret in "", "a guess":
        for code in None, old, new:
            with pytest.raises(tw.Refused, match="only this server's matchmaker"):
                result(sim, sim.beacon(code=code, secret=secret).reserve())
        with pytest.raises(tw.Refused, match="only this server's matchmaker"):
            result(sim, sim.beacon(secret=secret).load())
    seats = result(sim, sim.beacon(code=old, secret=SECRET).reserve())
    assert sim.connect("cat", options=seats.options(0)).code == old
    assert SECRET.encode() not in sim.server.save()


@pytest.mark.parametrize("game", [Table, Vetting])
def test_without_the_secret_nobody_starts_a_match(game):
    sim = Simulation(game)
    for beacon in sim.beacon(), sim.beacon(secret="a guess"):
        for wish in None, tw.NewMatch():
            with pytest.raises(tw.Refused, match="only a holder of the server's reserve_secret"):
                result(sim, beacon.reserve(match=wish))
        with pytest.raises(tw.Refused, match="only this server's matchmaker"):
            result(sim, beacon.load())
    assert sim.server.matches == []
    code = sim.connect("ada").code
    assert result(sim, sim.beacon().reserve()).code == code
    with pytest.raises(tw.Refused, match="neither starts nor finds"):
        result(sim, sim.beacon(code=code).reserve(match=tw.NewMatch()))


def test_a_strangers_share_is_for_the_whole_server():
    sim = Simulation(Table)
    first, second = (sim.connect(name, match=tw.NewMatch()).code for name in ("ada", "bob"))
    seats = result(sim, sim.beacon(code=first).reserve(3))
    with pytest.raises(NoRoom, match="one address may hold 3"):
        result(sim, sim.beacon(code=second).reserve())
    sim.connect("cat", options=seats.options(0))
    assert result(sim, sim.beacon(code=second).reserve()).code == second


def test_the_entrance_is_no_way_round_a_matchs_guards():
    class Checking(Table):
        def on_login(self, login):
            pass

    def no(party):
        raise tw.Refused("not today")

    for game, close, words in [
        (Checking, lambda sim: None, "checks who logs in"),
        (Table, lambda sim: sim.server.matches[0].game.service(Beacon).configure(secret=SECRET), "matchmaker"),
        (Table, lambda sim: setattr(sim.server.service(Beacon), "on_reserve", no), "not today"),
    ]:
        sim = Simulation(game)
        code = sim.connect("ada").code
        close(sim)
        for reply in sim.beacon().reserve(), sim.beacon().reserve(code=code), sim.beacon(code=code).reserve():
            with pytest.raises(tw.Refused, match=words):
                result(sim, reply)


def test_a_match_keeps_the_seats_while_on_reserve_decides():
    sim, beacon = guarded(Vetting)
    reply = beacon.reserve(4)
    sim.run(until=lambda: sim.server.matches)
    ada = sim.connect("ada")
    assert not reply.done() and result(sim, reply).code != ada.code
    with pytest.raises(tw.Refused, match="you are banned"):
        result(sim, beacon.reserve(4, token="banned"))
    beacon.reserve(4)
    sim.run(seconds=0.5)
    beacon.close()
    sim.run(seconds=0.5)
    assert {match.code for match in sim.server.matches} == {ada.code, reply.result().code}


def test_reservation_required_closes_every_door_and_starts_no_match():
    sim, beacon = guarded(Closed)
    seats = result(sim, beacon.reserve(2))
    for wish in {}, {"match": tw.NewMatch()}, {"code": seats.code}, {"code": seats.code, "spectate": True}:
        with pytest.raises(tw.Refused, match="only players with a reservation"):
            sim.connect("eve", **wish)
    for ticket in "", "00" * 16, 7, f"{seats.code}-{'00' * 16}", "X" * 99 + "-00", "XXXX-00", seats.key:
        for wish in None, tw.NewMatch():
            with pytest.raises(tw.Refused, match=r"not from this server|no match has that code"):
                sim.connect("eve", match=wish, options={"reservation": ticket})
    assert sim.connect("ada", match=tw.NewMatch(), options=seats.options(0)).code == seats.code
    assert sim.server.stats.services["matches"]["started"] == 1


def test_a_ticket_is_good_in_no_other_match():
    sim, beacon = guarded(Closed)
    ours, theirs = (result(sim, beacon.reserve(match=tw.NewMatch())) for _ in range(2))
    with pytest.raises(tw.Refused, match="not from this server"):
        sim.connect("eve", code=theirs.code, options=ours.options(0))


def test_a_reservation_survives_a_restart():
    sim, beacon = guarded(Teams)
    seats = result(sim, beacon.reserve(2, "blue", match=tw.NewMatch(private=True)))
    sim.restart(sim.server.save())
    sim.run(seconds=2)
    assert sim.server.service(Beacon).reserved == 2
    match = sim.match_of(sim.connect("ada", options=seats.options(0)))
    assert (match.code, match.game.service(Beacon).team_of(match.players[0])) == (seats.code, "blue")


class Booked(Table, services=[Beacon(teams={"red": 2, "blue": 2}, reservation_required=True)]):
    pass


@pytest.mark.parametrize("is_restarted", [False, True])
def test_a_rematch_keeps_reserved_seats_teams_and_parties(is_restarted):
    sim, beacon = guarded(Booked)
    seats = result(sim, beacon.reserve(2, team="blue"))
    sim.connect("ada", options=seats.options(0))
    code = sim.server.matches[0].move_all(tw.NewMatch()).code
    assert (sim.server.match(code).free_seats, sim.server.service(Beacon).reserved) == (2, 1)
    sim.run(ticks=1)
    if is_restarted:
        sim.restart(sim.server.save())
    assert sim.connect("bob", options=seats.options(1)).code == code
    match = sim.server.match(code)
    sim.run(until=lambda: len(match.players) == 2)
    own = match.game.service(Beacon)
    assert [own.team_of(player) for player in match.players] == ["blue", "blue"]
    assert own.party_of(match.players[0]) is own.party_of(match.players[1]) is not None
    assert (match.free_seats, sim.server.service(Beacon).reserved) == (2, 0)


def test_after_a_rematch_a_ticket_still_serves_its_own_player_alone_and_a_key_still_cancels():
    sim, beacon = guarded(Booked)
    seats = result(sim, beacon.reserve(2))
    ada = sim.connect("ada", token="hers", options=seats.options(0))
    match = sim.server.matches[0].move_all(tw.NewMatch())
    sim.run(until=lambda: match.players)
    sim.drop(ada)
    thief = sim.connect("eve", options=seats.options(0), wait=False)
    sim.run(until=lambda: thief.reason)
    assert thief.reason == "the reservation's ticket has been used"
    assert sim.connect("ada", token="hers", options=seats.options(0)).code == match.code
    assert (result(sim, beacon.cancel(seats.key)), match.free_seats) == (1, 3)
