"""`LockstepClient`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from tickwire import bulk
from tickwire.lockstep import wire
from tickwire.lockstep.client.outbox import MOVED, Issued, Outbox
from tickwire.lockstep.client.pace import Pace
from tickwire.lockstep.client.runner import Runner, Status
from tickwire.lockstep.client.stream import Blocks, Stream
from tickwire.lockstep.diff import differences
from tickwire.lockstep.rules import Rules
from tickwire.lockstep.run import Run, Step
from tickwire.schema import Struct, pack
from tickwire.session import ClientHalf, ClientSession, Clock

PROGRESS_S = 0.25


class LockstepClient(ClientHalf):
    def __init__(self, rules: Rules, session: ClientSession) -> None:
        self._rules, self._session = rules, session
        self.observers: list[Callable[[Step], object]] = []
        """Each is called after every tick of `state`, never twice for one: the place for sounds and effects.

        A snapshot may skip some ticks.
        """
        self._match = 0
        self._runner: Runner | None = None
        self._ending: Runner | None = None
        """Of a match that is over, until it has shown the last tick."""
        self._blocks, self._pace = Blocks(), Pace()
        self._early: tuple[wire.Sync, memoryview] | None = None
        """A snapshot that may have overtaken its `Begin`."""
        self._target = self._progress_at = 0.0
        self._is_restarting = False
        """From a restart of the server until it has said whether there is a match."""

    @property
    def _current(self) -> Runner | None:
        return self._ending or self._runner

    @property
    def _shown(self) -> Run | None:
        return self._current.shown if self._current else None

    @property
    def state(self) -> Any:
        """None until the first snapshot. Read it each frame, since a repair replaces it, and never change it."""
        return self._shown.state if self._shown else None

    @property
    def tick(self) -> int:
        """The tick that `state` is at. Within a match it never goes back."""
        return self._shown.tick if self._shown else 0

    @property
    def hash(self) -> int | None:
        return self._shown.hash if self._shown else None

    @property
    def verified_tick(self) -> int:
        """The last tick on which this client's state is known to have been the server's."""
        return self._current.verified if self._current else 0

    @property
    def fraction(self) -> float:
        """How far the present is between `tick` and the next, from 0 to 1, for smooth drawing."""
        return min(max(self._target - self.tick, 0.0), 1.0)

    @property
    def status(self) -> Status:
        if self._session.reason is not None:
            return Status.CLOSED
        if self._current is None:
            return Status.SYNCING if self._is_restarting else Status.NO_MATCH
        return self._current.status if self._session.connected else Status.SYNCING

    def issue(self, command: Struct, local: int = 0) -> Issued:
        """Give a command. With no match yet, it waits for one. `local` is that of a split-screen `Child`."""
        return self._outbox.add(command, int(local), self._current.match if self._current else 0)

    def on_start(self) -> None:
        self._clock, channel = self._session.service(Clock), self._session.service(bulk.Bulk)
        self._outbox = Outbox(self._rules, self._session, channel)
        channel.on_snapshot(self._on_snapshot, wire.TOPIC)
        channel.on_block(lambda block: self._blocks.add(block.id, block.data), wire.TOPIC)

    def on_disconnect(self) -> None:
        self._outbox.fail_all("the connection ended before the server answered")

    def on_restore(self) -> None:
        restarted = "the server restarted before it answered; the command runs only if the save holds it"
        self._outbox.fail_all(MOVED if self._session.is_moving else restarted)
        self._runner = self._ending = self._early = None
        self._match, self._blocks, self._pace = 0, Blocks(), Pace()
        self._target, self._is_restarting = 0.0, True

    def _on_snapshot(self, snapshot: bulk.Snapshot) -> None:
        self._early = wire.Sync.split(snapshot.data)

    def on_message(self, channel: str, data: bytes) -> None:
        match wire.decode(wire.DOWN, data):
            case wire.Begin() as begin:
                self._begin(begin)
            case wire.Answer() as answer:
                self._outbox.answer(answer)
            case wire.Beat() as beat if self._runner and beat.match == self._match:
                self._pace.on_beat(beat)
                self._runner.stream.add(beat)
            case (wire.Orders() | wire.Hash()) as message if self._runner:
                self._runner.stream.add(message)

    def _begin(self, begin: wire.Begin) -> None:
        before, self._is_restarting = self._runner, False
        if before is not None and begin.ended and before.end(begin.ended):
            self._ending = before
        self._blocks.restart(begin.last_block)
        self._match, self._pace, self._runner = begin.match, Pace(), None
        if begin.match:
            shown = before.shown if before is not None and before.match == begin.match else None
            stream = Stream(begin.sealed, self._blocks)
            self._runner = Runner(self._rules, self._session, begin, stream, shown, self._tell_observers)
        if self._early is not None and self._early[0].epoch < begin.epoch:
            self._early = None
        self._outbox.on_match(begin.match)

    def _tell_observers(self, step: Step) -> None:
        for observer in list(self.observers):
            self._session.guard(observer, step)

    def simulate(self) -> None:
        if self._ending is not None and self._ending.finish():
            self._ending = None
        if (runner := self._runner) is None or self._ending is not None:
            return
        if self._early is not None and self._early[0].epoch <= runner.epoch:
            (sync, data), self._early = self._early, None
            if sync.epoch == runner.epoch:
                runner.load(sync, data)
        target, tick = self._pace.target(self._clock.tick), self.tick
        runner.update(target)
        # After a pause the target is a delay behind the tick that was shown, and what is drawn must not go back.
        is_held = 0 < target < tick + 1 and tick == self.tick
        self._target = max(target, min(self._target, tick + 1)) if is_held else target

    def send(self) -> None:
        session = self._session
        self._outbox.flush(self._match)
        if self._shown and not self._ending and session.connected and session.now >= self._progress_at:
            self._progress_at = session.now + PROGRESS_S
            session.send(wire.BEATS.name, pack(wire.Progress(self._match, self.tick)))

    def differences_from(self, server: Run | None) -> Iterator[str]:
        """For tests, which have the server's run at hand."""
        status = self._current.status if self._current else Status.NO_MATCH
        if status is not (Status.PLAYING if server else Status.NO_MATCH):
            yield f"its lockstep status is {status.value!r}"
        elif server is not None and (run := self._shown) is not None:
            tick = min(run.tick, server.tick) // self._rules.hash_every * self._rules.hash_every
            theirs = server.history.since(tick)
            ours = run.snapshot() if run.tick == tick else run.history.since(tick)
            if theirs is not None and ours is not None and theirs.tick == ours.tick:
                yield from (f"tick {tick}: {each.explain()}" for each in differences(theirs, ours, self._rules.classes))
            elif server.tick - self.verified_tick > 1 / self._session.tick_s + self._rules.hash_every:
                yield f"its lockstep state was last verified at tick {self.verified_tick} of {server.tick}"

    def stats(self) -> dict[str, Any]:
        return {
            "status": self.status.value,
            "tick": self.tick,
            "verified_tick": self.verified_tick,
            "lag_ticks": round(self._pace.lag, 2),
        }
