"""Datagrams keep their bounds and their order, however the system batches them."""

import contextlib
import select
import socket

import pytest

from tickwire.transport import Url, udp
from tickwire.transport.udp import UdpTransport


@pytest.fixture(params=sorted({False, udp.IS_NATIVE}), ids=lambda native: "native" if native else "portable")
def ends(request, monkeypatch):
    monkeypatch.setattr(udp, "IS_NATIVE", request.param)
    server = UdpTransport.listen(Url.parse("udp://127.0.0.1:0"))
    with contextlib.closing(server), contextlib.closing(UdpTransport.connect(Url.parse(server.url))) as client:
        yield server, client


def read(transport, count):
    received = []
    while len(received) < count:
        assert select.select(transport.filenos(), [], [], 60)[0]
        received += transport.receive(0)
    return received


@pytest.mark.parametrize("sizes", [[1200] * 6 + [300], [50] * 100, [300, 1200, 1200, 1, 1, 900], [1200] * 60])
def test_a_run_of_datagrams_arrives_as_it_was_sent_in_both_directions(ends, sizes):
    server, client = ends
    datagrams = [bytes([number]) * size for number, size in enumerate(sizes)]
    server.send(datagrams, client.local, 0)
    assert read(client, len(sizes)) == [(datagram, server.local) for datagram in datagrams]
    client.send(datagrams, client.remote, 0)
    assert read(server, len(sizes)) == [(datagram, client.local) for datagram in datagrams]


def test_an_empty_datagram_does_not_read_as_a_lost_link(ends):
    server, _ = ends
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as stranger:
        stranger.sendto(b"", server.local)
        assert [datagram for datagram, _ in read(server, 1)] == [b"\0"]


def test_a_send_that_fails_is_counted_and_the_next_goes_out(ends):
    server, client = ends
    server.send([bytes(70_000), b"next"], client.local, 0)
    assert (server.errors, read(client, 1)) == (1, [(b"next", server.local)])


def test_a_closed_socket_is_quiet(ends):
    server, client = ends
    address = client.local
    server.close()
    server.send([b"late"], address, 0)
    assert (server.receive(0), server.errors) == ([], 2)
