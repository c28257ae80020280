"""Ports, authentication, heartbeats and the life of a slot, on virtual time."""

from concurrent.futures import Future

import pytest

import tickwire as tw
from tests.bulk.kit import BLOCKED, LINK, MIB, Parcel, Rig, game_with, noise, status
from tickwire.bulk import Block, Bulk, BulkClient, Outcome, Route, Snapshot, wire
from tickwire.bulk.dialer import Dialer
from tickwire.errors import UsageError
from tickwire.protocol import Cause
from tickwire.transport import Frame, Hub, MemoryPlatform
from tickwire.transport.memory_stream import MemoryStream


@pytest.fixture
def offers(monkeypatch):
    """What clients were told on the main link."""
    seen, on_message = [], BulkClient.on_message

    def record(self, channel, data):
        if channel == "bulk" and isinstance(note := wire.decode_note(data), wire.Offer):
            seen.append(note)
        on_message(self, channel, data)

    monkeypatch.setattr(BulkClient, "on_message", record)
    return seen


@pytest.fixture
def frames(monkeypatch):
    """Every frame that is sent, with its stream and its time."""
    seen, send = [], MemoryStream.send

    def record(self, frame, now):
        seen.append((self, frame, now))
        send(self, frame, now)

    monkeypatch.setattr(MemoryStream, "send", record)
    return seen


def dial(rig, offer):
    """Authenticate by hand. Returns the socket, or why there is none."""
    results = []
    dialer = Dialer(Bulk(), offer, lambda port: rig.stranger(), lambda size: noise(size), results.append)
    while not results:
        rig.run(ticks=1)
        if socket := dialer.poll(rig.now):
            return socket
    return results[0]


def drained(stream):
    while stream.receive(0.0):
        pass
    return stream


@pytest.mark.parametrize(("taken", "port"), [(0, 7877), (3, 7880), (9, 7886), (10, 50_000)])
def test_the_server_tries_ten_ports_and_then_any(taken, port):
    hub = Hub()
    for each in range(7877, 7877 + taken):
        MemoryPlatform(hub).listen_tcp(None, [each], 8, MIB)
    assert tw.Server(game_with()(), platform=MemoryPlatform(hub)).service(Bulk).ports == [port]


def test_a_game_port_near_the_top_gets_any_free_port_and_the_client_is_told():
    rig = Rig(urls=["udp://127.0.0.1:65500"])
    assert (status(rig.join()).route, rig.bulk.ports) == (Route.TCP, [50_000])


def test_the_listener_has_a_backlog_of_8_and_buffers_of_1_mib(monkeypatch):
    asked, listen = [], MemoryPlatform.listen_tcp
    monkeypatch.setattr(MemoryPlatform, "listen_tcp", lambda *given: asked.append(given[3:]) or listen(*given))
    Rig()
    Rig(backlog=2, buffer_bytes=4096)
    assert asked == [(8, MIB), (2, 4096)]


def test_starting_twice_is_refused():
    with pytest.raises(UsageError, match="started already"):
        Rig().bulk.on_start()


def test_connecting_twice_is_refused(offers):
    rig = Rig()
    ada = rig.join()
    rig.server.session.seats[1].peer.send("bulk", wire.encode(offers[0]))
    rig.run(until=lambda: ada.reason)
    assert (ada.reason.cause, "Offer out of turn" in ada.reason, len(rig.streams)) == (Cause.PROTOCOL, True, 1)


def test_the_client_connects_while_it_is_still_loading_the_map():
    rig = Rig()
    loading = Future()
    ada = rig.connect(wait=False, game=type("Slow", (type(rig.game),), {"load_map": classmethod(lambda *_: loading)}))
    rig.run(seconds=1)
    assert (ada.player, status(ada).route) == (None, Route.TCP)


