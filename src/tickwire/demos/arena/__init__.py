"""A shooter that uses prediction, predicted spawns, interpolation and lag compensation."""

from tickwire.demos.kit import Options, play


def main(*, options: Options | None = None) -> int:
    """Fly among bots. Keys switch each technique off, and change the network."""
    from tickwire.demos.arena.demo import ArenaDemo

    chosen = options or Options()
    return play(lambda: ArenaDemo(chosen), chosen)
