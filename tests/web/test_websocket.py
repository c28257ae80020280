import contextlib
import json
import socket

import pytest

import tickwire as tw
from tests.web.kit import UPGRADE
from tests.web.zoo import Comet, Sample, Walker, Zoo
from tickwire.testing import differences
from tickwire.transport import Url
from tickwire.transport.web import page_url, web_urls

WS = "ws://127.0.0.1:0"


def test_players_on_every_transport_share_one_world(bench):
    server = bench.serve(*(f"{scheme}://127.0.0.1:0" for scheme in ("udp", "ws", "wss", "wt")))
    clients = [bench.join(url, name=url.partition(":")[0]) for url in server.pinned_urls]
    bench.until(lambda: not any(differences(server, client) for client in clients))
    for client in clients:
        assert sorted(walker.name for walker in client.world.all(Walker)) == ["udp", "ws", "wss", "wt"]
    assert {login.address[0] for login in server.game.logins} == {"127.0.0.1"}


@pytest.mark.parametrize("scheme", ["ws", "wss", "wt"])
def test_a_cut_link_is_dialled_again_and_loses_no_call(bench, scheme):
    server = bench.serve(f"{scheme}://127.0.0.1:0")
    client = bench.join()
    client.world.mine(Walker).note(1)
    server.session.gate.transports[0].forget(address := server.game.logins[0].address)
    bench.until(lambda: not client.session.connected)
    client.world.mine(Walker).note(2)
    bench.until(lambda: client.world.mine(Walker).notes == [1, 2], step_s=0.01)
    assert server.game.logins[0].address != address


@pytest.mark.parametrize(("scheme", "resends"), [("ws", False), ("udp", True)])
def test_what_tcp_guarantees_is_not_sent_again_while_acks_are_late(bench, scheme, resends):
    server = bench.serve(f"{scheme}://127.0.0.1:0")
    bench.clients.remove(bench.join())
    before = server.stats.bytes_sent
    server.players[0].send(Sample(flag=True, count=0, blob=bytes(5000)))
    bench.until(lambda: bench.now > 6, step_s=0.02)
    assert (server.stats.bytes_sent - before > 7000) == resends


class Relay:
    """Passes on only so much of what the server says."""

    def __init__(self, bench):
        self.bench, self.listener = bench, bench.enter_context(socket.create_server(("127.0.0.1", 0)))
        self.client = bench.dial(f"ws://127.0.0.1:{self.listener.getsockname()[1]}", "slow", type(bench.server.game))
        self.near, self.far = bench.enter_context(self.listener.accept()[0]), bench.socket()
        self.near.setblocking(False)
        for sock in (self.near, self.far):
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def run(self, seconds, bytes_s):
        for _ in range(round(seconds * 50)):
            self.bench.update(0.02)
            for source, sink, size in ((self.near, self.far, 1 << 16), (self.far, self.near, bytes_s // 50)):
                with contextlib.suppress(BlockingIOError):
                    sink.sendall(source.recv(size))


class Storm(Zoo):
    def on_start(self):
        self.comets = [self.world.spawn(Comet()) for _ in range(200)]

    def on_tick(self, dt):
        for comet in self.comets:
            comet.position = self.world.tick, self.world.random.random(), self.world.random.random()


def test_a_slow_reader_gets_newer_state_rather_than_a_backlog_and_others_notice_nothing(bench):
    server = bench.serve(WS, game=Storm)
    quick, relay = bench.join(game=Storm), Relay(bench)
    relay.run(2, 1_000_000)
    relay.run(20, 10_000)

    def age_s(client):
        return (server.tick - min(comet.position.x for comet in client.world.all(Comet))) / 30

    # A backlog would be over 15 s long by now.
    assert quick.stats.bytes_received > 4 * 10_000 * 22
    assert age_s(relay.client) < 1.5
    assert age_s(quick) < 0.1


def frame(opcode, size, payload=b""):
    length = bytes([0x80 | size]) if size < 126 else b"\xff" + size.to_bytes(8)
    return bytes([opcode]) + length + bytes(4) + payload


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (frame(0x82, 2**40), 1009),
        (frame(0x02, 100, bytes(100)) + frame(0x00, 100, bytes(100)) * 12, 1009),
        (b"\x82\x01x", 1002),
    ],
    ids=["oversized", "oversized in parts", "unmasked"],
)
def test_a_bad_frame_closes_its_own_socket_at_once(bench, data, code):
    bench.serve(WS)
    client, sock = bench.join(), bench.request(**UPGRADE)
    assert bench.answer(sock).status == 101
    sock.sendall(data)
    began, closing = bench.now, bench.read(sock)
    assert (closing[0], int.from_bytes(closing[2:4])) == (0x88, code)
    assert bench.now - began < 1
    bench.assert_playing(client)


