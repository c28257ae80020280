"""Lockstep in many matches."""

import pytest

import tickwire as tw
from tests.lockstep.kit import Field, Heal, Paint, game, half, noise
from tests.matches.tour import Tour
from tickwire.lockstep import Status
from tickwire.testing import Simulation

Skirmish = game()


def playing(sim):
    sim.run(until=lambda: all(half(client).status is Status.PLAYING for client in sim.clients))
    return sim


def assert_in_step(sim, match):
    """Compares the states themselves, with none of the library's hashing."""
    ends = [match.game, *(client for client in sim.clients if client.code == match.code)]
    seen, goal = [], half(match.game).tick + 10
    for end in ends:
        half(end).observers.append(lambda step, end=end: step.tick == goal and seen.append(facts(half(end).state)))
    sim.run(seconds=3, until=lambda: len(seen) == len(ends))
    for end in ends:
        half(end).observers.pop()
    assert seen == seen[:1] * len(ends)


def facts(state):
    return state.units.position.tolist(), state.units.health.tolist(), state.picture, list(state.log)


@pytest.mark.parametrize("seed", range(2))
def test_players_and_a_spectator_follow_their_own_battle_through_moves_and_a_restart(seed):
    sim = Tour(Skirmish, seed)
    health = {sim.old.code: [100] * 4, sim.young.code: [100] * 4}
    for stage in sim.stages():
        playing(sim)
        for unit, client in enumerate(sim.players):
            half(client).issue(Heal(unit))
            half(client).issue(Paint(noise(40_000, unit)))
            health[client.code][unit] += 1
        sim.run(3)
        for match in sim.old, sim.young:
            assert half(match.game).state.units.health[:4].tolist() == health[match.code], stage
            assert_in_step(sim, match)
            figures = half(match.game).stats()
            assert (figures["resyncs"], figures["desyncs"]) == (0, []), stage
        for client in sim.clients:
            assert 0 <= half(sim.match_of(client).game).tick - half(client).tick < 12, stage


def test_a_spectator_s_commands_are_refused_even_if_its_program_sends_them(monkeypatch):
    sim = playing(Tour(Skirmish))
    issued = [half(sim.max).issue(Heal(1))]
    monkeypatch.setattr(type(sim.max.session), "is_spectator", False)
    issued += [half(sim.max).issue(Heal(1)), half(sim.max).issue(Paint(noise(40_000)))]
    sim.run(until=lambda: all(each.refusal for each in issued))
    assert [each.refusal for each in issued[:2]] == ["a spectator cannot give commands"] * 2
    assert half(sim.old.game).state.log == []


def test_a_slow_spectator_holds_up_no_command_and_adds_no_delay():
    def outcome(spectator_s_network):
        sim = playing(Tour(Skirmish))
        sim.network, sim.max.network = tw.Network(latency_ms=20), spectator_s_network
        sim.run(20)
        began, issued = half(sim.old.game).tick, half(sim.ada).issue(Paint(noise(200_000)))
        sim.run(until=lambda: issued.tick)
        return issued.tick - began, half(sim.old.game).delay_ticks

    assert outcome(tw.Network(latency_ms=400, bandwidth_kbps=300)) == pytest.approx(outcome(None), abs=1)


@pytest.mark.parametrize("seed", range(3))
def test_no_command_for_the_old_match_runs_in_the_new_one(seed):
    sim = playing(Tour(Skirmish, seed))
    issued = [half(sim.ada).issue(Paint(noise(500_000)))]
    sim.move([sim.ada], sim.young, lambda: issued.append(half(sim.ada).issue(Heal(1))))
    playing(sim).run(3)
    assert half(sim.young.game).state.log == []
    assert {each.refusal for each in issued} == {"the player was moved to another match"}


def test_a_match_sleeps_until_its_battle_starts():
    sim = Simulation(game(start=None))
    match = sim.match_of(ada := sim.connect())
    sim.run(until=lambda: match.session.is_asleep, seconds=5)
    half(match.game).start(Field.of())
    sim.run(ticks=40)
    assert (half(match.game).tick, half(ada).status) == (40, Status.PLAYING)
