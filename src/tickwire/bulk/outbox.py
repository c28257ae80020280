"""The payloads that one peer has not confirmed: which chunk goes next, by which way, and when to give up."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Protocol

from tickwire.bulk.errors import CorruptPayloadError
from tickwire.bulk.payload import Payload
from tickwire.bulk.settings import BulkSettings
from tickwire.bulk.status import Outcome, Transfer
from tickwire.bulk.wire import MAX_TRANSFERS, MIN_COST_BYTES, Done, Kind, Label, Progress
from tickwire.protocol import BacklogError, Mailroom

_NEVER = float("inf")
_COMPRESSING = 2
"""How many payloads are compressed at a time."""


class Way(Protocol):
    """The socket, or the main link."""

    def has_room(self) -> bool: ...
    def send(self, chunk: bytes, now: float) -> None: ...


def transfer_of(label: Label, outcome: Outcome = Outcome.PENDING) -> Transfer:
    return Transfer(label.id, label.topic, label.size_bytes, outcome=outcome)


class _Sending:
    def __init__(self, payload: Payload, transfer: Transfer, offset: int, now: float) -> None:
        self.payload, self.label, self.transfer = payload, payload.label, transfer
        self.offset = offset
        """The size of all the payloads before it."""
        self.bitmap = 0
        self.progress_at = self.tried_at = now
        self.detour = False
        """The main link takes its chunks until the socket takes one again."""
        self.avoid_socket = False
        """The socket took all its chunks and lost some."""
        self.rewind()

    def rewind(self) -> None:
        self.cursor = 0
        self.first_turn = self.last_turn = _NEVER
        """When its first and last chunks were sent, counted in chunks of any payload."""

    def next_index(self) -> int | None:
        while self.cursor < self.payload.count and self.bitmap >> self.cursor & 1:
            self.cursor += 1
        return self.cursor if self.cursor < self.payload.count else None


class Outbox:
    def __init__(self, settings: BulkSettings, mailroom: Mailroom) -> None:
        self._settings, self._mailroom = settings, mailroom
        self._pending: dict[int, _Sending] = {}
        self._pending_bytes = self._offset = 0
        self._turns = itertools.count()

    def __len__(self) -> int:
        return len(self._pending)

    def find(self, id: int) -> Transfer | None:
        return self._pending[id].transfer if id in self._pending else None

    @property
    def transfers(self) -> list[Transfer]:
        return [sending.transfer for sending in self._pending.values()]

    def add(self, payload: Payload, now: float, transfer: Transfer | None = None) -> Transfer:
        """Raises `BacklogError`, and changes nothing, if too much is waiting."""
        label = payload.label
        stale = [each for each in self._snapshots(label.player_id) if each.label.topic == label.topic]
        total = self._pending_bytes + label.size_bytes - sum(each.label.size_bytes for each in stale)
        if total > (limit := self._mailroom.limits.transfers_bytes):
            raise BacklogError(f"{total} bulk bytes would be unacknowledged, over the limit transfers_bytes={limit}")
        if len(self._pending) - len(stale) >= MAX_TRANSFERS:
            raise BacklogError(f"{MAX_TRANSFERS} bulk payloads are unacknowledged, which is the limit")
        for sending in stale:
            self._end(sending, Outcome.SUPERSEDED)
        self._pending[label.id] = sending = _Sending(payload, transfer or transfer_of(label), self._offset, now)
        sending.transfer.outcome, sending.transfer.received_bytes = Outcome.PENDING, 0
        self._pending_bytes += label.size_bytes
        self._offset += label.size_bytes
        return sending.transfer

    def _snapshots(self, player_id: int) -> list[_Sending]:
        return [each for each in self._pending.values() if each.label.player_id == player_id] if player_id else []

    def drop_snapshots(self, player_id: int) -> list[tuple[Payload, Transfer]]:
        """Those of one player. Another outbox can `add` them."""
        dropped = self._snapshots(player_id)
        for sending in dropped:
            self._end(sending, Outcome.DROPPED)
        return [(sending.payload, sending.transfer) for sending in dropped]

    def _end(self, sending: _Sending, outcome: Outcome) -> None:
        del self._pending[sending.label.id]
        self._pending_bytes -= sending.label.size_bytes
        sending.transfer.outcome = outcome

    def on_note(self, note: Progress | Done, now: float) -> None:
        if (sending := self._pending.get(note.id)) is None:
            return
        transfer, payload = sending.transfer, sending.payload
        if isinstance(note, Done):
            self._on_progress(sending, now)
            transfer.received_bytes, transfer.known_as = transfer.size_bytes, note.known_as
            self._end(sending, Outcome.REFUSED if note.known_as is None else Outcome.DELIVERED)
            return
        bitmap = int.from_bytes(note.bitmap, "little")
        if bitmap >= (1 << payload.count) - 1:
            raise CorruptPayloadError(f"reported impossible progress on payload {note.id}")
        if bitmap & ~sending.bitmap:
            self._on_progress(sending, now)
        # It replaces the last one, because the peer forgets a payload that has stalled for too long.
        sending.bitmap = bitmap
        transfer.received_bytes = min(bitmap.bit_count() * payload.chunk_bytes, transfer.size_bytes - 1)

    def _on_progress(self, moving: _Sending, now: float) -> None:
        for sending in self._pending.values():
            # Waiting behind a payload that moves is no stall.
            if sending is moving or sending.last_turn >= moving.first_turn:
                sending.progress_at = sending.tried_at = now

    def on_socket_lost(self) -> None:
        for sending in self._pending.values():
            if not sending.avoid_socket:
                sending.rewind()
                # Everything behind its placeholder is waiting, so a message cannot wait for a new socket.
                sending.detour |= sending.label.kind == Kind.MESSAGE

    def judge(self, has_socket: bool, main_is_idle: bool, now: float) -> None:
        """Retry what has stalled, and drop what has stalled for too long."""
        settings = self._settings
        for sending in list(self._pending.values()):
            kind, idle_s = sending.label.kind, now - sending.tried_at
            if kind in (Kind.SNAPSHOT, Kind.BLOCK) and now - sending.progress_at >= settings.expire_s:
                self._mailroom.drops["bulk_expired"] += 1
                self._end(sending, Outcome.EXPIRED)
            elif kind != Kind.BLOCK and main_is_idle and idle_s >= settings.retry_s:
                # A block is left out: it is wanted at one moment, and a retry this late has missed that.
                sending.tried_at = now
                if sending.next_index() is None:
                    sending.avoid_socket = True
                    sending.rewind()
                else:
                    sending.detour = True
            elif kind == Kind.MESSAGE and not has_socket and idle_s >= settings.redial_s:
                sending.detour = True

    def write(self, socket: Way | None, main: Way, wait_for_socket: bool, budget_bytes: int, now: float) -> int:
        """Return what it spent of the budget, which it may pass by one chunk."""
        queue, spent_bytes = self._in_order(), 0
        for sending in [sending for sending in queue if not sending.payload.is_compressed][:_COMPRESSING]:
            sending.payload.work()
        for sending in queue:
            chunks = sending.payload.chunks
            while spent_bytes < budget_bytes and (index := sending.next_index()) is not None and index in chunks:
                if socket is not None and not sending.avoid_socket and socket.has_room():
                    way, sending.detour = socket, False
                elif (sending.avoid_socket or sending.detour or not wait_for_socket) and main.has_room():
                    way = main
                else:
                    break
                way.send(chunks[index], now)
                spent_bytes += max(len(chunks[index]), MIN_COST_BYTES)
                sending.cursor += 1
                sending.tried_at = now
                sending.first_turn = min(sending.first_turn, next(self._turns))
            if sending.last_turn == _NEVER and sending.next_index() is None:
                sending.last_turn = next(self._turns)
        return spent_bytes

    def _in_order(self) -> list[_Sending]:
        """Oldest first, but snapshots, the largest, last.

        Nothing runs further ahead of the oldest than the largest payload allowed, which bounds what the peer holds.
        """
        if not self._pending:
            return []
        end = next(iter(self._pending.values())).offset + self._mailroom.limit(reliable=True, sending=True)[1]
        ready = [sending for sending in self._pending.values() if sending.offset + sending.label.size_bytes <= end]
        return sorted(ready, key=lambda sending: sending.label.kind == Kind.SNAPSHOT)

    def close(self, send: Callable[[bytes], None], budget_bytes: int) -> None:
        """Give `send` the rest of the messages and uploads, as far as the budget goes, and drop everything."""
        for sending in list(self._pending.values()):
            if sending.label.kind in (Kind.MESSAGE, Kind.UPLOAD):
                budget_bytes -= sending.label.size_bytes - sending.transfer.received_bytes
                sending.rewind()
                while budget_bytes >= 0 and (index := sending.next_index()) is not None:
                    send(sending.payload.chunk_now(index))
                    sending.cursor += 1
            self._end(sending, Outcome.DROPPED)
