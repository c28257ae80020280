"""The payloads that one peer has not confirmed: which chunk goes next, by which way, and when to give up."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Protocol

from tickwire.bulk.errors import CorruptPayloadError
from tickwire.bulk.payload import Payload
from tickwire.bulk.settings import BulkSettings
from tickwire.bulk.status import Outcome, Transfer
from tickwire.bulk.wire import MAX_BLOCKS, MAX_TRANSFERS, MIN_COST_BYTES, Cancel, Done, Kind, Label, Note, Progress
from tickwire.limits import MIB
from tickwire.protocol import BacklogError, Mailroom
from tickwire.rate import RateLimit
from tickwire.session.rate import messages_per_s

REPEAT_BYTES_S = 4 * MIB
"""For chunks that have been sent before. A peer can ask for those without end, by dropping sockets or forgetting."""
BLOCK_PATIENCE = 3
"""A block waits this many times `retry_s`. A fault near the server stalls it for every client at once, and moving it
to all their main links costs the server far more than any one snapshot."""
_NEVER = float("inf")
_COMPRESSING = 2
"""How many large payloads are compressed at a time."""
_SMALL_PER_LARGE = 32


class Way(Protocol):
    """The socket, or the main link."""

    def has_room(self) -> bool: ...
    def send(self, chunk: bytes, now: float) -> None: ...


def transfer_of(label: Label, outcome: Outcome = Outcome.PENDING) -> Transfer:
    return Transfer(label.id, label.topic, label.size_bytes, outcome=outcome)


class _Sending:
    def __init__(self, payload: Payload, transfer: Transfer, offset: int, is_catch_up: bool) -> None:
        self.payload, self.label, self.transfer = payload, payload.label, transfer
        self.offset = offset
        """The size of all the payloads before it."""
        passed_by_bytes = self.label.size_bytes if self.label.kind == Kind.SNAPSHOT else 0
        self.rank = _NEVER if is_catch_up else offset + self.label.size_bytes + passed_by_bytes
        """Oldest first. But later payloads pass a snapshot, up to its own size, and all pass a block from before the
        client came."""
        self.bitmap = self.sent = 0
        """The chunks that the peer has, and those that have ever left."""
        self.stalled_s = self.idle_s = 0.0
        """Since the last progress, and since the last try."""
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
    def __init__(self, settings: BulkSettings, mailroom: Mailroom, tell: Callable[[Note], None], now: float) -> None:
        self._settings, self._mailroom, self._tell = settings, mailroom, tell
        self._pending: dict[int, _Sending] = {}
        self._snapshots: dict[tuple[int, str], _Sending] = {}
        """By player and topic."""
        self._pending_bytes = self._blocks = self._offset = 0
        self._turns = itertools.count()
        self._moved_turn: float | None = None
        """The earliest first turn of the payloads that have made progress since the last `judge`."""
        self._repeats = RateLimit(REPEAT_BYTES_S, 2 * REPEAT_BYTES_S, now)
        self._starts = RateLimit(messages_per_s(mailroom.limits, tick_rate=0) / 4, MAX_TRANSFERS, now)
        """A client confirms each payload with a message, and must not be closed for sending too many."""

    def __len__(self) -> int:
        return len(self._pending)

    def find(self, id: int) -> Transfer | None:
        return self._pending[id].transfer if id in self._pending else None

    @property
    def transfers(self) -> list[Transfer]:
        return [sending.transfer for sending in self._pending.values()]

    def check_room(self, label: Label) -> None:
        """Raises `BacklogError` if too much is waiting."""
        stale = self._snapshots.get((label.player_id, label.topic))
        total = self._pending_bytes + label.size_bytes - (stale.label.size_bytes if stale else 0)
        if total > (limit := self._mailroom.limits.transfers_bytes):
            raise BacklogError(f"{total} bulk bytes would be unacknowledged, over the limit transfers_bytes={limit}")
        if label.kind == Kind.BLOCK:
            if self._blocks >= MAX_BLOCKS:
                raise BacklogError(f"{MAX_BLOCKS} blocks are unacknowledged, which is the limit")
        elif stale is None and len(self._pending) - self._blocks >= MAX_TRANSFERS:
            raise BacklogError(f"{MAX_TRANSFERS} bulk payloads are unacknowledged, which is the limit")

    def add(self, payload: Payload, transfer: Transfer | None = None, is_catch_up: bool = False) -> Transfer:
        """Raises as `check_room` does, and then changes nothing."""
        label = payload.label
        self.check_room(label)
        sending = _Sending(payload, transfer or transfer_of(label), self._offset, is_catch_up)
        sending.transfer.outcome, sending.transfer.received_bytes = Outcome.PENDING, 0
        if label.kind == Kind.SNAPSHOT:
            if (stale := self._snapshots.get((label.player_id, label.topic))) is not None:
                self._end(stale, Outcome.SUPERSEDED)
            self._snapshots[label.player_id, label.topic] = sending
        self._pending[label.id] = sending
        self._pending_bytes += label.size_bytes
        self._blocks += label.kind == Kind.BLOCK
        self._offset += label.size_bytes
        return sending.transfer

    def drop_snapshots(self, player_id: int) -> list[tuple[Payload, Transfer]]:
        """Those of one player. Another outbox can `add` them."""
        dropped = [each for each in self._snapshots.values() if each.label.player_id == player_id]
        for sending in dropped:
            self.cancel(sending.label.id, Outcome.DROPPED)
        return [(sending.payload, sending.transfer) for sending in dropped]

    def cancel(self, id: int, outcome: Outcome = Outcome.CANCELLED) -> None:
        """The note passes the chunks that are queued in the socket, so the peer throws those away."""
        if (sending := self._pending.get(id)) is not None:
            self._end(sending, outcome)
            if sending.sent:
                self._tell(Cancel(id))

    def cancel_transfer(self, transfer: Transfer) -> None:
        """Unless it is another peer's transfer of the same block, or a message, whose channel waits for it."""
        sending = self._pending.get(transfer.id)
        if sending is not None and sending.transfer is transfer and sending.label.kind != Kind.MESSAGE:
            self.cancel(transfer.id)

    def _end(self, sending: _Sending, outcome: Outcome) -> None:
        label = sending.label
        del self._pending[label.id]
        self._snapshots.pop((label.player_id, label.topic), None)
        self._pending_bytes -= label.size_bytes
        self._blocks -= label.kind == Kind.BLOCK
        sending.transfer.outcome = outcome

    def on_note(self, note: Progress | Done) -> None:
        if (sending := self._pending.get(note.id)) is None:
            return
        transfer, payload = sending.transfer, sending.payload
        if isinstance(note, Done):
            self._on_progress(sending)
            transfer.known_as = note.known_as
            if note.known_as is not None:
                transfer.received_bytes = transfer.size_bytes
            self._end(sending, Outcome.REFUSED if note.known_as is None else Outcome.DELIVERED)
            return
        bitmap = int.from_bytes(note.bitmap, "little")
        if bitmap >= (1 << payload.count) - 1:
            raise CorruptPayloadError(f"reported impossible progress on payload {note.id}")
        if bitmap & ~sending.bitmap:
            self._on_progress(sending)
        if sending.bitmap & ~bitmap:  # The peer forgets a payload that has stalled for too long.
            sending.avoid_socket |= sending.next_index() is None
            sending.rewind()
        sending.bitmap = bitmap
        transfer.received_bytes = min(bitmap.bit_count() * payload.chunk_bytes, transfer.size_bytes - 1)

    def _on_progress(self, moving: _Sending) -> None:
        moving.stalled_s = moving.idle_s = 0.0
        if self._moved_turn is None or moving.first_turn < self._moved_turn:
            self._moved_turn = moving.first_turn

    def _under_way(self) -> list[_Sending]:
        return list(itertools.islice(self._pending.values(), MAX_TRANSFERS))

    def on_socket_lost(self) -> None:
        for sending in self._under_way():
            if not sending.avoid_socket:
                sending.rewind()
                # Everything behind its placeholder is waiting, so a message cannot wait for a new socket.
                sending.detour |= sending.label.kind == Kind.MESSAGE

    def judge(self, has_socket: bool, main_is_idle: bool, elapsed_s: float) -> list[Label]:
        """Retry what has stalled. Drop what has stalled for too long, and return its labels."""
        settings, expired = self._settings, []
        moved_turn, self._moved_turn = self._moved_turn, None
        block_retry_s = min(BLOCK_PATIENCE * settings.retry_s, settings.expire_s / 2)
        for sending in self._under_way():
            kind = sending.label.kind
            if moved_turn is not None and sending.last_turn >= moved_turn:
                sending.stalled_s = sending.idle_s = 0.0  # Waiting behind a payload that moves is no stall.
                continue
            sending.idle_s += elapsed_s
            # While the main link still carries chunks, the peer has not had its chance.
            sending.stalled_s += elapsed_s if main_is_idle else 0.0
            if kind in (Kind.SNAPSHOT, Kind.BLOCK) and sending.stalled_s >= settings.expire_s:
                self._mailroom.drops["bulk_expired"] += 1
                self.cancel(sending.label.id, Outcome.EXPIRED)
                expired.append(sending.label)
            elif main_is_idle and sending.idle_s >= (block_retry_s if kind == Kind.BLOCK else settings.retry_s):
                sending.idle_s = 0.0
                if sending.next_index() is None:
                    sending.avoid_socket = True
                    sending.rewind()
                else:
                    sending.detour = True
            elif kind == Kind.MESSAGE and not has_socket and sending.idle_s >= settings.redial_s:
                sending.detour = True
        return expired

    def write(self, socket: Way | None, main: Way, wait_for_socket: bool, budget_bytes: int, now: float) -> int:
        """Return what it spent of the budget, which it may pass by one chunk."""
        queue, spent_bytes = self._in_order(), 0
        self._compress(queue)
        for sending in queue:
            chunks = sending.payload.chunks
            while spent_bytes < budget_bytes and (index := sending.next_index()) is not None and index in chunks:
                if socket is not None and not sending.avoid_socket and socket.has_room():
                    way, sending.detour = socket, False
                elif (sending.avoid_socket or sending.detour or not wait_for_socket) and main.has_room():
                    way = main
                else:
                    break
                cost_bytes = max(len(chunks[index]), MIN_COST_BYTES)
                if sending.sent >> index & 1 and not self._repeats.allow(now, cost_bytes):
                    break
                if not sending.sent and self._mailroom.is_server and not self._starts.allow(now):
                    break
                way.send(chunks[index], now)
                spent_bytes += cost_bytes
                sending.sent |= 1 << index
                sending.cursor += 1
                sending.idle_s = 0.0
                sending.first_turn = min(sending.first_turn, next(self._turns))
            if sending.last_turn == _NEVER and sending.next_index() is None:
                sending.last_turn = next(self._turns)
        return spent_bytes

    def _compress(self, queue: list[_Sending]) -> None:
        room = float(_COMPRESSING)
        for sending in queue:
            if room > 0 and not sending.payload.is_compressed:
                sending.payload.work()
                room -= min(max(sending.label.size_bytes / self._settings.slice_bytes, 1 / _SMALL_PER_LARGE), 1)

    def _in_order(self) -> list[_Sending]:
        """None runs further ahead of the oldest than the largest size allowed, which bounds what the peer holds."""
        if not (under_way := self._under_way()):
            return []
        end = under_way[0].offset + self._mailroom.limit(reliable=True, sending=True)[1]
        ready = [sending for sending in under_way if sending.offset + sending.label.size_bytes <= end]
        return sorted(ready, key=lambda sending: sending.rank)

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
