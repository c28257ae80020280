import random
from collections import Counter

import pytest

import tickwire as tw
from tests.arena import Arena
from tests.beacon.kit import Match, TeamMatch, result, settle
from tickwire.beacon import Beacon, NoRoom
from tickwire.testing import Simulation


@pytest.fixture
def sim():
    return Simulation(Match(), seed=1, network=tw.Network(latency_ms=20), frame_rate=30)


@pytest.fixture
def beacon(sim):
    return sim.beacon()


@pytest.mark.parametrize("game", [Match, TeamMatch])
@pytest.mark.parametrize("seed", range(4))
def test_fifty_racing_parties_never_overbook_sixteen_seats(game, seed):
    sim, chance = Simulation(game(), seed=seed, network=tw.Network.named("bad"), frame_rate=30), random.Random(seed)
    server = sim.server.service(Beacon)
    sim.each_frame.append(lambda: peaks.append(len(sim.server.players) + server.reserved))
    peaks = []
    strangers = [sim.connect(wait=False, options={"check_s": chance.random() / 2}) for _ in range(seed * 2)]
    teams = [None, "red", "blue"] if game is TeamMatch else [None]
    asks = [(chance.randint(1, 5), chance.choice(teams)) for _ in range(50)]
    replies = [sim.beacon().reserve(size, team) for size, team in asks]
    sim.run(until=lambda: all(reply.done() for reply in replies))
    early = settle(sim, strangers)

    granted = [(ask, reply.result()) for ask, reply in zip(asks, replies, strict=True) if not reply.exception()]
    assert all(isinstance(reply.exception(), tw.Refused | None) for reply in replies)
    assert all(len(got.tickets) == size and team in (None, got.team) for (size, team), got in granted)
    assert len(early) + sum(size for (size, _), _ in granted) == 16

    late = [sim.connect(wait=False) for _ in range(5)]
    members = {
        sim.connect(wait=False, options={"reservation": ticket, "check_s": chance.random()}): got.team
        for _, got in granted
        for ticket in got.tickets
    }
    assert settle(sim, [*late, *members]) == list(members)
    assert {client.reason.cause for client in late} == {tw.Cause.FULL}
    assert max(peaks) == len(sim.server.players) == 16
    assert all(server.team_of(client.player) == team for client, team in members.items())
    if game is TeamMatch:
        assert Counter(map(server.team_of, sim.server.players)) == {"red": 8, "blue": 8}


def test_a_party_gets_all_its_seats_or_none(sim, beacon):
    result(sim, beacon.reserve(13))
    with pytest.raises(NoRoom, match="room for 3, not 4"):
        result(sim, beacon.reserve(4))
    with pytest.raises(tw.Refused, match="at most 16, not 17") as never:
        result(sim, beacon.reserve(17))
    assert not isinstance(never.value, NoRoom)
    assert result(sim, beacon.status()).free == 3


def test_seats_outlast_the_connection_that_reserved_them(sim, beacon):
    seats = result(sim, beacon.reserve(16))
    beacon.close()
    sim.run(seconds=5)
    with pytest.raises(tw.Refused, match="full"):
        sim.connect()
    assert sim.connect(options=seats.options(15)).player


def test_unclaimed_seats_lapse_after_45_seconds(sim, beacon):
    seats = result(sim, beacon.reserve(3))
    ada = sim.connect(options=seats.options(0))
    sim.run(seconds=44)
    assert result(sim, beacon.status()).reserved == 2
    sim.run(seconds=1)
    assert result(sim, beacon.status()).reserved == 0
    assert ada.connected
    with pytest.raises(tw.Refused, match="lapsed"):
        sim.connect(options=seats.options(1))


def test_cancel_frees_what_is_unclaimed_and_needs_the_key(sim, beacon):
    seats = result(sim, beacon.reserve(3))
    sim.connect(options=seats.options(0))
    other = sim.beacon()
    assert [result(sim, other.cancel(key)) for key in (seats.tickets[1], "nonsense", seats.key, seats)] == [0, 0, 2, 0]
    with pytest.raises(tw.Refused, match="cancelled"):
        sim.connect(options=seats.options(1))


@pytest.mark.parametrize("token", ["", "account"])
def test_logins_that_race_with_one_ticket_get_one_seat(sim, beacon, token):
    options = result(sim, beacon.reserve(2)).options(0) | {"check_s": 0.5}
    clients = [sim.connect(f"twin{n}", token=token, options=options, wait=False) for n in range(3)]
    assert len(settle(sim, clients)) == 1
    assert {client.reason for client in clients} == {None, "the reservation's ticket has been used"}
    with pytest.raises(tw.Refused, match="has been used"):
        sim.connect("latecomer", token=token, options=options)
    assert sim.server.service(Beacon).reserved == 1


def test_a_ticket_that_is_cancelled_during_the_login_takes_no_other_seat(sim, beacon):
    seats = result(sim, beacon.reserve())
    slow = sim.connect(options=seats.options(0) | {"check_s": 3}, wait=False)
    sim.run(seconds=1)
    result(sim, beacon.cancel(seats))
    assert settle(sim, [slow]) == []
    assert (slow.reason, slow.reason.cause) == ("the reservation was cancelled", tw.Cause.REFUSED)


