from concurrent.futures import Executor, Future

import numpy as np
import pytest

import tickwire as tw
from tests.bulk.kit import BLOCKED, DISCARDING, KIB, LINK, MIB, Rig, game_with, main_link_bytes, noise, status
from tickwire.bulk import Bulk, Outcome, PayloadError, Route, Snapshot
from tickwire.errors import LimitError, UsageError
from tickwire.transport import memory

SLOW = LINK.replace(bandwidth_kbps=8000)


class HeldExecutor(Executor):
    """Runs a job only when the test says so."""

    def __init__(self):
        self.jobs = []

    def submit(self, function, /, *arguments):
        self.jobs.append((Future(), function, arguments))
        return self.jobs[-1][0]

    def run(self, index):
        future, function, arguments = self.jobs.pop(index)
        future.set_result(function(*arguments))


@pytest.fixture
def held(monkeypatch):
    executor = HeldExecutor()
    monkeypatch.setattr(memory, "InlineExecutor", lambda: executor)
    return executor


@pytest.mark.parametrize("size", [1, 64 * KIB - 1, 64 * KIB, 64 * KIB + 1, MIB + 1, 3 * MIB])
def test_a_snapshot_arrives_whole_by_tcp(size):
    rig = Rig()
    ada, data = rig.join(), noise(size)
    transfer = rig.bulk.send_snapshot(ada.player, data, "state")
    assert rig.finish(transfer) == [Outcome.DELIVERED]
    assert rig.events(ada, Snapshot) == [Snapshot(transfer.id, ada.player.id, "state", data)]
    assert (transfer.progress, main_link_bytes(ada)) == (1.0, 0)


def test_payloads_get_rising_ids_and_are_compressed():
    rig = Rig()
    ada = rig.join()
    first, block = rig.bulk.send_snapshot(ada.player, bytes(MIB), "a"), rig.bulk.broadcast(b"x")
    second = rig.bulk.send_snapshot(ada.player.id, bytes(MIB), "b")
    rig.finish(first, second)
    assert first.id < block.id < second.id
    assert 0 < status(ada).tcp_bytes_received == rig.figure("tcp_bytes_sent") < MIB / 50


def test_an_array_is_copied_at_the_call():
    rig = Rig()
    ada, array = rig.join(), np.arange(12, dtype="<i4").reshape(3, 4)
    transfer = rig.bulk.send_snapshot(ada.player, array[:, ::2])
    array[:] = 0
    rig.finish(transfer)
    assert np.frombuffer(rig.received(ada, Snapshot)[0], "<i4").tolist() == [0, 2, 4, 6, 8, 10]


@pytest.mark.parametrize(
    ("data", "topic", "error", "words"),
    [
        (b"", "", PayloadError, "cannot be empty"),
        (np.zeros((0, 3)), "", PayloadError, "cannot be empty"),
        ("text", "", PayloadError, "not str"),
        (None, "", PayloadError, "not NoneType"),
        (np.array([object()]), "", PayloadError, "ndarray of object"),
        (np.zeros(2, [("a", "O")]), "", PayloadError, "array of numbers"),
        (b"x", "t" * 33, PayloadError, "at most 32"),
        (b"x", 7, PayloadError, "a topic is a str"),
        (np.broadcast_to(np.uint8(0), 512 * MIB + 1), "", LimitError, "536870913 bytes.*to_client_bytes=536870912"),
    ],
    ids=range(9),
)
def test_a_bad_payload_is_a_typed_error_and_the_channel_stays_usable(data, topic, error, words):
    rig = Rig()
    ada = rig.join()
    good = rig.bulk.send_snapshot(ada.player, b"good")
    with pytest.raises(error, match=words):
        rig.bulk.send_snapshot(ada.player, data, topic)
    assert rig.finish(good) == [Outcome.DELIVERED]


def test_a_recipient_must_be_a_player():
    with pytest.raises(UsageError, match="a player or a player's id, not 'ada'"):
        Rig().bulk.send_snapshot("ada", b"x")


def test_a_snapshot_waits_for_the_authentication():
    rig, sent = Rig(), []
    rig.game.on_join = lambda player: sent.append((rig.bulk.status(player).route, rig.bulk.send_snapshot(player, b"x")))
    ada = rig.join()
    assert (sent[0][0], rig.received(ada, Snapshot), main_link_bytes(ada)) == (Route.WAITING, [b"x"], 0)


