"""What every transport must do. A scheme is held to this as soon as it is in `SCHEMES`."""

import os
import random
import time
from contextlib import ExitStack

import pytest

from tickwire.errors import ConfigError, TransportError
from tickwire.limits import Limits
from tickwire.protocol import Cause, ChannelSpec, Reason
from tickwire.session import Blueprint, ClientSession, Credentials, Endpoint, ServerSession, Service
from tickwire.session.service import ClientHalf, ServerHalf
from tickwire.transport import Hub, MemoryPlatform, Network, SystemPlatform, Url
from tickwire.transport.platform import SCHEMES

PATIENCE_S = 20


class Bench:
    """Opens endpoints of one scheme on loopback, and closes them after the test."""

    def __init__(self, scheme, stack):
        self.hub = Hub() if scheme == "memory" else None
        self.any_port = f"{scheme}://127.0.0.1:0"
        self.stack = stack
        self.clock = self.platform().clock
        self.inboxes = {}

    def platform(self, network=None):
        platform = MemoryPlatform(self.hub) if self.hub else SystemPlatform()
        platform.conditions.set(network)
        return platform

    def keep(self, transport):
        self.stack.callback(transport.close)
        self.inboxes[transport] = []
        return transport

    def listen(self, url=None):
        return self.keep(self.platform().listen(Url.parse(url or self.any_port)))

    def connect(self, server):
        """A client that has been heard, and its address at the server."""
        client = self.keep(self.platform().connect(Url.parse(server.url)))
        hello = b"hello %d" % len(self.inboxes)

        def heard():
            client.send([hello], client.remote, self.clock())
            return hello in self.data(server)

        self.until(heard)
        return client, next(address for data, address in self.inboxes[server] if data == hello)

    def data(self, transport, prefix=b""):
        return [data for data, _ in self.inboxes[transport] if data.startswith(prefix)]

    def until(self, condition):
        deadline = self.clock() + PATIENCE_S
        while not condition():
            assert self.clock() < deadline, "it never happened"
            if self.hub:
                self.hub.now += 0.005
                self.hub.run_lingering()
            else:
                time.sleep(0.001)  # Some transports work on a thread of their own.
            for transport, inbox in self.inboxes.items():
                inbox += transport.receive(self.clock())

    def close(self, transport):
        del self.inboxes[transport]
        transport.close()


@pytest.fixture(params=["memory", *SCHEMES])
def bench(request):
    if request.param == "steam" and not os.environ.get("TICKWIRE_GNS_LIBRARY"):
        pytest.skip("TICKWIRE_GNS_LIBRARY is not set")
    with ExitStack() as stack:
        yield Bench(request.param, stack)


def test_a_listener_on_port_0_tells_its_real_port_and_starts_empty(bench):
    server = bench.listen()
    assert Url.parse(server.url).port > 0
    assert server.receive(bench.clock()) == []


def test_datagrams_of_every_size_arrive_whole_and_apart_in_both_directions(bench):
    server = bench.listen()
    client, address = bench.connect(server)
    largest = min(server.max_payload_bytes, client.max_payload_bytes, Limits().datagram_bytes)
    rng = random.Random(1)
    datagrams = [b"#" + rng.randbytes(size - 1) for size in (1, 2, 127, 128, largest, largest, largest, 300, 300, 9)]
    client.send(datagrams, client.remote, bench.clock())
    server.send(datagrams, address, bench.clock())
    bench.until(lambda: len(bench.data(server, b"#")) == len(bench.data(client, b"#")) == len(datagrams))
    assert sorted(bench.data(server, b"#")) == sorted(bench.data(client, b"#")) == sorted(datagrams)
    if server.reliable:
        assert bench.data(server, b"#") == bench.data(client, b"#") == datagrams


def test_both_ends_agree_on_what_the_link_gives(bench):
    server = bench.listen()
    client, _ = bench.connect(server)
    assert (client.encrypted, client.reliable) == (server.encrypted, server.reliable)