def test_at_most_16_sockets_await_authentication_for_10_s_each():
    rig = Rig()
    strangers = [rig.stranger() for _ in range(18)]
    rig.run(seconds=9.9)
    assert [drained(each).ended is None for each in strangers] == [True] * 16 + [False] * 2
    rig.run(seconds=0.2)
    assert all(drained(each).ended for each in strangers)
    assert (rig.server.stats.drops["bulk_busy"], rig.server.stats.drops["bulk_unauthenticated"]) == (2, 16)
    assert status(rig.join()).route == Route.TCP


def test_a_slot_needs_both_its_ticket_and_its_secret(offers):
    rig = Rig()
    ada = rig.join()
    (offer,) = offers
    for wrong in (wire.Offer(offer.port, bytes(16), offer.secret), wire.Offer(offer.port, offer.ticket, bytes(32))):
        assert dial(rig, wrong) == "the server rejected the ticket"
    assert (status(ada).route, status(ada).sockets) == (Route.TCP, 1)


def test_a_recorded_proof_is_of_no_use_on_another_socket(frames):
    rig = Rig()
    ada, stranger = rig.join(), rig.stranger()
    stranger.send(next(frame for stream, frame, _ in frames if stream is rig.streams[0]), rig.now)
    rig.run(ticks=2)
    assert drained(stranger).ended
    assert (rig.server.stats.drops["bulk_rejected"], rig.bulk.status(ada.player).sockets) == (1, 1)


def test_a_new_authentication_replaces_the_old_socket(offers):
    rig = Rig()
    ada = rig.join()
    rig.freeze(ada, 1)
    newer = dial(rig, offers[0])
    rig.bulk.send_snapshot(ada.player, b"x")
    rig.run(seconds=0.1)
    assert drained(rig.streams[0]).ended == "closed by the peer"
    assert (wire.decode_chunk(newer.receive(rig.now)).label.size_bytes, rig.figure("sockets")) == (1, 1)


def test_frames_are_encrypted_and_no_nonce_repeats(frames):
    rig = Rig(level=0)
    ada = rig.join()
    rig.finish(rig.bulk.send_snapshot(ada.player, b"plain words " * 20_000))
    sealed = [frame.data for stream, frame, _ in frames if stream is rig.streams[0].other][1:]
    assert sum(map(len, sealed)) > 240_000
    assert not any(b"plain words" in data for data in sealed)
    assert [int.from_bytes(data[1:9], "little") for data in sealed] == [1, 0, 2, 4, 6]


@pytest.mark.parametrize("change", [lambda data: data, lambda data: data[:1] + b"\x40" + data[2:], lambda data: b""])
def test_a_repeated_or_altered_frame_costs_the_socket_and_not_the_player(frames, change):
    rig = Rig()
    ada = rig.join()
    rig.finish(ada.service(Bulk).upload(b"once"))
    rig.streams[0].send(Frame(change(frames[-1][1].data)), rig.now)
    rig.run(until=lambda: rig.bulk.status(ada.player).failure == "a frame was altered on the way")
    rig.run(until=lambda: status(ada).sockets == 2)
    assert (len(rig.game.uploads), ada.reason) == (1, None)


def test_a_freed_slot_is_gone_for_good_and_the_next_player_gets_a_new_one(offers):
    rig = Rig()
    ada = rig.join()
    player = rig.player(ada)
    pending = rig.bulk.send_snapshot(player, noise(3 * MIB))
    player.kick("bye")
    rig.run(until=lambda: ada.reason)
    late = rig.bulk.send_snapshot(player, b"late")
    assert (pending.outcome, late.outcome) == (Outcome.DROPPED, Outcome.DROPPED)
    assert (rig.figure("slots"), rig.bulk.status(player).route, status(ada).route) == (0, Route.CLOSED, Route.CLOSED)
    assert rig.streams[0].ended and rig.streams[0].other.ended
    bob = rig.join("bob")
    assert dial(rig, offers[0]) == "the server rejected the ticket"
    rig.finish(rig.bulk.send_snapshot(bob.player, b"for bob"))
    assert rig.received(bob, Snapshot) == [b"for bob"]


