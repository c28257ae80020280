"""`stats.loss` counts what never arrived, and not what was late."""

import numpy as np
import pytest

import tickwire as tw
from tests.protocol.weak_links import flock, trace

GAPS = trace(*[(1, 100_000), (1.5, 0)] * 8)


def readings(network, hitch_s=0.0, seconds=12):
    """What the server and the client show, ten times a second."""
    sim, client = flock(20)
    sim.network, shown = network, []
    for step in range(10 * seconds):
        if step % 30 == 0:
            sim.freeze(client, hitch_s)
        sim.run(0.1)
        shown.append((sim.server.players[0].stats.loss, client.stats.loss))
    return np.array(shown)


@pytest.mark.parametrize("hitch_s", [0.4, 2.5])
def test_a_client_that_hitches_loses_nothing(hitch_s):
    assert not readings(tw.Network(latency_ms=10), hitch_s).any()


@pytest.mark.parametrize(
    "network",
    [
        tw.Network(latency_ms=150, jitter_ms=150),
        tw.Network(latency_ms=20, reorder=0.3, reorder_ms=300, duplicate=0.1),
        tw.Network(down_trace=GAPS),
        tw.Network(up_trace=GAPS),
    ],
    ids=["jitter", "reordering", "gaps down", "gaps up"],
)
def test_a_link_that_only_delays_loses_nothing(network):
    assert not readings(network).any()


@pytest.mark.parametrize("loss", [0.03, 0.3])
def test_real_loss_is_shown_among_late_packets(loss):
    shown = readings(tw.Network(latency_ms=40, loss=loss, reorder=0.2), hitch_s=0.4, seconds=100)
    assert shown[100:, 0].mean() == pytest.approx(loss, rel=0.25)
