"""Commands: checked, scheduled, ordered, and run alike everywhere."""

import itertools

import pytest

import tickwire as tw
from tests.lockstep.kit import Bounty, Field, Heal, Paint, assert_in_step, figures, game, half, join, simulate
from tickwire.lockstep import SERVER, CommandRefused, Lockstep, Status
from tickwire.testing import Simulation


@pytest.mark.parametrize("network", ["perfect", "bad", "awful"])
def test_every_peer_runs_every_command_once_in_one_order(network):
    sim = simulate(tw.Network.named(network), seed=3)
    clients = [join(sim, name) for name in ("ada", "bo", "cy")]
    issued = []
    for amount in range(20):
        issued += [(client.player.id, half(client).issue(Heal(7, amount))) for client in clients]
        sim.run(ticks=1)
    sim.run(until=lambda: all(each.tick for _, each in issued))
    assert_in_step(sim)
    log = half(sim.server).state.log
    assert sorted(log) == sorted((each.tick, player, repr(each.command)) for player, each in issued)
    for client in clients:
        assert [text for _, who, text in log if who == client.player.id] == [repr(Heal(7, n)) for n in range(20)]
        assert half(client).state.units.health[7] == 100 + 3 * sum(range(20))
    assert figures(sim)["resyncs"] == 0


def test_a_command_that_the_state_refuses_runs_nowhere_and_its_player_is_told_why():
    sim = simulate()
    ada = join(sim)
    bad, good = half(ada).issue(Heal(999)), half(ada).issue(Heal(1))
    sim.run(seconds=1)
    assert (bad.tick, bad.refusal) == (None, "there is no unit 999")
    assert sim.events(ada, CommandRefused) == [CommandRefused(Heal(999), "there is no unit 999")]
    assert half(ada).state.log == [(good.tick, ada.player.id, repr(Heal(1)))]


def test_a_check_that_crashes_refuses_the_command(monkeypatch):
    sim = simulate()
    ada = join(sim)
    monkeypatch.setattr(Field, "check", lambda *_: 1 / 0)
    issued = half(ada).issue(Heal(1))
    with pytest.raises(ZeroDivisionError):
        sim.run(seconds=1)
    assert_in_step(sim)
    assert "failed to check" in issued.refusal and half(ada).state.log == []


def test_the_server_has_commands_of_its_own():
    sim = simulate()
    ada = join(sim)
    with pytest.raises(tw.UsageError, match="server_commands"):
        half(ada).issue(Bounty(5))
    half(sim.server).issue(Bounty(7))
    assert_in_step(sim)
    assert half(ada).state.gold == 7 and half(ada).state.log[0][1] == SERVER


def test_misuse_raises_at_the_call():
    sim = simulate(limits=tw.Limits(reliable_to_server_bytes=100_000))
    ada = join(sim)
    with pytest.raises(tw.FieldTypeError, match="is not a command"):
        half(ada).issue("heal")
    with pytest.raises(tw.LimitError, match="reliable_to_server_bytes=100000"):
        half(ada).issue(Paint(bytes(100_001)))
    with pytest.raises(tw.UsageError, match=r"write Field\(\.\.\.\)"):
        half(sim.server).start(Field)
    assert_in_step(sim)
    unanswered = half(ada).issue(Heal(1))
    ada.close()
    assert "connection ended" in unanswered.refusal
    with pytest.raises(tw.UsageError, match="not connected"):
        half(ada).issue(Heal(1))


def test_a_flood_is_refused_and_harms_nobody():
    sim = simulate(commands_per_s=10)
    ada, bo = join(sim), join(sim, "bo")
    flood = [half(ada).issue(Heal(1)) for _ in range(1000)]
    with pytest.raises(tw.LimitError, match="1000 commands"):
        half(ada).issue(Heal(1))
    other = half(bo).issue(Heal(2))
    sim.run(until=lambda: flood[-1].refusal)
    assert 50 <= sum(each.tick is not None for each in flood) < 70
    assert "commands_per_s=10" in flood[-1].refusal and other.tick
    assert_in_step(sim)


def test_split_screen_players_command_as_themselves():
    sim = simulate()
    ada = join(sim)
    child = ada.add_player("bo")
    sim.run(until=lambda: child.player)
    half(ada).issue(Heal(1), child.local)
    nobody = half(ada).issue(Heal(1), 3)
    assert_in_step(sim)
    assert [who for _, who, _ in half(ada).state.log] == [child.player.id]
    assert nobody.refusal == "that player is not in the game" and figures(sim)["snapshots"] == 1


def test_the_delay_follows_the_ping_both_ways():
    sim = simulate()
    ada = join(sim)
    delays = []
    for latency_ms in (0, 90, 190, 0):
        sim.network = tw.Network(latency_ms=latency_ms)
        sim.run(seconds=8)
        delays.append(half(sim.server).delay_ticks)
        issued, accepted = half(ada).issue(Heal(1)), figures(sim)["commands"]
        sim.run(until=lambda: figures(sim)["commands"] > accepted)  # noqa: B023
        arrived = half(sim.server).tick
        sim.run(until=lambda: issued.tick and half(ada).tick >= issued.tick)  # noqa: B023
        assert half(sim.server).tick - arrived in (delays[-1], delays[-1] + 1)
    assert delays[0] < delays[1] < delays[2] and delays[3] == delays[0]