def test_a_stand_in_has_no_slot():
    rig = Rig()
    assert rig.bulk.send_snapshot(rig.server.add_stand_in(), b"x").outcome == Outcome.DROPPED


def test_heartbeats_every_15_s_keep_a_socket_alive_on_any_network(frames):
    rig = Rig(LINK.replace(tcp_mode="discard", tcp_loss=1.0))
    ada = rig.join()
    frames.clear()
    rig.run(seconds=70)
    for end in (rig.streams[0], rig.streams[0].other):
        assert [round(now) for stream, _, now in frames if stream is end] == [15, 30, 45, 60]
    assert (status(ada).route, status(ada).sockets) == (Route.TCP, 1)


@pytest.mark.parametrize("silent", ["client", "server"])
def test_60_s_of_silence_is_a_dead_peer(silent):
    rig = Rig()
    ada = rig.join()
    (rig.streams[0] if silent == "client" else rig.streams[0].other).send = lambda frame, now: None
    listener = (lambda: rig.bulk.status(ada.player)) if silent == "client" else (lambda: status(ada))
    rig.run(70, until=lambda: listener().failure)
    assert (listener().failure, round(rig.now)) == ("nothing heard for 60 s", 60)


def test_a_close_is_noticed_within_a_tick():
    rig = Rig()
    ada, bob = rig.join(), rig.join("bob")
    rig.streams[0].close()
    rig.streams[1].other.close()
    rig.run(ticks=1)
    assert rig.bulk.status(ada.player).failure == status(bob).failure == "closed by the peer"


def test_the_client_gives_an_attempt_5_s_and_retries_a_second_later():
    rig = Rig(BLOCKED)
    ada = rig.join(route=None)
    rig.run(seconds=4.8)
    assert [stream.ended for stream in rig.streams] == [None]
    rig.run(seconds=1)
    assert [stream.ended for stream in rig.streams] == ["closed"]
    rig.network = LINK
    rig.run(seconds=0.5)
    assert (len(rig.streams), status(ada).route, rig.bulk.status(ada.player).route) == (2, Route.TCP, Route.TCP)


def test_a_refused_connection_is_retried_each_second():
    rig = Rig()
    rig.hub.listeners.clear()
    ada = rig.join(route=Route.MAIN_LINK)
    rig.run(seconds=3.5)
    assert (len(rig.streams), status(ada).failure) == (4, "Connection refused")


def test_the_client_stops_for_good_after_a_rejection(monkeypatch):
    rig, offer = Rig(), wire.Offer
    monkeypatch.setattr("tickwire.bulk.server.Offer", lambda port, ticket, secret: offer(port, bytes(16), secret))
    ada = rig.join(route=Route.MAIN_LINK)
    rig.run(seconds=10)
    assert (len(rig.streams), status(ada).failure) == (1, "the server rejected the ticket")
    assert rig.finish(rig.bulk.send_snapshot(ada.player, b"x")) == [Outcome.DELIVERED]


def test_one_players_network_impairs_both_of_their_links():
    rig = Rig()
    ada, bob = rig.join(), rig.join("bob")
    rig.player(ada).network = tw.Network(latency_ms=500)
    rig.bulk.broadcast(b"tcp")
    for player in rig.server.players:
        player.send(Parcel(data=b"udp"))
    for seconds, at_ada in ((0.45, []), (0.15, [b"tcp", b"udp"])):
        rig.run(seconds)
        assert [rig.received(each, Block) + rig.parcels(each) for each in (ada, bob)] == [at_ada, [b"tcp", b"udp"]]


def test_shutdown_closes_every_socket():
    rig = Rig()
    ada, stranger = rig.join(), rig.stranger()
    rig.run(ticks=1)
    unaccepted, transfer = rig.stranger(), rig.bulk.send_snapshot(ada.player, b"x")
    rig.server.close()
    assert all(stream.other.ended for stream in (rig.streams[0], stranger, unaccepted))
    assert (rig.hub.listeners, transfer.outcome) == ({}, Outcome.DROPPED)
    assert not rig.bulk.broadcast(b"late").reached
