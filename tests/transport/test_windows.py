"""What Windows does and Linux does not, emulated: a `select` of 512 sockets, a coarse timer, and mute sockets."""

import asyncio
import errno
import itertools
import math
import select
import selectors
import socket
from types import SimpleNamespace

import pytest

import tickwire as tw
from tests.web.kit import UPGRADE, Bench
from tickwire.session import ServerHalf, Service
from tickwire.transport import Frame, waiting
from tickwire.transport.tcp import TcpStream

BEAT_S = 1 / 64


class Windows:
    """Its time is virtual. `time.sleep` is precise, and a wait on sockets ends at a beat of the timer."""

    def __init__(self, monkeypatch):
        self.now = 0.0
        self.arrivals = []
        """When each datagram that is still to come makes the first socket readable."""
        self._select = select.select
        monkeypatch.setattr(select, "select", self.select)
        monkeypatch.setattr(selectors, "DefaultSelector", selectors.SelectSelector)
        monkeypatch.setattr(selectors.SelectSelector, "_select", staticmethod(self.select))
        monkeypatch.setattr(waiting, "sys", SimpleNamespace(platform="win32"))
        monkeypatch.setattr(waiting, "time", SimpleNamespace(perf_counter=self.clock, sleep=self.sleep))

    def clock(self):
        self.now += 1e-7
        return self.now

    def sleep(self, seconds):
        self.now += seconds

    def select(self, reading, writing, failing, timeout_s):
        if max(len(reading), len(writing)) > 512:
            raise ValueError("too many file descriptors in select()")
        if not reading and not writing:
            raise OSError(errno.EINVAL, "An invalid argument was supplied")
        if any(found := self._ready(reading, writing)):
            return found
        end = math.ceil((self.now + timeout_s) / BEAT_S) * BEAT_S if timeout_s else self.now
        if self.arrivals and self.arrivals[0] <= end:
            self.now = max(self.now, self.arrivals[0])
            return reading[:1], [], []
        self.now = end
        return found

    def _ready(self, reading, writing):
        if not hasattr(select, "poll"):
            return self._select(reading, writing, [], 0)
        # Linux's `select` has a limit of its own, on a socket's number.
        found = []
        for filenos, event in ((reading, select.POLLIN), (writing, select.POLLOUT)):
            poll = select.poll()
            for fileno in filenos:
                poll.register(fileno, event)
            found.append([fileno for fileno, _ in poll.poll(0)])
        return *found, []


class Proactor(asyncio.SelectorEventLoop):
    """It cannot watch a socket for others, and its timers follow the beat. Another thread wakes it at once."""

    def __init__(self, windows):
        class Beating(getattr(selectors, "PollSelector", selectors.SelectSelector)):
            _select = staticmethod(windows._select)

            def select(self, timeout=None):
                if timeout:
                    windows.now = math.ceil((windows.now + timeout) / BEAT_S) * BEAT_S
                return super().select(timeout and 0)

        super().__init__(Beating())
        self.time = windows.clock

    def add_reader(self, *arguments):
        raise NotImplementedError


@pytest.fixture
def windows(monkeypatch):
    return Windows(monkeypatch)


@pytest.mark.parametrize("tick_rate", [10, 60])
@pytest.mark.parametrize("loop", ["run", "serve"])
def test_ticks_are_even_and_a_datagram_is_read_within_a_millisecond(windows, loop, tick_rate):
    ticks, delays = [], []

    class Timed(tw.Game, tick_rate=tick_rate):
        def on_tick(self, dt):
            ticks.append(windows.now)

    class Reader(ServerHalf):
        def receive(self):
            while windows.arrivals and windows.arrivals[0] <= windows.now:
                delays.append(windows.now - windows.arrivals.pop(0))

    class Reading(Service):
        name = "reading"

        def server(self, session):
            return Reader()

    windows.arrivals = [0.0377 * n for n in range(1, 51)]
    server = tw.Server(Timed(), "udp://127.0.0.1:0", clock=windows.clock, services=[Reading()])
    if loop == "run":
        server.run(2)
    else:
        with asyncio.Runner(loop_factory=lambda: Proactor(windows)) as runner:
            runner.run(server.serve(2))
    gaps = [later - earlier for earlier, later in itertools.pairwise(ticks)]
    assert len(gaps) >= 2 * tick_rate - 2
    assert gaps == pytest.approx([1 / tick_rate] * len(gaps), abs=0.0002)
    assert len(delays) == 50 and max(delays) < 0.0011


def test_more_strangers_than_select_takes_end_no_match(windows):
    with Bench() as bench:
        transport = bench.serve("ws://127.0.0.1:0").session.gate.transports[0]
        ada = bench.join()
        for _ in range(256):
            assert bench.answer(bench.request(**UPGRADE)).status == 101
            bench.socket(b"GET / HT")
        assert bench.get("/tickwire.js").status == 200
        late = bench.join(name="late")
        assert len(transport.filenos()) > 512
        bench.assert_playing(ada)
        bench.assert_playing(late)
        bench.update()
        began = windows.now
        bench.socket()
        waiting.wait([transport], 1.0)
        assert windows.now - began < 0.01


@pytest.fixture
def mute(monkeypatch):
    """Until a connection is made, `recv` and `send` say the same whether it is under way or has failed."""

    class Mute(socket.socket):
        def recv(self, *arguments):
            self.getpeername()  # ENOTCONN
            return super().recv(*arguments)

        def send(self, *arguments):
            self.getpeername()
            return super().send(*arguments)

    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setattr(socket, "socket", Mute)
        yield deaf.getsockname()


@pytest.mark.parametrize("scheme", ["ws", "wss"])
def test_a_refused_websocket_is_no_timeout(mute, scheme):
    with Bench() as bench:
        bench.serve("udp://127.0.0.1:0")
        assert bench.refusal(f"{scheme}://127.0.0.1:{mute[1]}").endswith("Connection refused")


def test_a_refused_stream_ends_although_it_only_sends(mute):
    stream = TcpStream.connect(mute, 65536)
    stream.send(Frame(b"hello"), 0)
    while stream.ended is None:
        stream.flush(0)
    assert stream.ended == "Connection refused"
