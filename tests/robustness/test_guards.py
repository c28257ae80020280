"""A logged-in client that breaks the rules is closed or ignored, while an honest one plays on."""

import contextlib
import random
import socket
import struct
import time
import tracemalloc

import pytest

import tickwire as tw
from tests.arena import Arena, Chat, Controls, Ship, texts
from tests.robustness.kit import allocated_blocks
from tickwire.beacon import Beacon
from tickwire.calls import wire as letters
from tickwire.protocol.handshake import ClientHandshake
from tickwire.protocol.wire import ACK, FRAGMENT, MESSAGE, PING, SEGMENT, write_varint
from tickwire.schema import pack
from tickwire.session import control
from tickwire.testing import Simulation

MIB = 1 << 20


def varints(*numbers):
    data = bytearray()
    for number in numbers:
        write_varint(data, number)
    return bytes(data)


class Table:
    """A server with Ada, who plays fair, and another client whose packets a test writes itself."""

    def __init__(self, stack, on_loopback, game=Arena, **limits):
        limits = tw.Limits(**limits)
        if on_loopback:
            self.now = 0.0
            self.server = stack.enter_context(tw.Server(game(), "udp://127.0.0.1:0", limits=limits, clock=self.clock))
            self.ada, self.odd = (
                stack.enter_context(tw.Client(game, self.server.urls[0], name=name, clock=self.clock))
                for name in ("ada", "odd")
            )
            self.sim = None
            self.run(lambda: self.ada.player and self.odd.player)
        else:
            self.sim = Simulation(game(), limits=limits, frame_rate=60)
            self.server, self.ada, self.odd = self.sim.server, self.sim.connect("ada"), self.sim.connect("odd")
        self.peer = self.server.session.seats[self.odd.player.id].peer
        self.connection = self.odd.session.connection

    def clock(self):
        """Sockets are real and time is not, so that a busy machine changes nothing."""
        return self.now

    def frame(self):
        if self.sim is not None:
            self.sim.run(1 / 60)
            return
        self.now += 1 / 60
        for endpoint in (self.server, self.ada, self.odd):
            endpoint.update()
        time.sleep(0)

    def run(self, until, each_frame=lambda: None, frames=1200):
        for _ in range(frames):
            if until():
                return
            each_frame()
            self.frame()
        raise AssertionError("the condition did not hold")

    def number(self, channel):
        return self.connection.channels.named[channel].number

    def send_packet(self, body):
        transport, now = self.odd.session.dialer.transport, self.odd.session.now
        transport.send(self.connection.seal_alone(bytearray(body), now), transport.remote, now)

    def assert_closed(self, cause, words, each_frame=lambda: None):
        self.run(lambda: self.odd.reason, each_frame)
        assert (self.odd.reason.cause, words in self.odd.reason) == (cause, True), self.odd.reason
        self.assert_ada_plays_on()
        assert self.server.game.log.count(("leave", "odd")) == 1

    def assert_ada_plays_on(self):
        ship = self.server.world.get(self.ada.world.mine(Ship).id)
        self.ada.controls = Controls(move=(1, 0))
        self.ada.send(Chat("still here"))
        self.run(lambda: ship.position.x > 1 and ("ada", "still here") in self.server.game.log, frames=120)
        assert self.server.stats.failures == 0


@pytest.fixture(params=[False, True], ids=["simulated", "loopback"])
def table(request):
    with contextlib.ExitStack() as stack:
        yield Table(stack, request.param)


@pytest.mark.parametrize(
    ("channel", "message", "words"),
    [
        ("prediction.inputs", pack([0, 0, 1, [0, 0, [[0, 0], False]]]), "messages a second"),
        ("clock", struct.pack("<d", 0), "messages a second"),
        ("events", bytes([letters.MESSAGE]) + pack([0, 0, ["spam"]]), "calls_per_s="),
    ],
    ids=["inputs", "clock requests", "messages"],
)
def test_a_flood_is_closed(table, channel, message, words):
    numbers = iter(range(1000, 10**9))

    def frame():
        number = varints(next(numbers)) if channel == "clock" else b""
        return bytes([MESSAGE, table.number(channel)]) + number + varints(len(message)) + message

    def flood():
        for _ in range(40):
            table.send_packet(b"".join(frame() for _ in range(50)))

    table.assert_closed(tw.Cause.LIMIT, words, flood)


