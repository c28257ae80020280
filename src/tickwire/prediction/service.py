"""Prediction as a service."""

from dataclasses import dataclass
from typing import Any

from tickwire.prediction.client import PredictionClient
from tickwire.prediction.server import PredictionServer
from tickwire.prediction.settings import Settings
from tickwire.prediction.wire import INPUTS, TIMING
from tickwire.session import ClientSession, ServerSession, Service


@dataclass(frozen=True, kw_only=True)
class Prediction(Settings, Service[PredictionServer, PredictionClient]):
    """Part of every game. To change its settings, declare it: `services=[Prediction(ticking="independent")]`."""

    name = "prediction"
    channels = (INPUTS, TIMING)

    def describe(self) -> dict[str, Any]:
        return {"ticking": self.ticking}

    def server(self, session: ServerSession) -> PredictionServer:
        return PredictionServer(self, session)

    def client(self, session: ClientSession) -> PredictionClient:
        return PredictionClient(self, session)
