"""A replay that the first release recorded plays whole, with the bytes that its services put in it."""

import random
from pathlib import Path

import pytest

from tests.replay.fair import Balloon, Clown, Fair, Kart, record
from tickwire.lockstep import Desynced, Lockstep
from tickwire.motion import Motion, Played
from tickwire.replay import Finished, Playback, Replay

RELEASED = Path(__file__).parent / "fixtures" / "released-0.1.twr"


@pytest.fixture(scope="module", params=["released", "today"])
def fair(request, tmp_path_factory):
    return RELEASED if request.param == "released" else record(tmp_path_factory.mktemp("fair") / "fair.twr")


def check(playback, marker):
    world, held = playback.world, marker.data
    assert world.map_name == ("noon" if marker.tick <= 110 else "night")
    assert world.one(Clown).position == pytest.approx(held["clown"], abs=2)
    if marker.tick % 110 < 60:  # The last stretch of its life has no update to be drawn towards.
        assert world.one(Balloon).smoothed.position == pytest.approx(held["balloon"], abs=0.02)
    assert len(world.all(Kart)) == len(held["karts"])
    for kart, (state_tick, *position, rpm) in zip(world.all(Kart), held["karts"], strict=True):
        if kart.state_tick == state_tick:
            assert (*kart.position, kart.vehicle_state.engine_rpm) == pytest.approx((*position, rpm), abs=0.001)
        assert kart.smoothed.position.distance_to(position) < 1.5


def test_it_plays_from_start_to_end(fair):
    with Playback(Fair, fair) as playback:
        events, squeaks = [], []
        playback.on(Balloon.squeak, lambda balloon, tick: squeaks.append(tick))
        assert len(playback.replay.markers) == 45
        for marker in playback.replay.markers:
            events += playback.advance((marker.tick - playback.tick) / 20)
            check(playback, marker)
        events += playback.advance(1)
        assert playback.world.one(Kart).position.x > 3
        assert squeaks == [78, 158]
        assert [event.motion for event in events if isinstance(event, Played)] == [Motion.ATTACK] * 2
        assert [event for event in events if isinstance(event, Desynced | Finished)] == [Finished(complete=True)]
        lockstep = playback.service(Lockstep)
        assert lockstep.state.coins[0] == lockstep.tick + 100 == lockstep.verified_tick + 100 > 160


def test_it_seeks(fair):
    with Playback(Fair, fair) as playback:
        for marker in random.Random(1).sample(playback.replay.markers, 45):
            playback.seek(tick=marker.tick)
            check(playback, marker)
        assert not [event for event in playback.advance(0) if isinstance(event, Desynced)]


def test_it_exports():
    with Replay(RELEASED) as replay:
        kinds = {record["event"] for record in replay.records()}
    assert kinds >= {"map", "marker", "join", "spawn", "update", "call", "command", "despawn"}