def test_a_snapshot_goes_on_after_its_socket_fails_and_repeats_little():
    rig = Rig(SLOW)
    ada, data = rig.join(), noise(4 * MIB)
    transfer = rig.bulk.send_snapshot(ada.player, data)
    rig.run(until=lambda: transfer.progress > 0.5)
    rig.streams[0].close()
    assert rig.finish(transfer) == [Outcome.DELIVERED]
    assert (rig.received(ada, Snapshot), status(ada).sockets, main_link_bytes(ada)) == ([data], 2, 0)
    assert status(ada).tcp_bytes_received < 4.5 * MIB


def test_progress_rises_at_both_ends():
    rig = Rig(SLOW)
    ada = rig.join()
    transfer = rig.bulk.send_snapshot(ada.player, noise(2 * MIB), "map")
    rig.run(seconds=1)
    (arriving,) = status(ada).receiving
    assert rig.bulk.status(ada.player).sending == (transfer,)
    assert (arriving.id, arriving.topic, arriving.size_bytes) == (transfer.id, "map", 2 * MIB)
    assert 0.25 < transfer.progress <= arriving.progress < 0.5  # A megabyte a second.
    rig.finish(transfer)
    assert status(ada).receiving == rig.bulk.status(ada.player).sending == ()


def test_the_newest_snapshot_of_a_topic_wins():
    rig = Rig(SLOW)
    ada = rig.join()
    old, other = rig.bulk.send_snapshot(ada.player, noise(4 * MIB)), rig.bulk.send_snapshot(ada.player, b"other", "b")
    rig.run(seconds=0.5)
    new = rig.bulk.send_snapshot(ada.player, b"new")
    assert rig.finish(old, other, new) == [Outcome.SUPERSEDED, Outcome.DELIVERED, Outcome.DELIVERED]
    assert (sorted(rig.received(ada, Snapshot)), status(ada).receiving) == ([b"new", b"other"], ())


def test_an_old_snapshot_that_the_new_one_overtook_is_not_delivered():
    rig = Rig(retry_s=1)
    ada = rig.join()
    rig.network = LINK.replace(tcp_loss=1.0, retransmit_ms=3000)
    rig.bulk.send_snapshot(ada.player, b"old")
    rig.run(seconds=0.1)
    rig.network = LINK
    rig.bulk.send_snapshot(ada.player, b"new")
    rig.run(seconds=5)
    assert rig.received(ada, Snapshot) == [b"new"]
    assert status(ada).tcp_bytes_received > 0


def test_the_newest_wins_when_compression_finishes_out_of_order(held):
    rig = Rig()
    ada = rig.join()
    for data in (b"old", b"new"):
        rig.bulk.send_snapshot(ada.player, data)
        rig.run(ticks=1)
    for index in (1, 0):
        held.run(index)
        rig.run(seconds=0.5)
    assert rig.received(ada, Snapshot) == [b"new"]


def test_compression_is_done_by_the_executor_in_slices(held):
    rig = Rig()
    ada, data = rig.join(), noise(4 * MIB + 5)
    transfer, sizes = rig.bulk.send_snapshot(ada.player, data), []
    rig.run(seconds=1)
    assert rig.figure("tcp_bytes_sent") == 0
    while held.jobs:
        sizes.append(len(held.jobs[-1][2][0]))
        held.run(-1)
        rig.run(ticks=1)
    rig.finish(transfer)
    assert (sorted(sizes), rig.received(ada, Snapshot)) == ([5, MIB, MIB, MIB, MIB], [data])


def test_discarded_chunks_are_repeated_on_the_main_link():
    rig = Rig(DISCARDING.replace(tcp_loss=0.25))
    ada, data = rig.join(), noise(2 * MIB)
    assert rig.finish(rig.bulk.send_snapshot(ada.player, data)) == [Outcome.DELIVERED]
    assert rig.received(ada, Snapshot) == [data]
    assert 0 < main_link_bytes(ada) < MIB


