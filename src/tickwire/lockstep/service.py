"""Lockstep as a service."""

from collections.abc import Sequence
from typing import Any

from tickwire.bulk import Bulk
from tickwire.lockstep.client.half import LockstepClient
from tickwire.lockstep.rules import Rules
from tickwire.lockstep.server.half import LockstepServer
from tickwire.lockstep.wire import BEATS, STREAM
from tickwire.session import ClientSession, ServerSession, Service


class Lockstep(Rules, Service[LockstepServer, LockstepClient]):
    """Declare it on a game: `services=[Lockstep(Field, commands=[March])]`. It brings a `Bulk` if there is none.

    **When a command runs.** The server checks a command's types and bounds, calls `State.check`, and runs it in its
    next tick. Players see that tick `delay_ticks` later. A player's own commands always run in the order given.

    **Large commands.** A command over `block_over_bytes` travels as a block on the bulk channel, in both directions,
    with a small reference in the command stream. Put an array in a `bytes` field, and read it with `np.frombuffer`. The
    server holds the command, and that player's later ones, until all who play have the block, or for `block_lead_s` at
    most. To change the bulk channel's settings, declare a `Bulk(...)` beside this service.

    **Saves.** A save holds the state and its tick, the commands that have not run yet, the spectators and the server's
    observers. A state whose fields have changed since the save is a `SaveError`. A client that stays through a restart
    is `SYNCING`, with `state` None, until `Synced`. Its `tick` then goes back to the save's. Each unanswered command
    gets a refusal which says that the server restarted, but one that is in the save still runs.

    **Pauses.** While `world.paused`, the match stands at the same tick on every side, and players can still join.
    Commands wait for the first tick after the pause, up to 1,000 from each player, counted as for `commands_per_s`.

    **Many matches.** On a `MatchServer`, each game has its own `service(Lockstep)`. A client that joins with
    `spectate=True` is treated as those in `spectators` are. After a move, a client is `SYNCING` until it has the other
    match's state. Commands that were unanswered, or are given before `Moved`, are refused and never run there.
    """

    name = "lockstep"
    channels = (STREAM, BEATS)

    def needs(self) -> Sequence[Service[Any, Any]]:
        return (Bulk(),)

    def describe(self) -> dict[str, Any]:
        return {
            "state": self.classes.describe(),
            "commands": self.kind.describe(),
            "player_commands": len(self.commands),
            "hash_every": self.hash_every,
            "block_over_bytes": self.block_over_bytes,
        }

    def server(self, session: ServerSession) -> LockstepServer:
        return LockstepServer(self, session)

    def client(self, session: ClientSession) -> LockstepClient:
        return LockstepClient(self, session)
