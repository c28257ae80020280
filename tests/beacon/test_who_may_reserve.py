"""Reserving is as closed as logging in."""

import pytest

import tickwire as tw
from tests.beacon.kit import result
from tickwire.beacon import Beacon, NoRoom
from tickwire.hosting import Lifecycle
from tickwire.session import ServerHalf
from tickwire.testing import Simulation
from tickwire.transport.hosts import origin_of


class Open(tw.Game, services=[Beacon()], max_players=16):
    pass


class Password(Open):
    def on_login(self, login):
        if login.token != "sesame":
            raise tw.Refused("wrong password")


class Doorman(ServerHalf):
    def on_login(self, login):
        raise tw.Refused("members only")


class Club(tw.Service):
    name = "club"

    def server(self, session):
        return Doorman()


@pytest.mark.parametrize(("game", "services"), [(Password, []), (Open, [Club()])])
def test_where_logins_are_checked_a_stranger_reserves_nothing(game, services):
    sim = Simulation(game(), services=services)
    with pytest.raises(tw.Refused, match="reserve_secret or an on_reserve"):
        result(sim, sim.beacon().reserve(1))
    assert sim.server.service(Beacon).reserved == 0


def test_a_matchmaker_or_the_games_own_check_may_reserve_every_seat():
    sim = Simulation(Password())
    sim.server.service(Beacon).secret = "matchmaker"
    assert len(result(sim, sim.beacon(secret="matchmaker").reserve(16)).tickets) == 16
    sim = Simulation(Password())
    sim.server.service(Beacon).on_reserve = lambda party: None
    assert len(result(sim, sim.beacon().reserve(16)).tickets) == 16


@pytest.mark.parametrize(("max_players", "share"), [(2, 1), (4, 3), (6, 4), (16, 8)])
def test_on_an_open_server_one_address_leaves_seats_for_others(max_players, share):
    class Small(Open, max_players=max_players):
        pass

    sim = Simulation(Small(), services=[Lifecycle()])
    with pytest.raises(tw.Refused, match=f"may hold {share} reserved"):
        result(sim, sim.beacon().reserve(max_players))
    held = [result(sim, sim.beacon().reserve(1)) for _ in range(share)]
    with pytest.raises(NoRoom, match=f"may hold {share} reserved"):
        result(sim, sim.beacon().reserve(1))
    assert sim.connect("walk-in").player
    sim.connect("member", options=held[0].options(0)).close()
    sim.run(seconds=1)
    assert result(sim, sim.beacon().reserve(1)).tickets


def test_ports_and_the_addresses_of_one_ipv6_network_are_one_origin():
    assert origin_of(("192.0.2.1", 1)) == origin_of(("::ffff:192.0.2.1", 2, 0, 0)) != origin_of(("192.0.2.2", 1))
    assert origin_of(("2001:db8::1", 1)) == origin_of(("2001:db8::f:2", 1)) != origin_of(("2001:db8:0:1::1", 1))


@pytest.mark.parametrize("secret", ["", "  ", b"bytes"])
def test_an_empty_secret_is_an_error_and_no_open_door(secret):
    with pytest.raises(tw.ConfigError, match="not empty"):
        Simulation(Open()).server.service(Beacon).secret = secret
