"""Large reliable messages, and the main link as a stand-in for TCP."""

import random
import statistics

import pytest

import tickwire as tw
from tests.bulk.kit import BLOCKED, DISCARDING, KIB, LINK, MIB, Parcel, Rig, main_link_bytes, noise, status
from tickwire.bulk import Block, Bulk, Outcome, Route, Snapshot
from tickwire.session import ClientSession, Credentials
from tickwire.testing import Simulation
from tickwire.transport import MemoryPlatform, memory

MIXED = [b"first", noise(300 * KIB, 1), b"between", noise(100 * KIB, 2), noise(100 * KIB, 2), b"last"]


def exchange(rig, client, parcels=MIXED):
    for data in parcels:
        rig.player(client).send(Parcel(data=data))
        client.send(Parcel(data=data))


def wait_for(rig, client, parcels=MIXED):
    rig.run(until=lambda: len(rig.parcels(client)) == len(rig.game.parcels) == len(parcels))
    rig.run(seconds=0.5)
    return rig.parcels(client) == rig.game.parcels == parcels


def test_large_messages_take_tcp_unasked_and_keep_their_place():
    rig = Rig()
    ada = rig.join()
    exchange(rig, ada)
    assert wait_for(rig, ada)
    assert min(status(ada).tcp_bytes_sent, status(ada).tcp_bytes_received) > 500 * KIB
    assert ada.stats.bytes_sent + ada.stats.bytes_received < 20 * KIB


def test_a_message_that_tcp_loses_is_retried_on_the_main_link():
    rig = Rig(DISCARDING)
    ada = rig.join()
    exchange(rig, ada)
    rig.run(seconds=4)
    assert rig.parcels(ada) == rig.game.parcels == [b"first"]
    assert wait_for(rig, ada)


def test_a_message_does_not_wait_for_a_new_socket():
    rig = Rig(LINK.replace(tcp_loss=1.0, retransmit_ms=1000))
    ada = rig.join()
    exchange(rig, ada)
    rig.run(seconds=0.2)
    rig.network, began = BLOCKED, rig.now
    rig.streams[0].close()
    assert wait_for(rig, ada)
    assert rig.now - began < 3


def test_messages_survive_an_outage_longer_than_the_expiry():
    rig = Rig(expire_s=3)
    ada = rig.join()
    rig.network = BLOCKED.replace(loss=1.0)
    exchange(rig, ada)
    rig.run(until=lambda: rig.events(ada, tw.Reconnecting))
    rig.network = LINK
    assert wait_for(rig, ada)
    rig.run(until=lambda: (status(ada).route, status(ada).sockets) == (Route.TCP, 2))


def test_a_message_for_everyone_is_compressed_once(monkeypatch):
    rig, jobs, submit = Rig(), [], memory.InlineExecutor.submit
    monkeypatch.setattr(memory.InlineExecutor, "submit", lambda *arguments: jobs.append(1) or submit(*arguments))
    clients = [rig.join(name) for name in "abc"]
    for player in rig.server.players:
        player.send(Parcel(data=MIXED[1]))
    rig.run(seconds=1)
    assert ([rig.parcels(client) for client in clients], len(jobs)) == ([[MIXED[1]]] * 3, 1)


@pytest.mark.parametrize("network", [LINK, BLOCKED, DISCARDING])
def test_the_last_messages_before_a_close_are_delivered(network):
    parcels = [bytes(3 * MIB), noise(100 * KIB), b"bye"]
    rig = Rig(network)
    ada, bob = rig.join(route=None), rig.join("bob", route=None)
    for data in parcels:
        ada.send(Parcel(data=data))
    ada.close()
    rig.run(until=lambda: len(rig.server.players) == 1)
    for data in parcels:
        rig.player(bob).send(Parcel(data=data))
    rig.server.close("over")
    rig.run(until=lambda: bob.reason)
    assert rig.game.parcels == rig.parcels(bob) == parcels
    assert bob.reason == "over"


def test_everything_takes_the_main_link_where_tcp_is_blocked():
    rig = Rig(BLOCKED)
    ada, data = rig.join(route=None), noise(200 * KIB)
    rig.bulk.broadcast(data)
    assert rig.finish(rig.bulk.send_snapshot(ada.player, data), seconds=7) == [Outcome.DELIVERED]
    assert (status(ada).route, status(ada).failure) == (Route.MAIN_LINK, "no answer in 5 s")
    assert rig.received(ada, Block) == rig.received(ada, Snapshot) == [data]
    assert rig.bulk.broadcast(b"x").reached


def test_a_client_that_did_not_come_by_udp_takes_the_main_link_at_once():
    rig = Rig(urls=["ws://127.0.0.1:7777"])
    ada = rig.join(route=Route.MAIN_LINK)
    assert rig.finish(rig.bulk.send_snapshot(ada.player, b"x")) == [Outcome.DELIVERED]
    assert (rig.bulk.ports, rig.streams, rig.now < 1) == ([], [], True)


