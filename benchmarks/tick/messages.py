"""Reliable 32-byte messages a second, 100 in flight, between a client and a server in one thread over loopback."""

import datetime
import json
import socket
import ssl
import statistics
import sys
import time
from collections import deque
from collections.abc import Callable
from typing import Any

import tickwire as tw
from tickwire.protocol import ChannelSpec
from tickwire.session import Peer, ServerHalf, ServerSession

PAYLOAD = bytes(range(32))
IN_FLIGHT = 100
TURNS, ROUNDS = 25, 60
Link = tuple[Callable[[], object], Callable[[], int]]
"""Send one message; and do a round of both ends' work, giving the count received so far."""


class Blob(tw.Message):
    data: bytes


class Counter(ServerHalf):
    count = 0

    def on_message(self, peer: Peer, channel: str, data: bytes) -> None:
        self.count += data == PAYLOAD


class Raw(tw.Service[Counter, Any]):
    name = "raw"
    channels = (ChannelSpec("raw"),)

    def server(self, session: ServerSession) -> Counter:
        return Counter()


class Phone(tw.Actor):
    _count = 0

    @tw.rpc.server
    def tell_server(self, data: bytes) -> None:
        self._count += data == PAYLOAD

    @tw.rpc.owner
    def tell_owner(self, data: bytes) -> None:
        self._count += data == PAYLOAD

    @tw.rpc.request
    def echo(self, data: bytes) -> bytes:
        return data


class Sink(tw.Game, actors=[Phone], messages=[Blob], services=[Raw()]):
    count = 0

    def on_join(self, player: tw.Player) -> None:
        self.world.spawn(Phone(), owner=player)

    @tw.on_message(Blob)
    def on_blob(self, player: tw.Player, message: Blob) -> None:
        self.count += message.data == PAYLOAD


def _joined(is_downstream: bool = False) -> tuple[tw.Server[Sink], tw.Client, Callable[[], object]]:
    """The third does a round of both ends' work, the sender's first."""
    now = 0.0
    server = tw.Server(Sink(), "udp://127.0.0.1:0", clock=lambda: now, limits=tw.Limits(calls_per_s=10**6))
    client = tw.Client(Sink, server.urls[0], clock=lambda: now)
    sender, receiver = (server, client) if is_downstream else (client, server)

    def update() -> None:
        nonlocal now
        now += 1 / 30  # Calls and messages are handed out in ticks, so each round is given a tick's worth of time.
        sender.update()
        receiver.update()

    while client.mine(Phone) is None:
        update()
    return server, client, update


def _raw() -> Link:
    server, client, update = _joined()
    counter, send = server.service(Raw), client.session.send
    return lambda: send("raw", PAYLOAD), lambda: update() or counter.count


def _typed() -> Link:
    server, client, update = _joined()
    return lambda: client.send(Blob(PAYLOAD)), lambda: update() or server.game.count


def _calls_to_server() -> Link:
    server, client, update = _joined()
    near, far = client.world.one(Phone), server.world.one(Phone)
    return lambda: near.tell_server(PAYLOAD), lambda: update() or far._count


def _calls_to_client() -> Link:
    server, client, update = _joined(is_downstream=True)
    near, far = server.world.one(Phone), client.world.one(Phone)
    return lambda: near.tell_owner(PAYLOAD), lambda: update() or far._count


def _requests() -> Link:
    _, client, update = _joined()
    phone, replies, count = client.world.one(Phone), deque[tw.Reply[bytes]](), 0

    def pump() -> int:
        nonlocal count
        update()
        while replies and replies[0].done():
            count += replies.popleft().result() == PAYLOAD
        return count

    return lambda: replies.append(phone.echo(PAYLOAD)), pump