@pytest.mark.parametrize("is_full", [False, True])
@pytest.mark.parametrize("fate", ["has lapsed", "was cancelled", "has been used", "not from this server"])
def test_a_bad_ticket_is_told_its_own_fate(sim, fate, is_full):
    server = sim.server.service(Beacon)
    seats = server.reserve(2)
    options = {"reservation": "ab" * 16} if fate == "not from this server" else seats.options(0)
    if fate == "has lapsed":
        sim.run(seconds=46)
    elif fate == "was cancelled":
        server.cancel(seats)
    elif fate == "has been used":
        sim.connect("ada", token="a", options=options)
    if is_full:
        server.reserve(server.status.free)
    bob = sim.connect("bob", token="b", options=options, wait=False)
    assert settle(sim, [bob]) == []
    assert fate in bob.reason and bob.reason.cause is tw.Cause.REFUSED


def test_a_refused_login_does_not_spend_the_ticket(sim, beacon):
    options = result(sim, beacon.reserve()).options(0)
    with pytest.raises(tw.Refused, match="not you"):
        sim.connect("mallory", options=options)
    assert sim.connect("ada", options=options).player


def test_a_player_who_restarts_gets_back_in_with_the_same_ticket(sim, beacon):
    options = result(sim, beacon.reserve(16)).options(0)
    first = sim.connect("ada", token="t", options=options)
    sim.drop(first)
    assert sim.connect("ada", token="t", options=options).player.id == first.player.id


def test_a_seat_is_free_again_and_its_ticket_void_once_its_player_leaves(sim, beacon):
    options = result(sim, beacon.reserve(16)).options(0)
    sim.connect(options=options).close()
    sim.run(until=lambda: not sim.server.players)
    with pytest.raises(tw.Refused, match="lapsed"):
        sim.connect(options=options)
    assert sim.connect().player


def test_split_screen_players_claim_their_own_tickets(sim, beacon):
    seats = result(sim, beacon.reserve(16))
    ada = sim.connect(options=seats.options(0))
    friend, gatecrasher = ada.add_player(options=seats.options(1)), ada.add_player()
    sim.run(seconds=1)
    assert friend.player and not gatecrasher.player
    server = sim.server.service(Beacon)
    assert server.party_of(ada.player) is server.party_of(friend.player) is not None


def test_a_party_stays_on_one_team():
    sim = Simulation(TeamMatch())
    beacon, server = sim.beacon(), sim.server.service(Beacon)
    assert [result(sim, beacon.reserve(*ask)).team for ask in [(5, "blue"), (4,)]] == ["blue", "red"]
    with pytest.raises(tw.Refused, match="team red has room for 4, not 5"):
        result(sim, beacon.reserve(5))
    with pytest.raises(tw.Refused, match="no team 'green'; the teams are red, blue"):
        result(sim, beacon.reserve(1, "green"))
    ada = sim.connect().player
    server.move(ada, "blue")
    assert result(sim, beacon.status()).teams == {"red": 4, "blue": 2}
    server.reserve(4, "red")
    with pytest.raises(tw.Refused, match="room for 0"):
        server.move(ada, "red")


def test_the_game_can_vet_reservations(sim, beacon):
    async def vet(party):
        if party.token != "premium":
            raise tw.Refused(f"no party of {party.size} for you")

    sim.server.service(Beacon).on_reserve = vet
    with pytest.raises(tw.Refused, match="no party of 2"):
        result(sim, beacon.reserve(2))
    assert len(result(sim, beacon.reserve(2, token="premium")).tickets) == 2


def test_with_a_secret_only_the_matchmaker_reserves(sim, beacon):
    sim.server.service(Beacon).secret = "sésame"
    with pytest.raises(tw.Refused, match="matchmaker"):
        result(sim, beacon.reserve())
    assert result(sim, sim.beacon(secret="sésame").reserve()).tickets


def test_a_server_can_demand_a_reservation_and_make_them_itself():
    sim = Simulation(Arena(), services=[Beacon(reservation_required=True, reservations=False)])
    with pytest.raises(tw.Refused, match="only players with a reservation"):
        sim.connect()
    with pytest.raises(tw.Refused, match="takes no reservations"):
        result(sim, sim.beacon().reserve())
    assert sim.connect(options=sim.server.service(Beacon).reserve().options(0)).player


@pytest.mark.parametrize("ticket", ["", "zz", "00" * 16, 7, ["a"]])
def test_a_made_up_ticket_is_refused(sim, ticket):
    with pytest.raises(tw.Refused, match="not from this server"):
        sim.connect(options={"reservation": ticket})


@pytest.mark.parametrize("ask", [(0,), (-1,), (1.5,), ("2",), (1, 3), (1, None, b"x")])
def test_a_senseless_party_raises_at_the_call(beacon, ask):
    with pytest.raises(tw.FieldError, match="cannot reserve"):
        beacon.reserve(*ask)


def test_teams_that_cannot_hold_the_players_fail_at_the_declaration():
    with pytest.raises(tw.DeclarationError, match="4 seats, but max_players is 16"):

        class Cramped(Match, services=[Beacon(teams={"red": 2, "blue": 2})]):
            pass

    with pytest.raises(tw.DeclarationError, match="seats by name"):
        Beacon(teams=["red", "blue"])
