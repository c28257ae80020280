"""Desyncs are named and healed; joining, spectating and reconnecting take the same path."""

import itertools
import json

import numpy as np
import pytest

import tickwire as tw
from tests.lockstep.kit import Field, Heal, Paint, assert_in_step, figures, half, join, noise, simulate
from tickwire.lockstep import Desynced, Difference, StateError, Status, Synced, Why


def corrupt(client, unit=17):
    half(client).state.units.health[unit] = 99
    return half(client).tick + 1


def reasons(sim, client):
    return [event.why for event in sim.events(client, Synced)]


@pytest.mark.parametrize("network", ["perfect", "bad", "satellite"])
def test_a_desync_is_named_to_the_tick_field_and_index_and_healed(network):
    sim = simulate(tw.Network.named(network), seed=5)
    ada, bo = join(sim), join(sim, "bo")
    half(ada).issue(Heal(3))
    tick = corrupt(bo)
    sim.run(until=lambda: reasons(sim, bo) == [Why.JOINED, Why.DESYNC])
    sim.run(seconds=1)
    assert_in_step(sim)
    assert sim.events(bo, Desynced) == [Desynced(tick, tick, [Difference("units.health", (17,), "100", "99")])]
    assert json.loads(json.dumps(figures(sim)["desyncs"])) == [
        {
            "player": bo.player.id,
            "name": "bo",
            "tick": tick,
            "compared_tick": tick,
            "differences": [{"path": "units.health", "index": [17], "server": "100", "client": "99", "count": 1}],
            "text": f"tick {tick}: units.health[17] is 100 on the server and 99 on the client",
        }
    ]
    assert reasons(sim, ada) == [Why.JOINED] and figures(sim)["resyncs"] == 1
    sim.assert_converged()


def test_the_others_play_on_and_the_repaired_client_never_goes_back():
    sim = simulate(tw.Network(latency_ms=100))
    ada, bo = join(sim), join(sim, "bo")
    sim.run(seconds=3)
    times, shown, stepped = [], [], []
    half(ada).observers.append(lambda step: times.append(sim.now))
    half(bo).observers.append(lambda step: stepped.append(step.tick))
    sim.each_frame.append(lambda: shown.append(half(bo).tick))
    corrupt(bo)
    for _ in range(20):
        half(ada).issue(Heal(2))
        sim.run(ticks=1)
    sim.run(seconds=1)
    assert max(b - a for a, b in itertools.pairwise(times)) < 0.07
    assert shown == sorted(shown) and stepped == list(range(stepped[0], stepped[-1] + 1))
    assert half(bo).state.units.health[2] == 120 and figures(sim)["resyncs"] == 1


def test_assert_converged_sees_a_desync():
    sim = simulate(tw.Network(latency_ms=50))
    ada = join(sim)
    sim.run(seconds=1)
    sim.assert_converged()
    corrupt(ada)
    sim.run(ticks=1)
    with pytest.raises(AssertionError, match=r"units.health\[17\]|syncing"):
        sim.assert_converged()


def test_a_desync_whose_tick_has_left_the_history_is_compared_later():
    sim = simulate(tw.Network(latency_ms=100), history_bytes=0)
    ada = join(sim)
    tick = corrupt(ada)
    sim.run(seconds=2)
    (desync,) = sim.events(ada, Desynced)
    assert desync.tick == tick < desync.compared_tick and f"by tick {desync.compared_tick}" in str(desync)
    assert desync.differences == [Difference("units.health", (17,), "100", "99")]
    assert_in_step(sim)


