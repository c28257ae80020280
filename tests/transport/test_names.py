"""Host names, with a name server that answers only when the test lets it."""

import socket
import threading
import time

import pytest

import tickwire as tw
from tests.arena import Arena
from tests.session.test_sockets import pump
from tickwire.beacon import BeaconClient
from tickwire.transport import SystemPlatform, Url
from tickwire.transport.names import Lookup


class NameServer:
    def __init__(self):
        self.hosts = {"game.test": ["::1", "127.0.0.1", "127.0.0.1"]}
        self.may_answer, self.asked = threading.Event(), []
        self._system = socket.getaddrinfo

    def __call__(self, host, port, family=0, type=0, proto=0, flags=0):
        if flags & socket.AI_NUMERICHOST:
            return self._system(host, port, family, type, proto, flags)
        assert threading.current_thread().daemon
        self.asked.append(host)
        assert self.may_answer.wait(60)
        if host not in self.hosts:
            raise socket.gaierror(socket.EAI_NONAME, "no such name")
        return [entry for ip in self.hosts[host] for entry in self._system(ip, port, family, type)]


@pytest.fixture
def dns(monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", server := NameServer())
    yield server
    server.may_answer.set()


def test_a_lookup_gives_each_address_once_and_ipv4_first(dns):
    lookup = Lookup("game.test", 7)
    assert lookup.addresses is None
    dns.may_answer.set()
    assert lookup.wait() == ("127.0.0.1", 7)
    assert (lookup.addresses, lookup.fault) == ([("127.0.0.1", 7), ("::1", 7, 0, 0)], "")


def test_numbers_and_localhost_need_no_name_server(dns):
    assert Lookup("127.0.0.9", 7).addresses == [("127.0.0.9", 7)]
    assert Lookup("::1", 7).addresses == [("::1", 7, 0, 0)]
    assert Lookup("localhost", 7).addresses == [("127.0.0.1", 7), ("::1", 7, 0, 0)]
    assert not dns.asked


def test_a_malformed_name_is_a_fault():
    with pytest.raises(tw.TransportError, match=r"cannot find the host a\.\.b"):
        tw.Server(Arena(), "udp://a..b:0")


@pytest.mark.parametrize("scheme", ["udp", "ws", "wss", "wt"])
def test_a_client_goes_on_updating_while_its_server_is_looked_up(dns, scheme):
    with (
        tw.Server(Arena(), f"{scheme}://127.0.0.1:0") as server,
        tw.Client(Arena, server.pinned_urls[0].replace("127.0.0.1", "game.test")) as ada,
    ):
        for _ in range(20):
            ada.update()
            server.update()
        assert ada.player is None
        dns.may_answer.set()
        pump(lambda: ada.player, server, ada)
    assert dns.asked == ["game.test"]


def test_a_name_that_is_not_found_is_in_the_reason(dns):
    dns.may_answer.set()
    with BeaconClient("udp://typo.test:7777", clock=lambda: time.perf_counter() * 10) as beacon:
        pump(lambda: beacon.reason, beacon)
    assert "cannot find the host typo.test: no such name" in beacon.reason


def test_a_name_is_tried_again_until_it_is_found(dns):
    dns.may_answer.set()
    with (
        tw.Server(Arena(), "udp://127.0.0.1:0") as server,
        tw.Client(Arena, server.urls[0].replace("127.0.0.1", "new.test")) as ada,
    ):
        pump(lambda: ada.session.dialer.fault, server, ada)
        dns.hosts["new.test"] = ["127.0.0.1"]
        pump(lambda: ada.player, server, ada)


def test_tcp_beside_a_link_goes_to_the_address_that_was_found_for_the_link(dns):
    dns.may_answer.set()
    platform = SystemPlatform()
    server = platform.listen(Url.parse("udp://game.test:0"))
    client = platform.connect(Url.parse(server.url))
    client.send([b"hello"], client.remote, 0)
    pump(lambda: client.receive(0) or server.receive(0))
    dns.hosts.clear()
    listener = platform.listen_tcp(server, [0], 8, 65536)
    stream = platform.connect_tcp(client, listener.port, 65536)
    pump(lambda: (accepted := listener.accept()) and not accepted.close())
    for each in (stream, listener, client, server, platform):
        each.close()
    assert dns.asked == ["game.test"] * 2
