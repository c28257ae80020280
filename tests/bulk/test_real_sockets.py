"""Loopback sockets and real threads. The clock is virtual, so a loaded machine changes no figure."""

import asyncio
import contextlib
import gc
import os
import socket
import struct
import time

import numpy as np
import pytest

import tickwire as tw
from tests.bulk.kit import KIB, LINK, MIB, Parcel, game_with, main_link_bytes, noise, status
from tickwire.bulk import Bulk, Outcome, Route, Snapshot

PATIENT = {"retry_s": 1e6, "expire_s": 1e6, "connect_s": 1e6}
FRAME_S = 1 / 120


class Loopback(contextlib.ExitStack):
    def __init__(self, network=None, url="udp://127.0.0.1:0", **settings):
        super().__init__()
        self.now, self.game, self.clients, self.events = 0.0, game_with(**PATIENT | settings), [], []
        self.server = self.enter_context(tw.Server(self.game(), url, clock=lambda: self.now, network=network))
        self.bulk = self.server.service(Bulk)

    def join(self, route=Route.TCP):
        client = self.enter_context(tw.Client(self.game, self.server.urls[0], clock=lambda: self.now))
        self.clients.append(client)
        self.run(lambda: client.player and status(client).route == route)
        return client

    def stranger(self):
        sock = self.enter_context(socket.create_connection(("127.0.0.1", self.bulk.ports[0]), timeout=60))
        self.frame()
        return sock

    def frame(self):
        self.now += FRAME_S
        self.server.update()
        for client in self.clients:
            self.events += client.update()

    def run(self, until):
        deadline = time.monotonic() + 120
        while not until():
            assert time.monotonic() < deadline
            self.frame()
            time.sleep(0.001)

    def figure(self, name):
        return self.server.stats.services["bulk"][name]


def is_closed(sock):
    """Reads to the end. A socket that stays open times out instead."""
    with contextlib.suppress(ConnectionResetError):
        while sock.recv(KIB):
            pass
    return True


def test_a_100_mib_snapshot_moves_while_the_game_links_rtt_stays_level():
    data = np.tile(np.frombuffer(noise(MIB), np.uint8), 100) & np.repeat(np.arange(100, dtype=np.uint8) % 4, MIB)
    with Loopback(LINK) as rig:
        ada = rig.join()

        def echo():
            """Frames for a message to the server, and then one back."""
            began, count = rig.now, len(rig.server.game.parcels)
            ada.send(Parcel(data=b"ping"))
            rig.run(lambda: len(rig.server.game.parcels) > count)
            rig.server.players[0].send(Parcel(data=b"pong"))
            rig.run(lambda: sum(isinstance(event, tw.Received) for event in rig.events) > count)
            return round((rig.now - began) / FRAME_S), ada.stats.rtt_ms

        idle, busy, arrived = [echo() for _ in range(20)][10:], [], [0]
        transfer, frame = rig.bulk.send_snapshot(ada.player, data), rig.frame

        def watched_frame():
            frame()
            arrived.extend(each.received_bytes for each in status(ada).receiving)

        rig.frame = watched_frame
        while transfer.outcome == Outcome.PENDING:
            busy.append(echo())
        assert [event.data == data.tobytes() for event in rig.events if isinstance(event, Snapshot)] == [True]
        assert (len(busy) > 5, main_link_bytes(ada)) == (True, 0)
        assert (np.max(busy, axis=0) <= np.add(np.max(idle, axis=0), (1, 1000 * FRAME_S))).all(), (idle, busy)
        assert np.diff(arrived).max() <= MIB + 64 * KIB, "one update inflated more than its slice"


def test_messages_and_uploads_cross_real_sockets_on_a_bad_network():
    with Loopback(tw.Network.named("bad")) as rig:
        ada, data = rig.join(), noise(3 * MIB)
        ada.send(Parcel(data=data))
        upload = ada.service(Bulk).upload(data)
        rig.run(lambda: rig.server.game.parcels and upload.known_as)
        assert rig.server.game.parcels == [rig.server.game.uploads[0].data] == [data]
        assert main_link_bytes(ada) == 0