def test_a_snapshot_without_progress_expires_at_both_ends():
    rig = Rig(SLOW, retry_s=100)
    ada = rig.join()
    transfer = rig.bulk.send_snapshot(ada.player, noise(3 * MIB))
    rig.run(ticks=1)
    rig.network = DISCARDING
    rig.run(until=lambda: transfer.received_bytes >= 2 * MIB)  # What the buffers held.
    ada.service(Bulk).on_message = lambda channel, data: None  # Or the main link would bring it after all.
    rig.run(seconds=29)
    assert (transfer.outcome, len(status(ada).receiving)) == (Outcome.PENDING, 1)
    rig.finish(transfer, seconds=10)
    assert (transfer.outcome, status(ada).receiving) == (Outcome.EXPIRED, ())


def test_a_slow_snapshot_that_moves_does_not_expire_nor_does_one_behind_it():
    rig = Rig(LINK.replace(bandwidth_kbps=2000), expire_s=2, retry_s=1)
    ada = rig.join()
    transfers = [rig.bulk.send_snapshot(ada.player, noise(MIB), topic) for topic in "ab"]
    assert (rig.finish(*transfers), main_link_bytes(ada)) == ([Outcome.DELIVERED] * 2, 0)
    assert rig.now > 8


@pytest.mark.parametrize(("network", "route"), [(LINK, Route.TCP), (BLOCKED, Route.MAIN_LINK)])
def test_a_restarted_player_gets_the_snapshot_that_was_waiting(network, route):
    rig = Rig(network)
    before = rig.join(route=route, token="secret")
    rig.drop(before)
    transfer = rig.bulk.send_snapshot(before.player, b"waiting")
    rig.run(seconds=1)
    after = rig.join(route=route, token="secret")
    assert (rig.finish(transfer), rig.received(after, Snapshot)) == ([Outcome.DELIVERED], [b"waiting"])
    assert rig.figure("slots") == 1


def test_split_screen_players_share_a_socket_but_not_their_snapshots():
    rig = Rig(SLOW)
    ada = rig.join()
    bob = ada.add_player("bob")
    rig.run(until=lambda: bob.player)
    rig.finish(*[rig.bulk.send_snapshot(each.player, each.player.name.encode()) for each in (ada, bob)])
    assert [(each.player_id, each.data) for each in rig.events(ada, Snapshot)] == [(1, b"ada"), (2, b"bob")]
    transfer = rig.bulk.send_snapshot(bob.player, noise(3 * MIB))
    bob.leave()
    assert (rig.finish(transfer), status(ada).route, len(rig.streams)) == ([Outcome.DROPPED], Route.TCP, 1)


def test_a_handler_takes_its_topic_and_the_rest_are_events():
    rig = Rig()
    ada, handled = rig.join(), []
    ada.service(Bulk).on_snapshot(handled.append, "mine")
    with pytest.raises(UsageError, match="'mine' have a handler already"):
        ada.service(Bulk).on_snapshot(print, "mine")
    rig.finish(rig.bulk.send_snapshot(ada.player, b"1", "mine"), rig.bulk.send_snapshot(ada.player, b"2"))
    assert ([each.data for each in handled], rig.received(ada, Snapshot)) == ([b"1"], [b"2"])


def test_a_failing_handler_is_reported_and_costs_nothing_else():
    rig = Rig()
    ada = rig.join()
    ada.service(Bulk).on_snapshot(lambda snapshot: 1 / 0, "bad")
    transfers = [rig.bulk.send_snapshot(ada.player, b"x", topic) for topic in ("bad", "good")]
    with pytest.raises(ZeroDivisionError):
        rig.finish(*transfers)
    assert (rig.finish(*transfers), rig.received(ada, Snapshot)) == ([Outcome.DELIVERED] * 2, [b"x"])


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"backlog": 0}, "Bulk.backlog must be a whole number from 1"),
        ({"level": 10}, "Bulk.level must be a whole number from 0 to 9"),
        ({"expire_s": "30"}, "Bulk.expire_s must be a positive number"),
        ({"retry_s": float("nan")}, "Bulk.retry_s must be a positive number"),
        ({"heartbeat_s": 60}, "below dead_s"),
        ({"slice_bytes": 4 * KIB}, "above slice_bytes"),
    ],
)
def test_a_bad_setting_is_named(settings, words):
    with pytest.raises(tw.ConfigError, match=words):
        Bulk(**settings)


def test_both_sides_must_agree_on_the_chunk_size():
    with pytest.raises(tw.Refused, match="chunk_bytes"):
        Rig().connect(game=game_with(chunk_bytes=8 * KIB))
