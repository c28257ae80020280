import contextlib
import random
import socket
import ssl

import pytest
from aioquic.h3.connection import H3_ALPN, H3Connection
from aioquic.h3.events import HeadersReceived
from aioquic.quic.configuration import QuicConfiguration
from aioquic.quic.connection import QuicConnection

from tickwire.transport import Url

CONNECT = {
    ":method": "CONNECT",
    ":protocol": "webtransport",
    ":scheme": "https",
    ":authority": "127.0.0.1",
    ":path": "/",
}


class Visitor:
    """A plain HTTP/3 client."""

    def __init__(self, bench):
        self.bench, self.address = bench, ("127.0.0.1", Url.parse(bench.server.urls[0]).port)
        self.socket = bench.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        self.socket.connect(self.address)
        self.socket.setblocking(False)
        settings = QuicConfiguration(alpn_protocols=H3_ALPN, verify_mode=ssl.CERT_NONE, max_datagram_frame_size=1500)
        self.quic = QuicConnection(configuration=settings)
        self.quic.connect(self.address, bench.now)
        self.http, self.status = H3Connection(self.quic, enable_webtransport=True), None

    def step(self):
        with contextlib.suppress(BlockingIOError):
            while True:
                self.quic.receive_datagram(self.socket.recv(2000), self.address, self.bench.now)
        while (event := self.quic.next_event()) is not None:
            for found in self.http.handle_event(event):
                if isinstance(found, HeadersReceived):
                    self.status = int(dict(found.headers)[b":status"])
        for datagram, _ in self.quic.datagrams_to_send(self.bench.now):
            self.socket.send(datagram)
        return self

    def ask(self, headers):
        self.bench.until(lambda: self.step().http.received_settings)
        self.http.send_headers(0, [(name.encode(), value.encode()) for name, value in headers.items()])
        self.bench.until(lambda: self.step().status)
        return self.status

    def wait_until_closed(self):
        began = self.bench.now
        self.bench.until(lambda: self.step().quic.is_closing(), step_s=0.05)
        return self.bench.now - began


@pytest.fixture
def player(bench):
    bench.serve("wt://127.0.0.1:0?origins=https://game.example")
    return bench.join()


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        (CONNECT | {"origin": "https://other.example"}, 403),
        ({":method": "GET", ":scheme": "https", ":authority": "127.0.0.1", ":path": "/"}, 400),
    ],
)
def test_a_wrong_origin_or_a_plain_request_is_refused_at_once(bench, player, headers, status):
    visitor = Visitor(bench)
    assert visitor.ask(headers) == status
    assert visitor.wait_until_closed() < 1
    bench.assert_playing(player)


def test_a_session_that_opens_streams_is_closed(bench, player):
    visitor = Visitor(bench)
    assert visitor.ask(CONNECT | {"origin": "https://game.example"}) == 200
    visitor.quic.send_stream_data(visitor.http.create_webtransport_stream(0), b"hello")
    assert visitor.wait_until_closed() < 1
    bench.assert_playing(player)


def test_a_connection_that_never_asks_for_a_session_is_closed(bench, player):
    assert Visitor(bench).wait_until_closed() < 11
    bench.assert_playing(player)


def test_garbage_and_unproven_addresses_get_nothing_larger_than_they_sent(bench, player):
    visitor, rng = Visitor(bench), random.Random(1)
    first, _ = visitor.quic.datagrams_to_send(bench.now)[0]
    for _ in range(300):
        cut = rng.randrange(40)
        visitor.socket.send((first[:cut] + rng.randbytes(1200))[: rng.choice([1, cut + 1, 1200])])
        bench.update()
    visitor.socket.send(first)
    bench.assert_playing(player)
    sizes = []
    with contextlib.suppress(BlockingIOError):
        while True:
            sizes.append(len(visitor.socket.recv(2000)))
    assert 0 < max(sizes) < 200


def test_the_server_announces_one_session_as_safari_needs(bench):
    bench.serve("wt://127.0.0.1:0")
    visitor = Visitor(bench)
    bench.until(lambda: visitor.step().http.received_settings)
    assert [visitor.http.received_settings.get(setting) for setting in (0x14E9CD29, 0xC671706A, 0x2B603742)] == [1] * 3


@pytest.mark.parametrize("capsule", ["6843", "6843 06 00000000 ff00", "6843 06 00000000 7a7a", "6843 3f 00", "00 00"])
def test_a_session_that_closes_with_a_broken_capsule_only_ends(bench, caplog, capsule):
    bench.serve("wt://127.0.0.1:0")
    player, visitor = bench.join(), Visitor(bench)
    visitor.ask(CONNECT)
    visitor.http.send_data(0, bytes.fromhex(capsule), end_stream=True)
    bench.until(lambda: visitor.step().quic.is_closing())
    bench.assert_playing(player)
    assert "QUIC" not in caplog.text
