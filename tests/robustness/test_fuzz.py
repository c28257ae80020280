"""A short, seeded run of each target. `python -m tests.robustness.fuzz` is the long one."""

import os
import random
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import tickwire as tw
from tests.arena import Arena, Ship
from tests.robustness.links import packets
from tests.robustness.parsers import decoder
from tests.robustness.spoiling import Script
from tests.robustness.targets import TARGETS
from tickwire.replication import Replication
from tickwire.replication.bit_writer import BitWriter
from tickwire.testing import Simulation
from tickwire.world.storage.layout import float_bits

COMPARISONS = int(os.environ.get("TICKWIRE_FUZZ_COMPARISONS", "60"))
EXAMPLES = {"decoder": 60, "replays": 60, "hosted_physics": 60, "relay_notes": 60, "relay_datagrams": 60} | {
    name: 8 for name in TARGETS if name.endswith(("_up", "_down"))
}


@pytest.mark.parametrize("name", TARGETS)
def test_spoiled_input_raises_nothing_but_the_parsers_own_error(name, tmp_path):
    with TARGETS[name](tmp_path) as feed:
        # A match carries on from one example to the next, so shrinking could not repeat a failure.
        @settings(max_examples=EXAMPLES.get(name, 150), derandomize=True, deadline=None, phases=[Phase.generate])
        @given(st.integers(0, 2**32))
        def run(seed):
            feed(Script(random.Random(seed).randbytes(300)))

        run()


def outcomes():
    feeds = decoder(None), packets(None)
    return [ascii(feed(Script(random.Random(seed).randbytes(50)))) for feed in feeds for seed in range(COMPARISONS)]


def test_compiled_and_interpreted_kernels_make_the_same_of_spoiled_input():
    if not tw.is_compiled():
        pytest.skip("the kernels run interpreted")
    program = f"import {__name__} as t; print(*t.outcomes(), sep='\\n')"
    environment = os.environ | {"TICKWIRE_INTERPRETED": "1"}
    output = subprocess.check_output(
        [sys.executable, "-c", program], env=environment, cwd=Path(__file__).parents[2], text=True
    )
    assert output.splitlines() == outcomes()
    assert len(set(output.splitlines())) > 10


def test_a_predicted_value_that_is_not_a_number_is_the_servers_protocol_error():
    sim = Simulation(Arena())
    client = sim.connect()
    sim.run(seconds=1)
    ship, writer, tick = client.mine(Ship), BitWriter(), sim.server.tick + 1
    replica, layout = client.service(Replication).replica, Ship.__spec__.layout
    words = ship.__handle__.table.history.newest(ship.__handle__.place)[1]
    words[layout.exact.first + 3] = float_bits(float("nan"))
    writer.reserve(9999)
    writer.put_wide(tick, 40)
    writer.put_count(replica.decoder.actors.index(ship) + 1)
    if bits := replica.store.catalog.class_bits:
        writer.put(1 | ship.__handle__.table.number << 1, bits + 1)
    writer.put(0b111, 3)  # A whole record of this tick, which keeps all but the exact part.
    for _ in layout.parts[:-1]:
        writer.put(2, 2)
    writer.put(1, 1)
    for word in words[layout.exact.first :]:
        writer.put_word(word, 0)
    assert replica.accept(writer.take())
    client.update()
    assert client.reason.cause is tw.Cause.PROTOCOL and "Ship.position is nan" in str(client.reason)
