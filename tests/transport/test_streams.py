import contextlib
import select
import socket
import struct

import pytest

from tickwire.errors import ConfigError, TransportError
from tickwire.transport import Frame, Hub, MemoryPlatform, Network, SystemPlatform, Url
from tickwire.transport.tcp import TcpListener, TcpStream

MIB = 1 << 20


def eventually(poll):
    """Loopback delivers at once or nearly so. The bound only keeps a failure from hanging."""
    for _ in range(5000):
        if result := poll():
            return result
        select.select([], [], [], 0.001)
    raise AssertionError("it never happened")


class Pair:
    """A stream between a server's and a client's platform, on virtual time. The network is the client's."""

    def __init__(self, stack, real, seed=1):
        self.hub = Hub(seed)
        platforms = [SystemPlatform() if real else MemoryPlatform(self.hub) for _ in range(2)]
        self.conditions = platforms[1].conditions

        def keep(resource):
            return stack.enter_context(contextlib.closing(resource))

        game = keep(platforms[0].listen(Url.parse("udp://127.0.0.1:0")))
        listener = keep(platforms[0].listen_tcp(game, [0], 8, MIB))
        self.client = keep(
            platforms[1].connect_tcp(keep(platforms[1].connect(Url.parse(game.url))), listener.port, MIB)
        )
        self.server = keep(eventually(listener.accept))
        self.client.max_frame_bytes = self.server.max_frame_bytes = MIB

    def send(self, *frames):
        for frame in frames:
            self.client.send(frame, self.hub.now)

    def arrivals(self, until_ms):
        """Each frame that reaches the server, with the millisecond."""
        arrived = []
        for ms in range(round(self.hub.now * 1000), until_ms + 1):
            self.hub.now = ms / 1000
            self.client.flush(self.hub.now)
            while frame := self.server.receive(self.hub.now):
                arrived.append((ms, frame.data))
        return arrived


@pytest.fixture
def stack():
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture(params=["memory", "real"])
def pair(request, stack):
    return Pair(stack, real=request.param == "real")


def numbered(count):
    return [Frame(b"%d" % number) for number in range(count)]


def test_frames_larger_than_the_buffers_arrive_whole_and_in_order(pair):
    frames = [Frame(bytes([number]) * MIB) for number in range(6)] + [Frame(b""), Frame(b"end")]
    pair.send(*frames)
    assert not pair.client.has_room()
    assert [data for _, data in pair.arrivals(2000)] == [frame.data for frame in frames]
    assert pair.client.has_room()


def test_a_close_is_noticed_after_the_last_control_frame(pair):
    pair.server.send(Frame(b"no", control=True), 0.0)
    pair.server.close()
    assert eventually(lambda: pair.client.receive(0.0)) == Frame(b"no", True)
    assert eventually(lambda: pair.client.receive(0.0) or pair.client.ended) == "closed by the peer"


def test_an_oversized_frame_ends_the_stream(pair):
    pair.server.max_frame_bytes = 10
    pair.send(Frame(bytes(11)))
    assert "11 bytes is over the limit of 10" in eventually(lambda: pair.server.receive(0.0) or pair.server.ended)


def test_jitter_delays_but_never_reorders_or_duplicates(pair):
    pair.conditions.set(Network(latency_ms=50, jitter_ms=20, duplicate=1, reorder=1, mtu_bytes=1))
    pair.send(*numbered(200))
    arrived = pair.arrivals(300)
    assert [data for _, data in arrived] == [frame.data for frame in numbered(200)]
    assert arrived[0][0] >= 30 and arrived[-1][0] >= 65


def test_a_late_frame_blocks_those_behind_it(pair):
    pair.conditions.set(Network(latency_ms=10, loss=1, retransmit_ms=300))
    pair.send(Frame(b"lost"))
    pair.conditions.set(Network(latency_ms=10))  # The first try has been lost already.
    pair.send(Frame(b"behind"))
    assert pair.arrivals(309) == []
    assert [data for _, data in pair.arrivals(500)] == [b"lost", b"behind"]


def test_each_try_may_be_lost_again_and_stalls_add_up(stack):
    took_s = []
    for seed in range(60):
        pair = Pair(stack, real=False, seed=seed)
        pair.conditions.set(Network(tcp_loss=0.3, retransmit_ms=500))
        pair.send(*numbered(31))
        arrived = []
        while len(arrived) < 31:
            arrived += iter(lambda pair=pair: pair.server.receive(pair.hub.now), None)
            pair.hub.now += 0.5
        assert arrived == numbered(31)
        took_s.append(pair.hub.now - 0.5)
    # A frame is lost 0.3 / 0.7 times on average. The mean of 60 runs has a standard deviation of 0.28 s.
    assert sum(took_s) / 60 == pytest.approx(31 * 0.3 / 0.7 * 0.5, abs=0.8)


