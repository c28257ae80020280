"""One local player's controls: from what the game sets each frame, to an input for each tick, to the wire."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from tickwire.errors import FieldTypeError
from tickwire.prediction.presses import Presses
from tickwire.prediction.wire import LAG_STEPS, MAX_ENTRIES, Lag, read_lag
from tickwire.schema import Directory, Input, pack

View = tuple[float, ...]
"""The fractional tick on screen and, if there are any to aim at, that of the predicted actors."""


class Sample(NamedTuple):
    controls: Input
    """Quantised, as the server will see them."""
    values: Any
    lag: int | list[int]
    """As it is sent."""
    pressed: bool


class Controller:
    def __init__(self, local: int, presses: dict[type[Input], Presses], view: Callable[[], View], depth: int) -> None:
        """`depth` is how many ticks of input are kept."""
        self._local, self._presses, self._view, self._depth = local, presses, view, depth
        self.controls: Input | None = None
        self._latched: dict[str, Any] = {}
        self._moment: tuple[Input | None, View] | None = None
        """What the next tick takes, and the tick that was on screen: of the frame with a press, or else of the last."""
        self._samples: dict[int, Sample] = {}
        self._deferred: dict[int, Sample] = {}
        """Those of paused ticks, by the tick in which the server will use each. They are not sent under that one."""
        self._bridge: dict[int, Sample] = {}
        """What the server repeats after those, if this client has heard of the pause's end too late to make inputs."""
        self._newest = self._sent = 0
        self.active_tick = 0
        """The last tick in which the player did something, or their pawn changed."""
        self.confirmed_tick = 0
        """The newest input that the server is known to have used."""

    def restart(self) -> None:
        """The server's clock went back. What the player holds stays held."""
        self.cut()
        self._newest = self._sent = self.active_tick = self.confirmed_tick = 0

    def cut(self) -> None:
        """The map has changed. What was pressed in the old one is not repeated."""
        self._samples, self._latched, self._moment, self._sent = {}, {}, None, self._newest
        self._deferred, self._bridge = {}, {}

    def set(self, controls: Input | None) -> None:
        if controls is not None and type(controls) not in self._presses:
            known = ", ".join(cls.__name__ for cls in self._presses) or "none, since no actor has a simulate method"
            raise FieldTypeError(
                f"controls must be an Input that some actor's simulate takes ({known}), not {controls!r}"
            )
        if type(controls) is not type(self.controls):
            self._latched = {}
        self.controls = controls
        pressed, viewed = {} if controls is None else self._presses[type(controls)].of(controls), self._view()
        # A click is judged by the aim and the picture of its own frame.
        if pressed or not self._latched or self._moment is None or self._moment[1][0] == viewed[0]:
            self._moment = controls, viewed
        if controls is not None:
            self._latched |= pressed
            self.controls = self._presses[type(controls)].released(controls)  # Or building on it would press again.

    def sample(self, tick: int, cls: type[Input] | None, directory: Directory) -> None:
        """Make this tick's input for a pawn that takes `cls`. With no pawn, presses are dropped."""
        held, viewed = self._moment or (self.controls, self._view())
        latched, self._latched, self._moment = self._latched, {}, None
        if cls is None:
            return
        presses = self._presses[cls]
        controls = presses.added(held, latched) if held is not None and type(held) is cls else presses.neutral
        values = presses.kind.to_wire(controls, directory)
        controls = presses.kind.from_wire(values, directory)
        lags = [max(round((tick - each) * LAG_STEPS), 0) for each in viewed]
        lag = lags if len(lags) > 1 else lags[0]
        self._samples[tick], self._newest = Sample(controls, values, lag, bool(presses.of(controls))), tick
        while (oldest := next(iter(self._samples))) <= tick - self._depth:
            del self._samples[oldest]
        if controls != presses.neutral:
            self.active_tick = tick

    def defer(self, first: int, resumed: int, most: int) -> dict[int, int]:
        """Give the inputs of the ticks from `first`, which were paused, the first free ticks from `resumed`."""
        paused = range(first, min(resumed, first + most))
        waiting = {tick: sample for tick, sample in self._samples.items() if tick in paused}
        waiting |= {tick: sample for tick, sample in self._deferred.items() if tick >= first}
        moves, last = {}, 0
        for tick in sorted(waiting):
            last = max(tick - first + resumed, last + 1)
            while last in self._samples:
                last += 1
            moves[tick] = last
        self._deferred = {moves[tick]: sample for tick, sample in waiting.items()}
        return moves

    def bridge(self, until: int, most: int) -> None:
        """After `defer`. The ticks up to `until` have passed without an input of their own."""
        self._bridge = {}
        if self._deferred and (newest := self._samples.get(self._newest)) is not None:
            last = max(self._deferred)
            held = newest._replace(controls=self._presses[type(newest.controls)].released(newest.controls))
            self._bridge = dict.fromkeys(range(last + 1, min(until, last + most) + 1), held)

    def _used_in(self, tick: int) -> Sample | None:
        return self._samples.get(tick) or self._deferred.get(tick) or self._bridge.get(tick)

    def at(self, tick: int, cls: type[Input]) -> Input:
        sample = self._samples.get(tick) or self._used_in(tick)  # A replay asks this for each of its ticks.
        return sample.controls if sample and type(sample.controls) is cls else self._presses[cls].neutral

    def lag_at(self, tick: int) -> Lag | None:
        sample = self._used_in(tick)
        return read_lag(sample.lag) if sample else None

    def repeat(self) -> None:
        """Have the newest inputs sent again, although no new one is there to carry them."""
        if self._samples:
            self._sent = min(self._sent, self._newest - 1)

    def encode(self, repeats: int, patience_ticks: int, may_rest: bool) -> bytes | None:
        """The new inputs, `repeats` older ones, and any unconfirmed press. None if there is nothing to say."""
        oldest_repeat, self._sent = self._sent - repeats, self._newest
        if oldest_repeat + repeats == self._newest or (may_rest and self.confirmed_tick > self.active_tick):
            return None
        cls = type(self._samples[self._newest].controls)
        entries: list[Any] = []
        previous = None
        for tick, sample in reversed(self._samples.items()):
            is_repeat = tick > oldest_repeat
            if type(sample.controls) is not cls or len(entries) == 3 * MAX_ENTRIES:
                break
            if not is_repeat and tick <= max(self.confirmed_tick, self._newest - patience_ticks):
                break
            if is_repeat or sample.pressed:
                entries += self._newest - tick, sample.lag, None if sample.values == previous else sample.values
                previous = sample.values
        return pack((self._local, list(self._presses).index(cls), self._newest, entries))
