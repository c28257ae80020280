"""What no honest peer sends closes that peer, with a reason, and costs little."""

import tracemalloc
import zlib

import msgspec
import pytest

from tests.bulk.kit import DISCARDING, KIB, MIB, Rig, noise
from tickwire.bulk import Outcome
from tickwire.protocol import Cause

MESSAGE, SNAPSHOT, BLOCK, UPLOAD = range(4)
pack = msgspec.msgpack.encode


def chunk(size, data, kind=UPLOAD, index=0, id=1):
    return pack([[kind, id, "", 0, size], index, data])


FULL = zlib.compress(bytes(64 * KIB))
BOMB = zlib.compress(bytes(32 * MIB))


@pytest.mark.parametrize(
    ("channel", "messages", "words"),
    [
        ("bulk.chunks", [b"\xc1"], "malformed bulk chunk"),
        ("bulk.chunks", [chunk(-1, FULL)], "malformed bulk chunk"),
        ("bulk.chunks", [chunk(0, zlib.compress(b""))], "declared an empty payload"),
        ("bulk.chunks", [chunk(16 * MIB + 1, FULL)], "over the limit reliable_to_server_bytes"),
        ("bulk.chunks", [chunk(5, b"hello")], "not zlib data"),
        ("bulk.chunks", [chunk(5, b"")], "does not inflate to its declared 5 bytes"),
        ("bulk.chunks", [chunk(5, zlib.compress(b"four"))], "does not inflate"),
        ("bulk.chunks", [chunk(5, zlib.compress(b"hello") + b"!")], "does not inflate"),
        ("bulk.chunks", [chunk(5, zlib.compress(b"hello")[:-1])], "does not inflate"),
        ("bulk.chunks", [chunk(MIB, FULL, index=2**62)], "of a payload of only"),
        ("bulk.chunks", [chunk(MIB, FULL), chunk(2 * MIB, FULL, index=1)], "disagree"),
        ("bulk.chunks", [chunk(64 * KIB, FULL, SNAPSHOT)], "travels the other way"),
        ("bulk.chunks", [bytes(80 * KIB)], "too large"),
        ("bulk.chunks", [b"", b""], "too late"),
        ("bulk", [b""], "malformed bulk note"),
        ("bulk", [pack([1, 80, b"", b""])], "only the server may"),
        ("bulk", [pack([3, 1, b"\xff\xff\xff"])], "impossible progress"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_client_that_breaks_the_protocol_is_closed_alone(channel, messages, words):
    rig = Rig()
    bad, good = rig.join("bad", network=DISCARDING), rig.join("good")
    transfer = rig.bulk.broadcast(noise(200 * KIB)).transfers[good.player.id]
    for message in messages:
        bad.session.send(channel, message)
    rig.run(until=lambda: bad.reason)
    assert (bad.reason.cause, words in bad.reason) == (Cause.PROTOCOL, True), bad.reason
    assert (rig.finish(transfer), rig.game.uploads, rig.figure("slots")) == ([Outcome.DELIVERED], [], 1)


@pytest.mark.parametrize(
    ("message", "words"),
    [
        (chunk(512 * MIB + 1, FULL, SNAPSHOT), "over the limit reliable_to_client_bytes=536870912"),
        (chunk(100, BOMB, SNAPSHOT), "does not inflate to its declared 100 bytes"),
        (chunk(512 * MIB, BOMB, BLOCK), "does not inflate to its declared 65536 bytes"),
    ],
    ids=["declared", "inflated", "both"],
)
def test_sizes_are_checked_before_memory_is_taken(message, words):
    rig = Rig()
    ada = rig.join()
    rig.server.session.seats[1].peer.send("bulk.chunks", message)
    tracemalloc.start()
    try:
        rig.run(until=lambda: ada.reason)
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (words in ada.reason, peak_bytes < MIB) == (True, True), ada.reason


def test_chunks_are_put_together_in_any_order_and_repeats_are_ignored():
    rig = Rig(chunk_bytes=4 * KIB)
    ada, data = rig.join(), noise(10 * KIB)
    for index in (2, 0, 2, 1, 0):
        ada.session.send("bulk.chunks", chunk(len(data), zlib.compress(data[index * 4096 :][:4096]), index=index))
    rig.run(seconds=1)
    assert ([upload.data for upload in rig.game.uploads], rig.figure("receiving")) == ([data], 0)


def test_payloads_that_are_never_finished_hold_at_most_twice_the_limit():
    rig = Rig()
    ada = rig.join()
    for id in range(1, 50):
        ada.session.send("bulk.chunks", chunk(16 * MIB, FULL, index=255, id=id))
    rig.run(seconds=1)
    assert rig.figure("receiving") == 2
