"""What macOS does and Linux does not, emulated."""

import errno
import socket
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

import tickwire as tw
from tests.arena import Arena
from tests.session.test_sockets import pump
from tickwire.beacon import BeaconClient
from tickwire.transport import udp


@pytest.fixture
def mac(monkeypatch):
    """Its sockets are those that are made from now on."""

    class Mac(socket.socket):
        is_allowed = False
        refusals = 0

        def sendto(self, *arguments):
            if not Mac.is_allowed:
                Mac.refusals += 1
                raise OSError(errno.EHOSTUNREACH, "No route to host")
            return super().sendto(*arguments)

    def start():
        monkeypatch.setattr(socket, "socket", Mac)
        monkeypatch.setattr(udp, "IS_NATIVE", False)
        monkeypatch.setattr(udp, "sys", SimpleNamespace(platform="darwin"))
        return Mac

    return start


@pytest.mark.parametrize("scheme", ["udp", "wt"])
def test_a_send_that_the_system_refuses_is_in_the_reason(mac, scheme):
    with tw.Server(Arena(), f"{scheme}://127.0.0.1:0") as server:
        mac()
        with BeaconClient(server.urls[0], clock=lambda: time.perf_counter() * 10) as beacon:
            pump(lambda: beacon.reason, beacon)
    assert "this machine refused to send: No route to host" in beacon.reason
    assert "Local Network" in beacon.reason


def test_a_client_joins_once_it_is_allowed_and_rides_out_later_refusals(mac):
    with tw.Server(Arena(), "udp://127.0.0.1:0") as server:
        system = mac()
        with tw.Client(Arena, server.urls[0]) as ada:
            pump(lambda: system.refusals, server, ada)
            system.is_allowed = True
            pump(lambda: ada.player, server, ada)
            system.is_allowed, system.refusals = False, 0
            pump(lambda: system.refusals > 3 or not ada.connected, server, ada)
            assert ada.connected


CROWD = """
import resource
resource.setrlimit(resource.RLIMIT_NOFILE, (256, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
from tests.web.kit import UPGRADE, Bench
with Bench() as bench:
    bench.serve("ws://127.0.0.1:0")
    for _ in range(256):
        assert bench.answer(bench.request(**UPGRADE)).status == 101
    bench.assert_playing(bench.join())
"""


@pytest.mark.unix
def test_strangers_do_not_use_up_a_limit_of_256_files():
    subprocess.run([sys.executable, "-c", CROWD], cwd=Path(__file__).parents[2], check=True)
