"""A payload on its way out: copied once, then compressed slice by slice off the tick."""

from __future__ import annotations

import itertools
import zlib
from concurrent.futures import Executor, Future
from typing import Any, TypeAlias

from numpy.typing import NDArray

from tickwire.bulk import wire
from tickwire.bulk.errors import PayloadError
from tickwire.bulk.settings import BulkSettings
from tickwire.bulk.wire import MAX_TOPIC_LENGTH, Chunk, Kind, Label
from tickwire.errors import LimitError, SaveError
from tickwire.limits import Limits

Data: TypeAlias = bytes | bytearray | memoryview | NDArray[Any]
MAX_JOBS = 3
"""For one payload at a time: enough to keep two threads busy, and few enough that others soon get a turn."""


def check_topic(topic: str) -> None:
    if not isinstance(topic, str) or len(topic) > MAX_TOPIC_LENGTH or not topic.isprintable():
        raise PayloadError(f"a topic is a str of at most {MAX_TOPIC_LENGTH} printable characters, not {topic!r:.80}")


class Payload:
    """Every link that sends it shares its compressed chunks."""

    def __init__(self, label: Label, data: bytes, settings: BulkSettings, executor: Executor) -> None:
        self.label = label
        self.chunk_bytes = settings.chunk_bytes
        self.count = -(-len(data) // settings.chunk_bytes)
        self.chunks: dict[int, bytes] = {}
        """Encoded, by index, as their jobs finish."""
        self._data, self._level, self._executor = memoryview(data), settings.level, executor
        self._per_job = settings.slice_bytes // settings.chunk_bytes
        self._submitted = 0
        self._jobs: list[Future[dict[int, bytes]]] = []

    @property
    def is_compressed(self) -> bool:
        return len(self.chunks) == self.count

    def work(self) -> None:
        """Collect the slices that are ready and start the next ones. It never waits."""
        self._collect()
        while len(self._jobs) < MAX_JOBS and self._submitted < self.count:
            indices = range(self._submitted, min(self._submitted + self._per_job, self.count))
            self._submitted = indices.stop
            piece = self._data[indices.start * self.chunk_bytes : indices.stop * self.chunk_bytes]
            self._jobs.append(self._executor.submit(self._compress, piece, indices.start))
        self._collect()

    def chunk_now(self, index: int) -> bytes:
        """For a link that is closing, and cannot wait for the executor."""
        if index not in self.chunks:
            start = index * self.chunk_bytes
            self.chunks.update(self._compress(self._data[start : start + self.chunk_bytes], index))
        return self.chunks[index]

    def save(self) -> dict[str, Any]:
        """In whichever form it has, since the tick has no time to inflate or to compress."""
        saved = {"id": self.label.id, "topic": self.label.topic}
        if self.is_compressed:
            return saved | {"pieces": [wire.decode_chunk(self.chunks[index]).data for index in range(self.count)]}
        return saved | {"data": self._data.obj}

    def _collect(self) -> None:
        for job in [job for job in self._jobs if job.done()]:
            self._jobs.remove(job)
            self.chunks.update(job.result())
        if self.is_compressed:
            self._data, self._submitted = memoryview(b""), self.count

    def _compress(self, piece: memoryview, first: int) -> dict[int, bytes]:
        chunks = {}
        for index, start in enumerate(range(0, len(piece), self.chunk_bytes), first):
            packed = zlib.compress(piece[start : start + self.chunk_bytes], self._level)
            chunks[index] = wire.encode(Chunk(self.label, index, packed))
        return chunks


class Packer:
    """Checks one endpoint's payloads, and numbers them."""

    def __init__(self, settings: BulkSettings, executor: Executor, is_server: bool) -> None:
        self._settings, self._executor = settings, executor
        self._limit_name = "reliable_to_client_bytes" if is_server else "reliable_to_server_bytes"
        self.ids = itertools.count(1)

    def label(self, kind: Kind, data: Data, topic: str, limits: Limits, player_id: int = 0, id: int = 0) -> Label:
        """Raises for a payload that may not be sent. It copies nothing."""
        check_topic(topic)
        size_bytes = _view_of(data).nbytes
        if size_bytes > (limit := getattr(limits, self._limit_name)):
            raise LimitError(f"the payload is {size_bytes} bytes, over the limit {self._limit_name}={limit}")
        if wire.max_frame_bytes(min(size_bytes, self._settings.chunk_bytes)) > limit:
            # A chunk must fit the main link, as one message.
            raise LimitError(f"the payload is {size_bytes} bytes, too near the limit {self._limit_name}={limit}")
        return Label(kind, id or next(self.ids), topic, player_id, size_bytes)

    def peek_id(self) -> int:
        self.ids = itertools.count(id := next(self.ids))
        return id

    def restore(self, kind: Kind, saved: dict[str, Any], limits: Limits, player_id: int = 0) -> Payload:
        try:
            data = saved["data"] if "data" in saved else b"".join(map(zlib.decompress, saved["pieces"]))
            return self.pack(self.label(kind, data, saved["topic"], limits, player_id, saved["id"]), data)
        except (zlib.error, LimitError, PayloadError) as error:
            raise SaveError(f"the payload of the topic {saved['topic']!r:.80} cannot be restored: {error}") from None

    def pack(self, label: Label, data: Data) -> Payload:
        # The one copy, after which the caller may change its buffer.
        frozen = data if type(data) is bytes else _view_of(data).tobytes()
        return Payload(label, frozen, self._settings, self._executor)


def _view_of(data: Any) -> memoryview:
    try:
        view = memoryview(data)
    except (TypeError, ValueError, BufferError):
        view = None
    if view is None or getattr(getattr(data, "dtype", None), "hasobject", False):
        hint = f" of {data.dtype}" if hasattr(data, "dtype") else ""
        raise PayloadError(f"a payload must be bytes or an array of numbers, not {type(data).__name__}{hint}")
    if not view.nbytes:
        raise PayloadError("a payload cannot be empty")
    return view
