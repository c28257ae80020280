"""The server's end of the bulk channel to one client."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial

from tickwire.bulk.link import Link, Owner
from tickwire.bulk.outbox import transfer_of
from tickwire.bulk.payload import Payload
from tickwire.bulk.quota import Quota
from tickwire.bulk.secure import SECRET_BYTES, SecureSocket
from tickwire.bulk.settings import BulkSettings
from tickwire.bulk.status import Outcome, Transfer
from tickwire.bulk.wire import CHUNKS, Hello, Kind, Label, NoSocket
from tickwire.errors import ProtocolError
from tickwire.protocol import BacklogError, Cause, Reason, ReliableChannel
from tickwire.session import Peer, ServerSession
from tickwire.session.account import SAVINGS_S
from tickwire.session.control import SESSION

BYTES_PER_VALUE = 256
"""Decrypting and inflating this many takes about as long as checking one value of a message."""


class Slot:
    """Split-screen players share their client's."""

    def __init__(
        self,
        settings: BulkSettings,
        session: ServerSession,
        peer: Peer,
        player_id: int,
        send_message: Callable[[Slot, bytes], int],
        admit: Callable[[Slot, Label], bool],
        take_upload: Callable[[Slot, Label, bytes], int | None],
    ) -> None:
        self.peer, self.player_id, self._session = peer, player_id, session
        self.ticket, self.secret = b"", session.platform.entropy(SECRET_BYTES)
        self._map_offset = 0
        self.quota = Quota(settings, session.limits, session.now)
        owner = Owner(
            peer.send,
            partial(send_message, self),
            partial(admit, self),
            partial(take_upload, self),
            lambda: peer.connection.heard_at,
            self._on_expired,
            lambda: bool(peer.account.waiting),
        )
        self.link = Link(settings, peer.channels, lambda: session.now, owner)

    def on_message(self, channel: str, data: bytes) -> None:
        if channel == CHUNKS.name:
            self.link.on_chunk(data)
            return
        match note := self.link.on_note(data):
            case None:
                pass
            case Hello():
                self.link.open(note.placeholders)
            case NoSocket():
                self.link.do_without_socket("the client cannot connect")
            case _:
                raise ProtocolError(f"sent the bulk note {type(note).__name__}, which only the server may")

    def attach(self, socket: SecureSocket) -> None:
        self.link.attach(socket)
        self.link.open(placeholders=True)

    def give(self, block: Payload, is_catch_up: bool = False) -> Transfer:
        try:
            return self.link.outbox.add(block, is_catch_up=is_catch_up)
        except BacklogError as error:
            self._session.drops["bulk_full"] += 1
            self._miss(block.label, str(error))
            return transfer_of(block.label, Outcome.DROPPED)

    def _on_expired(self, label: Label) -> None:
        # A client that has never answered the offer takes no part in the bulk channel, and expects no block.
        if label.kind == Kind.BLOCK and self.link.is_open:
            self._miss(label, "it made no progress")

    def _miss(self, block: Label, why: str) -> None:
        """A client must not play on as if it had every block."""
        self.peer.close(Reason(f"too slow for block {block.id} of the topic {block.topic!r}: {why}", Cause.TOO_SLOW))

    def read(self, budget_bytes: int) -> int:
        if self.peer.closing is not None:
            return 0
        if self.link.socket is not None:
            self.link.socket.stream.partner = self.peer.connection.path.address
        try:
            spent_bytes = self.link.read(min(budget_bytes, self._affordable_bytes()))
        except ProtocolError as error:
            self.peer.close(Reason(f"protocol error: {error}", Cause.PROTOCOL))
            return 0
        if spent_bytes:
            self._session.intake.charge(self.peer, CHUNKS.name, spent_bytes / BYTES_PER_VALUE)
            self._session.hand_out(self.peer)
        return spent_bytes

    def _affordable_bytes(self) -> int:
        """An upload takes only what the client's calls leave of its allowance, so it barely delays them."""
        saved_s = min(self._session.now - self.peer.account.reliable.paid_at, SAVINGS_S)
        return math.ceil(saved_s * self._session.limits.values_per_s * BYTES_PER_VALUE)

    def write(self, budget_bytes: int) -> int:
        return self.link.write(budget_bytes, self._session_channel.delivered_offset() < self._map_offset)

    def on_map(self) -> None:
        """Payloads wait until the client has been told of the map, or one could be handed out on the map before."""
        self._map_offset = self._session_channel.queued_offset

    @property
    def _session_channel(self) -> ReliableChannel:
        channel = self.peer.channels.named[SESSION.name]
        assert isinstance(channel, ReliableChannel)
        return channel