def test_each_client_has_one_address_and_gets_only_its_own_mail(bench):
    server = bench.listen()
    clients = dict(bench.connect(server) for _ in range(3))
    assert len(set(clients.values())) == 3
    for number, (client, address) in enumerate(clients.items()):
        server.send([b"to %d" % number], address, bench.clock())
        client.send([b"from %d" % number], client.remote, bench.clock())
    bench.until(lambda: all(bench.data(client) for client in clients) and len(bench.data(server, b"from")) == 3)
    for number, (client, address) in enumerate(clients.items()):
        assert bench.data(client) == [b"to %d" % number]
        assert (b"from %d" % number, address) in bench.inboxes[server]


def test_two_listeners_in_one_process_do_not_hear_each_other(bench):
    first, second = bench.listen(), bench.listen()
    bench.connect(first)
    bench.connect(second)
    assert set(bench.data(first)).isdisjoint(bench.data(second))


def test_a_client_that_vanishes_does_not_disturb_the_others(bench):
    server = bench.listen()
    (gone, gone_address), (client, address) = bench.connect(server), bench.connect(server)
    bench.close(gone)
    for _ in range(3):
        server.send([b"anyone?"], gone_address, bench.clock())
        server.receive(bench.clock())
    server.forget(gone_address)
    server.forget(gone_address)
    server.send([b"still here"], address, bench.clock())
    bench.until(lambda: bench.data(client))
    assert bench.data(client) == [b"still here"]


def test_what_is_sent_just_before_closing_arrives(bench):
    server = bench.listen()
    client, address = bench.connect(server)
    server.send([b"welcome"], address, bench.clock())
    bench.until(lambda: bench.data(client))
    client.send([b"bye"], client.remote, bench.clock())
    bench.close(client)
    bench.until(lambda: bench.data(server, b"bye"))
    assert (b"bye", address) in bench.inboxes[server]


def test_a_port_is_taken_until_its_listener_closes_and_closing_twice_is_safe(bench):
    server = bench.listen()
    bench.connect(server)
    with pytest.raises(TransportError, match=str(Url.parse(server.url).port)):
        bench.listen(server.url)
    bench.close(server)
    server.close()
    bench.connect(bench.listen(server.url))


@pytest.mark.parametrize("bench", SCHEMES, indirect=True)
def test_an_unknown_option_is_named(bench):
    with pytest.raises(ConfigError, match="colour"):
        bench.listen(f"{bench.any_port}?colour=red")


class Echo(Service):
    name = "echo"
    channels = (ChannelSpec("echo"),)

    class Server(ServerHalf):
        def on_message(self, peer, channel, data):
            peer.send(channel, data)

    class Client(ClientHalf):
        def __init__(self):
            self.heard = []

        def on_message(self, channel, data):
            self.heard.append(data)

    def server(self, session):
        return self.Server()

    def client(self, session):
        return self.Client()


def test_a_session_delivers_reliable_messages_through_loss_and_ends_with_its_reason(bench):
    blueprint = Blueprint("Echo", 60, 2, [Echo()])
    endpoint = Endpoint(blueprint, [bench.any_port], bench.platform(), Limits(), bytes(range(32)))
    server = ServerSession(endpoint, lambda login: None, lambda name: None)
    endpoint.open(server)
    server.start([(service, service.server) for service in blueprint.services], "", {})
    bench.stack.callback(server.close, Reason("done"))
    network = None if server.gate.transports[0].reliable else Network(loss=0.05, reorder=0.05, reorder_ms=5)
    client = ClientSession(blueprint, server.urls[0], bench.platform(network), Credentials("ada"))
    client.start([])
    bench.stack.callback(client.close, Reason("done"))

    def run_until(condition):
        bench.until(lambda: (endpoint.update(), client.update(), condition())[-1])

    run_until(lambda: client.player_ids)
    messages = [random.Random(size).randbytes(size) for size in (1, 60_000, 0, 1200, 15)]
    for message in messages:
        client.send("echo", message)
    run_until(lambda: len(client.service(Echo).heard) == len(messages))
    assert client.service(Echo).heard == messages

    server.seats[1].kick(Reason("time for bed", Cause.KICKED))
    run_until(lambda: client.reason is not None)
    assert (client.reason, client.reason.cause) == ("time for bed", Cause.KICKED)
