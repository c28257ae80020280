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
    """Declare it on a game: `services=[Lockstep(Field, commands=[March])]`. It brings a `Bulk` if there is none."""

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
