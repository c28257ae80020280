import pytest

import tickwire as tw
from tests.bulk.kit import BLOCKED, DISCARDING, KIB, LINK, MIB, Rig, noise, status
from tickwire.bulk import Block, Bulk, Outcome, Route, Upload
from tickwire.errors import LimitError, UsageError


def test_a_block_reaches_every_client_and_says_whether_there_was_one():
    rig, data = Rig(), noise(200 * KIB)
    assert not rig.bulk.broadcast(b"for nobody").reached
    rig.bulk.forget_blocks()
    clients = [rig.join(name) for name in "abc"]
    sent = rig.bulk.broadcast(data, "field")
    assert (sent.reached, sent.pending, list(sent.transfers)) == (True, 3, [1, 2, 3])
    rig.run(until=lambda: not sent.pending)
    assert [rig.events(client, Block) for client in clients] == [[Block(sent.id, "field", data)]] * 3


def test_a_block_sent_before_a_client_authenticates_arrives_right_after():
    rig, sent = Rig(), []
    rig.game.on_join = lambda player: sent.append((rig.now, rig.bulk.broadcast(b"early")))
    ada = rig.connect()
    rig.run(until=lambda: rig.events(ada, Block))
    assert not sent[0][1].reached
    assert rig.now - sent[0][0] < 0.2


def test_the_last_16_blocks_are_given_to_a_later_client():
    rig = Rig()
    for number in range(20):
        rig.bulk.broadcast(bytes([number]))
    assert rig.received(rig.join(), Block) == [bytes([number]) for number in range(4, 20)]


def test_kept_blocks_stay_within_the_byte_cap():
    rig = Rig(kept_bytes=250)
    for data in (b"a" * 100, b"b" * 100, b"c" * 100, b"d" * 251):
        rig.bulk.broadcast(data)
    assert (rig.received(rig.join(), Block), rig.figure("kept_bytes")) == ([b"b" * 100, b"c" * 100], 200)


def test_forgetting_one_topic_keeps_the_others():
    rig = Rig()
    rig.bulk.broadcast(b"old map", "map")
    rig.bulk.broadcast(b"rules", "rules")
    rig.bulk.forget_blocks("map")
    assert rig.received(rig.join(), Block) == [b"rules"]


def test_a_new_socket_gets_only_the_blocks_that_were_missed():
    rig = Rig()
    ada, bob = rig.join(), rig.join("bob")
    rig.finish(*rig.bulk.broadcast(noise(100 * KIB)).transfers.values())
    rig.streams[0].close()
    sent = rig.bulk.broadcast(b"during")
    rig.run(ticks=2)
    assert rig.figure("sockets") == 1
    rig.finish(*sent.transfers.values())
    assert rig.received(ada, Block) == rig.received(bob, Block) == [noise(100 * KIB), b"during"]
    assert status(ada).tcp_bytes_received == status(bob).tcp_bytes_received


def test_a_block_that_the_socket_loses_takes_the_main_link():
    rig = Rig(DISCARDING)
    ada = rig.join()
    lost = rig.bulk.broadcast(b"lost").transfers[1]
    rig.run(ticks=2)
    rig.network, began = LINK, rig.now
    assert rig.finish(rig.bulk.broadcast(b"next").transfers[1], lost) == [Outcome.DELIVERED] * 2
    assert (round(rig.now - began), rig.received(ada, Block)) == (15, [b"next", b"lost"])


@pytest.mark.parametrize(("network", "route"), [(LINK, Route.TCP), (BLOCKED, Route.MAIN_LINK)])
def test_blocks_wait_out_an_outage_that_is_longer_than_expire_s(network, route):
    rig = Rig(network, connect_s=1, retry_s=1, expire_s=5)
    ada, blocks = rig.join(route=route), [noise(70 * KIB, seed) for seed in range(20)]
    ada.network = network.replace(loss=1.0)
    transfers = [rig.bulk.broadcast(block).transfers[1] for block in blocks]
    rig.run(seconds=15)
    ada.network = network
    assert rig.finish(*transfers) == [Outcome.DELIVERED] * 20
    assert sorted(rig.received(ada, Block)) == sorted(blocks)


def test_a_block_passes_a_snapshot_that_is_under_way():
    rig = Rig(LINK.replace(bandwidth_kbps=16_000))
    ada = rig.join()
    snapshot = rig.bulk.send_snapshot(ada.player, noise(6 * MIB))
    rig.run(seconds=0.2)
    rig.finish(rig.bulk.broadcast(b"urgent").transfers[1])
    assert snapshot.progress < 0.5


def test_a_slow_client_holds_nobody_up():
    rig = Rig()
    rig.join("slow", network=LINK.replace(bandwidth_kbps=1000))
    rig.join("fast")
    slow, fast = rig.bulk.broadcast(noise(4 * MIB)).transfers.values()
    assert rig.finish(fast, seconds=0.5) == [Outcome.DELIVERED]
    assert slow.progress < 0.1


