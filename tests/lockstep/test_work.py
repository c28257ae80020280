"""What a client may cost the server, and what is refused before it is copied."""

import tracemalloc
from dataclasses import dataclass

import numpy as np
import pytest

import tickwire as tw
from tests.lockstep.kit import Field, Paint, half, join, simulate
from tickwire.lockstep import Lockstep, State
from tickwire.testing import Simulation

MIB, RATE = 1 << 20, 2000


class Select(tw.Struct):
    units: list[int]


@dataclass
class Tally(State):
    selected: int = 0

    def step(self, tick, orders):
        self.selected += sum(len(command.units) for _, command in orders)


class Counting(tw.Game, services=[Lockstep(Tally, commands=[Select])], tick_rate=10):
    def on_start(self):
        self.service(Lockstep).start(Tally())


@pytest.mark.parametrize(("count", "units"), [(20, 1000), (3, 40_000)], ids=["in the stream", "as blocks"])
def test_costly_commands_are_spread_out_and_all_run(count, units):
    sim = Simulation(Counting(), frame_rate=10, limits=tw.Limits(values_per_s=RATE))
    ada, bo = join(sim), join(sim, "bo")
    issued = [half(ada).issue(Select([1] * units)) for _ in range(count)]
    sim.run(seconds=1)
    other = half(bo).issue(Select([1]))
    sim.run(seconds=1, until=lambda: other.tick)
    sim.run(seconds=200, until=lambda: issued[-1].tick or issued[-1].refusal)
    assert [each.refusal for each in issued] == [None] * count
    assert (issued[-1].tick - issued[0].tick) / 10 >= (count - 1) * units / RATE
    sim.run(until=lambda: half(ada).state.selected == count * units + 1)
    assert ada.reason is None and sim.server.stats.services["lockstep"]["resyncs"] == 0


@pytest.mark.parametrize("what", ["a client's command", "the server's command", "an array", "bytes"])
def test_what_is_over_a_limit_is_refused_before_it_is_copied(what):
    sim = simulate(limits=tw.Limits(reliable_to_server_bytes=MIB, reliable_to_client_bytes=MIB))
    ada, server, state, large = join(sim), half(sim.server), Field.of(), Paint(bytes(8 * MIB))
    if what == "an array":
        state.terrain = np.zeros(MIB)
    else:
        state.picture = large.pixels
    issuer = {"a client's command": half(ada), "the server's command": server}.get(what)
    tracemalloc.start()
    try:
        with pytest.raises(tw.LimitError, match=r"over the limit reliable_to_\w+_bytes=1048576"):
            issuer.issue(large) if issuer else server.start(state)
        assert tracemalloc.get_traced_memory()[1] < MIB
    finally:
        tracemalloc.stop()
    assert server.state is not state
