"""What one client may cost the server is limited by the second, and an honest one loses nothing by it."""

import itertools

import pytest

import tickwire as tw
from tests.arena import LOSSY
from tickwire.beacon import Beacon, Request
from tickwire.bulk import Bulk
from tickwire.schema import pack
from tickwire.testing import Simulation

MIB = 1 << 20
RATE = 2000


class Controls(tw.Input):
    run: bool = False
    path: list[int] = tw.field(default_factory=list)


class Paint(tw.Message):
    serial: int
    cells: list[int] = tw.field(default_factory=list)
    padding: bytes = b""


class Painter(tw.Actor):
    steps: int = 0

    def simulate(self, controls: Controls, dt: float) -> None:
        self.steps += controls.run

    @tw.rpc.server
    def paint(self, serial: int, cells: list[int]) -> None:
        self.world.game.on_message(self.owner, Paint(serial, cells))


class Total(tw.Struct):
    count: int


class Count(Request[Total]):
    cells: list[int]


class Board(tw.Game, actors=[Painter], messages=[Paint], services=[Beacon()]):
    def on_start(self):
        self.arrived, self.joins = [], []

    def on_join(self, player):
        self.joins.append(self.world.tick)
        self.world.spawn(Painter(), owner=player)

    def on_message(self, player, message):
        self.arrived.append((self.world.tick, message.serial, len(message.cells)))

    def serials(self):
        return [serial for _, serial, _ in self.arrived]

    def busiest_second(self):
        return max(sum(n for tick, _, n in self.arrived if 0 <= tick - start < 30) for start, _, _ in self.arrived)


class BulkBoard(Board, services=[Bulk()]):
    pass


def board(game=Board, network=None, **limits):
    sim = Simulation(game(), network=network, frame_rate=30, limits=tw.Limits(values_per_s=RATE, **limits))
    return sim, sim.connect("ada")


@pytest.mark.parametrize("network", [None, LOSSY], ids=["clean", "lossy"])
def test_large_calls_and_messages_are_spread_out_and_keep_their_order(network, caplog):
    sim, ada = board(network=network)
    for serial in range(0, 12, 3):
        ada.send(Paint(serial, [1] * 3000))
        ada.world.mine(Painter).paint(serial + 1, [1] * 3000)
        ada.send(Paint(serial + 2))
    sim.run(until=lambda: len(sim.game.arrived) == 12)
    assert sim.game.serials() == list(range(12)) and ada.connected
    assert sim.game.busiest_second() == 3000
    assert sim.game.arrived[-1][0] - sim.game.arrived[0][0] < 30 * 1.1 * 8 * 3000 / RATE
    assert caplog.text.count("values_per_s") == 1


def test_a_client_in_debt_still_steers_and_delays_nobody_else():
    sim, ada = board()
    bob = sim.connect("bob")
    ada.send(Paint(0, [1] * 20 * RATE))
    ada.send(Paint(1))
    sim.run(until=lambda: sim.game.arrived)
    ada.controls = Controls(run=True)
    bob.send(Paint(2))
    sim.run(seconds=2)
    assert sim.game.serials() == [0, 2]
    assert sim.server.world.get(ada.world.mine(Painter).id).steps > 50


def test_unreliable_messages_beyond_the_limit_are_dropped_and_counted():
    sim, ada = board()
    for serial in range(90):
        ada.send(Paint(serial, [1] * 500), reliable=False)
        sim.run(ticks=1)
    sim.run(ticks=3)
    assert RATE * 0.9 <= sim.game.busiest_second() <= RATE * 1.25 + 500
    assert sim.server.stats.drops["over_budget"] == 90 - len(sim.game.arrived) and ada.connected


def test_inputs_are_limited_too():
    sim, ada = board()
    for serial in range(60):
        ada.session.send("prediction.inputs", pack([0, 0, sim.server.tick, [0, 0, [False, [serial] * 1000]]]))
        sim.run(ticks=1)
    assert sim.server.stats.drops["over_budget"] > 50


