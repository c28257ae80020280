"""Compares lockstep hashes between systems: `python hashes.py FOLDER` on the first, then on each of the others."""

import platform
import sys
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

import tickwire as tw
from tickwire.demos.battle.game import Battle, Battlefield, Enlist, March, Rally
from tickwire.demos.battle.terrain import CENTRE, flow_towards
from tickwire.lockstep import Lockstep, Random, State, Trace, check_determinism, fixed


@dataclass
class Numbers(State):
    """Each kind of arithmetic that docs/lockstep.md promises to be the same everywhere."""

    random: Random = field(default_factory=lambda: Random(7))
    whole: list[np.ndarray] = field(default_factory=list)
    floats: list[np.ndarray] = field(default_factory=list)
    plain: float = 1.0

    def step(self, tick, orders):
        a, b = (self.random.integers(1, 1000 * fixed.ONE, 257) for _ in range(2))
        self.whole = [
            *(function(-a, b) for function in (fixed.mul, fixed.div, fixed.hypot, fixed.atan2)),
            *(function(a) for function in (fixed.sqrt, fixed.isqrt, fixed.sin, fixed.cos)),
            *fixed.normalize(a, -b),
            self.random.permutation(257),
            self.random.chance(1, 3, 257),
        ]
        pairs = [(a.astype(dtype), b.astype(dtype)) for dtype in (np.float32, np.float64)]
        self.floats = [each for x, y in pairs for each in (np.sqrt(x / y) * x - y, np.round(x / y + y / x))]
        self.plain = self.plain * 1.1 / 3 + self.random.integers(0, 2**40)


def battle() -> Trace:
    state = Battlefield.muster(800)
    script = {
        1: [(0, Enlist(army + 1, army)) for army in range(4)],
        2: [(player, Rally(*CENTRE)) for player in (1, 2, 3, 4)],
        60: [(1, March(*CENTRE, flow_towards(state.ground, *CENTRE)))],
    }
    trace = check_determinism(Battle, state, script, ticks=110)
    assert sum(army.losses for army in state.armies), "the armies never met"
    return trace


def numbers() -> Trace:
    return check_determinism(Lockstep(Numbers), Numbers(), ticks=30)


if __name__ == "__main__":
    assert tw.is_compiled()
    system = f"{platform.system()} on {platform.machine()}, Python {platform.python_version()}, NumPy {np.__version__}"
    for scenario in (battle, numbers):
        trace, file = scenario(), Path(sys.argv[1], scenario.__name__)
        if is_first := not file.exists():
            file.write_text(trace.to_json())
        trace.compare(Trace.from_json(file.read_bytes()), "on the first system")
        print(f"{scenario.__name__}: {len(trace.hashes) - 1} ticks {'saved' if is_first else 'alike'} under {system}")
