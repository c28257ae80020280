"""Prediction's channels. Each message is one MessagePack array.

Inputs are `[local, class, newest tick, [age, lag, values, age, lag, values, ...]]`, newest first. `age` counts back
from the newest tick. `lag` is how far behind that input's tick the player's view was, in LAG_STEPS of a tick. `values`
is nil when it equals the entry before. A *glance* is `[tick]`: the fractional tick on screen when a call was made.
While there is a predicted actor to aim at, a `lag` is `[lag, lag of the predicted picture]`, and a glance is
`[tick, tick of the predicted picture]`.
`[nil, count]` is how many corrections the client has had so far. It is for the server's figures, and optional.
`[true, tick, lag]` is the lag of the picture behind what is predicted, from that tick on.
`[[tick, length, tick, length, ...], fade, reach]` tells of recent *stalls*; all but the ticks are in LAG_STEPS.
`[false, tick]` is a *question*: it asks to be told once the stream has every spawn and despawn up to that tick.

Timing is `[input tick, fractional server tick]`: of the inputs since the last report, the one that arrived with the
least time to spare, and when.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from tickwire.errors import ProtocolError
from tickwire.protocol import ChannelSpec, Delivery, Priority

INPUTS = ChannelSpec("prediction.inputs", Delivery.UNRELIABLE, Priority.URGENT)
TIMING = ChannelSpec("prediction.timing", Delivery.NEWEST, Priority.URGENT)

LAG_STEPS = 64
MAX_ENTRIES = 32
BRIDGE_S = 0.25
"""After a pause, the last input that waited is repeated for so long, while the first new one is late."""
PRESS_PATIENCE_S = 1.0
"""A press that has not reached the server by now is forgotten, because a shot that late would be a surprise."""
MAX_LEAD_S = 2.0


class Lag(NamedTuple):
    """How many ticks behind an input's own the player's pictures were."""

    view: float = 0.0
    predicted: float | None = None

    def later(self, ticks: int) -> Lag:
        return Lag(self.view + ticks, None if self.predicted is None else self.predicted + ticks)


def read_lag(steps: Any) -> Lag:
    if type(steps) is int and steps >= 0:
        return Lag(steps / LAG_STEPS)
    if type(steps) is list and len(steps) == 2 and all(type(each) is int and each >= 0 for each in steps):
        return Lag(steps[0] / LAG_STEPS, steps[1] / LAG_STEPS)
    raise ProtocolError("sent malformed inputs")
