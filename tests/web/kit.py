"""Real sockets on loopback, with a clock that the test can move on."""

import contextlib
import datetime
import ipaddress
import socket
import time
from typing import NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

import tickwire as tw
from tests.web.zoo import Walker, Zoo
from tickwire.transport import Url

PATIENCE_S = 30
UPGRADE = {
    "Upgrade": "websocket",
    "Connection": "Upgrade",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "MDEyMzQ1Njc4OWFiY2RlZg==",
}


class Answer(NamedTuple):
    status: int
    headers: dict
    body: bytes


class Bench(contextlib.ExitStack):
    """Time passes by a millisecond an update, so a busy machine makes nothing time out."""

    def __init__(self):
        super().__init__()
        self.now, self.clients, self.server = 0.0, [], None
        self.relays = []

    def serve(self, *urls, game=Zoo, **options):
        self.server = self.enter_context(tw.Server(game(), *urls, clock=lambda: self.now, **options))
        return self.server

    def serve_matches(self, game, *urls, **options):
        self.server = self.enter_context(tw.MatchServer(game, *urls, clock=lambda: self.now, **options))
        return self.server

    def dial(self, url=None, name="ada", game=Zoo, **options):
        url = url or self.server.urls[0]
        client = self.enter_context(tw.Client(game, url, name=name, clock=lambda: self.now, **options))
        self.clients.append(client)
        return client

    def join(self, *arguments, **named):
        client = self.dial(*arguments, **named)
        self.until(lambda: client.player or client.reason)
        assert client.reason is None
        return client

    def refusal(self, url):
        client = self.dial(url)
        # A wss:// client's thread takes real time, in which the clock must not run out. QUIC needs it to move.
        self.until(lambda: client.session.dialer.fault, step_s=0.001 if url.startswith("wt") else 0)
        self.until(lambda: client.reason, step_s=client.session.limits.timeout_s)
        return client.reason

    def update(self, step_s=0.001):
        self.now += step_s
        self.server.update()
        for relay in self.relays:
            relay.update()
        for client in self.clients:
            client.update()

    def until(self, condition, step_s=0.001):
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            self.update(step_s)

    def assert_playing(self, client):
        reply = client.world.mine(Walker).halve(10)
        self.until(reply.done)
        assert reply.result() == 5

    def socket(self, data=b""):
        sock = self.enter_context(socket.create_connection(("127.0.0.1", Url.parse(self.server.urls[0]).port)))
        sock.sendall(data)
        sock.setblocking(False)
        return sock

    def read(self, sock, enough=lambda data: False):
        """Until the server closes the connection, or there is enough."""
        data = bytearray()

        def done():
            try:
                part = sock.recv(1 << 20)
            except BlockingIOError:
                return False
            except ConnectionResetError:
                return True
            data.extend(part)
            return not part or enough(data)

        self.until(done)
        return bytes(data)

    def request(self, path="/", method="GET", **headers):
        lines = [f"{method} {path} HTTP/1.1", *(f"{k}: {v}" for k, v in ({"Host": "127.0.0.1"} | headers).items())]
        return self.socket("\r\n".join([*lines, "", ""]).encode())

    def answer(self, sock):
        data = self.read(sock, lambda data: data.startswith(b"HTTP/1.1 101") and data.endswith(b"\r\n\r\n"))
        head, _, body = data.partition(b"\r\n\r\n")
        status, *lines = head.decode().split("\r\n")
        return Answer(int(status.split()[1]), dict(line.split(": ", 1) for line in lines), body)

    def get(self, *arguments, **headers):
        return self.answer(self.request(*arguments, **headers))


def write_certificate(folder, name="server"):
    """A certificate for 127.0.0.1 that is its own authority. Returns its file and its key's."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    day = datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(subject, subject, key.public_key(), 1, now - day, now + day)
    hosts = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    certificate, pem = builder.add_extension(hosts, False).sign(key, hashes.SHA256()), serialization.Encoding.PEM
    (folder / f"{name}.crt").write_bytes(certificate.public_bytes(pem))
    (folder / f"{name}.key").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return folder / f"{name}.crt", folder / f"{name}.key"
