"""One model of time: inputs numbered by tick, prediction, interpolation and lag compensation.

A client shows two moments at once. It runs the actors that it predicts *ahead* of the server, so that each input
arrives just before its tick, and draws all others *behind*, so that their next update is there in time.

- A `Track` has the predicted fields of one actor for each recent tick. Up to its *base* they are the server's word.
- When the server's word differs, every track goes back and the `Stepper` runs them together, in the server's order.
- The server sends only what changes. So once a tick is *settled*, silence is an answer too: what the server has not
  mentioned stayed as it was, and a predicted spawn that it has not sent did not happen.
- The `Picture` begins and ends each actor's life, and runs the game's `drawn` handlers, on that actor's timeline.
- Nothing is interpolated, rewound, replayed or repeated across a teleport, a change of map, a pause or a restore.
"""

from tickwire.prediction.client import PredictionClient, Skipped
from tickwire.prediction.server import PredictionServer
from tickwire.prediction.service import Prediction

__all__ = ["Prediction", "PredictionClient", "PredictionServer", "Skipped"]
