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
    """Part of every game. To change its settings, declare it: `services=[Prediction(ticking="independent")]`."""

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
