"""Prediction as a service."""

from dataclasses import dataclass
from typing import Any

from tickwire.prediction.client import PredictionClient
from tickwire.prediction.server import PredictionServer
from tickwire.prediction.settings import Settings
from tickwire.prediction.wire import BRIDGE_S, INPUTS, TIMING
from tickwire.session import ClientSession, ServerSession, Service


@dataclass(frozen=True, kw_only=True)
class Prediction(Settings, Service[PredictionServer, PredictionClient]):
    """Part of every game. To change its settings, declare it: `services=[Prediction(ticking="independent")]`.

    After a misprediction, everything that a client predicts goes back and is replayed together, in the server's order:
    pawns by player, then each `step` by class, oldest first. The field jumps, and the picture fades the jump out. Only
    a pawn's `simulate` runs.

    In predicted code on a client, these do nothing, because the server runs the same line: setting an owner, a parent
    or a field that is not predicted; an RPC; `world.possess`, `world.after` and `world.broadcast`; `player.send` and
    `player.kick`. `world.game`, `player.viewpoint` and whatever else only the server has raise `UsageError`. An actor
    that is out of the player's view is not there.

    A predicted field may have `when=When.OWNER_ONLY`. Another client that predicts the actor then goes by its own
    guess. Predicted floats travel unrounded, and a client may run an actor's code several times in a tick. With
    `forward_controls`, other clients are corrected whenever the pawn's player changes course.

    `client.stats.services["prediction"]` counts the `corrections` of the player's pawn and the `replayed_ticks`, and
    gives `lead_ms` and `delay_ms`.
    """

    name = "prediction"
    channels = (INPUTS, TIMING)

    def describe(self) -> dict[str, Any]:
        # The times are there only where they change what a client must predict.
        described: dict[str, Any] = {"ticking": self.ticking}
        if self.repeat_s < BRIDGE_S:
            described["repeat_s"] = float(self.repeat_s)
        if self.ticking == "independent" and self.max_stall_s != Settings.max_stall_s:
            described["max_stall_s"] = float(self.max_stall_s)
        return described

    def server(self, session: ServerSession) -> PredictionServer:
        return PredictionServer(self, session)

    def client(self, session: ClientSession) -> PredictionClient:
        return PredictionClient(self, session)
