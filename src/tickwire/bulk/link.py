"""The bulk channel to one peer, the same at both ends: an outbox, an inbox, and the two ways between them."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from typing import NamedTuple, cast

from tickwire.bulk import wire
from tickwire.bulk.carrier import MessageCarrier
from tickwire.bulk.errors import CorruptPayloadError
from tickwire.bulk.inbox import Admit, Deliver, Inbox
from tickwire.bulk.outbox import Outbox
from tickwire.bulk.secure import SecureSocket
from tickwire.bulk.settings import BulkSettings
from tickwire.bulk.status import Route, Status
from tickwire.bulk.wire import CHUNKS, MIN_COST_BYTES, NOTES, Cancel, Done, Kind, Label, Note, Progress
from tickwire.errors import ConfigError
from tickwire.limits import KIB, MIB, Limits
from tickwire.protocol import Channels, ReliableChannel

MAIN_WINDOW_BYTES = 512 * KIB
"""What is handed to the main link ahead of its acks. It cannot be taken back when a socket turns up."""
MIN_UNACKNOWLEDGED_BYTES = 256 * KIB
"""The least `Limits.unacknowledged_bytes` that leaves room for chunks on the main link."""
FAREWELL_BYTES = 4 * MIB
"""How much of its messages and uploads a closing link still hands to the main link."""
SILENT_S = 3.0
"""After this long without a datagram, which is two keep-alives, a stall is the network's fault and not the peer's."""
REST_S = 0.25
"""How seldom the outbox is gone through while the peer is silent, when it may be long and nothing can move."""
_ENTRY_BYTES = 64
"""What Python adds to each queued chunk."""


def check_limits(limits: Limits) -> None:
    if (limit := limits.unacknowledged_bytes) < MIN_UNACKNOWLEDGED_BYTES:
        raise ConfigError(f"Bulk needs Limits.unacknowledged_bytes of {MIN_UNACKNOWLEDGED_BYTES} or more, not {limit}")


class Owner(NamedTuple):
    """What differs between the two ends."""

    send: Callable[[str, bytes], None]
    """On a channel of the main link."""
    send_message: Callable[[bytes], int]
    """Puts a large reliable message in the outbox, and returns its id."""
    admit: Admit
    deliver: Deliver
    """Takes snapshots, blocks and uploads."""
    heard_at: Callable[[], float]
    """When the main link last brought something."""
    on_expired: Callable[[Label], None] = lambda label: None
    is_held_back: Callable[[], bool] = lambda: False
    """Whether the peer's mail, and so its notes, are waiting for this end to read them."""