def test_a_websocket_client_gets_its_payloads_on_the_main_link():
    with Loopback(url="ws://127.0.0.1:0") as rig:
        ada, data = rig.join(Route.MAIN_LINK), noise(300 * KIB)
        transfers = rig.bulk.send_snapshot(ada.player, data), ada.service(Bulk).upload(data)
        rig.run(lambda: all(transfer.known_as for transfer in transfers))
        assert [event.data for event in rig.events if isinstance(event, Snapshot)] == [data]
        assert (rig.server.game.uploads[0].data, rig.bulk.ports) == (data, [])


def test_a_port_in_use_is_passed_over_and_the_client_is_told_the_real_one():
    with Loopback() as first:
        url, (taken,) = first.server.urls[0], first.bulk.ports
        first.join()
    with socket.create_server(("127.0.0.1", taken)), Loopback(url=url) as second:
        assert second.bulk.ports != [taken]
        assert status(second.join()).route == Route.TCP


def test_sockets_past_16_are_closed_at_once_and_a_reset_frees_a_place():
    with Loopback(authenticate_s=1e6) as rig:
        strangers = [rig.stranger() for _ in range(17)]
        rig.run(lambda: rig.server.stats.drops["bulk_busy"])
        assert (rig.figure("pending_sockets"), is_closed(strangers[16])) == (16, True)
        strangers[0].setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        strangers[0].close()
        rig.run(lambda: rig.figure("pending_sockets") == 15)
        rig.join()
        rig.server.close()
        assert all(map(is_closed, strangers[1:]))


def test_something_that_is_no_client_is_closed():
    with Loopback(authenticate_s=1e6) as rig:
        sock = rig.stranger()
        rig.run(lambda: rig.figure("pending_sockets") == 1)
        sock.sendall(b"GET / HTTP/1.1\r\n\r\n")
        rig.run(lambda: rig.figure("pending_sockets") == 0)
        assert is_closed(sock)


def test_a_crashed_client_is_noticed_long_before_any_timeout():
    with Loopback() as rig:
        ada = rig.join()
        rig.clients.remove(ada)
        ada.session.abandon()
        rig.run(lambda: rig.figure("sockets") == 0)
        assert not rig.server.session.seats[1].suspended


@pytest.mark.unix
def test_no_descriptor_leaks():
    def descriptors():
        return len(os.listdir("/dev/fd"))

    gc.collect()  # Or other tests' garbage would give up its descriptors meanwhile.
    before = descriptors()
    with Loopback() as rig:
        idle = descriptors()
        for number in range(30):
            client = rig.join()
            rig.bulk.send_snapshot(client.player, bytes(2 * MIB))
            rig.frame()
            if number % 2:
                rig.server.players[0].kick("bye")
            else:
                client.close()
            rig.run(lambda client=client: client.reason and not rig.server.players)
        assert descriptors() == idle
        rig.join()
        rig.stranger()
    assert descriptors() == before


def test_a_serving_server_wakes_for_a_transfer_and_then_rests():
    with Loopback() as rig:
        ada, waker = rig.join(), rig.server.session.wakers[-1]
        transfer = rig.bulk.send_snapshot(ada.player, bytes(4 * MIB))
        rig.frame()
        assert waker.next_due() < rig.now + FRAME_S
        rig.run(lambda: transfer.outcome == Outcome.DELIVERED)
        rig.frame()
        assert waker.next_due() == float("inf")


def test_it_works_under_serve_on_the_real_clock():
    async def play():
        game, data = game_with(**PATIENT), noise(5 * MIB)
        server = tw.Server(game(), "udp://127.0.0.1:0")
        server.game.on_join = lambda player: server.service(Bulk).send_snapshot(player, data)
        serving = asyncio.create_task(server.serve(120))
        with tw.Client(game, server.urls[0]) as client:
            while not serving.done():
                for event in client.update():
                    if isinstance(event, Snapshot):
                        server.stop()
                        await serving
                        return event.data == data
                await asyncio.wait([serving], timeout=0.005)
        return False

    assert asyncio.run(play())
