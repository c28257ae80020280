"""A block ends with what it belongs to."""

import pytest

import tickwire as tw
from tests.bulk.kit import LINK, MIB, Rig, noise, status
from tickwire.bulk import Block, Bulk, Outcome

THIN = LINK.replace(bandwidth_kbps=4000)


@pytest.mark.parametrize("owner", ["map", "player", "cancel"])
def test_a_block_that_has_ended_stops_half_way_and_reaches_no_later_client(owner):
    rig = Rig()
    thin, host = rig.join("thin", network=THIN), rig.player(rig.join("host"))
    lasting = rig.bulk.broadcast(b"rules", belongs_to="server")
    sent = rig.bulk.broadcast(noise(4 * MIB), **({"belongs_to": host} if owner == "player" else {}))
    rig.run(until=lambda: status(thin).receiving)
    {"map": lambda: rig.game.change_map("next"), "player": host.kick, "cancel": lambda: rig.bulk.cancel(sent)}[owner]()
    late = rig.join("late")
    rig.run(seconds=10)
    assert rig.finish(sent.transfers[1], lasting.transfers[1]) == [Outcome.CANCELLED, Outcome.DELIVERED]
    assert rig.received(thin, Block) == rig.received(late, Block) == [b"rules"] and not status(thin).receiving


def test_a_block_sent_just_before_a_change_of_map_is_not_cancelled_in_silence(caplog):
    rig = Rig()
    rig.join()
    rig.bulk.broadcast(b"the next map's terrain")
    rig.game.change_map("next")
    assert "broadcast it in on_start" in caplog.text


def test_a_block_to_some_players_is_not_kept():
    rig = Rig()
    ada, bob = rig.join(), rig.join("bob")
    rig.finish(*rig.bulk.broadcast(b"secret", to=[ada.player]).transfers.values())
    assert [rig.received(client, Block) for client in (ada, bob, rig.join("late"))] == [[b"secret"], [], []]


def test_a_new_block_passes_the_kept_ones_of_a_late_joiner():
    rig = Rig()
    for seed in range(8):
        rig.bulk.broadcast(noise(MIB, seed))
    late = rig.join(network=THIN)
    rig.finish(rig.bulk.send_snapshot(late.player, b"now"), rig.bulk.broadcast(b"new").transfers[1])
    assert rig.received(late, Block).index(b"new") <= 2  # Two fit in the sockets' buffers.


def test_a_cancelled_upload_is_not_handled():
    rig = Rig(THIN)
    ada = rig.join().service(Bulk)
    upload = ada.upload(noise(4 * MIB))
    rig.run(until=lambda: upload.received_bytes)
    ada.cancel(upload)
    rig.run(seconds=10)
    assert (upload.outcome, rig.game.uploads, rig.figure("receiving")) == (Outcome.CANCELLED, [], 0)


def test_on_start_may_set_its_handler_again_on_the_next_map():
    rig = Rig()
    ada = rig.join()
    rig.game.change_map("next")
    rig.finish(ada.service(Bulk).upload(b"x"))
    assert len(rig.game.uploads) == 1
    with pytest.raises(tw.UsageError, match="have a handler already"):
        rig.bulk.on_upload(print)


def test_misuse_raises_at_the_call():
    rig = Rig()
    with pytest.raises(tw.UsageError, match="belongs_to= takes an actor"):
        rig.bulk.broadcast(b"x", belongs_to="match")
    with pytest.raises(tw.UsageError, match="to= takes a list"):
        rig.bulk.broadcast(b"x", to=rig.join().player)
    with pytest.raises(tw.UsageError, match="cancel takes"):
        rig.bulk.cancel(1)
