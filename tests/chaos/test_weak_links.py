"""Seeded mobile links. Whatever they do, state is at most a second older than they force, and no loss is made up."""

import os
import random

import pytest

import tickwire as tw
from tests.protocol.weak_links import ages_s, excess_s, flock, trace

SEEDS = max(int(os.environ.get("TICKWIRE_SEEDS", "200")) // 8, 1)
SECONDS = 40


def mobile_link(rng):
    """Gaps and changes of capacity. Between two gaps it can carry the flock, with time to empty its queue."""
    stretches = [(2, 100_000)]
    while sum(seconds for seconds, _ in stretches) < SECONDS:
        if rng.random() < 0.6:
            stretches.append((min(rng.expovariate(1 / 1.5), 7), 0))
        stretches.append((rng.uniform(1.5, 4), rng.choice([20_000, 40_000, 150_000, 1_000_000])))
    return trace(*stretches)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_state_is_as_fresh_as_the_link_allows(seed):
    rng = random.Random(seed)
    down, other = mobile_link(rng), mobile_link(rng)
    down, up = rng.choice([(down, down), (down, None), (None, other)])
    network = tw.Network(
        latency_ms=rng.choice([10, 40, 100]),
        jitter_ms=rng.choice([0, 20]),
        loss=rng.choice([0, 0, 0.02, 0.08]),
        queue_bytes=rng.choice([8_000, 64_000, 2_000_000]),
        down_trace=down,
        up_trace=up,
    )
    sim, client = flock(rng.choice([10, 50, 100]), seed)
    losses = []
    sim.each_frame.append(lambda: losses.append(sim.server.players[0].stats.loss))
    excess = excess_s(*ages_s(sim, client, network, SECONDS))
    assert excess.max() <= 1, f"at {excess.argmax() / 10} s on {network}"
    assert not sim.events(client, tw.Reconnecting)
    if not network.loss and network.queue_bytes > 1e6:
        assert max(losses) == 0
    ages, _ = ages_s(sim, client, tw.Network(), 4)
    assert ages[-1] < 0.1