@pytest.mark.parametrize("retransmit_ms", [0, 200])
def test_nothing_arrives_during_an_outage_and_everything_at_the_first_try_after_it(pair, retransmit_ms):
    pair.conditions.set(Network(loss=1, retransmit_ms=retransmit_ms))
    pair.send(*numbered(50))
    assert pair.arrivals(1100) == []
    pair.conditions.set(Network())
    assert [data for _, data in pair.arrivals(1390)] == [frame.data for frame in numbered(50)]


def test_a_discarded_frame_never_arrives(pair):
    pair.conditions.set(Network(tcp_loss=1, tcp_mode="discard"))
    pair.send(Frame(b"lost"))
    pair.conditions.set(None)
    pair.send(Frame(b"next"))
    assert [data for _, data in pair.arrivals(1000)] == [b"next"]


def test_control_frames_bypass_the_network_unless_tcp_is_blocked(pair):
    pair.conditions.set(Network(latency_ms=5000, loss=1, tcp_mode="discard", bandwidth_kbps=1))
    pair.send(Frame(b"data"), Frame(b"heartbeat", control=True))
    pair.conditions.set(Network(tcp_mode="blocked"))
    pair.send(Frame(b"blocked", control=True))
    assert [data for _, data in pair.arrivals(200)] == [b"heartbeat"]


def test_the_network_of_one_end_impairs_what_it_receives_too(pair):
    pair.conditions.set(Network(latency_ms=100))
    pair.server.send(Frame(b"down"), 0.0)
    pair.server.send(Frame(b"mark", control=True), 0.0)
    assert eventually(lambda: pair.client.receive(0.0)).data == b"mark"
    assert pair.client.receive(0.0) is None
    pair.hub.now = 0.1
    assert pair.client.receive(0.1).data == b"down"


def test_bandwidth_is_a_token_bucket(stack):
    pair = Pair(stack, real=False)
    pair.conditions.set(Network(bandwidth_kbps=8192))  # 1,024 bytes a millisecond, after the first 16 KiB.
    pair.send(*[Frame(bytes(8192))] * 5)
    assert [ms for ms, _ in pair.arrivals(100)] == [0, 0, 8, 16, 24]


def test_the_seed_decides_which_frames_are_lost(stack):
    def survivors(seed):
        pair = Pair(stack, real=False, seed=seed)
        pair.conditions.set(Network(loss=0.3, tcp_mode="discard"))
        pair.send(*numbered(1000))
        return pair.arrivals(1)

    assert survivors(1) == survivors(1) != survivors(2)
    assert 650 < len(survivors(1)) < 750


def test_a_reset_is_noticed_at_once(stack):
    listener = stack.enter_context(contextlib.closing(TcpListener(("127.0.0.1", 0), [0], 8, MIB)))
    with socket.create_connection(("127.0.0.1", listener.port)) as other:
        stream = eventually(listener.accept)
        other.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    assert "reset" in eventually(lambda: stream.receive(0.0) or stream.ended)


def test_a_refused_connection_ends_the_stream():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        stream = TcpStream.connect(deaf.getsockname(), MIB)
        assert "refused" in eventually(lambda: stream.receive(0.0) or stream.ended)


def test_a_port_in_use_is_passed_over_and_is_free_again_right_after_a_close():
    first = TcpListener(("127.0.0.1", 0), [0], 8, MIB)
    with pytest.raises(TransportError, match="in use"):
        TcpListener(("127.0.0.1", 0), [first.port], 8, MIB)
    with contextlib.closing(TcpListener(("127.0.0.1", 0), [first.port, 0], 8, MIB)) as second:
        assert second.port != first.port
    with socket.create_connection(("127.0.0.1", first.port)):
        eventually(first.accept).close()  # The end that closes first keeps the port in TIME_WAIT.
    first.close()
    with contextlib.closing(TcpListener(("127.0.0.1", 0), [first.port], 8, MIB)) as again:
        assert again.port == first.port


def test_tcp_figures_are_parsed_and_checked():
    assert Network.parse("tcp_mode=discard, tcp_loss=0.5") == Network(tcp_mode="discard", tcp_loss=0.5)
    with pytest.raises(ConfigError, match="late, discard or blocked"):
        Network(tcp_mode="drop")
    with pytest.raises(ConfigError, match="tcp_loss must be a share"):
        Network(tcp_loss=5)
