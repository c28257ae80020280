"""Seeded calls in which programs stall, links fail, and players change sides and mute one another.

The oracle is the sound itself, whose pitch tells when it was spoken. Nobody hears a player whom they may not hear, and
a few seconds after any trouble everybody hears the others live.
"""

import itertools
import os
import random
from collections import deque

import pytest

import tickwire as tw
from tests.protocol.weak_links import trace
from tests.voice.live import Call
from tickwire.voice import Voice, team

SEEDS = max(int(os.environ.get("TICKWIRE_SEEDS", "200")) // 50, 1)
RECOVERY_FRAMES, CHECKED_FRAMES = 175, 50
IN_FLIGHT_FRAMES = 25
"""What was sent before a change of sides is still played."""


def make_trouble(call, rng, network):
    """Return how long it lasts."""
    caller, seconds = rng.choice(call.callers), rng.choice([0.1, 0.3, 0.6, 1.2, 3])
    match rng.randrange(5):
        case 0 | 1:
            caller.kept_frames = rng.choice([5, 10, 1000])
            call.stall(caller, seconds)
        case 2:
            setattr(caller, rng.choice(["deaf_until", "dumb_until"]), call.sim.now + seconds)
        case 3:
            directions = rng.sample(["up_trace", "down_trace"], rng.randint(1, 2))
            caller.client.network = network.replace(**dict.fromkeys(directions, trace((seconds, 0))))
        case 4:
            caller.client.network = network.replace(loss=rng.choice([0.4, 1.0]))
    return seconds


@pytest.mark.parametrize("seed", range(SEEDS))
def test_voices_reach_only_the_team_and_are_live_again_after_any_trouble(seed):
    rng = random.Random(seed)
    network = tw.Network(
        latency_ms=rng.choice([5, 30, 70]), jitter_ms=rng.choice([0, 15]), loss=rng.choice([0, 0.02]), duplicate=0.02
    )
    call = Call(Voice(to=team, bitrate=rng.choice([16_000, 32_000])), 3, network, seed)
    players = dict(zip(call.callers, call.sim.server.players, strict=True))
    pairs = list(itertools.permutations(call.callers, 2))

    def run(frames, allowed):
        heard = {pair: deque(maxlen=CHECKED_FRAMES) for pair in allowed}
        for _ in range(frames):
            call.step()
            for speaker, listener in pairs:
                delay_s = listener.delays_s.get(players[speaker].id)
                if (speaker, listener) in allowed:
                    heard[speaker, listener].append(delay_s)
                else:
                    assert delay_s is None, f"overheard in frame {call.frame}"
        return heard

    for _ in range(3):
        sides = {caller: rng.choice(["red", "red", "red", "blue"]) for caller in call.callers}
        muted = rng.choice(pairs)
        for caller, player in players.items():
            player.groups = {sides[caller]}
        call.sim.game.service(Voice).mute(*map(players.get, muted))
        allowed = {pair for pair in pairs if sides[pair[0]] == sides[pair[1]] and pair != muted}
        run(IN_FLIGHT_FRAMES, pairs)
        for _ in range(rng.randint(1, 3)):
            run(round(50 * make_trouble(call, rng, network)) + 1, allowed)
            run(rng.randrange(25), allowed)
        for caller in call.callers:
            caller.client.network = None
        for delays_s in run(RECOVERY_FRAMES + CHECKED_FRAMES, allowed).values():
            live = [delay_s is not None and delay_s < 0.3 + network.latency_ms / 500 for delay_s in delays_s]
            assert sum(live) >= 0.9 * CHECKED_FRAMES, (
                f"by frame {call.frame} at {network.latency_ms} ms: {list(delays_s)}"
            )
        call.sim.game.service(Voice).unmute(*map(players.get, muted))
    assert call.sim.server.stats.services["voice"]["over_rate"] == 0
