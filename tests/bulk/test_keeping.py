"""What a client that comes later, or restarts, is given."""

import pytest

from tests.bulk.kit import KIB, Rig, noise
from tickwire.bulk import Block, Bulk, Snapshot


def restart(rig, client):
    rig.drop(client)
    client = rig.join(token="secret")
    rig.run(seconds=1)
    return client


def test_each_restart_brings_the_newest_snapshots_again():
    rig = Rig()
    ada, bob = rig.join(token="secret"), rig.join("bob")
    for data, topic in [(b"old", "map"), (b"new", "map"), (b"old", "brief")]:
        rig.finish(rig.bulk.send_snapshot(ada.player, data, topic))
    rig.finish(
        rig.bulk.send_snapshot(ada.player, b"new", "brief", keep=False), rig.bulk.send_snapshot(bob.player, b"b")
    )
    rig.finish(withdrawn := rig.bulk.send_snapshot(ada.player, b"withdrawn"))
    rig.bulk.cancel(withdrawn)
    for _ in range(2):
        ada = restart(rig, ada)
        assert [(each.topic, each.data) for each in rig.events(ada, Snapshot)] == [("map", b"new")]
    rig.game.change_map("next")
    rig.run(seconds=1)
    assert rig.received(restart(rig, ada), Snapshot) == []


def test_a_restart_names_the_snapshot_that_there_was_no_room_for(caplog):
    rig = Rig(kept_bytes=10 * KIB)
    ada = rig.join(token="secret")
    rig.finish(rig.bulk.send_snapshot(ada.player, b"small"), rig.bulk.send_snapshot(ada.player, noise(11 * KIB), "map"))
    assert not caplog.text
    assert rig.received(restart(rig, ada), Snapshot) == [b"small"]
    assert "['map']" in caplog.text and "kept_bytes=10240" in caplog.text


@pytest.mark.parametrize("settings", [{}, {"kept_bytes": 1500}])
@pytest.mark.parametrize("relays", [True, False])
def test_uploads_push_out_neither_the_servers_blocks_nor_another_players(settings, relays, caplog):
    rig = Rig(**settings)
    rig.bulk.broadcast(b"m" * 1000, "map")
    rig.bulk.on_upload(rig.bulk.relay if relays else lambda upload: rig.bulk.broadcast(upload.data, "banner"), "banner")
    ada, bob = rig.join(), rig.join("bob")
    rig.finish(bob.service(Bulk).upload(b"bear", "banner"))
    for data in [*(bytes([number]) * 100 for number in range(20)), b"x" * 600]:
        rig.finish(ada.service(Bulk).upload(data, "banner"))
    blocks = rig.received(rig.join("late"), Block)
    assert {b"m" * 1000, b"bear", bytes([19]) * 100} <= set(blocks) and bytes(100) not in blocks
    assert caplog.text.count("every block of the topic 'banner'") == 1


def test_a_stream_of_the_servers_blocks_does_not_push_out_its_map():
    rig = Rig()
    rig.bulk.broadcast(b"map", "map")
    for number in range(20):
        rig.bulk.broadcast(bytes([number]), "news")
    assert rig.received(rig.join(), Block) == [b"map", *(bytes([number]) for number in range(5, 20))]