@pytest.mark.parametrize(
    ("data", "status"),
    [
        (b"GET / HTTP/1.1\r\nHost: x\r\n\r\n", 426),
        (b"POST / HTTP/1.1\r\nHost: x\r\n\r\n", 405),
        (b"POST / HTTP/1.1\r\nContent-Length: 2\r\n\r\nhi", 400),
        (b"GET / HTTP/1.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Key: short\r\n\r\n", 400),
        (b"\x16\x03\x01 not http\r\n", 400),
        (b"GET /" + b"a" * 9000, 400),
        (b"GET / HTTP/1.1\r\n" + b"Filler: %s\r\n" % (b"a" * 4000) * 10, 431),
    ],
    ids=["no upgrade", "post", "body", "bad key", "not http", "long line", "long head"],
)
def test_a_request_that_is_not_an_upgrade_is_refused_at_once(bench, data, status):
    bench.serve(WS)
    client, began = bench.join(), bench.now
    assert bench.answer(bench.socket(data)).status == status
    assert bench.now - began < 1
    bench.assert_playing(client)


@pytest.mark.parametrize("scheme", ["ws", "wss"])
def test_stalled_handshakes_are_closed_and_keep_nobody_out(bench, scheme):
    bench.serve(f"{scheme}://127.0.0.1:0")
    stalled = [bench.socket(b"GET / HT" if scheme == "ws" else b"\x16\x03") for _ in range(300)]
    client = bench.join()
    assert bench.read(stalled[0]) == b""
    assert bench.now < 4
    bench.update(5.1)
    assert bench.read(stalled[-1]) == b""
    assert bench.now < 10
    bench.assert_playing(client)


def test_a_socket_that_opens_and_never_says_hello_is_closed(bench):
    bench.serve(WS)
    sock = bench.request(**UPGRADE)
    assert bench.answer(sock).status == 101
    sock.sendall(frame(0x82, 0) + frame(0x81, 2, b"hi"))
    bench.update(10.1)
    assert bench.read(sock) == b""
    assert bench.now < 11


@pytest.mark.parametrize(
    ("listed", "host", "origin", "allowed"),
    [
        (None, "127.0.0.1:8000", "http://127.0.0.1:8000", True),
        (None, "127.0.0.1:8000", "http://localhost:5173", True),
        (None, "127.0.0.1:8000", "https://other.example", False),
        (None, "127.0.0.1:8000", "null", False),
        (None, "rebound.example:8000", "http://rebound.example:8000", False),
        ("https://game.example,https://B.example:8443/", "x", "https://game.example:443", True),
        ("https://game.example,https://B.example:8443/", "x", "https://b.example:8443", True),
        ("https://game.example", "x", "http://game.example", False),
        ("https://game.example", "x", "https://game.example.other.example", False),
        ("https://game.example", "127.0.0.1", "http://127.0.0.1", False),
        ("*", "x", "https://other.example", True),
    ],
)
def test_only_pages_from_allowed_origins_connect(bench, listed, host, origin, allowed):
    bench.serve(WS + (f"?origins={listed}" if listed else ""))
    assert bench.get(Host=host, Origin=origin, **UPGRADE).status == (101 if allowed else 403)
    assert bench.get("/tickwire.json", Host=host, Origin=origin).status == (200 if allowed else 403)
    bench.join()


@pytest.mark.parametrize(
    ("url", "complaint"),
    [
        (f"{WS}?origins=game.example", "origins such as https://example.com, not 'game.example'"),
        (f"{WS}?origins=https://*.example", "origins such as"),
        (f"{WS}?origins=", "origins such as"),
        (f"{WS}?cert=server.pem", "'cert' is not an option here"),
        (f"{WS}?static=no/such/folder", "there is no such folder"),
        ("wss://127.0.0.1:0?cert=missing.pem", "cannot read .*missing.pem"),
        ("wt://127.0.0.1:0?cert_key=key.pem", "cert_key= needs cert="),
    ],
)
def test_a_wrong_option_is_named(url, complaint):
    with pytest.raises(tw.ConfigError, match=complaint):
        tw.Server(Zoo(), url)


def test_a_client_says_why_nothing_answers(bench):
    bench.serve("udp://127.0.0.1:0")
    closed = bench.enter_context(socket.socket())
    closed.bind(("127.0.0.1", 0))
    assert "refused" in bench.refusal(f"ws://127.0.0.1:{closed.getsockname()[1]}")


def test_a_page_is_told_where_webtransport_is(bench, tmp_path):
    folder = tmp_path / "my site & more+"
    folder.mkdir()
    ws, wt = bench.serve(*web_urls(port=0, static=folder)).urls
    assert page_url(bench.server.urls) == f"http://127.0.0.1:{Url.parse(ws).port}/"
    for host, told in (("localhost:1", "127.0.0.1"), ("game.example", "game.example")):
        assert json.loads(bench.get("/tickwire.json", Host=host).body) == {
            "webtransport": wt.replace("127.0.0.1", told)
        }


def test_on_an_emulated_network_the_end_of_a_socket_does_not_overtake_its_goodbye(bench):
    server = bench.serve("ws://127.0.0.1:0", network=tw.Network(latency_ms=100))
    client = bench.join()
    (player,) = server.players
    client.close()
    bench.until(lambda: not player.connected)
    bench.update(0.1)
    assert server.players == []
