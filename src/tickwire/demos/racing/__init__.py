"""Cars and crates on a circuit, in each mode of networked physics."""

from typing import Literal

from tickwire.demos.kit import Options, play

ModeName = Literal["correction", "interpolation", "resimulation", "hosted"]


def main(*, mode: ModeName = "resimulation", rate: float = 10, options: Options | None = None) -> int:
    """Race among bots, on networked physics.

    The server and six clients run in one process. On a machine that is too slow for that, the race goes into slow
    motion.

    Args:
        mode: How your client corrects its bodies; or hosted, in which the clients simulate and the server does not.
        rate: Updates a second for each body.
    """
    from tickwire.demos.racing.demo import RacingDemo

    chosen = options or Options()
    return play(lambda: RacingDemo(chosen, mode, rate), chosen)