def test_players_with_different_pings_see_a_tick_at_the_same_moment():
    sim = simulate()
    near, far = join(sim, "near"), join(sim, "far", network=tw.Network(latency_ms=120))
    sim.run(seconds=8)
    gaps = []
    sim.each_frame.append(
        lambda: gaps.append(half(near).tick + half(near).fraction - half(far).tick - half(far).fraction)
    )
    sim.run(seconds=2)
    assert max(map(abs, gaps)) < 1


@pytest.mark.parametrize("watching", [False, True])
def test_one_far_client_or_a_spectator_does_not_slow_the_others(watching):
    sim = simulate()
    join(sim)
    sim.run(seconds=5)
    alone = half(sim.server).delay_ticks
    far = sim.connect("far", network=tw.Network(latency_ms=150 if watching else 500))
    if watching:
        half(sim.server).spectators.add(far.player.id)
    sim.run(seconds=12)
    assert half(sim.server).delay_ticks == alone
    assert_in_step(sim)


@pytest.mark.parametrize("latency_ms", [50, 400])
def test_ticks_come_evenly_over_a_lossy_link(latency_ms):
    sim = simulate(tw.Network(latency_ms=latency_ms, jitter_ms=15, loss=0.05), seed=2)
    ada = join(sim)
    sim.run(seconds=5)
    times = []
    half(ada).observers.append(lambda step: times.append(sim.now))
    sim.run(seconds=15)
    gaps = [later - earlier for earlier, later in itertools.pairwise(times)]
    assert len(gaps) > 290 and sum(gap > 0.07 for gap in gaps) <= 4


def test_a_frozen_client_stalls_nobody_and_catches_up_in_bounded_steps():
    sim = simulate(max_steps=5)
    ada, bo = join(sim), join(sim, "bo")
    sim.freeze(bo, 5)
    began, issued = half(ada).tick, half(ada).issue(Heal(1))
    sim.run(seconds=4.9)
    assert half(ada).tick - began >= 97 and half(ada).state.log[0][0] == issued.tick
    ticks, statuses = [half(bo).tick], set()
    sim.each_frame.append(lambda: (ticks.append(half(bo).tick), statuses.add(half(bo).status)))
    sim.run(seconds=2)
    assert max(b - a for a, b in itertools.pairwise(ticks)) == 5 and Status.CATCHING_UP in statuses
    assert abs(half(bo).tick - half(ada).tick) <= 1
    assert figures(sim)["resyncs"] == 0 and figures(sim)["desyncs"] == []
    assert_in_step(sim)


def test_a_server_that_skips_ticks_skips_no_step():
    sim = simulate()
    ada = join(sim)
    ticks = []
    half(ada).observers.append(lambda step: ticks.append(step.tick))
    update, sim.server.update = sim.server.update, lambda: 0
    sim.run(seconds=2)
    sim.server.update = update
    assert_in_step(sim)
    assert sim.server.stats.skipped_ticks > 20 and ticks == list(range(ticks[0], ticks[-1] + 1))


def test_steady_traffic_is_small_whatever_the_unit_count():
    rates = []
    for count in (10, 20_000):
        sim = simulate(start=lambda: Field.of(count))  # noqa: B023
        ada = join(sim)
        sim.run(seconds=1)
        before = ada.stats.bytes_received, ada.stats.services["bulk"]["tcp_bytes_received"]
        sim.run(seconds=5)
        rates.append(
            (ada.stats.bytes_received - before[0] + ada.stats.services["bulk"]["tcp_bytes_received"] - before[1]) / 5
        )
    assert max(rates) < 2000 and rates[1] == pytest.approx(rates[0], rel=0.05)


def test_a_client_that_hitches_still_sees_the_tick_on_which_the_match_was_stopped():
    sim = Simulation(game()(), network=tw.Network(latency_ms=50))
    client, server, seen = sim.connect(), sim.server.service(Lockstep), []
    sim.run(seconds=2)
    client.service(Lockstep).observers.append(lambda step: seen.append(step.tick))
    sim.freeze(client, 0.6)
    sim.run(seconds=0.4)
    last = server.tick
    server.stop()
    sim.run(seconds=2)
    assert seen[-1] == last


@pytest.mark.parametrize("ending", ["stop", "start", "change_map"])
def test_every_client_ends_a_match_on_the_servers_last_tick(ending):
    sim = simulate()
    clients = [join(sim, network=tw.Network(latency_ms=ms), name=str(ms)) for ms in (0, 180)]
    sim.run(seconds=3)
    server, seen = half(sim.server), [[], []]
    for client, ticks in zip(clients, seen, strict=True):
        half(client).observers.append(lambda step, ticks=ticks: ticks.append(step.tick))
    last = server.tick
    match ending:
        case "stop":
            server.stop()
        case "start":
            server.start(Field.of())
        case "change_map":
            sim.game.change_map("b")
    sim.run(seconds=1)
    assert [max(ticks) for ticks in seen] == [last, last]
