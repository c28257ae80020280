"""A server of many matches, and Python's garbage collector."""

import gc
import itertools
import math
import sys
import time
import weakref

import pytest

import tickwire as tw
from tests.matches.games import Duel

ANY_PORT = "udp://127.0.0.1:0"


def full_collections():
    return gc.get_stats()[2]["collections"]


def run(game, seconds, has_matches=True):
    """On a clock so fast that it never waits."""
    clock = itertools.count(0, 0.01).__next__
    server = tw.MatchServer(game, ANY_PORT, clock=clock) if has_matches else tw.Server(game(), ANY_PORT, clock=clock)
    if has_matches:
        server.new_match().empty_s = math.inf
    gc.collect()
    before, usual = full_collections(), gc.get_threshold()
    server.run(seconds)
    assert gc.get_threshold() == usual
    return full_collections() - before


@pytest.fixture
def batch():
    return range(sys.getallocatedblocks() // 12)


@pytest.mark.parametrize("has_matches", [True, False])
def test_objects_that_grow_old_and_are_freed_cause_no_full_collection(batch, has_matches):
    class Churns(Duel):
        def on_tick(self, dt):
            self.recent = [[] for _ in batch]

    assert run(Churns, 5, has_matches) == 0


def test_garbage_that_has_grown_old_is_still_collected(batch):
    class Knot:
        pass

    knots = []

    class Litters(Duel):
        def on_tick(self, dt):
            if len(knots) < 8:
                knot = Knot()
                knot.itself, knot.load = knot, [[] for _ in batch]
                gc.collect(1)
                knots.append(weakref.ref(knot))

    assert run(Litters, 5) > 0
    assert knots[0]() is None


def test_a_collection_is_not_blamed_on_the_match_that_it_interrupts(monkeypatch, caplog):
    now = time.perf_counter()
    monkeypatch.setattr(time, "perf_counter", lambda: now)

    def take_a_second(phase, info):
        nonlocal now
        now += phase == "start" and info["generation"] == 2

    with tw.MatchServer(Duel, ANY_PORT) as server:
        unlucky, _ = server.new_match(), server.new_match()
        unlucky.world.after(0.2, gc.collect)
        gc.collect()
        gc.callbacks.append(take_a_second)
        try:
            for _ in range(20):
                now += 0.05
                server.update()
        finally:
            gc.callbacks.remove(take_a_second)
    (complaint,) = caplog.messages
    assert complaint.startswith("the server fell") and complaint.endswith("garbage collector stopped it for 1.00 s")