def test_a_client_whose_queue_has_no_room_for_a_block_is_closed_and_told_why():
    rig = Rig(limits=tw.Limits(transfers_bytes=MIB))
    ada, bob = rig.join(), rig.join("bob")
    rig.bulk.send_snapshot(ada.player, bytes(MIB))
    with pytest.raises(LimitError, match="transfers_bytes=1048576"):
        rig.bulk.send_snapshot(ada.player, b"x", "another")
    assert rig.finish(*rig.bulk.broadcast(b"x", "news").transfers.values()) == [Outcome.DROPPED, Outcome.DELIVERED]
    rig.run(until=lambda: ada.reason)
    assert "of the topic 'news'" in ada.reason and "transfers_bytes" in ada.reason and bob.reason is None


@pytest.mark.parametrize(("network", "route"), [(LINK, Route.TCP), (BLOCKED, Route.MAIN_LINK)])
def test_local_ids_of_uploads_are_mapped_to_authoritative_ones(network, route):
    rig = Rig(network, connect_s=1)
    clients = [rig.join(name, route) for name in "ab"]
    rig.bulk.broadcast(b"takes id 1", "other")
    transfers = [client.service(Bulk).upload(noise(100 * KIB, seed)) for seed, client in enumerate(clients)]
    assert rig.finish(*transfers) == [Outcome.DELIVERED] * 2
    assert ([each.id for each in transfers], {each.known_as for each in transfers}) == ([1, 1], {2, 3})
    assert set(rig.game.uploads) == {
        Upload(transfer.known_as, 1, seed + 1, "", noise(100 * KIB, seed)) for seed, transfer in enumerate(transfers)
    }


def test_a_relayed_upload_keeps_its_id_and_arrives_once():
    rig = Rig()
    ada, bob = rig.join(), rig.join("bob")
    rig.bulk.on_upload(lambda upload: [rig.bulk.relay(upload) for _ in range(2)], "orders")
    transfer = ada.service(Bulk).upload(b"charge", "orders")
    rig.run(seconds=1)
    assert rig.events(ada, Block) == rig.events(bob, Block) == [Block(transfer.known_as, "orders", b"charge")]


def test_an_upload_that_is_declined_or_has_no_handler_ends_refused():
    def decline(upload):
        raise tw.Refused("no")

    rig = Rig()
    ada = rig.join()
    rig.bulk.on_upload(decline, "declined")
    transfers = [ada.service(Bulk).upload(b"x", topic) for topic in ("declined", "unknown", "")]
    assert rig.finish(*transfers) == [Outcome.REFUSED, Outcome.REFUSED, Outcome.DELIVERED]
    assert rig.server.stats.drops["bulk_refused"] == 2


def test_an_upload_needs_a_connection_and_must_fit_the_limit():
    rig = Rig()
    ada = rig.connect(wait=False)
    with pytest.raises(UsageError, match="not answered yet"):
        ada.service(Bulk).upload(b"x")
    rig.run(until=lambda: ada.connected)
    with pytest.raises(LimitError, match="reliable_to_server_bytes=16777216"):
        ada.service(Bulk).upload(bytes(16 * MIB + 1))
    assert rig.finish(ada.service(Bulk).upload(b"before the login")) == [Outcome.DELIVERED]
    ada.close()
    with pytest.raises(UsageError, match="the player left"):
        ada.service(Bulk).upload(b"x")


def test_uploads_past_the_rate_limit_are_refused():
    rig = Rig(limits=tw.Limits(calls_per_s=4))
    ada = rig.join()
    outcomes = rig.finish(*[ada.service(Bulk).upload(b"x") for _ in range(25)])
    assert (outcomes, ada.reason) == ([Outcome.DELIVERED] * 20 + [Outcome.REFUSED] * 5, None)


def test_small_limits_are_kept_on_the_main_link_too():
    rig = Rig(BLOCKED, limits=tw.Limits(reliable_to_server_bytes=4000), connect_s=1)
    ada = rig.join(route=Route.MAIN_LINK)
    with pytest.raises(LimitError, match="3990 bytes, too near the limit reliable_to_server_bytes=4000"):
        ada.service(Bulk).upload(noise(3990))
    assert rig.finish(ada.service(Bulk).upload(noise(3000))) == [Outcome.DELIVERED]
    with pytest.raises(tw.ConfigError, match="unacknowledged_bytes of 262144 or more, not 1000"):
        Rig(limits=tw.Limits(unacknowledged_bytes=1000))


def test_a_half_received_upload_expires_and_starts_over():
    rig = Rig(DISCARDING.replace(tcp_loss=0.5), retry_s=40)
    ada, data = rig.join(), noise(MIB)
    upload = ada.service(Bulk).upload(data)
    rig.run(seconds=29)
    assert rig.figure("receiving") == 1 and not rig.server.stats.drops["bulk_expired"]
    rig.run(seconds=2)
    assert rig.server.stats.drops["bulk_expired"] == 1
    assert (rig.finish(upload), [each.data for each in rig.game.uploads]) == ([Outcome.DELIVERED], [data])


def test_uploads_take_turns_when_the_servers_memory_for_them_is_full():
    rig = Rig(LINK.replace(bandwidth_kbps=8000), limits=tw.Limits(transfers_bytes=MIB))
    clients, most = [rig.join(name) for name in "abcd"], []
    transfers = [client.service(Bulk).upload(noise(MIB)) for client in clients]
    rig.each_frame.append(
        lambda: most.append(sum(t.received_bytes for c in clients for t in rig.bulk.status(c.player).receiving))
    )
    assert rig.finish(*transfers) == [Outcome.DELIVERED] * 4
    assert max(most) < 2 * MIB
