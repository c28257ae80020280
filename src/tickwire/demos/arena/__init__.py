"""A shooter that uses prediction, predicted spawns, interpolation and lag compensation."""

import tickwire as tw
from tickwire.demos.kit import Options, play
from tickwire.demos.kit.demo import Flag
from tickwire.transport import Url


def main(
    *,
    options: Options | None = None,
    web: Flag = False,
    listen: str | None = None,
    relay: str | None = None,
    code: str | None = None,
    name: str | None = None,
) -> int:
    """Fly among bots, or with friends. Keys switch each technique off, and change the network.

    Args:
        web: Print a link by which browsers join. Without --seconds, the demo then runs until it is stopped.
        listen: As --web, on this host and port. 0.0.0.0:8000 lets other machines in.
        relay: The URL that `tickwire relay` prints. Host there, and show a code for friends. --network then applies to
            every player.
        code: With --relay, join the game that has this code.
        name: What the others see over your ship.
    """
    from tickwire.demos.arena.demo import ArenaDemo
    from tickwire.demos.arena.game import Arena
    from tickwire.demos.arena.hosting import HostedArena
    from tickwire.demos.arena.joining import JoinedArena

    chosen = options or Options()
    if relay is not None and not relay.startswith("relay://"):
        raise tw.ConfigError("--relay takes the URL that `tickwire relay` prints, which starts with relay://")
    if code is not None and relay is None:
        raise tw.ConfigError("--code needs --relay, with the URL that the host gave it")
    if relay is not None and (code is not None or Url.parse(relay).path.strip("/")):
        if web or listen or chosen.inspect:
            raise tw.ConfigError("--web, --listen and --inspect are for the host, and a code joins someone else's game")
        return play(lambda: JoinedArena(chosen, relay, code, name or "guest"), chosen)
    if web or listen or relay:
        return play(lambda: HostedArena(chosen, name or "host", web, listen, relay), chosen)
    return play(lambda: ArenaDemo(Arena(), chosen, name or "you"), chosen)
