"""The server's view of one client's simulation: the snapshot that it is owed, and how often it has failed."""

from __future__ import annotations

from collections import deque
from concurrent.futures import Future
from typing import Any

from tickwire.bulk import BulkServer, Outcome, Transfer
from tickwire.errors import LimitError
from tickwire.limits import MIB
from tickwire.lockstep import wire
from tickwire.lockstep.rules import Rules
from tickwire.lockstep.server.intake import Intake
from tickwire.lockstep.server.match import Match
from tickwire.lockstep.snapshot import Buffer
from tickwire.protocol import Cause, Reason
from tickwire.schema import pack
from tickwire.session import Peer, RateLimit, ServerSession

SNAPSHOTS_S, SNAPSHOT_BYTES_S, SNAPSHOT_BURST = 4, 4 * MIB, 3
"""A client can ask for snapshots, by failing or by reconnecting. After a burst, they come no faster than both rates."""


def snapshot_limit(now: float) -> RateLimit:
    return RateLimit(SNAPSHOTS_S, SNAPSHOT_BURST, now)


class Follower:
    def __init__(self, rules: Rules, session: ServerSession, bulk: BulkServer, peer: Peer, limit: RateLimit) -> None:
        """`limit` is on the snapshots of its seat, which outlasts the peer."""
        self._rules, self._session, self._bulk, self._limit = rules, session, bulk, limit
        self.peer, self.seat = peer, peer.seats[0]
        self.intake = Intake(rules, session, peer)
        self.match = self.epoch = self.tick = self.resyncs = self.snapshots = 0
        self.unexplained: dict[str, Any] | None = None
        """The entry of a desync whose report has not come yet."""
        self.last_desync = ""
        self._owed_since: int | None = None
        self._packing: Future[bytes] | None = None
        self._transfer: Transfer | None = None
        self._blocks: deque[Transfer] = deque()
        self._failures = 0
        self._in_step_since: float | None = None

    def send(self, message: object) -> None:
        self.peer.send(wire.STREAM.name, pack(message))

    @property
    def awaits_snapshot(self) -> bool:
        """Whether its next snapshot has yet to be taken. That one will hold whatever happens until then."""
        return self._owed_since is not None

    def is_downloading(self) -> bool:
        """Whether a block is reaching it, however slowly."""
        return any(block.outcome is Outcome.PENDING and block.received_bytes for block in self._blocks)

    def add_block(self, transfer: Transfer) -> None:
        while self._blocks and self._blocks[0].outcome is not Outcome.PENDING:
            self._blocks.popleft()
        self._blocks.append(transfer)

    def begin(self, match: Match | None, epoch: int, last_block: int, ended: int = 0) -> None:
        """Start it afresh: a snapshot of the present, and the stream from here on."""
        if self.match and (match is None or match.number != self.match):
            self._limit.tokens = SNAPSHOT_BURST  # The next match is the server's doing.
        self.match, self.epoch, self.tick = (match.number, epoch, match.run.tick) if match else (0, epoch, 0)
        self.send(wire.Begin(self.match, epoch, self.tick, last_block, ended))
        self._owe(match.run.tick if match else None)

    def repair(self, since: int, failure: str, cause: Cause, is_excused: bool = False) -> None:
        """Owe it the oldest snapshot from that tick on, or close it if repairs are not helping."""
        rules = self._rules
        if self._in_step_since is not None and self._session.now - self._in_step_since >= rules.forgive_s:
            self._failures = 0
        self._failures += not is_excused
        self._in_step_since = None
        if self._failures > rules.max_resyncs:
            self.peer.close(Reason(f"still out of step after {rules.max_resyncs} repairs: {failure}", cause))
        else:
            self.resyncs += 1
            self._owe(since)

    def _owe(self, since: int | None) -> None:
        """All that was on its way is of no use to it any more, and would only hold up the snapshot."""
        for transfer in filter(None, (*self._blocks, self._transfer)):
            self._bulk.cancel(transfer)
        self._blocks.clear()
        self._owed_since, self._packing, self._transfer = since, None, None

    def serve(self, match: Match, packed: dict[tuple[int, int], Future[bytes]]) -> None:
        """Move its snapshot along. `packed` lets those who are owed the same one share the bytes."""
        if self._owed_since is not None and self.peer.connected:
            self._pack(match, self._owed_since, packed)
        if self._packing is not None and self._packing.done():
            packing, self._packing = self._packing, None
            try:
                data = packing.result()
                self._limit.per_s = min(SNAPSHOTS_S, SNAPSHOT_BYTES_S / len(data))
                self._transfer = self._bulk.send_snapshot(self.seat, data, wire.TOPIC, keep=False)
                self.snapshots += 1
            except LimitError as error:
                self.peer.close(Reason(f"the server cannot send its state: {error}", Cause.LIMIT))
        outcome = self._transfer.outcome if self._transfer else Outcome.PENDING
        if outcome is Outcome.DELIVERED:
            self._transfer, self._in_step_since = None, self._session.now
        elif outcome is not Outcome.PENDING:
            self._transfer = None
            self.repair(match.run.tick, "its snapshot did not arrive", Cause.TOO_SLOW)

    def _pack(self, match: Match, since: int, packed: dict[tuple[int, int], Future[bytes]]) -> None:
        snapshot = match.run.history.since(since)
        if snapshot is None:
            if match.run.tick >= since + self._rules.hash_every:
                self.peer.close(Reason("the server cannot save its state; its log says why", Cause.ERROR))
            return
        if not self._limit.allow(self._session.now):
            return
        key = self.epoch, snapshot.tick
        if key not in packed:
            sync, classes = match.sync(self.epoch, snapshot.tick), self._rules.classes
            limit = self._session.limits.reliable_to_client_bytes
            packed[key] = self._session.platform.executor.submit(
                lambda: _join([sync.packed(), *snapshot.parts(classes)], limit)
            )
        self._owed_since, self._packing = None, packed[key]

    def stats(self, match: Match | None) -> dict[str, Any]:
        behind = max(match.run.tick - self.tick, 0) if match and match.number == self.match else 0
        return {"player": self.seat.id, "name": self.seat.name, "behind_ticks": behind, "resyncs": self.resyncs}


def _join(parts: list[Buffer], limit: int) -> bytes:
    if (size_bytes := sum(map(len, parts))) > limit:
        raise LimitError(f"it is {size_bytes} bytes, over the limit reliable_to_client_bytes={limit}")
    return b"".join(parts)
