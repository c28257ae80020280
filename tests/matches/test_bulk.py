"""The bulk channel in many matches."""

import time

import pytest

import tickwire as tw
from tests.bulk.kit import KIB, Parcel, game_with, noise, status
from tests.matches.tour import Tour
from tickwire.bulk import Block, Bulk, Outcome, Route, Snapshot
from tickwire.testing import Simulation

Depot = game_with()


def received(sim, client, cls):
    return [event.data for event in sim.events(client, cls)]


def on_tcp(sim):
    sim.run(until=lambda: all(status(client).route is Route.TCP for client in sim.clients))
    return sim


def test_payloads_reach_their_own_match_alone_through_moves_and_a_restart():
    sim, owed = Tour(Depot), {}
    for stage in sim.stages():
        on_tcp(sim)
        for match in sim.old, sim.young:
            bulk, block = match.game.service(Bulk), noise(90 * KIB, f"{stage} {match.code}")
            match.game.uploads.clear()
            sent = bulk.broadcast(block)
            bulk.forget_blocks()
            assert sorted(sent.transfers) == sorted(player.id for player in match.players)
            for client in sim.clients:
                owed.setdefault(client, set()).update([block] * (client.code == match.code))
        for client in sim.players:
            bulk, secret = sim.match_of(client).game.service(Bulk), f"{stage} {client.player.name}".encode()
            bulk.send_snapshot(client.player.id, secret, keep=False)
            bulk.broadcast(secret + b"!", to=[client.player.id])
            owed[client] |= {secret, secret + b"!"}
        uploads = [client.service(Bulk).upload(client.player.name.encode()) for client in sim.players]
        sim.run(4)
        assert {upload.outcome for upload in uploads} == {Outcome.DELIVERED}, stage
        for client in sim.clients:
            assert sorted(received(sim, client, Block) + received(sim, client, Snapshot)) == sorted(owed[client]), stage
        for match in sim.old, sim.young:
            senders = sorted((upload.player_id, upload.data.decode()) for upload in match.game.uploads)
            assert senders == sorted((player.id, player.name) for player in match.players), stage


def test_all_matches_share_one_port_which_outlasts_them_and_closes_with_the_server():
    sim = on_tcp(Tour(Depot))
    assert list(sim.hub.listeners) == sim.server.service(Bulk).ports == sim.old.game.service(Bulk).ports == [7877]
    sim.old.close(), sim.young.close()
    newcomer = sim.connect()
    sim.run(until=lambda: status(newcomer).route is Route.TCP)
    sim.server.close()
    assert not sim.hub.listeners


def test_a_late_spectator_gets_the_kept_blocks_and_may_upload_nothing():
    sim = Tour(Depot)
    sim.young.game.service(Bulk).broadcast(b"terrain")
    late = sim.connect(code=sim.young.code, spectate=True)
    upload = late.service(Bulk).upload(b"graffiti")
    sim.run(4)
    assert received(sim, late, Block) == [b"terrain"]
    assert (upload.outcome, sim.young.game.uploads) == (Outcome.REFUSED, [])


def test_a_spectator_who_is_cut_off_does_not_stop_a_player_s_uploads_from_being_relayed():
    sim = on_tcp(Tour(Depot, limits=tw.Limits(reliable_to_server_bytes=100 * KIB)))
    bulk = sim.old.game.service(Bulk)
    bulk.on_upload(bulk.relay, "art")
    sim.freeze(sim.max, 30)
    for number in range(6):
        sim.ada.service(Bulk).upload(noise(100 * KIB, number), "art")
        sim.run(until=lambda number=number: len(received(sim, sim.bob, Block)) > number, seconds=5)


@pytest.mark.parametrize("seed", range(3))
def test_nothing_that_was_under_way_follows_a_move(seed):
    sim, uploads = on_tcp(Tour(Depot, seed)), []
    sim.ada.network = tw.Network(latency_ms=40, bandwidth_kbps=2000)
    sim.old.game.service(Bulk).broadcast(noise(3000 * KIB))
    sim.old.game.service(Bulk).send_snapshot(sim.ada.player.id, noise(3000 * KIB, 1))
    uploads.append(sim.ada.service(Bulk).upload(noise(900 * KIB)))
    sim.run(0.2)
    sim.move([sim.ada], sim.young, lambda: uploads.append(sim.ada.service(Bulk).upload(b"for the old match")))
    sim.ada.network = None
    sim.run(8)
    assert sim.young.game.uploads == received(sim, sim.ada, Block) == received(sim, sim.ada, Snapshot) == []
    assert Outcome.PENDING not in {upload.outcome for upload in uploads}


def test_an_idle_match_sleeps_keeps_its_sockets_and_wakes_for_each_kind_of_payload():
    sim = Simulation(Depot, network=tw.Network(latency_ms=20), frame_rate=60)
    ada = sim.connect()
    for _ in range(20):
        sim.server.new_match().empty_s = float("inf")
    match, states = on_tcp(sim).match_of(ada), []
    sim.run(3)
    sim.each_frame.append(lambda: states.append(match.session.is_asleep))
    sim.run(70)
    assert all(states) and (status(ada).route, status(ada).sockets) == (Route.TCP, 1)
    for send, arrived in (
        (lambda: ada.service(Bulk).upload(b"up"), lambda: match.game.uploads),
        (lambda: ada.send(Parcel(noise(300 * KIB))), lambda: match.game.parcels),
        (lambda: match.game.service(Bulk).broadcast(noise(300 * KIB)), lambda: sim.events(ada, Block)),
        (lambda: match.players[0].send(Parcel(noise(300 * KIB))), lambda: sim.events(ada, tw.Received)),
    ):
        send()
        sim.run(until=arrived, seconds=0.5)
        sim.run(until=lambda: match.session.is_asleep, seconds=3)


def test_two_matches_share_a_real_port():
    with (
        tw.MatchServer(game_with(port_tries=0), "udp://127.0.0.1:0") as server,
        tw.Client(Depot, server.urls[0], match=tw.NewMatch()) as ada,
        tw.Client(Depot, server.urls[0], match=tw.NewMatch()) as bob,
    ):

        def run(until):
            deadline = time.monotonic() + 60
            while not until():
                assert time.monotonic() < deadline
                server.update(), ada.update(), bob.update(), time.sleep(0.002)

        run(lambda: status(ada).route is status(bob).route is Route.TCP)
        for client in ada, bob:
            client.service(Bulk).upload(noise(500 * KIB, client.code))
        run(lambda: all(match.game.uploads for match in server.matches))
        assert [match.game.uploads[0].data == noise(500 * KIB, match.code) for match in server.matches] == [True] * 2
        assert len({port for match in server.matches for port in match.game.service(Bulk).ports}) == 1