class _MainLink:
    def __init__(self, channels: Channels, owner: Owner) -> None:
        self.channel, self._owner = cast(ReliableChannel, channels.named[CHUNKS.name]), owner
        self._window_bytes = min(MAIN_WINDOW_BYTES, channels.mailroom.limits.unacknowledged_bytes // 4)

    def has_room(self) -> bool:
        return self.channel.queued_offset - self.channel.acked_offset <= self._window_bytes

    def send(self, chunk: bytes, now: float = 0.0) -> None:
        self._owner.send(CHUNKS.name, chunk)


class Link:
    def __init__(self, settings: BulkSettings, channels: Channels, clock: Callable[[], float], owner: Owner) -> None:
        self._settings, self._mailroom, self._clock, self._owner = settings, channels.mailroom, clock, owner
        self._main, self._notes = _MainLink(channels, owner), cast(ReliableChannel, channels.named[NOTES.name])
        self.outbox = Outbox(settings, self._mailroom, self.tell, clock())
        self._inbox = Inbox(settings, self._mailroom, self.tell, owner.admit, self._deliver)
        self._carrier = MessageCarrier(channels, self.outbox, owner.send_message, settings.chunk_bytes)
        self.is_open = False
        """Whether the peer is known to speak this protocol, and is still there."""
        self.socket: SecureSocket | None = None
        self.failure: str | None = None
        self._wait_until = float("inf")
        """Until when payloads wait for a socket."""
        self._unread: deque[bytes] = deque()
        """Chunks from the main link."""
        self._unread_bytes = self._tcp_bytes_sent = self._tcp_bytes_received = self._sockets = 0
        self._heard_farewell = self._closed = False
        self._up_s, self._up_at = 0.0, clock()
        """For how long the main link has worked, and when that was last added to."""
        self._judged_s, self._written_at = 0.0, clock()

    @property
    def is_busy(self) -> bool:
        return bool(self.outbox or self._inbox or self._unread)

    @property
    def route(self) -> Route:
        if self._closed:
            return Route.CLOSED
        if self.socket is not None:
            return Route.TCP
        return Route.WAITING if self._clock() < self._wait_until else Route.MAIN_LINK

    @property
    def status(self) -> Status:
        sent, received = self._tcp_bytes_sent, self._tcp_bytes_received
        if self.socket is not None:
            sent, received = sent + self.socket.bytes_sent, received + self.socket.bytes_received
        sending, receiving = tuple(self.outbox.transfers), tuple(self._inbox.transfers)
        return Status(self.route, sending, receiving, sent, received, self._sockets, self.failure)

    def tell(self, note: Note) -> None:
        self._owner.send(NOTES.name, wire.encode(note))

    def on_note(self, data: bytes) -> Note | None:
        """Act on a note about a payload, or return one about the socket."""
        most_chunks = self._mailroom.limit(reliable=True, sending=True)[1] // self._settings.chunk_bytes
        match note := wire.decode_note(data, most_chunks):
            case Progress() | Done():
                self.outbox.on_note(note)
            case Cancel():
                self._inbox.cancel(note.id)
            case _:
                return note
        return None

    def _is_silent(self, now: float) -> bool:
        return now - self._owner.heard_at() >= SILENT_S

    def _uptime_s(self, now: float) -> float:
        """The clock by which payloads stall. It leaves out outages, and delays that this end has caused."""
        elapsed_s, self._up_at = now - self._up_at, now
        if not self._is_silent(now) and not self._owner.is_held_back():
            self._up_s += min(elapsed_s, SILENT_S)
        return self._up_s

    def open(self, placeholders: bool) -> None:
        if not self.is_open:
            self.is_open, self._carrier.is_open = True, placeholders
            self._wait_until = min(self._wait_until, self._clock() + self._settings.connect_s)

    def attach(self, socket: SecureSocket) -> None:
        self.detach("replaced by a newer socket")
        self.socket, self.failure = socket, None
        self._sockets += 1
        socket.flush(self._clock())

    def detach(self, why: str) -> None:
        """Close the socket. Payloads wait a while for the next."""
        if (socket := self.socket) is not None:
            socket.stream.close(why)
            self.socket, self.failure = None, socket.stream.ended
            self._tcp_bytes_sent += socket.bytes_sent
            self._tcp_bytes_received += socket.bytes_received
            self.outbox.on_socket_lost()
            self._wait_until = self._clock() + self._settings.connect_s

    def do_without_socket(self, why: str) -> None:
        self.detach(why)
        self.failure, self._wait_until = why, self._clock()

    def on_chunk(self, chunk: bytes) -> None:
        """From the main link, which cannot be held back. The sender repeats a chunk that there was no room for."""
        if len(chunk) > wire.max_frame_bytes(self._settings.chunk_bytes) or self._heard_farewell:
            raise CorruptPayloadError(f"sent a bulk chunk of {len(chunk)} bytes that is too large or too late")
        if not chunk:
            # The peer is closing, so there may be no later update to spread the work over.
            self._heard_farewell = True
            self.read(2 * FAREWELL_BYTES)
        elif self._unread_bytes < self._most_bytes() and self._is_admitted():
            self._unread.append(chunk)
            self._unread_bytes += len(chunk) + _ENTRY_BYTES
        else:
            self._mailroom.drops["bulk_full"] += 1

    def read(self, budget_bytes: int) -> int:
        """Inflate about `budget_bytes`, and return how much it was. Raises `ProtocolError` to close the peer."""
        now, spent_bytes = self._clock(), 0
        up_s = self._uptime_s(now)
        while spent_bytes < budget_bytes and self._has_room() and (data := self._next_chunk(now)) is not None:
            size_bytes = 0
            if data:
                chunk = wire.decode_chunk(data)
                size_bytes = min(chunk.label.size_bytes, self._settings.chunk_bytes)
                size_bytes = max(size_bytes, len(data), self._inbox.add(chunk, up_s))
                self._account()
            spent_bytes += max(size_bytes, MIN_COST_BYTES)
        self._inbox.update(up_s)
        self._account()
        if self.socket is not None and self.socket.stream.ended is not None:
            self.detach(self.socket.stream.ended)
        return spent_bytes

    def _next_chunk(self, now: float) -> bytes | None:
        if self._unread:
            self._unread_bytes -= len(self._unread[0]) + _ENTRY_BYTES
            return self._unread.popleft()
        return self.socket.receive(now) if self.socket is not None else None

    def _deliver(self, label: Label, data: bytes) -> int | None:
        if label.kind != Kind.MESSAGE:
            return self._owner.deliver(label, data)
        self._carrier.on_arrival(label.id, data)
        return label.id

    def _most_bytes(self) -> int:
        """An honest sender runs at most one largest payload ahead, so it never fills this for long."""
        return 2 * self._mailroom.limit(reliable=True, sending=False)[1]

    def _has_room(self) -> bool:
        return self._inbox.held_bytes + self._carrier.held_bytes < self._most_bytes() and self._is_admitted()

    def _is_admitted(self) -> bool:
        # The oldest holder always goes on. If that is a channel behind a placeholder, it needs this link to.
        allowance = self._mailroom.allowance
        return allowance.admits(self) or any(allowance.admits(channel) for channel in self._carrier.channels)

    def _account(self) -> None:
        self._mailroom.allowance.hold(self, self._inbox.held_bytes + self._carrier.held_bytes + self._unread_bytes)

    def write(self, budget_bytes: int, is_held: bool = False) -> int:
        """Send about `budget_bytes`, and return how much it was. While it `is_held`, nothing goes or stalls."""
        now = self._clock()
        if self.socket is not None:
            self.socket.flush(now)
        up_s = self._uptime_s(now)
        elapsed_s, self._judged_s = up_s - self._judged_s, up_s
        if is_held or not self.outbox or (self._is_silent(now) and now - self._written_at < REST_S):
            return 0
        self._written_at = now
        # A client that is busy with its map may not have read the offer yet.
        main_is_idle = self._main.channel.is_flushed() and (self.is_open or self._notes.is_flushed())
        for label in self.outbox.judge(self.socket is not None, main_is_idle, elapsed_s):
            self._owner.on_expired(label)
        wait_for_socket = self.route != Route.MAIN_LINK
        return self.outbox.write(self.socket, self._main, wait_for_socket, budget_bytes if self.is_open else 0, now)

    def close(self, farewell: bool) -> None:
        """With `farewell`, what was promised goes to the main link, whose goodbye delivers it."""
        if self._closed:
            return
        budget_bytes = min(FAREWELL_BYTES, self._mailroom.limits.unacknowledged_bytes // 2)
        self.outbox.close(self._main.send, budget_bytes if farewell and self.is_open else 0)
        if farewell and not self._main.channel.is_flushed():
            self._main.send(b"")
        self.detach("closed")
        self.is_open, self._closed = False, True
        self._inbox.clear()
        self._carrier.close()
        self._unread.clear()
        self._unread_bytes = 0
        self._account()
