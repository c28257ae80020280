"""The server's end of the bulk channel to one client."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from tickwire.bulk import wire
from tickwire.bulk.kept import KeptBlocks
from tickwire.bulk.link import Link, Owner
from tickwire.bulk.outbox import transfer_of
from tickwire.bulk.payload import Payload
from tickwire.bulk.secure import SECRET_BYTES, SecureSocket
from tickwire.bulk.settings import BulkSettings
from tickwire.bulk.status import Outcome, Transfer
from tickwire.bulk.wire import CHUNKS, Done, Hello, Label, NoSocket, Progress
from tickwire.errors import ProtocolError
from tickwire.protocol import BacklogError, Cause, Reason
from tickwire.session import Peer, ServerSession
from tickwire.session.rate import call_limit


class Slot:
    """Split-screen players share their client's."""

    def __init__(
        self,
        settings: BulkSettings,
        session: ServerSession,
        peer: Peer,
        player_id: int,
        kept: KeptBlocks,
        send_message: Callable[[Slot, bytes], int],
        take_upload: Callable[[Slot, Label, bytes], int | None],
    ) -> None:
        self.peer, self.player_id = peer, player_id
        self.ticket, self.secret = b"", session.platform.entropy(SECRET_BYTES)
        self._session, self._kept = session, kept
        self.uploads = call_limit(session.limits, session.now, is_server=False)
        owner = Owner(peer.send, partial(send_message, self), partial(take_upload, self))
        self.link = Link(settings, peer.channels, lambda: session.now, owner)
        self._given: dict[int, Transfer] = {}
        """The kept blocks that it has been sent."""

    def on_message(self, channel: str, data: bytes) -> None:
        if channel == CHUNKS.name:
            self.link.on_chunk(data)
            return
        match note := wire.decode_note(data):
            case Progress() | Done():
                self.link.outbox.on_note(note, self._session.now)
            case Hello():
                if not self.link.is_open:
                    self._catch_up(note.placeholders)
            case NoSocket():
                self.link.do_without_socket("the client cannot connect")
            case _:
                raise ProtocolError(f"sent the bulk note {type(note).__name__}, which only the server may")

    def attach(self, socket: SecureSocket) -> None:
        self.link.attach(socket)
        self._catch_up(placeholders=True)

    def _catch_up(self, placeholders: bool) -> None:
        self.link.open(placeholders)
        for block in self._kept.by_id.values():
            self.give(block)

    def give(self, block: Payload) -> Transfer:
        """Unless the client has it, or is getting it. Only this client misses a block that it has no room for."""
        id, outbox = block.label.id, self.link.outbox
        transfer = outbox.find(id) or self._given.get(id)
        if transfer is None or transfer.outcome not in (Outcome.PENDING, Outcome.DELIVERED):
            try:
                transfer = outbox.add(block, self._session.now)
            except BacklogError:
                self._session.drops["bulk_full"] += 1
                transfer = transfer_of(block.label, Outcome.DROPPED)
        self._given = {id: each for id, each in (self._given | {id: transfer}).items() if id in self._kept.by_id}
        return transfer

    def read(self, budget_bytes: int) -> int:
        if self.peer.closing is not None:
            return 0
        if self.link.socket is not None:
            self.link.socket.stream.partner = self.peer.connection.path.address
        try:
            spent_bytes = self.link.read(budget_bytes)
        except ProtocolError as error:
            self.peer.close(Reason(f"protocol error: {error}", Cause.PROTOCOL))
            return 0
        if spent_bytes:
            self._session.hand_out(self.peer)
        return spent_bytes

    def write(self, budget_bytes: int) -> int:
        return self.link.write(budget_bytes)
