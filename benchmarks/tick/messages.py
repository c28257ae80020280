"""Reliable 32-byte messages a second, 100 in flight, from a client to a server in one thread over loopback."""

import datetime
import json
import socket
import ssl
import sys
import time
from collections.abc import Callable
from typing import Any

import tickwire as tw
from tickwire.protocol import ChannelSpec
from tickwire.session import Peer, ServerHalf, ServerSession

PAYLOAD = bytes(range(32))
IN_FLIGHT = 100
SECONDS = 1.0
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


class Sink(tw.Game, messages=[Blob], services=[Raw()]):
    count = 0

    def on_message(self, player: tw.Player, message: tw.Message) -> None:
        self.count += isinstance(message, Blob) and message.data == PAYLOAD


def _tickwire(typed: bool) -> Link:
    # The game's messages are handed out in ticks, so each round is given a tick's worth of time.
    now = 0.0
    server = tw.Server(Sink(), "udp://127.0.0.1:0", clock=lambda: now, limits=tw.Limits(calls_per_s=10**6))
    client = tw.Client(Sink, server.urls[0], clock=lambda: now)
    counter = server.game if typed else server.service(Raw)

    def pump() -> int:
        nonlocal now
        now += 1 / 30
        client.update()
        server.update()
        return counter.count

    while client.player is None:
        pump()
    send = client.session.send
    return (lambda: client.send(Blob(PAYLOAD))) if typed else (lambda: send("raw", PAYLOAD)), pump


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
    "tickwire": lambda: _tickwire(False),
    "tickwire, typed": lambda: _tickwire(True),
    "aioquic": _aioquic,
    "websockets": _websockets,
    "pyenet": _pyenet,
}


def per_second(name: str) -> float:
    send, pump = LINKS[name]()
    sent = received = 0
    began = time.perf_counter()
    while (spent_s := time.perf_counter() - began) < SECONDS:
        for _ in range(IN_FLIGHT - (sent - received)):
            send()
        sent, received = received + IN_FLIGHT, pump()
    return received / spent_s


if __name__ == "__main__":
    print(json.dumps({name: per_second(name) for name in sys.argv[1:]}))
