"""Thousands of actors that the server moves by column writes, and that each client sees a part of."""

from pathlib import Path

from tickwire.demos.kit import Options, play


def main(*, options: Options | None = None, actors: int | None = None, tracks: Path | None = None) -> int:
    """Watch 10,000 actors, or recorded pedestrians, on the server and on one of 8 clients.

    Args:
        actors: How many walk, instead of 10,000.
        tracks: Replay this file instead. Its columns are frame (25 a second), id, x and y in metres; or frame, id, x,
            z, y, vx, vz and vy, as in the UCY recordings; or any order under a header that names frame, id, x and y.
            It has a line for each person and frame, split by spaces, tabs, commas or semicolons.
    """
    from tickwire.demos.crowd.demo import CrowdDemo

    chosen = options or Options()
    return play(lambda: CrowdDemo(chosen, actors, tracks), chosen)
