"""Relays for one client of a `Bench`, so that it reaches the server from another loopback address, or by a proxy."""

import contextlib
import dataclasses
import socket

import pytest

from tickwire.transport import Url


def relayed(bench, url, source="127.0.0.1", forwarded_for=()):
    """The URL to dial in place of `url`. Each of `forwarded_for` becomes a header of a WebSocket's request."""
    url = Url.parse(url)
    kind = socket.SOCK_STREAM if url.scheme == "ws" else socket.SOCK_DGRAM
    front, back = (bench.enter_context(socket.socket(type=kind)) for _ in range(2))
    front.bind(("127.0.0.1", 0))
    try:
        back.bind((source, 0))
    except OSError:
        pytest.skip(f"{source} is not a loopback address here")
    back.connect((url.host, url.port))
    front.setblocking(False), back.setblocking(False)
    headers = "".join(f"X-Forwarded-For: {value}\r\n" for value in forwarded_for).encode()
    bench.relays.append(_Stream(bench, front, back, headers) if url.scheme == "ws" else _Datagrams(front, back))
    return str(dataclasses.replace(url, port=front.getsockname()[1]))


def _until_empty():
    return contextlib.suppress(BlockingIOError, ConnectionError)


class _Datagrams:
    def __init__(self, front, back):
        self.front, self.back, self.client = front, back, None

    def update(self):
        with _until_empty():
            while True:
                datagram, self.client = self.front.recvfrom(2048)
                self.back.send(datagram)
        with _until_empty():
            while True:
                self.front.sendto(self.back.recv(2048), self.client)


class _Stream:
    def __init__(self, bench, front, back, headers):
        self.bench, self.front, self.back, self.headers, self.client = bench, front, back, headers, None
        front.listen()

    def update(self):
        with _until_empty():
            if self.client is None:
                self.client = self.bench.enter_context(self.front.accept()[0])
                self.client.setblocking(False)
            while data := self.client.recv(1 << 16):
                self.back.sendall(data.replace(b" HTTP/1.1\r\n", b" HTTP/1.1\r\n" + self.headers, 1))
        with _until_empty():
            while data := self.back.recv(1 << 16):
                self.client.sendall(data)
