"""Many clients at once: the work for each must not grow with their number."""

import pytest

import tickwire as tw
from tickwire.session import gate
from tickwire.testing import Simulation


class Counted(int):
    """A port or an identity that counts how often any is compared or hashed."""

    looks = 0

    def __eq__(self, other):
        Counted.looks += 1
        return int.__eq__(self, other)

    def __hash__(self):
        Counted.looks += 1
        return int.__hash__(self)


class Hall(tw.Game, max_players=400):
    pass


def rush(sim, count, port=int):
    clients = [sim.connect(str(number), port=port(1000 + number), wait=False) for number in range(count)]
    sim.run(until=lambda: all(client.player for client in clients))
    return clients


def test_handshakes_that_do_not_fit_an_update_are_answered_in_the_next(monkeypatch):
    monkeypatch.setattr(gate, "MAX_HANDSHAKES", 4)
    alone, crowded = Simulation(Hall(), frame_rate=30), Simulation(Hall(), frame_rate=30)
    rush(alone, 4)
    rush(crowded, 40)
    assert crowded.server.tick == alone.server.tick + 9
    assert not crowded.server.stats.drops


def test_handshakes_beyond_the_queue_get_in_by_trying_again(monkeypatch):
    monkeypatch.setattr(gate, "MAX_HANDSHAKES", 4)
    monkeypatch.setattr(gate, "MAX_WAITING_HANDSHAKES", 8)
    sim = Simulation(Hall(), frame_rate=30)
    rush(sim, 13)
    assert sim.server.stats.drops == {"busy": 1}


def test_a_client_that_resumes_is_not_compared_with_every_other():
    def looks(count):
        sim = Simulation(Hall(), frame_rate=30, limits=tw.Limits(timeout_s=1))
        rush(sim, count, Counted)
        sim.network = tw.Network(loss=1)
        sim.run(until=lambda: not any(player.connected for player in sim.server.players))
        sim.network, Counted.looks = tw.Network(), 0
        sim.run(until=lambda: all(player.connected for player in sim.server.players))
        return Counted.looks

    assert looks(60) <= 11 * looks(6)


class Accounts(Hall):
    kind = Counted

    def on_login(self, login):
        login.identity, self.last = self.kind(login.name), login


def test_a_login_is_not_compared_with_every_seat():
    def looks(count):
        Counted.looks = 0
        rush(Simulation(Accounts(), frame_rate=30), count)
        return Counted.looks

    assert looks(60) <= 11 * looks(6)


@pytest.mark.parametrize(("first", "second"), [(int, float), (list, list), (set, frozenset), (frozenset, set)])
def test_equal_identities_lead_to_one_seat_even_if_they_cannot_be_hashed(first, second):
    sim = Simulation(Accounts())
    sim.game.kind = first
    ids = [sim.connect(name).player.id for name in "12"]
    sim.game.kind = second
    assert [sim.connect(name).player.id for name in "321"] == [3, *reversed(ids)]


def test_an_identity_that_is_changed_after_the_login_counts_from_then_on():
    sim = Simulation(Accounts())
    guest = sim.connect("1").player.id
    sim.game.last.identity = 7
    assert [sim.connect(name).player.id == guest for name in "17"] == [False, True]
