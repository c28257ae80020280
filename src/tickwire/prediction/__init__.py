"""Hides latency: inputs numbered by tick, prediction, interpolation and lag compensation."""

from tickwire.prediction.client import PredictionClient, Skipped
from tickwire.prediction.server import PredictionServer
from tickwire.prediction.service import Prediction

__all__ = ["Prediction", "PredictionClient", "PredictionServer", "Skipped"]