@pytest.mark.parametrize(
    ("frame", "channel", "rest", "words"),
    [
        (SEGMENT, "stream", varints(0, 2**55), "cut short"),
        (SEGMENT, "stream", varints(2**55, 1) + b"x", "beyond the window"),
        (SEGMENT, "stream", varints(0, 4, 2 * (16 * MIB + 1)), "reliable_to_server_bytes"),
        (SEGMENT, "stream", varints(0, 9) + b"\xff" * 9, "longer than 8 bytes"),
        (SEGMENT, "stream", varints(0, 1, 3), "no carrier"),
        (FRAGMENT, "events", varints(0, 2**55, 0, 128) + bytes(128), "unreliable_bytes"),
        (FRAGMENT, "events", varints(0, 200, 2**55, 128) + bytes(128), "does not fit"),
        (MESSAGE, "events", varints(6, letters.MESSAGE) + b"\xdd\xff\xff\xff\xff", "not valid MessagePack"),
        (MESSAGE, "state", varints(1, 0), "does not take frames"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_lie_about_a_size_is_closed(table, frame, channel, rest, words):
    table.send_packet(bytes([frame, table.number(channel)]) + rest)
    table.assert_closed(tw.Cause.PROTOCOL, words)


@pytest.mark.parametrize(
    ("ack", "words"),
    [(varints(10**6, 0, 1, 0, 0), "never sent"), (varints(1, 0, 1, 0, 2**55), "before the first")],
    ids=["ahead", "behind"],
)
def test_an_ack_of_what_was_never_sent_is_closed(table, ack, words):
    table.send_packet(bytes([ACK]) + ack)
    table.assert_closed(tw.Cause.PROTOCOL, words)


def test_a_call_on_what_another_owns_is_ignored(table):
    ship = table.server.world.get(table.ada.world.mine(Ship).id)
    for local in (0, 1, -1):
        call = [local, ship.id, Ship.__spec__.call_numbers["rename"], ["stolen"], 0]
        table.odd.session.send("stream", bytes([letters.CALL]) + pack(call))
    table.run(lambda: table.server.stats.drops["call_without_player"] == 2)
    assert table.server.stats.drops["call_not_owner"] == 1
    table.assert_ada_plays_on()
    assert (ship.name, table.odd.connected) == ("ada", True)


def test_a_call_that_only_the_server_may_make_is_closed(table):
    call = [0, table.odd.world.mine(Ship).id, Ship.__spec__.call_numbers["explode"], [], 0]
    table.odd.session.send("stream", bytes([letters.CALL]) + pack(call))
    table.assert_closed(tw.Cause.PROTOCOL, "not a server RPC")


def test_a_client_that_never_acks_is_closed_once_reliable_data_piles_up():
    table = Table(None, False, unacknowledged_bytes=50_000)
    table.sim.freeze(table.odd, 1000)

    def chatter():
        table.send_packet([PING])
        table.server.world.broadcast(Chat("x" * 500))

    table.run(lambda: table.peer.closing, chatter)
    assert table.peer.closing.cause is tw.Cause.TOO_SLOW
    table.assert_ada_plays_on()
    assert len(texts(table.sim, table.ada)) >= 50_000 // 512


def test_a_client_that_asks_and_never_acks_takes_bounded_memory():
    table = Table(None, False)
    table.sim.freeze(table.odd, 1000)
    head, blocks = bytes([MESSAGE, table.number("clock")]), []
    for number in range(12_000):
        request = table.connection.envelope.seal(1000 + number, bytearray(head + varints(1000 + number, 8) + bytes(8)))
        table.odd.session.dialer.transport.send([request], 7777, 0)
        table.sim.hub.now += 0.002
        table.server.update()
        table.odd.session.dialer.transport.receive(0)
        if number % 100 == 0:
            table.ada.update()
        if number in (5_999, 11_999):
            blocks.append(allocated_blocks())
    assert table.peer.closing is None and table.ada.connected
    assert blocks[1] - blocks[0] < 2000


class Listed(Arena, services=[Beacon()]):
    pass


EMPTY_LISTS = b"\xdd" + struct.pack(">I", 2 * MIB) + b"\x90" * (2 * MIB)


@pytest.mark.parametrize(
    ("channel", "head"),
    [
        ("stream", bytes([letters.MESSAGE]) + b"\x93\x00\x00"),
        ("session", control.encode(control.LogIn(b"", 1, "", "", {"a": None}))[:-1]),
        ("beacon", pack([3, 1, "", "", None])[:-1]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_millions_of_tiny_values_are_refused_before_they_are_built(channel, head):
    table = Table(None, False, Listed)
    table.peer.channels.mailroom.inbox.append((table.peer.channels.named[channel], head + EMPTY_LISTS))
    tracemalloc.start()
    try:
        table.run(lambda: table.odd.reason)
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak_bytes < 8 * MIB
    table.assert_closed(tw.Cause.PROTOCOL, "over the limit")


def test_packets_that_are_replayed_altered_or_sent_back_do_nothing():
    table, up, down = Table(None, False), [], []
    port = table.odd.session.dialer.transport.port
    table.sim.hub.taps.append(
        lambda data, source, to: (up if source == port else down if to == port else []).append(data)
    )
    table.odd.send(Chat("once"))
    table.odd.world.mine(Ship).rename("first")
    table.sim.run(seconds=0.2)
    table.odd.world.mine(Ship).rename("second")
    table.sim.run(seconds=0.2)
    (fresh,) = table.connection.seal_alone(bytearray([ACK]) + varints(10**6, 0, 0), table.sim.now)
    altered = [
        fresh[:at] + bytes([fresh[at] ^ 1 << bit]) + fresh[at + 1 :] for at in range(len(fresh)) for bit in range(8)
    ]
    wrong = [*up, *down, *altered, *(fresh[:size] for size in range(1, len(fresh))), fresh + b"\0"]
    table.ada.session.dialer.transport.send(wrong, 7777, table.sim.now)
    table.sim.run(seconds=1)
    assert table.server.stats.drops.total() == len(wrong)
    assert table.peer.connection.path.address == port and table.odd.connected
    assert (table.server.game.log.count(("odd", "once")), table.odd.world.mine(Ship).name) == (1, "second")
    table.assert_ada_plays_on()


def test_100_000_junk_datagrams_create_no_state():
    rng, (hello,) = random.Random(0), ClientHandshake(bytes(range(32)), True, None).poll_datagrams(0)
    with contextlib.ExitStack() as stack:
        table = Table(stack, on_loopback=True)
        stranger = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        stranger.bind(("127.0.0.1", 0))
        address, prefix = table.odd.session.dialer.transport.remote, table.connection.envelope.prefix
        makers = [
            lambda: rng.randbytes(rng.randrange(60)),
            lambda: hello[:9] + rng.randbytes(len(hello) - 9),  # Well formed, with a key and a cookie of its own.
            lambda: prefix + rng.randbytes(30),
            lambda: prefix[:1] + rng.randbytes(30),
        ]
        blocks = []
        for batch in range(1000):
            for make in makers * 25:
                stranger.sendto(make(), address)
            table.server.update()
            if batch in (0, 999):
                blocks.append(allocated_blocks())
        table.run(lambda: table.server.stats.drops.total() >= 75_000)
        assert (table.server.stats.connections, blocks[1] - blocks[0] < 500) == (2, True), blocks
        table.assert_ada_plays_on()


@pytest.mark.parametrize(
    "changes",
    [
        {"channels": []},
        {"channels": [(spec.name, 0, 1, False) for spec in Arena.__blueprint__.channels]},
        {"tick_rate": float("inf")},
        {"tick_rate": 1e-300},
        {"time_s": float("nan")},
        {"limits": {"unacknowledged_bytes": 2**64 - 1}},
    ],
    ids=["no channels", "other deliveries", "endless ticks", "no ticks", "no time", "huge limit"],
)
def test_a_client_leaves_a_server_whose_first_answer_is_unusable(monkeypatch, changes):
    encode = control.encode

    def spoiled(message):
        for name, value in changes.items() if isinstance(message, control.Challenge) else ():
            setattr(message, name, value)
        return encode(message)

    monkeypatch.setattr(control, "encode", spoiled)
    with pytest.raises(tw.Refused, match="protocol error"):
        Simulation(Arena()).connect()
