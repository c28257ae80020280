"""Puts one peer's payloads together again."""

from __future__ import annotations

import io
import zlib
from collections.abc import Callable
from typing import Any

from tickwire.bulk.errors import CorruptPayloadError
from tickwire.bulk.settings import BulkSettings
from tickwire.bulk.status import Transfer
from tickwire.bulk.wire import MAX_TRANSFERS, Chunk, Done, Kind, Label, Note, Progress
from tickwire.protocol import Mailroom

REPORT_S = 0.25
_LOOK_S = 0.02
"""How often the half-received payloads are gone through. A server updates for every datagram."""
_REMEMBERED = 4 * MAX_TRANSFERS

Deliver = Callable[[Label, bytes], int | None]
"""Returns the id by which this end knows the payload, or None if it is refused."""
Admit = Callable[[Label], bool]
"""Is asked at a payload's first chunk, before anything is inflated."""


class _Assembly:
    """A half-received payload. Its memory is taken as chunks arrive, not when its size is declared."""

    def __init__(self, label: Label, chunk_bytes: int, now: float) -> None:
        self.label = label
        self.received_bytes = self.held_bytes = 0
        self.bitmap = self.reported = 0
        self.progress_at = self.reported_at = now
        self.buffer = io.BytesIO()  # Unlike a bytearray, it turns into bytes without a copy.
        self._chunk_bytes = chunk_bytes

    def add(self, chunk: Chunk, now: float) -> None:
        start, size_bytes = chunk.index * self._chunk_bytes, self.label.size_bytes
        if chunk.label != self.label:
            raise CorruptPayloadError(f"sent chunks that disagree about payload {self.label.id}")
        if start >= size_bytes:
            raise CorruptPayloadError(f"sent chunk {chunk.index} of a payload of only {size_bytes} bytes")
        if self.bitmap >> chunk.index & 1:
            return
        data = _inflate(chunk.data, min(self._chunk_bytes, size_bytes - start))
        self.buffer.seek(start)
        self.buffer.write(data)
        self.bitmap |= 1 << chunk.index
        self.received_bytes += len(data)
        self.held_bytes = max(self.held_bytes, start + len(data))
        self.progress_at = now


def _inflate(packed: bytes, size_bytes: int) -> bytes:
    """Never makes more than `size_bytes`, whatever `packed` would grow to."""
    inflater = zlib.decompressobj()
    try:
        data = inflater.decompress(packed, size_bytes)
    except zlib.error as error:
        raise CorruptPayloadError(f"sent a chunk that is not zlib data: {error}") from None
    if len(data) != size_bytes or not inflater.eof or inflater.unused_data:
        raise CorruptPayloadError(f"sent a chunk that does not inflate to its declared {size_bytes} bytes")
    return data


def _remember(recent: dict[Any, Any], key: object, value: object) -> None:
    recent.pop(key, None)
    recent[key] = value
    if len(recent) > _REMEMBERED:
        del recent[next(iter(recent))]


class Inbox:
    """Its `now` is the link's own time, which stands still during an outage."""

    def __init__(
        self, settings: BulkSettings, mailroom: Mailroom, tell: Callable[[Note], None], admit: Admit, deliver: Deliver
    ) -> None:
        self._settings, self._mailroom, self._tell = settings, mailroom, tell
        self._admit, self._deliver = admit, deliver
        self._kinds = (Kind.MESSAGE, Kind.UPLOAD) if mailroom.is_server else (Kind.MESSAGE, Kind.SNAPSHOT, Kind.BLOCK)
        self.held_bytes = 0
        self._assemblies: dict[int, _Assembly] = {}
        self._finished: dict[int, int | None] = {}
        self._newest_snapshots: dict[tuple[int, str], int] = {}
        self._due_at = float("-inf")

    def __len__(self) -> int:
        return len(self._assemblies)

    @property
    def transfers(self) -> list[Transfer]:
        return [
            Transfer(id, each.label.topic, each.label.size_bytes, each.received_bytes)
            for id, each in self._assemblies.items()
        ]

    def add(self, chunk: Chunk, now: float) -> int:
        """Return how much memory it took, which is more than its own size if it leaves a gap."""
        id = chunk.label.id
        if id in self._finished:
            self._tell(Done(id, self._finished[id]))
            return 0
        assembly = self._assemblies.get(id) or self._begin(chunk.label, now)
        if assembly is None:
            return 0
        before = assembly.held_bytes
        assembly.add(chunk, now)
        self.held_bytes += assembly.held_bytes - before
        if assembly.received_bytes == assembly.label.size_bytes:
            self._remove(assembly)
            self._finish(id, self._deliver(assembly.label, assembly.buffer.getvalue()))
        return assembly.held_bytes - before

    def _begin(self, label: Label, now: float) -> _Assembly | None:
        name, limit = self._mailroom.limit(reliable=True, sending=False)
        if label.kind not in self._kinds:
            raise CorruptPayloadError(f"sent a payload of the kind {label.kind.name}, which travels the other way")
        if not label.size_bytes:
            raise CorruptPayloadError("declared an empty payload")
        if label.size_bytes > limit:
            raise CorruptPayloadError(f"declared a payload of {label.size_bytes} bytes, over the limit {name}={limit}")
        if label.kind == Kind.SNAPSHOT:
            newest = self._newest_snapshots.get((label.player_id, label.topic), label.id)
            if label.id < newest:
                return None
            if newest in self._assemblies:
                self._remove(self._assemblies[newest])
            _remember(self._newest_snapshots, (label.player_id, label.topic), label.id)
        if not self._admit(label):
            self._finish(label.id, None)
            return None
        if len(self._assemblies) >= MAX_TRANSFERS:
            self._mailroom.drops["bulk_full"] += 1
            return None
        self._assemblies[label.id] = _Assembly(label, self._settings.chunk_bytes, now)
        return self._assemblies[label.id]

    def _finish(self, id: int, known_as: int | None) -> None:
        _remember(self._finished, id, known_as)
        self._tell(Done(id, known_as))

    def cancel(self, id: int) -> None:
        if id in self._assemblies:
            self._remove(self._assemblies[id])
        _remember(self._finished, id, self._finished.get(id))

    def _remove(self, assembly: _Assembly) -> None:
        del self._assemblies[assembly.label.id]
        self.held_bytes -= assembly.held_bytes

    def update(self, now: float) -> None:
        """Report progress, and drop what has made none for too long."""
        if now < self._due_at:
            return
        self._due_at = now + _LOOK_S
        for id, assembly in list(self._assemblies.items()):
            if now - assembly.progress_at >= self._settings.expire_s:
                self._mailroom.drops["bulk_expired"] += 1
                self._remove(assembly)
                self._tell(Progress(id, b""))
            elif assembly.bitmap != assembly.reported and now - assembly.reported_at >= REPORT_S:
                bitmap = assembly.reported = assembly.bitmap
                assembly.reported_at = now
                self._tell(Progress(id, bitmap.to_bytes((bitmap.bit_length() + 7) // 8, "little")))

    def clear(self) -> None:
        self._assemblies.clear()
        self.held_bytes = 0
