"""Large commands."""

import pytest

import tickwire as tw
from tests.lockstep.kit import Field, Heal, Paint, assert_in_step, figures, half, join, noise, simulate
from tickwire.bulk import Bulk, Route
from tickwire.lockstep import Status, Synced, Why

PICTURE = noise(300_000)
DISCARDING = tw.Network(tcp_mode="discard", tcp_loss=1.0)


def watch_statuses(sim, client):
    seen = set()
    sim.each_frame.append(lambda: seen.add(half(client).status))
    return seen


@pytest.mark.parametrize("size_bytes", [17_000, 2**20])
def test_a_large_command_goes_up_and_down_beside_the_game_link_and_keeps_its_place(size_bytes):
    sim = simulate(tw.Network(latency_ms=40, loss=0.02), seed=1)
    ada, bo = join(sim), join(sim, "bo")
    statuses, commands = watch_statuses(sim, bo), [Heal(1), Paint(noise(size_bytes)), Paint(PICTURE), Heal(2)]
    issued = [half(ada).issue(command) for command in commands]
    sim.run(until=lambda: issued[-1].tick)
    assert_in_step(sim)
    assert [text for _, _, text in half(bo).state.log] == [f"{command!r:.40}" for command in commands]
    assert half(bo).state.picture == PICTURE and figures(sim)["blocks"] == 2
    assert ada.stats.channel_bytes_sent["lockstep"] < 200 and bo.stats.bytes_received < 17_000
    assert Status.WAITING_FOR_BLOCK not in statuses


def test_a_command_under_the_threshold_is_no_block():
    sim = simulate(block_over_bytes=1000)
    ada = join(sim)
    half(ada).issue(Paint(bytes(990)))
    half(sim.server).issue(Paint(bytes(1001)))
    assert_in_step(sim)
    assert (figures(sim)["commands"], figures(sim)["blocks"]) == (2, 1)


@pytest.mark.parametrize("lead_s", [0, 1])
def test_a_block_broadcast_before_a_client_authenticates_causes_no_freeze(lead_s):
    sim = simulate(tw.Network(latency_ms=40), block_lead_s=lead_s, min_delay_s=0.8, max_delay_s=0.8)
    ada = sim.connect("ada", wait=False)
    sim.run(until=lambda: sim.server.session.seats)
    half(sim.server).issue(Paint(PICTURE))
    assert ada.service(Bulk).status.sockets == 0
    statuses = watch_statuses(sim, ada)
    sim.run(seconds=2)
    assert half(ada).state.picture == PICTURE and len(sim.events(ada, Synced)) == 1
    assert Status.WAITING_FOR_BLOCK not in statuses and figures(sim)["resyncs"] == 0


def test_a_client_that_joins_between_a_blocks_broadcast_and_its_tick_has_it():
    sim = simulate(block_lead_s=2)
    join(sim, "thin", network=tw.Network(bandwidth_kbps=1000))
    half(sim.server).issue(Paint(PICTURE))
    sim.run(ticks=2)
    ada = join(sim)
    assert half(ada).state.picture == b""
    sim.run(seconds=3)
    assert_in_step(sim)
    assert half(ada).state.picture == PICTURE and figures(sim)["resyncs"] == 0


def test_a_late_joiner_is_sent_no_block_that_has_run():
    sim = simulate()
    join(sim)
    for seed in range(5):
        half(sim.server).issue(Paint(noise(200_000, seed)))
    half(sim.server).issue(Paint(b"small"))
    sim.run(seconds=2)
    began, late = sim.now, join(sim, "late", network=tw.Network(latency_ms=20, bandwidth_kbps=2000))
    assert sim.now - began < 1
    sim.run(seconds=3)
    assert late.service(Bulk).status.tcp_bytes_received < 5000 and len(half(late).state.log) == 6


def test_the_next_match_does_not_wait_behind_the_blocks_of_the_last():
    sim = simulate()
    thin = join(sim, network=tw.Network(bandwidth_kbps=2000))
    for seed in range(10):
        half(sim.server).issue(Paint(noise(1_000_000, seed)))
    sim.run(seconds=1.5)
    half(sim.server).start(Field.of(count=7))
    sim.run(seconds=6, until=lambda: len(sim.events(thin, Synced)) == 2)
    assert_in_step(sim)


