"""The join token of a client that waits for a match."""

import pytest

import tickwire as tw
from tests.hosting.kit import SECRET
from tests.matches.games import Duel, refusal
from tickwire.hosting import JoinTokens
from tickwire.testing import Simulation


class Paired(Duel):
    @classmethod
    def on_queue(cls, queue):
        if len(queue.waiting) >= 2:
            queue.seat(queue.waiting[:2])


@pytest.fixture
def tokens():
    return JoinTokens(SECRET, clock=lambda: 1e9)


@pytest.fixture
def sim(tokens):
    sim = Simulation(Paired, services=[tokens], frame_rate=10)
    tokens.clock = lambda: 1e9 + sim.now
    return sim


def redeploy(sim):
    save = sim.server.save()
    sim.server.close(restarting=True)
    sim.restart(save)


@pytest.mark.parametrize("waited_s", [1, 100])
@pytest.mark.parametrize("mishaps", ["outage", "redeploy", "redeploy redeploy outage"])
def test_it_outlasts_an_outage_and_a_redeploy_and_is_then_spent(sim, tokens, waited_s, mishaps):
    token = tokens.mint("ada", server="any")
    ada = sim.connect(token=token, wait=False)
    sim.run(seconds=waited_s)
    for mishap in mishaps.split():
        if mishap == "redeploy":
            redeploy(sim)
        else:
            ada.network = tw.Network(loss=1.0)
            sim.run(seconds=15)
            ada.network = None
    sim.run(seconds=5)
    assert ada.reason is None
    assert "has been used" in refusal(sim, token=token)
    assert sim.connect(token=tokens.mint("bob", server="any")).code == ada.code
    assert "the join token" in refusal(sim, token=token)
    redeploy(sim)
    assert "the join token" in refusal(sim, token=token)


def test_one_that_was_not_waiting_is_as_old_as_it_is(sim, tokens):
    unused, given_up, lost = (tokens.mint(name, server="any", expires_in_s=200) for name in "abc")
    crashed = sim.connect(token=lost, wait=False)
    sim.run(seconds=1)
    sim.drop(crashed)
    sim.run(seconds=60)
    quitter = sim.connect(token=given_up, wait=False)
    sim.run(seconds=1)
    quitter.close()
    sim.run(seconds=0.3)
    redeploy(sim)
    for token in unused, given_up, lost:
        assert "issued before this server started" in refusal(sim, token=token)
