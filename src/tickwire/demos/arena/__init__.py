"""A shooter that uses prediction, predicted spawns, interpolation and lag compensation."""

from tickwire.demos.kit import Options, play
from tickwire.demos.kit.demo import Flag


def main(*, options: Options | None = None, web: Flag = False, listen: str | None = None) -> int:
    """Fly among bots. Keys switch each technique off, and change the network.

    Args:
        web: Print a link by which browsers join. Without --seconds, the demo then runs until it is stopped.
        listen: As --web, on this host and port. 0.0.0.0:8000 lets other machines in.
    """
    from tickwire.demos.arena.demo import ArenaDemo
    from tickwire.demos.arena.web import SharedArena

    chosen = options or Options()
    return play(lambda: SharedArena(chosen, listen or "127.0.0.1:0") if web or listen else ArenaDemo(chosen), chosen)
