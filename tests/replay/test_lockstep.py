from dataclasses import dataclass

import pytest

import tickwire as tw
from tests.lockstep import kit
from tests.lockstep.kit import Bounty, Field, Heal, game
from tests.replay.kit import played, recording
from tickwire.lockstep import Desynced, Lockstep, State, Synced, Why
from tickwire.replay import Playback, Recorder, ReplayError


def summary(half):
    return half.state and (half.tick, half.hash, half.state.units.position.sum(), half.state.units.health.tolist())


@pytest.fixture
def truth(path):
    """Records two matches with a break between, and gives the server's state by tick."""
    truth = {}
    with recording(path, game()(), checkpoint_s=1) as sim:
        server = sim.server.service(Lockstep)
        sim.each_frame.append(lambda: truth.update({sim.server.tick: summary(server)}))
        ada = sim.connect("ada").service(Lockstep)
        sim.run(until=lambda: ada.state is not None)
        for number in range(20):
            ada.issue(Heal(unit=number, amount=5))
            sim.run(ticks=3)
        server.issue(Bounty(7))
        sim.run(ticks=10)
        server.stop()
        sim.run(ticks=25)
        server.start(Field.of(count=9, seed=2))
        sim.run(ticks=30)
    return truth


def test_playing_and_seeking_give_the_servers_state(path, truth):
    assert None in truth.values() and any(state and 105 in state[3] for state in truth.values())
    with Playback(game(), path) as playback:
        half, events = playback.service(Lockstep), []
        for tick, state in truth.items():
            events += playback.advance((tick - playback.tick) / 20)
            assert summary(half) == state
        assert [type(event) for event in events if isinstance(event, Synced | Desynced)] == [Synced, Synced]
        for tick in list(truth)[::-1]:
            playback.seek(tick=tick)
            assert summary(half) == truth[tick]


def test_commands_are_exported(path, truth):
    with Playback(game(), path) as playback:
        commands = [(r["name"], r["id"], r["values"]) for r in playback.replay.records() if r["event"] == "command"]
    assert commands == [*(("Heal", 1, {"unit": n, "amount": 5}) for n in range(20)), ("Bounty", 0, {"gold": 7})]


def test_a_recording_can_begin_in_the_middle_of_a_match(path):
    with recording(None, game()()) as sim:
        sim.run(ticks=15)
        sim.server.service(Recorder).start(path)
        sim.run(ticks=15)
        expected = summary(sim.server.service(Lockstep))
    assert summary(played(path, game())[0].service(Lockstep)) == expected


def test_changed_rules_are_reported_and_each_checkpoint_puts_the_state_right(path, truth, monkeypatch):
    step = Field.step
    monkeypatch.setattr(Field, "step", lambda self, tick, orders: step(self, tick, orders if tick > 20 else []))
    with Playback(game(), path) as playback:
        events = [event for event in playback.advance(3) if isinstance(event, Synced | Desynced)]
        assert [type(event) for event in events] == [Synced, Desynced, Synced] and events[2].why is Why.DESYNC
        assert summary(playback.service(Lockstep)) == truth[playback.tick]


def test_commands_are_matched_by_name(path, truth):
    class Reordered(tw.Game, services=[Lockstep(Field, commands=[kit.Paint, Bounty, Heal])]): ...

    _, events = played(path, Reordered)
    assert not [event for event in events if isinstance(event, Desynced)]


def test_a_state_with_other_fields_is_explained(path, truth):
    @dataclass
    class Field(State):
        mana: int = 0

        def step(self, tick, orders): ...

    with pytest.raises(ReplayError, match=r"lockstep match .* cannot be played: .*Field"):
        played(path, game(state=Field))