def test_a_slow_download_holds_up_only_its_own_client():
    sim = simulate()
    ada, thin = join(sim), join(sim, "thin", network=tw.Network(bandwidth_kbps=600))
    statuses = watch_statuses(sim, ada)
    half(sim.server).issue(Paint(PICTURE))
    small = half(ada).issue(Heal(1))
    sim.run(seconds=2)
    assert half(ada).state.picture == PICTURE and small.tick < half(ada).state.log[-1][0]
    assert half(thin).status is Status.WAITING_FOR_BLOCK and statuses == {Status.PLAYING}
    sim.run(until=lambda: half(thin).status is Status.PLAYING)
    assert_in_step(sim)
    assert figures(sim)["resyncs"] == 0


def test_a_discarded_block_leads_to_a_resync_after_ten_seconds_and_equal_hashes():
    sim = simulate()
    ada, bo = join(sim), join(sim, "bo")
    bo.network = DISCARDING
    half(ada).issue(Paint(PICTURE))
    sim.run(until=lambda: half(bo).status is Status.WAITING_FOR_BLOCK)
    bo.network, began = tw.Network(), sim.now
    sim.run(until=lambda: half(bo).status is not Status.WAITING_FOR_BLOCK)
    assert sim.now - began == pytest.approx(10, abs=0.1)
    sim.run(until=lambda: half(bo).status is Status.PLAYING)
    assert_in_step(sim)
    assert sim.events(bo, Synced)[-1].why is Why.MISSING_BLOCK and figures(sim)["resyncs"] == 1
    assert half(bo).state.picture == PICTURE


def test_a_client_that_never_gets_blocks_is_closed_with_that_reason():
    sim = simulate(block_wait_s=0.5, max_resyncs=1)
    ada = join(sim)
    ada.network = DISCARDING
    while ada.reason is None and sim.now < 60:
        half(sim.server).issue(Paint(noise(20_000)))
        sim.run(seconds=3)
    assert "large command" in ada.reason and "after 1 repairs" in ada.reason


def test_where_tcp_is_blocked_everything_takes_the_game_link():
    sim = simulate(tw.Network(latency_ms=20, tcp_mode="blocked"))
    ada, bo = join(sim), join(sim, "bo")
    issued, statuses = half(ada).issue(Paint(PICTURE[:50_000])), watch_statuses(sim, bo)
    sim.run(until=lambda: half(bo).state.picture)
    assert statuses == {Status.PLAYING}
    assert_in_step(sim)
    assert issued.tick and bo.service(Bulk).status.route is Route.MAIN_LINK and figures(sim)["resyncs"] == 0


def test_large_commands_have_a_budget():
    sim = simulate(limits=tw.Limits(reliable_to_server_bytes=400_000), block_bytes_s=1000)
    ada = join(sim)
    issued = []
    for _ in range(2):
        issued.append(half(ada).issue(Paint(PICTURE)))
        sim.run(seconds=1)
    assert issued[0].tick and "block_bytes_s=1000" in issued[1].refusal


def test_a_client_whose_snapshots_never_arrive_is_closed_with_that_reason():
    sim = simulate(DISCARDING, services=[Bulk(expire_s=1)])
    ada = sim.connect("ada")
    sim.run(until=lambda: ada.reason)
    assert "after 3 repairs: its snapshot did not arrive" in ada.reason and figures(sim)["snapshots"] == 4


def test_a_discarded_upload_is_sent_again_and_later_commands_wait_behind_it():
    sim = simulate()
    ada = join(sim)
    ada.network = DISCARDING
    block, later = half(ada).issue(Paint(PICTURE)), half(ada).issue(Heal(1))
    sim.run(seconds=2)
    assert (block.tick, later.tick) == (None, None)
    ada.network = tw.Network()
    sim.run(until=lambda: later.tick)
    assert_in_step(sim)
    assert [text[:4] for _, _, text in half(ada).state.log] == ["Pain", "Heal"] and half(ada).state.picture == PICTURE
