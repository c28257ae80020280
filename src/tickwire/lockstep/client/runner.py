"""A client's simulation of one match: load a snapshot, step, verify, and on a failure go round again."""

from __future__ import annotations

import enum
import math
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import NamedTuple

from tickwire.errors import ProtocolError
from tickwire.lockstep import wire
from tickwire.lockstep.client.stream import MAX_TICKS, Stream
from tickwire.lockstep.diff import differences
from tickwire.lockstep.errors import SnapshotError
from tickwire.lockstep.events import Desynced, Synced
from tickwire.lockstep.rules import Rules
from tickwire.lockstep.run import Run, Step
from tickwire.lockstep.snapshot import Snapshot
from tickwire.lockstep.wire import Why
from tickwire.schema import pack
from tickwire.session import ClientSession


class Status(enum.Enum):
    NO_MATCH = "no match"
    SYNCING = "syncing"
    """Waiting for a snapshot, or for the link to come back."""
    CATCHING_UP = "catching up"
    WAITING_FOR_BLOCK = "waiting for a block"
    PLAYING = "playing"
    CLOSED = "closed"
    """The session is over. `state` stays as it last was."""


class _Loaded(NamedTuple):
    sync: wire.Sync
    run: Run


class Runner:
    """It lasts for one epoch. `shown` is the run that the game draws, which may be that of the last epoch."""

    def __init__(
        self,
        rules: Rules,
        session: ClientSession,
        begin: wire.Begin,
        stream: Stream,
        shown: Run | None,
        on_step: Callable[[Step], None],
    ) -> None:
        self._rules, self._session, self._on_step = rules, session, on_step
        self.match, self.epoch, self.stream, self.shown = begin.match, begin.epoch, stream, shown
        self.status = Status.SYNCING
        self.verified = 0
        """The last tick whose hash was the server's."""
        self._run: Run | None = None
        """None while it waits for a snapshot."""
        self._why = Why.JOINED if shown is None else Why.RESUMED
        self._loading: Future[_Loaded] | None = None
        self._unverified: deque[tuple[int, int | None]] = deque(maxlen=MAX_TICKS)
        self._wrong: tuple[int, Run] | None = None
        """The first tick of a desync, and the run that has it, until the report is made."""
        self._blocked_since: float | None = None
        self._least_behind = math.inf
        self._last_tick = 0

    def load(self, sync: wire.Sync, data: memoryview) -> None:
        rules, history_ticks = self._rules, round(self._rules.history_s / self._session.tick_s)

        def work() -> _Loaded:
            snapshot = Snapshot.parse(data, rules.classes)
            return _Loaded(sync, Run(rules, snapshot.build(rules.classes), snapshot.tick, history_ticks))

        if self._run is None:
            self._loading = self._session.platform.executor.submit(work)

    def update(self, target: float) -> None:
        """Run towards that tick, by `max_steps` at most."""
        steps = self._rules.max_steps
        if self._loading is not None and self._loading.done():
            try:
                loaded = self._loading.result()
            except SnapshotError as error:
                raise ProtocolError(f"sent an unusable snapshot: {error}") from None
            if self._wrong is not None and not self._explain(*self._wrong, loaded.run):
                return
            steps = 0  # Loading was this update's work.
            self._adopt(loaded)
        if (run := self._run) is not None:
            self._advance(run, min(math.floor(target), self.stream.sealed), steps)

    def end(self, tick: int) -> bool:
        """The match ended on that tick, and its orders have all come. False if it is too far off to show."""
        if self._run is None or (tick - self._run.tick) * self._session.tick_s > self._rules.max_behind_s:
            return False
        self._last_tick = self.stream.end(tick)
        return True

    def finish(self) -> bool:
        """After `end`, run towards the last tick, by `max_steps` at most. True when there is no more to show."""
        if self._run is not None:
            self._advance(self._run, self._last_tick, self._rules.max_steps)
        return self._run is None or self._run.tick >= self._last_tick

    def _adopt(self, loaded: _Loaded) -> None:
        self.stream.restart(loaded.run.tick, loaded.sync)
        self._session.guard(loaded.run.state.on_restore)
        self._run, self.verified = loaded.run, loaded.run.tick
        self._loading = self._wrong = self._blocked_since = None
        self._least_behind = math.inf
        self._unverified.clear()
        self._show(loaded.run)

    def _show(self, run: Run) -> None:
        # A repaired run starts in the past. It stays out of sight until it is level, so the game never jumps back.
        if self.shown is not run and (self.shown is None or run.tick >= self.shown.tick):
            self.shown = run
            self._session.emit(Synced(run.tick, self._why))

    def _advance(self, run: Run, due: int, steps: int) -> None:
        while self._verify(run):
            if run.tick >= due or not steps:
                self._judge_speed(run, due - run.tick)
                return
            if (orders := self.stream.take(run.tick + 1)) is None:
                self._wait_for_block(run.tick + 1)
                return
            step, steps, self._blocked_since = run.step(orders, self._session.guard), steps - 1, None
            if step.tick % self._rules.hash_every == 0:
                self._unverified.append((step.tick, step.hash))
            if run is self.shown:
                self._on_step(step)
            self._show(run)

    def _verify(self, run: Run) -> bool:
        hashes = self.stream.hashes
        # The server's hashes come in order, with a gap wherever it could not save its state.
        while self._unverified and hashes:
            (tick, ours), theirs_at = self._unverified[0], next(iter(hashes))
            if theirs_at >= tick:
                self._unverified.popleft()
            if theirs_at <= tick and hashes.pop(theirs_at) != ours and theirs_at == tick:
                kept = run.history.since(tick)
                self._wrong = tick, run
                self._ask(Why.DESYNC, tick, kept.tick if kept else tick)
                return False
            if theirs_at == tick:
                self.verified = tick
                run.history.forget_before(tick)
        return True

    def _wait_for_block(self, tick: int) -> None:
        now, self.status = self._session.now, Status.WAITING_FOR_BLOCK
        if self._blocked_since is None or not self._session.connected:
            self._blocked_since = now
        elif now - self._blocked_since >= self._rules.block_wait_s:
            self._ask(Why.MISSING_BLOCK, tick)

    def _judge_speed(self, run: Run, behind: int) -> None:
        # A large snapshot is old when it arrives, so what counts is the ground lost since the client's best.
        self.status = Status.CATCHING_UP if behind > 0 or run is not self.shown else Status.PLAYING
        behind = self.stream.sealed - run.tick
        self._least_behind = min(self._least_behind, behind)
        if (behind - self._least_behind) * self._session.tick_s > self._rules.max_behind_s:
            self._ask(Why.BEHIND, run.tick)

    def _ask(self, why: Why, tick: int, since: int = 0) -> None:
        self._run, self._why, self.status = None, why, Status.SYNCING
        self._session.send(wire.STREAM.name, pack(wire.Resync(self.epoch, why, tick, since)))

    def _explain(self, tick: int, wrong: Run, right: Run) -> bool:
        """Report how the two differ, on the right one's tick. False while the wrong one is still getting there."""
        for _ in range(self._rules.max_steps):
            if wrong.tick >= right.tick:
                break
            if wrong.tick >= self.stream.sealed:
                return False
            if (orders := self.stream.take(wrong.tick + 1)) is None:
                break
            wrong.step(orders, self._session.guard)
        else:
            return False
        theirs, ours = right.history.since(right.tick), wrong.history.since(right.tick)
        found = differences(theirs, ours, self._rules.classes) if theirs and ours and ours.tick == theirs.tick else []
        self._session.send(wire.STREAM.name, pack(wire.Report(right.tick, found)))
        self._session.emit(Desynced(tick, right.tick, found))
        return True
