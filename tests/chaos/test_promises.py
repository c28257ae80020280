import hashlib
import os
import subprocess
import sys
from pathlib import Path

import pytest

import tickwire as tw
from tests.chaos.storm import Storm
from tickwire.testing import Simulation

SEEDS = int(os.environ.get("TICKWIRE_SEEDS", "200"))
ROOMS = "abcdef"


@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_promises_hold_through_random_faults(seed):
    Storm(seed).run(steps=40)


def test_most_storms_share_views():
    storms = [Storm(seed) for seed in range(5)]
    for storm in storms:
        storm.begin()
        storm.blow(steps=40)
    assert sum(storm.shared_frames > 100 for storm in storms) >= 3


def digest(seed):
    storm, hashed = Storm(seed), hashlib.sha256()
    storm.sim.hub.taps.append(lambda datagram, source, destination: hashed.update(datagram))
    storm.run()
    return hashed.hexdigest()


class Sign(tw.Actor):
    text: str = ""


class Corridor(tw.Game, actors=[Sign]):
    pass


def arrivals():
    with Simulation(Corridor()) as sim:
        client = sim.connect("ada")
        for room in ROOMS:
            sign = Sign(text=room)
            sign.net.room = room
            sim.server.world.spawn(sign)
        sim.run(ticks=5)
        sim.server.world.players[0].groups = set(ROOMS)
        sim.run(seconds=1)
        return [event.actor.text for event in sim.events(client, tw.Spawned)]


def printed(arguments, **environment):
    """By a new interpreter, in which this module is `t`."""
    command = [sys.executable, "-c", f"import {__name__} as t; print({arguments})"]
    return subprocess.check_output(command, env=os.environ | environment, cwd=Path(__file__).parents[2], text=True)


def test_another_seed_gives_other_bytes():
    assert digest(1) != digest(2)


def test_actors_of_several_groups_arrive_in_one_order_whatever_the_hash_seed():
    orders = {printed("*t.arrivals()", PYTHONHASHSEED=seed) for seed in "123"}
    assert [sorted(order.split()) for order in orders] == [list(ROOMS)]


def test_interpreted_kernels_send_the_same_bytes_as_compiled_ones():
    if not tw.is_compiled() and not os.environ.get("CI"):
        pytest.skip("the kernels were installed without a C compiler")
    output = printed("t.tw.is_compiled(), *map(t.digest, range(5))", TICKWIRE_INTERPRETED="1", PYTHONHASHSEED="1")
    assert tw.is_compiled()
    assert output.split() == ["False", *map(digest, range(5))]