@pytest.mark.parametrize("game", [Board, BulkBoard])
def test_what_waits_on_the_server_is_bounded_and_all_of_it_arrives(game):
    sim, ada = board(game, reliable_to_server_bytes=MIB)
    account, most_bytes = sim.server.session.seats[ada.player.id].peer.account, 0
    ada.send(Paint(0, [1] * 30 * RATE))
    for serial in range(1, 50):
        ada.send(Paint(serial, padding=serial.to_bytes(4) * (MIB // 8)))
    while len(sim.game.arrived) < 50:
        sim.run(ticks=1)
        most_bytes = max(most_bytes, account.waiting_bytes)
        assert ada.connected and sim.now < (120 if game is BulkBoard else 100)  # Inflating is paid for too.
    assert sim.game.serials() == list(range(50))
    # The bulk channel inflates nothing for a client in debt, so large messages wait at the sender.
    assert 0 < most_bytes < MIB if game is BulkBoard else 4 * MIB < most_bytes < 9 * MIB


def test_calls_that_the_server_kept_waiting_are_no_flood():
    sim, ada = board(calls_per_s=10, timeout_s=2, resume_s=0)
    serials = itertools.count()
    ada.send(Paint(next(serials), [1] * 40 * RATE))
    for _ in range(450):
        ada.send(Paint(next(serials)))
        sim.run(ticks=3)
    sim.run(seconds=1)
    assert ada.connected and sim.game.serials() == list(range(451))


def test_what_a_client_sent_before_it_left_still_runs():
    sim, ada = board()
    ada.send(Paint(0, [1] * 5 * RATE))
    ada.send(Paint(1))
    ada.close()
    sim.run(until=lambda: not sim.server.players)
    assert sim.game.serials() == [0, 1]


def test_a_connection_without_a_seat_gets_a_tenth():
    sim, _ = board()
    sim.server.service(Beacon).answer(Count, lambda request: Total(len(request.cells)))
    beacon = sim.beacon()
    replies = [beacon.ask(Count([1] * (RATE // 10))) for _ in range(10)]
    sim.run(seconds=5)
    assert 4 <= sum(reply.done() for reply in replies) <= 6
    sim.run(until=replies[-1].done)
    assert {reply.result().count for reply in replies} == {RATE // 10}


def test_split_screen_players_cannot_come_and_go_at_the_speed_of_the_link():
    sim, ada = board()
    children = []
    for _ in range(150):
        children = [child for child in children if child.player is None or child.leave()]
        while len(children) < 4:
            try:
                children.append(ada.add_player())
            except tw.LimitError:
                break
        sim.run(ticks=1)
    assert 50 < len(sim.game.joins) <= 1 + 20 * 5.25 + 1


def test_a_burst_of_small_messages_is_paid_for_like_any_other():
    sim, ada = board(calls_per_s=1000)  # The allowance then pays for 5,960 messages a second.
    for serial in range(4900):
        ada.send(Paint(serial))
    sim.run(until=lambda: len(sim.game.arrived) == 4900)
    ticks = [tick for tick, _, _ in sim.game.arrived]
    assert sim.game.serials() == list(range(4900)) and ada.connected
    assert ticks[-1] - ticks[0] >= 30 * (4900 / 5960 - 0.25) - 1


def test_a_large_message_among_small_ones_holds_back_those_after_it():
    sim, ada = board()
    for serial in range(6):
        ada.send(Paint(serial, [1] * 800 * (serial == 2)))
    sim.run(until=lambda: len(sim.game.arrived) == 6)
    ticks = [tick for tick, _, _ in sim.game.arrived]
    assert sim.game.serials() == list(range(6))
    assert ticks[0] == ticks[2] < ticks[3] - 3


def test_each_call_of_a_batch_counts_towards_the_limit():
    sim, ada = board(calls_per_s=1)
    for _ in range(100):
        ada.session.send("stream", b"\4" + pack([0, 0, [0, [], b""]]))
    sim.run(until=lambda: ada.reason)
    assert "sent more than calls_per_s=1 calls a second" in ada.reason and not sim.game.arrived
