"""What a client may cost the server, and what is refused before it is copied."""

import tracemalloc

import numpy as np
import pytest

import tickwire as tw
from tests.bulk.kit import BLOCKED, KIB, LINK, MIB, Parcel, Rig, noise
from tickwire.bulk import Block, Bulk, Outcome, Route

BOTH_ROUTES = pytest.mark.parametrize(("network", "route"), [(LINK, Route.TCP), (BLOCKED, Route.MAIN_LINK)])


@BOTH_ROUTES
def test_inflating_is_paid_for_and_barely_delays_the_clients_messages(network, route):
    rig = Rig(network, limits=tw.Limits(values_per_s=4096), connect_s=1)  # That pays for 1 MiB a second.
    ada = rig.join(route=route)
    began, upload = rig.now, ada.service(Bulk).upload(bytes(8 * MIB))
    rig.run(seconds=2)
    ada.send(Parcel(b"meanwhile"))
    rig.run(seconds=0.25, until=lambda: rig.game.parcels)
    assert rig.finish(upload) == [Outcome.DELIVERED] and 7 < rig.now - began < 10


@BOTH_ROUTES
def test_nothing_expires_while_the_server_keeps_a_clients_mail_waiting(network, route):
    rig = Rig(network, limits=tw.Limits(values_per_s=2000), connect_s=1, retry_s=1, expire_s=3)
    ada, data = rig.join(route=route), noise(200 * KIB)
    session = rig.server.session
    session.intake.charge(session.seats[1].peer, "bulk", 10 * 2000)
    began = rig.now
    sent = rig.bulk.broadcast(data).transfers[1], rig.bulk.send_snapshot(1, data), ada.service(Bulk).upload(data)
    assert rig.finish(*sent) == [Outcome.DELIVERED] * 3 and rig.now - began > 9
    assert (ada.reason, rig.received(ada, Block), len(rig.game.uploads)) == (None, [data], 1)


def test_a_client_that_answers_but_confirms_no_block_is_closed_and_told_why():
    rig = Rig(retry_s=1, expire_s=3)
    ada = rig.join()
    rig.streams[0].receive = lambda now: None
    ada.service(Bulk).on_message = lambda channel, data: None
    assert rig.finish(rig.bulk.broadcast(b"x", "news").transfers[1]) == [Outcome.EXPIRED]
    rig.run(until=lambda: ada.reason)
    assert ada.reason.cause is tw.Cause.TOO_SLOW and "'news'" in ada.reason


def test_uploads_that_are_passed_on_have_a_budget():
    rig = Rig(limits=tw.Limits(reliable_to_server_bytes=250 * KIB), relay_bytes_s=50 * KIB)
    ada = rig.join().service(Bulk)
    rig.bulk.on_upload(rig.bulk.relay, "banner")
    outcomes = rig.finish(*[ada.upload(bytes(100 * KIB), "banner") for _ in range(5)])
    assert outcomes == [Outcome.DELIVERED] * 3 + [Outcome.REFUSED] * 2
    rig.run(seconds=2)
    assert rig.finish(ada.upload(bytes(100 * KIB), "banner")) == [Outcome.DELIVERED]


@pytest.mark.parametrize("way", ["snapshot", "block", "upload"])
def test_a_payload_over_the_limit_is_refused_before_it_is_copied(way):
    rig = Rig(limits=tw.Limits(reliable_to_server_bytes=MIB, reliable_to_client_bytes=MIB))
    ada, array = rig.join(), np.zeros((1024, 1024)).T
    send = {
        "snapshot": lambda data: rig.bulk.send_snapshot(1, data),
        "block": rig.bulk.broadcast,
        "upload": ada.service(Bulk).upload,
    }[way]
    tracemalloc.start()
    try:
        with pytest.raises(tw.LimitError, match="over the limit"):
            send(array)
        assert tracemalloc.get_traced_memory()[1] < MIB
    finally:
        tracemalloc.stop()


def test_a_flood_of_small_blocks_is_quick_and_their_confirmations_close_nobody():
    rig = Rig(limits=tw.Limits(calls_per_s=1))
    ada = rig.join()
    sent = [rig.bulk.broadcast(number.to_bytes(2)) for number in range(1000)]
    rig.finish(*(each.transfers[1] for each in sent), seconds=1)
    for _ in range(1000):
        rig.bulk.broadcast(b"x")
    rig.run(seconds=2)
    assert 1200 < len(rig.events(ada, Block)) < 1500  # A quarter of the 500 messages a second that it may send.
    rig.run(until=lambda: len(rig.events(ada, Block)) == 2000)
