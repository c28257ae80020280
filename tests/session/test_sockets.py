"""The same server and client, on real UDP."""

import asyncio
import gc
import random
import socket
import threading
import time

import psutil
import pytest

import tickwire as tw
from tests.arena import Arena, Chat, Controls, Ship
from tickwire.testing import differences


def pump(condition, *endpoints):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        for endpoint in endpoints:
            endpoint.update()


def has_ipv6():
    try:
        with socket.socket(socket.AF_INET6, socket.SOCK_DGRAM) as probe:
            probe.bind(("::1", 0))
    except OSError:
        return False
    return True


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::1]"])
def test_a_game_plays_over_an_impaired_socket(host):
    if host == "[::1]" and not has_ipv6():
        with pytest.raises(tw.TransportError, match="::1"):
            tw.Server(Arena(), f"udp://{host}:0")
        return
    network = tw.Network(latency_ms=10, loss=0.1)
    with (
        tw.Server(Arena(), f"udp://{host}:0") as server,
        tw.Client(Arena, server.pinned_urls[0], network=network) as ada,
    ):
        pump(lambda: ada.player, server, ada)
        ada.controls = Controls(move=(1, 0))
        pump(lambda: server.world.one(Ship).position.x > 1, server, ada)
        ada.controls = Controls()
        pump(lambda: not differences(server, ada), server, ada)
        assert ada.stats.rtt_ms > 19


def test_a_taken_port_is_reported_or_passed_over():
    with tw.Server(Arena(), "udp://127.0.0.1:0") as first:
        with pytest.raises(tw.TransportError, match="in use"):
            tw.Server(Arena(), first.urls[0])
        with tw.Server(Arena(), first.urls[0] + "?ports=20") as second:
            assert second.urls != first.urls
    with tw.Server(Arena(), first.urls[0]) as restarted:
        assert restarted.urls == first.urls


def test_many_visits_leak_nothing():
    process = psutil.Process()
    count = getattr(process, "num_fds", None) or process.num_handles
    with tw.Server(
        Arena(), "udp://127.0.0.1:0", clock=lambda: time.perf_counter() * 10, limits=tw.Limits(timeout_s=600)
    ) as server:
        gc.collect()  # What earlier tests left open would otherwise be closed at any moment.
        before = count()
        for _ in range(100):
            with tw.Client(Arena, server.urls[0]) as client:
                pump(lambda: client.player and client.session.channels.is_flushed(), server, client)
        pump(lambda: not server.stats.connections, server)
        assert (count(), server.players, server.world.all()) == (before, [], [])


def test_run_can_be_stopped_from_another_thread():
    server = tw.Server(Arena(), "udp://127.0.0.1:0")
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        with tw.Client(Arena, server.urls[0]) as ada:
            pump(lambda: ada.player, ada)
            server.stop()
            pump(lambda: ada.reason, ada)
    finally:
        server.stop()
        thread.join()
    assert ada.reason.cause is tw.Cause.SHUTDOWN


def test_serve_shares_an_asyncio_loop_and_replies_can_be_awaited():
    async def main():
        server = tw.Server(Arena(), "udp://127.0.0.1:0")
        ada = tw.Client(Arena, server.urls[0], name="ada")

        async def frames():
            while True:
                ada.update()
                await asyncio.sleep(0)

        joined = asyncio.Event()
        ada.on(tw.Joined, lambda event: joined.set())
        ada.send(Chat("early"))
        tasks = [asyncio.create_task(server.serve()), asyncio.create_task(frames())]
        await joined.wait()
        server.world.one(Ship).cargo = [1, 2]
        assert await ada.world.mine(Ship).count_cargo() == 2
        ada.close()
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        return server

    server = asyncio.run(asyncio.wait_for(main(), 60))
    assert server.closed
    assert ("ada", "early") in server.game.log


def test_socket_errors_count_as_loss(monkeypatch):
    class Flaky(socket.socket):
        calls, rng = 0, random.Random(1)

        def maybe_fail(self, error):
            Flaky.calls += 1
            if Flaky.rng.random() < 0.3:
                raise error

        def recvfrom(self, *arguments):
            self.maybe_fail(ConnectionResetError())
            return super().recvfrom(*arguments)

        def sendto(self, *arguments):
            self.maybe_fail(OSError(101, "Network is unreachable"))
            return super().sendto(*arguments)

    monkeypatch.setattr(socket, "socket", Flaky)
    monkeypatch.setattr("tickwire.transport.udp.IS_NATIVE", False)
    with tw.Server(Arena(), "udp://127.0.0.1:0") as server, tw.Client(Arena, server.urls[0]) as ada:
        pump(lambda: ada.player, server, ada)
        assert Flaky.calls > 10
        assert server.stats.failures == 0
