"""The browser client, run by Node, gets and sends payloads on the main link."""

import contextlib
import zlib

import msgspec
import pytest

import tickwire as tw
from tests.bulk.kit import KIB, Parcel, Rig, noise
from tests.bulk.test_bad_peers import BLOCK, chunk
from tests.web.node import Node, Page, Thrown
from tickwire.bulk import Outcome, Route
from tickwire.transport.memory import MemoryTransport

LISTEN = """
for (const kind of ["snapshot", "block"]) client.on(kind, (payload) => log.push([kind, payload.topic, payload.data]));
client.onMessage("Parcel", ({ data }) => log.push(["message", "", data]))
"""
PATIENT = {"expire_s": 1e6}  # Node inflates in real time, while virtual time runs on.


@pytest.fixture
def visit(monkeypatch):
    monkeypatch.setattr(MemoryTransport, "encrypted", True)
    monkeypatch.setattr(MemoryTransport, "max_payload_bytes", 1024)
    with contextlib.closing(Node()) as node:
        yield lambda rig: Page(node, rig, before=LISTEN)


def test_a_page_gets_snapshots_kept_blocks_and_large_messages(visit):
    rig, data = Rig(tw.Network.named("bad"), **PATIENT), noise(150 * KIB) + bytes(100 * KIB)
    rig.bulk.broadcast(b"kept", "b")
    page = visit(rig)
    old = rig.bulk.send_snapshot(page.player, noise(900 * KIB), "s")
    rig.run(until=lambda: old.received_bytes)
    new = rig.bulk.send_snapshot(page.player, data, "s")
    page.player.send(Parcel(data=data))
    assert rig.finish(old, new) == [Outcome.SUPERSEDED, Outcome.DELIVERED]
    page.run_until("log.length == 3")
    assert sorted(page("log"), key=lambda entry: entry[0]) == [
        ["block", "b", {"bytes": b"kept".hex()}],
        ["message", "", {"bytes": data.hex()}],
        ["snapshot", "s", {"bytes": data.hex()}],
    ]
    assert (rig.bulk.status(page.player).route, page("errors")) == (Route.MAIN_LINK, [])


def test_a_page_uploads_and_learns_the_authoritative_id_or_a_refusal(visit):
    rig = Rig(**PATIENT)
    page = visit(rig)
    page("""for (const topic of ["", "unknown"]) {
        const data = Uint8Array.from({ length: 200000 }, (_, at) => at % 251);
        client.upload(data, topic).then((id) => log.push(id), (error) => log.push(error));
    }""")
    page.run_until("log.length == 2")
    (upload,) = rig.game.uploads
    assert upload.data == bytes(at % 251 for at in range(200_000))
    assert page("log") == [upload.id, "Refused: the server refused the upload"]
    with pytest.raises(Thrown, match="not empty"):
        page("client.upload(new Uint8Array())")


@pytest.mark.parametrize("size", [3, 5])
def test_a_page_closes_on_a_chunk_that_is_not_its_declared_size(visit, size):
    rig = Rig()
    page = visit(rig)
    rig.server.session.seats[1].peer.send("bulk.chunks", chunk(size, zlib.compress(b"four"), BLOCK))
    page.run_until("client.reason")
    assert ("does not inflate" in page("client.reason.text"), page("log")) == (True, [])


def test_a_page_ignores_the_chunks_of_a_block_that_was_cancelled(visit):
    rig = Rig(**PATIENT)
    page = visit(rig)
    rig.server.session.seats[1].peer.send("bulk", msgspec.msgpack.encode([5, 1]))  # It has overtaken them.
    rig.run(seconds=0.5)
    rig.bulk.broadcast(b"cancelled", "first")
    rig.bulk.broadcast(b"wanted", "second")
    page.run_until("log.length")
    assert ([topic for _, topic, _ in page("log")], page("errors")) == (["second"], [])