def test_with_fewer_hashes_a_desync_is_found_at_the_next():
    sim = simulate(tw.Network(latency_ms=30), hash_every=5)
    sim.run(ticks=7)
    ada = join(sim)
    tick = corrupt(ada)
    sim.run(seconds=2)
    (desync,) = sim.events(ada, Desynced)
    assert desync.tick == desync.compared_tick == -(-tick // 5) * 5 and desync.differences[0].index == (17,)
    assert_in_step(sim)


def test_the_history_stays_within_its_bytes():
    sim = simulate(start=lambda: Field.of(1000), history_bytes=50_000)
    sim.run(seconds=3)
    assert 40_000 < figures(sim)["history_bytes"] <= 50_000


def test_a_client_that_always_computes_differently_is_closed_with_the_field_named(monkeypatch):
    sim = simulate(tw.Network(latency_ms=30))
    ada, odd = join(sim), join(sim, "odd")
    step = Field.step

    def other_machine(self, tick, orders):
        step(self, tick, orders)
        self.gold += not any(self is half(endpoint).state for endpoint in (sim.server, ada))

    monkeypatch.setattr(Field, "step", other_machine)
    sim.run(until=lambda: odd.reason)
    assert odd.reason.cause == tw.Cause.DESYNC
    assert "after 3 repairs" in odd.reason and "gold is 0 on the server and 1 on the client" in odd.reason
    assert figures(sim)["resyncs"] == 3
    assert_in_step(sim, ada)


def test_rare_desyncs_are_forgiven_and_the_list_of_them_is_bounded():
    sim = simulate(max_resyncs=1, forgive_s=0.2)
    ada = join(sim)
    for _ in range(35):
        corrupt(ada)
        sim.run(seconds=0.5)
    assert ada.reason is None and figures(sim)["resyncs"] == 35 and len(figures(sim)["desyncs"]) == 32


def test_a_client_too_slow_to_keep_up_is_closed_with_that_reason():
    sim = simulate(max_steps=1, max_behind_s=1, max_resyncs=2)
    ada, slow = join(sim), join(sim, "slow")
    while slow.reason is None and sim.now < 60:
        sim.freeze(slow, 0.2)
        sim.run(seconds=0.21)
    assert slow.reason.cause == tw.Cause.TOO_SLOW and "cannot run the simulation as fast" in slow.reason
    assert reasons(sim, slow) == [Why.JOINED, Why.BEHIND, Why.BEHIND]
    assert_in_step(sim, ada)


def test_a_late_joiner_gets_the_present_and_the_orders_already_given():
    sim = simulate(tw.Network.named("bad"), seed=1, min_delay_s=0.25)
    ada = join(sim)
    sim.each_frame.append(lambda: half(ada).issue(Heal(1)))
    sim.run(seconds=2)
    late = join(sim, "late")
    sim.each_frame.clear()
    sim.run(seconds=1)
    assert_in_step(sim)
    assert sim.events(late, Synced)[0].tick > 40 and figures(sim)["resyncs"] == 0


def test_a_snapshot_that_takes_longer_than_a_client_may_lag_is_not_asked_for_again():
    def start():
        state = Field.of()
        state.terrain = np.frombuffer(noise(400_000), np.uint8)
        return state

    sim = simulate(tw.Network(bandwidth_kbps=800), start=start, max_behind_s=1)
    ada = join(sim)
    assert sim.now > 3 and figures(sim)["snapshots"] == 1
    assert half(ada).state.terrain.tobytes() == noise(400_000) and not half(ada).state.terrain.flags.writeable
    assert_in_step(sim)


def test_a_spectator_sees_everything_and_commands_nothing():
    sim = simulate()
    ada, fan = join(sim), join(sim, "fan")
    half(sim.server).spectators.add(fan.player.id)
    half(ada).issue(Heal(1))
    refused = half(fan).issue(Heal(2))
    assert_in_step(sim)
    assert refused.refusal == "a spectator cannot give commands"
    assert half(fan).state.units.health[1:3].tolist() == [101, 100]


def test_after_an_outage_a_client_resumes_from_a_snapshot_and_loses_no_command():
    sim = simulate(limits=tw.Limits(timeout_s=2))
    ada, bo = join(sim), join(sim, "bo")
    bo.network = tw.Network(loss=1.0)
    half(ada).issue(Heal(1))
    half(bo).issue(Heal(2))
    sim.run(seconds=5)
    bo.network = tw.Network(latency_ms=20)
    sim.run(until=lambda: reasons(sim, bo) == [Why.JOINED, Why.RESUMED])
    assert_in_step(sim)
    assert half(bo).state.units.health[1:3].tolist() == [101, 101] and figures(sim)["resyncs"] == 0


def test_a_restarted_client_takes_its_seat_and_the_state_back():
    sim = simulate()
    ada = join(sim, token="secret")
    half(ada).issue(Heal(1))
    sim.run(seconds=1)
    sim.drop(ada)
    again = join(sim, token="secret")
    half(again).issue(Heal(1))
    assert_in_step(sim)
    assert [who for _, who, _ in half(again).state.log] == [ada.player.id] * 2
    assert len(figures(sim)["clients"]) == 1


def test_players_can_wait_in_a_lobby_and_play_one_match_after_another():
    sim = simulate(tw.Network(latency_ms=40), start=None)
    ada = sim.connect("ada")
    early = half(ada).issue(Heal(1))
    sim.run(seconds=1)
    assert (half(ada).status, half(ada).state) == (Status.NO_MATCH, None)
    with pytest.raises(tw.UsageError, match="no match is running"):
        half(sim.server).issue(Heal(1))
    half(sim.server).start(Field.of(5))
    sim.run(seconds=1)
    assert early.tick and half(ada).state.units.health.tolist() == [100, 101, 100, 100, 100]
    stale = half(ada).issue(Heal(1))
    half(sim.server).start(Field.of(2))
    sim.run(seconds=1)
    assert stale.refusal == "the match is over" and half(ada).state.units.health.tolist() == [100, 100]
    half(sim.server).stop()
    sim.run(seconds=1)
    assert half(ada).state is None
    sim.assert_converged()


def test_a_change_of_map_starts_a_new_match():
    sim = simulate(tw.Network.named("bad"), seed=4)
    ada = join(sim)
    half(ada).issue(Heal(1))
    sim.run(seconds=2)
    sim.game.change_map("desert")
    sim.run(seconds=2)
    assert_in_step(sim)
    assert half(ada).state.log == [] and half(ada).tick < 70 and figures(sim)["resyncs"] == 0


def test_a_step_that_raises_everywhere_is_reported_and_keeps_peers_in_step():
    sim = simulate()
    ada = join(sim)
    half(sim.server).issue(Heal(999))
    for _ in (sim.server, ada):
        with pytest.raises(IndexError):
            sim.run(seconds=1)
    assert_in_step(sim)
    assert figures(sim)["resyncs"] == 0


def test_a_state_that_cannot_be_saved_is_named_at_the_start():
    state = Field.of()
    state.log.append((1, 2, {"a set"}))
    with pytest.raises(StateError, match=r"Field.log\[0\]\[2\] cannot be saved: a set's order"):
        simulate(start=lambda: state)


def test_a_state_that_grows_too_large_to_send_closes_the_joiner_with_the_limit():
    sim = simulate(start=lambda: Field.of(5000), limits=tw.Limits(reliable_to_client_bytes=100_000))
    half(sim.server).issue(Paint(bytes(60_000)))
    sim.run(ticks=2)
    ada = sim.connect("ada", wait=False)
    sim.run(until=lambda: ada.reason)
    assert ada.reason.cause == tw.Cause.LIMIT and "reliable_to_client_bytes" in ada.reason