def test_on_the_main_link_a_payload_is_paced_behind_game_traffic():
    rig = Rig(BLOCKED.replace(bandwidth_kbps=2000), connect_s=1)
    ada, delays = rig.join(route=Route.MAIN_LINK), []
    transfer = rig.bulk.send_snapshot(ada.player, noise(2 * MIB))
    while transfer.outcome == Outcome.PENDING:
        began = rig.now
        rig.player(ada).send(Parcel(data=bytes(500)))
        rig.run(until=lambda: len(rig.parcels(ada)) > len(delays))
        delays.append(rig.now - began)
    # The snapshot needs 8.4 s of the link, whose queue holds 1 s. The longest wait is while the rate is first probed.
    assert (transfer.outcome, sum(delays) < 12) == (Outcome.DELIVERED, True)
    assert (statistics.median(delays) < 0.12, max(delays) < 0.5) == (True, True), delays


def test_a_payload_moves_to_the_socket_once_there_is_one():
    rig = Rig(BLOCKED.replace(bandwidth_kbps=8000), connect_s=1)
    ada, data = rig.join(route=Route.MAIN_LINK), noise(6 * MIB)
    transfer = rig.bulk.send_snapshot(ada.player, data)
    rig.run(seconds=0.5)
    rig.network = LINK.replace(bandwidth_kbps=8000)
    assert (rig.finish(transfer), rig.received(ada, Snapshot)) == ([Outcome.DELIVERED], [data])
    assert 0 < main_link_bytes(ada) < status(ada).tcp_bytes_received


def test_a_client_that_knows_nothing_of_the_bulk_channel_gets_messages_whole():
    rig = Rig()
    plain = ClientSession(None, rig.server.urls[0], MemoryPlatform(rig.hub), Credentials.of("plain", "", None))
    plain.start([])
    rig.each_frame.append(plain.update)
    rig.run(until=lambda: rig.server.players)
    rig.server.players[0].send(Parcel(data=MIXED[1]))
    rig.run(seconds=3)
    assert (plain.reason, plain.stats.bytes_received > 300 * KIB, rig.figure("sending")) == (None, True, 0)


def test_a_large_actor_and_a_call_on_it_arrive_in_order():
    class Chart(tw.Actor):
        tiles: list[bytes] = tw.field(default_factory=list)

        @tw.rpc.multicast
        def show(self) -> None:
            seen.append(len(self.tiles))

    class Atlas(tw.Game, actors=[Chart], services=[Bulk()]):
        pass

    sim, seen = Simulation(Atlas(), network=tw.Network.named("bad")), []
    ada = sim.connect()
    sim.run(until=lambda: status(ada).route == Route.TCP)
    sim.server.world.spawn(Chart(tiles=[noise(50 * KIB, seed) for seed in range(8)])).show()
    sim.run(seconds=3)
    sim.assert_converged()
    assert (seen[-1:], status(ada).tcp_bytes_received > 400 * KIB) == ([8], True)


def storm(seed):
    rng, rig = random.Random(seed), Rig(seed=seed, chunk_bytes=8 * KIB, retry_s=2, connect_s=2)
    ada, parcels, uploads, snapshot = rig.join(route=None), [], [], b""
    for _ in range(12):
        mode = rng.choice(["late", "discard", "blocked"])
        rig.network = tw.Network.named(rng.choice(["4g", "bad", "awful"])).replace(tcp_mode=mode, tcp_loss=0.3)
        parcels.append(rng.randbytes(rng.choice([10, 70 * KIB])))
        exchange(rig, ada, parcels[-1:])
        uploads.append(rng.randbytes(20 * KIB))
        ada.service(Bulk).upload(uploads[-1])
        rig.bulk.broadcast(rng.randbytes(20 * KIB))
        if rng.random() < 0.3 and rig.streams:
            rig.streams[-1].close()
        if rng.random() < 0.1:
            rig.change_address(ada)
        snapshot = rng.randbytes(30 * KIB)
        last = rig.bulk.send_snapshot(ada.player, snapshot)
        rig.run(seconds=rng.random())
    rig.network = LINK
    assert wait_for(rig, ada, parcels)
    rig.run(until=lambda: not status(ada).sending and last.outcome == Outcome.DELIVERED)
    assert sorted(each.data for each in rig.game.uploads) == sorted(uploads)
    snapshots, blocks = ([each.id for each in rig.events(ada, cls)] for cls in (Snapshot, Block))
    assert (snapshots, len(blocks)) == (sorted(set(snapshots)), len(set(blocks)))
    assert rig.received(ada, Snapshot)[-1] == snapshot
    return rig.now, snapshots, blocks, ada.stats.bytes_received, status(ada).tcp_bytes_received


@pytest.mark.parametrize("seed", range(6))
def test_the_promises_hold_under_random_faults(seed):
    storm(seed)


def test_the_same_seed_gives_the_same_run():
    assert storm(99) == storm(99)