def _aioquic() -> Link:
    from aioquic.quic.configuration import QuicConfiguration
    from aioquic.quic.connection import QuicConnection
    from aioquic.quic.events import StreamDataReceived
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes
    from cryptography.hazmat.primitives.asymmetric import ec

    key, name, today = ec.generate_private_key(ec.SECP256R1()), x509.Name([]), datetime.datetime.now(datetime.UTC)
    unsigned = x509.CertificateBuilder(name, name, key.public_key(), 1, today, today + datetime.timedelta(1))
    settings = QuicConfiguration(is_client=False, certificate=unsigned.sign(key, hashes.SHA256()), private_key=key)
    client = QuicConnection(configuration=QuicConfiguration(verify_mode=ssl.CERT_NONE))
    server = QuicConnection(
        configuration=settings, original_destination_connection_id=client.original_destination_connection_id
    )
    ends = [socket.socket(type=socket.SOCK_DGRAM) for _ in range(2)]
    for end in ends:
        end.bind(("127.0.0.1", 0))
        end.setblocking(False)
    addresses = [end.getsockname() for end in ends]
    client.connect(addresses[1], 0.0)
    unread, count, now = b"", 0, 0.0

    def pump() -> int:
        nonlocal unread, count, now
        now += 1 / 30  # As for tickwire, so that neither waits for its pacer or its ack timer.
        for side, (source, sink) in enumerate(((client, server), (server, client))):
            for datagram, _ in source.datagrams_to_send(now):
                ends[side].sendto(datagram, addresses[1 - side])
                sink.receive_datagram(*ends[1 - side].recvfrom(2000), now)
        while event := server.next_event():
            if isinstance(event, StreamDataReceived):
                unread += event.data
                whole = len(unread) // 32 * 32
                count += sum(unread[at : at + 32] == PAYLOAD for at in range(0, whole, 32))
                unread = unread[whole:]
        return count

    for _ in range(5):
        pump()
    return lambda: client.send_stream_data(0, PAYLOAD), pump


def _websockets() -> Link:
    from websockets.client import ClientProtocol
    from websockets.protocol import OPEN
    from websockets.server import ServerProtocol
    from websockets.uri import parse_uri

    with socket.create_server(("127.0.0.1", 0)) as listener:
        near = socket.create_connection(listener.getsockname())
        far, _ = listener.accept()
    near.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    client, server, count = ClientProtocol(parse_uri("ws://127.0.0.1"), state=OPEN), ServerProtocol(state=OPEN), 0

    def pump() -> int:
        nonlocal count
        near.sendall(b"".join(client.data_to_send()))
        server.receive_data(far.recv(65536))
        count += sum(getattr(frame, "data", None) == PAYLOAD for frame in server.events_received())
        return count

    return lambda: client.send_binary(PAYLOAD), pump


def _pyenet() -> Link:
    import enet

    server, client, count = enet.Host(enet.Address(b"127.0.0.1", 0), 1, 1, 0, 0), enet.Host(None, 1, 1, 0, 0), 0
    peer = client.connect(enet.Address(b"127.0.0.1", server.address.port), 1)

    def pump() -> int:
        nonlocal count
        client.service(0)
        while (event := server.service(0)).type != enet.EVENT_TYPE_NONE:
            count += event.type == enet.EVENT_TYPE_RECEIVE and event.packet.data == PAYLOAD
        return count

    while peer.state != enet.PEER_STATE_CONNECTED:
        pump()
    return lambda: peer.send(0, enet.Packet(PAYLOAD, enet.PACKET_FLAG_RELIABLE)), pump


LINKS: dict[str, Callable[[], Link]] = {
    "tickwire": _raw,
    "tickwire, typed": _typed,
    "tickwire, calls to the server": _calls_to_server,
    "tickwire, calls to a client": _calls_to_client,
    "tickwire, requests with their replies": _requests,
    "aioquic": _aioquic,
    "websockets": _websockets,
    "pyenet": _pyenet,
}


def per_second(names: list[str]) -> dict[str, float]:
    """By processor time. The links take short turns, so that whatever else the machine does weighs on all alike."""
    links = {name: LINKS[name]() for name in names}
    sent, received = dict.fromkeys(names, 0), dict.fromkeys(names, 0)
    rates: dict[str, list[float]] = {name: [] for name in names}
    for _ in range(TURNS):
        for name, (send, pump) in links.items():
            before, began = received[name], time.process_time()
            for _ in range(ROUNDS):
                for _ in range(IN_FLIGHT - (sent[name] - received[name])):
                    send()
                sent[name], received[name] = received[name] + IN_FLIGHT, pump()
            rates[name].append((received[name] - before) / (time.process_time() - began))
    return {name: statistics.median(each) for name, each in rates.items()}


if __name__ == "__main__":
    print(json.dumps(per_second(sys.argv[1:] or list(LINKS))))
